//! Lines of numbers, written quickly.

use crate::board::{INLINE_SIZE, Origin, Placement};
use crate::format::parse::pairs::PAIRS;

#[inline(always)]
pub(in crate::format) fn write_pairs(out: &mut Vec<u8>, placement: &Placement, origin: Origin) {
    let (Some((size @ 1.., rows)), Origin::One) = (placement.as_inline(), origin) else {
        return write_numbers(
            out,
            placement.queens().flat_map(|queen| [queen.column, queen.row].map(|line| origin.name(line))),
        );
    };
    let start = out.len();
    out.extend_from_slice(&[0; 136]);
    let text = &mut out[start..][..136];
    let mut len = 0;
    // Fixed counts: a loop that ended at the size would be mispredicted in a batch of mixed sizes.
    for column in 0..INLINE_SIZE {
        if column == 11 && size <= 11 {
            break;
        }
        let pair = PAIRS[column][usize::from(rows[column]) % 32];
        text[len % 128..][..8].copy_from_slice(&pair.to_le_bytes());
        len += (pair >> 56) as usize;
    }
    out.truncate(start + len);
    if let Some(last) = out[start..].last_mut() {
        *last = b'\n';
    }
}

/// Writes a line of numbers.
#[inline(never)]
pub(in crate::format) fn write_numbers(out: &mut Vec<u8>, numbers: impl Iterator<Item = u32>) {
    let start = out.len();
    numbers.for_each(|number| write_spaced(out, number));
    out.truncate(out.len().saturating_sub(1).max(start));
    out.push(b'\n');
}

/// Writes a number and a space. Up to seven digits are worked out side by side in one word, which
/// measures faster than `itoa` and its copy of varying length.
#[inline(always)]
fn write_spaced(out: &mut Vec<u8>, number: u32) {
    if !(1..10_000_000).contains(&number) {
        return out.extend(format!("{number} ").bytes());
    }
    let halves = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    let hundreds = (halves * 10_486) >> 20 & 0x7f_0000_007f;
    let quarters = hundreds | (halves - 100 * hundreds) << 16;
    let tens = (quarters * 103) >> 10 & 0x000f_000f_000f_000f;
    let digits = tens | (quarters - 10 * tens) << 8;
    let leading_zeros = digits.trailing_zeros() as usize / 8;
    let text = ((digits | 0x3030_3030_3030_3030) >> 8 | u64::from(b' ') << 56) >> (8 * (leading_zeros - 1));
    out.extend_from_slice(&text.to_le_bytes());
    out.truncate(out.len() + 1 - leading_zeros);
}
