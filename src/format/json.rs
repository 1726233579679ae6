//! The `json` format: an object for each board, on one line or spread over several.

use std::io::Write;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::fields::space_len;
use super::record::{Flaw, Item, Items, Word};
use super::text::MAX_LINE;
use crate::board::{Board, Placement, Square};
use crate::runtime::Effort;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Object {
    n: Option<Whole>,
    #[serde(default)]
    queens: Vec<Pair>,
    #[serde(default)]
    blocked: Vec<Pair>,
    status: Option<Status>,
    // The other keys of this program's own output.
    #[serde(default, rename = "line")]
    _line: IgnoredAny,
    count: Option<IgnoredAny>,
    /// Every explanation has it.
    complete: Option<IgnoredAny>,
    #[serde(default, rename = "error")]
    _error: IgnoredAny,
    #[serde(default, rename = "proof")]
    _proof: IgnoredAny,
    #[serde(default, rename = "core")]
    _core: IgnoredAny,
    #[serde(default, rename = "unique")]
    _unique: IgnoredAny,
    #[serde(default, rename = "viable")]
    _viable: IgnoredAny,
    #[serde(default, rename = "effort")]
    _effort: IgnoredAny,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Solved,
    Unsolvable,
    Unknown,
    Invalid,
}

#[derive(Deserialize)]
#[serde(expecting = "a [column, row] pair")]
struct Pair(Whole, Whole);

/// A size, column or row, which may be written `4.0`.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "serde_json::Number")]
struct Whole(u32);

impl TryFrom<serde_json::Number> for Whole {
    type Error = String;

    fn try_from(number: serde_json::Number) -> Result<Self, String> {
        let value = number.as_f64().unwrap_or(f64::NAN);
        if value.fract() == 0.0 && value >= 0.0 {
            Ok(Self(value as u32))
        } else {
            Err(format!("expected a whole number from 1, found {number}"))
        }
    }
}

fn read(text: &[u8], takes_answers: bool) -> Result<Item, Flaw> {
    let object: Object = serde_json::from_slice(text).map_err(|error| {
        let line_start: usize = text
            .split_inclusive(|&byte| byte == b'\n')
            .take(error.line().saturating_sub(1))
            .map(<[u8]>::len)
            .sum();
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let cause = cause
            .split_once(", expected one of `n`")
            .map_or(cause.into(), |(key, _)| format!("{key}, expected `n`, `queens` or `blocked`"));
        Flaw::new(line_start + error.column().saturating_sub(1), cause)
    })?;
    let word = match object.status {
        Some(Status::Unsolvable) => Some(Word::NoSolution),
        Some(Status::Unknown) => Some(Word::Unknown),
        Some(Status::Invalid) => Some(Word::InvalidInput),
        Some(Status::Solved) | None => None,
    };
    match word {
        Some(word) if takes_answers => return Ok(Item::Word(word)),
        // None of these has its board's givens, and it must not pass for another board.
        _ if object.count.is_some() => return Err(Flaw::new(0, "this is a count without its board")),
        _ if object.complete.is_some() && !takes_answers => {
            return Err(Flaw::new(0, "this is an explanation without its board"));
        }
        Some(_) if object.queens.is_empty() && object.blocked.is_empty() => {
            return Err(Flaw::new(0, "this is an answer without its board"));
        }
        _ => {}
    }
    let size = object.n.ok_or_else(|| Flaw::new(0, "the size `n` is missing"))?;
    let square = |&Pair(column, row): &Pair| Square::new(column.0, row.0);
    let board = Board::new(size.0).and_then(|mut board| {
        object.queens.iter().try_for_each(|pair| board.place(square(pair)))?;
        object.blocked.iter().try_for_each(|pair| board.block(square(pair)))?;
        Ok(board)
    });
    board.map(Item::Board).map_err(|error| Flaw::new(0, error))
}

/// Finds where each object ends, so that a broken one costs no other.
#[derive(Default)]
pub(super) struct JsonReader {
    pub takes_answers: bool,
    text: Vec<u8>,
    first_line: u64,
    depth: usize,
    too_long: bool,
}

