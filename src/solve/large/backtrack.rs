//! Plain left-to-right search in memory linear in the size: the complete method of last resort,
//! for boards with too many open squares to list.

use crate::model::remainder::{Remainder, Verdict};
use crate::proof::Proof;
use crate::runtime::watch::{Budget, Stopped};

pub(crate) fn backtrack(remainder: &Remainder, budget: &mut Budget) -> Result<Verdict, Stopped> {
    let mut board = remainder.clone();
    let columns = board.empty_columns();
    let mut rows = Vec::new();
    let mut from = 0;
    while let Some(&column) = columns.get(rows.len()) {
        let next = board.next_open_row(column, from);
        budget.spend(16 + 4 * u64::from(next.unwrap_or(board.size) - from))?;
        if let Some(row) = next {
            board.place(column, row);
            rows.push(row);
            from = 0;
        } else if let Some(row) = rows.pop() {
            board.lift(columns[rows.len()], row);
            from = row + 1;
        } else {
            return Ok(Verdict::Refuted(Proof::Search));
        }
    }
    Ok(Verdict::Solved(rows))
}
