//! Fractional queens, by Sinkhorn scaling (iterative proportional fitting), with caps for the diagonals.
//!
//! Each line has a factor, and each open square holds the product of its four. A sweep rescales the
//! columns and the rows to hold one queen each, and the diagonals to hold at most one. If that can
//! be done, the shares show where whole queens are likely to fit. If it cannot, the factors diverge,
//! and their logarithms become a [`Weights`](crate::Weights) proof.
//!
//! Floating point only proposes: proofs are completed and checked in integers. All arithmetic here
//! gives the same bits on every CPU, which is why the logarithm is `libm`'s.

use std::ops::Range;
use std::sync::Arc;

use super::{Candidate, Graph};
use crate::board::Diagonal;
use crate::proof::Proof;
use crate::runtime::{Budget, Stopped};

/// Keeps products within the range of `f64`, and clear of slow subnormal numbers.
const TINY: f64 = 1e-100;
/// The most that one sweep multiplies a line's factor by. A line with almost no share would otherwise overflow it.
const LARGEST_STEP: f64 = 1e6;
/// At most this many sweeps run between two renormalisations.
const MAX_SWEEPS: u32 = 8;
/// The work of a sweep for each candidate and line: one addition in each of four passes.
const SWEEP_WORK: u64 = 4;
/// The entropy for each empty column below which dives almost never succeed: whole queens need more room than
/// fractions.
const LEAST_ENTROPY: f64 = 0.5;

/// How many queens a line takes. It may stand for a run of a board's lines.
#[derive(Clone, Copy)]
pub(crate) struct Quota {
    pub queens: u32,
    /// Whether the line needs exactly `queens`. Otherwise that is an upper limit, as on any diagonal.
    pub is_exact: bool,
}

#[derive(Clone)]
pub(crate) struct Scaling {
    quotas: Arc<[Quota]>,
    pub candidates: Vec<Candidate>,
    pub shares: Vec<f64>,
    /// The numbers of the columns, the rows, the sum diagonals and the difference diagonals.
    families: [Range<usize>; 4],
    /// The logarithm of each line's factor.
    logs: Vec<f64>,
    /// For each line that is not exact, how much its factor may still grow before it reaches 1.
    room: Vec<f64>,
    /// For each line, whether a placed queen uses it.
    taken: Vec<bool>,
    /// Whether the last sweep found each empty column and row an open square.
    alive: bool,
    /// The largest relative error of an exact line in the last sweep.
    error: f64,
}

impl Scaling {
    /// With an error below this, the shares are a fractional completion, so no proof exists.
    const SETTLED: f64 = 1e-7;

    pub fn new(graph: &Graph) -> Self {
        let sums = graph.diagonals.partition_point(|diagonal| matches!(diagonal, Diagonal::Sum(_)));
        let quota = |line| Quota { queens: 1, is_exact: graph.is_needed.get(line) == Some(&true) };
        let starts = [graph.empty, graph.straight(), graph.straight() + sums];
        Self::with_quotas(&graph.candidates, starts, (0..graph.line_count()).map(quota).collect())
    }

    /// `starts` are the numbers of the first row, sum and difference.
    pub fn with_quotas(candidates: &[Candidate], starts: [usize; 3], quotas: Arc<[Quota]>) -> Self {
        let ([rows, sums, differences], lines) = (starts, quotas.len());
        // The list is interleaved so that neighbours share no line. Otherwise each addition would wait for the one
        // before.
        let stride = (candidates.len() / 8).max(1) | 1;
        Self {
            quotas,
            candidates: (0..stride)
                .flat_map(|start| candidates.iter().skip(start).step_by(stride))
                .copied()
                .collect(),
            shares: vec![1.0; candidates.len()],
            families: [0..rows, rows..sums, sums..differences, differences..lines],
            logs: vec![0.0; lines],
            room: vec![1.0; lines],
            taken: vec![false; lines],
            alive: true,
            error: 1.0,
        }
    }

    pub fn line_count(&self) -> usize {
        self.logs.len()
    }

