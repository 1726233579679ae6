//! The text of a trace: a list for people, JSON, or a page that plays it.

use super::page::{self, search};
use super::words::listed;
use crate::board::{Board, Origin, set_bits};
use crate::explain::{Move, Trace};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TraceForm {
    Words,
    Json,
    Page,
}

/// Why a trace has no more steps.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum TraceEnd {
    Solved,
    Unsolvable,
    Limit,
    Timeout,
}

/// Gives the parts of one board's trace in one form, each in whole lines.
pub(crate) struct Narrator<'b> {
    pub form: TraceForm,
    pub board: &'b Board,
    pub origin: Origin,
}

impl Narrator<'_> {
    /// The text before the steps. `trace` must not have made a move yet.
    pub fn start(&self, trace: &Trace) -> String {
        let (size, first) = (self.board.size(), trace.frame.untried);
        let allowed = &trace.allowed()[..size as usize];
        match self.form {
            TraceForm::Words => {
                let column = allowed.iter().position(|&rows| rows == 0).unwrap_or(0) as u32 + 1;
                format!("size {size}; at the start, {}.\n", self.choices(column, first))
            }
            TraceForm::Json => String::new(),
            TraceForm::Page => page::around_data().0 + &search::start(self.board, trace, self.origin),
        }
    }

    /// The text of step `number` (from 1), which `trace` has just made. It has no newline.
    pub fn step(&self, number: u64, step: Move, trace: &Trace) -> String {
        let (action, queen) = match step {
            Move::Place(queen) => ("place", queen),
            Move::Lift(queen) => ("lift", queen),
        };
        let named = self.origin.square(queen);
        match self.form {
            TraceForm::Json => {
                format!(r#"{{"action":"{action}","column":{},"row":{}}}"#, named.column, named.row)
            }
            TraceForm::Page => search::step(self.board, number, step, trace),
            TraceForm::Words => {
                let given = if self.board.givens().contains(&queen) { ", the given" } else { "" };
                let then = match step {
                    Move::Place(_) if queen.column < self.board.size() => {
                        format!("; {}", self.choices(queen.column + 1, trace.frame.untried))
                    }
                    _ => String::new(),
                };
                format!("{number:5} {:1$}{action} {named}{given}{then}", "", 2 * queen.column as usize - 1)
            }
        }
    }

    /// The text after the steps, with no newline. `line` is the board's input line, and `words` say how it ended.
    pub fn end(&self, line: u64, steps: u64, end: TraceEnd, words: &str) -> String {
        let status = match end {
            TraceEnd::Solved => "solved",
            TraceEnd::Unsolvable => "unsolvable",
            TraceEnd::Limit | TraceEnd::Timeout => "unknown",
        };
        match self.form {
            TraceForm::Words => words.into(),
            TraceForm::Json => {
                format!(r#"{{"line":{line},"n":{},"status":"{status}","steps":{steps}}}"#, self.board.size())
            }
            TraceForm::Page => search::end(end) + page::around_data().1.trim_end(),
        }
    }

    fn choices(&self, column: u32, rows: u64) -> String {
        let column = self.origin.name(column);
        let rows: Vec<u32> = set_bits(rows).map(|bit| self.origin.name(bit as u32 + 1)).collect();
        match rows[..] {
            [] => format!("column {column} has no open row"),
            [row] => format!("column {column} can take row {row}"),
            _ => format!("column {column} can take rows {}", listed(rows.iter())),
        }
    }
}
