//! Backtracking search that always fills the column or row with the fewest open squares, weighted by its dead ends:
//! the dom/wdeg rule of constraint solvers.
//!
//! A few short runs come first: a restart cures an unlucky start, and each run learns which lines are tight. Then
//! the tree is searched once, by a team of searchers that work in rounds of 8,192 moves and share out subtrees
//! between rounds. The team's size does not depend on the number of threads, so neither does the answer.

mod certify;
mod searcher;
mod table;

use std::sync::Arc;

pub(super) use certify::certify;
pub(crate) use searcher::Searcher;
pub(crate) use table::MoveTable;

use super::engine::{Engine, EngineVerdict, Puzzle};
use crate::model::Candidate;
use crate::proof::{Certificate, Proof};
use crate::runtime::{Budget, Stopped, threads};
use crate::simd::Backend;
use crate::solve::search::Step;

/// The restarts take about a millisecond in all, and save a fifth of the time on blocked boards of size 56.
const RESTARTS: u32 = 24;
const MOVES_PER_RESTART: u64 = 512;
/// Enough moves to be worth waking a thread for, and few enough that searchers seldom finish early and idle.
const MOVES_PER_ROUND: u64 = 8192;
/// The most threads that one search can use.
const LARGEST_TEAM: usize = 64;

/// The engine: a [`Team`] on the whole board, if that fits a table.
pub(super) struct Fewest(Option<Team>);

impl Engine for Fewest {
    fn start(puzzle: &Puzzle, _: u64) -> Self {
        Self(puzzle.table().map(|table| Team::new(table, puzzle.backend)))
    }

    fn advance(
        &mut self,
        puzzle: &mut Puzzle,
        budget: &mut Budget,
    ) -> Result<Option<EngineVerdict>, Stopped> {
        let found = self.0.as_mut().map(|team| team.search(budget)).transpose()?;
        Ok(found.map(|found| match found {
            Some(queens) => EngineVerdict::Solved(puzzle.graph().rows_of(queens)),
            None => EngineVerdict::Refuted(Proof::Search),
        }))
    }

    fn certify(
        &mut self,
        puzzle: &Puzzle,
        certificate: &mut Certificate,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        let mut searcher =
            Searcher::new(puzzle.table().expect("the board had a table before"), puzzle.backend);
        // What the restarts learn makes the tree, and so the proof, smaller.
        for _ in 0..RESTARTS {
            searcher.run(searcher.moves + MOVES_PER_RESTART);
            searcher.restart();
        }
        certify(searcher, puzzle.graph(), certificate, budget)
    }
}

pub(super) struct Team {
    move_cost: u64,
    pub members: Vec<Searcher>,
    rounds: u32,
}

impl Team {
    pub fn new(table: Arc<MoveTable>, backend: Backend) -> Self {
        Self { move_cost: table.move_cost(), members: vec![Searcher::new(table, backend)], rounds: 0 }
    }

    /// A completion, or `None` if there is none. After an error it can be called again, and goes on
    /// where it stopped.
    pub fn search(&mut self, budget: &mut Budget) -> Result<Option<Vec<Candidate>>, Stopped> {
        loop {
            let restarting = self.rounds < RESTARTS;
            let allowance = if restarting { MOVES_PER_RESTART } else { MOVES_PER_ROUND };
            let tasks =
                self.members.drain(..).map(|searcher| (searcher.moves, searcher, Step::Paused)).collect();
            let results = threads::run_until(tasks, move |(start, searcher, step)| {
                *step = searcher.run(*start + allowance);
                *step == Step::Found
            });
            let moves: u64 = results.iter().map(|(start, searcher, _)| searcher.moves - start).sum();
            budget.visit(moves, moves * self.move_cost);
            for (_, searcher, step) in results {
                match step {
                    Step::Found => return Ok(Some(searcher.solution().collect())),
                    Step::Paused => self.members.push(searcher),
                    Step::Exhausted => {}
                }
            }
            if self.members.is_empty() {
                return Ok(None);
            }
            self.rounds = self.rounds.saturating_add(1);
            if restarting {
                self.members[0].restart();
            } else {
                grow(&mut self.members, LARGEST_TEAM.min((self.rounds - RESTARTS + 1) as usize));
            }
            budget.check()?;
        }
    }
}

/// Splits off the subtrees nearest the root until the team has `size` members or none can be split.
fn grow(team: &mut Vec<Searcher>, size: usize) {
    while team.len() < size {
        let spare = team.iter().enumerate().filter_map(|(i, searcher)| Some((searcher.spare_depth()?, i)));
        let Some((depth, i)) = spare.min() else {
            return;
        };
        let recruit = team[i].split(depth);
        team.push(recruit);
    }
}
