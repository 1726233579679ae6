//! The engines for boards past the small sizes. `schedule.rs` says which takes a turn when, and
//! `docs/source.md` how to add one.

mod backtrack;
mod closed_line;
mod dive;
mod engine;
pub(crate) mod fewest;
pub(crate) mod formula;
pub(crate) mod matching;
mod position;
mod repair;
mod schedule;
#[cfg(test)]
mod tests;
pub(crate) mod totals;
mod weights;

pub(crate) use engine::{Decision, Verdict};
pub(crate) use position::Position;
