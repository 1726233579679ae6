//! The commands that answer each board of an input.

use std::path::Path;

use anyhow::{Result, anyhow};
use clap::ColorChoice;
use nqueens::batch::{Error, Event, Run, Selection, Summary};
use nqueens::format::{Reader, Scoring, Style, Writer};
use nqueens::{Picture, Solver};

use crate::cli::{Check, Convert, ConvertFormat, Explain, List, Show, Solve, Streams, TraceArguments};
use crate::input::Input;
use crate::output::Output;
use crate::progress::Progress;
use crate::report::{self, Report};
use crate::{machine, signals};

/// A command's open files.
pub struct Files {
    pub input: Input,
    answers: Option<Input>,
    pub output: Output,
    /// Whether progress is measured in completions rather than bytes of input.
    lists: bool,
    /// Whether the solver shows its own progress on each board.
    pub is_by_board: bool,
    zero_based: bool,
}

impl Files {
    /// Without a file of `answers`, `check` and `show` take answers as their input too.
    pub fn open(
        command: &str,
        streams: &Streams,
        answers: Option<&Path>,
        report: &mut Report,
    ) -> Result<Self> {
        (report.quiet, report.zero_based) = (streams.reading.quiet, streams.reading.zero_based);
        let takes_answers = matches!(command, "check" | "show") && answers.is_none();
        let input = Input::boards(command, streams, takes_answers)?;
        let answers = answers.map(|path| input.answers(path, &streams.reading)).transpose()?;
        let read = [&input.handle, answers.as_ref().map_or(&None, |answers| &answers.handle)];
        let output = Output::open(streams.output.as_deref(), &read)?;
        Ok(Self {
            input,
            answers,
            output,
            lists: command == "list",
            is_by_board: false,
            zero_based: streams.reading.zero_based,
        })
    }

