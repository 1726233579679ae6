//! Checks a count by counting some of it again.

use std::collections::HashMap;
use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::log::Record;
use super::merge::Shards;
use crate::count::scheduler::{self, Ledger};
use crate::count::{CountError, LongCountError, Shard, long};
use crate::solve::Solver;

/// What an [`audit`] covered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Audited {
    /// How many records the checkpoints hold.
    pub records: u64,
    /// How many of them were counted again.
    pub recounted: u64,
    /// Whether the total was tested against the symmetric solutions.
    pub has_tested_total: bool,
}

/// Checks these checkpoints of one count. Some of its shards may be missing or unfinished.
///
/// It counts `share` of their records again, from 0 to 1 and rounded up, chosen by `seed`, with other kernels than a count
/// uses. If the count is whole and the board empty, the total is also tested against the symmetric solutions. `progress`
/// is called with the fraction done.
///
/// ```
/// use nqueens::{Board, LongCount, Shard, Solver};
///
/// let (solver, folder) = (Solver::new(), tempfile::tempdir()?);
/// let path = folder.path().join("q13");
/// LongCount::new(&solver, &Board::new(13)?).with_checkpoint(&path, Shard::WHOLE).run(|_| {})?;
/// assert_eq!(nqueens::audit(&solver, &[path], 0.01, 7, |_| {})?.recounted, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn audit(
    solver: &Solver,
    paths: &[impl AsRef<Path>],
    share: f64,
    seed: u64,
    progress: impl FnMut(f64) + Send + 'static,
) -> Result<Audited, LongCountError> {
    if !(0.0..=1.0).contains(&share) {
        return Err(LongCountError::Checkpoint(format!(
            "the share to audit must be from 0 to 1, and is {share}"
        )));
    }
    let Shards { board, scheme, tallies, records, is_whole } = Shards::read(solver, paths, false)?;
    let has_tested_total = is_whole && board.is_empty();
    if share == 0.0 && !has_tested_total {
        return Err(LongCountError::Checkpoint(
            "this would check nothing: the test modulo 8 needs every shard of an empty board; audit a larger share".into(),
        ));
    }
    let plan = solver.plan_by(&board, Some(scheme), &solver.watch())?.for_audit();
    let wanted = records.min((share * records as f64).ceil() as u64);
    let mut recount =
        Recount { records: Vec::new(), record_of: HashMap::new(), units_done: 0, failed: None, progress };

    // Each record is taken with the chance that leaves every choice of `wanted` records equally likely.
    let (mut rng, mut left) = (Xoshiro256PlusPlus::seed_from_u64(seed), records);
    for (file, path) in paths.iter().map(AsRef::as_ref).enumerate() {
        let take = |shard: Shard, stored: Record| {
            if left > 0 && rng.random_range(0..left) < wanted - recount.records.len() as u64 {
                let positions = stored.positions.iter().cloned().flatten();
                recount
                    .record_of
                    .extend(positions.clone().map(|position| (shard.unit(position), recount.records.len())));
                recount.records.push(Recounted { file, units_left: positions.count(), stored, tally: 0 });
            }
            left = left.saturating_sub(1);
        };
        super::read(path, take).map_err(|error| super::unusable(path, error))?;
    }
    let mut units: Vec<_> = recount.record_of.keys().map(|&unit| unit..unit + 1).collect();
    units.sort_by_key(|units| units.start);
    let (recount, ending) = scheduler::run(&plan, Shard::WHOLE, units, recount);
    if let Some(Recounted { file, stored, tally, .. }) = recount.failed.map(|record| &recount.records[record])
    {
        return Err(LongCountError::Audit(format!(
            "{}:{}: the tally of {} is stored as {}, and counts as {tally}; other lines may be wrong too",
            paths[*file].as_ref().display(),
            stored.line,
            super::log::named(&stored.positions),
            stored.tally,
        )));
    }
    ending.map_err(CountError::from)?;

    match is_whole.then(|| long::total(&board, tallies, has_tested_total, plan.watch())).transpose() {
        Err(LongCountError::Checkpoint(fault)) => Err(LongCountError::Audit(fault)),
        total => total.map(|_| Audited { records, recounted: wanted, has_tested_total }),
    }
}

struct Recounted {
    file: usize,
    stored: Record,
    tally: u128,
    units_left: usize,
}

struct Recount<P> {
    records: Vec<Recounted>,
    /// The place in `records` of each unit.
    record_of: HashMap<u64, usize>,
    units_done: usize,
    /// The first record that was found to be wrong.
    failed: Option<usize>,
    progress: P,
}

impl<P: FnMut(f64) + Send + 'static> Ledger for Recount<P> {
    fn record(&mut self, unit: u64, tally: u128) -> bool {
        let place = self.record_of[&unit];
        let record = &mut self.records[place];
        (record.tally, record.units_left) = (record.tally + tally, record.units_left - 1);
        if record.units_left == 0 && record.tally != record.stored.tally {
            self.failed.get_or_insert(place);
        }
        self.units_done += 1;
        (self.progress)(self.units_done as f64 / self.record_of.len() as f64);
        self.failed.is_none()
    }
}
