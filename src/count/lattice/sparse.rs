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
//! each probe's fits that are not 0; list those words; and work each out again, to add the cells of its lanes.

use fearless_simd::{prelude::*, u8x16, u8x64};

use super::cells::{Cells, TILE};
use super::probes::{MOST_GROUPS, View, code, group_of};
use super::slices::{LANES, PairTable, Pairs, apart, entries, fitting, pair_count, with_known_length};
use super::walk::{Job, Leaf, Walker};
use crate::board::set_bits;
use crate::runtime::{Budget, Stopped};
use crate::simd::BIT_POSITIONS;

/// How many probes are tested before their cells are added.
const STRETCH: usize = 512;
const WORDS: usize = 8 * STRETCH;

/// The working memory of the sparse join.
pub(super) struct Hits {
    /// For each probe, a bit for each word of its fits that is 0.
    zeros: [u8; STRETCH],
    /// The other words, each as 8 times its probe plus its place.
    words: [u16; WORDS + 8],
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
        *zeros = fitting(simd, pairs, bytes, code(low, high))[0].simd_eq(0).to_bitmask() as u8;
    }
}

impl Hits {
    pub fn new() -> Box<Self> {
        Box::new(Self { zeros: [0; STRETCH], words: [0; WORDS + 8] })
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
            || with_known_length!(bytes => test(simd, leaf.pairs, bytes, leaf.probes, &mut self.zeros)),
        );
        apart(
            simd,
            #[inline(always)]
            || {
                let words = self.list_words(simd, leaf.probes.len());
                with_known_length!(bytes => add_cells(words, leaf, bytes, columns, cells))
            },
        )
    }

    #[inline(always)]
    fn list_words<S: Simd>(&mut self, simd: S, tested: usize) -> &[u16] {
        let mut len = 0;
        for (zeros, first) in self.zeros.as_chunks::<64>().0.iter().zip((0..tested).step_by(64)) {
            let misses = u8x64::load_array_ref(simd, zeros).simd_eq(u8::MAX).to_bitmask();
            for i in set_bits(!misses & u64::MAX >> 64usize.saturating_sub(tested - first)) {
                let marks = !zeros[i % 64];
                let places = u128::from(BIT_POSITIONS[usize::from(marks)]).to_le_bytes();
                (u8x16::simd_from(simd, places).widen().0 + 8 * (first + i) as u16)
                    .store_slice(&mut self.words[len % WORDS..][..8]);
                len += marks.count_ones() as usize;
            }
        }
        &self.words[..len]
    }
}

/// The sum of the cells of the lanes in these words. Each round takes one lane from each word that has one left.
#[inline(always)]
fn add_cells(words: &[u16], leaf: &Leaf, bytes: usize, columns: &[u32; MOST_GROUPS], cells: &[u16]) -> u64 {
    let (probes, mut sum, mut rests) = (leaf.probes.part(0..leaf.probes.len()), 0, [Word::default(); 64]);
    for words in words.chunks(64) {
        let mut unfinished = 0;
        for ((&word, rest), i) in words.iter().zip(&mut rests).zip(0..) {
            let (probe, place) = (usize::from(word / 8), usize::from(word % 8));
            let word = Word {
                lanes: entries(leaf.pairs, bytes, code(probes.low[probe], probes.high[probe]))
                    .fold(u64::MAX, |lanes, [entry]| lanes & entry.0[place]),
                first_lane: 64 * place as u32,
                column: columns[usize::from(group_of(probes.tags[probe]))],
            };
            let cell;
            (cell, *rest) = word.take_first(leaf.lane_groups, cells);
            sum += u64::from(cell);
            unfinished |= u64::from(rest.lanes != 0) << i;
        }
        while unfinished != 0 {
            for i in set_bits(std::mem::take(&mut unfinished)) {
                let (cell, rest) = rests[i % 64].take_first(leaf.lane_groups, cells);
                sum += u64::from(cell);
                rests[i % 64].lanes = rest.lanes;
                unfinished |= u64::from(rest.lanes != 0) << i;
            }
        }
    }
    sum
}
