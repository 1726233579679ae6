//! Predicts the join's time and memory from the density of the lattices.

use super::Join;
use super::geometry::Lattice;
use super::symmetry::admitted;
use super::units::{Class, segment_len};
use super::worker::roles;
use crate::count::density::Density;

// The costs are in nanoseconds, and only their ratios matter: they drive the progress bar, and choose
// between the join and a search.

/// The cost of setting up the lists of one set of rows, and of building each placement in them.
const LIST_COST: f64 = 1000.0;
const PLACEMENT_COST: f64 = 12.0;
/// The fixed cost of joining one set of even rows with one set of odd rows.
const JOIN_COST: f64 = 500.0;
/// The dense join has eight lanes to a byte, and handles a vector of 32 bytes in about a nanosecond.
const LANES_A_BYTE: f64 = 8.0;
const BYTES_A_VECTOR: f64 = 32.0;
/// The cost of adding a run's counts to the table, as a multiple of the cost of testing one probe.
const PROBES_A_RUN: f64 = 2.0;
/// The cost of multiplying one cell of the lighter colour by its weight, before the sparse join looks it up.
const WEIGHING_COST: f64 = 0.5;
/// The lanes that the sparse join tests in about a nanosecond.
const LANES_A_TEST: f64 = 256.0;
/// Above 512 lanes, each doubling of the list lets sifting skip a further quarter of the tests: 2^-0.4 is about 3/4.
const LANES_BEFORE_SIFTING: f64 = 2.0 * LANES_A_TEST;
const SIFTING_EXPONENT: f64 = -0.4;
/// A stored probe takes 6 bytes for its code, 2 for its group and 4 for its diagonals.
const BYTES_A_PROBE: f64 = 12.0;
/// The bytes for each placement of a list being built, which uses up to three buffers of 24-byte placements. The
/// buffers are seldom all full, so this also covers the list's sifted copies.
const BYTES_WHILE_LISTED: f64 = 70.0;

/// The predicted list lengths and cost of one class.
pub(super) struct ClassEstimate {
    /// The number of placements for one set of rows, by colour and by the parity of the rows.
    lists: [[f64; 2]; 2],
    /// Nanoseconds for one cell.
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
            let dense = |colour| {
                (in_group(colour, 0) / LANES_A_BYTE + 1.0) * (in_group(colour, 1) + PROBES_A_RUN)
                    / BYTES_A_VECTOR
            };
            let (lighter, sparse) = roles(class);
            let heavier = 1 - lighter;
            let per_cell = if sparse {
                let visited = libm::pow(1.0 + lists[heavier][0] / LANES_BEFORE_SIFTING, SIFTING_EXPONENT);
                dense(lighter)
                    + WEIGHING_COST
                    + in_group(heavier, 0) * in_group(heavier, 1) * visited / LANES_A_TEST
            } else {
                dense(lighter) + dense(heavier)
            };
            Self { lists, per_cell }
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
        self.units.get(unit).map_or(0.0, |unit| {
            let estimate = &self.estimates[unit.class_index];
            let cells: usize =
                unit.class.columns.iter().map(|sets| admitted(sets, unit.even_rows).len()).product();
            estimate.listing(0) + unit.odd_rows.len() as f64 * (JOIN_COST + cells as f64 * estimate.per_cell)
        })
    }

    /// Roughly the nanoseconds that the whole count takes, with no saving from symmetry.
    pub fn total_cost(&self) -> f64 {
        let classes = self.units.classes.iter().zip(&self.estimates);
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
        const MARGIN: f64 = 1.5;
        let [even, odd] = &self.colours[0].lattices;
        let classes = self.units.classes.iter().zip(&self.estimates);
        let (mut kept, mut longest, mut cells) = (0.0f64, 0.0f64, 0);
        for (class, estimate) in classes {
            let sets = class.odd_rows.len().min(segment_len(even.rows + odd.rows)) as f64;
            kept = kept.max(BYTES_A_PROBE * sets * (estimate.lists[0][1] + estimate.lists[1][1]));
            longest = estimate.lists.iter().flatten().fold(longest, |longest, &list| longest.max(list));
            cells = cells.max((class.columns[0].len() + 32) * (class.columns[1].len() + 32));
        }
        // Two tables of 16-bit cells, and 1 MiB for the buffers of fixed size.
        (MARGIN * (kept + BYTES_WHILE_LISTED * longest)) as u64 + 4 * cells as u64 + (1 << 20)
    }
}
