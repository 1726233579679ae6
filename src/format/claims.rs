//! A file in which every line with content is meant as an answer.

use std::io;

use super::{Batch, Content, Format, Reader, Word};
use crate::board::{Board, Placement};

/// Somebody's answer to a board.
pub(crate) enum Claim {
    Placement(Placement),
    Word(Word),
    Garbled(String),
}

pub(crate) struct Claims<'a> {
    reader: Reader<'a>,
    batch: Option<Batch>,
}

impl<'a> Claims<'a> {
    pub fn new(reader: Reader<'a>, no_solution: &str) -> Self {
        Self { reader: reader.with_format(Format::Answers).with_answers(no_solution), batch: None }
    }

    /// The next answer and its line.
    pub fn next(&mut self) -> io::Result<Option<(u64, Claim)>> {
        loop {
            if let Some(record) = self.batch.as_mut().and_then(Batch::next_record) {
                let claim = match record.content {
                    Content::Board(board) => placement(board),
                    Content::Word(word) => Claim::Word(word),
                    Content::Invalid(error) => Claim::Garbled(error.cause.clone()),
                    Content::Heading => continue,
                };
                return Ok(Some((record.line, claim)));
            }
            self.batch = self.reader.next_batch()?;
            if self.batch.is_none() {
                return Ok(None);
            }
        }
    }
}

fn placement(board: &Board) -> Claim {
    let queens = board.queens();
    if !queens.iter().map(|queen| queen.column).eq(1..=board.size()) {
        return Claim::Garbled("not one queen in each column".into());
    }
    Claim::Placement(Placement::from_rows(queens.iter().map(|queen| queen.row)))
}
