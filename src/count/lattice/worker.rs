//! Counts the units that one thread is handed, and decides which of their lists to keep in memory.

use super::lists::{EvenRowLists, List, Method, OddRowLists};
use super::pair::{Kernels, Pair};
use super::placements::Lister;
use super::symmetry::admitted;
use super::units::Unit;
use super::{Join, reference};
use crate::runtime::{Budget, Stopped};
use crate::simd::{Backend, vectorized};

/// No further list is kept once those that are have this many bytes.
pub(super) const KEPT_BYTES: usize = 256 << 20;

/// One thread's working memory. It serves one join.
pub(crate) struct Worker {
    backend: Backend,
    /// Whether it avoids the quickest method, so as to check that.
    is_auditing: bool,
    lister: Lister,
    kernels: Kernels,
    /// The class of the lists that are kept. The next unit often shares their sets of even rows, or of odd rows.
    class: usize,
    evens: Vec<EvenRowLists>,
    odds: Vec<OddRowLists>,
    pub(super) kept_bytes: usize,
    /// How often a cell was too large for the kernels.
    #[cfg(test)]
    pub fallbacks: u32,
}

impl Worker {
    pub fn new(backend: Backend, is_auditing: bool) -> Self {
        Self {
            backend,
            is_auditing,
            lister: Lister::default(),
            kernels: Kernels::new(backend),
            class: 0,
            evens: Vec::new(),
            odds: Vec::new(),
            kept_bytes: KEPT_BYTES,
            #[cfg(test)]
            fallbacks: 0,
        }
    }

    /// The unit's share of the count, in thirds of a solution.
    pub fn count(&mut self, join: &Join, unit: u64, budget: &mut Budget) -> Result<u128, Stopped> {
        let Some(mut unit) = join.unit(unit) else {
            return Ok(0);
        };
        let quickest = join.estimates[unit.class_index].method;
        let (method, mut total) = (if self.is_auditing { quickest.other() } else { quickest }, 0);
        let is_same_class = std::mem::replace(&mut self.class, unit.class_index) == unit.class_index;
        if !is_same_class
            || self.odds.first().map(|odd| odd.rows.set) != unit.odd_rows.first().map(|rows| rows.set)
        {
            self.odds.clear();
        }
        while let Some(first) = unit.even_rows.first() {
            if !is_same_class || self.evens.first().is_none_or(|even| even.rows.set != first.set) {
                self.list_even_rows(join, &unit, method, budget)?;
            }
            total += self.count_with_kept(join, &unit, method, budget)?;
            unit.even_rows = &unit.even_rows[self.evens.len()..];
        }
        Ok(total * join.symmetry.thirds())
    }

    fn has_room(&self) -> bool {
        let evens = self.evens.iter().flat_map(|even| &even.lists);
        evens.chain(self.odds.iter().flat_map(|odd| &odd.lists)).map(List::bytes).sum::<usize>()
            < self.kept_bytes
    }

    /// Builds the lists of as many of the unit's sets of even rows as there is room for, and at least one.
    fn list_even_rows(
        &mut self,
        join: &Join,
        unit: &Unit,
        method: Method,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        self.evens.clear();
        for &rows in unit.even_rows {
            budget.watch.check()?;
            if !self.evens.is_empty() && !self.has_room() {
                break;
            }
            let lists = vectorized!(self.backend, _simd => EvenRowLists::new(join, unit.class, method, rows, &mut self.lister));
            self.evens.push(lists);
        }
        Ok(())
    }

    /// Joins the sets of even rows that are kept with each of the unit's sets of odd rows.
    fn count_with_kept(
        &mut self,
        join: &Join,
        unit: &Unit,
        method: Method,
        budget: &mut Budget,
    ) -> Result<u128, Stopped> {
        let (class, mut total) = (unit.class, 0);
        for (i, &rows) in admitted(unit.odd_rows, self.evens[0].rows).iter().enumerate() {
            let mut built = None;
            if i >= self.odds.len() {
                budget.watch.check()?;
                built = Some(
                    vectorized!(self.backend, _simd => OddRowLists::new(join, class, method, rows, &mut self.lister)),
                );
            }
            let odd = built.as_ref().unwrap_or_else(|| &self.odds[i]);
            for even in self.evens.iter().filter(|even| even.rows.rank <= rows.rank) {
                total += match self.kernels.count(&Pair { join, class, method, even, odd }, budget)? {
                    Some(count) => count,
                    None => {
                        #[cfg(test)]
                        (self.fallbacks += 1);
                        reference::count(join, class, even.rows, rows, budget)?
                    }
                };
            }
            // With several sets of even rows, a list has paid for itself within the unit.
            if i == self.odds.len() && self.evens.len() == 1 && self.has_room() {
                self.odds.extend(built);
            }
        }
        Ok(total)
    }
}
