use std::fmt::Display;

use thiserror::Error;

use crate::board::Board;

/// One item of the input.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Record<'a> {
    /// The line on which it starts, from 1.
    pub line: u64,
    /// What it is.
    pub content: Content<'a>,
}

/// What a [`Record`] holds.
#[derive(Clone, Copy, Debug)]
pub enum Content<'a> {
    /// A board. An answer that is a placement is a board with a queen in every column.
    Board(&'a Board),
    /// An answer that is not a placement. Only a reader that takes answers yields it.
    Word(Word),
    /// A line of words before the first board. It is owed no answer.
    Heading,
    /// Something that should have been a board.
    Invalid(&'a ParseError),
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
    /// The word as it is written.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::NoSolution => "No Solution",
            Self::Unknown => "Unknown",
            Self::InvalidInput => "Invalid Input",
        }
    }
}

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
}

/// A fault at a byte offset of some text, before its line and column are worked out.
#[derive(Debug)]
pub(super) struct Flaw {
    offset: usize,
    cause: String,
}

impl Flaw {
    #[cold]
    pub fn new(offset: usize, cause: impl Display) -> Self {
        Self { offset, cause: cause.to_string() }
    }

    /// Places the fault in `text`, which starts on `first_line`.
    pub fn locate(self, text: &[u8], first_line: u64) -> ParseError {
        const LONGEST_CAUSE: usize = 160;
        let before = &text[..self.offset.min(text.len())];
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        let characters = before[line_start..].iter().filter(|&byte| byte & 0xc0 != 0x80).count();
        let mut cause = String::new();
        for character in self.cause.chars().take(LONGEST_CAUSE) {
            match character {
                '"' | '\'' | '\\' => cause.push(character),
                _ => cause.extend(character.escape_debug()),
            }
        }
        let line = first_line + memchr::memchr_iter(b'\n', before).count() as u64;
        ParseError { line, column: characters as u64 + 1, cause }
    }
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

/// The start of a piece of input, quoted for a message.
pub(super) fn quoted(text: &[u8]) -> String {
    const LONGEST: usize = 32;
    let more = if text.len() > LONGEST { "..." } else { "" };
    format!("`{}{more}`", String::from_utf8_lossy(&text[..text.len().min(LONGEST)]))
}

/// A [`Content`] that owns its data.
#[derive(Clone, Debug)]
pub(super) enum Item {
    Board(Board),
    Word(Word),
    Heading,
    Invalid(ParseError),
}

impl Content<'_> {
    pub(super) fn to_item(self) -> Item {
        match self {
            Self::Board(board) => Item::Board(board.clone()),
            Self::Word(word) => Item::Word(word),
            Self::Heading => Item::Heading,
            Self::Invalid(error) => Item::Invalid(error.clone()),
        }
    }
}

impl Item {
    pub fn content(&self) -> Content<'_> {
        match self {
            Self::Board(board) => Content::Board(board),
            Self::Word(word) => Content::Word(*word),
            Self::Heading => Content::Heading,
            Self::Invalid(error) => Content::Invalid(error),
        }
    }
}

/// Items with the lines that they start on.
pub(super) type Items = std::collections::VecDeque<(u64, Item)>;