    /// Makes up to `sweeps` sweeps. If the budget stops it early, the sweeps already made are kept.
    pub fn relax(&mut self, sweeps: u32, budget: &mut Budget) -> Result<(), Stopped> {
        let lines = self.logs.len();
        let (mut steps, mut sums, mut growth) = (vec![1.0; lines], vec![0.0; lines], vec![1.0; lines]);
        debug_assert!(sweeps <= MAX_SWEEPS);
        let finished = (0..sweeps).try_for_each(|_| {
            self.pass::<3, 0>(&mut steps, &mut sums, &mut growth);
            self.pass::<0, 1>(&mut steps, &mut sums, &mut growth);
            self.pass::<1, 2>(&mut steps, &mut sums, &mut growth);
            self.pass::<2, 3>(&mut steps, &mut sums, &mut growth);
            budget.visit(1, SWEEP_WORK * (self.candidates.len() + lines) as u64);
            budget.check()
        });
        for (share, candidate) in self.shares.iter_mut().zip(&self.candidates) {
            *share = (*share * steps[candidate[3] as usize]).max(TINY);
        }
        for (log, growth) in self.logs.iter_mut().zip(growth).filter(|&(_, growth)| growth != 1.0) {
            *log += libm::log(growth);
        }
        finished
    }

    /// Applies the steps of family `LAST` to the shares, and works out those of family `NEXT`.
    fn pass<const LAST: usize, const NEXT: usize>(
        &mut self,
        steps: &mut [f64],
        sums: &mut [f64],
        growth: &mut [f64],
    ) {
        for (share, candidate) in self.shares.iter_mut().zip(&self.candidates) {
            *share *= steps[candidate[LAST] as usize];
            sums[candidate[NEXT] as usize] += *share;
        }
        if NEXT == 0 {
            self.error = 0.0;
        }
        for line in self.families[NEXT].clone() {
            let Quota { queens, is_exact } = self.quotas[line];
            let sum = std::mem::take(&mut sums[line]);
            if sum == 0.0 {
                self.alive &= !is_exact || self.taken[line];
                if !is_exact {
                    (self.logs[line], growth[line]) = (0.0, 1.0);
                }
                continue;
            }
            let mut step = (f64::from(queens) / sum).min(LARGEST_STEP);
            if is_exact {
                self.error = self.error.max((1.0 / step - 1.0).abs());
            } else {
                step = step.min(self.room[line]);
                self.room[line] = (self.room[line] / step).min(1.0 / TINY);
            }
            steps[line] = step;
            growth[line] *= step;
        }
    }

    /// An upper bound on the entropy of any fractional completion. Below 0 there is none, rounding aside.
    fn entropy(&self) -> f64 {
        -self.logs.iter().sum::<f64>()
    }

    /// Whether the entropy leaves room for `queens` whole queens.
    pub fn is_promising(&self, queens: usize) -> bool {
        self.alive && self.entropy() > LEAST_ENTROPY * queens as f64
    }

    pub fn is_open(&self, candidate: Candidate) -> bool {
        candidate.iter().all(|&line| !self.taken[line as usize])
    }

    /// Places a queen. [`Self::prune`] must follow before the next sweep.
    pub fn place(&mut self, candidate: Candidate) {
        for line in candidate {
            (self.taken[line as usize], self.logs[line as usize]) = (true, 0.0);
        }
    }

    /// Drops the squares that placed queens attack.
    pub fn prune(&mut self) {
        let mut kept = 0;
        for i in 0..self.candidates.len() {
            (self.candidates[kept], self.shares[kept]) = (self.candidates[i], self.shares[i]);
            kept += usize::from(self.is_open(self.candidates[i]));
        }
        self.candidates.truncate(kept);
        self.shares.truncate(kept);
    }

    pub fn ban(&mut self, index: usize) {
        self.candidates.swap_remove(index);
        self.shares.swap_remove(index);
    }

