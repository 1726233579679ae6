//! What a run reports to its caller.

use std::io;

use thiserror::Error;

use crate::board::Square;
use crate::format::ParseError;
use crate::runtime::Effort;

/// Counts of records, by outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Records that were answered, even if with `Unknown` or a fault.
    pub valid: u64,
    /// Boards on which the time, the work budget or the memory ran out.
    pub unknown: u64,
    /// Placements or answers that a check found wrong.
    pub faults: u64,
    /// Records that were malformed, or that the call cannot take.
    pub invalid: u64,
    /// Lines that were skipped as headings.
    pub headings: u64,
    /// Valid placements that leave some column empty.
    pub partial: u64,
    /// Answers that have no board. They are among the faults.
    pub extra: u64,
    /// Completions that were listed.
    pub listed: u64,
    /// About how many bytes of the input have been answered.
    pub bytes: u64,
}

impl Summary {
    pub(super) fn add(&mut self, part: Self) {
        self.valid += part.valid;
        self.unknown += part.unknown;
        self.faults += part.faults;
        self.invalid += part.invalid;
        self.headings += part.headings;
        self.partial += part.partial;
        self.extra += part.extra;
        self.listed += part.listed;
        self.bytes += part.bytes;
    }
}

/// Something that happened in a run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A record was answered with `Invalid Input`.
    Invalid(ParseError),
    /// This line was skipped as a heading.
    Heading(u64),
    /// A remark for the user, which changes no answer.
    Note(String),
    /// The record on this line may have been meant in another way. Each kind of doubt is reported once.
    Doubt(u64, String),
    /// The board on this line is `Unknown` for the given reason, which is never a search timeout.
    Abandoned(u64, String),
    /// The search timed out on this line's board. Its lexicographically first completion is proved to start with
    /// these queens, givens aside.
    Proved(u64, Vec<Square>),
    /// The effort spent on one board.
    Effort(Effort),
    /// The totals so far.
    Progress(Summary),
}

/// Why a run ended early. The answers before that point have been written.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum Error {
    /// The input cannot be read.
    #[error("cannot read the input")]
    Read(#[source] io::Error),
    /// The answers that were to be graded or drawn cannot be read.
    #[error("cannot read the answers")]
    ReadAnswers(#[source] io::Error),
    /// The output cannot be written.
    #[error("cannot write the output")]
    Write(#[source] io::Error),
    /// The input had content, but nothing that could be answered.
    #[error("the input has no valid board")]
    NoValidBoard,
    /// The call cannot be made, for this reason.
    #[error("{0}")]
    Refused(String),
    /// The solver's cancel flag was set.
    #[error("cancelled")]
    Cancelled,
    /// A check of the crate's own work failed, or a thread panicked. The text names the board.
    #[error("internal error {0}")]
    Internal(String),
}
