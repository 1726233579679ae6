//! Hands the lines of a stream to the reader of its format.

use std::collections::VecDeque;
use std::fmt;
use std::io::{self, Read};
use std::sync::Arc;
use std::time::Duration;

use super::batch::Batch;
use super::csplib;
use super::dialect::Dialect;
use super::doubt::Doubt;
use super::fields::{fields, is_empty, is_fence};
use super::grid::{self, GridReader, ListReader};
use super::json::{self, Objects};
use super::meter::Meter;
use super::options::OptionNames;
use super::recognise::{self, Decision, Kind, Recogniser};
use super::record::{Content, Entries, Entry, Flaw, Item, Record};
use super::replies::Replies;
use super::syntax::Syntax;
use super::table::TableReader;
use super::text::{Limit, Passage, Text};
use crate::board::Origin;
use crate::runtime::Watch;

/// An input format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// `11 4 4 6 3`: the size, then the column and row of each given.
    Lines,
    /// Pictures in `Q`, `.` and `x`, or in 0 and 1, with any frame or labels; or lists of their rows.
    Grid,
    /// `{"n": 8, "queens": [[4, 4]], "blocked": [[1, 1]]}`
    Json,
    /// A parameter file of CSPLib.
    Csplib,
    /// `1 2 2 4 3 1 4 3`, or an answer word. Asked for by name, it takes answers in JSON too.
    Answers,
    /// `2 0 0 0`: the row of each column's queen, or 0.
    Rows,
    /// `4/4/Q3/4`, as in chess.
    Fen,
}

enum State {
    Recognising(Recogniser),
    /// The user has named a format that has two spellings, and its first line will tell which.
    Named(Format),
    OneALine(Syntax),
    Grid(GridReader),
    Lists(ListReader),
    Json(Objects),
    Table(Box<TableReader>),
    Csplib {
        text: Vec<u8>,
        first_line: u64,
    },
    /// The rest is passed over.
    Finished,
}

/// Reads boards from a stream, in memory that does not grow with its length.
///
/// The start of the input decides the format, unless [`Reader::with_format`] does.
pub struct Reader<'a> {
    text: Text<'a>,
    state: State,
    /// The number of the next line.
    line: u64,
    dialect: Arc<Dialect>,
    /// Batches that were read to look ahead, and are still to be handed out.
    ahead: VecDeque<Batch>,
    only: Option<Entry>,
    replies: Option<Box<Replies<'a>>>,
}

/// How much an input holds, headings aside.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    Empty,
    One,
    Several,
}

impl<'a> Reader<'a> {
    /// A reader of boards. `source` needs no buffer.
    pub fn new(source: impl Read + Send + 'a) -> Self {
        Self {
            text: Text::new(source),
            state: State::Recognising(Recogniser::default()),
            line: 1,
            dialect: Arc::default(),
            ahead: VecDeque::new(),
            only: None,
            replies: None,
        }
    }

    /// Takes the input to be in this format.
    #[must_use]
    pub fn with_format(mut self, format: Format) -> Self {
        self.state = match format {
            Format::Lines => State::Recognising(Recogniser::of_lines()),
            Format::Csplib => State::Csplib { text: Vec::new(), first_line: self.line },
            _ => State::Named(format),
        };
        self
    }

    /// Recognises answers as well as boards. `no_solution` is read as `No Solution` too.
    #[must_use]
    pub fn with_answers(self, no_solution: &str) -> Self {
        self.with(|dialect| dialect.no_solution = Some(no_solution.to_owned()))
    }

    /// Takes columns and rows to be numbered from 0. Squares of chess and CSPLib's files keep their own numbers.
    #[must_use]
    pub fn with_zero_based(self, zero_based: bool) -> Self {
        self.with(|dialect| dialect.origin = Origin::new(zero_based))
    }

    /// Reads each of these characters in a grid as a queen, or as a blocked square, whatever it usually means.
    #[must_use]
    pub fn with_marks(self, queen: &str, blocked: &str) -> Self {
        self.with(|dialect| {
            dialect.marks = grid::Marks { queen: queen.to_owned(), blocked: blocked.to_owned() }
        })
    }

