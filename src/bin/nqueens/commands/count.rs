use anyhow::{Context, Result, anyhow, bail, ensure};
use nqueens::format::{Content, Record, Style, Writer};
use nqueens::{Answer, Audited, Board, CountError, LongCount, LongCountError, Scheme, Shard, Solver};
use same_file::Handle;

use super::batch::{Files, selection};
use crate::cli::{Count, Limits, Merge, parse_range};
use crate::output::Output;
use crate::progress::Progress;
use crate::report::{self, Report};
use crate::{bugs, machine, signals};

const ONE_BOARD: &str = "--checkpoint and --scheme take exactly one board";

pub fn count(arguments: &Count, report: &mut Report) -> Result<()> {
    let mut files = Files::open("count", &arguments.streams, None, report)?;
    let solver = machine::solver(&arguments.limits, report)?;
    if let [sizes] = &arguments.streams.board[..]
        && sizes.starts_with(|first: char| first.is_ascii_digit())
        && sizes.contains('-')
    {
        return bugs::guarded(" in a range of sizes", || {
            each_size(arguments, solver, sizes, files.output, report)
        });
    }

    // A single board gets its own progress bar. Finding out that a pipe holds only one means waiting for its end,
    // so that is done only for the options that require one board.
    let needs_one = arguments.checkpoint.is_some() || arguments.scheme.is_some();
    if arguments.limit.is_none() && (files.input.len.is_some() || needs_one) {
        let name = &files.input.name;
        let only = files.input.reader.only_record().with_context(|| format!("cannot read {name}"))?;
        match only.map(|record| (record, record.content)) {
            Some((record, Content::Board(board))) => {
                report.hear_of(name, &record);
                let count = || lone_board(arguments, &solver, (name, record), board, files.output, report);
                return bugs::guarded(&format!(" on the board of {name}:{}", record.line), count);
            }
            None if needs_one => bail!(ONE_BOARD),
            _ => {}
        }
    }
    let selection = selection(arguments.limit, arguments.fundamental);
    files.run(solver, Writer::new(arguments.format.into()), report, |run, _| run.count(selection))
}

/// Counts the empty boards of sizes such as `4-16`, one after another, and labels each count.
fn each_size(
    arguments: &Count,
    mut solver: Solver,
    sizes: &str,
    mut output: Output,
    report: &mut Report,
) -> Result<()> {
    ensure!(arguments.checkpoint.is_none() && arguments.scheme.is_none(), ONE_BOARD);
    let ranges: Vec<_> = sizes
        .split(',')
        .map(parse_range)
        .collect::<Result<_, _>>()
        .map_err(|cause| anyhow!("`{sizes}`: {cause}"))?;
    let style = arguments.format.into();
    for (size, line) in ranges.into_iter().flatten().zip(1..) {
        let (board, progress) = (Board::new(size)?, Progress::of_shares(report.quiet));
        let count_up_to =
            if arguments.fundamental { Solver::count_fundamental_up_to } else { Solver::count_up_to };
        let counted = match arguments.limit {
            Some(limit) => count_up_to(&mut solver, &board, limit).map(Some).map_err(LongCountError::Count),
            None => LongCount::new(&solver, &board)
                .with_fundamental(arguments.fundamental)
                .run(move |share| progress.set_share(share)),
        };
        let (writer, mut text) = match style {
            Style::Json => (Writer::new(style), Vec::new()),
            _ => (Writer::new(Style::Pairs), format!("{size} ").into_bytes()),
        };
        match counted {
            Ok(count) => count.into_iter().for_each(|count| writer.count(&mut text, line, &board, count)),
            Err(LongCountError::Count(CountError::Stopped(_))) => {
                signals::check()?;
                report.summary.unknown += 1;
                writer.answer(&mut text, line, &board, &Answer::Unknown);
            }
            // Keep the output: the counts so far may have taken hours.
            Err(refusal) => {
                let refusal = with_flag(&refusal);
                report::print(format_args!("nqueens: size {size}: {refusal}"));
                report.summary.invalid += 1;
                writer.invalid(&mut text, line, &refusal);
                output.put(text)?;
                break;
            }
        }
        output.put(text)?;
    }
    output.finish()
}

