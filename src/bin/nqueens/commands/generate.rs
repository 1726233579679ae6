use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::ops::RangeInclusive;

use anyhow::{Result, bail, ensure};
use nqueens::format::Writer;
use nqueens::{Answer, Board, BoardError, Solver};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::cli::Generate;
use crate::output::Output;
use crate::progress::Progress;
use crate::report::Report;
use crate::signals;

type Queens = Vec<(u32, u32)>;

struct Generator<'a> {
    arguments: &'a Generate,
    givens: RangeInclusive<u32>,
    rng: Xoshiro256PlusPlus,
    solver: Solver,
}

pub fn run(arguments: &Generate, report: &mut Report) -> Result<()> {
    report.quiet = arguments.quiet;
    let (smallest, largest) = arguments.size.clone().into_inner();
    let givens = arguments.givens.clone().unwrap_or(if arguments.unique { 0..=largest } else { 1..=3 });
    ensure!(smallest > 0, BoardError::NoSize);
    ensure!(*givens.start() <= largest, "{} queens do not fit on a board of size {largest}", givens.start());
    if let Some(cause) = super::too_large_for(arguments.format.into(), largest) {
        bail!(cause);
    }
    let seed = arguments.seed.unwrap_or_else(|| {
        let seed = RandomState::new().hash_one(0) >> 32;
        report.note(format_args!("--seed {seed} makes these boards again"));
        seed
    });
    let solver = Solver::new().with_cancel_flag(signals::cancel_flag());
    let mut generator = Generator { arguments, givens, rng: Xoshiro256PlusPlus::seed_from_u64(seed), solver };
    let (writer, mut output) =
        (Writer::new(arguments.format.into()), Output::open(arguments.output.as_deref(), &[])?);
    let progress = Progress::start(arguments.quiet, Some(arguments.boards), "");
    for _ in 0..arguments.boards {
        let board = generator.board().or_else(|error| output.flush().and(Err(error)))?;
        writer.board(&mut output.buffer, &board);
        output.spill()?;
        progress.add(1);
    }
    output.finish()
}

impl Generator<'_> {
    fn board(&mut self) -> Result<Board> {
        let (smallest, largest) = self.arguments.size.clone().into_inner();
        let sizes = smallest.max(*self.givens.start())..=largest;
        // Attempts cost more on larger boards, and one that fails is less likely to be bad luck.
        let mut effort = 0;
        while effort < 20_000_000 {
            signals::check()?;
            let size = self.rng.random_range(sizes.clone());
            effort += u64::from(size.clamp(8, 128)).pow(3);
            let givens = self.rng.random_range(*self.givens.start()..=size.min(*self.givens.end()));
            if let Some(queens) = self.attempt(size, givens as usize)? {
                return Ok(Board::with_queens(size, queens)?);
            }
        }
        bail!("found no such board; try other sizes or another number of givens")
    }

    fn attempt(&mut self, size: u32, givens: usize) -> Result<Option<Queens>> {
        if !self.arguments.solvable && !self.arguments.unique {
            let queens = self.scatter(size, givens);
            if queens.len() == givens {
                return Ok(Some(queens));
            }
        }
        // Part of a solution is always solvable, and there is room for any number of givens.
        let seeds = self.rng.random_range(1..=size as usize / 3 + 1);
        let seeded = Board::with_queens(size, self.scatter(size, seeds))?;
        let Answer::Solved(solution) = self.solver.solve(&seeded) else {
            return Ok(None);
        };
        let mut queens: Queens = solution.queens().map(|queen| (queen.column, queen.row)).collect();
        queens.shuffle(&mut self.rng);
        if !self.arguments.unique {
            queens.truncate(givens);
            return Ok(Some(queens));
        }
        // A wide board is unique only when most of its queens are given, and trying fewer is slow.
        if size > 64 && *self.givens.end() < size / 4 {
            return Ok(None);
        }
        let fewest = if self.arguments.givens.is_some() { givens } else { 0 };
        self.thin(size, &mut queens, fewest)?;
        Ok(self.givens.contains(&(queens.len() as u32)).then_some(queens))
    }

    /// Up to `count` queens that leave each other alone.
    fn scatter(&mut self, size: u32, count: usize) -> Queens {
        let (mut queens, mut used) = (Queens::new(), HashSet::new());
        let mut misses = 0;
        while queens.len() < count && misses < 2000 {
            let (column, row) = (self.rng.random_range(1..=size), self.rng.random_range(1..=size));
            let lines = [(0u8, column), (1, row), (2, column + row), (3, size + column - row)];
            misses += 1;
            if lines.iter().all(|line| !used.contains(line)) {
                used.extend(lines);
                queens.push((column, row));
                misses = 0;
            }
        }
        queens
    }

    /// Takes queens off a solution, down to `fewest`, while it stays the only completion.
    fn thin(&mut self, size: u32, queens: &mut Queens, fewest: usize) -> Result<()> {
        // Each try takes time in proportion to the size, so wide boards get only so many.
        let tries = (100_000_000 / size as usize).min(2000);
        let mut next = 0;
        for _ in 0..tries {
            if queens.len() <= fewest || next == queens.len() {
                break;
            }
            let queen = queens.remove(next);
            let completions = self.solver.count_up_to(&Board::with_queens(size, queens.iter().copied())?, 2);
            signals::check()?;
            if completions? > 1 {
                queens.insert(next, queen);
                next += 1;
            }
        }
        Ok(())
    }
}
