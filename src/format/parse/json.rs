//! The `json` format: an object for each board, on one line or spread over several.

use std::fmt;
use std::io::{self, BufReader, Read};

use serde::Deserialize;
use serde::de::{self, IgnoredAny};
use serde_json::value::RawValue;

use super::plain_json;
use crate::board::{Board, BoardError, Origin, Square};
use crate::format::fields::{Field, Word};
use crate::format::flaw::{Flaw, Symptom, listed, quoted};
use crate::format::meter::Meter;
use crate::format::options::Options;

/// The keys of this program's own output that say nothing about the board.
pub(in crate::format) const OWN_KEYS: [&str; 10] =
    ["line", "error", "proof", "core", "unique", "viable", "effort", "cases", "solution", "difficulty"];

pub(in crate::format) enum Holds {
    Board(Board),
    Word(Word),
}

#[derive(Default)]
struct Object {
    n: Option<Whole>,
    queens: Option<Vec<Pair>>,
    blocked: Option<Vec<Pair>>,
    status: Option<Box<RawValue>>,
    id: Option<Option<Box<RawValue>>>,
    is_count: bool,
    is_explanation: bool,
    has_solution: bool,
    other_keys: Vec<String>,
}

impl<'de> de::Visitor<'de> for Object {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: de::MapAccess<'de>>(mut self, mut map: M) -> Result<Self, M::Error> {
        fn set<'de, T: Deserialize<'de>, M: de::MapAccess<'de>>(
            slot: &mut Option<T>,
            key: &'static str,
            map: &mut M,
        ) -> Result<(), M::Error> {
            slot.as_ref().map_or(Ok(()), |_| Err(de::Error::duplicate_field(key)))?;
            map.next_value().map(|value| *slot = Some(value))
        }
        while let Some(key) = map.next_key::<String>()? {
            match &*key {
                "n" if self.n.is_none() => self.n = map.next_value()?,
                "n" => set(&mut self.n, "n", &mut map)?,
                "queens" => set(&mut self.queens, "queens", &mut map)?,
                "blocked" => set(&mut self.blocked, "blocked", &mut map)?,
                "status" => set(&mut self.status, "status", &mut map)?,
                "id" => set(&mut self.id, "id", &mut map)?,
                other => {
                    let is_set = map.next_value::<Option<IgnoredAny>>()?.is_some();
                    match other {
                        "count" => self.is_count = is_set,
                        "complete" => self.is_explanation = is_set,
                        "solution" => self.has_solution = is_set,
                        _ if OWN_KEYS.contains(&other) => {}
                        _ => self.other_keys.push(key),
                    }
                }
            }
        }
        Ok(self)
    }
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
    use serde::Deserializer as _;
    let parsed = if meter.is_running() {
        serde_json::Deserializer::from_reader(BufReader::new(Metered(text, meter)))
            .deserialize_map(Object::default())
    } else {
        serde_json::Deserializer::from_slice(text).deserialize_map(Object::default())
    };
    meter.check()?;
    parsed.map_err(|error| {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        Flaw::new(offset_of(&error, text), common_mistake(&error, text).unwrap_or(cause))
    })
}

fn offset_of(error: &serde_json::Error, text: &[u8]) -> usize {
    let lines = text.split_inclusive(|&byte| byte == b'\n');
    lines.take(error.line().saturating_sub(1)).map(<[u8]>::len).sum::<usize>()
        + error.column().saturating_sub(1)
}

/// The cause of an error in plainer words than serde's, if it is a common one.
pub(in crate::format) fn common_mistake(error: &serde_json::Error, text: &[u8]) -> Option<&'static str> {
    let rest = text.get(offset_of(error, text)..)?;
    let is_at = |words: &[&str]| words.iter().any(|word| rest.starts_with(word.as_bytes()));
    let on_quotes = is_at(&["'", "‘", "’", "“", "”", "„"]).then_some("JSON needs straight double quotes");
    on_quotes.or(is_at(&["NaN", "Infinity"]).then_some("JSON has no `NaN` or `Infinity`; write `null`"))
}

