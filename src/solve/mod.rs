//! The [`Solver`], which chooses an engine for each board.

pub(crate) mod large;
pub(crate) mod list;
mod prove;
pub(crate) mod search;
pub(crate) mod small;
#[cfg(test)]
mod tests;

use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

pub use list::Completions;
pub use prove::ProveError;

use crate::board::{Answer, Board, BoardError, INLINE_SIZE, Placement, Square};
use crate::runtime::settings::{self, is_on};
use crate::runtime::{Account, Budget, Clock, Effort, Progress, Reservation, Stopped, Watch};
use crate::simd::Backend;
use large::{BoardDecision, EngineVerdict, Position, formula};
use search::Search;
use small::bitboard::Bitboard;
use small::index::{Demand, Index, Indexes};
use small::vector_search::VectorSearch;
use small::{suits_bitboard, suits_vector_search};

/// Solves, lists, counts and explains boards.
///
/// Keep one solver for a batch, and give each thread a clone: clones share the tables that a solver
/// builds for the small sizes that it meets often. A hard board borrows idle threads from the
/// current rayon pool. The answer to a board never depends on the threads, the CPU or earlier boards.
///
/// # Panics
///
/// Weights are checked before they count as a proof, and placements past size 16 before they are
/// returned. A failed check is a bug in this crate, and panics on the calling thread.
#[derive(Clone)]
pub struct Solver {
    first: bool,
    pub(crate) timeout: Option<Duration>,
    /// The work done on the last board that was searched. It also holds every limit but the timeout.
    budget: Budget,
    pub(crate) backend: Backend,
    indexes: Arc<Indexes>,
    demand: Demand,
    /// Kept from board to board to reuse its queues.
    vector_search: Option<VectorSearch>,
    /// See [`Self::take_proved_queens`].
    proved: Vec<Square>,
    last_stop: Option<Stopped>,
    pub(crate) progress: Progress,
}

impl Solver {
    /// A solver with no time limit.
    pub fn new() -> Self {
        Self {
            first: false,
            timeout: None,
            budget: Budget::unlimited(&Watch::default()),
            backend: settings::backend(),
            indexes: Arc::default(),
            demand: Demand::default(),
            vector_search: None,
            proved: Vec::new(),
            last_stop: None,
            progress: Progress::default(),
        }
    }

    /// Asks for lexicographic order (columns from the left, lowest row first) at every size.
    /// Up to size 16 that is the order anyway. Past size 100 or so it can take very long.
    #[must_use]
    pub fn with_first(mut self, first: bool) -> Self {
        self.first = first;
        self
    }

    /// Limits the time for each board.
    ///
    /// `wasm32-unknown-unknown` has no clock unless you [supply one](Self::with_clock). Without one, the timeout
    /// there is a [work budget](Self::with_work_budget) of one unit a nanosecond.
    #[must_use]
    pub fn with_timeout(mut self, timeout: Option<Duration>) -> Self {
        self.timeout = timeout;
        self
    }

    /// Measures timeouts and [`Effort::time`] by `now`, which gives the time since any fixed moment. The default is
    /// the system's clock.
    #[must_use]
    pub fn with_clock(mut self, now: fn() -> Duration) -> Self {
        self.budget.watch.clock = Clock(Some(now));
        self
    }

    /// Limits the work for each board, in the units of [`Effort::work`]. Unlike a timeout, it stops the same boards on
    /// every machine and on any number of threads. To that end the solver then keeps nothing from one board for the
    /// next, and counts on one thread. The work is checked between steps, so the last step may overrun it.
    /// A board is stopped on reaching the budget, so give it more than its [`Effort::work`].
    ///
    /// ```
    /// use nqueens::{Answer, Board, Cause, Solver};
    ///
    /// let mut solver = Solver::new().with_work_budget(Some(1000));
    /// assert_eq!(solver.solve(&Board::with_queens(5000, [(1, 1)])?), Answer::Unknown);
    /// assert_eq!(solver.last_stop().map(|stopped| stopped.cause()), Some(Cause::Work));
    /// # Ok::<(), nqueens::BoardError>(())
    /// ```
    #[must_use]
    pub fn with_work_budget(mut self, work: Option<u64>) -> Self {
        self.budget.watch.work = work;
        self
    }

    /// Stops all long work promptly once `flag` is set.
    #[must_use]
    pub fn with_cancel_flag(mut self, flag: Arc<AtomicBool>) -> Self {
        self.budget.watch.cancel = Some(flag);
        self
    }

    /// Has estimates, draws and counts by square call `listener` with the fraction done, from any thread.
    #[must_use]
    pub fn with_progress(mut self, listener: impl Fn(f64) + Send + Sync + RefUnwindSafe + 'static) -> Self {
        self.progress = Progress(Some(Arc::new(listener)));
        self
    }

    /// Limits memory, in bytes. A count uses fewer threads to stay within it, and is refused if one thread
    /// would not. Large boards wait for each other, and one that cannot fit alone is [`Answer::Unknown`].
    #[must_use]
    pub fn with_memory_limit(mut self, bytes: u64) -> Self {
        self.budget.watch.memory = Some(Account::limited_to(bytes));
        self
    }

