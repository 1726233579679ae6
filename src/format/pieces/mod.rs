//! Finds where each board or answer begins and ends, in one pass. Look-ahead is bounded, so the time is linear.

pub(super) mod answers;
mod grids;
mod lists;
pub(super) mod objects;

use std::borrow::Cow;
use std::io;
use std::sync::Arc;

use csv::ByteRecord;

use super::decide::boards::{Layout, Opening, Preamble, repeated_header};
use super::decide::{is_title, lists_opened};
use super::fields::{is_empty, is_fence};
use super::flaw::Flaw;
use super::options::Options;
use super::parse::Syntax;
use super::parse::grid::Grid;
use super::parse::header::Header;
use super::parse::table::CellCutter;
use super::queue::{Cut, Joined, LineQueue, Span};
use lists::ListCutter;
use objects::ObjectCutter;

/// A quoted cell may go on for this many bytes. After that, its quote is taken to be a stray one.
const LONGEST_CELL: usize = 1 << 16;

/// The part of the input that holds one record.
pub(super) enum Piece {
    Text(Syntax, Cut),
    Grid(Box<Grid>),
    Row(Arc<Header>, Span, Arc<ByteRecord>),
    Heading(Span),
    /// An empty line or a comment before the first board.
    Empty(Span),
    Refused(u64, Flaw),
}

enum Cutter {
    Undecided(Preamble),
    OneALine(Syntax),
    /// With the first line at which lines may be handed over in bulk again.
    Objects(ObjectCutter, u64),
    /// With whether the rows of a refused grid are being skipped.
    Grids(bool),
    Lists(ListCutter),
    SpreadPairs(usize),
    /// With the first line at which a cell may span lines again.
    Table(Box<CellCutter>, Arc<Header>, u64),
    Parameters,
    Finished,
}

/// Cuts a file of boards.
pub(super) struct Splitter<'a> {
    pub queue: LineQueue<'a>,
    cutter: Cutter,
    last_line: u64,
}

impl<'a> Splitter<'a> {
    pub fn new(queue: LineQueue<'a>) -> Self {
        Self { queue, cutter: Cutter::Undecided(Preamble::default()), last_line: 0 }
    }

    /// The whole lines that have been read, if each can be parsed alone. That is left to the thread that answers them.
    pub fn take_lines(&mut self) -> Option<(Syntax, Span)> {
        let lines = self.queue.unread().filter(|lines| !lines.is_empty())?;
        let syntax = match &mut self.cutter {
            Cutter::OneALine(syntax) => *syntax,
            Cutter::Objects(objects, from) if !objects.is_inside() && lines.line >= *from => {
                if !objects::has_an_object_a_line(lines) {
                    *from = lines.line + super::flaw::count(b'\n', lines) as u64;
                    return None;
                }
                Syntax::Json
            }
            _ => return None,
        };
        let lines = lines.split_front(lines.len());
        self.queue.taken = self.queue.taken.wrapping_add(lines.len());
        Some((syntax, lines))
    }

    /// Takes a line or more, and adds the pieces that end there. False at the end of the input.
    pub fn cut(&mut self, options: &Options, pieces: &mut Vec<Piece>) -> io::Result<bool> {
        if matches!(self.cutter, Cutter::Finished) {
            return Ok(false);
        }
        if let Some(line) = self.queue.peek(0) {
            self.last_line = line.line;
            self.cut_from(line, options, pieces);
            return self.queue.check().map(|()| true);
        }
        match &mut self.cutter {
            Cutter::Objects(objects, _) => {
                objects.finish(&mut |cut| pieces.push(Piece::Text(Syntax::Json, cut)))
            }
            Cutter::Lists(lists) => lists.finish(self.last_line, options, pieces),
            Cutter::Undecided(preamble) if preamble.brackets > 0 => {
                preamble.brackets = 0;
                pieces.push(Piece::Refused(
                    self.last_line,
                    Flaw::new(0, "a list is opened, and has no board in it"),
                ));
            }
            _ => {}
        }
        let too_long = self.queue.pass_barrier()?;
        let goes_on = too_long.is_some();
        pieces.extend(too_long.map(|error| Piece::Text(Syntax::Lines, Err(error))));
        Ok(goes_on)
    }

    fn cut_from(&mut self, line: Span, options: &Options, pieces: &mut Vec<Piece>) {
        let (queue, number) = (&mut self.queue, line.line);
        let is_word = || options.word(&line).is_some();
        match &mut self.cutter {
            Cutter::Undecided(preamble) => match preamble.decide(&line, queue, options) {
                Opening::Empty => pieces.push(Piece::Empty(line)),
                Opening::Heading => pieces.push(Piece::Heading(line)),
                Opening::Stray => pieces.push(Piece::Text(Syntax::Lines, Ok(line))),
                Opening::Refused(flaw) => pieces.push(Piece::Refused(number, flaw)),
                Opening::NestedNumbers(open) => {
                    drop(cut_list(queue, number, open as isize, |_| true, options));
                    let cause =
                        "these lists have a number on each line; each board needs one line of its own";
                    return pieces.push(Piece::Refused(number, Flaw::new(0, cause)));
                }
                Opening::Start(layout) => return self.start(layout, line, pieces),
            },
            Cutter::OneALine(syntax) => pieces.push(Piece::Text(*syntax, Ok(line))),
            Cutter::Objects(objects, _) => {
                objects.push_line(&line, options, &mut |cut| pieces.push(Piece::Text(Syntax::Json, cut)));
            }
            Cutter::Lists(lists) if lists.is_inside() => lists.push_line(&line, options, pieces),
            Cutter::Grids(_) | Cutter::Lists(_) | Cutter::SpreadPairs(0) if is_word() => {
                pieces.push(Piece::Text(Syntax::Lines, Ok(line)));
            }
            Cutter::Grids(false) | Cutter::Lists(_) | Cutter::SpreadPairs(0) if is_title(&line, options) => {
                pieces.push(Piece::Heading(line));
            }
            Cutter::Grids(is_skipping) => {
                return pieces.extend(grids::cut_board(&line, queue, is_skipping, options));
            }
            Cutter::Lists(lists) => lists.push_line(&line, options, pieces),
            Cutter::SpreadPairs(open) => {
                let list = cut_list(queue, number, std::mem::take(open) as isize, |_| true, options);
                return pieces.push(Piece::Text(Syntax::Pairs, list));
            }
            Cutter::Table(cutter, header, from) => {
                return pieces.extend(cut_row(line, queue, cutter, header, from));
            }
            Cutter::Parameters | Cutter::Finished => {
                return pieces.extend(self.cut_parameters(number, options));
            }
        }
        self.queue.skip(1);
    }

