//! An ordered parallel map: it answers a stream of boards on all threads, and writes the answers in input order.
//!
//! Each of the command line's commands that reads boards is one call of a [`Run`]:
//!
//! ```
//! use nqueens::batch::Run;
//! use nqueens::format::Reader;
//!
//! let mut answers = Vec::new();
//! let summary = Run::new(Reader::new(&b"4 1 2\n4 1 1\n4 9 9\n"[..]), &mut answers).solve()?;
//! assert_eq!(answers, b"1 2 2 4 3 1 4 3\nNo Solution\nInvalid Input\n");
//! assert_eq!((summary.valid, summary.invalid), (2, 1));
//! # Ok::<(), nqueens::batch::Error>(())
//! ```

mod draft;
mod findings;
mod mapper;
mod scheduler;
mod sink;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fmt, io};

pub(crate) use draft::{Draft, Unanswered};
pub use findings::{Error, Event, Summary};
pub(crate) use mapper::{Cost, TIME_SLICE};

pub use crate::count::Selection;
use crate::format::replies::Unreadable;
use crate::format::{Batch, Content, Extent, Reader, Record, Style, Writer};
use crate::runtime::threads;
use crate::solve::Solver;
use mapper::{Mapper, Shortcut};
use sink::Sink;

/// One pass over an input. It uses the current rayon pool, in memory that does not grow with the input.
///
/// The output is given whole lines, as soon as they are in order, and needs no buffer.
pub struct Run<'a> {
    pub(crate) reader: Reader<'static>,
    pub(crate) solver: Solver,
    pub(crate) writer: Writer,
    shortcut: Option<Shortcut>,
    sink: Sink<'a>,
    /// Stops the other threads' boards once the run has failed.
    failed: Arc<AtomicBool>,
}

impl<'a> Run<'a> {
    /// A run with a new [`Solver`], that writes in [`Style::Pairs`]. The reader must own its source: after
    /// a failure it may be left on a thread of its own, waiting for input.
    pub fn new(reader: Reader<'static>, output: &'a mut dyn io::Write) -> Self {
        let (mut solver, failed) = (Solver::new(), Arc::default());
        solver.abandon_on(&failed);
        let sink = Sink::new(output);
        Self { reader, solver, writer: Writer::new(Style::Pairs), shortcut: None, sink, failed }
    }

    /// Uses this solver and its clones. Its cancel flag ends the run.
    #[must_use]
    pub fn with_solver(mut self, solver: Solver) -> Self {
        self.solver = solver;
        self.solver.abandon_on(&self.failed);
        self.sink.watch = self.solver.watch();
        self.reader = self.reader.with_limits(self.solver.timeout, self.solver.watch());
        self
    }

    /// Writes answers in this way. Its words for `No Solution` are also understood where answers are read.
    #[must_use]
    pub fn with_writer(self, writer: Writer) -> Self {
        Self { writer, ..self }
    }

    /// Tells `listener` what happens, in input order and on the calling thread.
    #[must_use]
    pub fn with_listener(mut self, listener: impl FnMut(Event) + 'a) -> Self {
        self.sink.listener = Box::new(listener);
        self
    }

    /// Offers the front of each batch to `shortcut` first. It takes any plain lines that it can answer, and returns
    /// how many.
    pub(crate) fn with_shortcut(
        self,
        shortcut: impl Fn(&mut Batch, &mut Vec<u8>) -> u64 + Send + Sync + 'static,
    ) -> Self {
        Self { shortcut: Some(Arc::new(shortcut)), ..self }
    }

    /// For answers that each start with an empty line, to separate them: leaves out the first of those.
    pub(crate) fn without_first_empty_line(mut self) -> Self {
        self.sink.skip = 1;
        self
    }

    /// Gives each record its answer from `answers`, or with `takes_all` every answer that has its id. They are read
    /// within the same limit on memory as the boards.
    pub(crate) fn with_replies(mut self, answers: Reader<'static>, takes_all: bool) -> Self {
        let mut pairing =
            answers.with_limits(None, self.solver.watch()).into_pairing(self.writer.no_solution());
        pairing.takes_all = takes_all;
        self.reader = self.reader.with_pairing(pairing);
        self
    }

