//! Looks for a completion near the one that gives the empty rows to the empty columns in order, rising or
//! falling. It can only ever say yes.
//!
//! The empty lines fix the sum of the new queens' differences. If that takes nearly all of the lowest free
//! ones, it fixes the sum of their squares too, and so how closely rows follow columns. After half of a knight's
//! walk they must follow as closely as they can, and a random search never meets such a placement. The band is
//! narrow, so `learning` goes through it from one end to the other in linear time.
//!
//! The order may also wrap round, and start at any row. Nearly every start meets a closed square at once.

use std::sync::Arc;

use bitvec::bitvec;

use super::engine::{CANDIDATE_BYTES, Engine, Puzzle, Verdict};
use super::learning::Learning;
use crate::model::{Graph, Remainder};
use crate::runtime::{Budget, Reservation, Stopped};

/// How many places a row may be from its own in the order. In a wider band, a mistake shows too late.
const REACHES: [usize; 5] = [1, 2, 3, 4, 6];
/// The search of one band is given up after so much work for each of its squares.
const PATIENCE: u64 = 20_000;
const SQUARE_WORK: u64 = 4;
/// All the starts together may try so many squares for each column.
const SQUARES_FOR_STARTS: usize = 32;

pub(super) struct Band {
    /// How many bands have been begun: two for each reach.
    begun: usize,
    /// The search of the last, and the work that is left to it.
    search: Option<(Learning, u64, Reservation)>,
}

impl Engine for Band {
    fn start(_: &Puzzle, _: u64) -> Self {
        Self { begun: 0, search: None }
    }

    fn advance(&mut self, puzzle: &mut Puzzle, budget: &mut Budget) -> Result<Option<Verdict>, Stopped> {
        loop {
            if let Some((learning, patience, _)) = &mut self.search {
                let before = budget.spent();
                let found = budget.lend(*patience, |budget| learning.search(None, budget));
                *patience = patience.saturating_sub(budget.spent() - before);
                if let Some(Some(queens)) = found? {
                    return Ok(Some(Verdict::Solved(learning.graph().rows_of(queens))));
                }
                self.search = None;
            }
            budget.check()?;
            let Some(&reach) = REACHES.get(self.begun / 2) else {
                return Ok(None);
            };
            let board = puzzle.remainder;
            let (columns, mut rows) = (board.empty_columns(), board.empty_rows());
            if self.begun % 2 == 1 {
                rows.reverse();
            }
            if self.begun < 2
                && let Some(start) = open_start(board, &columns, &rows, budget)
            {
                rows.rotate_left(start);
                return Ok(Some(Verdict::Solved(rows)));
            }
            let squares = || {
                let near = |i: usize| &rows[i.saturating_sub(reach)..rows.len().min(i + reach + 1)];
                let all = columns
                    .iter()
                    .enumerate()
                    .flat_map(move |(i, &column)| near(i).iter().map(move |&row| (column, row)));
                all.filter(|&(column, row)| board.is_open(column, row))
            };
            if let Some(count) = count_if_roomy(board, squares(), budget) {
                let room = budget.claim(CANDIDATE_BYTES * count)?;
                let mut squares: Vec<_> = squares().collect();
                squares.sort_unstable();
                let graph = Graph::of_squares(board, [columns, rows], &squares);
                self.search = Some((Learning::new(Arc::new(graph)), PATIENCE * count, room));
            }
            self.begun += 1;
        }
    }
}

/// The place among the rows from which, taken in order and wrapping round, they complete the board.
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
        budget.charge(2 * SQUARE_WORK * (placed as u64 + 1));
        tried += placed + 1;
        if placed == rows.len() || tried > SQUARES_FOR_STARTS * rows.len() {
            return (placed == rows.len()).then_some(start);
        }
        squares
            .take(placed + 1)
            .flat_map(|(column, row)| board.diagonals(column, row))
            .for_each(|line| used.set(line, false));
    }
    None
}

/// The number of the squares, which come by column, if they lie on enough lines of each family.
fn count_if_roomy(
    board: &Remainder,
    squares: impl Iterator<Item = (u32, u32)>,
    budget: &mut Budget,
) -> Option<u64> {
    let n = board.size as usize;
    let (mut seen, mut lines, mut count) = (bitvec![0; 6 * n], [0; 4], 0);
    for (column, row) in squares {
        let [sum, difference] = board.diagonals(column, row);
        for (family, line) in
            [4 * n + column as usize, 5 * n + row as usize, sum, difference].into_iter().enumerate()
        {
            lines[family] += usize::from(!seen.replace(line, true));
        }
        count += 1;
    }
    budget.charge(SQUARE_WORK * (board.empty as u64 + 4 * count));
    lines.iter().all(|&lines| lines >= board.empty).then_some(count)
}