    /// Like [`Self::with_memory_limit`], with the least of what the machine has free and what the control group and
    /// `ulimit` allow, as of when that first matters. It needs the feature `machine`.
    #[cfg(feature = "machine")]
    #[must_use]
    pub fn with_machine_memory(mut self) -> Self {
        self.budget.watch.memory = Some(Account::of_machine());
        self
    }

    /// Finds a completion, or proves that there is none.
    #[inline(always)]
    pub fn solve(&mut self, board: &Board) -> Answer {
        match self.index(board, 1) {
            Some(index) => index.first(board.givens()).map_or(Answer::NoSolution, Answer::Solved),
            None => self.recall_or_search(board),
        }
    }

    /// Like [`Self::solve`], with a stop as an error.
    pub(crate) fn try_solve(&mut self, board: &Board) -> Result<Option<Placement>, Stopped> {
        match self.solve(board) {
            Answer::Solved(placement) => Ok(Some(placement)),
            Answer::NoSolution => Ok(None),
            Answer::Unknown => Err(self.last_stop.expect("each `Unknown` records its stop")),
        }
    }

    /// Like [`Self::solve`], for the board that has this row, or 0 for none, in each column. It is the quickest way
    /// through an array of small boards.
    ///
    /// ```
    /// use nqueens::{Answer, Placement, Solver};
    ///
    /// assert_eq!(Solver::new().solve_rows(&[2, 0, 0, 0])?, Answer::Solved(Placement::from_rows([2, 4, 1, 3])));
    /// # Ok::<(), nqueens::BoardError>(())
    /// ```
    #[inline]
    pub fn solve_rows(&mut self, rows: &[u32]) -> Result<Answer, BoardError> {
        if let Some(index) = self.built_index(rows.len()) {
            // Branchless, as the givens' columns are unpredictable: write every square, and advance only past givens.
            let (mut givens, mut count, mut highest) = ([Square::new(0, 0); INLINE_SIZE], 0, 0);
            for (&row, column) in rows.iter().zip(1..) {
                givens[count % INLINE_SIZE] = Square::new(column, row);
                (count, highest) = (count + usize::from(row != 0), row.max(highest));
            }
            if highest as usize <= rows.len() {
                return Ok(index.first(&givens[..count]).map_or(Answer::NoSolution, Answer::Solved));
            }
        }
        let size = rows.len().try_into().unwrap_or(u32::MAX);
        Ok(self
            .solve(&Board::with_queens(size, (1..).zip(rows.iter().copied()).filter(|&(_, row)| row != 0))?))
    }

    /// Like [`Self::solve`], and reports the effort. It uses nothing that earlier boards left behind.
    ///
    /// ```
    /// let (_, effort) = nqueens::Solver::new().solve_with_effort(&nqueens::Board::new(4)?);
    /// assert_eq!((effort.engine, effort.nodes), ("bitboard", 8));
    /// # Ok::<(), nqueens::BoardError>(())
    /// ```
    pub fn solve_with_effort(&mut self, board: &Board) -> (Answer, Effort) {
        let stopwatch = self.clock().stopwatch();
        let (answer, engine) = self.search(board);
        (answer, self.budget.effort(engine, stopwatch.elapsed()))
    }

    /// Why this solver last gave [`Answer::Unknown`], [`Verdict::Unknown`](crate::Verdict::Unknown) or
    /// [`ProveError::Unfinished`]. `None` if it never has.
    pub fn last_stop(&self) -> Option<Stopped> {
        self.last_stop
    }

    /// After an [`Answer::Unknown`] in [lexicographic order](Self::with_first): the queens, givens aside, that
    /// the first completion is proved to start with. A second call returns none.
    pub fn take_proved_queens(&mut self) -> Vec<Square> {
        std::mem::take(&mut self.proved)
    }

    /// Every completion, each once. The timeout counts from this call.
    pub fn completions(&self, board: &Board) -> Completions {
        Completions::new(self, board, self.first, Budget::unlimited(&self.watch()))
    }

    #[inline]
    pub(crate) fn index(&mut self, board: &Board, worth: u32) -> Option<&Index> {
        (is_on("index") && self.remembers())
            .then(|| self.indexes.get(board, worth, &mut self.demand, self.backend))?
    }

    #[inline]
    pub(crate) fn built_index(&self, size: usize) -> Option<&Index> {
        self.indexes.built(size).filter(|_| self.remembers())
    }

    /// Whether answers may come from earlier boards' work. Those are free, so work budgets would not be repeatable.
    #[inline]
    fn remembers(&self) -> bool {
        self.budget.watch.work.is_none()
    }

    pub(crate) fn clock(&self) -> Clock {
        self.budget.watch.clock
    }

    pub(crate) fn memory_limit(&self) -> u64 {
        self.budget.watch.memory.as_ref().map_or(u64::MAX, |memory| memory.limit())
    }

    /// Reserves memory for a job of its own, and waits for it however long that takes.
    pub(crate) fn reserve(&self, bytes: u64) -> Result<Reservation, Stopped> {
        let mut watch = self.budget.watch.for_another_job();
        watch.start(None);
        Reservation::new(bytes, &watch)
    }

