//! Says why a board has no completion, or how much freedom it leaves. The verdict is always exact;
//! what is added to it gets a bounded effort, and says when that fell short.

use std::collections::BTreeSet;

use crate::board::{Board, Fault, Placement, Square};
use crate::model::graph::Graph;
use crate::model::remainder::{Remainder, Verdict};
use crate::proof::Proof;
use crate::runtime::watch::{Budget, Stopped, Watch};
use crate::solve::large::matching::Matching;
use crate::solve::large::scaling::Scaling;
use crate::solve::large::schedule::decide;
use crate::solve::{Completions, Solver, complete};

/// The effort for each addition, and for one question within it.
const EFFORT: u64 = 1_500_000_000;
const EFFORT_PER_QUESTION: u64 = EFFORT / 16;

/// What [`Solver::explain`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Explanation {
    /// The board has no completion.
    #[non_exhaustive]
    Unsolvable {
        /// Why, for the whole board.
        proof: Proof,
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
        /// Whether it is the only one; `None` if that was left open.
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
        let watch = self.watch();
        let remainder = match Remainder::new(board) {
            Ok(remainder) => remainder,
            Err(fault) => {
                let suspects = match fault {
                    Fault::Attack(a, b) => vec![a, b],
                    Fault::Blocked(queen) => vec![queen],
                    _ => board.queens(),
                };
                return Ok(Explanation::Unsolvable {
                    proof: Proof::Fault(fault),
                    core_is_minimal: self.is_minimal(board, &suspects, &watch),
                    core: suspects,
                });
            }
        };
        Ok(match decide(&remainder, self.backend, &mut Budget::unlimited(&watch))? {
            Verdict::Solved(rows) => self.freedom(board, remainder, &rows, &watch),
            Verdict::Refuted(found) => {
                let simpler = simplest_proof(&remainder, &found, &mut Budget::new(EFFORT, &watch));
                let (core, core_is_minimal) = self.core(board, &watch);
                Explanation::Unsolvable {
                    proof: simpler.ok().flatten().unwrap_or(found),
                    core,
                    core_is_minimal,
                }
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
        budget.spend(50 * givens.len() as u64)?;
        let Ok(remainder) = Remainder::new(&board.with_givens(givens)) else {
            return Ok(Some(true));
        };
        let verdict = budget.lend(EFFORT_PER_QUESTION, |budget| decide(&remainder, self.backend, budget))?;
        Ok(verdict.map(|verdict| matches!(verdict, Verdict::Refuted(_))))
    }

    fn is_minimal(&self, board: &Board, core: &[Square], watch: &Watch) -> bool {
        let mut budget = Budget::new(EFFORT, watch);
        (0..core.len()).all(|i| {
            self.refutes(board, [&core[..i], &core[i + 1..]].concat(), &mut budget) == Ok(Some(false))
        })
    }

    /// Drops runs of givens, ever shorter, while the board stays unsolvable.
    fn core(&self, board: &Board, watch: &Watch) -> (Vec<Square>, bool) {
        let mut budget = Budget::new(EFFORT, watch);
        let mut core = board.queens();
        let mut run = core.len().max(1);
        loop {
            let (mut start, mut all_needed) = (0, true);
            while start < core.len() {
                let rest = [&core[..start], &core[core.len().min(start + run)..]].concat();
                match self.refutes(board, rest.clone(), &mut budget) {
                    Ok(Some(true)) => core = rest,
                    Ok(known) => {
                        all_needed &= known.is_some();
                        start += run;
                    }
                    Err(Stopped) => return (core, false),
                }
            }
            if run == 1 {
                return (core, all_needed);
            }
            run = (run / 4).max(1);
        }
    }

    fn freedom(&self, board: &Board, mut remainder: Remainder, rows: &[u32], watch: &Watch) -> Explanation {
        let mut viable = squares(&remainder, rows).collect();
        let viable_is_complete =
            self.find_viable(&mut remainder, &mut viable, &mut Budget::new(EFFORT, watch)) == Ok(true);
        let unique = if viable_is_complete || viable.len() > rows.len() {
            Some(viable.len() == rows.len())
        } else {
            let first_two = Completions::new(self, board, Budget::new(EFFORT, watch)).take(2);
            first_two.collect::<Result<Vec<_>, _>>().ok().map(|found| found.len() == 1)
        };
        let example = complete(board, rows.iter().copied());
        Explanation::Solvable { example, unique, viable: viable.into_iter().collect(), viable_is_complete }
    }

    /// Tries each open square that no completion has used yet. False if some were too hard.
    fn find_viable(
        &self,
        remainder: &mut Remainder,
        viable: &mut BTreeSet<Square>,
        budget: &mut Budget,
    ) -> Result<bool, Stopped> {
        let mut all_decided = true;
        let rows = remainder.empty_rows();
        for column in remainder.empty_columns() {
            for &row in &rows {
                budget.spend(20)?;
                let square = Square::new(column + 1, row + 1);
                if !remainder.is_open(column, row) || viable.contains(&square) {
                    continue;
                }
                // Recording a completion of a wide board costs more than finding it.
                budget.spend(1000 * remainder.empty as u64)?;
                remainder.place(column, row);
                match budget.lend(EFFORT_PER_QUESTION, |budget| decide(remainder, self.backend, budget))? {
                    Some(Verdict::Solved(found)) => viable.extend(squares(remainder, &found).chain([square])),
                    Some(Verdict::Refuted(_)) => {}
                    None => all_decided = false,
                }
                remainder.lift(column, row);
            }
        }
        Ok(all_decided)
    }
}

fn squares(remainder: &Remainder, rows: &[u32]) -> impl Iterator<Item = Square> {
    remainder.empty_columns().into_iter().zip(rows).map(|(column, row)| Square::new(column + 1, row + 1))
}

/// A proof that is easier to follow than `found`, if there is one.
fn simplest_proof(
    remainder: &Remainder,
    found: &Proof,
    budget: &mut Budget,
) -> Result<Option<Proof>, Stopped> {
    if !matches!(found, Proof::Search | Proof::Weights(_)) {
        return Ok(None);
    }
    let Some(graph) = Graph::new(remainder, budget)? else {
        return Ok(None);
    };
    match Matching::new(&graph, 0).shortage(budget)? {
        None if *found == Proof::Search => {
            Ok(Scaling::new(&graph).refute(&graph, budget)?.map(Proof::Weights))
        }
        shortage => Ok(shortage),
    }
}
