//! One file for each command, and the loop that the unhurried ones share.

mod check;
mod count;
mod explain;
mod export;
mod export_check;
mod generate;
mod grade;
mod list;
mod manual;
mod show;
mod solve;

use anyhow::{Result, bail};
use nqueens::format::{Content, Record};

use crate::cli::{Cli, Command, Solve, Streams};
use crate::input::Input;
use crate::output::Output;
use crate::progress::Progress;
use crate::report::{Findings, Report};

pub fn run(mut cli: Cli, report: &mut Report) -> Result<()> {
    match cli.command.take() {
        None => solve::run(main_job(cli)?, report),
        Some(Command::Solve(arguments)) => solve::run(arguments, report),
        Some(Command::List(arguments)) => list::run(&arguments, report),
        Some(Command::Count(arguments)) => count::run(&arguments, report),
        Some(Command::Merge(arguments)) => count::merge(&arguments),
        Some(Command::Export(arguments)) if arguments.check => export_check::run(&arguments, report),
        Some(Command::Export(arguments)) => export::run(&arguments, report),
        Some(Command::Check(arguments)) => match &arguments.answers {
            Some(answers) => grade::run(&arguments, answers, report),
            None => check::run(&arguments, report),
        },
        Some(Command::Explain(arguments)) => explain::run(&arguments, report),
        Some(Command::Show(arguments)) => show::run(&arguments, report),
        Some(Command::Generate(arguments)) => generate::run(&arguments, report),
        Some(Command::Completions { shell }) => manual::completions(shell),
        Some(Command::Man) => manual::page(),
    }
}

/// `nqueens INPUT OUTPUT`, as the `solve` that it stands for.
fn main_job(cli: Cli) -> Result<Solve> {
    let paths = || cli.input.iter().chain(&cli.output).chain(&cli.surplus);
    let words: Vec<_> = paths().map(|path| path.to_string_lossy()).collect();
    let is_missing = cli.input.as_ref().is_some_and(|path| !path.exists());
    if is_missing || !cli.surplus.is_empty() {
        if words.iter().all(|word| word.split_whitespace().all(|number| number.parse::<u64>().is_ok())) {
            bail!(
                "expected the files INPUT and OUTPUT; to solve that board, write `nqueens solve {}`",
                words.join(" ")
            );
        }
        if <Command as clap::Subcommand>::has_subcommand(&words[0]) {
            bail!("a command goes before its options: `nqueens {} ...`", words[0]);
        }
    }
    if !cli.surplus.is_empty() {
        bail!(
            "`{}` is not a command, and the main job takes only INPUT and OUTPUT; see `nqueens --help`",
            words[0]
        );
    }
    let streams = Streams { board: Vec::new(), input: cli.input, output: cli.output, reading: cli.reading };
    Ok(Solve { streams, options: cli.options })
}

/// Opens a command's input and output. With `no_solution`, the input may be answers.
fn open(
    command: &str,
    streams: &Streams,
    no_solution: Option<&str>,
    report: &mut Report,
) -> Result<(Input, Output)> {
    report.quiet = streams.reading.quiet;
    let input = Input::boards(command, streams, no_solution)?;
    let output = Output::open(streams.output.as_deref(), &[&input.handle])?;
    Ok((input, output))
}

/// Shows `visit` each record but the headings, in order, on this thread. An invalid one has been
/// reported already. `visit` counts the valid ones.
fn for_each_record(
    input: &mut Input,
    output: &mut Output,
    report: &mut Report,
    progress: Option<&Progress>,
    mut visit: impl FnMut(Record, &mut Output, &mut Findings) -> Result<()>,
) -> Result<()> {
    while let Some(mut batch) = input.next_batch()? {
        loop {
            let before = batch.remaining();
            let Some(record) = batch.next_record() else {
                break;
            };
            let mut findings = Findings::default();
            findings.not_a_board(record);
            let visited = match record.content {
                Content::Heading => Ok(()),
                _ => visit(record, output, &mut findings),
            };
            report.absorb(&input.name, findings);
            visited?;
            output.spill()?;
            progress.inspect(|progress| progress.add((before - batch.remaining()) as u64));
        }
        // The next batch may have to be waited for.
        output.flush()?;
    }
    report.require_a_board(&input.name)
}

/// Why a board cannot be written in this style, if it cannot.
fn too_large_for(style: nqueens::format::Style, size: u32) -> Option<String> {
    (size > style.max_size()).then(|| "a grid is limited to size 10,000".to_owned())
}
