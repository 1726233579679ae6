//! The join for counts by square. It lists the pairs of one colour that fit, and credits both placements of each with
//! the other colour's count:
//!
//! ```text
//! for (lane, probe) in pairs that fit {
//!     totals[lane] += weights[probe.group][lane.group];
//!     totals[probe] += weights[probe.group][lane.group];
//! }
//! ```
//!
//! About one pair in a hundred fits, which is far more than the sparse join expects. So they are listed by the vector: the
//! 32-bit words of fits that are not 0 are packed together, and each round takes the lowest lane of every word.

use fearless_simd::prelude::*;

use super::cells::{Cells, TILE};
use super::placements::Code;
use super::probes::{View, code, group_of};
use super::slices::{LANES, PairTable, Pairs, apart, fitting, pair_count, with_known_length};
use super::walk::{Job, Walker};
use crate::runtime::{Budget, Stopped};

/// How many probes are tested before their pairs are listed.
const STRETCH: usize = 128;
const WORDS_A_PROBE: usize = LANES / 32;
/// Packing stores whole vectors, so there is room for one more.
const WORDS: usize = WORDS_A_PROBE * (STRETCH + 1);

/// For each byte of a code and each of its values, the total of the probes that have it.
pub(super) type CodeTotals = [[u64; 256]; size_of::<Code>()];

pub(super) struct Weighing<'a> {
    /// The other colour's table, with a row for each group of probes.
    pub weights: &'a Cells,
    /// If it is wanted, this colour's table, in the same layout. It starts as zeros.
    pub counts: Option<&'a mut Cells>,
    pub lanes: &'a mut [u64],
    pub probes: &'a mut CodeTotals,
}

/// The working memory of this join. A pair is `LANES` times its probe's place in the stretch, plus its lane.
pub(super) struct Weigher {
    words: [u32; WORDS],
    /// The pair of each word's bit 0.
    firsts: [u32; WORDS],
    pairs: [u32; WORDS],
}

impl Weigher {
    pub fn new() -> Box<Self> {
        Box::new(Self { words: [0; WORDS], firsts: [0; WORDS], pairs: [0; WORDS] })
    }

    #[inline(always)]
    pub fn weigh<S: Simd>(
        &mut self,
        simd: S,
        job: &Job,
        walker: &mut Walker,
        table: &mut PairTable,
        weighing: &mut Weighing,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        let (bytes, weights) = (pair_count(job.rows), weighing.weights);
        walker.walk(
            simd,
            job,
            table,
            budget,
            #[inline(always)]
            |leaf| {
                let mut sums = Sums::new(weights, leaf.lane_groups);
                for probes in leaf.probes.chunks(STRETCH) {
                    for (row, &tag) in sums.rows.iter_mut().zip(probes.tags) {
                        *row = (TILE * (leaf.first_group + usize::from(group_of(tag)))) as u32;
                    }
                    let mut words = apart(
                        simd,
                        #[inline(always)]
                        || with_known_length!(bytes => self.list_words(simd, leaf.pairs, bytes, probes)),
                    );
                    while words > 0 {
                        let listed = words;
                        words = self.take_lowest(simd, words);
                        sums.add(&self.pairs[..listed], weights, weighing.counts.as_deref_mut());
                    }
                    with_known_length!(bytes => sums.credit_probes(probes, bytes, weighing.probes));
                }
                let totals = &mut weighing.lanes[LANES * leaf.layer..];
                totals.iter_mut().zip(&sums.lanes).for_each(|(total, sum)| *total += sum);
            },
        )
    }

