//! Grades other programs' work.

pub mod exam;
mod score;

pub use score::{Score, Verdict};
