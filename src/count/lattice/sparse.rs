//! The join for a colour with many queens, where almost no pair of placements fits.
//!
//! Both lists are sorted by their use of the busiest diagonals. The lanes of a block then have some
//! of those diagonals in common, and whole buckets of probes that use one are passed over. Each pair
//! that does fit adds one cell of the other colour's table.

use fearless_simd::{prelude::*, u32x8};

use super::cells::Cells;
use super::geometry::{Colour, Set};
use super::placements::{Code, Partial, distribute};
use super::slices::{LANES, PairTable, Pairs, Slices, VACANT, fitting, with_known_length};
use crate::simd::Block;
use crate::solve::watch::{Budget, Stopped};

const LAYERS: usize = 2;
const BLOCK: usize = LAYERS * LANES;
/// How many fitting probes are collected before their cells are looked up. A power of two.
const BATCH: usize = 256;

/// How many of the busiest diagonals are worth sorting a list of this length by.
fn split_bits(len: usize) -> u32 {
    ((len / BLOCK + 1).ilog2() + crate::solve::tune(10, 2.0) as u32).min(12)
}

/// The place of a key's first `bits` bits in an order where neighbours differ in one bit.
#[inline(always)]
fn gray_rank(key: u64, bits: u32) -> usize {
    let mut rank = (key as u32).reverse_bits() >> (32 - bits);
    for shift in [1, 2, 4, 8] {
        rank ^= rank >> shift;
    }
    rank as usize
}

pub(super) struct SparseLanes {
    slices: Slices,
    /// For each block, the diagonals that all its lanes use.
    common: Vec<u64>,
    /// The group of each lane.
    groups: Vec<u16>,
}

impl SparseLanes {
    #[inline(always)]
    pub fn new(list: &[Partial], diagonals: usize) -> Self {
        let bits = split_bits(list.len()) + 1;
        let ranks: Vec<u16> = (0..1 << bits).map(|key| gray_rank(key, bits) as u16).collect();
        let mut keys = vec![VACANT; list.len().next_multiple_of(BLOCK)];
        let mut groups = vec![0; keys.len()];
        let bucket = |placement: &Partial| ranks[placement.key as usize & (ranks.len() - 1)].into();
        distribute(list, ranks.len(), bucket, |i, placement| {
            (keys[i], groups[i]) = (placement.key, placement.group)
        });
        let common =
            keys.chunks(BLOCK).map(|block| block.iter().fold(u64::MAX, |common, key| common & key)).collect();
        Self { slices: Slices::new(&keys, diagonals), common, groups }
    }
}

pub(super) struct SparseProbes {
    /// By the low bits of their keys, and then by group, so that the admitted ones come first.
    codes: Vec<Code>,
    groups: Vec<u16>,
    starts: Vec<u32>,
}

impl SparseProbes {
    #[inline(always)]
    pub fn new(list: &[Partial], group_count: usize) -> Self {
        let mut by_group = vec![0; list.len()];
        let mut index = 0..;
        distribute(
            list,
            group_count,
            |placement| placement.group.into(),
            |i, _| by_group[i] = index.next().unwrap_or(0u32),
        );
        let buckets = 1 << split_bits(list.len());
        let (mut codes, mut groups) = (vec![Code::default(); list.len()], vec![0; list.len()]);
        let starts = distribute(
            &by_group,
            buckets,
            |&i| list[i as usize].key as usize & (buckets - 1),
            |at, &i| {
                (codes[at], groups[at]) = (list[i as usize].code.to_le_bytes(), list[i as usize].group);
            },
        );
        Self { codes, groups, starts }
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
    /// For each bucket, its admitted probes.
    buckets: Vec<(usize, usize)>,
    /// Probes that fit some lane of the block.
    hits: [u32; 2 * BATCH],
    /// For each of those, the lanes that it fits.
    fits: Vec<[Block; LAYERS]>,
}

impl SparseJoin {
    pub fn new() -> Self {
        Self { buckets: Vec::new(), hits: [0; 2 * BATCH], fits: vec![[Block::ZERO; LAYERS]; 2 * BATCH] }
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
        self.buckets.clear();
        self.buckets.extend(job.probes.starts.windows(2).map(|bounds| {
            let (start, end) = (bounds[0] as usize, bounds[1] as usize);
            (
                start,
                start
                    + job.probes.groups[start..end]
                        .partition_point(|&group| usize::from(group) < job.column_of.len()),
            )
        }));
        let mut sum = 0;
        for block in 0..job.lanes.common.len() {
            budget.spend(job.probes.codes.len() as u64)?;
            let tables =
                table.fill::<S, LAYERS>(simd, job.colour, job.rows, &job.lanes.slices, LAYERS * block);
            sum += with_known_length!(tables => self.sum_block(simd, job, tables, block));
        }
        Ok(sum)
    }

