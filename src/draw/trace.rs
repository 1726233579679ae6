//! The text of a trace: a list for people, JSON, or a page that plays it.

use serde_json::json;

use super::words::listed;
use crate::board::{Board, Origin, Square, set_bits};
use crate::explain::{Move, Trace};
use crate::solve::small::bitboard::Frame;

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
        let pairs = |squares: Vec<Square>| {
            squares.iter().map(|square| [square.column, square.row]).collect::<Vec<_>>()
        };
        match self.form {
            TraceForm::Words => {
                let column = allowed.iter().position(|&rows| rows == 0).unwrap_or(0) as u32 + 1;
                format!("size {size}; at the start, {}.\n", self.choices(column, first))
            }
            TraceForm::Json => String::new(),
            // Only numbers go into the page.
            TraceForm::Page => {
                let (givens, blocked) = (pairs(self.board.queens()), pairs(self.board.blocked().collect()));
                let start = json!({ "size": size, "origin": self.origin.name(1), "givens": givens, "blocked": blocked, "allowed": allowed, "first": first });
                format!("{}{{\"board\":{start},\"steps\":[\n", page().0)
            }
        }
    }

    /// The text of step `number` (from 1), which `trace` has just made. It has no newline.
    pub fn step(&self, number: u64, step: Move, trace: &Trace) -> String {
        let (action, queen) = match step {
            Move::Place(queen) => ("place", queen),
            Move::Lift(queen) => ("lift", queen),
        };
        let (named, comma) = (self.origin.square(queen), if number > 1 { "," } else { "" });
        let Frame { rows, rising, falling, untried } = trace.frame;
        match (self.form, step) {
            (TraceForm::Json, _) => {
                format!(r#"{{"action":"{action}","column":{},"row":{}}}"#, named.column, named.row)
            }
            (TraceForm::Page, Move::Lift(_)) => format!("{comma}0"),
            (TraceForm::Page, Move::Place(_)) => {
                let rising = rising & ((1 << self.board.size()) - 1);
                format!("{comma}[{},{rows},{rising},{falling},{untried}]", queen.row)
            }
            (TraceForm::Words, _) => {
                let given = if self.board.givens().contains(&queen) { ", the given" } else { "" };
                let then = match step {
                    Move::Place(_) if queen.column < self.board.size() => {
                        format!("; {}", self.choices(queen.column + 1, untried))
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
            TraceForm::Page => format!(r#"],"ending":{}}}{}"#, json!(end), page().1.trim_end()),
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

/// The page's HTML before and after its data.
fn page() -> (String, String) {
    let page = include_str!("page/trace.html")
        .replace("/*style*/", include_str!("page/trace.css"))
        .replace("/*script*/", include_str!("page/trace.js"));
    let (before, after) = page.split_once("/*data*/").unwrap_or((&page, ""));
    (before.into(), after.into())
}
