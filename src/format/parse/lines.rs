//! The `lines` format: the size, then the column and row of each given, or its square in algebraic notation.

use super::header::Role;
use crate::board::{Board, Origin, Square};
use crate::format::fields::{Field, fields};
use crate::format::flaw::{Flaw, Symptom, quoted};
use crate::format::meter::Meter;
use crate::format::options::Options;

/// Reads a line that has content, in any spelling.
pub(super) fn read(line: &[u8], meter: &mut Meter, board: &mut Board) -> Result<(), Flaw> {
    if is_sizeless(line, meter.options) {
        let size = fields(line).count().try_into().unwrap_or(u32::MAX);
        let is_full = meter.options.takes_answers()
            && board.reset(size).is_ok()
            && add_squares(fields(line), Role::Given, meter, board).is_ok()
            && board.queens().len() == size as usize;
        return if is_full {
            Ok(())
        } else {
            Err(Flaw::new(0, "the size is missing; it goes first, as in `8 d4 f3`"))
        };
    }
    let mut fields = fields(line);
    let size = fields.next().ok_or_else(|| Flaw::new(0, "the size is missing"))?;
    board.reset(size.size()?).map_err(|error| Flaw::new(size.offset, error))?;
    add_squares(fields, Role::Given, meter, board)
}

/// Adds a list of squares: all in algebraic notation, or all as a column and a row.
pub(super) fn add_squares<'l>(
    mut fields: impl Iterator<Item = Field<'l>> + Clone,
    role: Role,
    meter: &mut Meter,
    board: &mut Board,
) -> Result<(), Flaw> {
    let is_algebraic = fields.clone().next().is_some_and(|first| first.chess_square().is_some());
    while let Some(field) = fields.next() {
        meter.step()?;
        if !is_algebraic {
            add_pair(field, fields.next(), role, meter.options.origin, board)?;
            continue;
        }
        let refusal = |cause: &str| Flaw::new(field.offset, format_args!("{} {cause}", quoted(field.text)));
        let square = field.chess_square().ok_or_else(|| refusal("is no square, such as `d4`"))?;
        if !add(square, role, board) {
            return Err(refusal(&format!("is off the board, which has size {}", board.size())));
        }
    }
    Ok(())
}

#[inline]
pub(super) fn add_pair(
    column: Field,
    row: Option<Field>,
    role: Role,
    origin: Origin,
    board: &mut Board,
) -> Result<(), Flaw> {
    let number = column.line(origin)?;
    let row = row
        .ok_or_else(|| Flaw::new(column.offset, format_args!("column {} has no row", quoted(column.text))))?;
    if add(Square::new(number, row.line(origin)?), role, board) {
        return Ok(());
    }
    let (name, field) = if (1..=board.size()).contains(&number) { ("row", row) } else { ("column", column) };
    Err(off_board(name, field, origin, board.size())
        .with((field.integer() == Some(0)).then_some(Symptom::Zero)))
}

/// False if the square is off the board.
#[inline]
fn add(square: Square, role: Role, board: &mut Board) -> bool {
    if role == Role::Given { board.place(square) } else { board.block(square) }.is_ok()
}

pub(super) fn off_board(name: &str, field: Field, origin: Origin, size: u32) -> Flaw {
    let (text, first, last) = (quoted(field.text), origin.name(1), origin.name(size));
    Flaw::new(field.offset, format_args!("{name} {text} is off the board, which runs from {first} to {last}"))
}

/// Whether a line is only squares in algebraic notation. `Q1` or `x1 y1` is more likely a heading.
pub(in crate::format) fn is_sizeless(line: &[u8], options: &Options) -> bool {
    let mut squares = fields(line).map(|field| field.chess_square());
    let Some(Some(first)) = squares.next() else {
        return false;
    };
    let is_alone = squares.clone().next().is_none();
    squares.all(|square| square.is_some())
        && if is_alone { first == Square::new(1, 1) && options.takes_answers() } else { first.column <= 20 }
}

/// Whether a line is a valid board.
pub(in crate::format) fn is_board(line: &[u8], options: &Options) -> bool {
    read(line, &mut Meter::untimed(options), &mut Board::smallest()).is_ok()
}
