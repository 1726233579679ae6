//! What the brackets of a line say about its numbers. They are otherwise only padding.

use crate::format::fields::{closing, fields};

/// Such as `[[8, 1, 1], [4, 1, 2]]`, whose numbers must not run together. A list of pairs is no such thing.
pub(in crate::format) fn is_several_lists(line: &[u8]) -> bool {
    let opened = line
        .trim_ascii_start()
        .strip_prefix(b"[")
        .and_then(|rest| rest.trim_ascii_start().strip_prefix(b"["));
    let lists = opened.and_then(|rest| Some(rest.split_at(closing(rest, *b"[]")?)));
    lists.is_some_and(|(first, others)| fields(first).nth(2).is_some() && fields(others).next().is_some())
}

/// How the brackets of a line agree with reading it as a size and then pairs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::format) enum Grouping {
    Fits,
    /// As in `8 [1, 2, 3] [1, 5, 8]`, or a list of boards.
    SplitsAPair,
    /// As in `4 [2, 4, 1, 3]`, or a list of columns and one of rows.
    MayBeRows,
}

#[inline]
pub(in crate::format) fn grouping(line: &[u8]) -> Grouping {
    if line.iter().any(|byte| matches!(byte, b'[' | b'(')) { of_bracketed(line) } else { Grouping::Fits }
}

fn of_bracketed(line: &[u8]) -> Grouping {
    // A group is the numbers between one bracket and the next.
    let (mut numbers, mut groups, mut first_lengths) = (0usize, 0, [0; 3]);
    let (mut is_in_number, mut is_in_group, mut splits_a_pair) = (false, false, false);
    for &byte in line {
        match byte {
            b'0'..=b'9' if !is_in_number => {
                splits_a_pair |= !is_in_group && numbers > 0 && numbers.is_multiple_of(2);
                (numbers, groups, is_in_group) = (numbers + 1, groups + usize::from(!is_in_group), true);
                first_lengths.get_mut(groups - 1).into_iter().for_each(|len| *len += 1);
            }
            b'[' | b']' | b'(' | b')' => is_in_group = false,
            // MATLAB ends each row of a matrix with a semicolon.
            b';' if line[0] == b'[' => is_in_group = false,
            b'#' => break,
            b'a'..=b'z' | b'A'..=b'Z' => return Grouping::Fits,
            _ => {}
        }
        is_in_number = matches!(byte, b'0'..=b'9' | b'.');
    }
    let size = || fields(line).next().and_then(|size| size.integer());
    match (groups, first_lengths) {
        // `8 [1][2]` has brackets around each number.
        _ if splits_a_pair && numbers % 2 == 1 && numbers > groups => Grouping::SplitsAPair,
        (2, [1, rows, _]) if rows > 2 && size() == Some(rows) => Grouping::MayBeRows,
        (3, [1, columns, rows]) if rows > 2 && columns == rows => Grouping::MayBeRows,
        _ => Grouping::Fits,
    }
}
