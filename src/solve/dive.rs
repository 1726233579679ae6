//! Completes crowded boards by following fractional queens: place the heaviest square, rescale, and
//! go on until the exact search can finish. It can only ever say yes.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::fewest::{Fewest, Table};
use super::graph::Cell;
use super::scaling::Scaling;
use super::tune;
use super::watch::{Budget, Stopped};
use crate::simd::Backend;

/// A position to come back to, and the index of the first square that was placed from it.
struct Fork {
    scaling: Scaling,
    placed: usize,
    tried: usize,
}

/// Forks are copies, so only small positions are kept.
const LARGEST_FORK: usize = 1 << 14;

/// One attempt to place `queens` queens from `root`, with a little backtracking.
pub(crate) fn dive(
    root: &Scaling,
    queens: usize,
    lines: usize,
    seed: u64,
    backend: Backend,
    budget: &mut Budget,
) -> Result<Option<Vec<Cell>>, Stopped> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut scaling = root.clone();
    let mut placed = Vec::new();
    let mut forks: Vec<Fork> = Vec::new();
    let mut failures = 0;
    let endgame = tune(2, 20.0) as usize;
    loop {
        let left = queens - placed.len();
        let promising = scaling.alive && scaling.entropy() > f64::from(tune(3, 0.0)) * left as f64;
        if promising && left > endgame {
            let batch = heaviest(&scaling, 1 + left / tune(4, 48.0) as usize, &mut rng);
            if let Some(&tried) = batch.first().filter(|_| scaling.cells.len() <= LARGEST_FORK) {
                forks.push(Fork { scaling: scaling.clone(), placed: placed.len(), tried });
            }
            for cell in batch.into_iter().map(|index| scaling.cells[index]).collect::<Vec<_>>() {
                if scaling.is_open(cell) {
                    scaling.place(cell);
                    placed.push(cell);
                }
            }
            scaling.prune();
        } else {
            if promising && let Some(table) = Table::new(left, &scaling.cells, lines) {
                let mut search = Fewest::new(table, backend);
                if let Some(Some(rest)) =
                    budget.lend(tune(5, 50000.0) as u64, |budget| search.search(budget))?
                {
                    placed.extend(rest);
                    return Ok(Some(placed));
                }
            }
            failures += 1;
            let Some(fork) = forks.pop().filter(|_| failures < tune(6, 20.0) as usize) else {
                return Ok(None);
            };
            scaling = fork.scaling;
            scaling.ban(fork.tried);
            placed.truncate(fork.placed);
        }
        scaling.relax(tune(7, 3.0) as u32, budget)?;
    }
}

/// The indices of about the `count` heaviest squares, heaviest first. Noise makes attempts differ.
fn heaviest(scaling: &Scaling, count: usize, rng: &mut Xoshiro256PlusPlus) -> Vec<usize> {
    let noise = f64::from(tune(8, 0.3));
    let mut best: Vec<(f64, usize)> = Vec::with_capacity(count + 1);
    let mut least = 0.0;
    for (index, &share) in scaling.shares.iter().enumerate() {
        if share * (1.0 + noise) <= least {
            continue;
        }
        let score = share * (1.0 + noise * rng.random::<f64>());
        best.insert(best.partition_point(|&(other, _)| other >= score), (score, index));
        best.truncate(count);
        least = best.get(count - 1).map_or(0.0, |&(score, _)| score);
    }
    best.into_iter().map(|(_, index)| index).collect()
}
