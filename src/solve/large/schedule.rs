//! Chooses among the engines for a board past the small sizes.
//!
//! Cheap engines go first, and each gets a budget of work. If none settles the board they take turns
//! with growing budgets. One of them is always complete, so without a limit every board is settled.

use std::sync::Arc;

use super::backtrack::backtrack;
use super::dive::{ENDGAME, dive, is_promising};
use super::fewest::{Fewest, Table};
use crate::runtime::crew;

use super::matching::Matching;
use super::repair::repair;
use super::scaling::Scaling;
use crate::model::graph::{Graph, closed_line};
use crate::model::remainder::{Remainder, Verdict};
use crate::proof::Proof;
use crate::runtime::watch::{Budget, Stopped};
use crate::simd::Backend;

/// With fewer empty columns than this, exact search is quicker than local search.
const FEWEST_FOR_REPAIR: usize = 20;

/// Ends the enclosing function if an engine has settled the board.
macro_rules! settle {
    ($attempt:expr) => {
        if let Some(verdict) = $attempt {
            return Ok(verdict);
        }
    };
}

pub(crate) fn decide(
    remainder: &Remainder,
    backend: Backend,
    budget: &mut Budget,
) -> Result<Verdict, Stopped> {
    let empty = remainder.empty as u64;
    budget.spend(500 + u64::from(remainder.size) / 8)?;
    if empty == 0 {
        return Ok(Verdict::Solved(Vec::new()));
    }
    // Local search may use about as much work as listing the open squares would.
    let listing = 4 * empty * empty;
    let mut work = 1000 * empty;
    if remainder.empty >= FEWEST_FOR_REPAIR {
        settle!(try_repair(remainder, work, budget)?);
    }
    settle!(closed_line(remainder, budget)?.map(Verdict::Refuted));
    while 16 * work < listing {
        work *= 4;
        settle!(try_repair(remainder, work, budget)?);
    }
    if let Some(graph) = Graph::new(remainder, budget)? {
        return Listed::new(remainder, &graph, backend).decide(budget);
    }
    loop {
        work = work.saturating_mul(2);
        settle!(try_repair(remainder, work, budget)?);
        settle!(budget.lend(work / 4, |budget| backtrack(remainder, budget))?);
    }
}

/// A heuristic's placement counts only once it has been checked.
fn verified(remainder: &Remainder, rows: Vec<u32>) -> Option<Verdict> {
    remainder.accepts(&rows).then_some(Verdict::Solved(rows))
}

fn try_repair(remainder: &Remainder, work: u64, budget: &mut Budget) -> Result<Option<Verdict>, Stopped> {
    let rows = budget.lend(work, |budget| repair(remainder, work, budget))?;
    Ok(rows.and_then(|rows| verified(remainder, rows)))
}

/// The engines that work on a list of the open squares, and what they keep between turns.
struct Listed<'a> {
    remainder: &'a Remainder,
    graph: &'a Graph,
    backend: Backend,
    /// Set up on first use, and `None` inside if the board does not fit its table.
    fewest: Option<Option<Fewest>>,
    scaling: Option<Scaling>,
    dives: u64,
}

impl<'a> Listed<'a> {
    fn new(remainder: &'a Remainder, graph: &'a Graph, backend: Backend) -> Self {
        Self { remainder, graph, backend, fewest: None, scaling: None, dives: 0 }
    }

    fn decide(mut self, budget: &mut Budget) -> Result<Verdict, Stopped> {
        let (empty, candidates) = (self.graph.empty as u64, self.graph.candidates.len() as u64);
        let first_work = (500 * candidates).max(100_000);
        let mut work = first_work;
        // Where several squares want each diagonal, a matching says little.
        let crowded = candidates > 2 * self.graph.diagonals.len() as u64;
        let sparse = candidates <= 16 * empty;
        loop {
            if sparse {
                settle!(self.exact(work, budget)?);
            }
            let has_table = matches!(self.fewest, Some(Some(_)));
            if empty > 32 {
                let share = if crowded || has_table { work / 64 } else { work };
                settle!(budget.lend(share, |budget| Matching::new(self.graph, work).search(budget))?);
            }
            settle!(self.fractional(if sparse && has_table { work / 64 } else { work }, budget)?);
            // A dense board's table is large, and seldom needed.
            if !sparse && work >= 8 * first_work {
                settle!(self.exact(work / 4, budget)?);
            }
            work = work.saturating_mul(2);
        }
    }

    fn exact(&mut self, work: u64, budget: &mut Budget) -> Result<Option<Verdict>, Stopped> {
        let graph = self.graph;
        let build = || {
            Table::new(graph.empty, &graph.candidates, graph.line_count())
                .map(|table| Fewest::new(table, self.backend))
        };
        let Some(fewest) = self.fewest.get_or_insert_with(build) else {
            return Ok(None);
        };
        Ok(budget.lend(work, |budget| fewest.search(budget))?.map(|found| match found {
            Some(candidates) => Verdict::Solved(graph.rows_of(candidates)),
            None => Verdict::Refuted(Proof::Search),
        }))
    }

    /// Looks for weights, and then for a completion that follows the fractional queens.
    fn fractional(&mut self, work: u64, budget: &mut Budget) -> Result<Option<Verdict>, Stopped> {
        let (graph, backend) = (self.graph, self.backend);
        let scaling = self.scaling.get_or_insert_with(|| Scaling::new(graph));
        // Near the edge, where dives are hopeless, a proof can take thousands of sweeps.
        let share = if is_promising(scaling, graph.empty) { work / 4 } else { work / 2 };
        if let Some(Some(weights)) = budget.lend(share, |budget| scaling.refute(graph, budget))? {
            return Ok(Some(Verdict::Refuted(Proof::Weights(weights))));
        }
        // A dive cannot be cut short and resumed, so it waits for a turn that can pay for one.
        if work < 400 * graph.candidates.len() as u64 || !is_promising(scaling, graph.empty) {
            return Ok(None);
        }
        let root = Arc::new(scaling.clone());
        let queens = graph.empty;
        let found = budget.lend(work, |budget| {
            loop {
                // Each attempt holds a copy of the list, so large boards make one at a time.
                let team =
                    (1 + self.dives / 2).min(32).min(1 + (1 << 22) / (graph.candidates.len() as u64 + 1));
                let attempts = (self.dives..self.dives + team)
                    .map(|seed| (seed, Budget::unlimited(&budget.watch), None))
                    .collect();
                self.dives += team;
                let root = Arc::clone(&root);
                let mut attempts = crew::run_until(attempts, move |(seed, budget, found)| {
                    *found = dive(&root, queens, ENDGAME, *seed, backend, budget).ok().flatten();
                    found.is_some()
                });
                let affordable =
                    budget.spend(attempts.iter().map(|(_, budget, _)| 1000 + budget.spent()).sum());
                if let Some((_, _, Some(candidates))) = attempts.pop() {
                    return Ok(candidates);
                }
                affordable?;
            }
        })?;
        Ok(found.and_then(|candidates| verified(self.remainder, graph.rows_of(candidates))))
    }
}
