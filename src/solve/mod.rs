//! The [`Solver`], which chooses an engine for each board, and the engines, one to a file.

pub(crate) mod large;
mod list;
pub(crate) mod small;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

pub use list::Completions;

use crate::board::{Answer, Board, Placement};
use crate::model::remainder::{Remainder, Verdict};
use crate::runtime::watch::{Budget, Step, Stopped, Watch};
use crate::simd::Backend;
use large::{formula, schedule};
use small::bitboard::{self, Bitboard};
use small::index::{Demand, Index, Indexes};
use small::vector_search::{self, VectorSearch};

/// Solves, lists, counts and explains boards.
///
/// Keep one solver for a batch, and give each thread a clone: clones share the tables that a solver
/// builds for the small sizes that it meets often. A hard board borrows idle threads from the
/// current rayon pool. The answer to a board never depends on the threads, the CPU or earlier boards.
#[derive(Clone)]
pub struct Solver {
    first: bool,
    timeout: Option<Duration>,
    cancel: Option<Arc<AtomicBool>>,
    pub(crate) memory_limit: u64,
    pub(crate) backend: Backend,
    indexes: Arc<Indexes>,
    demand: Demand,
    /// Kept from board to board for its queues.
    vector_search: Option<VectorSearch>,
}

impl Solver {
    /// A solver with no time limit.
    pub fn new() -> Self {
        Self {
            first: false,
            timeout: None,
            cancel: None,
            memory_limit: u64::MAX,
            backend: Backend::detect(),
            indexes: Arc::default(),
            demand: Demand::default(),
            vector_search: None,
        }
    }

    /// Asks for lexicographic order (columns from the left, lowest row first) at every size.
    /// Up to size 16 that is the order anyway. Past 50 or so empty columns it can take very long.
    #[must_use]
    pub fn with_first(mut self, first: bool) -> Self {
        self.first = first;
        self
    }

    /// Limits the time for each board.
    #[must_use]
    pub fn with_timeout(mut self, timeout: Option<Duration>) -> Self {
        self.timeout = timeout;
        self
    }

    /// Stops all long work promptly once `flag` is set, as if its time had run out.
    #[must_use]
    pub fn with_cancel_flag(mut self, flag: Arc<AtomicBool>) -> Self {
        self.cancel = Some(flag);
        self
    }

    /// Limits the memory of each count, in bytes. A count uses fewer threads to stay within it, and
    /// is refused if one thread would not.
    #[must_use]
    pub fn with_memory_limit(mut self, bytes: u64) -> Self {
        self.memory_limit = bytes;
        self
    }

    /// Finds a completion, or proves that there is none.
    #[inline(always)]
    pub fn solve(&mut self, board: &Board) -> Answer {
        match self.index(board, 1) {
            Some(index) => index.first(board.givens()).map_or(Answer::NoSolution, Answer::Solved),
            None => self
                .search(board)
                .map_or(Answer::Unknown, |found| found.map_or(Answer::NoSolution, Answer::Solved)),
        }
    }

    /// Every completion, each once. The timeout counts from this call.
    pub fn completions(&self, board: &Board) -> Completions {
        Completions::new(self, board, Budget::unlimited(&self.watch()))
    }

    #[inline]
    pub(crate) fn index(&mut self, board: &Board, worth: u32) -> Option<&Index> {
        self.indexes.get(board, worth, &mut self.demand, self.backend)
    }

    pub(crate) fn built_index(&self, size: usize) -> Option<&Index> {
        self.indexes.built(size)
    }

    pub(crate) fn watch(&self) -> Watch {
        Watch {
            deadline: self.timeout.and_then(|timeout| Instant::now().checked_add(timeout)),
            cancel: self.cancel.clone(),
        }
    }

    /// The vector search, started on a board of a size that it takes.
    pub(crate) fn vector_search(&mut self, board: &Board) -> &mut VectorSearch {
        let vector_search = self.vector_search.get_or_insert_with(|| VectorSearch::new(self.backend));
        vector_search.start(board);
        vector_search
    }

    #[inline(never)]
    fn search(&mut self, board: &Board) -> Result<Option<Placement>, Stopped> {
        if suits_bitboard(board) {
            let mut search = Bitboard::new(board);
            return Ok(self.finish(|| search.advance(1 << 17))?.then(|| search.placement()));
        }
        if board.size() as usize <= vector_search::MAX_SIZE {
            return self.search_by_vector_search(board);
        }
        let found = if self.first {
            self.completions(board).next().transpose()?
        } else if board.is_empty() {
            Some(complete(board, formula::empty_board(board.size()).into_iter()))
        } else {
            let mut budget = Budget::unlimited(&self.watch());
            let verdict = Remainder::new(board)
                .map(|remainder| schedule::decide(&remainder, self.backend, &mut budget));
            match verdict.ok().transpose()? {
                Some(Verdict::Solved(rows)) => Some(complete(board, rows.into_iter())),
                _ => None,
            }
        };
        // The rules of the game have the last word: better no answer than a wrong one.
        found.map(|placement| board.verify(&placement).map(|()| placement).map_err(|_| Stopped)).transpose()
    }

    fn search_by_vector_search(&mut self, board: &Board) -> Result<Option<Placement>, Stopped> {
        if let Some(known) = self.indexes.lone_queen(board).and_then(|answer| answer.get()) {
            return Ok(Some(known.clone()));
        }
        let mut vector_search = self.vector_search.take().unwrap_or_else(|| VectorSearch::new(self.backend));
        vector_search.start(board);
        let found = self.finish(|| vector_search.advance())?.then(|| vector_search.placement());
        self.vector_search = Some(vector_search);
        if let (Some(answer), Some(found)) = (self.indexes.lone_queen(board), &found) {
            answer.get_or_init(|| found.clone());
        }
        Ok(found)
    }

    /// Whether a search finds something. Most end before their first pause, and never read the clock.
    fn finish(&self, mut advance: impl FnMut() -> Step) -> Result<bool, Stopped> {
        let mut watch = None;
        loop {
            match advance() {
                Step::Paused => watch.get_or_insert_with(|| self.watch()).check()?,
                step => return Ok(step == Step::Found),
            }
        }
    }
}

impl Default for Solver {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Solver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solver")
            .field("first", &self.first)
            .field("timeout", &self.timeout)
            .finish_non_exhaustive()
    }
}

/// The core needs no setting up, so it is the quickest where the tree is small: up to size 11, and
/// up to 64 with as few empty columns.
fn suits_bitboard(board: &Board) -> bool {
    const MOST_EMPTY: u32 = 11;
    let filled =
        || board.givens().iter().fold(0u64, |columns, given| columns | 1 << (given.column - 1)).count_ones();
    let size = board.size();
    size <= MOST_EMPTY
        || ((vector_search::MAX_SIZE + 1..=bitboard::MAX_SIZE).contains(&(size as usize))
            && size - filled() <= MOST_EMPTY)
}

/// The board's givens, with these rows (from 0) in its empty columns.
pub(crate) fn complete(board: &Board, mut rows: impl Iterator<Item = u32>) -> Placement {
    let mut all = vec![0; board.size() as usize];
    board.givens().iter().for_each(|given| all[given.column as usize - 1] = given.row);
    all.iter_mut().filter(|row| **row == 0).zip(&mut rows).for_each(|(slot, row)| *slot = row + 1);
    Placement::from_rows(all)
}
