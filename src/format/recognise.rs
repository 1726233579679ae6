//! The one place that tells an input's format from its start.
//!
//! A line that is a board decides at once. One that is owed no answer of its own, such as a frame or a row of
//! marks, is held until the next lines show what it belongs to.

use std::time::Duration;

use super::dialect::Dialect;
use super::doubt::{self, Doubt};
use super::fields::{Field, fields, has_two_numbers, is_empty, is_fence};
use super::grid::{self, Look};
use super::meter::Meter;
use super::options::Advice;
use super::record::{Entries, Entry, Flaw, Item};
use super::syntax::Syntax;
use super::table::TableReader;
use super::{answers, csplib, fen, lines, rows};
use crate::board::Board;

/// A title, a date and a header or two. More lines of words are more likely boards in a format that is not known.
const MOST_HEADINGS: usize = 5;
/// Labels, a frame and two rows, with the empty lines between them.
const MOST_HELD: usize = 12;

pub(super) enum Kind {
    OneALine(Syntax),
    Grid,
    Lists,
    Json,
    Csplib,
    /// The line that decided is its header.
    Table(Box<TableReader>),
}

pub(super) struct Decision {
    pub kind: Kind,
    /// The lines that were held, for that format's reader.
    pub lines: Vec<(u64, Vec<u8>)>,
    /// About the first record.
    pub doubt: Option<Doubt>,
}

#[derive(Default)]
pub(super) struct Recogniser {
    /// The user has named the format `lines`, which leaves only its headings to be found.
    is_lines: bool,
    held: Vec<(u64, Vec<u8>, Look)>,
    /// How many lists are open before the first field.
    brackets: usize,
    headings: usize,
    /// Answer words have been seen, which any format of answers may begin with.
    after_words: bool,
    /// From a line that was skipped.
    doubt: Option<Doubt>,
}

fn is_row(look: Look) -> bool {
    matches!(look, Look::Row { .. })
}

fn is_a_row_of_hashes(line: &[u8]) -> bool {
    line.contains(&b'Q')
        && line.iter().all(|mark| b"#Q. ".contains(mark))
        && line.iter().filter(|&&mark| mark != b' ').count() > 2
}

impl Recogniser {
    pub fn of_lines() -> Self {
        Self { is_lines: true, ..Self::default() }
    }

    /// Takes a line, unless it decides the format. Then it is left for that format's reader.
    pub fn push_line(
        &mut self,
        line: &[u8],
        number: u64,
        dialect: &Dialect,
        entries: &mut Entries,
    ) -> Option<Decision> {
        if self.is_lines {
            if !is_empty(line) && !lines::is_heading(line, dialect) {
                return Some(Decision {
                    kind: Kind::OneALine(Syntax::Lines),
                    lines: Vec::new(),
                    doubt: None,
                });
            }
            self.skip(line, number, dialect, entries);
            return None;
        }
        let look = self.look(line, dialect);
        let Some(first) =
            fields(line).next().filter(|_| !is_fence(line)).or(is_row(look).then(|| Field::new(0, line)))
        else {
            self.doubt = self.doubt.take().or_else(|| doubt::about_heading(line));
            if is_a_row_of_hashes(line) {
                let flaw =
                    Flaw::new(0, "a line that starts with `#` is a comment").with_advice(Advice::HashAsMark);
                entries.push_back(Entry::read(number, b"", Err(flaw)));
            }
            let count =
                |bracket| line.iter().filter(|&&byte| byte == bracket && !line.contains(&b'#')).count();
            self.brackets = (self.brackets + count(b'[')).saturating_sub(count(b']'));
            if self.held.last().is_some_and(|(_, last, _)| !is_empty(last)) {
                self.held.push((number, Vec::new(), Look::Other));
            }
            return None;
        };
        let brackets = std::mem::take(&mut self.brackets)
            + line[..first.offset].iter().filter(|&&byte| byte == b'[').count();
        let is_first = self.headings == 0 && self.held.is_empty() && !self.after_words;
        let kind =
            if let Some(word) = dialect.word(line) {
                let decision = self.finish(dialect, entries);
                if decision.is_none() {
                    self.after_words = true;
                    entries.push_back(Entry::new(number, Item::Word(word)));
                }
                return decision;
            } else if is_first && first.text.starts_with(b"$") {
                // A comment at the top of a parameter file.
                entries.push_back(Entry::new(number, Item::Heading));
                return None;
            } else if first.text == b"{" || is_first && brackets == 0 && first.text.starts_with(b"{") {
                Kind::Json
            } else if is_first && csplib::recognises(line) {
                Kind::Csplib
            } else if grid::is_title(line) {
                Kind::Grid
            } else if is_in_lists(line, brackets, dialect) {
                // The lists that opened on earlier lines.
                let opened =
                    vec![b'['; brackets - line[..first.offset].iter().filter(|&&byte| byte == b'[').count()];
                self.release(self.held.len(), dialect, entries);
                return Some(Decision { kind: Kind::Lists, lines: vec![(number, opened)], doubt: None });
            } else if let Some(start) = self.start_of_grid(line, look) {
                return Some(self.grid_from(start, dialect, entries));
            } else if look != Look::Other && self.held.len() < MOST_HELD {
                self.held.push((number, line.to_vec(), look));
                return None;
            } else if fen::recognises(line) || !lines::is_heading(line, dialect) {
                return Some(self.one_a_line(Some(line), dialect, entries));
            } else if let Some(table) = TableReader::below(line) {
                Kind::Table(Box::new(table))
            } else if self.held.len() >= MOST_HELD {
                let decision = self.finish(dialect, entries);
                if decision.is_none() {
                    self.skip(line, number, dialect, entries);
                }
                return decision;
            } else {
                self.held.push((number, line.to_vec(), Look::Other));
                if self.held.iter().all(|(_, line, look)| {
                    !is_row(*look) && (is_empty(line) || lines::is_heading(line, dialect))
                }) {
                    self.release(self.held.len(), dialect, entries);
                }
                return None;
            };
        self.release(self.held.len(), dialect, entries);
        Some(Decision { kind, lines: Vec::new(), doubt: None })
    }

