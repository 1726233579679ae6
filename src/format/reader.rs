//! Recognises the format of a stream, and hands its lines to that format's reader.

use std::collections::VecDeque;
use std::fmt;
use std::io::{self, Read};
use std::sync::Arc;

use super::batch::Batch;
use super::fields::fields;
use super::grid::GridReader;
use super::json::JsonReader;
use super::record::{Content, Flaw, Item, Items, Record};
use super::text::{MAX_LINE, Passage, Text};
use super::{answers, csplib, fen, grid, lines, rows};
use crate::board::Board;

/// An input format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// `11 4 4 6 3`: the size, then the column and row of each given.
    Lines,
    /// Pictures in `Q`, `.` and `x`, or the `*,` and `-,` of an exported file.
    Grid,
    /// `{"n": 8, "queens": [[4, 4]], "blocked": [[1, 1]]}`
    Json,
    /// A parameter file of CSPLib.
    Csplib,
    /// `1 2 2 4 3 1 4 3`, or an answer word. Asked for by name, it takes answers in JSON too.
    Answers,
    /// `2 0 0 0`: the row of each column's queen, or 0. Only read when asked for by name.
    Rows,
    /// `4/4/Q3/4`, as in chess. Only read when asked for by name.
    Fen,
}

enum State {
    /// No line with content has been seen.
    Start,
    /// Only answer words have, which any format of answers may begin with.
    AfterWords,
    /// Only headings have. The format is `lines`, or else `answers` if that is still open.
    Headings {
        may_be_answers: bool,
    },
    Lines,
    /// Answers are wanted, and it remains to be seen whether they are in JSON.
    FirstAnswer,
    Answers,
    /// A format with a board on each line, and its reader.
    OneALine(fn(&[u8]) -> Result<Board, Flaw>),
    Grid(GridReader),
    Json(JsonReader),
    Csplib {
        text: Vec<u8>,
        first_line: u64,
    },
    /// The rest is passed over.
    Finished,
}

/// Reads boards from a stream, in memory that does not grow with its length.
///
/// The first line with content decides the format, unless [`Reader::with_format`] does.
pub struct Reader<'a> {
    text: Text<'a>,
    state: State,
    /// The number of the next line.
    line: u64,
    /// The text that means `No Solution`, if answers are taken as well as boards.
    answers: Option<String>,
    /// Batches that were read to look ahead, and are still to be handed out.
    ahead: VecDeque<Batch>,
    only: Option<Item>,
}

/// How much an input holds, headings aside.
pub(crate) enum Extent {
    Empty,
    One(u64),
    Several,
}

impl<'a> Reader<'a> {
    /// A reader of boards. `source` needs no buffer.
    pub fn new(source: impl Read + Send + 'a) -> Self {
        Self {
            text: Text::new(source),
            state: State::Start,
            line: 1,
            answers: None,
            ahead: VecDeque::new(),
            only: None,
        }
    }

    /// Takes the input to be in this format.
    #[must_use]
    pub fn with_format(mut self, format: Format) -> Self {
        self.state = match format {
            Format::Lines => State::Headings { may_be_answers: false },
            Format::Grid => State::Grid(GridReader::default()),
            Format::Json => State::Json(JsonReader::default()),
            Format::Csplib => State::Csplib { text: Vec::new(), first_line: self.line },
            Format::Answers => State::FirstAnswer,
            Format::Rows => State::OneALine(rows::read),
            Format::Fen => State::OneALine(fen::read),
        };
        self
    }

    /// Recognises answers as well as boards. `no_solution` is read as `No Solution` too.
    #[must_use]
    pub fn with_answers(mut self, no_solution: &str) -> Self {
        self.answers = Some(no_solution.to_owned());
        self
    }

    /// The next records, or `None` at the end. It waits only if it has no whole record.
    pub fn next_batch(&mut self) -> io::Result<Option<Batch>> {
        self.ahead.pop_front().map_or_else(|| self.read_batch(), |batch| Ok(Some(batch)))
    }

