//! Holds the reading of one huge board to the limits on time and memory. Waiting for input does not count.

use std::time::Duration;

use super::flaw::Flaw;
use super::options::Options;
use crate::runtime::{Reservation, Stopwatch};

/// Up to this many bytes are read in well under a millisecond, which is not worth reading the clock for.
const SHORT: usize = 1000;
const STEPS_BETWEEN_CHECKS: u32 = 1 << 14;
const LONGEST_PIECE: usize = 256 << 20;
/// A piece is read only if the memory is this many times as large: for copies of its text, and for its squares.
const COPIES: u64 = 8;

/// Fails if `what`, of this many bytes, is too long to be read.
pub(super) fn check_length(len: usize, what: &str, options: &Options) -> Result<(), Flaw> {
    match &options.watch.memory {
        _ if len > LONGEST_PIECE => Err(Flaw::new(0, format_args!("{what} is limited to 256 MiB"))),
        Some(memory) => memory.check_fit(COPIES * len as u64).map_err(Flaw::unread),
        None => Ok(()),
    }
}

pub(super) struct Meter<'o> {
    pub options: &'o Options,
    /// The time spent on the board's earlier lines.
    before: Duration,
    since: Option<Stopwatch>,
    steps: u32,
}

impl<'o> Meter<'o> {
    /// For the reading of this many bytes, after `before` has been spent on the board.
    #[inline]
    pub fn start(options: &'o Options, bytes: usize, before: Duration) -> Self {
        let is_timed = bytes > SHORT && options.timeout.is_some();
        Self { options, before, since: is_timed.then(|| options.watch.clock.stopwatch()), steps: 0 }
    }

    /// One that never fails.
    #[inline]
    pub fn untimed(options: &'o Options) -> Self {
        Self::start(options, 0, Duration::ZERO)
    }

    pub fn is_running(&self) -> bool {
        self.since.is_some()
    }

    #[inline]
    pub fn spent(&self) -> Duration {
        self.since.map_or(self.before, |since| self.before + since.elapsed())
    }

    pub fn check(&self) -> Result<(), Flaw> {
        if self.is_running() && self.options.timeout.is_some_and(|timeout| self.spent() >= timeout) {
            return Err(Flaw::unread("the time ran out while this board was being read"));
        }
        Ok(())
    }

    /// Counts one square, and checks the time now and then.
    #[inline]
    pub fn step(&mut self) -> Result<(), Flaw> {
        self.steps = self.steps.wrapping_add(1);
        if self.steps.is_multiple_of(STEPS_BETWEEN_CHECKS) { self.check() } else { Ok(()) }
    }

    /// Reserves memory, if it is over 1 MiB.
    #[inline]
    pub fn reserve(&self, bytes: usize) -> Result<Option<Reservation>, Flaw> {
        let reserve = || Reservation::new(bytes as u64, &self.options.watch.for_another_job());
        (bytes > 1 << 20).then(reserve).transpose().map_err(Flaw::unread)
    }
}
