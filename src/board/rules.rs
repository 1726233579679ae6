//! Judges placements by the rules of the game. No engine is involved.

use bitvec::bitvec;
use thiserror::Error;

use super::{Board, Origin, Placement, Square};

/// A broken rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum Fault {
    /// Two queens attack each other.
    #[error("the queens at {0} and {1} attack each other")]
    Attack(Square, Square),
    /// A queen stands on a blocked square.
    #[error("the queen at {0} stands on a blocked square")]
    Blocked(Square),
    /// A queen of the placement is off the board.
    #[error("the queen at {0} is off the board")]
    OffBoard(Square),
    /// The placement leaves out one of the board's queens.
    #[error("the given queen at {0} is missing")]
    MissingGiven(Square),
    /// The placement is for a board of another size.
    #[error("{found} queens on a board of size {size}")]
    WrongSize {
        /// The board's size.
        size: u32,
        /// The number of queens in the placement.
        found: u32,
    },
}

impl Fault {
    /// This fault with its squares numbered from `origin`. The result is for output only.
    pub(crate) fn named_from(self, origin: Origin) -> Self {
        match self {
            Self::Attack(a, b) => Self::Attack(origin.square(a), origin.square(b)),
            Self::Blocked(queen) => Self::Blocked(origin.square(queen)),
            Self::OffBoard(queen) => Self::OffBoard(origin.square(queen)),
            Self::MissingGiven(queen) => Self::MissingGiven(origin.square(queen)),
            Self::WrongSize { .. } => self,
        }
    }
}

impl Board {
    /// Checks that no queen placed so far stands on a blocked square or attacks
    /// another. It says nothing of whether the board can be completed.
    pub fn check(&self) -> Result<(), Fault> {
        self.check_queens(self.givens.iter().copied())
    }

    /// Checks that `placement` is a completion of this board.
    pub fn verify(&self, placement: &Placement) -> Result<(), Fault> {
        if placement.size() != self.size {
            return Err(Fault::WrongSize { size: self.size, found: placement.size() });
        }
        if let Some(queen) = placement.queens().find(|&queen| !self.contains(queen)) {
            return Err(Fault::OffBoard(queen));
        }
        if let Some(&given) = self.givens.iter().find(|&&given| !placement.contains(given)) {
            return Err(Fault::MissingGiven(given));
        }
        self.check_queens(placement.queens())
    }

    fn check_queens(&self, queens: impl ExactSizeIterator<Item = Square> + Clone) -> Result<(), Fault> {
        if self.has_blocked()
            && let Some(queen) = queens.clone().find(|&queen| self.is_blocked(queen))
        {
            return Err(Fault::Blocked(queen));
        }
        if queens.len() < 2 || self.share_no_line(queens.clone()) {
            return Ok(());
        }
        // The repeat may be one square given twice, which is one queen.
        let mut distinct: Vec<Square> = queens.collect();
        distinct.sort_unstable();
        distinct.dedup();
        let Some(second) = self.first_on_a_used_line(distinct.iter().copied()) else {
            return Ok(());
        };
        let first = distinct.iter().find(|first| first.attacks(second));
        first.map_or(Ok(()), |&first| Err(Fault::Attack(first, second)))
    }

    fn share_no_line(&self, queens: impl Iterator<Item = Square>) -> bool {
        if self.size > 32 {
            return self.first_on_a_used_line(queens).is_none();
        }
        // This loop is the bottleneck of grading. Up to size 32, each direction's diagonals fit one 64-bit word.
        let (mut used, mut repeats) = ([0u64; 3], 0);
        for queen in queens {
            let (column, row) = (queen.column - 1, queen.row - 1);
            let lines = [1 << column | 1 << (32 + row), 1 << (column + row), 1 << (32 + column - row)];
            for (used, line) in used.iter_mut().zip(lines) {
                repeats |= *used & line;
                *used |= line;
            }
        }
        repeats == 0
    }

    fn first_on_a_used_line(&self, mut queens: impl Iterator<Item = Square>) -> Option<Square> {
        let n = self.size as usize;
        if n <= 64 {
            // A listing verifies millions of placements, and cannot afford an allocation for each.
            let mut used = [0u128; 3];
            return queens.find(|queen| {
                let (column, row) = (queen.column - 1, queen.row - 1);
                let lines = [1 << column | 1 << (64 + row), 1 << (column + row), 1 << (64 + column - row)];
                let repeats = (0..3).any(|family| used[family] & lines[family] != 0);
                (0..3).for_each(|family| used[family] |= lines[family]);
                repeats
            });
        }
        let mut used = bitvec![0; 6 * n];
        queens.find(|queen| {
            let (column, row) = (queen.column as usize - 1, queen.row as usize - 1);
            let lines = [column, n + row, 2 * n + column + row, 5 * n + column - row];
            lines.into_iter().any(|line| used.replace(line, true))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_queens_share_a_line_only_if_they_attack_on_both_sides_of_each_word_size() {
        for size in [8, 32, 33, 64, 65] {
            let board = Board::new(size).unwrap();
            let lines = [1, 2, size / 2, size - 1, size];
            let squares: Vec<Square> =
                lines.iter().flat_map(|&column| lines.map(|row| Square { column, row })).collect();
            for (a, b) in squares.iter().flat_map(|&a| squares.iter().map(move |&b| (a, b))) {
                let (across, down) = (a.column.abs_diff(b.column), a.row.abs_diff(b.row));
                let apart = across != 0 && down != 0 && across != down;
                assert_eq!(board.share_no_line([a, b].into_iter()), apart, "{a} and {b} on {size}");
            }
        }
    }
}
