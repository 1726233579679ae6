//! The interface of the searches that visit every completion in turn.

use crate::runtime::{Budget, Stopped};

/// Where a search has got to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Found,
    Exhausted,
    Paused,
}

pub(crate) trait Search {
    /// Goes on to the next completion, or pauses after a millisecond or so. It counts its moves on
    /// `budget`, and leaves it to the caller to stop.
    fn advance(&mut self, budget: &mut Budget) -> Step;

    /// Whether there is another completion. After an error it can be called again.
    #[inline(always)]
    fn find(&mut self, budget: &mut Budget) -> Result<bool, Stopped> {
        loop {
            budget.check()?;
            match self.advance(budget) {
                Step::Paused => {}
                step => return Ok(step == Step::Found),
            }
        }
    }

    /// How many completions are left, up to `limit`.
    fn count(&mut self, limit: u128, budget: &mut Budget) -> Result<u128, Stopped> {
        let mut count = 0;
        while count < limit && self.find(budget)? {
            count += 1;
        }
        Ok(count)
    }
}
