//! The join for long lists of which many pairs fit. It fills one colour's table.
//!
//! For each group of probes, every lane has a counter of four bits. The counters are bit-sliced too: vector k holds
//! bit k of each, so a few logical operations add a probe's fits to all of them. The counters of 32 groups are then
//! transposed, which gives each lane 32 neighbouring cells to add to its row of the table.

use fearless_simd::{i32x8, prelude::*, u16x16, u16x32, u64x8};

use super::cells::{Cells, TILE, transposed};
use super::probes::{MOST_GROUPS, View, code, group_ends, group_of};
use super::slices::{Bits, LANES, PairTable, Pairs, apart, fitting, pair_count, with_known_length};
use super::walk::{Job, Leaf, Walker};
use crate::board::set_bits;
use crate::runtime::{Budget, Stopped};

/// The bits of a counter.
const BITS: usize = 4;

/// For each group of a tile, four vectors of counters. Counter i of vector k belongs to lane 4i + k.
type Counters = [[Bits; BITS]; TILE];

/// Fills `cells` with the number of fitting pairs for each group of lanes (a row) and of probes (a column).
#[inline(always)]
pub(super) fn fill<S: Simd>(
    simd: S,
    job: &Job,
    walker: &mut Walker,
    table: &mut PairTable,
    cells: &mut Cells,
    budget: &mut Budget,
) -> Result<(), Stopped> {
    cells.reset(job.lane_groups, job.probe_groups);
    walker.walk(
        simd,
        job,
        table,
        budget,
        #[inline(always)]
        |leaf| count_leaf(simd, job, &leaf, &mut Filling { cells, rows: leaf.lane_groups }),
    )
}

/// Adds to each lane's total the weight of each pair that it fits in. `weights` is laid out as [`fill`] lays out its
/// table, and must fit `i16`. Rows that it lacks are 0.
#[inline(always)]
pub(super) fn weigh<S: Simd>(
    simd: S,
    job: &Job,
    walker: &mut Walker,
    table: &mut PairTable,
    weights: &Cells,
    totals: &mut [u64],
    budget: &mut Budget,
) -> Result<(), Stopped> {
    walker.walk(
        simd,
        job,
        table,
        budget,
        #[inline(always)]
        |leaf| {
            let totals = &mut totals.as_chunks_mut().0[leaf.layer];
            let mut weighing = Weighing { weights, rows: leaf.lane_groups, totals, sums: [[0; 8]; LANES] };
            count_leaf(simd, job, &leaf, &mut weighing);
            for (total, sums) in weighing.totals.iter_mut().zip(&weighing.sums) {
                *total += sums.iter().sum::<i32>() as u64;
            }
        },
    )
}

/// What is done with one layer's counts.
trait Counts {
    /// Takes 16 for one lane and one group of probes.
    fn add_carry(&mut self, lane: usize, tile: usize, column: usize);
    fn add_counters<S: Simd>(&mut self, simd: S, tile: usize, counters: &Counters);
}

struct Filling<'a> {
    cells: &'a mut Cells,
    rows: &'a [u16; LANES],
}

impl Counts for Filling<'_> {
    #[inline(always)]
    fn add_carry(&mut self, lane: usize, tile: usize, column: usize) {
        let cell = &mut self.cells.tile_mut(tile)[usize::from(self.rows[lane])][column];
        *cell = cell.saturating_add(1 << BITS);
    }

    #[inline(always)]
    fn add_counters<S: Simd>(&mut self, simd: S, tile: usize, counters: &Counters) {
        let (tile, rows) = (self.cells.tile_mut(tile), self.rows);
        by_lane(
            simd,
            counters,
            #[inline(always)]
            |lane, counts| {
                let cells = &mut tile[usize::from(rows[lane])];
                u16x32::load_array_ref(simd, cells).saturating_add(counts).store_array(cells);
            },
        );
    }
}

struct Weighing<'a> {
    weights: &'a Cells,
    rows: &'a [u16; LANES],
    totals: &'a mut [u64; LANES],
    /// A block's 256 counters, each below 16, times weights below 2^15, add up to less than 2^27.
    sums: [[i32; 8]; LANES],
}

impl Counts for Weighing<'_> {
    #[inline(always)]
    fn add_carry(&mut self, lane: usize, tile: usize, column: usize) {
        let weights = self.weights.tile(tile).get(usize::from(self.rows[lane]));
        self.totals[lane] += weights.map_or(0, |weights| u64::from(weights[column]) << BITS);
    }

    #[inline(always)]
    fn add_counters<S: Simd>(&mut self, simd: S, tile: usize, counters: &Counters) {
        let (tile, rows, sums) = (self.weights.tile(tile), self.rows, &mut self.sums);
        by_lane(
            simd,
            counters,
            #[inline(always)]
            |lane, counts| {
                let weights =
                    u16x32::load_array_ref(simd, tile.get(usize::from(rows[lane])).unwrap_or(&[0; TILE]));
                let (low, high) = counts.cast_signed().pairwise_dot_product(weights.cast_signed()).split();
                (i32x8::load_array_ref(simd, &sums[lane]) + low + high).store_array(&mut sums[lane]);
            },
        );
    }
}