    /// A weight for each line that refutes these candidates, if the factors suggest any. The coarsest rounding
    /// that works is the easiest to read.
    fn proof(&self, candidates: &[Candidate]) -> Option<Vec<i64>> {
        let finest = self.rounded_proof(candidates, f64::from(1 << 20))?;
        let largest = self.logs.iter().fold(1.0, |largest: f64, log| largest.max(log.abs()));
        let coarse =
            [16.0, 128.0, 1024.0].iter().find_map(|levels| self.rounded_proof(candidates, levels / largest));
        coarse.or(Some(finest))
    }

    fn rounded_proof(&self, candidates: &[Candidate], scale: f64) -> Option<Vec<i64>> {
        let straight = self.families[1].end;
        // Below 2^36 each, so that no sum of a square's can overflow.
        let round = |log: f64| (log * scale).round().clamp(-6e10, 6e10) as i64;
        let mut weights: Vec<i64> = self.logs.iter().map(|&log| round(log)).collect();
        weights[straight..].iter_mut().for_each(|weight| *weight = (-*weight).max(0));
        // Each row, and then each column, takes the largest weight that its squares allow.
        for side in [1, 0] {
            for line in self.families[side].clone() {
                weights[line] = if self.quotas[line].is_exact { 1 << 38 } else { 0 };
            }
            for candidate in candidates {
                let lines = candidate.map(|line| line as usize);
                let allowed = weights[lines[2]] + weights[lines[3]] - weights[lines[1 - side]];
                weights[lines[side]] = weights[lines[side]].min(allowed);
            }
        }
        let total = |lines: Range<usize>| -> i128 {
            lines.map(|line| i128::from(weights[line]) * i128::from(self.quotas[line].queens)).sum()
        };
        (total(0..straight) > total(straight..weights.len())).then_some(weights)
    }

    /// Sweeps until it has a weight for each line that refutes the candidates that it began with, or `None`
    /// once every quota is met within the `tolerance`.
    pub fn refute(
        &mut self,
        candidates: &[Candidate],
        tolerance: f64,
        budget: &mut Budget,
    ) -> Result<Option<Vec<i64>>, Stopped> {
        while self.error > tolerance {
            self.relax(MAX_SWEEPS, budget)?;
            if let Some(proof) = self.proof(candidates) {
                return Ok(Some(proof));
            }
        }
        Ok(None)
    }

    /// Like [`Self::refute`], for the graph that it was made from.
    pub fn refute_graph(&mut self, graph: &Graph, budget: &mut Budget) -> Result<Option<Proof>, Stopped> {
        let weights = self.refute(&graph.candidates, Self::SETTLED, budget)?;
        Ok(weights.map(|weights| Proof::Weights(graph.weights(weights.into_iter().enumerate()))))
    }
}

#[cfg(test)]
mod tests {
    use super::{SWEEP_WORK, Scaling};
    use crate::model::{Graph, Remainder};
    use crate::runtime::{Budget, Stopped, Watch};
    use crate::support::boards::Boards;

    #[test]
    fn an_interrupted_relaxation_leaves_each_share_the_product_of_its_factors() {
        let unlimited = || Budget::unlimited(&Watch::default());
        let remainder = Remainder::new(&Boards::seeded(1).crowded(40, 8, 16).board()).unwrap();
        let graph = Graph::new(&remainder, usize::MAX, &mut unlimited()).unwrap().unwrap();
        let (mut stopped, mut whole) = (Scaling::new(&graph), Scaling::new(&graph));
        let three_sweeps = 3 * SWEEP_WORK * (graph.candidates.len() + graph.line_count()) as u64;
        assert_eq!(stopped.relax(8, &mut Budget::new(three_sweeps, &Watch::default())), Err(Stopped::WORK));
        whole.relax(3, &mut unlimited()).unwrap();
        assert!(stopped.shares == whole.shares && stopped.logs == whole.logs);
        for (share, lines) in stopped.shares.iter().zip(&stopped.candidates) {
            let log: f64 = lines.iter().map(|&line| stopped.logs[line as usize]).sum();
            assert!((share.ln() - log).abs() < 1e-9, "{lines:?}");
        }
    }
}
