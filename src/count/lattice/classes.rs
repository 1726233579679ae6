//! Sorts the completions into classes, and lists each class's sets of rows and columns. The numbering of units rests on
//! the order of these lists, so it must not change.

use std::cmp::Reverse;

use super::geometry::{Colour, full_set};
use super::placements::Groups;
use super::symmetry::{Axis, Ranked, Symmetry};

/// The completions with a certain number of queens on each lattice.
pub(super) struct Class {
    /// The queens on each lattice, by colour and then by the parity of the rows.
    pub queens: [[usize; 2]; 2],
    /// The sets of even rows that light queens may take, in ascending order of rank.
    pub even_rows: Vec<Ranked>,
    /// The same for odd rows, in descending order.
    pub odd_rows: Vec<Ranked>,
    /// The same for even and for odd columns, in descending order.
    pub columns: [Vec<Ranked>; 2],
    /// The numbering of the column sets, by colour and then by the parity of the columns.
    pub groups: [[Groups; 2]; 2],
}

impl Class {
    pub fn all(light: &Colour, symmetry: Symmetry) -> Vec<Self> {
        (0..=light.lattices[0].rows).filter_map(|queens| Self::new(light, symmetry, queens)).collect()
    }

    /// The colour with fewer queens.
    pub fn lighter(&self) -> usize {
        let [light, dark] = self.queens.map(|queens| queens[0] + queens[1]);
        usize::from(dark < light)
    }

    /// The class with `queens` queens on even rows and even columns, if it has any cell.
    fn new(light: &Colour, symmetry: Symmetry, queens: usize) -> Option<Self> {
        let [even, odd] = &light.lattices;
        // The dark queens on even rows take all the odd columns that the light ones leave.
        let odd_queens = (odd.columns + queens).checked_sub(even.rows)?;
        let sets = |axis, lines, size: usize| {
            let sized = (0..=full_set(lines)).filter(|set| set.count_ones() as usize == size);
            let mut sets: Vec<Ranked> = sized.filter_map(|set| symmetry.rank(axis, set)).collect();
            sets.sort_by_key(|set| Reverse(set.rank));
            (!sets.is_empty()).then_some(sets)
        };
        let mut even_rows = sets(Axis::EvenRows, even.rows, queens)?;
        even_rows.reverse();
        let odd_rows = sets(Axis::OddLines, odd.rows, odd_queens)?;
        let columns =
            [sets(Axis::EvenColumns, even.columns, queens)?, sets(Axis::OddLines, odd.columns, odd_queens)?];
        let groups = [false, true].map(|dark| {
            [Groups::new(&columns[0], even.columns, dark), Groups::new(&columns[1], odd.columns, dark)]
        });
        let queens = [[queens, odd_queens], [even.rows - queens, odd.rows - odd_queens]];
        Some(Self { queens, even_rows, odd_rows, columns, groups })
    }
}
