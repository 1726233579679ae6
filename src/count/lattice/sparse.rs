//! The join for a colour with many queens, where almost no pair of placements fits.
//!
//! It computes this, where the *lanes* are the colour's placements on even rows, the *probes* those on
//! odd rows, and `cells` is the other colour's table:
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
//! Three changes make that fast.
//!
//! 1. The outer loop takes a *layer* of 512 lanes at a time, and the test is a few ANDs of
//!    [slices](super::slices), which give the lanes that fit as a vector of bits.
//! 2. The lanes are partitioned into a binary tree, each node by whether they use one busy diagonal
//!    ([`sort_into_layers`]). For the lanes that do, the probes that use it too are filtered out, or *sifted*
//!    ([`ProbeList::sift`]). So each layer is tested against a short list of probes, made from its parent's list.
//! 3. Few of those probes fit any lane, and the CPU cannot predict which. So the `if` becomes three branch-free
//!    passes: store the vectors, list their nonzero words, and add the cells of those words' lanes.

use std::ops::Range;

use fearless_simd::{mask16x32, prelude::*, u16x32, u64x8};

use super::cells::Cells;
use super::geometry::{Colour, Set};
use super::placements::Partial;
use super::probes::{ProbeList, Stretch};
use super::slices::{Bits, LANES, PairTable, Pairs, Slices, VACANT, fitting, pair_count, with_known_length};
use crate::runtime::{Budget, Stopped};

/// How many of the busiest diagonals may be used to partition the lanes.
const BUSY: usize = 32;
/// About how many lanes are sampled to find the diagonals that a node of the tree uses most.
const SAMPLE: usize = 256;
/// How many probes are tested before their cells are added: 8 KiB of vectors.
const STRETCH: usize = 128;
const WORDS: usize = 8 * STRETCH;

const PLACES: [u16; 32] = {
    let (mut places, mut place) = ([0; 32], 0);
    while place < 32 {
        places[place] = place as u16;
        place += 1;
    }
    places
};

/// One step of a depth-first walk over the tree of lanes. Each depth has a list of probes; depth 0 has them all.
enum TreeStep {
    /// Makes the list of `depth + 1` from the probes of `depth` that avoid `diagonals`. With `is_last`, the new list
    /// will not be sifted again.
    Sift { depth: usize, diagonals: u32, is_last: bool },
    /// Tests the probes of `depth` against these layers.
    Test { depth: usize, layers: Range<usize> },
}

pub(super) struct SparseLanes {
    slices: Slices,
    steps: Vec<TreeStep>,
    /// The group of each lane.
    groups: Vec<u16>,
}

impl SparseLanes {
    #[inline(always)]
    pub fn new(list: &[Partial], diagonals: usize) -> Self {
        let mut lanes: Vec<(u64, u16)> =
            list.iter().map(|placement| (placement.key, placement.group)).collect();
        let steps = sort_into_layers(&mut lanes);
        lanes.resize(lanes.len().next_multiple_of(LANES), (VACANT, 0));
        let (keys, groups): (Vec<u64>, Vec<u16>) = lanes.into_iter().unzip();
        Self { slices: Slices::new(&keys, diagonals), steps, groups }
    }
}

/// For each busy diagonal, how many lanes of an evenly spaced sample use it.
#[inline(always)]
fn users(lanes: &[(u64, u16)]) -> [u32; BUSY] {
    let mut users = [0; BUSY];
    for &(key, _) in lanes.iter().step_by((lanes.len() / SAMPLE) | 1) {
        users.iter_mut().zip(0..).for_each(|(users, bit)| *users += key as u32 >> bit & 1);
    }
    users
}

