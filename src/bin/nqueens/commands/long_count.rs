//! One board's count, unit by unit, with a progress bar and perhaps a checkpoint.

use std::ops::Range;
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use nqueens::format::Writer;
use nqueens::{Answer, Board, CountError, Plan, Solver};
use same_file::Handle;

use super::count::describe;
use crate::checkpoint::{Checkpoint, Header, Shard};
use crate::cli::Count;
use crate::input::Input;
use crate::output::Output;
use crate::progress::Progress;
use crate::report::Report;
use crate::signals;

const SAVE_EVERY: Duration = Duration::from_millis(250);

pub fn run(
    arguments: &Count,
    solver: &Solver,
    input: &Input,
    line: u64,
    board: &Board,
    writer: &Writer,
    report: &mut Report,
) -> Result<()> {
    let refuse = |refusal| anyhow!("{}:{line}:1: {}", input.name, describe(refusal));
    if arguments.fundamental && !board.is_empty() {
        return Err(refuse(CountError::NotEmpty));
    }
    let plan = solver.plan(board).map_err(refuse)?;
    let shard = arguments.shard.unwrap_or(Shard::WHOLE);
    let path = arguments.checkpoint.as_deref();
    let mut checkpoint =
        path.map(|path| Checkpoint::open(path, Header::new(board, &plan, shard)?)).transpose()?;
    let stored = path.and_then(|path| Handle::from_path(path).ok());
    let mut output = Output::open(arguments.streams.output.as_deref(), &[&input.handle, &stored])?;

    let tally = Run { plan: &plan, shard, quiet: report.quiet }.finish(checkpoint.as_mut())?;
    if let Some(path) = path.filter(|_| tally.is_none()) {
        report.note(format_args!("progress is saved in {}; the same command resumes it", path.display()));
    }
    signals::check()?;
    let count = match tally {
        Some(_) if arguments.shard.is_some() => {
            report.note(format_args!("shard {shard} is finished; `nqueens merge` adds up the shards"));
            return output.finish();
        }
        Some(tally) => {
            let all =
                Plan::total(tally).context("the checkpoint's tallies do not add up to a whole count")?;
            if arguments.fundamental { solver.count_fundamental(board, all).ok() } else { Some(all) }
        }
        None => None,
    };
    signals::check()?;
    match count {
        Some(count) => writer.count(&mut output.buffer, line, board, count),
        None => {
            report.findings.unknown += 1;
            if arguments.shard.is_none() {
                writer.answer(&mut output.buffer, line, board, &Answer::Unknown);
            }
        }
    }
    output.finish()
}

struct Run<'a> {
    plan: &'a Plan,
    shard: Shard,
    quiet: bool,
}

impl Run<'_> {
    /// Counts what is left of the shard. Returns the sum of all its tallies, or `None` if it was stopped.
    fn finish(&self, mut checkpoint: Option<&mut Checkpoint>) -> Result<Option<u128>> {
        let whole = 0..self.shard.len(self.plan.units());
        let (missing, mut total) = checkpoint
            .as_ref()
            .map_or((vec![whole.clone()], 0), |saved| (saved.log.missing(), saved.log.tally));
        let mut left: u64 = missing.iter().map(|range| range.end - range.start).sum();
        let (all_work, work_left) = (self.work(&[whole]), self.work(&missing));
        // Scaled, as the nanoseconds of the largest counts would not fit.
        let steps = |work: f64| (work / all_work * 1e15) as u64;
        let progress = Progress::start(self.quiet, steps(all_work - work_left), Some(steps(all_work)), "");

        let threads = rayon::current_num_threads()
            .min(self.plan.max_counters())
            .min(left.try_into().unwrap_or(usize::MAX));
        let queue = Mutex::new(missing.into_iter().flatten());
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let (sender, results) = mpsc::channel();
        rayon::in_place_scope(|scope| {
            for sender in vec![sender; threads] {
                scope.spawn(move |_| {
                    let mut counter = self.plan.counter();
                    while let Some(position) = next()
                        && let Ok(tally) = counter.tally(self.shard.unit(position))
                        && sender.send((position, tally)).is_ok()
                    {}
                });
            }
            let mut running = true;
            while running {
                let (mut positions, mut sum) = (Vec::new(), 0);
                let deadline = Instant::now() + SAVE_EVERY;
                while let Some(wait) = deadline.checked_duration_since(Instant::now()).filter(|_| running) {
                    match results.recv_timeout(wait) {
                        Ok((position, tally)) => {
                            positions.push(position);
                            sum += tally;
                            progress.add(steps(self.cost(position)));
                        }
                        Err(reason) => running = reason == mpsc::RecvTimeoutError::Timeout,
                    }
                }
                if let Some(checkpoint) = checkpoint.as_mut().filter(|_| !positions.is_empty()) {
                    checkpoint.save(&positions, sum).inspect_err(|_| signals::cancel())?;
                }
                left -= positions.len() as u64;
                total = total.saturating_add(sum);
            }
            Ok((left == 0).then_some(total))
        })
    }

    fn cost(&self, position: u64) -> f64 {
        self.plan.cost(self.shard.unit(position))
    }

    /// The cost of these positions, from a sample where there are very many.
    fn work(&self, positions: &[Range<u64>]) -> f64 {
        let cost = |range: &Range<u64>| {
            let stride = ((range.end - range.start) / 100_000) | 1;
            range.clone().step_by(stride as usize).map(|position| self.cost(position)).sum::<f64>()
                * stride as f64
        };
        positions.iter().map(cost).sum()
    }
}
