//! Turns pieces into records, with their notes.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use super::decide::boards::{is_one_item, is_read_as_a_line, syntax_of_line};
use super::decide::lists_opened;
use super::doubt;
use super::fields::{Word, fields, is_empty};
use super::flaw::{Flaw, ParseError, printable};
use super::meter::Meter;
use super::options::Options;
use super::parse::header::Header;
use super::parse::table::TableRow;
use super::parse::{self, Syntax, json};
use super::pieces::{Piece, Splitter};
use super::queue::{Cut, Span};
use crate::board::Board;

/// What a [`Record`](super::Record) holds.
#[derive(Clone, Copy, Debug)]
pub enum Content<'a> {
    /// A board. An answer that is a placement is a board with a queen in every column.
    Board(&'a Board),
    /// An answer that is not a placement. Only a reader that takes answers yields it.
    Word(Word),
    /// A line of words before the first board, or between grids. It is owed no answer.
    Heading,
    /// Something that should have been a board.
    Invalid(&'a ParseError),
}

/// A [`Content`] that owns its data.
#[derive(Clone, Debug)]
pub(super) enum Item {
    Board(Board),
    Word(Word),
    Heading,
    Invalid(ParseError),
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

/// What few records have.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Extra {
    /// As JSON text.
    pub id: Option<String>,
    pub note: Option<String>,
    /// The value of a first line that is one number, and so may be the number of the other records.
    pub count: Option<u64>,
    /// The part of its timeout that reading took.
    pub spent: Duration,
    /// Set if it only stands in for the board of an answer that has none: why that is.
    pub surplus: Option<&'static str>,
}

/// A record that owns its data.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub line: u64,
    pub item: Item,
    pub extra: Option<Box<Extra>>,
}

pub(super) type Entries = VecDeque<Entry>;

impl Entry {
    pub fn new(line: u64, item: Item) -> Self {
        Self { line, item, extra: None }
    }

    pub fn with(self, extra: Extra) -> Self {
        Self { extra: (extra != Extra::default()).then(|| Box::new(extra)), ..self }
    }

    /// It keeps a note that it has already.
    pub fn add_note(&mut self, note: Option<String>) {
        if let Some(note) = note {
            self.extra.get_or_insert_default().note.get_or_insert(note);
        }
    }
}

/// The refusal of `text`, which was read in this syntax if it has one.
fn invalid(flaw: &Flaw, syntax: Option<Syntax>, text: &[u8], line: u64, options: &Options) -> Item {
    let mut error = flaw.locate(text, line);
    error.cause.extend(doubt::advice(flaw, syntax, text, options).map(|advice| format!("; {advice}")));
    Item::Invalid(error)
}

fn refusal(line: u64, flaw: &Flaw, options: &Options) -> Entry {
    Entry::new(line, invalid(flaw, None, b"", line, options))
}

/// What a line of a file in the `usual` syntax holds.
pub(super) enum Parsed {
    Nothing,
    /// A board with nothing more to say about it. It is in the caller's board, whose memory is reused.
    Board,
    Entry(Entry),
}

pub(super) fn read_text(
    usual: Syntax,
    text: &[u8],
    line: u64,
    options: &Options,
    board: &mut Board,
) -> Parsed {
    let mut meter = Meter::start(options, text.len(), Duration::ZERO);
    if usual == Syntax::Json {
        let (read, id, ignored) = json::read(text, &mut meter);
        let item = match read {
            Ok(json::Holds::Board(board)) => Item::Board(board),
            Ok(json::Holds::Word(word)) => Item::Word(word),
            Err(flaw) => invalid(&flaw, None, text, line, options),
        };
        let note = ignored.map(|keys| printable(format_args!("unknown keys are ignored: {keys}")));
        let extra = Extra { id, note, spent: meter.spent(), ..Extra::default() };
        return Parsed::Entry(Entry::new(line, item).with(extra));
    } else if usual != Syntax::Csplib && is_empty(text) {
        return Parsed::Nothing;
    } else if let Some(word) = options.word(text) {
        return Parsed::Entry(Entry::new(line, Item::Word(word)));
    }
    let syntax = syntax_of_line(usual, text, options);
    let read = parse::read(syntax, text, &mut meter, board);
    let note = (read.is_ok() || syntax != Syntax::Lines)
        .then(|| doubt::about_line(syntax, usual, text, options))
        .flatten();
    let item = match read {
        Ok(()) if note.is_none() && !meter.is_running() => return Parsed::Board,
        Ok(()) => Item::Board(std::mem::replace(board, Board::smallest())),
        Err(flaw) => invalid(&flaw, Some(syntax), text, line, options),
    };
    Parsed::Entry(Entry::new(line, item).with(Extra { note, spent: meter.spent(), ..Extra::default() }))
}

/// Like [`read_text`], with any record as an entry.
pub(super) fn entry_of_text(syntax: Syntax, text: &Cut, options: &Options) -> Option<Entry> {
    let mut board = Board::smallest();
    let text = match text {
        Ok(text) => text,
        Err(error) => return Some(Entry::new(error.line, Item::Invalid(error.clone()))),
    };
    match read_text(syntax, text, text.line, options, &mut board) {
        Parsed::Nothing => None,
        Parsed::Board => Some(Entry::new(text.line, Item::Board(board))),
        Parsed::Entry(entry) => Some(entry),
    }
}

