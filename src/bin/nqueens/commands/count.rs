use anyhow::{Result, anyhow, bail};
use nqueens::format::Writer;
use nqueens::{Answer, Board, CountError, Express, LongCount, LongCountError, Shard, Solver};

use crate::cli::{Count, Merge};
use crate::input::{Extent, Input};
use crate::machine;
use crate::output::Output;
use crate::pipeline::{self, Job, Outcome};
use crate::progress::Progress;
use crate::report::Report;
use crate::{report, signals};

struct Counting {
    writer: Writer,
    express: Express,
    limit: u128,
    fundamental: bool,
}

impl Counting {
    fn count(&self, solver: &mut Solver, board: &Board) -> Result<u128, CountError> {
        if !self.fundamental {
            return solver.count_up_to(board, self.limit);
        }
        if !board.is_empty() {
            return Err(CountError::NotEmpty);
        }
        // No class has more than eight solutions.
        let enough = self.limit.saturating_mul(8);
        match solver.count_up_to(board, enough)? {
            all if all == enough => Ok(self.limit),
            all => Ok(solver.count_fundamental(board, all)?.min(self.limit)),
        }
    }
}

impl Job for Counting {
    fn writer(&self) -> &Writer {
        &self.writer
    }

    fn express(&self) -> Option<&Express> {
        (!self.fundamental).then_some(&self.express)
    }

    #[inline]
    fn answer(&self, solver: &mut Solver, out: &mut Vec<u8>, line: u64, board: &Board) -> Outcome {
        match self.count(solver, board) {
            Ok(count) => {
                self.writer.count(out, line, board, count);
                Outcome::Answered
            }
            Err(CountError::Stopped(_)) => Outcome::Unknown,
            Err(refusal) => Outcome::Refused(describe(refusal)),
        }
    }
}

pub fn describe(refusal: CountError) -> String {
    let hint = if refusal == CountError::TooManyEmptyColumns {
        "; `--limit K` counts up to K on any board"
    } else {
        ""
    };
    format!("{refusal}{hint}")
}

pub fn run(arguments: &Count, report: &mut Report) -> Result<()> {
    report.quiet = arguments.streams.reading.quiet;
    let mut input = Input::boards("count", &arguments.streams, None)?;
    let solver = machine::solver(&arguments.effort)?.with_memory_limit(machine::memory());
    let writer = Writer::new(arguments.format.into());

    // A lone board gets a progress bar of its own. Only a checkpoint is worth waiting on a pipe for.
    let needs_one = arguments.checkpoint.is_some() || arguments.scheme.is_some();
    if arguments.limit.is_none() && (input.len.is_some() || needs_one) {
        match input.look_ahead()? {
            Extent::OneBoard(line, board) => {
                return lone_board(arguments, &solver, &input, line, &board, &writer, report);
            }
            Extent::Empty | Extent::Several if needs_one => {
                bail!("--checkpoint and --scheme take exactly one board")
            }
            _ => {}
        }
    }
    let output = Output::open(arguments.streams.output.as_deref(), &[&input.handle])?;
    let limit = arguments.limit.unwrap_or(u128::MAX);
    let job = Counting {
        express: Express::counting(&solver, &writer, limit),
        writer,
        limit,
        fundamental: arguments.fundamental,
    };
    pipeline::run(&job, solver, input, output, report)
}

fn lone_board(
    arguments: &Count,
    solver: &Solver,
    input: &Input,
    line: u64,
    board: &Board,
    writer: &Writer,
    report: &mut Report,
) -> Result<()> {
    let path = arguments.checkpoint.as_deref();
    let stored =
        || path.filter(|path| path.is_file()).and_then(|path| same_file::Handle::from_path(path).ok());
    let mut output = Output::open(arguments.streams.output.as_deref(), &[&input.handle, &stored()])?;
    let mut count =
        LongCount::new(solver, board).with_fundamental(arguments.fundamental).with_scheme(arguments.scheme);
    if let Some(path) = path {
        count = count.with_checkpoint(path, arguments.shard.unwrap_or(Shard::WHOLE));
    }
    let progress = Progress::of_shares(report.quiet);
    let counted = count.run(move |share| progress.set_share(share));
    // A new checkpoint was not there to be told from the output.
    output.require_apart_from(&[&stored()])?;
    match (counted, arguments.shard) {
        (Ok(Some(count)), None) => writer.count(&mut output.buffer, line, board, count),
        (Ok(_), shard) => {
            let shard = shard.unwrap_or(Shard::WHOLE);
            report.note(format_args!("shard {shard} is finished; `nqueens merge` adds up the shards"));
        }
        (Err(LongCountError::Count(CountError::Stopped(_))), shard) => {
            if let Some(path) = path {
                report.note(format_args!(
                    "progress is saved in {}; the same command resumes it",
                    path.display()
                ));
            }
            signals::check()?;
            report.findings.unknown += 1;
            if shard.is_none() {
                writer.answer(&mut output.buffer, line, board, &Answer::Unknown);
            }
        }
        (Err(LongCountError::Count(refusal)), _) => {
            return Err(anyhow!("{}:{line}:1: {}", input.name, describe(refusal)));
        }
        (Err(error), _) => return Err(error.into()),
    }
    output.finish()
}

pub fn merge(arguments: &Merge) -> Result<()> {
    let solver = Solver::new().with_cancel_flag(signals::cancel_flag());
    let total = nqueens::merge(&solver, &arguments.files, arguments.fundamental);
    signals::check()?;
    if let Err(LongCountError::Shards(problems)) = &total {
        problems.iter().for_each(report::print);
    }
    let mut output = Output::open(None, &[])?;
    output.line(total?);
    output.finish()
}
