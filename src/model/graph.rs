//! A remainder's open squares, listed. Each is the four lines that it would use.

use super::lines::LineSet;
use super::{COLUMN, Remainder, Scan};
use crate::board::{Diagonal, Square, set_bits};
use crate::proof::{BoardLine, Weights};
use crate::runtime::{Budget, Stopped};

/// The numbers of a square's column, row, sum diagonal and difference diagonal.
pub(crate) type Candidate = [u32; 4];

/// The work of listing one square.
const SQUARE_WORK: u64 = 4;

/// Lines are numbered without gaps: the `empty` columns, the rows, then the diagonals that have a
/// candidate, sums first. The graph of a whole board has as many rows as columns.
pub(crate) struct Graph {
    pub empty: usize,
    /// The open squares, sorted by column and then by row.
    pub candidates: Vec<Candidate>,
    pub columns: Vec<u32>,
    pub rows: Vec<u32>,
    pub diagonals: Vec<Diagonal>,
    /// For each column and row, whether its queen must be one of the candidates. On a whole board, all must.
    pub is_needed: Vec<bool>,
}

impl Graph {
    /// The length up to which a list is cheap: it takes 8 MiB, and a few milliseconds to make.
    pub const SHORT: usize = 1 << 19;

    /// The whole board, or `None` if it has more than `most` open squares.
    pub fn new(remainder: &Remainder, most: usize, budget: &mut Budget) -> Result<Option<Self>, Stopped> {
        let (scan, columns) = (Scan::new(remainder, COLUMN), remainder.empty_columns());
        let mut squares = Vec::new();
        for &column in &columns {
            let before = squares.len();
            for word in scan.open(remainder, column, 0) {
                squares.extend(word.lines().map(|row| (column, row)));
            }
            if squares.len() > most {
                return Ok(None);
            }
            budget.spend(
                scan.word_work * scan.words() as u64 + SQUARE_WORK * (squares.len() - before) as u64,
            )?;
        }
        Ok(Some(Self::of_squares(remainder, [columns, remainder.empty_rows()], &squares)))
    }

    /// The graph of part of a board: `squares`, sorted by column and then by row. Each of the `needed` columns and
    /// rows must have its queen on one of them.
    pub fn of_squares(remainder: &Remainder, needed: [Vec<u32>; 2], squares: &[(u32, u32)]) -> Self {
        // The columns, rows and diagonals that occur, in one set. A line's number is its rank there.
        let n = remainder.size as usize;
        let lines = |&(column, row): &(u32, u32)| {
            let [sum, difference] = remainder.diagonals(column, row);
            [column as usize, n + row as usize, 2 * n + sum, 2 * n + difference]
        };
        let needed = || {
            needed
                .iter()
                .zip([0, n])
                .flat_map(|(side, first)| side.iter().map(move |&line| first + line as usize))
        };
        let mut occurring = LineSet::new(6 * n);
        squares.iter().flat_map(lines).chain(needed()).for_each(|line| occurring.insert(line));

        let (mut columns, mut rows, mut diagonals) = (Vec::new(), Vec::new(), Vec::new());
        let mut first_in_word = Vec::with_capacity(occurring.words().len());
        for (i, &word) in occurring.words().iter().enumerate() {
            first_in_word.push((columns.len() + rows.len() + diagonals.len()) as u32);
            for line in set_bits(word).map(|bit| 64 * i + bit) {
                match line.checked_sub(2 * n) {
                    Some(diagonal) => diagonals.push(remainder.diagonal_named(diagonal)),
                    None if line < n => columns.push(line as u32),
                    None => rows.push((line - n) as u32),
                }
            }
        }
        let number = |line: usize| {
            first_in_word[line / 64] + (occurring.words()[line / 64] & ((1 << (line % 64)) - 1)).count_ones()
        };
        let mut is_needed = vec![false; columns.len() + rows.len()];
        needed().for_each(|line| is_needed[number(line) as usize] = true);
        let candidates = squares.iter().map(|square| lines(square).map(number)).collect();
        Self { empty: columns.len(), candidates, columns, rows, diagonals, is_needed }
    }

    /// The number of columns and rows.
    pub fn straight(&self) -> usize {
        self.is_needed.len()
    }

    pub fn line_count(&self) -> usize {
        self.straight() + self.diagonals.len()
    }

    pub fn square(&self, candidate: Candidate) -> Square {
        Square::new(
            self.columns[candidate[0] as usize] + 1,
            self.rows[candidate[1] as usize - self.empty] + 1,
        )
    }

    /// A line as proofs name it.
    pub fn line(&self, line: usize) -> BoardLine {
        match line.checked_sub(self.straight()).map(|diagonal| self.diagonals[diagonal]) {
            Some(Diagonal::Sum(sum)) => BoardLine::Sum(sum),
            Some(Diagonal::Difference(difference)) => BoardLine::Difference(difference),
            None if line < self.empty => BoardLine::Column(self.columns[line] + 1),
            None => BoardLine::Row(self.rows[line - self.empty] + 1),
        }
    }

    /// The proof with this weight on each line.
    pub fn weights(&self, weights: impl IntoIterator<Item = (usize, i64)>) -> Weights {
        let mut proof = Weights::default();
        for (line, weight) in weights.into_iter().filter(|&(_, weight)| weight != 0) {
            match self.line(line) {
                BoardLine::Column(column) => proof.columns.insert(column, weight),
                BoardLine::Row(row) => proof.rows.insert(row, weight),
                BoardLine::Sum(sum) => proof.sums.insert(sum, weight),
                BoardLine::Difference(difference) => proof.differences.insert(difference, weight),
            };
        }
        proof
    }

    /// The row for each empty column, given one candidate in each.
    pub fn rows_of(&self, chosen: impl IntoIterator<Item = Candidate>) -> Vec<u32> {
        let mut rows = vec![0; self.empty];
        for [column, row, ..] in chosen {
            rows[column as usize] = self.rows[row as usize - self.empty];
        }
        rows
    }
}
