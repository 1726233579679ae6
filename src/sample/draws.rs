//! Draws completions: exactly evenly from a count or a list, or else approximately, each from a population of its own.

use std::fmt;

use rand::{RngExt, SeedableRng};

use super::mean::Mean;
use super::population::{Population, Start};
use super::team::Team;
use super::{FEW, MAX_SIZE, Rng, TOO_LARGE};
use crate::board::{Board, Placement, Square};
use crate::count::{CountError, Ranking};
use crate::runtime::{Budget, Progress, Stopped, Watch};
use crate::solve::large::Position;
use crate::solve::{Completions, Solver, complete};

/// A board is counted if that is estimated to take fewer nanoseconds than this.
const QUICK_COUNT: f64 = 3e9;
/// The work allowed for listing a board that seems to have few completions.
const QUICK_LISTING: u64 = 1_000_000_000;
/// The most queens in a batch of draws, or in a list of all completions.
const MOST_QUEENS: u64 = 1 << 23;
/// The populations that show whether a board has few completions, and how large its populations must be.
const TRIALS: u64 = 8;
/// The sweeps of the chain that each approximate draw takes.
const SWEEPS: usize = 4;

enum Source {
    Ranked(Ranking),
    Listed(Vec<Placement>),
    /// With the populations' scale, and the number of the next.
    Populations(Team, u32, u64),
}

/// An iterator of independent draws of a board's completions. It is empty if it is proved that there is none.
pub struct Samples {
    board: Board,
    source: Source,
    rng: Rng,
    wanted: u64,
    /// How many are still to be drawn.
    left: u64,
    ready: std::vec::IntoIter<Result<Placement, CountError>>,
    watch: Watch,
    progress: Progress,
}

/// Gives `visit` each completion, and returns true, if there are few and that takes less than `work`.
pub(super) fn list_few(
    solver: &Solver,
    board: &Board,
    work: u64,
    watch: &Watch,
    mut visit: impl FnMut(Placement),
) -> Result<bool, Stopped> {
    let most = u64::from(FEW).min(MOST_QUEENS / u64::from(board.size()));
    for (found, earlier) in Completions::new(solver, board, false, Budget::new(work, watch)).zip(0..) {
        match found {
            Ok(placement) if earlier < most => visit(placement),
            Err(stopped) if stopped != Stopped::WORK || watch.most_work() <= work => return Err(stopped),
            _ => return Ok(false),
        }
    }
    Ok(true)
}

impl Solver {
    /// Draws completions at random, with replacement. Each is exactly as likely as any other if the board can be
    /// counted in about a second, and otherwise nearly so; [`Samples::is_exact`] says which. The same seed gives the same
    /// draws on any number of threads. The timeout counts from this call.
    ///
    /// ```
    /// let samples = nqueens::Solver::new().sample(&nqueens::Board::new(12)?, 3, 7)?;
    /// assert!(samples.is_exact());
    /// assert_eq!(samples.collect::<Result<Vec<_>, _>>()?.len(), 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn sample(&self, board: &Board, samples: u64, seed: u64) -> Result<Samples, CountError> {
        self.samples(board, samples, seed, false)
    }

    /// Like [`Self::sample`], and exact however long the count takes. It fails where the board cannot be counted.
    pub fn sample_exactly(&self, board: &Board, samples: u64, seed: u64) -> Result<Samples, CountError> {
        self.samples(board, samples, seed, true)
    }

    fn samples(&self, board: &Board, wanted: u64, seed: u64, insists: bool) -> Result<Samples, CountError> {
        let watch = self.watch();
        let source = match self.plan_in_detail(board, &watch) {
            Ok(plan) if insists || plan.total_cost() <= QUICK_COUNT => {
                Source::Ranked(Ranking::new(plan, &self.progress)?)
            }
            Err(CountError::TooManyEmptyColumns) if insists => {
                const TOO_MANY: &str = "exact draws are limited to 32 empty columns, or to boards whose completions are quickly listed";
                self.listed(board, &watch)?.ok_or(CountError::TooLarge(TOO_MANY))?
            }
            Err(error)
                if insists || matches!(error, CountError::Stopped(stopped) if stopped != Stopped::WORK) =>
            {
                return Err(error);
            }
            _ => self.uncounted(board, seed, &watch)?,
        };
        let is_empty = match &source {
            Source::Ranked(ranking) => ranking.len() == 0,
            Source::Listed(all) => all.is_empty(),
            Source::Populations(..) => false,
        };
        let (left, rng, progress) =
            (if is_empty { 0 } else { wanted }, Rng::seed_from_u64(seed), self.progress.clone());
        Ok(Samples {
            board: board.clone(),
            source,
            rng,
            wanted,
            left,
            ready: Vec::new().into_iter(),
            watch,
            progress,
        })
    }

    fn listed(&self, board: &Board, watch: &Watch) -> Result<Option<Source>, Stopped> {
        let mut all = Vec::new();
        Ok(list_few(self, board, QUICK_LISTING, watch, |placement| all.push(placement))?
            .then_some(Source::Listed(all)))
    }

    /// The source for a board that is too slow to count.
    fn uncounted(&self, board: &Board, seed: u64, watch: &Watch) -> Result<Source, CountError> {
        let position =
            Position::new(board, self.backend).ok().filter(|_| board.size() <= MAX_SIZE).ok_or(TOO_LARGE)?;
        let (mut team, mut scale, mut next) = (Team::new(self, position.remainder(), seed, watch)?, 1, 0);
        // A large board's populations are slow, and one shows whether it has few completions.
        let trials = if position.remainder().empty > 300 { 1 } else { TRIALS };
        loop {
            let mut mean = Mean::default();
            for log in team.run(next..next + trials, scale, move |population, start, rng| {
                population.run(start, scale, rng)
            }) {
                mean.add(1.0, log?, &[]);
            }
            if next == 0 && mean.log().is_none() && position.witness(&mut Budget::unlimited(watch))?.is_none()
            {
                return Ok(Source::Listed(Vec::new()));
            }
            if next == 0
                && mean.log().is_none_or(|log| log < libm::log(FEW.into()))
                && let Some(listed) = self.listed(board, watch)?
            {
                return Ok(listed);
            }
            next += trials;
            if mean.effective() >= 0.6 * trials as f64 || team.start.larger(scale) == scale {
                return Ok(Source::Populations(team, scale, next));
            }
            scale = team.start.larger(scale);
        }
    }
}

