//! Counts work, and says when it has run out.

use std::time::Duration;

use super::{Claim, Stopped, Watch};

/// What one board took. All but the time depend on the board alone, unless it was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effort {
    /// The engine that settled the board, or `none`. Names may change from one release to the next.
    pub engine: &'static str,
    /// The moves of all the engines that took a turn: queens tried, swaps, branches or sweeps.
    pub nodes: u64,
    /// Their work, in units of very roughly a nanosecond.
    pub work: u64,
    /// The time by the clock.
    pub time: Duration,
}

/// An allowance of work, in units of very roughly a nanosecond, and a count of what was done with it.
///
/// Engines are chosen and abandoned by work, never by the clock, so that every machine gives the
/// same answers.
#[derive(Clone, Debug)]
pub(crate) struct Budget {
    limit: u64,
    spent: u64,
    nodes: u64,
    since_look: u64,
    /// Memory was refused, which more work would not mend.
    is_starved: bool,
    pub watch: Watch,
}

/// About a tenth of a millisecond: prompt, and thousands of times what a look at the clock costs.
const WORK_BETWEEN_LOOKS: u64 = 1 << 17;

impl Budget {
    pub fn new(work: u64, watch: &Watch) -> Self {
        Self { limit: work, spent: 0, nodes: 0, since_look: 0, is_starved: false, watch: watch.clone() }
    }

    pub fn unlimited(watch: &Watch) -> Self {
        Self::new(u64::MAX, watch)
    }

    /// Starts on another board. A new budget would touch the cancel flag's count, which all threads share.
    #[inline]
    pub fn renew(&mut self, timeout: Option<Duration>) {
        (self.spent, self.nodes, self.since_look, self.is_starved) = (0, 0, 0, false);
        self.watch.start(timeout);
    }

    /// Counts work, where it is no place to stop.
    #[inline]
    pub fn charge(&mut self, work: u64) {
        self.spent = self.spent.saturating_add(work);
        self.since_look = self.since_look.saturating_add(work);
    }

    /// Counts moves, and their work.
    #[inline]
    pub fn visit(&mut self, nodes: u64, work: u64) {
        self.nodes += nodes;
        self.charge(work);
    }

    /// Counts what was done on another budget.
    pub fn absorb(&mut self, other: &Self) {
        self.visit(other.nodes, other.spent);
    }

    /// Fails once the work or the time has run out.
    #[inline]
    pub fn check(&mut self) -> Result<(), Stopped> {
        if self.since_look >= WORK_BETWEEN_LOOKS {
            self.watch.check()?;
            self.since_look = 0;
        }
        if self.spent >= self.limit { Err(Stopped) } else { Ok(()) }
    }

    #[inline]
    pub fn spend(&mut self, work: u64) -> Result<(), Stopped> {
        self.charge(work);
        self.check()
    }

    /// Sets aside memory. If it cannot be had, neither this budget nor one that lent to it goes on.
    pub fn claim(&mut self, bytes: u64) -> Result<Claim, Stopped> {
        Claim::new(bytes, &self.watch).inspect_err(|_| self.is_starved = true)
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    /// Sets how much may be spent in all.
    pub fn allow(&mut self, work: u64) {
        self.limit = work;
    }

    /// Lets `job` use up to `work` of this budget. `Ok(None)` means that it ran out of its share;
    /// an error, that this budget ran out too.
    pub fn lend<T>(
        &mut self,
        work: u64,
        job: impl FnOnce(&mut Self) -> Result<T, Stopped>,
    ) -> Result<Option<T>, Stopped> {
        let mut share = Self::new(work.min(self.limit.saturating_sub(self.spent)), &self.watch);
        let result = job(&mut share);
        self.absorb(&share);
        match result {
            Ok(value) => Ok(Some(value)),
            Err(Stopped) if share.is_starved => {
                self.is_starved = true;
                Err(Stopped)
            }
            Err(Stopped) => self.check().and(self.watch.check()).map(|()| None),
        }
    }

    pub fn effort(&self, engine: &'static str, time: Duration) -> Effort {
        // Reading the givens is work too, even where they settle the board.
        Effort { engine, nodes: self.nodes, work: self.spent.max(1), time }
    }
}
