//! The fast path of the `lines` format: numbers of one or two digits, and spaces. A vector reads 32
//! bytes at once, as if a number started at each.
//!
//! ```text
//!     text      1   1       4       1   0  \n
//!     digits    1   1   0   1   0   1   1
//!     starts    1   0   0   1   0   1   0
//!     values   11   .   .   4   .  10   .
//! ```

use fearless_simd::{prelude::*, u8x32};

use crate::board::{Board, Square};
use crate::simd::{Backend, vectorized};

/// How many bytes are looked at. A clean line is at most 31 long, which is five givens or more.
pub(crate) const WINDOW: usize = 33;

pub(crate) struct Numbers {
    /// The number that starts at each byte, and a last 0 for when the numbers have run out.
    values: [u8; 33],
    /// A bit for each byte at which a remaining number starts.
    starts: u32,
    /// Including the newline.
    pub line_len: usize,
}

impl Numbers {
    /// The numbers of the line at the start of `text`, if it is clean.
    #[inline(always)]
    pub fn read<S: Simd>(simd: S, text: &[u8; WINDOW]) -> Option<Self> {
        let bytes = u8x32::from_slice(simd, &text[..32]);
        let (first, second) = (bytes - b'0', u8x32::from_slice(simd, &text[1..]) - b'0');
        let newlines = bytes.simd_eq(b'\n').to_bitmask() as u32;
        let line = newlines.wrapping_sub(1) & !newlines;
        let digits = first.simd_le(9).to_bitmask() as u32 & line;
        let others = line & !(digits | bytes.simd_eq(b' ').to_bitmask() as u32);
        if newlines == 0 || others | (digits & digits >> 1 & digits >> 2) != 0 {
            return None;
        }
        let mut values = [0; 33];
        // No digit overflows into its neighbour, so the tens can be worked out two bytes at a time.
        let tens: u8x32<S> = ((first & 15).bitcast::<fearless_simd::u16x16<S>>() * 10).bitcast();
        second.simd_le(9).select(tens + second, first).store_slice(&mut values[..32]);
        Some(Self {
            values,
            starts: digits & !(digits << 1),
            line_len: newlines.trailing_zeros() as usize + 1,
        })
    }

    /// The next number, or 0 if there is none.
    #[inline(always)]
    pub fn take(&mut self) -> u8 {
        let value = self.values[self.starts.trailing_zeros() as usize];
        self.starts &= self.starts.wrapping_sub(1);
        value
    }

    #[inline(always)]
    pub fn left(&self) -> u32 {
        self.starts.count_ones()
    }

    /// Whether every remaining number lies in `1..=largest`.
    #[inline(always)]
    pub fn all_from_1_to<S: Simd>(&self, simd: S, largest: u8) -> bool {
        let in_range = (u8x32::from_slice(simd, &self.values[..32]) - 1).simd_lt(largest);
        self.starts & !in_range.to_bitmask() as u32 == 0
    }
}

/// Reads the line at the start of `text` if it is clean and valid, and returns its length.
#[inline(always)]
pub(in crate::format) fn read(text: &[u8; WINDOW], board: &mut Board) -> Option<usize> {
    let mut numbers = vectorized!(Backend::PORTABLE, simd => Numbers::read(simd, text))?;
    board.reset(numbers.take().into()).ok()?;
    while numbers.starts != 0 {
        board.place(Square::new(numbers.take().into(), numbers.take().into())).ok()?;
    }
    Some(numbers.line_len)
}
