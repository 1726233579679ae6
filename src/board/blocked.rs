use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{Diagonal, Square, set_bits};

/// The squares that take no queen.
#[derive(Clone, Debug, Default)]
pub(crate) struct Blocked {
    /// The squares blocked one by one, as a sparse bitmap: 8 by 8 tiles with a byte for each column. That is compact
    /// for a few squares on a huge board, for a mostly blocked grid, and for a blocked column or row.
    tiles: HashMap<(u32, u32), u64>,
    pub diagonals: BTreeSet<Diagonal>,
}

/// The bits of a tile's lowest row.
const LOWEST_ROW: u64 = 0x0101_0101_0101_0101;

fn tile_and_bit(square: Square) -> ((u32, u32), u64) {
    let (column, row) = (square.column.wrapping_sub(1), square.row.wrapping_sub(1));
    ((column / 8, row / 8), 1 << (8 * (column % 8) + row % 8))
}

impl Blocked {
    #[inline]
    pub fn insert(&mut self, square: Square) {
        let (tile, bit) = tile_and_bit(square);
        *self.tiles.entry(tile).or_default() |= bit;
    }

    /// Builds the set from one bitmap for each row, from row 1 up, with a bit for each column. A row's trailing zero
    /// bytes may be left out.
    pub fn from_rows(rows: &[&[u8]]) -> Self {
        // Moves bit i to bit 8i. Bit 7 is moved separately: in the product it would overlap a copy of bit 0, and carry.
        let spread = |byte: u8| {
            (u64::from(byte & 0x7f) * 0x0002_0408_1020_4081) & LOWEST_ROW | u64::from(byte >> 7) << 56
        };
        let tiles = rows.chunks(8).zip(0..).flat_map(|(band, up)| {
            (0..band.iter().fold(0, |most, row| row.len().max(most))).filter_map(move |across| {
                let bytes = band.iter().map(|row| row.get(across).copied().unwrap_or(0));
                let tile = bytes.zip(0..).fold(0, |tile, (byte, row)| tile | spread(byte) << row);
                (tile != 0).then_some(((across as u32, up), tile))
            })
        });
        let mut blocked = Self::default();
        blocked.tiles.reserve(tiles.clone().count());
        blocked.tiles.extend(tiles);
        blocked
    }

    pub fn contains(&self, square: Square) -> bool {
        self.contains_singly(square)
            || self.diagonals.contains(&Diagonal::Sum(square.sum()))
            || self.diagonals.contains(&Diagonal::Difference(square.difference()))
    }

    /// Like [`Self::contains`], but ignores blocked diagonals.
    #[inline]
    pub fn contains_singly(&self, square: Square) -> bool {
        let (tile, bit) = tile_and_bit(square);
        self.tiles.get(&tile).is_some_and(|tile| tile & bit != 0)
    }

    /// The mask of the 8 rows from `8 * tile` that are blocked in `column`, ignoring blocked diagonals. Rows and
    /// columns count from 0 here.
    #[inline]
    pub fn in_column(&self, column: u32, tile: u32) -> u8 {
        self.tiles.get(&(column / 8, tile)).map_or(0, |tile| (tile >> (8 * (column % 8))) as u8)
    }

    /// Like [`Self::in_column`], for a row.
    #[inline]
    pub fn in_row(&self, row: u32, tile: u32) -> u8 {
        let gathered =
            |tile: &u64| (tile >> (row % 8) & LOWEST_ROW).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        self.tiles.get(&(tile, row / 8)).map_or(0, gathered) as u8
    }

    pub fn has_singles(&self) -> bool {
        !self.tiles.is_empty()
    }

    /// The squares that were blocked one by one, by column and then by row.
    pub fn singles(&self) -> impl Iterator<Item = Square> {
        let mut tiles: Vec<_> = self.tiles.iter().map(|(&at, &bits)| (at, bits)).collect();
        tiles.sort_unstable();
        let stacks: Vec<Vec<_>> = tiles.chunk_by(|a, b| a.0.0 == b.0.0).map(<[_]>::to_vec).collect();
        let columns = stacks.into_iter().flat_map(|stack| std::iter::repeat_n(stack, 8).zip(0..));
        columns.flat_map(|(stack, within)| {
            stack.into_iter().flat_map(move |((across, up), bits)| {
                set_bits(bits >> (8 * within) & 0xff)
                    .map(move |bit| Square::new(8 * across + within + 1, 8 * up + bit as u32 + 1))
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{Blocked, Square};
    use crate::support::boards::Boards;

    #[test]
    fn tiles_hold_what_a_set_of_squares_does() {
        let squares = Boards::seeded(1).sparse(24, 12.0).blocked;
        let bits = |square: &dyn Fn(u32) -> (u32, u32)| {
            (0..8).map(|i| u8::from(squares.contains(&square(i))) << i).sum()
        };
        let (mut singly, mut rows) = (Blocked::default(), Vec::new());
        squares.iter().for_each(|&(column, row)| singly.insert(Square::new(column, row)));
        for (line, tile) in (0..24).flat_map(|line| (0..3).map(move |tile| (line, tile))) {
            let in_row = bits(&|i| (8 * tile + i + 1, line + 1));
            assert_eq!(singly.in_row(line, tile), in_row);
            assert_eq!(singly.in_column(line, tile), bits(&|i| (line + 1, 8 * tile + i + 1)));
            rows.push(in_row);
        }
        let mut expected: Vec<_> = squares.iter().map(|&(column, row)| Square::new(column, row)).collect();
        expected.sort();
        let by_rows = Blocked::from_rows(&rows.chunks(3).collect::<Vec<_>>());
        assert!(singly.singles().eq(expected.clone()) && by_rows.singles().eq(expected));
    }
}
