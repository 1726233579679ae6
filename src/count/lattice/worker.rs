//! Counts one unit: builds its lists, joins each colour, and combines the two.

use fearless_simd::prelude::*;

use super::cells::Cells;
use super::dense::{DenseJob, DenseJoin, DenseLanes, DenseProbes};
use super::placements::Lister;
use super::slices::{PairTable, pair_count};
use super::sparse::{SparseJob, SparseJoin, SparseLanes, SparseProbes};
use super::symmetry::{MAX_TIES, Ranked, admitted};
use super::units::{Class, Unit};
use super::{Join, reference};
use crate::runtime::{Budget, Stopped};
use crate::simd::{Backend, Vector, vectorized, widest};

/// A list of the *heavier* colour, which has more queens, in the form for its join. The *lighter* colour, which has
/// fewer, always takes the dense join.
enum Heavier<D, S> {
    Dense(D),
    Sparse(S),
}

/// The lists of one set of even rows.
struct EvenRowLists {
    lighter: DenseLanes,
    heavier: Heavier<DenseLanes, SparseLanes>,
    /// The row of the lighter colour's table for each group of its probes, and that group's ties.
    row_of: Vec<u16>,
    row_ties: Vec<usize>,
    /// The number of ties in rank for each slot of that table.
    slot_ties: Vec<usize>,
    /// The weight of each slot, by the number of ties on the other axes.
    weights: Vec<Vec<Vector>>,
}

/// A table of `factor(ties + slot_ties[slot])`, indexed by the `ties` on the other axes and then by slot.
fn factors(slot_ties: &[usize], factor: impl Fn(usize) -> u16) -> Vec<Vec<Vector>> {
    let by_slot = |ties: usize| {
        let mut factors = vec![Vector::ZERO; slot_ties.len().div_ceil(16)];
        slot_ties
            .iter()
            .enumerate()
            .for_each(|(slot, more)| factors[slot / 16].0[slot % 16] = factor(ties + more));
        factors
    };
    (0..=MAX_TIES).map(by_slot).collect()
}

/// The lists of one set of odd rows.
struct OddRowLists {
    lighter: DenseProbes,
    heavier: Heavier<DenseProbes, SparseProbes>,
}

/// One thread's working memory.
pub(crate) struct Worker {
    backend: Backend,
    lister: Lister,
    /// The segment of the last unit that was counted.
    segment: usize,
    /// The lists of that segment's sets of odd rows, each built when first needed.
    probes: Vec<OddRowLists>,
    kernels: Kernels,
    /// How often a cell was too large for the kernels.
    #[cfg(test)]
    pub fallbacks: u32,
}

struct Kernels {
    backend: Backend,
    table: PairTable,
    dense: DenseJoin,
    sparse: SparseJoin,
    cells: [Cells; 2],
}

/// The colour with fewer queens, and whether the other has enough more to be joined sparsely.
pub(super) fn roles(class: &Class) -> (usize, bool) {
    let [light, dark] = class.queens.map(|queens| queens[0] + queens[1]);
    // Near an even split many pairs fit, and looking each one up costs more than a dense join.
    let widest_dense_gap = if light + dark < 20 { 3 } else { 1 };
    (usize::from(dark < light), light.abs_diff(dark) > widest_dense_gap)
}

impl Worker {
    pub fn new(backend: Backend) -> Self {
        let kernels = Kernels {
            backend,
            table: PairTable::new(),
            dense: DenseJoin::default(),
            sparse: SparseJoin::new(),
            cells: Default::default(),
        };
        Self {
            backend,
            lister: Lister::default(),
            segment: 0,
            probes: Vec::new(),
            kernels,
            #[cfg(test)]
            fallbacks: 0,
        }
    }

    /// The unit's share of the count, in thirds of a solution.
    pub fn count(&mut self, join: &Join, unit: u64, budget: &mut Budget) -> Result<u128, Stopped> {
        let Some(unit) = join.units.get(unit) else {
            return Ok(0);
        };
        if std::mem::replace(&mut self.segment, unit.segment) != unit.segment {
            self.probes.clear();
        }
        budget.watch.check()?;
        let lanes = vectorized!(self.backend, _simd => lanes(join, &unit, &mut self.lister));
        let mut total = 0;
        for (i, &odd_rows) in unit.odd_rows.iter().enumerate() {
            if i == self.probes.len() {
                budget.watch.check()?;
                self.probes.push(
                    vectorized!(self.backend, _simd => probes(join, unit.class, odd_rows, &mut self.lister)),
                );
            }
            total += match self.kernels.count(join, &unit, odd_rows, &lanes, &self.probes[i], budget)? {
                Some(count) => count,
                None => {
                    #[cfg(test)]
                    (self.fallbacks += 1);
                    reference::count(join, unit.class, unit.even_rows, odd_rows, budget)?
                }
            };
        }
        Ok(total * join.symmetry.thirds())
    }
}

