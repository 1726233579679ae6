//! Argues by cases that a board has no completion: some line's queen must go on one of its open squares, and each of
//! those fails in the same way.
//!
//! The line with the fewest open squares gives a short argument. Looking ahead, by that rule, from a few such lines
//! gives a shorter one.

use super::{Line, OpenLines};
use crate::board::{Board, Square};
use crate::runtime::{Budget, Stopped};

/// The most cases that a reader will follow.
const MOST_CASES: usize = 48;
/// The most cases before lookahead, which seldom shortens an argument more than fourfold.
const MOST_AT_FIRST_SIGHT: usize = 4 * MOST_CASES;
const LINES_TO_TRY: usize = 12;
/// A board with more empty columns has no short argument, except for a closed line.
pub(super) const MOST_EMPTY_COLUMNS: usize = 256;
const SQUARE_WORK: u64 = 8;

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

impl OpenLines {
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
    let mut waiting = vec![OpenLines::new(board)];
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
