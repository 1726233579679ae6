//! An argument by cases, in words. A run of forced queens is one paragraph, and each choice numbers its cases.

use super::words::{line_name, listed};
use crate::board::Origin;
use crate::explain::{Case, Line};

pub(super) const PREMISE: &str =
    "Every column and every row needs a queen, on a square that is open: neither attacked nor blocked.";

/// Each case's number, such as `[2, 1]` for case 2.1. A forced case keeps its parent's number.
pub(super) fn numbers(cases: &[Case]) -> Vec<Vec<usize>> {
    let mut numbers: Vec<Vec<usize>> = Vec::new();
    for (i, case) in cases.iter().enumerate() {
        let parent = cases[..i].iter().rposition(|parent| parent.assume.len() + 1 == case.assume.len());
        numbers.push(parent.map_or(Vec::new(), |parent| {
            let choices = &cases[parent].open;
            let place = choices.iter().position(|square| Some(square) == case.assume.last());
            numbers[parent]
                .iter()
                .copied()
                .chain(place.filter(|_| choices.len() > 1).map(|place| place + 1))
                .collect()
        }));
    }
    numbers
}

pub(super) fn title(number: &[usize]) -> String {
    format!("Case {}", number.iter().map(usize::to_string).collect::<Vec<_>>().join("."))
}

/// Such as "row 3 has 2 open squares".
pub(super) fn finding(case: &Case, origin: Origin) -> String {
    let line = line_name(match case.line {
        Line::Column(column) => Line::Column(origin.name(column)),
        Line::Row(row) => Line::Row(origin.name(row)),
    });
    match case.open.len() {
        0 => format!("{line} has no open square"),
        1 => format!("{line} has one open square"),
        count => format!("{line} has {count} open squares"),
    }
}

/// The finding and what follows from it, to the end of the sentence.
pub(super) fn deduction(case: &Case, origin: Origin) -> String {
    let open = listed(case.open.iter().map(|&square| origin.square(square)));
    let outcome = match case.open.len() {
        0 => ": a dead end.".into(),
        1 => format!(", so a queen must go at {open}."),
        _ => format!(", {open}, and its queen must go on one of them."),
    };
    finding(case, origin) + &outcome
}

pub(super) fn conclusion(cases: &[Case]) -> &'static str {
    if cases.iter().any(|case| case.open.len() > 1) {
        "Every case is a dead end, so there is no solution."
    } else {
        "There was no other choice, so there is no solution."
    }
}

/// Paragraphs, indented by their depth.
pub(super) fn argument(cases: &[Case], origin: Origin) -> String {
    let mut text = format!("{PREMISE}\n");
    let numbers = numbers(cases);
    for (i, (case, number)) in cases.iter().zip(&numbers).enumerate() {
        let lead = match case.assume.last() {
            None => "At the start,".into(),
            Some(_) if numbers[i - 1] == *number => " Then".into(),
            Some(&queen) => format!(
                "\n{}{}: try {}. Then",
                "  ".repeat(number.len()),
                title(number),
                origin.square(queen)
            ),
        };
        text += &format!("{lead} {}", deduction(case, origin));
    }
    format!("{text}\n{}", conclusion(cases))
}