#[inline(always)]
fn lanes(join: &Join, unit: &Unit, lister: &mut Lister) -> EvenRowLists {
    let (lighter_colour, sparse) = roles(unit.class);
    let heavier_colour = 1 - lighter_colour;
    // A colour's even-row lattice has the columns of that colour's parity.
    let [slot_sets, row_sets] =
        [lighter_colour, heavier_colour].map(|parity| admitted(&unit.class.columns[parity], unit.even_rows));
    let list = join.list(lister, unit.class, lighter_colour, 0, unit.even_rows, slot_sets.len());
    let lighter = DenseLanes::new(list, slot_sets.len(), join.colours[lighter_colour].diagonals);
    let list = join.list(lister, unit.class, heavier_colour, 0, unit.even_rows, row_sets.len());
    let diagonals = join.colours[heavier_colour].diagonals;
    let (row_of, heavier) = if sparse {
        ((0..row_sets.len() as u16).collect(), Heavier::Sparse(SparseLanes::new(list, diagonals)))
    } else {
        let lanes = DenseLanes::new(list, row_sets.len(), diagonals);
        (lanes.slots.clone(), Heavier::Dense(lanes))
    };
    let mut slot_ties = vec![0; slot_sets.len()];
    slot_sets
        .iter()
        .zip(&lighter.slots)
        .for_each(|(set, &slot)| slot_ties[usize::from(slot)] = set.ties(unit.even_rows));
    let row_ties = row_sets.iter().map(|set| set.ties(unit.even_rows)).collect();
    EvenRowLists {
        weights: factors(&slot_ties, |ties| join.symmetry.weight(ties)),
        slot_ties,
        lighter,
        heavier,
        row_of,
        row_ties,
    }
}

#[inline(always)]
fn probes(join: &Join, class: &Class, odd_rows: Ranked, lister: &mut Lister) -> OddRowLists {
    let (lighter_colour, sparse) = roles(class);
    let groups = class.columns[1 - lighter_colour].len();
    let lighter = DenseProbes::new(join.list(lister, class, lighter_colour, 1, odd_rows, groups), groups);
    let groups = class.columns[lighter_colour].len();
    let list = join.list(lister, class, 1 - lighter_colour, 1, odd_rows, groups);
    let heavier = if sparse {
        Heavier::Sparse(SparseProbes::new(
            list,
            groups,
            pair_count(join.rows(1 - lighter_colour, 1, odd_rows)),
        ))
    } else {
        Heavier::Dense(DenseProbes::new(list, groups))
    };
    OddRowLists { lighter, heavier }
}

impl Kernels {
    /// The weighted count for one set of odd rows, or `None` if a cell is too large for the tables.
    fn count(
        &mut self,
        join: &Join,
        unit: &Unit,
        odd_rows: Ranked,
        lanes: &EvenRowLists,
        probes: &OddRowLists,
        budget: &mut Budget,
    ) -> Result<Option<u128>, Stopped> {
        let (lighter, ties) =
            (roles(unit.class).0, odd_rows.ties(unit.even_rows) + usize::from(unit.even_rows.palindrome));
        let side = |colour: usize| (&join.colours[colour], join.rows(colour, 1, odd_rows));
        let (colour, rows) = side(lighter);
        let job =
            DenseJob { colour, rows, lanes: &lanes.lighter, probes: &probes.lighter, row_of: &lanes.row_of };
        let largest = self.fill(0, &job, budget)?;
        let ((colour, rows), slots) = (side(1 - lighter), &lanes.lighter.slots);
        let largest_other = match (&lanes.heavier, &probes.heavier) {
            (Heavier::Dense(lanes), Heavier::Dense(probes)) => {
                self.fill(1, &DenseJob { colour, rows, lanes, probes, row_of: slots }, budget)?
            }
            _ => 1,
        };
        let fits = |largest| largest <= join.max_cell && Cells::can_multiply(largest, largest_other);
        let sum = |kernels: &mut Self, factors: &[Vec<Vector>], budget: &mut Budget| {
            let Self { backend, table, sparse, cells: [cells, others], .. } = kernels;
            vectorized!(backend, simd => weigh(simd, cells, lanes, &factors[ties..]));
            let (Heavier::Sparse(lanes), Heavier::Sparse(probes)) = (&lanes.heavier, &probes.heavier) else {
                return Ok(vectorized!(backend, simd => cells.dot_transposed(simd, others)).into());
            };
            let job = SparseJob { colour, rows, lanes, probes, cells, column_of: slots };
            sparse_sum(*backend, sparse, &job, table, budget)
        };
        if fits(largest * u32::from(join.symmetry.weight(0))) {
            return sum(self, &lanes.weights, budget).map(Some);
        }
        if !fits(largest) {
            return Ok(None);
        }
        // From size 28, a cell times its weight may be too large. Then sum each weight's cells separately.
        let (unweighted, mut total) = (self.cells[0].clone(), 0);
        let most = |ties: &[usize]| ties.iter().copied().max().unwrap_or(0);
        for wanted in ties..=ties + most(&lanes.row_ties) + most(&lanes.slot_ties) {
            self.cells[0].clone_from(&unweighted);
            let part = sum(self, &factors(&lanes.slot_ties, |ties| (ties == wanted).into()), budget)?;
            total += u128::from(join.symmetry.weight(wanted)) * part;
        }
        Ok(Some(total))
    }

