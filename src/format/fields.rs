//! Splits a line into fields, however a person or a spreadsheet separated them.

use super::flaw::{Flaw, quoted};
use crate::board::{Origin, Square};

#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub offset: usize,
    pub text: &'a [u8],
    /// An empty cell stands between this field and the one before.
    after_gap: bool,
}

/// The length of the space at the start of `text`, if there is one. A tab is none.
pub(super) fn space_len(text: &[u8]) -> Option<usize> {
    match text {
        // 0x1a ends old DOS files, and a lone 0xa0 is the no-break space of Windows-1252.
        [b' ' | 0x0b | 0x0c | 0x1a | 0xa0, ..] => Some(1),
        [0xc2, 0xa0, ..] => Some(2),
        // Typographic and ideographic spaces, and a byte-order mark where files were joined.
        [0xe2, 0x80, 0x80..=0x8b | 0xaf, ..] | [0xe3, 0x80, 0x80, ..] | [0xef, 0xbb, 0xbf, ..] => Some(3),
        _ => None,
    }
}

#[inline(always)]
fn padding_len(text: &[u8]) -> Option<usize> {
    match text {
        [b'"' | b'\'' | b'(' | b')' | b'[' | b']' | b',' | b';' | b'\t' | b'\n', ..] => Some(1),
        // Curly quotes.
        [0xe2, 0x80, 0x98..=0x9e, ..] => Some(3),
        _ => space_len(text),
    }
}

/// Whether the `#` at this offset starts a comment. One that fills a cell does not, or it would hide the rest of the
/// line: spreadsheets write `#NULL!`, and `####` for a number that does not fit.
#[cold]
fn starts_comment(line: &[u8], at: usize) -> bool {
    let (before, rest) = (&line[..at], &line[at + 1..]);
    let name =
        rest.iter().take(16).take_while(|byte| matches!(byte, b'A'..=b'Z' | b'/' | b'0' | b'_')).count();
    let is_error = name > 2 && matches!(rest.get(name), Some(b'!' | b'?')) || rest.starts_with(b"N/A");
    let hashes = rest.iter().take(64).take_while(|&&byte| byte == b'#').count();
    let fills_cell =
        matches!(rest[hashes..], [b',' | b';', ..]) || hashes > 1 && rest[hashes..].starts_with(b"\t");
    let follows_separator =
        before.iter().rfind(|byte| !b" \"".contains(byte)).is_some_and(|last| b",;\t".contains(last));
    let is_set_off = matches!(before, [.., b' ' | b'\t']) && rest.starts_with(b" ");
    let is_indented = before.iter().all(u8::is_ascii_whitespace);
    let is_words = matches!(rest, [b' ' | b'a'..=b'z', _, ..])
        && !rest.iter().any(u8::is_ascii_digit)
        && !before.ends_with(b"\"");
    !is_error && !fills_cell && (!follows_separator || is_set_off || is_indented || is_words)
}

/// Whether a line opens or closes a block of code in Markdown.
pub(super) fn is_fence(line: &[u8]) -> bool {
    let name = |rest: &[u8]| rest.trim_ascii().iter().all(u8::is_ascii_alphabetic);
    let line = line.trim_ascii_start();
    [b'`', b'~'].iter().any(|mark| {
        let marks = line.iter().take_while(|&byte| byte == mark).count();
        marks >= 3 && name(&line[marks..])
    })
}

/// Whether a line has no field, or is a fence.
#[inline]
pub(super) fn is_empty(line: &[u8]) -> bool {
    !line.first().is_some_and(u8::is_ascii_alphanumeric) && (fields(line).next().is_none() || is_fence(line))
}

/// Whether two numbers stand side by side, as they do in any board with a queen.
pub(super) fn has_two_numbers(line: &[u8]) -> bool {
    let numbers = || fields(line).map(|field| field.integer().is_some());
    numbers().zip(numbers().skip(1)).any(|(a, b)| a && b)
}

/// The fields of a line, up to any `#` comment.
pub(super) fn fields(line: &[u8]) -> impl Iterator<Item = Field<'_>> + Clone {
    split(line, true)
}

/// A line from its second field on.
pub(super) fn after_first_field(line: &[u8]) -> &[u8] {
    fields(line).nth(1).map_or(&[], |second| &line[second.offset..])
}

/// Where a bracket that is open at the start of `text` is closed.
pub(super) fn closing(text: &[u8], [open, close]: [u8; 2]) -> Option<usize> {
    let mut depth = 1;
    text.iter().position(|&byte| {
        depth += i32::from(byte == open) - i32::from(byte == close);
        depth == 0
    })
}

/// The fields of a table's cell, which has no comments.
pub(super) fn fields_of_cell(cell: &[u8]) -> impl Iterator<Item = Field<'_>> + Clone {
    split(cell, false)
}