    /// Returns the number of words.
    #[inline(always)]
    fn list_words<S: Simd>(&mut self, simd: S, pairs: &Pairs<1>, bytes: usize, probes: View) -> usize {
        // On a big-endian CPU, the first 32 bits of 64 in memory are the higher.
        let mut firsts = S::u32s::from_fn(simd, |i| 32 * (i as u32 ^ u32::from(cfg!(target_endian = "big"))));
        let (step, mut len) = (S::u32s::LEN, 0);
        for (low, high) in probes.low.iter().zip(probes.high) {
            let fits: [u32; WORDS_A_PROBE] =
                bytemuck::cast(fitting(simd, pairs, bytes, code(*low, *high))[0].to_array());
            for words in fits.chunks_exact(step) {
                len = self.pack::<S>(len, S::u32s::from_slice(simd, words), firsts);
                firsts += 32 * step as u32;
            }
        }
        len
    }

    /// Moves the lowest pair of each of this many words to `pairs`, and returns how many words have more.
    #[inline(always)]
    fn take_lowest<S: Simd>(&mut self, simd: S, words: usize) -> usize {
        let (step, mut len) = (S::u32s::LEN, 0);
        self.words[words..words + step].fill(0);
        for i in (0..words).step_by(step) {
            let bits = S::u32s::from_slice(simd, &self.words[i..i + step]);
            let firsts = S::u32s::from_slice(simd, &self.firsts[i..i + step]);
            let rest = bits & (bits - 1);
            // The place of a single bit is its exponent as a float.
            let lowest: S::f32s = (bits ^ rest).bitcast::<S::i32s>().to_float();
            (firsts + (lowest.bitcast::<S::u32s>() >> 23 & 255) - 127)
                .store_slice(&mut self.pairs[i..i + step]);
            len = self.pack::<S>(len, rest, firsts);
        }
        len
    }

    /// Puts the words that are not 0 after the first `len`, and returns the new length.
    #[inline(always)]
    fn pack<S: Simd>(&mut self, len: usize, words: S::u32s, firsts: S::u32s) -> usize {
        let (kept, place) = (!words.simd_eq(0), len % (WORDS_A_PROBE * STRETCH));
        words.compress(kept).store_slice(&mut self.words[place..][..S::u32s::LEN]);
        firsts.compress(kept).store_slice(&mut self.firsts[place..][..S::u32s::LEN]);
        len + kept.to_bitmask().count_ones() as usize
    }
}

/// The weights so far of one layer's lanes, and of one stretch of probes. A pair's cell is at its row plus its column.
struct Sums {
    columns: [u32; LANES],
    rows: [u32; STRETCH],
    lanes: [u64; LANES],
    probes: [u32; STRETCH],
}

impl Sums {
    #[inline(always)]
    fn new(weights: &Cells, lane_groups: &[u16; LANES]) -> Self {
        let columns = std::array::from_fn(|lane| weights.column_start(lane_groups[lane].into()) as u32);
        Self { columns, rows: [0; STRETCH], lanes: [0; LANES], probes: [0; STRETCH] }
    }

    #[inline(never)]
    fn add(&mut self, pairs: &[u32], weights: &Cells, counts: Option<&mut Cells>) {
        let weights = weights.flat();
        let mut credit = |pair: u32| {
            let (lane, probe) = (pair as usize % LANES, pair as usize / LANES % STRETCH);
            let cell = (self.rows[probe] + self.columns[lane]) as usize;
            let weight = weights[cell];
            self.lanes[lane] += u64::from(weight);
            self.probes[probe] += u32::from(weight);
            cell
        };
        if let Some(counts) = counts {
            let counts = &mut counts.lines_mut().as_flattened_mut()[..weights.len()];
            for &pair in pairs {
                let count = &mut counts[credit(pair)];
                *count = count.saturating_add(1);
            }
        } else {
            for &pair in pairs {
                credit(pair);
            }
        }
    }

    /// Moves each probe's sum to the bytes of its code.
    #[inline(always)]
    fn credit_probes(&mut self, probes: View, bytes: usize, totals: &mut CodeTotals) {
        for ((low, high), sum) in probes.low.iter().zip(probes.high).zip(&mut self.probes) {
            let sum = u64::from(std::mem::take(sum));
            for (i, totals) in totals.iter_mut().enumerate().take(bytes) {
                totals[usize::from(code(*low, *high)(i))] += sum;
            }
        }
    }
}
