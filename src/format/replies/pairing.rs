//! Finds each board's answers: by position, or by id if both have one.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use super::claim::Claim;
use super::reading::Leniency;
use super::skipped::{Skipped, key, key_of};
use crate::board::Board;
use crate::format::doubt;
use crate::format::flaw::Flaw;
use crate::format::options::Options;
use crate::format::pieces::answers::{AnswerCutter, BoardSize, Cut};
use crate::format::queue::LineQueue;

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
    /// One for each record.
    slots: Vec<Slot>,
    /// What few answers have, in the order of their slots.
    rarities: Vec<(usize, Rarity)>,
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
    text: Range<u32>,
}

#[derive(Debug)]
enum Rarity {
    /// The answer could not be kept.
    Refused(Flaw),
    /// A further answer to the same board, and its line.
    Further(u64, Vec<u8>),
}

impl Page {
    #[inline]
    pub fn is_full(&self) -> bool {
        self.text.len() >= FULL_TEXT || self.slots.len() + 64 * self.rarities.len() >= FULL_SLOTS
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
        (place < self.slots.len()).then_some(Reply { page: self, place: place as u32, further: 0 })
    }
}

/// One answer to one board.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reply<'p> {
    page: &'p Page,
    place: u32,
    /// 0 for the board's first answer, and otherwise its place among the rarities, from 1.
    further: u32,
}

impl<'p> Reply<'p> {
    /// Its line, which is `None` if the answers have run out, and its text.
    #[inline]
    pub fn found(self) -> (Option<u64>, &'p [u8]) {
        if let Some((_, Rarity::Further(line, text))) =
            self.page.rarities.get((self.further as usize).wrapping_sub(1))
        {
            return (Some(*line), text);
        }
        let slot = &self.page.slots[self.place as usize];
        (
            (slot.line > 0).then_some(slot.line),
            &self.page.text[slot.text.start as usize..slot.text.end as usize],
        )
    }

    #[inline]
    pub fn options(self) -> &'p Options {
        &self.page.options
    }

    fn rarities(self) -> impl Iterator<Item = (u32, &'p Rarity)> {
        let (all, place) = (&self.page.rarities, self.place as usize);
        let first = all.partition_point(|&(owner, _)| owner < place);
        let own = all[first..].iter().take_while(move |&&(owner, _)| owner == place);
        (first as u32 + 1..).zip(own.map(|(_, rarity)| rarity))
    }

    /// This answer, and any others to its board.
    pub fn with_further(self) -> impl Iterator<Item = Self> {
        let further = self.rarities().filter(|(_, rarity)| matches!(rarity, Rarity::Further(..)));
        std::iter::once(self).chain(further.map(move |(further, _)| Self { further, ..self }))
    }

    #[inline(always)]
    pub fn claim(self, board: &Board, leniency: Leniency) -> Claim {
        let text = self.found().1;
        match text.is_empty().then(|| self.rarities().next()).flatten() {
            Some((_, Rarity::Refused(flaw))) if flaw.is_unread() => Claim::Unread(flaw.cause()),
            Some((_, Rarity::Refused(flaw))) => Claim::Garbled(flaw.cause()),
            _ => Claim::read(text, board, leniency, self.options()),
        }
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
}

fn unreadable(error: io::Error) -> io::Error {
    io::Error::other(Unreadable(error))
}

impl<'a> Pairing<'a> {
    pub(in crate::format) fn new(queue: LineQueue<'a>) -> Self {
        Self { cutter: AnswerCutter::new(queue), skipped: None, takes_all: false, surplus: Vec::new() }
    }

    pub fn new_page(&self) -> Page {
        let (text, slots, rarities, has_gaps, is_by_id) = Default::default();
        Page { text, slots, rarities, options: Arc::clone(&self.cutter.queue.options), has_gaps, is_by_id }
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
        let place = page.slots.len();
        match self.find(key, size)? {
            Some(Cut { line, text }) => {
                page.push(board_line, line, text.as_deref().unwrap_or_default());
                page.rarities.extend(text.err().map(|flaw| (place, Rarity::Refused(flaw))));
            }
            None => page.skip(board_line),
        }
        while self.takes_all
            && key.is_some()
            && self.skipped.is_some()
            && let Some(Cut { line, text }) = self.find(key, size)?
        {
            page.rarities.push((place, Rarity::Further(line, text.as_deref().unwrap_or_default().to_vec())));
        }
        (page.has_gaps, page.is_by_id) = (self.cutter.has_gaps, self.skipped.is_some());
        Ok(())
    }

    fn find(&mut self, wanted: Option<&str>, size: BoardSize) -> io::Result<Option<Cut>> {
        if let Some(cut) = self.skipped.as_mut().map_or(Ok(None), |skipped| skipped.take(wanted))? {
            return Ok(Some(cut));
        }
        while let Some(cut) = self.cutter.next(size)? {
            // An answer that could not be kept has no id to match, but must still be counted.
            let text = cut.text.as_deref().unwrap_or(b"?");
            let is_by_id = wanted.is_some() || self.skipped.is_some();
            let found = is_by_id.then(|| key_of(text)).flatten();
            if found.is_none() && self.skipped.is_none() {
                return Ok(Some(cut));
            }
            let skipped = self.skipped.get_or_insert_with(Skipped::new);
            if found.as_deref() == wanted && !text.is_empty() {
                return Ok(Some(cut));
            } else if !text.is_empty() {
                skipped.push(found.as_deref(), cut.line, text)?;
            }
        }
        Ok(None)
    }

    /// The line of the next answer that has no board, once every board has taken its own.
    pub fn next_surplus(&mut self) -> io::Result<Option<u64>> {
        if let Some(skipped) = self.skipped.take() {
            self.surplus = skipped.into_lines().collect();
            self.surplus.sort_unstable_by(|a, b| b.cmp(a));
        }
        while self.surplus.is_empty()
            && let Some(cut) = self.cutter.next(&|| None).map_err(unreadable)?
        {
            self.surplus.extend(cut.text.map_or(true, |text| !text.is_empty()).then_some(cut.line));
        }
        Ok(self.surplus.pop())
    }
}
