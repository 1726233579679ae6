//! Every solution of a small size, found at run time once a batch has asked for that size often
//! enough. A board is then answered by an AND.
//!
//! ```text
//!     solution      0 1 2 3 4 5 ...     in lexicographic order
//!     uses (4, 4)   0 0 1 0 1 1
//!     uses (6, 3)   0 1 0 0 1 0
//!     AND           0 0 0 0 1 0         the first bit is the answer; their number is the count
//! ```

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use fearless_simd::{prelude::*, u8x32};

use super::vector_search::VectorSearch;
use crate::board::{Board, INLINE_SIZE, Placement, Square};
use crate::runtime::{Budget, Watch};
use crate::simd::{Backend, Vector, vectorized};
use crate::solve::search::Search;

/// Size 15's index would take 100 MB.
pub(crate) const MAX_SIZE: usize = 14;

const VECTOR_BITS: usize = 256;
/// The vectors in a run. With 12, size 14 has fewer than 128 runs, so a summary fits a `u128`.
const RUN: usize = 12;

pub(crate) struct Index {
    size: usize,
    backend: Backend,
    solutions: Vec<[u8; INLINE_SIZE]>,
    vectors: usize,
    /// For each run and square, a bit for each solution.
    users: Vec<[Vector; RUN]>,
    /// For each square, a bit for each run in which some solution uses it. Skipping the other runs saves a third of
    /// the time at size 13.
    summaries: Vec<u128>,
}

impl Index {
    pub fn build(size: usize, backend: Backend) -> Self {
        let mut solutions = Vec::new();
        if let Ok(board) = Board::new(size as u32) {
            let mut search = VectorSearch::new(backend);
            search.start(&board);
            let mut budget = Budget::unlimited(&Watch::default());
            while search.find(&mut budget) == Ok(true) {
                solutions.push(search.rows());
            }
        }

        let vectors = solutions.len().div_ceil(VECTOR_BITS);
        let mut users = vec![[Vector::ZERO; RUN]; size * size * vectors.div_ceil(RUN).max(1)];
        let mut summaries = vec![0; size * size];
        for (vector, solutions) in solutions.chunks(VECTOR_BITS).enumerate() {
            let mut bits = [[0u8; 32]; MAX_SIZE * MAX_SIZE];
            for (i, rows) in solutions.iter().enumerate() {
                for (column, &row) in rows[..size].iter().enumerate() {
                    bits[column * size + usize::from(row) - 1][i / 8] |= 1 << (i % 8);
                }
            }
            for (square, summary) in summaries.iter_mut().enumerate() {
                users[vector / RUN * size * size + square][vector % RUN] = bytemuck::cast(bits[square]);
                *summary |= u128::from(bits[square] != [0; 32]) << (vector / RUN);
            }
        }
        Self { size, backend, solutions, users, vectors, summaries }
    }

    pub fn solutions(&self) -> impl Iterator<Item = Placement> {
        self.solutions.iter().map(|&rows| Placement::inline(self.size, rows))
    }

    #[inline(always)]
    fn number(&self, square: Square) -> usize {
        (square.column as usize - 1) * self.size + square.row as usize - 1
    }

    /// Offers `visit` each vector of the solutions that use all the givens, until it returns something.
    /// There is at least one given.
    #[inline(always)]
    fn scan<S: Simd, T>(
        &self,
        simd: S,
        givens: &[Square],
        mut visit: impl FnMut(usize, u8x32<S>) -> Option<T>,
    ) -> Option<T> {
        let mut runs =
            givens.iter().fold(u128::MAX, |runs, &given| runs & self.summaries[self.number(given)]);
        while runs != 0 {
            if let Some(result) = self.scan_run(simd, runs.trailing_zeros() as usize, givens, &mut visit) {
                return Some(result);
            }
            runs &= runs - 1;
        }
        None
    }

    #[inline(always)]
    fn scan_run<S: Simd, T>(
        &self,
        simd: S,
        run: usize,
        givens: &[Square],
        visit: &mut impl FnMut(usize, u8x32<S>) -> Option<T>,
    ) -> Option<T> {
        let first_square = run * self.size * self.size;
        let users = |given: Square| &self.users[first_square + self.number(given)];
        // Always AND four givens, with repeats if there are fewer: a loop over the givens would be mispredicted.
        let last = givens.len().checked_sub(1)?;
        let (a, b, c, d) = (
            users(givens[0]),
            users(givens[last / 2]),
            users(givens[last.saturating_sub(1).min(2)]),
            users(givens[last.min(3)]),
        );
        for i in 0..RUN.min(self.vectors) {
            let mut common = a[i].bytes(simd) & b[i].bytes(simd) & c[i].bytes(simd) & d[i].bytes(simd);
            if common.simd_eq(0).all_true() {
                continue;
            }
            if last > 3 {
                for &given in &givens[1..] {
                    common &= users(given)[i].bytes(simd);
                }
            }
            if let Some(result) = visit(run * RUN + i, common) {
                return Some(result);
            }
        }
        None
    }