/// The records of an input.
pub(super) struct EntryReader<'a> {
    pub splitter: Splitter<'a>,
    pieces: Vec<Piece>,
    /// Whether a board, valid or not, has been read.
    has_begun: bool,
    /// Whether a line that was skipped seemed to name other columns than `lines` has.
    has_doubtful_heading: bool,
    /// Whether a line that was skipped opened a list.
    is_in_a_list: bool,
    /// The last header whose ignored columns have been named.
    noted_header: Option<Arc<Header>>,
    last_row_id: String,
}

impl<'a> EntryReader<'a> {
    pub fn new(splitter: Splitter<'a>) -> Self {
        Self {
            splitter,
            pieces: Vec::new(),
            has_begun: false,
            has_doubtful_heading: false,
            is_in_a_list: false,
            noted_header: None,
            last_row_id: String::new(),
        }
    }

    /// Reads a line or more, and adds the records that end there. False at the end of the input.
    pub fn read(&mut self, options: &Options, entries: &mut Entries) -> io::Result<bool> {
        let mut pieces = std::mem::take(&mut self.pieces);
        let goes_on = self.splitter.cut(options, &mut pieces)?;
        for piece in pieces.drain(..) {
            let entry = self.entry(piece, options);
            self.has_begun |= matches!(entry, Some(Entry { item: Item::Board(_) | Item::Invalid(_), .. }));
            entries.extend(entry);
        }
        self.pieces = pieces;
        Ok(goes_on)
    }

    fn entry(&mut self, piece: Piece, options: &Options) -> Option<Entry> {
        let is_first = !self.has_begun && options.format.is_none();
        if let Piece::Heading(line) | Piece::Empty(line) = &piece {
            self.has_doubtful_heading |= is_first && doubt::names_other_columns(line);
            self.is_in_a_list |= lists_opened(line) > 0;
        }
        Some(match piece {
            Piece::Empty(_) => return None,
            Piece::Heading(text) => Entry::new(text.line, Item::Heading),
            Piece::Refused(line, flaw) => refusal(line, &flaw, options),
            Piece::Text(syntax, text) => {
                let mut entry = entry_of_text(syntax, &text, options)?;
                if let (true, Ok(text)) = (is_first, &text)
                    && syntax_of_line(syntax, text, options) == syntax
                {
                    self.doubt_first_line(&mut entry, syntax, text, options);
                }
                entry
            }
            Piece::Grid(grid) => {
                let (line, meter) =
                    (grid.first_line, Meter::start(options, grid.rows.len().pow(2), grid.spent));
                let has_stars = grid.rows.iter().any(|(_, row)| row.has_stars);
                let has_two_empties = grid.rows.iter().any(|(_, row)| row.has_two_empties);
                let board = match grid.read(&meter) {
                    Ok(board) => board,
                    Err(flaw) => return Some(refusal(line, &flaw, options)),
                };
                let note = doubt::about_grid(&board, has_stars, has_two_empties, options);
                Entry::new(line, Item::Board(board)).with(Extra {
                    note,
                    spent: meter.spent(),
                    ..Extra::default()
                })
            }
            Piece::Row(header, text, cells) => {
                let row = TableRow { header: &header, cells: &cells };
                let mut entry = entry_of_row(&row, &text, options)?;
                if let Some(id) = entry.extra.as_ref().and_then(|extra| extra.id.as_ref()) {
                    let is_repeated = *id == self.last_row_id && id != "\"\"";
                    self.last_row_id.clone_from(id);
                    entry.add_note(is_repeated.then(|| doubt::SAME_ID.into()));
                }
                if !self.noted_header.as_ref().is_some_and(|noted| Arc::ptr_eq(noted, &header))
                    && matches!(entry.item, Item::Board(_))
                    && !is_read_as_a_line(&row)
                    && entry.extra.as_ref().is_none_or(|extra| extra.note.is_none())
                {
                    entry.add_note(doubt::about_header(&header));
                    self.noted_header = Some(header);
                }
                entry
            }
        })
    }

    fn doubt_first_line(&self, entry: &mut Entry, syntax: Syntax, text: &[u8], options: &Options) {
        entry.add_note((syntax == Syntax::Lines && self.has_doubtful_heading).then(|| doubt::HEADER.into()));
        let is_item =
            self.is_in_a_list && is_one_item(text) || lists_opened(text) > 0 && !text.contains(&b']');
        entry.add_note(is_item.then(|| doubt::ONE_ITEM.into()));
        entry.add_note(doubt::about_first_line(syntax, text, options));
        if let (Item::Board(board), Syntax::Lines, None) = (&entry.item, syntax, fields(text).nth(1)) {
            entry.extra.get_or_insert_default().count = Some(board.size().into());
        }
    }
}

fn entry_of_row(row: &TableRow, text: &Span, options: &Options) -> Option<Entry> {
    if is_read_as_a_line(row) && !is_empty(text) {
        let mut entry = entry_of_text(Syntax::Lines, &Ok(text.clone()), options)?;
        entry.add_note((!row.header.has_squares && row.cells.len() > 1).then(|| doubt::HEADER.into()));
        return Some(entry);
    }
    let mut meter = Meter::start(options, text.len(), Duration::ZERO);
    let item =
        row.read(&mut meter).map_or_else(|flaw| invalid(&flaw, None, text, text.line, options), Item::Board);
    let note = matches!(item, Item::Board(_)).then(|| doubt::about_row(row)).flatten();
    Some(Entry::new(text.line, item).with(Extra {
        id: row.id(),
        note,
        spent: meter.spent(),
        ..Extra::default()
    }))
}
