//! Pictures of boards, and explanations for people. Column 1 is on the left and row 1 at the bottom, and no
//! meaning rests on colour alone.

mod cases;
pub(crate) mod explain;
mod heat;
pub mod page;
mod scene;
pub(crate) mod svg;
mod terminal;
pub(crate) mod trace;
mod words;

pub(crate) use scene::Scene;
pub(crate) use terminal::Terminal;

use crate::board::{Board, Origin, Placement};
use crate::explain::Explanation;
use svg::Layout;

/// The format that boards are drawn in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Picture {
    /// ASCII, for sizes up to 200.
    Text,
    /// The same, with a terminal's colours.
    ColouredText,
    /// One SVG document for all the boards, of any size.
    Svg,
}

impl Picture {
    /// Draws a board under a caption, with an answer on it if there is one. `None` if it is too large for text.
    ///
    /// ```
    /// use nqueens::{Board, Picture, Placement};
    ///
    /// let text = Picture::Text.of_board(&Board::new(1)?, Some(&Placement::from_rows([1])));
    /// assert_eq!(text.unwrap(), "Size 1, solved\n1  q\n   1\nq added\n");
    /// # Ok::<(), nqueens::BoardError>(())
    /// ```
    pub fn of_board(self, board: &Board, answer: Option<&Placement>) -> Option<String> {
        let caption = words::capitalised(&caption(board, answer, Origin::One));
        let scene = Scene::of_answer(board, answer, Origin::One);
        match self.terminal() {
            Some(terminal) => Some(format!("{caption}\n{}\n", terminal.draw(&scene)?)),
            None => Some(svg::document(Layout::Gallery, |sheet| sheet.add(&caption, Some(&scene)))),
        }
    }

    /// Puts a board's [explanation](crate::Solver::explain) in words, and draws it. Where the board is too large for
    /// text, there are only the words. It does not check that `explanation` is of this board.
    pub fn of_explanation(self, board: &Board, explanation: &Explanation) -> String {
        match self.terminal() {
            Some(terminal) => words::capitalised(&explain::text(terminal, board, explanation, Origin::One)),
            None => svg::document(Layout::Column, |sheet| {
                explain::add_panels(sheet, "", board, explanation, Origin::One)
            }),
        }
    }

    /// An SVG heat map of a number for each square, by column and then row: [counts](crate::Solver::count_by_square) or
    /// [shares](crate::Estimate::squares). Numbers that are missing are 0.
    pub fn heat_map(board: &Board, squares: &[Vec<f64>]) -> String {
        let all = squares.first().map_or(0.0, |column| column.iter().sum::<f64>()).max(f64::MIN_POSITIVE);
        let shares: Vec<Vec<f64>> =
            squares.iter().map(|column| column.iter().map(|number| number / all).collect()).collect();
        svg::document(Layout::Gallery, |sheet| {
            sheet.add_shares(&format!("Size {}", board.size()), board, &shares, Origin::One)
        })
    }

    /// `None` for SVG.
    pub(crate) fn terminal(self) -> Option<Terminal> {
        (self != Self::Svg).then_some(Terminal { coloured: self == Self::ColouredText })
    }
}

/// Such as "size 8", "size 8, solved", or the size and a fault.
pub(crate) fn caption(board: &Board, answer: Option<&Placement>, origin: Origin) -> String {
    let size = board.size();
    match answer.map_or_else(|| board.check(), |answer| board.verify(answer)) {
        Err(fault) => format!("size {size}, {}", fault.named_from(origin)),
        Ok(()) if answer.is_some() => format!("size {size}, solved"),
        Ok(()) => format!("size {size}"),
    }
}