    /// For a reader of answers that are to be graded or drawn: takes them in any form, and not just the assignment's.
    #[must_use]
    pub fn with_lenient(self, lenient: bool) -> Self {
        self.with(|dialect| dialect.is_lenient = lenient)
    }

    /// Sets how messages name an option that would change the result, so that they can use your program's own flags.
    /// `name` is given the option, such as `format` or `zero_based`, and its value unless it is a switch. The default
    /// writes `format = rows` and `zero_based`. A [`Run`](crate::batch::Run) names its own options in the same way.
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
        self.with(|dialect| dialect.names = OptionNames(name))
    }

    /// Holds the reading of each board to the limits that its solving has.
    pub(crate) fn with_limits(mut self, timeout: Option<Duration>, mut watch: Watch) -> Self {
        watch.start(None);
        self.text.limit = Limit(watch.memory.clone());
        self.with(|dialect| (dialect.timeout, dialect.watch) = (timeout, watch))
    }

    /// Gives each record its answer from another stream. Answers that are left over come last.
    pub(crate) fn with_replies(mut self, answers: Self, no_solution: &str) -> Self {
        self.replies = Some(Box::new(answers.into_replies(no_solution)));
        self
    }

    /// Reads the input as somebody's answers to boards.
    pub(crate) fn into_replies(self, no_solution: &str) -> Replies<'a> {
        let answers = self.with_answers(no_solution);
        Replies::new(answers.text, answers.dialect)
    }

    pub(crate) fn option_names(&self) -> OptionNames {
        self.dialect.names
    }

    pub(super) fn with(mut self, change: impl FnOnce(&mut Dialect)) -> Self {
        change(Arc::make_mut(&mut self.dialect));
        self
    }

    pub(crate) fn has_replies(&self) -> bool {
        self.replies.is_some()
    }

    /// The next records, or `None` at the end. It waits only if it has no whole record.
    pub fn next_batch(&mut self) -> io::Result<Option<Batch>> {
        let batch = self.ahead.pop_front().map_or_else(|| self.read_batch(), |batch| Ok(Some(batch)))?;
        match (&mut self.replies, batch) {
            (None, batch) => Ok(batch),
            (Some(replies), None) => replies.surplus(),
            (Some(replies), Some(mut batch)) => {
                let paired = batch.pair_front(replies)?;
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
        let is_alone = matches!(self.look_ahead()?, Extent::One);
        Ok(self.only.as_ref().filter(|_| is_alone).map(Entry::record))
    }

    pub(crate) fn look_ahead(&mut self) -> io::Result<Extent> {
        // Bounds the memory of a file that is all headings.
        const MOST_BATCHES: usize = 64;
        let (mut extent, mut seen, mut skipped) = (Extent::Empty, 0, None);
        while !matches!(extent, Extent::Several) {
            if seen == self.ahead.len() {
                let Some(batch) = self.read_batch()? else {
                    break;
                };
                self.ahead.push_back(batch);
            }
            let (mut batch, mut has_records) = (self.ahead[seen].clone(), false);
            while !matches!(extent, Extent::Several)
                && let Some(record) = batch.next_record()
            {
                has_records = true;
                extent = match (extent, record.content) {
                    (extent, Content::Heading) if seen < MOST_BATCHES => {
                        skipped = Some(Doubt::Headings);
                        extent
                    }
                    (Extent::Empty, Content::Board(_) | Content::Word(_) | Content::Invalid(_)) => {
                        let mut extra = record.extra.cloned().map(Box::new);
                        extra.iter_mut().for_each(|extra| {
                            drop(extra.doubt.take_if(|doubt| matches!(doubt, Doubt::Count(_))))
                        });
                        self.only = Some(
                            Entry { line: record.line, item: record.content.to_item(), extra }
                                .with_doubt(skipped.take()),
                        );
                        Extent::One
                    }
                    _ => Extent::Several,
                };
            }
            if has_records {
                seen += 1;
            } else {
                self.ahead.remove(seen);
            }
        }
        Ok(extent)
    }

    /// The next records, without any answers to them.
    pub(super) fn read_batch(&mut self) -> io::Result<Option<Batch>> {
        let (mut entries, mut weight) = (Entries::new(), 0);
        while entries.is_empty() && !matches!(self.state, State::Finished) {
            match self.text.next_passage()? {
                None => self.finish(&mut entries),
                Some(Passage::TooLong(flaw)) => self.refuse_line(flaw, &mut entries),
                Some(Passage::Lines(text)) => {
                    let (mut start, mut may_pass_on) = (0, true);
                    weight += text.len();
                    while let Some(len) = memchr::memchr(b'\n', &text[start..]) {
                        let line = &text[start..start + len];
                        let is_taken = self.settle(line, &mut entries);
                        if !is_taken && let Some(syntax) = self.syntax_of(&text[start..], &mut may_pass_on) {
                            let batch = Batch::new(entries, &self.dialect, weight)
                                .with_lines(syntax, text, start, self.line);
                            self.line += batch.line_count();
                            return Ok(Some(batch));
                        }
                        if !is_taken {
                            self.take_line(line, self.line, &mut entries);
                        }
                        start += len + 1;
                        self.line += 1;
                    }
                }
            }
        }
        Ok((!entries.is_empty()).then(|| Batch::new(entries, &self.dialect, weight)))
    }

    /// How a batch can parse these lines itself, if it can. JSON is tried once for each passage.
    fn syntax_of(&self, lines: &[u8], may_pass_on: &mut bool) -> Option<Syntax> {
        match &self.state {
            State::OneALine(syntax) => Some(*syntax),
            State::Json(objects) if !objects.is_inside() && std::mem::take(may_pass_on) => {
                json::has_an_object_a_line(lines).then_some(Syntax::Json)
            }
            _ => None,
        }
    }

    /// Settles the format, if that is still open and this line shows it. True if the line needs no more reading.
    fn settle(&mut self, line: &[u8], entries: &mut Entries) -> bool {
        match &mut self.state {
            State::Recognising(recogniser) => {
                let Some(decision) = recogniser.push_line(line, self.line, &self.dialect, entries) else {
                    return true;
                };
                let is_header = matches!(decision.kind, Kind::Table(_));
                self.adopt(decision, (!is_header).then_some(line), entries) || is_header
            }
            State::Named(format) => {
                let format = *format;
                self.state = self.spelling(format, line).unwrap_or(State::Named(format));
                if format == Format::Answers {
                    Arc::make_mut(&mut self.dialect).no_solution.get_or_insert_default();
                }
                matches!(self.state, State::Named(_))
            }
            _ => false,
        }
    }

    /// The reader for a named format that starts with this line, unless that is empty.
    fn spelling(&self, format: Format, line: &[u8]) -> Option<State> {
        let first = fields(line).next().filter(|_| !is_fence(line));
        let brackets = line[..first.map_or(line.len(), |first| first.offset)]
            .iter()
            .filter(|&&byte| byte == b'[')
            .count();
        let is_object = first.is_some_and(|first| first.text.starts_with(b"{"));
        let is_lists = || recognise::is_in_lists(line, brackets, &self.dialect);
        Some(match format {
            Format::Rows => State::OneALine(Syntax::Rows(self.dialect.origin)),
            Format::Fen => State::OneALine(Syntax::Fen),
            Format::Grid if line.trim_ascii() == b"[" || is_lists() => State::Lists(ListReader::default()),
            Format::Grid if line.trim_ascii().is_empty() || is_fence(line) => return None,
            Format::Grid => State::Grid(GridReader::default()),
            Format::Json if is_lists() => State::Lists(ListReader::default()),
            _ if first.is_none() => return None,
            Format::Answers if !is_object => State::OneALine(Syntax::Answers),
            _ => State::Json(Objects::default()),
        })
    }

    /// Goes on in the format that was decided. True if it has read `next` too, to give it a doubt.
    fn adopt(
        &mut self,
        Decision { kind, lines, doubt }: Decision,
        next: Option<&[u8]>,
        entries: &mut Entries,
    ) -> bool {
        self.state = match kind {
            Kind::OneALine(syntax) => State::OneALine(syntax),
            Kind::Grid => State::Grid(GridReader::default()),
            Kind::Lists => State::Lists(ListReader::default()),
            Kind::Json => State::Json(Objects::default()),
            Kind::Csplib => State::Csplib { text: Vec::new(), first_line: self.line },
            Kind::Table(table) => State::Table(table),
        };
        let (first, next) = (entries.len(), next.filter(|_| doubt.is_some()));
        for (number, line) in
            lines.iter().map(|(number, line)| (*number, &line[..])).chain(next.map(|line| (self.line, line)))
        {
            self.take_line(line, number, entries);
        }
        if let Some((entry, doubt)) = entries.get_mut(first).zip(doubt) {
            entry.extra().doubt.get_or_insert(doubt);
        }
        next.is_some()
    }

    fn take_line(&mut self, line: &[u8], number: u64, entries: &mut Entries) {
        let (dialect, limit) = (&*self.dialect, &self.text.limit);
        match &mut self.state {
            State::OneALine(syntax) => syntax.push_line(line, number, dialect, entries),
            State::Grid(grid) => {
                match (dialect.takes_answers() && !is_empty(line)).then(|| dialect.word(line)).flatten() {
                    Some(word) => {
                        grid.finish(dialect, entries);
                        entries.push_back(Entry::new(number, Item::Word(word)));
                    }
                    None => grid.push_line(line, number, dialect, entries),
                }
            }
            State::Lists(lists) => lists.push_line(line, number, dialect, entries),
            State::Json(objects) => objects.push_line(line, number, limit, &mut |line, text| {
                entries.push_back(json::read(line, text, dialect))
            }),
            State::Table(table) => table.push_line(line, number, dialect, entries),
            State::Csplib { text, .. } => match limit.check(text.len() + line.len(), "a parameter file") {
                Ok(()) => text.extend(if is_fence(line) { &[] } else { line }.iter().chain(b"\n")),
                Err(flaw) => {
                    entries.push_back(Entry::read(number, b"", Err(flaw)));
                    self.state = State::Finished;
                }
            },
            State::Recognising(_) | State::Named(_) | State::Finished => {}
        }
    }

    fn settle_by_what_is_held(&mut self, entries: &mut Entries) {
        if let State::Recognising(recogniser) = &mut self.state
            && let Some(decision) = recogniser.finish(&self.dialect, entries)
        {
            self.adopt(decision, None, entries);
        }
    }

    fn refuse_line(&mut self, flaw: Flaw, entries: &mut Entries) {
        let error = flaw.on_line(self.line);
        self.settle_by_what_is_held(entries);
        let dialect = &*self.dialect;
        match &mut self.state {
            State::Grid(grid) => grid.fail(error),
            state => {
                match state {
                    State::Json(objects) => {
                        objects.finish(&mut |line, text| entries.push_back(json::read(line, text, dialect)))
                    }
                    State::Csplib { .. } => *state = State::Finished,
                    _ => {}
                }
                entries.push_back(Entry::new(self.line, Item::Invalid(error)));
            }
        }
        self.line += 1;
    }

    fn finish(&mut self, entries: &mut Entries) {
        self.settle_by_what_is_held(entries);
        let dialect = &*self.dialect;
        match std::mem::replace(&mut self.state, State::Finished) {
            State::Grid(mut grid) => grid.finish(dialect, entries),
            State::Lists(mut lists) => lists.finish(self.line - 1, dialect, entries),
            State::Json(mut objects) => {
                objects.finish(&mut |line, text| entries.push_back(json::read(line, text, dialect)))
            }
            State::Table(mut table) => table.finish(entries),
            State::Csplib { text, first_line } if !text.trim_ascii().is_empty() => {
                let mut meter = Meter::start(dialect, text.len(), Duration::ZERO);
                let item = csplib::read(text.trim_ascii_end(), &mut meter).map(Item::Board);
                entries.push_back(Entry::read(first_line, &text, item).with_spent(meter.spent()));
            }
            _ => {}
        }
    }
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("line", &self.line).finish_non_exhaustive()
    }
}
