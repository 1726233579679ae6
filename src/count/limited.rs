//! Counts up to a limit, by listing or by a full count, whichever turns out quicker.
//!
//! It starts by listing, and switches to a full count once the rate of listing predicts that to be quicker.

use super::plan::{self, Plan};
use super::{MAX_EMPTY_COLUMNS, Scheme, scheduler};
use crate::board::Board;
use crate::runtime::{Budget, Stopped, Watch};
use crate::solve::Solver;
use crate::solve::large::Position;
use crate::solve::list::Guided;

/// Listing may use at least 1/16 of a full count's estimated work before its rate is judged.
const TRIAL: f64 = 16.0;
/// Estimating a join's cost takes time, so it is done only once listing is predicted to take more work than this.
const WORTH_A_PLAN: f64 = 1e7;

/// A search's estimated cost is divided by this: unlike a join, it finds completions from its first unit, and
/// stops at the limit.
const SEARCH_STOPS_EARLY: f64 = 16.0;

impl Solver {
    pub(super) fn count_or_list(&self, board: &Board, limit: u128, watch: &Watch) -> Result<u128, Stopped> {
        let Ok(position) = Position::new(board, self.backend) else {
            return Ok(0);
        };
        let can_count = position.remainder().empty <= MAX_EMPTY_COLUMNS;
        let mut full_cost = if can_count {
            plan::search_cost_in_all(position.remainder()) / SEARCH_STOPS_EARLY
        } else {
            f64::INFINITY
        };
        let mut plan: Option<Option<Plan>> = None;
        let (mut search, mut budget) = (Guided::new(position, false, self.backend), Budget::unlimited(watch));
        for found in 0..limit {
            // Checking the rate costs more than finding a completion, so after the first 16 it is checked every 256.
            if found < 16 || found.is_multiple_of(256) {
                let (part, next) = (
                    found as f64 / limit as f64,
                    (found + if found < 15 { 1 } else { 256 }) as f64 / limit as f64,
                );
                if can_count && plan.is_none() && budget.spent() as f64 > WORTH_A_PLAN * part.max(1.0 / TRIAL)
                {
                    let made = plan.insert(self.plan_by(board, None, watch).ok());
                    full_cost =
                        made.as_ref().map_or(f64::INFINITY, |plan| plan.join_cost().unwrap_or(full_cost));
                }
                budget.allow((full_cost * next.clamp(1.0 / TRIAL, 1.0)) as u64);
            }
            match search.find(&mut budget) {
                Ok(true) => {}
                Ok(false) => return Ok(found),
                Err(stopped) => {
                    let watch = &budget.rest()?;
                    // If the join does not fit in memory, count by search, which needs next to none.
                    let plan = plan.unwrap_or_else(|| self.plan_by(board, None, watch).ok());
                    let plan = plan.map(|plan| plan.within(watch));
                    let plan = plan.or_else(|| self.plan_by(board, Some(Scheme::Prefix1), watch).ok());
                    return scheduler::count_up_to(&plan.ok_or(stopped)?, limit);
                }
            }
        }
        Ok(limit)
    }
}
