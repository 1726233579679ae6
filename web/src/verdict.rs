//! Whether a board can be completed, and in how many ways.

use nqueens::{Answer, Board, Estimate, Placement, Precision, Solver};
use serde::Serialize;

use crate::{Reply, Result, sentence};

/// A count of this many empty columns takes some 50 ms. Symmetry allows an empty board one more.
const QUICK_COLUMNS: usize = 15;
/// A board that seems to have at most this many completions is counted after its first estimate, in a few seconds.
const MOST_TO_COUNT: f64 = 2e8;
/// With more empty columns, a count can take far longer than its total suggests.
const MOST_COLUMNS_TO_COUNT: usize = 20;

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Solved,
    Open,
    Stuck,
    Broken,
}

/// `None` is a proof.
pub fn completion(solver: &mut Solver, board: &Board) -> Result<Option<Placement>> {
    match solver.solve(board) {
        Answer::Solved(placement) => Ok(Some(placement)),
        Answer::NoSolution => Ok(None),
        Answer::Unknown => Err(solver.last_stop().map_or("no answer was found".into(), Into::into)),
    }
}

pub fn judge(solver: &mut Solver, board: &Board, send: &mut dyn FnMut(Reply)) -> Result<Reply> {
    let reply = |state, detail: String| Reply::Verdict { state, detail };
    if let Err(fault) = board.check() {
        return Ok(reply(State::Broken, sentence(&fault.to_string())));
    }
    let empty = empty_columns(board);
    if empty == 0 {
        return Ok(reply(State::Solved, "Every column has a queen, and none attacks another.".into()));
    }
    if completion(solver, board)?.is_none() {
        let queens = if empty == 1 { "the last queen".into() } else { format!("{empty} more queens") };
        return Ok(reply(State::Stuck, format!("There is no way to add {queens}.")));
    }
    if empty > QUICK_COLUMNS + usize::from(board.is_empty()) {
        send(reply(State::Open, "counting the ways…".into()));
        let rough = estimate(solver, board, 0.05)?;
        send(reply(State::Open, about(&rough)));
        if empty > MOST_COLUMNS_TO_COUNT || rough.log10 > MOST_TO_COUNT.log10() {
            return Ok(reply(State::Open, about(&estimate(solver, board, 0.01)?)));
        }
    }
    Ok(reply(State::Open, exactly(solver.count(board)?)))
}

fn empty_columns(board: &Board) -> usize {
    board.size() as usize - board.queens().len()
}

fn estimate(solver: &Solver, board: &Board, error: f64) -> Result<Estimate> {
    let mut precision = Precision::default();
    // The library would count whatever takes a moment on a processor's own vectors, and that is too slow here.
    (precision.error, precision.no_exact) = (Some(error), empty_columns(board) <= MOST_COLUMNS_TO_COUNT);
    Ok(solver.estimate(board, precision, 1)?)
}

fn exactly(count: u128) -> String {
    if count == 1 {
        return "in exactly one way".into();
    }
    let mut digits = count.to_string();
    (1..digits.len()).rev().skip(2).step_by(3).for_each(|place| digits.insert(place, ','));
    format!("in {digits} ways")
}

/// Such as "in about 2.35 × 10¹⁷ ways (standard error 1.0%)".
fn about(estimate: &Estimate) -> String {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let text = estimate.to_string();
    let parts = text.split_once(" ± ").and_then(|(number, error)| Some((number.split_once('e')?, error)));
    match (estimate.exact, parts) {
        (Some(count), _) => exactly(count),
        (None, Some(((digits, exponent), error))) => {
            let raise = |digit: char| digit.to_digit(10).map_or('⁻', |digit| RAISED[digit as usize]);
            let exponent: String = exponent.chars().map(raise).collect();
            format!("in about {digits} × 10{exponent} ways (standard error {error})")
        }
        (None, None) => format!("in about {text} ways"),
    }
}