fn lone_board(
    arguments: &Count,
    solver: &Solver,
    (name, record): (&str, Record),
    board: &Board,
    mut output: Output,
    report: &mut Report,
) -> Result<()> {
    let line = record.line;
    let (path, shard) = (arguments.checkpoint.as_deref(), arguments.shard.unwrap_or(Shard::WHOLE));
    let mut count =
        LongCount::new(solver, board).with_fundamental(arguments.fundamental).with_scheme(arguments.scheme);
    if let Some(path) = path {
        count = count.with_checkpoint(path, shard);
    }
    let stored = || path.filter(|path| path.is_file()).and_then(|path| Handle::from_path(path).ok());
    output.require_apart_from(&[&stored()])?;
    let progress = Progress::of_shares(report.quiet);
    let counted = count.run(move |share| progress.set_share(share));
    // Check again: a new checkpoint did not exist before the run, so it could not be compared with the output.
    output.require_apart_from(&[&stored()])?;

    let (writer, mut text) = (Writer::new(arguments.format.into()), Vec::new());
    match counted {
        Ok(Some(count)) if arguments.shard.is_none() => writer.count(&mut text, line, board, count),
        Ok(_) => report.note(format_args!("shard {shard} is finished; `nqueens merge` adds up the shards")),
        Err(LongCountError::Count(CountError::Stopped(_))) => {
            if let Some(path) = path {
                report.note(format_args!(
                    "progress is saved in {}; the same command resumes it",
                    path.display()
                ));
            }
            signals::check()?;
            report.summary.unknown += 1;
            if arguments.shard.is_none() {
                writer.answer(&mut text, line, board, &Answer::Unknown);
            }
        }
        Err(refusal @ LongCountError::Count(_)) => bail!("{name}:{line}:1: {}", with_flag(&refusal)),
        Err(error) => return Err(error.into()),
    }
    writer.id(&mut text, &record);
    output.put(text)?;
    output.finish()
}

pub fn merge(arguments: &Merge, report: &mut Report) -> Result<()> {
    report.quiet = arguments.quiet;
    let solver = machine::solver(&Limits { threads: arguments.threads, timeout: None }, report)?;
    let total = nqueens::merge(&solver, &arguments.files, arguments.fundamental);
    signals::check()?;
    if let Err(LongCountError::Shards(problems)) = &total {
        problems.iter().map(|problem| with_scheme_flag(problem)).for_each(report::print);
    }
    if let Some(share) = arguments.audit {
        let (progress, seed) = (Progress::of_shares(report.quiet), machine::fresh_seed());
        let audited =
            nqueens::audit(&solver, &arguments.files, share, seed, move |share| progress.set_share(share));
        signals::check()?;
        match audited {
            Ok(Audited { records, recounted, has_tested_total, .. }) => report.note(format_args!(
                "the audit found no fault: {recounted} of {records} `done` lines were counted again, and the total was {}tested modulo 8",
                if has_tested_total { "" } else { "not " }
            )),
            Err(failure @ LongCountError::Audit(_)) => {
                report::print(format_args!("nqueens: {failure}"));
                report.summary.faults += 1;
                return Ok(());
            }
            Err(error) => return Err(total.err().unwrap_or(error).into()),
        }
    }
    Output::open(None, &[])?.put(format!("{}\n", total?))
}

/// The library's message, with the flag that remedies it.
fn with_flag(refusal: &LongCountError) -> String {
    match refusal {
        LongCountError::Count(CountError::TooManyEmptyColumns) => format!("{refusal} (`--limit K`)"),
        _ => refusal.to_string(),
    }
}

/// Rewrites a merge error that ends in a scheme's name to end in `--scheme NAME`.
fn with_scheme_flag(problem: &str) -> String {
    match problem.rsplit_once(" the scheme ").filter(|(_, name)| name.parse::<Scheme>().is_ok()) {
        Some((start, name)) => format!("{start} `--scheme {name}`"),
        None => problem.to_owned(),
    }
}
