//! Squares, boards, placements and the rules. Nothing here depends on the rest of the crate.

mod blocked;
mod placement;
mod rules;
mod square;
mod symmetry;

use std::sync::Arc;

use thiserror::Error;

pub(crate) use blocked::Blocked;
pub(crate) use placement::INLINE_SIZE;
pub use placement::{Answer, Placement};
pub use rules::Fault;
pub(crate) use square::Origin;
pub use square::{Diagonal, Square};

/// Why something is not a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum BoardError {
    /// The size is 0.
    #[error("the size must be at least 1")]
    NoSize,
    /// The size is over [`Board::MAX_SIZE`].
    #[error("the size is over the limit of 10,000,000")]
    TooLarge,
    /// A square lies outside the board.
    #[error("square {0} is off the board")]
    OffBoard(Square),
    /// A diagonal misses the board.
    #[error("the diagonal is off the board")]
    DiagonalOffBoard(Diagonal),
    /// A grid is ragged, or is not as high as it is wide.
    #[error("the grid is not square")]
    NotSquare,
}

/// A size, the queens given so far, and the squares that take no queen.
///
/// Everything on a `Board` lies within its size. Its givens may still attack each other: such a
/// board is well formed and has no solution. A blocked square does not stop attacks.
#[derive(Clone, Debug)]
pub struct Board {
    size: u32,
    /// In the order placed, repeats included: sorting them would cost more than solving a small board.
    givens: Vec<Square>,
    blocked: Option<Arc<Blocked>>,
}

impl Board {
    /// The largest size.
    pub const MAX_SIZE: u32 = 10_000_000;

    /// An empty board of `size` columns and rows.
    pub fn new(size: u32) -> Result<Self, BoardError> {
        let mut board = Self::smallest();
        board.reset(size)?;
        Ok(board)
    }

    /// A board with queens on these `(column, row)` squares.
    pub fn with_queens(size: u32, queens: impl IntoIterator<Item = (u32, u32)>) -> Result<Self, BoardError> {
        let mut board = Self::new(size)?;
        queens.into_iter().try_for_each(|(column, row)| board.place(Square::new(column, row)))?;
        Ok(board)
    }

    /// The board that a grid shows: `true` is a queen, and the last line is row 1.
    ///
    /// ```
    /// use nqueens::{Board, BoardError};
    ///
    /// let partial = [[false, true, false], [false, false, false], [true, false, false]];
    /// assert!(Board::from_grid(&partial)?.check().is_ok());
    /// assert!(Board::from_grid(&[[true, false], [false, true]])?.check().is_err());
    /// assert_eq!(Board::from_grid(&[[true, false]]).unwrap_err(), BoardError::NotSquare);
    /// # Ok::<(), BoardError>(())
    /// ```
    pub fn from_grid(grid: &[impl AsRef<[bool]>]) -> Result<Self, BoardError> {
        if grid.iter().any(|line| line.as_ref().len() != grid.len()) {
            return Err(BoardError::NotSquare);
        }
        let queens = grid.iter().rev().zip(1..).flat_map(|(line, row)| {
            line.as_ref().iter().zip(1..).filter(|&(&queen, _)| queen).map(move |(_, column)| (column, row))
        });
        Self::with_queens(grid.len().try_into().map_err(|_| BoardError::TooLarge)?, queens)
    }

    /// Adds a given queen. The same square given twice is one queen.
    #[inline]
    pub fn place(&mut self, square: Square) -> Result<(), BoardError> {
        if !self.contains(square) {
            return Err(BoardError::OffBoard(square));
        }
        self.givens.push(square);
        Ok(())
    }

    /// Forbids a square.
    pub fn block(&mut self, square: Square) -> Result<(), BoardError> {
        if !self.contains(square) {
            return Err(BoardError::OffBoard(square));
        }
        Arc::make_mut(self.blocked.get_or_insert_default()).insert(square);
        Ok(())
    }

