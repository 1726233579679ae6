//! What the givens leave of a board of any size. Columns and rows count from 0 here, and in every
//! engine that works on a remainder.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::lines::LineSet;
use crate::board::{Blocked, Board, Diagonal, Fault, Square};

/// The families of lines, in the order in which a square names them.
pub(crate) const COLUMN: usize = 0;
pub(crate) const ROW: usize = 1;
pub(crate) const SUM: usize = 2;
pub(crate) const DIFFERENCE: usize = 3;

#[derive(Clone)]
pub(crate) struct Remainder {
    pub size: u32,
    /// The number of empty columns, which is also the number of empty rows.
    pub empty: usize,
    pub(super) columns: LineSet,
    pub(super) rows: LineSet,
    /// The diagonals that are in use or blocked, numbered by [`Self::diagonals`].
    pub(super) diagonals: LineSet,
    pub(super) blocked: Option<Arc<Blocked>>,
}

impl Remainder {
    pub fn new(board: &Board) -> Result<Self, Fault> {
        board.check()?;
        let n = board.size() as usize;
        let mut remainder = Self {
            size: board.size(),
            empty: n,
            columns: LineSet::new(n),
            rows: LineSet::new(n),
            diagonals: LineSet::new(4 * n),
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
        self.empty_lines(COLUMN)
    }

    pub fn empty_rows(&self) -> Vec<u32> {
        self.empty_lines(ROW)
    }

    fn empty_lines(&self, family: usize) -> Vec<u32> {
        let mut lines = Vec::with_capacity(self.empty);
        self.free_lines(family).for_each(|line| lines.push(line as u32));
        lines
    }

    /// The lowest row, from `from` up, where this empty column is open.
    pub fn next_open_row(&self, column: u32, from: u32) -> Option<u32> {
        let rows = self.rows.absent(from as usize..self.size as usize);
        rows.map(|row| row as u32).find(|&row| self.is_open(column, row))
    }

    /// The lines of a family that can still take a queen, each by its column, row, column + row or column - row.
    pub fn free_lines(&self, family: usize) -> impl Iterator<Item = i32> {
        let n = self.size as usize;
        let (lines, range, origin) = match family {
            COLUMN => (&self.columns, 0..n, 0),
            ROW => (&self.rows, 0..n, 0),
            SUM => (&self.diagonals, 0..2 * n - 1, 0),
            _ => (&self.diagonals, 2 * n + 1..4 * n, 3 * n as i32),
        };
        lines.absent(range).map(move |line| line as i32 - origin)
    }

    /// For each family, the lines that meet the bounding box of the empty columns and rows.
    pub fn bounds(&self) -> [RangeInclusive<i32>; 4] {
        let [(left, right), (bottom, top)] =
            [&self.columns, &self.rows].map(|lines| lines.span_of_absent(self.size as usize));
        [left..=right, bottom..=top, left + bottom..=right + top, left - top..=right - bottom]
    }

    /// Whether any square or diagonal is blocked.
    pub fn has_blocked(&self) -> bool {
        self.blocked.is_some()
    }

    /// Whether any square is blocked singly, and not as part of a diagonal.
    pub fn has_blocked_squares(&self) -> bool {
        self.blocked.as_ref().is_some_and(|blocked| blocked.has_singles())
    }

    /// The squares that are blocked singly, counted from 1.
    pub fn blocked_singly(&self) -> impl Iterator<Item = Square> {
        self.blocked.iter().flat_map(|blocked| blocked.singles())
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
