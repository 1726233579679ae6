//! Grids as programs print them: a list of rows, or a list of such lists. A row is a string, or a list of marks.

use super::Piece;
use crate::format::fields::{is_empty, is_fence};
use crate::format::flaw::Flaw;
use crate::format::options::Options;
use crate::format::parse::grid::Grid;
use crate::format::parse::marks::Row;
use crate::format::queue::Span;

/// The widest row of a grid is shorter than this, however it is spelled. More text is dropped, and the row refused.
const LONGEST_ROW: usize = 1 << 20;

pub(super) struct ListCutter {
    depth: usize,
    /// The text of the row being read.
    row: Vec<u8>,
    /// With the depth of the list that holds its rows.
    open: Option<(Box<Grid>, usize)>,
}

impl ListCutter {
    pub fn inside(depth: usize) -> Self {
        Self { depth, row: Vec::new(), open: None }
    }

    pub fn is_inside(&self) -> bool {
        self.depth > 0
    }

    pub fn push_line(&mut self, line: &Span, options: &Options, pieces: &mut Vec<Piece>) {
        let is_comment = self.depth == 0 && is_empty(line) && line.contains(&b'#');
        let mut rest = if is_fence(line) || is_comment { &[] } else { &line[..] };
        while let Some((&byte, after)) = rest.split_first() {
            rest = after;
            match byte {
                b'"' | b'\'' => {
                    let len = memchr::memchr(byte, rest).unwrap_or(rest.len());
                    self.push_string(&rest[..len], line.line, options);
                    rest = rest.get(len + 1..).unwrap_or_default();
                }
                b'[' => self.depth += 1,
                b']' => {
                    self.depth = self.depth.saturating_sub(1);
                    self.end_row(line.line, options);
                    let is_closed = |(_, depth): &mut (_, usize)| self.depth < *depth || self.depth == 0;
                    pieces.extend(self.open.take_if(is_closed).map(|(grid, _)| Piece::Grid(grid)));
                }
                _ if self.row.len() <= LONGEST_ROW => self.row.push(byte),
                _ => {}
            }
        }
        if self.depth == 0 {
            self.finish(line.line, options, pieces);
        }
    }

    /// A string of one character is a square, and a longer one a row.
    fn push_string(&mut self, text: &[u8], line: u64, options: &Options) {
        // JSON may spell a queen `\u265b`.
        let decode = || serde_json::from_slice::<String>(&[b"\"", text, b"\""].concat()).ok();
        let decoded = text.contains(&b'\\').then(decode).flatten();
        let text = decoded.as_ref().map_or(text, |text| text.as_bytes());
        let is_blank = text.trim_ascii().is_empty();
        self.row.extend(if is_blank { b"." } else { text }.iter().take(LONGEST_ROW + 1 - self.row.len()));
        if String::from_utf8_lossy(text).trim().chars().nth(1).is_some() {
            self.end_row(line, options);
        }
    }

    fn end_row(&mut self, line: u64, options: &Options) {
        let mut row = Row::read(&self.row, options);
        // The offset of its flaw is no place in the line.
        row.flaw = row.flaw.map(|flaw| Flaw::new(0, flaw.cause()).with(flaw.symptom));
        if self.row.len() > LONGEST_ROW {
            (row.width, row.flaw) = (1, Some(Flaw::new(0, "a row of a grid is limited to 1 MiB")));
        }
        // In a list, dashes are never a rule.
        row.dashes = 0;
        self.row.clear();
        if row.width > 0 {
            self.open
                .get_or_insert_with(|| (Box::new(Grid::new(line)), self.depth))
                .0
                .push(line, row, options);
        }
    }

    pub fn finish(&mut self, line: u64, options: &Options, pieces: &mut Vec<Piece>) {
        self.end_row(line, options);
        pieces.extend(self.open.take().map(|(grid, _)| Piece::Grid(grid)));
    }
}
