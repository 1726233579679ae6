//! Decides the format of a file from its first lines. A line that is a board decides at once. Only one that is owed
//! no answer of its own, such as a frame or a row of marks, makes this look at the lines below.

use csv::ByteRecord;

use super::{
    is_heading, is_title, leading_brackets, lists_opened, opens_object, starts_list_of_rows, starts_with_pair,
};
use crate::board::Origin;
use crate::format::fields::{after_first_field, fields, has_two_numbers, is_empty};
use crate::format::flaw::{Flaw, Symptom};
use crate::format::options::{Format, Options};
use crate::format::parse::header::{Column, Header, Role};
use crate::format::parse::marks::{self, Look};
use crate::format::parse::table::{CellCutter, TableRow};
use crate::format::parse::{Syntax, csplib, fen, lines, pairs, rows};
use crate::format::queue::LineQueue;

/// A title, a date and a header or two. More lines of words are more likely boards in a format that is not known.
const MOST_HEADINGS: usize = 5;
/// Enough lines for labels, a frame and two rows, with empty lines between them.
const LOOK_AHEAD: usize = 12;
/// Only this many headings, and as many comments, are tried as a header: that takes some 20 µs each.
const MOST_HEADERS: usize = 1000;
/// Each name of a header takes some 100 bytes of memory.
const LONGEST_HEADER: usize = 1 << 20;

/// How the boards of a file lie in its lines.
pub(in crate::format) enum Layout {
    OneALine(Syntax),
    Objects,
    Grids,
    /// Grids as lists of rows. This many lists are open already.
    Lists(usize),
    /// Lists of pairs, each over several lines. This many lists are open already.
    SpreadPairs(usize),
    /// The line that decided is its header.
    Table(Box<CellCutter>, Header),
    Parameters,
}

/// What a line before the first board is.
pub(in crate::format) enum Opening {
    /// It has no fields.
    Empty,
    Heading,
    /// An answer word, or words after too many headings.
    Stray,
    Refused(Flaw),
    /// Lists in a list, with a number on each line. This many lists are open already.
    NestedNumbers(usize),
    Start(Layout),
}

/// What the lines before the first board have shown.
#[derive(Default)]
pub(in crate::format) struct Preamble {
    /// How many lists are open.
    pub brackets: usize,
    headings: usize,
    comments: usize,
    /// Answer words have been seen, with which any format of answers may begin.
    after_words: bool,
}

impl Preamble {
    /// For the line at the front of the queue.
    pub fn decide(&mut self, line: &[u8], queue: &mut LineQueue, options: &Options) -> Opening {
        if options.format == Some(Format::Csplib) {
            return Opening::Start(Layout::Parameters);
        }
        if is_empty(line) && !matches!(look(line, false, options), Look::Row { .. }) {
            return self.decide_empty(line, options);
        }
        let open = std::mem::take(&mut self.brackets);
        if options.word(line).is_some() {
            self.after_words = true;
            return Opening::Stray;
        }
        let is_underline = self.headings > 0 && line.iter().all(|mark| b"-= ".contains(mark));
        let layout = match options.format {
            None if self.is_first() && matches!(line.trim_ascii_start(), [b'$' | b'%', ..]) => {
                // A parameter file may start with any number of comments.
                return Opening::Heading;
            }
            None => {
                return self.recognise(line, open, queue, options).unwrap_or_else(|| self.heading());
            }
            Some(Format::Lines) if is_heading(line, options) => return self.heading(),
            Some(Format::Lines) => Layout::OneALine(Syntax::Lines),
            Some(Format::Grid | Format::Json) if starts_list_of_rows(line, open, options) => {
                Layout::Lists(open)
            }
            Some(Format::Grid) => Layout::Grids,
            Some(_) if is_underline || is_title(line, options) => return self.heading(),
            Some(Format::Rows) => Layout::OneALine(Syntax::Rows(options.origin)),
            Some(Format::Fen) => Layout::OneALine(Syntax::Fen),
            Some(Format::Answers) if !opens_object(line) => Layout::OneALine(Syntax::Answers),
            Some(_) => Layout::Objects,
        };
        Opening::Start(layout)
    }

    fn is_first(&self) -> bool {
        self.headings == 0 && !self.after_words
    }

    fn heading(&mut self) -> Opening {
        self.headings += 1;
        if self.headings <= MOST_HEADINGS && !self.after_words { Opening::Heading } else { Opening::Stray }
    }

