//! What is left of a board: its empty lines, its open squares, and fractions of queens on them.

mod graph;
mod remainder;
mod scaling;

pub(crate) use graph::{Candidate, Graph};
pub(crate) use remainder::Remainder;
pub(crate) use scaling::Scaling;
