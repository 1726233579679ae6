//! Lists an empty board's solutions for half the search: the later half of the lexicographic order
//! is the earlier half upside down, and backwards.

use super::vector_search::{MAX_SIZE, VectorSearch};
use crate::board::{Board, Placement};
use crate::runtime::Budget;
use crate::simd::Backend;
use crate::solve::search::{Search, Step};

pub(crate) struct Mirrored {
    size: u8,
    /// `None` once the search has passed the middle row.
    vector_search: Option<VectorSearch>,
    /// The solutions still to be turned over, two rows to a byte: 59 MB at size 16.
    earlier: Vec<[u8; MAX_SIZE / 2]>,
    /// The solution just found, as [`VectorSearch::rows`] gives it.
    pub rows: [u8; MAX_SIZE],
}

impl Mirrored {
    pub fn new(empty: &Board, backend: Backend) -> Self {
        let mut vector_search = VectorSearch::new(backend);
        vector_search.start(empty);
        Self {
            size: empty.size() as u8,
            vector_search: Some(vector_search),
            earlier: Vec::new(),
            rows: [0; MAX_SIZE],
        }
    }

    #[inline]
    pub fn placement(&self) -> Placement {
        Placement::inline(self.size.into(), self.rows)
    }
}

impl Search for Mirrored {
    #[inline]
    fn advance(&mut self, budget: &mut Budget) -> Step {
        const HALF: usize = MAX_SIZE / 2;
        if let Some(vector_search) = &mut self.vector_search {
            let step = vector_search.advance(budget);
            if step == Step::Paused {
                return step;
            }
            if let Some(rows) = (step == Step::Found)
                .then(|| vector_search.rows())
                .filter(|rows| rows[0] <= self.size.div_ceil(2))
            {
                if rows[0] <= self.size / 2 {
                    let turned = rows.map(|row| (self.size - row) & 15);
                    self.earlier.push(std::array::from_fn(|i| turned[i] | turned[HALF + i] << 4));
                }
                self.rows = rows;
                return step;
            }
            self.vector_search = None;
        }
        let Some(packed) = self.earlier.pop() else {
            return Step::Exhausted;
        };
        budget.charge(MAX_SIZE as u64);
        self.rows = std::array::from_fn(|i| {
            if i < self.size.into() { (packed[i % HALF] >> (i / HALF * 4) & 15) + 1 } else { 0 }
        });
        Step::Found
    }
}
