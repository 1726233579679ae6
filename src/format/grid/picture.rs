//! The lines of one grid, and the board that they come to once its frame and labels are known.

use std::time::Duration;

use bitvec::vec::BitVec;

use super::line::{Row, run};
use super::{MAX_SIZE, TOO_LARGE};
use crate::board::{Board, Square};
use crate::format::dialect::Dialect;
use crate::format::doubt::Doubt;
use crate::format::meter::Meter;
use crate::format::options::Advice;
use crate::format::record::{Entry, Flaw, Item, ParseError};

/// With a rule of dashes between each two rows. More are only counted.
const MOST_ROWS: usize = 2 * MAX_SIZE as usize + 1;

#[derive(Default)]
pub(super) struct Picture {
    pub first_line: u64,
    /// With their lines.
    pub rows: Vec<(u64, Row)>,
    further_rows: usize,
    /// Their count, and whether they are falling.
    pub labels: Vec<(u32, bool)>,
    /// What the line above it said.
    pub size: Option<u32>,
    pub failure: Option<ParseError>,
    pub spent: Duration,
}

impl Picture {
    pub fn new(first_line: u64) -> Self {
        Self { first_line, ..Self::default() }
    }

    pub fn push(&mut self, number: u64, mut row: Row) {
        if let Some(flaw) = row.flaw.take() {
            self.failure.get_or_insert(flaw.on_line(number));
        }
        if self.rows.len() < MOST_ROWS && (self.failure.is_none() || self.rows.is_empty()) {
            self.rows.push((number, row));
        } else {
            self.further_rows += 1;
        }
    }

    pub fn height(&self) -> usize {
        self.rows.len() + self.further_rows
    }

    pub fn finish(mut self, dialect: &Dialect) -> Entry {
        let meter = Meter::start(dialect, self.rows.len().pow(2), self.spent);
        match self.failure.take().map_or_else(|| self.board(&meter), Err) {
            Ok(board) => {
                let doubt = self.doubt(&board, dialect);
                Entry::new(self.first_line, Item::Board(board)).with_doubt(doubt).with_spent(meter.spent())
            }
            Err(error) => Entry::new(self.first_line, Item::Invalid(error)),
        }
    }

    fn doubt(&self, board: &Board, dialect: &Dialect) -> Option<Doubt> {
        let rows = || self.rows.iter().map(|(_, row)| row);
        if !dialect.marks.is_usual() {
            None
        } else if board.givens().is_empty() {
            (board.size() > 1 && rows().all(|row| row.blocked.count_ones() == 1)).then_some(Doubt::Crosses)
        } else {
            (!dialect.takes_answers() && rows().any(|row| row.has_stars) && board.check().is_err())
                .then_some(Doubt::Stars)
        }
    }

    /// A line of dashes is a rule if the other rows have walls or labels, and it is not like them.
    fn drop_rules(&mut self) {
        let shape = |row: &Row| (row.squares([true; 2]).len(), row.has_walls, row.ends[0].is_some());
        let is_dashes = |row: &Row| row.dashes == row.width;
        let usual = self.rows.iter().find(|(_, row)| !is_dashes(row)).map(|(_, row)| shape(row));
        if let Some(usual) = usual.filter(|&(_, has_walls, has_label)| has_walls || has_label) {
            self.rows.retain(|(_, row)| !is_dashes(row) || shape(row) == usual);
        }
    }

    /// For each side that has labels, whether they are falling. Numbers are squares if the grid needs them.
    fn row_labels(&self) -> [Option<bool>; 2] {
        let mut labels = [None; 2];
        for side in 0..2 {
            let numbers = self.rows.iter().map(|(_, row)| row.ends[side].as_ref().map(|end| end.value));
            let sides = [side == 0 || labels[0].is_some(), side == 1];
            // In a tiny grid of 0 and 1, the first squares may run as labels do.
            let is_labelled = |row: &Row| row.digits < row.width || !self.labels.is_empty();
            let has_room = self
                .rows
                .first()
                .is_some_and(|(_, row)| is_labelled(row) && row.squares(sides).len() >= self.height());
            labels[side] =
                run(numbers).filter(|&(count, _)| has_room || count > 2).map(|(_, is_falling)| is_falling);
        }
        labels
    }

    fn board(&mut self, meter: &Meter) -> Result<Board, ParseError> {
        self.drop_rules();
        let (labels, height, first_line) = (self.row_labels(), self.height(), self.first_line);
        let refusal = |line, cause: String| Flaw::new(0, cause).on_line(line);
        let sides = labels.map(|labels| labels.is_some());
        let Some(size) = self.rows.first().map(|(_, row)| row.squares(sides).len() as u32) else {
            let cause = if self.size.is_some() {
                "no grid follows this size; does the line count the rest?"
            } else {
                "the grid has no rows"
            };
            return Err(refusal(first_line, cause.into()));
        };
        if size > MAX_SIZE {
            return Err(refusal(first_line, TOO_LARGE.into()));
        }
        for (line, row) in &self.rows {
            if let Some(flaw) =
                (0..2).filter(|&side| !sides[side]).find_map(|side| row.ends[side].as_ref()?.flaw.clone())
            {
                return Err(flaw.on_line(*line));
            }
            let width = row.squares(sides).len() as u32;
            if width != size {
                return Err(refusal(
                    *line,
                    format!("the grid is not square: this row has {width} cells, and the first has {size}"),
                ));
            }
        }
        let is_mirrored = self.labels.first().is_some_and(|&(_, is_falling)| is_falling);
        let cause = if size as usize != height {
            let advice = (self.rows[0].1.digits > 0 && height == 1).then_some(Advice::Rows);
            let cause = format!("the grid is not square: it is {size} wide and {height} high");
            return Err(Flaw::new(0, cause).with_advice(advice).on_line(first_line));
        } else if let Some(said) = self.size.filter(|&said| said != size) {
            format!("the grid has size {size}, and the line above it says {said}")
        } else if self.labels.iter().any(|&labels| labels != (size, is_mirrored))
            || labels == [Some(true), Some(false)]
            || labels == [Some(false), Some(true)]
        {
            "the labels do not fit the grid".into()
        } else {
            // Without labels, row 1 is the last line.
            if labels.into_iter().flatten().next().unwrap_or(true) {
                self.rows.reverse();
            }
            return self.fill(size, sides, is_mirrored, meter).map_err(|flaw| flaw.on_line(first_line));
        };
        Err(refusal(first_line, cause))
    }

    /// The rows are in order from 1, and as wide as they are many.
    fn fill(&mut self, size: u32, sides: [bool; 2], is_mirrored: bool, meter: &Meter) -> Result<Board, Flaw> {
        // Two bytes for each 8 bits of a tile, in a table that may be half empty.
        let bytes = |row: &Row| 5 * row.blocked.as_raw_slice().len() + 16 * row.queens.len();
        let _room = meter.claim(self.rows.iter().map(|(_, row)| bytes(row)).sum())?;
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
