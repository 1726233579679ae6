//! Lists the completions of a board of any size without wandering into dead subtrees.
//!
//! It walks the columns from the left, and enters a branch only when the [schedule](crate::solve::large::schedule) has
//! found a completion there, the *witness*. The last few columns are left to the [`VectorSearch`].
//!
//! Where order does not matter, a branch that is hard to settle is put off until the others are done.

use std::collections::VecDeque;

use crate::board::{Board, Placement};
use crate::model::remainder::{Remainder, Verdict};
use crate::runtime::watch::{Budget, Step, Stopped};
use crate::simd::Backend;
use crate::solve::large::schedule::decide;
use crate::solve::small::vector_search::{self, VectorSearch};

const NONE: u32 = u32::MAX;
/// The work that a branch gets before it is put off, besides some for each empty column.
const PATIENCE: u64 = 1_000_000;
/// Bounds the memory of the branches that are put off, in queens.
const MOST_PUT_OFF: usize = 1 << 22;

struct Frame {
    /// The row of this column's queen, if it has one.
    row: u32,
    /// The lowest row not yet considered.
    next: u32,
    /// The witness's row, while its branch needs no search: in order, until a lower row succeeds;
    /// otherwise for good, as it was entered first.
    witness: u32,
}

enum State {
    Start,
    /// The witness completes the queens placed so far.
    Descend,
    Tail,
    Sidestep,
}

pub(crate) struct Guided {
    backend: Backend,
    in_order: bool,
    remainder: Remainder,
    columns: Vec<u32>,
    /// A row for each of `columns`.
    witness: Vec<u32>,
    frames: Vec<Frame>,
    tail: VectorSearch,
    tail_rows: Vec<u32>,
    state: State,
    /// The rows that lead to each branch that was put off, and how often it was.
    put_off: VecDeque<(Vec<u32>, u32)>,
    /// Tests lower it.
    pub patience: u64,
}

impl Guided {
    /// `remainder` has at least one empty column.
    pub fn new(remainder: Remainder, in_order: bool, backend: Backend) -> Self {
        let columns = remainder.empty_columns();
        let witness = vec![NONE; columns.len()];
        let tail = VectorSearch::new(backend);
        Self {
            backend,
            in_order,
            remainder,
            columns,
            witness,
            frames: Vec::new(),
            tail,
            tail_rows: Vec::new(),
            state: State::Start,
            put_off: VecDeque::new(),
            patience: PATIENCE,
        }
    }

    /// Goes on to the next completion. False if there is no other.
    pub fn advance(&mut self, budget: &mut Budget) -> Result<bool, Stopped> {
        loop {
            match self.state {
                State::Start => self.enter(None, budget)?,
                State::Descend => self.descend(),
                State::Tail => match self.tail.advance() {
                    Step::Found => return budget.spend(100 + self.columns.len() as u64).map(|()| true),
                    Step::Paused => budget.spend(1 << 20)?,
                    Step::Exhausted => self.state = State::Sidestep,
                },
                State::Sidestep if self.frames.is_empty() => match self.put_off.pop_front() {
                    Some((rows, times)) => self.resume(&rows, times, budget)?,
                    None => return Ok(false),
                },
                State::Sidestep => self.sidestep(budget)?,
            }
        }
    }

    /// The completion of `board` just found.
    pub fn placement(&self, board: &Board) -> Placement {
        let tail = self.tail.rows();
        let tail = tail[..self.tail_rows.len()].iter().map(|&row| self.tail_rows[usize::from(row) - 1]);
        crate::solve::complete(board, self.frames.iter().map(|frame| frame.row).chain(tail))
    }

    /// Goes below the queens placed so far if they have a completion. `times` is how often this branch
    /// has been put off, or `None` if it may not be.
    fn enter(&mut self, times: Option<u32>, budget: &mut Budget) -> Result<(), Stopped> {
        self.state = State::Descend;
        // The tail needs no witness.
        if self.remainder.empty <= vector_search::MAX_SIZE {
            return budget.spend(5000);
        }
        let times =
            times.filter(|_| !self.in_order && self.put_off.len() * self.columns.len() < MOST_PUT_OFF);
        let usual = self.patience + self.patience / 256 * self.remainder.empty as u64;
        let work = times.map_or(u64::MAX, |times| usual.saturating_mul(4u64.saturating_pow(times)));
        match budget.lend(work, |budget| decide(&self.remainder, self.backend, budget))? {
            Some(Verdict::Solved(rows)) => self.witness[self.frames.len()..].copy_from_slice(&rows),
            Some(Verdict::Refuted(_)) => self.state = State::Sidestep,
            None => {
                self.put_off
                    .push_back((self.frames.iter().map(|frame| frame.row).collect(), times.unwrap_or(0) + 1));
                self.state = State::Sidestep;
            }
        }
        Ok(())
    }

    /// Returns to a branch that was put off. The columns above it have no other row to try.
    fn resume(&mut self, rows: &[u32], times: u32, budget: &mut Budget) -> Result<(), Stopped> {
        for (&column, &row) in self.columns.iter().zip(rows) {
            self.remainder.place(column, row);
            self.frames.push(Frame { row, next: self.remainder.size, witness: NONE });
        }
        self.enter(Some(times), budget)
    }

    fn descend(&mut self) {
        let depth = self.frames.len();
        if self.remainder.empty <= vector_search::MAX_SIZE {
            self.tail_rows = self.remainder.empty_rows();
            self.tail.start_scattered(&self.remainder, &self.columns[depth..], &self.tail_rows);
            self.state = State::Tail;
        } else if self.in_order {
            self.frames.push(Frame { row: NONE, next: 0, witness: self.witness[depth] });
            self.state = State::Sidestep;
        } else {
            let row = self.witness[depth];
            self.remainder.place(self.columns[depth], row);
            self.frames.push(Frame { row, next: 0, witness: row });
        }
    }

    /// Moves the last queen to its next open row, or takes it off the board.
    fn sidestep(&mut self, budget: &mut Budget) -> Result<(), Stopped> {
        let depth = self.frames.len() - 1;
        let (column, frame) = (self.columns[depth], &mut self.frames[depth]);
        if frame.row != NONE {
            self.remainder.lift(column, std::mem::replace(&mut frame.row, NONE));
        }
        budget.spend(100 + u64::from(self.remainder.size) / 32)?;
        let Some(row) = self.remainder.next_open_row(column, frame.next) else {
            self.frames.pop();
            return Ok(());
        };
        frame.next = row + 1;
        let is_witness = row == frame.witness;
        if is_witness && !self.in_order {
            return Ok(());
        }
        frame.row = row;
        self.remainder.place(column, row);
        if is_witness {
            self.state = State::Descend;
        } else {
            self.enter(Some(0), budget)?;
        }
        if self.in_order && matches!(self.state, State::Descend) {
            self.frames[depth].witness = NONE;
        }
        Ok(())
    }
}