    /// Runs `call` over these files, and then commits the output.
    pub fn run(
        self,
        solver: Solver,
        writer: Writer,
        report: &mut Report,
        call: impl FnOnce(Run, Option<(&str, Reader<'static>)>) -> Result<Summary, Error>,
    ) -> Result<()> {
        let Self { input, answers, mut output, lists, is_by_board, zero_based } = self;
        let (total, things) = if lists { (None, "listed") } else { (input.len, "bytes read") };
        let progress = Progress::start(report.quiet || is_by_board, total, things);
        let listener = |event| {
            if let Event::Progress(summary) = &event {
                progress.set(if lists { summary.listed } else { summary.bytes });
            }
            report.hear(&input.name, event);
        };
        let (answers_name, answers) = answers.map(|answers| (answers.name, answers.reader)).unzip();
        let run = Run::new(input.reader, &mut output)
            .with_solver(solver)
            .with_writer(writer.with_zero_based(zero_based))
            .with_listener(listener);
        let ended = call(run, answers_name.as_deref().zip(answers));
        drop(progress);
        match ended {
            Ok(_) => output.finish(),
            Err(Error::ReadAnswers(error)) => {
                Err(failure(Error::Read(error), &answers_name.unwrap_or_default(), &output))
            }
            Err(error) => Err(failure(error, &input.name, &output)),
        }
    }
}

/// The library's error, with the names of the files.
pub fn failure(error: Error, input: &str, output: &Output) -> anyhow::Error {
    match error {
        Error::Read(error) => anyhow!(error).context(format!("cannot read {input}")),
        Error::Write(error) => output.failure(error),
        Error::NoValidBoard => anyhow!("{input} has no valid board"),
        Error::Cancelled => signals::Interrupted.into(),
        error @ Error::Internal(_) => anyhow!("{input}: {error}"),
        error => error.into(),
    }
}

pub fn selection(limit: Option<u128>, fundamental: bool) -> Selection {
    let mut selection = Selection::default();
    (selection.limit, selection.fundamental) = (limit, fundamental);
    selection
}

pub fn has_extension(streams: &Streams, wanted: &str) -> bool {
    streams
        .output
        .as_deref()
        .and_then(Path::extension)
        .is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

fn picture(streams: &Streams, choice: ColorChoice, output: &Output) -> Picture {
    let suits = || anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never;
    if has_extension(streams, "svg") {
        Picture::Svg
    } else if choice == ColorChoice::Always || (choice == ColorChoice::Auto && output.is_stdout() && suits())
    {
        Picture::ColouredText
    } else {
        Picture::Text
    }
}

pub fn solve(Solve { streams, options }: &Solve, report: &mut Report) -> Result<()> {
    let files = Files::open("solve", streams, None, report)?;
    let solver = machine::solver(&options.limits, report)?.with_first(options.first);
    let style: Style = options.format.into();
    report.sums_efforts = style != Style::Json;
    let writer = Writer::new(style).with_no_solution(options.wording.no_solution());
    files.run(
        solver,
        writer,
        report,
        |run, _| if options.stats { run.solve_with_effort() } else { run.solve() },
    )
}

pub fn list(arguments: &List, report: &mut Report) -> Result<()> {
    let files = Files::open("list", &arguments.streams, None, report)?;
    let solver = machine::solver(&arguments.limits, report)?.with_first(arguments.first);
    let selection = selection(arguments.limit, arguments.fundamental);
    files.run(solver, Writer::new(arguments.format.into()), report, |run, _| run.list(selection))
}

pub fn check(arguments: &Check, report: &mut Report) -> Result<()> {
    let files = Files::open("check", &arguments.streams, arguments.answers.as_deref(), report)?;
    let solver = machine::solver(&arguments.limits, report)?;
    let style = arguments.format.map_or(Style::Pairs, Style::from);
    let writer = Writer::new(style).with_no_solution(arguments.wording.no_solution());
    let mut scoring = Scoring::default();
    (scoring.extract, scoring.add_givens) = (arguments.extract, arguments.add_givens);
    scoring.answer_key.clone_from(&arguments.answer_key);
    files.run(solver, writer, report, |run, answers| match answers {
        Some((name, answers)) if arguments.lenient || scoring != Scoring::default() => {
            run.check_answers_pass_at(name, answers.with_scoring(scoring), &arguments.pass_at)
        }
        Some((name, answers)) => run.check_answers_pass_at(name, answers, &arguments.pass_at),
        None if arguments.complete => run.check_complete(),
        None => run.check(),
    })
}

pub fn explain(arguments: &Explain, report: &mut Report) -> Result<()> {
    let files = Files::open("explain", &arguments.streams, None, report)?;
    let solver = machine::solver(&arguments.limits, report)?;
    let picture = picture(&arguments.streams, arguments.colouring.color, &files.output);
    files.run(solver, Writer::new(arguments.format.into()), report, |run, _| run.explain(picture))
}

pub fn trace(arguments: &TraceArguments, report: &mut Report) -> Result<()> {
    /// More steps than anyone watches, yet few enough for the page to be emailed.
    const STEPS_OF_A_PAGE: u64 = 20_000;
    let files = Files::open("trace", &arguments.streams, None, report)?;
    let solver = machine::solver(&arguments.limits, report)?;
    let style: Style = arguments.format.into();
    let is_page =
        style != Style::Json && ["html", "htm"].iter().any(|html| has_extension(&arguments.streams, html));
    files.run(solver, Writer::new(style), report, |run, _| match arguments.limit {
        limit if is_page => run.trace_as_page(limit.unwrap_or(STEPS_OF_A_PAGE)),
        limit => run.trace(limit.unwrap_or(u64::MAX)),
    })
}

pub fn convert(arguments: &Convert, report: &mut Report) -> Result<()> {
    let files = Files::open("convert", &arguments.streams, None, report)?;
    let solver = machine::solver(&arguments.limits, report)?;
    match arguments.format {
        ConvertFormat::Rows => report.note("this is read back with `--from rows`"),
        ConvertFormat::Opb | ConvertFormat::Pb | ConvertFormat::Cnf | ConvertFormat::Lp
            if report.zero_based =>
        {
            report.note(report::MODELS_FROM_1)
        }
        _ => {}
    }
    files.run(solver, Writer::new(Style::Pairs), report, |run, _| run.convert(arguments.format.into()))
}

pub fn show(arguments: &Show, report: &mut Report) -> Result<()> {
    let files = Files::open("show", &arguments.streams, arguments.answers.as_deref(), report)?;
    let picture = picture(&arguments.streams, arguments.colouring.color, &files.output);
    let writer = Writer::new(Style::Pairs).with_no_solution(arguments.wording.no_solution());
    files.run(machine::cancellable(), writer, report, |run, answers| {
        run.show(picture, answers.map(|(_, answers)| answers.with_lenient(arguments.lenient)))
    })
}
