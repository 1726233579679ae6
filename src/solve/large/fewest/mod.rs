//! Exact search that always fills the column or row with the fewest open squares.
//!
//! A few short runs come first: a restart cures an unlucky start, and each run learns which lines
//! are tight. Then the tree is searched once, by a team that works in rounds of a fixed number of
//! moves and shares out subtrees between rounds. The team does not depend on the number of threads,
//! so neither does the answer.

mod searcher;
mod table;

use std::sync::Arc;

pub(crate) use searcher::Searcher;
pub(crate) use table::Table;

use crate::model::graph::Candidate;
use crate::runtime::crew;
use crate::runtime::watch::{Budget, Step, Stopped};
use crate::simd::Backend;

const RESTARTS: u32 = 24;
const MOVES_PER_RESTART: u64 = 512;
const MOVES_PER_ROUND: u64 = 8192;
const LARGEST_TEAM: usize = 64;

pub(crate) struct Fewest {
    move_cost: u64,
    team: Vec<Searcher>,
    rounds: u32,
}

impl Fewest {
    pub fn new(table: Table, backend: Backend) -> Self {
        Self { move_cost: table.move_cost(), team: vec![Searcher::new(Arc::new(table), backend)], rounds: 0 }
    }

    /// A completion, or `None` if there is none. After an error it can be called again, and goes on
    /// where it stopped.
    pub fn search(&mut self, budget: &mut Budget) -> Result<Option<Vec<Candidate>>, Stopped> {
        loop {
            let restarting = self.rounds < RESTARTS;
            let allowance = if restarting { MOVES_PER_RESTART } else { MOVES_PER_ROUND };
            let tasks =
                self.team.drain(..).map(|searcher| (searcher.moves, searcher, Step::Paused)).collect();
            let results = crew::run_until(tasks, move |(start, searcher, step)| {
                *step = searcher.advance(*start + allowance);
                *step == Step::Found
            });
            let moves: u64 = results.iter().map(|(start, searcher, _)| searcher.moves - start).sum();
            let affordable = budget.spend(moves * self.move_cost);
            for (_, searcher, step) in results {
                match step {
                    Step::Found => return Ok(Some(searcher.solution().collect())),
                    Step::Paused => self.team.push(searcher),
                    Step::Exhausted => {}
                }
            }
            if self.team.is_empty() {
                return Ok(None);
            }
            self.rounds = self.rounds.saturating_add(1);
            if restarting {
                self.team[0].restart();
            } else {
                grow(&mut self.team, LARGEST_TEAM.min((self.rounds - RESTARTS + 1) as usize));
            }
            affordable?;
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
