use anyhow::{Result, bail};
use nqueens::format::Writer;
use nqueens::{Board, CountError, Express, Solver};

use super::long_count;
use crate::cli::Count;
use crate::input::{Extent, Input};
use crate::machine;
use crate::output::Output;
use crate::pipeline::{self, Job, Outcome};
use crate::report::Report;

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
    if arguments.limit.is_none() && (input.len.is_some() || arguments.checkpoint.is_some()) {
        match input.look_ahead()? {
            Extent::OneBoard(line, board) => {
                return long_count::run(arguments, &solver, &input, line, &board, &writer, report);
            }
            Extent::Empty | Extent::Several if arguments.checkpoint.is_some() => {
                bail!("--checkpoint takes exactly one board")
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
