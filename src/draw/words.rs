//! Explanations for people.

use std::fmt::Display;

use super::cases;
use super::scene::Scene;
use crate::board::{Board, Origin, Square};
use crate::explain::{Explanation, Line};
use crate::proof::{Proof, Weights};

/// The verdict, which starts in lower case; the reasons, in paragraphs; and what a picture of them shows.
pub(super) fn tell<'b>(
    board: &'b Board,
    explanation: &Explanation,
    origin: Origin,
) -> (String, String, Scene<'b>) {
    let mut scene = Scene::new(board, Vec::new(), origin);
    let mut sentences = Vec::new();
    let verdict;
    match explanation {
        Explanation::Unsolvable { proof, cases, core, core_is_minimal } => {
            verdict = format!("size {} has no solution.", board.size());
            if let [first, _, ..] = &cases[..] {
                scene.stick(first.line);
                sentences.push(cases::argument(cases, origin));
            } else {
                mark_stuck_lines(proof, &mut scene);
                sentences.push(reason(&proof.named_from(origin)));
            }
            if !matches!(proof, Proof::Fault(_)) {
                sentences.push(blame(
                    board,
                    &core.iter().map(|&given| origin.square(given)).collect::<Vec<_>>(),
                    *core_is_minimal,
                    "given",
                ));
            }
            scene.blamed.clone_from(core);
        }
        Explanation::Solvable { example, unique, viable, viable_is_complete, .. } => {
            let how_many = match unique {
                Some(true) => "exactly one solution",
                Some(false) => "more than one solution",
                None => "a solution; whether it has another was too hard to tell",
            };
            verdict = format!("size {} has {how_many}.", board.size());
            let one = if *unique == Some(true) { "Its" } else { "In one, the" };
            sentences.push(format!(
                "{one} queens are at {}.",
                listed(example.queens().map(|queen| origin.square(queen)))
            ));
            sentences.push(match (viable.len(), viable_is_complete) {
                (0, _) => "Every queen is given.".into(),
                (count, true) => format!("Squares that still lead to a solution: {count}. No other does."),
                (count, false) => format!("Squares known to lead to a solution: {count}. The search stopped short, so others may too."),
            });
            scene.viable.clone_from(viable);
        }
    }
    (verdict, sentences.join("\n"), scene)
}

pub(super) fn mark_stuck_lines(proof: &Proof, scene: &mut Scene) {
    match proof {
        Proof::ClosedColumn(column) => scene.stuck_columns.push(*column),
        Proof::ClosedRow(row) => scene.stuck_rows.push(*row),
        Proof::Weights(weights) => scene.weights = Some(weights.clone()),
        Proof::TooFewRows { columns, .. } => scene.stuck_columns.clone_from(columns),
        _ => {}
    }
}

pub(super) fn reason(proof: &Proof) -> String {
    match proof {
        Proof::Fault(fault) => format!("It breaks the rules already: {fault}."),
        Proof::ClosedColumn(column) => {
            format!("Column {column} has no open square: each is attacked or blocked.")
        }
        Proof::ClosedRow(row) => {
            format!("Row {row} has no open square: each is attacked or blocked.")
        }
        Proof::TooFewRows { columns, rows } => {
            let noun = if rows.len() == 1 { "row" } else { "rows" };
            let (names, count) = (listed(columns.iter()), columns.len());
            format!("Columns {names} need {count} rows, but all their open squares lie in {} {noun}: {}.", rows.len(), listed(rows.iter()))
        }
        Proof::Weights(weights) => weighing(weights),
        Proof::Search => "A complete search tried every way to go on, and each ran into a dead end. No shorter reason was found.".into(),
    }
}

fn weighing(weights: &Weights) -> String {
    fn named<K: Display>(name: &str, weights: &std::collections::BTreeMap<K, i64>) -> String {
        let lines = weights.iter().map(|(line, weight)| format!("{line}={weight}"));
        if weights.is_empty() { String::new() } else { format!("\n{name}: {}.", listed(lines)) }
    }
    let straight: i64 = weights.columns.values().chain(weights.rows.values()).sum();
    let diagonal: i64 = weights.sums.values().chain(weights.differences.values()).sum();
    format!(
        "The empty columns and rows need more diagonals than are left, even for fractions of queens. Give each line \
         the weight below, or else 0. On every open square, the column and row weigh no more than the two diagonals. \
         A solution would use columns and rows that weigh {straight} in all, but all the diagonals weigh only {diagonal}.{}{}{}{}",
        named("Columns", &weights.columns),
        named("Rows", &weights.rows),
        named("Diagonals by column + row", &weights.sums),
        named("Diagonals by column - row", &weights.differences),
    )
}

/// `given` is the word for one of the board's queens.
pub(super) fn blame(board: &Board, core: &[Square], is_minimal: bool, given: &str) -> String {
    let givens = board.queens().len();
    let doubt = if is_minimal { "" } else { " The search for fewer stopped short." };
    match core.len() {
        0 if givens == 0 => "No queen is given, so the board itself is to blame.".into(),
        0 => format!("No {given} is to blame: the board has no solution without them either."),
        1 => format!("The {given} at {} is enough to make it unsolvable.{doubt}", core[0]),
        count if count == givens && is_minimal => {
            format!("It takes every {given} to make it unsolvable: {}.", listed(core.iter()))
        }
        count => format!(
            "{count} of the {givens} {given}s are enough to make it unsolvable: {}.{doubt}",
            listed(core.iter())
        ),
    }
}

/// Such as "column 3".
pub fn line_name(line: Line) -> String {
    match line {
        Line::Column(column) => format!("column {column}"),
        Line::Row(row) => format!("row {row}"),
    }
}

/// Such as "1, 2 and 3". A long list is cut short, and says so.
pub fn listed(items: impl ExactSizeIterator<Item = impl Display>) -> String {
    const MOST: usize = 64;
    let more = items.len().saturating_sub(MOST);
    let mut items: Vec<String> = items.take(MOST).map(|item| item.to_string()).collect();
    items.extend((more > 0).then(|| format!("{more} more")));
    match items.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// Breaks paragraphs into lines, which keep their indent. A square's two numbers stay together.
pub(super) fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for paragraph in text.lines() {
        let indent = &paragraph[..paragraph.len() - paragraph.trim_start().len()];
        let (mut line, mut in_square) = (indent.to_owned(), false);
        let words = paragraph.trim_start().split(|character| {
            in_square = character == '(' || (in_square && character != ')');
            character == ' ' && !in_square
        });
        for word in words {
            if line.len() + word.len() >= width {
                lines.push(std::mem::replace(&mut line, indent.to_owned()));
            }
            line.extend([if line.len() == indent.len() { "" } else { " " }, word]);
        }
        lines.push(line);
    }
    lines
}

/// The text with a capital first letter.
pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}
