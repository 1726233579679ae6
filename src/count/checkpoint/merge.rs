//! Adds up the checkpoints of a count's shards.

use std::collections::BTreeMap;
use std::path::Path;

use super::log::LogHeader;
use super::{UNKNOWN_SCHEME, board};
use crate::board::Board;
use crate::count::{LongCountError, Scheme, long};
use crate::solve::Solver;

/// The count whose shards are in these checkpoints; with `fundamental`, up to rotation and reflection.
/// Every shard must be present exactly once, finished and undamaged.
pub fn merge(solver: &Solver, paths: &[impl AsRef<Path>], fundamental: bool) -> Result<u128, LongCountError> {
    let Shards { board, tallies, .. } = Shards::read(solver, paths, true)?;
    long::total(&board, tallies, fundamental, &solver.watch())
}

/// Shards of one count.
pub(super) struct Shards {
    pub board: Board,
    pub scheme: Scheme,
    pub tallies: u128,
    /// The number of `done` lines.
    pub records: u64,
    /// Whether every shard is there, and finished.
    pub is_whole: bool,
}

impl Shards {
    pub fn read(
        solver: &Solver,
        paths: &[impl AsRef<Path>],
        needs_all: bool,
    ) -> Result<Self, LongCountError> {
        let (mut problems, mut logs, mut records) = (Vec::new(), Vec::new(), 0);
        for path in paths.iter().map(AsRef::as_ref) {
            match super::read(path, |_, _| records += 1) {
                Ok(log) => logs.push((path.display(), log)),
                Err(error) => problems.push(format!("{}: unusable: {error}", path.display())),
            }
        }
        // The intended count is the one with most finished shards, and then most files. The others are reported as foreign.
        let mut votes = BTreeMap::<_, ((usize, usize), &LogHeader)>::new();
        for (_, log) in &logs {
            let header = &log.header;
            let count = (&header.board, &header.scheme, header.units, header.shard.count);
            let ((finished, files), _) = votes.entry(count).or_insert(((0, 0), header));
            (*finished, *files) = (*finished + usize::from(log.missing().is_empty()), *files + 1);
        }
        let count = votes.into_values().max_by_key(|&(votes, _)| votes).map(|(_, header)| header);

        let mut shards = BTreeMap::new();
        let (mut tallies, mut gaps) = (0u128, 0);
        for (name, log) in &logs {
            let shard = log.header.shard;
            if let Some((count, reason)) =
                count.and_then(|count| Some((count, log.header.foreign_to(count)?)))
            {
                let remedy = if log.header.board == count.board && log.header.scheme != count.scheme {
                    format!("; count that shard into a new file with the scheme {}", count.scheme)
                } else {
                    String::new()
                };
                problems.push(format!("{name}: foreign: {reason}{remedy}"));
            } else if let Some(earlier) = shards.insert(shard.index, name) {
                problems.push(format!("{name}: repeated: shard {shard} is also in {earlier}"));
            } else if let left @ 1.. = log.missing().iter().map(|range| range.end - range.start).sum::<u64>()
            {
                gaps += 1;
                problems.push(format!(
                    "{name}: unfinished: shard {shard} has {left} of its {} units to go",
                    shard.len(log.header.units)
                ));
            }
            tallies = tallies.saturating_add(log.tally);
        }
        let missing = count.and_then(|count| missing(shards.into_keys(), count.shard.count));
        let (is_sound, is_whole) = (problems.len() == gaps, gaps == 0 && missing.is_none());
        problems.extend(missing);

        let count =
            count.filter(|_| is_sound && (is_whole || !needs_all)).ok_or(LongCountError::Shards(problems))?;
        let refuse =
            |reason: &str| LongCountError::Checkpoint(format!("cannot use the checkpoints: {reason}"));
        let board = board::read(&count.board).ok_or_else(|| refuse("they name no valid board"))?;
        let scheme = count.scheme.parse().map_err(|_| refuse(UNKNOWN_SCHEME))?;
        // Nothing is counted here, so no memory is needed.
        let plan =
            solver.clone().with_memory_limit(u64::MAX).plan_by(&board, Some(scheme), &solver.watch())?;
        if plan.units() != count.units {
            return Err(refuse(UNKNOWN_SCHEME));
        }
        Ok(Self { board, scheme, tallies, records, is_whole })
    }
}

/// A message that names the shards missing from `present`, which is in ascending order.
fn missing(present: impl Iterator<Item = u32>, count: u32) -> Option<String> {
    let mut gaps = Vec::new();
    let mut expected = 1;
    for index in present.map(u64::from).chain([u64::from(count) + 1]) {
        match index - expected {
            0 => {}
            1 => gaps.push(expected.to_string()),
            _ => gaps.push(format!("{expected}-{}", index - 1)),
        }
        expected = index + 1;
    }
    (!gaps.is_empty()).then(|| format!("missing: shard {} of {count}", gaps.join(", ")))
}
