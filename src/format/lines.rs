//! The `lines` format: the size, then the column and row of each given, or its square as in chess.

use super::dialect::Dialect;
use super::fields::{Field, fields, has_two_numbers};
use super::meter::Meter;
use super::record::{Flaw, quoted};
use crate::board::{Board, Origin, Square};

/// Reads a line that has content, in any spelling.
pub(super) fn read(line: &[u8], dialect: &Dialect, meter: &mut Meter, board: &mut Board) -> Result<(), Flaw> {
    if is_sizeless(line, dialect) {
        return read_sizeless(line, dialect, board);
    }
    let (origin, mut fields) = (dialect.origin, fields(line));
    let size = fields.next().ok_or_else(|| Flaw::new(0, "the size is missing"))?;
    board.reset(size.size()?).map_err(|error| Flaw::new(size.offset, error))?;
    if fields.clone().next().is_some_and(|first| first.chess_square().is_some()) {
        return fields.try_for_each(|field| place_chess_square(field, board));
    }
    while let Some(column) = fields.next() {
        meter.step()?;
        place(column, fields.next(), origin, board)?;
    }
    Ok(())
}

#[inline]
pub(super) fn place(
    column: Field,
    row: Option<Field>,
    origin: Origin,
    board: &mut Board,
) -> Result<(), Flaw> {
    let number = column.line(origin)?;
    let row = row
        .ok_or_else(|| Flaw::new(column.offset, format_args!("column {} has no row", quoted(column.text))))?;
    board.place(Square::new(number, row.line(origin)?)).map_err(|_| {
        let (name, field) =
            if (1..=board.size()).contains(&number) { ("row", row) } else { ("column", column) };
        off_board(name, field, origin, board.size())
    })
}

fn place_chess_square(field: Field, board: &mut Board) -> Result<(), Flaw> {
    let refusal = |cause: &str| Flaw::new(field.offset, format_args!("{} {cause}", quoted(field.text)));
    let square = field.chess_square().ok_or_else(|| refusal("is no square, such as `d4`"))?;
    board.place(square).map_err(|_| refusal(&format!("is off the board, which has size {}", board.size())))
}

/// Whether a line is squares of chess alone. `Q1` or `x1 y1` is more likely a heading.
pub(super) fn is_sizeless(line: &[u8], dialect: &Dialect) -> bool {
    let mut squares = fields(line).map(|field| field.chess_square());
    let Some(Some(first)) = squares.next() else {
        return false;
    };
    let is_alone = squares.clone().next().is_none();
    squares.all(|square| square.is_some())
        && if is_alone { first == Square::new(1, 1) && dialect.takes_answers() } else { first.column <= 20 }
}

fn read_sizeless(line: &[u8], dialect: &Dialect, board: &mut Board) -> Result<(), Flaw> {
    let size = fields(line).count().try_into().unwrap_or(u32::MAX);
    let is_full = dialect.takes_answers()
        && board.reset(size).is_ok()
        && fields(line).all(|field| place_chess_square(field, board).is_ok())
        && board.queens().len() == size as usize;
    if is_full { Ok(()) } else { Err(Flaw::new(0, "the size is missing; it goes first, as in `8 d4 f3`")) }
}

pub(super) fn off_board(name: &str, field: Field, origin: Origin, size: u32) -> Flaw {
    let (text, first, last) = (quoted(field.text), origin.name(1), origin.name(size));
    Flaw::new(field.offset, format_args!("{name} {text} is off the board, which runs from {first} to {last}"))
}

/// Whether a line with content is words rather than a board, even a mistyped one.
pub(super) fn is_heading(line: &[u8], dialect: &Dialect) -> bool {
    !fields(line).next().is_some_and(|first| first.begins_as_a_number())
        && !has_two_numbers(line)
        && !is_sizeless(line, dialect)
        && super::answers::word(line, "No Solution").is_none()
}
