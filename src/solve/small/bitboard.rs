//! The core: depth-first search, left to right and lowest row first, on `u64` masks.
//!
//! Bit r of a mask is row r + 1 of the frame's column. The diagonals move one bit a column:
//!
//! ```text
//!            column  1 2 3       frame 3:  rows  rising  falling
//!     row 4 (bit 3)  . . r                   0      1       0
//!     row 3 (bit 2)  . r .                   0      0       0
//!     row 2 (bit 1)  Q - -                   1      0       0
//!     row 1 (bit 0)  . f .                   0      0       0
//! ```

use crate::board::{Board, INLINE_SIZE, Placement};
use crate::runtime::Budget;
use crate::solve::search::{Search, Step};

pub(crate) const MAX_SIZE: usize = 64;

/// The work of a move, most of which is a mispredicted branch.
const MOVE_WORK: u64 = 8;
const MOVES_BETWEEN_PAUSES: u32 = 1 << 17;

/// What the queens to the left rule out in one column, and the rows still to try there.
#[derive(Clone, Copy, Default)]
pub(crate) struct Frame {
    pub rows: u64,
    pub rising: u64,
    pub falling: u64,
    pub untried: u64,
}

pub(crate) struct Bitboard {
    size: usize,
    pub allowed: [u64; MAX_SIZE],
    frames: [Frame; MAX_SIZE],
    queens: [u8; MAX_SIZE],
    column: usize,
}

/// The rows of a column that a queen `distance` columns away, on the row `queen`, leaves alone.
/// In its own column that is its own row.
pub(crate) const fn spared_rows(queen: u64, distance: u32) -> u64 {
    if distance == 0 { queen } else { !(queen | queen << distance | queen >> distance) }
}

/// The rows of each column that the givens and the blocked squares allow.
fn allowed_rows(board: &Board) -> [u64; MAX_SIZE] {
    let size = board.size() as usize;
    let mut allowed = [0; MAX_SIZE];
    allowed[..size].fill(u64::MAX >> (64 - size));
    for given in board.givens() {
        for (rows, column) in allowed[..size].iter_mut().zip(1..) {
            *rows &= spared_rows(1 << (given.row - 1), given.column.abs_diff(column));
        }
    }
    for square in board.blocked() {
        allowed[square.column as usize - 1] &= !(1 << (square.row - 1));
    }
    allowed
}

impl Bitboard {
    pub fn new(board: &Board) -> Self {
        let size = board.size() as usize;
        let allowed = allowed_rows(board);
        let mut frames = [Frame::default(); MAX_SIZE];
        if !allowed[..size].contains(&0) {
            frames[0].untried = allowed[0];
        }
        Self { size, allowed, frames, queens: [0; MAX_SIZE], column: 0 }
    }

    /// Goes on to the next completion. It places at most `moves` queens, and takes those off that number.
    #[inline]
    pub fn run(&mut self, moves: &mut u32) -> Step {
        self.run_observed(moves, |_, _, _| {})
    }

    /// Tells `observe` each queen's column and row, from 1, and the frame that it leaves for the next column.
    #[inline(always)]
    pub fn run_observed(&mut self, moves: &mut u32, mut observe: impl FnMut(usize, u8, Frame)) -> Step {
        let mut column = self.column;
        let mut frame = self.frames[column];
        let mut step = Step::Paused;
        while *moves > 0 {
            while frame.untried == 0 {
                if column == 0 {
                    (self.column, self.frames[0].untried) = (0, 0);
                    return Step::Exhausted;
                }
                column -= 1;
                frame = self.frames[column];
            }
            *moves -= 1;
            let queen = frame.untried & frame.untried.wrapping_neg();
            frame.untried ^= queen;
            self.queens[column] = queen.trailing_zeros() as u8 + 1;
            if column + 1 == self.size {
                observe(column + 1, self.queens[column], Frame::default());
                step = Step::Found;
                break;
            }
            let rows = frame.rows | queen;
            let rising = (frame.rising | queen) << 1;
            let falling = (frame.falling | queen) >> 1;
            let untried = self.allowed[column + 1] & !(rows | rising | falling);
            observe(column + 1, self.queens[column], Frame { rows, rising, falling, untried });
            if untried != 0 {
                self.frames[column] = frame;
                column += 1;
                frame = Frame { rows, rising, falling, untried };
            }
        }
        self.frames[column] = frame;
        self.column = column;
        step
    }

    /// The rows that the first column has still to try.
    pub fn first_frame(&self) -> Frame {
        self.frames[0]
    }

    /// The completion just found.
    pub fn placement(&self) -> Placement {
        match self.queens.first_chunk() {
            Some(&rows) if self.size <= INLINE_SIZE => Placement::inline(self.size, rows),
            _ => Placement::from_rows(self.queens[..self.size].iter().map(|&row| row.into())),
        }
    }
}

impl Search for Bitboard {
    fn advance(&mut self, budget: &mut Budget) -> Step {
        let mut left = MOVES_BETWEEN_PAUSES;
        let step = self.run(&mut left);
        let moves = u64::from(MOVES_BETWEEN_PAUSES - left);
        budget.visit(moves, MOVE_WORK * moves);
        step
    }
}
