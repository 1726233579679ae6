//! Writes a trace: as a list for people, as JSON, or into a page that plays it.

use serde_json::json;

use super::words::listed;
use crate::batch::{Draft, Error, Event, Job, Run, Summary};
use crate::board::{Board, Origin, Square, set_bits};
use crate::explain::trace::{MAX_SIZE, Move, Trace};
use crate::format::{Extent, Record, Style, Writer};
use crate::solve::Solver;
use crate::solve::small::bitboard::Frame;

const STEPS_BETWEEN_LOOKS: u64 = 1024;

impl Run<'_> {
    /// Writes up to `limit` steps of the bitboard core's search on each board, for sizes up to 16: as JSON if that is
    /// the writer's style, and otherwise in words.
    ///
    /// ```
    /// use nqueens::batch::Run;
    /// use nqueens::format::Reader;
    ///
    /// let mut text = Vec::new();
    /// Run::new(Reader::new(&b"4"[..]), &mut text).trace(u64::MAX)?;
    /// assert!(text.ends_with(b"Solved in 12 steps.\n"));
    /// # Ok::<(), nqueens::batch::Error>(())
    /// ```
    pub fn trace(self, limit: u64) -> Result<Summary, Error> {
        let form = if self.writer.style() == Style::Json { Form::Json } else { Form::Words };
        self.trace_as(form, limit)
    }

    /// Like [`Self::trace`], for exactly one board, as an HTML page that fetches nothing.
    pub fn trace_as_page(mut self, limit: u64) -> Result<Summary, Error> {
        if !matches!(self.reader.look_ahead().map_err(Error::Read)?, Extent::One) {
            return Err(Error::Refused("a page is of exactly one board".into()));
        }
        self.trace_as(Form::Page, limit)
    }

    fn trace_as(self, form: Form, limit: u64) -> Result<Summary, Error> {
        let job = Tracing { solver: self.solver.clone(), writer: self.writer.clone(), form, limit };
        self.drive(job)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Words,
    Json,
    Page,
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Ending {
    Solved,
    Unsolvable,
    Limit,
    Timeout,
}

struct Tracing {
    solver: Solver,
    writer: Writer,
    form: Form,
    limit: u64,
}

impl Job for Tracing {
    const IS_QUICK: bool = false;

    fn separator(&self) -> &'static str {
        if self.form == Form::Words { "\n" } else { "" }
    }

    fn writer(&self) -> Option<&Writer> {
        Some(&self.writer)
    }

    fn answer(&mut self, record: Record, draft: &mut Draft) -> Result<(), Error> {
        if self.form == Form::Words {
            draft.answers.text.extend(format!("{}Line {}: ", self.separator(), record.line).bytes());
        }
        let Some(board) = draft.board(&self.writer, record) else {
            return Ok(());
        };
        if board.size() > MAX_SIZE {
            draft.write_refusal(&self.writer, record.line, &format!("a trace is limited to size {MAX_SIZE}"));
            return Ok(());
        }
        draft.answers.summary.valid += 1;
        let (mut trace, watch, mut steps) = (Trace::new(board), self.solver.watch(), 0);
        self.begin(board, &trace, draft);
        let ending = loop {
            match trace.next() {
                None => break if trace.is_solved() { Ending::Solved } else { Ending::Unsolvable },
                Some(_) if steps == self.limit => break Ending::Limit,
                Some(_) if steps.is_multiple_of(STEPS_BETWEEN_LOOKS) && watch.check().is_err() => {
                    watch.check().or_else(|stopped| draft.stopped(stopped, record.line))?;
                    break Ending::Timeout;
                }
                Some(step) => {
                    steps += 1;
                    self.write(board, steps, step, draft);
                    draft.spill()?;
                }
            }
        };
        self.end(board, record.line, steps, ending, draft);
        Ok(())
    }
}

/// The page, cut where its data goes.
fn page() -> (String, String) {
    let page = include_str!("page/trace.html")
        .replace("/*style*/", include_str!("page/trace.css"))
        .replace("/*script*/", include_str!("page/trace.js"));
    let (before, after) = page.split_once("/*data*/").unwrap_or((&page, ""));
    (before.into(), after.into())
}

