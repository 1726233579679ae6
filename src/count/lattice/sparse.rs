//! The join for a colour with many queens, where almost no pair of placements fits.
//!
//! It computes this, where `cells` is the other colour's table:
//!
//! ```text
//! for lane in lanes {
//!     for probe in probes {
//!         if lane.key & probe.key == 0 {
//!             sum += cells[lane.group][probe.group];
//!         }
//!     }
//! }
//! ```
//!
//! The CPU cannot predict which pairs fit. So the `if` becomes three passes with few branches: mark the 64-bit words of
//! each probe's fits that are not 0; work those words out again, and add the cell of each one's first lane; and add
//! the cells of their other lanes.

use fearless_simd::{prelude::*, u8x64};

use super::cells::{Cells, TILE};
use super::probes::{MOST_GROUPS, View, code, group_of};
use super::slices::{LANES, PairTable, Pairs, apart, entries, fitting, pair_count, with_known_length};
use super::walk::{Job, Leaf, Walker};
use crate::board::set_bits;
use crate::runtime::{Budget, Stopped};

/// How many probes are tested before their cells are added.
const STRETCH: usize = 512;
const WORDS: usize = 8 * STRETCH;

/// The working memory of the sparse join.
pub(super) struct Hits {
    /// For each probe, a bit for each word of its fits that is 0 or is listed already.
    done: [u8; STRETCH],
    /// The probes that have other words.
    pending: [u16; STRETCH],
    words: [Word; WORDS],
}

/// The lanes among 64 that fit one probe, and whose cells are still to be added.
#[derive(Clone, Copy, Default)]
struct Word {
    lanes: u64,
    first_lane: u32,
    /// Where the probe's column of cells starts.
    column: u32,
}

impl Word {
    /// The cell of its first lane, and the word without that lane.
    #[inline(always)]
    fn take_first(self, rows: &[u16; LANES], cells: &[u16]) -> (u16, Self) {
        let row = rows[(self.first_lane + self.lanes.trailing_zeros()) as usize % LANES];
        let rest = Self { lanes: self.lanes & self.lanes.wrapping_sub(1), ..self };
        (cells[TILE * usize::from(row) + self.column as usize], rest)
    }
}

/// The other colour's table, with a row for each group of lanes.
pub(super) struct Weights<'a> {
    pub cells: &'a Cells,
    /// The column for each group of probes.
    pub column_of: &'a [u16],
}

/// Marks the words of each probe's fits that are 0.
#[inline(always)]
fn test<S: Simd>(simd: S, pairs: &Pairs<1>, bytes: usize, probes: View, zeros: &mut [u8; STRETCH]) {
    for ((&low, &high), zeros) in probes.low.iter().zip(probes.high).zip(zeros) {
        *zeros = fitting(simd, pairs, bytes, code(&low, &high))[0].simd_eq(0).to_bitmask() as u8;
    }
}

impl Hits {
    pub fn new() -> Box<Self> {
        Box::new(Self { done: [0; STRETCH], pending: [0; STRETCH], words: [Word::default(); WORDS] })
    }

    /// The sum of the cells of all fitting pairs.
    #[inline(always)]
    pub fn sum<S: Simd>(
        &mut self,
        simd: S,
        job: &Job,
        weights: &Weights,
        walker: &mut Walker,
        table: &mut PairTable,
        budget: &mut Budget,
    ) -> Result<u128, Stopped> {
        let (mut sum, bytes) = (0, pair_count(job.rows));
        let mut columns: Vec<u32> = weights
            .column_of
            .iter()
            .map(|&column| weights.cells.column_start(column.into()) as u32)
            .collect();
        columns.resize(columns.len().next_multiple_of(MOST_GROUPS), 0);
        let cells = weights.cells.flat();
        walker.walk(
            simd,
            job,
            table,
            budget,
            #[inline(always)]
            |mut leaf| {
                let columns = &columns.as_chunks().0[leaf.first_group / MOST_GROUPS];
                for probes in leaf.probes.chunks(STRETCH) {
                    leaf.probes = probes;
                    sum += u128::from(self.sum_stretch(simd, &leaf, bytes, columns, cells));
                }
            },
        )?;
        Ok(sum)
    }

    #[inline(always)]
    fn sum_stretch<S: Simd>(
        &mut self,
        simd: S,
        leaf: &Leaf,
        bytes: usize,
        columns: &[u32; MOST_GROUPS],
        cells: &[u16],
    ) -> u64 {
        apart(
            simd,
            #[inline(always)]
            || with_known_length!(bytes => test(simd, leaf.pairs, bytes, leaf.probes, &mut self.done)),
        );
        apart(
            simd,
            #[inline(always)]
            || {
                let pending = self.list_probes(simd, leaf.probes.len());
                let (firsts, words) =
                    with_known_length!(bytes => self.add_first_lanes(pending, leaf, bytes, columns, cells));
                firsts + self.add_other_lanes(words, leaf.lane_groups, cells)
            },
        )
    }

    /// Returns how many probes are pending.
    #[inline(always)]
    fn list_probes<S: Simd>(&mut self, simd: S, tested: usize) -> usize {
        let mut pending = 0;
        for (done, first) in self.done.as_chunks().0.iter().zip((0..tested).step_by(64)) {
            let misses = u8x64::load_array_ref(simd, done).simd_eq(u8::MAX).to_bitmask();
            for i in set_bits(!misses & u64::MAX >> 64usize.saturating_sub(tested - first)) {
                self.pending[pending % STRETCH] = (first + i) as u16;
                pending += 1;
            }
        }
        pending
    }

    /// Takes one word from each pending probe in each round. Returns the sum, and how many words have more lanes.
    #[inline(always)]
    fn add_first_lanes(
        &mut self,
        mut pending: usize,
        leaf: &Leaf,
        bytes: usize,
        columns: &[u32; MOST_GROUPS],
        cells: &[u16],
    ) -> (u64, usize) {
        let (probes, mut sum, mut words) = (leaf.probes.part(0..leaf.probes.len()), 0, 0);
        while pending > 0 {
            for i in 0..std::mem::take(&mut pending).min(STRETCH) {
                let probe = usize::from(self.pending[i]) % STRETCH;
                let (done, code) = (self.done[probe], code(&probes.low[probe], &probes.high[probe]));
                let place = u32::from(done).trailing_ones() % 8;
                let word = Word {
                    lanes: entries(leaf.pairs, bytes, code)
                        .fold(u64::MAX, |lanes, [entry]| lanes & entry.0[place as usize]),
                    first_lane: 64 * place,
                    column: columns[usize::from(group_of(probes.tags[probe]))],
                };
                let (cell, rest) = word.take_first(leaf.lane_groups, cells);
                sum += u64::from(cell);
                self.words[words % WORDS] = rest;
                words += usize::from(rest.lanes != 0);
                // This sets the lowest bit that is 0.
                let done = done | done.wrapping_add(1);
                (self.done[probe], self.pending[pending % STRETCH]) = (done, probe as u16);
                pending += usize::from(done != u8::MAX);
            }
        }
        (sum, words)
    }

    /// Takes one lane from each word in each round.
    #[inline(always)]
    fn add_other_lanes(&mut self, mut words: usize, rows: &[u16; LANES], cells: &[u16]) -> u64 {
        let mut sum = 0;
        while words > 0 {
            for i in 0..std::mem::take(&mut words).min(WORDS) {
                let (cell, rest) = self.words[i].take_first(rows, cells);
                sum += u64::from(cell);
                self.words[words % WORDS] = rest;
                words += usize::from(rest.lanes != 0);
            }
        }
        sum
    }
}