    fn decide_empty(&mut self, line: &[u8], options: &Options) -> Opening {
        let Some(hash) = memchr::memchr(b'#', line) else {
            self.brackets = self.brackets.saturating_add_signed(lists_opened(line));
            return Opening::Empty;
        };
        let marks = || line.iter().filter(|&&mark| mark != b' ');
        if options.format.is_some() {
            return Opening::Empty;
        } else if line.contains(&b'Q') && marks().all(|mark| b"#Q.".contains(mark)) && marks().count() > 2 {
            return Opening::Refused(
                Flaw::new(0, "a line that starts with `#` is a comment").with(Symptom::Hash),
            );
        }
        // NumPy writes a table's header as a comment.
        self.comments += 1;
        match (self.comments < MOST_HEADERS)
            .then(|| table(line[hash + 1..].trim_ascii_start(), || false))
            .flatten()
        {
            Some(Layout::Table(cutter, header))
                if !header.fits_lines && !header.has(|column, _| *column == Column::Other) =>
            {
                Opening::Start(Layout::Table(cutter, header))
            }
            _ => Opening::Empty,
        }
    }

    /// `None` for a heading.
    fn recognise(
        &self,
        line: &[u8],
        open: usize,
        queue: &mut LineQueue,
        options: &Options,
    ) -> Option<Opening> {
        let first = fields(line).next().map_or(&[][..], |field| field.text);
        let layout = if first == b"{"
            || self.is_first() && open + leading_brackets(line) == 0 && opens_object(line)
        {
            Layout::Objects
        } else if self.starts_parameters(line, queue, options) {
            Layout::Parameters
        } else if options.takes_answers() && starts_pairs(line, open, queue) {
            let is_spread = open > 0 || lists_opened(line) > 0;
            if is_spread { Layout::SpreadPairs(open) } else { Layout::OneALine(Syntax::Lines) }
        } else if starts_list_of_rows(line, open, options) {
            Layout::Lists(open)
        } else if marks::is_export_title(line) || self.starts_grid(queue, options) {
            Layout::Grids
        } else if open + leading_brackets(line) > 1 && is_one_item(line) {
            return Some(Opening::NestedNumbers(open));
        } else if fen::recognises(line) || !is_heading(line, options) {
            Layout::OneALine(self.syntax(line, options))
        } else if line.len() > LONGEST_HEADER {
            return Some(Opening::Refused(Flaw::new(0, "a heading or a table's header is limited to 1 MiB")));
        } else {
            // Brackets or quotes in the first row show that its cells matter, even where the header is that of `lines`.
            let has_cells =
                |below: &[u8]| below.contains(&b',') && below.iter().any(|byte| b"[\"N".contains(byte));
            (self.headings < MOST_HEADERS).then(|| table(line, || queue.has(1, has_cells)))??
        };
        Some(Opening::Start(layout))
    }

    /// `n = 4` may also be the title of a grid, or follow another title.
    fn starts_parameters(&self, line: &[u8], queue: &mut LineQueue, options: &Options) -> bool {
        let is_above_a_grid =
            |below: &[u8]| look(below, false, options) != Look::Other && !below.contains(&b'[');
        csplib::starts_with_keyword(line)
            || csplib::starts_with_assignment(line)
                && (line.trim_ascii_end().ends_with(b";")
                    || self.is_first() && !queue.has(1, is_above_a_grid))
    }

    /// Whether two rows of a grid follow, or one row and then nothing that is in another format.
    fn starts_grid(&self, queue: &mut LineQueue, options: &Options) -> bool {
        let (mut rows, mut has_marks, mut has_labels, mut is_whole) = (0, false, false, false);
        for line in (0..LOOK_AHEAD).map_while(|after| queue.peek(after)) {
            match look(&line, has_labels, options) {
                Look::Row { width, .. } => {
                    // Dashes may underline a heading.
                    has_marks |= self.headings == 0 || line.iter().any(|&mark| mark != b'-');
                    (rows, is_whole) = (rows + 1, width == 1 && self.headings > 0);
                    if rows > 1 && has_marks {
                        return true;
                    }
                }
                Look::Labels => has_labels = true,
                Look::Rule => {}
                Look::Other if rows > 0 && is_empty(&line) => {}
                Look::Other => {
                    // A row with unknown marks, or the title below a grid of size 1.
                    let is_of_the_grid =
                        is_heading(&line, options) && (is_whole || !is_title(&line, options));
                    return has_marks
                        && (options.word(&line).is_some()
                            || is_of_the_grid && line.iter().any(|&mark| mark != b'-'));
                }
            }
        }
        rows > 0
    }

