//! The way in to the engines, and the checks on what comes out. A failed check is a bug in an engine,
//! so it panics: no answer may pass for a proof, nor a bug for a timeout.

use super::engine::{Puzzle, Verdict};
use super::schedule;
use crate::board::{Board, Fault, Square};
use crate::model::Remainder;
use crate::proof::{Checker, Proof};
use crate::runtime::{Budget, Stopped};
use crate::simd::Backend;

/// The work of setting the engines up, besides a pass over the board's lines.
const SETUP_WORK: u64 = 500;

/// A board whose queens leave each other alone, to which more can be added for a while.
pub(crate) struct Position {
    remainder: Remainder,
    checker: Checker,
    backend: Backend,
}

impl Position {
    pub fn new(board: &Board, backend: Backend) -> Result<Self, Fault> {
        Ok(Self { remainder: Remainder::new(board)?, checker: Checker::new(board), backend })
    }

    pub fn remainder(&self) -> &Remainder {
        &self.remainder
    }

    /// Adds a queen on an open square, counted from 0.
    pub fn place(&mut self, column: u32, row: u32) {
        self.remainder.place(column, row);
        self.checker.set_queen(Square::new(column + 1, row + 1), true);
    }

    pub fn lift(&mut self, column: u32, row: u32) {
        self.remainder.lift(column, row);
        self.checker.set_queen(Square::new(column + 1, row + 1), false);
    }

    /// A verdict, and the name of the engine that reached it. Weights have passed the checker. Rows are
    /// verified when they [become a placement](crate::solve::complete).
    pub fn decide(&self, budget: &mut Budget) -> Result<(Verdict, &'static str), Stopped> {
        budget.spend(SETUP_WORK + u64::from(self.remainder.size) / 8)?;
        if self.remainder.empty == 0 {
            return Ok((Verdict::Solved(Vec::new()), "rules"));
        }
        let (verdict, engine) = schedule::decide(Puzzle::new(&self.remainder, self.backend), budget)?;
        if let Verdict::Refuted(proof) = &verdict {
            self.confirm(proof, engine);
        }
        Ok((verdict, engine))
    }

    /// Rows that complete the position, checked, or `None` if there are none.
    pub fn witness(&self, budget: &mut Budget) -> Result<Option<Vec<u32>>, Stopped> {
        let (Verdict::Solved(rows), engine) = self.decide(budget)? else {
            return Ok(None);
        };
        assert!(self.remainder.accepts(&rows), "the queens from `{engine}` do not complete the board");
        Ok(Some(rows))
    }

    pub fn confirm(&self, proof: &Proof, engine: &str) {
        let holds = proof.weights().is_none_or(|weights| self.checker.is_refuted_by(&weights));
        assert!(holds, "the weights from `{engine}` do not refute the board");
    }
}
