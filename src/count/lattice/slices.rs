//! Tests one placement against 512 others at once, by bit slicing. The idea is from Evgeny Kluev's
//! [N-Queens-Count-Sol](https://github.com/EvgenyKluev/N-Queens-Count-Sol).
//!
//! One list is transposed, so that each placement is one bit position (a *lane*) of a 512-bit *layer*. A *slice*
//! has a 1 for each lane that leaves one diagonal free. The AND of two slices gives the lanes that a queen of the
//! other lattice does not attack, and a [`PairTable`] holds that result for each pair of such queens.
//!
//! ```text
//!     lane                    0 1 2 3 4 ...
//!     queens in rows 0, 1     1 0 1 1 0        table 0, at the first byte of the code
//!     queens in rows 2, 3     1 1 0 1 0        table 1, at the second
//!     AND                     1 0 0 1 0        the lanes that fit this placement
//! ```

use fearless_simd::{prelude::*, u64x8};

use super::geometry::{Lattice, MAX_SIDE, Set};
use super::placements::Code;
use crate::board::set_bits;

pub(super) const LANES: usize = 512;
/// The key of a lane that holds no placement.
pub(super) const VACANT: u64 = u64::MAX;

/// A bit for each lane: one cache line.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(super) struct Bits(pub [u64; LANES / 64]);

impl Bits {
    pub const ZERO: Self = Self([0; LANES / 64]);

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> u64x8<S> {
        u64x8::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, bits: u64x8<S>) {
        bits.store_array(&mut self.0);
    }
}

/// For each layer, a slice for each diagonal, followed by the mask of occupied lanes.
pub(super) struct Slices {
    vectors: Vec<Bits>,
    per_layer: usize,
}

impl Slices {
    pub fn with_capacity(layers: usize, diagonals: usize) -> Self {
        Self { vectors: Vec::with_capacity(layers * (diagonals + 1)), per_layer: diagonals + 1 }
    }

    /// Adds a layer.
    #[inline(always)]
    pub fn push(&mut self, keys: &[u64; LANES]) {
        let mut words: [[u64; 8]; 64] =
            std::array::from_fn(|i| std::array::from_fn(|word| !keys[64 * word + i]));
        transpose(&mut words);
        // No placement uses all 64 bits, so a lane is occupied if it leaves any free.
        let occupied = words.iter().fold([0; 8], |any, slice| std::array::from_fn(|i| any[i] | slice[i]));
        self.vectors.extend(words[..self.per_layer - 1].iter().chain([&occupied]).copied().map(Bits));
    }

    #[inline(always)]
    pub fn layer(&self, layer: usize) -> &[Bits] {
        &self.vectors[layer * self.per_layer..][..self.per_layer]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.vectors[..])
    }
}

/// Transposes eight 64 by 64 bit matrices side by side, by swapping off-diagonal blocks of width 32, 16, ... 1.
#[inline(always)]
fn transpose(words: &mut [[u64; 8]; 64]) {
    let mut mask = u64::MAX;
    for width in [32, 16, 8, 4, 2, 1] {
        mask ^= mask << width;
        for square in words.chunks_exact_mut(2 * width) {
            let (upper, lower) = square.split_at_mut(width);
            for (a, b) in upper.iter_mut().zip(lower) {
                let swapped: [u64; 8] = std::array::from_fn(|i| (a[i] >> width ^ b[i]) & mask);
                *a = std::array::from_fn(|i| a[i] ^ swapped[i] << width);
                *b = std::array::from_fn(|i| b[i] ^ swapped[i]);
            }
        }
    }
}

/// The most layers that a table covers.
const MAX_LAYERS: usize = 2;
/// The entries from one byte's table to the next. Most boards fill only the start of each, and the extra 42 spread
/// those entries evenly over the cache's sets.
const STRIDE: usize = 256 + 42;
const ENTRIES: usize = size_of::<Code>() * STRIDE;

/// For each byte of a code and each of its values, the lanes that those two queens do not attack.
pub(super) struct PairTable(Vec<Bits>);

/// A [`PairTable`] that is filled for `W` layers. Its length is known, so reading it needs no check.
pub(super) type Pairs<const W: usize> = [[Bits; W]; ENTRIES];

