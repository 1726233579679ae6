//! The one place that says what else the writer of an input may have meant, and which option would read it so.

use super::decide::boards::is_flat_list;
use super::fields::{after_first_field, fields, has_two_numbers};
use super::flaw::{Flaw, Symptom, printable};
use super::options::Options;
use super::parse::header::{Header, names_row_first};
use super::parse::marks::{self, Look};
use super::parse::table::TableRow;
use super::parse::{Syntax, brackets, fen, lines, rows};
use crate::board::{Board, Origin};

/// The note on a first line that is one number, if that is also the number of records after it.
pub(crate) const COUNT_LINE: &str = "this line is read as an empty board; if it counts the rest, remove it";
pub(super) const HEADINGS: &str = "the lines above this one are skipped as headings";
pub(super) const ONE_ITEM: &str =
    "each line of this list is read as a board; if it is one board, put it on one line";
pub(super) const SAME_ID: &str =
    "this row has the id of the last, but is read as a board of its own; a board needs one row";
pub(super) const NO_ID: &str =
    "the answers have an `id` and this board has none, so they are matched by position";
pub(super) const OTHER_IDS: &str = "answers are matched by `id`, or else by position, and not by these keys";
pub(super) const HEADER: &str = "this is read as a size, then column before row; a header is followed if its names are `n`, `col` and `row`";

fn row_list(options: &Options) -> String {
    format!("a list of rows needs {}", options.option("format", "rows"))
}

fn from_zero(options: &Options) -> String {
    options.option("zero_based", "")
}

/// What to add to the refusal of a piece.
pub(super) fn advice(flaw: &Flaw, syntax: Option<Syntax>, text: &[u8], options: &Options) -> Option<String> {
    let of_line = (syntax == Some(Syntax::Lines) && !flaw.is_unread()).then(|| advice_on_line(text, options));
    of_line.flatten().or_else(|| {
        Some(match flaw.symptom? {
            Symptom::Unread => return None,
            Symptom::Zero => format!("numbers from 0 need {}", from_zero(options)),
            Symptom::UnknownMark => {
                format!(
                    "other marks need {} or {}",
                    options.option("queen", ""),
                    options.option("blocked", "")
                )
            }
            Symptom::OneRow => row_list(options),
            Symptom::OtherKey => format!("{} skips it", options.option("other_keys", "ignore")),
            Symptom::Hash => format!("as a mark it needs {}", options.option("blocked", "'#'")),
        })
    })
}

fn advice_on_line(line: &[u8], options: &Options) -> Option<String> {
    let (format, rows) = (|name| options.option("format", name), options.option("format", "rows"));
    let is_a_row = || match marks::look(line, options) {
        Look::Row { is_numbers: true, is_labelled: false, width } => {
            width > 3 && (line.starts_with(b"0") || fields(line).count() == width as usize)
        }
        look => matches!(look, Look::Row { width: 2.., is_labelled: false, .. }) && !has_two_numbers(line),
    };
    Some(match rows::permutation(line) {
        Some(origin) if origin == options.origin => row_list(options),
        Some(Origin::Zero) => format!("a list of rows from 0 needs {rows} and {}", from_zero(options)),
        Some(Origin::One) => format!("a list of rows from 1 needs {rows}, without {}", from_zero(options)),
        None if super::decide::opens_object(line) => {
            format!("JSON needs {}, and no other format beside it", format("json"))
        }
        None if fen::recognises(line) => {
            format!("FEN needs {}, and no other format beside it", format("fen"))
        }
        None if is_a_row() => format!("a grid after a number needs {}", format("grid")),
        None if rows::is_partial(line) => {
            format!("{}, and numbers from 0 {}", row_list(options), from_zero(options))
        }
        None if line.strip_prefix(b"0 ").is_some_and(|rest| lines::is_board(rest, options)) => {
            "if the first column is an index, as pandas prints one, leave it out".into()
        }
        None => return None,
    })
}

