//! The `lines` format: the size, then the column and row of each given.

use super::fields::{Field, fields};
use super::record::{Flaw, quoted};
use crate::board::{Board, Square};

/// Reads a line in any spelling. False if it is empty or a comment.
pub(super) fn read(line: &[u8], board: &mut Board) -> Result<bool, Flaw> {
    let mut fields = fields(line);
    let Some(size) = fields.next() else {
        return Ok(false);
    };
    board.reset(size.number()?).map_err(|error| Flaw::new(size.offset, error))?;
    while let Some(column) = fields.next() {
        let number = column.number()?;
        let row = fields.next().ok_or_else(|| without_row(column))?;
        if board.place(Square::new(number, row.number()?)).is_err() {
            let (name, field) =
                if (1..=board.size()).contains(&number) { ("row", row) } else { ("column", column) };
            return Err(off_board(name, field, board.size()));
        }
    }
    Ok(true)
}

pub(super) fn without_row(column: Field) -> Flaw {
    Flaw::new(column.offset, format_args!("column {} has no row", quoted(column.text)))
}

pub(super) fn off_board(name: &str, field: Field, size: u32) -> Flaw {
    Flaw::new(
        field.offset,
        format_args!("{name} {} is off the board, which runs from 1 to {size}", quoted(field.text)),
    )
}

/// Whether a line with content is words rather than a board, even a mistyped one.
pub(super) fn is_heading(line: &[u8]) -> bool {
    let numbers = || fields(line).map(|field| field.integer().is_some());
    !fields(line).next().is_some_and(|first| first.begins_as_a_number())
        && !numbers().zip(numbers().skip(1)).any(|(a, b)| a && b)
}
