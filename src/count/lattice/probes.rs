//! The probes of the sparse join, stored as a structure of arrays so that 16 can be sifted (filtered) at once.

use fearless_simd::{mask32x16, prelude::*, u32x16};

use super::placements::{Code, Partial, distribute};

/// The number of probes sifted in one step. Each array has this much padding, so a step never runs off its end.
const BLOCK: usize = 64;

/// A list of probes, with a separate array for each 32-bit part of a probe.
#[derive(Default)]
pub(super) struct ProbeList {
    len: usize,
    /// For each probe, the mask of the 32 busiest diagonals that it uses.
    busy: Vec<u32>,
    /// Two or three arrays: bytes 0 to 3 of each code; bytes 4 and 5, with the group; and for longer codes, 6 and 7.
    parts: Vec<Vec<u32>>,
}

/// The first `len` probes of a list.
#[derive(Clone, Copy)]
pub(super) struct View<'p> {
    list: &'p ProbeList,
    pub len: usize,
}

impl ProbeList {
    /// Sorts `list` by group, and returns it with the index at which each group starts. Codes are `bytes` long.
    #[inline(always)]
    pub fn new(list: &[Partial], groups: usize, bytes: usize) -> (Self, Vec<u32>) {
        let mut probes = Self { len: list.len(), ..Self::default() };
        probes.make_room(list.len(), if bytes > 6 { 3 } else { 2 });
        let starts = distribute(
            list,
            groups,
            |placement| placement.group.into(),
            |i, &Partial { key, code, group }| {
                let parts = [
                    code as u32,
                    u32::from((code >> 32) as u16) | u32::from(group) << 16,
                    (code >> 48) as u32,
                ];
                probes.busy[i] = key as u32;
                probes.parts.iter_mut().zip(parts).for_each(|(column, part)| column[i] = part);
            },
        );
        (probes, starts)
    }

    fn make_room(&mut self, len: usize, parts: usize) {
        self.parts.resize_with(parts, Vec::new);
        for column in
            self.parts.iter_mut().chain([&mut self.busy]).filter(|column| column.len() < len + BLOCK)
        {
            column.reserve_exact(len + BLOCK - column.len());
            column.resize(len + BLOCK, 0);
        }
    }

    #[inline(always)]
    pub fn first(&self, len: usize) -> View<'_> {
        View { list: self, len: len.min(self.len) }
    }

    /// Replaces this list by the probes of `source` that avoid `diagonals`. Their diagonal masks are copied only
    /// if `is_sifted_again`.
    #[inline(always)]
    pub fn sift<S: Simd>(&mut self, simd: S, source: View, diagonals: u32, is_sifted_again: bool) {
        self.make_room(source.len, source.list.parts.len());
        self.len = 0;
        for start in (0..source.len).step_by(BLOCK) {
            let mut kept = 0;
            for (eight, shift) in
                source.list.busy[start..][..BLOCK].as_chunks().0.iter().zip((0..).step_by(16))
            {
                kept |= (u32x16::load_array_ref(simd, eight) & diagonals).simd_eq(0).to_bitmask() << shift;
            }
            kept &= u64::MAX >> BLOCK.saturating_sub(source.len - start);
            for (from, to) in source.list.parts.iter().zip(&mut self.parts) {
                compress(simd, &from[start..][..BLOCK], kept, &mut to[self.len..][..BLOCK]);
            }
            if is_sifted_again {
                compress(
                    simd,
                    &source.list.busy[start..][..BLOCK],
                    kept,
                    &mut self.busy[self.len..][..BLOCK],
                );
            }
            self.len += kept.count_ones() as usize;
        }
    }
}

/// Copies the values whose bits are set in `kept` to the front of `to`. The rest of `to` may be overwritten with junk.
#[inline(always)]
fn compress<S: Simd>(simd: S, from: &[u32], kept: u64, to: &mut [u32]) {
    for (i, sixteen) in from.as_chunks::<16>().0.iter().enumerate() {
        let before = (kept & ((1 << (16 * i)) - 1)).count_ones() as usize;
        u32x16::load_array_ref(simd, sixteen)
            .compress(mask32x16::from_bitmask(simd, kept >> (16 * i)))
            .store_slice(&mut to[before..][..16]);
    }
}

/// `len` consecutive probes, padded with junk to a multiple of eight.
#[derive(Clone, Copy)]
pub(super) struct Stretch<'p> {
    parts: [&'p [[u32; 8]]; 3],
    pub len: usize,
}

impl<'p> View<'p> {
    #[inline(always)]
    pub fn stretch(self, start: usize, most: usize) -> Stretch<'p> {
        let (parts, len) = (&self.list.parts, most.min(self.len - start));
        let part = |column: &'p Vec<u32>| &column[start..].as_chunks().0[..len.div_ceil(8)];
        Stretch { parts: [part(&parts[0]), part(&parts[1]), part(&parts[parts.len() - 1])], len }
    }
}

impl Stretch<'_> {
    /// For block number `eight` of eight probes, a function from a probe's index in the block to its code.
    #[inline(always)]
    pub fn codes(&self, eight: usize) -> impl Fn(usize) -> Code {
        let bytes = |part: usize| bytemuck::cast_ref::<_, [[u8; 4]; 8]>(&self.parts[part][eight]);
        let (a, b, c) = (bytes(0), bytes(1), bytes(2));
        let byte = |part: &[u8; 4], i: usize| part[if cfg!(target_endian = "little") { i } else { 3 - i }];
        #[inline(always)]
        move |i| {
            [
                byte(&a[i], 0),
                byte(&a[i], 1),
                byte(&a[i], 2),
                byte(&a[i], 3),
                byte(&b[i], 0),
                byte(&b[i], 1),
                byte(&c[i], 0),
                byte(&c[i], 1),
            ]
        }
    }

    #[inline(always)]
    pub fn group(&self, probe: usize) -> usize {
        (self.parts[1].as_flattened()[probe] >> 16) as usize
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::{Partial, ProbeList};
    use crate::simd::{Backend, widest};
    use crate::support::boards::Boards;

    #[test]
    fn sifting_keeps_whole_probes_in_order() {
        let mut dice = Boards::seeded(1).0;
        for (len, backend) in [0, 1, 63, 64, 65, 1000]
            .into_iter()
            .flat_map(|len| Backend::all_widths().into_iter().map(move |backend| (len, backend)))
        {
            let list: Vec<_> =
                (0..len).map(|group| Partial { key: dice.random(), code: dice.random(), group }).collect();
            let (all, mut once, mut twice) =
                (ProbeList::new(&list, 1000, 8).0, ProbeList::default(), ProbeList::default());
            widest!(backend, simd => once.sift(simd, all.first(usize::MAX), 1 << 31, true));
            widest!(backend, simd => twice.sift(simd, once.first(usize::MAX), 1, false));
            let kept = twice.first(usize::MAX).stretch(0, 1000);
            let found = (0..kept.len).map(|i| (u64::from_le_bytes(kept.codes(i / 8)(i % 8)), kept.group(i)));
            assert!(
                found.eq(list
                    .iter()
                    .filter(|probe| probe.key & (1 << 31 | 1) == 0)
                    .map(|probe| (probe.code, probe.group.into())))
            );
        }
    }
}
