//! The `grid` format: pictures of boards, parted by empty lines or lines of `#`. Row 1 is the last line.

use super::fields::space_len;
use super::record::{Flaw, Item, Items, ParseError, quoted};
use crate::board::{Board, Square};

pub(super) const MAX_SIZE: u32 = 10_000;
pub(super) const TOO_LARGE: &str = "a grid is limited to size 10,000";

/// The characters of a line with their offsets, less separators.
fn marks(line: &[u8]) -> impl Iterator<Item = (usize, u8)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        while let Some(len) =
            space_len(&line[at..]).or(matches!(line.get(at), Some(b',' | b';' | b'\t' | b'"')).then_some(1))
        {
            at += len;
        }
        let mark = (at, *line.get(at)?);
        at += 1;
        Some(mark)
    })
}

/// Whether a line is `<n> Queens Solutions`.
fn is_title(line: &[u8]) -> bool {
    let mut words = super::fields::fields(line);
    words.next().is_some_and(|size| size.integer().is_some())
        && ["Queens", "Solutions"]
            .iter()
            .all(|wanted| words.next().is_some_and(|word| word.text.eq_ignore_ascii_case(wanted.as_bytes())))
        && words.next().is_none()
}

pub(super) fn recognises(line: &[u8]) -> bool {
    is_title(line) || marks(line).all(|(_, mark)| b"Qq*.-_xX".contains(&mark))
}

/// The grid being read.
struct Open {
    first_line: u64,
    height: u32,
    board: Result<Board, ParseError>,
}

#[derive(Default)]
pub(super) struct GridReader(Option<Open>);

impl GridReader {
    pub fn push_line(&mut self, line: &[u8], number: u64, items: &mut Items) {
        if marks(line).next().is_none_or(|(_, mark)| mark == b'#') || is_title(line) {
            return self.finish(items);
        }
        let open = self.0.get_or_insert_with(|| {
            let width = marks(line).take(MAX_SIZE as usize + 1).count() as u32;
            let board = Board::new(width).ok().filter(|_| width <= MAX_SIZE);
            Open {
                first_line: number,
                height: 0,
                board: board.ok_or_else(|| Flaw::new(0, TOO_LARGE).locate(line, number)),
            }
        });
        open.height = open.height.saturating_add(1);
        if let Ok(board) = &mut open.board
            && let Err(flaw) = read_row(line, open.height, board)
        {
            open.board = Err(flaw.locate(line, number));
        }
    }

    pub fn finish(&mut self, items: &mut Items) {
        let Some(Open { first_line, height, board }) = self.0.take() else {
            return;
        };
        let item = match board {
            Ok(board) if board.size() == height => Item::Board(board),
            Ok(board) => {
                let cause =
                    format_args!("the grid is not square: it is {} wide and {height} high", board.size());
                Item::Invalid(Flaw::new(0, cause).locate(b"", first_line))
            }
            Err(error) => Item::Invalid(error),
        };
        items.push_back((first_line, item));
    }

    /// Marks the grid being read as invalid.
    pub fn fail(&mut self, error: ParseError) {
        let first_line = self.0.as_ref().map_or(error.line, |open| open.first_line);
        self.0 = Some(Open { first_line, height: 0, board: Err(error) });
    }
}

fn read_row(line: &[u8], from_top: u32, board: &mut Board) -> Result<(), Flaw> {
    let size = board.size();
    let mut width = 0;
    for (offset, mark) in marks(line) {
        width += 1;
        let square = Square::new(width, (size + 1).saturating_sub(from_top));
        // A square off the board means that the grid is not square, which is reported by its shape.
        let _ = match mark {
            b'Q' | b'q' | b'*' => board.place(square),
            b'x' | b'X' => board.block(square),
            b'.' | b'-' | b'_' => Ok(()),
            _ => {
                return Err(Flaw::new(
                    offset,
                    format_args!("expected one of Q * . - _ x, found {}", quoted(&line[offset..])),
                ));
            }
        };
    }
    if width != size {
        return Err(Flaw::new(
            0,
            format_args!("the grid is not square: this row has {width} cells, and the first has {size}"),
        ));
    }
    Ok(())
}

/// Writes a picture and the empty line that ends it.
pub(super) fn write(out: &mut Vec<u8>, board: &Board, queens: impl Iterator<Item = Square>) {
    let (size, start) = (board.size() as usize, out.len());
    out.resize(start + size * (size + 1), b'.');
    let picture = &mut out[start..];
    picture.chunks_mut(size + 1).for_each(|line| line[size] = b'\n');
    for (square, mark) in
        board.blocked().map(|square| (square, b'x')).chain(queens.map(|queen| (queen, b'Q')))
    {
        if (1..=size).contains(&(square.column as usize)) && (1..=size).contains(&(square.row as usize)) {
            picture[(size - square.row as usize) * (size + 1) + square.column as usize - 1] = mark;
        }
    }
    out.push(b'\n');
}