/// The note on any line that was read in this syntax, in a file whose usual one may be another.
#[inline]
pub(super) fn about_line(syntax: Syntax, usual: Syntax, line: &[u8], options: &Options) -> Option<String> {
    let text = line.trim_ascii();
    match syntax {
        Syntax::Lines
            if matches!(line, [b',' | b';' | b'\t', ..])
                && fields(line).map(|field| field.integer()).eq([Some(1)]) =>
        {
            Some("this is read as a board of size 1; in a grid, each empty cell needs a mark".into())
        }
        // No size is written `0010`.
        Syntax::Lines
            if matches!(text, [b'0', _, _, ..]) && text.iter().all(|digit| b"01".contains(digit)) =>
        {
            Some(format!(
                "this is read as a size; a row of 0 and 1 needs {}",
                options.option("format", "grid")
            ))
        }
        Syntax::Lines if text.len() > 3 && text.iter().all(u8::is_ascii_digit) => {
            let may_be_rows = options.takes_answers()
                && text.iter().all(|&digit| (1..=text.len()).contains(&usize::from(digit - b'0')));
            (text[0] == b'0' || may_be_rows)
                .then(|| format!("this is read as the size of an empty board; {}", row_list(options)))
        }
        Syntax::Lines if brackets::grouping(text) == brackets::Grouping::MayBeRows => Some(
            "the numbers in brackets are read two by two, as a column and a row, and not as a list of rows"
                .into(),
        ),
        Syntax::Rows(_) if matches!(text, [.., b'0'..=b'9' | b',' | b';', b',' | b';']) => {
            Some("empty cells at the end of a list are no columns; an empty column is written `.`".into())
        }
        Syntax::Rows(Origin::Zero) if usual != syntax && options.origin == Origin::One => {
            Some(taken_from_zero(options))
        }
        Syntax::Rows(Origin::One)
            if line.contains(&b'0') && rows::permutation(line) == Some(Origin::Zero) =>
        {
            Some(format!("0 is read as an empty column; if it is a row, use {}", from_zero(options)))
        }
        Syntax::Rows(_)
            if usual == Syntax::Lines && lines::is_board(line, options) && text.contains(&b',') =>
        {
            Some(format!(
                "this is read as a list of rows; a size and its queens need {}",
                options.option("format", "lines")
            ))
        }
        _ => None,
    }
}

fn taken_from_zero(options: &Options) -> String {
    let rows = options.option("format", "rows");
    format!("these are read as lists of rows from 0, as with {rows} and {}", from_zero(options))
}

/// The note on the line that decided the format.
pub(super) fn about_first_line(syntax: Syntax, line: &[u8], options: &Options) -> Option<String> {
    let numbers: Option<Vec<i64>> = fields(line).take(3).map(|field| field.integer()).collect();
    match (syntax, numbers.as_deref()) {
        (Syntax::Rows(origin), _) if origin != options.origin => Some(taken_from_zero(options)),
        (Syntax::Lines, _) if rows::permutation(line).is_some() && lines::is_board(line, options) => {
            Some(format!("this is read as a size and its queens; {}", row_list(options)))
        }
        (Syntax::Lines, Some(&[size @ 6..=1000, _, _])) if is_a_size_and_rows(line, size) => {
            Some(format!("this is read as a size and its queens; {}, and no size", row_list(options)))
        }
        (Syntax::Answers | Syntax::Pairs, _) if is_flat_list(line) => {
            Some(format!("this is read two by two, as a column and a row; {}", row_list(options)))
        }
        (Syntax::Lines, Some(&[size, count])) if (1..=size).contains(&count) => Some(
            "if this line counts the queens below it, leave that out and put the board on one line".into(),
        ),
        _ => None,
    }
}

fn is_a_size_and_rows(line: &[u8], size: i64) -> bool {
    let rows = after_first_field(line);
    fields(rows).count() == size as usize && rows::permutation(rows).is_some()
}

