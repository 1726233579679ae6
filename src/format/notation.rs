//! Writes a board itself, so that it reads back as the same board, or refuses it.

use std::io::{self, Write};

use super::{Style, Writer, fen, models, rows};
use crate::board::Board;
use crate::proof::Model;

/// A way to write a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notation {
    /// `4 1 2`
    Lines,
    /// `2 0 0 0`
    Rows,
    /// A picture in `Q`, `.` and `x`, and an empty line.
    Grid,
    /// `{"n":4,"queens":[[1,2]]}`
    Json,
    /// `4/4/Q3/4`
    Fen,
    /// One board's constraints, in VeriPB's dialect of OPB.
    Opb,
    /// The same in DIMACS CNF, for a SAT solver.
    Cnf,
    /// The same in the LP format, for an integer solver.
    Lp,
    /// The same in standard OPB, for a pseudo-Boolean solver.
    Pb,
}

impl Notation {
    pub(crate) fn is_model(self) -> bool {
        matches!(self, Self::Opb | Self::Cnf | Self::Lp | Self::Pb)
    }

    /// The style whose `Invalid Input` suits this notation.
    pub(crate) fn style(self) -> Style {
        match self {
            Self::Grid => Style::Grid,
            Self::Json => Style::Json,
            _ => Style::Pairs,
        }
    }

    /// For a notation that is no model, and a writer in its style.
    pub(crate) fn write_board(
        self,
        out: &mut Vec<u8>,
        board: &Board,
        writer: &Writer,
    ) -> Result<(), &'static str> {
        match self {
            Self::Grid if board.givens().iter().any(|&given| board.is_blocked(given)) => {
                return Err("a grid cannot hold a queen on a blocked square");
            }
            Self::Grid => Style::Grid.check_size(board.size())?,
            Self::Json => {}
            _ if board.has_blocked() => return Err("only `grid` and `json` can hold blocked squares"),
            _ => {}
        }
        match self {
            Self::Rows => rows::write(out, board, writer.origin())?,
            Self::Fen => fen::write(out, board),
            _ => writer.board(out, board),
        }
        Ok(())
    }

    pub(crate) fn write_model(self, out: &mut dyn Write, model: &Model) -> io::Result<()> {
        match self {
            Self::Cnf => models::write_cnf(out, model),
            Self::Lp => models::write_lp(out, model),
            Self::Pb => models::write_pb(out, model),
            _ => model.write_opb(out, &[], |_, _| {}),
        }
    }
}
