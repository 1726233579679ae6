//! The fractional completion of greatest entropy, by Newton's method on the weights.
//!
//! Each line and total has a weight, and each open square the share exp(-its weights), scaled so that its
//! column holds one queen. The weights that are sought minimise
//!
//! ```text
//!     sum over columns of log(that scale's inverse) + sum of weight * target + sum over diagonals of exp(-weight)
//! ```
//!
//! where the last term is the part of a diagonal that stays vacant. The gradient is each line's target less
//! its load, and the Hessian has the share that each two lines have in common. If there is no fractional
//! completion there is no minimum, and the weights run off along a proof of that.

use super::factor::{Eight, Factor};
use super::node::{Geometry, Node};
use super::slack::Slack;
use crate::runtime::{Budget, Stopped};
use crate::simd::{Backend, vectorized};

/// Levenberg-Marquardt damping, which keeps a step finite where lines depend on each other. It is about the
/// factor's rounding error: ten times more takes a third more steps.
const DAMPING: f32 = 1e-6;
/// Armijo's condition: a step must achieve this fraction of its predicted gain.
const ENOUGH_GAIN: f64 = 0.1;
/// The most that one step moves a weight, which keeps the costs within what an `f32` resolves.
const LONGEST_STEP: f32 = 300.0;
/// The line search multiplies a failed step by 0.4, up to 16 times. By then the step is lost in the rounding.
const SHORTENING: f32 = 0.4;
const MOST_SHORTENINGS: u32 = 16;
/// Newton's method does not converge where fractions only just fit or fail, so it stops here and leaves that to
/// branching.
const MOST_STEPS: u32 = 30;
/// The work of a step for each open square, besides the factor: the Hessian, the shares and the slack.
pub(super) const STEP_WORK: u64 = 40;
/// The weights are settled again if over 5% of the squares were closed, or if those held 0.01 of a queen.
const MANY_CLOSED: f32 = 0.05;
const MUCH_SHARE: f32 = 0.01;

#[derive(Clone, Copy)]
pub(super) struct Precision {
    /// The weights are settled once a step would gain less.
    little_gain: f64,
    /// A step that would gain less is not tried as a proof.
    least_gain_of_a_proof: f64,
}

impl Precision {
    /// Enough to branch by, since the means are corrected for the step not taken. A proof that is missed
    /// turns up a node later.
    pub const ROUGH: Self = Self { little_gain: 0.2, least_gain_of_a_proof: 1.0 };
    /// For long chains of loose totals, whose means must be known to a few hundredths.
    pub const CLOSE: Self = Self { little_gain: 0.004, ..Self::ROUGH };
    /// As precise as an `f32` allows.
    pub const FINE: Self = Self { little_gain: 1e-4, least_gain_of_a_proof: 0.0 };
}

/// For each byte, its bits as numbers.
pub(super) static BITS: [Eight; 256] = {
    let mut bits = [[0.0; 8]; 256];
    let mut i = 0;
    while i < 8 * 256 {
        bits[i / 8][i % 8] = ((i / 8) >> (i % 8) & 1) as f32;
        i += 1;
    }
    bits
};

/// A node's lines and totals as the *unknowns* of Newton's method, in the order of the [`Factor`].
#[derive(Clone, Default)]
pub(super) struct Unknowns {
    /// The unknowns of each open square's column, row, sum and difference.
    pub squares: Vec<[u16; 4]>,
    /// Each open square's totals.
    pub totals: Vec<u32>,
    /// Where each column's squares start, and where the last ends.
    pub columns: Vec<usize>,
    /// The index in [`Node::weights`] of each unknown. Padding has none.
    pub lines: Vec<Option<u16>>,
    /// How many queens each unknown needs, or for a diagonal can take.
    pub targets: Vec<i32>,
    /// The diagonals come first, and the totals last.
    pub diagonals: usize,
    pub first_total: usize,
    pub total_count: usize,
    parts: [usize; 5],
    of_line: Vec<u16>,
}

