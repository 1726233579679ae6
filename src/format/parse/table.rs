//! A row of a table whose [`Header`] names its columns: as CSV, with tabs or spaces, or in Markdown.

use std::io::{Cursor, SeekFrom};
use std::sync::Arc;

use csv::{ByteRecord, Position};

use super::header::{Column, Header, Role};
use super::{fen, lines, rows};
use crate::board::{Board, Origin};
use crate::format::fields::{Field, fields_of_cell};
use crate::format::flaw::{Flaw, Symptom, count, quoted};
use crate::format::meter::Meter;

/// Cuts rows into cells.
pub(in crate::format) struct CellCutter {
    /// `None` if spaces separate the cells.
    pub delimiter: Option<u8>,
    csv: csv::Reader<Cursor<Vec<u8>>>,
    /// The last row's cells, whose memory is reused once that row has been read.
    cells: Arc<ByteRecord>,
}

impl CellCutter {
    /// The delimiter is the commonest one in the header, first of all outside round brackets.
    pub fn for_header(line: &[u8]) -> Self {
        let delimiters = [b'\t', b';', b',', b'|'].into_iter().filter(|delimiter| line.contains(delimiter));
        let outside = || line.split(|byte| b"()".contains(byte)).step_by(2);
        let uses = |&delimiter: &u8| {
            (outside().map(|text| count(delimiter, text)).sum::<usize>(), count(delimiter, line))
        };
        let delimiter = delimiters.max_by_key(uses);
        let mut csv = csv::ReaderBuilder::new();
        csv.delimiter(delimiter.unwrap_or(b' ')).has_headers(false).flexible(true);
        Self { delimiter, csv: csv.from_reader(Cursor::default()), cells: Arc::default() }
    }

    /// Whether a line ends inside a quoted cell, given whether it starts in one. `None` if it closes a cell of an
    /// earlier line with a quote that ends no cell, and so more likely opens another.
    pub fn ends_in_quotes(&self, line: &[u8], mut inside: bool) -> Option<bool> {
        let (mut quotes, mut is_continued) = (memchr::memchr_iter(b'"', line).peekable(), inside);
        while let Some(at) = quotes.next().filter(|_| self.delimiter.is_some()) {
            if !inside {
                inside = at == 0 || Some(line[at - 1]) == self.delimiter;
            } else if quotes.next_if_eq(&(at + 1)).is_none() {
                let ends_cell = line.get(at + 1).is_none_or(|&next| Some(next) == self.delimiter);
                (ends_cell || !is_continued).then_some(())?;
                (inside, is_continued) = (false, false);
            }
        }
        Some(inside)
    }

    pub fn cut(&mut self, text: &[u8]) -> Option<Arc<ByteRecord>> {
        let cells = Arc::make_mut(&mut self.cells);
        cells.clear();
        match self.delimiter {
            None => cells.extend(fields_of_cell(text).map(|field| field.text)),
            Some(delimiter) if !text.contains(&b'"') => cells.extend(text.split(|&byte| byte == delimiter)),
            Some(_) => {
                let buffer = self.csv.get_mut().get_mut();
                buffer.clear();
                buffer.extend(text.iter().chain(b"\n"));
                self.csv.seek_raw(SeekFrom::Start(0), Position::new()).ok()?;
                self.csv.read_byte_record(cells).ok()?;
            }
        }
        Some(Arc::clone(&self.cells))
    }
}

/// The cells of one row.
pub(in crate::format) struct TableRow<'t> {
    pub header: &'t Header,
    pub cells: &'t ByteRecord,
}