    #[inline(always)]
    pub fn first(&self, givens: &[Square]) -> Option<Placement> {
        let first = if givens.is_empty() {
            0
        } else {
            vectorized!(self.backend, simd => self.scan(simd, givens, lowest_bit))?
        };
        self.solutions.get(first).map(|&rows| Placement::inline(self.size, rows))
    }

    #[inline]
    pub fn count(&self, givens: &[Square]) -> u64 {
        if givens.is_empty() {
            return self.solutions.len() as u64;
        }
        let mut count = 0;
        vectorized!(self.backend, simd => self.scan(simd, givens, #[inline(always)] |_, common| {
            let words: [u64; 4] = bytemuck::cast(common.to_array());
            count += words.iter().map(|word| u64::from(word.count_ones())).sum::<u64>();
            None::<()>
        }));
        count
    }
}

#[inline(always)]
fn lowest_bit<S: Simd>(vector: usize, bits: u8x32<S>) -> Option<usize> {
    let byte = (!bits.simd_eq(0).to_bitmask()).trailing_zeros() as usize;
    bits.as_array().get(byte).map(|bits| vector * VECTOR_BITS + 8 * byte + bits.trailing_zeros() as usize)
}

/// How many boards of each size one solver has met and not yet reported. It reports 50 at a time, so that threads
/// seldom touch the shared counter.
pub(crate) type Demand = [u32; MAX_SIZE + 1];
const DEMAND_STEP: u32 = 50;

/// The indexes that a solver and its clones share.
#[derive(Default)]
pub(crate) struct Indexes {
    built: [OnceLock<Index>; MAX_SIZE + 1],
    demand: [AtomicU32; MAX_SIZE + 1],
    /// The answers to boards with one given, by size and square.
    lone_queens: [OnceLock<Vec<OnceLock<Placement>>>; INLINE_SIZE + 1],
}

/// About as many boards as can be searched in the time that building the index takes.
fn boards_that_pay(size: usize) -> u32 {
    match size {
        ..=10 => 100,
        11 => 400,
        12 => 2000,
        13 => 12_000,
        _ => 120_000,
    }
}

impl Indexes {
    /// The index for this board's size, once enough boards have asked for it. This call counts as `worth` solved
    /// boards. One caller builds the index, and the others search meanwhile.
    #[inline]
    pub fn get(
        &self,
        board: &Board,
        worth: u32,
        unreported: &mut Demand,
        backend: Backend,
    ) -> Option<&Index> {
        let size = board.size() as usize;
        let built = self.built.get(size).filter(|_| !board.has_blocked())?;
        built.get().or_else(|| {
            unreported[size] += worth;
            (unreported[size] >= DEMAND_STEP)
                .then(|| self.demand(size, std::mem::take(&mut unreported[size]), backend))?
        })
    }

    /// Where the answer is kept, if this is a board of one queen and of a size up to 16. A size has few
    /// such boards, and they have the largest search trees.
    pub fn lone_queen(&self, board: &Board) -> Option<&OnceLock<Placement>> {
        let (&[queen], false) = (board.givens(), board.has_blocked()) else {
            return None;
        };
        let size = board.size() as usize;
        let answers = self.lone_queens.get(size)?.get_or_init(|| vec![OnceLock::new(); size * size]);
        answers.get((queen.column as usize - 1) * size + queen.row as usize - 1)
    }

    #[inline]
    pub fn built(&self, size: usize) -> Option<&Index> {
        self.built.get(size)?.get()
    }

    #[cold]
    fn demand(&self, size: usize, worth: u32, backend: Backend) -> Option<&Index> {
        let before = self.demand[size].fetch_add(worth, Ordering::Relaxed);
        (before..before.saturating_add(worth))
            .contains(&boards_that_pay(size))
            .then(|| self.built[size].get_or_init(|| Index::build(size, backend)))
    }
}
