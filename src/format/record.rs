use std::collections::VecDeque;
use std::fmt::Display;
use std::time::Duration;

use thiserror::Error;

use super::doubt::Doubt;
use super::options::{Advice, OptionNames};
use super::replies::Reply;
use crate::board::Board;

/// One item of the input.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Record<'a> {
    /// The line on which it starts, from 1.
    pub line: u64,
    /// What it is.
    pub content: Content<'a>,
    pub(crate) extra: Option<&'a Extra>,
    /// Its answer, if the input is read beside a file of those.
    pub(crate) reply: Option<Reply<'a>>,
}

impl<'a> Record<'a> {
    /// The `id` that the input gave it, as JSON text: a string in quotes, or a number.
    pub fn id(&self) -> Option<&'a str> {
        self.extra?.id.as_deref()
    }

    /// How else its writer may have meant it, and the option that would say so.
    pub fn note(&self) -> Option<String> {
        let names = self.extra?.names;
        self.doubt()
            .filter(|doubt| !matches!(doubt, Doubt::Count(_)))
            .map(|doubt| printable(doubt.note(names)))
    }

    /// Whether it only stands in for the board of an answer that has none.
    pub(crate) fn is_surplus(&self) -> bool {
        self.extra.is_some_and(|extra| extra.is_surplus)
    }

    pub(crate) fn doubt(&self) -> Option<&'a Doubt> {
        self.extra?.doubt.as_ref()
    }
}

/// What few records have.
#[derive(Clone, Debug, Default)]
pub(crate) struct Extra {
    pub id: Option<String>,
    pub doubt: Option<Doubt>,
    names: OptionNames,
    /// The part of its timeout that reading took.
    pub spent: Duration,
    /// It only stands in for the board of an answer that has none.
    pub is_surplus: bool,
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
    /// The answer to a record that is neither a board nor a word.
    pub(crate) fn for_refused(content: Content) -> Self {
        if matches!(content, Content::Invalid(error) if error.is_unread) {
            Self::Unknown
        } else {
            Self::InvalidInput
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
    /// Not yet a part of `cause`: see [`Entry::name_options`].
    advice: Option<Advice>,
}

impl ParseError {
    pub(crate) fn at(line: u64, cause: impl Display) -> Self {
        Self { line, column: 1, cause: cause.to_string(), is_unread: false, advice: None }
    }
}

/// A fault at a byte offset of some text, before its line and column are worked out.
#[derive(Clone, Debug)]
pub(super) struct Flaw {
    offset: usize,
    cause: String,
    pub is_unread: bool,
    advice: Option<Advice>,
}

impl Flaw {
    #[cold]
    pub fn new(offset: usize, cause: impl Display) -> Self {
        Self { offset, cause: cause.to_string(), is_unread: false, advice: None }
    }

    #[cold]
    pub fn unread(cause: impl Display) -> Self {
        Self { is_unread: true, ..Self::new(0, cause) }
    }

    pub fn with_advice(self, advice: impl Into<Option<Advice>>) -> Self {
        Self { advice: advice.into(), ..self }
    }

    /// For a fault whose offset counts the characters of a line.
    pub fn on_line(self, line: u64) -> ParseError {
        ParseError { column: self.offset as u64 + 1, ..self.locate(b"", line) }
    }

    /// The cause, for a message.
    pub fn cause(self) -> String {
        self.locate(b"", 1).cause
    }

    /// Places the fault in `text`, which starts on `first_line`.
    pub fn locate(self, text: &[u8], first_line: u64) -> ParseError {
        const LONGEST_CAUSE: usize = 240;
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
        ParseError {
            line,
            column: characters as u64 + 1,
            cause,
            is_unread: self.is_unread,
            advice: self.advice,
        }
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

/// A [`Record`] that owns its data.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub line: u64,
    pub item: Item,
    pub extra: Option<Box<Extra>>,
}

impl Entry {
    pub fn new(line: u64, item: Item) -> Self {
        Self { line, item, extra: None }
    }

    /// From the reading of `text`, which starts on `line`.
    pub fn read(line: u64, text: &[u8], read: Result<Item, Flaw>) -> Self {
        Self::new(line, read.unwrap_or_else(|flaw| Item::Invalid(flaw.locate(text, line))))
    }

    pub fn refusal(line: u64, cause: impl Display) -> Self {
        Self::read(line, b"", Err(Flaw::new(0, cause)))
    }

    pub fn extra(&mut self) -> &mut Extra {
        self.extra.get_or_insert_default()
    }

    pub fn with_id(mut self, id: Option<String>) -> Self {
        if id.is_some() {
            self.extra().id = id;
        }
        self
    }

    /// It keeps a doubt that it has already.
    pub fn with_doubt(mut self, doubt: Option<Doubt>) -> Self {
        if let Some(doubt) = doubt {
            self.extra().doubt.get_or_insert(doubt);
        }
        self
    }

    pub fn with_spent(mut self, spent: Duration) -> Self {
        if !spent.is_zero() {
            self.extra().spent = spent;
        }
        self
    }

    /// Puts its advice and its doubt in the caller's words, before it is handed out.
    pub fn name_options(mut self, names: OptionNames) -> Self {
        if let Item::Invalid(error) = &mut self.item
            && let Some(advice) = error.advice.take()
        {
            error.cause += &format!("; {}", advice.words(names));
        }
        self.extra.iter_mut().for_each(|extra| extra.names = names);
        self
    }

    pub fn record(&self) -> Record<'_> {
        Record { line: self.line, content: self.item.content(), extra: self.extra.as_deref(), reply: None }
    }
}

pub(super) type Entries = VecDeque<Entry>;
