//! Looks for a column or row with no open square. It is quick where open squares are plentiful, and can
//! only ever say no.

use super::engine::{Engine, Puzzle, Verdict};
use crate::model::{COLUMN, ROW, Scan};
use crate::proof::Proof;
use crate::runtime::{Budget, Stopped};

pub(super) struct ClosedLine {
    /// How many of the empty columns, and of the empty rows, have been found open.
    passed: [usize; 2],
}

impl Engine for ClosedLine {
    fn start(_: &Puzzle, _: u64) -> Self {
        Self { passed: [0; 2] }
    }

    fn advance(&mut self, puzzle: &mut Puzzle, budget: &mut Budget) -> Result<Option<Verdict>, Stopped> {
        let board = puzzle.remainder;
        for (side, proof) in [(COLUMN, Proof::ClosedColumn as fn(u32) -> Proof), (ROW, Proof::ClosedRow)] {
            // Neighbouring lines tend to be open in the same region, so each scan starts where the last ended.
            let (scan, mut start) = (Scan::new(board, side), 0);
            for line in board.free_lines(side).skip(self.passed[side]).map(|line| line as u32) {
                let Some(tried) = scan.open(board, line, start).position(|word| word.bits != 0) else {
                    return Ok(Some(Verdict::Refuted(proof(line + 1))));
                };
                start = (start + tried) % scan.words();
                self.passed[side] += 1;
                budget.spend(scan.word_work * (tried as u64 + 1))?;
            }
        }
        Ok(None)
    }
}
