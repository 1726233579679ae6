//! A trace as the JSON that `search.js` plays: a start, the steps, and an end.

use serde_json::json;

use super::View;
use crate::board::{Board, Origin};
use crate::draw::Scene;
use crate::draw::trace::TraceEnd;
use crate::explain::{Move, Trace};
use crate::solve::small::bitboard::{Frame, spared_rows};

/// `trace` must not have made a move yet. No text of the user's goes into the JSON.
pub(in crate::draw) fn start(board: &Board, trace: &Trace, origin: Origin) -> String {
    let size = board.size();
    // The rows that a queen attacks, by its row and then by the distance in columns.
    let reach =
        |row: u32| (0..size).map(|distance| !spared_rows(1u64 << row, distance) & all_rows(board)).collect();
    let start = json!({
        "view": View::of(&Scene::new(board, Vec::new(), origin), &[]),
        "fault": board.check().err().map(|fault| fault.named_from(origin).to_string()),
        "reach": (0..size).map(reach).collect::<Vec<Vec<u64>>>(),
        "allowed": trace.allowed()[..size as usize],
        "first": trace.frame.untried,
    });
    format!("{{\"start\":{start},\"steps\":[\n")
}

/// Step `number` (from 1), which `trace` has just made.
pub(in crate::draw) fn step(board: &Board, number: u64, step: Move, trace: &Trace) -> String {
    let (comma, Frame { rows, rising, falling, untried }) = (if number > 1 { "," } else { "" }, trace.frame);
    match step {
        Move::Lift(_) => format!("{comma}0"),
        Move::Place(queen) => {
            format!("{comma}[{},{rows},{},{falling},{untried}]", queen.row, rising & all_rows(board))
        }
    }
}

pub(in crate::draw) fn end(end: TraceEnd) -> String {
    format!(r#"],"ending":{}}}"#, json!(end))
}

fn all_rows(board: &Board) -> u64 {
    (1 << board.size()) - 1
}

/// The JSON of up to `limit` steps of a board's search. `None` past [`Trace::MAX_SIZE`].
pub fn search(board: &Board, limit: u64) -> Option<String> {
    let mut trace = board.trace()?;
    let mut text = start(board, &trace, Origin::One);
    let mut number = 0;
    while let Some(next) = trace.next() {
        if number == limit {
            return Some(text + &end(TraceEnd::Limit));
        }
        number += 1;
        text += &step(board, number, next, &trace);
    }
    Some(text + &end(if trace.is_solved() { TraceEnd::Solved } else { TraceEnd::Unsolvable }))
}
