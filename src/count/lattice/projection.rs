//! Times one pair of sets of rows, for the benchmark that projects long counts. A whole unit can take minutes.

use super::Join;
use super::lists::{EvenRowLists, OddRowLists};
use super::pair::{Kernels, Pair};
use super::placements::Lister;
use super::symmetry::{Ranked, admitted};
use super::units::BLOCK;
use crate::runtime::{Budget, Watch};
use crate::simd::{Backend, vectorized};

impl Join {
    /// The seconds of a whole class in `lattice-2`, judged by one pair. If the two numbers of `choice` are random, from
    /// 0 to 1, a pair is chosen in proportion to its cells and the result is unbiased. `None` if there is no such class.
    pub fn class_seconds(
        &self,
        index: usize,
        choice: [f64; 2],
        backend: Backend,
        clock: impl Fn() -> f64,
    ) -> Option<f64> {
        let (class, method) = (self.classes.get(index)?, self.estimates[index].method);
        let cells = |even: Ranked| {
            class.columns.iter().map(|sets| admitted(sets, even).len() as f64).product::<f64>()
        };
        let weight = |even: Ranked| cells(even) * admitted(&class.odd_rows, even).len() as f64;
        let all: f64 = class.even_rows.iter().copied().map(weight).sum();
        let mut left = choice[0] * all;
        let rows = class.even_rows.iter().copied().find(|&even| {
            left -= weight(even);
            left < 0.0
        })?;
        let (odd_rows, lister) = (admitted(&class.odd_rows, rows), &mut Lister::default());
        let chosen = *odd_rows.get((choice[1] * odd_rows.len() as f64) as usize)?;

        let start = clock();
        let even = &vectorized!(backend, _simd => EvenRowLists::new(self, class, method, rows, lister));
        let after_even = clock();
        let odd = &vectorized!(backend, _simd => OddRowLists::new(self, class, method, chosen, lister));
        let after_odd = clock();
        let (pair, budget) =
            (Pair { join: self, class, method, even, odd }, &mut Budget::unlimited(&Watch::default()));
        Kernels::new(backend).count(&pair, budget).ok()??;
        let lists = (after_even - start) / odd_rows.len() as f64 + (after_odd - after_even) / BLOCK as f64;
        Some((clock() - after_odd + lists) * all / cells(rows))
    }
}
