//! The engines for large boards.

pub(crate) mod backtrack;
pub(crate) mod dive;
pub(crate) mod fewest;
pub(crate) mod formula;
pub(crate) mod matching;
pub(crate) mod repair;
pub(crate) mod scaling;
pub(crate) mod schedule;
