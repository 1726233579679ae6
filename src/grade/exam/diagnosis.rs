//! Names the mistake that explains a submission's failures.

use super::attempt::{Attempt, Judged, judge};
use super::{EDGE_CASE, EDGE_CASES, Ending, Filter};
use crate::board::{Answer, Board, Fault, Origin};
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

/// The first run that ended in time.
fn finished(attempts: &[Attempt]) -> Option<&Attempt> {
    attempts.iter().find(|attempt| attempt.outcome.ending != Ending::TooSlow)
}

/// A mistake that has nothing to do with the boards, if the submission has one.
pub(super) fn of_any_board(attempts: &[Attempt], no_solution: &str) -> Option<String> {
    let wrote_nothing = |attempt: &Attempt| {
        attempt.outcome.output.as_ref().is_none_or(|output| output.trim_ascii().is_empty())
    };
    if attempts[0].outcome.read_standard_input && wrote_nothing(&attempts[0]) {
        return Some("it reads standard input, and not the file that is named".into());
    }
    let attempt = finished(attempts)?;
    let (outcome, all) = (&attempt.outcome, attempt.judged.len());
    let prints_answers = || {
        let boards: Vec<&Board> = attempt.judged.iter().map(|judged| &judged.board).collect();
        let (printed, _) = judge(&boards, &outcome.printed, no_solution);
        2 * printed.iter().filter(|judged| judged.score.verdict == Verdict::Right).count() > all
    };
    Some(match outcome.ending {
        _ if outcome.output_is_cut => format!("it writes far too many lines for {all} boards"),
        Ending::Status(status) if status != 0 && attempt.right() == all => {
            format!("its answers are right, but its exit status is {status}, and not 0")
        }
        _ if wrote_nothing(attempt) && prints_answers() => {
            "it writes to standard output, and not to the file that is named".into()
        }
        Ending::Status(126 | 127) if wrote_nothing(attempt) => "it cannot be started".into(),
        Ending::Status(0) if outcome.output.is_none() => {
            "it does not create the file that its second argument names".into()
        }
        _ => return None,
    })
}

/// For any other submission that did not score 10, and did not crash.
pub(super) fn of_the_answers(attempts: &[Attempt]) -> String {
    let Some(attempt) = finished(attempts) else {
        return "it does not end, even on sizes 4 to 10 with one queen in column 1 (some may have no solution)".into();
    };
    let failures: Vec<&Judged> = attempt.failures().map(|(_, judged)| judged).collect();
    let (all, missing) =
        (attempt.judged.len(), failures.iter().filter(|judged| judged.line.is_none()).count());
    if attempts.last().is_some_and(|last| last.title == EDGE_CASES) {
        format!("it does not end on a board of {EDGE_CASES}")
    } else if attempt.is_right() {
        format!("it is too slow, but right in time on: {}", attempt.title)
    } else if missing > 0 {
        let skipped =
            skipped_kind(attempt, missing).map_or(String::new(), |kind| format!(", and none for {kind}"));
        let answers = if all - missing == 1 { "answer" } else { "answers" };
        format!("it writes {} {answers} for {all} boards{skipped}", all - missing)
    } else if !attempt.extra.is_empty() {
        format!("it writes {} lines for {all} boards", all + attempt.extra.len())
    } else {
        let explains = |&&(_, tenths, sign): &&(&str, usize, Sign)| {
            10 * failures.iter().filter(|judged| sign(judged)).count() >= tenths * failures.len()
        };
        let count = format!("{} of its {all} answers are wrong", failures.len());
        MISTAKES.iter().find(explains).map_or(count, |mistake| mistake.0.into()) + &sizes(&failures)
    }
}

/// Names the sizes of the failures, if that narrows them down.
fn sizes(failures: &[&Judged]) -> String {
    let sizes = || failures.iter().map(|judged| judged.board.size());
    match (sizes().min(), sizes().max()) {
        (Some(least), Some(most)) if least == most && (most <= 3 || failures.len() > 2) => {
            format!("; it fails only at size {most}")
        }
        (Some(least), Some(most @ ..=3)) => format!("; it fails only from size {least} to size {most}"),
        _ => String::new(),
    }
}

/// The kind of board that got no line, if the lines are right answers to all the others.
fn skipped_kind(attempt: &Attempt, missing: usize) -> Option<&'static str> {
    let kinds: [(&str, Filter); 4] = [
        ("size 1", |board| board.size() == 1),
        (EDGE_CASES, EDGE_CASE),
        ("the boards whose givens attack each other", |board| board.check().is_err()),
        ("the boards with no solution", |board| Solver::new().solve(board) == Answer::NoSolution),
    ];
    let fits = |&(_, is_skipped): &(&str, Filter)| {
        let others: Vec<&Board> =
            attempt.judged.iter().map(|judged| &judged.board).filter(|board| !is_skipped(board)).collect();
        let output = attempt.outcome.output.as_deref().unwrap_or_default();
        !others.is_empty()
            && others.len() + missing == attempt.judged.len()
            && judge(&others, output, Word::NoSolution.as_str())
                .0
                .iter()
                .all(|judged| judged.score.verdict == Verdict::Right)
    };
    kinds.into_iter().find(fits).map(|(kind, _)| kind)
}
