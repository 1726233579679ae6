//! Reasons for `No Solution`, and their checker, which shares no code with the engines.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use crate::board::{Board, Fault, Square};

/// Why a board has no completion.
///
/// A square is *open* if it is not blocked, and no given stands on it or attacks it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Proof {
    /// The givens break a rule already.
    Fault(Fault),
    /// This column has neither a given nor an open square.
    ClosedColumn(u32),
    /// This row has neither a given nor an open square.
    ClosedRow(u32),
    /// Some empty columns have all their open squares in fewer rows.
    TooFewRows {
        /// The columns, rising.
        columns: Vec<u32>,
        /// The rows that they share, rising.
        rows: Vec<u32>,
    },
    /// Not even fractions of queens would fit.
    Weights(Weights),
    /// A complete search found nothing. Only another search can confirm it.
    Search,
}

/// An integer for each line of a board, such that on every open square
/// `column + row <= sum + difference`, while the columns and rows together outweigh the diagonals.
///
/// A completion uses each empty column and row once and each diagonal at most once. Adding up the
/// inequalities of its new queens would make the diagonals the heavier side, so there is none.
///
/// A missing line weighs 0, as must a column or row that holds a given. No diagonal is negative.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Weights {
    /// The weights of columns.
    pub columns: BTreeMap<u32, i64>,
    /// The weights of rows.
    pub rows: BTreeMap<u32, i64>,
    /// The weights of diagonals, by column + row.
    pub sums: BTreeMap<i64, i64>,
    /// The weights of diagonals, by column - row.
    pub differences: BTreeMap<i64, i64>,
}

impl Proof {
    /// Whether this proves that `board` has no completion, by integer arithmetic alone.
    /// [`Proof::Search`] carries nothing to check, so it never passes.
    pub fn holds_for(&self, board: &Board) -> bool {
        let given = |queen| board.givens().contains(queen);
        match self {
            Self::Fault(Fault::Attack(a, b)) => given(a) && given(b) && a.attacks(*b),
            Self::Fault(Fault::Blocked(queen)) => given(queen) && board.is_blocked(*queen),
            _ => self.weights().is_some_and(|weights| weights.refute(board)),
        }
    }

    /// The proof as weights. Closed lines and too few rows are special cases of them.
    pub fn weights(&self) -> Option<Weights> {
        let weigh = |lines: &[u32], weight| lines.iter().map(|&line| (line, weight)).collect();
        let (columns, rows) = match self {
            Self::Fault(_) | Self::Search => return None,
            Self::Weights(weights) => return Some(weights.clone()),
            Self::ClosedColumn(column) => (weigh(&[*column], 1), BTreeMap::new()),
            Self::ClosedRow(row) => (BTreeMap::new(), weigh(&[*row], 1)),
            Self::TooFewRows { columns, rows } => (weigh(columns, 1), weigh(rows, -1)),
        };
        Some(Weights { columns, rows, ..Weights::default() })
    }
}

fn weight<K: Ord>(weights: &BTreeMap<K, i64>, line: K) -> i128 {
    weights.get(&line).map_or(0, |&weight| weight.into())
}

fn total<K>(weights: &BTreeMap<K, i64>) -> i128 {
    weights.values().map(|&weight| i128::from(weight)).sum()
}

/// The empty columns or rows with their weights, or `None` if any other line has a weight.
fn empty_lines(size: u32, filled: &HashSet<u32>, weights: &BTreeMap<u32, i64>) -> Option<Vec<(u32, i128)>> {
    let is_empty = |line: &u32| (1..=size).contains(line) && !filled.contains(line);
    weights
        .iter()
        .all(|(line, &weight)| weight == 0 || is_empty(line))
        .then(|| (1..=size).filter(is_empty).map(|line| (line, weight(weights, line))).collect())
}

impl Weights {
    fn refute(&self, board: &Board) -> bool {
        let givens = || board.givens().iter();
        let columns = empty_lines(board.size(), &givens().map(|given| given.column).collect(), &self.columns);
        let rows = empty_lines(board.size(), &givens().map(|given| given.row).collect(), &self.rows);
        let (Some(columns), Some(mut rows)) = (columns, rows) else {
            return false;
        };
        if self.sums.values().chain(self.differences.values()).any(|&weight| weight < 0)
            || total(&self.columns) + total(&self.rows) <= total(&self.sums) + total(&self.differences)
        {
            return false;
        }
        let sums: HashSet<i64> = givens().map(|given| given.sum()).collect();
        let differences: HashSet<i64> = givens().map(|given| given.difference()).collect();
        let obeys = |square: Square, load: i128| {
            sums.contains(&square.sum())
                || differences.contains(&square.difference())
                || load <= weight(&self.sums, square.sum()) + weight(&self.differences, square.difference())
                || board.is_blocked(square)
        };
        // No diagonal is negative, so only squares with a positive load can break the inequality.
        rows.sort_unstable_by_key(|&(_, weight)| Reverse(weight));
        columns.iter().all(|&(column, column_weight)| {
            rows.iter()
                .map(|&(row, row_weight)| (Square::new(column, row), column_weight + row_weight))
                .take_while(|&(_, load)| load > 0)
                .all(|(square, load)| obeys(square, load))
        })
    }
}