    #[inline(always)]
    fn sum_block<S: Simd>(
        &mut self,
        simd: S,
        job: &SparseJob,
        tables: &[Pairs<LAYERS>],
        block: usize,
    ) -> u128 {
        let allowed = !job.lanes.common[block] as usize & (self.buckets.len() - 1);
        let (mut sum, mut hits, mut bucket) = (0, 0, allowed);
        // Visits every subset of the allowed bits, from all of them down to none.
        loop {
            let (mut start, end) = self.buckets[bucket];
            while start < end {
                let codes = &job.probes.codes[start..end.min(start + BATCH)];
                for (code, probe) in codes.iter().zip(start as u32..) {
                    let [first, second] = fitting(simd, tables, code);
                    self.hits[hits % (2 * BATCH)] = probe;
                    hits += usize::from((first | second).simd_eq(0).any_false());
                }
                start += codes.len();
                if hits >= BATCH {
                    sum += u128::from(self.sum_hits(simd, job, tables, block, std::mem::take(&mut hits)));
                }
            }
            if bucket == 0 {
                return sum + u128::from(self.sum_hits(simd, job, tables, block, hits));
            }
            bucket = (bucket - 1) & allowed;
        }
    }

    /// Takes the lowest lane of each hit in turn and queues the hit again if it has more: a loop
    /// over one hit's lanes would end unpredictably.
    #[inline(always)]
    fn sum_hits<S: Simd>(
        &mut self,
        simd: S,
        job: &SparseJob,
        tables: &[Pairs<LAYERS>],
        block: usize,
        mut hits: usize,
    ) -> u64 {
        for (fits, hit) in self.fits.iter_mut().zip(&mut self.hits[..hits]) {
            let mut words = 0;
            for (i, fit) in fitting(simd, tables, &job.probes.codes[*hit as usize]).into_iter().enumerate() {
                fits[i].store(fit.bitcast());
                words |= (fit.bitcast::<u32x8<S>>().simd_eq(0).to_bitmask() as u32) << (8 * i);
            }
            *hit = u32::from(job.column_of[usize::from(job.probes.groups[*hit as usize])]) << 16
                | (words ^ 0xffff);
        }
        let (cells, row_len) = job.cells.flat();
        let lane_groups = &job.lanes.groups[BLOCK * block..][..BLOCK];
        let fits: &mut [[u32; 16]] = bytemuck::cast_slice_mut(&mut self.fits[..2 * BATCH]);
        let mut queue: [u16; 2 * BATCH] = std::array::from_fn(|i| i as u16);
        let mut sum = 0;
        while hits > 0 {
            let mut again = 0;
            for i in 0..hits {
                let index = usize::from(queue[i % (2 * BATCH)]) % (2 * BATCH);
                let hit = self.hits[index];
                let word = hit.trailing_zeros() as usize % 16;
                let lanes = fits[index][word];
                let lane = 32 * word + lanes.trailing_zeros() as usize % 32;
                sum += u64::from(cells[usize::from(lane_groups[lane]) * row_len + (hit >> 16) as usize]);
                let lanes = lanes & (lanes - 1);
                let hit = hit & (hit - u32::from(lanes == 0));
                (fits[index][word], self.hits[index]) = (lanes, hit);
                queue[again % (2 * BATCH)] = index as u16;
                again += usize::from(hit & 0xffff != 0);
            }
            hits = again;
        }
        sum
    }
}
