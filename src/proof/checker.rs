//! Checks weights against a board. It keeps its own account of the lines in use, apart from the engines'.

use std::collections::BTreeMap;
use std::sync::Arc;

use bitvec::prelude::*;

use super::Weights;
use crate::board::{Blocked, Board, Square};

#[derive(Clone)]
pub(crate) struct Checker {
    size: u32,
    /// The columns, rows, sums and differences that hold a queen, numbered by [`Self::lines`].
    used: [BitVec; 4],
    blocked: Option<Arc<Blocked>>,
}

impl Checker {
    pub fn new(board: &Board) -> Self {
        let n = board.size() as usize;
        let used = [n, n, 2 * n, 2 * n].map(|lines| bitvec![0; lines]);
        let mut checker = Self { size: board.size(), used, blocked: board.blocked_set().cloned() };
        board.givens().iter().for_each(|&given| checker.set_queen(given, true));
        checker
    }

    /// Adds a queen, or takes away one that attacks no other.
    pub fn set_queen(&mut self, square: Square, present: bool) {
        for (line, used) in self.lines(square).into_iter().zip(&mut self.used) {
            used.set(line, present);
        }
    }

    fn lines(&self, square: Square) -> [usize; 4] {
        let (column, row) = (square.column as usize - 1, square.row as usize - 1);
        [column, row, column + row, self.size as usize + column - row]
    }

    /// The open squares of each empty column in turn.
    pub fn open_squares(&self) -> impl Iterator<Item = Vec<Square>> {
        let rows: Vec<u32> = self.empty(1).collect();
        self.empty(0).map(move |column| {
            rows.iter().map(|&row| Square::new(column, row)).filter(|&square| self.is_open(square)).collect()
        })
    }

    fn empty(&self, family: usize) -> impl Iterator<Item = u32> {
        self.used[family].iter_zeros().map(|line| line as u32 + 1)
    }

    /// For a square whose column and row are empty.
    fn is_open(&self, square: Square) -> bool {
        let [_, _, sum, difference] = self.lines(square);
        !self.used[2][sum]
            && !self.used[3][difference]
            && !self.blocked.as_ref().is_some_and(|blocked| blocked.contains(square))
    }

    /// Whether the weights meet every condition that [`Weights`] states.
    pub fn is_refuted_by(&self, weights: &Weights) -> bool {
        let Weights { columns, rows, sums, differences } = weights;
        if !weighs_only_empty(columns, &self.used[0])
            || !weighs_only_empty(rows, &self.used[1])
            || sums.values().chain(differences.values()).any(|&weight| weight < 0)
            || total(columns) + total(rows) <= total(sums) + total(differences)
        {
            return false;
        }
        let (sums, differences) = (Sorted::new(sums), Sorted::new(differences));
        let obeys = |square: Square, load: i128| {
            // No diagonal is negative, so only a positive load can break the inequality.
            load <= 0
                || !self.is_open(square)
                || load <= sums.weight(square.sum()) + differences.weight(square.difference())
        };
        let weighted_rows: Vec<(u32, i64)> =
            rows.iter().map(|(&row, &weight)| (row, weight)).filter(|&(_, weight)| weight != 0).collect();
        let other_rows: Vec<u32> =
            self.empty(1).filter(|row| rows.get(row).is_none_or(|&weight| weight == 0)).collect();
        self.empty(0).all(|column| {
            let load = i128::from(columns.get(&column).copied().unwrap_or(0));
            weighted_rows
                .iter()
                .all(|&(row, weight)| obeys(Square::new(column, row), load + i128::from(weight)))
                && (load <= 0 || other_rows.iter().all(|&row| obeys(Square::new(column, row), load)))
        })
    }
}

fn weighs_only_empty(weights: &BTreeMap<u32, i64>, used: &BitSlice) -> bool {
    let is_empty = |line: u32| line >= 1 && used.get(line as usize - 1).is_some_and(|used| !*used);
    weights.iter().all(|(&line, &weight)| weight == 0 || is_empty(line))
}

fn total<K>(weights: &BTreeMap<K, i64>) -> i128 {
    weights.values().map(|&weight| i128::from(weight)).sum()
}

/// The weights of diagonals, in a form that is quicker to search than their map.
struct Sorted(Vec<i64>, Vec<i64>);

impl Sorted {
    fn new(weights: &BTreeMap<i64, i64>) -> Self {
        Self(weights.keys().copied().collect(), weights.values().copied().collect())
    }

    fn weight(&self, diagonal: i64) -> i128 {
        self.0.binary_search(&diagonal).map_or(0, |at| self.1[at].into())
    }
}
