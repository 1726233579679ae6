//! The lines that still need a queen, and their open squares, as a person reasons about them.

use crate::board::{Board, Square};
use crate::proof::Checker;

/// A column or a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Line {
    /// A column, numbered from 1.
    Column(u32),
    /// A row, numbered from 1.
    Row(u32),
}

impl Line {
    fn holds(self, square: Square) -> bool {
        self == Self::Column(square.column) || self == Self::Row(square.row)
    }
}

/// What is left of a board once some queens are assumed.
#[derive(Clone, Debug)]
pub struct OpenLines {
    pub(super) assume: Vec<Square>,
    /// Sorted.
    pub(super) empty: Vec<Line>,
    pub(super) open: Vec<Square>,
}

impl OpenLines {
    /// The board's givens must break no rule.
    pub fn new(board: &Board) -> Self {
        let checker = Checker::new(board);
        let empty = checker.empty(0).map(Line::Column).chain(checker.empty(1).map(Line::Row)).collect();
        Self { assume: Vec::new(), empty, open: checker.open_squares().flatten().collect() }
    }

    /// What is left after a queen on this open square.
    pub fn with(&self, queen: Square) -> Self {
        Self {
            assume: [&self.assume[..], &[queen]].concat(),
            empty: self.empty.iter().copied().filter(|line| !line.holds(queen)).collect(),
            open: self
                .open
                .iter()
                .copied()
                .filter(|&square| square != queen && !square.attacks(queen))
                .collect(),
        }
    }

    /// The open squares of a line.
    pub fn squares(&self, line: Line) -> impl Iterator<Item = Square> {
        self.open.iter().copied().filter(move |&square| line.holds(square))
    }

    /// The empty lines, those with the fewest open squares first.
    pub fn lines(&self) -> impl Iterator<Item = Line> + use<> {
        let mut counts: Vec<(u32, Line)> = self.empty.iter().map(|&line| (0, line)).collect();
        let lines = self.open.iter().flat_map(|square| [Line::Column(square.column), Line::Row(square.row)]);
        lines.filter_map(|line| self.empty.binary_search(&line).ok()).for_each(|place| counts[place].0 += 1);
        counts.sort_unstable();
        counts.into_iter().map(|(_, line)| line)
    }
}
