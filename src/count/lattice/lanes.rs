//! The *lanes* of a join: the placements on one of a colour's two lattices, sorted into a tree.
//!
//! All the lanes of a node's child use one more busy diagonal. They cannot fit a probe that uses it too, so those probes
//! are sifted out for that child. A leaf is then tested only against the probes that avoid every diagonal which all of
//! its lanes use.

use std::ops::Range;

use super::geometry::Colour;
use super::placements::Partial;
use super::probes::BUSY;
use super::slices::{LANES, Slices, VACANT};

/// One step of a depth-first walk over the tree. Each depth has a list of probes; depth 0 has them all.
pub(super) enum Step {
    /// Makes the list of `depth + 1` from the probes of `depth` that avoid `diagonals`.
    Sift { depth: usize, diagonals: u32 },
    /// Tests the probes of `depth`, which avoid the `sifted` diagonals, against these layers.
    Test { depth: usize, sifted: u32, layers: Range<usize> },
}

pub(super) struct Lanes {
    pub slices: Slices,
    pub steps: Vec<Step>,
    /// The group of each lane.
    pub groups: Vec<u16>,
}

impl Lanes {
    #[inline(always)]
    pub fn new(list: &[Partial], colour: &Colour, side: usize) -> Self {
        Self::with_order(list, colour, side).0
    }

    /// Also returns each lane's place in the list, which is past its end for a vacant lane.
    #[inline(always)]
    pub fn with_order(
        list: &[Partial],
        colour: &Colour,
        side: usize,
    ) -> (Self, impl Iterator<Item = usize> + use<>) {
        let mut lanes = Vec::with_capacity(list.len().next_multiple_of(LANES));
        lanes.extend(
            list.iter().zip(0..).map(|(placement, index)| Lane { busy: placement.key as u32, index }),
        );
        lanes.resize(list.len().next_multiple_of(LANES), Lane { busy: VACANT as u32, index: u32::MAX });
        let steps = sort_into_layers(&mut lanes, &colour.squares[1 - side]);
        let (mut slices, mut groups) =
            (Slices::with_capacity(lanes.len() / LANES, colour.diagonals), Vec::with_capacity(lanes.len()));
        for layer in lanes.as_chunks::<LANES>().0 {
            let mut keys = [VACANT; LANES];
            groups.extend(layer.iter().zip(&mut keys).map(|(lane, key)| {
                list.get(lane.index as usize).map_or(0, |placement| {
                    *key = placement.key;
                    placement.group
                })
            }));
            slices.push(&keys);
        }
        (Self { slices, steps, groups }, lanes.into_iter().map(|lane| lane.index as usize))
    }

    pub fn bytes(&self) -> usize {
        self.slices.bytes() + size_of_val(&self.groups[..])
    }
}

/// A placement's busiest diagonals and its index, which are quicker to sort than all of it.
#[derive(Clone, Copy)]
struct Lane {
    busy: u32,
    index: u32,
}

/// For each busy diagonal, how many lanes use it.
#[inline(always)]
fn users(lanes: &[Lane]) -> [u32; BUSY] {
    let mut users = [0; BUSY];
    for lanes in lanes.chunks(255) {
        // Byte i of sum j counts diagonal 8i + j.
        let mut sums = [0u32; 8];
        for lane in lanes {
            sums.iter_mut().zip(0..).for_each(|(sum, j)| *sum += lane.busy >> j & 0x0101_0101);
        }
        users.iter_mut().enumerate().for_each(|(bit, users)| *users += sums[bit % 8] >> (bit / 8 * 8) & 255);
    }
    users
}

/// Reorders the lanes into the tree, and returns the steps that walk it. A node's next child is the lanes that use the
/// diagonal which saves the most tests, given that the probes use it in proportion to its `squares`. A node takes only
/// whole layers, and hands the rest of its lanes back to its parent.
#[inline(always)]
fn sort_into_layers(lanes: &mut [Lane], squares: &[usize; 64]) -> Vec<Step> {
    let (mut steps, mut taken) = (Vec::new(), 0);
    // The nodes from the root down: where each one's lanes end, the depth of its probes, and the diagonals sifted out of them.
    let mut path = vec![(lanes.len(), 0, 0)];
    while let Some((end, mut depth, mut sifted)) = path.pop() {
        let (lanes, layers) = (&mut lanes[taken * LANES..end], end / LANES - taken);
        if layers == 0 {
            continue;
        }
        let users = users(lanes).map(|users| users as usize);
        let common = (0..BUSY).map(|bit| u32::from(users[bit] == lanes.len()) << bit).sum();
        let best = (0..BUSY)
            .filter(|&bit| (LANES..lanes.len()).contains(&users[bit]))
            .max_by_key(|&bit| users[bit] * squares[bit]);
        // A child that gets all the layers sifts for its parent too.
        if common != sifted && best.is_none_or(|bit| users[bit] / LANES < layers) {
            steps.push(Step::Sift { depth, diagonals: common });
            (depth, sifted) = (depth + 1, common);
        }
        let Some(bit) = best else {
            // Lanes on many of the twelve busiest diagonals are handed back, since they suit most other leaves.
            lanes.select_nth_unstable_by_key(layers * LANES - 1, |lane| (lane.busy & 0xfff).count_ones());
            steps.push(Step::Test { depth, sifted, layers: taken..taken + layers });
            taken += layers;
            continue;
        };
        let mut front = 0;
        for i in 0..lanes.len() {
            let uses = lanes[i].busy >> bit & 1;
            lanes.swap(front, i);
            front += uses as usize;
        }
        path.extend([(end, depth, sifted), (taken * LANES + front, depth, sifted)]);
    }
    steps
}
