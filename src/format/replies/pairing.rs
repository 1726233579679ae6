//! Finds each board's answers: by position, or by id if both have one.

use std::io;
use std::sync::Arc;

use super::claim::Claim;
use super::envelope::notes_on_keys;
use super::reading::Leniency;
use super::skipped::{Skipped, key, key_of};
use crate::board::Board;
use crate::format::doubt;
use crate::format::entry::Item;
use crate::format::flaw::ParseError;
use crate::format::options::Options;
use crate::format::pieces::answers::{AnswerCutter, BoardSize};
use crate::format::queue::{Cut, LineQueue, line_of};

/// A page takes no more boards once it has this many bytes of text, or this many answers.
const FULL_TEXT: usize = 1 << 20;
const FULL_SLOTS: usize = 1 << 15;

/// An error in reading the answers, and not the boards.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub(crate) struct Unreadable(pub io::Error);

/// The answers to the records of a batch.
#[derive(Debug)]
pub(crate) struct Page {
    text: Vec<u8>,
    /// One for each record, and after it one for each further answer to the same board.
    slots: Vec<Slot>,
    /// The places of those further answers, rising.
    further: Vec<usize>,
    /// Why some answers could not be kept, in the order of their slots.
    refusals: Vec<(usize, ParseError)>,
    /// The notes on the first answer in JSON, and its slot.
    notes: Option<(usize, Vec<String>)>,
    options: Arc<Options>,
    /// Whether an empty line has been skipped so far.
    has_gaps: bool,
    is_by_id: bool,
}

#[derive(Debug)]
struct Slot {
    board_line: u64,
    /// 0 if there is no answer.
    line: u64,
    /// Its text starts where the last slot's ends.
    text_end: usize,
}

impl Page {
    #[inline]
    pub fn is_full(&self) -> bool {
        self.text.len() >= FULL_TEXT || self.slots.len() >= FULL_SLOTS
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    /// Leaves a record without an answer.
    pub fn skip(&mut self, board_line: u64) {
        self.push(board_line, 0, &[]);
    }

    #[inline]
    fn push(&mut self, board_line: u64, line: u64, text: &[u8]) {
        self.text.extend_from_slice(text);
        self.slots.push(Slot { board_line, line, text_end: self.text.len() });
    }

    /// The place of the first answer, from `start` on, to a board on this line or a later one.
    pub fn first_from(&self, start: usize, board_line: u64) -> usize {
        start + self.slots[start..].partition_point(|slot| slot.board_line < board_line)
    }

    /// The answer at `place`, which then moves on to the next record's.
    #[inline]
    pub fn take_reply(&self, place: &mut usize) -> Option<Reply<'_>> {
        let reply = (*place < self.slots.len()).then_some(Reply { page: self, place: *place })?;
        *place += 1;
        while self.further.binary_search(place).is_ok() {
            *place += 1;
        }
        Some(reply)
    }
}

/// One answer to one board.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reply<'p> {
    page: &'p Page,
    place: usize,
}

impl<'p> Reply<'p> {
    /// Its line, which is `None` if the answers have run out, and its text.
    #[inline]
    pub fn found(self) -> (Option<u64>, &'p [u8]) {
        let slot = &self.page.slots[self.place];
        let start = self.page.slots[..self.place].last().map_or(0, |last| last.text_end);
        ((slot.line > 0).then_some(slot.line), &self.page.text[start..slot.text_end])
    }

    #[inline]
    pub fn options(self) -> &'p Options {
        &self.page.options
    }

    /// This answer, and any others to its board.
    pub fn with_further(self) -> impl Iterator<Item = Self> {
        let mut end = self.place;
        self.page.take_reply(&mut end);
        (self.place..end).map(move |place| Self { place, ..self })
    }

    #[inline(always)]
    pub fn claim(self, board: &Board, leniency: Leniency) -> Claim {
        match self.page.refusals.binary_search_by_key(&self.place, |&(place, _)| place) {
            Ok(at) => Claim::of_item(Item::Invalid(self.page.refusals[at].1.clone()), board.size()),
            Err(_) => Claim::read(self.found().1, board, leniency, self.options()),
        }
    }

    /// How else the file of answers may have been meant. Only the first answer in JSON has any.
    #[inline]
    pub fn notes(self) -> &'p [String] {
        self.page.notes.as_ref().filter(|(place, _)| *place == self.place).map_or(&[], |(_, notes)| notes)
    }

    /// Why another line may be the one that answers the board.
    pub fn doubt(self, board_has_id: bool) -> Option<String> {
        match self.found() {
            (None, _) if board_has_id && self.page.is_by_id => Some("no answer has its id".into()),
            (_, text) if board_has_id && text.starts_with(b"{") && key_of(text).is_none() => {
                Some("the answer has no `id`, and so is matched by its position".into())
            }
            _ if self.options().is_lenient => None,
            (line, text) => {
                doubt::about_strict_answer(line.map(|_| text), self.page.has_gaps, self.options())
            }
        }
    }
}

