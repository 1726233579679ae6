use std::io;
use std::ops::Range;
use std::sync::Arc;

use super::dialect::Dialect;
use super::record::{Content, Entries, Entry, Item, Record};
use super::replies::{Page, Replies, Reply};
use super::syntax::Syntax;
use super::{clean, fields, json};
use crate::board::{Board, Origin};

/// What a parsed record counts for in [`Batch::remaining`]: about the length of a short line.
const ENTRY_BYTES: usize = 16;

/// A run of records. Formats with a record on each line are parsed only as those are taken, on whichever thread
/// holds the batch.
#[derive(Clone, Debug)]
pub struct Batch {
    /// Records that have been parsed. They come before the text.
    entries: Entries,
    text: Arc<Vec<u8>>,
    /// The whole lines of `text` that are still to be parsed, and the number of the first.
    range: Range<usize>,
    line: u64,
    syntax: Syntax,
    dialect: Arc<Dialect>,
    /// Whether the text is in `lines` from 1, which has the fast paths.
    is_plain: bool,
    /// An answer for each record, and the place of the next one's.
    page: Option<Arc<Page>>,
    next_reply: usize,
    /// The bytes of input that it stands for.
    weight: usize,
    board: Board,
    current: Entry,
}

impl Batch {
    pub(super) fn new(entries: Entries, dialect: &Arc<Dialect>, weight: usize) -> Self {
        Self {
            entries,
            text: Arc::default(),
            range: 0..0,
            line: 0,
            syntax: Syntax::Lines,
            dialect: Arc::clone(dialect),
            is_plain: false,
            page: None,
            next_reply: 0,
            weight,
            board: Board::smallest(),
            current: Entry::new(0, Item::Heading),
        }
    }

    /// Adds the lines of `text` from `start` on, the first of which has this number.
    pub(super) fn with_lines(self, syntax: Syntax, text: Vec<u8>, start: usize, line: u64) -> Self {
        let is_plain = syntax == Syntax::Lines && self.dialect.origin == Origin::One;
        Self { range: start..text.len(), text: Arc::new(text), line, syntax, is_plain, ..self }
    }

    pub(super) fn with_page(self, page: Page) -> Self {
        Self { weight: self.weight + page.bytes(), page: Some(Arc::new(page)), ..self }
    }

    pub(super) fn line_count(&self) -> u64 {
        count_lines(&self.text[self.range.clone()])
    }

