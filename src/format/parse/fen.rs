//! The `fen` format, as in chess: the rows from the top, separated by `/`, with a number for each run of empty
//! squares. `4/4/Q3/4` has a queen at (1, 2).

use crate::board::{Board, Square};
use crate::format::fields::fields;
use crate::format::flaw::{Flaw, quoted};
use crate::format::meter::Meter;

/// Whether a line starts with a position, even one with other pieces or a wrong count. A date is none.
pub(in crate::format) fn recognises(line: &[u8]) -> bool {
    let position = fields(line).next().map_or(&[][..], |field| field.text);
    let rows = || position.split(|&byte| byte == b'/');
    position.iter().all(|mark| b"/0123456789KQRBNPkqrbnp".contains(mark))
        && rows().all(|row| !row.is_empty())
        && match rows().count() {
            1 => false,
            size @ (2 | 3) => {
                rows().all(|row| row.len() <= size && row.iter().all(|mark| b"123Qq".contains(mark)))
            }
            _ => true,
        }
}

/// Reads a line that has content. What follows the position, such as whose move it is, means nothing here.
pub(in crate::format) fn read(line: &[u8], meter: &mut Meter, board: &mut Board) -> Result<(), Flaw> {
    let mut words = fields(line);
    let (mut offset, position) = words.next().map_or((0, &[][..]), |field| (field.offset, field.text));
    if let Some(word) = words.next().filter(|word| !matches!(word.text, b"w" | b"b")) {
        return Err(Flaw::new(
            word.offset,
            format_args!("expected `w`, `b` or nothing, found {}", quoted(word.text)),
        ));
    }
    let rows = || position.split(|&byte| byte == b'/');
    let size = rows().count().try_into().unwrap_or(u32::MAX);
    board.reset(size).map_err(|error| Flaw::new(offset, error))?;
    for (text, row) in rows().zip((1..=size).rev()) {
        meter.step()?;
        let (start, mut width) = (offset, 0u32);
        for piece in text.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()) {
            let run = str::from_utf8(piece).ok().and_then(|digits| digits.parse().ok());
            width = width.saturating_add(run.unwrap_or(1));
            match piece {
                // A queen off the board makes its row too wide, which is reported as that.
                b"Q" | b"q" => drop(board.place(Square::new(width, row))),
                _ if run.is_some() => {}
                _ => {
                    return Err(Flaw::new(
                        offset,
                        format_args!("expected a queen or a number, found {}", quoted(piece)),
                    ));
                }
            }
            offset += piece.len();
        }
        if width != size {
            return Err(Flaw::new(
                start,
                format_args!("this row has {width} squares, and the board has {size} rows"),
            ));
        }
        offset += 1;
    }
    Ok(())
}
