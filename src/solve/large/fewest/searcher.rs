//! One depth-first search over a [`MoveTable`]. It branches on the column or row with the fewest open
//! squares, divided by how often that line has been a dead end.
//!
//! A move scores every line in its own 16-bit lane, so that one minimum picks the next line:
//!
//! ```text
//!     bit      15 ................ g | g - 1 ....... 0        g is `group_bits`
//!     score     open squares * scale | the line's group
//!
//!     a dead end                   0 | group                  the least, so it is seen at once
//!     a filled line       -1 * scale | group                  wraps round, above every open line
//! ```
//!
//! The minimum names the group, and the lane that holds it names the line within the group.

use std::sync::Arc;

use fearless_simd::{prelude::*, u16x16};

use super::table::MoveTable;
use crate::model::Candidate;
use crate::runtime::Budget;
use crate::simd::{Backend, Vector, vectorized};
use crate::solve::search::{Search, Step};

/// How many moves are made between two updates of the lines' scales.
const MOVES_PER_UPDATE: u64 = 512;
/// Past this total, the lines' dead ends are halved, so that recent ones count for more.
const FADING_TOTAL: u32 = 500_000;
const MOVES_BETWEEN_PAUSES: u64 = 1 << 15;

#[derive(Clone, Copy, Default)]
struct LaneFrame {
    lane: usize,
    untried: u64,
    /// The candidate being tried.
    candidate: u16,
}

#[derive(Clone)]
pub(crate) struct Searcher {
    pub(super) table: Arc<MoveTable>,
    backend: Backend,
    /// The board at each depth.
    boards: Vec<Vector>,
    frames: Vec<LaneFrame>,
    depth: usize,
    dead_ends: Vec<u32>,
    /// For each lane, what its number of open squares is multiplied by.
    scales: Vec<Vector>,
    group_bits: u32,
    pub moves: u64,
}

impl Searcher {
    /// A search of the whole table, which has at least one queen to place.
    pub fn new(table: Arc<MoveTable>, backend: Backend) -> Self {
        let mut searcher = Self {
            backend,
            boards: table.root.repeat(table.queens + 1),
            frames: vec![LaneFrame::default(); table.queens + 1],
            depth: 0,
            dead_ends: vec![0; 16 * table.groups.len()],
            scales: vec![Vector::ZERO; table.groups.len()],
            group_bits: table.groups.len().next_power_of_two().ilog2(),
            moves: 0,
            table,
        };
        searcher.restart();
        searcher
    }

    /// Starts again from the root, and keeps what it has learnt about the lines.
    pub fn restart(&mut self) {
        self.update_scales();
        let table = &self.table;
        let score = |lane: usize| {
            table.open_squares(&table.root, lane).count_ones()
                * u32::from(self.scales[lane / 16].0[lane % 16])
        };
        let lane = (0..2 * table.queens).min_by_key(|&lane| score(lane)).unwrap_or(0);
        self.frames[0] = LaneFrame { lane, untried: table.open_squares(&table.root, lane), candidate: 0 };
        self.depth = 0;
    }

    /// The depth of the untried move nearest the root, unless that is the only move left.
    pub fn spare_depth(&self) -> Option<usize> {
        let depth = self.frames[..=self.depth].iter().position(|frame| frame.untried != 0)?;
        let untried: u32 =
            self.frames[depth..=self.depth].iter().map(|frame| frame.untried.count_ones()).sum();
        (untried > 1).then_some(depth)
    }

    /// Hands one untried move at `depth`, with its subtree, to a new searcher.
    pub fn split(&mut self, depth: usize) -> Self {
        let mut other = self.clone();
        let untried = self.frames[depth].untried;
        other.frames.iter_mut().for_each(|frame| frame.untried = 0);
        other.frames[depth].untried = 1 << untried.ilog2();
        other.depth = depth;
        self.frames[depth].untried ^= other.frames[depth].untried;
        other
    }

    /// Goes on to the next completion, unless [`Self::moves`] reaches `limit` first.
    pub fn run(&mut self, limit: u64) -> Step {
        while self.moves < limit {
            let until = limit.min((self.moves + 1).next_multiple_of(MOVES_PER_UPDATE));
            let step = vectorized!(self.backend, simd => self.search(simd, until));
            if self.moves.is_multiple_of(MOVES_PER_UPDATE) {
                self.update_scales();
            }
            if step != Step::Paused {
                return step;
            }
        }
        Step::Paused
    }

    /// Makes one move. Returns its depth, its candidate, and whether it was the last of its line.
    pub(super) fn make_move(&mut self) -> Option<(usize, Candidate, bool)> {
        let depth = self.frames[..=self.depth].iter().rposition(|frame| frame.untried != 0)?;
        assert!(self.run(self.moves + 1) != Step::Found, "`fewest` completed a board that had been refuted");
        let LaneFrame { untried, candidate, .. } = self.frames[depth];
        Some((depth, self.table.candidates[usize::from(candidate)], untried == 0))
    }