    /// The syntax of a file whose first board is this line.
    fn syntax(&self, line: &[u8], options: &Options) -> Syntax {
        if fen::recognises(line) {
            return Syntax::Fen;
        } else if !options.takes_answers() || lines::is_sizeless(line, options) {
            return Syntax::Lines;
        }
        let rows_from = rows::permutation(line).filter(|origin| origin.name(1) <= options.origin.name(1));
        match rows_from.filter(|_| self.after_words || is_flat_list(line) || !lines::is_board(line, options))
        {
            Some(origin) => Syntax::Rows(origin),
            None if is_flat_list(line) && !pairs::is_full(line, options) => Syntax::Lines,
            None if pairs::is_in_order(line, options.origin) => Syntax::Answers,
            None if pairs::is_full(line, options) => Syntax::Pairs,
            None if self.after_words => Syntax::Answers,
            None => Syntax::Lines,
        }
    }
}

/// The syntax of one line of a file in the `usual` one. Where answers are taken, brackets may show it to be a list of
/// pairs or of rows.
#[inline]
pub(in crate::format) fn syntax_of_line(usual: Syntax, line: &[u8], options: &Options) -> Syntax {
    if !options.takes_answers()
        || options.format.is_some()
        || !matches!(line.trim_ascii_start(), [b'[' | b'(', ..])
    {
        return usual;
    }
    let count = fields(line).count();
    let is_row = |row: Option<i64>| row.is_none_or(|row| options.origin.line(row) as usize <= count);
    let may_be_rows = || {
        count != 2
            && !is_a_size_and_all_its_queens(line, options)
            && (fields(line).all(|row| is_row(row.integer())) || !lines::is_board(line, options))
    };
    match usual {
        _ if starts_with_pair(line) && count.is_multiple_of(2) => Syntax::Pairs,
        Syntax::Answers | Syntax::Pairs if pairs::is_in_order(line, options.origin) => usual,
        Syntax::Lines | Syntax::Answers | Syntax::Pairs
            if is_flat_list(line)
                && fields(line).all(|field| field.chess_square().is_none())
                && may_be_rows() =>
        {
            Syntax::Rows(
                rows::permutation(line).filter(|&origin| origin == Origin::Zero).unwrap_or(options.origin),
            )
        }
        _ => usual,
    }
}

fn is_a_size_and_all_its_queens(line: &[u8], options: &Options) -> bool {
    let queens = after_first_field(line);
    let size = fields(line).next().and_then(|size| size.integer()).filter(|&size| size > 3);
    size == Some(fields(queens).count() as i64 / 2) && pairs::is_full(queens, options)
}

/// Whether a table's row is read as a line of `lines`: the header allows that, and does not account for its cells.
pub(in crate::format) fn is_read_as_a_line(row: &TableRow) -> bool {
    row.header.fits_lines
        && (row.cells.len() == 1
            || row.has_more_cells_than_names()
            || !row.header.has_squares && row.header.names_only_places
            || row.has_bare_pairs() && row.header.may_name_coordinates)
}

/// The header that a table's row is, where several tables are joined.
pub(in crate::format) fn repeated_header(cells: &ByteRecord) -> Option<Header> {
    let has_number = cells.iter().any(|cell| cell.first().is_some_and(u8::is_ascii_digit));
    (!has_number).then(|| Header::new(cells)).filter(|header| header.size.is_some() && header.has_squares)
}

/// Whether a line is one number of a list that goes on, as in indented JSON.
pub(in crate::format) fn is_one_item(line: &[u8]) -> bool {
    matches!(line.trim_ascii_end(), [.., b'0'..=b'9', b',']) && fields(line).count() == 1
}

/// Such as `[2, 4, 1, 3]`.
pub(in crate::format) fn is_flat_list(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start(), [b'[' | b'(', rest @ ..] if !rest.iter().any(|byte| b"[(".contains(byte)))
        && line.iter().position(|byte| b"])".contains(byte)).is_none_or(|end| is_empty(&line[end..]))
}

