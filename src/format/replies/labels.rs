//! Reads the words around an answer: its label, and any remark.

use super::markup::{fenced_blocks, has_pairs};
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
    const FILLERS: &str =
        "so therefore thus hence that there is are has exist exists valid possible the this board puzzle";
    let is_filler = |word: &&str| word.is_empty() || FILLERS.split(' ').any(|filler| filler == *word);
    let lower = if text.len() <= LONGEST_DENIAL { text.to_ascii_lowercase() } else { String::new() };
    let words: Vec<&str> = lower.split([' ', '.', '!', '*', '\n']).filter(|word| !is_filler(word)).collect();
    matches!(words[..], ["no", "solution" | "solutions"] | ["unsolvable"])
}

/// The word that a label is made of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Noun {
    /// `answer`, or `solution` after such a word as `final`.
    Answer,
    /// Any `solution`. That also heads a reply's reasoning, so an answer must follow it at once.
    Solution,
}

/// What follows a noun, if that is a label: `Final answer:`, `Answer:` at the start of a sentence, a heading, or `the
/// answer is` before an answer.
fn after_label<'l>(before: &str, after: &'l str) -> Option<&'l str> {
    let without = |text: &'l str, phrases: &[&str]| {
        let text = text.trim_start_matches(MARKUP);
        phrases.iter().find_map(|phrase| text.strip_prefix(phrase))
    };
    let mut after = without(after, &["to the puzzle", "to this puzzle", ""])?.trim_start_matches(MARKUP);
    if let Some(len) =
        after.strip_prefix('(').and_then(|remark| remark.bytes().take(60).position(|byte| byte == b')'))
    {
        after = after[len + 2..].trim_start_matches(MARKUP);
    }
    let starts_sentence =
        before.trim_end_matches(MARKUP).chars().next_back().is_none_or(|last| "\n.!#>-".contains(last));
    match without(after, &["is", "should be", "must be"]) {
        _ if before.ends_with("wrong ") || before.ends_with("incorrect ") => None,
        Some(rest) => {
            let rest = without(rest, &["actually", "therefore", "indeed", "thus", "then"]).unwrap_or(rest);
            rest.strip_prefix(':').or(Some(rest).filter(|rest| starts_as_an_answer(rest)))
        }
        None if starts_sentence || is_last_word(before) => {
            after.strip_prefix(':').or(Some(after).filter(|after| after.starts_with('\n')))
        }
        None => None,
    }
}

/// Whether a text ends in a word that makes the answer after it the one that counts.
fn is_last_word(before: &str) -> bool {
    ["final ", "correct ", "corrected ", "revised ", "updated ", "my "]
        .iter()
        .any(|word| before.ends_with(word))
}

/// What the last label marks. A label that says that pairs have their row first is kept.
pub(super) fn labelled(text: &str, noun: Noun) -> Option<String> {
    // Lower-case ASCII keeps every offset.
    let lower = text.to_ascii_lowercase();
    let last = |word: &str, counts: &dyn Fn(&str, &str) -> bool| {
        lower.rmatch_indices(word).find_map(|(at, _)| {
            let rest = after_label(&lower[..at], &lower[at + word.len()..])
                .filter(|rest| counts(&lower[..at], rest))?;
            Some((at, text.len() - rest.len()))
        })
    };
    let is_an_answer = |rest: &str| {
        let rest = rest.trim_start_matches(['*', ' ', '\n']);
        starts_as_an_answer(rest) && !is_item(rest)
    };
    let (label, start) = match noun {
        Noun::Answer => {
            let label = last("answer", &|_, _| true);
            // `The solution is` may correct an answer with a label.
            let corrects =
                |before: &str, rest: &str| label.is_some() && before.ends_with("the ") && is_an_answer(rest);
            label.max(last("solution", &|before, rest| {
                is_last_word(before) && !before.ends_with("my ") || corrects(before, rest)
            }))
        }
        Noun::Solution => last("solution", &|before, rest| !before.ends_with("no ") && is_an_answer(rest)),
    }?;
    let found = first_block(&text[start..])?;
    let line =
        lower[lower[..label].rfind('\n').map_or(0, |end| end + 1)..].split('\n').next()?.replace(' ', "");
    let is_row_first = line.contains("(row,col") && !line.contains("(col") && has_pairs(found);
    Some(if is_row_first { format!("(row, column) {found}") } else { found.into() })
}

