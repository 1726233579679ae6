//! What is left of a board: its empty lines, its open squares, and fractions of queens on them.

mod graph;
mod lines;
mod remainder;
mod scaling;
mod scan;

pub(crate) use graph::{Candidate, Graph};
pub(crate) use remainder::{COLUMN, DIFFERENCE, ROW, Remainder, SUM};
pub(crate) use scaling::{Quota, Scaling};
pub(crate) use scan::Scan;
