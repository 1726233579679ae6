//! What a picture shows, independent of its format.

use std::collections::HashMap;

use crate::board::{Board, Origin, Placement, Square};
use crate::explain::Line;
use crate::proof::Weights;

/// All lists are sorted.
pub(crate) struct Scene<'a> {
    pub board: &'a Board,
    pub origin: Origin,
    pub givens: Vec<Square>,
    pub added: Vec<Square>,
    /// Pairs of queens that are adjacent along a line, and so attack each other.
    pub attacks: Vec<(Square, Square)>,
    /// Queens that attack, or stand on a blocked square.
    pub offenders: Vec<Square>,
    /// Givens that are to blame for there being no solution.
    pub blamed: Vec<Square>,
    /// Squares that lead to a solution.
    pub viable: Vec<Square>,
    /// Lines that cannot all be filled.
    pub stuck_columns: Vec<u32>,
    pub stuck_rows: Vec<u32>,
    pub weights: Option<Weights>,
}

impl<'a> Scene<'a> {
    /// `added`, which is sorted, may repeat givens, and may stray off the board.
    pub fn new(board: &'a Board, mut added: Vec<Square>, origin: Origin) -> Self {
        let (givens, lines) = (board.queens(), 1..=board.size());
        added.retain(|queen| {
            lines.contains(&queen.column)
                && lines.contains(&queen.row)
                && givens.binary_search(queen).is_err()
        });
        let queens = || givens.iter().chain(&added).copied();
        let attacks = attacks(board.size(), queens().collect());
        let mut offenders: Vec<Square> = attacks
            .iter()
            .flat_map(|&(a, b)| [a, b])
            .chain(queens().filter(|&queen| board.is_blocked(queen)))
            .collect();
        offenders.sort_unstable();
        offenders.dedup();
        Self {
            board,
            origin,
            givens,
            added,
            attacks,
            offenders,
            blamed: Vec::new(),
            viable: Vec::new(),
            stuck_columns: Vec::new(),
            stuck_rows: Vec::new(),
            weights: None,
        }
    }

    /// A board, with somebody's answer on it if there is one.
    pub fn of_answer(board: &'a Board, answer: Option<&Placement>, origin: Origin) -> Self {
        Self::new(board, answer.iter().flat_map(|answer| answer.queens()).collect(), origin)
    }

    pub fn stick(&mut self, line: Line) {
        match line {
            Line::Column(column) => self.stuck_columns.push(column),
            Line::Row(row) => self.stuck_rows.push(row),
        }
    }

    pub fn is_stuck(&self, square: Square) -> bool {
        self.stuck_columns.contains(&square.column) || self.stuck_rows.contains(&square.row)
    }

    /// Which squares are under attack, by column and then row; nothing once every column is filled.
    pub fn attacked(&self) -> impl Fn(Square) -> bool {
        let size = self.board.size();
        let queens = self.givens.iter().chain(&self.added);
        let partial = self.givens.len() + self.added.len() < size as usize;
        let used: std::collections::HashSet<_> =
            queens.filter(|_| partial).flat_map(|&queen| lines(size, queen)).collect();
        move |square| lines(size, square).iter().any(|line| used.contains(line))
    }

    /// A weight as a share of the heaviest one, from 0 to 1.
    pub fn share_of_heaviest(&self) -> impl Fn(i64) -> f64 {
        let weights = self.weights.iter().flat_map(|Weights { columns, rows, sums, differences }| {
            columns.values().chain(rows.values()).chain(sums.values()).chain(differences.values())
        });
        let heaviest = weights.copied().fold(1, i64::max) as f64;
        move |weight| weight.max(0) as f64 / heaviest
    }

    /// The squares that have no queen and are not blocked.
    pub fn empty_squares(&self) -> impl Iterator<Item = Square> {
        let size = self.board.size();
        let squares = (1..=size).flat_map(move |column| (1..=size).map(move |row| Square::new(column, row)));
        squares.filter(|square| {
            ![&self.givens, &self.added].iter().any(|queens| queens.binary_search(square).is_ok())
                && !self.board.is_blocked(*square)
        })
    }
}

/// Numbers the four lines through a square.
fn lines(size: u32, Square { column, row }: Square) -> [u32; 4] {
    [column, size + row, 2 * size + column + row, 5 * size + column - row]
}

fn attacks(size: u32, mut queens: Vec<Square>) -> Vec<(Square, Square)> {
    // Most pictures have no attack, and `Board::check` finds that out far faster.
    if Board::with_queens(size, queens.iter().map(|queen| (queen.column, queen.row)))
        .is_ok_and(|board| board.check().is_ok())
    {
        return Vec::new();
    }
    queens.sort_unstable();
    let mut last_on = HashMap::new();
    let mut attacks = Vec::new();
    for queen in queens {
        attacks.extend(
            lines(size, queen).into_iter().filter_map(|line| Some((last_on.insert(line, queen)?, queen))),
        );
    }
    attacks
}
