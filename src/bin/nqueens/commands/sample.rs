//! `sample`, `estimate` and `count --squares`, which show their progress board by board.

use anyhow::{Result, ensure};
use nqueens::batch::{Error, Run, Summary};
use nqueens::format::{Style, Writer};
use nqueens::{Picture, Precision};

use super::batch::{Files, has_extension};
use crate::cli::{Count, Estimate, Limits, Sample, Streams};
use crate::machine;
use crate::progress::Progress;
use crate::report::Report;

fn run(
    mut files: Files,
    limits: &Limits,
    style: Style,
    report: &mut Report,
    call: impl FnOnce(Run) -> Result<Summary, Error>,
) -> Result<()> {
    files.is_by_board = true;
    let progress = Progress::of_shares(report.quiet);
    let solver = machine::solver(limits, report)?.with_progress(move |share| progress.set_share(share));
    files.run(solver, Writer::new(style), report, |run, _| call(run))
}

fn seed(given: Option<u64>, report: &Report) -> u64 {
    given.unwrap_or_else(|| {
        let seed = machine::fresh_seed();
        report.note(format_args!("--seed {seed} gives this result again"));
        seed
    })
}

fn picture(streams: &Streams) -> Picture {
    if has_extension(streams, "svg") { Picture::Svg } else { Picture::Text }
}

pub fn sample(arguments: &Sample, report: &mut Report) -> Result<()> {
    let files = Files::open("sample", &arguments.streams, None, report)?;
    let seed = seed(arguments.seed, report);
    run(files, &arguments.limits, arguments.format.into(), report, |run| {
        run.sample(arguments.samples, seed, arguments.exact)
    })
}

pub fn estimate(arguments: &Estimate, report: &mut Report) -> Result<()> {
    let (picture, mut precision) = (picture(&arguments.streams), Precision::default());
    ensure!(arguments.squares || picture != Picture::Svg, "only --squares gives a picture");
    (precision.error, precision.no_exact, precision.squares) =
        (arguments.error, arguments.no_exact, arguments.squares);
    let files = Files::open("estimate", &arguments.streams, None, report)?;
    let seed = seed(arguments.seed, report);
    run(files, &arguments.limits, arguments.format.into(), report, |run| {
        run.estimate(precision, seed, picture)
    })
}

pub fn count_by_square(arguments: &Count, report: &mut Report) -> Result<()> {
    let files = Files::open("count", &arguments.streams, None, report)?;
    run(files, &arguments.limits, arguments.format.into(), report, |run| {
        run.count_by_square(picture(&arguments.streams))
    })
}
