//! Runs independent populations on several threads. Each has a number, which with the seed decides all its choices.

use std::ops::Range;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};

use super::Rng;
use super::population::{Population, Start};
use crate::model::Remainder;
use crate::runtime::{Budget, Stopped, Watch, threads};
use crate::solve::Solver;

/// The populations of all the threads keep within this, if one fits.
const MOST_BYTES: u64 = 900 << 20;

pub(super) struct Team {
    pub start: Arc<Start>,
    populations: Vec<Population>,
    seed: u64,
    memory: u64,
    watch: Watch,
}

impl Team {
    pub fn new(solver: &Solver, remainder: &Remainder, seed: u64, watch: &Watch) -> Result<Self, Stopped> {
        let start = Arc::new(Start::new(remainder, solver.backend, &mut Budget::unlimited(watch))?);
        let seed = Rng::seed_from_u64(seed).random();
        Ok(Self { start, populations: Vec::new(), seed, memory: solver.memory_limit(), watch: watch.clone() })
    }

    /// How many populations of this scale can run at once.
    pub fn size(&self, scale: u32) -> usize {
        // Each thread would spend a whole work budget.
        let most = if self.watch.most_work() < u64::MAX { 1 } else { threads::count() };
        ((self.memory.min(MOST_BYTES) / self.start.bytes(scale) as u64) as usize).clamp(1, most)
    }

    /// The result of `job` for each of these numbers in order, up to and including the first stop.
    pub fn run<T: Send + 'static>(
        &mut self,
        numbers: Range<u64>,
        scale: u32,
        job: impl Fn(&mut Population, &Start, &mut Rng) -> Result<T, Stopped> + Send + Sync + 'static,
    ) -> Vec<Result<T, Stopped>> {
        let (start, seed, bytes) = (Arc::clone(&self.start), self.seed, self.start.bytes(scale) as u64);
        if bytes > self.memory {
            return vec![Err(Stopped::by_memory(bytes, self.memory))];
        }
        let size = self.size(scale);
        self.populations.resize_with(size, || Population::new(&start, Budget::unlimited(&self.watch)));
        threads::map_in_order(&mut self.populations, numbers, move |population, number| {
            job(population, &start, &mut Rng::seed_from_u64(seed ^ number))
        })
    }
}
