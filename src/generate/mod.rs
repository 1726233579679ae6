//! Makes boards: random ones from a seed, or every solution of a size.

mod export;

use std::ops::RangeInclusive;

use bitvec::bitvec;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use thiserror::Error;

pub(crate) use export::exported_board;
pub use export::{MAX_EXPORT_SIZE, export};

use crate::board::{Answer, Board, BoardError};
use crate::runtime::Stopped;
use crate::solve::Solver;

/// The attempts at one board may cost so much, at the cube of its size each: about a second.
const MOST_EFFORT: u64 = 20_000_000;
/// After so many random squares in a row that are attacked, the board counts as full.
const MOST_MISSES: u32 = 2000;

type Queens = Vec<(u32, u32)>;

/// Which boards a [`Generator`] makes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Recipe {
    /// Their sizes.
    pub sizes: RangeInclusive<u32>,
    /// How many queens are given. `None` is 1 to 3, or for unique boards as few as it takes.
    pub givens: Option<RangeInclusive<u32>>,
    /// Only boards that have a completion.
    pub solvable: bool,
    /// Only boards that have exactly one.
    pub unique: bool,
}

impl Recipe {
    /// Any boards of these sizes whose givens leave each other alone.
    pub fn new(sizes: RangeInclusive<u32>) -> Self {
        Self { sizes, givens: None, solvable: false, unique: false }
    }
}

/// Why a [`Generator`] gave no board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum GenerateError {
    /// A size is out of range.
    #[error(transparent)]
    Board(#[from] BoardError),
    /// Even the largest size is below the least number of givens.
    #[error("{givens} queens do not fit on a board of size {size}")]
    TooManyGivens {
        /// The least number of givens.
        givens: u32,
        /// The largest size.
        size: u32,
    },
    /// There is no such board, or they are too rare to be found.
    #[error("found no such board; try other sizes or another number of givens")]
    NotFound,
    /// The solver's time ran out, or it was cancelled.
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

/// Random boards without end. The same recipe and seed give the same boards.
///
/// ```
/// use nqueens::{Generator, Recipe, Solver};
///
/// let (mut solver, mut recipe) = (Solver::new(), Recipe::new(8..=10));
/// recipe.unique = true;
/// for puzzle in Generator::new(&solver, recipe, 7)?.take(5) {
///     assert_eq!(solver.count(&puzzle?)?, 1);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Generator {
    recipe: Recipe,
    givens: RangeInclusive<u32>,
    rng: Xoshiro256PlusPlus,
    solver: Solver,
}

impl Iterator for Generator {
    type Item = Result<Board, GenerateError>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.board())
    }
}

impl Generator {
    /// It takes the solver's cancel flag, and its timeout for each board that it has to solve.
    pub fn new(solver: &Solver, recipe: Recipe, seed: u64) -> Result<Self, GenerateError> {
        let (smallest, largest) = recipe.sizes.clone().into_inner();
        let givens = recipe.givens.clone().unwrap_or(if recipe.unique { 0..=largest } else { 1..=3 });
        Board::new(smallest).and(Board::new(largest))?;
        if *givens.start() > largest {
            return Err(GenerateError::TooManyGivens { givens: *givens.start(), size: largest });
        }
        if recipe.sizes.is_empty() || givens.is_empty() {
            return Err(GenerateError::NotFound);
        }
        let solver = solver.clone().with_first(false);
        Ok(Self { recipe, givens, rng: Xoshiro256PlusPlus::seed_from_u64(seed), solver })
    }

    fn board(&mut self) -> Result<Board, GenerateError> {
        let (smallest, largest) = self.recipe.sizes.clone().into_inner();
        let sizes = smallest.max(*self.givens.start())..=largest;
        // Attempts cost more on larger boards, and one that fails is less likely to be bad luck.
        let mut effort = 0;
        while effort < MOST_EFFORT {
            self.solver.check_cancel_flag()?;
            let size = self.rng.random_range(sizes.clone());
            effort += u64::from(size.clamp(8, 128)).pow(3);
            let givens = self.rng.random_range(*self.givens.start()..=size.min(*self.givens.end()));
            if let Some(queens) = self.attempt(size, givens as usize)? {
                return Ok(Board::with_queens(size, queens)?);
            }
        }
        Err(GenerateError::NotFound)
    }

    fn attempt(&mut self, size: u32, givens: usize) -> Result<Option<Queens>, GenerateError> {
        if !self.recipe.solvable && !self.recipe.unique {
            let queens = self.scatter(size, givens);
            if queens.len() == givens {
                return Ok(Some(queens));
            }
        }
        // Part of a solution is always solvable, and there is room for any number of givens.
        let seeds = self.rng.random_range(1..=size as usize / 3 + 1);
        let seeded = Board::with_queens(size, self.scatter(size, seeds))?;
        let solution = match self.solver.solve(&seeded) {
            Answer::Solved(solution) => solution,
            Answer::NoSolution => return Ok(None),
            Answer::Unknown => return Err(Stopped.into()),
        };
        let mut queens: Queens = solution.queens().map(|queen| (queen.column, queen.row)).collect();
        queens.shuffle(&mut self.rng);
        if !self.recipe.unique {
            queens.truncate(givens);
            return Ok(Some(queens));
        }
        // A wide board is unique only when most of its queens are given, and trying fewer is slow.
        if size > 64 && *self.givens.end() < size / 4 {
            return Ok(None);
        }
        let fewest = if self.recipe.givens.is_some() { givens } else { 0 };
        self.thin(size, &mut queens, fewest)?;
        Ok(self.givens.contains(&(queens.len() as u32)).then_some(queens))
    }

    /// Up to `count` queens that leave each other alone.
    fn scatter(&mut self, size: u32, count: usize) -> Queens {
        let (mut queens, n) = (Queens::new(), size as usize);
        let (mut used, mut misses) = (bitvec![0; 6 * n + 1], 0);
        while queens.len() < count && misses < MOST_MISSES {
            let (column, row) = (self.rng.random_range(1..=size), self.rng.random_range(1..=size));
            let (across, up) = (column as usize, row as usize);
            let lines = [across, n + up, 2 * n + across + up, 5 * n + across - up];
            misses += 1;
            if lines.iter().all(|&line| !used[line]) {
                lines.iter().for_each(|&line| used.set(line, true));
                queens.push((column, row));
                misses = 0;
            }
        }
        queens
    }

    /// Takes queens off a solution, down to `fewest`, while it stays the only completion.
    fn thin(&mut self, size: u32, queens: &mut Queens, fewest: usize) -> Result<(), GenerateError> {
        // Each try takes time in proportion to the size, so wide boards get only so many.
        let tries = (100_000_000 / size as usize).min(2000);
        let mut next = 0;
        for _ in 0..tries {
            if queens.len() <= fewest || next == queens.len() {
                break;
            }
            let queen = queens.remove(next);
            let completions = self.solver.count_up_to(&Board::with_queens(size, queens.iter().copied())?, 2);
            self.solver.check_cancel_flag()?;
            if completions.map_err(|_| Stopped)? > 1 {
                queens.insert(next, queen);
                next += 1;
            }
        }
        Ok(())
    }
}