    /// The lane to fill after `queens` queens are placed: the one branched on, or else one at a dead end.
    pub(super) fn lane(&self, queens: usize) -> usize {
        if queens <= self.depth {
            return self.frames[queens].lane;
        }
        let board = &self.boards[queens * self.table.root.len()..];
        (0..2 * self.table.queens)
            .find(|&lane| self.table.is_dead_end(board, lane))
            .expect("the last move failed")
    }

    /// Skips the moves not yet tried at this depth.
    pub(super) fn abandon(&mut self, depth: usize) {
        self.frames[depth].untried = 0;
    }

    /// The completion just found.
    pub fn solution(&self) -> impl Iterator<Item = Candidate> {
        self.frames[..self.table.queens]
            .iter()
            .map(|frame| self.table.candidates[usize::from(frame.candidate)])
    }

    fn update_scales(&mut self) {
        debug_assert!(self.table.longest_line + 2 <= 1 << 16 >> self.group_bits);
        // A filled line counts -1 squares. With scales this small, its score stays above all others.
        let largest = ((1 << 16 >> self.group_bits) / (self.table.longest_line + 2)) as f32;
        let total: u32 = self.dead_ends.iter().sum();
        let mean = total as f32 / (2 * self.table.queens) as f32;
        let floor = 1.0 + mean;
        for (scale, &dead_ends) in
            self.scales.iter_mut().flat_map(|vector| &mut vector.0).zip(&self.dead_ends)
        {
            *scale = ((largest * floor / (floor + dead_ends as f32)) as u16).max(1) << self.group_bits;
        }
        if total > FADING_TOTAL {
            self.dead_ends.iter_mut().for_each(|dead_ends| *dead_ends /= 2);
        }
    }

    #[inline(always)]
    fn search<S: Simd>(&mut self, simd: S, until: u64) -> Step {
        let table = &*self.table;
        let width = table.root.len();
        let (mut depth, mut moves) = (self.depth, self.moves);
        let step = 'search: loop {
            while self.frames[depth].untried == 0 {
                if depth == 0 {
                    break 'search Step::Exhausted;
                }
                depth -= 1;
            }
            if moves == until {
                break Step::Paused;
            }
            moves += 1;
            let frame = &mut self.frames[depth];
            frame.candidate = table.candidate_at[frame.lane][frame.untried.trailing_zeros() as usize % 64];
            frame.untried &= frame.untried - 1;
            if depth + 1 == table.queens {
                break Step::Found;
            }
            let (parent, child) = self.boards[depth * width..][..2 * width].split_at_mut(width);
            let spared = &table.spared[usize::from(frame.candidate) * width..][..width];
            let scores = play(simd, table, &self.scales, parent, spared, child);
            let best = scores.reduce_min();
            let group = usize::from(best) & ((1 << self.group_bits) - 1);
            let lane = 16 * group + scores.simd_eq(best).to_bitmask().trailing_zeros() as usize;
            if best >> self.group_bits == 0 {
                // A dead end near the root says more about the line than one deep down.
                self.dead_ends[lane] += (table.queens - depth) as u32;
            } else {
                depth += 1;
                self.frames[depth] =
                    LaneFrame { lane, untried: table.open_squares(child, lane), candidate: 0 };
            }
        };
        (self.depth, self.moves) = (depth, moves);
        step
    }
}

impl Search for Searcher {
    fn advance(&mut self, budget: &mut Budget) -> Step {
        let before = self.moves;
        let step = self.run(before + MOVES_BETWEEN_PAUSES);
        budget.visit(self.moves - before, (self.moves - before) * self.table.move_cost());
        step
    }
}

/// Makes a move. Returns the least score in each lane position, with its group in the low bits.
#[inline(always)]
fn play<S: Simd>(
    simd: S,
    table: &MoveTable,
    scales: &[Vector],
    parent: &[Vector],
    spared: &[Vector],
    child: &mut [Vector],
) -> u16x16<S> {
    let mut best = u16x16::splat(simd, u16::MAX);
    let mut number = u16x16::splat(simd, 0);
    let (long_scales, short_scales) = scales.split_at(table.long_groups);
    let mut vector = 0;
    for (group, scale) in table.groups.iter().zip(long_scales) {
        let mut open = u16x16::splat(simd, u16::MAX);
        for _ in 0..group.vectors {
            let bits = parent[vector].load(simd) & spared[vector].load(simd);
            child[vector].store(bits);
            open += bits.count_ones();
            vector += 1;
        }
        best = best.min((open * scale.load(simd)) | number);
        number += 1;
    }
    for (((parent, spared), child), scale) in
        parent[vector..].iter().zip(&spared[vector..]).zip(&mut child[vector..]).zip(short_scales)
    {
        let bits = parent.load(simd) & spared.load(simd);
        child.store(bits);
        best = best.min(((bits.count_ones() - 1) * scale.load(simd)) | number);
        number += 1;
    }
    best
}
