//! Grades other programs' work.

pub mod exam;
mod pass_at;
mod score;

pub use pass_at::pass_at;
pub use score::{Score, Verdict};
