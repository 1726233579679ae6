//! Counts one set of even rows with one set of odd rows: joins each colour, and combines the two.

use super::cells::Cells;
use super::classes::Class;
use super::lists::{EvenRowLists, Factors, List, Method, OddRowLists, factors};
use super::short::{ShortJob, ShortJoin};
use super::slices::PairTable;
use super::sparse::{Hits, Weights};
use super::walk::{Job, Walker};
use super::{Join, dense};
use crate::runtime::{Budget, Stopped};
use crate::simd::{Backend, vectorized, widest};

/// The lists of two sets of rows of a class.
pub(super) struct Pair<'a> {
    pub join: &'a Join,
    pub class: &'a Class,
    pub method: Method,
    pub even: &'a EvenRowLists,
    pub odd: &'a OddRowLists,
}

/// One colour's job, for the short join or for one that walks a tree.
enum AnyJob<'a> {
    Short(ShortJob<'a>),
    Tree(Job<'a>),
}

impl Pair<'_> {
    /// The job of the lighter colour (`role` 0) or of the other.
    fn job(&self, role: usize) -> AnyJob<'_> {
        let (colour, places) = (self.class.lighter() ^ role, &self.even.places);
        let side = self.method.lane_side(self.class, colour);
        let (lists, rows) =
            ([&self.even.lists[role], &self.odd.lists[role]], [self.even.rows, self.odd.rows]);
        let (lattice, rows) =
            (&self.join.colours[colour].lattices[1 - side], self.join.rows(colour, 1 - side, rows[1 - side]));
        // One colour's odd rows have the column sets of the other's even rows. Lanes on odd rows are in every set, but
        // then symmetry admits them all.
        let (lane_groups, row_of) = (places[role ^ side].len(), &places[1 ^ role ^ side]);
        match (lists[side], lists[1 - side]) {
            (List::ShortLanes(lanes), List::ShortProbes(probes)) => {
                AnyJob::Short(ShortJob { lanes, probes, lattice, rows, row_of })
            }
            (List::Lanes(lanes), List::Probes(probes)) => {
                AnyJob::Tree(Job { lanes, probes, lattice, rows, lane_groups, probe_groups: row_of.len() })
            }
            _ => unreachable!("both lists are built for the same method"),
        }
    }

    /// Whether the rows of one colour's table are the columns of the other's.
    fn has_transposed_tables(&self) -> bool {
        self.method.lane_side(self.class, 0) == self.method.lane_side(self.class, 1)
    }
}

/// The fast kernels, and their working memory.
pub(super) struct Kernels {
    backend: Backend,
    table: PairTable,
    short: ShortJoin,
    walker: Walker,
    hits: Box<Hits>,
    /// The lighter colour's table, and the other's if it has one.
    cells: [Cells; 2],
}

impl Kernels {
    pub fn new(backend: Backend) -> Self {
        let (short, walker, cells) = Default::default();
        Self { backend, table: PairTable::new(), short, walker, hits: Hits::new(), cells }
    }

    /// The weighted count, or `None` if a cell is too large for the tables.
    pub fn count(&mut self, pair: &Pair, budget: &mut Budget) -> Result<Option<u128>, Stopped> {
        let Pair { join, even, odd, .. } = *pair;
        let ties = odd.rows.row_ties(even.rows);
        let largest = self.fill(0, &pair.job(0), budget)?;
        let largest_other =
            if pair.method == Method::Sparse { 1 } else { self.fill(1, &pair.job(1), budget)? };
        let fits = |largest| largest <= join.max_cell && Cells::can_multiply(largest, largest_other);
        if fits(largest * u32::from(join.symmetry.weight(0))) {
            return self.combine(pair, &even.weights[ties..], budget).map(Some);
        }
        if !fits(largest) {
            return Ok(None);
        }
        // From size 28, a cell times its weight may be too large. Then sum each weight's cells separately.
        let (unweighted, mut total) = (self.cells[0].clone(), 0);
        let most = |ties: &[usize]| ties.iter().copied().max().unwrap_or(0);
        for wanted in ties..=ties + most(&even.row_ties) + most(&even.column_ties) {
            self.cells[0].clone_from(&unweighted);
            let factors = factors(&even.column_ties, |ties| (ties == wanted).into());
            total +=
                u128::from(join.symmetry.weight(wanted)) * self.combine(pair, &factors[ties..], budget)?;
        }
        Ok(Some(total))
    }

    /// Fills one of the tables, and returns its largest cell.
    fn fill(&mut self, role: usize, job: &AnyJob, budget: &mut Budget) -> Result<u32, Stopped> {
        let (table, cells) = (&mut self.table, &mut self.cells[role]);
        match job {
            AnyJob::Short(job) => {
                widest!(self.backend, simd => self.short.fill(simd, job, table, cells, budget))?
            }
            AnyJob::Tree(job) => {
                widest!(self.backend, simd => dense::fill(simd, job, &mut self.walker, table, cells, budget))?
            }
        }
        Ok(vectorized!(self.backend, simd => cells.largest(simd)))
    }

