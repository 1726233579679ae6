//! Estimates a count: runs populations until their mean is precise enough, unless an exact count is quicker.

use std::f64::consts::LN_10;
use std::fmt;

use super::mean::Mean;
use super::population::{self, Population, Start};
use super::team::Team;
use super::{FEW, MAX_SIZE, Rng, TOO_LARGE};
use crate::board::Board;
use crate::count::{CountError, MAX_TABLE_SIZE, TOO_MANY_SQUARES};
use crate::model::Remainder;
use crate::runtime::{Budget, Stopped, Watch};
use crate::solve::Solver;
use crate::solve::large::Position;

/// About the nanoseconds that an estimate of a board that could be counted takes, times its squared error.
const COST_OF_ERROR: f64 = 10_000.0;
/// A count that takes fewer nanoseconds than this is always made.
const QUICK_COUNT: f64 = 3e7;
/// The populations' size is reviewed after each round of this many.
const ROUND: u64 = 32;
/// The work of the first attempt to list a board that seems to have few completions. Each later one has four times as much.
const FIRST_LISTING: u64 = 20_000_000;

/// What [`Solver::estimate`] is asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Precision {
    /// The relative standard error to reach, such as 0.01. By default it is 1%, 5% past 200 empty columns or with
    /// `squares`, and 25% past 2,000.
    pub error: Option<f64>,
    /// Estimates even a count that would be quicker to make exactly.
    pub no_exact: bool,
    /// Also estimates each square's share, to the same error.
    pub squares: bool,
}

/// An estimate of the number of completions. It is displayed as `2.349e17 ± 0.5%`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The number's logarithm to base 10. It is minus infinity only if it is proved that there is no completion.
    pub log10: f64,
    /// The relative standard error. `None` if a run was stopped while its weights were too few or too uneven to give one.
    pub error: Option<f64>,
    /// The number, if it was counted exactly.
    pub exact: Option<u128>,
    /// If it was asked for, the share of the completions that has a queen on each square, by column and then row.
    pub squares: Vec<Vec<f64>>,
    /// The root mean square of those shares' standard errors, over that of the shares. Givens are left out.
    pub squares_error: Option<f64>,
    /// What stopped the run before it reached the error that was asked for.
    pub stopped: Option<Stopped>,
}

impl Estimate {
    fn exactly(count: u128, squares: Vec<Vec<f64>>) -> Self {
        let squares_error = (!squares.is_empty()).then_some(0.0);
        Self {
            log10: libm::log10(count as f64),
            error: Some(0.0),
            exact: Some(count),
            squares,
            squares_error,
            stopped: None,
        }
    }

    /// The estimate of a board with these counts by square.
    pub(crate) fn of_counts(counts: &[Vec<u128>]) -> Self {
        let all: u128 = counts[0].iter().sum();
        let shares =
            |column: &Vec<u128>| column.iter().map(|&count| count as f64 / all.max(1) as f64).collect();
        Self::exactly(all, counts.iter().map(shares).collect())
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(count) = self.exact {
            return write!(f, "{count}");
        }
        // The digits are those that the error leaves meaningful, and one more.
        let places = self.error.map_or(0, |error| (1.0 - libm::log10(error.max(1e-9))).max(1.0) as usize);
        let exponent = (self.log10 - libm::log10(1.0 - 0.05 / libm::pow(10.0, places as f64))).floor();
        write!(f, "{:.places$}e{exponent}", libm::pow(10.0, self.log10 - exponent).max(1.0))?;
        match self.error.map(|error| 100.0 * error) {
            Some(percent) => {
                let places = (1.0 - libm::log10(percent.max(1e-7)).floor()).max(0.0) as usize;
                write!(f, " ± {percent:.places$}%")
            }
            None => f.write_str(" (too uneven to give an error)"),
        }
    }
}