    /// How many records the input holds. It consumes nothing.
    pub(crate) fn extent(&mut self) -> Result<Extent, Error> {
        self.reader.look_ahead().map_err(Error::Read)
    }

    /// Calls `answer` for each record but the headings, with a clone on each thread. An invalid record has been
    /// reported by then.
    pub(crate) fn map<F>(&mut self, cost: Cost, answer: F) -> Result<Summary, Error>
    where
        F: FnMut(&mut Draft, Record) -> Result<(), Error> + Clone + Send,
    {
        let (mut mapper, mut reader) = self.start(cost, answer);
        while let Some(batch) = read(&mut reader)? {
            if !(cost == Cost::Microseconds && is_tiny(&batch)) && threads::count() > 1 {
                let abandon = || self.failed.store(true, Ordering::Relaxed);
                scheduler::run(&mapper, batch, reader, &mut self.sink, abandon)?;
                break;
            }
            mapper.answer_all(batch, &mut self.sink)?;
        }
        self.sink.finish()
    }

    /// Like [`Self::map`], on the calling thread alone. So `answer` may keep state, and [flush](Draft::flush) a long
    /// answer as it goes.
    pub(crate) fn for_each(
        &mut self,
        mut answer: impl FnMut(&mut Draft, Record) -> Result<(), Error>,
    ) -> Result<Summary, Error> {
        // One copy of the loop serves all these callers, whose records take far longer than a dynamic call.
        let answer: &mut dyn FnMut(&mut Draft, Record) -> Result<(), Error> = &mut answer;
        let (mut mapper, mut reader) = self.start(Cost::Unbounded, answer);
        while let Some(batch) = read(&mut reader)? {
            mapper.answer_all(batch, &mut self.sink)?;
        }
        self.sink.finish()
    }

    /// Writes what follows the last answer.
    pub(crate) fn append(
        mut self,
        write: impl FnOnce(&mut Draft) -> Result<(), Error>,
    ) -> Result<Summary, Error> {
        let mut draft = Draft::new(&mut self.solver, &self.writer, Vec::new(), Some(&mut self.sink));
        write(&mut draft).and_then(|()| draft.flush())?;
        Ok(self.sink.summary)
    }

    fn start<F>(&mut self, cost: Cost, answer: F) -> (Mapper<F>, Reader<'static>) {
        let (solver, writer, shortcut) = (self.solver.clone(), self.writer.clone(), self.shortcut.take());
        let reader = std::mem::replace(&mut self.reader, Reader::new(io::empty()));
        (Mapper { solver, writer, cost, shortcut, answer }, reader)
    }
}

/// Whether a batch has only a few small boards, which take no longer than starting the threads would.
fn is_tiny(batch: &Batch) -> bool {
    const MOST_BYTES: usize = 2048;
    const LARGEST_SIZE: u32 = 11;
    let mut batch = (batch.remaining().max(batch.weight()) <= MOST_BYTES).then(|| batch.clone());
    let is_small =
        |record: Record| !matches!(record.content, Content::Board(board) if board.size() > LARGEST_SIZE);
    batch.as_mut().is_some_and(|batch| {
        std::iter::from_fn(|| batch.next_record().map(is_small)).all(|is_small| is_small)
    })
}

fn read(reader: &mut Reader) -> Result<Option<Batch>, Error> {
    let batch = threads::guarded(|| reader.next_batch());
    batch.map_err(|cause| Error::Internal(format!("while reading: {cause}")))?.map_err(|error| {
        error.downcast().map_or_else(Error::Read, |Unreadable(error)| Error::ReadAnswers(error))
    })
}

impl fmt::Debug for Run<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run")
            .field("solver", &self.solver)
            .field("writer", &self.writer)
            .finish_non_exhaustive()
    }
}
