//! The lines of one grid, and the board that they make once its frame and labels are known. Row 1 is the last line,
//! unless labels say otherwise.

use std::time::Duration;

use bitvec::vec::BitVec;

use super::marks::{MAX_SIZE, Row, TOO_LARGE, run};
use crate::board::{Board, Square};
use crate::format::flaw::{Flaw, Symptom};
use crate::format::meter::{Meter, check_length};
use crate::format::options::Options;

/// The largest grid, with a rule of dashes between each two rows. Further rows are only counted.
const MOST_ROWS: usize = 2 * MAX_SIZE as usize + 1;

#[derive(Default)]
pub(in crate::format) struct Grid {
    pub first_line: u64,
    /// With their lines.
    pub rows: Vec<(u64, Row)>,
    /// How many rows there were, including any that were not kept.
    pub height: usize,
    /// How many of them are only dashes, and how many have no queen.
    dash_rows: usize,
    pub queenless_rows: usize,
    /// The place of the first row that is not only dashes.
    usual: Option<usize>,
    bytes: usize,
    /// For each line of column labels: how many there are, and whether they fall.
    pub labels: Vec<(u32, bool)>,
    /// The size that the line above it gave.
    pub size: Option<u32>,
    pub failure: Option<Flaw>,
    pub spent: Duration,
}

impl Grid {
    pub fn new(first_line: u64) -> Self {
        Self { first_line, ..Self::default() }
    }

    pub fn push(&mut self, line: u64, mut row: Row, options: &Options) {
        if self.usual.is_none() {
            // A line or two of dashes above a row of another shape were a rule.
            if self.height <= 2 {
                self.rows.retain(|(_, above)| above.shape() == row.shape());
                (self.height, self.dash_rows, self.queenless_rows) =
                    (self.rows.len(), self.rows.len(), self.rows.len());
            }
            self.usual = (!row.is_dashes()).then_some(self.rows.len());
        }
        self.height += 1;
        self.dash_rows += usize::from(row.is_dashes());
        self.queenless_rows += usize::from(row.queens.is_empty());
        self.bytes += row.blocked.len() / 8 + row.queens.len();
        let flaw = row.flaw.take().map(|flaw| flaw.on_line(line));
        self.failure =
            self.failure.take().or(flaw).or_else(|| check_length(self.bytes, "a grid", options).err());
        if self.rows.len() < MOST_ROWS && self.failure.is_none() || self.usual == Some(self.rows.len()) {
            self.rows.push((line, row));
        }
    }

    /// The row that shows what the others should look like.
    pub fn usual(&self) -> Option<&Row> {
        self.rows.get(self.usual?).map(|(_, row)| row)
    }

    /// How many rows are surely no rules. In a grid whose empty squares are not dashes, a row of dashes may be one.
    pub fn sure_height(&self) -> usize {
        if self.usual().is_some_and(|usual| usual.dashes == 0) {
            self.height - self.dash_rows
        } else {
            self.height
        }
    }

    /// Whether it has as many rows as a row has squares.
    pub fn is_full(&self) -> bool {
        let first = self.usual().or(self.rows.first().map(|(_, row)| row));
        first.is_some_and(|row| self.sure_height() >= row.least_width())
    }

    /// For each side that has labels, whether they fall. Numbers are squares if the grid needs them.
    fn row_labels(&self) -> [Option<bool>; 2] {
        let mut labels = [None; 2];
        for side in 0..2 {
            let numbers = self.rows.iter().map(|(_, row)| row.ends[side].as_ref().map(|end| end.value));
            let sides = [side == 0 || labels[0].is_some(), side == 1];
            // In a tiny grid of 0 and 1, the first squares may count up as labels do.
            let is_labelled = |row: &Row| row.digits < row.width || !self.labels.is_empty();
            let has_room = self
                .rows
                .first()
                .is_some_and(|(_, row)| is_labelled(row) && row.squares(sides).len() >= self.height);
            labels[side] =
                run(numbers).filter(|&(count, _)| has_room || count > 2).map(|(_, is_falling)| is_falling);
        }
        labels
    }

