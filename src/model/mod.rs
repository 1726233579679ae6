//! What is left of a board: its empty lines and open squares.

pub(crate) mod graph;
pub(crate) mod remainder;
