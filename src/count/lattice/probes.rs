//! The *probes* of a join: the placements on the lattice that does not give its lanes. They are stored so that a vector
//! of them is *sifted* (filtered) at once.

use std::hint::black_box;
use std::ops::Range;

use fearless_simd::prelude::*;

use super::placements::{Partial, distribute};

/// How many of the busiest diagonals a probe can be sifted by.
pub(super) const BUSY: usize = 24;
/// A tag has room for the low byte of its probe's group, so a list that is sifted holds at most this many groups.
pub(super) const MOST_GROUPS: usize = 256;
/// Sifting reads this many values past those that it has kept, which is further than a vector that it stores.
const AHEAD: usize = 128;

/// A list of probes, with a separate array for each 32-bit part of a probe.
#[derive(Default)]
pub(super) struct ProbeList {
    len: usize,
    /// The busiest diagonals that each probe uses, and above them the low byte of its group.
    tags: Vec<u32>,
    /// The first four bytes of each code.
    low: Vec<u32>,
    /// The other four, or nothing if the codes are short.
    high: Vec<u32>,
}

/// Consecutive probes of a list.
#[derive(Clone, Copy)]
pub(super) struct View<'p> {
    pub tags: &'p [u32],
    pub low: &'p [u32],
    /// The same as `low` if the codes are short.
    pub high: &'p [u32],
    is_long: bool,
}

/// The low byte of the group of the probe with this tag.
#[inline(always)]
pub(super) fn group_of(tag: u32) -> u8 {
    (tag >> BUSY) as u8
}

/// Each byte of the code with these parts.
#[inline(always)]
pub(super) fn code(low: u32, high: u32) -> impl Fn(usize) -> u8 {
    move |i| if i < 4 { low } else { high }.to_le_bytes()[i % 4]
}

/// All the probes on one set of rows, in order of group.
pub(super) struct Probes {
    list: ProbeList,
    starts: Vec<u32>,
}

impl Probes {
    /// `bytes` is the length of each code.
    #[inline(always)]
    pub fn new(placements: &[Partial], groups: usize, bytes: usize) -> Self {
        let len = placements.len();
        let (mut tags, mut low, mut high) =
            (vec![0; len], vec![0; len], vec![0; if bytes > 4 { len } else { 0 }]);
        let put = |i: usize, &Partial { key, code, group }: &Partial| {
            tags[i] = key as u32 & ((1 << BUSY) - 1) | u32::from(group) << BUSY;
            low[i] = code as u32;
            if let Some(high) = high.get_mut(i) {
                *high = (code >> 32) as u32;
            }
        };
        let starts = distribute(placements, groups, |placement| placement.group.into(), put);
        Self { list: ProbeList { len, tags, low, high }, starts }
    }

    #[inline(always)]
    pub fn of(&self, groups: Range<usize>) -> View<'_> {
        self.list.all().part(self.starts[groups.start] as usize..self.starts[groups.end] as usize)
    }

    pub fn bytes(&self) -> usize {
        4 * (2 * self.list.len + self.list.high.len() + self.starts.len())
    }
}

impl View<'_> {
    #[inline(always)]
    pub fn len(self) -> usize {
        self.tags.len()
    }

    /// Stretches of at most `most` probes.
    #[inline(always)]
    pub fn chunks(self, most: usize) -> impl Iterator<Item = Self> {
        (0..self.len()).step_by(most).map(move |start| self.part(start..self.len().min(start + most)))
    }

    #[inline(always)]
    pub fn part(self, part: Range<usize>) -> Self {
        Self { tags: &self.tags[part.clone()], low: &self.low[part.clone()], high: &self.high[part], ..self }
    }
}