impl Object {
    fn holds(&mut self, options: &Options) -> Result<Holds, Flaw> {
        let (queens, blocked) =
            (self.queens.as_deref().unwrap_or_default(), self.blocked.as_deref().unwrap_or_default());
        let status =
            self.status.as_ref().and_then(|status| status.get().strip_prefix('"')?.strip_suffix('"'));
        let word = status.and_then(Word::of_status);
        let is_own_status = word.is_some() || status == Some("solved");
        if self.status.as_ref().is_some_and(|status| status.get() != "null") && !is_own_status {
            self.other_keys.push("status".into());
        }
        // Without a status, `count` and `complete` are not this program's.
        if options.ignores_other_keys && !is_own_status {
            for (is_set, key) in [(&mut self.is_count, "count"), (&mut self.is_explanation, "complete")] {
                self.other_keys.extend(std::mem::take(is_set).then(|| key.into()));
            }
        }
        let worst_key = self.other_keys.iter().rfind(|key| names_squares(key)).or(self.other_keys.first());
        let refusal = match (word, worst_key) {
            (_, Some(key)) if !options.ignores_other_keys || names_squares(key) => {
                let cause = format!(
                    "unknown key {}, expected `n`, `queens`, `blocked` or `id`",
                    quoted(key.as_bytes())
                );
                return Err(Flaw::new(0, cause).with((!names_squares(key)).then_some(Symptom::OtherKey)));
            }
            _ if self.id.iter().flatten().any(|id| !is_id(id)) => "an `id` is a string or a number",
            (Some(word), _) if options.takes_answers() => return Ok(Holds::Word(word)),
            // None of these has its board's givens, and it must not pass for another board.
            _ if self.is_count => "this is a count without its board",
            _ if self.is_explanation && !options.takes_answers() => {
                "this is an explanation without its board"
            }
            (Some(_), _) if queens.is_empty() && blocked.is_empty() => "this is an answer without its board",
            _ => match self.n {
                Some(Whole(size)) => return board(size, queens, blocked, options.origin).map(Holds::Board),
                None => "the size `n` is missing",
            },
        };
        Err(Flaw::new(0, refusal))
    }
}

/// Whether an unknown key is surely meant to hold squares, and so must not be ignored.
fn names_squares(key: &str) -> bool {
    ["queens", "queen", "givens", "placed", "blocked", "blocks"]
        .iter()
        .any(|name| key.eq_ignore_ascii_case(name))
}

fn board(size: u32, queens: &[Pair], blocked: &[Pair], origin: Origin) -> Result<Board, Flaw> {
    let square =
        |&Pair(column, row): &Pair| Square::new(origin.line(column.0.into()), origin.line(row.0.into()));
    let board = Board::new(size).and_then(|mut board| {
        queens.iter().try_for_each(|pair| board.place(square(pair)))?;
        blocked.iter().try_for_each(|pair| board.block(square(pair)))?;
        Ok(board)
    });
    board.map_err(|error| match error {
        BoardError::OffBoard(square) if square.column.min(square.row) == 0 => {
            Flaw::new(0, error).with(Symptom::Zero)
        }
        BoardError::OffBoard(square) => Flaw::new(0, BoardError::OffBoard(origin.square(square))),
        error => Flaw::new(0, error),
    })
}

fn is_id(id: &RawValue) -> bool {
    !id.get().starts_with(['[', '{'])
}

/// The `id` of an object, whatever else it holds.
pub(in crate::format) fn id_of(text: &[u8]) -> Option<String> {
    #[derive(Deserialize)]
    struct Identified<'t> {
        #[serde(borrow)]
        id: Option<&'t RawValue>,
    }
    memchr::memmem::find(text, b"\"id\"")?;
    serde_json::from_slice::<Identified>(text).ok()?.id.filter(|id| is_id(id)).map(|id| id.get().to_owned())
}

/// Reads one object: what it holds, its id, and the keys that were ignored, in quotes.
pub(in crate::format) fn read(
    text: &[u8],
    meter: &mut Meter,
) -> (Result<Holds, Flaw>, Option<String>, Option<String>) {
    let (mut id, mut ignored) = (None, None);
    // The text, and its squares.
    let holds = meter.reserve(4 * text.len()).and_then(|_room| {
        let mut board = Board::smallest();
        if let Some(plain_id) = plain_json::read(text, meter, &mut board) {
            id = plain_id.map(String::from);
            return Ok(Holds::Board(board));
        }
        drop(board);
        meter.check()?;
        let mut object = parse(text, meter)?;
        id = object.id.iter().flatten().next().map(|id| id.get().to_owned());
        let holds = object.holds(meter.options);
        // In this program's puzzles, `solution` stands beside `queens`.
        object.other_keys.extend((object.has_solution && object.queens.is_none()).then(|| "solution".into()));
        ignored = listed(object.other_keys.iter().map(|key| quoted(key.as_bytes())));
        holds
    });
    if holds.is_ok() { (holds, id, ignored) } else { (holds, id_of(text), None) }
}
