//! What `grade` does with files and processes.

mod process;
pub mod submission;