    /// Replaces the blocked squares by those of a bitmap, as in [`Blocked::from_rows`]. All must lie on the board.
    pub(crate) fn set_blocked_rows(&mut self, rows: &[&[u8]]) {
        self.blocked = Some(Blocked::from_rows(rows)).filter(Blocked::has_singles).map(Arc::new);
    }

    /// Forbids every square of a diagonal.
    pub fn block_diagonal(&mut self, diagonal: Diagonal) -> Result<(), BoardError> {
        let n = i64::from(self.size);
        let meets_board = match diagonal {
            Diagonal::Sum(sum) => (2..=2 * n).contains(&sum),
            Diagonal::Difference(difference) => (1 - n..n).contains(&difference),
        };
        if !meets_board {
            return Err(BoardError::DiagonalOffBoard(diagonal));
        }
        Arc::make_mut(self.blocked.get_or_insert_default()).diagonals.insert(diagonal);
        Ok(())
    }

    /// The number of columns, and of rows.
    #[inline]
    pub fn size(&self) -> u32 {
        self.size
    }

    /// The given queens, each once, by column and then by row.
    pub fn queens(&self) -> Vec<Square> {
        let mut queens = self.givens.clone();
        queens.sort_unstable();
        queens.dedup();
        queens
    }

    /// Whether this square is blocked, alone or as part of a diagonal.
    pub fn is_blocked(&self, square: Square) -> bool {
        self.blocked.as_ref().is_some_and(|blocked| self.contains(square) && blocked.contains(square))
    }

    /// The blocked squares, each once.
    pub fn blocked(&self) -> impl Iterator<Item = Square> {
        self.blocked.iter().flat_map(move |blocked| {
            let n = i64::from(self.size);
            let on_diagonals = blocked.diagonals.iter().flat_map(move |&diagonal| {
                let rows = (1..=n).map(move |column| match diagonal {
                    Diagonal::Sum(sum) => (column, sum - column),
                    Diagonal::Difference(difference) => (column, column - difference),
                });
                rows.filter(move |(_, row)| (1..=n).contains(row))
                    .map(|(column, row)| Square::new(column as u32, row as u32))
                    .filter(move |&square| {
                        let sum = Diagonal::Sum(square.sum());
                        !blocked.contains_singly(square)
                            && (diagonal == sum || !blocked.diagonals.contains(&sum))
                    })
            });
            blocked.singles().chain(on_diagonals)
        })
    }

    /// Whether the board has neither a given nor a blocked square.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.givens.is_empty() && !self.has_blocked()
    }

    pub(crate) fn smallest() -> Self {
        Self { size: 1, givens: Vec::new(), blocked: None }
    }

    /// Makes this an empty board and keeps its allocation.
    #[inline]
    pub(crate) fn reset(&mut self, size: u32) -> Result<(), BoardError> {
        match size {
            0 => return Err(BoardError::NoSize),
            1..=Self::MAX_SIZE => self.size = size,
            _ => return Err(BoardError::TooLarge),
        }
        self.givens.clear();
        self.blocked = None;
        Ok(())
    }

    /// This board with other givens, which must lie on it.
    pub(crate) fn with_givens(&self, givens: Vec<Square>) -> Self {
        Self { size: self.size, givens, blocked: self.blocked.clone() }
    }

    #[inline]
    pub(crate) fn givens(&self) -> &[Square] {
        &self.givens
    }

    #[inline]
    pub(crate) fn has_blocked(&self) -> bool {
        self.blocked.is_some()
    }

    pub(crate) fn blocked_set(&self) -> Option<&Arc<Blocked>> {
        self.blocked.as_ref()
    }

    #[inline]
    fn contains(&self, square: Square) -> bool {
        square.column.wrapping_sub(1) < self.size && square.row.wrapping_sub(1) < self.size
    }
}

/// The positions of a word's set bits, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}
