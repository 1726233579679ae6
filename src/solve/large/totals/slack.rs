//! The exact check of a node: Lagrangian bounding and reduced-cost fixing, in integers. Floating point only
//! proposes weights, and nothing is refuted or closed anywhere else.
//!
//! Give each line and total any integer weight, but no diagonal a negative one. A completion meets each
//! target, and uses a diagonal at most once, so the costs of its queens add up to at most the *slack*: the
//! sum of weight times target. With no cost below 0, a negative slack refutes the node, and a square that
//! costs more than the slack is closed.

use super::fractions::Unknowns;

/// The largest weight of the finest rounding: about what an `f32` resolves. A cost, which sums 3 lines and up to 32
/// totals, then fits an `i32`.
const FINEST: f32 = (1 << 22) as f32;

#[derive(Clone, Default)]
pub(super) struct Slack {
    /// The integer weight of each unknown.
    pub weights: Vec<i32>,
    /// The cost of each open square.
    costs: Vec<i32>,
    slack: i64,
    least: Vec<i32>,
}

impl Slack {
    pub fn refutes(&mut self, unknowns: &Unknowns, proposed: &[f32]) -> bool {
        self.refutes_at_scale(unknowns, proposed, FINEST)
    }

    /// Whether no completion has a queen on this open square.
    pub fn closes(&self, square: usize) -> bool {
        i64::from(self.costs[square]) > self.slack
    }

    /// Whether the weights refute the node, once rounded so that the largest is `scale`. Each line's weight is
    /// first lowered by the least cost among its squares, which leaves no cost below 0.
    pub fn refutes_at_scale(&mut self, unknowns: &Unknowns, proposed: &[f32], scale: f32) -> bool {
        let Self { weights, costs, least, .. } = self;
        let largest = proposed
            .iter()
            .fold(1.0, |largest: f32, weight| if weight.abs() > largest { weight.abs() } else { largest });
        weights.clear();
        weights
            .extend(proposed.iter().map(|weight| (weight * (scale / largest)).clamp(-scale, scale) as i32));
        weights[..unknowns.diagonals].iter_mut().for_each(|weight| *weight = (*weight).max(0));
        unknowns.costs(weights, costs);

        // A diagonal's weight cannot fall below 0. Padding has no square, and its weight stays as it is.
        least.clear();
        least.extend_from_slice(&weights[..unknowns.diagonals]);
        least.extend(
            unknowns.targets[unknowns.diagonals..unknowns.first_total].iter().map(|&real| real * i32::MAX),
        );
        for (column, bounds) in (unknowns.diagonals..).zip(unknowns.columns.windows(2)) {
            least[column] = costs[bounds[0]..bounds[1]].iter().copied().min().unwrap_or(0);
            weights[column] = 0;
        }
        for family in 0..4 {
            for (cost, lines) in costs.iter_mut().zip(&unknowns.squares) {
                *cost -= least[usize::from(lines[family])];
                if let Some(&next) = lines.get(family + 1) {
                    least[usize::from(next)] = least[usize::from(next)].min(*cost);
                }
            }
        }
        weights.iter_mut().zip(least).for_each(|(weight, least)| *weight -= *least);
        debug_assert!(costs.iter().chain(&weights[..unknowns.diagonals]).all(|&number| number >= 0));
        self.slack = weights
            .iter()
            .zip(&unknowns.targets)
            .map(|(&weight, &target)| i64::from(weight) * i64::from(target))
            .sum();
        self.slack < 0
    }
}
