//! Answers a stream of boards on all threads, and writes the answers in input order.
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

mod findings;
mod scheduler;
mod task;
#[cfg(test)]
mod tests;

use std::fmt;
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use findings::{Error, Event, Summary};
pub(crate) use task::{Draft, Job, TIME_SLICE};

use crate::format::replies::Unreadable;
use crate::format::{Batch, Content, Reader, Record, Style, Writer};
use crate::runtime::threads;
use crate::solve::Solver;
use task::{Sink, answer_some};

/// Which of a board's completions are listed or counted. The default is all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Selection {
    /// At most so many.
    pub limit: Option<u128>,
    /// One from each class of rotations and reflections. The board must be empty.
    pub fundamental: bool,
}

/// One pass over an input. It uses the current rayon pool, in memory that does not grow with the input.
///
/// The output is given whole lines, as soon as they are in order, and needs no buffer.
pub struct Run<'a> {
    pub(crate) reader: Reader<'static>,
    pub(crate) solver: Solver,
    pub(crate) writer: Writer,
    sink: Sink<'a>,
    /// Stops the other threads' boards once the run has failed.
    failed: Arc<AtomicBool>,
}

impl<'a> Run<'a> {
    /// A run with a new [`Solver`], that writes in [`Style::Pairs`]. The reader must own its source: after
    /// a failure it may be left on a thread of its own, waiting for input.
    pub fn new(reader: Reader<'static>, output: &'a mut dyn Write) -> Self {
        let (mut solver, failed) = (Solver::new(), Arc::default());
        solver.abandon_on(&failed);
        Self { reader, solver, writer: Writer::new(Style::Pairs), sink: Sink::new(output), failed }
    }

    /// Uses this solver and its clones. Its cancel flag ends the run.
    #[must_use]
    pub fn with_solver(mut self, solver: Solver) -> Self {
        self.solver = solver;
        self.solver.abandon_on(&self.failed);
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

    /// Does `job` to each record.
    pub(crate) fn drive(self, mut job: impl Job) -> Result<Summary, Error> {
        let Self { mut reader, solver, mut sink, failed, .. } = self;
        (sink.watch, sink.skip) = (solver.watch(), job.separator().len());
        let mut text = Vec::new();
        while let Some(mut batch) = read(&mut reader)? {
            if !is_a_trifle(&job, &batch) && job.fork().is_some() && threads::count() > 1 {
                scheduler::run(&job, batch, reader, &mut sink, || failed.store(true, Ordering::Relaxed))?;
                break;
            }
            while batch.remaining() > 0 {
                let mut answers = answer_some(&mut job, &mut batch, text, Some(&mut sink));
                sink.put(&mut answers)?;
                sink.check()?;
                text = answers.text;
            }
        }
        let Summary { valid, invalid, headings, .. } = sink.summary;
        if valid == 0 && invalid + headings > 0 {
            return Err(Error::NoValidBoard);
        }
        task::finish(job, &mut sink)?;
        Ok(sink.summary)
    }
}

/// Whether a batch takes no longer than starting the threads would.
fn is_a_trifle<J: Job>(_: &J, batch: &Batch) -> bool {
    const SHORT: usize = 2048;
    const LARGEST: u32 = 11;
    let mut batch = (J::IS_QUICK && batch.remaining().max(batch.weight()) <= SHORT).then(|| batch.clone());
    let is_small =
        |record: Record| !matches!(record.content, Content::Board(board) if board.size() > LARGEST);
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
