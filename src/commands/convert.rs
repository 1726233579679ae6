use std::io::{self, Write};

use crate::batch::{Draft, Error, Job, Run, Summary};
use crate::format::{Content, Extent, Notation, Record, Writer};
use crate::proof::{Model, ModelError};
use crate::runtime::Watch;

impl Run<'_> {
    /// Writes each board in this notation, and `Invalid Input` for one that it cannot hold. A notation for
    /// other solvers takes exactly one board.
    ///
    /// ```
    /// use nqueens::batch::Run;
    /// use nqueens::format::{Notation, Reader};
    ///
    /// let mut text = Vec::new();
    /// Run::new(Reader::new(&b"4 1 2"[..]), &mut text).convert(Notation::Fen)?;
    /// assert_eq!(text, b"4/4/Q3/4\n");
    /// # Ok::<(), nqueens::batch::Error>(())
    /// ```
    pub fn convert(mut self, notation: Notation) -> Result<Summary, Error> {
        if !notation.is_model() {
            let writer = self.writer.in_style(notation.style());
            return self.drive(Rewriting { notation, writer });
        }
        if !matches!(self.reader.look_ahead().map_err(Error::Read)?, Extent::One) {
            return Err(Error::Refused("a model is of exactly one board".into()));
        }
        let watch = self.solver.watch();
        self.drive(Modelling { notation, watch })
    }
}

#[derive(Clone)]
struct Rewriting {
    notation: Notation,
    writer: Writer,
}

impl Job for Rewriting {
    fn fork(&self) -> Option<Self> {
        Some(self.clone())
    }

    fn writer(&self) -> Option<&Writer> {
        Some(&self.writer)
    }

    fn answer(&mut self, record: Record, draft: &mut Draft) -> Result<(), Error> {
        if let Some(board) = draft.board(&self.writer, record) {
            match self.notation.write_board(&mut draft.answers.text, board, &self.writer) {
                Ok(()) => draft.answers.summary.valid += 1,
                Err(cause) => draft.write_refusal(&self.writer, record.line, cause),
            }
        }
        Ok(())
    }
}

struct Modelling {
    notation: Notation,
    watch: Watch,
}

impl Job for Modelling {
    fn answer(&mut self, record: Record, draft: &mut Draft) -> Result<(), Error> {
        let Content::Board(board) = record.content else {
            return Ok(());
        };
        let model = Model::new(board, &self.watch).map_err(|refusal| match refusal {
            ModelError::Stopped(_) if self.watch.is_cancelled() => Error::Cancelled,
            refusal => Error::Refused(refusal.to_string()),
        })?;
        draft.answers.summary.valid += 1;
        let mut stream = Stream { draft, failure: None };
        let written = self.notation.write_model(&mut stream, &model);
        stream.failure.map_or(written.map_err(Error::Write), Err)
    }
}

/// Passes a long text on as it is written, in whole lines.
struct Stream<'s, 'd, 'a> {
    draft: &'s mut Draft<'d, 'a>,
    failure: Option<Error>,
}

impl Write for Stream<'_, '_, '_> {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        self.draft.answers.text.extend_from_slice(text);
        self.failure = text.ends_with(b"\n").then(|| self.draft.spill().err()).flatten();
        if self.failure.is_some() { Err(io::ErrorKind::Other.into()) } else { Ok(text.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