    pub fn read(mut self, meter: &Meter) -> Result<Board, Flaw> {
        self.failure.take().map_or(Ok(()), Err)?;
        if self.is_full() && self.sure_height() < self.height {
            self.height = self.sure_height();
            self.rows.retain(|(_, row)| !row.is_dashes());
        }
        // A Markdown table must have a header, which may be left empty.
        if let [(first, header), (second, _), (third, _), ..] = &self.rows[..]
            && (second - first, third - second, self.height) == (2, 1, header.width as usize + 1)
            && header.has_walls
            && header.queens.is_empty()
            && header.blocked.is_empty()
        {
            self.rows.remove(0);
            self.height -= 1;
        }
        let (labels, height) = (self.row_labels(), self.height);
        let sides = labels.map(|labels| labels.is_some());
        let size = match self.rows.first() {
            Some((_, row)) => row.squares(sides).len() as u32,
            None if self.size.is_some() => {
                return Err(Flaw::new(0, "no grid follows this size; does the line count the rest?"));
            }
            None => return Err(Flaw::new(0, "the grid has no rows")),
        };
        if size > MAX_SIZE {
            return Err(Flaw::new(0, TOO_LARGE));
        }
        for (line, row) in &self.rows {
            let width = row.squares(sides).len() as u32;
            let cause =
                format_args!("the grid is not square: this row has {width} cells, and the first has {size}");
            let end =
                (0..2).filter(|&side| !sides[side]).find_map(|side| row.ends[side].as_ref()?.flaw.clone());
            end.or_else(|| (width != size).then(|| Flaw::new(0, cause)))
                .map_or(Ok(()), |flaw| Err(flaw.on_line(*line)))?;
        }
        let is_mirrored = self.labels.first().is_some_and(|&(_, is_falling)| is_falling);
        if size as usize != height {
            let symptom = (self.rows[0].1.digits > 0 && height == 1).then_some(Symptom::OneRow);
            let cause = format_args!("the grid is not square: it is {size} wide and {height} high");
            Err(Flaw::new(0, cause).with(symptom))
        } else if let Some(said) = self.size.filter(|&said| said != size) {
            Err(Flaw::new(0, format_args!("the grid has size {size}, and the line above it says {said}")))
        } else if self.labels.iter().any(|&labels| labels != (size, is_mirrored))
            || matches!(labels, [Some(left), Some(right)] if left != right)
        {
            Err(Flaw::new(0, "the labels do not fit the grid"))
        } else {
            if labels.into_iter().flatten().next().unwrap_or(true) {
                self.rows.reverse();
            }
            self.fill(size, sides, is_mirrored, meter)
        }
    }

    /// The rows are in order from 1, and as wide as they are many.
    fn fill(&mut self, size: u32, sides: [bool; 2], is_mirrored: bool, meter: &Meter) -> Result<Board, Flaw> {
        // The board keeps blocked squares in a hash table of 8 x 8 tiles, which may be half empty.
        let bytes = |row: &Row| 5 * row.blocked.as_raw_slice().len() + 16 * row.queens.len();
        let _room = meter.reserve(self.rows.iter().map(|(_, row)| bytes(row)).sum())?;
        let mut board = Board::new(size).map_err(|error| Flaw::new(0, error))?;
        for ((_, row), number) in self.rows.iter_mut().zip(1..) {
            let squares = row.squares(sides);
            let column =
                |place: u32| if is_mirrored { squares.end - place } else { place - squares.start + 1 };
            for &place in row.queens.iter().filter(|place| squares.contains(place)) {
                board.place(Square::new(column(place), number)).map_err(|error| Flaw::new(0, error))?;
            }
            if row.blocked.any() && (is_mirrored || sides != [false; 2]) {
                let mut moved = BitVec::repeat(false, size as usize);
                let places =
                    row.blocked.iter_ones().map(|place| place as u32).filter(|place| squares.contains(place));
                places.for_each(|place| moved.set(column(place) as usize - 1, true));
                row.blocked = moved;
            }
            row.blocked.set_uninitialized(false);
        }
        if self.rows.iter().any(|(_, row)| !row.blocked.is_empty()) {
            board.set_blocked_rows(
                &self.rows.iter().map(|(_, row)| row.blocked.as_raw_slice()).collect::<Vec<_>>(),
            );
        }
        Ok(board)
    }
}
