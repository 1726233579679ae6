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

use fearless_simd::{prelude::*, u8x64};

use super::geometry::{Colour, MAX_SIDE, Set};
use super::placements::Code;
use crate::board::set_bits;

pub(super) const LANES: usize = 512;
/// The key of a lane that holds no placement.
pub(super) const VACANT: u64 = u64::MAX;

/// A bit for each lane: one cache line.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(super) struct Bits([u8; LANES / 8]);

impl Bits {
    pub const ZERO: Self = Self([0; LANES / 8]);

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> u8x64<S> {
        u8x64::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, bits: u8x64<S>) {
        bits.store_array(&mut self.0);
    }
}

/// For each layer, a slice for each diagonal, followed by the mask of occupied lanes.
pub(super) struct Slices {
    vectors: Vec<Bits>,
    per_layer: usize,
}

impl Slices {
    /// The length of `keys` must be a multiple of 512.
    #[inline(always)]
    pub fn new(keys: &[u64], diagonals: usize) -> Self {
        debug_assert!(keys.len().is_multiple_of(LANES) && diagonals <= 64);
        let mut vectors = Vec::with_capacity(keys.len() / LANES * (diagonals + 1));
        for layer in keys.chunks_exact(LANES) {
            let mut words: [[u64; 8]; 64] =
                std::array::from_fn(|i| std::array::from_fn(|word| !layer[64 * word + i]));
            transpose(&mut words);
            // No placement uses all 64 bits, so a lane is occupied if it leaves any free.
            let occupied = words.iter().fold([0; 8], |any, slice| std::array::from_fn(|i| any[i] | slice[i]));
            vectors.extend(
                words[..diagonals]
                    .iter()
                    .chain([&occupied])
                    .map(|&slice| bytemuck::cast::<[u64; 8], Bits>(slice)),
            );
        }
        Self { vectors, per_layer: diagonals + 1 }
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
pub(super) const MAX_LAYERS: usize = 2;
const PAIRS: usize = size_of::<Code>();

/// For each byte of a code and each of its values, the lanes that those two queens do not attack.
pub(super) struct PairTable(Vec<Bits>);

/// The part of a [`PairTable`] for one byte of a code: for each value, the lanes that fit in each of `W` layers.
pub(super) type Pairs<const W: usize> = [[Bits; W]; 256];

/// How many bytes of a code a placement on `rows` uses.
pub(super) fn pair_count(rows: Set) -> usize {
    (rows.count_ones() as usize).div_ceil(2).max(1)
}

impl PairTable {
    pub fn new() -> Self {
        Self(vec![Bits::ZERO; PAIRS * 256 * MAX_LAYERS])
    }

    /// Fills the table for queens on `rows` of the colour's odd-row lattice, against `W` layers.
    #[inline(always)]
    pub fn fill<S: Simd, const W: usize>(
        &mut self,
        simd: S,
        colour: &Colour,
        rows: Set,
        slices: &Slices,
        first_layer: usize,
    ) -> [&Pairs<W>; PAIRS] {
        let lattice = &colour.lattices[1];
        let entries: &mut [[Bits; W]] = self.0.as_chunks_mut().0;
        // The tables of successive bytes are packed without gaps, so that they spread evenly over the cache's sets.
        let stride = lattice.columns * lattice.columns;
        let layers: [&[Bits]; W] = std::array::from_fn(|i| {
            &slices.vectors[(first_layer + i) * slices.per_layer..][..slices.per_layer]
        });
        if rows == 0 {
            entries[0] = layers.map(|layer| layer[colour.diagonals]);
        }
        let columns = lattice.columns;
        let mut firsts = [[Bits::ZERO; W]; MAX_SIDE];
        for (depth, row) in set_bits(rows.into()).enumerate() {
            let table = &mut entries[depth / 2 * stride..];
            for (column, &key) in
                lattice.keys[row][..columns].iter().enumerate().filter(|&(_, &key)| key != 0)
            {
                let (one, other) = (key.trailing_zeros() as usize, key.ilog2() as usize);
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
        let entries = &*entries;
        std::array::from_fn(|i| &entries[i * stride..].as_chunks().0[0])
    }
}

/// The lanes that fit the placement with this code.
#[inline(always)]
pub(super) fn fitting<S: Simd, const W: usize>(simd: S, tables: &[&Pairs<W>], code: &Code) -> [u8x64<S>; W] {
    let mut fit = [u8x64::splat(simd, u8::MAX); W];
    for (table, &byte) in tables.iter().zip(code) {
        for (fit, entry) in fit.iter_mut().zip(&table[usize::from(byte)]) {
            *fit &= entry.load(simd);
        }
    }
    fit
}

/// Evaluates `$body` in a copy that is specialised to the length of `$tables`, if that is 1 to 5. The unit tests
/// run these copies, as a release does. Other builds with debug assertions skip them, to compile sooner.
macro_rules! with_known_length {
    ($tables:ident => $body:expr) => {
        if cfg!(all(debug_assertions, not(test))) { $body } else { with_known_length!($tables => $body; 1 2 3 4 5) }
    };
    ($tables:ident => $body:expr; $($length:literal)*) => {
        match $tables.len() {
            $($length => {
                let $tables = &$tables[..$length];
                $body
            })*
            _ => $body,
        }
    };
}
pub(super) use with_known_length;
