//! Grades other programs' work.

mod answers;
pub mod exam;
mod export;
mod score;

pub use export::check_export;
pub use score::{Score, Verdict};
