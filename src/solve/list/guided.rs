//! Lists the completions of a board of any size without wandering into dead subtrees.
//!
//! It walks the columns from the left, and enters a branch only when the schedule has
//! found a completion there, the *witness*. The last few columns are left to the [`VectorSearch`].
//!
//! Where order does not matter, a branch that is hard to settle is postponed until the others are done.

use std::collections::{HashMap, VecDeque};

use crate::board::{Board, Placement, Square};
use crate::runtime::{Budget, Stopped};
use crate::simd::Backend;
use crate::solve::large::{BoardDecision, EngineVerdict, Position};
use crate::solve::search::Search;
use crate::solve::small::vector_search::{self, VectorSearch};

const NONE: u32 = u32::MAX;
/// The work that a branch gets before it is postponed. Each empty column adds 1/256 of it.
const PATIENCE: u64 = 1_000_000;
/// The most queens that the postponed branches may hold, which bounds their memory.
const MOST_PUT_OFF: usize = 1 << 22;
/// The work of setting up the tail's moves.
const TAIL_WORK: u64 = 5000;
/// The work of moving a queen or handing out a completion, besides a pass over the lines.
const STEP_WORK: u64 = 100;

pub(crate) type Refutations = HashMap<Option<Square>, BoardDecision>;

struct ColumnFrame {
    /// The row of this column's queen, if it has one.
    row: u32,
    /// The lowest row not yet considered.
    next: u32,
    /// The witness's row, whose branch needs no search. In lexicographic order it is cleared once a lower row has a
    /// completion. Otherwise it was entered first, and is skipped when its turn comes.
    witness: u32,
}

enum GuidedState {
    Start,
    /// The witness completes the queens placed so far.
    Descend,
    Tail,
    Sidestep,
}

pub(crate) struct Guided {
    in_order: bool,
    position: Position,
    columns: Vec<u32>,
    /// A row for each of `columns`.
    witness: Vec<u32>,
    frames: Vec<ColumnFrame>,
    tail: VectorSearch,
    tail_rows: Vec<u32>,
    state: GuidedState,
    /// The rows that lead to each postponed branch, and how often it has been postponed.
    put_off: VecDeque<(Vec<u32>, u32)>,
    /// If a certificate is wanted, the refutation of each branch, keyed by its last queen. The whole board has the
    /// key `None`.
    pub refutations: Option<Refutations>,
    /// Starts as [`PATIENCE`]. Tests lower it.
    pub patience: u64,
}

impl Guided {
    pub fn new(position: Position, in_order: bool, backend: Backend) -> Self {
        let columns = position.remainder().empty_columns();
        let witness = vec![NONE; columns.len()];
        let tail = VectorSearch::new(backend);
        Self {
            in_order,
            position,
            columns,
            witness,
            frames: Vec::new(),
            tail,
            tail_rows: Vec::new(),
            state: GuidedState::Start,
            put_off: VecDeque::new(),
            refutations: None,
            patience: PATIENCE,
        }
    }

    /// Goes on to the next completion. False if there is no other.
    pub fn find(&mut self, budget: &mut Budget) -> Result<bool, Stopped> {
        loop {
            match self.state {
                GuidedState::Start => self.enter(None, budget)?,
                GuidedState::Descend => self.descend(),
                GuidedState::Tail if self.tail.find(budget)? => {
                    budget.charge(STEP_WORK + self.columns.len() as u64);
                    return Ok(true);
                }
                GuidedState::Tail => self.state = GuidedState::Sidestep,
                GuidedState::Sidestep if self.frames.is_empty() => match self.put_off.pop_front() {
                    Some((rows, times)) => self.resume(&rows, times, budget)?,
                    None => return Ok(false),
                },
                GuidedState::Sidestep => self.sidestep(budget)?,
            }
        }
    }

    /// After a search in order for the first completion was stopped, the queens that it is known to start
    /// with: each has a witness, and every lower row of its column is refuted.
    pub fn proved(&self) -> Vec<Square> {
        let settled = &self.frames[..self.frames.len().saturating_sub(1)];
        let queens = self.columns.iter().zip(settled);
        queens.map(|(column, frame)| Square::new(column + 1, frame.row + 1)).collect()
    }

