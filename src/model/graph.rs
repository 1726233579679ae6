//! A remainder's open squares, listed. Each is the four lines that it would use.

use super::remainder::{Lines, Remainder, WORD};
use crate::board::{Diagonal, Square, set_bits};
use crate::proof::{Line, Weights};
use crate::runtime::{Budget, Stopped};

/// The numbers of a square's column, row, sum diagonal and difference diagonal.
pub(crate) type Candidate = [u32; 4];

/// The list takes 16 bytes a square, and the engines that use it a few times that.
const MAX_CANDIDATES: usize = 1 << 24;

/// Lines are numbered without gaps: the `empty` columns, the `empty` rows, then the diagonals that
/// have an open square, sums first.
pub(crate) struct Graph {
    pub empty: usize,
    /// By column, then by row.
    pub candidates: Vec<Candidate>,
    pub columns: Vec<u32>,
    pub rows: Vec<u32>,
    pub diagonals: Vec<Diagonal>,
}

impl Graph {
    /// `None` if there are too many open squares to list.
    pub fn new(remainder: &Remainder, budget: &mut Budget) -> Result<Option<Self>, Stopped> {
        let (columns, rows, empty) = (remainder.empty_columns(), remainder.empty_rows(), remainder.empty);
        let mut candidates = Vec::new();
        let mut crossed = Lines::new(4 * remainder.size as usize);
        for (&column, i) in columns.iter().zip(0..) {
            budget.spend(4 * empty as u64)?;
            for (&row, j) in
                rows.iter().zip(empty as u32..).filter(|&(&row, _)| remainder.is_open(column, row))
            {
                let [sum, difference] = remainder.diagonals(column, row);
                crossed.insert(sum);
                crossed.insert(difference);
                if candidates.len() == MAX_CANDIDATES {
                    return Ok(None);
                }
                candidates.push([i, j, sum as u32, difference as u32]);
            }
        }

        let mut diagonals = Vec::new();
        let mut first_in_word = Vec::with_capacity(crossed.words().len());
        for (i, &word) in crossed.words().iter().enumerate() {
            first_in_word.push((2 * empty + diagonals.len()) as u32);
            diagonals.extend(set_bits(word as u64).map(|bit| remainder.diagonal_named(WORD * i + bit)));
        }
        for line in candidates.iter_mut().flat_map(|candidate| &mut candidate[2..]) {
            let (word, bit) = (*line as usize / WORD, *line as usize % WORD);
            *line = first_in_word[word] + (crossed.words()[word] & ((1 << bit) - 1)).count_ones();
        }
        Ok(Some(Self { empty, candidates, columns, rows, diagonals }))
    }

    pub fn line_count(&self) -> usize {
        2 * self.empty + self.diagonals.len()
    }

    pub fn square(&self, candidate: Candidate) -> Square {
        Square::new(
            self.columns[candidate[0] as usize] + 1,
            self.rows[candidate[1] as usize - self.empty] + 1,
        )
    }

    /// A line as proofs name it.
    pub fn line(&self, line: usize) -> Line {
        match line.checked_sub(2 * self.empty).map(|diagonal| self.diagonals[diagonal]) {
            Some(Diagonal::Sum(sum)) => Line::Sum(sum),
            Some(Diagonal::Difference(difference)) => Line::Difference(difference),
            None if line < self.empty => Line::Column(self.columns[line] + 1),
            None => Line::Row(self.rows[line - self.empty] + 1),
        }
    }

    /// The proof with this weight on each line.
    pub fn weights(&self, weights: impl IntoIterator<Item = (usize, i64)>) -> Weights {
        let mut proof = Weights::default();
        for (line, weight) in weights.into_iter().filter(|&(_, weight)| weight != 0) {
            match self.line(line) {
                Line::Column(column) => proof.columns.insert(column, weight),
                Line::Row(row) => proof.rows.insert(row, weight),
                Line::Sum(sum) => proof.sums.insert(sum, weight),
                Line::Difference(difference) => proof.differences.insert(difference, weight),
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
