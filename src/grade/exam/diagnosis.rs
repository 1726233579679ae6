//! Names the mistake that explains a submission's failures.

use super::Ending;
use super::attempt::{Attempt, Judged, judge};
use crate::board::{Board, Fault, Origin};
use crate::format::Word;
use crate::format::replies::Claim;
use crate::grade::Verdict;
use crate::grade::score::is_right_as;
use crate::solve::Solver;

type Sign = fn(&Judged) -> bool;

/// Mistakes in order of priority, each with the tenths of the failures that must show it. Misnumbering also makes
/// some solvable boards unsolvable, and so cannot show on all.
const MISTAKES: [(&str, usize, Sign); 9] = [
    ("it misses attacks among the givens", 10, |judged| judged.board.check().is_err()),
    ("it numbers columns and rows from 0, and not from 1", 5, |judged| {
        judged.text.split_whitespace().any(|number| number == "0")
    }),
    (
        "its answers are right, but not spelled as column and row for each queen, columns rising",
        9,
        |judged| Solver::new().judge(&judged.board, &judged.lenient, Origin::One).verdict == Verdict::Right,
    ),
    ("it has rows and columns swapped", 9, |judged| is_image(judged, &[4])),
    ("it has the board mirrored", 9, |judged| is_image(judged, &[1, 2, 3])),
    ("it ignores givens, or moves them", 5, |judged| match &judged.lenient {
        Claim::Placement(placement) => matches!(judged.board.verify(placement), Err(Fault::MissingGiven(_))),
        _ => false,
    }),
    ("it says `No Solution` for boards that have one", 8, |judged| {
        matches!(judged.lenient, Claim::Word(Word::NoSolution))
    }),
    ("its queens attack each other", 8, |judged| match &judged.lenient {
        Claim::Placement(placement) => matches!(judged.board.verify(placement), Err(Fault::Attack(..))),
        _ => false,
    }),
    ("its answers cannot be read", 8, |judged| matches!(judged.lenient, Claim::Garbled(_))),
];

fn is_image(judged: &Judged, symmetries: &[u8]) -> bool {
    matches!(&judged.lenient, Claim::Placement(placement) if symmetries.iter().any(|&symmetry| is_right_as(&judged.board, placement, symmetry)))
}

/// For a submission that did not score 10.
pub(super) fn of(attempts: &[Attempt], no_solution: &str) -> String {
    let is_slow = |attempt: &&Attempt| attempt.outcome.ending == Ending::TooSlow;
    match attempts.iter().find(|attempt| !is_slow(attempt)) {
        _ if attempts[0].outcome.read_standard_input
            && attempts[0].outcome.output.as_ref().is_none_or(|output| output.trim_ascii().is_empty()) =>
        {
            "it reads standard input, and not the file that is named".into()
        }
        None => "it does not end, even on the easiest boards".into(),
        Some(attempt) if attempt.is_right() => {
            format!("it is too slow, but right in time on: {}", attempt.title)
        }
        Some(attempt) => of_one(attempt, no_solution),
    }
}

fn of_one(attempt: &Attempt, no_solution: &str) -> String {
    let (failures, outcome): (Vec<&Judged>, _) =
        (attempt.failures().map(|(_, judged)| judged).collect(), &attempt.outcome);
    let (all, missing) =
        (attempt.judged.len(), failures.iter().filter(|judged| judged.line.is_none()).count());
    let prints_answers = || {
        let boards: Vec<&Board> = attempt.judged.iter().map(|judged| &judged.board).collect();
        let (printed, _) = judge(&boards, &outcome.printed, no_solution);
        2 * printed.iter().filter(|judged| judged.score.verdict == Verdict::Right).count() > all
    };
    let explains = |&&(_, tenths, sign): &&(&str, usize, Sign)| {
        !failures.is_empty()
            && 10 * failures.iter().filter(|judged| sign(judged)).count() >= tenths * failures.len()
    };
    match outcome.ending {
        Ending::Status(status) if status != 0 && failures.is_empty() => {
            format!("its answers are right, but its exit status is {status}, and not 0")
        }
        _ if missing == all && prints_answers() => {
            "it writes to standard output, and not to the file that is named".into()
        }
        Ending::Status(126 | 127) => "it cannot be started".into(),
        Ending::Status(status) if status != 0 && missing > 0 => {
            format!("it crashes with status {status}, after {} of {all} answers", all - missing)
        }
        _ if missing > 0 => format!("it writes {} answers for {all} boards", all - missing),
        _ if !attempt.extra.is_empty() => {
            format!("it writes {} lines for {all} boards", all + attempt.extra.len())
        }
        _ => MISTAKES
            .iter()
            .find(explains)
            .map_or(format!("{} of its {all} answers are wrong", failures.len()), |mistake| mistake.0.into()),
    }
}