    /// The completion of `board` just found.
    pub fn placement(&self, board: &Board) -> Placement {
        let tail = self.tail.rows();
        let tail = tail[..self.tail_rows.len()].iter().map(|&row| self.tail_rows[usize::from(row) - 1]);
        crate::solve::complete(board, self.frames.iter().map(|frame| frame.row).chain(tail))
    }

    /// Descends below the queens placed so far, if they have a completion. `times` is how often this branch has
    /// been postponed, or `None` if it may not be.
    fn enter(&mut self, times: Option<u32>, budget: &mut Budget) -> Result<(), Stopped> {
        self.state = GuidedState::Descend;
        // The tail needs no witness.
        if self.position.remainder().empty <= vector_search::MAX_SIZE {
            return budget.spend(TAIL_WORK);
        }
        let times =
            times.filter(|_| !self.in_order && self.put_off.len() * self.columns.len() < MOST_PUT_OFF);
        let usual = self.patience + self.patience / 256 * self.position.remainder().empty as u64;
        let work = times.map_or(u64::MAX, |times| usual.saturating_mul(4u64.saturating_pow(times)));
        self.state = GuidedState::Sidestep;
        match budget.lend(work, |budget| self.position.decide_and_check(budget))? {
            Some(BoardDecision { verdict: EngineVerdict::Solved(rows), .. }) => {
                self.witness[self.frames.len()..].copy_from_slice(&rows);
                self.state = GuidedState::Descend;
            }
            Some(refutation) => {
                let last = self
                    .frames
                    .last()
                    .map(|frame| Square::new(self.columns[self.frames.len() - 1] + 1, frame.row + 1));
                self.refutations.iter_mut().for_each(|kept| drop(kept.insert(last, refutation.clone())));
            }
            None => {
                self.put_off
                    .push_back((self.frames.iter().map(|frame| frame.row).collect(), times.unwrap_or(0) + 1));
            }
        }
        Ok(())
    }

    /// Returns to a postponed branch. The columns before it have no other row to try.
    fn resume(&mut self, rows: &[u32], times: u32, budget: &mut Budget) -> Result<(), Stopped> {
        for (&column, &row) in self.columns.iter().zip(rows) {
            self.position.place(column, row);
            self.frames.push(ColumnFrame { row, next: self.position.remainder().size, witness: NONE });
        }
        self.enter(Some(times), budget)
    }

    fn descend(&mut self) {
        let depth = self.frames.len();
        if self.position.remainder().empty <= vector_search::MAX_SIZE {
            self.tail_rows = self.position.remainder().empty_rows();
            self.tail.start_scattered(self.position.remainder(), &self.columns[depth..], &self.tail_rows);
            self.state = GuidedState::Tail;
        } else if self.in_order {
            self.frames.push(ColumnFrame { row: NONE, next: 0, witness: self.witness[depth] });
            self.state = GuidedState::Sidestep;
        } else {
            let row = self.witness[depth];
            self.position.place(self.columns[depth], row);
            self.frames.push(ColumnFrame { row, next: 0, witness: row });
        }
    }

    /// Moves the last queen to its next open row, or takes it off the board.
    fn sidestep(&mut self, budget: &mut Budget) -> Result<(), Stopped> {
        let depth = self.frames.len() - 1;
        let (column, frame) = (self.columns[depth], &mut self.frames[depth]);
        if frame.row != NONE {
            self.position.lift(column, std::mem::replace(&mut frame.row, NONE));
        }
        budget.spend(STEP_WORK + u64::from(self.position.remainder().size) / 32)?;
        let Some(row) = self.position.remainder().next_open_row(column, frame.next) else {
            self.frames.pop();
            return Ok(());
        };
        frame.next = row + 1;
        let is_witness = row == frame.witness;
        if is_witness && !self.in_order {
            return Ok(());
        }
        frame.row = row;
        self.position.place(column, row);
        if is_witness {
            self.state = GuidedState::Descend;
        } else {
            self.enter(Some(0), budget)?;
        }
        if self.in_order && matches!(self.state, GuidedState::Descend) {
            self.frames[depth].witness = NONE;
        }
        Ok(())
    }
}
