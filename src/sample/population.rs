//! Sequential Monte Carlo: a population of particles fills the board in stages. After each stage it is redrawn by weight
//! times outlook, and the last few columns are counted exactly. The product of the stages' mean weights is an unbiased
//! estimate of the count, however good or bad the outlook is.

use rand::RngExt;

use super::Rng;
use super::chain::Chain;
use super::particle::{Frame, Particle, Product, Scratch};
use crate::model::Remainder;
use crate::runtime::{Budget, Stopped};
use crate::simd::{Backend, vectorized};
use crate::solve::search::Search;
use crate::solve::small::vector_search::VectorSearch;

/// The particles of the first stage, in a population of scale 1. A board with few stages has twice as many.
const FIRST_PARTICLES: f64 = 8.0;
/// The last stage takes longer for each particle, and so has this share of what it would have.
const LAST_SHARE: f64 = 0.5;
/// No population is scaled up past this memory.
const MOST_BYTES: usize = 256 << 20;

/// A board that is scaled, and cut into stages.
pub(super) struct Start {
    pub frame: Frame,
    pub remainder: Remainder,
    root: Particle,
    /// For each stage, the columns that it fills and its number of particles.
    stages: Vec<(usize, f64)>,
    pub backend: Backend,
}

/// How many columns are counted exactly. On a wider board, they have fewer open squares.
pub(super) fn counted(size: usize) -> usize {
    11 + usize::from(size >= 40) + usize::from(size >= 80)
}

/// Late stages are cheap and hold most of the variance, so they get more particles.
fn stages(size: usize, mut empty: usize) -> Vec<(usize, f64)> {
    let counted = counted(size);
    let (mut stages, mut particles) = (Vec::new(), FIRST_PARTICLES * if empty <= 20 { 2.0 } else { 1.0 });
    loop {
        let (share, growth) = match empty {
            // A small board's sweeps are cheap enough for one after each queen.
            _ if size <= 40 => (0.0, 2.7),
            ..=30 => (0.14, 1.5),
            31..=100 => (0.2, 1.0),
            _ => (0.2, 0.5),
        };
        let queens = ((empty as f64 * share) as usize).max(1);
        if empty <= counted + queens {
            stages.push((empty.saturating_sub(counted), particles * LAST_SHARE));
            return stages;
        }
        stages.push((queens, particles));
        particles *= libm::pow(empty as f64 / (empty - queens) as f64, growth);
        empty -= queens;
    }
}

/// The work of one sweep, or of placing queens and a sweep.
fn work(frame: &Frame, empty: usize) -> u64 {
    (500 + frame.size * (empty + 8) / 2) as u64
}

impl Start {
    pub fn new(remainder: &Remainder, backend: Backend, budget: &mut Budget) -> Result<Self, Stopped> {
        let frame = Frame::new(remainder);
        let (mut root, scratch) = (Particle::new(&frame, remainder), &mut Scratch::new(&frame));
        for _ in 0..frame.guide.sweeps {
            budget.spend(work(&frame, remainder.empty))?;
            vectorized!(backend, simd => root.scale(simd, &frame, scratch));
        }
        let stages = stages(frame.size, remainder.empty);
        Ok(Self { frame, remainder: remainder.clone(), root, stages, backend })
    }

    /// The memory of a population of this scale, which holds two stages at a time.
    pub fn bytes(&self, scale: u32) -> usize {
        let most = self.stages.iter().map(|&(_, particles)| particles).fold(0.0, f64::max);
        2 * (most * f64::from(scale)).ceil() as usize * self.frame.particle_bytes()
    }

    /// Four times `scale`, if that fits.
    pub fn larger(&self, scale: u32) -> u32 {
        if self.bytes(4 * scale) <= MOST_BYTES { 4 * scale } else { scale }
    }
}

/// One thread's particles.
pub(super) struct Population {
    particles: Vec<Particle>,
    children: Vec<Particle>,
    /// The weight of each of the first particles, which are those that may have a completion.
    weights: Vec<f64>,
    scratch: Scratch,
    search: VectorSearch,
    /// A particle's empty columns and rows.
    lines: [Vec<u32>; 2],
    pub budget: Budget,
}

impl Population {
    pub fn new(start: &Start, budget: Budget) -> Self {
        let (particles, children, weights, lines) = Default::default();
        let (scratch, search) = (Scratch::new(&start.frame), VectorSearch::new(start.backend));
        Self { particles, children, weights, scratch, search, lines, budget }
    }

    /// The logarithm of an unbiased estimate, or `None` if that is 0. `scale` multiplies the number of particles.
    pub fn run(&mut self, start: &Start, scale: u32, rng: &mut Rng) -> Result<Option<f64>, Stopped> {
        let (mut log, mut total) = (start.root.outlook, 1.0);
        self.weights = vec![1.0];
        for (stage, &(_, particles)) in start.stages.iter().enumerate() {
            let count = (particles * f64::from(scale)).ceil() as usize;
            self.children.resize_with(count.max(self.children.len()), Particle::default);
            let logs = self.breed(start, stage, count, total / count as f64, rng)?;
            let Some(largest) = logs.iter().map(|&(log, _)| log).reduce(f64::max) else {
                return Ok(None);
            };
            self.weights.clear();
            self.weights.extend(logs.iter().map(|(log, copies)| copies * libm::exp(log - largest)));
            total = self.weights.iter().sum();
            log += largest + libm::log(total / count as f64);
            std::mem::swap(&mut self.particles, &mut self.children);
        }
        Ok(Some(log))
    }

