use super::scene::Scene;
use super::svg::Svg;
use super::terminal::Terminal;
use crate::batch::{Draft, Error, Event, Job, Run, Summary};
use crate::board::{Board, Origin};
use crate::format::replies::Claim;
use crate::format::{Content, Reader, Record, Word};

/// What boards are drawn in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Picture {
    /// ASCII, for sizes up to 200.
    Text,
    /// The same, with a terminal's colours.
    ColouredText,
    /// One SVG document for all the boards, of any size.
    Svg,
}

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
        self.reader = match answers {
            Some(answers) => self.reader.with_replies(answers, self.writer.no_solution()),
            None => self.reader.with_answers(self.writer.no_solution()),
        };
        let canvas = match picture {
            Picture::Svg => Canvas::Svg(Svg::new()),
            text => Canvas::Terminal(Terminal { coloured: text == Picture::ColouredText }),
        };
        let origin = self.writer.origin();
        self.drive(Showing { canvas, origin, has_surplus: false })
    }
}

enum Canvas {
    Terminal(Terminal),
    Svg(Svg),
}

struct Showing {
    canvas: Canvas,
    origin: Origin,
    has_surplus: bool,
}

impl Job for Showing {
    fn separator(&self) -> &'static str {
        if matches!(self.canvas, Canvas::Terminal(_)) { "\n" } else { "" }
    }

    fn answer(&mut self, record: Record, draft: &mut Draft) -> Result<(), Error> {
        let (remark, scene) = match record.content {
            Content::Board(board)
                if matches!(self.canvas, Canvas::Terminal(_)) && board.size() > Terminal::MAX_SIZE =>
            {
                let limit = format!("a terminal picture is limited to size {}", Terminal::MAX_SIZE);
                draft.refuse(record.line, limit + "; `-o FILE.svg` draws any size");
                (Word::InvalidInput.as_str().to_owned(), None)
            }
            Content::Board(board) => {
                draft.answers.summary.valid += 1;
                let (remark, scene) =
                    picture(board, record.reply.map(|reply| reply.claim(board.size())), self.origin);
                (remark, Some(scene))
            }
            Content::Word(word) => {
                draft.pass_on(word, record.line);
                (word.as_str().to_owned(), None)
            }
            other => (Word::for_refused(other).as_str().to_owned(), None),
        };
        let (separator, caption) = (self.separator(), format!("Line {}: {remark}", record.line));
        match &mut self.canvas {
            Canvas::Svg(svg) => svg.add(&caption, scene.as_ref())?,
            Canvas::Terminal(terminal) => {
                draft.line(format_args!("{separator}{caption}"));
                scene.inspect(|scene| draft.line(terminal.draw(scene)));
            }
        }
        Ok(())
    }

    fn surplus(&mut self, line: u64, draft: &mut Draft) {
        if !std::mem::replace(&mut self.has_surplus, true) {
            let note = format!("the answers from line {line} on have no board, and are not drawn");
            draft.answers.events.push(Event::Note(note));
        }
    }

    fn finish(self, _: Summary, draft: &mut Draft) -> Result<(), Error> {
        match self.canvas {
            Canvas::Svg(svg) => svg.finish(draft),
            Canvas::Terminal(_) => Ok(()),
        }
    }
}

/// A board with an answer on it, in plain text, unless it is too large for that.
pub(crate) fn text_picture(board: &Board, claim: Claim) -> Option<String> {
    (board.size() <= Terminal::MAX_SIZE)
        .then(|| Terminal { coloured: false }.draw(&picture(board, Some(claim), Origin::One).1))
}

fn picture(board: &Board, claim: Option<Claim>, origin: Origin) -> (String, Scene<'_>) {
    let mut added = Vec::new();
    let remark = match claim {
        None => board.check().err().map(|fault| fault.named_from(origin).to_string()),
        Some(Claim::Missing) => Some("no answer".into()),
        Some(Claim::Misshapen(reason)) => Some(reason),
        Some(Claim::Word(word)) => Some(word.as_str().into()),
        Some(Claim::Garbled(cause)) => Some(format!("garbled answer: {cause}")),
        Some(Claim::Placement(placement)) => {
            added.extend(placement.queens());
            Some(
                board
                    .verify(&placement)
                    .map_or_else(|fault| fault.named_from(origin).to_string(), |()| "solved".into()),
            )
        }
    };
    let size = board.size();
    (
        remark.map_or(format!("size {size}"), |remark| format!("size {size}, {remark}")),
        Scene::new(board, added, origin),
    )
}
