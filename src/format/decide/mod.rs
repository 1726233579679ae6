//! The one place that decides what format an input or an answer is in, and what kind of line a line is.

pub(super) mod answers;
pub(super) mod boards;

use super::fields::{Word, fields, has_two_numbers};
use super::flaw::count;
use super::options::Options;
use super::parse::marks::{GridLine, Look, look};
use super::parse::{fen, lines};

/// Whether a line with content is words rather than a board, even a mistyped one.
pub(super) fn is_heading(line: &[u8], options: &Options) -> bool {
    !fields(line).next().is_some_and(|first| first.begins_as_a_number()) && is_no_board(line, options)
}

fn is_no_board(line: &[u8], options: &Options) -> bool {
    !has_two_numbers(line) && !lines::is_sizeless(line, options) && Word::on(line, "").is_none()
}

/// Whether a line is words, where the boards are in another format than `lines`.
pub(super) fn is_title(line: &[u8], options: &Options) -> bool {
    let is_word = |text: &[u8]| {
        let letters = String::from_utf8_lossy(text).chars().filter(|c| c.is_alphabetic()).count();
        letters > 0 && !matches!(text, b"None" | b"null" | b"nan" | b"NaN" | b"NA") && !text.starts_with(b"#")
    };
    fields(line).any(|field| is_word(field.text))
        && is_no_board(line, options)
        && !opens_object(line)
        && !fen::recognises(line)
        && matches!(GridLine::read(line, options), GridLine::Row(row) if row.is_prose)
}

pub(super) fn opens_object(line: &[u8]) -> bool {
    fields(line).next().is_some_and(|first| first.text.starts_with(b"{"))
}

/// How many more lists a line opens than it closes.
pub(super) fn lists_opened(line: &[u8]) -> isize {
    count(b'[', line) as isize - count(b']', line) as isize
}

/// How many lists a line opens before its first field.
fn leading_brackets(line: &[u8]) -> usize {
    count(b'[', &line[..fields(line).next().map_or(0, |first| first.offset)])
}

/// Whether a line starts a grid that is a list of rows, after earlier lines have left this many lists open.
fn starts_list_of_rows(line: &[u8], open: usize, options: &Options) -> bool {
    let depth = open + leading_brackets(line);
    let Some(first) = fields(line).next().filter(|_| depth > 0) else {
        return false;
    };
    let is_string = matches!(line[..first.offset], [.., b'"' | b'\'']);
    let mut rows =
        line[first.offset..].split(|byte| if is_string { b"\"'".contains(byte) } else { *byte == b']' });
    let first_row = rows.next().unwrap_or_default();
    let is_board = || lines::is_board(line, options);
    match look(first_row, options) {
        _ if is_string && first_row.starts_with(b"\\u") => true,
        Look::Row { is_labelled: true, .. } | Look::Other | Look::Rule | Look::Labels => false,
        Look::Row { is_numbers: false, width, .. } => {
            depth > 1 || is_string && (width > 1 || fields(line).nth(1).is_none())
        }
        Look::Row { width: 1, .. } => depth > 1 && (!line.contains(&b']') || !is_board()),
        Look::Row { .. } => (depth > 1 || is_string) && (!is_board() || first_row.starts_with(b"0")),
    }
}

/// Whether a text starts with two numbers in brackets, as a list of pairs does.
pub(super) fn starts_with_pair(text: &[u8]) -> bool {
    let first = text.iter().position(|byte| b"])".contains(byte)).map_or(&[][..], |end| &text[..end]);
    fields(first).count() == 2 && fields(first).all(|field| field.integer().is_some())
}
