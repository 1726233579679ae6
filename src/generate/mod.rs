//! Makes random boards from a seed.

mod blocking;
pub(crate) mod plain;
mod scatter;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::RangeInclusive;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use thiserror::Error;

use crate::board::{Board, BoardError, Placement, Square};
use crate::count::CountError;
use crate::runtime::Stopped;
use crate::sample;
use crate::solve::Solver;
use scatter::Scatter;

/// The budget for all attempts at one board: about a second. Each costs the cube of its size.
const MOST_EFFORT: u64 = 20_000_000;
/// After this many failures in a row for one size and number of givens, random placement is not tried again.
const MOST_FAILURES: u32 = 4;
/// The largest empty board whose draws are exact.
const LARGEST_EXACT: u32 = 19;

/// Which boards a [`Generator`] makes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Recipe {
    /// Their sizes.
    pub sizes: RangeInclusive<u32>,
    /// How many queens are given. `None` is 1 to 3, or for unique boards as few as needed.
    pub givens: Option<RangeInclusive<u32>>,
    /// Only boards that have a completion.
    pub solvable: bool,
    /// Only boards that have exactly one.
    pub unique: bool,
    /// Only boards that have none, though their givens do not attack each other.
    pub unsolvable: bool,
    /// How many squares are blocked, besides those of whole diagonals.
    pub blocked: RangeInclusive<u32>,
    /// How many diagonals are blocked.
    pub diagonals: RangeInclusive<u32>,
    /// No board is a repeat of an earlier one, even rotated or reflected.
    pub distinct: bool,
    /// A board that is part of a solution starts from an [even draw](Solver::sample). The size is at most 10,000.
    pub even: bool,
    /// Only boards whose [difficulty](Board::difficulty) is in this range.
    pub difficulty: Option<RangeInclusive<u64>>,
}

impl Recipe {
    /// Any boards of these sizes whose givens do not attack each other.
    pub fn new(sizes: RangeInclusive<u32>) -> Self {
        Self {
            sizes,
            givens: None,
            solvable: false,
            unique: false,
            unsolvable: false,
            blocked: 0..=0,
            diagonals: 0..=0,
            distinct: false,
            even: false,
            difficulty: None,
        }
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
    /// There are no more boards that differ from the earlier ones, or they are too rare to be found.
    #[error("found only {0} distinct boards; try more sizes or more givens")]
    TooFew(u64),
    /// The solver's time, work or memory ran out, or it was cancelled.
    #[error(transparent)]
    Stopped(#[from] Stopped),
    /// There is no even draw of such a board.
    #[error(transparent)]
    Draw(CountError),
}

/// An endless iterator of random boards. The same recipe and seed give the same boards.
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
    /// How often in a row random placement has failed, by size and number of givens.
    failures: BTreeMap<(u32, usize), u32>,
    planted: u64,
    /// A hash of each distinct board. A collision would only skip a board.
    seen: BTreeSet<u64>,
    /// For each size, the even draws that are not used yet, and how many the last batch had.
    draws: BTreeMap<u32, (Vec<Placement>, u64)>,
}

impl Iterator for Generator {
    type Item = Result<Board, GenerateError>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.board())
    }
}

impl Generator {
    /// A generator that obeys the solver's cancel flag, and applies its timeout and work budget to each board that it
    /// has to solve.
    pub fn new(solver: &Solver, recipe: Recipe, seed: u64) -> Result<Self, GenerateError> {
        let (smallest, largest) = recipe.sizes.clone().into_inner();
        let givens = recipe.givens.clone().unwrap_or(if recipe.unique { 0..=largest } else { 1..=3 });
        Board::new(smallest).and(Board::new(largest))?;
        if *givens.start() > largest {
            return Err(GenerateError::TooManyGivens { givens: *givens.start(), size: largest });
        }
        if recipe.even && largest > sample::MAX_SIZE {
            return Err(GenerateError::Draw(sample::TOO_LARGE));
        }
        let is_contrary = recipe.unsolvable && (recipe.solvable || recipe.unique);
        if is_contrary
            || [&recipe.sizes, &givens, &recipe.blocked, &recipe.diagonals]
                .iter()
                .any(|range| range.is_empty())
        {
            return Err(GenerateError::NotFound);
        }
        let solver = solver.clone().with_first(false);
        let (failures, planted, seen, draws) = Default::default();
        Ok(Self {
            recipe,
            givens,
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
            solver,
            failures,
            planted,
            seen,
            draws,
        })
    }