/// Whether a line starts with a bullet or a number, as an item of a list does.
fn is_item(line: &str) -> bool {
    let rest = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
    [". ", "- ", "* "].iter().any(|mark| rest.starts_with(mark))
}

/// The answer that a text starts with: the rest of its line, or else the next block.
fn first_block(text: &str) -> Option<&str> {
    let (mut block, mut is_below) =
        (text.strip_prefix("**").or(text.strip_prefix("__")).unwrap_or(text), false);
    while let Some((line, below)) = block.split_once('\n')
        && (line.trim().is_empty() || line.trim_end_matches(MARKUP).ends_with(':'))
    {
        (block, is_below) = (below, true);
    }
    let first = block.split('\n').next().unwrap_or_default();
    if is_fence(first.as_bytes()) {
        return str::from_utf8(fenced_blocks(block.as_bytes()).next()?).ok();
    } else if let Some(denial) =
        first.split_inclusive('.').next().filter(|sentence| denies_a_solution(sentence))
    {
        return Some(denial);
    }
    // A grid, an open list or a formula goes on below its first line.
    let is_open = first.matches(['[', '(']).count() > first.matches([']', ')']).count();
    let goes_on = is_below || is_open || !first.contains(|c: char| c.is_numeric() || c == 'o');
    let paragraph = if goes_on { paragraph(block) } else { first };
    let is_one_line = paragraph.len() == first.len() && !first.trim_start().starts_with('{');
    Some(if is_one_line { without_remark(first) } else { paragraph })
}

/// The lines of a text up to an empty one, or up to a remark.
fn paragraph(text: &str) -> &str {
    let mut lines = text.split('\n');
    let first = lines.next().unwrap_or_default();
    // Markdown may have an empty line after each item of a list.
    let is_loose_list = is_item(first) && text[first.len()..].starts_with("\n\n");
    let (mut kept, mut seen, mut is_after_gap) = (first.len(), first.len(), false);
    for line in lines {
        seen += 1 + line.len();
        let is_next_item = is_loose_list && is_item(line) && line.contains(char::is_numeric);
        if line.is_empty() {
            is_after_gap = true;
        } else if is_after_gap && !is_next_item || is_prose(line) && !is_item(line) && is_remark(line) {
            break;
        } else {
            (kept, is_after_gap) = (seen, false);
        }
    }
    &text[..kept]
}

/// Whether a line has more than three words, and is neither LaTeX nor JSON.
fn is_prose(line: &str) -> bool {
    let words = line.split(' ').filter(|word| word.is_ascii() && first_word(word).is_some());
    words.count() > 3 && !line.contains(['\\', '"'])
}

/// The offset of the first two letters in a row.
fn first_word(text: &str) -> Option<usize> {
    text.as_bytes()
        .windows(2)
        .position(|pair| pair.iter().all(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii()))
}

/// Drops words in brackets at the end of a line, and words after a list.
fn without_remark(line: &str) -> &str {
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
    const HEDGES: [&str; 12] = [
        "wrong",
        "incorrect",
        "invalid",
        "fails",
        "not valid",
        "not a valid",
        "not correct",
        "not work",
        "n't work",
        "unsolvable",
        "no solution",
        "no valid",
    ];
    let lower = text.to_ascii_lowercase();
    !HEDGES.iter().any(|hedge| lower.contains(hedge))
        && !lower.trim_start_matches(|c: char| !c.is_alphabetic()).starts_with("or ")
        && !has_two_numbers(text.as_bytes())
        && !text.as_bytes().windows(3).any(|digits| digits.iter().all(u8::is_ascii_digit))
}
