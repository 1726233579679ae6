//! The join for short lists, which tests every pair and has little to set up. It fills one colour's table.
//!
//! Each column set of the even-row lattice gets a byte position in a half layer (32 bytes), called its *slot*. A
//! byte holds eight of the set's placements, and a larger set continues at the same position of further halves.
//! A population count of each byte of a layer then adds to 64 cells at once.
//!
//! ```text
//!                 slot 0     slot 1     slot 2           column sets, largest first
//!     half 0     11111111   11111111   00111111   ...
//!     half 1     00011111   00000011   00000000   ...    0: a vacant lane
//! ```

use std::cmp::Reverse;

use fearless_simd::{prelude::*, u8x64, u16x32};

use super::cells::Cells;
use super::geometry::{Lattice, Set};
use super::placements::{Code, Partial, distribute};
use super::probes::MOST_GROUPS;
use super::slices::{LANES, PairTable, Pairs, Slices, VACANT, apart, fitting, pair_count, with_known_length};
use crate::runtime::{Budget, Stopped};

/// The lanes in half a layer: 32 slots. Slots side by side are padded to the largest of their groups, so 64
/// would leave more lanes vacant.
const HALF: usize = LANES / 2;
/// How many probes a byte can count before it might overflow: each adds at most 8, and 31 × 8 < 256.
const PROBES_PER_BYTE: usize = 31;

pub(super) struct ShortLanes {
    slices: Slices,
    /// For each half layer, the chunk of slots that it holds. Chunk i is slots 32i to 32i + 31.
    chunks: Vec<u16>,
    /// The slot of each group.
    pub slots: Vec<u16>,
}

impl ShortLanes {
    #[inline(always)]
    pub fn new(list: &[Partial], groups: usize, diagonals: usize) -> Self {
        let mut sizes = vec![0; groups];
        list.iter().for_each(|placement| sizes[usize::from(placement.group)] += 1);
        let mut by_size: Vec<usize> = (0..groups).collect();
        // The sparse join reads the cells of a block of groups at a time, so those stay together.
        by_size.sort_by_key(|&group| (group / MOST_GROUPS, Reverse(sizes[group])));

        let (mut chunks, mut slots, mut next_lane) = (Vec::new(), vec![0; groups], vec![0; groups]);
        for (members, chunk) in by_size.chunks(32).zip(0..) {
            for (&group, position) in members.iter().zip(0..) {
                slots[group] = 32 * chunk + position;
                next_lane[group] = HALF * chunks.len() + 8 * usize::from(position);
            }
            chunks.extend(std::iter::repeat_n(chunk, usize::div_ceil(sizes[members[0]], 8)));
        }
        chunks.resize(chunks.len().next_multiple_of(2), 0);
        let mut keys = vec![VACANT; HALF * chunks.len()];
        for placement in list {
            let lane = &mut next_lane[usize::from(placement.group)];
            keys[*lane] = placement.key;
            *lane += if *lane % 8 == 7 { HALF - 7 } else { 1 };
        }
        let mut slices = Slices::with_capacity(keys.len() / LANES, diagonals);
        keys.as_chunks().0.iter().for_each(|keys| slices.push(keys));
        Self { slices, chunks, slots }
    }

    pub fn bytes(&self) -> usize {
        self.slices.bytes()
    }
}

/// Up to 31 consecutive probes of one group, whose counts are summed in bytes and then added to the table.
#[derive(Clone, Copy, Default)]
struct ProbeRun {
    start: u32,
    len: u16,
    group: u16,
}

pub(super) struct ShortProbes {
    codes: Vec<Code>,
    /// Sorted by length, so that the CPU can predict when the loop over a run's probes ends.
    runs: Vec<ProbeRun>,
}

impl ShortProbes {
    #[inline(always)]
    pub fn new(list: &[Partial], groups: usize) -> Self {
        let mut codes = vec![Code::default(); list.len()];
        let starts = distribute(
            list,
            groups,
            |placement| placement.group.into(),
            |i, placement| codes[i] = placement.code.to_le_bytes(),
        );
        let mut runs = Vec::new();
        for (bounds, group) in starts.windows(2).zip(0..) {
            let firsts = (bounds[0]..bounds[1]).step_by(PROBES_PER_BYTE);
            runs.extend(firsts.map(|start| ProbeRun {
                start,
                len: (bounds[1] - start).min(PROBES_PER_BYTE as u32) as u16,
                group,
            }));
        }
        runs.sort_by_key(|run| run.len);
        Self { codes, runs }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.codes[..]) + size_of_val(&self.runs[..])
    }
}

