//! The bitboard core's search, a step at a time.

use std::fmt;

use crate::board::{Board, Square};
use crate::solve::search::Step;
use crate::solve::small::bitboard::{Bitboard, Frame};

/// One step of a [`Trace`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// A queen is put on this square.
    Place(Square),
    /// The queen on this square is taken back.
    Lift(Square),
}

/// The moves of the core's backtracking search, up to the first completion or to the end. See [`Board::trace`].
pub struct Trace {
    core: Bitboard,
    standing: Vec<Square>,
    /// The core's newest queen, until it has been reported. The core lifts no queens, but just writes over them, so
    /// their lifts are reported first.
    waiting: Option<Square>,
    /// The frame of the column after the newest queen, or of column 1 before any queen is placed.
    pub(crate) frame: Frame,
    state: Step,
}

impl Board {
    /// The search of this board, a move at a time. `None` past [`Trace::MAX_SIZE`].
    ///
    /// ```
    /// use nqueens::{Board, Move, Square};
    ///
    /// let mut trace = Board::new(4)?.trace().unwrap();
    /// assert_eq!(trace.nth(2), Some(Move::Lift(Square::new(2, 3))));
    /// assert_eq!((trace.by_ref().count(), trace.is_solved()), (9, true));
    /// # Ok::<(), nqueens::BoardError>(())
    /// ```
    pub fn trace(&self) -> Option<Trace> {
        let core = (self.size() <= Trace::MAX_SIZE).then(|| Bitboard::new(self))?;
        Some(Trace {
            frame: core.first_frame(),
            core,
            standing: Vec::new(),
            waiting: None,
            state: Step::Paused,
        })
    }
}

impl Trace {
    /// The largest size that has a trace. The masks of a larger one would not fit on a screen.
    pub const MAX_SIZE: u32 = 16;

    /// Once the moves have run out, whether they ended in a completion.
    pub fn is_solved(&self) -> bool {
        self.state == Step::Found
    }

    /// For each column, a mask of the rows that the givens and the blocked squares allow.
    pub(crate) fn allowed(&self) -> &[u64] {
        &self.core.allowed
    }
}

impl Iterator for Trace {
    type Item = Move;

    fn next(&mut self) -> Option<Move> {
        if self.waiting.is_none() && self.state == Step::Paused {
            self.state = self.core.run_observed(&mut 1, |column, row, frame| {
                (self.waiting, self.frame) = (Some(Square::new(column as u32, row.into())), frame);
            });
        }
        let kept = match self.waiting {
            Some(queen) => queen.column as usize - 1,
            None if self.is_solved() => return None,
            None => 0,
        };
        if self.standing.len() > kept {
            return self.standing.pop().map(Move::Lift);
        }
        let queen = self.waiting.take()?;
        self.standing.push(queen);
        Some(Move::Place(queen))
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trace").field("standing", &self.standing).finish_non_exhaustive()
    }
}