    /// Fills one of the tables, and returns its largest cell.
    fn fill(&mut self, table: usize, job: &DenseJob, budget: &mut Budget) -> Result<u32, Stopped> {
        widest!(self.backend, simd => self.dense.fill(simd, job, &mut self.table, &mut self.cells[table], budget))?;
        Ok(vectorized!(self.backend, simd => self.cells[table].largest(simd)))
    }
}

fn sparse_sum(
    backend: Backend,
    sparse: &mut SparseJoin,
    job: &SparseJob,
    table: &mut PairTable,
    budget: &mut Budget,
) -> Result<u128, Stopped> {
    widest!(backend, simd => sparse.sum(simd, job, table, budget))
}

#[inline(always)]
fn weigh<S: Simd>(simd: S, cells: &mut Cells, lanes: &EvenRowLists, factors: &[Vec<Vector>]) {
    for (&row, &ties) in lanes.row_of.iter().zip(&lanes.row_ties) {
        cells.scale_row(simd, row.into(), &factors[ties]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::{Board, set_bits};
    use crate::count::lattice::geometry::{self, Lattice, Set, full_set};
    use crate::count::lattice::placements::Partial;
    use crate::model::Remainder;
    use crate::runtime::Watch;
    use crate::support::boards::Boards;

    const GROUPS: usize = 32;

    /// Placements with a queen in a random column of each of `rows`. The joins do not mind if those attack each other.
    fn random_list(lattice: &Lattice, rows: Set, len: usize, dice: &mut Boards) -> Vec<Partial> {
        let placement = |i| {
            let mut placement = Partial { group: (i % GROUPS) as u16, ..Partial::default() };
            for (depth, row) in set_bits(rows.into()).enumerate() {
                let column = dice.pick(0..=15);
                placement.key |= lattice.keys[row][column as usize];
                placement.code |= u64::from(column) << (4 * depth);
            }
            placement
        };
        (0..len).map(placement).collect()
    }

    /// Each join has a copy for each length of code up to 5 bytes, and one for longer codes. The units of empty
    /// boards do not reach them all.
    #[test]
    fn both_joins_match_their_definition_for_each_length_of_code() {
        let [colour, _] = &geometry::colours(&Remainder::new(&Board::new(32).unwrap()).unwrap()).unwrap();
        let (mut dice, budget) = (Boards::seeded(1), &mut Budget::unlimited(&Watch::default()));
        let in_order: Vec<u16> = (0..GROUPS as u16).collect();
        for queens in 0..=16 {
            let rows = full_set(queens).rotate_left(5);
            // Three layers, so that the dense join makes one pass over two layers and one over a single layer.
            let evens = random_list(&colour.lattices[0], 1 << 3 | 1 << 9, 3 * 512, &mut dice);
            let odds = random_list(&colour.lattices[1], rows, 1100, &mut dice);
            let mut expected = [[0u16; GROUPS]; GROUPS];
            for (even, odd) in evens.iter().flat_map(|even| odds.iter().map(move |odd| (even, odd))) {
                expected[usize::from(odd.group)][usize::from(even.group)] +=
                    u16::from(even.key & odd.key == 0);
            }
            // The sparse join adds the cell [lane's group][probe's group] for each pair that fits.
            let groups = (0..GROUPS).flat_map(|i| (0..GROUPS).map(move |j| (i, j)));
            let sum: u128 =
                groups.map(|(i, j)| u128::from(expected[i][j]) * u128::from(expected[j][i])).sum();
            assert!(sum > 0);
            for backend in Backend::all_widths() {
                let mut kernels = Worker::new(backend).kernels;
                let (lanes, probes) =
                    (&DenseLanes::new(&evens, GROUPS, colour.diagonals), &DenseProbes::new(&odds, GROUPS));
                assert_eq!(lanes.slots, in_order);
                kernels
                    .fill(0, &DenseJob { colour, rows, lanes, probes, row_of: &in_order }, budget)
                    .unwrap();
                let cells = &kernels.cells[0];
                assert_eq!(cells.flat().0, expected.as_flattened(), "{queens} queens, {backend:?}");

                let (lanes, probes) = (
                    &SparseLanes::new(&evens, colour.diagonals),
                    &SparseProbes::new(&odds, GROUPS, pair_count(rows)),
                );
                let job = SparseJob { colour, rows, lanes, probes, cells, column_of: &in_order };
                let found = sparse_sum(backend, &mut kernels.sparse, &job, &mut kernels.table, budget);
                assert_eq!(found, Ok(sum), "{queens} queens, {backend:?}");
            }
        }
    }
}
