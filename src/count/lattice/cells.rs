//! One colour's table: for each pair of column sets, how many ways its queens can be placed.

use fearless_simd::{i16x8, i32x4, prelude::*, u16x16, u64x2};

use crate::simd::Block;

/// Additions saturate, and a table is used only if no weighted cell is above this. So a product of
/// two cells is below 2^28, and sixteen of them fit a `u32`.
pub(super) const MAX_CELL: u32 = (1 << 14) - 1;

#[derive(Default)]
pub(super) struct Cells {
    blocks: Vec<Block>,
    /// The length of a row, in blocks.
    stride: usize,
}

impl Cells {
    /// Makes a table of zeros, padded to whole vectors both ways.
    pub fn reset(&mut self, rows: usize, columns: usize) {
        self.stride = columns.next_multiple_of(32) / 16;
        self.blocks.clear();
        self.blocks.reserve_exact(rows.next_multiple_of(8) * self.stride);
        self.blocks.resize(rows.next_multiple_of(8) * self.stride, Block::ZERO);
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [Block] {
        &mut self.blocks[row * self.stride..][..self.stride]
    }

    /// All cells, and the length of a row.
    pub fn flat(&self) -> (&[u16], usize) {
        (bytemuck::cast_slice(&self.blocks), 16 * self.stride)
    }

    #[inline(always)]
    pub fn largest<S: Simd>(&self, simd: S) -> u32 {
        let mut largest = u16x16::splat(simd, 0);
        for block in &self.blocks {
            largest = largest.max(block.load(simd));
        }
        largest.reduce_max().into()
    }

    #[inline(always)]
    pub fn scale_row<S: Simd>(&mut self, simd: S, row: usize, weights: &[Block]) {
        for (block, weights) in self.row_mut(row).iter_mut().zip(weights) {
            block.store(block.load(simd) * weights.load(simd));
        }
    }

    /// The sum of each cell times the one across the diagonal in `other`. A table has fewer than
    /// 2^28 cells, so it is below 2^56.
    #[inline(always)]
    pub fn dot_transposed<S: Simd>(&self, simd: S, other: &Self) -> u64 {
        let ours: &[[i16; 8]] = bytemuck::cast_slice(&self.blocks);
        let theirs: &[[i16; 8]] = bytemuck::cast_slice(&other.blocks);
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
