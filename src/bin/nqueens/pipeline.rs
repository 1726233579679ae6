//! Answers a stream of boards on all threads, and writes the answers in input order.
//!
//! ```text
//!     reader thread --batches--> this thread --tasks--> rayon: parse, solve, format
//!                                     |   ^------------------answers, and what is left--'
//!                                     '--> output, in order
//! ```
//!
//! A task hands back the rest of its input once it has run for a time slice or filled its buffer, and
//! later tasks are cut to match. So fifty slow lines reach every core, while a million quick ones go
//! in large pieces. No worker ever waits, and memory is bounded by the size of the answers.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use nqueens::format::{Batch, Content, Writer};
use nqueens::{Board, Express, Solver};

use crate::input::Input;
use crate::output::Output;
use crate::progress::Progress;
use crate::report::{Findings, Report};
use crate::signals;

const TIME_SLICE: Duration = Duration::from_millis(20);
/// A task ends once its answers are this long.
const FULL_BUFFER: usize = 512 << 10;
/// While this much waits for an earlier answer, only the task that it waits for is started.
const MAX_UNWRITTEN: usize = 24 << 20;
/// So many tasks may be waiting to be written, however short their answers.
const MAX_PIECES: usize = 4096;

/// How a job dealt with a board.
pub enum Outcome {
    Answered,
    /// It ran out of time, and wrote nothing.
    Unknown,
    /// It cannot take this board, and wrote nothing.
    Refused(String),
}

/// What is done to each board.
pub trait Job: Sync {
    fn writer(&self) -> &Writer;
    fn express(&self) -> Option<&Express>;
    fn answer(&self, solver: &mut Solver, out: &mut Vec<u8>, line: u64, board: &Board) -> Outcome;
}

/// One task's results.
struct Answers {
    text: Vec<u8>,
    findings: Findings,
    /// How much of its batch it got through.
    consumed: usize,
    /// It stopped on a board because of a signal, so no later answer may follow.
    cut_short: bool,
}

fn answer_some(job: &impl Job, solver: &mut Solver, batch: &mut Batch, mut text: Vec<u8>) -> Answers {
    let (start, before) = (Instant::now(), batch.remaining());
    let (mut findings, mut cut_short) = (Findings::default(), false);
    // Quick boards cannot afford a look at the clock each.
    let mut next_look = 1;
    loop {
        findings.valid += job.express().map_or(0, |express| express.answer(batch, &mut text));
        let Some(record) = batch.next_record() else {
            break;
        };
        let Content::Board(board) = record.content else {
            if let Some(cause) = findings.not_a_board(record) {
                job.writer().invalid(&mut text, record.line, cause);
            }
            continue;
        };
        match job.answer(solver, &mut text, record.line, board) {
            Outcome::Answered => findings.valid += 1,
            Outcome::Unknown if signals::check().is_err() => {
                cut_short = true;
                break;
            }
            Outcome::Unknown => {
                job.writer().answer(&mut text, record.line, board, &nqueens::Answer::Unknown);
                findings.valid += 1;
                findings.unknown += 1;
            }
            Outcome::Refused(cause) => {
                job.writer().invalid(&mut text, record.line, &cause);
                findings.refuse(record.line, cause);
            }
        }
        if findings.valid >= next_look || board.size() > 16 {
            if text.len() >= FULL_BUFFER || start.elapsed() >= TIME_SLICE {
                break;
            }
            next_look = findings.valid + findings.valid.min(256);
        }
    }
    Answers { text, findings, consumed: before - batch.remaining(), cut_short }
}

/// Where answers go, in order.
struct Sink<'a> {
    name: String,
    output: &'a mut Output,
    report: &'a mut Report,
    progress: Progress,
}

impl Sink<'_> {
    /// Returns the buffer, emptied.
    fn put(&mut self, mut answers: Answers) -> Result<Vec<u8>> {
        self.report.absorb(&self.name, answers.findings);
        self.output.write(&answers.text)?;
        self.progress.add(answers.consumed as u64);
        if answers.cut_short {
            return Err(signals::Interrupted.into());
        }
        answers.text.clear();
        Ok(answers.text)
    }
}

/// Answers all of `input`, and puts the output in place.
pub fn run(
    job: &impl Job,
    mut solver: Solver,
    mut input: Input,
    mut output: Output,
    report: &mut Report,
) -> Result<()> {
    let progress = input.progress(report.quiet);
    let mut sink = Sink { name: input.name.clone(), output: &mut output, report, progress };
    let mut batches = std::iter::from_fn(move || input.next_batch().transpose());
    if rayon::current_num_threads() == 1 {
        let mut text = Vec::new();
        for batch in batches {
            let mut batch = batch?;
            while batch.remaining() > 0 {
                text = sink.put(answer_some(job, &mut solver, &mut batch, text))?;
                signals::check()?;
            }
        }
    } else {
        let (sender, events) = mpsc::channel();
        let (wanted, requests) = mpsc::channel();
        let reads = sender.clone();
        // Never joined: it may be blocked on input that nobody will type.
        let read = move || {
            requests.iter().try_for_each(|()| reads.send(Event::Read(batches.next().transpose())).ok())
        };
        thread::Builder::new().spawn(read).context("cannot start a thread")?;
        let mut scheduler = Scheduler::new(solver, sender, wanted);
        rayon::in_place_scope(|scope| {
            scheduler.run(job, scope, &events, &mut sink).inspect_err(|_| signals::cancel())
        })?;
    }
    sink.report.require_a_board(&sink.name)?;
    drop(sink);
    output.finish()
}

