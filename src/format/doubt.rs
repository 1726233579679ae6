//! What the writer of an input may have meant instead, and the option that would say so.

use super::dialect::Dialect;
use super::fields::{fields, has_two_numbers};
use super::grid::{self, Look};
use super::options::{Advice, OptionNames};
use super::{fen, rows};
use crate::board::Origin;

/// Something was read in one way, and may have been meant in another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    RowList,
    RowsFromZero,
    /// `check` or `show` took the numbers to start from 0.
    TakenFromZero,
    EmptyCells,
    BinaryRow,
    Stars,
    Crosses,
    IgnoredColumns(String),
    Header,
    Total,
    SizeAndCount,
    /// The first line is this number alone. It is a doubt only if so many records follow.
    Count(u64),
    Headings,
}

impl Doubt {
    pub fn note(&self, names: OptionNames) -> String {
        let option = |option, value| names.with_value(option, value);
        match self {
            Self::RowList => {
                format!("this is read as a size and its queens; a list of rows needs {}", option("format", "rows"))
            }
            Self::RowsFromZero => {
                format!("0 is read as an empty column; if it is a row, use {}", names.switch("zero_based"))
            }
            Self::TakenFromZero => {
                format!("these are read as lists of rows from 0, as with {}", names.rows_from_zero())
            }
            Self::EmptyCells => {
                "empty cells at the end of a list are no columns; an empty column is written `.`".into()
            }
            Self::Header => "this is read as a size, then column before row; a header is followed if its names are `n`, `col` and `row`".into(),
            Self::Total => "this row is read as a board; if it adds up the others, remove it".into(),
            Self::BinaryRow => format!("this is read as a size; a row of 0 and 1 needs {}", option("format", "grid")),
            Self::Stars => format!(
                "`*` is read as a queen, and these attack each other; if they are holes, use {}",
                option("blocked", "'*'")
            ),
            Self::Crosses => format!("`x` is read as a blocked square; if it is a queen, use {}", option("queen", "xX")),
            Self::IgnoredColumns(names) => format!("the table's other columns are ignored: {names}"),
            Self::SizeAndCount => {
                "if this line counts the queens below it, leave that out and put the board on one line".into()
            }
            Self::Count(_) => "this line is read as an empty board; if it counts the rest, remove it".into(),
            Self::Headings => "the lines above this one are skipped as headings".into(),
        }
    }
}

/// The doubt about the first line of an input that is read as `lines`.
pub(super) fn about_first_line(line: &[u8], is_valid: bool) -> Option<Doubt> {
    let numbers: Option<Vec<i64>> = fields(line).take(3).map(|field| field.integer()).collect();
    match numbers?[..] {
        _ if is_valid && rows::permutation(line).is_some() => Some(Doubt::RowList),
        [count] if count > 0 => Some(Doubt::Count(count as u64)),
        [size, count] if (1..=size).contains(&count) => Some(Doubt::SizeAndCount),
        _ => None,
    }
}

/// The doubt about a heading or a comment above `lines`, if it seems to name other columns than those have.
pub(super) fn about_heading(line: &[u8]) -> Option<Doubt> {
    let text = String::from_utf8_lossy(&line[..line.len().min(1000)]).to_lowercase();
    let words: Vec<&str> =
        text.split(|character: char| !character.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let [column, row] = [["col", "file"], ["row", "rank"]]
        .map(|names| words.iter().position(|word| names.iter().any(|name| word.starts_with(name))));
    let is_other_data = column.is_none()
        && words.len() > 2
        && words.iter().take(2).any(|word| matches!(*word, "n" | "size"))
        && text.contains([',', ';', '\t']);
    (is_other_data || row.zip(column).is_some_and(|(row, column)| row < column)).then_some(Doubt::Header)
}

/// The doubt about any valid line of `lines`. No size is written `0010`.
pub(super) fn about_line(line: &[u8]) -> Option<Doubt> {
    let text = line.trim_ascii();
    let doubt =
        if text.iter().all(|digit| b"01".contains(digit)) { Doubt::BinaryRow } else { Doubt::RowList };
    (text.len() > 3 - usize::from(doubt == Doubt::BinaryRow)
        && text[0] == b'0'
        && text.iter().all(u8::is_ascii_digit))
    .then_some(doubt)
}

/// What to add to the refusal of a line of `lines`.
pub(super) fn likely_cause(line: &[u8], dialect: &Dialect) -> Option<Advice> {
    let first = fields(line).next().map_or(&[][..], |field| field.text);
    let has_zero =
        || dialect.origin == Origin::One && fields(line).skip(1).any(|field| field.integer() == Some(0));
    let is_a_row = || match grid::look(line, dialect) {
        Look::Row { is_numbers: true, is_labelled: false, width } => {
            width > 3 && (line.starts_with(b"0") || fields(line).count() == width as usize)
        }
        look => matches!(look, Look::Row { width: 2.., is_labelled: false, .. }) && !has_two_numbers(line),
    };
    Some(match rows::permutation(line) {
        Some(origin) if origin == dialect.origin => Advice::Rows,
        Some(Origin::Zero) => Advice::RowsFromZero,
        Some(Origin::One) => Advice::RowsFromOne,
        None if first.starts_with(b"{") => Advice::Json,
        None if fen::recognises(line) => Advice::Fen,
        None if is_a_row() => Advice::Grid,
        None if rows::is_partial(line) => Advice::RowsOrFromZero,
        None if has_zero() => Advice::FromZero,
        None => return None,
    })
}
