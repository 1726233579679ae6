//! One board's count, with progress reports and an optional checkpoint.

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use thiserror::Error;

use super::checkpoint::{self, Checkpoint};
use super::scheduler::{self, Ledger};
use super::{CountError, Plan, Scheme, Shard, symmetric};
use crate::board::Board;
use crate::runtime::{Clock, Stopwatch, Watch};
use crate::solve::Solver;

/// The shortest interval between saves. A crash loses the units finished since the last save, and those in progress.
const SAVE_EVERY: Duration = Duration::from_millis(250);
/// Counting waits for each save. So on a slow disk the interval grows to 50 times the last save's duration, up to 5 s.
const SAVES_APART: u32 = 50;

/// Why a [`LongCount`] or a [`merge`](super::merge) gave no count.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum LongCountError {
    /// The board was refused, or the count was stopped. What was finished is in the checkpoint.
    #[error(transparent)]
    Count(#[from] CountError),
    /// A checkpoint is damaged, belongs to another count, is in use, or cannot be read or written.
    #[error("{0}")]
    Checkpoint(String),
    /// One message for each shard that is missing, repeated, unfinished, of another count, or damaged.
    #[error("no total: every shard must be there once, finished and sound")]
    Shards(Vec<String>),
    /// An [`audit`](super::audit) found the count to be wrong, and says where.
    #[error("the audit failed: {0}")]
    Audit(String),
}

/// A count that reports its progress, and can be stopped, resumed and split.
///
/// ```
/// use nqueens::{Board, LongCount, Solver};
///
/// let (solver, board, folder) = (Solver::new(), Board::new(13)?, tempfile::tempdir()?);
/// let parts = [("1/2", folder.path().join("a")), ("2/2", folder.path().join("b"))];
/// for (shard, path) in &parts {
///     LongCount::new(&solver, &board).with_checkpoint(path, shard.parse()?).run(|_share_done| {})?;
/// }
/// assert_eq!(nqueens::merge(&solver, &parts.map(|(_, path)| path), false)?, 73_712);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct LongCount<'a> {
    solver: &'a Solver,
    board: &'a Board,
    fundamental: bool,
    scheme: Option<Scheme>,
    checkpoint: Option<PathBuf>,
    shard: Shard,
}

impl<'a> LongCount<'a> {
    /// The count of a board's completions, within the solver's limits.
    pub fn new(solver: &'a Solver, board: &'a Board) -> Self {
        Self { solver, board, fundamental: false, scheme: None, checkpoint: None, shard: Shard::WHOLE }
    }

    /// Counts an empty board's solutions up to rotation and reflection.
    #[must_use]
    pub fn with_fundamental(self, fundamental: bool) -> Self {
        Self { fundamental, ..self }
    }

    /// Numbers the units by this scheme. The default is the checkpoint's scheme, or else the quickest for the board.
    #[must_use]
    pub fn with_scheme(self, scheme: Option<Scheme>) -> Self {
        Self { scheme, ..self }
    }

    /// Counts this shard, saves its progress at `path`, and resumes from what is there.
    #[must_use]
    pub fn with_checkpoint(self, path: impl Into<PathBuf>, shard: Shard) -> Self {
        Self { checkpoint: Some(path.into()), shard, ..self }
    }

    /// The count, or `None` if this is one of several shards. `progress` is called with the fraction done.
    pub fn run(self, progress: impl FnMut(f64) + Send + 'static) -> Result<Option<u128>, LongCountError> {
        let Self { solver, board, shard, .. } = self;
        if self.fundamental && !board.is_empty() {
            return Err(CountError::NotEmpty.into());
        }
        let path = self.checkpoint.as_deref();
        let stored = path.map(|path| checkpoint::stored_scheme(path, board)).transpose()?.flatten();
        let plan = solver.plan_by(board, self.scheme.or(stored), &solver.watch())?;
        let checkpoint = path.map(|path| Checkpoint::open(path, board, &plan, shard)).transpose()?;

        let whole = Vec::from_iter(std::iter::once(0..shard.len(plan.units())));
        let (missing, tallies) =
            checkpoint.as_ref().map_or((whole.clone(), 0), |saved| (saved.log.missing(), saved.log.tally));
        let journal = Journal {
            all_cost: cost(&plan, shard, &whole),
            cost_left: cost(&plan, shard, &missing),
            plan: plan.clone(),
            shard,
            progress,
            tallies,
            saver: checkpoint.map(|checkpoint| Saver::new(checkpoint, solver.clock())),
        };
        let (mut journal, ending) = scheduler::run(&plan, shard, missing, journal);
        journal.saver.as_mut().map_or(Ok(()), Saver::save)?;
        ending.map_err(CountError::from)?;
        (shard == Shard::WHOLE)
            .then(|| total(board, journal.tallies, self.fundamental, plan.watch()))
            .transpose()
    }
}

