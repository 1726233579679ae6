//! Judges one answer to one board.

use crate::board::{Board, Fault, Origin, Placement};
use crate::format::replies::Claim;
use crate::format::{Dialect, Word};
use crate::runtime::Cause;
use crate::solve::Solver;

/// Whether an answer is right, and if not, how it fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// A completion, or `No Solution` where there is none.
    Right,
    /// The answer can be read, but is not right.
    Wrong,
    /// There is no answer.
    Missing,
    /// It cannot be read.
    Garbled,
    /// The board could not be read, or the solver was stopped before it could confirm a `No Solution`.
    Unknown,
}

impl Verdict {
    /// The verdict as JSON has it, such as `right`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Right => "right",
            Self::Wrong => "wrong",
            Self::Missing => "missing",
            Self::Garbled => "garbled",
            Self::Unknown => "unknown",
        }
    }
}

/// The judgement of one answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Score {
    /// Whether the answer is right.
    pub verdict: Verdict,
    /// Why, in words for people. It is empty for a right answer.
    pub reason: String,
}

impl Score {
    /// The reason, worded for messages that do not show the verdict.
    pub(crate) fn told(&self) -> String {
        format!("{}{}", if self.verdict == Verdict::Garbled { "garbled: " } else { "" }, self.reason)
    }
}

impl Solver {
    /// Judges an answer in any form that a board may have: rows or pairs, from 0 or 1, algebraic notation, FEN, a
    /// grid, JSON, or `No Solution`.
    ///
    /// ```
    /// use nqueens::{Board, Solver, Verdict};
    ///
    /// let (mut solver, board) = (Solver::new(), Board::with_queens(4, [(1, 2)])?);
    /// assert_eq!(solver.score(&board, "[1, 3, 0, 2]").verdict, Verdict::Right);
    /// assert!(solver.score(&board, "a3 b1 c4 d2").reason.contains("mirrored"));
    /// # Ok::<(), nqueens::BoardError>(())
    /// ```
    pub fn score(&mut self, board: &Board, answer: &str) -> Score {
        let mut dialect = Dialect::default();
        dialect.no_solution = Some(Word::NoSolution.as_str().into());
        let answer = answer.replace("\r\n", "\n");
        self.judge(board, &Claim::lenient(answer.as_bytes(), board.size(), &dialect), Origin::One)
    }

    #[inline]
    pub(crate) fn judge(&mut self, board: &Board, claim: &Claim, origin: Origin) -> Score {
        let right = (Verdict::Right, String::new());
        let (verdict, reason) = match claim {
            Claim::Placement(placement) => match board.verify(placement) {
                Ok(()) => right,
                Err(fault) => (Verdict::Wrong, reason(board, placement, fault, origin)),
            },
            Claim::Word(Word::NoSolution) => match self.try_solve(board) {
                Ok(None) => right,
                Ok(Some(_)) => (Verdict::Wrong, "the board has a solution".into()),
                Err(stopped) if stopped.cause() == Cause::Memory => {
                    (Verdict::Unknown, format!("`No Solution` could not be confirmed: {stopped}"))
                }
                Err(stopped) => {
                    (Verdict::Unknown, format!("{stopped} before `No Solution` could be confirmed"))
                }
            },
            Claim::Word(word) => (Verdict::Wrong, format!("`{}` does not answer the board", word.as_str())),
            Claim::Misshapen(reason) => (Verdict::Wrong, reason.clone()),
            Claim::Garbled(cause) => (Verdict::Garbled, cause.clone()),
            Claim::Missing => (Verdict::Missing, "the answer is missing".into()),
        };
        Score { verdict, reason }
    }
}

/// Whether a placement, rotated or reflected by `symmetry`, completes the board.
pub(super) fn is_right_as(board: &Board, placement: &Placement, symmetry: u8) -> bool {
    let size = board.size();
    let mut rows = vec![0; size as usize];
    let fits = placement.size() == size && placement.rows().all(|row| (1..=size).contains(&row));
    let images = placement.queens().take_while(|_| fits).map(|queen| queen.image(size, symmetry));
    images.for_each(|queen| rows[queen.column as usize - 1] = queen.row);
    fits && board.verify(&Placement::from_rows(rows)).is_ok()
}

#[cold]
fn reason(board: &Board, placement: &Placement, fault: Fault, origin: Origin) -> String {
    const IMAGES: [(&str, &[u8]); 3] =
        [("transposed", &[4]), ("mirrored", &[1, 2, 7]), ("turned", &[3, 5, 6])];
    // Queens that attack each other do so in every image.
    let may_be_an_image = matches!(fault, Fault::MissingGiven(_) | Fault::Blocked(_));
    let is_one =
        |images: &[u8]| may_be_an_image && images.iter().any(|&image| is_right_as(board, placement, image));
    let kinds: Vec<&str> =
        IMAGES.iter().filter(|(_, images)| is_one(images)).map(|&(name, _)| name).take(2).collect();
    let fault = fault.named_from(origin);
    if kinds.is_empty() {
        fault.to_string()
    } else {
        format!("{fault}; this is a right answer, {}", kinds.join(" or "))
    }
}
