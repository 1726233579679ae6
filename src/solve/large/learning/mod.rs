//! Exact search that learns a clause from each dead end, as SAT solvers do (Marques-Silva and Sakallah's CDCL).
//!
//! It works on lists of squares with a count for each line, so a move costs the same at any size. It places
//! forced queens first, and a dead end takes it back only to the decisions that were to blame. So parts of a board
//! that have little to do with each other are searched apart.

mod order;
mod trail;

use std::sync::Arc;

use super::engine::{Engine, Puzzle, Verdict};
use crate::model::{Candidate, Graph};
use crate::proof::{Certificate, Proof};
use crate::runtime::{Budget, Stopped};
use order::Order;
use trail::{Clause, Conflict, Fact, Reason, Trail};

/// The work of setting up, for each open square.
const SETUP_WORK: u64 = 50;
/// The work of looking at a square or a clause.
const LOOK_WORK: u64 = 4;
/// A restart costs a pass over the board, so there is one only after so many conflicts, and as much work.
const CONFLICTS_PER_RESTART: u64 = 100;
/// With more clauses than this, the less useful half is forgotten, and room is made for a few more.
const FIRST_ROOM: usize = 2000;
const MORE_ROOM: usize = 300;
/// That bounds their memory at some tens of MiB.
const MOST_ROOM: usize = 50_000;

pub(super) struct Learning {
    trail: Trail,
    order: Order,
    /// For each square, whether it had a queen when it was last decided.
    phases: Vec<bool>,
    conflict: Option<Conflict>,
    is_blamed: Vec<bool>,
    /// The conflicts and the looks since the last restart.
    conflicts: u64,
    looks: u64,
    room: usize,
}

impl Engine for Learning {
    fn shortest_turn(puzzle: &Puzzle) -> Option<u64> {
        Some(SETUP_WORK * puzzle.open())
    }

    fn start(puzzle: &Puzzle, _: u64) -> Self {
        Self::new(Arc::clone(puzzle.graph()))
    }

    fn advance(&mut self, puzzle: &mut Puzzle, budget: &mut Budget) -> Result<Option<Verdict>, Stopped> {
        let solved = |queens| Verdict::Solved(puzzle.graph().rows_of(queens));
        Ok(Some(self.search(None, budget)?.map_or(Verdict::Refuted(Proof::Search), solved)))
    }

    fn certify(
        &mut self,
        _: &Puzzle,
        certificate: &mut Certificate,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        self.write_out(certificate, budget)
    }
}

impl Learning {
    pub fn new(graph: Arc<Graph>) -> Self {
        let (squares, lines) = (graph.candidates.len(), graph.straight() as u32);
        let mut trail = Trail::new(graph);
        let conflict = (0..lines).try_for_each(|line| trail.fill_if_forced(line)).err();
        Self {
            trail,
            order: Order::new(squares as u32),
            phases: vec![true; squares],
            conflict,
            is_blamed: vec![false; squares],
            conflicts: 0,
            looks: 0,
            room: FIRST_ROOM,
        }
    }

    pub fn graph(&self) -> &Arc<Graph> {
        &self.trail.graph
    }

    /// Refutes the graph, and writes out the clauses.
    pub fn write_out(&mut self, certificate: &mut Certificate, budget: &mut Budget) -> Result<(), Stopped> {
        assert!(
            self.search(Some(certificate), budget)?.is_none(),
            "`learning` filled lines that it had refuted"
        );
        let denial = certificate.clause([])?;
        certificate.hint(&[denial]);
        Ok(())
    }

