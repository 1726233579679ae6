//! Counts one unit: builds its lists, joins each colour, and combines the two.

use fearless_simd::prelude::*;

use super::cells::{Cells, MAX_CELL};
use super::dense::{DenseJob, DenseJoin, DenseLanes, DenseProbes};
use super::placements::Lister;
use super::slices::PairTable;
use super::sparse::{SparseJob, SparseJoin, SparseLanes, SparseProbes};
use super::symmetry::{MAX_TIES, Ranked, admitted};
use super::units::{Class, Unit};
use super::{Join, reference};
use crate::runtime::{Budget, Stopped};
use crate::simd::{Backend, Vector, vectorized};

/// The colour with fewer queens is always joined densely. This is the other's form.
enum Heavier<D, S> {
    Dense(D),
    Sparse(S),
}

/// The lists of one set of even rows.
struct Lanes {
    lighter: DenseLanes,
    heavier: Heavier<DenseLanes, SparseLanes>,
    /// The row of the lighter colour's table for each group of its probes, and that group's ties.
    row_of: Vec<u16>,
    row_ties: Vec<usize>,
    /// The weight of each slot of that table, by the number of ties on the other axes.
    weights: Vec<Vec<Vector>>,
}

/// The lists of one set of odd rows.
struct Probes {
    lighter: DenseProbes,
    heavier: Heavier<DenseProbes, SparseProbes>,
}

/// One thread's memory.
pub(crate) struct Worker {
    backend: Backend,
    lister: Lister,
    /// The lists of the odd rows of the segment last worked on, as far as they were needed.
    segment: usize,
    probes: Vec<Probes>,
    kernels: Kernels,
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
        Self { backend, lister: Lister::default(), segment: 0, probes: Vec::new(), kernels }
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
                None => reference::count(join, unit.class, unit.even_rows, odd_rows, budget)?,
            };
        }
        Ok(total * join.symmetry.thirds())
    }
}

#[inline(always)]
fn lanes(join: &Join, unit: &Unit, lister: &mut Lister) -> Lanes {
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
    let weights = (0..=MAX_TIES).map(|ties| {
        let mut weights = vec![Vector::ZERO; slot_sets.len().div_ceil(16)];
        for (set, &slot) in slot_sets.iter().zip(&lighter.slots) {
            weights[usize::from(slot) / 16].0[usize::from(slot) % 16] =
                join.symmetry.weight(ties + set.ties(unit.even_rows));
        }
        weights
    });
    let row_ties = row_sets.iter().map(|set| set.ties(unit.even_rows)).collect();
    Lanes { weights: weights.collect(), lighter, heavier, row_of, row_ties }
}

#[inline(always)]
fn probes(join: &Join, class: &Class, odd_rows: Ranked, lister: &mut Lister) -> Probes {
    let (lighter_colour, sparse) = roles(class);
    let groups = class.columns[1 - lighter_colour].len();
    let lighter = DenseProbes::new(join.list(lister, class, lighter_colour, 1, odd_rows, groups), groups);
    let groups = class.columns[lighter_colour].len();
    let list = join.list(lister, class, 1 - lighter_colour, 1, odd_rows, groups);
    let heavier = if sparse {
        Heavier::Sparse(SparseProbes::new(list, groups))
    } else {
        Heavier::Dense(DenseProbes::new(list, groups))
    };
    Probes { lighter, heavier }
}

impl Kernels {
    /// The weighted count for one set of odd rows, or `None` if a cell is too large for the tables.
    fn count(
        &mut self,
        join: &Join,
        unit: &Unit,
        odd_rows: Ranked,
        lanes: &Lanes,
        probes: &Probes,
        budget: &mut Budget,
    ) -> Result<Option<u128>, Stopped> {
        let lighter = roles(unit.class).0;
        let side = |colour: usize| (&join.colours[colour], join.rows(colour, 1, odd_rows));
        let (colour, rows) = side(lighter);
        let job =
            DenseJob { colour, rows, lanes: &lanes.lighter, probes: &probes.lighter, row_of: &lanes.row_of };
        if self.fill(0, &job, budget)? * u32::from(join.symmetry.weight(0)) > join.max_cell {
            return Ok(None);
        }
        let ties = odd_rows.ties(unit.even_rows) + usize::from(unit.even_rows.palindrome);
        vectorized!(self.backend, simd => weigh(simd, &mut self.cells[0], lanes, ties));

        let ((colour, rows), slots) = (side(1 - lighter), &lanes.lighter.slots);
        Ok(match (&lanes.heavier, &probes.heavier) {
            (Heavier::Dense(lanes), Heavier::Dense(probes)) => {
                let largest =
                    self.fill(1, &DenseJob { colour, rows, lanes, probes, row_of: slots }, budget)?;
                (largest <= MAX_CELL).then(|| {
                    vectorized!(self.backend, simd => self.cells[0].dot_transposed(simd, &self.cells[1]))
                        .into()
                })
            }
            (Heavier::Sparse(lanes), Heavier::Sparse(probes)) => {
                let job = SparseJob { colour, rows, lanes, probes, cells: &self.cells[0], column_of: slots };
                Some(vectorized!(self.backend, simd => self.sparse.sum(simd, &job, &mut self.table, budget))?)
            }
            _ => None,
        })
    }

    /// Fills one of the tables, and returns its largest cell.
    fn fill(&mut self, table: usize, job: &DenseJob, budget: &mut Budget) -> Result<u32, Stopped> {
        vectorized!(self.backend, simd => self.dense.fill(simd, job, &mut self.table, &mut self.cells[table], budget))?;
        Ok(vectorized!(self.backend, simd => self.cells[table].largest(simd)))
    }
}

#[inline(always)]
fn weigh<S: Simd>(simd: S, cells: &mut Cells, lanes: &Lanes, ties: usize) {
    for (&row, row_ties) in lanes.row_of.iter().zip(&lanes.row_ties) {
        cells.scale_row(simd, row.into(), &lanes.weights[ties + row_ties]);
    }
}
