//! The `grid` format: pictures of boards, parted by empty lines, lines of `#`, or their sizes. Row 1 is the last
//! line, unless labels say otherwise.

mod line;
mod lists;
mod picture;

pub(super) use line::{Marks, is_title};
pub(super) use lists::ListReader;

use super::dialect::Dialect;
use super::meter::Meter;
use super::record::{Entries, ParseError};
use crate::board::{Board, Square};
use line::{Line, Row};
use picture::Picture;

pub(super) const MAX_SIZE: u32 = 10_000;
pub(super) const TOO_LARGE: &str = "a grid is limited to size 10,000";

/// What a line would be in a grid.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Look {
    Other,
    Rule,
    Labels,
    /// It may have one mark that is not known, if most of its squares are.
    Row {
        width: u32,
        is_numbers: bool,
        is_labelled: bool,
    },
}

pub(super) fn look(line: &[u8], dialect: &Dialect) -> Look {
    match Line::read(line, &dialect.marks) {
        Line::Empty => Look::Other,
        Line::Rule => Look::Rule,
        Line::Labels { .. } => Look::Labels,
        Line::Row(row) => {
            let dots = line.iter().filter(|byte| b".-_".contains(byte)).count();
            let is_marks = row.flaw.is_none()
                || !row.is_prose
                    && row.width > 2
                    && (2 * dots > row.width as usize || row.queens.len() == 1 && row.digits == 0)
                || !row.is_prose && row.width == 1 && !row.queens.is_empty();
            let is_labelled = row.ends.iter().flatten().any(|end| end.flaw.is_some());
            let is_numbers = row.digits == row.width;
            if is_marks { Look::Row { width: row.width, is_numbers, is_labelled } } else { Look::Other }
        }
    }
}

#[derive(Default)]
pub(super) struct GridReader {
    open: Option<Picture>,
    /// A number above the first row. That row tells whether it is the size, or itself a row of 0 and 1.
    number: Option<(u64, Row, u32)>,
}

impl GridReader {
    pub fn push_line(&mut self, line: &[u8], number: u64, dialect: &Dialect, entries: &mut Entries) {
        let meter =
            Meter::start(dialect, line.len(), self.open.as_ref().map(|open| open.spent).unwrap_or_default());
        // The rest of a large grid that has failed is only passed over.
        if meter.is_running()
            && self.open.as_ref().is_some_and(|open| open.failure.is_some())
            && !line.starts_with(b"#")
        {
            return;
        }
        let read = match Line::read(line, &dialect.marks) {
            Line::Empty => self.mistaken_for_a_comment(line, dialect).map_or(Line::Empty, Line::Row),
            read => read,
        };
        match read {
            Line::Empty => return self.finish(dialect, entries),
            Line::Rule => {}
            Line::Labels { count, is_falling } => {
                let labels = &mut self.picture(number).labels;
                labels.extend((labels.len() < 3).then_some((count, is_falling)));
            }
            Line::Row(row) => match str::from_utf8(line.trim_ascii()).ok().and_then(|text| text.parse().ok())
            {
                Some(value) if row.digits == row.width && !self.goes_on_with(&row) => {
                    self.finish(dialect, entries);
                    self.number = Some((number, row, value));
                }
                _ => {
                    self.settle_number(Some(&row));
                    self.picture(number).push(number, row);
                }
            },
        }
        if let Some(open) = &mut self.open {
            open.spent = meter.spent();
            open.failure =
                open.failure.take().or_else(|| Some(meter.check().err()?.on_line(open.first_line)));
        }
    }

    fn picture(&mut self, number: u64) -> &mut Picture {
        self.open.get_or_insert_with(|| Picture::new(number))
    }

    /// A row that starts with `#` and is as wide as the last is no comment.
    fn mistaken_for_a_comment(&self, line: &[u8], dialect: &Dialect) -> Option<Row> {
        let open = self.open.as_ref()?;
        let width = open.rows.last()?.1.width;
        let row = (open.height() < width as usize && line.contains(&b'#'))
            .then(|| Row::read(line, &dialect.marks))?;
        (row.width == width && !row.is_prose).then_some(row)
    }

    /// Whether a line of digits is the next row of the grid being read.
    fn goes_on_with(&self, row: &Row) -> bool {
        let fits = |width: u32, height: usize| row.width == width && height < width as usize;
        row.flaw.is_none()
            && match (
                &self.number,
                self.open.as_ref().and_then(|open| Some((&open.rows.first()?.1, open.height()))),
            ) {
                (Some((_, above, value)), _) => {
                    row.width == *value || above.flaw.is_none() && fits(above.width, 1)
                }
                (None, Some((first, height))) => fits(first.width, height),
                (None, None) => false,
            }
    }

    fn settle_number(&mut self, below: Option<&Row>) {
        let Some((line, row, value)) = self.number.take() else {
            return;
        };
        let is_size =
            row.flaw.is_some() || below.is_some_and(|below| below.width != row.width || below.width == value);
        let picture = self.picture(line);
        picture.first_line = line;
        if is_size { picture.size = Some(value) } else { picture.push(line, row) }
    }

    pub fn finish(&mut self, dialect: &Dialect, entries: &mut Entries) {
        // A lone 0 closes a judge's file.
        self.number.take_if(|(_, row, value)| *value == 0 && row.width == 1);
        self.settle_number(None);
        entries.extend(self.open.take().map(|picture| picture.finish(dialect)));
    }

    /// Marks the grid being read as invalid.
    pub fn fail(&mut self, error: ParseError) {
        self.picture(error.line).failure.get_or_insert(error);
    }
}

/// Writes a picture and the empty line that ends it.
pub(super) fn write(out: &mut Vec<u8>, board: &Board, queens: impl Iterator<Item = Square>) {
    let (size, start) = (board.size() as usize, out.len());
    out.resize(start + size * (size + 1), b'.');
    let picture = &mut out[start..];
    picture.chunks_mut(size + 1).for_each(|line| line[size] = b'\n');
    for (square, mark) in
        board.blocked().map(|square| (square, b'x')).chain(queens.map(|queen| (queen, b'Q')))
    {
        if (1..=size).contains(&(square.column as usize)) && (1..=size).contains(&(square.row as usize)) {
            picture[(size - square.row as usize) * (size + 1) + square.column as usize - 1] = mark;
        }
    }
    out.push(b'\n');
}
