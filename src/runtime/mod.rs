//! Limits, the clock, threads and settings. Nothing else in the library touches rayon, the system's
//! clock or the environment, so nothing else can make an answer depend on them.

mod budget;
mod clock;
#[cfg(feature = "machine")]
mod machine;
mod memory;
mod progress;
pub(crate) mod settings;
mod stopped;
pub(crate) mod threads;
mod watch;

pub(crate) use budget::Budget;
pub use budget::Effort;
pub(crate) use clock::{Clock, Stopwatch};
pub(crate) use memory::{Account, Reservation};
pub(crate) use progress::Progress;
pub use stopped::{Cause, Stopped};
pub(crate) use watch::Watch;
