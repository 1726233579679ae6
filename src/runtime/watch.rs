//! When to stop: the caller's clock and flag, and budgets of work.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use thiserror::Error;

/// The time ran out, or the solver was cancelled, before the work was done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[error("stopped before the work was done")]
#[non_exhaustive]
pub struct Stopped;

/// One board's deadline and the caller's cancel flag. Engines look at it every millisecond or so.
#[derive(Clone, Debug, Default)]
pub(crate) struct Watch {
    pub deadline: Option<Instant>,
    pub cancel: Option<Arc<AtomicBool>>,
}

impl Watch {
    pub fn check(&self) -> Result<(), Stopped> {
        let cancelled = self.cancel.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed));
        if cancelled || self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Stopped);
        }
        Ok(())
    }
}

/// An allowance of work, in units of very roughly a nanosecond.
///
/// Engines are chosen and abandoned by work, never by the clock, so that every machine gives the
/// same answers.
#[derive(Clone, Debug)]
pub(crate) struct Budget {
    limit: u64,
    spent: u64,
    since_check: u64,
    pub watch: Watch,
}

const WORK_BETWEEN_CHECKS: u64 = 1 << 17;

impl Budget {
    pub fn new(work: u64, watch: &Watch) -> Self {
        Self { limit: work, spent: 0, since_check: 0, watch: watch.clone() }
    }

    pub fn unlimited(watch: &Watch) -> Self {
        Self::new(u64::MAX, watch)
    }

    #[inline]
    pub fn spend(&mut self, work: u64) -> Result<(), Stopped> {
        self.spent = self.spent.saturating_add(work);
        self.since_check = self.since_check.saturating_add(work);
        if self.since_check >= WORK_BETWEEN_CHECKS {
            self.watch.check()?;
            self.since_check = 0;
        }
        if self.spent >= self.limit { Err(Stopped) } else { Ok(()) }
    }

    pub fn spent(&self) -> u64 {
        self.spent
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
        let charged = self.spend(share.spent);
        match result {
            Ok(value) => Ok(Some(value)),
            Err(Stopped) => charged.and(self.watch.check()).map(|()| None),
        }
    }
}

/// Where a search that can be resumed has got to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Found,
    Exhausted,
    Paused,
}
