//! What the dense and the sparse join share: the walk over the tree of lanes, which hands each layer the probes that may fit it.

use fearless_simd::prelude::*;

use super::geometry::{Lattice, Set};
use super::lanes::{Lanes, Step};
use super::probes::{BUSY, MOST_GROUPS, ProbeList, Probes, View};
use super::slices::{LANES, PairTable, Pairs, apart};
use crate::runtime::{Budget, Stopped};

/// The probes are taken in blocks of [`MOST_GROUPS`] groups, whose cells stay in the cache. A block with more probes than
/// this is taken in parts, which bounds the memory of the sifted lists.
pub(super) const MOST_PROBES: usize = 1 << 19;

/// One colour's two lists.
pub(super) struct Job<'a> {
    pub lanes: &'a Lanes,
    pub probes: &'a Probes,
    /// The lattice and the rows that the probes stand on.
    pub lattice: &'a Lattice,
    pub rows: Set,
    pub lane_groups: usize,
    /// Later groups of probes are skipped.
    pub probe_groups: usize,
}

/// One layer, and the probes of one block that may fit it.
pub(super) struct Leaf<'a> {
    pub layer: usize,
    /// The group of each lane.
    pub lane_groups: &'a [u16; LANES],
    pub pairs: &'a Pairs<1>,
    pub probes: View<'a>,
    /// The block's first group. Its others differ from that only in their low byte.
    pub first_group: usize,
}

#[derive(Default)]
pub(super) struct Walker {
    /// The list of probes for each depth from 1. Each depth sifts by at least one more diagonal.
    sifted: [ProbeList; BUSY],
}

impl Walker {
    #[inline(always)]
    pub fn walk<S: Simd>(
        &mut self,
        simd: S,
        job: &Job,
        table: &mut PairTable,
        budget: &mut Budget,
        mut visit: impl FnMut(Leaf),
    ) -> Result<(), Stopped> {
        for first_group in (0..job.probe_groups).step_by(MOST_GROUPS) {
            for all in job
                .probes
                .of(first_group..job.probe_groups.min(first_group + MOST_GROUPS))
                .chunks(MOST_PROBES)
            {
                for step in &job.lanes.steps {
                    let (Step::Sift { depth, .. } | Step::Test { depth, .. }) = *step;
                    let (earlier, later) = self.sifted.split_at_mut(depth);
                    let probes = earlier.last().map_or(all, ProbeList::all);
                    match *step {
                        Step::Sift { diagonals, .. } => apart(
                            simd,
                            #[inline(always)]
                            || later[0].sift(simd, probes, diagonals),
                        ),
                        Step::Test { sifted, ref layers, .. } => {
                            for layer in layers.clone().filter(|_| probes.len() > 0) {
                                budget.spend(probes.len() as u64)?;
                                let pairs = table.fill(
                                    simd,
                                    job.lattice,
                                    job.rows,
                                    [job.lanes.slices.layer(layer)],
                                    sifted,
                                );
                                let lane_groups = &job.lanes.groups.as_chunks().0[layer];
                                visit(Leaf { layer, lane_groups, pairs, probes, first_group });
                            }
                        }
                    }
                }
            }
        }
        Ok(())
    }
}
