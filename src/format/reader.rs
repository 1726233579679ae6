//! The public way in: a stream, the caller's options, and batches of records.

use std::collections::VecDeque;
use std::fmt;
use std::io::{self, Read};
use std::sync::Arc;
use std::time::Duration;

use super::batch::{Batch, Record};
use super::doubt;
use super::entry::{Entries, Entry, EntryReader, Item};
use super::options::{Format, Options, Scoring};
use super::pieces::Splitter;
use super::queue::LineQueue;
use super::replies::Pairing;
use crate::board::Origin;
use crate::runtime::Watch;

/// A batch takes no more records once it has this many bytes of input.
const FULL_BATCH: usize = 60 << 10;

/// Reads boards from a stream, in memory that does not grow with its length.
///
/// The start of the input decides the format, unless [`Reader::with_format`] does.
pub struct Reader<'a> {
    entries: EntryReader<'a>,
    /// Batches that were read to look ahead, and are still to be handed out.
    ahead: VecDeque<Batch>,
    only: Option<Entry>,
    pairing: Option<Box<Pairing<'a>>>,
}

/// How many records an input holds, headings aside.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    Empty,
    One,
    Several,
}

impl<'a> Reader<'a> {
    /// A reader of boards. `source` needs no buffer.
    pub fn new(source: impl Read + Send + 'a) -> Self {
        let entries = EntryReader::new(Splitter::new(LineQueue::new(source, Arc::default())));
        Self { entries, ahead: VecDeque::new(), only: None, pairing: None }
    }

    /// Takes the input to be in this format.
    #[must_use]
    pub fn with_format(self, format: Format) -> Self {
        self.with(|options| {
            options.format = Some(format);
            if format == Format::Answers {
                options.no_solution.get_or_insert_default();
            }
        })
    }

    /// Recognises answers as well as boards. `no_solution` is read as `No Solution` too.
    #[must_use]
    pub fn with_answers(self, no_solution: &str) -> Self {
        self.with(|options| options.no_solution = Some(no_solution.to_owned()))
    }

    /// Takes columns and rows to be numbered from 0. Algebraic notation and CSPLib's files keep their own numbers.
    #[must_use]
    pub fn with_zero_based(self, zero_based: bool) -> Self {
        self.with(|options| options.origin = Origin::new(zero_based))
    }

    /// Reads each of these characters in a grid as a queen, or as a blocked square, whatever it usually means.
    #[must_use]
    pub fn with_marks(self, queen: &str, blocked: &str) -> Self {
        self.with(|options| (options.queen_marks, options.blocked_marks) = (queen.into(), blocked.into()))
    }

    /// Skips, with a note, the unknown keys of a JSON board, and the unknown columns of a table that look like squares.
    /// Otherwise they make the board invalid.
    #[must_use]
    pub fn with_other_keys_ignored(self, ignored: bool) -> Self {
        self.with(|options| options.ignores_other_keys = ignored)
    }

    /// For a reader of answers that are to be graded or drawn: takes them in any form, and not just the assignment's.
    #[must_use]
    pub fn with_lenient(self, lenient: bool) -> Self {
        self.with(|options| options.is_lenient = lenient)
    }

    /// Like [`Self::with_lenient`], and finds each answer in this way.
    #[must_use]
    pub fn with_scoring(self, scoring: Scoring) -> Self {
        self.with(|options| (options.is_lenient, options.scoring) = (true, scoring))
    }

    /// Sets how messages name an option that would change the result, so that they can use your program's own flags.
    /// `name` is given the option, such as `format` or `zero_based`, and its value unless it is a switch. The default
    /// writes `format = rows` and `zero_based`. A [`Run`](crate::batch::Run) names its own options in the same way,
    /// except in the last line of a trace, which has a fixed format.
    ///
    /// ```
    /// use nqueens::format::{Content, Reader};
    ///
    /// let mut reader = Reader::new(&b"4 0 1"[..]).with_option_names(|option, _| format!("/{option}"));
    /// let Some(Content::Invalid(error)) = reader.only_record()?.map(|record| record.content) else { unreachable!() };
    /// assert!(error.cause.ends_with("numbers from 0 need `/zero_based`"));
    /// # Ok::<(), std::io::Error>(())
    /// ```
    #[must_use]
    pub fn with_option_names(self, name: fn(&str, Option<&str>) -> String) -> Self {
        self.with(|options| options.spell_option = Some(name))
    }