/// Reorders the lanes into the tree, and returns the steps that walk it. Each node is split by the diagonal that saves
/// the most tests. The lanes that use it are rounded down to whole layers and the excess joins the other child, so
/// only the last layer can have vacant lanes.
#[inline(always)]
fn sort_into_layers(lanes: &mut [(u64, u16)]) -> Vec<TreeStep> {
    // The probes use a diagonal about as often as the lanes do.
    let (busyness, mut steps) = (users(lanes), Vec::new());
    // The nodes still to split: each one's lanes, the depth of its probes, and the diagonals already sifted out of
    // them.
    let mut parts = vec![(0..lanes.len(), 0, 0u32)];
    while let Some((part, mut depth, sifted)) = parts.pop() {
        let lanes = &mut lanes[part.clone()];
        let common = lanes.iter().fold(u32::MAX, |common, &(key, _)| common & key as u32);
        if common != sifted {
            steps.push(TreeStep::Sift { depth, diagonals: common, is_last: lanes.len() <= LANES });
            depth += 1;
        }
        let (users, mut front) = (users(lanes), 0);
        let sampled = lanes.len().div_ceil((lanes.len() / SAMPLE) | 1).max(1);
        let whole_layers = |bit: usize| users[bit] as usize * lanes.len() / sampled / LANES;
        let best = (0..BUSY)
            .filter(|&bit| common >> bit & 1 == 0)
            .max_by_key(|&bit| (whole_layers(bit) * busyness[bit] as usize, users[bit]));
        if let Some(bit) = best.filter(|_| lanes.len() > LANES) {
            for i in 0..lanes.len() {
                let uses = lanes[i].0 >> bit & 1;
                lanes.swap(front, i);
                front += uses as usize;
            }
        }
        match part.start + front / LANES * LANES {
            middle if middle == part.start => {
                steps.push(TreeStep::Test { depth, layers: part.start / LANES..part.end.div_ceil(LANES) })
            }
            middle => parts.extend([(part.start..middle, depth, common), (middle..part.end, depth, common)]),
        }
    }
    steps
}

pub(super) struct SparseProbes {
    /// Sorted by group, so that the groups that symmetry admits come first.
    probes: ProbeList,
    starts: Vec<u32>,
}

impl SparseProbes {
    /// `bytes` is the length of each probe's code.
    #[inline(always)]
    pub fn new(list: &[Partial], groups: usize, bytes: usize) -> Self {
        let (probes, starts) = ProbeList::new(list, groups, bytes);
        Self { probes, starts }
    }
}

pub(super) struct SparseJob<'a> {
    pub colour: &'a Colour,
    pub lanes: &'a SparseLanes,
    pub probes: &'a SparseProbes,
    /// The odd rows that the probes stand on.
    pub rows: Set,
    /// The other colour's table, with a row for each group of lanes.
    pub cells: &'a Cells,
    /// The table's column for each group of probes. Groups beyond the end of this slice are skipped.
    pub column_of: &'a [u16],
}

/// The working memory of the sparse join.
pub(super) struct SparseJoin {
    /// The list of probes for each depth from 1. Each depth sifts by at least one more diagonal, so 32 lists suffice.
    sifted: [ProbeList; BUSY],
    hits: Box<Hits>,
}

/// The results of testing one stretch of probes against one layer.
struct Hits {
    /// For each probe, the lanes that it fits.
    fits: [Bits; STRETCH],
    /// For each probe, a bit for each 64-bit word of its `fits` that is 0.
    marks: [u8; STRETCH],
    /// The indices of the nonzero words of `fits`.
    places: [u16; WORDS + 32],
    /// Where each lane's row of cells starts.
    rows: [u32; LANES],
}

impl SparseJoin {
    pub fn new() -> Self {
        let hits = Hits {
            fits: [Bits::ZERO; STRETCH],
            marks: [0; STRETCH],
            places: [0; WORDS + 32],
            rows: [0; LANES],
        };
        Self { sifted: Default::default(), hits: Box::new(hits) }
    }

