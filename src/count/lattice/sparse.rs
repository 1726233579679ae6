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
//! each probe's fits that are not 0, work those words out again, and add the cells of their lanes.

use fearless_simd::{prelude::*, u8x64};

use super::cells::{Cells, TILE};
use super::probes::{MOST_GROUPS, View, code, group_of};
use super::slices::{LANES, PairTable, Pairs, apart, entries, fitting, pair_count, with_known_length};
use super::walk::{Job, Walker};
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

/// The lanes among 64 that fit one probe.
#[derive(Clone, Copy, Default)]
struct Word {
    lanes: u64,
    first_lane: u32,
    /// Where the probe's column of cells starts.
    column: u32,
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
        walker.walk(simd, job, table, budget, #[inline(always)] |leaf| {
            let columns = &columns.as_chunks().0[leaf.first_group / MOST_GROUPS];
            for probes in leaf.probes.chunks(STRETCH) {
                apart(simd, #[inline(always)] || with_known_length!(bytes => test(simd, leaf.pairs, bytes, probes, &mut self.done)));
                sum += u128::from(apart(simd, #[inline(always)] || {
                    let pending = self.list_probes(simd, probes.len());
                    let words = with_known_length!(bytes => self.list_words(pending, leaf.pairs, bytes, probes, columns));
                    self.add_cells(words, leaf.lane_groups, weights.cells.flat())
                }));
            }
        })?;
        Ok(sum)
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

    /// Takes one word from each pending probe in each round, and returns the number of words.
    #[inline(always)]
    fn list_words(
        &mut self,
        mut pending: usize,
        pairs: &Pairs<1>,
        bytes: usize,
        probes: View,
        columns: &[u32; MOST_GROUPS],
    ) -> usize {
        let (probes, mut words) = (probes.part(0..probes.len()), 0);
        while pending > 0 {
            for i in 0..std::mem::take(&mut pending).min(STRETCH) {
                let probe = usize::from(self.pending[i]) % STRETCH;
                let (word, code) =
                    (self.done[probe].trailing_ones() % 8, code(&probes.low[probe], &probes.high[probe]));
                self.words[words % WORDS] = Word {
                    lanes: entries(pairs, bytes, code)
                        .fold(u64::MAX, |lanes, [entry]| lanes & entry.0[word as usize]),
                    first_lane: 64 * word,
                    column: columns[usize::from(group_of(probes.tags[probe]))],
                };
                words += 1;
                self.done[probe] |= 1 << word;
                self.pending[pending % STRETCH] = probe as u16;
                pending += usize::from(self.done[probe] != u8::MAX);
            }
        }
        words
    }

    /// Takes one lane from each word in each round.
    #[inline(always)]
    fn add_cells(&mut self, mut words: usize, rows: &[u16; LANES], cells: &[u16]) -> u64 {
        let mut sum = 0;
        while words > 0 {
            for i in 0..std::mem::take(&mut words).min(WORDS) {
                let word = self.words[i];
                let row = rows[(word.first_lane + word.lanes.trailing_zeros()) as usize % LANES];
                sum += u64::from(cells[TILE * usize::from(row) + word.column as usize]);
                let lanes = word.lanes & word.lanes.wrapping_sub(1);
                self.words[words % WORDS] = Word { lanes, ..word };
                words += usize::from(lanes != 0);
            }
        }
        sum
    }
}
