//! What the player has on the board.

use nqueens::page::View;
use nqueens::{Board, Square};
use serde::{Deserialize, Serialize};

use crate::Result;

pub const MAX_SIZE: u32 = 32;

/// Each square is a column and a row.
#[derive(Clone, Deserialize, Serialize)]
pub struct Position {
    pub size: u32,
    /// A puzzle's queens, which the player cannot lift.
    pub givens: Vec<(u32, u32)>,
    /// The other queens, oldest first.
    pub placed: Vec<(u32, u32)>,
    pub blocked: Vec<(u32, u32)>,
}

fn squares(pairs: &[(u32, u32)]) -> Vec<Square> {
    pairs.iter().map(|&(column, row)| Square::new(column, row)).collect()
}

fn pairs(squares: impl IntoIterator<Item = Square>) -> Vec<(u32, u32)> {
    squares.into_iter().map(|square| (square.column, square.row)).collect()
}

impl Position {
    /// The board's queens count as placed, except for `givens`.
    pub fn new(board: &Board, givens: &[Square]) -> Self {
        Self {
            size: board.size(),
            givens: pairs(givens.iter().copied()),
            placed: pairs(board.queens().into_iter().filter(|queen| !givens.contains(queen))),
            blocked: pairs(board.blocked()),
        }
    }

    pub fn board(&self) -> Result<Board> {
        let mut board = Board::with_queens(self.size, self.givens.iter().chain(&self.placed).copied())?;
        self.blocked().into_iter().try_for_each(|square| board.block(square))?;
        Ok(board)
    }

    pub fn placed(&self) -> Vec<Square> {
        squares(&self.placed)
    }

    pub fn blocked(&self) -> Vec<Square> {
        squares(&self.blocked)
    }

    /// The same, with these as the blocked squares.
    pub fn with_blocked(&self, blocked: &[Square]) -> Self {
        Self { blocked: pairs(blocked.iter().copied()), ..self.clone() }
    }

    /// The same, with these as the placed queens.
    pub fn with_placed(&self, placed: impl IntoIterator<Item = Square>) -> Self {
        Self { placed: pairs(placed), ..self.clone() }
    }

    /// The same, with these queens placed too.
    pub fn with_more(&self, queens: &[Square]) -> Self {
        self.with_placed([&self.placed(), queens].concat())
    }

    pub fn view(&self) -> Result<View> {
        Ok(View::new(&self.board()?, &self.placed()))
    }
}