    /// The one record that is left, if there is just one besides headings. This reads as far as a second
    /// record or the end, and consumes nothing.
    pub fn only_record(&mut self) -> io::Result<Option<Record<'_>>> {
        let Extent::One(line) = self.look_ahead()? else {
            return Ok(None);
        };
        Ok(self.only.as_ref().map(|item| Record { line, content: item.content() }))
    }

    pub(crate) fn look_ahead(&mut self) -> io::Result<Extent> {
        // Bounds the memory of a file that is all headings.
        const MOST_BATCHES: usize = 64;
        let (mut extent, mut seen) = (Extent::Empty, 0);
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
                    (extent, Content::Heading) if seen < MOST_BATCHES => extent,
                    (
                        Extent::Empty,
                        content @ (Content::Board(_) | Content::Word(_) | Content::Invalid(_)),
                    ) => {
                        self.only = Some(content.to_item());
                        Extent::One(record.line)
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

    fn read_batch(&mut self) -> io::Result<Option<Batch>> {
        let mut items = Items::new();
        while items.is_empty() && !matches!(self.state, State::Finished) {
            match self.text.next_passage()? {
                None => self.finish(&mut items),
                Some(Passage::TooLong) => self.refuse_line(&mut items),
                Some(Passage::Lines(text)) => {
                    let mut start = 0;
                    while let Some(len) = memchr::memchr(b'\n', &text[start..]) {
                        if !self.take_line(&text[start..start + len], &mut items) {
                            let (first_line, range) = (self.line, start..text.len());
                            self.line += memchr::memchr_iter(b'\n', &text[start..]).count() as u64;
                            return Ok(Some(Batch::new(items, Arc::new(text), range, first_line)));
                        }
                        start += len + 1;
                        self.line += 1;
                    }
                }
            }
        }
        Ok((!items.is_empty()).then(|| Batch::new(items, Arc::default(), 0..0, self.line)))
    }

    /// False if this line and all later ones are in the `lines` format, which a batch parses itself.
    fn take_line(&mut self, line: &[u8], items: &mut Items) -> bool {
        let number = self.line;
        if matches!(self.state, State::Start | State::AfterWords | State::Headings { .. })
            && let Some(item) = self.recognise(line)
        {
            items.push_back((number, item));
            return true;
        }
        if matches!(self.state, State::FirstAnswer)
            && let Some(first) = fields(line).next()
        {
            self.state = if first.text.starts_with(b"{") {
                State::Json(JsonReader::default())
            } else {
                State::Answers
            };
            self.answers.get_or_insert_default();
        }
        let no_solution = self.answers.as_deref();
        match &mut self.state {
            State::Lines => return false,
            State::Answers => {
                let item = answers::read(line, no_solution.unwrap_or_default());
                items.extend(
                    item.unwrap_or_else(|flaw| Some(Item::Invalid(flaw.locate(line, number))))
                        .map(|item| (number, item)),
                );
            }
            State::OneALine(_) if fields(line).next().is_none() => {}
            State::OneALine(read) => {
                let board =
                    || read(line).map_or_else(|flaw| Item::Invalid(flaw.locate(line, number)), Item::Board);
                items.push_back((
                    number,
                    no_solution.and_then(|text| answers::word(line, text)).map_or_else(board, Item::Word),
                ));
            }
            State::Grid(grid) => match no_solution
                .filter(|_| fields(line).next().is_some())
                .and_then(|text| answers::word(line, text))
            {
                Some(word) => {
                    grid.finish(items);
                    items.push_back((number, Item::Word(word)));
                }
                None => grid.push_line(line, number, items),
            },
            State::Json(json) => {
                json.takes_answers = no_solution.is_some();
                json.push_line(line, number, items);
            }
            State::Csplib { text, .. } if text.len() + line.len() < MAX_LINE => {
                text.extend(line.iter().chain(b"\n"))
            }
            State::Csplib { .. } => self.refuse_line(items),
            State::Start
            | State::AfterWords
            | State::Headings { .. }
            | State::FirstAnswer
            | State::Finished => {}
        }
        true
    }

    /// Settles the format if this line shows it. Returns the line's item if it is a heading or a word.
    fn recognise(&mut self, line: &[u8]) -> Option<Item> {
        let first = fields(line).next()?;
        let takes_answers =
            self.answers.is_some() && !matches!(self.state, State::Headings { may_be_answers: false });
        let undecided = !matches!(self.state, State::Headings { .. });
        if let Some(word) =
            self.answers.as_deref().filter(|_| takes_answers).and_then(|text| answers::word(line, text))
        {
            self.state = if undecided { State::AfterWords } else { State::Answers };
            return Some(Item::Word(word));
        }
        self.state = match self.state {
            State::Start if first.text.starts_with(b"{") && !line[..first.offset].contains(&b'[') => {
                State::Json(JsonReader::default())
            }
            State::Start if csplib::recognises(line) => {
                State::Csplib { text: Vec::new(), first_line: self.line }
            }
            // A comment at the top of a parameter file.
            State::Start if first.text.starts_with(b"$") => return Some(Item::Heading),
            _ if undecided && grid::recognises(line) => State::Grid(GridReader::default()),
            State::AfterWords => State::Answers,
            _ if lines::is_heading(line) => {
                self.state = State::Headings { may_be_answers: takes_answers };
                return Some(Item::Heading);
            }
            _ if takes_answers && answers::is_placement(line) => State::Answers,
            _ => State::Lines,
        };
        None
    }

    fn refuse_line(&mut self, items: &mut Items) {
        let whole_file = matches!(self.state, State::Csplib { .. });
        let what = if whole_file { "a parameter file" } else { "a line" };
        let error = Flaw::new(0, format_args!("{what} is limited to 256 MiB")).locate(b"", self.line);
        match &mut self.state {
            State::Grid(grid) => grid.fail(error),
            state => {
                match state {
                    State::Json(json) => json.finish(items),
                    State::Csplib { .. } => *state = State::Finished,
                    _ => {}
                }
                items.push_back((self.line, Item::Invalid(error)));
            }
        }
        self.line += 1;
    }

    fn finish(&mut self, items: &mut Items) {
        match std::mem::replace(&mut self.state, State::Finished) {
            State::Grid(mut grid) => grid.finish(items),
            State::Json(mut json) => json.finish(items),
            State::Csplib { text, first_line } if !text.trim_ascii().is_empty() => {
                let item = csplib::read(text.trim_ascii_end())
                    .map_or_else(|flaw| Item::Invalid(flaw.locate(&text, first_line)), Item::Board);
                items.push_back((first_line, item));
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