/// The row of each empty column in one draw.
fn draw(population: &mut Population, start: &Start, scale: u32, rng: &mut Rng) -> Result<Vec<u32>, Stopped> {
    while population.run(start, scale, rng)?.is_none() {}
    let mut chain = population.draw(start, rng)?;
    (0..SWEEPS).try_for_each(|_| chain.sweep(rng, &mut population.budget))?;
    Ok(chain.columns.iter().map(|&column| chain.rows[column as usize]).collect())
}

impl Samples {
    /// Whether each completion is exactly as likely as any other.
    pub fn is_exact(&self) -> bool {
        !matches!(self.source, Source::Populations(..))
    }

    fn next_batch(&mut self) -> Result<Vec<Result<Placement, CountError>>, CountError> {
        self.watch.check()?;
        let (board, size) = (&self.board, self.board.size());
        let most = self.left.min((MOST_QUEENS / u64::from(size)).max(1));
        Ok(match &mut self.source {
            Source::Listed(all) => (0..most.min(1024))
                .map(|_| Ok(all[self.rng.random_range(0..all.len() as u32) as usize].clone()))
                .collect(),
            Source::Ranked(ranking) => {
                let images = if ranking.is_symmetric() { 8 } else { 1 };
                let choose = |_| (self.rng.random_range(0..ranking.len()), self.rng.random_range(0..images));
                let (ranks, images): (Vec<u128>, Vec<u8>) = (0..most).map(choose).unzip();
                let placement = |(mut queens, image): (Vec<Square>, u8)| {
                    queens.iter_mut().for_each(|queen| *queen = queen.image(size, image));
                    queens.sort_unstable_by_key(|queen| queen.column);
                    Ok(complete(board, queens.iter().map(|queen| queen.row - 1)))
                };
                ranking.find(&ranks, &self.progress)?.into_iter().zip(images).map(placement).collect()
            }
            &mut Source::Populations(ref mut team, scale, ref mut next) => {
                self.progress.tell(1.0 - self.left as f64 / self.wanted as f64);
                let each = (2000 / u64::from(size * scale)).max(1);
                let numbers = *next..*next + most.min(each * team.size(scale) as u64);
                *next = numbers.end;
                let drawn = team
                    .run(numbers, scale, move |population, start, rng| draw(population, start, scale, rng));
                drawn.into_iter().map(|rows| Ok(complete(board, rows?))).collect()
            }
        })
    }
}

impl Iterator for Samples {
    type Item = Result<Placement, CountError>;

    /// After an error there are no more.
    fn next(&mut self) -> Option<Self::Item> {
        if self.ready.len() == 0 && self.left > 0 {
            let batch = self.next_batch().unwrap_or_else(|error| vec![Err(error)]);
            self.left = if batch.iter().any(Result::is_err) { 0 } else { self.left - batch.len() as u64 };
            self.ready = batch.into_iter();
        }
        self.ready.next()
    }
}

impl fmt::Debug for Samples {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Samples").field("is_exact", &self.is_exact()).finish_non_exhaustive()
    }
}
