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

// Reading runs one way: text, then pieces, then records. Each module imports only those above it in this list.

// What all stages share.
mod flaw;

mod fields;

mod options;

mod meter;

// Bytes become numbered lines.
mod text;

mod queue;

// Pure functions from the text of one board to that board.
pub(crate) mod parse;

// Which format an input or an answer is in.
mod decide;

// Lines become pieces, one for each board or answer.
mod pieces;

// What else a piece may have meant.
mod doubt;

// Pieces become records.
mod entry;

pub(crate) mod replies;

mod batch;

mod reader;

pub(crate) mod write;

#[cfg(test)]
mod tests;

pub use batch::{Batch, Record};
pub(crate) use doubt::COUNT_LINE;
pub use entry::Content;
pub use fields::Word;
pub use flaw::{ParseError, printable};
pub(crate) use options::Options;
pub use options::{Format, Scoring};
pub(crate) use reader::Extent;
pub use reader::Reader;
pub use write::{Notation, Style, Writer};
