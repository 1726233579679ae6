//! A *particle*: a board that is partly filled at random, with fractional queens on the rest to guide the next choices.
//!
//! Each row and diagonal has a factor, which is 0 once it is used, and a square's fraction is in proportion to their
//! product. That is the scaling of `model::Scaling`, without its list of squares: a particle of size 10,000 takes 240 kB,
//! and a column's fractions are a product of three slices. Every back end does the same arithmetic in the same order.

use fearless_simd::{f32x8, prelude::*, u32x8};

use crate::model::{DIFFERENCE, ROW, Remainder, SUM};

const LANES: usize = 8;
/// Boards up to this size share one width, for which the loops are unrolled.
const NARROW: usize = 32;
/// The factor of a free line stays between this and its inverse, so that no open square's fraction rounds to 0.
const LEAST_FACTOR: f32 = 1e-5;

// These were tuned on the empty boards of sizes 29 and 100. They change the error, and never the mean.

/// How far a row's step is held back. Full steps chase fractions that whole queens cannot follow.
const DAMPING: f32 = 0.33;
/// A square with fraction x adds this times x² to the outlook. It is the leading term of the Bethe entropy that the
/// scaling leaves out, and without it the outlook is far too low for boards with nearly forced queens.
const BETHE: f64 = 1.5;
/// A square with fraction x is chosen in proportion to x + `ODDS` x², since later columns cannot make up for its lines.
const ODDS: f32 = 1.9;
/// The lines that a column passes by grow by this times their fraction, since a later column must take their share.
const GROWTH: f32 = 0.83;

/// How far the fractions are trusted.
#[derive(Clone, Copy)]
pub(super) struct Guide {
    /// The sweeps that scale the board before any queen is placed.
    pub sweeps: usize,
    /// The outlook is multiplied by this.
    temper: f64,
    /// The least chance of an open square, as a share of an even chance. It bounds the weight of a bad guess.
    least_chance: f32,
}

impl Guide {
    const BOLD: Self = Self { sweeps: 30, temper: 0.92, least_chance: 0.01 };
    /// Outlooks differ more on a larger board, and what tempering leaves out of them comes back as uneven weights.
    const UNTEMPERED: Self = Self { temper: 1.0, ..Self::BOLD };
    /// Fractions know nothing of parity. On a board that is nearly all of one colour they all but rule out whole kinds of
    /// completion, which then come as rare, huge weights, and the error bars fail. This guide takes about twice as long.
    const CAUTIOUS: Self = Self { sweeps: 4, temper: 0.65, least_chance: 0.4 };

    /// The cautious guide loses more at each stage, so it is kept to boards with few of them.
    fn new(remainder: &Remainder) -> Self {
        let is_nearly_empty = !remainder.has_blocked() && 4 * remainder.empty >= 3 * remainder.size as usize;
        match remainder.empty {
            ..=48 if !is_nearly_empty => Self::CAUTIOUS,
            ..=1000 => Self::BOLD,
            _ => Self::UNTEMPERED,
        }
    }
}

/// What all the particles of a board share.
pub(super) struct Frame {
    pub size: usize,
    pub guide: Guide,
    /// The size, rounded up to whole vectors. A particle has `width` factors for rows, then twice as many for the sum
    /// diagonals, and as many again for the difference diagonals.
    width: usize,
    /// For each column, 1 for each row, or 0 where a square is blocked singly. Columns with none share the first.
    masks: Vec<Vec<f32>>,
    mask_of: Vec<usize>,
}

impl Frame {
    pub fn new(remainder: &Remainder) -> Self {
        let size = remainder.size as usize;
        let width = size.next_multiple_of(LANES).max(NARROW);
        let (mut masks, mut mask_of) = (vec![vec![1.0; width]], vec![0; size]);
        for square in remainder.blocked_singly() {
            let mask = &mut mask_of[square.column as usize - 1];
            if *mask == 0 {
                *mask = masks.len();
                masks.push(vec![1.0; width]);
            }
            masks[*mask][square.row as usize - 1] = 0.0;
        }
        Self { size, guide: Guide::new(remainder), width, masks, mask_of }
    }

    /// The memory of one particle.
    pub fn particle_bytes(&self) -> usize {
        24 * self.width + 150
    }

    /// The width, as a constant if the caller knows that it `IS_NARROW`.
    #[inline(always)]
    fn width<const IS_NARROW: bool>(&self) -> usize {
        if IS_NARROW { NARROW } else { self.width }
    }

    /// Where a column's sum and difference diagonals start among the factors.
    #[inline(always)]
    fn diagonals(&self, column: usize) -> [usize; 2] {
        [self.width + column, 3 * self.width + self.size - 1 - column]
    }