    /// How many of the boards so far are a part of a solution only because random placement could not fit their
    /// givens. Those are all solvable, and so are a biased sample.
    pub fn planted(&self) -> u64 {
        self.planted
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
            let wants_a_solution = self.recipe.solvable || self.recipe.unique;
            let scattered = if wants_a_solution { None } else { self.scatter(size, givens as usize) };
            let is_planted = scattered.is_none();
            let board = match scattered {
                Some(queens) => self.blocked_around(size, queens)?,
                None if self.recipe.unsolvable => None,
                None => self.part_of_a_solution(size, givens as usize)?,
            };
            if let Some(board) = board
                && self.is_wanted(&board)?
            {
                self.planted += u64::from(is_planted && !wants_a_solution);
                return Ok(board);
            }
        }
        Err(if self.seen.is_empty() {
            GenerateError::NotFound
        } else {
            GenerateError::TooFew(self.seen.len() as u64)
        })
    }

    fn is_wanted(&mut self, board: &Board) -> Result<bool, Stopped> {
        if let Some(range) = &self.recipe.difficulty
            && !board.difficulty().is_some_and(|found| range.contains(&found))
        {
            return Ok(false);
        }
        if self.recipe.unsolvable && self.solver.try_solve(board)?.is_some() {
            return Ok(false);
        }
        Ok(!self.recipe.distinct || self.seen.insert(hash_of_all_images(board)))
    }

    fn scatter(&mut self, size: u32, givens: usize) -> Option<Vec<Square>> {
        if self.failures.get(&(size, givens)) == Some(&MOST_FAILURES) {
            return None;
        }
        let queens = Scatter::exactly(size, givens, &mut self.rng);
        match queens {
            Some(_) => drop(self.failures.remove(&(size, givens))),
            None => *self.failures.entry((size, givens)).or_default() += 1,
        }
        queens
    }

    /// The board with these givens, and with squares and diagonals blocked elsewhere.
    fn blocked_around(&mut self, size: u32, queens: Vec<Square>) -> Result<Option<Board>, BoardError> {
        let mut board = Board::new(size)?.with_givens(queens);
        let fits = blocking::squares(&mut board, &self.recipe.blocked, &mut self.rng)?
            && blocking::diagonals(&mut board, &self.recipe.diagonals, &mut self.rng)?;
        Ok(fits.then_some(board))
    }

    /// A solution of the empty board, if there is one and this attempt finds it.
    fn solution(&mut self, size: u32) -> Result<Option<Placement>, GenerateError> {
        if !self.recipe.even {
            let seeds = self.rng.random_range(1..=size as usize / 3 + 1);
            let seeded = Board::new(size)?.with_givens(Scatter::up_to(size, seeds, &mut self.rng).queens);
            return Ok(self.solver.try_solve(&seeded)?);
        }
        let (draws, batch) = self.draws.entry(size).or_default();
        if draws.is_empty() {
            // A batch of exact draws takes a count, however many they are. Approximate ones take their time one by one.
            *batch = if size <= LARGEST_EXACT {
                (8 * *batch).clamp(256, 1 << 16)
            } else {
                (4 * *batch).clamp(1, (4000 / u64::from(size)).max(1))
            };
            let drawn =
                self.solver.sample(&Board::new(size)?, *batch, self.rng.random()).and_then(Iterator::collect);
            *draws = drawn.map_err(|error| match error {
                CountError::Stopped(stopped) => stopped.into(),
                error => GenerateError::Draw(error),
            })?;
        }
        Ok(draws.pop())
    }

    fn part_of_a_solution(&mut self, size: u32, givens: usize) -> Result<Option<Board>, GenerateError> {
        let Some(solution) = self.solution(size)? else {
            return Ok(None);
        };
        let mut queens: Vec<Square> = solution.queens().collect();
        queens.shuffle(&mut self.rng);
        let Some(full) = self.blocked_around(size, queens.clone())? else {
            return Ok(None);
        };
        if !self.recipe.unique {
            queens.truncate(givens);
            return Ok(Some(full.with_givens(queens)));
        }
        // A wide board is unique only when most of its queens are given, and trying fewer is slow.
        if size > 64 && *self.givens.end() < size / 4 && !full.has_blocked() {
            return Ok(None);
        }
        let fewest = if self.recipe.givens.is_some() { givens } else { 0 };
        self.thin(&full, &mut queens, fewest)?;
        Ok(self.givens.contains(&(queens.len() as u32)).then(|| full.with_givens(queens)))
    }

    /// Takes queens off a solution, down to `fewest`, while it stays the only completion.
    fn thin(&mut self, board: &Board, queens: &mut Vec<Square>, fewest: usize) -> Result<(), Stopped> {
        // Each try takes time in proportion to the size, so wide boards get fewer tries.
        let tries = (100_000_000 / board.size() as usize).min(2000);
        let mut next = 0;
        for _ in 0..tries {
            if queens.len() <= fewest || next == queens.len() {
                break;
            }
            let queen = queens.remove(next);
            let completions = self.solver.count_up_to(&board.with_givens(queens.clone()), 2);
            self.solver.check_cancel_flag()?;
            if let Err(CountError::Stopped(stopped)) = completions {
                return Err(stopped);
            }
            if completions != Ok(1) {
                queens.insert(next, queen);
                next += 1;
            }
        }
        Ok(())
    }
}

/// A hash that is the same for a board and all its rotations and reflections.
fn hash_of_all_images(board: &Board) -> u64 {
    let (size, parts) = (board.size(), [board.queens(), board.blocked().collect()]);
    let hash = |symmetry| {
        let mut image = parts.clone();
        for squares in &mut image {
            squares.iter_mut().for_each(|square| *square = square.image(size, symmetry));
            squares.sort_unstable();
        }
        BuildHasherDefault::<DefaultHasher>::new().hash_one((size, image))
    };
    (0..8).map(hash).fold(0, u64::wrapping_add)
}