    /// Multiplies the lighter colour's table by `factors`, and then by the other colour's counts.
    fn combine(&mut self, pair: &Pair, factors: &[Factors], budget: &mut Budget) -> Result<u128, Stopped> {
        let [cells, others] = &mut self.cells;
        vectorized!(self.backend, simd => cells.scale(simd, &pair.even.row_ties, factors));
        match pair.job(1) {
            AnyJob::Tree(job) if pair.method == Method::Sparse => {
                self.sparse_sum(&job, &pair.even.places[0], budget)
            }
            _ if pair.has_transposed_tables() => {
                Ok(vectorized!(self.backend, simd => cells.dot_transposed(simd, others)).into())
            }
            _ => Ok(vectorized!(self.backend, simd => cells.dot(simd, others)).into()),
        }
    }

    fn sparse_sum(&mut self, job: &Job, column_of: &[u16], budget: &mut Budget) -> Result<u128, Stopped> {
        let weights = &Weights { cells: &self.cells[0], column_of };
        widest!(self.backend, simd => self.hits.sum(simd, job, weights, &mut self.walker, &mut self.table, budget))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::{Board, set_bits};
    use crate::count::lattice::geometry::{self, Lattice, Set, full_set};
    use crate::count::lattice::lanes::Lanes;
    use crate::count::lattice::placements::Partial;
    use crate::count::lattice::probes::Probes;
    use crate::count::lattice::short::{ShortLanes, ShortProbes};
    use crate::count::lattice::slices::pair_count;
    use crate::model::Remainder;
    use crate::runtime::Watch;
    use crate::support::boards::Boards;

    /// More than one block.
    const GROUPS: usize = 288;

    /// Placements with a queen in a random column of each of `rows`. The joins do not mind if those attack each other.
    fn random_list(
        lattice: &Lattice,
        rows: Set,
        groups: impl Iterator<Item = usize>,
        dice: &mut Boards,
    ) -> Vec<Partial> {
        let placement = |group| {
            let mut placement = Partial { group: group as u16, ..Partial::default() };
            for (depth, row) in set_bits(rows.into()).enumerate() {
                let column = dice.pick(0..=15);
                placement.key |= lattice.keys[row][column as usize];
                placement.code |= u64::from(column) << (4 * depth);
            }
            placement
        };
        groups.map(placement).collect()
    }

    /// Each join has a copy for each length of code up to 5 bytes, and one for longer codes. The units of empty
    /// boards do not reach them all.
    #[test]
    fn each_join_matches_its_definition_for_each_length_of_code() {
        let [colour, _] = &geometry::colours(&Remainder::new(&Board::new(32).unwrap()).unwrap()).unwrap();
        let (mut dice, budget) = (Boards::seeded(1), &mut Budget::unlimited(&Watch::default()));
        let in_order: Vec<u16> = (0..GROUPS as u16).collect();
        for queens in 0..=16 {
            let rows = full_set(queens).rotate_left(5);
            let evens = random_list(
                &colour.lattices[0],
                1 << 3 | 1 << 9,
                (0..8 * GROUPS).map(|i| i % GROUPS),
                &mut dice,
            );
            // One group of probes is long enough to overflow the counters of the short and the dense join.
            let odds = random_list(
                &colour.lattices[1],
                rows,
                (0..700).map(|i| i % GROUPS).chain([257; 400]),
                &mut dice,
            );
            let mut expected = vec![[0u16; GROUPS]; GROUPS];
            for (even, odd) in evens.iter().flat_map(|even| odds.iter().map(move |odd| (even, odd))) {
                expected[usize::from(even.group)][usize::from(odd.group)] +=
                    u16::from(even.key & odd.key == 0);
            }
            let groups = || (0..GROUPS).flat_map(|i| (0..GROUPS).map(move |j| (i, j)));
            // The sparse join adds the cell [lane's group][probe's group] for each pair that fits.
            let sum: u128 =
                groups().map(|(i, j)| u128::from(expected[i][j]) * u128::from(expected[j][i])).sum();
            assert!(sum > 0);
            let (lattice, row_of) = (&colour.lattices[1], &in_order);
            let (lanes, probes) =
                (&ShortLanes::new(&evens, GROUPS, colour.diagonals), &ShortProbes::new(&odds, GROUPS));
            assert_eq!(lanes.slots, in_order);
            let short = AnyJob::Short(ShortJob { lanes, probes, lattice, rows, row_of });
            let (lanes, probes) =
                (&Lanes::new(&evens, colour, 0), &Probes::new(&odds, GROUPS, pair_count(rows)));
            let job = || Job { lanes, probes, lattice, rows, lane_groups: GROUPS, probe_groups: GROUPS };
            for backend in Backend::all_widths() {
                let mut kernels = Kernels::new(backend);
                kernels.fill(0, &short, budget).unwrap();
                kernels.fill(1, &AnyJob::Tree(job()), budget).unwrap();
                let cell = |role: usize, row, column| kernels.cells[role].get(row, column);
                assert!(
                    groups().all(|(i, j)| cell(0, j, i) == expected[i][j]),
                    "short, {queens} queens, {backend:?}"
                );
                assert!(
                    groups().all(|(i, j)| cell(1, i, j) == expected[i][j]),
                    "dense, {queens} queens, {backend:?}"
                );
                assert_eq!(
                    kernels.sparse_sum(&job(), &in_order, budget),
                    Ok(sum),
                    "{queens} queens, {backend:?}"
                );
            }
        }
    }
}
