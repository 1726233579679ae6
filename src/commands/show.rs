use super::pictures::{new_sheet, spooling};
use crate::batch::{Draft, Error, Event, Run, Summary};
use crate::board::{Board, Origin};
use crate::draw::svg::Layout;
use crate::draw::{self, Picture, Scene, Terminal};
use crate::format::replies::Claim;
use crate::format::{Content, Reader, Word};

impl Run<'_> {
    /// Draws each board with its answer from `answers`. Without those, the input may be boards or answers.
    ///
    /// ```
    /// use nqueens::Picture;
    /// use nqueens::batch::Run;
    /// use nqueens::format::Reader;
    ///
    /// let mut svg = Vec::new();
    /// Run::new(Reader::new(&b"8 4 4"[..]), &mut svg).show(Picture::Svg, None)?;
    /// assert!(svg.starts_with(b"<svg"));
    /// # Ok::<(), nqueens::batch::Error>(())
    /// ```
    pub fn show(mut self, picture: Picture, answers: Option<Reader<'static>>) -> Result<Summary, Error> {
        match answers {
            Some(answers) => self = self.with_replies(answers, false),
            None => self.reader = self.reader.with_answers(self.writer.no_solution()),
        }
        let Some(terminal) = picture.terminal() else {
            let mut sheet = new_sheet(Layout::Gallery);
            self.show_each(Board::MAX_SIZE, |_, caption, scene| sheet.add(caption, scene).map_err(spooling))?;
            return self.append_sheet(sheet);
        };
        self.without_first_empty_line().show_each(Terminal::MAX_SIZE, |draft, caption, scene| {
            draft.line(format_args!("\n{caption}"));
            scene.and_then(|scene| terminal.draw(scene)).inspect(|picture| draft.line(picture));
            Ok(())
        })
    }

    /// Gives `draw` each record's caption, and its scene if it is a board of at most the `largest` size.
    fn show_each(
        &mut self,
        largest: u32,
        mut draw: impl FnMut(&mut Draft, &str, Option<&Scene>) -> Result<(), Error>,
    ) -> Result<Summary, Error> {
        let (svg, mut has_surplus) = (self.reader.options().option("picture", "svg"), false);
        self.for_each(|draft, record| {
            let line = record.line;
            let (caption, scene) = match record.content {
                _ if record.surplus().is_some() => {
                    if !std::mem::replace(&mut has_surplus, true) {
                        let note =
                            format!("the answers from line {line} on have no board, and are not drawn");
                        draft.out.events.push(Event::Note(note));
                    }
                    return Ok(());
                }
                Content::Board(board) if board.size() > largest => {
                    draft.refuse(
                        line,
                        format!("a terminal picture is limited to size {largest}; {svg} draws any size"),
                    );
                    (Word::InvalidInput.as_str().into(), None)
                }
                Content::Board(board) => {
                    draft.out.summary.valid += 1;
                    let (claim, origin) =
                        (record.reply.map(|reply| draft.claim(line, board, reply)), draft.writer.origin());
                    let scene = Scene::of_answer(board, claim.as_ref().and_then(Claim::placement), origin);
                    (caption(board, claim, origin), Some(scene))
                }
                _ => (draft.pass_on(record).as_str().into(), None),
            };
            draw(draft, &format!("Line {line}: {caption}"), scene.as_ref())
        })
    }
}

fn caption(board: &Board, claim: Option<Claim>, origin: Origin) -> String {
    let remark = match claim {
        None => return draw::caption(board, None, origin),
        Some(Claim::Placement(placement)) => return draw::caption(board, Some(&placement), origin),
        Some(Claim::Missing(_)) => "no answer".into(),
        Some(Claim::Misshapen(_, reason) | Claim::Unread(reason)) => reason,
        Some(Claim::Word(word)) => word.as_str().into(),
        Some(Claim::Garbled(cause)) => format!("garbled answer: {cause}"),
    };
    format!("size {}, {remark}", board.size())
}
