//! Holds the reading of one huge board to the limits on time and memory. Waiting for input does not count.

use std::time::Duration;

use super::dialect::Dialect;
use super::record::Flaw;
use crate::runtime::{Reservation, Stopwatch};

/// So many bytes are read in well under a millisecond, and are not worth a look at the clock.
const SHORT: usize = 1000;
const STEPS_BETWEEN_LOOKS: u32 = 1 << 14;

pub(super) struct Meter<'d> {
    dialect: &'d Dialect,
    /// On the board's earlier lines.
    before: Duration,
    since: Option<Stopwatch>,
    steps: u32,
}

impl<'d> Meter<'d> {
    /// For the reading of so many bytes.
    #[inline]
    pub fn start(dialect: &'d Dialect, bytes: usize, before: Duration) -> Self {
        Self {
            dialect,
            before,
            since: (bytes > SHORT && dialect.timeout.is_some()).then(|| dialect.watch.clock.stopwatch()),
            steps: 0,
        }
    }

    pub fn is_running(&self) -> bool {
        self.since.is_some()
    }

    #[inline]
    pub fn spent(&self) -> Duration {
        self.since.map_or(self.before, |since| self.before + since.elapsed())
    }

    pub fn check(&self) -> Result<(), Flaw> {
        if self.is_running() && self.dialect.timeout.is_some_and(|timeout| self.spent() >= timeout) {
            return Err(Flaw::unread("the time ran out while this board was being read"));
        }
        Ok(())
    }

    /// Checks now and then.
    #[inline]
    pub fn step(&mut self) -> Result<(), Flaw> {
        self.steps = self.steps.wrapping_add(1);
        if self.steps.is_multiple_of(STEPS_BETWEEN_LOOKS) { self.check() } else { Ok(()) }
    }

    /// Sets memory aside, if it is more than a trifle.
    #[inline]
    pub fn claim(&self, bytes: usize) -> Result<Option<Reservation>, Flaw> {
        let reserve = || Reservation::new(bytes as u64, &self.dialect.watch.for_another_job());
        (bytes > 1 << 20).then(reserve).transpose().map_err(Flaw::unread)
    }
}