    /// The rows and the diagonals that cross a column, from an array that is laid out as the factors are.
    #[inline(always)]
    fn crossing<'v, const IS_NARROW: bool>(
        &self,
        lines: &'v mut [f32],
        column: usize,
    ) -> [&'v mut [[f32; LANES]]; 3] {
        let width = self.width::<IS_NARROW>();
        let (rows, diagonals) = lines[..5 * width].split_at_mut(width);
        let (sums, differences) = diagonals.split_at_mut(2 * width);
        let (sums, differences) =
            (&mut sums[column..][..width], &mut differences[self.size - 1 - column..][..width]);
        [rows.as_chunks_mut().0, sums.as_chunks_mut().0, differences.as_chunks_mut().0]
    }
}

/// One thread's buffers.
pub(super) struct Scratch {
    /// A value for each square of one column.
    products: Vec<[f32; LANES]>,
    /// The fractions on each line.
    loads: Vec<f32>,
    /// For each column, the sum of its squared fractions, and below that its number.
    crowding: Vec<u32>,
}

impl Scratch {
    pub fn new(frame: &Frame) -> Self {
        Self {
            products: vec![[0.0; LANES]; frame.width / LANES],
            loads: vec![0.0; 5 * frame.width],
            crowding: Vec::new(),
        }
    }
}

#[derive(Default)]
pub(super) struct Particle {
    factors: Vec<f32>,
    /// The empty columns. The last is filled next.
    pub columns: Vec<u16>,
    /// The row of each column that it has filled.
    pub rows: Vec<u16>,
    /// The logarithm of the number of completions that the fractions suggest, but for a term that is the same for all
    /// particles with as many empty columns.
    pub outlook: f64,
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32; LANES]) -> f32x8<S> {
    f32x8::load_array_ref(simd, values)
}

#[inline(always)]
fn total<S: Simd>(vector: f32x8<S>) -> f32 {
    let (low, high) = vector.split();
    let [a, b, c, d] = (low + high).to_array();
    (a + c) + (b + d)
}

/// A product of many numbers, which is cheaper than the sum of their logarithms.
pub(super) struct Product {
    value: f64,
    log: f64,
}

impl Product {
    const ONE: Self = Self { value: 1.0, log: 0.0 };

    #[inline(always)]
    pub fn multiply(&mut self, factor: f64) {
        self.value *= factor;
        if !(1e-200..1e200).contains(&self.value) {
            *self = Self { value: 1.0, log: self.log() };
        }
    }

    pub fn log(&self) -> f64 {
        self.log + libm::log(self.value)
    }

    /// To within 0.001, by the exponent and a cubic in the mantissa. That is enough for an outlook.
    #[inline(always)]
    fn rough_log(&self) -> f64 {
        let bits = self.value.to_bits();
        let (exponent, x) =
            ((bits >> 52) as i32 - 1023, f64::from_bits(bits & ((1 << 52) - 1) | 1f64.to_bits()) - 1.0);
        self.log + f64::from(exponent) * std::f64::consts::LN_2 + x * (0.9871 + x * (0.1146 * x - 0.4084))
    }
}

impl Particle {
    pub fn new(frame: &Frame, remainder: &Remainder) -> Self {
        let mut factors = vec![0.0; 5 * frame.width];
        let [sums, differences] = frame.diagonals(0);
        remainder.free_lines(ROW).for_each(|row| factors[row as usize] = 1.0);
        remainder.free_lines(SUM).for_each(|sum| factors[sums + sum as usize] = 1.0);
        remainder
            .free_lines(DIFFERENCE)
            .for_each(|difference| factors[(differences as i32 - difference) as usize] = 1.0);
        let columns = remainder.empty_columns().into_iter().map(|column| column as u16).collect();
        Self { factors, columns, rows: vec![0; frame.size], outlook: 0.0 }
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.factors.clone_from(&other.factors);
        self.columns.clone_from(&other.columns);
        self.rows.clone_from(&other.rows);
        self.outlook = other.outlook;
    }

    /// Lists the empty columns, with the next to fill first, and the empty rows.
    pub fn empty_lines(&self, frame: &Frame, columns: &mut Vec<u32>, rows: &mut Vec<u32>) {
        columns.clear();
        columns.extend(self.columns.iter().rev().map(|&column| u32::from(column)));
        rows.resize(self.columns.len() + 1, 0);
        let mut len = 0;
        for (&factor, row) in self.factors[..frame.size].iter().zip(0..) {
            rows[len] = row;
            len += usize::from(factor > 0.0);
        }
        rows.truncate(len);
    }