enum Event {
    Read(Result<Option<Batch>>),
    Done { task: u64, answers: Answers, rest: Batch, took: Duration, solver: Box<Solver> },
}

/// A stretch of the input.
enum Piece {
    Waiting(Batch),
    Running(u64),
    Done(Answers),
}

struct Scheduler {
    /// In input order.
    pieces: VecDeque<Piece>,
    /// How much input the next task gets.
    grain: usize,
    tasks_started: u64,
    running: usize,
    unwritten: usize,
    /// One for each task that may be under way: more than the threads, so that none waits for this one.
    idle_solvers: Vec<Solver>,
    spare_buffers: Vec<Vec<u8>>,
    sender: Sender<Event>,
    /// Asks the reader for a batch; `None` once the input has ended.
    wanted: Option<Sender<()>>,
    reading: bool,
}

impl Scheduler {
    fn new(solver: Solver, sender: Sender<Event>, wanted: Sender<()>) -> Self {
        Self {
            pieces: VecDeque::new(),
            grain: 1,
            tasks_started: 0,
            running: 0,
            unwritten: 0,
            idle_solvers: vec![solver; 2 * rayon::current_num_threads()],
            spare_buffers: Vec::new(),
            sender,
            wanted: Some(wanted),
            reading: false,
        }
    }

    fn run<'a>(
        &mut self,
        job: &'a impl Job,
        scope: &rayon::Scope<'a>,
        events: &Receiver<Event>,
        sink: &mut Sink,
    ) -> Result<()> {
        loop {
            let interrupted = signals::check();
            if interrupted.is_ok() {
                self.start_tasks(job, scope);
                self.request_input();
            }
            if matches!(self.pieces.front(), Some(Piece::Done(_)))
                && let Some(Piece::Done(answers)) = self.pieces.pop_front()
            {
                self.unwritten -= answers.text.capacity();
                let buffer = sink.put(answers)?;
                if self.spare_buffers.len() < rayon::current_num_threads() {
                    self.spare_buffers.push(buffer);
                }
                continue;
            }
            if self.running == 0 {
                interrupted?;
                if self.wanted.is_none() {
                    return Ok(());
                }
            }
            match events.recv()? {
                Event::Read(batch) => {
                    self.reading = false;
                    match batch? {
                        Some(batch) => self.pieces.push_back(Piece::Waiting(batch)),
                        None => self.wanted = None,
                    }
                }
                Event::Done { task, answers, rest, took, solver } => {
                    self.idle_solvers.push(*solver);
                    self.finish_task(task, answers, rest, took);
                }
            }
        }
    }

    fn request_input(&mut self) {
        let waiting = self.pieces.iter().filter(|piece| matches!(piece, Piece::Waiting(_))).count();
        if let Some(wanted) = self.wanted.as_ref().filter(|_| !self.reading && waiting < 2) {
            self.reading = wanted.send(()).is_ok();
        }
    }

    fn start_tasks<'a>(&mut self, job: &'a impl Job, scope: &rayon::Scope<'a>) {
        while let Some(at) = self.pieces.iter().position(|piece| matches!(piece, Piece::Waiting(_)))
            && (at == 0 || (self.unwritten < MAX_UNWRITTEN && self.pieces.len() < MAX_PIECES))
            && let Piece::Waiting(waiting) = &mut self.pieces[at]
            && let Some(solver) = self.idle_solvers.pop()
        {
            let (task, batch) = (self.tasks_started, waiting.split_front(self.grain));
            if waiting.remaining() == 0 {
                self.pieces.remove(at);
            }
            self.pieces.insert(at, Piece::Running(task));
            self.tasks_started += 1;
            self.running += 1;
            let (buffer, sender) = (self.spare_buffers.pop().unwrap_or_default(), self.sender.clone());
            scope.spawn(move |_| {
                // Onto this thread's stack: on the heap they would share cache lines with another task's.
                let (mut solver, mut batch) = (solver, batch);
                let start = Instant::now();
                let answers = answer_some(job, &mut solver, &mut batch, buffer);
                // Nobody listens once the run has failed.
                let _ = sender.send(Event::Done {
                    task,
                    answers,
                    rest: batch,
                    took: start.elapsed(),
                    solver: Box::new(solver),
                });
            });
        }
    }

    fn finish_task(&mut self, task: u64, answers: Answers, rest: Batch, took: Duration) {
        self.running -= 1;
        self.unwritten += answers.text.capacity();
        let had_room = took < TIME_SLICE / 2 && answers.text.len() < FULL_BUFFER * 3 / 4;
        self.grain = match rest.remaining() {
            0 if had_room => self.grain.max(2 * answers.consumed),
            0 => answers.consumed * 7 / 8,
            _ => answers.consumed / 2,
        };
        if let Some(at) =
            self.pieces.iter().position(|piece| matches!(piece, Piece::Running(running) if *running == task))
        {
            self.pieces[at] = Piece::Done(answers);
            if rest.remaining() > 0 {
                self.pieces.insert(at + 1, Piece::Waiting(rest));
            }
        }
    }
}
