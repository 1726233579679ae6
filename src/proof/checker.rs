//! Checks weights against a board. It tracks the lines in use itself, independently of the engines.
//!
//! It divides the board into square tiles. Where a tile's heaviest column and row do not outweigh its lightest free
//! diagonals, no square in it can violate the inequality, and the tile is skipped. So weights that are constant over
//! long runs of lines are checked quickly at any size.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use bitvec::prelude::*;

use super::Weights;
use crate::board::{Blocked, Board, Diagonal, Square};

/// Roughly the most tiles along one side of the board, and the least width of a tile.
const MOST_TILES: u32 = 1024;
const NARROWEST_TILE: u32 = 32;

#[derive(Clone)]
pub(crate) struct Checker {
    size: u32,
    /// The columns, rows, sums and differences that hold a queen or are blocked, numbered by [`Self::lines`].
    used: [BitVec; 4],
    blocked: Option<Arc<Blocked>>,
}

impl Checker {
    pub fn new(board: &Board) -> Self {
        let n = board.size() as usize;
        let used = [n, n, 2 * n, 2 * n].map(|lines| bitvec![0; lines]);
        let mut checker = Self { size: board.size(), used, blocked: board.blocked_set().cloned() };
        board.givens().iter().for_each(|&given| checker.set_queen(given, true));
        for diagonal in board.blocked_set().iter().flat_map(|blocked| &blocked.diagonals) {
            match *diagonal {
                Diagonal::Sum(sum) => checker.used[2].set(sum as usize - 2, true),
                Diagonal::Difference(difference) => {
                    checker.used[3].set((n as i64 + difference) as usize, true)
                }
            }
        }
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

    /// The empty columns if `family` is 0, or the empty rows if it is 1.
    pub fn empty(&self, family: usize) -> impl Iterator<Item = u32> {
        self.used[family].iter_zeros().map(|line| line as u32 + 1)
    }

    /// Whether a square is open, given that its column and row are empty.
    fn is_open(&self, square: Square) -> bool {
        let [_, _, sum, difference] = self.lines(square);
        !self.used[2][sum]
            && !self.used[3][difference]
            && !self.blocked.as_ref().is_some_and(|blocked| blocked.contains_singly(square))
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
        let span =
            |used: &BitVec| used.last_zero().zip(used.first_zero()).map_or(0, |(last, first)| last - first);
        let span = span(&self.used[0]).max(span(&self.used[1])) as u32;
        let width = (span / MOST_TILES).next_power_of_two().max(NARROWEST_TILE);
        let (columns, rows) = (self.runs(0, columns, width), self.runs(1, rows, width));
        let n = i64::from(self.size);
        let sums = Diagonals::new(sums, &self.used[2], 2, 2, width);
        let differences = Diagonals::new(differences, &self.used[3], -n, 0, width);

        columns.iter().all(|columns| {
            rows.iter().all(|rows| {
                // A tile meets two runs of sums, and two of differences.
                let (sum, difference) = (columns.number + rows.number, columns.number - rows.number - 1);
                let Some(least) = sums.least(sum).zip(differences.least(difference)).map(|(a, b)| a + b)
                else {
                    return true;
                };
                let heaviest_row = rows.heaviest_first().next().map_or(0, |(_, weight)| weight);
                let mut columns =
                    columns.heaviest_first().take_while(|(_, weight)| weight + heaviest_row > least);
                columns.all(|(column, load)| {
                    rows.heaviest_first().take_while(|(_, weight)| load + weight > least).all(
                        |(row, weight)| {
                            let square = Square::new(column, row);
                            !self.is_open(square)
                                || load + weight
                                    <= sums.weight(square.sum()) + differences.weight(square.difference())
                        },
                    )
                })
            })
        })
    }

    /// The empty columns or rows, grouped into runs of one tile's width.
    fn runs(&self, family: usize, weights: &BTreeMap<u32, i64>, width: u32) -> Vec<TileLines> {
        let mut runs: Vec<TileLines> = Vec::new();
        let mut weights = weights.iter().filter(|&(_, &weight)| weight != 0).peekable();
        for line in self.empty(family) {
            let number = i64::from((line - 1) / width);
            if runs.last().is_none_or(|run| run.number != number) {
                runs.push(TileLines { number, weighted: Vec::new(), others: Vec::new() });
            }
            let run = runs.last_mut().expect("one was just made");
            match weights.next_if(|&(&weighted, _)| weighted == line) {
                Some((_, &weight)) => run.weighted.push((line, weight)),
                None => run.others.push(line),
            }
        }
        runs.iter_mut().for_each(|run| run.weighted.sort_unstable_by_key(|&(_, weight)| Reverse(weight)));
        runs
    }
}

/// The empty columns of one column of tiles, or the empty rows of one row of tiles.
struct TileLines {
    number: i64,
    /// The lines of nonzero weight, heaviest first.
    weighted: Vec<(u32, i64)>,
    /// The lines of weight 0.
    others: Vec<u32>,
}

impl TileLines {
    fn heaviest_first(&self) -> impl Iterator<Item = (u32, i128)> {
        let (positive, negative) =
            self.weighted.split_at(self.weighted.partition_point(|&(_, weight)| weight > 0));
        let others = self.others.iter().map(|&line| (line, 0));
        let all = positive.iter().copied().chain(others).chain(negative.iter().copied());
        all.map(|(line, weight)| (line, weight.into()))
    }
}

fn weighs_only_empty(weights: &BTreeMap<u32, i64>, used: &BitSlice) -> bool {
    let is_empty = |line: u32| line >= 1 && used.get(line as usize - 1).is_some_and(|used| !*used);
    weights.iter().all(|(&line, &weight)| weight == 0 || is_empty(line))
}

fn total<K>(weights: &BTreeMap<K, i64>) -> i128 {
    weights.values().map(|&weight| i128::from(weight)).sum()
}

/// The weights of the diagonals of one direction.
struct Diagonals<'w> {
    weights: &'w BTreeMap<i64, i64>,
    first_run: i64,
    /// For each run of one tile's width of diagonals, the least weight of a free diagonal, if the run has one.
    least: Vec<Option<i64>>,
}

impl<'w> Diagonals<'w> {
    /// `first` is the diagonal that bit 0 of `used` stands for. `corner` is the diagonal through the square (1, 1),
    /// where run 0 starts.
    fn new(weights: &'w BTreeMap<i64, i64>, used: &BitSlice, first: i64, corner: i64, width: u32) -> Self {
        let (width, end) = (i64::from(width), first + used.len() as i64);
        let first_run = (first - corner).div_euclid(width);
        let least_from = |start: i64| {
            let names = start.max(first)..end.min(start + width);
            let free = used[(names.start - first) as usize..(names.end - first) as usize].count_zeros();
            let weighted = weights.range(names).filter(|&(name, _)| !used[(name - first) as usize]);
            let (count, least) =
                weighted.fold((0, i64::MAX), |(count, least), (_, &weight)| (count + 1, least.min(weight)));
            (free > 0).then_some(if count < free { 0 } else { least })
        };
        let starts = (corner + first_run * width..end).step_by(width as usize);
        Self { weights, first_run, least: starts.map(least_from).collect() }
    }

    /// The least weight of a free diagonal in this run and the next.
    fn least(&self, run: i64) -> Option<i128> {
        let of = |run: i64| *self.least.get(usize::try_from(run - self.first_run).ok()?)?;
        of(run).into_iter().chain(of(run + 1)).min().map(i128::from)
    }

    fn weight(&self, diagonal: i64) -> i128 {
        self.weights.get(&diagonal).map_or(0, |&weight| weight.into())
    }
}
