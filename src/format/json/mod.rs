//! The `json` format: an object for each board, on one line or spread over several.

mod objects;
mod plain;
mod write;

use std::fmt;
use std::io::{self, BufReader, Read};
use std::time::Duration;

use serde::Deserialize;
use serde::de::{self, IgnoredAny};
use serde_json::value::RawValue;

pub(super) use objects::Objects;
pub(super) use plain::read_first_line;
pub(crate) use write::{
    begin, end, extend, write_board, write_effort, write_placement, write_squares, write_text,
};

use super::dialect::Dialect;
use super::fields::Field;
use super::meter::Meter;
use super::options::Advice;
use super::record::{Entries, Entry, Flaw, Item, Word};
use super::text::Limit;
use crate::board::{Board, BoardError, Origin, Square};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Object {
    n: Option<Whole>,
    #[serde(default)]
    queens: Vec<Pair>,
    #[serde(default)]
    blocked: Vec<Pair>,
    status: Option<Status>,
    id: Option<Box<RawValue>>,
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
    #[serde(default, rename = "cases")]
    _cases: IgnoredAny,
    #[serde(default, rename = "solution")]
    _solution: IgnoredAny,
    #[serde(default, rename = "difficulty")]
    _difficulty: IgnoredAny,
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

/// A size, column or row, which may be written `4.0` or `"4"`.
#[derive(Clone, Copy)]
struct Whole(u32);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(0))
    }
}

impl de::Visitor<'_> for Whole {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a whole number")
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Self, E> {
        let is_whole = value.fract() == 0.0 && value >= 0.0;
        is_whole
            .then_some(Self(value as u32))
            .ok_or_else(|| E::custom(format_args!("expected a whole number from 1, found {value}")))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Self, E> {
        self.visit_f64(value as f64)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Self, E> {
        self.visit_f64(value as f64)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        let value = Field::new(0, text.trim().as_bytes()).integer();
        self.visit_i64(value.ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))?)
    }
}

/// Fails once the time has run out.
struct Metered<'m>(&'m [u8], &'m Meter<'m>);

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.check().map_err(|_| io::ErrorKind::TimedOut)?;
        self.0.read(buffer)
    }
}

fn parse(text: &[u8], meter: &Meter) -> Result<Object, Flaw> {
    let parsed = if meter.is_running() {
        serde_json::from_reader(BufReader::new(Metered(text, meter)))
    } else {
        serde_json::from_slice(text)
    };
    meter.check()?;
    parsed.map_err(|error| {
        let lines = text.split_inclusive(|&byte| byte == b'\n');
        let line_start: usize = lines.take(error.line().saturating_sub(1)).map(<[u8]>::len).sum();
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let cause = cause
            .split_once(", expected one of `n`")
            .map_or(cause.into(), |(key, _)| format!("{key}, expected `n`, `queens`, `blocked` or `id`"));
        Flaw::new(line_start + error.column().saturating_sub(1), cause)
    })
}

