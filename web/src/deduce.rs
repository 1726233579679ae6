//! The two deductions that a person makes at a glance. Hints use them, and they define a puzzle's level.

use nqueens::page::OpenLines;
use nqueens::{Line, Square};
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Some line has one open square.
    Easy,
    /// In some line, each open square but one would leave another line with none.
    Medium,
    /// It takes looking further ahead.
    Hard,
}

/// A queen that every completion has.
pub struct Forced {
    pub line: Line,
    pub queen: Square,
    /// The line's other open squares, each with a line that it would close.
    pub ruled_out: Vec<(Square, Line)>,
}

impl Forced {
    /// The simplest one, on a board that has a completion.
    pub fn find(left: &OpenLines) -> Option<Self> {
        left.lines().find_map(|line| {
            let (mut queen, mut ruled_out) = (None, Vec::new());
            for square in left.squares(line) {
                let after = left.with(square);
                match after.lines().next().filter(|&tightest| after.squares(tightest).next().is_none()) {
                    Some(closed) => ruled_out.push((square, closed)),
                    None if queen.is_some() => return None,
                    None => queen = Some(square),
                }
            }
            Some(Self { line, queen: queen?, ruled_out })
        })
    }

    pub fn level(&self) -> Level {
        if self.ruled_out.is_empty() { Level::Easy } else { Level::Medium }
    }
}