/// How many bytes of a code a placement on `rows` uses.
pub(super) fn pair_count(rows: Set) -> usize {
    (rows.count_ones() as usize).div_ceil(2).max(1)
}

impl PairTable {
    pub fn new() -> Self {
        Self(vec![Bits::ZERO; ENTRIES * MAX_LAYERS])
    }

    /// Fills the table for queens on `rows` of `lattice`, against the slices of `W` layers. Queens on the `sifted`
    /// diagonals may be left out, since no probe has one.
    #[inline(always)]
    pub fn fill<S: Simd, const W: usize>(
        &mut self,
        simd: S,
        lattice: &Lattice,
        rows: Set,
        layers: [&[Bits]; W],
        sifted: u32,
    ) -> &Pairs<W> {
        let entries: &mut Pairs<W> = &mut self.0.as_chunks_mut().0.as_chunks_mut().0[0];
        if rows == 0 {
            entries[0] = layers.map(|layer| layer[layer.len() - 1]);
        }
        let (columns, mut firsts) = (lattice.columns, [[Bits::ZERO; W]; MAX_SIDE]);
        for (depth, row) in set_bits(rows.into()).enumerate() {
            let (table, keys) = (&mut entries[depth / 2 * STRIDE..], &lattice.keys[row]);
            let is_used = |key: u64| u64::from(key != 0 && key as u32 & sifted == 0);
            let used = keys.iter().zip(0..).fold(0, |used, (&key, column)| used | is_used(key) << column);
            for column in set_bits(used).map(|column| column % MAX_SIDE) {
                let (one, other) = (keys[column].trailing_zeros() as usize, keys[column].ilog2() as usize);
                let mut spared = [Bits::ZERO.load(simd); W];
                for (spared, layer) in spared.iter_mut().zip(layers) {
                    *spared = layer[one].load(simd) & layer[other].load(simd);
                }
                if depth % 2 == 1 {
                    for (entry, first) in table[columns * column..][..columns].iter_mut().zip(&firsts) {
                        for i in 0..W {
                            entry[i].store(first[i].load(simd) & spared[i]);
                        }
                    }
                } else {
                    for i in 0..W {
                        firsts[column][i].store(spared[i]);
                        table[column][i].store(spared[i]);
                    }
                }
            }
        }
        entries
    }
}

/// The table's entry for each of the first `bytes` bytes of a code.
#[inline(always)]
pub(super) fn entries<const W: usize>(
    pairs: &Pairs<W>,
    bytes: usize,
    code: impl Fn(usize) -> u8,
) -> impl Iterator<Item = &[Bits; W]> {
    (0..bytes.min(size_of::<Code>())).map(move |i| &pairs[i * STRIDE + usize::from(code(i))])
}

/// The lanes that fit the placement with this code.
#[inline(always)]
pub(super) fn fitting<S: Simd, const W: usize>(
    simd: S,
    pairs: &Pairs<W>,
    bytes: usize,
    code: impl Fn(usize) -> u8,
) -> [u64x8<S>; W] {
    let mut fit = [u64x8::splat(simd, u64::MAX); W];
    for entry in entries(pairs, bytes, code) {
        for (fit, entry) in fit.iter_mut().zip(entry) {
            *fit &= entry.load(simd);
        }
    }
    fit
}

/// Compiles a loop as a function of its own, so that it has all the registers.
#[inline(never)]
pub(super) fn apart<S: Simd, T>(simd: S, work: impl FnOnce() -> T) -> T {
    simd.vectorize(work)
}

/// Evaluates `$body` in a copy that is specialised to the value of `$bytes`, if that is 1 to 5. The unit tests
/// run these copies, as a release does. Other builds with debug assertions skip them, to compile sooner.
macro_rules! with_known_length {
    ($bytes:ident => $body:expr) => {
        if cfg!(all(debug_assertions, not(test))) { $body } else { with_known_length!($bytes => $body; 1 2 3 4 5) }
    };
    ($bytes:ident => $body:expr; $($length:literal)*) => {
        match $bytes {
            $($length => {
                let $bytes = $length;
                $body
            })*
            _ => $body,
        }
    };
}
pub(super) use with_known_length;
