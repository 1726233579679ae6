use crate::model::{COLUMN, ROW, Remainder, Scan};
use crate::proof::Proof;
use crate::runtime::{Budget, Stopped};

/// The first column, or else row, that has no open square.
pub(super) fn closed_line(board: &Remainder, budget: &mut Budget) -> Result<Option<Proof>, Stopped> {
    for (side, proof) in [(COLUMN, Proof::ClosedColumn as fn(u32) -> Proof), (ROW, Proof::ClosedRow)] {
        // Neighbouring lines tend to be open in the same region, so each scan starts where the last ended.
        let (scan, mut start) = (Scan::new(board, side), 0);
        for line in board.free_lines(side).map(|line| line as u32) {
            let Some(tried) = scan.open(board, line, start).position(|word| word.bits != 0) else {
                return Ok(Some(proof(line + 1)));
            };
            start = (start + tried) % scan.words();
            budget.spend(scan.word_work * (tried as u64 + 1))?;
        }
    }
    Ok(None)
}
