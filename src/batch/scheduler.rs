//! Spreads a stream of batches over the threads, and puts their answers back in order.
//!
//! ```text
//!     reader thread --batches--> this thread --tasks--> rayon: parse, solve, format
//!                                     |   ^------------------answers, and what is left--'
//!                                     '--> output, in order
//! ```
//!
//! A task hands back the rest of its input once it has run for a time slice or filled its buffer, and
//! later tasks are sized to match. So fifty slow lines reach every core, while a million quick ones go
//! in large portions. No worker ever waits, and memory is bounded by the size of the answers.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use super::Error;
use super::draft::{Answers, Draft};
use super::mapper::{FULL_BUFFER, Mapper, TIME_SLICE};
use super::sink::Sink;
use crate::format::{Batch, Reader, Record};
use crate::runtime::{Watch, threads};

/// While this many bytes wait behind an unfinished answer, only the task for that answer is started.
const MAX_UNWRITTEN: usize = 24 << 20;
/// The same limit in tasks, however short their answers.
const MAX_PORTIONS: usize = 4096;
/// Once over `MUCH_INPUT` bytes are buffered, reading goes on only if the memory limit is `ROOM_FOR_INPUT` times that.
const MUCH_INPUT: usize = 4 << 20;
const ROOM_FOR_INPUT: u64 = 32;
/// The most batches that may be requested at once, and the most that may be requested or waiting.
const READ_AHEAD: (usize, usize) = (1, 2);
/// Pairing boards with answers is a third of grading, so that reader must not sleep between batches.
const PAIRED_READ_AHEAD: (usize, usize) = (3, 4);
/// How often the cancel flag is polled while no message arrives.
const PATIENCE: Duration = Duration::from_millis(50);

/// Answers `first` and the rest of the input with clones of `mapper`. On a failure, `abandon` must end their boards.
pub(super) fn run(
    mapper: &Mapper<impl FnMut(&mut Draft, Record) -> Result<(), Error> + Clone + Send>,
    first: Batch,
    mut reader: Reader<'static>,
    sink: &mut Sink,
    abandon: impl Fn(),
) -> Result<(), Error> {
    let (sender, messages) = mpsc::channel();
    let (wanted, requests) = mpsc::channel();
    let reads = sender.clone();
    let read_ahead = if reader.has_replies() { PAIRED_READ_AHEAD } else { READ_AHEAD };
    let read = move || {
        requests.iter().try_for_each(|()| {
            let batch = super::read(&mut reader).map(|batch| batch.map(Box::new));
            let goes_on = matches!(batch, Ok(Some(_)));
            reads.send(Message::Read(batch)).ok().filter(|()| goes_on)
        })
    };
    // Never joined: it may be blocked on input that nobody will type.
    threads::detach(read).map_err(|error| Error::Refused(format!("cannot start a thread: {error}")))?;
    let mut scheduler = Scheduler::new(mapper, sender, wanted, read_ahead);
    scheduler.portions.push_back(Portion::Waiting(first));
    threads::scope(|scope| {
        let ended = threads::guarded(|| scheduler.run(scope, &messages, sink));
        ended
            .unwrap_or_else(|cause| Err(Error::Internal(format!("while writing: {cause}"))))
            .inspect_err(|_| abandon())
    })
}

enum Message {
    Read(Result<Option<Box<Batch>>, Error>),
    /// A task has ended, and waits in `Scheduler::finished`.
    Done,
}

struct Task<F> {
    number: u64,
    mapper: Mapper<F>,
    batch: Batch,
}

/// A task, its answers, and the time that it took.
type Returned<F> = (Box<Task<F>>, Answers, Duration);

/// A stretch of the input.
enum Portion {
    Waiting(Batch),
    /// With the number of its task, and the weight of its batch.
    Running(u64, usize),
    Done(Answers),
}

struct Scheduler<F> {
    /// In input order.
    portions: VecDeque<Portion>,
    /// How much input the next task gets.
    grain: usize,
    tasks_started: u64,
    running: usize,
    unwritten: usize,
    /// One for each task that may be under way: more than the threads, so that no worker waits for the scheduler.
    idle: Vec<Mapper<F>>,
    spare_buffers: Vec<Vec<u8>>,
    sender: Sender<Message>,
    /// Tasks come back by a channel of their own, since they may borrow and the reader's thread may outlive the run.
    finished: (Sender<Returned<F>>, Receiver<Returned<F>>),
    /// Asks the reader for a batch; `None` once the input has ended.
    wanted: Option<Sender<()>>,
    requested: usize,
    read_ahead: (usize, usize),
}

impl<'scope, F: FnMut(&mut Draft, Record) -> Result<(), Error> + Clone + Send + 'scope> Scheduler<F> {
    fn new(
        mapper: &Mapper<F>,
        sender: Sender<Message>,
        wanted: Sender<()>,
        read_ahead: (usize, usize),
    ) -> Self {
        Self {
            portions: VecDeque::new(),
            grain: 1,
            tasks_started: 0,
            running: 0,
            unwritten: 0,
            idle: (0..2 * threads::count()).map(|_| mapper.clone()).collect(),
            spare_buffers: Vec::new(),
            sender,
            finished: mpsc::channel(),
            wanted: Some(wanted),
            requested: 0,
            read_ahead,
        }
    }