/// One population's estimate, and with `squares` the share of each square along a chain from one of its completions.
fn run_one(
    population: &mut Population,
    start: &Start,
    scale: u32,
    squares: bool,
    rng: &mut Rng,
) -> Result<(Option<f64>, Vec<f32>), Stopped> {
    let (log, mut shares, size) = (population.run(start, scale, rng)?, Vec::new(), start.frame.size);
    if log.is_some() && squares {
        let (mut chain, sweeps) = (population.draw(start, rng)?, start.remainder.empty);
        shares.resize(size * size, 0.0);
        for _ in 0..sweeps {
            chain.sweep(rng, &mut population.budget)?;
            chain.columns.iter().for_each(|&column| {
                shares[column as usize * size + chain.rows[column as usize] as usize] += 1.0
            });
        }
        shares.iter_mut().for_each(|share| *share /= sweeps as f32);
    }
    Ok((log, shares))
}

/// An estimate in progress.
struct Run<'a> {
    solver: &'a Solver,
    board: &'a Board,
    precision: Precision,
    wanted: f64,
    watch: Watch,
    mean: Mean,
}

impl Run<'_> {
    /// The exact result, if that is quicker.
    fn count(&self, empty: usize) -> Result<Option<Estimate>, CountError> {
        // Such a count takes days, and even its plan takes longer than a rough estimate.
        if self.board.is_empty() && empty > 24 {
            return Ok(None);
        }
        let plan = match self.solver.plan_in_detail(self.board, &self.watch) {
            Err(CountError::Stopped(stopped)) if stopped != Stopped::WORK => return Err(stopped.into()),
            plan => plan.ok(),
        };
        let is_forced = empty <= population::counted(self.board.size() as usize);
        let affordable = if self.precision.no_exact {
            0.0
        } else {
            (COST_OF_ERROR / self.wanted.powi(2)).max(QUICK_COUNT)
        };
        match plan.filter(|plan| is_forced || plan.total_cost() <= affordable) {
            None => Ok(None),
            Some(plan) if self.precision.squares => {
                Ok(Some(Estimate::of_counts(&plan.count_by_square(self.board, &self.solver.progress)?)))
            }
            Some(plan) => Ok(Some(Estimate::exactly(plan.count()?, Vec::new()))),
        }
    }

    /// The exact result, if the board has few completions and listing them takes less than `work`.
    fn list(&self, work: u64) -> Result<Option<Estimate>, Stopped> {
        let (size, mut count) = (self.board.size() as usize, 0);
        let mut counts = vec![vec![0; size]; if self.precision.squares { size } else { 0 }];
        let is_whole = super::draws::list_few(self.solver, self.board, work, &self.watch, |placement| {
            counts.iter_mut().zip(placement.rows()).for_each(|(column, row)| column[row as usize - 1] += 1);
            count += 1;
        })?;
        Ok(is_whole.then(|| {
            if counts.is_empty() {
                Estimate::exactly(count, Vec::new())
            } else {
                Estimate::of_counts(&counts)
            }
        }))
    }

    /// The larger of the errors that were asked for.
    fn error(&self) -> Option<f64> {
        let of_shares = if self.precision.squares { self.mean.error_of_shares()? } else { 0.0 };
        Some(self.mean.error()?.max(of_shares))
    }

    /// Runs populations until the error is reached. Returns the exact result if it finds one on the way.
    fn run(&mut self, position: &Position, seed: u64) -> Result<Option<Estimate>, Stopped> {
        let mut team = Team::new(self.solver, position.remainder(), seed, &self.watch)?;
        let (mut scale, mut listing, mut at_this_scale) = (1, FIRST_LISTING, Mean::default());
        let (squares, mut review) = (self.precision.squares, ROUND);
        loop {
            // Only the time depends on how many run at once: results are taken in order, and any spare ones dropped.
            let (done, threads) = (self.mean.count, team.size(scale) as u64);
            let needed = self
                .error()
                .map_or(0, |error| (done as f64 * ((error / self.wanted).powi(2) - 1.0) / 2.0) as u64);
            let batch = needed.clamp(threads, if squares { 4 } else { 256 } * threads).min(review - done);
            for result in team.run(done..done + batch, scale, move |population, start, rng| {
                run_one(population, start, scale, squares, rng)
            }) {
                let (log, shares) = result?;
                self.mean.add(scale.into(), log, &shares);
                at_this_scale.add(1.0, log, &[]);
                if self.mean.count >= ROUND && self.error().is_some_and(|error| error <= self.wanted) {
                    return Ok(None);
                }
            }
            let done = self.mean.count;
            self.solver.progress.tell(self.error().map_or(0.0, |error| (self.wanted / error).powi(2)));
            if done < review {
                continue;
            }
            if done == ROUND
                && self.mean.log().is_none()
                && position.witness(&mut Budget::unlimited(&self.watch))?.is_none()
            {
                return self.list(u64::MAX);
            }
            if !self.precision.no_exact && self.mean.log().is_none_or(|log| log < libm::log(FEW.into())) {
                if let Some(exact) = self.list(listing)? {
                    return Ok(Some(exact));
                }
                listing = listing.saturating_mul(4);
            }
            // Larger populations are more even, and are weighted by their size.
            if at_this_scale.effective() < at_this_scale.count as f64 / 2.0
                && team.start.larger(scale) > scale
            {
                (scale, at_this_scale) = (team.start.larger(scale), Mean::default());
            }
            review = done + at_this_scale.count.max(ROUND);
        }
    }

    fn estimate(&self, stopped: Option<Stopped>) -> Option<Estimate> {
        let shares: Vec<f64> = self.mean.shares().collect();
        let mut squares: Vec<Vec<f64>> = shares.chunks(self.board.size() as usize).map(Vec::from).collect();
        for given in self.board.givens().iter().filter(|_| !shares.is_empty()) {
            squares[given.column as usize - 1][given.row as usize - 1] = 1.0;
        }
        let (log10, error, squares_error) =
            (self.mean.log()? / LN_10, self.mean.error(), self.mean.error_of_shares());
        Some(Estimate { log10, error, exact: None, squares, squares_error, stopped })
    }
}

