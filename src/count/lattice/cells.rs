//! One colour's table: for each pair of column sets, how many ways its queens can be placed.

use fearless_simd::{i16x8, i32x4, prelude::*, u16x16, u64x2};

use super::slices::Bits;
use crate::simd::Vector;

/// The largest usable cell. Additions saturate, and the dot product reads cells as `i16`, so a table with a larger
/// cell cannot be trusted.
pub(super) const MAX_CELL: u32 = (1 << 15) - 1;

#[derive(Clone, Default)]
pub(super) struct Cells {
    /// The 16-bit cells, row by row, stored as aligned cache lines.
    lines: Vec<Bits>,
    /// The length of a row, in vectors.
    stride: usize,
}

impl Cells {
    /// Whether tables with these largest cells may be multiplied: sixteen products must fit a `u32`.
    pub fn can_multiply(largest: u32, other: u32) -> bool {
        largest.max(other) <= MAX_CELL && largest * other < 1 << 28
    }

    /// Makes a table of zeros, padded to multiples of 8 rows and 32 columns.
    pub fn reset(&mut self, rows: usize, columns: usize) {
        self.stride = columns.next_multiple_of(32) / 16;
        self.lines.clear();
        self.lines.reserve_exact(rows.next_multiple_of(8) * self.stride / 2);
        self.lines.resize(rows.next_multiple_of(8) * self.stride / 2, Bits::ZERO);
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [Vector] {
        &mut bytemuck::cast_slice_mut(&mut self.lines)[row * self.stride..][..self.stride]
    }

    /// All cells, and the length of a row.
    pub fn flat(&self) -> (&[u16], usize) {
        (bytemuck::cast_slice(&self.lines), 16 * self.stride)
    }

    #[inline(always)]
    pub fn largest<S: Simd>(&self, simd: S) -> u32 {
        let mut largest = u16x16::splat(simd, 0);
        for vector in bytemuck::cast_slice::<_, Vector>(&self.lines) {
            largest = largest.max(vector.load(simd));
        }
        largest.reduce_max().into()
    }

    #[inline(always)]
    pub fn scale_row<S: Simd>(&mut self, simd: S, row: usize, weights: &[Vector]) {
        for (vector, weights) in self.row_mut(row).iter_mut().zip(weights) {
            vector.store(vector.load(simd) * weights.load(simd));
        }
    }

    /// The sum of `self[i][j] * other[j][i]`. A table has fewer than 2^28 cells and each product is below 2^28,
    /// so the sum is below 2^56.
    #[inline(always)]
    pub fn dot_transposed<S: Simd>(&self, simd: S, other: &Self) -> u64 {
        let ours: &[[i16; 8]] = bytemuck::cast_slice(&self.lines);
        let theirs: &[[i16; 8]] = bytemuck::cast_slice(&other.lines);
        let (our_width, their_width) = (2 * self.stride, 2 * other.stride);
        let mut total = u64x2::splat(simd, 0);
        for (i, our_rows) in ours.chunks_exact(8 * our_width).enumerate() {
            for (j, their_rows) in theirs.chunks_exact(8 * their_width).enumerate() {
                let mut tile = [i16x8::splat(simd, 0); 8];
                for (k, row) in tile.iter_mut().enumerate() {
                    *row = i16x8::load_array_ref(simd, &their_rows[k * their_width + i]);
                }
                // Three rounds of interleaving transpose eight rows.
                for _ in 0..3 {
                    let before = tile;
                    for k in 0..4 {
                        (tile[2 * k], tile[2 * k + 1]) = before[k].interleave(before[k + 4]);
                    }
                }
                let mut sum = i32x4::splat(simd, 0);
                for (k, row) in tile.into_iter().enumerate() {
                    sum +=
                        row.pairwise_dot_product(i16x8::load_array_ref(simd, &our_rows[k * our_width + j]));
                }
                total += sum.cast_unsigned().pairwise_widening_add();
            }
        }
        total.reduce_sum()
    }
}
