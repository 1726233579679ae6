//! Budgets, the clock and threads.

pub(crate) mod crew;
pub(crate) mod watch;
