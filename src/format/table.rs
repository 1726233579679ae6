//! Tables whose header names their columns, in any order: as CSV, with tabs or spaces, or in Markdown.

use std::io::{Cursor, SeekFrom};

use csv::{ByteRecord, Position};

use super::dialect::Dialect;
use super::doubt::Doubt;
use super::fields::{Field, fields, is_empty};
use super::lines;
use super::options::Advice;
use super::record::{Entries, Entry, Flaw, Item, quoted};
use super::syntax::Syntax;
use crate::board::{Board, Origin};

/// Each name of a header takes some 100 bytes of memory.
const LONGEST_HEADER: usize = 256 << 10;
/// A quoted cell may go on for this many bytes. Then its quote is taken to be a stray one.
const LONGEST_CELL: usize = 1 << 16;

#[derive(Clone, PartialEq, Eq)]
enum Name {
    Size,
    Id,
    /// With the number of the queen, as written.
    Column(String),
    Row(String),
    Unnamed,
    Other,
}

impl Name {
    fn of(cell: &[u8]) -> Self {
        let text = String::from_utf8_lossy(cell).to_lowercase();
        let (word, number): (String, String) =
            text.chars().filter(|c| c.is_alphanumeric()).partition(|c| c.is_alphabetic());
        let bare = ["queen", "given", "board", "q"]
            .iter()
            .find_map(|prefix| word.strip_prefix(prefix))
            .unwrap_or(&word);
        let bare = ["index", "ofqueen"].iter().find_map(|suffix| bare.strip_suffix(suffix)).unwrap_or(bare);
        match bare {
            "n" | "size" if number.is_empty() => Self::Size,
            "id" if number.is_empty() => Self::Id,
            "col" | "cols" | "column" | "columns" | "c" | "x" => Self::Column(number),
            "row" | "rows" | "r" | "y" => Self::Row(number),
            _ if word.is_empty() && number.is_empty() => Self::Unnamed,
            _ => Self::Other,
        }
    }
}

/// Cuts rows into cells.
struct Cutter {
    /// `None` if spaces part the cells.
    csv: Option<csv::Reader<Cursor<Vec<u8>>>>,
    cells: ByteRecord,
}

impl Cutter {
    fn new(delimiter: Option<u8>) -> Self {
        let reader = |delimiter| {
            csv::ReaderBuilder::new()
                .delimiter(delimiter)
                .has_headers(false)
                .flexible(true)
                .from_reader(Cursor::default())
        };
        Self { csv: delimiter.map(reader), cells: ByteRecord::new() }
    }

    /// False if the text ends inside quotes.
    fn cut(&mut self, text: &[u8]) -> bool {
        self.cells.clear();
        let Some(csv) = &mut self.csv else {
            self.cells.extend(fields(text).map(|field| field.text));
            return true;
        };
        // A second line is read as a part of the first only inside quotes.
        let buffer = csv.get_mut().get_mut();
        buffer.clear();
        buffer.extend(text.iter().chain(b"\n\n"));
        let read = csv
            .seek_raw(SeekFrom::Start(0), Position::new())
            .and_then(|()| csv.read_byte_record(&mut self.cells));
        read.is_ok() && csv.position().byte() <= text.len() as u64 + 1
    }
}

pub(super) struct TableReader {
    cutter: Cutter,
    layout: Layout,
    doubt: Option<Doubt>,
    /// A row with an open quote, and its line.
    unfinished: Option<(u64, Vec<u8>)>,
}

struct Layout {
    width: usize,
    size: usize,
    id: Option<usize>,
    /// The places of each queen's column and row.
    queens: Vec<(usize, usize)>,
    /// Whether it starts as `lines` does. Then a row that does not fit it is read as one of those.
    is_in_order: bool,
}

