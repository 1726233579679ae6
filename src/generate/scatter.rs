//! Random sequential placement: each queen goes on a square drawn uniformly from those that are still open.

use bitvec::{bitvec, vec::BitVec};
use rand::{Rng, RngExt};

use crate::board::Square;

/// Squares are drawn from the whole board until this many in a row are attacked. A seed's boards depend on it.
const MOST_MISSES: u32 = 2000;
/// The most squares drawn over all restarts: some tens of milliseconds.
const MOST_DRAWS: usize = 4_000_000;

pub(super) struct Scatter {
    size: u32,
    used: BitVec,
    pub queens: Vec<Square>,
    draws: usize,
}

impl Scatter {
    /// Places `count` queens, restarting whenever no square is open; or `None` if that takes too long.
    pub fn exactly(size: u32, count: usize, rng: &mut impl Rng) -> Option<Vec<Square>> {
        let mut scatter = Self::up_to(size, count, rng);
        while !scatter.go_on(count, rng) {
            if scatter.draws > MOST_DRAWS {
                return None;
            }
            scatter.used.fill(false);
            scatter.queens.clear();
        }
        Some(scatter.queens)
    }

    /// Places up to `count` queens, and stops early once open squares are rare.
    pub fn up_to(size: u32, count: usize, rng: &mut impl Rng) -> Self {
        let mut scatter =
            Self { size, used: bitvec![0; 6 * size as usize + 1], queens: Vec::new(), draws: 0 };
        let mut misses = 0;
        while scatter.queens.len() < count && misses < MOST_MISSES {
            let square = Square::new(rng.random_range(1..=size), rng.random_range(1..=size));
            misses = if scatter.place(square) { 0 } else { misses + 1 };
        }
        scatter
    }

    /// Draws from the empty columns and rows alone. False if no square is open.
    fn go_on(&mut self, count: usize, rng: &mut impl Rng) -> bool {
        if self.queens.len() == count {
            return true;
        }
        let n = self.size as usize;
        let [mut columns, mut rows] = [0, n].map(|first| {
            self.used[first + 1..][..n].iter_zeros().map(|line| line as u32 + 1).collect::<Vec<_>>()
        });
        let mut misses = 0;
        while self.queens.len() < count {
            let (i, j) = (
                rng.random_range(0..columns.len() as u32) as usize,
                rng.random_range(0..rows.len() as u32) as usize,
            );
            if self.place(Square::new(columns[i], rows[j])) {
                columns.swap_remove(i);
                rows.swap_remove(j);
                misses = 0;
                continue;
            }
            misses += 1;
            let is_open = |&column: &u32| rows.iter().any(|&row| self.is_open(Square::new(column, row)));
            if misses == columns.len().saturating_mul(rows.len()) && !columns.iter().any(is_open) {
                return false;
            }
        }
        true
    }

    fn lines(&self, square: Square) -> [usize; 4] {
        let (n, column, row) = (self.size as usize, square.column as usize, square.row as usize);
        [column, n + row, 2 * n + column + row, 5 * n + column - row]
    }

    fn is_open(&self, square: Square) -> bool {
        self.lines(square).iter().all(|&line| !self.used[line])
    }

    fn place(&mut self, square: Square) -> bool {
        self.draws += 1;
        let is_open = self.is_open(square);
        if is_open {
            self.lines(square).into_iter().for_each(|line| self.used.set(line, true));
            self.queens.push(square);
        }
        is_open
    }
}