    /// Whether a queen may go where this empty column and empty row cross.
    #[inline(always)]
    pub fn is_open(&self, frame: &Frame, column: u32, row: u32) -> bool {
        let ([sums, differences], row) = (frame.diagonals(column as usize), row as usize);
        self.factors[sums + row]
            * self.factors[differences + row]
            * frame.masks[frame.mask_of[column as usize]][row]
            > 0.0
    }

    /// Puts the product of the factors of each of a column's squares in `products`, and returns their sum.
    #[inline(always)]
    fn products<S: Simd, const IS_NARROW: bool>(
        &mut self,
        simd: S,
        frame: &Frame,
        column: usize,
        products: &mut [[f32; LANES]],
    ) -> f32 {
        let ([rows, sums, differences], mut sum) =
            (frame.crossing::<IS_NARROW>(&mut self.factors, column), f32x8::splat(simd, 0.0));
        let (products, mask) =
            (&mut products[..rows.len()], &frame.masks[frame.mask_of[column]].as_chunks().0[..rows.len()]);
        for i in 0..rows.len() {
            let product = (load(simd, &rows[i]) * load(simd, &mask[i]))
                * (load(simd, &sums[i]) * load(simd, &differences[i]));
            product.store_array(&mut products[i]);
            sum += product;
        }
        total(sum)
    }

    /// One sweep of Sinkhorn scaling, which also sets the outlook. Returns false if a column or a row has no open square.
    #[inline(always)]
    pub fn scale<S: Simd>(&mut self, simd: S, frame: &Frame, scratch: &mut Scratch) -> bool {
        if frame.width == NARROW {
            self.scale_as::<S, true>(simd, frame, scratch)
        } else {
            self.scale_as::<S, false>(simd, frame, scratch)
        }
    }

    #[inline(always)]
    fn scale_as<S: Simd, const IS_NARROW: bool>(
        &mut self,
        simd: S,
        frame: &Frame,
        scratch: &mut Scratch,
    ) -> bool {
        let (zero, mut columns, mut squares) = (f32x8::splat(simd, 0.0), Product::ONE, 0.0);
        scratch.loads.fill(0.0);
        scratch.crowding.clear();
        for i in 0..self.columns.len() {
            let column = self.columns[i];
            let sum = self.products::<S, IS_NARROW>(simd, frame, column.into(), &mut scratch.products);
            if sum == 0.0 {
                return false;
            }
            columns.multiply(sum.into());
            let ([rows, sums, differences], mut square) =
                (frame.crossing::<IS_NARROW>(&mut scratch.loads, column.into()), zero);
            let (products, scale) = (&scratch.products[..rows.len()], 1.0 / sum);
            for i in 0..rows.len() {
                let fraction = load(simd, &products[i]) * scale;
                (load(simd, &rows[i]) + fraction).store_array(&mut rows[i]);
                (load(simd, &sums[i]) + fraction).store_array(&mut sums[i]);
                (load(simd, &differences[i]) + fraction).store_array(&mut differences[i]);
                square += fraction * fraction;
            }
            let square = total(square);
            squares += f64::from(square);
            scratch.crowding.push(square.to_bits() & !0xffff | u32::from(column));
        }
        // The columns with the fewest likely squares are filled first. A narrow board fills only one between sweeps.
        if !IS_NARROW {
            scratch.crowding.sort_unstable();
            self.columns.iter_mut().zip(&scratch.crowding).for_each(|(column, &key)| *column = key as u16);
        } else if let Some(most) = scratch.crowding.iter().copied().max()
            && let Some(place) = scratch.crowding.iter().position(|&key| key == most)
        {
            self.columns.swap(place, scratch.crowding.len() - 1);
        }
        let lines = self.rescale(simd, frame, &scratch.loads, &mut columns);
        self.outlook = frame.guide.temper * (columns.rough_log() + lines.unwrap_or(0.0) + BETHE * squares);
        lines.is_some()
    }