    /// Makes a stage's children, by systematic resampling: their parents are at even steps along the running sum of weights.
    /// For each child that may have a completion, returns the logarithm of its weight and how often it was drawn.
    fn breed(
        &mut self,
        start: &Start,
        stage: usize,
        count: usize,
        step: f64,
        rng: &mut Rng,
    ) -> Result<Vec<(f64, f64)>, Stopped> {
        let (frame, queens) = (&start.frame, start.stages[stage].0);
        let (mut ahead, mut parent, mut last_parent) = (rng.random::<f64>() * step, 0, None);
        let mut logs: Vec<(f64, f64)> = Vec::with_capacity(count);
        for _ in 0..count {
            while ahead >= self.weights[parent] && parent + 1 < self.weights.len() {
                (ahead, parent) = (ahead - self.weights[parent], parent + 1);
            }
            // The step's place within the parent's weight chooses the first queen, which spreads its children evenly.
            let mut place = Some((ahead / self.weights[parent]).min(1f64.next_down()));
            let random = || place.take().unwrap_or_else(|| rng.random());
            ahead += step;
            let (child, scratch) = (logs.len(), &mut self.scratch);
            let particle = &mut self.children[child];
            particle.copy_from(if stage == 0 { &start.root } else { &self.particles[parent] });
            self.budget.spend(work(frame, particle.columns.len()))?;
            let Some(weight) =
                vectorized!(start.backend, simd => particle.place(simd, frame, queens, scratch, random))
            else {
                continue;
            };
            if last_parent == Some(parent) && self.children[child].rows == self.children[child - 1].rows {
                logs[child - 1].1 += 1.0;
            } else if let Some(log) = self.weigh(start, child, weight, stage + 1 == start.stages.len())? {
                logs.push((log, 1.0));
                last_parent = Some(parent);
            }
        }
        Ok(logs)
    }

    /// The logarithm of a child's weight, given that of its new queens, or `None` if it has no completion.
    fn weigh(
        &mut self,
        start: &Start,
        child: usize,
        mut weight: Product,
        is_last: bool,
    ) -> Result<Option<f64>, Stopped> {
        let (frame, particle, scratch) = (&start.frame, &mut self.children[child], &mut self.scratch);
        let before = particle.outlook;
        if !is_last {
            let is_alive = vectorized!(start.backend, simd => particle.scale(simd, frame, scratch));
            return Ok(is_alive.then(|| weight.log() + particle.outlook - before));
        }
        let [columns, rows] = &mut self.lines;
        particle.empty_lines(frame, columns, rows);
        vectorized!(start.backend, _simd => {
            self.search.start_among(columns, rows, |column, row| particle.is_open(frame, column, row));
            self.search.fill_fewest_first();
        });
        let count = self.search.count(u128::MAX, &mut self.budget)? as u64;
        Ok((count > 0).then(|| {
            weight.multiply(count as f64);
            weight.log() - before
        }))
    }

    /// After a run whose estimate is not 0: one of its completions, chosen by weight.
    pub fn draw(&mut self, start: &Start, rng: &mut Rng) -> Result<Chain, Stopped> {
        let mut left = rng.random::<f64>() * self.weights.iter().sum::<f64>();
        let chosen = self.weights.iter().position(|weight| {
            left -= weight;
            left < 0.0
        });
        let particle = &self.particles[chosen.unwrap_or(0)];
        let mut chain = Chain::new(start, &particle.rows, &particle.columns);
        chain.fill(
            particle.columns.iter().rev().map(|&column| column.into()).collect(),
            rng,
            &mut self.budget,
        )?;
        Ok(chain)
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::{Population, Rng, Start};
    use crate::model::Remainder;
    use crate::runtime::{Budget, Watch};
    use crate::simd::Backend;
    use crate::support::boards::Boards;

    #[test]
    fn every_back_end_gives_the_same_bits_and_the_oracles_count_on_average() {
        let mut boards = Boards::seeded(1);
        for case in [boards.planted(13, 12), boards.planted(37, 13), boards.planted_sparse(13, 5.0)] {
            let remainder = Remainder::new(&case.board()).unwrap();
            let means = Backend::all().map(|backend| {
                let budget = Budget::unlimited(&Watch::default());
                let start = Start::new(&remainder, backend, &mut budget.clone()).unwrap();
                let (mut population, mut rng) = (Population::new(&start, budget), Rng::seed_from_u64(1));
                (0..500)
                    .filter_map(|_| population.run(&start, 1, &mut rng).unwrap())
                    .map(f64::exp)
                    .sum::<f64>()
                    / 500.0
            });
            let count = case.solutions().len() as f64;
            assert!(means[0] == means[1] && (means[0] / count - 1.0).abs() < 0.05, "{means:?} for {count}");
        }
    }
}
