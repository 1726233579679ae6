//! Answers the front of one batch, and passes answers on to the output.

use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

use super::{Error, Event, Summary};
use crate::board::{Answer, Board};
use crate::format::{Batch, Content, Doubt, ParseError, Record, Style, Writer};
use crate::runtime::{Cause, Clock, Stopped, Watch, threads};
use crate::solve::Solver;
use crate::solve::small::suits_vector_search;

/// Long enough to hide the cost of handing out a task, and too short for a reader to notice.
pub(crate) const TIME_SLICE: Duration = Duration::from_millis(20);
/// A task ends once its answers are this long, so that they stay in cache.
pub(super) const FULL_BUFFER: usize = 512 << 10;
/// So much text is worth a system call.
const WORTH_WRITING: usize = 60 << 10;
/// Small boards cannot afford a look at the clock each, so the looks spread out to so many apart.
const MOST_BETWEEN_LOOKS: u64 = 256;

/// What is done to each record.
pub(crate) trait Job: Send + Sized + 'static {
    /// Whether a small board takes only microseconds.
    const IS_QUICK: bool = true;

    /// A copy for another thread. A job has none if it streams, or keeps something from one record for
    /// the next; it then runs on the calling thread.
    fn fork(&self) -> Option<Self> {
        None
    }

    /// What each answer starts with, to part it from the last. The first is written without it.
    fn separator(&self) -> &'static str {
        ""
    }

    /// Answers any boards at the front of the batch that have a quicker way, and returns how many.
    fn express(&self, _batch: &mut Batch, _text: &mut Vec<u8>) -> u64 {
        0
    }

    /// Its solver, whose timeout the reading of a board counts toward.
    fn solver(&mut self) -> Option<&mut Solver> {
        None
    }

    /// The writer of its one answer to a record, which is given that record's id.
    fn writer(&self) -> Option<&Writer> {
        None
    }

    /// Is given the line of each answer that has no board.
    fn surplus(&mut self, _line: u64, _draft: &mut Draft) {}

    /// Is given each record but the headings. An invalid one has been reported already.
    fn answer(&mut self, record: Record, draft: &mut Draft) -> Result<(), Error>;

    /// Writes what follows the last answer.
    fn finish(self, _summary: Summary, _draft: &mut Draft) -> Result<(), Error> {
        Ok(())
    }
}

/// One task's results.
#[derive(Default)]
pub(crate) struct Answers {
    pub text: Vec<u8>,
    pub summary: Summary,
    pub events: Vec<Event>,
    /// The line of a first record that may count the rest, and its number.
    count: Option<(u64, u64)>,
    /// It stopped on a record, so no later answer may follow.
    pub(super) failure: Option<Error>,
}

impl Answers {
    /// Those of a task that panicked between two boards.
    pub(super) fn failed(batch: &Batch, cause: &str) -> Self {
        Self {
            failure: Some(Error::Internal(format!("at line {}: {cause}", batch.line()))),
            ..Self::default()
        }
    }
}

/// Answers being written.
pub(crate) struct Draft<'d, 'a> {
    pub answers: Answers,
    /// Only on the calling thread.
    sink: Option<&'d mut Sink<'a>>,
}

impl Draft<'_, '_> {
    pub fn line(&mut self, text: impl Display) {
        // Writing to a `Vec` cannot fail.
        let _ = writeln!(self.answers.text, "{text}");
    }

    /// Takes note of a board that the job cannot take.
    pub fn refuse(&mut self, line: u64, cause: impl Display) {
        self.report_invalid(ParseError::at(line, cause));
    }

    /// Like [`Self::refuse`], and answers the board with `Invalid Input`.
    #[cold]
    pub fn write_refusal(&mut self, writer: &Writer, line: u64, cause: &str) {
        writer.invalid(&mut self.answers.text, line, cause);
        self.refuse(line, cause);
    }

