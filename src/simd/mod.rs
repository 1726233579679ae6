//! Vector storage and the choice of instruction set.
//!
//! Each kernel is written once, generic over [`fearless_simd::Simd`], and marked `#[inline(always)]` so that a
//! macro can compile a copy for each instruction set. On x86-64, [`vectorized!`] compiles SSE2 and AVX2, and
//! [`widest!`] adds AVX-512 for the joins of counting.
//!
//! Every back end must give the same results. Integer kernels do so naturally. A floating-point kernel must do
//! the same operations in the same order on each, with no fused multiply-add.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, prelude::*, u8x32, u16x16, u16x32};

/// An instruction set that this CPU has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Backend(pub Level);

impl Backend {
    /// What every CPU of the architecture has: SSE2 on x86-64, NEON on Arm.
    pub const PORTABLE: Self = Self(Level::baseline());

    /// The best instruction set that this CPU has.
    pub fn best() -> Self {
        Self(Level::new())
    }

    /// Both the portable back end and this CPU's best.
    #[cfg(test)]
    pub fn all() -> [Self; 2] {
        [Self::PORTABLE, Self::best()]
    }

    /// One back end for each copy of a [`widest!`] kernel that this CPU can run.
    #[cfg(test)]
    pub fn all_widths() -> Vec<Self> {
        let mut all = Self::all().to_vec();
        #[cfg(target_arch = "x86_64")]
        all.extend(Level::new().as_avx512().and(Level::new().as_avx2()).map(|avx2| Self(avx2.level())));
        all
    }
}

/// Evaluates an expression with `$simd` bound to a [`Backend`]'s instruction set.
///
/// On x86-64 that is AVX2 or SSE2. Compiling SSE4.2 and AVX-512 too would double the build time, and
/// few kernels use more than 256 bits.
#[cfg(target_arch = "x86_64")]
macro_rules! vectorized {
    ($backend:expr, $simd:ident => $body:expr) => {
        match ($backend.0.as_avx2(), $backend.0.as_sse2()) {
            (Some($simd), _) => fearless_simd::Simd::vectorize(
                $simd,
                #[inline(always)]
                || $body,
            ),
            (None, Some($simd)) => fearless_simd::Simd::vectorize(
                $simd,
                #[inline(always)]
                || $body,
            ),
            (None, None) => unreachable!("every x86-64 CPU has SSE2"),
        }
    };
}
#[cfg(not(target_arch = "x86_64"))]
macro_rules! vectorized {
    ($backend:expr, $simd:ident => $body:expr) => {
        fearless_simd::dispatch!($backend.0, $simd => $body)
    };
}
pub(crate) use vectorized;

/// Like [`vectorized!`], with AVX-512 too, for a kernel that works on 512 bits.
#[cfg(target_arch = "x86_64")]
macro_rules! widest {
    ($backend:expr, $simd:ident => $body:expr) => {
        match $backend.0.as_avx512() {
            Some($simd) => fearless_simd::Simd::vectorize(
                $simd,
                #[inline(always)]
                || $body,
            ),
            None => crate::simd::vectorized!($backend, $simd => $body),
        }
    };
}
#[cfg(not(target_arch = "x86_64"))]
pub(crate) use vectorized as widest;
#[cfg(target_arch = "x86_64")]
pub(crate) use widest;

/// 256 bits in memory, aligned so that no load crosses a cache line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Vector(pub [u16; 16]);

impl Vector {
    pub const ZERO: Self = Self([0; 16]);

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> u16x16<S> {
        u16x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn bytes<S: Simd>(&self, simd: S) -> u8x32<S> {
        self.load(simd).bitcast()
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, vector: u16x16<S>) {
        vector.store_array(&mut self.0);
    }
}

/// Interleaves the low halves of each pair of 128-bit blocks, and the high halves. On x86 a shuffle within blocks is
/// one instruction, and one across them is two or more.
#[inline(always)]
pub(crate) fn interleave_blocks<S: Simd>(
    simd: S,
    one: u16x32<S>,
    other: u16x32<S>,
) -> (u16x32<S>, u16x32<S>) {
    #[inline(always)]
    fn halves<S: Simd>(one: u16x16<S>, other: u16x16<S>) -> (u16x16<S>, u16x16<S>) {
        let ((a, b), (c, d)) = (one.split(), other.split());
        (a.zip_low(c).combine(b.zip_low(d)), a.zip_high(c).combine(b.zip_high(d)))
    }
    // The compiler joins the portable shuffles into 256-bit ones, but not into 512-bit ones.
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = simd.level().as_avx512() {
        use std::arch::x86_64::{_mm512_unpackhi_epi16, _mm512_unpacklo_epi16};
        fearless_simd::kernel!(
            #[inline(always)]
            fn unpack(avx512: Avx512, one: [u16; 32], other: [u16; 32]) -> [[u16; 32]; 2] {
                let (one, other) =
                    (u16x32::simd_from(avx512, one).into(), u16x32::simd_from(avx512, other).into());
                let (low, high) = (_mm512_unpacklo_epi16(one, other), _mm512_unpackhi_epi16(one, other));
                [u16x32::simd_from(avx512, low).to_array(), u16x32::simd_from(avx512, high).to_array()]
            }
        );
        let [low, high] = unpack(avx512, one.to_array(), other.to_array());
        return (low.simd_into(simd), high.simd_into(simd));
    }
    let ((a, b), (c, d)) = (simd.split_u16x32(one), simd.split_u16x32(other));
    let (first, second) = (halves(a, c), halves(b, d));
    (first.0.combine(second.0), first.1.combine(second.1))
}

/// For each value of a byte, the positions of its set bits, packed one to a byte with the lowest first.
pub(crate) static BIT_POSITIONS: [u64; 256] = {
    let mut positions = [0; 256];
    let mut byte = 1;
    while byte < 256 {
        positions[byte] = positions[byte & (byte - 1)] << 8 | byte.trailing_zeros() as u64;
        byte += 1;
    }
    positions
};
