//! Looks for a completion near one that gives the empty rows to the empty columns in order, rising or falling. It
//! can only say yes.
//!
//! The empty lines fix the sum of the new queens' differences. If that takes nearly all of the lowest free
//! ones, it fixes the sum of their squares too, and so how closely rows follow columns. After half of a knight's
//! walk they must follow as closely as they can, and a random search never meets such a placement.
//!
//! The exact order comes first, from any row and wrapping round. Then backtracking searches narrow bands about the
//! order. It works only from an end where mistakes show soon, so each band is tried in all eight orientations.

use bitvec::bitvec;

use super::engine::{Engine, EngineVerdict, Puzzle};
use crate::model::Remainder;
use crate::runtime::{Budget, Stopped};

/// The work of testing one square, and of clearing its diagonals again.
const SQUARE_WORK: u64 = 8;
/// All the starts together may test this many squares for each column. Nearly every start fails at once.
const SQUARES_PER_COLUMN: usize = 32;
/// How many places a row may be from its own in the order. In a wider band, a mistake shows too late.
const MOST_REACH: usize = 6;
/// A band is given up after this many steps that get no further.
const PATIENCE: u32 = 20_000;

pub(super) struct Band {
    /// How many bands have failed. `None` until the exact order has.
    failed: Option<usize>,
}

impl Engine for Band {
    fn start(_: &Puzzle, _: u64) -> Self {
        Self { failed: None }
    }

    fn advance(
        &mut self,
        puzzle: &mut Puzzle,
        budget: &mut Budget,
    ) -> Result<Option<EngineVerdict>, Stopped> {
        let board = puzzle.remainder;
        let (columns, mut rows) = (board.empty_columns(), board.empty_rows());
        if self.failed.is_none() {
            for _ in ["rising", "falling"] {
                if let Some(start) = open_start(board, &columns, &rows, budget) {
                    rows.rotate_left(start);
                    return Ok(Some(EngineVerdict::Solved(rows)));
                }
                rows.reverse();
            }
        }
        let failed = self.failed.get_or_insert(0);
        while *failed < 8 * MOST_REACH {
            let square = |i: usize, j: usize| {
                let (i, j) = if *failed & 4 == 0 { (i, j) } else { (j, i) };
                let at =
                    |lines: &[u32], i, bit| lines[if *failed & bit == 0 { i } else { lines.len() - 1 - i }];
                (at(&columns, i, 2), at(&rows, j, 1))
            };
            if let Some(path) = search_band(board, 1 + *failed / 8, square, budget)? {
                let mut queens: Vec<_> = path.into_iter().enumerate().map(|(i, j)| square(i, j)).collect();
                queens.sort_unstable();
                return Ok(Some(EngineVerdict::Solved(queens.into_iter().map(|(_, row)| row).collect())));
            }
            *failed += 1;
        }
        Ok(None)
    }
}

/// For each `i` in turn, a different `j` within `reach` of it, such that queens on `square(i, j)` complete the board.
fn search_band(
    board: &Remainder,
    reach: usize,
    square: impl Fn(usize, usize) -> (u32, u32),
    budget: &mut Budget,
) -> Result<Option<Vec<usize>>, Stopped> {
    let diagonals = 4 * board.size as usize;
    let lines = |i, j| {
        let (column, row) = square(i, j);
        let [sum, difference] = board.diagonals(column, row);
        [sum, difference, diagonals + j]
    };
    let (mut used, mut path) = (bitvec![0; diagonals + board.empty], Vec::new());
    let (mut next, mut deepest, mut steps) = (0, 0, 0);
    while path.len() < board.empty {
        let i = path.len();
        (deepest, steps) = if i > deepest { (i, 0) } else { (deepest, steps + 1) };
        // A line that is about to leave the band must be taken now.
        let first = i.saturating_sub(reach);
        let last = if i >= reach && !used[diagonals + first] { first } else { i + reach };
        let choices = next.max(first)..board.empty.min(last + 1);
        budget.spend(SQUARE_WORK * (1 + choices.len() as u64))?;
        let fits = |&j: &usize| {
            let (column, row) = square(i, j);
            lines(i, j).iter().all(|&line| !used[line]) && board.is_open(column, row)
        };
        if let Some(j) = choices.into_iter().find(fits) {
            lines(i, j).into_iter().for_each(|line| used.set(line, true));
            path.push(j);
            next = 0;
        } else if let Some(j) = path.pop().filter(|_| steps < PATIENCE) {
            lines(i - 1, j).into_iter().for_each(|line| used.set(line, false));
            next = j + 1;
        } else {
            return Ok(None);
        }
    }
    Ok(Some(path))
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
