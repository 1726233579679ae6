//! The `answers` format: a column and row for each queen, columns rising, or an answer word.

use super::fields::{Field, fields};
use super::lines;
use super::meter::Meter;
use super::record::{Flaw, Word, quoted};
use crate::board::{Board, INLINE_SIZE, Origin, Placement};

/// The answer word on this line, in any letter case. `no_solution` is one more way to say that.
pub(super) fn word(line: &[u8], no_solution: &str) -> Option<Word> {
    let says = |phrase: &str| {
        let (mut found, mut wanted) = (fields(line), fields(phrase.as_bytes()));
        wanted.all(|wanted| found.next().is_some_and(|found| found.text.eq_ignore_ascii_case(wanted.text)))
            && found.next().is_none()
    };
    let standard =
        [Word::NoSolution, Word::Unknown, Word::InvalidInput].into_iter().find(|word| says(word.as_str()));
    standard.or_else(|| says(no_solution).then_some(Word::NoSolution))
}

/// Whether a line is an even count of numbers whose columns run 1, 2, 3...
pub(super) fn is_placement(line: &[u8], origin: Origin) -> bool {
    let in_order = |(i, field): (usize, Field)| {
        field.integer().is_some_and(|name| i % 2 == 1 || origin.line(name) as usize == i / 2 + 1)
    };
    fields(line).enumerate().all(in_order) && fields(line).count().is_multiple_of(2)
}

/// Reads a line that has content and is no word.
pub(super) fn read(line: &[u8], origin: Origin, meter: &mut Meter, board: &mut Board) -> Result<(), Flaw> {
    let size = fields(line).count().div_ceil(2);
    board.reset(size.try_into().unwrap_or(u32::MAX)).map_err(|error| Flaw::new(0, error))?;
    let mut fields = fields(line);
    for (expected, (column, row)) in (1..).zip(std::iter::from_fn(|| Some((fields.next()?, fields.next())))) {
        meter.step()?;
        if column.line(origin)? != expected {
            let (expected, found) = (origin.name(expected), quoted(column.text));
            return Err(Flaw::new(column.offset, format_args!("expected column {expected}, found {found}")));
        }
        lines::place(column, row, origin, board)?;
    }
    Ok(())
}

/// The fast path: the placement, if the line is just what [`write_pairs`] writes for one of this size.
#[inline]
pub(super) fn read_clean(line: &[u8], size: usize) -> Option<Placement> {
    let (mut text, mut rows, mut at, mut differences) = ([b' '; 136], [0; INLINE_SIZE], 0, 0);
    text[..127].get_mut(..line.len())?.copy_from_slice(line);
    for (column, row) in rows.get_mut(..size)?.iter_mut().enumerate() {
        let found = u64::from_le_bytes(*text[at % 128..].first_chunk()?);
        let [tens, units, ..] = (found >> if column < 9 { 16 } else { 24 }).to_le_bytes();
        *row = if units == b' ' { tens & 15 } else { 10 + (units & 15) };
        let pair = PAIRS[column][usize::from(*row) % 32];
        let len = (pair >> 56) as usize;
        differences |= (found ^ pair) & ((1 << (8 * len % 64)) - 1) | u64::from(len == 0);
        at += len;
    }
    // With or without a space at the end.
    (differences == 0 && (at == line.len() || at == line.len() + 1)).then(|| Placement::inline(size, rows))
}

/// For each column and row, the text `column row ` in the low bytes and its length in the top one.
/// Row 0, which stands for no queen, has no text.
static PAIRS: [[u64; 32]; INLINE_SIZE] = {
    const fn spaced(number: u64) -> (u64, u64) {
        let units = 0x2030 | (number % 10);
        if number < 10 { (units, 2) } else { (units << 8 | 0x30 | (number / 10), 3) }
    }
    let mut pairs = [[0; 32]; INLINE_SIZE];
    let mut i = 0;
    while i < INLINE_SIZE * INLINE_SIZE {
        let (column, row) = (i / INLINE_SIZE, i % INLINE_SIZE + 1);
        let ((first, first_len), (second, second_len)) = (spaced(column as u64 + 1), spaced(row as u64));
        pairs[column][row] = first | second << (8 * first_len) | (first_len + second_len) << 56;
        i += 1;
    }
    pairs
};

#[inline(always)]
pub(super) fn write_pairs(out: &mut Vec<u8>, placement: &Placement, origin: Origin) {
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
pub(super) fn write_numbers(out: &mut Vec<u8>, numbers: impl Iterator<Item = u32>) {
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
