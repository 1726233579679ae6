//! Moves from one completion to another by lifting some queens, and redrawing them evenly among all the ways to put them
//! back. This is block Gibbs sampling: it keeps even draws even, and brings uneven ones closer.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::Rng;
use super::population::Start;
use crate::model::Remainder;
use crate::runtime::{Budget, Stopped};
use crate::solve::search::Search;
use crate::solve::small::vector_search::{MAX_SIZE, VectorSearch};

pub(super) struct Chain {
    remainder: Remainder,
    /// The columns that had no given.
    pub columns: Vec<u32>,
    /// The row of each of those columns, by its number on the board.
    pub rows: Vec<u32>,
    /// The rows that have no queen for now.
    empty_rows: Vec<u32>,
    search: VectorSearch,
}

impl Chain {
    /// Starts with queens on these rows, in all but the `empty` columns.
    pub fn new(start: &Start, rows: &[u16], empty: &[u16]) -> Self {
        let (mut remainder, rows): (_, Vec<u32>) =
            (start.remainder.clone(), rows.iter().map(|&row| row.into()).collect());
        let columns = remainder.empty_columns();
        for &column in columns.iter().filter(|&&column| !empty.contains(&(column as u16))) {
            remainder.place(column, rows[column as usize]);
        }
        Self {
            empty_rows: remainder.empty_rows(),
            remainder,
            columns,
            rows,
            search: VectorSearch::new(start.backend),
        }
    }

    /// Fills the empty columns, which are these, by an even draw. They must have a completion.
    pub fn fill(&mut self, columns: Vec<u32>, rng: &mut Rng, budget: &mut Budget) -> Result<(), Stopped> {
        self.search.start_scattered(&self.remainder, &columns, &self.empty_rows);
        let (mut seen, mut chosen) = (0u64, [0; MAX_SIZE]);
        while self.search.find(budget)? {
            seen += 1;
            if rng.random_range(0..seen) == 0 {
                chosen = self.search.rows();
            }
        }
        for (column, place) in columns.into_iter().zip(chosen) {
            self.rows[column as usize] = self.empty_rows[usize::from(place) - 1];
            self.remainder.place(column, self.rows[column as usize]);
        }
        Ok(())
    }

    /// Redraws each queen about once.
    pub fn sweep(&mut self, rng: &mut Rng, budget: &mut Budget) -> Result<(), Stopped> {
        // On a wider board, more queens must be lifted before they have another way to stand.
        let lifted = match self.remainder.size {
            ..40 => 12,
            40..100 => 14,
            _ => 16,
        };
        let mut columns = self.columns.clone();
        columns.shuffle(rng);
        for columns in columns.chunks(lifted) {
            self.empty_rows = columns.iter().map(|&column| self.rows[column as usize]).collect();
            columns.iter().zip(&self.empty_rows).for_each(|(&column, &row)| self.remainder.lift(column, row));
            self.fill(columns.to_vec(), rng, budget)?;
        }
        Ok(())
    }
}
