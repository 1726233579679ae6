//! Writes a board itself, so that it reads back as the same board, or refuses it.

use std::io::Write;

use super::{Style, Writer};
use crate::board::{Board, Origin};

/// A way to write a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notation {
    /// `4 1 2`
    Lines,
    /// `2 0 0 0`
    Rows,
    /// A picture in `Q`, `.` and `x`, and an empty line.
    Grid,
    /// `{"n":4,"queens":[[1,2]]}`
    Json,
    /// `4/4/Q3/4`
    Fen,
    /// One board's constraints, in VeriPB's dialect of OPB.
    Opb,
    /// The same in DIMACS CNF, for a SAT solver.
    Cnf,
    /// The same in the LP format, for an integer solver.
    Lp,
    /// The same in standard OPB, for a pseudo-Boolean solver.
    Pb,
}

impl Notation {
    /// A board in this notation. It fails, with the reason, if the notation cannot hold the board, or is a model for
    /// other solvers; [`Run::convert`](crate::batch::Run::convert) writes those.
    ///
    /// ```
    /// let board = nqueens::Board::with_queens(4, [(1, 2)])?;
    /// assert_eq!(nqueens::format::Notation::Fen.write(&board), Ok("4/4/Q3/4\n".into()));
    /// # Ok::<(), nqueens::BoardError>(())
    /// ```
    pub fn write(self, board: &Board) -> Result<String, &'static str> {
        if self.is_model() {
            return Err("a model does not read back as a board");
        }
        let mut text = Vec::new();
        self.write_board(&mut text, board, &Writer::new(self.style()))?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    pub(crate) fn is_model(self) -> bool {
        matches!(self, Self::Opb | Self::Cnf | Self::Lp | Self::Pb)
    }

    /// The style whose `Invalid Input` suits this notation.
    pub(crate) fn style(self) -> Style {
        match self {
            Self::Grid => Style::Grid,
            Self::Json => Style::Json,
            _ => Style::Pairs,
        }
    }

    /// For a notation that is no model, and a writer in its style.
    pub(crate) fn write_board(
        self,
        out: &mut Vec<u8>,
        board: &Board,
        writer: &Writer,
    ) -> Result<(), &'static str> {
        match self {
            Self::Grid if board.givens().iter().any(|&given| board.is_blocked(given)) => {
                return Err("a grid cannot hold a queen on a blocked square");
            }
            Self::Grid => Style::Grid.check_size(board.size())?,
            Self::Json => {}
            _ if board.has_blocked() => return Err("only `grid` and `json` can hold blocked squares"),
            _ => {}
        }
        match self {
            Self::Rows => write_rows(out, board, writer.origin())?,
            Self::Fen => write_fen(out, board),
            _ => writer.board(out, board),
        }
        Ok(())
    }
}

fn write_rows(out: &mut Vec<u8>, board: &Board, origin: Origin) -> Result<(), &'static str> {
    let mut rows = vec![0; board.size() as usize];
    for queen in board.queens() {
        if std::mem::replace(&mut rows[queen.column as usize - 1], queen.row) != 0 {
            return Err("a list of rows cannot hold two queens in one column");
        }
    }
    for (row, column) in rows.iter().zip(1..) {
        let name = i64::from(*row) + i64::from(origin.name(1)) - 1;
        // Writing to a `Vec` cannot fail.
        let _ = write!(out, "{name}{}", if column == board.size() { '\n' } else { ' ' });
    }
    Ok(())
}

fn write_fen(out: &mut Vec<u8>, board: &Board) {
    let mut queens = board.queens();
    queens.sort_by_key(|queen| std::cmp::Reverse(queen.row));
    let mut queens = queens.into_iter().peekable();
    let gap = |out: &mut Vec<u8>, squares: u32| (squares > 0).then(|| write!(out, "{squares}"));
    for row in (1..=board.size()).rev() {
        let mut written = 0;
        while let Some(queen) = queens.next_if(|queen| queen.row == row) {
            gap(out, queen.column - 1 - written);
            out.push(b'Q');
            written = queen.column;
        }
        gap(out, board.size() - written);
        out.push(if row == 1 { b'\n' } else { b'/' });
    }
}
