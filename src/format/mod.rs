//! Reads boards and answers as people save them, and writes answers. `docs/formats.md` is the reference.
//!
//! A [`Reader`] cuts a stream into [`Batch`]es, which can be sent to other threads and parsed there.
//!
//! ```
//! use nqueens::Solver;
//! use nqueens::format::{Content, Reader, Style, Writer};
//!
//! let mut reader = Reader::new("4 1 2\n4, 1, 1\n".as_bytes());
//! let (mut solver, writer, mut text) = (Solver::new(), Writer::new(Style::Rows), Vec::new());
//! while let Some(mut batch) = reader.next_batch()? {
//!     while let Some(record) = batch.next_record() {
//!         if let Content::Board(board) = record.content {
//!             writer.answer(&mut text, record.line, board, &solver.solve(board));
//!         }
//!     }
//! }
//! assert_eq!(text, b"2 4 1 3\nNo Solution\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod answers;
mod batch;
pub(crate) mod clean;
mod csplib;
mod dialect;
mod doubt;
mod fen;
mod fields;
mod grid;
pub(crate) mod json;
mod lines;
mod meter;
mod models;
mod notation;
mod options;
mod reader;
mod recognise;
mod record;
pub(crate) mod replies;
mod rows;
mod syntax;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod writer;

pub use batch::Batch;
pub(crate) use dialect::Dialect;
pub(crate) use doubt::Doubt;
pub use notation::Notation;
pub(crate) use options::OptionNames;
pub(crate) use reader::Extent;
pub use reader::{Format, Reader};
pub use record::{Content, ParseError, Record, Word, printable};
pub use writer::{Style, Writer};
