//! Cholesky factors of the Hessian, eight rows at a time.
//!
//! Every number comes from the same additions and multiplications in the same order on every CPU: lanes never mix,
//! and nothing is fused. `faer` 0.24 picks its kernels by the CPU, and does not promise that. Its dense
//! factorisation also cannot skip the zeros shown below: on an Ice Lake Xeon it took 2.1 times as long for 144
//! unknowns, 1.2 times for 384 and 1.2 times for 1,488, and it adds about 50 crates and three minutes of CPU time
//! to a build.
//!
//! The upper triangle is kept in *panels* of eight columns, each a vector for each row. A sum diagonal
//! meets no other, and diagonals of different colours never meet, so most of the front is zero and stays so:
//!
//! ```text
//!                      sums  differences | sums  differences | columns, rows, totals
//!     light sums        \        x       |                   |     x
//!     light differences          x       |                   |     x
//!     dark sums                          |  \        x       |     x
//!     dark differences                   |           x       |     x
//!     the rest                           |                   |     x
//! ```

use fearless_simd::{f32x8, prelude::*};

use crate::simd::{Backend, vectorized};

/// One number for each of eight columns, or of eight right-hand sides.
pub(super) type Eight = [f32; 8];

/// The smallest pivot, as a fraction of its diagonal entry. A smaller one is rounding error, as where one line
/// follows from the others.
const LEAST_PIVOT: f32 = 1e-6;

#[derive(Clone, Default)]
pub(super) struct Factor {
    /// Panel after panel, each down to its part of the diagonal. Once factored, the diagonal is inverted.
    entries: Vec<Eight>,
    /// For each panel, the first panel whose rows it meets.
    reach: Vec<usize>,
}

/// Where a panel starts: each has eight more rows than the last.
#[inline(always)]
fn start(panel: usize) -> usize {
    4 * panel * (panel + 1)
}

impl Factor {
    /// Becomes a matrix of zeros. `parts` is the number of panels in each of its five parts.
    pub fn reset(&mut self, parts: [usize; 5]) {
        self.reach.clear();
        for colour in [0, 2] {
            let first = self.reach.len();
            self.reach.extend(first..first + parts[colour]);
            self.reach.extend(std::iter::repeat_n(first, parts[colour + 1]));
        }
        self.reach.extend(std::iter::repeat_n(0, parts[4]));
        self.entries.resize(start(self.reach.len()), [0.0; 8]);
        for (panel, &reach) in self.reach.iter().enumerate() {
            self.entries[start(panel) + 8 * reach..start(panel + 1)].fill([0.0; 8]);
        }
    }

    /// The eight entries of a row that lie in a panel.
    #[inline(always)]
    pub fn row(&mut self, row: usize, panel: usize) -> &mut Eight {
        debug_assert!((self.reach[panel]..=panel).contains(&(row / 8)));
        &mut self.entries[start(panel) + row]
    }

    #[inline(always)]
    pub fn entry(&mut self, row: usize, column: usize) -> &mut f32 {
        &mut self.row(row, column / 8)[column % 8]
    }

    /// About the work of [`Self::factorise`].
    pub fn work(&self) -> u64 {
        let above =
            |panel: usize| (self.reach[panel]..=panel).map(|row| row - self.reach[row] + 1).sum::<usize>();
        14 * (0..self.reach.len()).map(above).sum::<usize>() as u64
    }

    /// Replaces the matrix H by U, such that U'U = H.
    pub fn factorise(&mut self, backend: Backend) {
        vectorized!(backend, simd => {
            for panel in 0..self.reach.len() {
                let (done, rest) = self.entries.split_at_mut(start(panel));
                let own = &mut rest[..8 * panel + 8];
                substitute(simd, done, &self.reach, self.reach[panel]..panel, own);
                let (above, block) = own.split_at_mut(8 * panel);
                let above = &above[8 * self.reach[panel]..];
                let original: Eight = std::array::from_fn(|i| block[i][i]);
                let mut rows = less_products(simd, block, above, above);
                for i in 0..8 {
                    let inverse = 1.0 / rows[i].to_array()[i].max(LEAST_PIVOT * original[i]).sqrt();
                    let row = rows[i] * inverse;
                    row.store_array(&mut block[i]);
                    for later in i + 1..8 {
                        rows[later] -= row * block[i][later];
                    }
                    block[i][i] = inverse;
                }
            }
        });
    }

    /// Solves U'y = b in place, for eight right-hand sides. Then b'H⁻¹b is the sum of the squares.
    pub fn whiten(&self, backend: Backend, sides: &mut [Eight]) {
        vectorized!(backend, simd => substitute(simd, &self.entries, &self.reach, 0..self.reach.len(), sides));
    }

    /// Solves Ux = y in place. After [`Self::whiten`], that makes x = H⁻¹b.
    pub fn unwhiten(&self, backend: Backend, sides: &mut [Eight]) {
        vectorized!(backend, simd => {
            for (panel, &reach) in self.reach.iter().enumerate().rev() {
                let (above, block) = self.entries[start(panel)..start(panel + 1)].split_at(8 * panel);
                let (earlier, own) = sides.split_at_mut(8 * panel);
                let mut solved = [f32x8::splat(simd, 0.0); 8];
                for i in (0..8).rev() {
                    let mut value = f32x8::load_array_ref(simd, &own[i]);
                    for later in (i + 1..8).rev() {
                        value -= solved[later] * block[i][later];
                    }
                    solved[i] = value * block[i][i];
                    solved[i].store_array(&mut own[i]);
                }
                for (side, row) in earlier[8 * reach..].iter_mut().zip(&above[8 * reach..]) {
                    let mut value = f32x8::load_array_ref(simd, side);
                    for (&solved, &entry) in solved.iter().zip(row) {
                        value -= solved * entry;
                    }
                    value.store_array(side);
                }
            }
        });
    }
}

/// Forward substitution of eight columns, down the rows of these panels of a factor.
#[inline(always)]
fn substitute<S: Simd>(
    simd: S,
    factor: &[Eight],
    reach: &[usize],
    panels: std::ops::Range<usize>,
    columns: &mut [Eight],
) {
    for panel in panels {
        let (above, block) = factor[start(panel)..start(panel + 1)].split_at(8 * panel);
        let (earlier, own) = columns.split_at_mut(8 * panel);
        let mut rows = less_products(simd, own, &above[8 * reach[panel]..], &earlier[8 * reach[panel]..]);
        for i in 0..8 {
            let row = rows[i] * block[i][i];
            row.store_array(&mut own[i]);
            for later in i + 1..8 {
                rows[later] -= row * block[i][later];
            }
        }
    }
}

/// The first eight of `rows`, minus `left` transposed times `right`.
#[inline(always)]
fn less_products<S: Simd>(simd: S, rows: &[Eight], left: &[Eight], right: &[Eight]) -> [f32x8<S>; 8] {
    let mut sums = [f32x8::splat(simd, 0.0); 8];
    for (sum, row) in sums.iter_mut().zip(&rows[..8]) {
        *sum = f32x8::load_array_ref(simd, row);
    }
    for (left, right) in left.iter().zip(right) {
        let right = f32x8::load_array_ref(simd, right);
        for (sum, &left) in sums.iter_mut().zip(left) {
            *sum -= right * left;
        }
    }
    sums
}
