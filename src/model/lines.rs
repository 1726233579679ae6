//! A bit set of lines of one direction. It is read 64 bits at a time on every target, and bitvec has no 64-bit
//! words on 32-bit targets.

use std::ops::Range;

use crate::board::set_bits;

#[derive(Clone)]
pub(super) struct LineSet(Vec<u64>);

impl LineSet {
    pub fn new(len: usize) -> Self {
        Self(vec![0; len.div_ceil(64)])
    }

    #[inline]
    pub fn contains(&self, line: usize) -> bool {
        self.0[line / 64] >> (line % 64) & 1 != 0
    }

    #[inline]
    pub fn insert(&mut self, line: usize) {
        self.0[line / 64] |= 1 << (line % 64);
    }

    #[inline]
    pub fn remove(&mut self, line: usize) {
        self.0[line / 64] &= !(1 << (line % 64));
    }

    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.0
    }

    /// A bit for each of the 64 lines from `first`, which may lie before line 0.
    #[inline]
    pub fn window(&self, first: isize) -> u64 {
        let word = |index: isize| u128::from(self.0.get(index as usize).copied().unwrap_or(0));
        ((word((first >> 6) + 1) << 64 | word(first >> 6)) >> (first & 63)) as u64
    }

    /// The lines of a range that are not in the set.
    pub fn absent(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let (firsts, end) = (range.clone().step_by(64), range.end);
        let lines =
            firsts.flat_map(|first| set_bits(!self.window(first as isize)).map(move |bit| first + bit));
        lines.take_while(move |&line| line < end)
    }

    /// The first and the last line below `len` that is not in the set. There must be one.
    pub fn span_of_absent(&self, len: usize) -> (i32, i32) {
        let last =
            (0..len).step_by(64).rev().find_map(|first| self.absent(first..len.min(first + 64)).last());
        let (first, last) = self.absent(0..len).next().zip(last).expect("the board is not full");
        (first as i32, last as i32)
    }
}