    pub(crate) fn is_first(&self) -> bool {
        self.first
    }

    /// A second flag that stops all long work.
    pub(crate) fn abandon_on(&mut self, flag: &Arc<AtomicBool>) {
        self.budget.watch.abandon = Some(Arc::clone(flag));
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.budget.watch.is_cancelled()
    }

    pub(crate) fn check_cancel_flag(&self) -> Result<(), Stopped> {
        if self.is_cancelled() { Err(Stopped::CANCELLED) } else { Ok(()) }
    }

    /// The limits on a job that starts now.
    pub(crate) fn watch(&self) -> Watch {
        let mut watch = self.budget.watch.for_another_job();
        watch.start(self.timeout);
        watch
    }

    /// The vector search, started on a board of a size that it takes, and a budget for it.
    pub(crate) fn vector_search(&mut self, board: &Board) -> (&mut VectorSearch, &mut Budget) {
        let search = self.vector_search.get_or_insert_with(|| VectorSearch::new(self.backend));
        search.start(board);
        self.budget.renew(self.timeout);
        (search, &mut self.budget)
    }

    #[inline(never)]
    fn recall_or_search(&mut self, board: &Board) -> Answer {
        if suits_bitboard(board) || !is_on("lone-queen") || !self.remembers() {
            return self.search(board).0;
        }
        if let Some(known) = self.indexes.lone_queen(board).and_then(|answer| answer.get()) {
            return Answer::Solved(known.clone());
        }
        let answer = self.search(board).0;
        if let (Some(slot), Answer::Solved(found)) = (self.indexes.lone_queen(board), &answer) {
            slot.get_or_init(|| found.clone());
        }
        answer
    }

    /// The answer, and the name of the engine that gave it.
    #[inline]
    fn search(&mut self, board: &Board) -> (Answer, &'static str) {
        self.proved.clear();
        match self.try_search(board) {
            Ok((found, engine)) => (found.map_or(Answer::NoSolution, Answer::Solved), engine),
            Err(stopped) => (self.unknown(stopped), "none"),
        }
    }

    #[cold]
    fn unknown(&mut self, stopped: Stopped) -> Answer {
        self.last_stop = Some(stopped);
        Answer::Unknown
    }

    #[inline]
    fn try_search(&mut self, board: &Board) -> Result<(Option<Placement>, &'static str), Stopped> {
        if suits_bitboard(board) {
            self.budget.renew(self.timeout);
            let mut search = Bitboard::new(board);
            Ok((search.find(&mut self.budget)?.then(|| verified(board, search.placement())), "bitboard"))
        } else if suits_vector_search(board) {
            let (search, budget) = self.vector_search(board);
            Ok((search.find(budget)?.then(|| search.placement()), "vector"))
        } else {
            self.search_large(board)
        }
    }

    #[inline(never)]
    fn search_large(&mut self, board: &Board) -> Result<(Option<Placement>, &'static str), Stopped> {
        self.budget = Budget::unlimited(&self.watch());
        let _room = self.budget.claim(base_bytes(board))?;
        if board.is_empty() && !self.first && is_on("formula") {
            self.budget.visit(board.size().into(), board.size().into());
            return Ok((Some(complete(board, formula::empty_board(board.size()))), "formula"));
        }
        let Ok(position) = Position::new(board, self.backend) else {
            return Ok((None, "rules"));
        };
        if self.first {
            let mut search = list::Guided::new(position, true, self.backend);
            let found = search.find(&mut self.budget).inspect_err(|_| self.proved = search.proved())?;
            return Ok((found.then(|| search.placement(board)), "first"));
        }
        let BoardDecision { verdict, engine, .. } = position.decide(&mut self.budget)?;
        Ok(match verdict {
            EngineVerdict::Solved(rows) => (Some(complete(board, rows)), engine),
            EngineVerdict::Refuted(_) => (None, engine),
        })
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

/// The memory that solving a large board takes besides its engines: the givens, the lines in use, and the answer in
/// two forms.
pub(crate) fn base_bytes(board: &Board) -> u64 {
    8 * board.givens().len() as u64 + 11 * u64::from(board.size())
}

/// The board's givens, with these rows (from 0) in its empty columns, verified.
pub(crate) fn complete(board: &Board, rows: impl IntoIterator<Item = u32>) -> Placement {
    let mut all = vec![0; board.size() as usize];
    board.givens().iter().for_each(|given| all[given.column as usize - 1] = given.row);
    all.iter_mut().filter(|row| **row == 0).zip(rows).for_each(|(slot, row)| *slot = row + 1);
    verified(board, Placement::from_rows(all))
}

/// Checks a placement against the rules, except at the small sizes. There a check would take longer
/// than the search, and the tests compare each engine with the oracle on the same sizes.
#[inline]
fn verified(board: &Board, placement: Placement) -> Placement {
    if !suits_vector_search(board)
        && let Err(fault) = board.verify(&placement)
    {
        panic!("an engine's placement is wrong: {fault}");
    }
    placement
}
