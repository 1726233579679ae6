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
//! Four changes make that fast.
//!
//! 1. The outer loop takes a *layer* of 256 lanes at a time, and the test is a few ANDs of
//!    [slices](super::slices), which give the lanes that fit as a vector of bits.
//! 2. The lanes are sorted so that those of a layer have some busy diagonals in common
//!    ([`sort_into_layers`]). A probe that uses one of those fits none of them, so the inner loop runs only
//!    over the others ([`SparseJoin::sift`]).
//! 3. Few of those fit any lane, and which is unpredictable. So the `if` becomes a pass that lists the
//!    *hits* without a branch ([`SparseJoin::keep_fitting`]).
//! 4. Most hits fit just one lane. So each adds its lowest lane's cell, and the few with more go round
//!    again ([`add_cells`]).
//!
//! The probes go through steps 2 to 4 a *stretch* at a time, so that the lists between them stay in cache.

use fearless_simd::{prelude::*, u8x16, u16x8, u32x8};

use super::cells::Cells;
use super::geometry::{Colour, Set};
use super::placements::{Code, Partial, distribute};
use super::slices::{LANES, PairTable, Pairs, Slices, VACANT, fitting, pair_count, with_known_length};
use crate::runtime::{Budget, Stopped};
use crate::simd::{BIT_POSITIONS, Vector};

/// How many of the busiest diagonals layers are formed by. The rest are too seldom used to rule out much.
const BUSY: usize = 16;
/// How many probes are sifted at a time, and how many hits are looked up at a time: 18 KiB of lists.
const STRETCH: usize = 2048;
const BATCH: usize = 64;

pub(super) struct SparseLanes {
    slices: Slices,
    /// For each layer, the diagonals that all its lanes use.
    common: Vec<u64>,
    /// The group of each lane.
    groups: Vec<u16>,
}

impl SparseLanes {
    #[inline(always)]
    pub fn new(list: &[Partial], diagonals: usize) -> Self {
        let mut lanes: Vec<(u64, u16)> =
            list.iter().map(|placement| (placement.key, placement.group)).collect();
        sort_into_layers(&mut lanes);
        lanes.resize(lanes.len().next_multiple_of(LANES), (VACANT, 0));
        let (keys, groups): (Vec<u64>, Vec<u16>) = lanes.into_iter().unzip();
        let busy = (1 << BUSY.min(diagonals)) - 1;
        let common =
            keys.chunks(LANES).map(|layer| layer.iter().fold(busy, |common, key| common & key)).collect();
        Self { slices: Slices::new(&keys, diagonals), common, groups }
    }
}

/// Parts the lanes again and again by the diagonal that most of them use. Its users are rounded down
/// to whole layers, and the odd ones join the rest, so no layer is left part empty.
#[inline(always)]
fn sort_into_layers(lanes: &mut [(u64, u16)]) {
    let mut parts = vec![(0..lanes.len(), 0u64)];
    while let Some((part, shared)) = parts.pop() {
        let lanes = &mut lanes[part.clone()];
        let mut users = [0u32; BUSY];
        for &(key, _) in lanes.iter() {
            users.iter_mut().zip(0..).for_each(|(users, bit)| *users += key as u32 >> bit & 1);
        }
        // The busier a diagonal is in general, the more probes it rules out.
        let score = |bit: usize| u64::from(users[bit]) * (32 - bit as u64);
        let splits = (0..BUSY).filter(|&bit| shared >> bit & 1 == 0 && users[bit] as usize >= LANES);
        let Some(bit) = splits.max_by_key(|&bit| score(bit)).filter(|_| lanes.len() > LANES) else {
            continue;
        };
        let mut front = 0;
        for i in 0..lanes.len() {
            let uses = lanes[i].0 >> bit & 1;
            lanes.swap(front, i);
            front += uses as usize;
        }
        let middle = part.start + front / LANES * LANES;
        parts.extend([(part.start..middle, shared | 1 << bit), (middle..part.end, shared)]);
    }
}