    /// The record's board. Anything else is answered with `Invalid Input`.
    #[inline(always)]
    pub fn board<'r>(&mut self, writer: &Writer, record: Record<'r>) -> Option<&'r Board> {
        match record.content {
            Content::Board(board) => return Some(board),
            Content::Invalid(error) if error.is_unread => writer.unread(&mut self.answers.text, record.line),
            Content::Invalid(error) => writer.invalid(&mut self.answers.text, record.line, &error.cause),
            Content::Word(_) | Content::Heading => {
                self.write_refusal(writer, record.line, "this is no board")
            }
        }
        None
    }

    /// Takes note of a board on which the solver was stopped. Only its limits make that an answer.
    pub fn stopped(&mut self, stopped: Stopped, line: u64) -> Result<(), Error> {
        match stopped.cause() {
            Cause::Cancelled => return Err(Error::Cancelled),
            Cause::Memory => self.answers.events.push(Event::Abandoned(line, stopped.to_string())),
            Cause::Time | Cause::Work => {}
        }
        self.answers.summary.unknown += 1;
        Ok(())
    }

    /// Like [`Self::stopped`], and answers the board with `Unknown`.
    #[cold]
    pub fn write_unknown(
        &mut self,
        stopped: Stopped,
        writer: &Writer,
        line: u64,
        board: &Board,
    ) -> Result<(), Error> {
        self.stopped(stopped, line)?;
        writer.answer(&mut self.answers.text, line, board, &Answer::Unknown);
        Ok(())
    }

    /// Passes on what is written so far, if the job runs on the calling thread.
    pub fn flush(&mut self) -> Result<(), Error> {
        self.sink.as_mut().map_or(Ok(()), |sink| sink.put(&mut self.answers).and_then(|()| sink.check()))
    }

    /// Flushes, if there is enough.
    #[inline]
    pub fn spill(&mut self) -> Result<(), Error> {
        if self.answers.text.len() < WORTH_WRITING { Ok(()) } else { self.flush() }
    }

    fn report_invalid(&mut self, error: ParseError) {
        if error.is_unread {
            self.answers.summary.valid += 1;
            self.answers.summary.unknown += 1;
            return self.answers.events.push(Event::Abandoned(error.line, error.cause));
        }
        self.answers.summary.invalid += 1;
        self.answers.events.push(Event::Invalid(error));
    }
}

/// Answers records until the batch ends, or the time slice or the buffer is used up.
pub(super) fn answer_some(
    job: &mut impl Job,
    batch: &mut Batch,
    text: Vec<u8>,
    sink: Option<&mut Sink>,
) -> Answers {
    let (mut draft, before) =
        (Draft { answers: Answers { text, ..Answers::default() }, sink }, batch.remaining());
    match threads::guarded(|| answer_for_a_slice(job, batch, &mut draft)) {
        Ok(ended) => {
            draft.answers.summary.bytes += (before - batch.remaining()) as u64;
            Answers { failure: ended.err(), ..draft.answers }
        }
        Err(cause) => Answers::failed(batch, &cause),
    }
}

fn answer_for_a_slice<J: Job>(job: &mut J, batch: &mut Batch, draft: &mut Draft) -> Result<(), Error> {
    let (stopwatch, mut answered, mut next_look) = (Clock::default().stopwatch(), 0, 1);
    loop {
        let expressed = job.express(batch, &mut draft.answers.text);
        draft.answers.summary.valid += expressed;
        answered += expressed + 1;
        let Some(record) = batch.next_record() else {
            return Ok(());
        };
        let mut is_quick = J::IS_QUICK;
        match record.content {
            Content::Board(board) => is_quick &= suits_vector_search(board),
            Content::Word(_) => {}
            Content::Invalid(error) => draft.report_invalid(error.clone()),
            Content::Heading if record.extra.is_some_and(|extra| extra.is_surplus) => {
                job.surplus(record.line, draft);
                continue;
            }
            Content::Heading => {
                draft.answers.summary.headings += 1;
                draft.answers.events.push(Event::Heading(record.line));
                continue;
            }
        }
        let answer = || {
            if record.extra.is_none() {
                job.answer(record, draft)
            } else {
                answer_with_extra(job, record, draft)
            }
        };
        threads::guarded(answer).map_err(|cause| internal(record, &cause))??;
        if answered >= next_look || !is_quick {
            if draft.answers.text.len() >= FULL_BUFFER || stopwatch.elapsed() >= TIME_SLICE {
                return Ok(());
            }
            next_look = answered + answered.min(MOST_BETWEEN_LOOKS);
        }
    }
}

