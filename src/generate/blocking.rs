//! Blocks squares or diagonals, drawn uniformly from those with no queen.
//! Each function returns whether there were enough.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

use crate::board::{Board, BoardError, Diagonal, Square};

/// A random number in `range`, up to `most`. If it can only be 0, `rng` is not used, so a seed keeps its boards.
fn how_many(range: &RangeInclusive<u32>, most: u64, rng: &mut impl Rng) -> Option<usize> {
    let range = u64::from(*range.start())..=most.min((*range.end()).into());
    (!range.is_empty()).then(|| if *range.end() == 0 { 0 } else { rng.random_range(range) as usize })
}

pub(super) fn squares(
    board: &mut Board,
    range: &RangeInclusive<u32>,
    rng: &mut impl Rng,
) -> Result<bool, BoardError> {
    let (size, free) = (board.size(), u64::from(board.size()).pow(2) - board.givens().len() as u64);
    let Some(mut count @ 1..) = how_many(range, free, rng) else {
        return Ok(*range.start() == 0);
    };
    let queens = board.queens();
    let is_free = |square: &Square| queens.binary_search(square).is_err();
    if count as u64 > free / 2 {
        let all = (1..=size).flat_map(|column| (1..=size).map(move |row| Square::new(column, row)));
        let mut all: Vec<Square> = all.filter(is_free).collect();
        all.shuffle(rng);
        return all[..count].iter().try_for_each(|&square| board.block(square)).map(|()| true);
    }
    while count > 0 {
        let square = Square::new(rng.random_range(1..=size), rng.random_range(1..=size));
        if is_free(&square) && !board.is_blocked(square) {
            board.block(square)?;
            count -= 1;
        }
    }
    Ok(true)
}

pub(super) fn diagonals(
    board: &mut Board,
    range: &RangeInclusive<u32>,
    rng: &mut impl Rng,
) -> Result<bool, BoardError> {
    let n = i64::from(board.size());
    let Some(count @ 1..) = how_many(range, (4 * n - 2) as u64 - 2 * board.givens().len() as u64, rng) else {
        return Ok(*range.start() == 0);
    };
    let of_queen = |queen: &Square| [Diagonal::Sum(queen.sum()), Diagonal::Difference(queen.difference())];
    let mut taken: BTreeSet<Diagonal> = board.givens().iter().flat_map(of_queen).collect();
    let wanted = taken.len() + count;
    while taken.len() < wanted {
        let offset = rng.random_range(1 - n..n);
        let diagonal =
            if rng.random() { Diagonal::Sum(n + 1 + offset) } else { Diagonal::Difference(offset) };
        if taken.insert(diagonal) {
            board.block_diagonal(diagonal)?;
        }
    }
    Ok(true)
}
