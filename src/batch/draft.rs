//! What the mapped function works with: a solver, a writer, and the answers so far.

use std::fmt::Display;
use std::io::{self, Write};

use super::sink::Sink;
use super::{Error, Event, Summary};
use crate::board::{Answer, Board};
use crate::format::replies::{Claim, Leniency, Reply};
use crate::format::{Batch, Content, ParseError, Record, Word, Writer};
use crate::runtime::{Cause, Stopped};
use crate::solve::Solver;

/// This many bytes are worth a system call.
const WORTH_WRITING: usize = 60 << 10;

/// The results of one task.
#[derive(Default)]
pub(crate) struct Answers {
    pub text: Vec<u8>,
    pub summary: Summary,
    pub events: Vec<Event>,
    /// The line and value of a first record that is one number, which may be the number of the others.
    pub(super) count_line: Option<(u64, u64)>,
    /// The task stopped on a record, so no later answer may follow.
    pub(super) failure: Option<Error>,
}

impl Answers {
    /// The results of a task that panicked between two boards.
    pub(super) fn panicked(batch: &Batch, cause: &str) -> Self {
        Self {
            failure: Some(Error::Internal(format!("at line {}: {cause}", batch.line()))),
            ..Self::default()
        }
    }
}

/// Why a board has no answer of the usual kind.
pub(crate) enum Unanswered {
    /// The board is `Invalid Input`, for this reason.
    Refused(String),
    /// The board is `Unknown`.
    Stopped(Stopped),
    /// The whole run ends.
    Failed(Error),
}

impl From<&str> for Unanswered {
    fn from(cause: &str) -> Self {
        Self::Refused(cause.into())
    }
}

impl From<Stopped> for Unanswered {
    fn from(stopped: Stopped) -> Self {
        Self::Stopped(stopped)
    }
}

impl From<Error> for Unanswered {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Answers being written.
pub(crate) struct Draft<'d, 'a> {
    pub solver: &'d mut Solver,
    pub writer: &'d Writer,
    pub out: Answers,
    /// Only the calling thread has the sink.
    sink: Option<&'d mut Sink<'a>>,
}

impl<'d, 'a> Draft<'d, 'a> {
    pub(super) fn new(
        solver: &'d mut Solver,
        writer: &'d Writer,
        buffer: Vec<u8>,
        sink: Option<&'d mut Sink<'a>>,
    ) -> Self {
        Self { solver, writer, out: Answers { text: buffer, ..Answers::default() }, sink }
    }

    /// Has `write` answer the record's board, and adds the record's id. If there is no board, or `write` leaves it
    /// unanswered, the answer is `Invalid Input` or `Unknown`.
    #[inline(always)]
    pub fn answer(
        &mut self,
        record: Record,
        write: impl FnOnce(&mut Self, &Board) -> Result<(), Unanswered>,
    ) -> Result<(), Error> {
        self.answer_in_parts(record, |draft, board| {
            write(draft, board).map(|()| draft.writer.id(&mut draft.out.text, &record))
        })
    }

    /// Like [`Self::answer`], where `write` gives any number of answers, and adds the id to each itself.
    #[inline(always)]
    pub fn answer_in_parts(
        &mut self,
        record: Record,
        write: impl FnOnce(&mut Self, &Board) -> Result<(), Unanswered>,
    ) -> Result<(), Error> {
        let Content::Board(board) = record.content else {
            self.write_no_board(record);
            return Ok(());
        };
        match write(self, board) {
            Ok(()) => self.out.summary.valid += 1,
            Err(unanswered) => self.write_unanswered(record, board, unanswered)?,
        }
        Ok(())
    }

    /// What a board's answer says. Any notes on it are reported.
    #[inline(always)]
    pub fn claim(&mut self, line: u64, board: &Board, reply: Reply) -> Claim {
        for note in reply.notes() {
            self.out.events.push(Event::Doubt(line, note.clone()));
        }
        reply.claim(board, Leniency::of(reply.options()))
    }