/// Whether a list of pairs starts here, and no grid of 0 and 1.
fn starts_pairs(line: &[u8], open: usize, queue: &mut LineQueue) -> bool {
    const ENOUGH: usize = 200;
    if open + leading_brackets(line) != 2 {
        return false;
    }
    let (mut start, mut depth) = (Vec::new(), open as isize);
    for line in (0..LOOK_AHEAD).map_while(|after| queue.peek(after)) {
        start.extend(line.iter().take(ENOUGH).chain(b" "));
        depth += lists_opened(&line);
        if depth <= 0 {
            break;
        }
    }
    let is_large = fields(&start).take(6).any(|field| field.integer() > Some(1));
    starts_with_pair(&start) && (is_large || fields(&start).count() == 2)
}

/// The table below a header. `None` if the line is words, or names just what `lines` reads.
fn table(line: &[u8], cells_matter: impl FnOnce() -> bool) -> Option<Layout> {
    let mut cutter = (line.len() <= LONGEST_HEADER).then(|| CellCutter::for_header(line))?;
    let header = Header::new(&*cutter.cut(line)?);
    let has_words = header.has(|column, _| matches!(column, Column::Other | Column::Unclear));
    let has_row_first = header.has(|column, place| matches!(*column, Column::Square(_, row) if row < place));
    let is_just_lines = header.fits_lines
        && !header.has(|column, _| !matches!(column, Column::Size | Column::Square(..) | Column::Row(..)));
    let is_table = match (cutter.delimiter, header.size) {
        _ if is_just_lines => cutter
            .delimiter
            .is_some_and(|delimiter| delimiter == b'|' || header.has_squares && cells_matter()),
        // Between spaces, the words may be a sentence, such as `N queens` or `Format: n col row`.
        (None, None) => false,
        (None, Some(size)) if has_words => {
            has_row_first
                || header.id.is_some() && size > 0
                || header.has(|column, place| matches!(column, Column::Square(..)) && place < size)
        }
        (None, Some(_)) => {
            !header.fits_lines
                && (header.id.is_some()
                    || header
                        .has(|column, _| !matches!(column, Column::Size | Column::List(Role::Given, false))))
        }
        (Some(_), Some(_)) => {
            header.has_squares || header.id.is_some() || header.fits_lines || !line.contains(&b' ')
        }
        // Without one size its rows are refused, which is better than reading them in the wrong order.
        (Some(_), None) => {
            has_row_first
                || header.has_squares
                    && (header.id.is_some() || header.has(|column, _| *column == Column::Size))
        }
    };
    is_table.then(|| Layout::Table(Box::new(cutter), header))
}

/// What a line would be in a grid, unless it is more likely a board or an answer.
fn look(line: &[u8], is_below_labels: bool, options: &Options) -> Look {
    let look = marks::look(line, options);
    let starts_as_data = |line: &[u8], others: &[u8]| {
        line.first().is_some_and(|first| first.is_ascii_digit() || others.contains(first))
    };
    let is_grid = match look {
        // Labels stand over the squares, and so not at the start of the line.
        Look::Labels => !starts_as_data(line, b"[("),
        Look::Row { is_numbers: true, .. }
            if is_below_labels
                || line.contains(&b'|') && !starts_as_data(line.trim_ascii_start(), b"[(\"'") =>
        {
            true
        }
        Look::Row { is_numbers: true, is_labelled, width } => {
            let is_spaced = fields(line).count() == width as usize && width > 1;
            let is_answer = options.takes_answers() && width == 2 || !line.contains(&b'0') && width < 4;
            is_spaced && !is_labelled && !is_answer && !lines::is_board(line, options)
        }
        Look::Row { width, .. } => {
            !lines::is_board(line, options)
                && !fen::recognises(line)
                && (is_below_labels || !is_mistyped(line, width))
        }
        Look::Rule | Look::Other => true,
    };
    if is_grid { look } else { Look::Other }
}

/// Whether a line that could be marks and labels is more likely a board, such as `8 4.5`, `8 x` or `x 1 1`.
fn is_mistyped(line: &[u8], width: u32) -> bool {
    let is_decimals = width > 3 && fields(line).all(|field| matches!(field.integer(), Some(0 | 1)));
    let has_label = fields(line).next().is_some_and(|first| first.begins_as_a_number());
    !is_decimals && (has_two_numbers(line) || has_label && width <= 3)
}
