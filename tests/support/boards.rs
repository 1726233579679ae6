//! Families of random boards, from seeds.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::oracle::Case;

pub struct Boards(pub Xoshiro256PlusPlus);

impl Boards {
    pub fn seeded(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn pick(&mut self, range: RangeInclusive<u32>) -> u32 {
        self.0.random_range(range)
    }

    pub fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.random_range(0..choices.len())]
    }

    /// Up to `givens` queens that do not attack each other.
    pub fn scattered(&mut self, size: u32, givens: u32) -> Case {
        let (mut columns, mut rows): (Vec<u32>, Vec<u32>) = ((1..=size).collect(), (1..=size).collect());
        let (mut queens, mut diagonals) = (Vec::new(), vec![false; 4 * size as usize + 1]);
        for _ in 0..60 * size {
            if queens.len() as u32 == givens.min(size) {
                break;
            }
            let (i, j) = (self.0.random_range(0..columns.len()), self.0.random_range(0..rows.len()));
            let lines = [columns[i] + rows[j], 3 * size + columns[i] - rows[j]].map(|line| line as usize);
            if lines.iter().all(|&line| !diagonals[line]) {
                lines.iter().for_each(|&line| diagonals[line] = true);
                queens.push((columns.swap_remove(i), rows.swap_remove(j)));
            }
        }
        Case::new(size, queens)
    }

    /// Blocks each square but the givens with this chance.
    pub fn block(&mut self, mut case: Case, chance: f64) -> Case {
        let squares = (1..=case.size).flat_map(|column| (1..=case.size).map(move |row| (column, row)));
        case.blocked = squares
            .filter(|square| self.0.random_bool(chance) && !case.queens.contains(square))
            .collect::<HashSet<_>>();
        case
    }

    /// A board that the oracle can settle at once. Some have blocked squares, and a few have a given
    /// that is repeated, attacked or blocked.
    pub fn small(&mut self, sizes: RangeInclusive<u32>) -> Case {
        let size = self.pick(sizes);
        let empty = self.pick(size.min(4) - 1..=size.min(7 + size / 6));
        let mut case = self.scattered(size, size - empty);
        if self.0.random_bool(0.5) {
            let chance = self.0.random_range(0.0..0.3);
            case = self.block(case, chance);
        }
        if self.0.random_bool(0.1) {
            case.queens.push((self.pick(1..=size), self.pick(1..=size)));
        }
        if self.0.random_bool(0.1) {
            case.queens.extend(case.queens.first().copied());
        }
        case
    }

    /// `count` of [`Self::small`].
    pub fn many(seed: u64, sizes: RangeInclusive<u32>, count: usize) -> Vec<Case> {
        let mut boards = Self::seeded(seed);
        (0..count).map(|_| boards.small(sizes.clone())).collect()
    }

    /// A whole solution, found by trying again until the scattered queens fill the board.
    pub fn solution(&mut self, size: u32) -> Vec<(u32, u32)> {
        std::iter::repeat_with(|| self.scattered(size, size).queens)
            .find(|queens| queens.len() as u32 == size)
            .unwrap()
    }

    /// A known solution of any size that is no multiple of 2 or 3, less `empty` of its queens.
    pub fn planted(&mut self, size: u32, empty: u32) -> Case {
        assert!(!size.is_multiple_of(2) && !size.is_multiple_of(3));
        let shift = self.pick(0..=size);
        let mut queens: Vec<(u32, u32)> =
            (0..size).map(|column| (column + 1, (2 * column + shift) % size + 1)).collect();
        queens.shuffle(&mut self.0);
        Case::new(size, queens.split_off(empty as usize))
    }

    /// Random givens, near the number at which half of such boards are solvable.
    pub fn threshold(&mut self, size: u32) -> Case {
        let empty = (f64::from(size) / 0.19).sqrt() * self.0.random_range(0.8..1.2);
        self.scattered(size, size - empty as u32)
    }

    /// A solution of size `block`, moved `offset` squares from the corner of a larger board.
    pub fn crowded(&mut self, size: u32, block: u32, offset: u32) -> Case {
        Case::new(
            size,
            self.solution(block).into_iter().map(|(column, row)| (column + offset, row + offset)).collect(),
        )
    }

    pub fn blocking(size: u32, is_blocked: impl Fn(u32, u32) -> bool) -> Case {
        let squares = (1..=size).flat_map(|column| (1..=size).map(move |row| (column, row)));
        Case {
            blocked: squares.filter(|&(column, row)| is_blocked(column, row)).collect(),
            ..Case::new(size, Vec::new())
        }
    }

    /// Every other tile is blocked.
    pub fn tiles(size: u32, tile: u32) -> Case {
        Self::blocking(size, |column, row| ((column - 1) / tile + (row - 1) / tile) % 2 == 1)
    }

    /// Of every `period` diagonals, `width` are blocked.
    pub fn stripes(size: u32, period: u32, width: u32) -> Case {
        Self::blocking(size, |column, row| (column + row) % period < width)
    }

    /// Each of the first columns has its queen as low as it can go, if it can go anywhere.
    pub fn greedy(size: u32, columns: u32) -> Case {
        let mut queens: Vec<(u32, u32)> = Vec::new();
        for column in 1..=columns {
            let is_open = |&row: &u32| queens.iter().all(|&(c, r)| r != row && r.abs_diff(row) != column - c);
            queens.extend((1..=size).find(is_open).map(|row| (column, row)));
        }
        Case::new(size, queens)
    }

    /// Tiles, stripes, a band or a greedy opening, in a random orientation.
    pub fn patterned(&mut self, sizes: RangeInclusive<u32>) -> Case {
        let size = self.pick(sizes);
        let (small, part) = (self.pick(2..=5), self.pick(size / 5..=size / 2));
        let case = match self.pick(0..=4) {
            0 => Self::tiles(size, small),
            1 => Self::stripes(size, small + 2, self.pick(1..=2)),
            2 => Self::blocking(size, |column, row| column.abs_diff(row) < part.div_ceil(2)),
            3 => Self::blocking(size, |column, row| column.abs_diff(row) > part),
            _ => Self::greedy(size, part),
        };
        let case = self.block_more(case, 0.05);
        case.image(self.pick(0..=7))
    }

    fn block_more(&mut self, case: Case, chance: f64) -> Case {
        let mut more = self.block(case.clone(), chance);
        more.blocked.extend(case.blocked);
        more
    }

    /// A planted solution, and about `more` other open squares to a column.
    pub fn planted_sparse(&mut self, size: u32, more: f64) -> Case {
        let mut case = self.sparse(size, more);
        for queen in self.planted(size, 0).queens {
            case.blocked.remove(&queen);
        }
        case
    }

    /// The first columns are open in the first rows alone.
    pub fn hidden(size: u32, columns: u32, rows: u32) -> Case {
        let blocked = (1..=columns).flat_map(|column| (rows + 1..=size).map(move |row| (column, row)));
        Case { blocked: blocked.collect(), ..Case::new(size, Vec::new()) }
    }

    /// The first queens of a walk that goes up by `step` rows a column, and wraps round.
    pub fn walk(size: u32, step: u32, queens: u32) -> Case {
        Case::new(size, (0..queens).map(|column| (column + 1, step * column % size + 1)).collect())
    }

    pub fn walk_in_the_middle(&mut self, size: u32, block: u32) -> Case {
        let margin = (size - block) / 2;
        Case::new(size, self.planted(block, 0).queens.iter().map(|(c, r)| (c + margin, r + margin)).collect())
    }

    /// No givens, and about `open` open squares to a column.
    pub fn sparse(&mut self, size: u32, open: f64) -> Case {
        self.block(Case::new(size, Vec::new()), 1.0 - open / f64::from(size))
    }
}
