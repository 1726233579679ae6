//! The `lines` format: the size, then the column and row of each given.

use super::fields::{Field, fields};
use super::record::{Flaw, quoted};
use crate::board::{Board, Square};

/// How many bytes [`read_plain`] looks at.
pub(super) const WINDOW: usize = 40;

/// Reads the line at the start of `text` if it is plain: numbers of one or two digits, parted by
/// single spaces. Returns its length with the newline, or `None` to leave it to [`read`].
#[inline(always)]
pub(super) fn read_plain(text: &[u8; WINDOW], board: &mut Board) -> Option<usize> {
    let mut at = 0;
    let mut number = || {
        let [first, second, third] = *text.get(at..)?.first_chunk()?;
        let (tens, units) = (u32::from(first.wrapping_sub(b'0')), u32::from(second.wrapping_sub(b'0')));
        let two = units < 10;
        let (value, end) = if two { (10 * tens + units, third) } else { (tens, second) };
        at += 2 + usize::from(two);
        (tens < 10).then_some((value, end))
    };
    let (size, mut end) = number()?;
    board.reset(size).ok()?;
    while end == b' ' {
        let (column, b' ') = number()? else { return None };
        let row;
        (row, end) = number()?;
        board.place(Square::new(column, row)).ok()?;
    }
    (end == b'\n').then_some(at)
}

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
