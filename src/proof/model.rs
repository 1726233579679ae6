//! A board as constraints on 0/1 variables, short enough to audit against the rules by eye.

use std::io::{self, Write};

use thiserror::Error;

use super::Checker;
use crate::board::{Board, Fault, Square};
use crate::runtime::{Stopped, Watch};

/// A model with this many variables takes about 300 MB as a file.
const MAX_VARIABLES: usize = 4_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
pub(crate) enum ModelError {
    #[error("a model is limited to 4,000,000 open squares and givens")]
    TooLarge,
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

/// A column, a row, or a diagonal by its column + row or column - row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum BoardLine {
    Column(u32),
    Row(u32),
    Sum(i64),
    Difference(i64),
}

impl BoardLine {
    pub fn through(square: Square) -> [Self; 4] {
        [
            Self::Column(square.column),
            Self::Row(square.row),
            Self::Sum(square.sum()),
            Self::Difference(square.difference()),
        ]
    }

    pub fn needs_a_queen(self) -> bool {
        matches!(self, Self::Column(_) | Self::Row(_))
    }
}

/// How many of a constraint's squares hold a queen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    AtLeastOne,
    AtMostOne,
}

/// Calls `visit` with each line that some of the squares lie on, and those squares.
pub(super) fn for_each_line<E>(
    squares: &[Square],
    mut visit: impl FnMut(BoardLine, &[Square]) -> Result<(), E>,
) -> Result<(), E> {
    let mut squares = squares.to_vec();
    for family in 0..4 {
        let line = |square: &Square| BoardLine::through(*square)[family];
        squares.sort_unstable_by_key(|square| (line(square), *square));
        squares.chunk_by(|a, b| line(a) == line(b)).try_for_each(|on_it| visit(line(&on_it[0]), on_it))?;
    }
    Ok(())
}

pub(crate) struct Model {
    /// The open squares, and the givens that are not blocked, in order.
    pub variables: Vec<Square>,
    givens: Vec<Square>,
    /// How many columns, and how many rows, must hold a queen: the size, or 0 in a model made by [`Self::of_fault`].
    lines_to_fill: u32,
}

impl Model {
    pub fn new(board: &Board, watch: &Watch) -> Result<Self, ModelError> {
        let givens = board.queens();
        // A queen attacks at most three squares of a column, so a wide and nearly empty board is refused before any is listed.
        let open_a_column = (board.size() as usize).saturating_sub(3 * givens.len());
        let empty = (board.size() as usize).saturating_sub(givens.len());
        if !board.has_blocked() && open_a_column.saturating_mul(empty) > MAX_VARIABLES {
            return Err(ModelError::TooLarge);
        }
        let mut variables: Vec<Square> =
            givens.iter().copied().filter(|&given| !board.is_blocked(given)).collect();
        let checker = Checker::new(board);
        let mut columns = checker.open_squares();
        while variables.len() <= MAX_VARIABLES {
            let Some(open) = columns.next() else {
                variables.sort_unstable();
                return Ok(Self { variables, givens, lines_to_fill: board.size() });
            };
            variables.extend(open);
            watch.check()?;
        }
        Err(ModelError::TooLarge)
    }

    /// A model of only the givens that break a rule. It is small whatever the board's size.
    pub fn of_fault(fault: Fault) -> Self {
        let (variables, givens) = match fault {
            Fault::Attack(a, b) => (vec![a.min(b), a.max(b)], vec![a, b]),
            Fault::Blocked(given) => (Vec::new(), vec![given]),
            _ => unreachable!("givens break no other rule"),
        };
        Self { variables, givens, lines_to_fill: 0 }
    }

    /// Calls `visit` with each constraint: its line (`None` for a given), relation and squares. An at-least
    /// constraint may have no square, and then cannot be met.
    pub fn constraints<E>(
        &self,
        mut visit: impl FnMut(Option<BoardLine>, Relation, &[Square]) -> Result<(), E>,
    ) -> Result<(), E> {
        for given in &self.givens {
            let variable =
                self.variables.binary_search(given).map_or(&[][..], |_| std::slice::from_ref(given));
            visit(None, Relation::AtLeastOne, variable)?;
        }
        let mut has_a_square = [0, 1].map(|_| vec![false; self.lines_to_fill as usize]);
        for_each_line(&self.variables, |line, squares| {
            if let BoardLine::Column(number) | BoardLine::Row(number) = line
                && let Some(has) =
                    has_a_square[usize::from(line == BoardLine::Row(number))].get_mut(number as usize - 1)
            {
                *has = true;
                visit(Some(line), Relation::AtLeastOne, squares)?;
            }
            visit(Some(line), Relation::AtMostOne, squares)
        })?;
        for (has_a_square, line) in has_a_square.iter().zip([BoardLine::Column, BoardLine::Row]) {
            let mut closed = (1..).zip(has_a_square).filter(|(_, has)| !**has);
            closed.try_for_each(|(number, _)| visit(Some(line(number)), Relation::AtLeastOne, &[]))?;
        }
        Ok(())
    }

    pub fn constraint_count(&self) -> usize {
        let mut count = 0;
        let Ok(()) = self.constraints(|_, _, _| {
            count += 1;
            Ok::<(), std::convert::Infallible>(())
        });
        count
    }

    /// Writes the model in VeriPB's dialect of OPB, followed by `clauses`. A clause `(empty, taken)` holds if some
    /// square of `empty` has no queen, or some square of `taken` has one. Calls `written` for each constraint.
    pub fn write_opb(
        &self,
        out: &mut dyn Write,
        clauses: &[(&[Square], Vec<Square>)],
        mut written: impl FnMut(Option<BoardLine>, Relation),
    ) -> io::Result<()> {
        let count = self.constraint_count() + clauses.len();
        writeln!(out, "* #variable= {} #constraint= {count}", self.variables.len())?;
        let mut text = Vec::new();
        let mut write = |line, relation, empty: &[Square], taken: &[Square]| {
            text.clear();
            empty.iter().for_each(|&square| push_term(&mut text, "1 ~", square));
            taken.iter().for_each(|&square| push_term(&mut text, "1 ", square));
            text.extend_from_slice(if relation == Relation::AtLeastOne { b">= 1 ;\n" } else { b"<= 1 ;\n" });
            written(line, relation);
            out.write_all(&text)
        };
        self.constraints(|line, relation, squares| write(line, relation, &[], squares))?;
        clauses.iter().try_for_each(|(empty, taken)| write(None, Relation::AtLeastOne, empty, taken))
    }
}

/// Appends `prefix`, the name of a square's variable, and a space.
pub(crate) fn push_term(text: &mut Vec<u8>, prefix: &str, square: Square) {
    let mut digits = itoa::Buffer::new();
    text.extend_from_slice(prefix.as_bytes());
    text.push(b'q');
    text.extend_from_slice(digits.format(square.column).as_bytes());
    text.push(b'_');
    text.extend_from_slice(digits.format(square.row).as_bytes());
    text.push(b' ');
}
