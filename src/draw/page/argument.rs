//! The argument for a no, a step at a time.

use super::{Stroke, View};
use crate::board::{Board, Origin, Square};
use crate::draw::{Scene, cases, words};
use crate::explain::{Case, Explanation, Line};
use crate::proof::Proof;

/// The words and the view of each step; none if the board has a completion. `placed` is as for [`View::new`].
pub fn argument(board: &Board, placed: &[Square], explanation: &Explanation) -> Vec<(String, View)> {
    let Explanation::Unsolvable { proof, cases, core, core_is_minimal } = explanation else {
        return Vec::new();
    };
    let mut scene = Scene::new(board, Vec::new(), Origin::One);
    scene.blamed.clone_from(core);
    // A shortage of rows takes one sentence, where its cases may take dozens.
    let (mut steps, mut last_words) = if cases.len() > 1 && !matches!(proof, Proof::TooFewRows { .. }) {
        (steps_of(board, placed, cases), cases::conclusion(cases).to_owned())
    } else {
        words::mark_stuck_lines(proof, &mut scene);
        (Vec::new(), words::reason(proof))
    };
    if scene.weights.is_some() {
        last_words += "\nAn entry such as 2=7 says that line 2 weighs 7. A heavier line is drawn darker.";
    }
    if !matches!(proof, Proof::Fault(_)) {
        last_words = format!("{last_words}\n{}", words::blame(board, core, *core_is_minimal, "queen"));
        if board.has_blocked() && !core.is_empty() {
            last_words += " That counts the blocked squares too.";
        }
    }
    let mut view = View::of(&scene, placed);
    let columns = scene.stuck_columns.iter().copied().map(Line::Column);
    let rows = scene.stuck_rows.iter().copied().map(Line::Row);
    columns.chain(rows).for_each(|line| view.outline(Stroke::Dead, line));
    steps.push((last_words, view));
    steps
}

fn steps_of(board: &Board, placed: &[Square], cases: &[Case]) -> Vec<(String, View)> {
    let numbers = cases::numbers(cases);
    let step = |(i, case): (usize, &Case)| {
        let lead = match case.assume.last() {
            None => format!("{}\nAt the start,", cases::PREMISE),
            Some(queen) if numbers[i - 1] == numbers[i] => format!("With that queen at {queen},"),
            Some(queen) => format!("{}: try {queen}. Then", cases::title(&numbers[i])),
        };
        let mut supposed = case.assume.clone();
        supposed.sort_unstable();
        let mut scene = Scene::new(board, supposed, Origin::One);
        scene.stick(case.line);
        let mut view = View::of(&scene, placed);
        view.outline(if case.open.is_empty() { Stroke::Dead } else { Stroke::Focus }, case.line);
        (format!("{lead} {}", cases::deduction(case, Origin::One)), view)
    };
    cases.iter().enumerate().map(step).collect()
}