impl Unknowns {
    fn number(&mut self, node: &Node, geometry: &Geometry, degrees: &[u16]) {
        self.lines.clear();
        self.of_line.resize(degrees.len(), 0);
        for (part, (family, colour)) in [(2, 0), (3, 0), (2, 1), (3, 1)].into_iter().enumerate() {
            let lines = geometry
                .family(family)
                .filter(|&line| degrees[line] > 0 && geometry.coordinates[line] & 1 == colour);
            self.parts[part] = self.add_panels(lines);
        }
        self.diagonals = self.lines.len();
        self.parts[4] = self.add_panels((0..2 * geometry.empty).filter(|&line| degrees[line] > 0));
        (self.first_total, self.total_count) = (self.lines.len(), node.targets.len());
        self.targets.clear();
        self.targets.extend(
            self.lines.iter().map(|line| i32::from(line.is_some())).chain(node.targets.iter().copied()),
        );
        self.parts[4] += self.add_panels(degrees.len()..node.weights.len());
        self.targets.resize(self.lines.len(), 0);

        self.squares.clear();
        self.squares
            .extend(node.open.iter().map(|square| square.lines.map(|line| self.of_line[usize::from(line)])));
        self.totals.clear();
        self.totals.extend(node.open.iter().map(|square| square.totals));
        self.columns.clear();
        self.columns.push(0);
        let mut end = 0;
        for &degree in degrees[..geometry.empty].iter().filter(|&&degree| degree > 0) {
            end += usize::from(degree);
            self.columns.push(end);
        }
    }

    fn add_panels(&mut self, lines: impl Iterator<Item = usize>) -> usize {
        let before = self.lines.len();
        for line in lines {
            if let Some(unknown) = self.of_line.get_mut(line) {
                *unknown = self.lines.len() as u16;
            }
            self.lines.push(Some(line as u16));
        }
        self.lines.resize(self.lines.len().next_multiple_of(8), None);
        (self.lines.len() - before) / 8
    }

    /// Each square's *cost*: the sum of the weights of its row, its diagonals and its totals.
    #[inline(always)]
    pub fn costs<T: Copy + Default + std::ops::Add<Output = T>>(&self, weights: &[T], costs: &mut Vec<T>) {
        costs.clear();
        costs.extend(self.squares.iter().map(|lines| {
            weights[usize::from(lines[1])] + weights[usize::from(lines[2])] + weights[usize::from(lines[3])]
        }));
        for (bit, &weight) in weights[self.first_total..][..self.total_count].iter().enumerate() {
            for (cost, totals) in costs.iter_mut().zip(&self.totals) {
                *cost = *cost + if totals >> bit & 1 != 0 { weight } else { T::default() };
            }
        }
    }
}

/// One thread's buffers. After [`Self::settle`] they describe that node.
#[derive(Clone)]
pub(super) struct Fractions {
    pub backend: Backend,
    pub unknowns: Unknowns,
    /// The share of each open square.
    pub shares: Vec<f32>,
    /// The vacant part of each diagonal.
    pub vacancies: Vec<f32>,
    pub factor: Factor,
    /// The integer weights last tried.
    pub slack: Slack,
    /// The shares as one more step would leave them. The factor is that of the shares themselves.
    pub means: Vec<f32>,
    /// The value of the objective: the entropy of the fractional completion and of its vacancies.
    entropy: f64,
    weights: Vec<f32>,
    trial: Vec<f32>,
    step: Vec<f32>,
    loads: Vec<f32>,
    sides: Vec<Eight>,
}

impl Fractions {
    pub fn new(backend: Backend) -> Self {
        let (unknowns, factor, slack, sides) = Default::default();
        let [shares, vacancies, weights, trial, step, loads] = Default::default();
        Self {
            backend,
            unknowns,
            shares,
            vacancies,
            factor,
            slack,
            weights,
            trial,
            step,
            loads,
            sides,
            means: Vec::new(),
            entropy: 0.0,
        }
    }