    #[cold]
    fn write_no_board(&mut self, record: Record) {
        const NO_BOARD: &str = "this is no board";
        let (text, line) = (&mut self.out.text, record.line);
        match record.content {
            Content::Invalid(error) if error.is_unread => self.writer.unread(text, line),
            Content::Invalid(error) => self.writer.invalid(text, line, &error.cause),
            _ => {
                self.writer.invalid(text, line, NO_BOARD);
                self.refuse(line, NO_BOARD);
            }
        }
        self.writer.id(&mut self.out.text, &record);
    }

    #[cold]
    fn write_unanswered(&mut self, record: Record, board: &Board, why: Unanswered) -> Result<(), Error> {
        match why {
            Unanswered::Failed(error) => return Err(error),
            Unanswered::Refused(cause) => {
                self.writer.invalid(&mut self.out.text, record.line, &cause);
                self.refuse(record.line, cause);
            }
            Unanswered::Stopped(stopped) => {
                self.report_stop(record.line, stopped)?;
                self.out.summary.valid += 1;
                self.writer.answer(&mut self.out.text, record.line, board, &Answer::Unknown);
            }
        }
        self.writer.id(&mut self.out.text, &record);
        Ok(())
    }

    pub fn line(&mut self, text: impl Display) {
        // Writing to a `Vec` cannot fail.
        let _ = writeln!(self.out.text, "{text}");
    }

    /// Reports a record that the mapped function cannot take.
    pub fn refuse(&mut self, line: u64, cause: impl Display) {
        self.report_invalid(ParseError::at(line, cause));
    }

    pub(super) fn report_invalid(&mut self, error: ParseError) {
        if error.is_unread {
            self.out.summary.valid += 1;
            self.out.summary.unknown += 1;
            return self.out.events.push(Event::Abandoned(error.line, error.cause));
        }
        self.out.summary.invalid += 1;
        self.out.events.push(Event::Invalid(error));
    }

    /// Reports a board on which the solver was stopped. A cancelled one has no answer, and ends the run.
    pub fn report_stop(&mut self, line: u64, stopped: Stopped) -> Result<(), Error> {
        match stopped.cause() {
            Cause::Cancelled => return Err(Error::Cancelled),
            Cause::Memory => self.out.events.push(Event::Abandoned(line, stopped.to_string())),
            Cause::Time | Cause::Work => {}
        }
        self.out.summary.unknown += 1;
        Ok(())
    }

    /// Counts a record that is no board as the run that wrote it did, and returns its answer word.
    pub fn pass_on(&mut self, record: Record) -> Word {
        let word = match record.content {
            Content::Word(word) => word,
            Content::Invalid(error) if error.is_unread => return Word::Unknown,
            _ => return Word::InvalidInput,
        };
        self.out.summary.valid += 1;
        match word {
            Word::NoSolution => {}
            Word::Unknown => self.out.summary.unknown += 1,
            Word::InvalidInput => self.refuse(record.line, "this answer is `Invalid Input`"),
        }
        word
    }

    /// Writes out the answers so far, if this is the calling thread.
    pub fn flush(&mut self) -> Result<(), Error> {
        self.sink.as_mut().map_or(Ok(()), |sink| sink.put(&mut self.out).and_then(|()| sink.check()))
    }

    /// Flushes, if there is enough to be worth it.
    #[inline]
    pub fn spill(&mut self) -> Result<(), Error> {
        if self.out.text.len() < WORTH_WRITING { Ok(()) } else { self.flush() }
    }

    /// Has `write` write a text of any length, which goes out in whole lines as it grows.
    pub fn stream(
        &mut self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<io::Result<()>, Error> {
        let mut stream = Stream { draft: self, failure: None };
        let written = write(&mut stream);
        stream.failure.map_or(Ok(written), Err)
    }
}

struct Stream<'s, 'd, 'a> {
    draft: &'s mut Draft<'d, 'a>,
    failure: Option<Error>,
}

impl Write for Stream<'_, '_, '_> {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        let len = memchr::memrchr(b'\n', text).map_or(text.len(), |line_end| line_end + 1);
        self.draft.out.text.extend_from_slice(&text[..len]);
        self.failure = text[..len].ends_with(b"\n").then(|| self.draft.spill().err()).flatten();
        if self.failure.is_some() { Err(io::ErrorKind::Other.into()) } else { Ok(len) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
