//! Budgets, the clock, threads and settings. Nothing else in the library touches rayon, the system's
//! clock or the environment, so nothing else can make an answer depend on them.

mod budget;
#[cfg(feature = "machine")]
mod machine;
mod memory;
pub(crate) mod settings;
pub(crate) mod threads;
mod watch;

pub(crate) use budget::Budget;
pub use budget::Effort;
pub(crate) use memory::{Claim, Memory, Shortage};
pub use watch::Stopped;
pub(crate) use watch::{Stopwatch, Watch};
