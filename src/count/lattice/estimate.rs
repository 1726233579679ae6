//! Predicts the join's time and memory from the density of the lattices.

use super::classes::Class;
use super::geometry::Lattice;
use super::lists::Method;
use super::slices::LANES;
use super::symmetry::admitted;
use super::walk::MOST_PROBES;
use super::worker::KEPT_BYTES;
use super::{Join, Numbering};
use crate::count::density::Density;

// The costs are in nanoseconds, and only their ratios matter: they drive the progress bar, and choose
// between the join and a search.

/// The cost of setting up the lists of one set of rows, and of building each placement in them.
const LIST_COST: f64 = 1000.0;
const PLACEMENT_COST: f64 = 12.0;
/// The fixed cost of joining one set of even rows with one set of odd rows.
const JOIN_COST: f64 = 500.0;
/// The short join has eight lanes to a byte, and handles a vector of 32 bytes in about a nanosecond.
const LANES_A_BYTE: f64 = 8.0;
const BYTES_A_VECTOR: f64 = 32.0;
/// The cost of adding a run's counts to the table, as a multiple of the cost of testing one probe.
const PROBES_A_RUN: f64 = 2.0;
/// The cost of multiplying one cell of the lighter colour by its weight, before the sparse join looks it up.
const WEIGHING_COST: f64 = 0.5;
/// The cost of testing one probe against one layer, with its sifting and its share of the pairs that fit.
const DENSE_TEST_COST: f64 = 4.3;
const SPARSE_TEST_COST: f64 = 2.5;
/// The cost of adding one layer's counters for one group of probes to the table.
const COUNTERS_COST: f64 = 55.0;
/// Each doubling of the layers lets sifting skip a further quarter of the tests: 2^-0.4 is about 3/4.
const SIFTING_EXPONENT: f64 = -0.4;
/// A stored lane or probe takes at most this.
const BYTES_KEPT: f64 = 12.0;
/// The bytes for each placement of a list being built: the list itself, the search's levels, and the lanes being sorted.
const BYTES_WHILE_LISTED: f64 = 40.0;

/// The predicted list lengths and cost of one class.
pub(super) struct ClassEstimate {
    /// The number of placements for one set of rows, by colour and by the parity of the rows.
    lists: [[f64; 2]; 2],
    /// The quickest method, and its nanoseconds for one cell.
    pub method: Method,
    per_cell: f64,
}

fn density(lattice: &Lattice) -> Density {
    let keys = || lattice.keys.iter().flatten().filter(|&&key| key != 0);
    let on_diagonals = (0..64).map(|bit| keys().filter(|&key| key >> bit & 1 != 0).count());
    Density::new(lattice.rows, lattice.columns, keys().count(), on_diagonals)
}

fn choose(n: usize, k: usize) -> f64 {
    (0..k).map(|i| (n - i) as f64 / (i + 1) as f64).product()
}

/// The method for a class whose heavier colour has `gap` more queens than the other, and this many pairs in a cell. The
/// wider the gap, the fewer of those pairs fit. The limits are where the measured times cross.
fn quickest(gap: usize, pairs: f64) -> Method {
    match gap {
        6.. => Method::Sparse,
        5 if pairs < 200_000.0 => Method::Sparse,
        4 if pairs < 50_000.0 => Method::Sparse,
        _ if pairs < 1500.0 => Method::Short,
        _ => Method::Dense,
    }
}

