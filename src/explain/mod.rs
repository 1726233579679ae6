//! Says why a board has no completion, or how much freedom it leaves. The verdict is always exact;
//! the details have a work budget, and are marked incomplete if it runs out.

mod cases;
mod closed_line;
pub(crate) mod json;
mod open_lines;
mod trace;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use cases::Case;
pub use open_lines::{Line, OpenLines};
pub use trace::{Move, Trace};

use crate::board::{Board, Fault, Placement, Square};
use crate::model::{Graph, Remainder, Scaling};
use crate::proof::Proof;
use crate::runtime::{Budget, Stopped};
use crate::simd::Backend;
use crate::solve::large::matching::Matching;
use crate::solve::large::{EngineVerdict, Position, totals};
use crate::solve::{Completions, Solver, base_bytes, complete};

/// The work for each part of an explanation beyond the verdict: a second or two. One search may use a sixteenth of it.
const EFFORT: u64 = 1_500_000_000;
const EFFORT_PER_QUESTION: u64 = EFFORT / 16;
/// The work of setting up one given, and of looking up one square.
const GIVEN_WORK: u64 = 50;
const SQUARE_WORK: u64 = 20;
/// The work of recording one queen of a completion. On a wide board, recording one costs more than finding it.
const RECORDING_WORK: u64 = 1000;

/// What [`Solver::explain`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Explanation {
    /// The board has no completion.
    #[non_exhaustive]
    Unsolvable {
        /// Why, for the whole board.
        proof: Proof,
        /// The reason as an argument by cases. Empty if that takes over 48 cases, or the givens break a rule.
        cases: Vec<Case>,
        /// Givens that are enough to make the board unsolvable, with its blocked squares.
        core: Vec<Square>,
        /// Whether it was shown that the board is solvable without any one of `core`.
        core_is_minimal: bool,
    },
    /// The board has a completion.
    #[non_exhaustive]
    Solvable {
        /// One completion.
        example: Placement,
        /// Whether it is the only one; `None` if that was not decided.
        unique: Option<bool>,
        /// Squares, other than the givens, on which some completion has a queen.
        viable: Vec<Square>,
        /// Whether every other square was shown to lead nowhere.
        viable_is_complete: bool,
    },
}

impl Solver {
    /// Explains a board. It fails only if stopped before it knows whether there is a completion.
    pub fn explain(&mut self, board: &Board) -> Result<Explanation, Stopped> {
        let budget = &mut Budget::unlimited(&self.watch());
        let _room = budget.claim(bytes(board))?;
        let position = match Position::new(board, self.backend) {
            Ok(position) => position,
            Err(fault) => {
                let suspects = match fault {
                    Fault::Attack(a, b) => vec![a, b],
                    Fault::Blocked(queen) => vec![queen],
                    _ => board.queens(),
                };
                return Ok(Explanation::Unsolvable {
                    proof: Proof::Fault(fault),
                    cases: Vec::new(),
                    core_is_minimal: budget.share(EFFORT, |budget| self.is_minimal(board, &suspects, budget)),
                    core: suspects,
                });
            }
        };
        Ok(match position.decide(budget)?.verdict {
            EngineVerdict::Solved(rows) => self.freedom(board, position, &rows, budget),
            EngineVerdict::Refuted(found) => {
                let simpler = budget.share(EFFORT, |budget| {
                    simplest_proof(position.remainder(), &found, self.backend, budget)
                });
                let simpler = simpler.ok().flatten().inspect(|proof| position.confirm(proof, "explain"));
                let (core, core_is_minimal) = budget.share(EFFORT, |budget| self.core(board, budget));
                let proof = simpler.unwrap_or(found);
                let cases = match proof {
                    Proof::ClosedColumn(column) => cases::closed(Line::Column(column)),
                    Proof::ClosedRow(row) => cases::closed(Line::Row(row)),
                    _ if position.remainder().empty > cases::MOST_EMPTY_COLUMNS => Vec::new(),
                    _ => budget
                        .share(EFFORT_PER_QUESTION, |budget| cases::argue(board, budget))
                        .unwrap_or_default(),
                };
                Explanation::Unsolvable { proof, cases, core, core_is_minimal }
            }
        })
    }

    /// Whether `board` with just these givens is unsolvable; `None` if that is too hard to tell.
    fn refutes(
        &self,
        board: &Board,
        givens: Vec<Square>,
        budget: &mut Budget,
    ) -> Result<Option<bool>, Stopped> {
        budget.spend(GIVEN_WORK * givens.len() as u64)?;
        let Ok(position) = Position::new(&board.with_givens(givens), self.backend) else {
            return Ok(Some(true));
        };
        let witness = budget.lend(EFFORT_PER_QUESTION, |budget| position.witness(budget))?;
        Ok(witness.map(|rows| rows.is_none()))
    }

