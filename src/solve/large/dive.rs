//! The two engines for crowded boards that rest on [Sinkhorn scaling](Scaling).
//!
//! `weights` scales until the factors diverge, which proves that not even fractions of queens fit. If they do fit,
//! `dives` rounds them, like the diving heuristics of integer programming: it places a queen on the heaviest
//! square, rescales, and repeats until `fewest` can finish.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::engine::{Engine, EngineVerdict, Puzzle};
use super::fewest::{MoveTable, Team};
use crate::model::{Candidate, Scaling};
use crate::runtime::{Budget, Stopped, threads};
use crate::simd::Backend;

/// A position to backtrack to, with its number of queens and the index of the first square tried from it.
struct Fork {
    scaling: Scaling,
    placed: usize,
    tried: usize,
}

/// A fork copies the scaling, so a position with more candidates than this gets none.
const LARGEST_FORK: usize = 1 << 14;
/// The empty columns at which `fewest` takes over: from there it is quicker than rescaling.
const ENDGAME: usize = 22;
/// The most work for one endgame, about 2,000 moves. A dive proves nothing by finishing a long one, so it tries
/// another.
const ENDGAME_WORK: u64 = 50_000;
/// Between two rescalings, a dive places one queen plus one for each 24 empty columns: on a wide board, a queen
/// hardly moves the other shares.
const COLUMNS_PER_QUEEN: usize = 24;
/// The shares start from the last position's, so a rescaling needs few sweeps.
const SWEEPS: u32 = 2;
/// The failures after which a dive gives up: backtracking undoes only the last choices, and the mistake lies
/// earlier.
const MAX_FAILURES: u32 = 30;
/// Each share is raised at random by up to 30%, which reorders only the heaviest squares.
const NOISE: f64 = 0.3;
/// The most threads that the attempts can use.
const MOST_AT_ONCE: u64 = 32;
/// The most candidates, about 100 MB, in the copies of the list that simultaneous attempts hold.
const MOST_COPIED: u64 = 1 << 22;
/// The work of an attempt's copy and seed, if it fails at once.
const ATTEMPT_WORK: u64 = 1000;
/// About the work of one attempt, for each open square.
const DIVE_WORK: u64 = 400;

/// The engine `weights`. It can only say no. Its sweeps also prepare the dives.
pub(super) struct FindWeights;

impl Engine for FindWeights {
    fn start(_: &Puzzle, _: u64) -> Self {
        Self
    }

    fn advance(
        &mut self,
        puzzle: &mut Puzzle,
        budget: &mut Budget,
    ) -> Result<Option<EngineVerdict>, Stopped> {
        let graph = Arc::clone(puzzle.graph());
        Ok(puzzle.scaling().refute_graph(&graph, budget)?.map(EngineVerdict::Refuted))
    }
}

/// The engine `dives`: one attempt after another, each from the next seed. It can only say yes.
pub(super) struct Dives {
    made: u64,
}

impl Engine for Dives {
    /// A dive cannot pause, so it waits for a turn that can pay for one.
    fn shortest_turn(puzzle: &Puzzle) -> Option<u64> {
        puzzle.is_promising().then(|| DIVE_WORK * puzzle.open())
    }

    fn start(_: &Puzzle, _: u64) -> Self {
        Self { made: 0 }
    }

    fn advance(
        &mut self,
        puzzle: &mut Puzzle,
        budget: &mut Budget,
    ) -> Result<Option<EngineVerdict>, Stopped> {
        let root = Arc::new(puzzle.scaling().clone());
        let (queens, backend) = (puzzle.remainder.empty, puzzle.backend);
        loop {
            // The first attempt mostly succeeds, so they are made side by side only as failures mount.
            let count = (1 + self.made / 2).min(MOST_AT_ONCE).min(1 + MOST_COPIED / (puzzle.open() + 1));
            let attempts = (self.made..self.made + count)
                .map(|seed| (seed, Budget::unlimited(&budget.watch), Ok(None)))
                .collect();
            let root = Arc::clone(&root);
            let attempts = threads::run_until(attempts, move |(seed, budget, found)| {
                *found = dive(&root, queens, ENDGAME, *seed, backend, budget);
                *found != Ok(None)
            });
            for (_, spent, found) in attempts {
                budget.absorb(&spent);
                budget.charge(ATTEMPT_WORK);
                // An attempt that was stopped has not failed, so no later one may answer in its place.
                if let Some(found) = found? {
                    return Ok(Some(EngineVerdict::Solved(puzzle.graph().rows_of(found))));
                }
                self.made += 1;
            }
            budget.check()?;
        }
    }
}

/// One attempt to place `queens` queens from `root`, with a little backtracking. The last
/// `endgame` of them are left to the exact search.
pub(super) fn dive(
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
        let promising = scaling.is_promising(left);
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
            if promising && let Some(table) = MoveTable::new(left, &scaling.candidates, scaling.line_count())
            {
                let mut search = Team::new(Arc::new(table), backend);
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