    /// Decides by the lines that are held, if they are more than headings.
    pub fn finish(&mut self, dialect: &Dialect, entries: &mut Entries) -> Option<Decision> {
        if let Some(start) = self.held.iter().position(|&(.., look)| is_row(look)) {
            return Some(self.grid_from(start, dialect, entries));
        }
        let decision = self.one_a_line(None, dialect, entries);
        (!decision.lines.is_empty()).then_some(decision)
    }

    /// What a line would be in a grid, unless it is more likely a board or an answer.
    fn look(&self, line: &[u8], dialect: &Dialect) -> Look {
        let look = grid::look(line, dialect);
        let is_below_labels = self.held.iter().any(|&(.., look)| look == Look::Labels);
        let is_in_a_frame = || {
            !line
                .trim_ascii_start()
                .first()
                .is_some_and(|first| first.is_ascii_digit() || b"[(\"'".contains(first))
        };
        match look {
            // Labels stand over the squares, and so not at the start of the line.
            Look::Labels
                if line.first().is_some_and(u8::is_ascii_digit)
                    || line.starts_with(b"[")
                    || line.starts_with(b"(") =>
            {
                Look::Other
            }
            Look::Row { is_numbers: true, .. }
                if is_below_labels || line.contains(&b'|') && is_in_a_frame() =>
            {
                look
            }
            Look::Row { is_numbers: true, is_labelled, width } => {
                let is_spaced = fields(line).count() == width as usize && width > 1;
                let is_answer = dialect.takes_answers() && width == 2 || !line.contains(&b'0') && width < 4;
                if is_spaced && !is_labelled && !is_answer && !is_a_board(line, dialect) {
                    look
                } else {
                    Look::Other
                }
            }
            Look::Row { .. } if is_a_board(line, dialect) || fen::recognises(line) => Look::Other,
            Look::Row { width, .. } if !is_below_labels && is_mistyped(line, width) => Look::Other,
            _ => look,
        }
    }

    /// The first row of the grid, among the lines held, if this line is a later one. Dashes may underline a heading.
    fn start_of_grid(&self, line: &[u8], look: Look) -> Option<usize> {
        let last = self.held.iter().rposition(|(_, line, look)| !line.is_empty() && *look != Look::Rule)?;
        let alike = self.held[..last].iter().rev().take_while(|&&(.., look)| is_row(look)).count();
        let may_underline = self.headings > 0 && line.iter().all(|&mark| mark == b'-');
        (is_row(look) && is_row(self.held[last].2) && !may_underline).then_some(last - alike)
    }

    fn grid_from(&mut self, row: usize, dialect: &Dialect, entries: &mut Entries) -> Decision {
        let frame = self.held[..row]
            .iter()
            .rev()
            .take_while(|(.., look)| matches!(look, Look::Rule | Look::Labels))
            .count();
        self.release(row - frame, dialect, entries);
        Decision { kind: Kind::Grid, lines: self.take_held(), doubt: None }
    }

