//! Reads the words around an answer: its label, and any remark.

use super::markup::fenced_blocks;
use crate::format::fields::{has_two_numbers, is_fence};

const MARKUP: [char; 3] = ['*', '_', ' '];
const LONGEST_DENIAL: usize = 80;

/// Whether a text starts as an answer does, and not as the rest of a sentence.
pub(super) fn starts_as_an_answer(text: &str) -> bool {
    let text = text.trim_start_matches(MARKUP);
    // Such as `1-indexed` or `4 queens`.
    let after_number = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_quantity = (1..=2).contains(&(text.len() - after_number.len()))
        && after_number.strip_prefix([' ', '-']).is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    let start = text.get(..LONGEST_DENIAL).unwrap_or(text);
    text.starts_with(|first: char| first.is_ascii_digit() || "[($`\\\n".contains(first)) && !is_quantity
        || text.get(..11).is_some_and(|start| start.eq_ignore_ascii_case("no solution"))
        || start.split(['.', '\n']).next().is_some_and(denies_a_solution)
}

/// Whether a text only says that there is no solution, in such words as `No valid solution exists`.
pub(super) fn denies_a_solution(text: &str) -> bool {
    const FILLERS: [&str; 13] = [
        "", "that", "there", "is", "are", "exist", "exists", "valid", "possible", "the", "this", "board",
        "puzzle",
    ];
    let lower = (text.len() <= LONGEST_DENIAL).then(|| text.to_ascii_lowercase()).unwrap_or_default();
    let words: Vec<&str> =
        lower.split([' ', '.', '!', '*', '\n']).filter(|word| !FILLERS.contains(word)).collect();
    matches!(words[..], ["no", "solution" | "solutions"] | ["has", "no", "solution"] | ["unsolvable"])
}

/// What follows the word `answer`, if that is a label: `Final answer:`, `Answer:` at the start of a sentence, a heading,
/// or `the answer is` before an answer.
fn after_label<'l>(before: &str, after: &'l str) -> Option<&'l str> {
    let mut after = after.trim_start_matches(MARKUP);
    if let Some(len) =
        after.strip_prefix('(').and_then(|remark| remark.bytes().take(60).position(|byte| byte == b')'))
    {
        after = after[len + 2..].trim_start_matches(MARKUP);
    }
    let starts_sentence =
        before.trim_end_matches(MARKUP).chars().next_back().is_none_or(|last| "\n.!#>-".contains(last));
    let follows = |words: &[&str]| words.iter().any(|word| before.ends_with(word));
    let is_label =
        starts_sentence || follows(&["final ", "correct ", "corrected ", "revised ", "updated ", "my "]);
    match ["is", "should be", "must be"].iter().find_map(|verb| after.strip_prefix(verb)) {
        Some(rest) => rest.strip_prefix(':').or(Some(rest).filter(|rest| starts_as_an_answer(rest))),
        None => after
            .strip_prefix(':')
            .or(Some(after).filter(|after| after.starts_with('\n')))
            .filter(|_| is_label),
    }
    .filter(|_| !follows(&["wrong ", "incorrect "]))
}

/// What follows the last label: the rest of its line, or else the next block.
pub(super) fn labelled<'t>(text: &'t str, lower: &str) -> Option<&'t str> {
    let rest = lower
        .rmatch_indices("answer")
        .find_map(|(at, word)| after_label(&lower[..at], &lower[at + word.len()..]))?;
    let rest = &text[text.len() - rest.len()..];
    let rest = rest.strip_prefix("**").or(rest.strip_prefix("__")).unwrap_or(rest);
    let (line, below) = rest.split_once('\n').unwrap_or((rest, ""));
    let is_below = line.trim().is_empty() || line.trim_end().ends_with(':');
    let block = if is_below { below.trim_start_matches('\n') } else { rest };
    let first = block.lines().next().unwrap_or_default();
    if is_fence(first.as_bytes()) {
        return str::from_utf8(fenced_blocks(block.as_bytes()).next()?).ok();
    }
    // A grid, an open list or a formula goes on to the end of its paragraph.
    let is_open = first.matches(['[', '(']).count() > first.matches([']', ')']).count();
    if is_below || is_open || !first.contains(|c: char| c.is_numeric() || c == 'o') {
        return block.split("\n\n").next();
    }
    Some(without_remark(first))
}

/// Drops words in brackets at the end of a line, and words after a list.
fn without_remark(line: &str) -> &str {
    let first_word = |text: &str| {
        text.as_bytes()
            .windows(2)
            .position(|pair| pair.iter().all(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii()))
    };
    let in_brackets =
        line.rfind(" (").filter(|&at| first_word(&line[at..]).is_some() && is_remark(&line[at..]));
    let line = &line[..in_brackets.unwrap_or(line.len())];
    let Some(closer) = line.find([']', ')']) else {
        return line;
    };
    let word = first_word(&line[closer..]).map(|at| closer + at);
    let end = line[..word.unwrap_or(line.len())].rfind([']', ')']).unwrap_or(closer);
    let remark = line[end..].trim_start_matches([']', ')', '$', '`', '*']);
    let is_dropped = is_remark(remark) && (word.is_some() || !remark.contains(char::is_numeric));
    if is_dropped { &line[..line.len() - remark.len()] } else { line }
}

/// Whether some words neither offer another answer nor take the last one back.
fn is_remark(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    let is_hedge = |word: &str| matches!(word, "or" | "wrong" | "incorrect" | "invalid" | "unsolvable");
    !lower.split(|c: char| !c.is_alphabetic()).any(is_hedge)
        && !["no solution", "no valid"].iter().any(|denial| lower.contains(denial))
        && !has_two_numbers(text.as_bytes())
        && !text.as_bytes().windows(3).any(|digits| digits.iter().all(u8::is_ascii_digit))
}
