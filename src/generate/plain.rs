//! The plain search that difficulty is defined by. It must never change, so it shares nothing with the engines.

use crate::board::{Board, Square};

const MOST_NODES: u64 = 1_000_000;
const MOST_EMPTY_COLUMNS: usize = 64;

impl Board {
    /// How many queens a plain search places before it finds a completion, or that there is none. It fills the empty
    /// columns from the left, and tries each one's open squares from the bottom. That is the same in every release.
    ///
    /// It is `None` past a million queens, or 64 empty columns; and 0 if the givens break a rule.
    ///
    /// ```
    /// assert_eq!(nqueens::Board::new(8)?.difficulty(), Some(113));
    /// # Ok::<(), nqueens::BoardError>(())
    /// ```
    pub fn difficulty(&self) -> Option<u64> {
        if self.check().is_err() { Some(0) } else { search(self).map(|(nodes, _)| nodes) }
    }
}

/// The number of queens placed, and whether they filled every empty column. It ignores attacks among the givens.
pub(crate) fn search(board: &Board) -> Option<(u64, bool)> {
    let (n, mut used) = (board.size() as usize, vec![false; 6 * board.size() as usize + 1]);
    let lines = |square: Square| {
        let (column, row) = (square.column as usize, square.row as usize);
        [column, n + row, 2 * n + column + row, 5 * n + column - row]
    };
    board.givens().iter().flat_map(|&given| lines(given)).for_each(|line| used[line] = true);
    let [columns, rows] = [0, n]
        .map(|first| (1..=board.size()).filter(|&line| !used[first + line as usize]).collect::<Vec<_>>());
    // For each queen, the index of its row among the empty ones.
    let (mut queens, mut from, mut nodes) = (Vec::new(), 0, 0);
    while columns.len() <= MOST_EMPTY_COLUMNS && nodes <= MOST_NODES {
        let Some(&column) = columns.get(queens.len()) else {
            return Some((nodes, true));
        };
        let is_open = |square| lines(square).iter().all(|&line| !used[line]) && !board.is_blocked(square);
        if let Some(place) = (from..rows.len()).find(|&place| is_open(Square::new(column, rows[place]))) {
            lines(Square::new(column, rows[place])).iter().for_each(|&line| used[line] = true);
            queens.push(place);
            (from, nodes) = (0, nodes + 1);
        } else if let Some(place) = queens.pop() {
            lines(Square::new(columns[queens.len()], rows[place]))
                .iter()
                .for_each(|&line| used[line] = false);
            from = place + 1;
        } else {
            return Some((nodes, false));
        }
    }
    None
}
