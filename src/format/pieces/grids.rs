//! Finds where a grid ends: at an empty line, a line of `#`, a title, a size, or a rule below its last row.

use super::Piece;
use crate::format::decide::is_title;
use crate::format::flaw::{Flaw, Symptom};
use crate::format::meter::Meter;
use crate::format::options::Options;
use crate::format::parse::grid::Grid;
use crate::format::parse::marks::{GridLine, Look, MAX_SIZE, Row, TOO_LARGE};
use crate::format::queue::{LineQueue, Span};

/// The lines of a refused grid that are longer than this are skipped without being read.
const LONG_LINE: usize = 1000;

/// Takes the grid that starts at `first`, in a file of boards. `None` if that was only a separator.
pub(super) fn cut_board(
    first: &Span,
    queue: &mut LineQueue,
    is_skipping: &mut bool,
    options: &Options,
) -> Option<Piece> {
    *is_skipping &= first.len() > LONG_LINE;
    let mut grid = Box::new(Grid::new(first.line));
    match (!*is_skipping).then(|| GridLine::read(first, options)) {
        None | Some(GridLine::Empty) => return skip(queue, None),
        Some(GridLine::Row(row)) if row.least_width() > MAX_SIZE as usize && !row.is_dashes() => {
            *is_skipping = true;
            return skip(queue, Some(Piece::Refused(first.line, Flaw::new(0, TOO_LARGE))));
        }
        // The row below a number tells whether that is the size, or itself a row of 0 and 1.
        Some(GridLine::Row(row)) => {
            if let Some(number) = number(first, &row) {
                let below = queue.peek(1).map(|below| GridLine::read(&below, options).look());
                let is_size = match below {
                    Some(Look::Row { width, .. }) => width != row.width || width == number,
                    // A lone 0 ends the input of a programming contest.
                    _ if number == 0 && row.width == 1 => return skip(queue, None),
                    _ => false,
                };
                if is_size || row.flaw.is_some() {
                    grid.size = Some(number);
                    queue.skip(1);
                }
            }
        }
        Some(_) => {}
    }
    let belongs = |grid: &Grid, line: &Span, row: &Row, _: &mut LineQueue| {
        let width = grid.rows.first().map(|(_, first)| first.width).or(grid.size);
        match (number(line, row), row.look()) {
            _ if line.line == first.line => true,
            (Some(_), _) => {
                row.flaw.is_none() && Some(row.width) == width && grid.height < row.width as usize
            }
            (None, Look::Other) => {
                !grid.is_full() && !is_title(line, options) && options.word(line).is_none()
            }
            (None, _) => options.word(line).is_none(),
        }
    };
    let mut pluses = 0;
    fill(&mut grid, queue, options, belongs, |line| pluses += usize::from(line.contains(&b'+')));
    if grid.usual().is_none() && pluses > 0 && pluses + grid.height > 2 && !grid.is_full() {
        let flaw = Flaw::new(0, "`+` is read as a part of a frame").with(Symptom::UnknownMark);
        return Some(Piece::Refused(first.line, flaw));
    }
    let is_rule = grid.usual().is_none() && grid.height <= 2 && !grid.is_full() && grid.labels.is_empty();
    (!is_rule || grid.size.is_some()).then_some(Piece::Grid(grid))
}

fn skip(queue: &mut LineQueue, piece: Option<Piece>) -> Option<Piece> {
    queue.skip(1);
    piece
}

/// The value of a line that is one number.
fn number(line: &[u8], row: &Row) -> Option<u32> {
    str::from_utf8(line.trim_ascii()).ok().filter(|_| row.digits == row.width)?.parse().ok()
}

/// Takes the lines of a grid, up to a row of which `belongs` says that it does not. `keep` is given each.
pub(super) fn fill(
    grid: &mut Grid,
    queue: &mut LineQueue,
    options: &Options,
    belongs: impl Fn(&Grid, &Span, &Row, &mut LineQueue) -> bool,
    mut keep: impl FnMut(&[u8]),
) {
    let (mut is_closed, mut has_inner_rules) = (false, false);
    while let Some(line) = queue.peek(0) {
        let meter = Meter::start(options, line.len(), grid.spent);
        let is_skipped = grid.failure.is_some() && line.len() > LONG_LINE && !line.starts_with(b"#");
        match (!is_skipped).then(|| read_line(&line, grid, is_closed, options)) {
            None => grid.height += 1,
            Some(GridLine::Empty) => break,
            Some(GridLine::Row(row)) if is_closed || !belongs(grid, &line, &row, queue) => break,
            Some(GridLine::Row(row)) => grid.push(line.line, row, options),
            Some(GridLine::Rule) => {
                let has_walls = grid.usual().is_none_or(|usual| usual.has_walls);
                has_inner_rules |= grid.sure_height() == 1;
                is_closed |= grid.is_full() || !has_walls && !has_inner_rules;
            }
            Some(GridLine::Labels { count, is_falling }) => {
                // These may be the labels above the next grid.
                let starts_grid = |below: &[u8]| match read_line(below, grid, false, options) {
                    GridLine::Rule => is_closed,
                    below => matches!(below, GridLine::Row(row) if !row.is_prose),
                };
                if grid.is_full() && !grid.labels.is_empty() && queue.has(1, starts_grid) {
                    break;
                }
                grid.labels.extend((grid.labels.len() < 3).then_some((count, is_falling)));
            }
        }
        grid.spent = meter.spent();
        grid.failure = grid.failure.take().or_else(|| meter.check().err());
        keep(&line);
        queue.skip(1);
    }
}

/// What a line is at this point of a grid.
fn read_line(line: &[u8], grid: &Grid, is_closed: bool, options: &Options) -> GridLine {
    match GridLine::read(line, options) {
        // A row that starts with `#` and is as wide as the last is no comment.
        GridLine::Empty if line.contains(&b'#') && !grid.is_full() => {
            let row = Row::read(line, options);
            let is_row = !row.is_prose && grid.rows.last().is_some_and(|(_, last)| last.width == row.width);
            if is_row { GridLine::Row(row) } else { GridLine::Empty }
        }
        GridLine::Row(row) if row.is_dashes() && !is_closed => {
            let first = grid.usual().or(grid.rows.first().map(|(_, first)| first).filter(|_| grid.is_full()));
            // Where dashes are the empty squares, only a full placement is sure to have no further row.
            let is_rule = first.is_some_and(|first| match first.shape() == row.shape() {
                true => grid.is_full() && (first.dashes == 0 || grid.queenless_rows == 0),
                false => row.width >= 3,
            });
            if is_rule { GridLine::Rule } else { GridLine::Row(row) }
        }
        other => other,
    }
}