    /// The sum of the cells of all fitting pairs.
    #[inline(always)]
    pub fn sum<S: Simd>(
        &mut self,
        simd: S,
        job: &SparseJob,
        table: &mut PairTable,
        budget: &mut Budget,
    ) -> Result<u128, Stopped> {
        let all = job.probes.probes.first(job.probes.starts[job.column_of.len()] as usize);
        let (cells, row_len) = job.cells.flat();
        let mut sum = 0;
        for step in &job.lanes.steps {
            match *step {
                TreeStep::Sift { depth, diagonals, is_last } => {
                    let (earlier, later) = self.sifted.split_at_mut(depth);
                    let probes = earlier.last().map_or(all, |probes| probes.first(usize::MAX));
                    later[0].sift(simd, probes, diagonals, !is_last);
                }
                TreeStep::Test { depth, ref layers } => {
                    let probes = self.sifted[..depth].last().map_or(all, |probes| probes.first(usize::MAX));
                    for layer in layers.clone().filter(|_| probes.len > 0) {
                        budget.spend(probes.len as u64)?;
                        let tables = table.fill::<S, 1>(simd, job.colour, job.rows, &job.lanes.slices, layer);
                        let tables = &tables[..pair_count(job.rows)];
                        for (row, &group) in self.hits.rows.iter_mut().zip(&job.lanes.groups[LANES * layer..])
                        {
                            *row = u32::from(group) * row_len as u32;
                        }
                        for probes in
                            (0..probes.len).step_by(STRETCH).map(|start| probes.stretch(start, STRETCH))
                        {
                            with_known_length!(tables => self.hits.test(simd, tables, probes));
                            let words = self.hits.list_words(simd, probes.len);
                            sum += u128::from(self.hits.add_cells(words, probes, job.column_of, cells));
                        }
                    }
                }
            }
        }
        Ok(sum)
    }
}

impl Hits {
    #[inline(always)]
    fn test<S: Simd>(&mut self, simd: S, tables: &[&Pairs<1>], probes: Stretch) {
        let eights = probes.len.div_ceil(8);
        let (fits, marks) = (self.fits.as_chunks_mut::<8>().0, self.marks.as_chunks_mut::<8>().0);
        for (eight, (fits, marks)) in fits[..eights].iter_mut().zip(marks).enumerate() {
            let code = probes.codes(eight);
            for i in 0..8 {
                let [fit] = fitting(simd, tables, &code(i));
                fits[i].store(fit);
                marks[i] = fit.bitcast::<u64x8<S>>().simd_eq(0).to_bitmask() as u8;
            }
        }
        self.marks[probes.len..8 * eights].fill(u8::MAX);
    }

    /// Fills `places` from the marks of the first `probes` probes, and returns the number of nonzero words.
    #[inline(always)]
    fn list_words<S: Simd>(&mut self, simd: S, probes: usize) -> usize {
        let mut len = 0;
        for (&marks, first) in
            self.marks.as_chunks::<8>().0[..probes.div_ceil(8)].iter().zip((0..).step_by(64))
        {
            let marks = !u64::from_le_bytes(marks);
            if marks == 0 {
                continue;
            }
            for half in [0, 32] {
                let places = u16x32::load_array_ref(simd, &PLACES) + (first + half);
                // The store writes 32 entries. Those after the kept ones are junk, which the next store overwrites.
                debug_assert!(len < WORDS, "the masked index would wrap");
                places
                    .compress(mask16x32::from_bitmask(simd, marks >> half))
                    .store_slice(&mut self.places[len % WORDS..][..32]);
                len += ((marks >> half) as u32).count_ones() as usize;
            }
        }
        len
    }

    #[inline(always)]
    fn add_cells(&self, words: usize, probes: Stretch, column_of: &[u16], cells: &[u16]) -> u64 {
        let (fits, mut sum): (&[u64], _) = (bytemuck::cast_slice(&self.fits), 0);
        for &place in &self.places[..words] {
            let place = usize::from(place) % WORDS;
            let (mut word, rows) = (u64::from_le(fits[place]), &self.rows[place % 8 * 64..][..64]);
            let column = usize::from(column_of[probes.group(place / 8)]);
            let cell =
                |word: u64| u64::from(cells[rows[word.trailing_zeros() as usize % 64] as usize + column]);
            // Most words have one or two lanes set. Taking two at a time lets the CPU predict the end of this loop.
            while word != 0 {
                let rest = word & (word - 1);
                sum += cell(word) + cell(rest) * u64::from(rest != 0);
                word = rest & rest.wrapping_sub(1);
            }
        }
        sum
    }
}