fn split(line: &[u8], mut has_comments: bool) -> impl Iterator<Item = Field<'_>> + Clone {
    let mut at = 0;
    std::iter::from_fn(move || {
        // Most fields are one separator and some digits, before another separator.
        let separates = |byte: &u8| matches!(byte, b' ' | b',' | b';' | b'\t');
        let start = at + usize::from(line.get(at).is_some_and(separates));
        let rest = &line[start..];
        if let len @ 1.. = rest.iter().take_while(|byte| byte.is_ascii_digit()).count()
            && rest.get(len).is_none_or(separates)
        {
            at = start + len;
            return Some(Field { offset: start, text: &rest[..len], after_gap: false });
        }
        let (first, mut commas, mut tabs) = (at == 0, 0, 0);
        while let Some(len) = padding_len(&line[at..]) {
            commas += usize::from(matches!(line[at], b',' | b';'));
            tabs += usize::from(line[at] == b'\t');
            at += len;
        }
        let offset = at;
        while line.get(at).is_some_and(|&byte| byte.is_ascii_digit() || padding_len(&line[at..]).is_none()) {
            if line[at] == b'#' && has_comments {
                if starts_comment(line, at) {
                    break;
                }
                has_comments = false;
            }
            // A whole character, so that its later bytes are not taken for spaces.
            at += 1 + line[at + 1..]
                .iter()
                .take_while(|&&byte| line[at] >= 0xc0 && byte & 0xc0 == 0x80)
                .count();
        }
        (at > offset).then(|| Field {
            offset,
            text: &line[offset..at],
            after_gap: !first && commas.max(tabs) > 1,
        })
    })
}

impl<'a> Field<'a> {
    pub fn new(offset: usize, text: &'a [u8]) -> Self {
        Self { offset, text, after_gap: false }
    }

    pub fn moved_by(self, bytes: usize) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }

    /// Each byte as a field of its own.
    pub fn characters(self) -> impl Iterator<Item = Self> + Clone {
        self.text.chunks(1).zip(self.offset..).map(|(text, offset)| Self::new(offset, text))
    }

    pub fn require_no_gap(&self) -> Result<(), Flaw> {
        if self.after_gap {
            Err(Flaw::new(self.offset, "an empty cell stands before this number"))
        } else {
            Ok(())
        }
    }

    /// The field as an integer, which may be written `04`, `+4`, `4.0` or `4.0e+00`. Huge values saturate.
    pub fn integer(&self) -> Option<i64> {
        let (sign, unsigned) = match self.text {
            [b'-', rest @ ..] => (-1, rest),
            [b'+', rest @ ..] | rest => (1, rest),
        };
        let (digits, fraction) =
            unsigned.split_at(unsigned.iter().take_while(|byte| byte.is_ascii_digit()).count());
        let whole = match fraction {
            [] => true,
            [b'.', zeros @ ..] => zeros.iter().all(|&byte| byte == b'0'),
            _ => false,
        };
        if !whole && !digits.is_empty() && fraction.contains(&b'+') {
            let value: f64 = str::from_utf8(self.text).ok()?.parse().ok()?;
            return (value.fract() == 0.0).then_some(value as i64);
        }
        let value = digits
            .iter()
            .fold(0i64, |value, digit| value.saturating_mul(10).saturating_add((digit - b'0').into()));
        (whole && !digits.is_empty()).then_some(sign * value)
    }

    /// The field as a column or row. What is out of range stays out of range.
    pub fn line(&self, origin: Origin) -> Result<u32, Flaw> {
        self.require_no_gap()?;
        let refusal =
            || Flaw::new(self.offset, format_args!("expected a whole number, found {}", quoted(self.text)));
        self.integer().map(|name| origin.line(name)).ok_or_else(refusal)
    }

    pub fn size(&self) -> Result<u32, Flaw> {
        self.line(Origin::One)
    }

    /// The field as a square in algebraic notation, such as `d4`, `D4` or `Qd4`.
    pub fn chess_square(&self) -> Option<Square> {
        let ([b'Q', file @ b'a'..=b'z', rank @ ..] | [file, rank @ ..]) = self.text else {
            return None;
        };
        let is_square = file.is_ascii_alphabetic() && rank.iter().all(u8::is_ascii_digit);
        let row = Origin::One.line(Field::new(0, rank).integer().filter(|_| is_square)?);
        Some(Square::new(u32::from(file.to_ascii_lowercase() - b'a') + 1, row))
    }

    pub fn begins_as_a_number(&self) -> bool {
        matches!(self.text, [b'0'..=b'9', ..] | [b'+' | b'-', b'0'..=b'9', ..])
    }
}

/// An answer that is not a placement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    /// `No Solution`
    NoSolution,
    /// `Unknown`
    Unknown,
    /// `Invalid Input`
    InvalidInput,
}

impl Word {
    /// The answer word on a line, in any letter case. `no_solution` is one more way to say that, unless it is empty.
    pub(super) fn on(line: &[u8], no_solution: &str) -> Option<Self> {
        let first = fields(line).next()?.text;
        let says = |phrase: &str| {
            let mut found = fields(line);
            let mut is_next = |wanted: Field| {
                found.next().is_some_and(|found| found.text.eq_ignore_ascii_case(wanted.text))
            };
            fields(phrase.as_bytes()).all(&mut is_next) && found.next().is_none()
        };
        let standard = match first[0].to_ascii_lowercase() {
            b'n' => Some(Self::NoSolution),
            b'u' => Some(Self::Unknown),
            b'i' => Some(Self::InvalidInput),
            _ => None,
        };
        let is_custom = || no_solution != Self::NoSolution.as_str() && says(no_solution);
        standard.filter(|word| says(word.as_str())).or_else(|| is_custom().then_some(Self::NoSolution))
    }

    /// The word that a `status` in this program's JSON stands for.
    pub(super) fn of_status(status: &str) -> Option<Self> {
        match status {
            "unsolvable" => Some(Self::NoSolution),
            "unknown" => Some(Self::Unknown),
            "invalid" => Some(Self::InvalidInput),
            _ => None,
        }
    }

    /// The word as it is written.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::NoSolution => "No Solution",
            Self::Unknown => "Unknown",
            Self::InvalidInput => "Invalid Input",
        }
    }
}