    /// The next record. It borrows from the batch, which reuses one board's memory.
    #[inline(always)]
    pub fn next_record(&mut self) -> Option<Record<'_>> {
        if self.is_plain
            && self.entries.is_empty()
            && let Some(window) = self.text[self.range.clone()].first_chunk()
            && let Some(len) = clean::read(window, &mut self.board)
        {
            self.skip_lines(len, 1);
            return Some(self.board_record());
        }
        self.next_unusual_record()
    }

    #[inline(always)]
    fn board_record(&mut self) -> Record<'_> {
        let reply = take_reply(&self.page, &mut self.next_reply);
        Record { line: self.line - 1, content: Content::Board(&self.board), extra: None, reply }
    }

    /// The whole lines that come next, if they are in `lines` from 1.
    #[inline(always)]
    pub(crate) fn unparsed(&self) -> &[u8] {
        if self.is_plain && self.entries.is_empty() { &self.text[self.range.clone()] } else { &[] }
    }

    #[inline(always)]
    pub(crate) fn skip_lines(&mut self, bytes: usize, lines: u64) {
        self.range.start += bytes;
        self.line += lines;
    }

    #[inline(never)]
    fn next_unusual_record(&mut self) -> Option<Record<'_>> {
        while self.entries.is_empty() {
            let rest = &self.text[self.range.clone()];
            if self.syntax == Syntax::Json
                && let Some(len) = json::read_first_line(rest, &self.dialect, &mut self.board)
            {
                self.skip_lines(len, 1);
                return Some(self.board_record());
            }
            let text = &rest[..memchr::memchr(b'\n', rest)?];
            let is_plain =
                self.syntax.read(text, self.line, &self.dialect, &mut self.board, &mut self.entries);
            self.skip_lines(text.len() + 1, 1);
            // The text of a huge board is not kept while that is solved.
            if self.range.is_empty() {
                (self.text, self.range) = (Arc::default(), 0..0);
            }
            if is_plain {
                return Some(self.board_record());
            }
        }
        self.current = self.entries.pop_front()?.name_options(self.dialect.names);
        Some(Record { reply: take_reply(&self.page, &mut self.next_reply), ..self.current.record() })
    }

    /// The line of the next record, or one before it.
    pub(crate) fn line(&self) -> u64 {
        self.entries.front().map_or(self.line, |entry| entry.line)
    }

    /// How much is left, in about bytes of input; 0 only if there is nothing.
    #[inline]
    pub fn remaining(&self) -> usize {
        ENTRY_BYTES * self.entries.len() + self.range.len()
    }

    /// About how much memory it holds.
    pub(crate) fn weight(&self) -> usize {
        self.weight
    }

    /// Takes the first records, about `amount` of [`Self::remaining`] and at least one line, into a
    /// batch of their own.
    pub fn split_front(&mut self, amount: usize) -> Self {
        let count = amount.div_ceil(ENTRY_BYTES).max(1).min(self.entries.len());
        let mut end = self.range.start;
        if count == 0 {
            let from = end.saturating_add(amount.saturating_sub(1)).min(self.range.end);
            end = memchr::memchr(b'\n', &self.text[from..self.range.end])
                .map_or(self.range.end, |at| from + at + 1);
        }
        self.split_at(count, end)
    }

    /// Takes so many entries, and the text before `end`.
    fn split_at(&mut self, entries: usize, end: usize) -> Self {
        let mut front = Self::new(self.entries.drain(..entries).collect(), &self.dialect, self.weight);
        (front.text, front.range, front.line) = (Arc::clone(&self.text), self.range.start..end, self.line);
        (front.syntax, front.is_plain) = (self.syntax, self.is_plain);
        (front.page, front.next_reply) = (self.page.clone(), self.next_reply);
        self.skip_lines(front.range.len(), front.line_count());
        if let Some(page) = &self.page {
            self.next_reply = if entries > 0 {
                self.next_reply + entries
            } else {
                page.first_from(self.next_reply, self.line)
            };
        }
        front
    }

    /// Takes as many records as a page has room for the answers of, with those answers.
    pub(super) fn pair_front(&mut self, replies: &mut Replies) -> io::Result<Self> {
        // A line of JSON may be several records, and each may have an id.
        if self.syntax == Syntax::Json {
            for (line, number) in self.text[self.range.clone()].split(|&byte| byte == b'\n').zip(self.line..)
            {
                self.syntax.push_line(line, number, &self.dialect, &mut self.entries);
            }
            self.range = 0..0;
        }
        let (mut page, mut entries, mut end) = (replies.new_page(), 0, self.range.start);
        while !page.is_full()
            && let Some(entry) = self.entries.get(entries)
        {
            match entry.item {
                Item::Heading => page.skip(entry.line),
                _ => replies.take(entry.line, entry.record().id(), &mut page)?,
            }
            entries += 1;
        }
        let line_ends =
            memchr::memchr_iter(b'\n', &self.text[self.range.clone()]).map(|at| self.range.start + at);
        for (line_end, number) in line_ends.zip(self.line..) {
            if page.is_full() {
                break;
            }
            if !fields::is_empty(&self.text[end..line_end]) {
                replies.take(number, None, &mut page)?;
            }
            end = line_end + 1;
        }
        Ok(self.split_at(entries, end).with_page(page))
    }
}

#[inline(always)]
fn take_reply<'p>(page: &'p Option<Arc<Page>>, next: &mut usize) -> Option<Reply<'p>> {
    page.as_ref()?.reply(std::mem::replace(next, *next + 1))
}

fn count_lines(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}