fn choices(column: u32, rows: u64, origin: Origin) -> String {
    let (column, rows): (_, Vec<u32>) =
        (origin.name(column), set_bits(rows).map(|bit| origin.name(bit as u32 + 1)).collect());
    match rows.len() {
        0 => format!("column {column} has no open row"),
        count => format!(
            "column {column} can take row{} {}",
            if count > 1 { "s" } else { "" },
            listed(rows.iter())
        ),
    }
}

impl Tracing {
    fn begin(&self, board: &Board, trace: &Trace, draft: &mut Draft) {
        let (size, origin, first) = (board.size(), self.writer.origin(), trace.core.first_frame().untried);
        let allowed = &trace.core.allowed[..size as usize];
        let pairs = |squares: Vec<Square>| {
            squares.iter().map(|square| [square.column, square.row]).collect::<Vec<_>>()
        };
        match self.form {
            Form::Words => {
                let column = allowed.iter().position(|&rows| rows == 0).unwrap_or(0) as u32 + 1;
                draft.line(format_args!("size {size}; at the start, {}.", choices(column, first, origin)));
            }
            Form::Json => {}
            // Only numbers go into the page.
            Form::Page => {
                let (givens, blocked) = (pairs(board.queens()), pairs(board.blocked().collect()));
                let start = json!({ "size": size, "origin": origin.name(1), "givens": givens, "blocked": blocked, "allowed": allowed, "first": first });
                draft.line(format_args!(r#"{}{{"board":{start},"steps":["#, page().0));
            }
        }
    }

    fn write(&self, board: &Board, number: u64, step: Move, draft: &mut Draft) {
        let (origin, Move::Place(queen, _) | Move::Lift(queen)) = (self.writer.origin(), step);
        let (action, named) =
            (if matches!(step, Move::Lift(_)) { "lift" } else { "place" }, origin.square(queen));
        let comma = if number > 1 { "," } else { "" };
        match (self.form, step) {
            (Form::Json, _) => draft.line(format_args!(
                r#"{{"action":"{action}","column":{},"row":{}}}"#,
                named.column, named.row
            )),
            (Form::Page, Move::Lift(_)) => draft.line(format_args!("{comma}0")),
            (Form::Page, Move::Place(_, Frame { rows, rising, falling, untried })) => {
                let rising = rising & ((1 << board.size()) - 1);
                draft.line(format_args!("{comma}[{},{rows},{rising},{falling},{untried}]", queen.row));
            }
            (Form::Words, _) => {
                let given = if board.givens().contains(&queen) { ", the given" } else { "" };
                let then = match step {
                    Move::Place(_, next) if queen.column < board.size() => {
                        format!("; {}", choices(queen.column + 1, next.untried, origin))
                    }
                    _ => String::new(),
                };
                draft.line(format_args!(
                    "{number:5} {:1$}{action} {named}{given}{then}",
                    "",
                    2 * queen.column as usize - 1
                ));
            }
        }
    }

    fn end(&self, board: &Board, line: u64, steps: u64, ending: Ending, draft: &mut Draft) {
        let count = format!("{steps} step{}", if steps == 1 { "" } else { "s" });
        let (status, words) = match ending {
            Ending::Solved => ("solved", format!("Solved in {count}.")),
            Ending::Unsolvable => {
                ("unsolvable", format!("No solution: after {count}, nothing is left to try."))
            }
            Ending::Limit => ("unknown", format!("Cut short by --limit, after {count}.")),
            Ending::Timeout => ("unknown", format!("Cut short by --timeout, after {count}.")),
        };
        match self.form {
            Form::Words => draft.line(words),
            Form::Json => draft.line(format_args!(
                r#"{{"line":{line},"n":{},"status":"{status}","steps":{steps}}}"#,
                board.size()
            )),
            Form::Page => {
                draft.line(format_args!(r#"],"ending":{}}}{}"#, json!(ending), page().1.trim_end()));
                draft.answers.events.extend((status == "unknown").then(|| Event::Note(words.to_lowercase())));
            }
        }
    }
}