    /// A queen for each line that needs one, or `None` if there is no way. After an error it can be called again.
    pub fn search(
        &mut self,
        mut certificate: Option<&mut Certificate>,
        budget: &mut Budget,
    ) -> Result<Option<Vec<Candidate>>, Stopped> {
        loop {
            self.looks += self.trail.looks;
            budget.spend(LOOK_WORK * std::mem::take(&mut self.trail.looks))?;
            let outcome = match self.conflict {
                Some(_) if self.trail.decisions.is_empty() => return Ok(None),
                Some(conflict) => {
                    let mut clause = self.learn(conflict);
                    if let Some(certificate) = &mut certificate {
                        let graph = self.graph();
                        let named =
                            |fact: &Fact| (graph.square(graph.candidates[fact.square()]), fact.has_queen());
                        clause.id = certificate.clause(clause.facts.iter().map(named))?;
                    }
                    self.trail.add(clause)
                }
                None => match self.trail.follow_up() {
                    Ok(true) => Ok(()),
                    Ok(false) => {
                        self.restart_if_due(certificate.as_deref_mut());
                        let Some(square) =
                            self.order.next(|square| self.trail.values[square as usize].is_none())
                        else {
                            let queens = self.trail.facts.iter().filter(|fact| fact.has_queen());
                            return Ok(Some(
                                queens.map(|fact| self.graph().candidates[fact.square()]).collect(),
                            ));
                        };
                        budget.visit(1, 0);
                        self.trail.decisions.push(self.trail.facts.len());
                        self.trail.require(Fact::new(square, self.phases[square as usize]), Reason::Decision)
                    }
                    Err(conflict) => Err(conflict),
                },
            };
            self.conflict = outcome.err();
        }
    }

    /// Traces a conflict back until just one fact of the last level is to blame, and goes back to where the
    /// clause that denies the blamed facts will undo that one.
    fn learn(&mut self, (broken, mut reason): Conflict) -> Clause {
        let Self { trail, is_blamed, .. } = self;
        let level = trail.decisions.len() as u32;
        let (mut earlier, mut blamed) = (Vec::new(), Vec::new());
        let (mut extra, mut pending, mut at) = (broken, 0, trail.facts.len());
        let last = loop {
            for fact in trail.facts_of(reason).chain(extra.take()) {
                let square = fact.square();
                if trail.levels[square] > 0 && !std::mem::replace(&mut is_blamed[square], true) {
                    blamed.push(square as u32);
                    if trail.levels[square] == level { pending += 1 } else { earlier.push(fact) }
                }
            }
            at = trail.facts[..at]
                .iter()
                .rposition(|fact| is_blamed[fact.square()])
                .expect("a decision is to blame");
            pending -= 1;
            if pending == 0 {
                break trail.facts[at];
            }
            reason = trail.reasons[trail.facts[at].square()];
        };
        // A fact that follows from the others adds nothing.
        earlier.retain(|fact| {
            let reason = trail.reasons[fact.square()];
            matches!(reason, Reason::Decision)
                || trail
                    .facts_of(reason)
                    .any(|cause| !is_blamed[cause.square()] && trail.levels[cause.square()] > 0)
        });
        blamed.iter().for_each(|&square| is_blamed[square as usize] = false);
        trail.looks += 8 * blamed.len() as u64;

        let level_of = |fact: &Fact| trail.levels[fact.square()];
        earlier.sort_by_key(|fact| std::cmp::Reverse(level_of(fact)));
        let levels = earlier.chunk_by(|a, b| level_of(a) == level_of(b)).count() as u32;
        let back_to = earlier.first().map_or(0, level_of);
        self.order.promote(&mut blamed);
        self.go_back(back_to as usize);
        self.conflicts += 1;
        Clause { facts: [last.opposite()].into_iter().chain(earlier).collect(), levels, id: 0 }
    }

    fn go_back(&mut self, level: usize) {
        self.trail.go_back(level, |fact| {
            self.phases[fact.square()] = fact.has_queen();
            self.order.reopen(fact.square() as u32);
        });
    }

    fn restart_if_due(&mut self, mut certificate: Option<&mut Certificate>) {
        if self.conflicts < CONFLICTS_PER_RESTART || self.looks < 64 * self.trail.facts.len() as u64 {
            return;
        }
        (self.conflicts, self.looks) = (0, 0);
        self.go_back(0);
        if self.trail.clauses.len() > self.room {
            self.room = MOST_ROOM.min(self.room + MORE_ROOM);
            let use_of = |clause: &Clause| (clause.levels, clause.facts.len());
            let mut uses: Vec<_> = self.trail.clauses.iter().map(use_of).collect();
            let middle = uses.len() / 2;
            let median = *uses.select_nth_unstable(middle).1;
            // The checker needs the clauses that forced facts for good, and those are the first fact of theirs.
            let values = self.trail.values.clone();
            self.trail.keep_clauses(|clause| {
                let is_kept = use_of(clause) < median;
                if !is_kept && values[clause.facts[0].square()].is_none() {
                    certificate.iter_mut().for_each(|certificate| certificate.forget(clause.id));
                }
                is_kept
            });
        }
    }
}