impl TableReader {
    /// The reader for the rows below a header. `None` if the line is no header that can be followed, or names just
    /// what `lines` reads.
    pub fn below(line: &[u8]) -> Option<Self> {
        if line.len() > LONGEST_HEADER {
            return None;
        }
        let delimiter = [b'\t', b';', b',', b'|'].into_iter().filter(|delimiter| line.contains(delimiter));
        let delimiter =
            delimiter.max_by_key(|delimiter| line.iter().filter(|&byte| byte == delimiter).count());
        let mut cutter = Cutter::new(delimiter);
        let mut names: Vec<Name> = cutter.cut(line).then(|| cutter.cells.iter().map(Name::of).collect())?;
        while names.pop_if(|name| *name == Name::Unnamed).is_some() {}
        let places =
            |wanted: &Name| (0..names.len()).filter(|&place| names[place] == *wanted).collect::<Vec<_>>();
        let (mut queens, mut is_paired) = (Vec::new(), true);
        for (place, name) in names.iter().enumerate() {
            if let Name::Column(number) | Name::Row(number) = name {
                let (columns, rows) =
                    (places(&Name::Column(number.clone())), places(&Name::Row(number.clone())));
                is_paired &= columns.len() == rows.len();
                queens.extend(columns.into_iter().zip(rows).filter(|&(column, _)| column == place));
            }
        }
        let (sizes, ids, others) = (places(&Name::Size), places(&Name::Id), places(&Name::Other));
        let size = *sizes.first()?;
        let is_in_order =
            size == 0 && queens.iter().copied().eq((0..queens.len()).map(|i| (2 * i + 1, 2 * i + 2)));
        // The queens may be all in one cell, as in `n,queens`, and the words may be a sentence.
        let is_prose = !others.is_empty()
            && if queens.is_empty() {
                size == 0 || ids.is_empty()
            } else {
                delimiter.is_none() && queens.iter().all(|&(column, row)| size < column && column < row)
            };
        let is_lines = is_in_order && names.len() == 1 + 2 * queens.len() && delimiter != Some(b'|');
        if is_prose || is_lines || !is_paired || sizes.len().max(ids.len()) > 1 {
            return None;
        }
        let ignored: Vec<String> =
            others.iter().take(8).map(|&place| quoted(cutter.cells[place].trim_ascii())).collect();
        let layout = Layout { width: names.len(), size, id: ids.first().copied(), queens, is_in_order };
        let doubt = (!ignored.is_empty()).then(|| Doubt::IgnoredColumns(ignored.join(", ")));
        Some(Self { cutter, layout, doubt, unfinished: None })
    }

    pub fn push_line(&mut self, line: &[u8], number: u64, dialect: &Dialect, entries: &mut Entries) {
        let is_rule = line.contains(&b'-') && line.iter().all(|byte| b"|-: ".contains(byte));
        let (number, text) = match self.unfinished.take() {
            Some((number, start)) => (number, [&start, &b"\n"[..], line].concat()),
            None if is_empty(line) || is_rule => return,
            None => (number, line.to_vec()),
        };
        if !self.cutter.cut(&text) {
            let is_too_long = text.len() > LONGEST_CELL;
            self.unfinished = Some((number, text));
            if is_too_long {
                self.finish(entries);
            }
            return;
        }
        let (cells, layout) = (&self.cutter.cells, &self.layout);
        if layout.is_in_order && (layout.is_exceeded_by(cells) || cells.len() == 1) {
            return Syntax::Lines.push_line(&text, number, dialect, entries);
        }
        let id = layout.id.and_then(|place| cells.get(place)).map(<[u8]>::trim_ascii);
        let id = id.map(|id| serde_json::Value::from(String::from_utf8_lossy(id)).to_string());
        let is_total = |cell: &[u8]| {
            [&b"total"[..], b"sum"].iter().any(|word| cell.trim_ascii().eq_ignore_ascii_case(word))
        };
        let doubt = self.doubt.take().or(cells.iter().any(is_total).then_some(Doubt::Total));
        let board = layout.board(cells, dialect.origin);
        entries.push_back(Entry::read(number, &text, board.map(Item::Board)).with_id(id).with_doubt(doubt));
    }

    pub fn finish(&mut self, entries: &mut Entries) {
        let cause = "a quote is not closed, so the lines below this one are a part of it";
        entries.extend(self.unfinished.take().map(|(number, _)| Entry::refusal(number, cause)));
    }
}

impl Layout {
    fn is_exceeded_by(&self, cells: &ByteRecord) -> bool {
        cells.iter().skip(self.width).any(|cell| fields(cell).next().is_some())
    }

    fn board(&self, cells: &ByteRecord, origin: Origin) -> Result<Board, Flaw> {
        if self.is_exceeded_by(cells) {
            return Err(Flaw::new(
                0,
                format_args!("this row has more cells than the header's {}", self.width),
            ));
        }
        // Each delimiter is one byte, and quotes are few.
        let field = |place: usize| {
            let (cell, offset) = (cells.get(place)?, cells.range(place)?.start + place);
            let mut fields = fields(cell);
            let first = fields.next().filter(|first| !matches!(first.text, b"NaN" | b"NA" | b"nan"))?;
            Some(if fields.next().is_none() {
                Field::new(offset + first.offset, first.text)
            } else {
                Field::new(offset, cell)
            })
        };
        let size = field(self.size).ok_or_else(|| Flaw::new(0, "the size is missing"))?;
        let mut board = Board::new(size.size()?).map_err(|error| Flaw::new(size.offset, error))?;
        for &(column, row) in &self.queens {
            match (field(column), field(row)) {
                (None, None) => {}
                (None, Some(row)) => {
                    return Err(Flaw::new(
                        row.offset,
                        format_args!("row {} has no column", quoted(row.text)),
                    ));
                }
                (Some(column), row) => lines::place(column, row, origin, &mut board).map_err(|flaw| {
                    let has_zero = origin == Origin::One
                        && row.iter().chain([&column]).any(|field| field.integer() == Some(0));
                    flaw.with_advice(has_zero.then_some(Advice::FromZero))
                })?,
            }
        }
        Ok(board)
    }
}
