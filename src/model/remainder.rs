//! What the givens leave of a board of any size. Columns and rows count from 0 here, and in every
//! engine that works on a remainder.

use std::sync::Arc;

use bitvec::prelude::*;

use crate::board::{Blocked, Board, Diagonal, Fault, Square, set_bits};

/// The machine's word: bitvec has no wider one on 32-bit targets.
pub(super) const WORD: usize = usize::BITS as usize;

/// A set of lines of one direction.
#[derive(Clone)]
pub(crate) struct Lines(BitVec);

impl Lines {
    pub fn new(len: usize) -> Self {
        Self(bitvec![0; len])
    }

    // These three go by whole words: bitvec's own accessors are several times slower.
    #[inline]
    pub fn contains(&self, line: usize) -> bool {
        self.words()[line / WORD] >> (line % WORD) & 1 != 0
    }

    #[inline]
    pub fn insert(&mut self, line: usize) {
        self.0.as_raw_mut_slice()[line / WORD] |= 1 << (line % WORD);
    }

    #[inline]
    pub fn remove(&mut self, line: usize) {
        self.0.as_raw_mut_slice()[line / WORD] &= !(1 << (line % WORD));
    }

    #[inline]
    pub fn words(&self) -> &[usize] {
        self.0.as_raw_slice()
    }

    fn missing(&self, count: usize) -> Vec<u32> {
        let mut lines = Vec::with_capacity(count + WORD);
        for (i, &word) in self.words().iter().enumerate() {
            let first = (WORD * i) as u32;
            match word {
                0 => lines.extend(first..first + WORD as u32),
                _ => lines.extend(set_bits(!word as u64).map(|bit| first + bit as u32)),
            }
        }
        lines.truncate(count);
        lines
    }
}

#[derive(Clone)]
pub(crate) struct Remainder {
    pub size: u32,
    /// The number of empty columns, which is also the number of empty rows.
    pub empty: usize,
    columns: Lines,
    rows: Lines,
    /// The diagonals that are in use or blocked, numbered by [`Self::diagonals`].
    diagonals: Lines,
    blocked: Option<Arc<Blocked>>,
}

impl Remainder {
    pub fn new(board: &Board) -> Result<Self, Fault> {
        board.check()?;
        let n = board.size() as usize;
        let mut remainder = Self {
            size: board.size(),
            empty: n,
            columns: Lines::new(n),
            rows: Lines::new(n),
            diagonals: Lines::new(4 * n),
            blocked: board.blocked_set().cloned(),
        };
        for given in board.givens() {
            if !remainder.columns.contains(given.column as usize - 1) {
                remainder.place(given.column - 1, given.row - 1);
            }
        }
        for &diagonal in board.blocked_set().iter().flat_map(|blocked| &blocked.diagonals) {
            remainder.diagonals.insert(match diagonal {
                Diagonal::Sum(sum) => sum as usize - 2,
                Diagonal::Difference(difference) => (3 * n as i64 + difference) as usize,
            });
        }
        Ok(remainder)
    }

    /// The numbers of a square's two diagonals: sums below twice the size, and differences above.
    #[inline]
    pub fn diagonals(&self, column: u32, row: u32) -> [usize; 2] {
        [(column + row) as usize, (3 * self.size + column - row) as usize]
    }

    pub fn diagonal_named(&self, number: usize) -> Diagonal {
        let (n, number) = (i64::from(self.size), number as i64);
        if number < 2 * n { Diagonal::Sum(number + 2) } else { Diagonal::Difference(number - 3 * n) }
    }

    /// Whether a queen may go where this empty column and empty row cross.
    #[inline(always)]
    pub fn is_open(&self, column: u32, row: u32) -> bool {
        let [sum, difference] = self.diagonals(column, row);
        !(self.diagonals.contains(sum) | self.diagonals.contains(difference))
            && !self
                .blocked
                .as_ref()
                .is_some_and(|blocked| blocked.contains_singly(Square::new(column + 1, row + 1)))
    }

    #[inline(always)]
    pub fn place(&mut self, column: u32, row: u32) {
        self.columns.insert(column as usize);
        self.rows.insert(row as usize);
        for diagonal in self.diagonals(column, row) {
            self.diagonals.insert(diagonal);
        }
        self.empty -= 1;
    }

    #[inline]
    pub fn lift(&mut self, column: u32, row: u32) {
        self.columns.remove(column as usize);
        self.rows.remove(row as usize);
        for diagonal in self.diagonals(column, row) {
            self.diagonals.remove(diagonal);
        }
        self.empty += 1;
    }

    pub fn empty_columns(&self) -> Vec<u32> {
        self.columns.missing(self.empty)
    }

    pub fn empty_rows(&self) -> Vec<u32> {
        self.rows.missing(self.empty)
    }

    /// The lowest row, from `from` up, where this empty column is open.
    pub fn next_open_row(&self, column: u32, from: u32) -> Option<u32> {
        let later = self.rows.0.get(from as usize..)?;
        later.iter_zeros().map(|offset| from + offset as u32).find(|&row| self.is_open(column, row))
    }

    pub fn is_untouched(&self) -> bool {
        self.empty == self.size as usize && self.blocked.is_none()
    }

    /// Whether queens on these rows of the empty columns complete the board.
    pub fn accepts(&self, rows: &[u32]) -> bool {
        let mut filled = self.clone();
        rows.len() == self.empty
            && self.empty_columns().into_iter().zip(rows).all(|(column, &row)| {
                let fits =
                    row < self.size && !filled.rows.contains(row as usize) && filled.is_open(column, row);
                if fits {
                    filled.place(column, row);
                }
                fits
            })
    }
}
