//! Pure functions from the text of one board to that board. They guess at nothing.

pub(super) mod brackets;
pub(crate) mod clean;
pub(super) mod csplib;
pub(super) mod fen;
pub(super) mod grid;
pub(super) mod header;
pub(super) mod json;
pub(super) mod lines;
pub(super) mod marks;
pub(super) mod pairs;
pub(super) mod plain_json;
pub(super) mod rows;
pub(super) mod table;

use super::flaw::Flaw;
use super::meter::Meter;
use crate::board::{Board, Origin};

/// The formats whose pieces are plain text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Syntax {
    Lines,
    /// A column and a row for each queen, columns rising.
    Answers,
    /// The same in any order.
    Pairs,
    Rows(Origin),
    Fen,
    Json,
    Csplib,
}

/// Reads a piece in any syntax but JSON, which may hold more than a board.
pub(super) fn read(syntax: Syntax, text: &[u8], meter: &mut Meter, board: &mut Board) -> Result<(), Flaw> {
    // The text, and its squares.
    let _room = meter.reserve(4 * text.len())?;
    match syntax {
        _ if brackets::is_several_lists(text) => {
            Err(Flaw::new(0, "these are several lists; each board needs a line of its own"))
        }
        Syntax::Lines if brackets::grouping(text) == brackets::Grouping::SplitsAPair => Err(Flaw::new(
            0,
            "the brackets do not fit a size and its pairs; each board needs a line of its own",
        )),
        Syntax::Lines | Syntax::Json => lines::read(text, meter, board),
        Syntax::Answers => pairs::read_in_order(text, 0, meter, board),
        Syntax::Pairs => pairs::read(text, meter, board),
        Syntax::Rows(origin) => rows::read(text, origin, meter, board),
        Syntax::Fen => fen::read(text, meter, board),
        Syntax::Csplib => csplib::read(text, meter).map(|read| *board = read),
    }
}
