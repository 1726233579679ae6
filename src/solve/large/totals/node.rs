//! A position in the search: open squares, queens, and totals that have been fixed.

use super::thin::DiagonalCut;
use crate::board::Diagonal;
use crate::model::{Candidate, Graph};

/// The most totals on one path. A square has a bit for each.
pub(super) const MAX_TOTALS: usize = 32;

/// The coordinates of a board's lines, by the numbers that the [`Graph`] gives them.
pub(super) struct Geometry {
    pub empty: usize,
    /// The number of the first difference diagonal.
    pub differences: usize,
    /// For each line: its column, row, sum or difference.
    pub coordinates: Vec<i32>,
}

impl Geometry {
    pub fn new(graph: &Graph) -> Self {
        let straight = graph.columns.iter().chain(&graph.rows).map(|&line| line as i32 + 1);
        let diagonal =
            graph.diagonals.iter().map(|&(Diagonal::Sum(at) | Diagonal::Difference(at))| at as i32);
        let sums = graph.diagonals.partition_point(|diagonal| matches!(diagonal, Diagonal::Sum(_)));
        Self {
            empty: graph.empty,
            differences: 2 * graph.empty + sums,
            coordinates: straight.chain(diagonal).collect(),
        }
    }

    /// The numbers of the columns, rows, sums or differences, by rising coordinate.
    pub fn family(&self, family: usize) -> std::ops::Range<usize> {
        let bounds = [0, self.empty, 2 * self.empty, self.differences, self.coordinates.len()];
        bounds[family]..bounds[family + 1]
    }
}

/// An open square.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Open {
    /// Its column, row, sum and difference.
    pub lines: [u16; 4],
    /// A bit for each total that it counts towards.
    pub totals: u32,
}

impl Open {
    pub fn candidate(self) -> Candidate {
        self.lines.map(u32::from)
    }
}

#[derive(Clone)]
pub(super) struct Node {
    /// The open squares, sorted by column.
    pub open: Vec<Open>,
    pub queens: Vec<Open>,
    /// The weight of each line and then of each total, from which Newton's method starts.
    pub weights: Vec<f32>,
    /// For each total, how many queens it still needs.
    pub targets: Vec<i32>,
    /// An estimate of the logarithm of the number of completions.
    pub promise: f32,
    /// Whether a queen was placed that was not forced.
    pub has_guessed: bool,
    /// The cut that splits the board for its totals. It is chosen at the root, and kept below it.
    pub cut: Option<DiagonalCut>,
}

impl Node {
    pub fn root(graph: &Graph) -> Self {
        let open =
            graph.candidates.iter().map(|lines| Open { lines: lines.map(|line| line as u16), totals: 0 });
        Self {
            open: open.collect(),
            queens: Vec::new(),
            weights: vec![0.0; graph.line_count()],
            targets: Vec::new(),
            promise: 0.0,
            has_guessed: false,
            cut: None,
        }
    }

    pub fn place(&mut self, queen: Open) {
        let mut kept = 0;
        for i in 0..self.open.len() {
            let square = self.open[i];
            self.open[kept] = square;
            kept += usize::from(
                (0..4).fold(true, |apart, family| apart & (square.lines[family] != queen.lines[family])),
            );
        }
        self.open.truncate(kept);
        for (total, target) in self.targets.iter_mut().enumerate() {
            *target -= (queen.totals >> total & 1) as i32;
        }
        self.queens.push(queen);
    }

    /// Fills each column or row that has one open square, and leaves each line's number of open squares in
    /// `degrees`. False at a dead end.
    pub fn place_forced(&mut self, geometry: &Geometry, degrees: &mut Vec<u16>) -> bool {
        loop {
            self.count_degrees(geometry, degrees);
            let straight = &degrees[..2 * geometry.empty];
            if straight.iter().filter(|&&degree| degree > 0).count()
                < 2 * (geometry.empty - self.queens.len())
            {
                return false;
            }
            let is_alone =
                |square: &&Open| square.lines[..2].iter().any(|&line| straight[usize::from(line)] == 1);
            let Some(&queen) = straight.contains(&1).then(|| self.open.iter().find(is_alone)).flatten()
            else {
                return true;
            };
            self.place(queen);
        }
    }

    pub fn count_degrees(&self, geometry: &Geometry, degrees: &mut Vec<u16>) {
        degrees.clear();
        degrees.resize(geometry.coordinates.len(), 0);
        for square in &self.open {
            square.lines.iter().for_each(|&line| degrees[usize::from(line)] += 1);
        }
    }

    /// About the bytes that it holds.
    pub fn bytes(&self) -> usize {
        size_of::<Open>() * (self.open.len() + self.queens.len()) + size_of_val(&self.weights[..])
    }

    /// Starts a total over the open squares that `is_member`, with no target yet.
    pub fn add_total(&mut self, is_member: impl Fn(Open) -> bool) {
        let bit = self.targets.len();
        self.open.iter_mut().for_each(|square| square.totals |= u32::from(is_member(*square)) << bit);
        self.targets.push(0);
        self.weights.push(0.0);
    }
}