pub(crate) struct Pairing<'a> {
    cutter: AnswerCutter<'a>,
    /// Set once answers are matched by id.
    skipped: Option<Skipped>,
    /// Whether a board with an id takes every answer that has it.
    pub takes_all: bool,
    /// The lines of the skipped answers that no board took, last first.
    surplus: Vec<u64>,
    has_seen_an_object: bool,
}

fn unreadable(error: io::Error) -> io::Error {
    io::Error::other(Unreadable(error))
}

impl<'a> Pairing<'a> {
    pub(in crate::format) fn new(queue: LineQueue<'a>) -> Self {
        Self {
            cutter: AnswerCutter::new(queue),
            skipped: None,
            takes_all: false,
            surplus: Vec::new(),
            has_seen_an_object: false,
        }
    }

    /// An empty page with room for the answers to about this many records.
    pub fn new_page(&self, records: usize) -> Page {
        // Growing a page step by step makes the allocator hand its memory back to the system, again and again.
        let records = records.min(FULL_SLOTS);
        let (text, slots) = (Vec::with_capacity(64 * records), Vec::with_capacity(records));
        let (further, refusals, notes, has_gaps, is_by_id) = Default::default();
        Page {
            text,
            slots,
            further,
            refusals,
            notes,
            options: Arc::clone(&self.cutter.queue.options),
            has_gaps,
            is_by_id,
        }
    }

    /// Adds a board's answer to the page.
    #[inline(always)]
    pub fn take(
        &mut self,
        board_line: u64,
        id: Option<&str>,
        size: BoardSize,
        page: &mut Page,
    ) -> io::Result<()> {
        if self.skipped.is_none()
            && self.cutter.next_plain(|line, text| page.push(board_line, line, text)).is_some()
        {
            return Ok(());
        }
        self.take_slowly(board_line, id.map(key).as_deref(), size, page).map_err(unreadable)
    }

    fn take_slowly(
        &mut self,
        board_line: u64,
        key: Option<&str>,
        size: BoardSize,
        page: &mut Page,
    ) -> io::Result<()> {
        let mut is_further = false;
        while let Some(cut) = self.find(key, size)? {
            page.push(board_line, line_of(&cut), cut.as_deref().unwrap_or_default());
            let place = page.slots.len() - 1;
            page.further.extend(std::mem::replace(&mut is_further, true).then_some(place));
            if let (Ok(text), false) = (&cut, self.has_seen_an_object)
                && text.starts_with(b"{")
            {
                let on_id = (key.is_none() && key_of(text).is_some()).then(|| doubt::NO_ID.into());
                let notes = on_id.into_iter().chain(notes_on_keys(text, &page.options)).collect();
                (page.notes, self.has_seen_an_object) = (Some((place, notes)), true);
            }
            page.refusals.extend(cut.err().map(|error| (place, error)));
            if !(self.takes_all && key.is_some() && self.skipped.is_some()) {
                break;
            }
        }
        if !is_further {
            page.skip(board_line);
        }
        (page.has_gaps, page.is_by_id) = (self.cutter.has_gaps, self.skipped.is_some());
        Ok(())
    }

    fn find(&mut self, wanted: Option<&str>, size: BoardSize) -> io::Result<Option<Cut>> {
        if let Some(text) = self.skipped.as_mut().map_or(Ok(None), |skipped| skipped.take(wanted))? {
            return Ok(Some(Ok(text)));
        }
        while let Some(cut) = self.cutter.next(size)? {
            // An answer that could not be kept has no id to match, but must still be counted.
            let text = cut.as_deref().unwrap_or(b"?");
            let is_by_id = wanted.is_some() || self.skipped.is_some();
            let found = is_by_id.then(|| key_of(text)).flatten();
            if found.is_none() && self.skipped.is_none() {
                return Ok(Some(cut));
            }
            let skipped = self.skipped.get_or_insert_with(Skipped::new);
            if found.as_deref() == wanted && !text.is_empty() {
                return Ok(Some(cut));
            } else if !text.is_empty() {
                skipped.push(found.as_deref(), line_of(&cut), text)?;
            }
        }
        Ok(None)
    }

    pub fn cause_of_surplus(&self) -> &'static str {
        match self.skipped {
            Some(_) => "whose `id` is missing, repeated or no board's",
            None => "after the last board",
        }
    }

    /// The line of the next answer that has no board, once every board has taken its own.
    pub fn next_surplus(&mut self) -> io::Result<Option<u64>> {
        if let Some(skipped) = self.skipped.as_mut().filter(|_| self.surplus.is_empty()) {
            self.surplus = skipped.take_lines().collect();
            self.surplus.sort_unstable_by(|a, b| b.cmp(a));
        }
        while self.surplus.is_empty()
            && let Some(cut) = self.cutter.next(&|| None).map_err(unreadable)?
        {
            self.surplus.extend((!cut.as_ref().is_ok_and(|text| text.is_empty())).then(|| line_of(&cut)));
        }
        Ok(self.surplus.pop())
    }
}
