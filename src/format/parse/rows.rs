//! The `rows` format: the row of each column's queen, as in `2 4 1 3`, `[2, 0, 0, 0]` or `2...`.

use super::lines::off_board;
use crate::board::{Board, Origin, Square};
use crate::format::fields::{Field, fields};
use crate::format::flaw::{Flaw, Symptom};
use crate::format::meter::Meter;

/// One digit can name each row up to this size.
const LARGEST_UNSPACED: usize = 9;
/// Fewer numbers than this are a permutation too often by chance.
const SHORTEST_TO_RECOGNISE: usize = 4;

/// The fields of a line, or the characters of its one short field.
pub(in crate::format) fn entries(line: &[u8]) -> impl Iterator<Item = Field<'_>> + Clone {
    let is_unspaced = |only: &Field| {
        only.text.len() <= LARGEST_UNSPACED
            && only.text.iter().all(|mark| b"0123456789._".contains(mark))
            && fields(line).nth(1).is_none()
    };
    let unspaced = fields(line).next().filter(is_unspaced);
    let spaced = fields(if unspaced.is_some() { &[] } else { line });
    unspaced.into_iter().flat_map(Field::characters).chain(spaced)
}

/// Whether a line is a permutation of the numbers from 0 or from 1, and which.
pub(in crate::format) fn permutation(line: &[u8]) -> Option<Origin> {
    let (mut seen, mut count, mut largest) = (vec![0u8; line.len() / 8 + 1], 0, 0);
    for field in entries(line) {
        let number = usize::try_from(field.integer()?).ok()?;
        let (byte, bit) = (seen.get_mut(number / 8)?, 1 << (number % 8));
        (*byte & bit == 0).then(|| *byte |= bit)?;
        (count, largest) = (count + 1, number.max(largest));
    }
    let origin = Origin::new(seen[0] & 1 != 0);
    (count >= SHORTEST_TO_RECOGNISE && origin.line(largest as i64) as usize == count).then_some(origin)
}

/// Whether a line could be a list of rows with an empty column.
pub(in crate::format) fn is_partial(line: &[u8]) -> bool {
    let size = fields(line).count() as i64;
    let fits = |field: Field| field.integer().is_some_and(|row| (-1..=size).contains(&row));
    size >= SHORTEST_TO_RECOGNISE as i64
        && entries(line).all(|field| is_empty(field, Origin::One) || fits(field))
        && entries(line).any(|field| is_empty(field, Origin::One) || is_empty(field, Origin::Zero))
}

pub(in crate::format) fn is_empty(field: Field, origin: Origin) -> bool {
    matches!(field.text, b"." | b"_" | b"None" | b"null")
        || field.integer() == Some(i64::from(origin.name(1)) - 1)
}

/// Reads a line that has content.
pub(in crate::format) fn read(
    line: &[u8],
    origin: Origin,
    meter: &mut Meter,
    board: &mut Board,
) -> Result<(), Flaw> {
    if line.trim_ascii_start().starts_with(b",") || line.trim_ascii_start().starts_with(b";") {
        return Err(Flaw::new(0, "the first cell is empty; an empty column is written `.`"));
    }
    let size = entries(line).count().try_into().unwrap_or(u32::MAX);
    board.reset(size).map_err(|error| Flaw::new(0, error))?;
    for (column, row) in (1..).zip(entries(line)) {
        meter.step()?;
        row.require_no_gap()?;
        if !is_empty(row, origin) && board.place(Square::new(column, row.line(origin)?)).is_err() {
            let symptom = (row.integer() == Some(-1)).then_some(Symptom::Zero);
            return Err(off_board("row", row, origin, size).with(symptom));
        }
    }
    Ok(())
}
