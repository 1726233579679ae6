//! Fractional queens, by iterative scaling (Sinkhorn's method, with caps for the diagonals).
//!
//! Each line has a factor, and each open square holds the product of its four. A sweep rescales the
//! columns and the rows to hold one queen each, and the diagonals to hold at most one. If that can
//! be done, the shares show where whole queens are likely to fit. If it cannot, the factors diverge,
//! and their logarithms become a [`Weights`] proof.
//!
//! Floating point only proposes: proofs are completed and checked in integers. All arithmetic here
//! gives the same bits on every CPU, which is why the logarithm is `libm`'s.

use std::ops::Range;

use super::{Candidate, Graph};
use crate::board::Diagonal;
use crate::proof::Weights;
use crate::runtime::{Budget, Stopped};

/// Keeps products within the range of `f64`, and clear of slow subnormal numbers.
const TINY: f64 = 1e-100;
/// A line with almost no share would otherwise multiply it past that range in a few sweeps.
const LARGEST_STEP: f64 = 1e6;
/// At most this many sweeps run between two renormalisations.
const MAX_SWEEPS: u32 = 8;
/// Shares whose rows are this near to one queen each are a fractional completion, so no proof exists.
const SETTLED: f64 = 1e-7;
/// The work of a sweep for each candidate and line: one addition in each of four passes.
const SWEEP_WORK: u64 = 4;
/// Whole queens need more room than fractions do. With less entropy a column, dives all but never succeed.
const LEAST_ENTROPY: f64 = 0.5;

#[derive(Clone)]
pub(crate) struct Scaling {
    pub candidates: Vec<Candidate>,
    pub shares: Vec<f64>,
    /// The numbers of the columns, the rows, the sum diagonals and the difference diagonals.
    families: [Range<usize>; 4],
    /// The logarithm of each line's factor.
    logs: Vec<f64>,
    /// For each diagonal, how much its factor may still grow before it reaches 1.
    room: Vec<f64>,
    /// For each line, whether a placed queen uses it.
    taken: Vec<bool>,
    /// Whether the last sweep found each empty column and row an open square.
    alive: bool,
    /// How far the last sweep found the worst row from holding one queen.
    error: f64,
}

impl Scaling {
    pub fn new(graph: &Graph) -> Self {
        let (empty, lines) = (graph.empty, graph.line_count());
        let differences =
            2 * empty + graph.diagonals.partition_point(|diagonal| matches!(diagonal, Diagonal::Sum(_)));
        // Neighbours in the list should share no line, or each addition would wait for the last.
        let stride = (graph.candidates.len() / 8).max(1) | 1;
        let candidates = (0..stride)
            .flat_map(|start| graph.candidates.iter().skip(start).step_by(stride))
            .copied()
            .collect();
        Self {
            candidates,
            shares: vec![1.0; graph.candidates.len()],
            families: [0..empty, empty..2 * empty, 2 * empty..differences, differences..lines],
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

    pub fn relax(&mut self, sweeps: u32, budget: &mut Budget) -> Result<(), Stopped> {
        let lines = self.logs.len();
        let (mut steps, mut sums, mut growth) = (vec![1.0; lines], vec![0.0; lines], vec![1.0; lines]);
        debug_assert!(sweeps <= MAX_SWEEPS);
        for _ in 0..sweeps {
            budget.visit(1, SWEEP_WORK * (self.candidates.len() + lines) as u64);
            budget.check()?;
            self.pass::<3, 0>(&mut steps, &mut sums, &mut growth);
            self.pass::<0, 1>(&mut steps, &mut sums, &mut growth);
            self.pass::<1, 2>(&mut steps, &mut sums, &mut growth);
            self.pass::<2, 3>(&mut steps, &mut sums, &mut growth);
        }
        for (share, candidate) in self.shares.iter_mut().zip(&self.candidates) {
            *share = (*share * steps[candidate[3] as usize]).max(TINY);
        }
        for (log, growth) in self.logs.iter_mut().zip(growth).filter(|&(_, growth)| growth != 1.0) {
            *log += libm::log(growth);
        }
        Ok(())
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
        if NEXT == 1 {
            self.error = 0.0;
        }
        for line in self.families[NEXT].clone() {
            let sum = std::mem::take(&mut sums[line]);
            if sum == 0.0 {
                self.alive &= NEXT >= 2 || self.taken[line];
                if NEXT >= 2 {
                    (self.logs[line], growth[line]) = (0.0, 1.0);
                }
                continue;
            }
            let mut step = (1.0 / sum).min(LARGEST_STEP);
            if NEXT >= 2 {
                step = step.min(self.room[line]);
                self.room[line] = (self.room[line] / step).min(1.0 / TINY);
            } else if NEXT == 1 {
                self.error = self.error.max((sum - 1.0).abs());
            }
            steps[line] = step;
            growth[line] *= step;
        }
    }

    /// An upper bound on the entropy of any fractional completion. Below 0 there is none, rounding aside.
    fn entropy(&self) -> f64 {
        -self.logs.iter().sum::<f64>()
    }

    /// Whether there seems to be room for so many whole queens.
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

    /// Integer weights that refute `graph`, if the factors suggest any. The coarsest rounding that
    /// works is the easiest to read.
    pub fn proof(&self, graph: &Graph) -> Option<Weights> {
        let finest = self.rounded_proof(graph, f64::from(1 << 20))?;
        let largest = self.logs.iter().fold(1.0, |largest: f64, log| largest.max(log.abs()));
        let coarse =
            [16.0, 128.0, 1024.0].iter().find_map(|levels| self.rounded_proof(graph, levels / largest));
        coarse.or(Some(finest))
    }

    fn rounded_proof(&self, graph: &Graph, scale: f64) -> Option<Weights> {
        let empty = graph.empty;
        // Below 2^36 each, so that no sum over fewer than 2^26 lines can overflow.
        let round = |log: f64| (log * scale).round().clamp(-6e10, 6e10) as i64;
        let mut weights: Vec<i64> = self.logs.iter().map(|&log| round(log)).collect();
        weights[2 * empty..].iter_mut().for_each(|weight| *weight = (-*weight).max(0));
        // Each row, and then each column, takes the largest weight that its squares allow.
        for side in [1, 0] {
            weights[self.families[side].clone()].fill(1 << 38);
            for candidate in &graph.candidates {
                let lines = candidate.map(|line| line as usize);
                let allowed = weights[lines[2]] + weights[lines[3]] - weights[lines[1 - side]];
                weights[lines[side]] = weights[lines[side]].min(allowed);
            }
        }
        let (straight, diagonal) = weights.split_at(2 * empty);
        (straight.iter().sum::<i64>() > diagonal.iter().sum())
            .then(|| graph.weights(weights.into_iter().enumerate()))
    }

    /// Sweeps until it has a proof, or `None` once the shares have settled into a fractional completion.
    pub fn refute(&mut self, graph: &Graph, budget: &mut Budget) -> Result<Option<Weights>, Stopped> {
        while self.error > SETTLED {
            self.relax(MAX_SWEEPS, budget)?;
            if let Some(proof) = self.proof(graph) {
                return Ok(Some(proof));
            }
        }
        Ok(None)
    }
}
