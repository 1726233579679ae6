//! Judges one answer to one board.

use crate::board::{Board, Fault, Origin, Placement, Square};
use crate::format::replies::{Claim, Leniency, extracted};
use crate::format::{Options, Scoring, Word};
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
    /// The board or the answer could not be read, or the solver was stopped before it could confirm a `No Solution`.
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
    /// How many pairs of a wrong answer's queens attack each other.
    pub attacks: u64,
    /// The part of the reply that was judged, if it was [extracted](Scoring::extract).
    pub extracted: Option<String>,
}

impl Score {
    #[inline]
    pub(crate) fn new(verdict: Verdict, reason: String) -> Self {
        Self { verdict, reason, attacks: 0, extracted: None }
    }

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
        self.score_reply(board, answer, &Scoring::default())
    }

    /// Like [`Self::score`], for an answer that is found in a reply in this way.
    ///
    /// ```
    /// use nqueens::format::Scoring;
    /// use nqueens::{Board, Solver};
    ///
    /// let mut scoring = Scoring::default();
    /// scoring.extract = true;
    /// let score = Solver::new().score_reply(&Board::new(4)?, "Not 2413. <answer>1 2 3 4</answer>", &scoring);
    /// assert_eq!((score.extracted.as_deref(), score.attacks), (Some("1 2 3 4"), 6));
    /// # Ok::<(), nqueens::BoardError>(())
    /// ```
    pub fn score_reply(&mut self, board: &Board, reply: &str, scoring: &Scoring) -> Score {
        let no_solution = Some(Word::NoSolution.as_str().into());
        let options =
            Options { no_solution, is_lenient: true, scoring: scoring.clone(), ..Options::default() };
        let reply = reply.replace("\r\n", "\n").into_bytes();
        let read = |leniency| Claim::read(&reply, board, leniency, &options);
        let claim = read(Leniency::of(&options));
        let mut score = self.judge(board, &claim, Origin::One);
        self.explain_failure(&mut score, board, claim, read, &options);
        Score { extracted: extracted(&reply, board.size(), &options), ..score }
    }

    /// Adds to the score of a claim that failed: its attacks, and the option under which `read` gives a right one.
    pub(crate) fn explain_failure(
        &mut self,
        score: &mut Score,
        board: &Board,
        claim: Claim,
        read: impl Fn(Leniency) -> Claim,
        options: &Options,
    ) {
        if matches!(score.verdict, Verdict::Wrong | Verdict::Garbled) && !matches!(claim, Claim::Word(_)) {
            score.attacks = attacks(claim);
            let further = [(Leniency::AnyForm, "lenient"), (Leniency::NewQueens, "add_givens")];
            let mut further = further.into_iter().filter(|&(further, _)| further > Leniency::of(options));
            let passing = further.find(|&(further, _)| {
                self.judge(board, &read(further), Origin::One).verdict == Verdict::Right
            });
            score
                .reason
                .extend(passing.map(|(_, option)| format!("; {} would pass it", options.option(option, ""))));
        }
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
            Claim::Misshapen(_, reason) => (Verdict::Wrong, reason.clone()),
            Claim::Garbled(cause) => (Verdict::Garbled, cause.clone()),
            Claim::Missing(reason) => {
                (Verdict::Missing, reason.clone().unwrap_or_else(|| "the answer is missing".into()))
            }
            Claim::Unread(cause) => (Verdict::Unknown, format!("the answer could not be read: {cause}")),
        };
        Score::new(verdict, reason)
    }
}

/// The number of pairs of an answer's queens that share a column, a row or a diagonal.
fn attacks(claim: Claim) -> u64 {
    let mut queens = match claim {
        Claim::Placement(placement) => placement.queens().collect(),
        Claim::Misshapen(queens, _) => queens,
        _ => Vec::new(),
    };
    queens.dedup();
    let lines: [fn(Square) -> i64; 4] =
        [|queen| queen.column.into(), |queen| queen.row.into(), Square::sum, Square::difference];
    let pairs_along = |line: fn(Square) -> i64| {
        queens.sort_unstable_by_key(|&queen| line(queen));
        queens
            .chunk_by(|&a, &b| line(a) == line(b))
            .map(|on_line| on_line.len() as u64)
            .map(|k| k * (k - 1) / 2)
            .sum::<u64>()
    };
    lines.into_iter().map(pairs_along).sum()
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
