use std::collections::{BTreeMap, BTreeSet};

use super::{Diagonal, Square};

/// The squares that take no queen.
#[derive(Clone, Debug, Default)]
pub(crate) struct Blocked {
    /// Single squares, 64 rows of a column to a word: small both for a few squares on a huge board
    /// and for a grid that is mostly blocked.
    words: BTreeMap<(u32, u32), u64>,
    pub diagonals: BTreeSet<Diagonal>,
}

fn word_and_bit(square: Square) -> ((u32, u32), u64) {
    let row = square.row.wrapping_sub(1);
    ((square.column, row / 64), 1 << (row % 64))
}

impl Blocked {
    pub fn insert(&mut self, square: Square) {
        let (word, bit) = word_and_bit(square);
        *self.words.entry(word).or_default() |= bit;
    }

    pub fn contains(&self, square: Square) -> bool {
        self.contains_singly(square)
            || self.diagonals.contains(&Diagonal::Sum(square.sum()))
            || self.diagonals.contains(&Diagonal::Difference(square.difference()))
    }

    /// Like [`Self::contains`], for callers that have dealt with the diagonals.
    pub fn contains_singly(&self, square: Square) -> bool {
        let (word, bit) = word_and_bit(square);
        self.words.get(&word).is_some_and(|word| word & bit != 0)
    }

    /// The squares that were blocked one by one, in order.
    pub fn singles(&self) -> impl Iterator<Item = Square> {
        self.words.iter().flat_map(|(&(column, index), &word)| {
            super::set_bits(word).map(move |bit| Square::new(column, 64 * index + bit as u32 + 1))
        })
    }
}
