//! Grades other programs' work.

mod answers;
mod export;

pub use export::check_export;
