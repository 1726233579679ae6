//! Writes and grades `queens<n>.txt` files, which picture every solution of a size.

mod check;
mod layout;

use std::io::Write;

pub use check::check_export;

use crate::batch::Error;
use crate::board::Board;
use crate::solve::Solver;
use layout::{marks_line, rule, title};

/// The largest size for [`export`] and [`check_export`](crate::check_export). Its file takes 8 GB.
pub const MAX_EXPORT_SIZE: u32 = 16;

/// Output is buffered up to this many bytes.
const PIECE: usize = 60 << 10;

/// Writes a title and a picture of every solution of a size up to 16. `progress` is called for each.
///
/// ```
/// let mut file = Vec::new();
/// nqueens::export(&nqueens::Solver::new(), 1, &mut file, || {})?;
/// assert_eq!(file, b"1 Queens Solutions\n##\n*,\n");
/// # Ok::<(), nqueens::batch::Error>(())
/// ```
pub fn export(
    solver: &Solver,
    size: u32,
    mut output: impl Write,
    mut progress: impl FnMut(),
) -> Result<(), Error> {
    let board = exported_board(size)?;
    let lines: Vec<String> = (1..=size).map(|position| marks_line(size, position) + "\n").collect();
    let (rule, mut text) = (rule(size) + "\n", title(size) + "\n");
    // A file is ordered by its top line first. Reading each column as a line, which is a
    // symmetry of the empty board, turns the solver's order into that.
    for solution in solver.completions(&board) {
        text += &rule;
        solution.map_err(|_| Error::Cancelled)?.rows().for_each(|row| text += &lines[row as usize - 1]);
        if text.len() >= PIECE {
            output.write_all(text.as_bytes()).map_err(Error::Write)?;
            text.clear();
        }
        progress();
    }
    output.write_all(text.as_bytes()).map_err(Error::Write)
}

fn exported_board(size: u32) -> Result<Board, Error> {
    if size > MAX_EXPORT_SIZE {
        return Err(Error::Refused(format!("export is limited to size {MAX_EXPORT_SIZE}")));
    }
    Board::new(size).map_err(|error| Error::Refused(error.to_string()))
}
