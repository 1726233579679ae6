use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use nqueens::format::{Content, Record, Writer};
use nqueens::{Answer, Board, Cause, ProveError};

use crate::cli::Prove;
use crate::input::Input;
use crate::output::Output;
use crate::progress::Progress;
use crate::report::{self, Report};
use crate::{bugs, machine, signals};

pub fn run(arguments: &Prove, report: &mut Report) -> Result<()> {
    (report.quiet, report.zero_based) =
        (arguments.streams.reading.quiet, arguments.streams.reading.zero_based);
    let mut input = Input::boards("prove", &arguments.streams, false)?;
    let name = &input.name;
    let only = input.reader.only_record().with_context(|| format!("cannot read {name}"))?;
    let (record, board) = match only.map(|record| (record, record.content)) {
        Some((record, Content::Board(board))) => (record, board),
        Some((_, Content::Invalid(error))) => bail!("{name}:{error}"),
        _ => bail!("`prove` takes exactly one board"),
    };
    report.hear_of(name, &record);
    if report.zero_based {
        report.note(report::MODELS_FROM_1);
    }
    let stem = arguments.streams.output.clone().unwrap_or_default().into_os_string();
    let is_a_name = stem != "-" && !stem.to_string_lossy().ends_with(std::path::is_separator);
    ensure!(is_a_name, "`prove` writes two files, so -o takes the start of their names, as in `-o board`");
    let open = |extension: &str| {
        let mut path = stem.clone();
        path.push(extension);
        Output::open(Some(&PathBuf::from(path)), &[&input.handle]).map(Output::all_or_nothing)
    };
    let files = [open(".opb")?, open(".pbp")?];
    bugs::guarded(&format!(" on the board of {name}:{}", record.line), || {
        prove(arguments, (name, record), board, files, report)
    })
}

fn prove(
    arguments: &Prove,
    (name, record): (&str, Record),
    board: &Board,
    files: [Output; 2],
    report: &mut Report,
) -> Result<()> {
    let ([mut model, mut proof], line) = (files, record.line);
    let mut solver = machine::solver(&arguments.limits, report)?.with_first(arguments.first);
    let progress = Progress::start(report.quiet, None, "");
    let proved = solver.prove(board, &mut model, &mut proof);
    drop(progress);
    signals::check()?;
    let answer = match proved {
        Ok(Answer::Unknown) => {
            report.summary.unknown += 1;
            let shortage = solver.last_stop().filter(|stopped| stopped.cause() == Cause::Memory);
            shortage.inspect(|shortage| report::print(format_args!("{name}:{line}:1: {shortage}")));
            report.note_proved(name, line, &solver.take_proved_queens());
            Answer::Unknown
        }
        Ok(answer @ Answer::Solved(_)) if !arguments.first => {
            report.note("the board has a solution, so no certificate is written");
            answer
        }
        Ok(answer) => {
            return model
                .finish()
                .and_then(|()| proof.finish())
                .and_then(|()| write(arguments, record, board, &answer));
        }
        Err(ProveError::Unfinished(answer)) => {
            report.summary.unknown += 1;
            let cause = solver.last_stop().map_or(String::new(), |stopped| format!(": {stopped}"));
            report::print(format_args!("nqueens: the answer was found, but has no certificate{cause}"));
            answer
        }
        Err(ProveError::Write(error)) => bail!("cannot write {} and {}: {error}", model.name, proof.name),
        Err(refusal) => bail!("{name}:{line}:1: {refusal}"),
    };
    if Path::new(&proof.name).is_file() {
        report::print(format_args!("nqueens: {} is from an earlier run", proof.name));
    }
    write(arguments, record, board, &answer)
}

fn write(arguments: &Prove, record: Record, board: &Board, answer: &Answer) -> Result<()> {
    let mut text = Vec::new();
    let writer = Writer::new(arguments.format.into()).with_no_solution(arguments.wording.no_solution());
    let writer = writer.with_zero_based(arguments.streams.reading.zero_based);
    writer.answer(&mut text, record.line, board, answer);
    writer.id(&mut text, &record);
    Output::open(None, &[])?.put(text)
}
