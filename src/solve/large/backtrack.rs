//! Plain left-to-right search in memory linear in the size: the complete method of last resort,
//! for boards with too many open squares to list.

use super::engine::{Engine, Puzzle, Verdict};
use crate::model::Remainder;
use crate::proof::Proof;
use crate::runtime::{Budget, Stopped};

/// The work of a move, and of each row that it passes over.
const MOVE_WORK: u64 = 16;
const ROW_WORK: u64 = 4;

pub(super) struct Backtrack {
    board: Remainder,
    columns: Vec<u32>,
    /// The queens of the first columns.
    rows: Vec<u32>,
    /// The lowest row still to try in the next column.
    from: u32,
}

impl Engine for Backtrack {
    fn start(puzzle: &Puzzle, _: u64) -> Self {
        let board = puzzle.remainder.clone();
        Self { columns: board.empty_columns(), board, rows: Vec::new(), from: 0 }
    }

    fn advance(&mut self, _: &mut Puzzle, budget: &mut Budget) -> Result<Option<Verdict>, Stopped> {
        let Self { board, columns, rows, from } = self;
        while let Some(&column) = columns.get(rows.len()) {
            budget.check()?;
            let next = board.next_open_row(column, *from);
            budget.visit(1, MOVE_WORK + ROW_WORK * u64::from(next.unwrap_or(board.size) - *from));
            if let Some(row) = next {
                board.place(column, row);
                rows.push(row);
                *from = 0;
            } else if let Some(row) = rows.pop() {
                board.lift(columns[rows.len()], row);
                *from = row + 1;
            } else {
                return Ok(Some(Verdict::Refuted(Proof::Search)));
            }
        }
        Ok(Some(Verdict::Solved(std::mem::take(rows))))
    }
}
