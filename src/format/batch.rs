use std::ops::Range;
use std::sync::Arc;

use super::record::{Content, Item, Items, Record};
use super::{clean, lines};
use crate::board::Board;

/// What a parsed record counts for in [`Batch::remaining`]: about the length of a short line.
const ITEM_BYTES: usize = 16;

/// A run of records. The `lines` format is parsed only as they are taken, on whichever thread holds
/// the batch.
#[derive(Clone, Debug)]
pub struct Batch {
    /// Records that the reader has parsed. They come before the text.
    items: Items,
    text: Arc<Vec<u8>>,
    /// The whole lines of `text` that are still to be parsed, and the number of the first.
    range: Range<usize>,
    line: u64,
    board: Board,
    item: Item,
}

impl Batch {
    pub(super) fn new(items: Items, text: Arc<Vec<u8>>, range: Range<usize>, line: u64) -> Self {
        Self { items, text, range, line, board: Board::smallest(), item: Item::Heading }
    }

    /// The next record. It borrows from the batch, which reuses one board's memory.
    #[inline(always)]
    pub fn next_record(&mut self) -> Option<Record<'_>> {
        if let Some(window) = unparsed(&self.items, &self.text, &self.range).first_chunk()
            && let Some(len) = clean::read(window, &mut self.board)
        {
            self.skip_lines(len, 1);
            return Some(Record { line: self.line - 1, content: Content::Board(&self.board) });
        }
        self.next_unusual_record()
    }

    /// The whole lines that come next, unless parsed records do.
    #[inline(always)]
    pub(crate) fn unparsed(&self) -> &[u8] {
        unparsed(&self.items, &self.text, &self.range)
    }

    #[inline(always)]
    pub(crate) fn skip_lines(&mut self, bytes: usize, lines: u64) {
        self.range.start += bytes;
        self.line += lines;
    }

    #[inline(never)]
    fn next_unusual_record(&mut self) -> Option<Record<'_>> {
        if let Some((line, item)) = self.items.pop_front() {
            self.item = item;
            return Some(Record { line, content: self.item.content() });
        }
        loop {
            let rest = &self.text[self.range.clone()];
            let text = &rest[..memchr::memchr(b'\n', rest)?];
            let line = self.line;
            self.range.start += text.len() + 1;
            self.line += 1;
            match lines::read(text, &mut self.board) {
                Ok(false) => {}
                Ok(true) => return Some(Record { line, content: Content::Board(&self.board) }),
                Err(flaw) => {
                    self.item = Item::Invalid(flaw.locate(text, line));
                    return Some(Record { line, content: self.item.content() });
                }
            }
        }
    }

    /// The line of the next record, or one before it.
    pub(crate) fn line(&self) -> u64 {
        self.items.front().map_or(self.line, |&(line, _)| line)
    }

    /// How much is left, in about bytes of input; 0 only if there is nothing.
    #[inline]
    pub fn remaining(&self) -> usize {
        ITEM_BYTES * self.items.len() + self.range.len()
    }

    /// Takes the first records, about `amount` of [`Self::remaining`] and at least one line, into a
    /// batch of their own.
    pub fn split_front(&mut self, amount: usize) -> Self {
        let count = amount.div_ceil(ITEM_BYTES).max(1).min(self.items.len());
        let (start, line) = (self.range.start, self.line);
        if count == 0 {
            let from = start.saturating_add(amount.saturating_sub(1)).min(self.range.end);
            self.range.start = memchr::memchr(b'\n', &self.text[from..self.range.end])
                .map_or(self.range.end, |at| from + at + 1);
            self.line += memchr::memchr_iter(b'\n', &self.text[start..self.range.start]).count() as u64;
        }
        Self::new(self.items.drain(..count).collect(), Arc::clone(&self.text), start..self.range.start, line)
    }
}

#[inline(always)]
fn unparsed<'a>(items: &Items, text: &'a [u8], range: &Range<usize>) -> &'a [u8] {
    if items.is_empty() { &text[range.clone()] } else { &[] }
}
