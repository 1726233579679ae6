//! The caller's limits on one job: time, work, memory and the cancel flag.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::{Account, Clock, Stopped};

/// The limits on one job, such as solving one board. Engines check them every millisecond or so.
#[derive(Clone, Debug, Default)]
pub(crate) struct Watch {
    pub clock: Clock,
    /// By `clock`.
    deadline: Option<Duration>,
    /// The caller's work budget.
    pub work: Option<u64>,
    /// The timeout as an amount of work, where there is no clock.
    work_for_time: Option<u64>,
    pub cancel: Option<Arc<AtomicBool>>,
    /// Set by a batch that has failed, which must not touch the caller's flag.
    pub abandon: Option<Arc<AtomicBool>>,
    /// The memory that this job has reserved, if memory is limited.
    pub memory: Option<Arc<Account>>,
}

impl Watch {
    /// Sets the deadline to `timeout` from now.
    #[inline]
    pub fn start(&mut self, timeout: Option<Duration>) {
        (self.deadline, self.work_for_time) = match timeout {
            None => (None, None),
            Some(timeout) if self.clock.0.is_none() => (None, timeout.as_nanos().try_into().ok()),
            Some(timeout) => (self.clock.now().checked_add(timeout), None),
        };
    }

    /// The same limits for another job, which reserves its memory separately.
    pub fn for_another_job(&self) -> Self {
        Self { memory: self.memory.as_deref().map(Account::another), ..self.clone() }
    }

    /// The most work that the job may do.
    #[inline]
    pub fn most_work(&self) -> u64 {
        self.work.unwrap_or(u64::MAX).min(self.work_for_time.unwrap_or(u64::MAX))
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.iter().chain(&self.abandon).any(|flag| flag.load(Ordering::Relaxed))
    }

    /// Fails once the job is cancelled or its time has run out. A [`Budget`](super::Budget) checks the work.
    pub fn check(&self) -> Result<(), Stopped> {
        if self.is_cancelled() {
            return Err(Stopped::CANCELLED);
        }
        let is_late = self.deadline.is_some_and(|deadline| self.clock.now() >= deadline);
        if is_late { Err(Stopped::TIME) } else { Ok(()) }
    }
}
