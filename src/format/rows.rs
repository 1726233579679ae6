//! The `rows` format: the row of each column's queen, as in `2 4 1 3`, `[2, 0, 0, 0]` or `2...`.

use super::fields::{Field, fields};
use super::lines::off_board;
use super::record::Flaw;
use crate::board::{Board, Square};

/// One digit can name each row up to this size.
const LARGEST_UNSPACED: usize = 9;

/// Reads a line that has content.
pub(super) fn read(line: &[u8]) -> Result<Board, Flaw> {
    let mut rows: Vec<Field> = fields(line).collect();
    if let [only] = rows[..]
        && only.text.len() <= LARGEST_UNSPACED
        && only.text.iter().all(|mark| b"0123456789._".contains(mark))
    {
        rows = only.characters().collect();
    }
    let mut board =
        Board::new(rows.len().try_into().unwrap_or(u32::MAX)).map_err(|error| Flaw::new(0, error))?;
    for (column, row) in (1..).zip(rows) {
        row.require_no_gap()?;
        if !matches!(row.text, b"." | b"_" | b"None" | b"null") && row.integer() != Some(0) {
            board
                .place(Square::new(column, row.number()?))
                .map_err(|_| off_board("row", row, board.size()))?;
        }
    }
    Ok(board)
}

pub(super) fn write(out: &mut Vec<u8>, board: &Board) -> Result<(), &'static str> {
    let mut rows = vec![0; board.size() as usize];
    for queen in board.queens() {
        if std::mem::replace(&mut rows[queen.column as usize - 1], queen.row) != 0 {
            return Err("a list of rows cannot hold two queens in one column");
        }
    }
    super::answers::write_numbers(out, rows.into_iter());
    Ok(())
}