    /// Moves the factors towards one queen on each row, and at most one on each diagonal. The outlook has a term for
    /// each old factor: part of them goes into `product`, and the rest is returned. `None` if a row has no fractions.
    #[inline(always)]
    fn rescale<S: Simd>(
        &mut self,
        simd: S,
        frame: &Frame,
        loads: &[f32],
        product: &mut Product,
    ) -> Option<f64> {
        let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
        // The factors' product would underflow, so its exponents are kept apart.
        let (mut mantissas, mut exponents) = (one, u32x8::splat(simd, 0));
        let (mut slack, mut has_empty_row) = (zero, zero.simd_gt(zero));
        for (i, (factors, loads)) in
            self.factors.as_chunks_mut().0.iter_mut().zip(loads.as_chunks().0).enumerate()
        {
            let (is_free, fractions) = (load(simd, factors).simd_gt(0.0), load(simd, loads));
            let factor = is_free.select(load(simd, factors), one);
            let bits: u32x8<S> = (mantissas * factor).bitcast();
            exponents += bits >> 23;
            mantissas = (bits & 0x007f_ffff | 1f32.to_bits()).bitcast();
            let scaled = if i < frame.width / LANES {
                has_empty_row |= is_free & fractions.simd_eq(0.0);
                factor * (1.0 + DAMPING) / (fractions + DAMPING)
            } else {
                slack += factor - 1.0;
                // At the fixed point, a diagonal's factor is the chance that it stays empty.
                factor / (factor + fractions)
            };
            is_free.select(scaled.max(LEAST_FACTOR).min(1.0 / LEAST_FACTOR), zero).store_array(factors);
        }
        let exponent =
            exponents.to_array().into_iter().map(f64::from).sum::<f64>() - 127.0 * self.factors.len() as f64;
        product.multiply(1.0 / mantissas.to_array().into_iter().map(f64::from).product::<f64>());
        (!has_empty_row.any_true()).then(|| f64::from(total(slack)) - exponent * std::f64::consts::LN_2)
    }

    /// Fills this many columns, each by a `random` number from 0 to 1. Returns one over the chance of those choices, or
    /// `None` if a column has no open square.
    #[inline(always)]
    pub fn place<S: Simd>(
        &mut self,
        simd: S,
        frame: &Frame,
        queens: usize,
        scratch: &mut Scratch,
        random: impl FnMut() -> f64,
    ) -> Option<Product> {
        if frame.width == NARROW {
            self.place_as::<S, true>(simd, frame, queens, scratch, random)
        } else {
            self.place_as::<S, false>(simd, frame, queens, scratch, random)
        }
    }

    #[inline(always)]
    fn place_as<S: Simd, const IS_NARROW: bool>(
        &mut self,
        simd: S,
        frame: &Frame,
        queens: usize,
        scratch: &mut Scratch,
        mut random: impl FnMut() -> f64,
    ) -> Option<Product> {
        let (zero, mut weight) = (f32x8::splat(simd, 0.0), Product::ONE);
        for _ in 0..queens {
            let least = frame.guide.least_chance / self.columns.len() as f32;
            let column = usize::from(self.columns.pop()?);
            let sum = self.products::<S, IS_NARROW>(simd, frame, column, &mut scratch.products);
            if sum == 0.0 {
                return None;
            }
            let ([rows, sums, differences], mut cumulative) =
                (frame.crossing::<IS_NARROW>(&mut self.factors, column), zero);
            let (products, scale) = (&mut scratch.products[..rows.len()], 1.0 / sum);
            for i in 0..rows.len() {
                let fraction = load(simd, &products[i]) * scale;
                let growth = fraction * GROWTH + 1.0;
                (load(simd, &rows[i]) * growth).store_array(&mut rows[i]);
                (load(simd, &sums[i]) * growth).store_array(&mut sums[i]);
                (load(simd, &differences[i]) * growth).store_array(&mut differences[i]);
                cumulative +=
                    fraction * (fraction * ODDS + 1.0) + fraction.simd_gt(0.0).select(zero + least, zero);
                cumulative.store_array(&mut products[i]);
            }
            let (row, chance) = choose(products, random());
            weight.multiply(1.0 / chance);
            let [sums, differences] = frame.diagonals(column);
            (self.factors[row], self.factors[sums + row], self.factors[differences + row]) = (0.0, 0.0, 0.0);
            self.rows[column] = row as u16;
        }
        Some(weight)
    }
}

/// A place and the chance of choosing it, given each lane's running sums of weights and a random number from 0 to 1.
#[inline(always)]
fn choose(cumulative: &[[f32; LANES]], random: f64) -> (usize, f64) {
    let (totals, mut starts) = (&cumulative[cumulative.len() - 1], [0.0; LANES + 1]);
    for lane in 0..LANES {
        starts[lane + 1] = starts[lane] + f64::from(totals[lane]);
    }
    let target = random * starts[LANES];
    let lane = starts[1..LANES].iter().filter(|&&start| start <= target).count();
    let target = target - starts[lane];
    let vector = cumulative[..cumulative.len() - 1].partition_point(|sums| f64::from(sums[lane]) <= target);
    let before = vector.checked_sub(1).map_or(0.0, |before| cumulative[before][lane]);
    (LANES * vector + lane, f64::from(cumulative[vector][lane] - before) / starts[LANES])
}
