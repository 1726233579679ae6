//! Where integers decide. Floating point only proposes weights; nothing is refuted or closed but here.
//!
//! Give each line and total any integer weight, but no diagonal a negative one. A completion meets each
//! target, and uses a diagonal at most once, so the costs of its queens add up to at most the *slack*: the
//! sum of weight times target. With no cost below 0, a negative slack refutes the node, and a square that
//! costs more than the slack is closed.

use super::fractions::Unknowns;

/// The largest weight of the finest rounding: about what an `f32` resolves. With three lines and 32 totals,
/// and what each line gives up, a cost stays inside an `i32`.
const FINEST: f32 = (1 << 22) as f32;

#[derive(Clone, Default)]
pub(super) struct Slack {
    /// Of each unknown.
    pub weights: Vec<i32>,
    /// Of each open square.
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

    /// Rounds the weights so that the largest is `scale`, and lets each line give up what all its squares
    /// can spare.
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

        // A diagonal can give up its weight and no more. Padding has no square, and gives up nothing.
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