impl Solver {
    /// Estimates the number of completions of a board of size up to 10,000. The same seed gives the same result on any
    /// CPU and any number of threads. A run that is stopped gives what it has, and fails only if it has nothing.
    ///
    /// ```
    /// use nqueens::{Board, Precision, Solver};
    ///
    /// let estimate = Solver::new().estimate(&Board::new(27)?, Precision::default(), 1)?;
    /// assert!((estimate.log10 - 17.371).abs() < 0.02 && estimate.error <= Some(0.01));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn estimate(&self, board: &Board, precision: Precision, seed: u64) -> Result<Estimate, CountError> {
        if precision.squares && board.size() > MAX_TABLE_SIZE {
            return Err(TOO_MANY_SQUARES);
        }
        let position = Position::new(board, self.backend).ok();
        let empty =
            position.as_ref().map(Position::remainder).map_or(0, |remainder: &Remainder| remainder.empty);
        let usual = match empty {
            2001.. => 0.25,
            ..=200 if !precision.squares => 0.01,
            _ => 0.05,
        };
        let wanted = precision.error.unwrap_or(usual);
        if wanted.is_nan() || wanted <= 0.0 {
            return Err(CountError::TooLarge("the error must be above 0"));
        }
        let mut run =
            Run { solver: self, board, precision, wanted, watch: self.watch(), mean: Mean::default() };
        if let Some(exact) = run.count(empty)? {
            return Ok(exact);
        }
        let position = position.filter(|_| board.size() <= MAX_SIZE).ok_or(TOO_LARGE)?;
        match run.run(&position, seed) {
            Ok(exact) => Ok(exact.or_else(|| run.estimate(None)).expect("a mean with an error is not 0")),
            Err(stopped) => run.estimate(Some(stopped)).ok_or(stopped.into()),
        }
    }
}