/// Whether a heading or a comment above `lines` seems to name other columns than those have.
pub(super) fn names_other_columns(line: &[u8]) -> bool {
    let text = String::from_utf8_lossy(&line[..line.len().min(1000)]).to_lowercase();
    let words: Vec<&str> = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let starts_with_size = words.len() > 2 && words.iter().take(2).any(|word| matches!(*word, "n" | "size"));
    let names_a_column = words.iter().any(|word| word.starts_with("col") || word.starts_with("file"));
    let ends_with_row = words.last().is_some_and(|last| last.starts_with("row") || last.starts_with("rank"));
    // A printed table lines its columns up with several spaces.
    let is_aligned = !text.contains('#') && text.trim().contains("  ");
    let is_other_data = starts_with_size
        && (!names_a_column && text.contains([',', ';', '\t']) || is_aligned && !ends_with_row);
    is_other_data || names_row_first(&text)
}

/// The note on a table's row.
pub(super) fn about_row(row: &TableRow) -> Option<String> {
    if matches!(row.cells.as_slice(), [b'#', b'a'..=b'z' | b'A'..=b'Z' | b' ', ..]) {
        return Some("this row is read as a board, since `#` starts no comment in a table".into());
    }
    let is_total =
        |cell: &[u8]| [&b"total"[..], b"sum"].iter().any(|word| cell.trim_ascii().eq_ignore_ascii_case(word));
    let has_letter = row.cells.as_slice().iter().any(|byte| matches!(byte | 32, b't' | b's'));
    (has_letter && row.cells.iter().any(is_total))
        .then(|| "this row is read as a board; if it adds up the others, remove it".into())
}

/// The note on the first board below a header.
pub(super) fn about_header(header: &Header) -> Option<String> {
    header
        .ignored
        .as_ref()
        .map(|names| printable(format_args!("the table's other columns are ignored: {names}")))
}

pub(super) fn about_grid(
    board: &Board,
    has_stars: bool,
    has_two_empties: bool,
    options: &Options,
) -> Option<String> {
    let size = board.size() as usize;
    let has_a_cross_in_each_row = || {
        let mut rows: Vec<u32> = board.blocked().take(size + 1).map(|square| square.row).collect();
        rows.sort_unstable();
        size > 1 && rows.into_iter().eq(1..=size as u32)
    };
    if !options.has_usual_marks() {
        None
    } else if board.givens().is_empty() && has_a_cross_in_each_row() {
        Some(format!(
            "`x` is read as a blocked square; if it is a queen, use {}",
            options.option("queen", "xX")
        ))
    } else if board.givens().is_empty() && has_two_empties {
        Some(format!(
            "two marks are read as empty squares; if one is a queen, use {}",
            options.option("queen", "")
        ))
    } else {
        let blocked = options.option("blocked", "'*'");
        (has_stars && !options.takes_answers() && board.check().is_err()).then(|| {
            format!("`*` is read as a queen, and these attack each other; if they are holes, use {blocked}")
        })
    }
}

/// The note on answers in JSON whose key was not named.
pub(super) fn about_answer_keys(used: &str, others: &str, options: &Options) -> String {
    let option = options.option("answer_key", "");
    printable(format_args!(
        "the answer is taken from `{used}`, unless {option} names another key; these are ignored: {others}"
    ))
}

/// What lenient reading would change about which line answers which board. `answer` is `None` if it is missing.
pub(super) fn about_strict_answer(
    answer: Option<&[u8]>,
    has_gaps: bool,
    options: &Options,
) -> Option<String> {
    let lenient = options.option("lenient", "");
    match answer {
        None => {
            has_gaps.then(|| format!("empty lines are skipped, and {lenient} takes each as a missing answer"))
        }
        Some(line) => (super::decide::answers::look(line, false, options) != Look::Other)
            .then(|| format!("grids need {lenient}")),
    }
}
