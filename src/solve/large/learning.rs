//! Exact search by conflict-driven clause learning (CDCL), with the SAT solver `batsat`.
//!
//! A dead end takes the search back only to the decisions that caused it, so parts of a board that have little to do
//! with each other are searched separately. Each open square is a variable, and each two squares of a line have a
//! clause. That needs no auxiliary variables, so a certificate can state the learnt clauses as they are.
//!
//! On eight boards of size 300 to 4,000 with four or five open squares a column, `batsat` 0.6 took 0.14 s in all and
//! `splr` 0.17 took 0.52 s. A solver written for this job took 1.0 s, of which 0.87 s was one board. `batsat` reads no
//! clock, and decides by basic floating-point arithmetic alone, so it searches the same way on every CPU.

use std::cell::Cell;
use std::sync::Arc;

use batsat::{Callbacks, ClauseKind, Lit, SolverInterface, SolverOpts, lbool};

use super::engine::{Engine, EngineVerdict, Puzzle};
use crate::model::{Candidate, Graph};
use crate::proof::{Certificate, Proof};
use crate::runtime::{Budget, Reservation, Stopped, Watch};

/// The work and the memory of adding a clause of two squares.
const PAIR_WORK: u64 = 80;
const PAIR_BYTES: u64 = 48;
/// The work of propagating one variable, with its part in analysing conflicts.
const PROPAGATION_WORK: u64 = 60;
const DECISIONS_BETWEEN_CHECKS: u64 = 64;

/// Ends a run of the solver, and keeps its learnt clauses if they are wanted.
#[derive(Default)]
struct Observer {
    decisions_left: Cell<u64>,
    watch: Watch,
    learnt: Option<Vec<Vec<Lit>>>,
}

impl Callbacks for Observer {
    fn on_new_clause(&mut self, clause: &[Lit], _: ClauseKind) {
        self.learnt.iter_mut().for_each(|learnt| learnt.push(clause.to_vec()));
    }

    fn stop(&self) -> bool {
        let left = self.decisions_left.get();
        let is_over =
            left == 0 || (left.is_multiple_of(DECISIONS_BETWEEN_CHECKS) && self.watch.check().is_err());
        self.decisions_left.set(if is_over { 0 } else { left - 1 });
        is_over
    }
}

pub(super) struct Learning {
    graph: Arc<Graph>,
    solver: batsat::Solver<Observer>,
    /// The squares of the lines whose clauses are still to be added.
    lines: Vec<Vec<Lit>>,
    room: Option<Reservation>,
}

impl Engine for Learning {
    fn shortest_turn(puzzle: &Puzzle) -> Option<u64> {
        Some(Self::setup_work(puzzle.graph()))
    }

    fn start(puzzle: &Puzzle, _: u64) -> Self {
        Self::new(Arc::clone(puzzle.graph()))
    }

    fn advance(
        &mut self,
        puzzle: &mut Puzzle,
        budget: &mut Budget,
    ) -> Result<Option<EngineVerdict>, Stopped> {
        let solved = |queens| EngineVerdict::Solved(puzzle.graph().rows_of(queens));
        Ok(Some(self.search(None, budget)?.map_or(EngineVerdict::Refuted(Proof::Search), solved)))
    }

    fn certify(
        &mut self,
        _: &Puzzle,
        certificate: &mut Certificate,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        self.solver.cb_mut().learnt = Some(Vec::new());
        assert!(
            self.search(Some(certificate), budget)?.is_none(),
            "`learning` filled lines that it had refuted"
        );
        let denial = certificate.clause([])?;
        certificate.hint(&[denial]);
        Ok(())
    }
}

/// How many pairs of squares share a line.
fn pairs(graph: &Graph) -> u64 {
    let mut lengths = vec![0; graph.line_count()];
    let lines = graph.candidates.iter().flatten().map(|&line| line as usize);
    lines.fold(0, |pairs, line| {
        lengths[line] += 1;
        pairs + lengths[line] - 1
    })
}

impl Learning {
    pub fn setup_work(graph: &Graph) -> u64 {
        PAIR_WORK * pairs(graph)
    }

    pub fn new(graph: Arc<Graph>) -> Self {
        let mut solver = batsat::Solver::new(SolverOpts::default(), Observer::default());
        let mut lines = vec![Vec::new(); graph.line_count()];
        for candidate in &graph.candidates {
            // A decision always places a queen, which settles far more than leaving a square empty does.
            let queen = Lit::new(solver.new_var(lbool::TRUE, true), true);
            candidate.iter().for_each(|&line| lines[line as usize].push(queen));
        }
        Self { graph, solver, lines, room: None }
    }

    /// A queen for each line that needs one, or `None` if there is no way. After an error it can be called again.
    pub fn search(
        &mut self,
        mut certificate: Option<&mut Certificate>,
        budget: &mut Budget,
    ) -> Result<Option<Vec<Candidate>>, Stopped> {
        self.add_clauses(budget)?;
        let Self { graph, solver, .. } = self;
        loop {
            // A run ends in a restart, so each is as long as all before it, and at least one whole descent.
            let (decisions, propagations) = (solver.num_decisions(), solver.num_propagations());
            solver.cb_mut().decisions_left.set(decisions + graph.straight() as u64 + 2);
            solver.cb_mut().watch = budget.watch.clone();
            let result = solver.solve_limited(&[]);
            budget.visit(
                solver.num_decisions() - decisions,
                PROPAGATION_WORK * (solver.num_propagations() - propagations),
            );
            if let (Some(certificate), Some(learnt)) = (&mut certificate, &mut solver.cb_mut().learnt) {
                let square = |lit: Lit| graph.square(graph.candidates[lit.var().idx() as usize]);
                for clause in learnt.drain(..) {
                    certificate.clause(clause.into_iter().map(|lit| (square(lit), lit.sign())))?;
                }
            }
            if result != lbool::UNDEF {
                let squares = graph.candidates.iter().zip(solver.get_model());
                let queens = squares.filter(|&(_, &value)| value == lbool::TRUE).map(|(&queen, _)| queen);
                return Ok((result == lbool::TRUE).then(|| queens.collect()));
            }
            budget.watch.check().and(budget.check())?;
        }
    }

    fn add_clauses(&mut self, budget: &mut Budget) -> Result<(), Stopped> {
        if self.room.is_none() {
            self.room = Some(budget.claim(PAIR_BYTES * pairs(&self.graph))?);
        }
        let mut pair = Vec::new();
        while let Some(mut squares) = self.lines.pop() {
            for (i, &square) in squares.iter().enumerate() {
                for &other in &squares[..i] {
                    pair.splice(.., [!square, !other]);
                    self.solver.add_clause_reuse(&mut pair);
                }
            }
            budget.charge(PAIR_WORK * (squares.len() as u64).pow(2) / 2);
            if self.graph.is_needed.get(self.lines.len()) == Some(&true) {
                self.solver.add_clause_reuse(&mut squares);
            }
            budget.check()?;
        }
        Ok(())
    }
}