/// The working memory of the short join.
#[derive(Default)]
pub(super) struct ShortJoin {
    /// The runs of the groups that symmetry admits. Here `group` holds the group's row of the table.
    runs: Vec<ProbeRun>,
}

pub(super) struct ShortJob<'a> {
    pub lanes: &'a ShortLanes,
    pub probes: &'a ShortProbes,
    /// The lattice and the rows that the probes stand on.
    pub lattice: &'a Lattice,
    pub rows: Set,
    /// The table's row for each group of probes. Groups beyond the end of this slice are skipped.
    pub row_of: &'a [u16],
}

impl ShortJoin {
    /// Fills `cells` with the number of fitting pairs for each group of probes (a row) and of lanes (a slot).
    #[inline(always)]
    pub fn fill<S: Simd>(
        &mut self,
        simd: S,
        job: &ShortJob,
        table: &mut PairTable,
        cells: &mut Cells,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        cells.reset(job.row_of.len(), job.lanes.slots.len());
        self.runs.resize(job.probes.runs.len(), ProbeRun::default());
        let mut kept = 0;
        for run in &job.probes.runs {
            let group = usize::from(run.group);
            self.runs[kept] = ProbeRun { group: job.row_of[group.min(job.row_of.len() - 1)], ..*run };
            kept += usize::from(group < job.row_of.len());
        }
        self.runs.truncate(kept);

        let mut layer = 0;
        while 2 * layer < job.lanes.chunks.len() {
            budget.spend(2 * job.probes.codes.len() as u64)?;
            layer += match job.lanes.chunks.len() / 2 - layer {
                1 => self.pass::<S, 1>(simd, job, layer, table, cells),
                _ => self.pass::<S, 2>(simd, job, layer, table, cells),
            };
        }
        Ok(())
    }

    /// Tests every probe against `W` layers, and returns `W`.
    #[inline(always)]
    fn pass<S: Simd, const W: usize>(
        &self,
        simd: S,
        job: &ShortJob,
        layer: usize,
        table: &mut PairTable,
        cells: &mut Cells,
    ) -> usize {
        let chunks: [[u16; 2]; W] = std::array::from_fn(|i| job.lanes.chunks.as_chunks().0[layer + i]);
        let layers = std::array::from_fn(|i| job.lanes.slices.layer(layer + i));
        apart(
            simd,
            #[inline(always)]
            || {
                let (pairs, bytes) =
                    (table.fill::<S, W>(simd, job.lattice, job.rows, layers, 0), pair_count(job.rows));
                with_known_length!(bytes => self.tally(simd, pairs, bytes, &job.probes.codes, chunks, cells));
            },
        );
        W
    }

    #[inline(always)]
    fn tally<S: Simd, const W: usize>(
        &self,
        simd: S,
        pairs: &Pairs<W>,
        bytes: usize,
        codes: &[Code],
        chunks: [[u16; 2]; W],
        cells: &mut Cells,
    ) {
        let (starts, lines) =
            (chunks.map(|chunks| chunks.map(|chunk| cells.tile_start(chunk.into()))), cells.lines_mut());
        for run in &self.runs {
            debug_assert!(usize::from(run.len) <= PROBES_PER_BYTE, "a byte would overflow");
            let mut counts = [u8x64::splat(simd, 0); W];
            for code in &codes[run.start as usize..][..run.len.into()] {
                for (count, fit) in counts.iter_mut().zip(fitting(simd, pairs, bytes, |i| code[i])) {
                    *count += fit.bitcast::<u8x64<S>>().count_ones();
                }
            }
            for (count, starts) in counts.into_iter().zip(starts) {
                let (low, high) = count.widen();
                for (counts, start) in [(low, starts[0]), (high, starts[1])] {
                    let cells = &mut lines[start + usize::from(run.group)];
                    u16x32::load_array_ref(simd, cells).saturating_add(counts).store_array(cells);
                }
            }
        }
    }
}
