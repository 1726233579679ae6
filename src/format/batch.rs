//! A run of records, as the threads are given them.

use std::io;
use std::sync::Arc;

use super::entry::{self, Content, Entries, Entry, Extra, Item, Parsed};
use super::fields::{fields, is_empty};
use super::options::Options;
use super::parse::{Syntax, clean, plain_json};
use super::pieces::objects::ObjectCutter;
use super::queue::Span;
use super::replies::{Page, Pairing, Reply};
use crate::board::{Board, Origin};

/// What a parsed record counts for in [`Batch::remaining`]: about the length of a short line.
const ENTRY_BYTES: usize = 16;

/// One item of the input.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Record<'a> {
    /// The line on which it starts, from 1.
    pub line: u64,
    /// What it is.
    pub content: Content<'a>,
    pub(crate) extra: Option<&'a Extra>,
    /// Its answer, if the input is read beside a file of those.
    pub(crate) reply: Option<Reply<'a>>,
}

impl<'a> Record<'a> {
    pub(super) fn of(entry: &'a Entry) -> Self {
        Self { line: entry.line, content: entry.item.content(), extra: entry.extra.as_deref(), reply: None }
    }

    /// The `id` that the input gave it, as JSON text: a string in quotes, or a number.
    pub fn id(&self) -> Option<&'a str> {
        self.extra?.id.as_deref()
    }

    /// How else its writer may have meant it, and the option that would say so.
    pub fn note(&self) -> Option<String> {
        self.extra?.note.clone()
    }

    /// If it only stands in for the board of an answer that has none, why that is.
    pub(crate) fn surplus(&self) -> Option<&'static str> {
        self.extra?.surplus
    }
}

/// A run of records. Formats with a record on each line are parsed only as those are taken, on whichever thread
/// holds the batch.
#[derive(Clone, Debug)]
pub struct Batch {
    /// Records that have been parsed. They come before the lines.
    entries: Entries,
    /// Whole lines that are still to be parsed.
    lines: Span,
    syntax: Syntax,
    options: Arc<Options>,
    /// Whether the lines are in `lines` from 1, which has the fast paths.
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
    pub(super) fn new(
        entries: Entries,
        lines: Option<(Syntax, Span)>,
        options: &Arc<Options>,
        weight: usize,
    ) -> Self {
        let (syntax, lines) = lines.unwrap_or((Syntax::Lines, Span::default()));
        Self {
            entries,
            lines,
            syntax,
            options: Arc::clone(options),
            is_plain: syntax == Syntax::Lines && options.origin == Origin::One,
            page: None,
            next_reply: 0,
            weight,
            board: Board::smallest(),
            current: Entry::new(0, Item::Heading),
        }
    }

