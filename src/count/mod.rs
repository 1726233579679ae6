//! Counts completions, by the index, a search or the lattice join, whichever suits the board.

mod density;
mod lattice;
mod plan;
mod search;
mod symmetric;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex, PoisonError};

use thiserror::Error;

pub use plan::{Counter, Plan};

use crate::board::Board;

use crate::runtime::Budget;
use crate::runtime::Stopped;
use crate::runtime::threads;
use crate::solve::Solver;
use crate::solve::search::Search;
use crate::solve::small::vector_search;

/// Keeps every count below 32!, which is under 2^118.
const MAX_EMPTY_COLUMNS: usize = 32;

/// Up to this limit, listing completions is quicker than counting them all.
const MOST_TO_LIST: u128 = 100_000;

/// Why there is no count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum CountError {
    /// The time ran out, or the solver was cancelled.
    #[error(transparent)]
    Stopped(#[from] Stopped),
    /// A full count takes at most 32 empty columns.
    #[error("a full count is limited to {MAX_EMPTY_COLUMNS} empty columns")]
    TooManyEmptyColumns,
    /// Symmetry classes were asked of a board with givens or blocked squares.
    #[error("only an empty board has fundamental solutions")]
    NotEmpty,
    /// One thread would need more than the solver's memory limit.
    #[error("this count needs about {} MiB of memory, and only {} MiB is available", needed.div_ceil(1 << 20), limit >> 20)]
    OutOfMemory {
        /// The estimate, in bytes.
        needed: u64,
        /// The limit, in bytes.
        limit: u64,
    },
}

impl Solver {
    /// The number of completions.
    #[inline]
    pub fn count(&mut self, board: &Board) -> Result<u128, CountError> {
        self.count_up_to(board, u128::MAX)
    }

    /// The number of completions, or `limit` if there are more. A limit of 2 asks whether the
    /// board's completion is unique. With a limit, a board may have any number of empty columns.
    pub fn count_up_to(&mut self, board: &Board, limit: u128) -> Result<u128, CountError> {
        let size = board.size() as usize;
        let worth = if limit <= 2 { 1 } else { 3u32.pow(size.clamp(8, 14) as u32 - 8) };
        if let Some(index) = self.index(board, worth) {
            return Ok(limit.min(index.count(board.givens()).into()));
        }
        if size <= vector_search::MAX_SIZE
            && (limit <= MOST_TO_LIST || size.saturating_sub(board.queens().len()) < plan::FEWEST_FOR_JOIN)
        {
            let (search, budget) = self.vector_search(board);
            return Ok(search.count(limit, budget)?);
        }
        if limit > MOST_TO_LIST {
            match self.plan(board) {
                Ok(plan) => return Ok(run(&plan, limit)?),
                Err(refusal) if limit == u128::MAX => return Err(refusal),
                Err(_) => {}
            }
        }
        let first = (0..limit).zip(self.completions(board));
        Ok(first.map(|(_, found)| found.map(|_| 1)).sum::<Result<u128, Stopped>>()?)
    }

    /// The number of solutions of an empty board up to rotation and reflection, given
    /// `all`, the number of its solutions.
    pub fn count_fundamental(&self, board: &Board, all: u128) -> Result<u128, CountError> {
        if !board.is_empty() {
            return Err(CountError::NotEmpty);
        }
        if board.size() as usize > MAX_EMPTY_COLUMNS {
            return Err(CountError::TooManyEmptyColumns);
        }
        Ok(symmetric::classes(board.size(), all.min(1 << 120), &mut Budget::unlimited(&self.watch()))?)
    }
}

/// Counts units on all idle threads, until none is left or they add up to `limit`.
fn run(plan: &Plan, limit: u128) -> Result<u128, Stopped> {
    let threads = match usize::try_from(plan.units()) {
        Ok(0 | 1) => 1,
        _ => threads::count().min(plan.max_counters()),
    };
    // The units not yet handed out, and the sum of the tallies so far.
    let progress = Arc::new(Mutex::new((0..plan.units(), 0u128)));
    let shared = Arc::clone(&progress);
    let counters = (0..threads).map(|_| (plan.counter(), Ok(0))).collect();
    let finished = threads::run_until(counters, move |(counter, last)| {
        while let Ok(tally) = *last {
            let mut progress = shared.lock().unwrap_or_else(PoisonError::into_inner);
            progress.1 += tally;
            let Some(unit) = progress.0.next().filter(|_| progress.1 / 3 < limit) else {
                break;
            };
            drop(progress);
            *last = counter.tally(unit);
        }
        false
    });
    finished.into_iter().try_for_each(|(_, last)| last.map(drop))?;
    let tallies = progress.lock().unwrap_or_else(PoisonError::into_inner).1;
    Ok(limit.min(tallies / 3))
}
