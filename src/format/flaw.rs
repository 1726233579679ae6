//! What is wrong with a piece of input, and where.

use std::fmt::Display;

use thiserror::Error;

/// Where the input is wrong, and how. It displays as `LINE:COLUMN: cause`.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[error("{line}:{column}: {cause}")]
#[non_exhaustive]
pub struct ParseError {
    /// The line, from 1.
    pub line: u64,
    /// The character in that line, from 1.
    pub column: u64,
    /// What is wrong. It is short, and has no control characters, whatever the input had.
    pub cause: String,
    /// The board may be valid, but the time or the memory ran out.
    pub(crate) is_unread: bool,
}

impl ParseError {
    pub(crate) fn at(line: u64, cause: impl Display) -> Self {
        Self { line, column: 1, cause: cause.to_string(), is_unread: false }
    }
}

/// The kinds of flaw that a later stage treats specially.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Symptom {
    /// The time or the memory ran out.
    Unread,
    /// A number is one below the first column or row.
    Zero,
    UnknownMark,
    /// A grid is one row, with digits in it.
    OneRow,
    /// A JSON key or a table's column is not known.
    OtherKey,
    /// A row of a grid starts with `#`.
    Hash,
}

/// A fault at a byte offset of some text, before its line and column are worked out.
#[derive(Clone, Debug)]
pub(crate) struct Flaw {
    offset: usize,
    /// If set, the fault is on this line, and `offset` counts its characters.
    line: Option<u64>,
    cause: String,
    pub symptom: Option<Symptom>,
}

impl Flaw {
    #[cold]
    pub fn new(offset: usize, cause: impl Display) -> Self {
        Self { offset, line: None, cause: cause.to_string(), symptom: None }
    }

    #[cold]
    pub fn unread(cause: impl Display) -> Self {
        Self::new(0, cause).with(Symptom::Unread)
    }

    pub fn with(self, symptom: impl Into<Option<Symptom>>) -> Self {
        Self { symptom: symptom.into(), ..self }
    }

    pub fn on_line(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn is_unread(&self) -> bool {
        self.symptom == Some(Symptom::Unread)
    }

    /// The cause, cut short and escaped for a message.
    pub fn cause(&self) -> String {
        const LONGEST: usize = 240;
        let escaped = |c: char| if "\"'\\".contains(c) { c.to_string() } else { c.escape_debug().collect() };
        self.cause.chars().take(LONGEST).map(escaped).collect()
    }

    /// The refusal of a piece that starts on this line, and whose text is not at hand.
    pub fn at(&self, line: u64) -> ParseError {
        self.locate(b"", line)
    }

    /// Places the fault in `text`, which starts on `first_line`.
    pub fn locate(&self, text: &[u8], first_line: u64) -> ParseError {
        let before = &text[..self.offset.min(text.len())];
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        let (line, column) = match self.line {
            Some(line) => (line, self.offset),
            None => (first_line + count(b'\n', before) as u64, characters(&before[line_start..])),
        };
        ParseError { line, column: column as u64 + 1, cause: self.cause(), is_unread: self.is_unread() }
    }
}

/// How often `byte` occurs.
pub(super) fn count(byte: u8, text: &[u8]) -> usize {
    memchr::memchr_iter(byte, text).count()
}

/// The length of UTF-8 text in characters.
pub(super) fn characters(text: &[u8]) -> usize {
    text.iter().filter(|&byte| byte & 0xc0 != 0x80).count()
}

/// `text` with its control characters spelled out, for a message that quotes a file or its name.
pub fn printable(text: impl Display) -> String {
    let mut printable = String::new();
    for character in text.to_string().chars() {
        // The last two ranges reorder the text around them.
        if character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            printable.extend(character.escape_default());
        } else {
            printable.push(character);
        }
    }
    printable
}

/// Quoted names for a message, and how many more there are.
pub(super) fn listed(mut names: impl Iterator<Item = String>) -> Option<String> {
    const MOST: usize = 20;
    let first = names.by_ref().take(MOST).reduce(|first, name| first + ", " + &name)?;
    Some(match names.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    })
}

/// The start of a piece of input, quoted for a message.
pub(super) fn quoted(text: &[u8]) -> String {
    const LONGEST: usize = 32;
    let more = if text.len() > LONGEST { "..." } else { "" };
    format!("`{}{more}`", String::from_utf8_lossy(&text[..text.len().min(LONGEST)]))
}
