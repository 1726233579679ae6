//! The bitboard core's search, a step at a time.

use crate::board::{Board, Square};
use crate::solve::search::Step;
use crate::solve::small::bitboard::{Bitboard, Frame};

/// More rows of bits than this do not fit a screen.
pub(crate) const MAX_SIZE: u32 = 16;

#[derive(Clone, Copy)]
pub(crate) enum Move {
    /// With the frame that it leaves for the next column.
    Place(Square, Frame),
    Lift(Square),
}

/// The moves up to the first completion, or to the end.
pub(crate) struct Trace {
    pub core: Bitboard,
    standing: Vec<Square>,
    /// The core's last queen. It takes none off the board, but just writes over them, so they are lifted first.
    waiting: Option<(Square, Frame)>,
    state: Step,
}

impl Trace {
    pub fn new(board: &Board) -> Self {
        Self { core: Bitboard::new(board), standing: Vec::new(), waiting: None, state: Step::Paused }
    }

    /// Once the moves have run out.
    pub fn is_solved(&self) -> bool {
        self.state == Step::Found
    }
}

impl Iterator for Trace {
    type Item = Move;

    fn next(&mut self) -> Option<Move> {
        if self.waiting.is_none() && self.state == Step::Paused {
            let observe =
                |column, row: u8, frame| self.waiting = Some((Square::new(column as u32, row.into()), frame));
            self.state = self.core.run_observed(&mut 1, observe);
        }
        let kept = match self.waiting {
            Some((queen, _)) => queen.column as usize - 1,
            None if self.is_solved() => return None,
            None => 0,
        };
        if self.standing.len() > kept {
            return self.standing.pop().map(Move::Lift);
        }
        let (queen, frame) = self.waiting.take()?;
        self.standing.push(queen);
        Some(Move::Place(queen, frame))
    }
}