#[inline(never)]
fn answer_with_extra(job: &mut impl Job, record: Record, draft: &mut Draft) -> Result<(), Error> {
    if let Some(&Doubt::Count(count)) = record.doubt() {
        draft.answers.count = Some((record.line, count));
    }
    draft.answers.events.extend(record.note().map(|note| Event::Doubt(record.line, note)));
    let spent = record.extra.map(|extra| extra.spent).unwrap_or_default();
    let timeout = job.solver().and_then(|solver| solver.timeout);
    let allow =
        |solver: Option<&mut Solver>, timeout| solver.into_iter().for_each(|solver| solver.timeout = timeout);
    allow(job.solver(), timeout.map(|timeout| timeout.saturating_sub(spent)));
    let answered = job.answer(record, draft);
    allow(job.solver(), timeout);
    answered?;
    job.writer().inspect(|writer| writer.id(&mut draft.answers.text, &record));
    Ok(())
}

#[cold]
fn internal(record: Record, cause: &str) -> Error {
    const LONGEST: usize = 200;
    let mut text = Vec::new();
    if let Content::Board(board) = record.content {
        Writer::new(Style::Pairs).board(&mut text, board);
    }
    let more = if text.len() > LONGEST { "..." } else { "" };
    let board = String::from_utf8_lossy(text[..text.len().min(LONGEST)].trim_ascii());
    Error::Internal(format!("on the board of line {}, `{board}{more}`: {cause}", record.line))
}

pub(super) fn finish(job: impl Job, sink: &mut Sink) -> Result<(), Error> {
    let summary = sink.summary;
    if let Some((line, count)) = sink.count.filter(|&(_, count)| count + 1 == summary.valid + summary.invalid)
    {
        (sink.listener)(Event::Doubt(line, Doubt::Count(count).to_string()));
    }
    let mut draft = Draft { answers: Answers::default(), sink: Some(sink) };
    job.finish(summary, &mut draft)?;
    draft.flush()
}

/// Where answers go, in order.
pub(super) struct Sink<'a> {
    output: &'a mut dyn Write,
    pub listener: Box<dyn FnMut(Event) + 'a>,
    pub summary: Summary,
    pub watch: Watch,
    /// How many bytes of the first answer are left out.
    pub skip: usize,
    doubts: Vec<String>,
    count: Option<(u64, u64)>,
}

impl<'a> Sink<'a> {
    pub fn new(output: &'a mut dyn Write) -> Self {
        Self {
            output,
            listener: Box::new(drop),
            summary: Summary::default(),
            watch: Watch::default(),
            skip: 0,
            doubts: Vec::new(),
            count: None,
        }
    }

    /// Empties `answers`, and fails if their task did.
    pub fn put(&mut self, answers: &mut Answers) -> Result<(), Error> {
        self.summary.add(std::mem::take(&mut answers.summary));
        self.count = self.count.or(answers.count);
        answers.events.retain(|event| {
            let Event::Doubt(_, doubt) = event else {
                return true;
            };
            let is_new = !self.doubts.contains(doubt);
            self.doubts.extend(is_new.then(|| doubt.clone()));
            is_new
        });
        answers.events.drain(..).chain([Event::Progress(self.summary)]).for_each(&mut self.listener);
        if !answers.text.is_empty() {
            let text = &answers.text[std::mem::take(&mut self.skip)..];
            let written = self.output.write_all(text).and_then(|()| self.output.flush());
            answers.text.clear();
            written.map_err(Error::Write)?;
        }
        answers.failure.take().map_or(Ok(()), Err)
    }

    pub fn check(&self) -> Result<(), Error> {
        if self.watch.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}
