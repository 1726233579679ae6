//! Counts completions: by the index of a small size, by a search, or by the lattice join, whichever is quickest.

mod checkpoint;
mod density;
mod exact;
#[cfg(test)]
mod frozen;
mod lattice;
mod limited;
mod long;
mod plan;
mod scheduler;
mod scheme;
mod search;
mod selection;
mod shard;
mod symmetric;
#[cfg(test)]
mod tests;

use thiserror::Error;

pub use checkpoint::{Audited, audit, merge};
pub(crate) use exact::{MAX_TABLE_SIZE, Ranking, TOO_MANY_SQUARES};
pub use long::{LongCount, LongCountError};
pub use plan::{Counter, Plan};
pub use scheme::Scheme;
pub use selection::Selection;
pub use shard::Shard;

use crate::board::Board;
use crate::runtime::{Stopped, Watch};
use crate::solve::search::Search;
use crate::solve::small::suits_vector_search;
use crate::solve::{Completions, Solver};

/// Keeps every count below 32!, which is under 2^118.
const MAX_EMPTY_COLUMNS: usize = 32;

/// For a limit up to this, listing a small board's completions by vector search is quicker than setting up a count.
const MOST_TO_LIST: u128 = 1000;

/// Why there is no count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum CountError {
    /// The time or the work budget ran out, or the solver was cancelled.
    #[error(transparent)]
    Stopped(#[from] Stopped),
    /// A full count takes at most 32 empty columns.
    #[error(
        "a full count is limited to {MAX_EMPTY_COLUMNS} empty columns; a count with a limit takes any board"
    )]
    TooManyEmptyColumns,
    /// Fundamental solutions were requested for a board with givens or blocked squares.
    #[error("only an empty board has fundamental solutions")]
    NotEmpty,
    /// The board cannot be cut into units by the requested scheme.
    #[error("the scheme {0} cannot number the work of this board")]
    UnsuitableScheme(Scheme),
    /// The board, or what was asked of it, is past a limit of the call.
    #[error("{0}")]
    TooLarge(&'static str),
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
        self.count_small(board, limit)
            .map_or_else(|| self.count_large(board, limit, &self.watch()), |count| Ok(count?))
    }

    /// The number of solutions of an empty board up to rotation and reflection, given
    /// `all`, the number of its solutions.
    pub fn count_fundamental(&self, board: &Board, all: u128) -> Result<u128, CountError> {
        symmetric::classes(board, all, &self.watch())
    }

    /// The number of an empty board's fundamental solutions, or `limit` if there are more. One timeout
    /// covers both the count and the search for symmetric solutions.
    pub fn count_fundamental_up_to(&mut self, board: &Board, limit: u128) -> Result<u128, CountError> {
        if !board.is_empty() {
            return Err(CountError::NotEmpty);
        }
        // No class has more than eight solutions.
        let (enough, watch) = (limit.saturating_mul(8), self.watch());
        let small = self.count_small(board, enough).transpose()?;
        match small.map_or_else(|| self.count_large(board, enough, &watch), Ok)? {
            all if all == enough => Ok(limit),
            all => Ok(symmetric::classes(board, all, &watch)?.min(limit)),
        }
    }

    /// One solution of an empty board from each class of rotations and reflections.
    pub fn fundamental_solutions(&self, board: &Board) -> Result<Completions, CountError> {
        board.is_empty().then(|| Completions::fundamental(self, board)).ok_or(CountError::NotEmpty)
    }

    /// The count by the index or the vector search, if one of them is the quickest.
    #[inline]
    fn count_small(&mut self, board: &Board, limit: u128) -> Option<Result<u128, Stopped>> {
        let size = board.size() as usize;
        // How much this count earns towards building an index. Without one, a full count takes about three times as
        // long for each size above 8.
        let worth = if limit <= 2 { 1 } else { 3u32.pow(size.clamp(8, 14) as u32 - 8) };
        if let Some(index) = self.index(board, worth) {
            return Some(Ok(limit.min(index.count(board.givens()).into())));
        }
        let few_columns = || size.saturating_sub(board.queens().len()) < plan::FEWEST_FOR_JOIN;
        (suits_vector_search(board) && (limit <= MOST_TO_LIST || few_columns())).then(|| {
            let (search, budget) = self.vector_search(board);
            search.count(limit, budget)
        })
    }

    fn count_large(&self, board: &Board, limit: u128, watch: &Watch) -> Result<u128, CountError> {
        if limit == u128::MAX {
            return Ok(scheduler::count_up_to(&self.plan_by(board, None, watch)?, limit)?);
        }
        Ok(self.count_or_list(board, limit, watch)?)
    }
}
