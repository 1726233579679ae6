//! Applies the mapped function to the records at the front of one batch.

use std::sync::Arc;
use std::time::Duration;

use super::draft::{Answers, Draft};
use super::sink::Sink;
use super::{Error, Event};
use crate::board::INLINE_SIZE;
use crate::format::{Batch, Content, Record, Style, Writer};
use crate::runtime::threads;
use crate::solve::Solver;

/// Long enough to hide the cost of handing out a task, and too short for a reader to notice.
pub(crate) const TIME_SLICE: Duration = Duration::from_millis(20);
/// A task ends once its answers are this long, so that they stay in cache.
pub(super) const FULL_BUFFER: usize = 512 << 10;
/// Reading the clock costs more than a small board does, so up to this many are answered between readings.
const MOST_BETWEEN_CHECKS: u64 = 256;

/// How long the mapped function takes on a board of size 16 or less.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cost {
    Microseconds,
    Unbounded,
}

/// See [`Run::with_shortcut`](super::Run::with_shortcut).
pub(super) type Shortcut = Arc<dyn Fn(&mut Batch, &mut Vec<u8>) -> u64 + Send + Sync>;

/// The mapped function, with what one thread needs to call it.
#[derive(Clone)]
pub(super) struct Mapper<F> {
    pub solver: Solver,
    pub writer: Writer,
    pub cost: Cost,
    pub shortcut: Option<Shortcut>,
    pub answer: F,
}

impl<F: FnMut(&mut Draft, Record) -> Result<(), Error>> Mapper<F> {
    /// Answers a whole batch on the calling thread.
    pub fn answer_all(&mut self, mut batch: Batch, sink: &mut Sink) -> Result<(), Error> {
        while batch.remaining() > 0 {
            let mut answers = self.answer_some(&mut batch, std::mem::take(&mut sink.buffer), Some(sink));
            sink.put(&mut answers)?;
            sink.check()?;
            sink.buffer = answers.text;
        }
        Ok(())
    }

    /// Answers records until the batch ends, or the time slice or the buffer is used up.
    pub fn answer_some(&mut self, batch: &mut Batch, buffer: Vec<u8>, sink: Option<&mut Sink>) -> Answers {
        let Self { solver, writer, cost, shortcut, answer } = self;
        let (mut draft, before) = (Draft::new(solver, writer, buffer, sink), batch.remaining());
        match threads::guarded(|| answer_for_a_slice(answer, *cost, shortcut.as_ref(), batch, &mut draft)) {
            Ok(ended) => {
                draft.out.summary.bytes += (before - batch.remaining()) as u64;
                Answers { failure: ended.err(), ..draft.out }
            }
            Err(cause) => Answers::panicked(batch, &cause),
        }
    }
}

fn answer_for_a_slice(
    answer: &mut impl FnMut(&mut Draft, Record) -> Result<(), Error>,
    cost: Cost,
    shortcut: Option<&Shortcut>,
    batch: &mut Batch,
    draft: &mut Draft,
) -> Result<(), Error> {
    let (stopwatch, timeout) = (draft.solver.clock().stopwatch(), draft.solver.timeout);
    let (mut answered, mut next_check) = (0, 1);
    loop {
        if let Some(shortcut) = shortcut.filter(|_| !batch.unparsed().is_empty()) {
            let boards = shortcut(batch, &mut draft.out.text);
            draft.out.summary.valid += boards;
            answered += boards;
        }
        let Some(record) = batch.next_record() else {
            return Ok(());
        };
        let mut is_quick = cost == Cost::Microseconds;
        match record.content {
            Content::Board(board) => is_quick &= board.size() as usize <= INLINE_SIZE,
            Content::Invalid(error) => draft.report_invalid(error.clone()),
            Content::Heading if record.surplus().is_none() => {
                draft.out.summary.headings += 1;
                draft.out.events.push(Event::Heading(record.line));
                continue;
            }
            Content::Heading | Content::Word(_) => {}
        }
        if record.extra.is_some() {
            take_extras(record, draft);
        }
        let ended = threads::guarded(|| answer(draft, record));
        draft.solver.timeout = timeout;
        ended.map_err(|cause| internal(record, &cause))??;
        answered += 1;
        if answered >= next_check || !is_quick {
            if draft.out.text.len() >= FULL_BUFFER || stopwatch.elapsed() >= TIME_SLICE {
                return Ok(());
            }
            next_check = answered + answered.min(MOST_BETWEEN_CHECKS);
        }
    }
}

/// Reports the record's doubt, and takes the time that its reading took off the timeout.
#[inline(never)]
fn take_extras(record: Record, draft: &mut Draft) {
    if let Some(count) = record.extra.and_then(|extra| extra.count) {
        draft.out.count_line = Some((record.line, count));
    }
    draft.out.events.extend(record.note().map(|note| Event::Doubt(record.line, note)));
    let spent = record.extra.map(|extra| extra.spent).unwrap_or_default();
    draft.solver.timeout = draft.solver.timeout.map(|timeout| timeout.saturating_sub(spent));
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
