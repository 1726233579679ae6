use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use nqueens::format::{Content, Reader};
use nqueens::{Board, Plan, Solver};

use crate::checkpoint::{self, Header};
use crate::cli::Merge;
use crate::output::Output;
use crate::{report, signals};

pub fn run(arguments: &Merge) -> Result<()> {
    let mut problems = Vec::new();
    let mut logs = Vec::new();
    for path in &arguments.files {
        match checkpoint::read(path) {
            Ok(log) => logs.push((path.display(), log)),
            Err(error) => problems.push(format!("{}: unusable: {error:#}", path.display())),
        }
    }
    // The count is the one that most of the files agree on, so that the odd one out gets the blame.
    let mut votes = BTreeMap::<_, (usize, &Header)>::new();
    for (_, log) in &logs {
        let header = &log.header;
        votes
            .entry((&header.board, &header.scheme, header.units, header.shard.count))
            .or_insert((0, header))
            .0 += 1;
    }
    let count = votes.into_values().max_by_key(|&(votes, _)| votes).map(|(_, header)| header);

    let mut shards = BTreeMap::new();
    let mut tallies = 0u128;
    for (name, log) in &logs {
        let shard = log.header.shard;
        if let Some(reason) = count.and_then(|count| log.header.foreign_to(count)) {
            problems.push(format!("{name}: foreign: {reason}"));
        } else if let Some(earlier) = shards.insert(shard.index, name) {
            problems.push(format!("{name}: repeated: shard {shard} is also in {earlier}"));
        } else if let left @ 1.. = log.missing().iter().map(|range| range.end - range.start).sum::<u64>() {
            problems.push(format!(
                "{name}: unfinished: shard {shard} has {left} of its {} units to go",
                shard.len(log.header.units)
            ));
        }
        tallies = tallies.saturating_add(log.tally);
    }
    problems.extend(count.and_then(|count| missing(shards.into_keys(), count.shard.count)));

    let Some(count) = count.filter(|_| problems.is_empty()) else {
        problems.iter().for_each(report::print);
        bail!("no total: every shard must be there once, finished and sound");
    };
    let mut output = Output::open(None, &[])?;
    output.line(total(count, tallies, arguments.fundamental)?);
    output.finish()
}

/// Names the shards that are not among `present`, which rise.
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

fn total(header: &Header, tallies: u128, fundamental: bool) -> Result<u128> {
    let board = board(header).context("the checkpoints name no valid board")?;
    let solver = Solver::new().with_cancel_flag(signals::cancel_flag());
    let plan = solver.plan(&board)?;
    ensure!(
        (plan.scheme(), plan.units()) == (&header.scheme, header.units),
        "the checkpoints number their work in a way that this release does not know"
    );
    let all = Plan::total(tallies)
        .filter(|_| tallies < u128::MAX)
        .context("the tallies do not add up to a whole count")?;
    if !fundamental {
        return Ok(all);
    }
    let classes = solver.count_fundamental(&board, all);
    signals::check()?;
    Ok(classes?)
}

fn board(header: &Header) -> Option<Board> {
    match Reader::new(header.board.as_bytes()).next_batch().ok()??.next_record()?.content {
        Content::Board(board) => Some(board.clone()),
        _ => None,
    }
}
