//! The entry to the engines, and the checks on their answers. A failed check is a bug in an engine, so it panics:
//! returning an error would let the bug pass for a timeout.

use super::engine::{BoardDecision, EngineVerdict, Puzzle};
use super::schedule;
use crate::board::{Board, Fault, Square};
use crate::model::Remainder;
use crate::proof::{Certificate, Checker, Proof};
use crate::runtime::{Budget, Stopped};
use crate::simd::Backend;

/// The work of setting the engines up, besides a pass over the board's lines.
const SETUP_WORK: u64 = 500;

/// A board whose queens do not attack each other. More queens can be placed on it and lifted again.
#[derive(Clone)]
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

    /// Settles the position. Weights in the verdict have passed the checker. Rows are verified later, when they
    /// [become a placement](crate::solve::complete).
    pub fn decide(&self, budget: &mut Budget) -> Result<BoardDecision, Stopped> {
        budget.spend(SETUP_WORK + u64::from(self.remainder.size) / 2)?;
        if self.remainder.empty == 0 {
            return Ok(BoardDecision {
                verdict: EngineVerdict::Solved(Vec::new()),
                engine: "rules",
                seed: 0,
            });
        }
        let decision = schedule::decide(Puzzle::new(&self.remainder, self.backend), budget)?;
        if let EngineVerdict::Refuted(proof) = &decision.verdict {
            self.confirm(proof, decision.engine);
        }
        Ok(decision)
    }

    /// Like [`Self::decide`], but verifies the rows here, for callers that make no placement of them.
    pub fn decide_and_check(&self, budget: &mut Budget) -> Result<BoardDecision, Stopped> {
        let decision = self.decide(budget)?;
        if let EngineVerdict::Solved(rows) = &decision.verdict {
            assert!(
                self.remainder.accepts(rows),
                "the queens from `{}` do not complete the board",
                decision.engine
            );
        }
        Ok(decision)
    }

    /// Writes the steps of a refutation of this position, up to where unit propagation finds a conflict.
    pub fn certify(
        &self,
        decision: &BoardDecision,
        certificate: &mut Certificate,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        let EngineVerdict::Refuted(proof) = &decision.verdict else {
            panic!("`{}` completed a board that had been refuted", decision.engine);
        };
        match proof.borrowed_weights() {
            Some(weights) => certificate.weigh(&weights),
            None => {
                schedule::certify(Puzzle::new(&self.remainder, self.backend), decision, certificate, budget)?
            }
        }
        Ok(())
    }

    /// The open squares, as the checker finds them, independently of the engines.
    pub fn open_squares(&self) -> Vec<Square> {
        self.checker.open_squares().flatten().collect()
    }

    /// Rows that complete the position, checked, or `None` if there are none.
    pub fn witness(&self, budget: &mut Budget) -> Result<Option<Vec<u32>>, Stopped> {
        Ok(match self.decide_and_check(budget)?.verdict {
            EngineVerdict::Solved(rows) => Some(rows),
            EngineVerdict::Refuted(_) => None,
        })
    }

    pub fn confirm(&self, proof: &Proof, engine: &str) {
        let holds = proof.borrowed_weights().is_none_or(|weights| self.checker.is_refuted_by(&weights));
        assert!(holds, "the weights from `{engine}` do not refute the board");
    }
}
