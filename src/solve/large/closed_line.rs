//! Looks for a column or row with no open square. It is quick where open squares are plentiful, and can
//! only ever say no.

use super::engine::{Engine, Puzzle, Verdict};
use crate::proof::Proof;
use crate::runtime::{Budget, Stopped};

/// The work of testing one square, in order.
const TEST_WORK: u64 = 4;

pub(super) struct ClosedLine {
    /// The empty columns, and the empty rows.
    lines: [Vec<u32>; 2],
    /// How many of each have been found open.
    passed: [usize; 2],
    /// Neighbouring lines tend to be open in the same region, so each scan starts where the last ended.
    starts: [usize; 2],
}

impl Engine for ClosedLine {
    fn start(puzzle: &Puzzle, _: u64) -> Self {
        let lines = [puzzle.remainder.empty_columns(), puzzle.remainder.empty_rows()];
        Self { lines, passed: [0; 2], starts: [0; 2] }
    }

    fn advance(&mut self, puzzle: &mut Puzzle, budget: &mut Budget) -> Result<Option<Verdict>, Stopped> {
        let board = puzzle.remainder;
        let proof = match self.first_closed(0, budget, |column, row| board.is_open(column, row))? {
            Some(column) => Some(Proof::ClosedColumn(column + 1)),
            None => {
                let row = self.first_closed(1, budget, |row, column| board.is_open(column, row))?;
                row.map(|row| Proof::ClosedRow(row + 1))
            }
        };
        Ok(proof.map(Verdict::Refuted))
    }
}

impl ClosedLine {
    fn first_closed(
        &mut self,
        side: usize,
        budget: &mut Budget,
        is_open: impl Fn(u32, u32) -> bool,
    ) -> Result<Option<u32>, Stopped> {
        let (crossing, start) = (&self.lines[1 - side], &mut self.starts[side]);
        while let Some(&line) = self.lines[side].get(self.passed[side]) {
            let (before, after) = crossing.split_at(*start);
            let Some(tried) = after.iter().chain(before).position(|&other| is_open(line, other)) else {
                return Ok(Some(line));
            };
            *start = (*start + tried) % crossing.len();
            self.passed[side] += 1;
            budget.spend(TEST_WORK * (tried as u64 + 1))?;
        }
        Ok(None)
    }
}
