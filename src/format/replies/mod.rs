//! A file of somebody's answers to boards. The reader's thread only cuts it up and finds each board's answer. That
//! is parsed beside its board, whose size tells one form from another.

mod claim;
mod cutter;

use std::collections::VecDeque;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

pub(crate) use claim::Claim;

use super::batch::Batch;
use super::dialect::Dialect;
use super::record::{Entries, Entry, Item};
use super::text::Text;
use super::{answers, json};
use crate::board::Origin;
use cutter::{Cut, Cutter};

/// A page takes no more answers once it has so much text, or so many.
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
    slots: Vec<Slot>,
    dialect: Arc<Dialect>,
    /// Whether an empty line has been passed over so far.
    has_gaps: bool,
}

#[derive(Debug)]
struct Slot {
    board_line: u64,
    /// 0 if there is no answer.
    line: u64,
    text: Range<u32>,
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
        let start = self.text.len() as u32;
        self.text.extend_from_slice(text);
        self.slots.push(Slot { board_line, line, text: start..self.text.len() as u32 });
    }

    /// The place of the first answer, from `start` on, to a board on this line or a later one.
    pub fn first_from(&self, start: usize, board_line: u64) -> usize {
        start + self.slots[start..].partition_point(|slot| slot.board_line < board_line)
    }

    #[inline]
    pub fn reply(&self, place: usize) -> Option<Reply<'_>> {
        self.slots.get(place).map(|slot| Reply { page: self, slot })
    }
}

/// The text that answers one board.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reply<'p> {
    page: &'p Page,
    slot: &'p Slot,
}

impl Reply<'_> {
    /// `None` if the answers have run out.
    pub fn line(self) -> Option<u64> {
        (self.slot.line > 0).then_some(self.slot.line)
    }

    #[inline]
    pub fn text(&self) -> &[u8] {
        &self.page.text[self.slot.text.start as usize..self.slot.text.end as usize]
    }

    /// What it says of a board of this size.
    #[inline]
    pub fn claim(self, size: u32) -> Claim {
        let (text, dialect) = (self.text(), &*self.page.dialect);
        if dialect.origin == Origin::One
            && let Some(placement) = answers::read_clean(text, size as usize)
        {
            Claim::Placement(placement)
        } else if text == b"No Solution" {
            Claim::Word(super::Word::NoSolution)
        } else if dialect.is_lenient {
            Claim::lenient(text, size, dialect)
        } else {
            Claim::strict(text, size, dialect)
        }
    }

    /// What it would say if it were read leniently, unless it is.
    pub fn lenient_claim(self, size: u32) -> Option<Claim> {
        (!self.page.dialect.is_lenient).then(|| Claim::lenient(self.text(), size, &self.page.dialect))
    }

    /// What lenient reading would change: that it `would_pass` this answer, or would match other lines to the boards.
    pub fn lenient_hint(self, would_pass: bool) -> Option<String> {
        let (dialect, lenient) = (&self.page.dialect, self.page.dialect.names.switch("lenient"));
        match self.line() {
            _ if would_pass => Some(format!("{lenient} would pass it")),
            None if self.page.has_gaps => {
                Some(format!("empty lines are skipped, and {lenient} takes each as a missing answer"))
            }
            Some(_) if cutter::is_of_a_grid(self.text(), dialect) => Some(format!("grids need {lenient}")),
            _ => None,
        }
    }
}

pub(crate) struct Replies<'a> {
    cutter: Cutter<'a>,
    dialect: Arc<Dialect>,
    /// Set once answers are matched by id.
    passed_over: Option<PassedOver>,
}

/// Answers that came before the one that was looked for.
#[derive(Default)]
struct PassedOver {
    by_id: HashMap<String, VecDeque<Cut>>,
    without_id: VecDeque<Cut>,
}

/// What ids are compared by. A table has no way to tell 7 from "7".
fn key(id: &str) -> String {
    serde_json::from_str(id).unwrap_or_else(|_| id.to_owned())
}

fn key_of(cut: &Cut) -> Option<String> {
    cut.text.starts_with(b"{").then(|| json::id_of(&cut.text))?.map(|id| key(&id))
}

impl<'a> Replies<'a> {
    pub(super) fn new(text: Text<'a>, dialect: Arc<Dialect>) -> Self {
        Self { cutter: Cutter::new(text, Arc::clone(&dialect)), dialect, passed_over: None }
    }

    pub fn new_page(&self) -> Page {
        Page { text: Vec::new(), slots: Vec::new(), dialect: Arc::clone(&self.dialect), has_gaps: false }
    }

    /// A page with just the next answer, which may be a missing one.
    pub fn next_page(&mut self) -> io::Result<Page> {
        let mut page = self.new_page();
        self.take(0, None, &mut page).map(|()| page)
    }

    /// Adds the answer to a board to the page.
    #[inline]
    pub fn take(&mut self, board_line: u64, id: Option<&str>, page: &mut Page) -> io::Result<()> {
        if self.passed_over.is_none()
            && let Some((line, text)) = self.cutter.next_plain()
        {
            page.push(board_line, line, text);
            return Ok(());
        }
        match self.find(id).map_err(|error| io::Error::other(Unreadable(error)))? {
            Some(cut) => page.push(board_line, cut.line, &cut.text),
            None => page.skip(board_line),
        }
        page.has_gaps = self.cutter.has_gaps;
        Ok(())
    }

    fn find(&mut self, id: Option<&str>) -> io::Result<Option<Cut>> {
        let wanted = id.map(key);
        if let Some(passed) = &mut self.passed_over {
            let queue =
                wanted.as_ref().map_or(Some(&mut passed.without_id), |wanted| passed.by_id.get_mut(wanted));
            if let Some(cut) = queue.and_then(VecDeque::pop_front) {
                return Ok(Some(cut));
            }
        }
        while let Some(cut) = self.cutter.next()? {
            if wanted.is_none() && self.passed_over.is_none() {
                return Ok(Some(cut));
            }
            let found = key_of(&cut);
            if found.is_none() && self.passed_over.is_none() {
                return Ok(Some(cut));
            }
            let passed = self.passed_over.get_or_insert_default();
            match found {
                _ if cut.text.is_empty() => {}
                _ if found == wanted => return Ok(Some(cut)),
                Some(id) => passed.by_id.entry(id).or_default().push_back(cut),
                None => passed.without_id.push_back(cut),
            }
        }
        Ok(None)
    }

    /// The line of the next answer that has no board, once every board has taken its own.
    pub fn next_surplus(&mut self) -> io::Result<Option<u64>> {
        if let Some(PassedOver { by_id, without_id }) = self.passed_over.take() {
            let mut cuts: Vec<Cut> = by_id.into_values().flatten().chain(without_id).collect();
            cuts.sort_by_key(|cut| cut.line);
            self.cutter.put_back(cuts);
        }
        while let Some(cut) = self.cutter.next().map_err(|error| io::Error::other(Unreadable(error)))? {
            if !cut.text.is_empty() {
                return Ok(Some(cut.line));
            }
        }
        Ok(None)
    }

    /// A batch that stands in for the boards of some answers that have none.
    pub fn surplus(&mut self) -> io::Result<Option<Batch>> {
        let (mut entries, mut page) = (Entries::new(), self.new_page());
        while !page.is_full()
            && let Some(line) = self.next_surplus()?
        {
            let mut entry = Entry::new(line, Item::Heading);
            entry.extra().is_surplus = true;
            entries.push_back(entry);
            page.push(line, line, &[]);
        }
        Ok((!entries.is_empty()).then(|| Batch::new(entries, &self.dialect, 0).with_page(page)))
    }
}