#[inline(always)]
fn count_leaf<S: Simd>(simd: S, job: &Job, leaf: &Leaf, counts: &mut impl Counts) {
    let (mut start, mut ends, tags, bytes) =
        (0, [0; 2 * MOST_GROUPS], leaf.probes.tags, pair_count(job.rows));
    let tile_of = |end: &u32| (leaf.first_group + usize::from(group_of(tags[*end as usize - 1]))) / TILE;
    for ends in group_ends(simd, tags, &mut ends).chunk_by(|one, other| tile_of(one) == tile_of(other)) {
        let (tile, mut counters) = (tile_of(&ends[0]), [[Bits::ZERO; BITS]; TILE]);
        apart(
            simd,
            #[inline(always)]
            || with_known_length!(bytes => count_tile(simd, leaf, bytes, start, ends, &mut counters, #[inline(always)] |lane, column| counts.add_carry(lane, tile, column))),
        );
        apart(
            simd,
            #[inline(always)]
            || counts.add_counters(simd, tile, &counters),
        );
        start = ends[ends.len() - 1];
    }
}

/// Sets the counters of the groups of probes from `start` to each of `ends`. `on_carry` gets the lane and the column of
/// each counter that overflows.
#[inline(always)]
fn count_tile<S: Simd>(
    simd: S,
    leaf: &Leaf,
    bytes: usize,
    mut start: u32,
    ends: &[u32],
    counters: &mut Counters,
    mut on_carry: impl FnMut(usize, usize),
) {
    for &end in ends {
        let probes = leaf.probes.part(std::mem::replace(&mut start, end) as usize..end as usize);
        let column = usize::from(group_of(probes.tags[0])) % TILE;
        let bits = count(
            simd,
            leaf.pairs,
            bytes,
            probes,
            #[inline(always)]
            |carry| {
                for (i, word) in carry.to_array().into_iter().enumerate() {
                    set_bits(word).for_each(|lane| on_carry(64 * i + lane, column));
                }
            },
        );
        for (stored, vector) in counters[column].iter_mut().zip(side_by_side(bits)) {
            stored.store(vector);
        }
    }
}

/// How many of the probes each lane fits, modulo 16, as a vector for each bit. `on_carry` gets the lanes that reach 16.
#[inline(always)]
fn count<S: Simd>(
    simd: S,
    pairs: &Pairs<1>,
    bytes: usize,
    probes: View,
    mut on_carry: impl FnMut(u64x8<S>),
) -> [u64x8<S>; BITS] {
    let (mut bits, odd) = ([u64x8::splat(simd, 0); BITS], probes.len() % 2);
    // The probes are added two at a time, after the first if their number is odd.
    bits[0] =
        fitting(simd, pairs, bytes, code(&probes.low[0], &probes.high[0]))[0] & (odd as u64).wrapping_neg();
    for (low, high) in probes.low[odd..].as_chunks::<2>().0.iter().zip(probes.high[odd..].as_chunks::<2>().0)
    {
        let [one] = fitting(simd, pairs, bytes, code(&low[0], &high[0]));
        let [other] = fitting(simd, pairs, bytes, code(&low[1], &high[1]));
        let mut carry = one & other | (one ^ other) & bits[0];
        bits[0] ^= one ^ other;
        for bit in &mut bits[1..] {
            (*bit, carry) = (*bit ^ carry, *bit & carry);
        }
        if !carry.simd_eq(0).all_true() {
            on_carry(carry);
        }
    }
    bits
}

/// Puts the four bits of each counter side by side, by transposing each square of four lanes and four vectors.
#[inline(always)]
fn side_by_side<S: Simd>(mut bits: [u64x8<S>; BITS]) -> [u64x8<S>; BITS] {
    const EVEN_PAIRS: u64 = 0x3333_3333_3333_3333;
    const EVEN_BITS: u64 = 0x5555_5555_5555_5555;
    for (a, b, mask) in [(0, 2, EVEN_PAIRS), (1, 3, EVEN_PAIRS), (0, 1, EVEN_BITS), (2, 3, EVEN_BITS)] {
        let swapped = (bits[a] >> (b - a) as u32 ^ bits[b]) & mask;
        bits[a] ^= swapped << (b - a) as u32;
        bits[b] ^= swapped;
    }
    bits
}

/// Gives `visit` each lane, with its counters for the tile's groups.
#[inline(always)]
fn by_lane<S: Simd>(simd: S, counters: &Counters, mut visit: impl FnMut(usize, u16x32<S>)) {
    // Sixteen bits hold the counters of four lanes. A part is 16 such fours of one group.
    const FOURS: usize = LANES / 16;
    let parts: &[[[[u16; 16]; 2 * BITS]; 16]; 2] = bytemuck::cast_ref(counters);
    for part in 0..2 * BITS {
        let mut halves = [[u16x16::splat(simd, 0); 16]; 2];
        for (half, groups) in halves.iter_mut().zip(parts) {
            for (vector, group) in half.iter_mut().zip(groups) {
                *vector = u16x16::load_array_ref(simd, &group[part]);
            }
            *half = transposed(*half);
        }
        for (i, (low, high)) in halves[0].iter().zip(&halves[1]).enumerate() {
            let (place, four) = (16 * part + i, low.combine(*high));
            // On a big-endian CPU, a word's first sixteen bits in memory are its highest.
            let first =
                16 * ((place % FOURS) ^ if cfg!(target_endian = "big") { 3 } else { 0 }) + place / FOURS;
            for j in 0..4 {
                visit(first + 4 * j, four >> (4 * j as u32) & 15);
            }
        }
    }
}
