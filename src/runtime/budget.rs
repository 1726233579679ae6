//! Counts work, and says when it has run out.

use std::time::Duration;

use super::{Cause, Reservation, Stopped, Watch};

/// The effort spent on one board. Every field but `time` depends on the board alone, unless it was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effort {
    /// The engine that settled the board, or `none`. Names may change from one release to the next.
    pub engine: &'static str,
    /// The moves of all the engines that took a turn: queens tried, swaps, branches or sweeps.
    pub nodes: u64,
    /// Their work, in units of very roughly a nanosecond.
    pub work: u64,
    /// The wall-clock time.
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
    /// The work since the clock and the cancel flag were last checked.
    since_check: u64,
    pub watch: Watch,
}

/// About 0.1 ms: short enough to stop promptly, yet thousands of times the cost of reading the clock.
const WORK_BETWEEN_CHECKS: u64 = 1 << 17;

impl Budget {
    /// Up to `work`, within the job's limits.
    pub fn new(work: u64, watch: &Watch) -> Self {
        Self { limit: work.min(watch.most_work()), spent: 0, nodes: 0, since_check: 0, watch: watch.clone() }
    }

    /// Limited only by the job's limits.
    pub fn unlimited(watch: &Watch) -> Self {
        Self::new(u64::MAX, watch)
    }

    /// Starts on another board. A new budget would clone the cancel flag's `Arc`, whose count all threads share.
    #[inline]
    pub fn renew(&mut self, timeout: Option<Duration>) {
        self.watch.start(timeout);
        (self.limit, self.spent, self.nodes, self.since_check) = (self.watch.most_work(), 0, 0, 0);
    }

    /// Counts work without checking, for places where the engine cannot stop.
    #[inline]
    pub fn charge(&mut self, work: u64) {
        self.spent = self.spent.saturating_add(work);
        self.since_check = self.since_check.saturating_add(work);
    }

    /// Counts moves, and their work.
    #[inline]
    pub fn visit(&mut self, nodes: u64, work: u64) {
        self.nodes += nodes;
        self.charge(work);
    }

    /// Adds the nodes and work of another budget to this one.
    pub fn absorb(&mut self, other: &Self) {
        self.visit(other.nodes, other.spent);
    }

    /// Fails once the work or the time has run out.
    #[inline]
    pub fn check(&mut self) -> Result<(), Stopped> {
        if self.since_check >= WORK_BETWEEN_CHECKS {
            self.watch.check()?;
            self.since_check = 0;
        }
        if self.spent >= self.limit { Err(Stopped::WORK) } else { Ok(()) }
    }

    #[inline]
    pub fn spend(&mut self, work: u64) -> Result<(), Stopped> {
        self.charge(work);
        self.check()
    }

    /// Reserves memory for the job.
    pub fn claim(&self, bytes: u64) -> Result<Reservation, Stopped> {
        Reservation::new(bytes, &self.watch)
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    /// Sets how much may be spent in all.
    pub fn allow(&mut self, work: u64) {
        self.limit = work.min(self.watch.most_work());
    }

    /// The job's limits, less the work that was spent here. It fails if they leave nothing.
    pub fn rest(&self) -> Result<Watch, Stopped> {
        self.watch.check()?;
        let mut rest = self.watch.clone();
        if self.watch.most_work() < u64::MAX {
            let left = self.watch.most_work().checked_sub(self.spent).filter(|&left| left > 0);
            rest.work = Some(left.ok_or(Stopped::WORK)?);
        }
        Ok(rest)
    }

    /// Lets `job` use up to `work` of this budget.
    pub fn share<T>(&mut self, work: u64, job: impl FnOnce(&mut Self) -> T) -> T {
        let mut share = Self::new(work.min(self.limit.saturating_sub(self.spent)), &self.watch);
        let result = job(&mut share);
        self.absorb(&share);
        result
    }

    /// Like [`Self::share`], for a job that can be stopped. `Ok(None)` means that it ran out of its share;
    /// an error, that this budget ran out too, or that another limit was reached.
    pub fn lend<T>(
        &mut self,
        work: u64,
        job: impl FnOnce(&mut Self) -> Result<T, Stopped>,
    ) -> Result<Option<T>, Stopped> {
        match self.share(work, job) {
            Ok(value) => Ok(Some(value)),
            Err(stopped) if stopped.cause() == Cause::Work => {
                self.watch.check().and(self.check()).map(|()| None)
            }
            Err(stopped) => Err(stopped),
        }
    }

    pub fn effort(&self, engine: &'static str, time: Duration) -> Effort {
        // Reading the givens is work too, even where they settle the board.
        Effort { engine, nodes: self.nodes, work: self.spent.max(1), time }
    }
}
