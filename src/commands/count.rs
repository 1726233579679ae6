use super::Express;
use crate::batch::{Cost, Error, Run, Selection, Summary, Unanswered};
use crate::count::CountError;
use crate::solve::Solver;

impl Run<'_> {
    /// Writes each board's number of completions. One long count is better off as a
    /// [`LongCount`](crate::LongCount).
    pub fn count(mut self, Selection { limit, fundamental }: Selection) -> Result<Summary, Error> {
        let (limit, limit_option) = (limit.unwrap_or(u128::MAX), self.reader.options().option("limit", "K"));
        if !fundamental {
            let express = Express::counting(&self.solver, &self.writer, limit);
            self = self.with_shortcut(move |batch, text| express.answer(batch, text));
        }
        let count_up_to = if fundamental { Solver::count_fundamental_up_to } else { Solver::count_up_to };
        self.map(Cost::Microseconds, move |draft, record| {
            draft.answer(record, |draft, board| {
                let count = count_up_to(draft.solver, board, limit)
                    .map_err(|error| unanswered(error, &limit_option))?;
                draft.writer.count(&mut draft.out.text, record.line, board, count);
                Ok(())
            })
        })
    }
}

/// `remedy` is the option that takes a board with too many empty columns.
fn unanswered(error: CountError, remedy: &str) -> Unanswered {
    match error {
        CountError::TooManyEmptyColumns => Unanswered::Refused(format!("{error} ({remedy})")),
        error => error.into(),
    }
}

impl From<CountError> for Unanswered {
    fn from(error: CountError) -> Self {
        match error {
            CountError::Stopped(stopped) => Self::Stopped(stopped),
            refusal => Self::Refused(refusal.to_string()),
        }
    }
}
