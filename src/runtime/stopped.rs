//! Why a call ended before its work was done.

use std::fmt;

/// Which limit stopped a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// The [timeout](crate::Solver::with_timeout) ran out.
    Time,
    /// The [work budget](crate::Solver::with_work_budget) was spent.
    Work,
    /// The board does not fit in the [memory limit](crate::Solver::with_memory_limit).
    Memory,
    /// The [cancel flag](crate::Solver::with_cancel_flag) was set.
    Cancelled,
}

/// A call reached one of the solver's limits before its work was done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stopped {
    cause: Cause,
    /// For the message of [`Cause::Memory`].
    needed_mib: u32,
    available_mib: u32,
}

impl Stopped {
    pub(crate) const TIME: Self = Self::by(Cause::Time);
    pub(crate) const WORK: Self = Self::by(Cause::Work);
    pub(crate) const CANCELLED: Self = Self::by(Cause::Cancelled);

    const fn by(cause: Cause) -> Self {
        Self { cause, needed_mib: 0, available_mib: 0 }
    }

    /// Both are in bytes.
    pub(crate) fn by_memory(needed: u64, available: u64) -> Self {
        let [needed_mib, available_mib] =
            [needed.div_ceil(1 << 20), available >> 20].map(|mib| mib.try_into().unwrap_or(u32::MAX));
        Self { cause: Cause::Memory, needed_mib, available_mib }
    }

    /// Which limit it was.
    pub fn cause(self) -> Cause {
        self.cause
    }
}

impl fmt::Display for Stopped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.cause {
            Cause::Time => f.write_str("the time ran out"),
            Cause::Work => f.write_str("the work budget ran out"),
            Cause::Cancelled => f.write_str("the work was cancelled"),
            Cause::Memory => write!(
                f,
                "this board needs {} MiB of memory or more, and only {} MiB is available",
                self.needed_mib, self.available_mib
            ),
        }
    }
}

impl std::error::Error for Stopped {}
