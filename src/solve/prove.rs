//! Certificates. The board is first solved as usual. Only the refutations are then made again, on one thread,
//! with their steps written out, so the searches that end in a completion cost the proof nothing.

use std::io::{self, Write};

use thiserror::Error;

use super::large::{BoardDecision, EngineVerdict, Position, formula};
use super::list::{Guided, Refutations};
use super::small::{suits_bitboard, suits_vector_search};
use super::{Solver, base_bytes, complete};
use crate::board::{Answer, Board, Placement, Square};
use crate::proof::{Certificate, Literal, Model, ModelError, Proof};
use crate::runtime::{Budget, Stopped};

/// Why there is no certificate.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum ProveError {
    /// The board has too many open squares and givens.
    #[error("{}", ModelError::TooLarge)]
    TooLarge,
    /// The board has this answer, but the solver was stopped before its certificate was whole.
    #[error("stopped while the certificate was being written")]
    Unfinished(Answer),
    /// The model or the proof cannot be written.
    #[error(transparent)]
    Write(#[from] io::Error),
}

impl Solver {
    /// Solves a board, and for [`Answer::NoSolution`] writes a `model` in the OPB format and a `proof` that
    /// VeriPB 3 verifies. [In lexicographic order](Self::with_first) it writes them for a completion too, and
    /// they show that none comes before it. Otherwise it writes nothing for a completion. One timeout
    /// covers the search and the writing. After an error, what it has written proves nothing. The writers
    /// need no buffer.
    ///
    /// ```
    /// use nqueens::{Answer, Board, Solver};
    ///
    /// let (mut model, mut proof) = (Vec::new(), Vec::new());
    /// assert_eq!(Solver::new().prove(&Board::new(3)?, &mut model, &mut proof)?, Answer::NoSolution);
    /// assert!(String::from_utf8(model)?.contains("1 q1_1 1 q1_2 1 q1_3 >= 1 ;"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn prove(
        &mut self,
        board: &Board,
        mut model: impl Write,
        mut proof: impl Write,
    ) -> Result<Answer, ProveError> {
        self.proved.clear();
        self.write_certificate(board, &mut model, &mut proof)
    }

    fn write_certificate(
        &mut self,
        board: &Board,
        model_out: &mut dyn Write,
        proof_out: &mut dyn Write,
    ) -> Result<Answer, ProveError> {
        let mut budget = Budget::unlimited(&self.watch());
        let _room = match budget.claim(base_bytes(board)) {
            Ok(room) => room,
            Err(stopped) => return Ok(self.unknown(stopped)),
        };
        let mut position = match Position::new(board, self.backend) {
            Ok(position) => position,
            Err(fault) => {
                let certificate = Certificate::begin(&Model::of_fault(fault), &[], model_out, proof_out)?;
                let written = certificate.finish(Ok(()))?;
                return Ok(written.map_or_else(|stopped| self.unknown(stopped), |()| Answer::NoSolution));
            }
        };
        let model = match Model::new(board, &budget.watch) {
            Ok(model) => model,
            Err(ModelError::TooLarge) => return Err(ProveError::TooLarge),
            Err(ModelError::Stopped(stopped)) => return Ok(self.unknown(stopped)),
        };
        let (found, mut refutations) = match self.solve_and_keep_refutations(board, &position, &mut budget) {
            Ok(solved) => solved,
            Err(stopped) => return Ok(self.unknown(stopped)),
        };
        let (written, answer) = match found {
            Some(found) if !self.first => return Ok(Answer::Solved(found)),
            Some(found) => {
                let columns = position.remainder().empty_columns().into_iter();
                let rows: Vec<u32> = found.rows().collect();
                let added: Vec<Square> =
                    columns.map(|column| Square::new(column + 1, rows[column as usize])).collect();
                let mut certificate =
                    Certificate::begin(&model, &comes_before(&model, &added), model_out, proof_out)?;
                let derived =
                    refute_lower_rows(&mut position, &added, refutations, &mut certificate, &mut budget);
                (certificate.finish(derived)?, Answer::Solved(found))
            }
            None => {
                let mut certificate = Certificate::begin(&model, &[], model_out, proof_out)?;
                let derived = refute(&position, refutations.remove(&None), &mut certificate, &mut budget);
                (certificate.finish(derived)?, Answer::NoSolution)
            }
        };
        self.last_stop = written.err().or(self.last_stop);
        if written.is_ok() { Ok(answer) } else { Err(ProveError::Unfinished(answer)) }
    }

    /// What [`Self::solve`] finds, with the refutations that the large engines made on the way.
    fn solve_and_keep_refutations(
        &mut self,
        board: &Board,
        position: &Position,
        budget: &mut Budget,
    ) -> Result<(Option<Placement>, Refutations), Stopped> {
        if suits_bitboard(board) || suits_vector_search(board) {
            return Ok((self.try_search(board)?.0, Refutations::new()));
        }
        if board.is_empty() && !self.first {
            return Ok((Some(complete(board, formula::empty_board(board.size()))), Refutations::new()));
        }
        if self.first {
            let mut search = Guided::new(position.clone(), true, self.backend);
            search.refutations = Some(Refutations::new());
            let found = search.find(budget).inspect_err(|_| self.proved = search.proved())?;
            return Ok((found.then(|| search.placement(board)), search.refutations.unwrap_or_default()));
        }
        Ok(match position.decide(budget)? {
            BoardDecision { verdict: EngineVerdict::Solved(rows), .. } => {
                (Some(complete(board, rows)), Refutations::new())
            }
            refutation => (None, Refutations::from([(None, refutation)])),
        })
    }
}