impl JsonReader {
    pub fn push_line(&mut self, mut line: &[u8], number: u64, items: &mut Items) {
        // No board has an object inside it, so a line that opens one starts the next board.
        if line.trim_ascii_start().starts_with(b"{") && !self.text.trim_ascii_end().ends_with(b":") {
            self.finish(items);
        }
        loop {
            if self.depth == 0 {
                while let Some(len) =
                    space_len(line).or(matches!(line.first(), Some(b',' | b'\t')).then_some(1))
                {
                    line = &line[len..];
                }
                match line.first() {
                    None | Some(b'#') => return,
                    Some(b'{') => self.first_line = number,
                    Some(_) => {
                        return items.push_back((
                            number,
                            Item::Invalid(Flaw::new(0, "expected a JSON object").locate(line, number)),
                        ));
                    }
                }
            }
            let end = self.object_end(line);
            let (part, rest) = line.split_at(end.unwrap_or(line.len()));
            self.too_long |= self.text.len() + part.len() > MAX_LINE;
            if !self.too_long {
                self.text.extend_from_slice(part);
                self.text.push(b'\n');
            }
            if end.is_none() {
                return;
            }
            self.emit(items);
            line = rest;
        }
    }

    /// Follows the braces of a line. Returns the length up to the one that closes the object.
    fn object_end(&mut self, line: &[u8]) -> Option<usize> {
        let (mut in_string, mut escaped) = (false, false);
        let closing = line.iter().position(|&byte| {
            match byte {
                b'"' if !escaped => in_string = !in_string,
                b'{' if !in_string => self.depth += 1,
                b'}' if !in_string => self.depth -= 1,
                _ => {}
            }
            escaped = byte == b'\\' && !escaped;
            self.depth == 0
        });
        closing.map(|at| at + 1)
    }

    pub fn finish(&mut self, items: &mut Items) {
        if self.depth > 0 {
            self.emit(items);
        }
    }

    fn emit(&mut self, items: &mut Items) {
        let text = self.text.trim_ascii_end();
        let item = if self.too_long {
            Err(Flaw::new(0, "a JSON object is limited to 256 MiB"))
        } else {
            read(text, self.takes_answers)
        };
        items.push_back((
            self.first_line,
            item.unwrap_or_else(|flaw| Item::Invalid(flaw.locate(text, self.first_line))),
        ));
        self.text.clear();
        (self.depth, self.too_long) = (0, false);
    }
}

/// Writes an answer's object up to its last common key. Writing to a `Vec` cannot fail.
pub(super) fn begin(out: &mut Vec<u8>, line: u64, size: Option<u32>, status: &str) {
    let _ = match size {
        Some(size) => write!(out, r#"{{"line":{line},"n":{size},"status":"{status}""#),
        None => write!(out, r#"{{"line":{line},"n":null,"status":"{status}""#),
    };
}

pub(super) fn write_text(out: &mut Vec<u8>, key: &str, text: &str) {
    let _ = write!(out, r#","{key}":{}"#, serde_json::Value::from(text));
}

fn write_squares(out: &mut Vec<u8>, key: &str, squares: impl Iterator<Item = Square>) {
    let _ = write!(out, r#","{key}":["#);
    let mut digits = itoa::Buffer::new();
    for (i, square) in squares.enumerate() {
        out.extend_from_slice(if i == 0 { b"[" } else { b",[" });
        out.extend_from_slice(digits.format(square.column).as_bytes());
        out.push(b',');
        out.extend_from_slice(digits.format(square.row).as_bytes());
        out.push(b']');
    }
    out.push(b']');
}

pub(super) fn end(out: &mut Vec<u8>) {
    out.extend_from_slice(b"}\n");
}

/// Reopens the object that `out` ends with.
pub(super) fn add_effort(out: &mut Vec<u8>, effort: &Effort) {
    debug_assert!(out.ends_with(b"}\n"));
    out.truncate(out.len() - 2);
    let Effort { engine, nodes, work, time } = effort;
    let seconds = time.as_secs_f64();
    let _ = write!(
        out,
        r#","effort":{{"engine":"{engine}","nodes":{nodes},"work":{work},"seconds":{seconds:.9}}}"#
    );
    end(out);
}

pub(super) fn write_placement(out: &mut Vec<u8>, line: u64, placement: &Placement) {
    begin(out, line, Some(placement.size()), "solved");
    write_squares(out, "queens", placement.queens());
    end(out);
}

pub(super) fn write_board(out: &mut Vec<u8>, board: &Board) {
    let _ = write!(out, r#"{{"n":{}"#, board.size());
    write_squares(out, "queens", board.queens().into_iter());
    if board.has_blocked() {
        write_squares(out, "blocked", board.blocked());
    }
    end(out);
}
