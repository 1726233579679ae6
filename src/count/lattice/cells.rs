//! One colour's table: for each pair of column sets, how many ways its queens can be placed.

use fearless_simd::{i16x8, i16x16, i32x4, prelude::*, u16x32, u64x2, u64x4};

use super::slices::Bits;

/// The largest usable cell. Additions saturate, and the dot product reads cells as `i16`, so a table with a larger
/// cell cannot be trusted.
pub(super) const MAX_CELL: u32 = (1 << 15) - 1;
/// The columns of a tile: one cache line of cells.
pub(super) const TILE: usize = 32;

/// The table is stored in *tiles* of 32 columns, each of them row by row.
#[derive(Clone, Default)]
pub(super) struct Cells {
    lines: Vec<Bits>,
    rows: usize,
}

impl Cells {
    /// Whether tables with these largest cells may be multiplied: sixteen products must fit a `u32`.
    pub fn can_multiply(largest: u32, other: u32) -> bool {
        largest.max(other) <= MAX_CELL && largest * other < 1 << 28
    }

    /// Makes a table of zeros, padded to multiples of 8 rows and 32 columns.
    pub fn reset(&mut self, rows: usize, columns: usize) {
        self.rows = rows.next_multiple_of(8);
        self.lines.clear();
        self.lines.reserve_exact(self.rows * columns.div_ceil(TILE));
        self.lines.resize(self.rows * columns.div_ceil(TILE), Bits::ZERO);
    }

    #[inline(always)]
    pub fn get(&self, row: usize, column: usize) -> u16 {
        self.flat()[TILE * row + self.column_start(column)]
    }

    /// Makes this the transpose of a table with this many columns.
    #[inline(always)]
    pub fn transpose<S: Simd>(&mut self, simd: S, other: &Self, columns: usize) {
        self.reset(columns, other.rows);
        for i in (0..self.rows).step_by(8) {
            for j in (0..other.rows).step_by(8) {
                let lines = &mut self.tile_mut(j / TILE)[i..][..8];
                for (line, row) in lines.iter_mut().zip(transposed(other.square(simd, j, i))) {
                    row.cast_unsigned().store_slice(&mut line[j % TILE..][..8]);
                }
            }
        }
    }

    #[inline(always)]
    pub fn tile_mut(&mut self, tile: usize) -> &mut [[u16; TILE]] {
        bytemuck::cast_slice_mut(&mut self.lines[tile * self.rows..][..self.rows])
    }

    /// The rows of all the tiles.
    #[inline(always)]
    pub fn lines_mut(&mut self) -> &mut [[u16; TILE]] {
        bytemuck::cast_slice_mut(&mut self.lines)
    }

    /// The first line of a tile.
    #[inline(always)]
    pub fn tile_start(&self, tile: usize) -> usize {
        tile * self.rows
    }

    /// All cells. One is at the sum of `TILE * row` and [`Self::column_start`].
    #[inline(always)]
    pub fn flat(&self) -> &[u16] {
        bytemuck::cast_slice(&self.lines)
    }

    #[inline(always)]
    pub fn column_start(&self, column: usize) -> usize {
        TILE * self.tile_start(column / TILE) + column % TILE
    }

    #[inline(always)]
    pub fn largest<S: Simd>(&self, simd: S) -> u32 {
        let mut largest = u16x32::splat(simd, 0);
        for cells in self.flat().as_chunks().0 {
            largest = largest.max(u16x32::load_array_ref(simd, cells));
        }
        largest.reduce_max().into()
    }

    /// Multiplies each row by `factors[row_kinds[row]]`, which has a factor for each column.
    #[inline(always)]
    pub fn scale<S: Simd>(&mut self, simd: S, row_kinds: &[usize], factors: &[Vec<[u16; TILE]>]) {
        for tile in 0..factors[0].len() {
            for (cells, &kind) in self.tile_mut(tile).iter_mut().zip(row_kinds) {
                let factors = u16x32::load_array_ref(simd, &factors[kind][tile]);
                (u16x32::load_array_ref(simd, cells) * factors).store_array(cells);
            }
        }
    }

    /// The sum of `self[i][j] * other[i][j]`. A table has fewer than 2^28 cells and each product is below 2^28,
    /// so the sum is below 2^56.
    #[inline(always)]
    pub fn dot<S: Simd>(&self, simd: S, other: &Self) -> u64 {
        let [ours, theirs] = [self, other].map(|cells| bytemuck::cast_slice::<_, [i16; 16]>(&cells.lines));
        let mut total = u64x4::splat(simd, 0);
        for (ours, theirs) in ours.iter().zip(theirs) {
            let sums =
                i16x16::load_array_ref(simd, ours).pairwise_dot_product(i16x16::load_array_ref(simd, theirs));
            total += sums.cast_unsigned().pairwise_widening_add();
        }
        total.reduce_sum()
    }

    /// Like [`Self::dot`], with `other[j][i]`.
    #[inline(always)]
    pub fn dot_transposed<S: Simd>(&self, simd: S, other: &Self) -> u64 {
        let mut total = u64x2::splat(simd, 0);
        for i in (0..self.rows).step_by(8) {
            for j in (0..other.rows).step_by(8) {
                let mut sum = i32x4::splat(simd, 0);
                for (ours, theirs) in
                    self.square(simd, i, j).into_iter().zip(transposed(other.square(simd, j, i)))
                {
                    sum += ours.pairwise_dot_product(theirs);
                }
                total += sum.cast_unsigned().pairwise_widening_add();
            }
        }
        total.reduce_sum()
    }

    /// Eight rows by eight columns, from this corner.
    #[inline(always)]
    fn square<S: Simd>(&self, simd: S, row: usize, column: usize) -> [i16x8<S>; 8] {
        let cells: &[i16] =
            bytemuck::cast_slice(&self.flat()[TILE * row + self.column_start(column)..][..7 * TILE + 8]);
        let mut square = [i16x8::splat(simd, 0); 8];
        for (k, row) in square.iter_mut().enumerate() {
            *row = i16x8::from_slice(simd, &cells[TILE * k..][..8]);
        }
        square
    }
}

/// Transposes by rounds of interleaving.
#[inline(always)]
fn transposed<S: Simd>(mut square: [i16x8<S>; 8]) -> [i16x8<S>; 8] {
    for _ in 0..3 {
        let before = square;
        for k in 0..4 {
            (square[2 * k], square[2 * k + 1]) = before[k].interleave(before[k + 4]);
        }
    }
    square
}
