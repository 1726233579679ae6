//! A scene as the data that `board.js` draws.

use serde::Serialize;

use crate::board::{Board, Origin, Square};
use crate::draw::Scene;
use crate::explain::Line;

/// What is drawn on a square.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    /// A queen of the puzzle.
    Given,
    /// A queen of the player or the search.
    Placed,
    /// A queen that a hint or an argument supposes.
    Supposed,
    /// A blocked square.
    Blocked,
    /// An empty square under attack.
    Attacked,
    /// An open square of the line in question.
    Open,
    /// An open square that leads to no completion.
    Wrong,
    /// A ring around a queen that breaks a rule.
    Fault,
    /// A ring around a queen or a blocked square that is to blame.
    Blamed,
}

/// What is drawn along a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stroke {
    /// Two queens that attack each other.
    Attack,
    /// The line in question.
    Focus,
    /// A line that cannot be filled.
    Dead,
    /// A column or row with a weight.
    Needy,
    /// A diagonal with a weight.
    Scarce,
}

/// A board, with marks on its squares and strokes between them.
#[derive(Clone, Debug, Serialize)]
pub struct View {
    size: u32,
    /// The name of the first column and row.
    origin: u32,
    /// Each is a kind, a column and a row.
    marks: Vec<(Mark, u32, u32)>,
    /// Each is a kind, the squares at its ends, and a strength from 0 to 1.
    strokes: Vec<(Stroke, [u32; 2], [u32; 2], f64)>,
}

impl View {
    /// A board and its attacks. Its queens are givens, except for those in `placed`.
    pub fn new(board: &Board, placed: &[Square]) -> Self {
        Self::of(&Scene::new(board, Vec::new(), Origin::One), placed)
    }

    pub(super) fn of(scene: &Scene, placed: &[Square]) -> Self {
        let size = scene.board.size();
        let mut view = Self { size, origin: scene.origin.name(1), marks: Vec::new(), strokes: Vec::new() };
        let attacked = scene.attacked();
        view.add(Mark::Attacked, scene.empty_squares().filter(|&square| attacked(square)));
        view.add(
            Mark::Open,
            scene.empty_squares().filter(|&square| scene.is_stuck(square) && !attacked(square)),
        );
        view.add(Mark::Blocked, scene.board.blocked());
        for &queen in &scene.givens {
            view.add(if placed.contains(&queen) { Mark::Placed } else { Mark::Given }, [queen]);
        }
        view.add(Mark::Supposed, scene.added.iter().copied());
        match &scene.offenders[..] {
            [] => view.add(Mark::Blamed, scene.blamed.iter().copied()),
            offenders => view.add(Mark::Fault, offenders.iter().copied()),
        }
        for (a, b) in &scene.attacks {
            view.strokes.push((Stroke::Attack, [a.column, a.row], [b.column, b.row], 1.0));
        }
        view.add_weights(scene);
        view
    }

    /// Marks these squares, over whatever they have.
    pub fn add(&mut self, mark: Mark, squares: impl IntoIterator<Item = Square>) {
        self.marks.extend(squares.into_iter().map(|square| (mark, square.column, square.row)));
    }

    /// Takes away every mark of this kind.
    pub fn remove(&mut self, mark: Mark) {
        self.marks.retain(|&(kind, ..)| kind != mark);
    }

    /// Outlines a whole column or row.
    pub fn outline(&mut self, stroke: Stroke, line: Line) {
        self.add_line(stroke, line, 1.0);
    }

    fn add_line(&mut self, stroke: Stroke, line: Line, strength: f64) {
        self.strokes.push(match line {
            Line::Column(column) => (stroke, [column, 1], [column, self.size], strength),
            Line::Row(row) => (stroke, [1, row], [self.size, row], strength),
        });
    }

    fn add_weights(&mut self, scene: &Scene) {
        let Some(weights) = &scene.weights else {
            return;
        };
        let (share, n) = (scene.share_of_heaviest(), i64::from(self.size));
        let columns = weights.columns.iter().map(|(&column, &weight)| (Line::Column(column), weight));
        let rows = weights.rows.iter().map(|(&row, &weight)| (Line::Row(row), weight));
        columns.chain(rows).for_each(|(line, weight)| self.add_line(Stroke::Needy, line, share(weight)));
        // On each diagonal, row = start + slope * column.
        let falling = weights.sums.iter().map(|(&sum, &weight)| (sum, -1, weight));
        let rising = weights.differences.iter().map(|(&difference, &weight)| (-difference, 1, weight));
        for (start, slope, weight) in falling.chain(rising) {
            let squares = (1..=n).map(|column| [column, start + slope * column]);
            let squares = squares.filter(|[_, row]| (1..=n).contains(row));
            let squares = squares.map(|square| square.map(|line| line as u32));
            if let Some((from, to)) = squares.clone().next().zip(squares.clone().next_back()) {
                self.strokes.push((Stroke::Scarce, from, to, share(weight)));
            }
        }
    }
}
