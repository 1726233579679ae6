//! The engines for boards past the small sizes. `schedule/` says which takes a turn when, and `docs/source.md` how
//! to add one.

mod band;
mod dive;
mod engine;
pub(crate) mod fewest;
pub(crate) mod formula;
mod learning;
pub(crate) mod matching;
mod position;
mod repair;
mod runs;
mod scarce;
mod schedule;
#[cfg(test)]
mod tests;
pub(crate) mod totals;
mod walk;

pub(crate) use engine::{BoardDecision, EngineVerdict};
pub(crate) use position::Position;