    /// The next record. It borrows from the batch, which reuses one board's memory.
    #[inline(always)]
    pub fn next_record(&mut self) -> Option<Record<'_>> {
        if self.is_plain
            && self.entries.is_empty()
            && let Some(window) = self.lines.first_chunk()
            && let Some(len) = clean::read(window, &mut self.board)
        {
            self.lines.skip(len, 1);
            return Some(self.board_record());
        }
        self.next_unusual_record()
    }

    #[inline(always)]
    fn board_record(&mut self) -> Record<'_> {
        let reply = take_reply(&self.page, &mut self.next_reply);
        Record { line: self.lines.line - 1, content: Content::Board(&self.board), extra: None, reply }
    }

    /// The whole lines that come next, if they are in `lines` from 1.
    #[inline(always)]
    pub(crate) fn unparsed(&self) -> &[u8] {
        if self.is_plain && self.entries.is_empty() { &self.lines } else { &[] }
    }

    #[inline(always)]
    pub(crate) fn skip_lines(&mut self, bytes: usize, lines: u64) {
        self.lines.skip(bytes, lines);
    }

    #[inline(never)]
    fn next_unusual_record(&mut self) -> Option<Record<'_>> {
        while self.entries.is_empty() {
            if self.parse_line()? {
                return Some(self.board_record());
            }
        }
        self.current = self.entries.pop_front()?;
        Some(Record { reply: take_reply(&self.page, &mut self.next_reply), ..Record::of(&self.current) })
    }

    /// Parses the next line, if there is one. True if it is a plain board, which is then in `self.board`. Otherwise its
    /// records, if it has any, are added to the entries.
    #[inline(always)]
    fn parse_line(&mut self) -> Option<bool> {
        let (lines, options) = (&mut self.lines, &*self.options);
        if self.syntax == Syntax::Json
            && let Some((id, len)) = plain_json::read_first_line(lines, options, &mut self.board)
        {
            if let Some(id) = id {
                let extra = Extra { id: Some(id.into()), ..Extra::default() };
                self.entries.push_back(Entry::new(lines.line, Item::Board(self.board.clone())).with(extra));
            }
            let is_board = id.is_none();
            lines.skip(len, 1);
            return Some(is_board);
        }
        let (len, mut is_board) = (memchr::memchr(b'\n', lines)?, false);
        if self.syntax == Syntax::Json {
            let mut objects = ObjectCutter::default();
            let mut add = |cut| self.entries.extend(entry::entry_of_text(Syntax::Json, &cut, options));
            objects.push_line(&lines.part(0..len), options, &mut add);
            objects.finish(&mut add);
        } else {
            match entry::read_text(self.syntax, &lines[..len], lines.line, options, &mut self.board) {
                Parsed::Nothing => {}
                Parsed::Board => is_board = true,
                Parsed::Entry(entry) => self.entries.push_back(entry),
            }
        }
        lines.skip(len + 1, 1);
        lines.release();
        Some(is_board)
    }

    /// The line of the next record, or one before it.
    pub(crate) fn line(&self) -> u64 {
        self.entries.front().map_or(self.lines.line, |entry| entry.line)
    }

    /// How much is left, in about bytes of input; 0 only if there is nothing.
    #[inline]
    pub fn remaining(&self) -> usize {
        ENTRY_BYTES * self.entries.len() + self.lines.len()
    }

    /// About how much memory it holds.
    pub(crate) fn weight(&self) -> usize {
        self.weight
    }

    /// Takes the first records, about `amount` of [`Self::remaining`] and at least one line, into a
    /// batch of their own.
    pub fn split_front(&mut self, amount: usize) -> Self {
        let entries = amount.div_ceil(ENTRY_BYTES).max(1).min(self.entries.len());
        let from = amount.saturating_sub(1).min(self.lines.len());
        let line_end =
            || memchr::memchr(b'\n', &self.lines[from..]).map_or(self.lines.len(), |at| from + at + 1);
        let front = self.split_at(entries, if entries == 0 { line_end() } else { 0 });
        if let Some(page) = &self.page {
            (0..entries).for_each(|_| _ = page.take_reply(&mut self.next_reply));
            if entries == 0 {
                self.next_reply = page.first_from(self.next_reply, self.lines.line);
            }
        }
        front
    }

    /// Takes this many entries, and this many bytes of the lines.
    fn split_at(&mut self, entries: usize, bytes: usize) -> Self {
        let (entries, lines) =
            (self.entries.drain(..entries).collect(), (self.syntax, self.lines.split_front(bytes)));
        let front = Self::new(entries, Some(lines), &self.options, self.weight);
        Self { page: self.page.clone(), next_reply: self.next_reply, ..front }
    }

    /// Takes as many records as a page has room for the answers of, with those answers.
    pub(super) fn pair_front(&mut self, pairing: &mut Pairing) -> io::Result<Self> {
        // Only in `lines` is each line one record, with its size at the start and no id.
        while self.syntax != Syntax::Lines && self.parse_line_to_entries().is_some() {}
        let (mut page, mut entries, mut start) =
            (pairing.new_page(self.entries.len() + self.lines.len() / 6), 0, 0);
        while !page.is_full()
            && let Some(entry) = self.entries.get(entries)
        {
            let size = || if let Item::Board(board) = &entry.item { Some(board.size()) } else { None };
            match entry.item {
                Item::Heading => page.skip(entry.line),
                _ => pairing.take(entry.line, Record::of(entry).id(), &size, &mut page)?,
            }
            entries += 1;
        }
        let lines = &self.lines[..];
        for (end, number) in memchr::memchr_iter(b'\n', lines).zip(self.lines.line..) {
            if page.is_full() {
                break;
            }
            let line = &lines[start..end];
            if !is_empty(line) {
                pairing.take(number, None, &|| fields(line).next()?.size().ok(), &mut page)?;
            }
            start = end + 1;
        }
        Ok(self.split_at(entries, start).with_page(page))
    }

    /// A batch that stands in for the boards of some answers that have none.
    pub(super) fn of_surplus(pairing: &mut Pairing, options: &Arc<Options>) -> io::Result<Option<Self>> {
        const MOST: usize = 1 << 12;
        let mut entries = Entries::new();
        while entries.len() < MOST
            && let Some(line) = pairing.next_surplus()?
        {
            entries.push_back(
                Entry::new(line, Item::Heading)
                    .with(Extra { surplus: Some(pairing.cause_of_surplus()), ..Extra::default() }),
            );
        }
        Ok((!entries.is_empty()).then(|| Self::new(entries, None, options, 0)))
    }

    fn with_page(self, page: Page) -> Self {
        Self { weight: self.weight + page.bytes(), page: Some(Arc::new(page)), next_reply: 0, ..self }
    }

    /// The next record as an entry of its own.
    pub(super) fn next_entry(&mut self) -> Option<Entry> {
        while self.entries.is_empty() {
            self.parse_line_to_entries()?;
        }
        self.entries.pop_front()
    }

    fn parse_line_to_entries(&mut self) -> Option<()> {
        let board = self.parse_line()?.then(|| Item::Board(self.board.clone()));
        self.entries.extend(board.map(|board| Entry::new(self.lines.line - 1, board)));
        Some(())
    }
}

#[inline(always)]
fn take_reply<'p>(page: &'p Option<Arc<Page>>, next: &mut usize) -> Option<Reply<'p>> {
    page.as_ref()?.take_reply(next)
}
