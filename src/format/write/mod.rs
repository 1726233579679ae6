//! Records and answers as text.

pub(crate) mod json;
mod notation;
pub(super) mod numbers;

use std::fmt::Display;

pub use notation::Notation;

use super::batch::Record;
use super::fields::Word;
use super::parse::marks::{MAX_SIZE, TOO_LARGE};
use crate::board::{Answer, Board, Origin, Placement, Square};

/// An output format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    /// `1 2 2 4 3 1 4 3`: the column and row of each queen.
    #[default]
    Pairs,
    /// `2 4 1 3`: the rows alone.
    Rows,
    /// A picture in `Q`, `.` and `x`, and an empty line.
    Grid,
    /// One object to a line.
    Json,
}

impl Style {
    /// The largest board that this style is meant for, and that a reader takes back.
    #[inline]
    pub fn max_size(self) -> u32 {
        if self == Self::Grid { MAX_SIZE } else { Board::MAX_SIZE }
    }

    /// Fails, with the reason, if a board of this size cannot be written in this style.
    #[inline]
    pub(crate) fn check_size(self, size: u32) -> Result<(), &'static str> {
        if size > self.max_size() { Err(TOO_LARGE) } else { Ok(()) }
    }
}

/// Appends answers to a buffer, whole lines at a time.
///
/// `line` is always the board's line in the input, which [`Style::Json`] records. A board past
/// [`Style::max_size`] is written as `Invalid Input`.
#[derive(Clone, Debug)]
pub struct Writer {
    style: Style,
    no_solution: String,
    origin: Origin,
}

impl Writer {
    /// A writer in this style.
    pub fn new(style: Style) -> Self {
        Self { style, no_solution: Word::NoSolution.as_str().to_owned(), origin: Origin::One }
    }

    /// Writes `text` in place of `No Solution`.
    #[must_use]
    pub fn with_no_solution(mut self, text: &str) -> Self {
        text.clone_into(&mut self.no_solution);
        self
    }

    /// Numbers columns and rows from 0.
    #[must_use]
    pub fn with_zero_based(self, zero_based: bool) -> Self {
        Self { origin: Origin::new(zero_based), ..self }
    }

    /// Writes the answer to a board.
    #[inline(always)]
    pub fn answer(&self, out: &mut Vec<u8>, line: u64, board: &Board, answer: &Answer) {
        match answer {
            Answer::Solved(placement) => self.placement(out, line, board, placement),
            Answer::NoSolution => self.word(out, line, Some(board.size()), "unsolvable", &self.no_solution),
            Answer::Unknown => self.word(out, line, Some(board.size()), "unknown", Word::Unknown.as_str()),
        }
    }

    /// Writes one completion of a board.
    #[inline(always)]
    pub fn placement(&self, out: &mut Vec<u8>, line: u64, board: &Board, placement: &Placement) {
        match self.style {
            Style::Pairs => numbers::write_pairs(out, placement, self.origin),
            Style::Rows => numbers::write_numbers(out, placement.rows().map(|row| self.origin.name(row))),
            Style::Grid => self.grid(out, board, placement.queens()),
            Style::Json => json::write_placement(out, line, placement, self.origin),
        }
    }

    /// Writes a board's number of completions.
    pub fn count(&self, out: &mut Vec<u8>, line: u64, board: &Board, count: u128) {
        let mut digits = itoa::Buffer::new();
        if self.style == Style::Json {
            json::begin(out, line, Some(board.size()), if count == 0 { "unsolvable" } else { "solved" });
            json::write_text(out, "count", digits.format(count));
            json::end(out);
        } else {
            out.extend_from_slice(digits.format(count).as_bytes());
            out.push(b'\n');
        }
    }

    /// Writes the answer to something that is not a board.
    pub fn invalid(&self, out: &mut Vec<u8>, line: u64, cause: &str) {
        self.word(out, line, None, "invalid", Word::InvalidInput.as_str());
        self.add_key(out, "error", serde_json::Value::from(cause));
    }