    /// Finds the node's weights. False if [`Self::slack`] proves that it has no completion.
    pub fn settle(
        &mut self,
        node: &mut Node,
        geometry: &Geometry,
        degrees: &[u16],
        precision: Precision,
        budget: &mut Budget,
    ) -> Result<bool, Stopped> {
        self.unknowns.number(node, geometry, degrees);
        self.weights.clear();
        self.weights.extend(
            self.unknowns.lines.iter().map(|line| line.map_or(0.0, |line| node.weights[usize::from(line)])),
        );
        self.trial.clone_from(&self.weights);
        self.entropy = self.evaluate_trial();
        for steps in 0.. {
            budget.watch.check()?;
            let gain = self.find_step();
            budget.charge(self.factor.work() + STEP_WORK * node.open.len() as u64);
            if gain < precision.little_gain || steps == MOST_STEPS {
                break;
            }
            // Where there is no fractional completion, the step itself is mostly the proof.
            let may_prove = gain > precision.least_gain_of_a_proof;
            if may_prove && self.slack.refutes(&self.unknowns, &self.step) {
                return Ok(false);
            }
            if !self.take_step(gain) {
                break;
            }
            if may_prove && self.slack.refutes(&self.unknowns, &self.weights) {
                return Ok(false);
            }
        }
        self.unknowns.costs(&self.step, &mut self.means);
        for ((mean, share), lines) in self.means.iter_mut().zip(&self.shares).zip(&self.unknowns.squares) {
            *mean = share * (1.0 - *mean - self.step[usize::from(lines[0])]);
        }
        for (line, &weight) in self.unknowns.lines.iter().zip(&self.weights) {
            line.inspect(|&line| node.weights[usize::from(line)] = weight);
        }
        Ok(!self.slack.refutes(&self.unknowns, &self.weights))
    }

    /// How many squares the slack closes, and whether that leaves the shares about as they are.
    pub fn closed(&self) -> (usize, bool) {
        let closed = (0..self.shares.len()).filter(|&square| self.slack.closes(square));
        let (count, share) =
            closed.fold((0, 0.0), |(count, share), square| (count + 1, share + self.shares[square]));
        (count, count as f32 <= MANY_CLOSED * self.shares.len() as f32 && share < MUCH_SHARE)
    }

    /// Bethe's estimate of the logarithm of the number of completions: the entropy, less what it counts too
    /// often where a square lies on four lines. `crowding` is close to -(1 - x) log(1 - x).
    pub fn promise(&self) -> f32 {
        let crowding: f32 =
            self.shares.iter().map(|&share| share * (1.0 - share * (0.5 + 0.5 * share * share))).sum();
        self.entropy as f32 - self.vacancies.iter().sum::<f32>() - 3.0 * crowding
    }

    /// Backtracking line search along the step. False if no length gains enough.
    fn take_step(&mut self, gain: f64) -> bool {
        let longest = self.step.iter().fold(0.0, |longest: f32, step| longest.max(step.abs()));
        let mut length = (LONGEST_STEP / longest).min(1.0);
        for _ in 0..MOST_SHORTENINGS {
            self.trial.clear();
            self.trial
                .extend(self.weights.iter().zip(&self.step).map(|(weight, step)| weight + length * step));
            let reached = self.evaluate_trial();
            if reached < self.entropy - ENOUGH_GAIN * f64::from(length) * gain {
                std::mem::swap(&mut self.weights, &mut self.trial);
                self.entropy = reached;
                return true;
            }
            length *= SHORTENING;
        }
        self.trial.clone_from(&self.weights);
        self.evaluate_trial();
        false
    }

    /// Works out the shares and vacancies of the trial weights, and returns the objective.
    fn evaluate_trial(&mut self) -> f64 {
        let Self { unknowns, shares, vacancies, trial, .. } = self;
        vectorized!(self.backend, _simd => {
            unknowns.costs(trial, shares);
            let mut value = 0.0;
            for column in unknowns.columns.windows(2) {
                let costs = &mut shares[column[0]..column[1]];
                let least = costs.iter().fold(f32::INFINITY, |least, &cost| if cost < least { cost } else { least });
                costs.iter_mut().for_each(|cost| *cost -= least);
                value -= f64::from(least);
            }
            shares.iter_mut().for_each(|cost| *cost = exp(-*cost));
            let mut product = 1.0;
            for column in unknowns.columns.windows(2) {
                let shares = &mut shares[column[0]..column[1]];
                let sum: f32 = shares.iter().sum();
                let inverse = 1.0 / sum;
                shares.iter_mut().for_each(|share| *share *= inverse);
                product *= f64::from(sum);
                if product > 1e200 {
                    value += libm::log(std::mem::replace(&mut product, 1.0));
                }
            }
            vacancies.clear();
            vacancies.extend_from_slice(&trial[..unknowns.diagonals]);
            vacancies.iter_mut().zip(&unknowns.targets).for_each(|(weight, &real)| *weight = real as f32 * exp(-*weight));
            let columns = unknowns.diagonals..unknowns.diagonals + unknowns.columns.len() - 1;
            trial[columns].fill(0.0);
            let owed = trial.iter().zip(&unknowns.targets).map(|(&weight, &target)| f64::from(weight) * f64::from(target));
            value + libm::log(product) + owed.sum::<f64>() + vacancies.iter().map(|&vacancy| f64::from(vacancy)).sum::<f64>()
        })
    }

