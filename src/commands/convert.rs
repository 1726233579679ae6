use crate::batch::{Cost, Error, Run, Summary};
use crate::format::{Content, Extent, Notation};
use crate::proof::{Model, ModelError, models};
use crate::runtime::Cause;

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
        if notation.is_model() {
            return self.convert_to_model(notation);
        }
        self.writer = self.writer.in_style(notation.style());
        self.map(Cost::Microseconds, move |draft, record| {
            draft.answer(record, |draft, board| {
                Ok(notation.write_board(&mut draft.out.text, board, draft.writer)?)
            })
        })
    }

    fn convert_to_model(mut self, notation: Notation) -> Result<Summary, Error> {
        if self.extent()? != Extent::One {
            return Err(Error::Refused("a model is of exactly one board".into()));
        }
        self.for_each(|draft, record| {
            let Content::Board(board) = record.content else {
                return Ok(());
            };
            let model = Model::new(board, &draft.solver.watch()).map_err(|refusal| match refusal {
                ModelError::Stopped(stopped) if stopped.cause() == Cause::Cancelled => Error::Cancelled,
                refusal => Error::Refused(refusal.to_string()),
            })?;
            draft.out.summary.valid += 1;
            let written = draft.stream(|out| match notation {
                Notation::Cnf => models::write_cnf(out, &model),
                Notation::Lp => models::write_lp(out, &model),
                Notation::Pb => models::write_pb(out, &model),
                _ => model.write_opb(out, &[], |_, _| {}),
            });
            written?.map_err(Error::Write)
        })
    }
}
