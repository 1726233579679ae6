//! Min-conflicts local search for boards with plenty of open squares, after Sosič and Gu: fill the columns at
//! random, then place the few queens that are left by swapping rows. It can only say yes.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::engine::{Engine, EngineVerdict, Puzzle};
use crate::model::Remainder;
use crate::runtime::{Budget, Stopped};

/// With fewer empty columns, exact search is quicker than local search.
const FEWEST_COLUMNS: u64 = 20;
/// The work of testing one square at random.
const TEST_WORK: u64 = 8;
/// The rows shuffled between two checks of the budget, so that a timeout need not wait for ten million swaps.
const SHUFFLED_AT_ONCE: usize = 1 << 16;

pub(super) struct Repair {
    rng: Xoshiro256PlusPlus,
    board: Remainder,
    columns: Vec<u32>,
    /// The row that each of `columns` holds.
    rows: Vec<u32>,
    /// How many rows, from the front, are still to be shuffled.
    unshuffled: usize,
    /// How many columns have been given a row, and the index in `rows` at which the last one found its row.
    filled: usize,
    cursor: usize,
    /// The columns that hold a row but have no queen on the board.
    waiting: Vec<usize>,
    is_waiting: Vec<bool>,
}

impl Engine for Repair {
    fn shortest_turn(puzzle: &Puzzle) -> Option<u64> {
        (puzzle.empty() >= FEWEST_COLUMNS).then_some(0)
    }

    fn bytes(puzzle: &Puzzle) -> u64 {
        5 * puzzle.empty()
    }

    fn start(puzzle: &Puzzle, seed: u64) -> Self {
        let board = puzzle.remainder.clone();
        Self {
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
            columns: board.empty_columns(),
            rows: board.empty_rows(),
            unshuffled: board.empty,
            filled: 0,
            cursor: 0,
            waiting: Vec::new(),
            is_waiting: vec![false; board.empty],
            board,
        }
    }

    fn advance(&mut self, _: &mut Puzzle, budget: &mut Budget) -> Result<Option<EngineVerdict>, Stopped> {
        self.shuffle(budget)?;
        self.fill(budget)?;
        self.mend(budget)?;
        Ok(Some(EngineVerdict::Solved(std::mem::take(&mut self.rows))))
    }
}

impl Repair {
    fn shuffle(&mut self, budget: &mut Budget) -> Result<(), Stopped> {
        while self.unshuffled > 0 {
            let slice = self.unshuffled.min(SHUFFLED_AT_ONCE);
            self.unshuffled = self.rows[..self.unshuffled].partial_shuffle(&mut self.rng, slice).1.len();
            budget.spend(TEST_WORK * slice as u64)?;
        }
        Ok(())
    }

    /// Gives each column the next unused row that fits. Those that find none wait.
    fn fill(&mut self, budget: &mut Budget) -> Result<(), Stopped> {
        let (board, rows) = (&mut self.board, &mut self.rows[..]);
        // The cursor circles through the unused rows in order. That suits the cache, and keeps rows that are hard
        // to place from piling up at the front.
        let mut cursor = self.cursor;
        for (i, &column) in self.columns.iter().enumerate().skip(self.filled) {
            let (mut tries, mut fits) = (0, false);
            while !fits && tries < rows.len() - i {
                cursor = if cursor < i || cursor + 1 == rows.len() { i } else { cursor + 1 };
                fits = board.is_open(column, rows[cursor]);
                tries += 1;
            }
            rows.swap(i, cursor);
            if fits {
                board.place(column, rows[i]);
            } else {
                self.waiting.push(i);
                self.is_waiting[i] = true;
            }
            (self.filled, self.cursor) = (i + 1, cursor);
            budget.visit(1, TEST_WORK * tries as u64);
            budget.check()?;
        }
        Ok(())
    }

    /// Swaps the row of a waiting column with that of another, until none waits.
    fn mend(&mut self, budget: &mut Budget) -> Result<(), Stopped> {
        let Self { rng, board, columns, rows, waiting, is_waiting, .. } = self;
        while !waiting.is_empty() {
            budget.visit(1, 4 * TEST_WORK);
            budget.check()?;
            let slot = rng.random_range(0..waiting.len());
            let (i, j) = (waiting[slot], rng.random_range(0..columns.len()));
            if is_waiting[j] {
                rows.swap(i, j);
                if board.is_open(columns[i], rows[i]) {
                    board.place(columns[i], rows[i]);
                    is_waiting[waiting.swap_remove(slot)] = false;
                }
                continue;
            }
            // If only one of the two fits after the swap, the other waits: such sideways moves carry
            // the search out of corners.
            if !board.is_open(columns[i], rows[j]) && !board.is_open(columns[j], rows[i]) {
                continue;
            }
            board.lift(columns[j], rows[j]);
            rows.swap(i, j);
            waiting.swap_remove(slot);
            for k in [i, j] {
                is_waiting[k] = !board.is_open(columns[k], rows[k]);
                if is_waiting[k] {
                    waiting.push(k);
                } else {
                    board.place(columns[k], rows[k]);
                }
            }
        }
        Ok(())
    }
}