    /// Factors the Hessian and finds Newton's step. Returns about twice what that would gain.
    fn find_step(&mut self) -> f64 {
        let Self { unknowns, shares, factor, loads, sides, .. } = self;
        factor.reset(unknowns.parts);
        loads.clear();
        loads.extend_from_slice(&self.vacancies);
        loads.resize(unknowns.lines.len(), 0.0);
        for (lines, &share) in unknowns.squares.iter().zip(shares.iter()) {
            let [column, row, sum, difference] = lines.map(usize::from);
            for (above, beside) in [
                (sum, difference),
                (sum, column),
                (sum, row),
                (difference, column),
                (difference, row),
                (column, row),
            ] {
                *factor.entry(above, beside) = share;
            }
            [row, sum, difference].into_iter().for_each(|line| loads[line] += share);
        }
        loads[unknowns.diagonals..][..unknowns.columns.len() - 1].fill(1.0);
        vectorized!(self.backend, _simd => add_totals(unknowns, shares, factor, loads));
        sides.clear();
        for (unknown, (&load, &target)) in loads.iter().zip(&unknowns.targets).enumerate() {
            *factor.entry(unknown, unknown) = load + DAMPING * load.max(1.0);
            sides.push([load - target as f32; 8]);
        }
        factor.factorise(self.backend);
        factor.whiten(self.backend, sides);
        let gain = sides.iter().map(|side| f64::from(side[0] * side[0])).sum();
        factor.unwhiten(self.backend, sides);
        self.step.clear();
        self.step.extend(sides.iter().map(|side| side[0]));
        gain
    }
}

/// Adds the totals' columns to the Hessian, and their loads.
#[inline(always)]
fn add_totals(unknowns: &Unknowns, shares: &[f32], factor: &mut Factor, loads: &mut [f32]) {
    let first_panel = unknowns.first_total / 8;
    for byte in 0..unknowns.total_count.div_ceil(8) {
        let panel = first_panel + byte;
        // Neighbouring squares mostly count towards the same totals, so their shares are summed before they are
        // added.
        let (mut run, mut run_share) = (0, 0.0);
        let end_run = |factor: &mut Factor, totals: u32, share: f32| {
            let bits = &BITS[usize::from(totals.to_le_bytes()[byte])];
            for total in crate::board::set_bits(totals.into()).take_while(|&total| total < 8 * byte + 8) {
                add_scaled(factor.row(unknowns.first_total + total, panel), share, bits);
            }
        };
        for ((lines, &totals), &share) in unknowns.squares.iter().zip(&unknowns.totals).zip(shares) {
            if totals != run {
                end_run(factor, std::mem::replace(&mut run, totals), std::mem::take(&mut run_share));
            }
            run_share += share;
            let bits = &BITS[usize::from(totals.to_le_bytes()[byte])];
            lines.iter().for_each(|&line| add_scaled(factor.row(line.into(), panel), share, bits));
        }
        end_run(factor, run, run_share);
    }
    for (total, load) in loads.iter_mut().enumerate().skip(unknowns.first_total) {
        *load = *factor.entry(total, total);
    }
}

#[inline(always)]
pub(super) fn add_scaled(sum: &mut Eight, scale: f32, vector: &Eight) {
    *sum = std::array::from_fn(|lane| sum[lane] + scale * vector[lane]);
}

/// The exponential to six digits, from additions and multiplications alone, so that it has the same bits
/// everywhere and vectorises. The range is cut so that no product of two results is subnormal, and slow.
#[inline(always)]
pub(super) fn exp(power: f32) -> f32 {
    const ROUNDER: f32 = (3 << 22) as f32;
    let twos = power.clamp(-20.0, 20.0) * std::f32::consts::LOG2_E;
    let rounded = twos + ROUNDER;
    let rest = (twos - (rounded - ROUNDER)) * std::f32::consts::LN_2;
    let series = [120.0, 24.0, 6.0, 2.0, 1.0, 1.0]
        .into_iter()
        .fold(1.0 / 720.0, |sum, factorial| sum * rest + 1.0 / factorial);
    f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23))
}