pub(super) struct SparseProbes {
    /// By group, so that the admitted ones come first.
    codes: Vec<Code>,
    groups: Vec<u16>,
    starts: Vec<u32>,
    /// Their use of the busy diagonals.
    slices: Slices,
}

impl SparseProbes {
    #[inline(always)]
    pub fn new(list: &[Partial], group_count: usize) -> Self {
        let (mut codes, mut groups) = (vec![Code::default(); list.len()], vec![0; list.len()]);
        let mut keys = vec![VACANT; list.len().next_multiple_of(LANES)];
        let starts = distribute(
            list,
            group_count,
            |placement| placement.group.into(),
            |i, placement| {
                (codes[i], groups[i], keys[i]) =
                    (placement.code.to_le_bytes(), placement.group, placement.key);
            },
        );
        Self { codes, groups, starts, slices: Slices::new(&keys, BUSY) }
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
    /// The table's column for each group of probes. Later groups are left out.
    pub column_of: &'a [u16],
}

/// The working memory of the sparse join.
pub(super) struct SparseJoin {
    /// Probes of the current stretch, by their place in it.
    probes: Box<[u16; STRETCH + 8]>,
    /// For each of those, the bytes of lanes of which it fits none.
    misses: Box<[u32; STRETCH + 8]>,
    /// The places in `probes` of those that fit some lane.
    hits: Box<[u16; STRETCH + 8]>,
    /// For each probe of a batch, the lanes that it fits.
    fits: Box<[Vector; BATCH]>,
}

/// A probe that fits some lanes of the layer.
#[derive(Clone, Copy, Default)]
struct Hit {
    /// A bit for each byte of lanes that has a fit still to be added.
    bytes: u32,
    column: u16,
    /// Its place in the batch.
    index: u8,
}

impl SparseJoin {
    pub fn new() -> Self {
        Self {
            probes: Box::new([0; STRETCH + 8]),
            misses: Box::new([0; STRETCH + 8]),
            hits: Box::new([0; STRETCH + 8]),
            fits: Box::new([Vector::ZERO; BATCH]),
        }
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
        let admitted = job.probes.starts[job.column_of.len()] as usize;
        let mut sum = 0;
        for (layer, &common) in job.lanes.common.iter().enumerate() {
            budget.spend(admitted as u64)?;
            let tables = table.fill::<S, 1>(simd, job.colour, job.rows, &job.lanes.slices, layer);
            let tables = &tables[..pair_count(job.rows)];
            for start in (0..admitted).step_by(STRETCH) {
                let stretch = start..admitted.min(start + STRETCH);
                let (codes, groups) =
                    (&job.probes.codes[stretch.clone()], &job.probes.groups[stretch.clone()]);

                let candidates = self.sift(simd, &job.probes.slices, stretch, common);
                let hits = with_known_length!(tables => self.keep_fitting(simd, tables, codes, candidates));
                for batch in self.hits[..hits].chunks(BATCH) {
                    let mut queue = [Hit::default(); BATCH];
                    with_known_length!(tables => {
                        for (((hit, fits), &place), index) in queue.iter_mut().zip(&mut *self.fits).zip(batch).zip(0..=u8::MAX) {
                            let place = usize::from(place) % STRETCH;
                            let probe = usize::from(self.probes[place]);
                            fits.store(fitting(simd, tables, &codes[probe])[0].bitcast());
                            let column = job.column_of[usize::from(groups[probe])];
                            *hit = Hit { bytes: !self.misses[place], column, index };
                        }
                    });
                    let lane_groups = &job.lanes.groups[LANES * layer..][..LANES];
                    sum += u128::from(add_cells(
                        &mut queue,
                        batch.len(),
                        &mut self.fits,
                        lane_groups,
                        job.cells,
                    ));
                }
            }
        }
        Ok(sum)
    }

