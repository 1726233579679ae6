//! Completes crowded boards by following fractional queens: place the heaviest square, rescale, and
//! go on until the exact search can finish. It can only ever say yes.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::fewest::{Fewest, Table};
use super::scaling::Scaling;
use crate::model::graph::Candidate;

use crate::runtime::watch::{Budget, Stopped};
use crate::simd::Backend;

/// A position to come back to, and the index of the first square that was placed from it.
struct Fork {
    scaling: Scaling,
    placed: usize,
    tried: usize,
}

/// Forks are copies, so only small positions are kept.
const LARGEST_FORK: usize = 1 << 14;
/// With so many empty columns left, the exact search takes over, for so much work.
pub(crate) const ENDGAME: usize = 22;
const ENDGAME_WORK: u64 = 50_000;
/// One queen more is placed between two rescalings for every so many empty columns.
const COLUMNS_PER_QUEEN: usize = 24;
const SWEEPS: u32 = 2;
const MAX_FAILURES: u32 = 30;
/// Whole queens need more room than fractions do. With less entropy a column, a position is given up.
const LEAST_ENTROPY: f64 = 0.5;
const NOISE: f64 = 0.3;

pub(crate) fn is_promising(scaling: &Scaling, queens: usize) -> bool {
    scaling.alive && scaling.entropy() > LEAST_ENTROPY * queens as f64
}

/// One attempt to place `queens` queens from `root`, with a little backtracking. The last
/// `endgame` of them are left to the exact search.
pub(crate) fn dive(
    root: &Scaling,
    queens: usize,
    endgame: usize,
    seed: u64,
    backend: Backend,
    budget: &mut Budget,
) -> Result<Option<Vec<Candidate>>, Stopped> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut scaling = root.clone();
    let mut placed = Vec::new();
    let mut forks: Vec<Fork> = Vec::new();
    let mut failures = 0;

    loop {
        let left = queens - placed.len();
        let promising = is_promising(&scaling, left);
        if promising && left > endgame {
            let batch = heaviest(&scaling, 1 + left / COLUMNS_PER_QUEEN, &mut rng);
            if let Some(&tried) = batch.first().filter(|_| scaling.candidates.len() <= LARGEST_FORK) {
                forks.push(Fork { scaling: scaling.clone(), placed: placed.len(), tried });
            }
            for candidate in batch.into_iter().map(|index| scaling.candidates[index]).collect::<Vec<_>>() {
                if scaling.is_open(candidate) {
                    scaling.place(candidate);
                    placed.push(candidate);
                }
            }
            scaling.prune();
        } else {
            if promising && let Some(table) = Table::new(left, &scaling.candidates, scaling.line_count()) {
                let mut search = Fewest::new(table, backend);
                if let Some(Some(rest)) = budget.lend(ENDGAME_WORK, |budget| search.search(budget))? {
                    placed.extend(rest);
                    return Ok(Some(placed));
                }
            }
            failures += 1;
            let Some(fork) = forks.pop().filter(|_| failures < MAX_FAILURES) else {
                return Ok(None);
            };
            scaling = fork.scaling;
            scaling.ban(fork.tried);
            placed.truncate(fork.placed);
        }
        scaling.relax(SWEEPS, budget)?;
    }
}

/// The indices of about the `count` heaviest squares, heaviest first. Noise makes attempts differ.
fn heaviest(scaling: &Scaling, count: usize, rng: &mut Xoshiro256PlusPlus) -> Vec<usize> {
    let mut best: Vec<(f64, usize)> = Vec::with_capacity(count + 1);
    let mut least = 0.0;
    for (index, &share) in scaling.shares.iter().enumerate() {
        if share * (1.0 + NOISE) <= least {
            continue;
        }
        let score = share * (1.0 + NOISE * rng.random::<f64>());
        best.insert(best.partition_point(|&(other, _)| other >= score), (score, index));
        best.truncate(count);
        least = best.get(count - 1).map_or(0.0, |&(score, _)| score);
    }
    best.into_iter().map(|(_, index)| index).collect()
}
