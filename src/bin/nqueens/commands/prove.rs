use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use nqueens::format::{Content, Writer};
use nqueens::{Answer, Board, ProveError};

use crate::cli::Prove;
use crate::input::Input;
use crate::output::Output;
use crate::progress::Progress;
use crate::report::Report;
use crate::{bugs, machine, signals};

pub fn run(arguments: &Prove, report: &mut Report) -> Result<()> {
    report.quiet = arguments.streams.reading.quiet;
    let mut input = Input::boards("prove", &arguments.streams, false)?;
    let name = &input.name;
    let only = input.reader.only_record().with_context(|| format!("cannot read {name}"))?;
    let (line, board) = match only.map(|record| (record.line, record.content)) {
        Some((line, Content::Board(board))) => (line, board),
        Some((_, Content::Invalid(error))) => bail!("{name}:{error}"),
        _ => bail!("`prove` takes exactly one board"),
    };
    let open = |extension: &str| {
        let mut path = arguments.streams.output.clone().unwrap_or_default().into_os_string();
        path.push(extension);
        Output::open(Some(&PathBuf::from(path)), &[&input.handle]).map(Output::all_or_nothing)
    };
    let files = [open(".opb")?, open(".pbp")?];
    bugs::guarded(&format!(" on the board of {name}:{line}"), || {
        prove(arguments, (name, line), board, files, report)
    })
}

fn prove(
    arguments: &Prove,
    (name, line): (&str, u64),
    board: &Board,
    files: [Output; 2],
    report: &mut Report,
) -> Result<()> {
    let [mut model, mut proof] = files;
    let mut solver = machine::solver(&arguments.limits, report)?.with_first(arguments.first);
    let progress = Progress::start(report.quiet, None, "");
    let proved = solver.prove(board, &mut model, &mut proof);
    drop(progress);
    signals::check()?;
    let answer = proved.map_err(|error| match error {
        ProveError::Write(error) => {
            anyhow!(error).context(format!("cannot write {} and {}", model.name, proof.name))
        }
        refusal => anyhow!("{name}:{line}:1: {refusal}"),
    })?;
    match answer {
        Answer::Unknown => {
            report.summary.unknown += 1;
            report.note_proved(name, line, &solver.take_proved_queens());
        }
        Answer::Solved(_) if !arguments.first => {
            report.note("the board has a solution, so no certificate is written")
        }
        _ => model.finish().and_then(|()| proof.finish())?,
    }
    let mut text = Vec::new();
    let writer = Writer::new(arguments.format.into()).with_no_solution(arguments.wording.no_solution());
    writer.answer(&mut text, line, board, &answer);
    Output::open(None, &[])?.put(text)
}
