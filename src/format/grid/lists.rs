//! Grids as programs print them: a list of rows, or a list of such lists. A row is a string, or a list of marks.

use super::line::Row;
use super::picture::Picture;
use crate::format::dialect::Dialect;
use crate::format::fields::is_fence;
use crate::format::record::{Entries, Flaw};
use crate::format::text::Limit;

#[derive(Default)]
pub(in crate::format) struct ListReader {
    depth: usize,
    /// The text of the row being read.
    row: Vec<u8>,
    /// With the depth of the list that holds its rows.
    open: Option<(Picture, usize)>,
}

impl ListReader {
    pub fn push_line(&mut self, line: &[u8], number: u64, dialect: &Dialect, entries: &mut Entries) {
        let mut rest = if is_fence(line) { &[] } else { line };
        while let Some((&byte, after)) = rest.split_first() {
            rest = after;
            match byte {
                b'"' | b'\'' => {
                    let len = memchr::memchr(byte, rest).unwrap_or(rest.len());
                    let (text, after) = (&rest[..len], rest.get(len + 1..).unwrap_or_default());
                    rest = after;
                    // JSON may spell a queen `\u265b`.
                    let decoded = text
                        .contains(&b'\\')
                        .then(|| serde_json::from_slice::<String>(&[b"\"", text, b"\""].concat()).ok())
                        .flatten();
                    let text = decoded.as_ref().map_or(text, |text| text.as_bytes());
                    let is_blank = text.trim_ascii().is_empty();
                    self.row.extend_from_slice(if is_blank { b"." } else { text });
                    if !is_blank && String::from_utf8_lossy(text).trim().chars().nth(1).is_some() {
                        self.end_row(number, self.depth, dialect);
                    }
                }
                b'[' => self.depth += 1,
                b']' => {
                    self.depth = self.depth.saturating_sub(1);
                    self.end_row(number, self.depth, dialect);
                    let is_closed =
                        |(_, depth): &mut (Picture, usize)| self.depth < *depth || self.depth == 0;
                    entries.extend(self.open.take_if(is_closed).map(|(picture, _)| picture.finish(dialect)));
                }
                _ if Limit::default().check(self.row.len(), "").is_ok() => self.row.push(byte),
                _ => {}
            }
        }
    }

    fn end_row(&mut self, number: u64, depth: usize, dialect: &Dialect) {
        let mut row = Row::read(&self.row, &dialect.marks);
        self.row.clear();
        // Its offset is no place in the line.
        row.flaw = row.flaw.map(|flaw| Flaw::new(0, flaw.cause()));
        if row.width > 0 {
            self.open.get_or_insert_with(|| (Picture::new(number), depth)).0.push(number, row);
        }
    }

    pub fn finish(&mut self, number: u64, dialect: &Dialect, entries: &mut Entries) {
        self.end_row(number, self.depth, dialect);
        entries.extend(self.open.take().map(|(picture, _)| picture.finish(dialect)));
    }
}