    /// Lists the probes of a stretch that use none of the `common` diagonals, and returns their number.
    #[inline(always)]
    fn sift<S: Simd>(
        &mut self,
        simd: S,
        slices: &Slices,
        stretch: std::ops::Range<usize>,
        common: u64,
    ) -> usize {
        debug_assert!(stretch.start.is_multiple_of(LANES) && stretch.len() <= STRETCH);
        let mut first = u16x8::splat(simd, 0);
        let mut len = 0;
        for layer in stretch.start / LANES..stretch.end.div_ceil(LANES) {
            for byte in slices.avoiding(simd, layer, common).to_array() {
                append_positions(simd, byte, first, &mut self.probes, &mut len);
                first += 8;
            }
        }
        self.probes[..len].partition_point(|&probe| usize::from(probe) < stretch.len())
    }

    /// Keeps those of the first `len` probes that fit some lane, and returns their number.
    #[inline(always)]
    fn keep_fitting<S: Simd>(&mut self, simd: S, tables: &[&Pairs<1>], codes: &[Code], len: usize) -> usize {
        // Two passes: with the test's result in the first loop, its later iterations would queue behind it.
        mark_misses(simd, tables, codes, &self.probes[..len], &mut self.misses[..len]);
        self.misses[len..][..8].fill(u32::MAX);
        let mut kept = 0;
        for (misses, first) in
            self.misses[..len.next_multiple_of(8)].as_chunks().0.iter().zip((0..).step_by(8))
        {
            let hits = !u32x8::load_array_ref(simd, misses).simd_eq(u32::MAX).to_bitmask() as u8;
            append_positions(simd, hits, u16x8::splat(simd, first), &mut self.hits, &mut kept);
        }
        kept
    }
}

/// Appends `first` plus the position of each set bit. What it writes past them is overwritten later.
#[inline(always)]
fn append_positions<S: Simd>(
    simd: S,
    bits: u8,
    first: u16x8<S>,
    list: &mut [u16; STRETCH + 8],
    len: &mut usize,
) {
    debug_assert!(*len < STRETCH, "the masked index would wrap");
    let positions: [u8; 16] = bytemuck::cast([BIT_POSITIONS[usize::from(bits)], 0]);
    (u8x16::load_array(simd, positions).widen().0 + first).store_slice(&mut list[*len % STRETCH..][..8]);
    *len += bits.count_ones() as usize;
}

/// Gives each probe a bit for each byte of lanes of which it fits none.
#[inline(always)]
fn mark_misses<S: Simd>(simd: S, tables: &[&Pairs<1>], codes: &[Code], probes: &[u16], misses: &mut [u32]) {
    for (miss, &probe) in misses.iter_mut().zip(probes) {
        let [fits] = fitting(simd, tables, &codes[usize::from(probe)]);
        *miss = fits.simd_eq(0).to_bitmask() as u32;
    }
}

/// Takes the lowest lane of each hit in turn, and queues the hit again if it has more: a loop over
/// one hit's lanes would end unpredictably.
#[inline(always)]
fn add_cells(
    queue: &mut [Hit; BATCH],
    mut len: usize,
    fits: &mut [Vector; BATCH],
    lane_groups: &[u16],
    cells: &Cells,
) -> u64 {
    let (cells, row_len) = cells.flat();
    let fits: &mut [[u8; 32]] = bytemuck::cast_slice_mut(fits);
    let mut sum = 0;
    while len > 0 {
        let mut again = 0;
        for i in 0..len {
            let mut hit = queue[i % BATCH];
            let byte = hit.bytes.trailing_zeros() as usize % 32;
            let lanes = &mut fits[usize::from(hit.index) % BATCH][byte];
            debug_assert!(hit.bytes != 0 && *lanes != 0, "a hit is queued only while it has a lane");
            let lane = 8 * byte + lanes.trailing_zeros() as usize % 8;
            sum += u64::from(cells[usize::from(lane_groups[lane]) * row_len + usize::from(hit.column)]);
            *lanes &= *lanes - 1;
            hit.bytes &= hit.bytes - u32::from(*lanes == 0);
            queue[again % BATCH] = hit;
            again += usize::from(hit.bytes != 0);
        }
        len = again;
    }
    sum
}