impl TableRow<'_> {
    /// The fields of a cell, with about their offsets in the line: each delimiter is one byte, and quotes are few.
    fn fields(&self, place: usize) -> impl Iterator<Item = Field<'_>> + Clone {
        let cell = self.cells.get(place).filter(|cell| !matches!(cell.trim_ascii(), b"NaN" | b"NA" | b"nan"));
        let start = self.cells.range(place).map_or(0, |range| range.start + place);
        fields_of_cell(cell.unwrap_or_default()).map(move |field| field.moved_by(start))
    }

    /// A cell that should be one number.
    fn number(&self, place: usize) -> Option<Field<'_>> {
        let (cell, start) = (self.cells.get(place)?, self.cells.range(place)?.start + place);
        if !cell.is_empty() && cell.iter().all(u8::is_ascii_digit) {
            return Some(Field::new(start, cell));
        }
        let mut fields = self.fields(place);
        let first = fields.next()?;
        Some(if fields.next().is_none() { first } else { Field::new(first.offset, &self.cells[place]) })
    }

    pub fn has_more_cells_than_names(&self) -> bool {
        (self.header.columns.len()..self.cells.len()).any(|place| self.fields(place).next().is_some())
    }

    /// Whether the cells after the size, in columns that the header does not explain, would be queens in `lines`.
    pub fn has_bare_pairs(&self) -> bool {
        let number = |place| self.number(place).map(|cell| cell.integer());
        let (size, numbers) = (number(0).flatten(), || (1..self.cells.len()).filter_map(number));
        !self.header.has_squares
            && numbers().all(|number| number >= Some(0) && number <= size)
            && numbers().next().is_some()
            && numbers().count().is_multiple_of(2)
    }

    /// As JSON text.
    pub fn id(&self) -> Option<String> {
        let cell = self.cells.get(self.header.id?)?;
        let mut id = Vec::with_capacity(cell.len() + 2);
        serde_json::to_writer(&mut id, &String::from_utf8_lossy(cell.trim_ascii())).ok()?;
        String::from_utf8(id).ok()
    }

    pub fn read(&self, meter: &mut Meter) -> Result<Board, Flaw> {
        if self.has_more_cells_than_names() {
            return Err(Flaw::new(
                0,
                "this row has more cells than the header; a list in one cell needs quotes",
            ));
        }
        let size = self
            .header
            .size
            .ok_or_else(|| Flaw::new(0, "the header needs exactly one column for the size, such as `n`"))?;
        let size = self.number(size).ok_or_else(|| Flaw::new(0, "the size is missing"))?;
        let mut board = Board::new(size.size()?).map_err(|error| Flaw::new(size.offset, error))?;
        let (origin, ignores) = (meter.options.origin, meter.options.ignores_other_keys);
        if !ignores && self.header.fits_lines && self.has_bare_pairs() {
            let cause = "the columns after the size may be a queen's; if so, name them `col` and `row`";
            return Err(Flaw::new(0, cause).with(Symptom::OtherKey));
        }
        // A row may have any number of cells fewer than the header.
        for (place, (column, name)) in self.header.columns.iter().enumerate().take(self.cells.len()) {
            let refusal = |cause: &str| {
                let offset = self.fields(place).next().map_or(0, |field| field.offset);
                Err(Flaw::new(offset, format_args!("the column {name} {cause}")).with(Symptom::OtherKey))
            };
            match *column {
                Column::List(Role::Given, _) if board.size() > 2 && self.may_be_rows(place, board.size()) => {
                    let cause = format_args!(
                        "the column {name} may list rows; write its queens as pairs, such as `(1, 2)`"
                    );
                    return Err(Flaw::new(0, cause));
                }
                Column::List(..) if matches!(self.cells[place].trim_ascii(), b"None" | b"null" | b"-") => {}
                Column::List(role, false) => lines::add_squares(self.fields(place), role, meter, &mut board)?,
                Column::List(role, true) => {
                    let mut fields: Vec<Field> = self.fields(place).collect();
                    fields.chunks_mut(2).for_each(<[Field]>::reverse);
                    lines::add_squares(fields.into_iter(), role, meter, &mut board)?;
                }
                Column::Square(role, row) => self.add_square(place, row, role, origin, &mut board)?,
                Column::Row(role, column) if column >= self.cells.len() => {
                    self.add_square(column, place, role, origin, &mut board)?
                }
                Column::Other if self.header.is_label(place) => {}
                Column::Unclear
                    if !ignores && self.number(place).is_some_and(|cell| cell.integer().is_some()) =>
                {
                    return refusal(
                        "seems to be half of a square; name those `col` and `row`, or `blocked_col` and `blocked_row`",
                    );
                }
                Column::Unclear | Column::Unnamed | Column::Other
                    if !ignores && self.looks_like_squares(place, &board) =>
                {
                    return refusal("seems to hold squares; name it `queens` or `blocked`");
                }
                _ => {}
            }
        }
        Ok(board)
    }

    fn add_square(
        &self,
        column: usize,
        row: usize,
        role: Role,
        origin: Origin,
        board: &mut Board,
    ) -> Result<(), Flaw> {
        match (self.number(column), self.number(row)) {
            (None, None) => Ok(()),
            (None, Some(row)) => {
                Err(Flaw::new(row.offset, format_args!("row {} has no column", quoted(row.text))))
            }
            (Some(column), row) => lines::add_pair(column, row, role, origin, board),
        }
    }

    /// Whether a cell has a number for each column, and does not group them in pairs.
    fn may_be_rows(&self, place: usize, size: u32) -> bool {
        let (cell, brackets) =
            (&self.cells[place], count(b'[', &self.cells[place]) + count(b'(', &self.cells[place]));
        self.fields(place).count() == size as usize
            && self.fields(place).all(|field| field.chess_square().is_none())
            && (brackets == 1 || brackets == 0 && rows::permutation(cell).is_some())
    }

    /// Whether a cell is squares of this board, a list of its rows, or a picture of it.
    fn looks_like_squares(&self, place: usize, board: &Board) -> bool {
        let (size, cell) = (board.size(), &self.cells[place]);
        if !cell.iter().any(|byte| byte.is_ascii_digit() || *byte == b'Q') {
            return false;
        }
        let fields = self.fields(place).count();
        let is_square =
            |field: Field| field.chess_square().is_some_and(|square| square.column.max(square.row) <= size);
        let is_number =
            |field: Field| field.integer().is_some_and(|number| (-1..=size.into()).contains(&number));
        let marks = cell.iter().filter(|mark| b"Qq.x".contains(mark)).count() as u64;
        fields > 0 && self.fields(place).all(is_square)
            || fields > 1 && self.fields(place).all(is_number)
            || size > 1 && marks == u64::from(size).pow(2) && cell.contains(&b'Q')
            || fen::recognises(cell) && cell.contains(&b'Q')
    }
}
