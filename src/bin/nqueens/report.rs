//! Messages on standard error, and the exit status.

use std::fmt::Display;
use std::io::Write;

use anyhow::{Result, ensure};
use nqueens::format::{Content, ParseError, Record};

use crate::progress;

const FAULT: u8 = 1;
pub const FAILED: u8 = 2;
const UNKNOWN: u8 = 3;
const INVALID: u8 = 4;

const MAX_MESSAGES: u64 = 100;

/// `text` with its control characters spelled out, since it may quote a file or its name.
pub fn printable(text: impl Display) -> String {
    let mut printable = String::new();
    for character in text.to_string().chars() {
        // The last two ranges reorder the text around them.
        if character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            printable.extend(character.escape_default());
        } else {
            printable.push(character);
        }
    }
    printable
}

/// Writes one line to standard error. If that fails there is nobody left to tell.
pub fn print(message: impl Display) {
    let line = printable(message) + "\n";
    let _ = progress::suspend(|| std::io::stderr().write_all(line.as_bytes()));
}

/// What happened in some part of the input. Workers collect these, and they are reported in order.
#[derive(Default)]
pub struct Findings {
    pub valid: u64,
    pub unknown: u64,
    pub faults: u64,
    pub invalid: u64,
    headings: u64,
    /// The first few messages, as they follow the file's name, and whether each is only a note.
    messages: Vec<(String, bool)>,
}

impl Findings {
    /// Takes note of a record that is not a board. Returns the cause if it is owed `Invalid Input`.
    pub fn not_a_board<'a>(&mut self, record: Record<'a>) -> Option<&'a str> {
        match record.content {
            Content::Invalid(ParseError { line, column, cause, .. }) => {
                self.refuse_at(*line, *column, cause);
                Some(cause)
            }
            Content::Heading => {
                self.headings += 1;
                self.add(true, format_args!("{}:1: note: skipped as a heading", record.line));
                None
            }
            Content::Board(_) | Content::Word(_) => None,
        }
    }

    /// Takes note of a board that the command cannot take.
    pub fn refuse(&mut self, line: u64, cause: impl Display) {
        self.refuse_at(line, 1, cause);
    }

    fn refuse_at(&mut self, line: u64, column: u64, cause: impl Display) {
        self.invalid += 1;
        self.add(false, format_args!("{line}:{column}: {cause}"));
    }

    fn add(&mut self, is_note: bool, message: impl Display) {
        if (self.messages.len() as u64) < MAX_MESSAGES {
            self.messages.push((message.to_string(), is_note));
        }
    }
}

/// The findings of the whole run.
#[derive(Default)]
pub struct Report {
    pub quiet: bool,
    pub findings: Findings,
    printed: u64,
}

impl Report {
    pub fn note(&self, message: impl Display) {
        if !self.quiet {
            print(format_args!("nqueens: {message}"));
        }
    }

    /// Adds the findings of the next part of the input called `name`.
    pub fn absorb(&mut self, name: &str, part: Findings) {
        let all = &mut self.findings;
        all.valid += part.valid;
        all.unknown += part.unknown;
        all.faults += part.faults;
        all.invalid += part.invalid;
        all.headings += part.headings;
        for (message, _) in part.messages.iter().filter(|(_, is_note)| !(*is_note && self.quiet)) {
            if self.printed < MAX_MESSAGES {
                self.printed += 1;
                print(format_args!("{name}:{message}"));
            }
        }
    }

    /// Fails if the input had content but nothing that could be answered.
    pub fn require_a_board(&self, name: &str) -> Result<()> {
        let Findings { valid, invalid, headings, .. } = self.findings;
        ensure!(valid > 0 || invalid + headings == 0, "{name} has no valid board");
        Ok(())
    }

    /// Gives the total, if not every message was shown.
    pub fn summarise(&self) {
        let Findings { invalid, headings, .. } = self.findings;
        if invalid + if self.quiet { 0 } else { headings } > self.printed {
            let headings =
                if headings > 0 { format!(" and {headings} skipped as headings") } else { String::new() };
            print(format_args!(
                "nqueens: {invalid} invalid{headings} in all; only the first {MAX_MESSAGES} messages are shown"
            ));
        }
    }

    pub fn status(&self) -> u8 {
        let found = &self.findings;
        let by_rank = [(found.invalid, INVALID), (found.faults, FAULT), (found.unknown, UNKNOWN)];
        by_rank.into_iter().find(|&(count, _)| count > 0).map_or(0, |(_, status)| status)
    }
}