    fn is_minimal(&self, board: &Board, core: &[Square], budget: &mut Budget) -> bool {
        (0..core.len())
            .all(|i| self.refutes(board, [&core[..i], &core[i + 1..]].concat(), budget) == Ok(Some(false)))
    }

    /// Finds an unsolvable core by delta debugging: it drops ever shorter runs of givens while the board stays unsolvable.
    fn core(&self, board: &Board, budget: &mut Budget) -> (Vec<Square>, bool) {
        let mut core = board.queens();
        let mut run = core.len().max(1);
        loop {
            let (mut start, mut all_needed) = (0, true);
            while start < core.len() {
                let rest = [&core[..start], &core[core.len().min(start + run)..]].concat();
                match self.refutes(board, rest.clone(), budget) {
                    Ok(Some(true)) => core = rest,
                    Ok(known) => {
                        all_needed &= known.is_some();
                        start += run;
                    }
                    Err(_) => return (core, false),
                }
            }
            if run == 1 {
                return (core, all_needed);
            }
            run = (run / 4).max(1);
        }
    }

    fn freedom(
        &self,
        board: &Board,
        mut position: Position,
        rows: &[u32],
        budget: &mut Budget,
    ) -> Explanation {
        let example = complete(board, rows.iter().copied());
        let mut viable = squares(position.remainder(), rows).collect();
        let viable_is_complete =
            budget.share(EFFORT, |budget| self.find_viable(&mut position, &mut viable, budget)) == Ok(true);
        let unique = if viable_is_complete || viable.len() > rows.len() {
            Some(viable.len() == rows.len())
        } else {
            let first_two = |rest| {
                let completions = Completions::new(self, board, self.is_first(), Budget::new(EFFORT, &rest));
                completions.take(2).collect::<Result<Vec<_>, _>>()
            };
            budget.rest().and_then(first_two).ok().map(|found| found.len() == 1)
        };
        Explanation::Solvable { example, unique, viable: viable.into_iter().collect(), viable_is_complete }
    }

    /// Tries each open square that no completion has used yet. False if some were too hard.
    fn find_viable(
        &self,
        position: &mut Position,
        viable: &mut BTreeSet<Square>,
        budget: &mut Budget,
    ) -> Result<bool, Stopped> {
        let mut all_decided = true;
        let rows = position.remainder().empty_rows();
        for column in position.remainder().empty_columns() {
            for &row in &rows {
                budget.spend(SQUARE_WORK)?;
                let square = Square::new(column + 1, row + 1);
                if !position.remainder().is_open(column, row) || viable.contains(&square) {
                    continue;
                }
                budget.spend(RECORDING_WORK * position.remainder().empty as u64)?;
                position.place(column, row);
                match budget.lend(EFFORT_PER_QUESTION, |budget| position.witness(budget))? {
                    Some(Some(found)) => viable.extend(squares(position.remainder(), &found).chain([square])),
                    Some(None) => {}
                    None => all_decided = false,
                }
                position.lift(column, row);
            }
        }
        Ok(all_decided)
    }
}

/// The memory of an explanation, besides that of the engines: a few copies of the board, and the viable squares.
fn bytes(board: &Board) -> u64 {
    const VIABLE_BYTES: u64 = 24;
    let size = u64::from(board.size());
    3 * base_bytes(board) + VIABLE_BYTES * (size * size).min(size + EFFORT / RECORDING_WORK)
}

fn squares(remainder: &Remainder, rows: &[u32]) -> impl Iterator<Item = Square> {
    remainder.empty_columns().into_iter().zip(rows).map(|(column, row)| Square::new(column + 1, row + 1))
}

/// A proof that is easier to follow than `found`, if there is one.
fn simplest_proof(
    remainder: &Remainder,
    found: &Proof,
    backend: Backend,
    budget: &mut Budget,
) -> Result<Option<Proof>, Stopped> {
    if let Some(closed) = closed_line::closed_line(remainder, budget)? {
        return Ok(Some(closed));
    }
    if !matches!(found, Proof::Search | Proof::Weights(_)) {
        return Ok(None);
    }
    let Some(graph) = Graph::new(remainder, Graph::SHORT, budget)?.map(Arc::new) else {
        return Ok(None);
    };
    match Matching::new(&graph, 0).shortage(budget)? {
        None if *found == Proof::Search && totals::root_work(&graph).is_some() => {
            Ok(totals::weights(&graph, backend, budget)?.map(Proof::Weights))
        }
        None if *found == Proof::Search => Scaling::new(&graph).refute_graph(&graph, budget),
        shortage => Ok(shortage),
    }
}
