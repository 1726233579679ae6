//! Tries the placements that give the empty rows to the empty columns in order: rising or falling, from any
//! row, and wrapping round. It can only say yes.
//!
//! The empty lines fix the sum of the new queens' differences. If that takes nearly all of the lowest free
//! ones, it fixes the sum of their squares too, and so how closely rows follow columns. After half of a knight's
//! walk they must follow as closely as they can, and a random search never meets such a placement.

use bitvec::bitvec;

use super::engine::{Engine, EngineVerdict, Puzzle};
use crate::model::Remainder;
use crate::runtime::{Budget, Stopped};

/// The work of testing one square, and of clearing its diagonals again.
const SQUARE_WORK: u64 = 8;
/// All the starts together may test this many squares for each column. Nearly every start fails at once.
const SQUARES_PER_COLUMN: usize = 32;

pub(super) struct Band;

impl Engine for Band {
    fn start(_: &Puzzle, _: u64) -> Self {
        Self
    }

    fn advance(
        &mut self,
        puzzle: &mut Puzzle,
        budget: &mut Budget,
    ) -> Result<Option<EngineVerdict>, Stopped> {
        let board = puzzle.remainder;
        let (columns, mut rows) = (board.empty_columns(), board.empty_rows());
        for _ in ["rising", "falling"] {
            if let Some(start) = open_start(board, &columns, &rows, budget) {
                rows.rotate_left(start);
                return Ok(Some(EngineVerdict::Solved(rows)));
            }
            rows.reverse();
        }
        Ok(None)
    }
}

/// An index in `rows` from which, taken in order and wrapping round, they complete the board.
fn open_start(board: &Remainder, columns: &[u32], rows: &[u32], budget: &mut Budget) -> Option<usize> {
    let (mut used, mut tried) = (bitvec![0; 4 * board.size as usize], 0);
    // The likeliest starts are near the ends.
    let starts = (0..rows.len()).map(|i| if i % 2 == 0 { i / 2 } else { rows.len() - 1 - i / 2 });
    for start in starts {
        let (before, after) = columns.split_at(rows.len() - start);
        let squares = after.iter().chain(before).copied().zip(rows.iter().copied());
        let fits = |&(column, row): &(u32, u32)| {
            board.is_open(column, row)
                && board.diagonals(column, row).iter().all(|&line| !used.replace(line, true))
        };
        let placed = squares.clone().take_while(fits).count();
        budget.charge(SQUARE_WORK * (placed as u64 + 1));
        tried += placed + 1;
        if placed == rows.len() || tried > SQUARES_PER_COLUMN * rows.len() {
            return (placed == rows.len()).then_some(start);
        }
        squares
            .take(placed + 1)
            .flat_map(|(column, row)| board.diagonals(column, row))
            .for_each(|line| used.set(line, false));
    }
    None
}