    /// Holds the reading of each board to the limits that its solving has.
    pub(crate) fn with_limits(self, timeout: Option<Duration>, mut watch: Watch) -> Self {
        watch.start(None);
        self.with(|options| (options.timeout, options.watch) = (timeout, watch))
    }

    /// Gives each record its answer. Answers that are left over come last.
    pub(crate) fn with_pairing(self, pairing: Pairing<'a>) -> Self {
        Self { pairing: Some(Box::new(pairing)), ..self }
    }

    /// Reads the input as somebody's answers to boards.
    pub(crate) fn into_pairing(self, no_solution: &str) -> Pairing<'a> {
        Pairing::new(self.with_answers(no_solution).entries.splitter.queue)
    }

    fn with(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(Arc::make_mut(&mut self.entries.splitter.queue.options));
        self
    }

    pub(crate) fn options(&self) -> &Arc<Options> {
        &self.entries.splitter.queue.options
    }

    pub(crate) fn has_replies(&self) -> bool {
        self.pairing.is_some()
    }

    /// The next records, or `None` at the end. It waits only if it has no whole record, or is inside one.
    pub fn next_batch(&mut self) -> io::Result<Option<Batch>> {
        let batch = self.ahead.pop_front().map_or_else(|| self.read_batch(), |batch| Ok(Some(batch)))?;
        match (&mut self.pairing, batch) {
            (None, batch) => Ok(batch),
            (Some(pairing), None) => Batch::of_surplus(pairing, &self.entries.splitter.queue.options),
            (Some(pairing), Some(mut batch)) => {
                let paired = batch.pair_front(pairing)?;
                if batch.remaining() > 0 {
                    self.ahead.push_front(batch);
                }
                Ok(Some(paired))
            }
        }
    }

    /// The one record that is left, if there is just one besides headings. This reads as far as a second
    /// record or the end, and consumes nothing.
    pub fn only_record(&mut self) -> io::Result<Option<Record<'_>>> {
        let is_alone = self.look_ahead()? == Extent::One;
        Ok(self.only.as_ref().filter(|_| is_alone).map(Record::of))
    }

    pub(crate) fn look_ahead(&mut self) -> io::Result<Extent> {
        // Bounds the memory of a file that is all headings.
        const MOST_BATCHES: usize = 64;
        let (mut seen, mut has_headings) = (0, false);
        self.only = None;
        loop {
            if seen == self.ahead.len() {
                let Some(batch) = self.read_batch()? else {
                    break;
                };
                self.ahead.push_back(batch);
            }
            let (mut batch, mut has_records) = (self.ahead[seen].clone(), false);
            while let Some(mut entry) = batch.next_entry() {
                has_records = true;
                match entry.item {
                    Item::Heading if seen < MOST_BATCHES => has_headings = true,
                    Item::Heading => return Ok(Extent::Several),
                    _ if self.only.is_some() => return Ok(Extent::Several),
                    _ => {
                        entry.add_note(has_headings.then(|| doubt::HEADINGS.into()));
                        self.only = Some(entry);
                    }
                }
            }
            if has_records { seen += 1 } else { drop(self.ahead.remove(seen)) }
        }
        Ok(if self.only.is_some() { Extent::One } else { Extent::Empty })
    }

    /// The next records, without any answers to them.
    fn read_batch(&mut self) -> io::Result<Option<Batch>> {
        let (mut entries, start) = (Entries::new(), self.entries.splitter.queue.taken);
        let options = Arc::clone(self.options());
        let lines = loop {
            let splitter = &mut self.entries.splitter;
            if entries.is_empty() {
                splitter.queue.peek(0);
            }
            let lines = splitter.take_lines();
            let is_enough =
                !splitter.queue.is_ready() || splitter.queue.taken.wrapping_sub(start) >= FULL_BATCH;
            if lines.is_some()
                || is_enough && !entries.is_empty()
                || !self.entries.read(&options, &mut entries)?
            {
                break lines;
            }
        };
        let weight = self.entries.splitter.queue.taken.wrapping_sub(start);
        Ok((lines.is_some() || !entries.is_empty()).then(|| Batch::new(entries, lines, &options, weight)))
    }
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("format", &self.options().format).finish_non_exhaustive()
    }
}
