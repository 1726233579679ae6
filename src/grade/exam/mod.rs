//! Scores a program of the form `PROGRAM INPUT OUTPUT` out of 10. The caller runs it, and this judges what it did.
//!
//! ```
//! use std::time::Duration;
//!
//! use nqueens::batch::{Error, Run};
//! use nqueens::exam::{Ending, Exam, Outcome};
//! use nqueens::format::Reader;
//!
//! let mark = Exam::from_seed(7).mark(|input| {
//!     let mut output = Vec::new();
//!     Run::new(Reader::new(std::io::Cursor::new(input.to_vec())), &mut output).solve()?;
//!     Ok::<_, Error>(Outcome::new(Ending::Status(0), Duration::ZERO, Some(output)))
//! })?;
//! assert_eq!(mark.score, 10);
//! # Ok::<(), Error>(())
//! ```

mod attempt;
mod boards;
mod crash;
mod diagnosis;

use std::time::Duration;

use crate::board::Board;
use crate::format::Word;
use attempt::{Attempt, drawn, input};
use crash::Crash;

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// With this status, as a shell reports it.
    Status(i32),
    /// It was stopped at the time limit.
    TooSlow,
}

/// What one run of a program did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// How it ended.
    pub ending: Ending,
    /// How long it took.
    pub time: Duration,
    /// The file that it wrote, if any.
    pub output: Option<Vec<u8>>,
    /// Whether the file was too long to be read whole, and so is no right answer.
    pub output_is_cut: bool,
    /// Its standard output, for the diagnosis alone.
    pub printed: Vec<u8>,
    /// Whether it read its standard input, for the diagnosis alone.
    pub read_standard_input: bool,
}

impl Outcome {
    /// The outcome of a run that used neither standard stream.
    pub fn new(ending: Ending, time: Duration, output: Option<Vec<u8>>) -> Self {
        Self { ending, time, output, output_is_cut: false, printed: Vec::new(), read_standard_input: false }
    }
}

/// What a submission earned, and why.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mark {
    /// Out of 10.
    pub score: u32,
    /// The verdict of the run on all the boards, such as `right`, `wrong` or `too slow`.
    pub verdict: String,
    /// How many of the answers that it wrote in that run are right.
    pub right: usize,
    /// The time of the run on all the boards.
    pub time: Duration,
    /// The likely mistake, in a line. It is empty for a 10.
    pub diagnosis: String,
    /// A line for each run, and below it the last of its failures.
    pub steps: String,
    /// The first boards that it failed, drawn.
    pub details: String,
}

/// The boards of an exam. Answers are judged against these, whatever becomes of the file that a program is given.
#[derive(Clone, Debug)]
pub struct Exam {
    boards: Vec<Board>,
    no_solution: String,
}

type Filter = fn(&Board) -> bool;

/// Sizes 1 to 3 count in the top tier alone, so that one special case does not cost every tier.
const EDGE_CASE: Filter = |board| board.size() <= 3;
const EDGE_CASES: &str = "sizes 1 to 3";
const SMALL: Filter = |board| !EDGE_CASE(board) && board.size() <= 10;
const ONE_QUEEN: Filter = |board| !EDGE_CASE(board) && board.givens().len() == 1;
const IN_COLUMN_1: Filter = |board| ONE_QUEEN(board) && board.givens()[0].column == 1;
/// The boards that are in every tier.
const EASIEST: Filter = |board| SMALL(board) && IN_COLUMN_1(board);

impl Exam {
    /// Fifty boards that cover each tier of the score, and catch the usual mistakes.
    pub fn from_seed(seed: u64) -> Self {
        Self { boards: boards::fifty(seed), no_solution: Word::NoSolution.as_str().into() }
    }

    /// `None` if there are no boards, or if one has blocked squares, which the assignment's format cannot hold.
    pub fn new(boards: Vec<Board>) -> Option<Self> {
        let fits = !boards.is_empty() && !boards.iter().any(Board::has_blocked);
        fits.then(|| Self { boards, no_solution: Word::NoSolution.as_str().into() })
    }

    /// Accepts `text` as `No Solution` too.
    #[must_use]
    pub fn with_no_solution(self, text: &str) -> Self {
        Self { no_solution: text.into(), ..self }
    }

    /// Scores a program, which `run` runs on the text of an input file. If it fails on all the boards, it is run on
    /// easier parts of them; and if it crashes, on fewer, to find the board. It fails only if `run` does.
    pub fn mark<E>(&self, mut run: impl FnMut(&[u8]) -> Result<Outcome, E>) -> Result<Mark, E> {
        let mut run = |title: &str, boards: &[&Board]| {
            Ok(Attempt::new(title, boards, run(&input(boards))?, &self.no_solution))
        };
        let mut attempt = |title: &str, filter: Filter| {
            let boards: Vec<&Board> = self.boards.iter().filter(|board| filter(board)).collect();
            (!boards.is_empty()).then(|| run(title, &boards)).transpose()
        };
        let mut attempts = Vec::from_iter(attempt(&format!("all {} boards", self.boards.len()), |_| true)?);
        let is_slow = attempts[0].outcome.ending == Ending::TooSlow;
        let mut score = if attempts[0].is_right() { 10 } else { 0 };
        // A program that hangs on the easiest boards would hang on every tier, and cost a time limit each.
        let easiest = if is_slow { attempt("the easiest boards", EASIEST)? } else { None };
        let hung = easiest.filter(|easiest| easiest.outcome.ending == Ending::TooSlow);
        let tiers = [
            (8, "sizes 4 to 10", SMALL),
            (6, "one queen", ONE_QUEEN),
            (5, "one queen, in column 1", IN_COLUMN_1),
        ];
        for (worth, title, filter) in tiers.into_iter().skip(usize::from(!is_slow)) {
            if score == 0
                && hung.is_none()
                && let Some(tier) = attempt(title, filter)?
            {
                score = if tier.is_right() { worth } else { 0 };
                attempts.push(tier);
            }
        }
        attempts.extend(hung);
        // The time may have gone on an edge case, and not on the largest boards.
        if is_slow && score == 8 {
            attempts.extend(
                attempt(EDGE_CASES, EDGE_CASE)?.filter(|edges| edges.outcome.ending == Ending::TooSlow),
            );
        }
        let (all, failing) =
            (&attempts[0], attempts.iter().find(|attempt| attempt.failures().next().is_some()));
        let mut mark = Mark {
            score,
            verdict: all.verdict(),
            right: all.right(),
            time: all.outcome.time,
            diagnosis: String::new(),
            steps: attempts.iter().map(Attempt::steps).collect(),
            details: failing.map_or(String::new(), Attempt::details),
        };
        if score == 10 {
            return Ok(mark);
        }
        let plain = diagnosis::of_any_board(&attempts, &self.no_solution);
        let crash = failing
            .filter(|_| plain.is_none())
            .map(|failing| crash::locate(failing, |boards| run("", boards)));
        match crash.transpose()?.flatten() {
            Some(Crash { diagnosis, board, before }) => {
                mark.diagnosis = diagnosis;
                mark.details = board
                    .map_or(String::new(), |(line, board)| drawn(line, &board, "It stops here.\n", None));
                mark.details.extend(before.as_ref().map(Attempt::details));
            }
            None => mark.diagnosis = plain.unwrap_or_else(|| diagnosis::of_the_answers(&attempts)),
        }
        Ok(mark)
    }
}
