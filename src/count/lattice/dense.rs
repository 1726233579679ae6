//! The join for long lists of which many pairs fit. It fills one colour's table.
//!
//! For each group of probes, every lane has a counter of four bits. The counters are bit-sliced too: vector k holds
//! bit k of each, so a few logical operations add a probe's fits to all of them. The counters of 32 groups are then
//! transposed, which gives each lane 32 neighbouring cells to add to its row of the table.

use fearless_simd::{prelude::*, u16x8, u16x16, u16x32, u64x8};

use super::cells::{Cells, TILE};
use super::probes::{MOST_GROUPS, View, code, group_ends, group_of};
use super::slices::{Bits, LANES, PairTable, Pairs, apart, fitting, pair_count, with_known_length};
use super::walk::{Job, Leaf, Walker};
use crate::board::set_bits;
use crate::runtime::{Budget, Stopped};
use crate::simd::interleave_blocks;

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
    let counters = &mut [[Bits::ZERO; BITS]; TILE];
    walker.walk(
        simd,
        job,
        table,
        budget,
        #[inline(always)]
        |leaf| count_leaf(simd, job, &leaf, counters, cells),
    )
}

#[inline(always)]
fn count_leaf<S: Simd>(simd: S, job: &Job, leaf: &Leaf, counters: &mut Counters, cells: &mut Cells) {
    let (mut start, mut ends, tags, bytes) =
        (0, [0; 2 * MOST_GROUPS], leaf.probes.tags, pair_count(job.rows));
    let tile_of = |end: &u32| (leaf.first_group + usize::from(group_of(tags[*end as usize - 1]))) / TILE;
    for ends in group_ends(simd, tags, &mut ends).chunk_by(|one, other| tile_of(one) == tile_of(other)) {
        let (tile, rows) = (cells.tile_mut(tile_of(&ends[0])), leaf.lane_groups);
        apart(
            simd,
            #[inline(always)]
            || with_known_length!(bytes => count_tile(simd, leaf, bytes, start, ends, counters, tile)),
        );
        apart(
            simd,
            #[inline(always)]
            || add_counters(simd, counters, rows, tile),
        );
        start = ends[ends.len() - 1];
    }
}

/// Sets the counters of the groups of probes from `start` to each of `ends`, and clears the others. What overflows goes
/// straight to the tile.
#[inline(always)]
fn count_tile<S: Simd>(
    simd: S,
    leaf: &Leaf,
    bytes: usize,
    mut start: u32,
    ends: &[u32],
    counters: &mut Counters,
    tile: &mut [[u16; TILE]],
) {
    let (all, mut absent) = (leaf.probes.part(0..leaf.probes.len()), u32::MAX);
    for &end in ends {
        let probes = all.part(std::mem::replace(&mut start, end) as usize..end as usize);
        let column = usize::from(group_of(probes.tags[0])) % TILE;
        absent &= !(1 << column);
        let bits = count(
            simd,
            leaf.pairs,
            bytes,
            probes,
            #[inline(always)]
            |carry| {
                for (i, word) in carry.to_array().into_iter().enumerate() {
                    for lane in set_bits(word) {
                        let cell = &mut tile[usize::from(leaf.lane_groups[64 * i + lane])][column];
                        *cell = cell.saturating_add(1 << BITS);
                    }
                }
            },
        );
        for (stored, vector) in counters[column].iter_mut().zip(side_by_side(bits)) {
            stored.store(vector);
        }
    }
    set_bits(absent.into()).for_each(|column| counters[column] = [Bits::ZERO; BITS]);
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
        fitting(simd, pairs, bytes, code(probes.low[0], probes.high[0]))[0] & (odd as u64).wrapping_neg();
    let (lows, highs) = (probes.low[odd..].as_chunks::<2>().0, probes.high[odd..].as_chunks::<2>().0);
    // No counter overflows twice in sixteen probes, so one test serves them all.
    for (lows, highs) in lows.chunks(8).zip(highs.chunks(8)) {
        let mut overflow = u64x8::splat(simd, 0);
        for (low, high) in lows.iter().zip(highs) {
            let [one] = fitting(simd, pairs, bytes, code(low[0], high[0]));
            let [other] = fitting(simd, pairs, bytes, code(low[1], high[1]));
            let mut carry = one & other | (one ^ other) & bits[0];
            bits[0] ^= one ^ other;
            for bit in &mut bits[1..] {
                (*bit, carry) = (*bit ^ carry, *bit & carry);
            }
            overflow |= carry;
        }
        if !overflow.simd_eq(0).all_true() {
            on_carry(overflow);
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

/// Adds each lane's counters to its row of the tile.
#[inline(always)]
fn add_counters<S: Simd>(simd: S, counters: &Counters, rows: &[u16; LANES], tile: &mut [[u16; TILE]]) {
    // Sixteen bits hold the counters of four lanes. A part is eight such fours of one group.
    let parts: &[[[u16; 8]; 4 * BITS]; TILE] = bytemuck::cast_ref(counters);
    for part in 0..4 * BITS {
        let mut fours = [u16x32::splat(simd, 0); 8];
        for (group, vector) in fours.iter_mut().enumerate() {
            *vector =
                two_blocks(simd, &parts[group..], part).combine(two_blocks(simd, &parts[group + 16..], part));
        }
        let rows = &rows[LANES / 4 * (part % 4) + part / 4..][..LANES / 4 - 3];
        for (i, four) in blocks_transposed(simd, fours).into_iter().enumerate() {
            // On a big-endian CPU, a word's first sixteen bits in memory are its highest.
            let first = 16 * (i ^ if cfg!(target_endian = "big") { 3 } else { 0 });
            for j in 0..4 {
                let cells = &mut tile[usize::from(rows[first + 4 * j])];
                u16x32::load_array_ref(simd, cells)
                    .saturating_add(four >> (4 * j as u32) & 15)
                    .store_array(cells);
            }
        }
    }
}

/// One part of the first group, and of the ninth.
#[inline(always)]
fn two_blocks<S: Simd>(simd: S, groups: &[[[u16; 8]; 4 * BITS]], part: usize) -> u16x16<S> {
    u16x8::load_array_ref(simd, &groups[0][part]).combine(u16x8::load_array_ref(simd, &groups[8][part]))
}

/// Transposes four squares of 8 by 8 values, one in each 128-bit block of the vectors.
#[inline(always)]
fn blocks_transposed<S: Simd>(simd: S, mut square: [u16x32<S>; 8]) -> [u16x32<S>; 8] {
    for _ in 0..3 {
        let before = square;
        for k in 0..4 {
            (square[2 * k], square[2 * k + 1]) = interleave_blocks(simd, before[k], before[k + 4]);
        }
    }
    square
}