impl Object {
    fn item(&self, dialect: &Dialect) -> Result<Item, Flaw> {
        let word = match self.status {
            Some(Status::Unsolvable) => Some(Word::NoSolution),
            Some(Status::Unknown) => Some(Word::Unknown),
            Some(Status::Invalid) => Some(Word::InvalidInput),
            Some(Status::Solved) | None => None,
        };
        match word {
            _ if self.id.as_deref().is_some_and(|id| !is_id(id)) => {
                return Err(Flaw::new(0, "an `id` is a string or a number"));
            }
            Some(word) if dialect.takes_answers() => return Ok(Item::Word(word)),
            // None of these has its board's givens, and it must not pass for another board.
            _ if self.count.is_some() => return Err(Flaw::new(0, "this is a count without its board")),
            _ if self.complete.is_some() && !dialect.takes_answers() => {
                return Err(Flaw::new(0, "this is an explanation without its board"));
            }
            Some(_) if self.queens.is_empty() && self.blocked.is_empty() => {
                return Err(Flaw::new(0, "this is an answer without its board"));
            }
            _ => {}
        }
        let (size, origin) = (self.n.ok_or_else(|| Flaw::new(0, "the size `n` is missing"))?, dialect.origin);
        let square =
            |&Pair(column, row): &Pair| Square::new(origin.line(column.0.into()), origin.line(row.0.into()));
        let board = Board::new(size.0).and_then(|mut board| {
            self.queens.iter().try_for_each(|pair| board.place(square(pair)))?;
            self.blocked.iter().try_for_each(|pair| board.block(square(pair)))?;
            Ok(board)
        });
        board.map(Item::Board).map_err(|error| match error {
            BoardError::OffBoard(square) if origin == Origin::One && square.column.min(square.row) == 0 => {
                Flaw::new(0, error).with_advice(Advice::FromZero)
            }
            BoardError::OffBoard(square) => Flaw::new(0, BoardError::OffBoard(origin.square(square))),
            error => Flaw::new(0, error),
        })
    }
}

fn is_id(id: &RawValue) -> bool {
    !id.get().starts_with(['[', '{'])
}

/// The `id` of an object, whatever else it holds.
pub(super) fn id_of(text: &[u8]) -> Option<String> {
    #[derive(Deserialize)]
    struct Identified<'t> {
        #[serde(borrow)]
        id: Option<&'t RawValue>,
    }
    memchr::memmem::find(text, b"\"id\"")?;
    serde_json::from_slice::<Identified>(text).ok()?.id.filter(|id| is_id(id)).map(|id| id.get().to_owned())
}

/// Reads one object, which starts on `line`.
pub(super) fn read(line: u64, text: Result<&[u8], Flaw>, dialect: &Dialect) -> Entry {
    let text = match text {
        Ok(text) => text,
        Err(flaw) => return Entry::read(line, b"", Err(flaw)),
    };
    let (mut meter, mut id) = (Meter::start(dialect, text.len(), Duration::ZERO), None);
    // The text, and its squares.
    let item = meter.claim(3 * text.len()).and_then(|_room| {
        let mut board = Board::smallest();
        if plain::read(text, dialect.origin, &mut meter, &mut board).is_some() {
            return Ok(Item::Board(board));
        }
        drop(board);
        meter.check()?;
        let object = parse(text, &meter)?;
        id = object.id.as_deref().filter(|id| is_id(id)).map(|id| id.get().to_owned());
        object.item(dialect)
    });
    let id = if item.is_err() { id_of(text) } else { id };
    Entry::read(line, text, item).with_id(id).with_spent(meter.spent())
}

/// Reads the objects of a line, the last of which ends with it.
pub(super) fn read_line(line: &[u8], number: u64, dialect: &Dialect, entries: &mut Entries) {
    let (mut objects, mut sink) =
        (Objects::default(), |line, text: Result<&[u8], _>| entries.push_back(read(line, text, dialect)));
    objects.push_line(line, number, &Limit::default(), &mut sink);
    objects.finish(&mut sink);
}

/// Whether these whole lines can be read one by one.
pub(super) fn has_an_object_a_line(text: &[u8]) -> bool {
    let is_between_objects = |end: usize| {
        let closed = text[..end].strip_suffix(b",").unwrap_or(&text[..end]);
        closed.ends_with(b"}") && text.get(end + 1).is_none_or(|&next| next == b'{')
    };
    let last =
        memchr::memrchr(b'\n', &text[..text.len().saturating_sub(1)]).map_or(text, |end| &text[end + 1..]);
    // The next line, not yet read, could go on with the last one's object.
    let is_closed = || {
        let mut objects = Objects::default();
        objects.push_line(last.trim_ascii_end(), 0, &Limit::default(), &mut |_, _| {});
        !objects.is_inside()
    };
    text.starts_with(b"{") && memchr::memchr_iter(b'\n', text).all(is_between_objects) && is_closed()
}
