use std::sync::Arc;

use super::express::Express;
use crate::batch::{Draft, Error, Job, Run, Selection, Summary};
use crate::count::CountError;
use crate::format::{Batch, Record, Writer};
use crate::solve::Solver;

impl Run<'_> {
    /// Writes each board's number of completions. One long count is better off as a
    /// [`LongCount`](crate::LongCount).
    pub fn count(self, selection: Selection) -> Result<Summary, Error> {
        let (solver, writer) = (self.solver.clone(), self.writer.clone());
        let limit = selection.limit.unwrap_or(u128::MAX);
        let express = Arc::new(Express::counting(&solver, &writer, limit));
        self.drive(Counting { solver, writer, express, limit, fundamental: selection.fundamental })
    }
}

#[derive(Clone)]
struct Counting {
    solver: Solver,
    writer: Writer,
    express: Arc<Express>,
    limit: u128,
    fundamental: bool,
}

impl Job for Counting {
    fn fork(&self) -> Option<Self> {
        Some(self.clone())
    }

    fn solver(&mut self) -> Option<&mut Solver> {
        Some(&mut self.solver)
    }

    fn writer(&self) -> Option<&Writer> {
        Some(&self.writer)
    }

    #[inline]
    fn express(&self, batch: &mut Batch, text: &mut Vec<u8>) -> u64 {
        if self.fundamental { 0 } else { self.express.answer(batch, text) }
    }

    #[inline]
    fn answer(&mut self, record: Record, draft: &mut Draft) -> Result<(), Error> {
        let Self { solver, writer, limit, .. } = self;
        let Some(board) = draft.board(writer, record) else {
            return Ok(());
        };
        let count = if self.fundamental { Solver::count_fundamental_up_to } else { Solver::count_up_to };
        match count(solver, board, *limit) {
            Ok(count) => writer.count(&mut draft.answers.text, record.line, board, count),
            Err(CountError::Stopped(stopped)) => draft.write_unknown(stopped, writer, record.line, board)?,
            Err(refusal) => {
                draft.write_refusal(writer, record.line, &refusal.to_string());
                return Ok(());
            }
        }
        draft.answers.summary.valid += 1;
        Ok(())
    }
}
