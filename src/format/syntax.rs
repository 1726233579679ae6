//! The formats that have a record on each line. A [`Batch`](super::Batch) parses them, on whichever thread holds it.

use std::time::Duration;

use super::dialect::Dialect;
use super::doubt::{self, Doubt};
use super::meter::Meter;
use super::record::{Entries, Entry, Flaw, Item};
use super::{answers, fen, fields, json, lines, rows};
use crate::board::{Board, Origin};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Syntax {
    Lines,
    Answers,
    Rows(Origin),
    Fen,
    /// Each line starts and ends an object.
    Json,
}

impl Syntax {
    /// Reads a line. True if it is a board with nothing more to say of it, which is then in `board`. Otherwise its
    /// records, if it has any, go to `entries`.
    pub fn read(
        self,
        line: &[u8],
        number: u64,
        dialect: &Dialect,
        board: &mut Board,
        entries: &mut Entries,
    ) -> bool {
        if self == Self::Json {
            json::read_line(line, number, dialect, entries);
            return false;
        }
        if fields::is_empty(line) {
            return false;
        }
        if let Some(word) = dialect.word(line) {
            entries.push_back(Entry::new(number, Item::Word(word)));
            return false;
        }
        let mut meter = Meter::start(dialect, line.len(), Duration::ZERO);
        let read = self.read_board(line, dialect, &mut meter, board);
        let doubt = match self {
            Self::Lines if read.is_ok() => doubt::about_line(line),
            Self::Rows(_)
                if matches!(line.trim_ascii_end(), [.., b'0'..=b'9' | b',' | b';', b',' | b';']) =>
            {
                Some(Doubt::EmptyCells)
            }
            Self::Rows(Origin::One) if line.contains(&b'0') => {
                (rows::permutation(line) == Some(Origin::Zero)).then_some(Doubt::RowsFromZero)
            }
            _ => None,
        };
        if read.is_ok() && doubt.is_none() && !meter.is_running() {
            return true;
        }
        let item = read.map(|()| Item::Board(std::mem::replace(board, Board::smallest())));
        entries.push_back(Entry::read(number, line, item).with_doubt(doubt).with_spent(meter.spent()));
        false
    }

    /// Like [`Self::read`], with every record put in `entries`.
    pub fn push_line(self, line: &[u8], number: u64, dialect: &Dialect, entries: &mut Entries) {
        let mut board = Board::smallest();
        if self.read(line, number, dialect, &mut board, entries) {
            entries.push_back(Entry::new(number, Item::Board(board)));
        }
    }

    fn read_board(
        self,
        line: &[u8],
        dialect: &Dialect,
        meter: &mut Meter,
        board: &mut Board,
    ) -> Result<(), Flaw> {
        // The line, and its queens.
        let _room = meter.claim(3 * line.len())?;
        match self {
            Self::Lines | Self::Rows(_) if is_several_lists(line) => {
                Err(Flaw::new(0, "these are several lists; each board needs a line of its own"))
            }
            Self::Answers => answers::read(line, dialect.origin, meter, board),
            Self::Rows(origin) => rows::read(line, origin, meter, board),
            Self::Fen => fen::read(line, meter, board),
            Self::Lines | Self::Json => lines::read(line, dialect, meter, board).map_err(|flaw| {
                if flaw.is_unread { flaw } else { flaw.with_advice(doubt::likely_cause(line, dialect)) }
            }),
        }
    }
}

/// Such as `[[8, 1, 1], [4, 1, 2]]`, whose numbers must not run together. A list of pairs is no such thing.
fn is_several_lists(line: &[u8]) -> bool {
    let Some(end) = line.starts_with(b"[[").then(|| memchr::memchr(b']', line)).flatten() else {
        return false;
    };
    !line[2..end].contains(&b'[')
        && fields::fields(&line[..end]).nth(2).is_some()
        && fields::fields(&line[end..]).next().is_some()
}
