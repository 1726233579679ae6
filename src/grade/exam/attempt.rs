//! One run of a program on some boards, with each answer judged.

use super::{Ending, Outcome};
use crate::board::{Board, Origin, Placement};
use crate::draw::{Scene, Terminal};
use crate::format::replies::{Claim, Leniency};
use crate::format::{Reader, Style, Writer, printable};
use crate::grade::{Score, Verdict};
use crate::solve::Solver;

/// How many lines report a run's failures, and how many of those boards are drawn.
const LINES_SHOWN: usize = 6;
const BOARDS_DRAWN: usize = 3;

/// A board in the `lines` format, with its givens in the order that they were placed.
pub(super) fn spelled(board: &Board) -> String {
    let givens: String =
        board.givens().iter().map(|given| format!(" {} {}", given.column, given.row)).collect();
    format!("{}{givens}", board.size())
}

pub(super) fn input(boards: &[&Board]) -> Vec<u8> {
    boards.iter().flat_map(|board| (spelled(board) + "\n").into_bytes()).collect()
}

/// A failed board, with the lines that say how it failed, a right answer, and a picture.
pub(super) fn drawn(line: usize, board: &Board, failure: &str, answer: Option<&Placement>) -> String {
    let mut right = Vec::new();
    Writer::new(Style::Pairs).answer(&mut right, 0, board, &Solver::new().solve(board));
    let (given, right) = (spelled(board), String::from_utf8_lossy(&right));
    let picture =
        Terminal { coloured: false }.draw(&Scene::of_answer(board, answer, Origin::One)).unwrap_or_default();
    format!("\nThe board on line {line}: {given}\n{failure}A right answer: {right}{picture}\n")
}

/// One board's answer.
pub(super) struct Judged {
    pub board: Board,
    /// The answer's line in the output, if there is one.
    pub line: Option<u64>,
    pub text: String,
    pub score: Score,
    /// The answer as parsed leniently.
    pub lenient: Claim,
}

/// Each board's answer in an output, and the lines of the extra ones.
pub(super) fn judge(boards: &[&Board], output: &[u8], no_solution: &str) -> (Vec<Judged>, Vec<u64>) {
    let (mut solver, mut answers) = (Solver::new(), Reader::new(output).into_pairing(no_solution));
    let mut judge = |board: &&Board| {
        let mut page = answers.new_page(1);
        answers.take(0, None, &|| None, &mut page).expect("reading from memory cannot fail");
        let reply = page.take_reply(&mut 0).expect("a page has a place for a missing answer too");
        let score = solver.judge(board, &reply.claim(board, Leniency::Strict), Origin::One);
        let (line, text) = reply.found();
        let text = String::from_utf8_lossy(text).chars().take(200).collect();
        Judged { board: (*board).clone(), line, text, score, lenient: reply.claim(board, Leniency::AnyForm) }
    };
    let judged = boards.iter().map(&mut judge).collect();
    (judged, std::iter::from_fn(|| answers.next_surplus().ok()?).collect())
}

/// One run, on some of the boards.
pub(super) struct Attempt {
    pub title: String,
    pub outcome: Outcome,
    pub judged: Vec<Judged>,
    pub extra: Vec<u64>,
}

impl Attempt {
    pub fn new(title: &str, boards: &[&Board], outcome: Outcome, no_solution: &str) -> Self {
        let (judged, extra) = judge(boards, outcome.output.as_deref().unwrap_or_default(), no_solution);
        Self { title: title.into(), outcome, judged, extra }
    }

    /// The failed boards, with their input lines. A run that timed out has none.
    pub fn failures(&self) -> impl Iterator<Item = (usize, &Judged)> {
        let is_over = self.outcome.ending != Ending::TooSlow;
        (1..).zip(&self.judged).filter(move |(_, judged)| is_over && judged.score.verdict != Verdict::Right)
    }

    pub fn right(&self) -> usize {
        self.judged.iter().filter(|judged| judged.score.verdict == Verdict::Right).count()
    }

    pub fn is_right(&self) -> bool {
        self.outcome.ending == Ending::Status(0)
            && self.right() == self.judged.len()
            && self.extra.is_empty()
            && !self.outcome.output_is_cut
    }

    /// Whether it ended with a failure before it had written its last answer.
    pub fn has_crashed(&self) -> bool {
        let is_unfinished = |last: &Judged| {
            let ends_in_a_line = self.outcome.output.as_ref().is_some_and(|output| !output.ends_with(b"\n"));
            last.line.is_none() || ends_in_a_line && last.score.verdict != Verdict::Right
        };
        matches!(self.outcome.ending, Ending::Status(status) if status != 0)
            && self.judged.last().is_some_and(is_unfinished)
    }

    pub fn verdict(&self) -> String {
        match self.outcome.ending {
            Ending::TooSlow => "too slow".into(),
            Ending::Status(0) if self.outcome.output.is_none() => "wrote no output".into(),
            Ending::Status(0) => if self.is_right() { "right" } else { "wrong" }.into(),
            Ending::Status(status) => format!("crashed with status {status}"),
        }
    }

    pub fn steps(&self) -> String {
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

    pub fn details(&self) -> String {
        let told = |(number, Judged { board, text, score, lenient, .. }): (usize, &Judged)| {
            let failure = format!("Your answer: {}\nThe fault: {}\n", printable(text), score.told());
            drawn(number, board, &failure, lenient.placement())
        };
        self.failures().take(BOARDS_DRAWN).map(told).collect()
    }
}
