use super::scene::Scene;
use super::svg::Svg;
use super::terminal::Terminal;
use crate::batch::{Draft, Error, Event, Job, Run, Summary};
use crate::board::Board;
use crate::format::claims::{Claim, Claims};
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
        let claims = answers.map(|reader| Claims::new(reader, self.writer.no_solution()));
        if claims.is_none() {
            self.reader = self.reader.with_answers(self.writer.no_solution());
        }
        let canvas = match picture {
            Picture::Svg => Canvas::Svg(Svg::new()),
            text => Canvas::Terminal(Terminal { coloured: text == Picture::ColouredText }),
        };
        self.drive(Showing { canvas, claims })
    }
}

enum Canvas {
    Terminal(Terminal),
    Svg(Svg),
}

struct Showing {
    canvas: Canvas,
    claims: Option<Claims<'static>>,
}

impl Job for Showing {
    fn separator(&self) -> &'static str {
        if matches!(self.canvas, Canvas::Terminal(_)) { "\n" } else { "" }
    }

    fn answer(&mut self, record: Record, draft: &mut Draft) -> Result<(), Error> {
        let claim = self.claims.as_mut().map(Claims::next).transpose().map_err(Error::ReadAnswers)?;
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
                let (remark, scene) = picture(board, claim.map(|claim| claim.map(|(_, claim)| claim)));
                (remark, Some(scene))
            }
            Content::Word(word) => {
                draft.pass_on(word, record.line);
                (word.as_str().to_owned(), None)
            }
            Content::Invalid(_) | Content::Heading => (Word::InvalidInput.as_str().to_owned(), None),
        };
        let (separator, caption) = (self.separator(), format!("Line {}: {remark}", record.line));
        match &mut self.canvas {
            Canvas::Svg(svg) => svg.add(&caption, scene.as_ref())?,
            Canvas::Terminal(terminal) => {
                draft.line(format_args!("{separator}{caption}"));
                scene.inspect(|scene| terminal.draw(draft, scene));
            }
        }
        Ok(())
    }

    fn finish(mut self, _: Summary, draft: &mut Draft) -> Result<(), Error> {
        let surplus = self.claims.as_mut().map(Claims::next).transpose().map_err(Error::ReadAnswers)?;
        if let Some((line, _)) = surplus.flatten() {
            let note = format!("the answers from line {line} on have no board, and are not drawn");
            draft.answers.events.push(Event::Note(note));
        }
        match self.canvas {
            Canvas::Svg(svg) => svg.finish(draft),
            Canvas::Terminal(_) => Ok(()),
        }
    }
}

/// `claim` is `None` without `--answers`, and `Some(None)` if they have run out.
fn picture(board: &Board, claim: Option<Option<Claim>>) -> (String, Scene<'_>) {
    let mut added = Vec::new();
    let remark = match claim {
        None => board.check().err().map(|fault| fault.to_string()),
        Some(None) => Some("no answer".into()),
        Some(Some(Claim::Word(word))) => Some(word.as_str().into()),
        Some(Some(Claim::Garbled(cause))) => Some(format!("garbled answer: {cause}")),
        Some(Some(Claim::Placement(placement))) => {
            added.extend(placement.queens());
            Some(board.verify(&placement).map_or_else(|fault| fault.to_string(), |()| "solved".into()))
        }
    };
    let size = board.size();
    (
        remark.map_or(format!("size {size}"), |remark| format!("size {size}, {remark}")),
        Scene::new(board, added),
    )
}