/// The clauses that a completion comes before the one with these queens in the empty columns: if it agrees
/// with them up to some column, its row there is no higher; and it differs somewhere.
fn comes_before<'a>(model: &Model, added: &'a [Square]) -> Vec<(&'a [Square], Vec<Square>)> {
    let no_higher = |queen: Square| {
        let first = model.variables.partition_point(|square| square.column < queen.column);
        model.variables[first..].iter().copied().take_while(|&square| square <= queen).collect()
    };
    let by_column = added.iter().enumerate().map(|(i, &queen)| (&added[..i], no_higher(queen)));
    by_column.chain([(added, Vec::new())]).collect()
}

/// Refutes each open square below each queen in turn. That forces the queen, and at last the whole completion,
/// which the model forbids.
fn refute_lower_rows(
    position: &mut Position,
    added: &[Square],
    mut refutations: Refutations,
    certificate: &mut Certificate,
    budget: &mut Budget,
) -> Result<(), Stopped> {
    for &queen in added {
        let column = queen.column - 1;
        let mut next = position.remainder().next_open_row(column, 0);
        // Restating the open squares pays only where there is a search to write out.
        let is_hard = |(square, decision): (&Option<Square>, &BoardDecision)| {
            square.is_some_and(|square| square.column == queen.column)
                && decision.verdict == EngineVerdict::Refuted(Proof::Search)
        };
        if refutations.iter().any(is_hard) {
            certificate.restate(&position.open_squares());
        }
        while let Some(row) = next.filter(|&row| row + 1 < queen.row) {
            let square = Square::new(queen.column, row + 1);
            certificate.assume(Literal::Queen(square));
            position.place(column, row);
            refute(position, refutations.remove(&Some(square)), certificate, budget)?;
            position.lift(column, row);
            certificate.refute()?;
            next = position.remainder().next_open_row(column, row + 1);
        }
        position.place(column, queen.row - 1);
        certificate.settle_a_queen();
    }
    Ok(())
}

/// Writes a refutation. The small engines keep none, so `known` is `None` for them, and the schedule finds one.
fn refute(
    position: &Position,
    known: Option<BoardDecision>,
    certificate: &mut Certificate,
    budget: &mut Budget,
) -> Result<(), Stopped> {
    let decision = known.map_or_else(|| position.decide(budget), Ok)?;
    position.certify(&decision, certificate, budget)
}
