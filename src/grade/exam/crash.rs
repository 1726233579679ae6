//! Finds the board on which a program crashes. A crash loses the answers that are still in the program's buffer, so the
//! first missing answer says nothing. The program is run again on fewer boards, by bisection.

use std::time::Duration;

use super::Ending;
use super::attempt::{Attempt, spelled};
use crate::board::Board;

/// The search starts no further run once it has taken this much longer than twice the run that crashed.
const SPARE_TIME: Duration = Duration::from_secs(10);

pub(super) struct Crash {
    pub diagnosis: String,
    /// The board that it crashes on, and its line, if that was found.
    pub board: Option<(usize, Board)>,
    /// The run on the boards before that one.
    pub before: Option<Attempt>,
}

/// Such as `it crashes with status 139 (a segmentation fault)`.
fn how(status: i32) -> String {
    let cause = match status - 128 {
        ..=0 => return format!("it stops with status {status}"),
        4 => " (an illegal instruction, as when a function lacks a `return`)",
        6 => " (an abort, as from an uncaught exception or a failed assertion)",
        8 => " (a division by zero)",
        9 => " (it was killed, as when memory runs out)",
        11 => " (a segmentation fault)",
        25 => " (it wrote too large a file)",
        _ => "",
    };
    format!("it crashes with status {status}{cause}")
}

/// `run` runs the program on some boards. `None` if `crashed` is no crash.
pub(super) fn locate<E>(
    crashed: &Attempt,
    mut run: impl FnMut(&[&Board]) -> Result<Attempt, E>,
) -> Result<Option<Crash>, E> {
    let (Ending::Status(status), true) = (crashed.outcome.ending, crashed.has_crashed()) else {
        return Ok(None);
    };
    let boards: Vec<&Board> = crashed.judged.iter().map(|judged| &judged.board).collect();
    let mut time_left = 2 * crashed.outcome.time + SPARE_TIME;
    // It gets through the first `good` boards, and not through the first `bad`.
    let (mut good, mut bad, mut before) = (0, boards.len(), None);
    while bad - good > 1 {
        let middle = good.midpoint(bad);
        let attempt = run(&boards[..middle])?;
        time_left = time_left.saturating_sub(attempt.outcome.time);
        if attempt.outcome.ending == Ending::TooSlow || time_left.is_zero() {
            let diagnosis = format!("{}, on some board from line {} to {bad}", how(status), good + 1);
            return Ok(Some(Crash { diagnosis, board: None, before }));
        } else if attempt.has_crashed() {
            bad = middle;
        } else {
            (good, before) = (middle, Some(attempt));
        }
    }
    let (board, how) = (boards[good], how(status));
    let place = format!("on the board `{}` (line {bad})", spelled(board));
    // If it is the first board, any other might have done as well.
    let other = boards.iter().rfind(|other| other.size() != board.size());
    let diagnosis = match (good, other) {
        (0, Some(other)) if run(&[other])?.has_crashed() => {
            format!("{how} {place}, and on the one other board that was tried alone")
        }
        (1.., _) if !run(&[board])?.has_crashed() => {
            format!("{how} {place}, but only after the boards before it")
        }
        _ => format!("{how} {place}"),
    };
    Ok(Some(Crash { diagnosis, board: Some((bad, board.clone())), before }))
}