    fn start(&mut self, layout: Layout, line: Span, pieces: &mut Vec<Piece>) {
        self.cutter = match layout {
            Layout::OneALine(syntax) => {
                pieces.push(Piece::Text(syntax, Ok(line)));
                self.queue.skip(1);
                Cutter::OneALine(syntax)
            }
            Layout::Table(cutter, header) => {
                self.queue.skip(1);
                Cutter::Table(cutter, Arc::new(header), 0)
            }
            Layout::Objects => Cutter::Objects(ObjectCutter::default(), 0),
            Layout::Grids => Cutter::Grids(false),
            Layout::Lists(open) => Cutter::Lists(ListCutter::inside(open)),
            Layout::SpreadPairs(open) => Cutter::SpreadPairs(open),
            Layout::Parameters => Cutter::Parameters,
        };
    }

    /// The rest of the input is one board.
    fn cut_parameters(&mut self, first_line: u64, options: &Options) -> Option<Piece> {
        let mut text = Joined::new("a parameter file", first_line);
        while let Some(line) = self.queue.peek(0) {
            text.push(if is_fence(&line) { &[] } else { &line }, options);
            self.queue.skip(1);
        }
        self.cutter = Cutter::Finished;
        let text = self.queue.too_long().map_or_else(|| text.finish(), Err);
        (!text.as_ref().is_ok_and(|text| text.is_empty())).then_some(Piece::Text(Syntax::Csplib, text))
    }
}

/// Takes lines until the `open` lists, and those that the lines open, are closed; or up to one that does not go on
/// with them.
fn cut_list(
    queue: &mut LineQueue,
    first_line: u64,
    mut open: isize,
    mut goes_on: impl FnMut(&[u8]) -> bool,
    options: &Options,
) -> Cut {
    let mut text = Joined::new("a list", first_line);
    while let Some(line) = queue.peek(0).filter(|line| goes_on(line)) {
        text.push(&line, options);
        open += lists_opened(&line);
        queue.skip(1);
        if open <= 0 {
            break;
        }
    }
    text.finish()
}

/// A row of a table, which goes on to further lines while a cell is in quotes. A stray quote costs only its own line.
fn cut_row(
    line: Span,
    queue: &mut LineQueue,
    cutter: &mut CellCutter,
    header: &mut Arc<Header>,
    from: &mut u64,
) -> Option<Piece> {
    let is_rule =
        line.iter().all(|byte| b"|-=+: ".contains(byte)) && line.iter().any(|byte| b"-=".contains(byte));
    let is_remark = line.starts_with(b"# ")
        && (cutter.delimiter.is_none_or(|delimiter| !line.contains(&delimiter))
            || !line.iter().any(u8::is_ascii_digit));
    if is_rule || is_remark || is_empty(&line) && !line.contains(&b'#') {
        // NumPy writes a table's header as a comment.
        let cells = line.strip_prefix(b"# ").and_then(|remark| cutter.cut(remark));
        // Between spaces, the words may be a sentence, such as `# n queens`.
        let is_sure =
            |new: &Header| cutter.delimiter.is_some() || new.ignored.is_none() && new.columns.len() > 2;
        if let Some(repeated) = cells.and_then(|cells| repeated_header(&cells)).filter(is_sure) {
            *header = Arc::new(repeated);
        }
        queue.skip(1);
        return is_remark.then_some(Piece::Heading(line));
    }
    let (mut text, mut lines, mut in_quotes) = (Cow::from(&line[..]), 1, cutter.ends_in_quotes(&line, false));
    while in_quotes == Some(true)
        && line.line >= *from
        && text.len() < LONGEST_CELL
        && let Some(next) = queue.peek(lines)
    {
        text.to_mut().extend(b"\n".iter().chain(&*next));
        (lines, in_quotes) = (lines + 1, cutter.ends_in_quotes(&next, true));
    }
    let Some(cells) = cutter.cut(&text).filter(|_| in_quotes == Some(false)) else {
        // The lines that were looked at are not looked at again for each row.
        *from = (*from).max(line.line + lines as u64 - 1);
        queue.skip(1);
        return Some(Piece::Refused(line.line, Flaw::new(0, "a quote is not closed")));
    };
    queue.skip(lines);
    if let Some(repeated) = repeated_header(&cells) {
        *header = Arc::new(repeated);
        return Some(Piece::Heading(line));
    }
    let text = if lines > 1 { Span::new(line.line, text.into()) } else { line };
    Some(Piece::Row(Arc::clone(header), text, cells))
}
