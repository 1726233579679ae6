//! Argues by cases that a board has no completion: some line's queen must go on one of its open squares, and each of
//! those fails in the same way.
//!
//! The line with the fewest open squares gives a short argument. Looking ahead, by that rule, from a few such lines
//! gives a shorter one.

use crate::board::{Board, Square};
use crate::proof::Checker;
use crate::runtime::{Budget, Stopped};

/// The most cases that a reader will follow.
const MOST_CASES: usize = 48;
/// The most cases before lookahead, which seldom shortens an argument more than fourfold.
const MOST_AT_FIRST_SIGHT: usize = 4 * MOST_CASES;
const LINES_TO_TRY: usize = 12;
/// A board with more empty columns has no short argument, except for a closed line.
pub(super) const MOST_EMPTY_COLUMNS: usize = 256;
const SQUARE_WORK: u64 = 8;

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

/// One step of an argument by cases. Each of its open squares has a case of its own, later in the list.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Case {
    /// The queens added so far, in order.
    pub assume: Vec<Square>,
    /// A line that has no queen yet.
    pub line: Line,
    /// Its squares that are neither blocked nor attacked. With none, the case is a dead end.
    pub open: Vec<Square>,
}

#[derive(Clone)]
struct CaseState {
    assume: Vec<Square>,
    /// Sorted.
    empty: Vec<Line>,
    open: Vec<Square>,
}

impl CaseState {
    fn with(&self, queen: Square) -> Self {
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

    fn squares(&self, line: Line) -> impl Iterator<Item = Square> {
        self.open.iter().copied().filter(move |&square| line.holds(square))
    }

    /// The empty lines, those with the fewest open squares first.
    fn lines(&self) -> impl Iterator<Item = Line> {
        let mut counts: Vec<(u32, Line)> = self.empty.iter().map(|&line| (0, line)).collect();
        let lines = self.open.iter().flat_map(|square| [Line::Column(square.column), Line::Row(square.row)]);
        lines.filter_map(|line| self.empty.binary_search(&line).ok()).for_each(|place| counts[place].0 += 1);
        counts.sort_unstable();
        counts.into_iter().map(|(_, line)| line)
    }

    /// The number of cases when branching on `line` and then without lookahead, capped at `most`.
    fn cases_from(&self, line: Line, most: usize, budget: &mut Budget) -> Result<usize, Stopped> {
        let (mut waiting, mut cases): (Vec<Self>, _) =
            (self.squares(line).map(|queen| self.with(queen)).collect(), 1);
        while cases + waiting.len() < most
            && let Some(state) = waiting.pop()
        {
            budget.spend(SQUARE_WORK * (4 * state.open.len() + state.empty.len()) as u64)?;
            let line = state.lines().next().expect("a board that was refuted cannot be filled");
            waiting.extend(state.squares(line).map(|queen| state.with(queen)));
            cases += 1;
        }
        Ok(most.min(cases + waiting.len()))
    }
}

/// The cases of an unsolvable board whose givens break no rule, each before those that follow from it; or none, if
/// they are too many.
pub(super) fn argue(board: &Board, budget: &mut Budget) -> Result<Vec<Case>, Stopped> {
    let checker = Checker::new(board);
    let empty = checker.empty(0).map(Line::Column).chain(checker.empty(1).map(Line::Row)).collect();
    let mut waiting =
        vec![CaseState { assume: Vec::new(), empty, open: checker.open_squares().flatten().collect() }];
    let mut cases = Vec::new();
    while let Some(state) = waiting.pop() {
        let (mut fewest, mut best) = (MOST_AT_FIRST_SIGHT, None);
        for line in state.lines().take(LINES_TO_TRY) {
            let count = state.cases_from(line, fewest, budget)?;
            if count < fewest {
                (fewest, best) = (count, Some(line));
            }
        }
        let Some(line) = best.filter(|_| cases.len() + waiting.len() < MOST_CASES) else {
            return Ok(Vec::new());
        };
        let open: Vec<Square> = state.squares(line).collect();
        waiting.extend(open.iter().rev().map(|&queen| state.with(queen)));
        cases.push(Case { assume: state.assume, line, open });
    }
    Ok(cases)
}

/// The one case of a line with no open square.
pub(super) fn closed(line: Line) -> Vec<Case> {
    vec![Case { assume: Vec::new(), line, open: Vec::new() }]
}
