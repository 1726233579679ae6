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

use super::beam::Beam;
use super::watch::Step;
use crate::board::{Board, INLINE_SIZE, Placement, Square};
use crate::simd::Backend;

/// Size 15's index would take 100 MB, and scanning it would be slower than searching.
pub(crate) const MAX_SIZE: usize = 14;

/// Words that are tested together.
type Chunk = [u64; 8];
const CHUNK_BITS: usize = 512;

pub(crate) struct Index {
    size: usize,
    solutions: Vec<[u8; INLINE_SIZE]>,
    /// For each square, `chunks` chunks with a bit for each solution.
    users: Vec<Chunk>,
    chunks: usize,
    /// For each square, a bit for each run of `stride` chunks in which some solution uses it.
    summaries: Vec<u64>,
    stride: usize,
}

impl Index {
    pub fn build(size: usize, backend: Backend) -> Self {
        let mut beam = Beam::new(backend);
        let mut solutions = Vec::new();
        if let Ok(board) = Board::new(size as u32) {
            beam.start(&board);
        }
        // The later half of the order is the earlier half upside down, and backwards.
        loop {
            match beam.advance() {
                Step::Found if usize::from(beam.rows()[0]) <= size.div_ceil(2) => solutions.push(beam.rows()),
                Step::Paused => {}
                _ => break,
            }
        }
        for i in (0..solutions.partition_point(|rows| usize::from(rows[0]) <= size / 2)).rev() {
            solutions.push(solutions[i].map(|row| if row == 0 { 0 } else { size as u8 + 1 - row }));
        }

        let chunks = solutions.len().div_ceil(CHUNK_BITS);
        let stride = chunks.div_ceil(64).max(1);
        let mut users = vec![Chunk::default(); size * size * chunks];
        let mut summaries = vec![0; size * size];
        for (i, rows) in solutions.iter().enumerate() {
            let run = 1 << (i / CHUNK_BITS / stride);
            for (column, &row) in rows[..size].iter().enumerate() {
                let square = column * size + usize::from(row) - 1;
                users[square * chunks + i / CHUNK_BITS][i / 64 % 8] |= 1 << (i % 64);
                summaries[square] |= run;
            }
        }
        Self { size, solutions, users, chunks, summaries, stride }
    }

    #[inline]
    fn number(&self, square: Square) -> usize {
        (square.column as usize - 1) * self.size + square.row as usize - 1
    }

    /// Offers `visit` each chunk of the solutions that use all the givens, until it returns something.
    #[inline]
    fn scan<T>(&self, givens: &[Square], mut visit: impl FnMut(usize, Chunk) -> Option<T>) -> Option<T> {
        let mut runs = givens.iter().fold(u64::MAX, |runs, &given| runs & self.summaries[self.number(given)]);
        while runs != 0 {
            let start = runs.trailing_zeros() as usize * self.stride;
            runs &= runs - 1;
            for chunk in start..self.chunks.min(start + self.stride) {
                let mut common = [u64::MAX; 8];
                for &given in givens {
                    let users = &self.users[self.number(given) * self.chunks + chunk];
                    common = std::array::from_fn(|i| common[i] & users[i]);
                }
                if let Some(result) = visit(chunk, common) {
                    return Some(result);
                }
            }
        }
        None
    }

    #[inline]
    pub fn first(&self, givens: &[Square]) -> Option<Placement> {
        let first = if givens.is_empty() {
            0
        } else {
            self.scan(givens, |chunk, common| {
                let used = common.iter().rev().fold(0u32, |used, &word| used << 1 | u32::from(word != 0));
                let word = used.trailing_zeros() as usize;
                common.get(word).map(|bits| chunk * CHUNK_BITS + 64 * word + bits.trailing_zeros() as usize)
            })?
        };
        self.solutions.get(first).map(|&rows| Placement::inline(self.size, rows))
    }

    #[inline(always)]
    pub fn count(&self, givens: &[Square]) -> u64 {
        if givens.is_empty() {
            return self.solutions.len() as u64;
        }
        let mut count = 0;
        self.scan(givens, |_, common| {
            count += common.iter().map(|word| u64::from(word.count_ones())).sum::<u64>();
            None::<()>
        });
        count
    }
}

/// The indexes that a solver and its clones share.
#[derive(Default)]
pub(crate) struct Indexes {
    built: [OnceLock<Index>; MAX_SIZE + 1],
    demand: [AtomicU32; MAX_SIZE + 1],
}

/// About as many boards as can be searched in the time that building the index takes.
fn boards_that_pay(size: usize) -> u32 {
    100 << (2 * size.saturating_sub(10))
}

impl Indexes {
    /// The index for this board, if it has one by now. `worth` is how many solved boards' work the
    /// caller would do without it. One caller builds, and the others search meanwhile.
    #[inline]
    pub fn get(&self, board: &Board, worth: u32, backend: Backend) -> Option<&Index> {
        let size = board.size() as usize;
        let built = self.built.get(size).filter(|_| !board.has_blocked())?;
        built.get().or_else(|| self.demand(size, worth, backend))
    }

    #[cold]
    fn demand(&self, size: usize, worth: u32, backend: Backend) -> Option<&Index> {
        let before = self.demand[size].fetch_add(worth, Ordering::Relaxed);
        (before..before.saturating_add(worth))
            .contains(&boards_that_pay(size))
            .then(|| self.built[size].get_or_init(|| Index::build(size, backend)))
    }
}
