//! When to stop: the caller's clock and flag.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use thiserror::Error;

use super::Memory;

/// The time or the memory ran out, or the solver was cancelled, before the work was done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[error("stopped before the work was done")]
#[non_exhaustive]
pub struct Stopped;

/// One board's deadline, and the caller's cancel flag and limit on memory. Engines look at it every millisecond or so.
#[derive(Clone, Debug, Default)]
pub(crate) struct Watch {
    deadline: Option<Instant>,
    pub cancel: Option<Arc<AtomicBool>>,
    /// Set by a batch that has failed, which must not touch the caller's flag.
    pub abandon: Option<Arc<AtomicBool>>,
    pub memory: Option<Arc<Memory>>,
}

impl Watch {
    /// Sets the deadline to `timeout` from now.
    #[inline]
    pub fn start(&mut self, timeout: Option<Duration>) {
        self.deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.iter().chain(&self.abandon).any(|flag| flag.load(Ordering::Relaxed))
    }

    pub fn check(&self) -> Result<(), Stopped> {
        if self.is_cancelled() || self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Stopped);
        }
        Ok(())
    }
}

/// Measures time for reports, and to pace output and checkpoints.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stopwatch(Instant);

impl Stopwatch {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    pub fn elapsed(self) -> Duration {
        self.0.elapsed()
    }
}
