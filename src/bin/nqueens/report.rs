//! Messages on standard error, and the exit status.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

use nqueens::Square;
use nqueens::batch::{Event, Summary};
use nqueens::format::{Record, printable};

use crate::progress;

const FAULT: u8 = 1;
pub const FAILED: u8 = 2;
const UNKNOWN: u8 = 3;
const INVALID: u8 = 4;

pub const MODELS_FROM_1: &str = "the variables of a model name their squares from 1";

const MAX_MESSAGES: u64 = 100;

/// Writes one line to standard error. A failure is ignored, as there is nowhere to report it.
pub fn print(message: impl Display) {
    let line = printable(message) + "\n";
    let _ = progress::suspend(|| std::io::stderr().write_all(line.as_bytes()));
}

/// The total effort for the boards that one engine settled.
#[derive(Default)]
struct Efforts {
    boards: u64,
    nodes: u64,
    work: u64,
    time: Duration,
}

/// The findings of the whole run.
#[derive(Default)]
pub struct Report {
    pub quiet: bool,
    pub zero_based: bool,
    pub summary: Summary,
    /// Whether efforts are summed up at the end.
    pub sums_efforts: bool,
    efforts: BTreeMap<&'static str, Efforts>,
    printed: u64,
}

impl Report {
    pub fn note(&self, message: impl Display) {
        if !self.quiet {
            print(format_args!("nqueens: {message}"));
        }
    }

    /// Handles an event from the input called `name`.
    pub fn hear(&mut self, name: &str, event: Event) {
        match event {
            Event::Invalid(error) => self.print_capped(format_args!("{name}:{error}")),
            Event::Heading(line) if !self.quiet => {
                self.print_capped(format_args!("{name}:{line}:1: note: skipped as a heading"));
            }
            Event::Doubt(line, doubt) if !self.quiet => print(format_args!("{name}:{line}:1: note: {doubt}")),
            Event::Abandoned(line, cause) => self.print_capped(format_args!("{name}:{line}:1: {cause}")),
            Event::Proved(line, queens) => self.note_proved(name, line, &queens),
            Event::Note(note) => self.note(note),
            Event::Effort(effort) if self.sums_efforts => {
                let sum = self.efforts.entry(effort.engine).or_default();
                sum.boards += 1;
                sum.nodes += effort.nodes;
                sum.work += effort.work;
                sum.time += effort.time;
            }
            Event::Progress(summary) => self.summary = summary,
            _ => {}
        }
    }

    /// Reports any doubt about a record that is handled outside a batch run.
    pub fn hear_of(&mut self, name: &str, record: &Record) {
        record.note().into_iter().for_each(|doubt| self.hear(name, Event::Doubt(record.line, doubt)));
    }

    /// Reports how far a search for the first completion got.
    pub fn note_proved(&self, name: &str, line: u64, queens: &[Square]) {
        if !self.quiet && !queens.is_empty() {
            let name_of = |line: u32| line - u32::from(self.zero_based);
            let pairs: String = queens
                .iter()
                .map(|queen| format!(" {} {}", name_of(queen.column), name_of(queen.row)))
                .collect();
            let count = queens.len();
            print(format_args!(
                "{name}:{line}:1: note: {count} columns of the first completion are proved:{pairs}"
            ));
        }
    }

    fn print_capped(&mut self, message: impl Display) {
        if self.printed < MAX_MESSAGES {
            self.printed += 1;
            print(message);
        }
    }

    /// Prints each engine's effort, and the number of bad lines if some messages were suppressed.
    pub fn summarise(&self) {
        let Summary { invalid, headings, .. } = self.summary;
        if invalid + if self.quiet { 0 } else { headings } > self.printed {
            let headings =
                if headings > 0 { format!(" and {headings} skipped as headings") } else { String::new() };
            print(format_args!(
                "nqueens: {invalid} invalid{headings} in all; only the first {MAX_MESSAGES} messages are shown"
            ));
        }
        if !self.efforts.is_empty() {
            print(format_args!(
                "{:12}{:>10}{:>16}{:>16}{:>12}",
                "engine", "boards", "nodes", "work", "seconds"
            ));
        }
        for (engine, Efforts { boards, nodes, work, time }) in &self.efforts {
            print(format_args!("{engine:12}{boards:10}{nodes:16}{work:16}{:12.6}", time.as_secs_f64()));
        }
    }

    pub fn status(&self) -> u8 {
        let found = &self.summary;
        let by_rank = [(found.invalid, INVALID), (found.faults, FAULT), (found.unknown, UNKNOWN)];
        by_rank.into_iter().find(|&(count, _)| count > 0).map_or(0, |(_, status)| status)
    }
}
