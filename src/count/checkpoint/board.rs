//! A checkpoint's board, as text. Checkpoints are matched by comparing this text, so it is frozen,
//! and is written here and not by the `json` format's writer.

use serde::{Deserialize, Serialize};

use crate::board::{Board, Square};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    n: u32,
    queens: Vec<(u32, u32)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    blocked: Vec<(u32, u32)>,
}

pub(super) fn write(board: &Board) -> String {
    let pair = |square: Square| (square.column, square.row);
    // Blocked squares are stored one by one and sorted, even those given as whole diagonals.
    let mut blocked: Vec<_> = board.blocked().map(pair).collect();
    blocked.sort_unstable();
    let stored = Stored { n: board.size(), queens: board.queens().into_iter().map(pair).collect(), blocked };
    serde_json::to_string(&stored).expect("numbers can always be written")
}

pub(super) fn read(text: &str) -> Option<Board> {
    let stored: Stored = serde_json::from_str(text).ok()?;
    let mut board = Board::with_queens(stored.n, stored.queens).ok()?;
    stored.blocked.into_iter().try_for_each(|(column, row)| board.block(Square::new(column, row))).ok()?;
    Some(board)
}