    /// Writes a board itself, to be read back: as a grid, as JSON, or else as a line of the `lines`
    /// format. That has no blocked squares, so a board with some is written as JSON instead.
    pub fn board(&self, out: &mut Vec<u8>, board: &Board) {
        let queens = board.queens().into_iter();
        if self.style == Style::Grid {
            self.grid(out, board, queens);
        } else if self.style == Style::Json || board.has_blocked() {
            json::write_board(out, board, self.origin);
        } else {
            let lines = queens.flat_map(|queen| [queen.column, queen.row].map(|line| self.origin.name(line)));
            numbers::write_numbers(out, [board.size()].into_iter().chain(lines));
        }
    }

    /// Writes a board as JSON, with its `solution` and its [`difficulty`](Board::difficulty), either of which may be null.
    pub fn puzzle(
        &self,
        out: &mut Vec<u8>,
        board: &Board,
        solution: Option<&Placement>,
        difficulty: Option<u64>,
    ) {
        json::write_board(out, board, self.origin);
        json::extend(out, |out| {
            match solution {
                Some(solution) => json::write_squares(out, "solution", solution.queens(), self.origin),
                None => json::write_key(out, "solution", "null"),
            }
            json::write_key(out, "difficulty", serde_json::Value::from(difficulty));
        });
    }

    /// Adds a [record's id](Record::id) to the answer just written, if it has one and the style has room.
    #[inline]
    pub fn id(&self, out: &mut Vec<u8>, record: &Record) {
        if let (Some(id), Style::Json) = (record.id(), self.style) {
            json::extend(out, |out| [r#","id":"#, id].iter().for_each(|text| out.extend(text.as_bytes())));
        }
    }

    /// Writes the answer to a board that there was no time or memory to read.
    pub(crate) fn unread(&self, out: &mut Vec<u8>, line: u64) {
        self.word(out, line, None, "unknown", Word::Unknown.as_str());
    }

    /// At least the length of a placement of this size.
    pub(crate) fn most_bytes(&self, size: u32) -> usize {
        let (size, number) = (size as usize, size.ilog10() as usize + 2);
        100 + size
            * match self.style {
                Style::Pairs => 2 * number,
                Style::Rows => number,
                Style::Grid => size + 1,
                Style::Json => 2 * number + 2,
            }
    }

    pub(crate) fn origin(&self) -> Origin {
        self.origin
    }

    /// This writer, in another style.
    pub(crate) fn in_style(&self, style: Style) -> Self {
        Self { style, ..self.clone() }
    }

    /// Adds a key to the answer just written, if the style has room for it. `value` is JSON.
    pub(crate) fn add_key(&self, out: &mut Vec<u8>, key: &str, value: impl Display) {
        if self.style == Style::Json {
            json::extend(out, |out| json::write_key(out, key, value));
        }
    }

    pub(crate) fn style(&self) -> Style {
        self.style
    }

    pub(crate) fn no_solution(&self) -> &str {
        &self.no_solution
    }

    /// Whether an answer is one line that does not depend on its board or its place in the input.
    pub(crate) fn is_one_fixed_line(&self) -> bool {
        matches!(self.style, Style::Pairs | Style::Rows)
    }

    #[inline(never)]
    fn word(&self, out: &mut Vec<u8>, line: u64, size: Option<u32>, status: &str, text: &str) {
        if self.style == Style::Json {
            json::begin(out, line, size, status);
            json::end(out);
        } else {
            self.text(out, text);
        }
    }

    fn grid(&self, out: &mut Vec<u8>, board: &Board, queens: impl Iterator<Item = Square>) {
        match self.style.check_size(board.size()) {
            Ok(()) => write_grid(out, board, queens),
            Err(_) => self.text(out, Word::InvalidInput.as_str()),
        }
    }

    fn text(&self, out: &mut Vec<u8>, text: &str) {
        out.extend_from_slice(text.as_bytes());
        out.extend_from_slice(if self.style == Style::Grid { b"\n\n" } else { b"\n" });
    }
}

/// Writes a picture and the empty line that ends it.
fn write_grid(out: &mut Vec<u8>, board: &Board, queens: impl Iterator<Item = Square>) {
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