/// The count, from the sum of all the tallies.
pub(super) fn total(
    board: &Board,
    tallies: u128,
    fundamental: bool,
    watch: &Watch,
) -> Result<u128, LongCountError> {
    let all = Plan::total(tallies).filter(|_| tallies < u128::MAX);
    let all =
        all.ok_or_else(|| LongCountError::Checkpoint("the tallies do not add up to a whole count".into()))?;
    let total = if fundamental { symmetric::whole_classes(board, all, watch)? } else { Some(all) };
    total.ok_or_else(|| {
        LongCountError::Checkpoint("the total does not agree with the symmetric solutions, modulo 8".into())
    })
}

/// The estimated cost of these positions of the shard. A range of 200,000 or more is sampled.
fn cost(plan: &Plan, shard: Shard, positions: &[Range<u64>]) -> f64 {
    const SAMPLE: u64 = 100_000;
    let cost = |range: &Range<u64>| {
        let stride = ((range.end - range.start) / SAMPLE) | 1;
        let sample = range.clone().step_by(stride as usize).map(|position| plan.cost(shard.unit(position)));
        sample.sum::<f64>() * stride as f64
    };
    positions.iter().map(cost).sum()
}

/// Adds up the tallies of a [`LongCount`], reports its progress, and saves it.
struct Journal<P> {
    plan: Plan,
    shard: Shard,
    progress: P,
    all_cost: f64,
    cost_left: f64,
    tallies: u128,
    saver: Option<Saver>,
}

impl<P: FnMut(f64) + Send + 'static> Ledger for Journal<P> {
    fn record(&mut self, position: u64, tally: u128) -> bool {
        self.tallies = self.tallies.saturating_add(tally);
        self.cost_left -= self.plan.cost(self.shard.unit(position));
        (self.progress)((1.0 - self.cost_left / self.all_cost).clamp(0.0, 1.0));
        self.saver.as_mut().is_none_or(|saver| saver.add(position, tally).is_ok())
    }
}

/// Collects finished units, and appends them to the checkpoint once every `interval`.
struct Saver {
    /// The error, once a write has failed: the file may end in a partial line, so nothing more may be appended.
    checkpoint: Result<Checkpoint, LongCountError>,
    positions: Vec<u64>,
    tallies: u128,
    since_save: Stopwatch,
    interval: Duration,
}

impl Saver {
    fn new(checkpoint: Checkpoint, clock: Clock) -> Self {
        let since_save = clock.stopwatch();
        Self {
            checkpoint: Ok(checkpoint),
            positions: Vec::new(),
            tallies: 0,
            since_save,
            interval: SAVE_EVERY,
        }
    }

    fn add(&mut self, position: u64, tally: u128) -> Result<(), LongCountError> {
        self.positions.push(position);
        self.tallies += tally;
        if self.since_save.elapsed() < self.interval { Ok(()) } else { self.save() }
    }

    fn save(&mut self) -> Result<(), LongCountError> {
        let checkpoint = self.checkpoint.as_mut().map_err(|failure| failure.clone())?;
        if self.positions.is_empty() {
            return Ok(());
        }
        self.since_save.restart();
        let saved = checkpoint.save(&std::mem::take(&mut self.positions), std::mem::take(&mut self.tallies));
        self.interval = (SAVES_APART * self.since_save.elapsed()).clamp(SAVE_EVERY, 20 * SAVE_EVERY);
        saved.inspect_err(|failure| self.checkpoint = Err(failure.clone()))
    }
}
