//! Decides the form of one answer to a board, whose size tells one form from another.

use super::{lists_opened, starts_list_of_rows, starts_with_pair};
use crate::board::{Board, Origin};
use crate::format::fields::{Field, fields};
use crate::format::options::Options;
use crate::format::parse::marks::{self, Look};
use crate::format::parse::rows;
use crate::format::queue::LineQueue;

/// How many lines are looked at to tell whether a grid starts.
const LOOK_AHEAD: usize = 16;

/// What an answer on one line is.
pub(in crate::format) enum Form {
    /// Squares in algebraic notation, after this many fields that are the size.
    Algebraic(usize),
    /// A digit 0 or 1 for each square, from the top, however they are separated.
    Matrix,
    /// Each column's row. An empty column has a number below the first.
    Rows(Origin, Vec<i64>),
    Pairs(Origin, Vec<i64>),
    /// This many numbers, which are neither of those.
    Numbers(usize),
    /// None of these. It may be in a format that a board can have.
    Other,
}

pub(in crate::format) fn form(line: &[u8], board: &Board, add_givens: bool, options: &Options) -> Form {
    let n = board.size() as usize;
    let size_fields = usize::from(fields(line).next().is_some_and(|first| first.integer() == Some(n as i64)));
    let mut squares = fields(line).skip(size_fields).peekable();
    if squares.peek().is_some() && squares.all(|field| field.chess_square().is_some()) {
        return Form::Algebraic(size_fields);
    }
    let mut digits = fields(line).flat_map(|field| field.text);
    if n > 1
        && digits.try_fold(0, |count, digit| b"01".contains(digit).then_some(count + 1)) == n.checked_mul(n)
    {
        return Form::Matrix;
    }
    // An empty column is -1 here. Many more numbers than two for each queen are a grid with labels.
    let number = |field: Field| field.integer().or(rows::is_empty(field, Origin::One).then_some(-1));
    let numbers: Option<Vec<i64>> = match rows::entries(line).count() {
        count if count == n => rows::entries(line).map(number).collect(),
        _ => fields(line).take(3 * n + 1).map(|field| field.integer()).collect(),
    };
    let has_a_digit = line.iter().any(u8::is_ascii_digit);
    match numbers.filter(|numbers| has_a_digit && (1..=3 * n).contains(&numbers.len())) {
        Some(numbers) if numbers.len() == 2 * n + 1 && size_fields == 1 => {
            pairs(numbers[1..].to_vec(), n, options)
        }
        Some(numbers) if are_pairs(&numbers, line, board, add_givens) => pairs(numbers, n, options),
        Some(numbers) if numbers.len() == n => {
            Form::Rows(origin_of_rows(&numbers, board, add_givens, options), numbers)
        }
        Some(numbers) => Form::Numbers(numbers.len()),
        None => Form::Other,
    }
}

/// A right answer has a 0 only if it counts from 0, and the size only if it counts from 1.
fn origin(numbers: &[i64], n: usize, options: &Options) -> Origin {
    let ends = [(n as i64, Origin::One), (0, Origin::Zero)];
    ends.into_iter().find(|(end, _)| numbers.contains(end)).map_or(options.origin, |(_, origin)| origin)
}

fn pairs(numbers: Vec<i64>, n: usize, options: &Options) -> Form {
    Form::Pairs(origin(&numbers, n, options), numbers)
}

/// Several zeros are empty columns. So is one where a given was left out, unless that given is in the first row.
fn origin_of_rows(rows: &[i64], board: &Board, add_givens: bool, options: &Options) -> Origin {
    let is_left_out =
        board.givens().iter().any(|given| given.row > 1 && rows[given.column as usize - 1] == 0);
    let has_empty_columns = rows.iter().filter(|&&row| row == 0).count() > 1 || add_givens && is_left_out;
    if has_empty_columns && options.origin == Origin::One {
        Origin::One
    } else {
        origin(rows, rows.len(), options)
    }
}

/// Fewer pairs than the board has columns must not pass for rows, or the answer would get a false reason.
fn are_pairs(numbers: &[i64], line: &[u8], board: &Board, add_givens: bool) -> bool {
    let (count, n) = (numbers.len(), board.size() as usize);
    let columns = || numbers.iter().copied().step_by(2);
    let are_rising = || {
        !line.contains(&b'[')
            && count > 2
            && (columns().eq(1..=count as i64 / 2) || columns().eq(0..count as i64 / 2))
    };
    let are_new_queens = || add_givens && count / 2 + board.queens().len() == n;
    count.is_multiple_of(2)
        && (count == 2 * n
            || starts_with_pair(line) && (count, n) != (2, 2)
            || (count != n || rows::permutation(line).is_none()) && (are_rising() || are_new_queens()))
}

/// What a line would be in a grid, unless it is more likely an answer by itself.
pub(in crate::format) fn look(line: &[u8], is_below_labels: bool, options: &Options) -> Look {
    let look = marks::look(line, options);
    let is_grid = match look {
        Look::Labels => !line.first().is_some_and(|first| first.is_ascii_digit() || b"[(".contains(first)),
        Look::Row { .. } if lists_opened(line) == 0 && starts_list_of_rows(line, 0, options) => false,
        Look::Row { is_numbers: true, is_labelled, width } => is_below_labels || !is_labelled && width > 2,
        _ => true,
    };
    if is_grid && options.word(line).is_none() { look } else { Look::Other }
}

/// Whether the answer that starts after this many lines is a grid. A line such as `...` or `0 0 0 0` may also be an
/// answer by itself, and so may each of several alike.
pub(in crate::format) fn starts_grid(
    queue: &mut LineQueue,
    skip: usize,
    size: Option<u32>,
    options: &Options,
) -> bool {
    let (mut first, mut alike, mut is_varied, mut has_labels) = (None, 0, false, false);
    for (seen, line) in (skip..skip + LOOK_AHEAD).map_while(|after| queue.peek(after)).enumerate() {
        let is_dashes = line.iter().all(|mark| b"-_|: ".contains(mark));
        match (look(&line, has_labels, options), &first) {
            (Look::Other, _) => break,
            (look, None) if seen > 3 && (is_dashes || !matches!(look, Look::Row { .. })) => break,
            (Look::Labels, _) => has_labels = true,
            (Look::Rule, _) => {}
            // Dashes may be a frame, but fewer of them than a row has squares stand for a missing answer.
            (Look::Row { width, .. }, None) if is_dashes && (width > 3 || Some(width) == size) => {}
            (Look::Row { width, is_numbers: false, is_labelled }, None)
                if Some(width) == size && !is_labelled || has_labels =>
            {
                return true;
            }
            (Look::Row { width, is_numbers, .. }, None) => {
                let needed = if is_numbers { (width as usize - 1).clamp(2, LOOK_AHEAD / 4) } else { 2 };
                (first, alike) = (Some((line, width, needed)), 1);
            }
            // A label may be a digit longer or shorter than the last.
            (Look::Row { width, is_labelled, .. }, Some((text, usual, needed)))
                if width == *usual || is_labelled =>
            {
                (alike, is_varied) = (alike + 1, is_varied || line[..] != text[..]);
                if is_varied && alike >= *needed {
                    return true;
                }
            }
            (Look::Row { .. }, Some(_)) if is_dashes => {}
            (Look::Row { .. }, Some(_)) => break,
        }
    }
    false
}
