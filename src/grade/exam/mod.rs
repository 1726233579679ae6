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

mod boards;
mod diagnosis;

use std::time::Duration;

use super::{Score, Verdict};
use crate::board::{Board, Origin};
use crate::draw::{Scene, Terminal};
use crate::format::replies::{Claim, Leniency};
use crate::format::{Reader, Style, Word, Writer};
use crate::solve::Solver;

/// How many lines report a run's failures, and how many of those boards are drawn.
const LINES_SHOWN: usize = 6;
const BOARDS_DRAWN: usize = 3;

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
    /// Its standard output, for the diagnosis alone.
    pub printed: Vec<u8>,
    /// Whether it read its standard input, for the diagnosis alone.
    pub read_standard_input: bool,
}

impl Outcome {
    /// The outcome of a run that used neither standard stream.
    pub fn new(ending: Ending, time: Duration, output: Option<Vec<u8>>) -> Self {
        Self { ending, time, output, printed: Vec::new(), read_standard_input: false }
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

const SMALL: Filter = |board| board.size() <= 10;
const ONE_QUEEN: Filter = |board| board.givens().len() == 1;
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
    /// easier parts of them. It fails only if `run` does.
    pub fn mark<E>(&self, mut run: impl FnMut(&[u8]) -> Result<Outcome, E>) -> Result<Mark, E> {
        let mut attempt = |title: &str, filter: Filter| {
            let boards: Vec<&Board> = self.boards.iter().filter(|board| filter(board)).collect();
            let outcome = (!boards.is_empty()).then(|| run(&input(&boards))).transpose()?;
            Ok(outcome.map(|outcome| Attempt::new(title, &boards, outcome, &self.no_solution)))
        };
        let mut attempts = Vec::from_iter(attempt(&format!("all {} boards", self.boards.len()), |_| true)?);
        let is_slow = attempts[0].outcome.ending == Ending::TooSlow;
        let mut score = if attempts[0].is_right() { 10 } else { 0 };
        // A program that hangs on the easiest boards would hang on every tier, and cost a time limit each.
        let easiest = if is_slow { attempt("the easiest boards", EASIEST)? } else { None };
        let hung = easiest.filter(|easiest| easiest.outcome.ending == Ending::TooSlow);
        let tiers = [
            (8, "sizes up to 10", SMALL),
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
        let failing = attempts.iter().find(|attempt| attempt.failures().next().is_some());
        Ok(Mark {
            score,
            verdict: attempts[0].verdict(),
            time: attempts[0].outcome.time,
            diagnosis: if score == 10 { String::new() } else { diagnosis::of(&attempts, &self.no_solution) },
            steps: attempts.iter().map(Attempt::steps).collect(),
            details: failing.map_or(String::new(), Attempt::details),
        })
    }
}

/// The boards in the `lines` format, with their givens in the order that they were placed.
fn input(boards: &[&Board]) -> Vec<u8> {
    let line = |board: &&Board| {
        let givens: String =
            board.givens().iter().map(|given| format!(" {} {}", given.column, given.row)).collect();
        format!("{}{givens}\n", board.size()).into_bytes()
    };
    boards.iter().flat_map(line).collect()
}

/// One board's answer.
struct Judged {
    board: Board,
    /// The answer's line in the output, if there is one.
    line: Option<u64>,
    text: String,
    score: Score,
    /// The answer as parsed leniently.
    lenient: Claim,
}

/// Each board's answer in an output, and the lines of the extra ones.
fn judge(boards: &[&Board], output: &[u8], no_solution: &str) -> (Vec<Judged>, Vec<u64>) {
    let (mut solver, mut answers) = (Solver::new(), Reader::new(output).into_pairing(no_solution));
    let mut judge = |board: &&Board| {
        let mut page = answers.new_page();
        answers.take(0, None, &|| None, &mut page).expect("reading from memory cannot fail");
        let reply = page.reply(0).expect("a page has a place for a missing answer too");
        let score = solver.judge(board, &reply.claim(board, Leniency::Strict), Origin::One);
        let (line, text) = reply.found();
        let text = String::from_utf8_lossy(text).chars().take(200).collect();
        Judged { board: (*board).clone(), line, text, score, lenient: reply.claim(board, Leniency::AnyForm) }
    };
    let judged = boards.iter().map(&mut judge).collect();
    (judged, std::iter::from_fn(|| answers.next_surplus().ok()?).collect())
}

/// One run, on some of the boards.
struct Attempt {
    title: String,
    outcome: Outcome,
    judged: Vec<Judged>,
    extra: Vec<u64>,
}

impl Attempt {
    fn new(title: &str, boards: &[&Board], outcome: Outcome, no_solution: &str) -> Self {
        let (judged, extra) = judge(boards, outcome.output.as_deref().unwrap_or_default(), no_solution);
        Self { title: title.into(), outcome, judged, extra }
    }

    /// The failed boards, with their input lines. A run that timed out has none.
    fn failures(&self) -> impl Iterator<Item = (usize, &Judged)> {
        let is_over = self.outcome.ending != Ending::TooSlow;
        (1..).zip(&self.judged).filter(move |(_, judged)| is_over && judged.score.verdict != Verdict::Right)
    }

    fn is_right(&self) -> bool {
        self.outcome.ending == Ending::Status(0) && self.failures().next().is_none() && self.extra.is_empty()
    }

    fn verdict(&self) -> String {
        match self.outcome.ending {
            Ending::TooSlow => "too slow".into(),
            Ending::Status(0) if self.outcome.output.is_none() => "wrote no output".into(),
            Ending::Status(0) => if self.is_right() { "right" } else { "wrong" }.into(),
            Ending::Status(status) => format!("crashed with status {status}"),
        }
    }

    fn steps(&self) -> String {
        let failure = |(number, Judged { line, score, .. }): (usize, &Judged)| {
            let place = line.map_or(String::new(), |line| format!(":{line}"));
            format!("    output.txt{place}: board on line {number}: {}\n", score.told())
        };
        let mut lines: Vec<String> = self.failures().map(failure).collect();
        let (all, right) = (self.judged.len(), self.judged.len() - lines.len());
        lines.extend(
            self.extra
                .iter()
                .map(|line| format!("    output.txt:{line}: an extra answer, after the last board\n")),
        );
        let extra =
            if self.extra.is_empty() { String::new() } else { format!(", {} extra", self.extra.len()) };
        lines.push(format!("    {right} of {all} answers right{extra}\n"));
        let shown = if self.verdict() == "wrong" {
            lines[lines.len().saturating_sub(LINES_SHOWN)..].concat()
        } else {
            String::new()
        };
        format!("{}: {}, {:.3} s\n{shown}", self.title, self.verdict(), self.outcome.time.as_secs_f64())
    }

    fn details(&self) -> String {
        let told = |(number, Judged { board, text, score, lenient, .. }): (usize, &Judged)| {
            let (mut given, mut right) = (input(&[board]), Vec::new());
            given.pop();
            Writer::new(Style::Pairs).answer(&mut right, 0, board, &Solver::new().solve(board));
            let [given, right] = [given, right].map(|text| String::from_utf8_lossy(&text).into_owned());
            let scene = Scene::of_answer(board, lenient.placement(), Origin::One);
            let (text, picture) = (
                crate::format::printable(text),
                Terminal { coloured: false }.draw(&scene).unwrap_or_default(),
            );
            format!(
                "\nThe board on line {number}: {given}\nYour answer: {text}\nThe fault: {}\nA right answer: {right}{picture}\n",
                score.told()
            )
        };
        self.failures().take(BOARDS_DRAWN).map(told).collect()
    }
}
