//! What the text of an answer says.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::value::RawValue;

use crate::board::{Board, Origin, Placement, Square};
use crate::format::dialect::Dialect;
use crate::format::fields::{Field, fields, is_empty, is_fence};
use crate::format::meter::Meter;
use crate::format::record::{Content, Item, Word};
use crate::format::{Reader, answers, json, rows};

/// Somebody's answer to a board.
#[derive(Clone)]
pub(crate) enum Claim {
    Placement(Placement),
    /// Queens that can be read, but are not one to a column of this board, for this reason.
    Misshapen(String),
    Word(Word),
    Garbled(String),
    Missing,
}

impl Claim {
    pub fn placement(&self) -> Option<&Placement> {
        if let Self::Placement(placement) = self { Some(placement) } else { None }
    }

    /// As the assignment spells it, or in this program's JSON.
    pub(super) fn strict(text: &[u8], size: u32, dialect: &Dialect) -> Self {
        let item = if text.is_empty() {
            return Self::Missing;
        } else if text.starts_with(b"{") {
            match json::read(1, Ok(text), dialect).name_options(dialect.names).item {
                Item::Word(word) => return inside_object(text, size).err().unwrap_or(Self::Word(word)),
                item => item,
            }
        } else if let Some(word) = dialect.word(text) {
            Item::Word(word)
        } else {
            let mut board = Board::smallest();
            match answers::read(
                text,
                dialect.origin,
                &mut Meter::start(dialect, 0, Duration::ZERO),
                &mut board,
            ) {
                Ok(()) => Item::Board(board),
                Err(flaw) => return Self::Garbled(flaw.cause()),
            }
        };
        match Self::of_content(item.content(), None) {
            Self::Misshapen(_) => Self::Garbled("not one queen in each column".into()),
            claim => claim,
        }
    }

    /// In any form that a board may have, from 0 or from 1.
    pub fn lenient(text: &[u8], size: u32, dialect: &Dialect) -> Self {
        let inner = match bare(text).starts_with(b"{").then(|| inside_object(bare(text), size)) {
            Some(Err(claim)) => return claim,
            Some(Ok(inner)) => Some(inner),
            None => None,
        };
        let text = bare(inner.as_ref().map_or(text, |inner| inner.as_bytes()));
        if text.trim_ascii().is_empty() {
            return Self::Missing;
        }
        let line: Vec<u8> = text.iter().map(|&byte| if byte == b'\n' { b' ' } else { byte }).collect();
        let sentence = line.strip_suffix(b".").or(line.strip_suffix(b"!")).unwrap_or(&line);
        if !is_empty(sentence)
            && let Some(word) = dialect.word(sentence).or(dialect.word(&line))
        {
            return Self::Word(word);
        }
        let ends_a_list =
            matches!(sentence, [.., b'0'..=b'9' | b']' | b')']) && sentence.len() > size as usize;
        of_squares(sentence, size)
            .or_else(|| of_matrix(&line, size))
            .or_else(|| {
                of_numbers(
                    if ends_a_list && !sentence.contains(&b'.') { sentence } else { &line },
                    size,
                    dialect,
                )
            })
            .unwrap_or_else(|| Self::of_any_format(text, size, dialect))
    }

    pub(super) fn is_a_board(text: &[u8], dialect: &Dialect) -> bool {
        !matches!(Self::of_any_format(text, 1, dialect), Self::Garbled(_))
    }

    fn of_any_format(text: &[u8], size: u32, dialect: &Dialect) -> Self {
        let (mut reader, mut claim) = (Reader::new(text).with(|own| own.clone_from(dialect)), None);
        while let Ok(Some(mut batch)) = reader.read_batch() {
            while let Some(record) = batch.next_record() {
                match (record.content, &claim) {
                    (Content::Heading, _) | (_, Some(Self::Garbled(_))) => {}
                    (content, None) => claim = Some(Self::of_content(content, Some(size))),
                    (_, Some(_)) => {
                        return Self::Garbled("there is more than one answer, or words after it".into());
                    }
                }
            }
        }
        claim.unwrap_or_else(|| Self::Garbled("no placement or answer word can be read".into()))
    }

    fn of_content(content: Content, size: Option<u32>) -> Self {
        match content {
            Content::Board(board) => match size.filter(|&size| size != board.size()) {
                Some(size) => Self::Misshapen(format!(
                    "the answer has size {}, and the board size {size}",
                    board.size()
                )),
                None => of_queens(board.queens(), board.size()),
            },
            Content::Word(word) => Self::Word(word),
            Content::Invalid(error) => Self::Garbled(error.cause.clone()),
            Content::Heading => Self::Missing,
        }
    }
}

/// An answer without what is often put around it: a fence, a label, or the marks of code or bold type.
fn bare(text: &[u8]) -> &[u8] {
    let starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', text).map(|end| end + 1));
    let lines = starts.zip(text.split(|&byte| byte == b'\n'));
    let fences: Vec<_> = lines.filter(|(_, line)| is_fence(line)).take(3).collect();
    if let [(opening, fence), (closing, _)] = fences[..] {
        return text[opening + fence.len() + 1..closing].trim_ascii_end();
    }
    let mut inner = text.trim_ascii();
    if inner.contains(&b'\n') {
        // The labels of a grid keep their margin.
        return if inner.starts_with(b"{") { inner } else { text };
    }
    let is_markup = |byte: &u8| b"*`$ ".contains(byte);
    for label in [&b""[..], b"answer:", b"solution:", b""] {
        if inner.iter().any(u8::is_ascii_alphanumeric)
            && inner.get(..label.len()).is_some_and(|start| start.eq_ignore_ascii_case(label))
        {
            inner = &inner[label.len()..];
            inner = &inner[inner.iter().take_while(|byte| is_markup(byte)).count()..];
        }
    }
    let unstopped = inner
        .strip_suffix(b".")
        .filter(|rest| rest.last().is_some_and(|last| b"*`$".contains(last)))
        .unwrap_or(inner);
    let markup = unstopped.iter().rev().take_while(|byte| is_markup(byte)).count();
    if inner.iter().any(u8::is_ascii_alphanumeric) { &unstopped[..unstopped.len() - markup] } else { inner }
}

