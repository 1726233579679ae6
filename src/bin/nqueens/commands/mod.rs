//! Turns each command's arguments into a call of the library.

mod batch;
mod count;
pub mod export;
mod generate;
mod grade;
mod manual;
mod prove;
mod sample;

use std::path::Path;

use anyhow::{Result, bail};

use crate::cli::{
    Check, Cli, Command, Convert, Count, Estimate, Explain, List, MainJob, Prove, Sample, Show, Solve,
    Streams, TraceArguments,
};
use crate::report::Report;

pub fn run(mut cli: Cli, report: &mut Report) -> Result<()> {
    match &mut cli.command {
        Some(Command::Solve(Solve { streams, .. })) => streams.take_files(true),
        Some(
            Command::List(List { streams, .. })
            | Command::Count(Count { streams, .. })
            | Command::Sample(Sample { streams, .. })
            | Command::Estimate(Estimate { streams, .. })
            | Command::Check(Check { streams, .. })
            | Command::Trace(TraceArguments { streams, .. })
            | Command::Explain(Explain { streams, .. })
            | Command::Prove(Prove { streams, .. })
            | Command::Show(Show { streams, .. })
            | Command::Convert(Convert { streams, .. }),
        ) => streams.take_files(false),
        _ => {}
    }
    match cli.command {
        None => batch::solve(&main_job(cli.main_job)?, report),
        Some(Command::Solve(arguments)) => batch::solve(&arguments, report),
        Some(Command::List(arguments)) => batch::list(&arguments, report),
        Some(Command::Count(arguments)) if arguments.squares => sample::count_by_square(&arguments, report),
        Some(Command::Sample(arguments)) => sample::sample(&arguments, report),
        Some(Command::Estimate(arguments)) => sample::estimate(&arguments, report),
        Some(Command::Count(arguments)) => count::count(&arguments, report),
        Some(Command::Merge(arguments)) => count::merge(&arguments, report),
        Some(Command::Export(arguments)) if arguments.check => export::check(&arguments, report),
        Some(Command::Export(arguments)) => export::write(&arguments),
        Some(Command::Check(arguments)) => batch::check(&arguments, report),
        Some(Command::Grade(arguments)) => grade::run(&arguments, report),
        Some(Command::Trace(arguments)) => batch::trace(&arguments, report),
        Some(Command::Explain(arguments)) => batch::explain(&arguments, report),
        Some(Command::Prove(arguments)) => prove::run(&arguments, report),
        Some(Command::Show(arguments)) => batch::show(&arguments, report),
        Some(Command::Convert(arguments)) => batch::convert(&arguments, report),
        Some(Command::Generate(arguments)) => generate::run(&arguments, report),
        Some(Command::Completions { shell }) => manual::completions(shell),
        Some(Command::Man) => manual::page(),
    }
}

/// Whether the run is sure never to wait for another process: a short file is answered into a file.
pub fn never_waits(cli: &Cli) -> bool {
    const SHORT: u64 = 4096;
    let (None, Some(input), Some(output)) = (&cli.command, &cli.main_job.input, &cli.main_job.output) else {
        return false;
    };
    let is_file = |path: &Path, most| {
        path.as_os_str() != "-" && path.metadata().is_ok_and(|file| file.is_file() && file.len() <= most)
    };
    is_file(input, SHORT) && (is_file(output, u64::MAX) || output.as_os_str() != "-" && !output.exists())
}

/// `nqueens INPUT OUTPUT`, as the equivalent `solve` command.
fn main_job(cli: MainJob) -> Result<Solve> {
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
