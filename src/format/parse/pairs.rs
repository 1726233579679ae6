//! A placement as a column and a row for each queen, with no size.

use super::header::Role;
use super::lines;
use crate::board::{Board, INLINE_SIZE, Origin, Placement};
use crate::format::fields::{Field, fields};
use crate::format::flaw::{Flaw, quoted};
use crate::format::meter::Meter;
use crate::format::options::Options;

/// Whether a line is an even count of numbers whose columns run 1, 2, 3...
pub(in crate::format) fn is_in_order(line: &[u8], origin: Origin) -> bool {
    let in_order = |(i, field): (usize, Field)| {
        field.integer().is_some_and(|name| i % 2 == 1 || origin.line(name) as usize == i / 2 + 1)
    };
    fields(line).enumerate().all(in_order) && fields(line).count().is_multiple_of(2)
}

/// Whether a line is pairs, in any order, that put one queen in each column of a board.
pub(in crate::format) fn is_full(line: &[u8], options: &Options) -> bool {
    let mut board = Board::smallest();
    read(line, &mut Meter::untimed(options), &mut board).is_ok()
        && board.queens().iter().map(|queen| queen.column).eq(1..=board.size())
}

fn reset_for(line: &[u8], least_size: u32, board: &mut Board) -> Result<(), Flaw> {
    let pairs = fields(line).count().div_ceil(2).try_into().unwrap_or(u32::MAX);
    board.reset(least_size.max(pairs)).map_err(|error| Flaw::new(0, error))
}

/// Reads pairs in any order. There are as many as the board has columns.
pub(super) fn read(line: &[u8], meter: &mut Meter, board: &mut Board) -> Result<(), Flaw> {
    if let Some(hash) = memchr::memchr(b'#', line).filter(|&hash| line[hash..].contains(&b'\n')) {
        return Err(Flaw::new(hash, "a list over several lines cannot have a comment inside"));
    }
    reset_for(line, 0, board)?;
    lines::add_squares(fields(line), Role::Given, meter, board)?;
    let is_full = board.queens().len() == board.size() as usize;
    if is_full { Ok(()) } else { Err(Flaw::new(0, "a square is given twice, so the size is not known")) }
}

/// Reads pairs whose columns rise, onto a board that is large enough for them and has at least this size.
pub(in crate::format) fn read_in_order(
    line: &[u8],
    least_size: u32,
    meter: &mut Meter,
    board: &mut Board,
) -> Result<(), Flaw> {
    reset_for(line, least_size, board)?;
    let (origin, mut fields) = (meter.options.origin, fields(line));
    for (expected, (column, row)) in (1..).zip(std::iter::from_fn(|| Some((fields.next()?, fields.next())))) {
        meter.step()?;
        if column.line(origin)? != expected {
            let (expected, found) = (origin.name(expected), quoted(column.text));
            return Err(Flaw::new(column.offset, format_args!("expected column {expected}, found {found}")));
        }
        lines::add_pair(column, row, Role::Given, origin, board)?;
    }
    Ok(())
}

/// The fast path: the placement, if the line is just what this program writes for one of this size.
#[inline]
pub(in crate::format) fn read_clean(line: &[u8], size: usize) -> Option<Placement> {
    let (mut text, mut rows, mut at, mut differences) = ([b' '; 136], [0; INLINE_SIZE], 0, 0);
    text[..127].get_mut(..line.len())?.copy_from_slice(line);
    for (column, row) in rows.get_mut(..size)?.iter_mut().enumerate() {
        let found = u64::from_le_bytes(*text[at % 128..].first_chunk()?);
        let [tens, units, ..] = (found >> if column < 9 { 16 } else { 24 }).to_le_bytes();
        *row = if units == b' ' { tens & 15 } else { 10 + (units & 15) };
        let pair = PAIRS[column][usize::from(*row) % 32];
        // The table has the length too, but the next pair would have to wait for it.
        let len = 4 + usize::from(column >= 9) + usize::from(units != b' ');
        differences |= (found ^ pair) & ((1 << (8 * len)) - 1) | (pair >> 56) ^ len as u64;
        at += len;
    }
    // With or without a space at the end.
    (differences == 0 && (at == line.len() || at == line.len() + 1)).then(|| Placement::inline(size, rows))
}

/// For each column and row, the text `column row ` in the low bytes and its length in the top one.
/// Row 0, which stands for no queen, has no text.
pub(in crate::format) static PAIRS: [[u64; 32]; INLINE_SIZE] = {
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
