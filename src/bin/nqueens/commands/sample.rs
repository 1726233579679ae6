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

/// Opens the files, and says what kind of picture the output is. A picture is of no use unless it is complete.
fn open(command: &str, streams: &Streams, can_draw: bool, report: &mut Report) -> Result<(Files, Picture)> {
    let is_svg = has_extension(streams, "svg");
    ensure!(can_draw || !is_svg, "only --squares gives a picture, and not in JSON; `show` draws completions");
    let mut files = Files::open(command, streams, None, report)?;
    if is_svg {
        files.output = files.output.all_or_nothing();
    }
    Ok((files, if is_svg { Picture::Svg } else { Picture::Text }))
}

pub fn sample(arguments: &Sample, report: &mut Report) -> Result<()> {
    let (files, _) = open("sample", &arguments.streams, false, report)?;
    let seed = seed(arguments.seed, report);
    run(files, &arguments.limits, arguments.format.into(), report, |run| {
        run.sample(arguments.samples, seed, arguments.exact)
    })
}

pub fn estimate(arguments: &Estimate, report: &mut Report) -> Result<()> {
    let (style, mut precision) = (arguments.format.into(), Precision::default());
    (precision.error, precision.no_exact, precision.squares) =
        (arguments.error, arguments.no_exact, arguments.squares);
    let (files, picture) =
        open("estimate", &arguments.streams, arguments.squares && style != Style::Json, report)?;
    let seed = seed(arguments.seed, report);
    run(files, &arguments.limits, style, report, |run| run.estimate(precision, seed, picture))
}

pub fn count_by_square(arguments: &Count, report: &mut Report) -> Result<()> {
    let style = arguments.format.into();
    let (files, picture) = open("count", &arguments.streams, style != Style::Json, report)?;
    run(files, &arguments.limits, style, report, |run| run.count_by_square(picture))
}