/// The text of the answer in a JSON object, or what the object says without one.
fn inside_object(text: &[u8], size: u32) -> Result<String, Claim> {
    let object: BTreeMap<String, &RawValue> =
        serde_json::from_slice(text).map_err(|error| Claim::Garbled(crate::format::printable(error)))?;
    let value = |key: &str| {
        object
            .get(key)
            .map(|value| serde_json::from_str(value.get()).unwrap_or_else(|_| value.get().to_owned()))
    };
    let said = value("n").and_then(|said| Field::new(0, said.as_bytes()).integer());
    if let Some(said) = said.filter(|&said| said != i64::from(size)) {
        return Err(Claim::Misshapen(format!("the answer has size {said}, and the board size {size}")));
    }
    let answer =
        ["answer", "solution", "rows", "queens"].into_iter().find_map(|key| Some((key, value(key)?)));
    match (value("status").as_deref(), answer) {
        (Some("unsolvable"), _) => Err(Claim::Word(Word::NoSolution)),
        (Some("unknown"), _) => Err(Claim::Word(Word::Unknown)),
        (Some("invalid"), _) => Err(Claim::Word(Word::InvalidInput)),
        // As `generate` writes it.
        (_, Some(("solution", null))) if null == "null" => Err(Claim::Word(Word::NoSolution)),
        (_, Some((_, answer))) if answer != "null" => Ok(answer),
        _ => Err(Claim::Missing),
    }
}

fn of_queens(mut queens: Vec<Square>, size: u32) -> Claim {
    queens.sort_unstable();
    if queens.len() != size as usize {
        Claim::Misshapen(format!("{} queens on a board of size {size}", queens.len()))
    } else if !queens.iter().map(|queen| queen.column).eq(1..=size) {
        Claim::Misshapen("not one queen in each column".into())
    } else {
        Claim::Placement(Placement::from_rows(queens.iter().map(|queen| queen.row)))
    }
}

/// Squares of chess, with or without the size.
fn of_squares(line: &[u8], size: u32) -> Option<Claim> {
    let has_size = fields(line).next()?.integer() == Some(size.into());
    let squares = || fields(line).skip(has_size.into()).map(|field| field.chess_square());
    match squares().try_fold(0, |count, square| square.map(|_| count + 1))? {
        0 => None,
        count if count == size => Some(of_queens(squares().flatten().collect(), size)),
        count => Some(Claim::Misshapen(format!("{count} queens on a board of size {size}"))),
    }
}

/// A digit 0 or 1 for each square, from the top, however they are parted.
fn of_matrix(line: &[u8], size: u32) -> Option<Claim> {
    let (digits, n): (Vec<u8>, _) =
        (fields(line).flat_map(|field| field.text).copied().collect(), size as usize);
    let place = |at: usize| Square::new((at % n) as u32 + 1, size - (at / n) as u32);
    let is_matrix =
        n > 1 && Some(digits.len()) == n.checked_mul(n) && digits.iter().all(|digit| b"01".contains(digit));
    is_matrix.then(|| of_queens(memchr::memchr_iter(b'1', &digits).map(place).collect(), size))
}

/// A list of rows or of pairs. A right one has a 0 only if it counts from 0.
fn of_numbers(line: &[u8], size: u32, dialect: &Dialect) -> Option<Claim> {
    let is_unspaced = rows::entries(line).count() == size as usize;
    let most = 3 * size as usize + 1;
    let entries: Vec<Field> =
        if is_unspaced { rows::entries(line).collect() } else { fields(line).take(most).collect() };
    let numbers: Vec<i64> = entries.iter().filter_map(Field::integer).collect();
    let (n, gaps) = (
        size as usize,
        entries
            .iter()
            .filter(|entry| entry.integer().is_none() && rows::is_empty(**entry, Origin::One))
            .count(),
    );
    // Many more numbers are a grid with labels.
    if numbers.is_empty()
        || numbers.len() + gaps < entries.len()
        || gaps > 0 && entries.len() != n
        || numbers.len() > 3 * n
    {
        return None;
    }
    let lines = &numbers[usize::from(numbers.len() == 2 * n + 1)..];
    let origin =
        [(size.into(), Origin::One), (0, Origin::Zero)].into_iter().find(|(end, _)| lines.contains(end));
    let origin = origin.map_or(dialect.origin, |(_, origin)| origin);
    let pairs = |numbers: &[i64]| {
        numbers.chunks(2).map(|pair| Square::new(origin.line(pair[0]), origin.line(pair[1]))).collect()
    };
    Some(match numbers.len() {
        count if count == n => {
            let queens = (1..).zip(&numbers).map(|(column, &row)| Square::new(column, origin.line(row)));
            of_queens(queens.filter(|queen| queen.row > 0).collect(), size)
        }
        count if gaps > 0 => Claim::Misshapen(format!("{count} queens on a board of size {size}")),
        count if count == 2 * n => of_queens(pairs(&numbers), size),
        count if count == 2 * n + 1 && numbers[0] == i64::from(size) => of_queens(pairs(&numbers[1..]), size),
        count => Claim::Misshapen(format!(
            "{count} numbers are neither the {size} rows nor the {size} pairs of this board"
        )),
    })
}