impl ProbeList {
    #[inline(always)]
    pub fn all(&self) -> View<'_> {
        let (is_long, len) = (!self.high.is_empty(), self.len);
        let high = if is_long { &self.high } else { &self.low };
        View { tags: &self.tags[..len], low: &self.low[..len], high: &high[..len], is_long }
    }

    /// Replaces this list by the probes of `source` that avoid `diagonals`.
    #[inline(always)]
    pub fn sift<S: Simd>(&mut self, simd: S, source: View, diagonals: u32) {
        let room = source.len() + AHEAD;
        if !source.is_long {
            self.high.clear();
        }
        for array in
            [&mut self.tags, &mut self.low, &mut self.high].into_iter().take(2 + usize::from(source.is_long))
        {
            if array.len() < room {
                array.reserve_exact(room - array.len());
                array.resize(room, 0);
            }
        }
        self.len = if source.is_long {
            self.keep::<S, true>(simd, source, diagonals)
        } else {
            self.keep::<S, false>(simd, source, diagonals)
        };
    }

    /// Returns how many probes are kept.
    #[inline(always)]
    fn keep<S: Simd, const IS_LONG: bool>(&mut self, simd: S, source: View, diagonals: u32) -> usize {
        let (step, room) = (S::u32s::LEN, source.len() + AHEAD);
        let (tags, low) = (&mut self.tags[..room], &mut self.low[..room]);
        let (high, mut len) = (&mut self.high[..if IS_LONG { room } else { 0 }], 0);
        let vectors = source
            .tags
            .chunks_exact(step)
            .zip(source.low.chunks_exact(step))
            .zip(source.high.chunks_exact(step));
        for ((from_tags, from_low), from_high) in vectors {
            // These loads bring the lines into the cache early. On Intel's CPUs, a store that misses holds up the rest.
            black_box(tags[len + AHEAD] ^ low[len + AHEAD] ^ if IS_LONG { high[len + AHEAD] } else { 0 });
            let (from_tags, from_low) =
                (S::u32s::from_slice(simd, from_tags), S::u32s::from_slice(simd, from_low));
            let kept = (from_tags & diagonals).simd_eq(0);
            let (from_tags, from_low) = (from_tags.compress(kept), from_low.compress(kept));
            let from_high = S::u32s::from_slice(simd, from_high).compress(kept);
            from_tags.store_slice(&mut tags[len..len + step]);
            from_low.store_slice(&mut low[len..len + step]);
            if IS_LONG {
                from_high.store_slice(&mut high[len..len + step]);
            }
            len += kept.to_bitmask().count_ones() as usize;
        }
        for i in source.len() / step * step..source.len() {
            (tags[len], low[len]) = (source.tags[i], source.low[i]);
            if IS_LONG {
                high[len] = source.high[i];
            }
            len += usize::from(source.tags[i] & diagonals == 0);
        }
        len
    }
}

/// Lists where each group of these probes ends, and returns that list. `ends` is its buffer.
#[inline(always)]
pub(super) fn group_ends<'e, S: Simd>(
    simd: S,
    tags: &[u32],
    ends: &'e mut [u32; 2 * MOST_GROUPS],
) -> &'e [u32] {
    let (step, mut len) = (S::u32s::LEN, 0);
    let mut places = S::u32s::from_fn(simd, |i| i as u32 + 1);
    let nexts = tags.get(1..).unwrap_or_default();
    for (these, nexts) in tags.chunks_exact(step).zip(nexts.chunks_exact(step)) {
        let changes = S::u32s::from_slice(simd, these) ^ S::u32s::from_slice(simd, nexts);
        let is_end = !(changes >> BUSY as u32).simd_eq(0);
        places.compress(is_end).store_slice(&mut ends[len % MOST_GROUPS..][..step]);
        len += is_end.to_bitmask().count_ones() as usize;
        places += step as u32;
    }
    for i in nexts.len() / step * step..nexts.len() {
        ends[len] = i as u32 + 1;
        len += usize::from(group_of(tags[i]) != group_of(nexts[i]));
    }
    ends[len] = tags.len() as u32;
    &ends[..len + usize::from(!tags.is_empty())]
}