    fn run(
        &mut self,
        scope: &threads::Scope<'scope>,
        messages: &Receiver<Message>,
        sink: &mut Sink,
    ) -> Result<(), Error> {
        loop {
            let interrupted = sink.check();
            if interrupted.is_ok() {
                self.start_tasks(scope);
                self.request_input(&sink.watch);
            }
            if matches!(self.portions.front(), Some(Portion::Done(_)))
                && let Some(Portion::Done(mut answers)) = self.portions.pop_front()
            {
                self.unwritten -= answers.text.capacity();
                sink.put(&mut answers)?;
                if self.spare_buffers.len() < threads::count() {
                    self.spare_buffers.push(answers.text);
                }
                continue;
            }
            if self.running == 0 {
                interrupted?;
                if self.wanted.is_none() {
                    return Ok(());
                }
            }
            match threads::receive(messages, PATIENCE) {
                Some(Message::Read(batch)) => {
                    self.requested -= 1;
                    match batch? {
                        Some(batch) => self.portions.push_back(Portion::Waiting(*batch)),
                        None => self.wanted = None,
                    }
                }
                Some(Message::Done) => {
                    let (task, answers, took) =
                        self.finished.1.recv().expect("a task comes back before it says so");
                    self.finish_task(*task, answers, took)?;
                }
                None => {}
            }
        }
    }

    fn request_input(&mut self, watch: &Watch) {
        let weight = |portion: &Portion| match portion {
            Portion::Waiting(batch) => batch.weight(),
            Portion::Running(_, weight) => *weight,
            Portion::Done(_) => 0,
        };
        let in_hand: usize = self.portions.iter().map(weight).sum();
        if in_hand > MUCH_INPUT
            && watch.memory.as_ref().is_some_and(|memory| in_hand as u64 > memory.limit() / ROOM_FOR_INPUT)
        {
            return;
        }
        let waiting = self.portions.iter().filter(|portion| matches!(portion, Portion::Waiting(_))).count();
        let (at_once, in_all) = self.read_ahead;
        while self.requested < at_once
            && waiting + self.requested < in_all
            && self.wanted.as_ref().is_some_and(|wanted| wanted.send(()).is_ok())
        {
            self.requested += 1;
        }
    }

    fn start_tasks(&mut self, scope: &threads::Scope<'scope>) {
        while let Some(at) = self.portions.iter().position(|portion| matches!(portion, Portion::Waiting(_)))
            && (at == 0 || (self.unwritten < MAX_UNWRITTEN && self.portions.len() < MAX_PORTIONS))
            && let Portion::Waiting(waiting) = &mut self.portions[at]
            && let Some(mapper) = self.idle.pop()
        {
            let task = Task { number: self.tasks_started, mapper, batch: waiting.split_front(self.grain) };
            if waiting.remaining() == 0 {
                self.portions.remove(at);
            }
            self.portions.insert(at, Portion::Running(task.number, task.batch.weight()));
            self.tasks_started += 1;
            self.running += 1;
            let (buffer, sender) = (self.spare_buffers.pop().unwrap_or_default(), self.sender.clone());
            let finished = self.finished.0.clone();
            scope.spawn(move |_| {
                // Moves the task to this thread's stack: on the heap it would share cache lines with another task.
                let mut task = task;
                let timed = threads::guarded(|| {
                    let stopwatch = task.mapper.solver.clock().stopwatch();
                    (task.mapper.answer_some(&mut task.batch, buffer, None), stopwatch.elapsed())
                });
                let (answers, took) =
                    timed.unwrap_or_else(|cause| (Answers::panicked(&task.batch, &cause), TIME_SLICE));
                // The receivers are gone once the run has failed.
                let _ = finished.send((Box::new(task), answers, took));
                let _ = sender.send(Message::Done);
            });
        }
    }

    fn finish_task(&mut self, task: Task<F>, mut answers: Answers, took: Duration) -> Result<(), Error> {
        // Report a bug at once, out of order: an earlier board may take years.
        if let Some(bug) = answers.failure.take_if(|failure| matches!(failure, Error::Internal(_))) {
            return Err(bug);
        }
        let (rest, consumed) = (task.batch, answers.summary.bytes as usize);
        self.idle.push(task.mapper);
        self.running -= 1;
        self.unwritten += answers.text.capacity();
        let had_room = took < TIME_SLICE / 2 && answers.text.len() < FULL_BUFFER * 3 / 4;
        // The grain grows quickly while tasks have room, and backs off by as much as they overran.
        self.grain = match rest.remaining() {
            0 if had_room => self.grain.max(2 * consumed),
            0 => consumed * 7 / 8,
            _ => consumed / 2,
        };
        if let Some(at) = self
            .portions
            .iter()
            .position(|portion| matches!(portion, Portion::Running(running, _) if *running == task.number))
        {
            self.portions[at] = Portion::Done(answers);
            if rest.remaining() > 0 {
                self.portions.insert(at + 1, Portion::Waiting(rest));
            }
        }
        Ok(())
    }
}