    /// Decides by the first line that is no heading: one that was held, or else `next`.
    fn one_a_line(&mut self, next: Option<&[u8]>, dialect: &Dialect, entries: &mut Entries) -> Decision {
        let headings = self
            .held
            .iter()
            .take_while(|(_, line, _)| is_empty(line) || lines::is_heading(line, dialect))
            .count();
        self.release(headings, dialect, entries);
        let lines = self.take_held();
        let line = lines.first().map(|(_, line)| &line[..]).or(next).unwrap_or_default();
        let permutation = rows::permutation(line);
        let is_valid = permutation.is_some() && is_a_board(line, dialect);
        let (syntax, doubt) = match permutation {
            _ if fen::recognises(line) => (Syntax::Fen, None),
            Some(origin)
                if dialect.takes_answers()
                    && (self.after_words || !is_valid)
                    && origin.name(1) <= dialect.origin.name(1) =>
            {
                (Syntax::Rows(origin), (origin != dialect.origin).then_some(Doubt::TakenFromZero))
            }
            _ if lines::is_sizeless(line, dialect) => (Syntax::Lines, None),
            _ if self.after_words
                || dialect.takes_answers() && answers::is_placement(line, dialect.origin) =>
            {
                (Syntax::Answers, None)
            }
            _ => (Syntax::Lines, self.doubt.take().or_else(|| doubt::about_first_line(line, is_valid))),
        };
        Decision { kind: Kind::OneALine(syntax), lines, doubt }
    }

    fn take_held(&mut self) -> Vec<(u64, Vec<u8>)> {
        self.held.drain(..).map(|(number, line, _)| (number, line)).collect()
    }

    /// Gives up the first so many lines that are held.
    fn release(&mut self, count: usize, dialect: &Dialect, entries: &mut Entries) {
        for (number, line, _) in self.held.drain(..count).collect::<Vec<_>>() {
            self.skip(&line, number, dialect, entries);
        }
    }

    /// Skips a line as a heading, or refuses it.
    fn skip(&mut self, line: &[u8], number: u64, dialect: &Dialect, entries: &mut Entries) {
        if !is_empty(line)
            && self.headings < MOST_HEADINGS
            && !self.after_words
            && lines::is_heading(line, dialect)
        {
            self.headings += 1;
            self.doubt = self.doubt.take().or_else(|| doubt::about_heading(line));
            entries.push_back(Entry::new(number, Item::Heading));
        } else {
            Syntax::Lines.push_line(line, number, dialect, entries);
        }
    }
}

/// Whether a line that could be marks and labels is more likely a board, such as `8 4.5`, `8 x` or `x 1 1`.
fn is_mistyped(line: &[u8], width: u32) -> bool {
    let is_decimals = width > 3 && fields(line).all(|field| matches!(field.integer(), Some(0 | 1)));
    let has_label = fields(line).next().is_some_and(|first| first.begins_as_a_number());
    !is_decimals && (has_two_numbers(line) || has_label && width <= 3)
}

fn is_a_board(line: &[u8], dialect: &Dialect) -> bool {
    lines::read(line, dialect, &mut Meter::start(dialect, 0, Duration::ZERO), &mut Board::smallest()).is_ok()
}

/// Whether a line starts a list of rows, inside so many brackets.
pub(super) fn is_in_lists(line: &[u8], brackets: usize, dialect: &Dialect) -> bool {
    let Some(first) = fields(line).next().filter(|_| brackets > 0) else {
        return false;
    };
    let is_string = matches!(line[..first.offset], [.., b'"' | b'\'']);
    let first_row = &line[first.offset..];
    let first_row = first_row
        .split(|byte| if is_string { b"\"'".contains(byte) } else { *byte == b']' })
        .next()
        .unwrap_or_default();
    match grid::look(first_row, dialect) {
        _ if is_string && first_row.starts_with(b"\\u") => true,
        Look::Row { is_labelled: true, .. } | Look::Other | Look::Rule | Look::Labels => false,
        Look::Row { is_numbers: false, width, .. } => brackets > 1 || is_string && width > 1,
        Look::Row { width: 1, .. } => brackets > 1 && (!line.contains(&b']') || !is_a_board(line, dialect)),
        Look::Row { .. } => {
            (brackets > 1 || is_string) && (!is_a_board(line, dialect) || first_row.starts_with(b"0"))
        }
    }
}
