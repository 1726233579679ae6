//! What `grade` does with files and processes, in the order that it happens.

// Who is in the class, and where their files are.
pub mod class;
mod gradescope;
mod site;

// A safe copy of one student's files, and the folder in it that holds the work.
mod archive;
mod copy;
mod work;

// Building, running and marking that work.
mod build;
mod exports;
mod process;
mod recursion;
pub mod submission;

// Doing so for several students at a time, and writing the results.
pub mod gradebook;
pub mod jobs;