impl ClassEstimate {
    pub fn all(colours: &[super::geometry::Colour; 2], classes: &[Class]) -> Vec<Self> {
        let densities = colours.each_ref().map(|colour| colour.lattices.each_ref().map(density));
        let estimate = |class: &Class| {
            let lists = [0, 1].map(|colour| {
                [0, 1].map(|side| densities[colour][side].placements(class.queens[colour][side]))
            });
            let groups = |colour: usize, side: usize| {
                choose(colours[colour].lattices[side].columns, class.queens[colour][side])
            };
            let in_group = |colour: usize, side: usize| lists[colour][side] / groups(colour, side);
            let short = |colour| {
                (in_group(colour, 0) / LANES_A_BYTE + 1.0) * (in_group(colour, 1) + PROBES_A_RUN)
                    / BYTES_A_VECTOR
            };
            // Each is given the side of the lanes.
            let layers = |colour, side| in_group(colour, side) / LANES as f64;
            let tests = |colour: usize, side: usize| {
                let visited = libm::pow(1.0 + lists[colour][side] / LANES as f64, SIFTING_EXPONENT);
                layers(colour, side) * in_group(colour, 1 - side) * visited
            };
            let dense = |colour| {
                let side = Method::Dense.lane_side(class, colour);
                COUNTERS_COST * layers(colour, side) + DENSE_TEST_COST * tests(colour, side)
            };
            let (lighter, heavier) = (class.lighter(), 1 - class.lighter());
            let queens = class.queens.map(|queens| queens[0] + queens[1]);
            let method =
                quickest(queens[heavier] - queens[lighter], in_group(heavier, 0) * in_group(heavier, 1));
            let per_cell = match method {
                Method::Short => short(lighter) + short(heavier),
                Method::Dense => dense(lighter) + dense(heavier),
                Method::Sparse => short(lighter) + WEIGHING_COST + SPARSE_TEST_COST * tests(heavier, 0),
            };
            Self { lists, method, per_cell }
        };
        classes.iter().map(estimate).collect()
    }

    fn listing(&self, side: usize) -> f64 {
        LIST_COST + PLACEMENT_COST * (self.lists[0][side] + self.lists[1][side])
    }
}

impl Join {
    /// Roughly the nanoseconds that a unit takes.
    pub fn cost(&self, unit: u64) -> f64 {
        self.unit(unit).map_or(0.0, |unit| {
            let estimate = &self.estimates[unit.class_index];
            let of_even_rows = |&rows| {
                let cells: usize = unit.class.columns.iter().map(|sets| admitted(sets, rows).len()).product();
                admitted(unit.odd_rows, rows).len() as f64 * (JOIN_COST + cells as f64 * estimate.per_cell)
            };
            let listing = match self.numbering() {
                Numbering::Strips => estimate.listing(0),
                Numbering::Blocks => unit.odd_rows.len() as f64 * estimate.listing(1),
            };
            listing + unit.even_rows.iter().map(of_even_rows).sum::<f64>()
        })
    }

    /// Roughly the nanoseconds that the whole count takes, with no saving from symmetry.
    pub fn total_cost(&self) -> f64 {
        let classes = self.classes.iter().zip(&self.estimates);
        classes
            .map(|(class, estimate)| {
                let (even, odd) = (class.even_rows.len() as f64, class.odd_rows.len() as f64);
                let cells = (class.columns[0].len() * class.columns[1].len()) as f64;
                even * estimate.listing(0)
                    + odd * estimate.listing(1)
                    + even * odd * (JOIN_COST + cells * estimate.per_cell)
            })
            .sum()
    }

    /// The bytes that one thread needs, with room for lists longer than the average.
    pub fn memory(&self) -> u64 {
        const MARGIN: f64 = 1.25;
        let (mut kept, mut longest, mut cells) = (0.0f64, 0.0f64, 0);
        for segment in &self.units.segments {
            let (class, lists) = (&self.classes[segment.class], &self.estimates[segment.class].lists);
            // On an odd board, symmetry leaves out half of the column sets.
            let listed = |colour: usize, side: usize| {
                let all = choose(self.colours[colour].lattices[side].columns, class.queens[colour][side]);
                lists[colour][side] * class.columns[colour ^ side].len() as f64 / all
            };
            let [evens, odds] = [0, 1].map(|side| BYTES_KEPT * (listed(0, side) + listed(1, side)));
            let shared = if self.numbering() == Numbering::Strips { odds } else { evens };
            kept =
                kept.max(evens + odds + (shared * (segment.shared.len() - 1) as f64).min(KEPT_BYTES as f64));
            longest =
                [listed(0, 0), listed(0, 1), listed(1, 0), listed(1, 1)].into_iter().fold(longest, f64::max);
            cells = cells.max((class.columns[0].len() + 32) * (class.columns[1].len() + 32));
        }
        // The sifted lists of all depths are together about four times as long as the first.
        let sifted = 4.0 * BYTES_KEPT * longest.min(MOST_PROBES as f64);
        // Two tables of 16-bit cells, and 1 MiB for the buffers of fixed size.
        (MARGIN * (kept + BYTES_WHILE_LISTED * longest + sifted)) as u64 + 4 * cells as u64 + (1 << 20)
    }
}
