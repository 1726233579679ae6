//! Finds a *thin* total: a set of squares whose number of queens has a small variance, and a mean that is not
//! whole. No whole value then fits well, so branching on it is nearly a refutation.
//!
//! The variance is that of the total when the shares get random perturbations (*jolts*), which are then projected
//! back onto the constraints of the lines and the fixed totals. Sixteen jolts estimate it for some thousands of
//! shapes at the cost of adding them up, and the best eight shapes get their exact variance from the Cholesky
//! factor.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::factor::Eight;
use super::fractions::{BITS, Fractions, Precision, add_scaled, exp};
use super::node::{Geometry, MAX_TOTALS, Node, Open};
use crate::board::set_bits;
use crate::model::{DIFFERENCE, SUM};
use crate::runtime::Budget;
use crate::simd::vectorized;

/// A total whose mean is within this of a whole number is not worth branching on.
const LEAST_FRACTION: f32 = 0.05;
/// With a standard deviation of half a queen, some whole value always fits.
const MOST_VARIANCE: f32 = 0.25;
/// A smaller variance is rounding error.
const LEAST_VARIANCE: f32 = 1e-4;
/// The size of a subtree goes as this power of the number of its fractional completions, as measured on
/// first solutions.
const SOFTNESS: f32 = 0.15;
/// The penalty for a mean that is nearly whole: fixing the nearest value then changes little, and uses up a total.
const LOPSIDED: f32 = 0.3;
/// The highest score of [`children`] at which a total is branched on. Branching on a square scores about 1, but
/// also shrinks the board.
const MOST_CHILDREN: f32 = 0.9;
/// How many sets of jolts are tried before any queen is guessed, where missing a thin total can cost the whole
/// search.
const EARLY_SCANS: u64 = 6;
/// Sixteen jolts give a variance to within about a third, so the limits are multiplied by this until it is exact.
const DOUBT: f32 = 1.4;
/// How many sets of jolts choose the cut, which is done once.
const JOLTS_FOR_THE_CUT: u64 = 4;
/// The work for each open square of a scan, besides its five triangular solves.
const SCAN_WORK: u64 = 90;

/// How loose a total may be before any queen is guessed. It can take several loose totals to make the next one
/// rigid, but where that never happens each of them multiplies the tree.
#[derive(Clone, Copy)]
pub(super) struct Eagerness {
    /// The first `totals` of a path may score up to `most_children`, in place of [`MOST_CHILDREN`].
    totals: usize,
    most_children: f32,
    pub precision: Precision,
}

impl Eagerness {
    /// For openings and bands, which need one or two loose totals.
    pub const CAUTIOUS: Self = Self { totals: 4, most_children: 1.65, precision: Precision::ROUGH };
    /// For stripes and tiles, which need 5 to 30. It takes over ten times as long on first solutions.
    pub const EAGER: Self = Self { totals: MAX_TOTALS, most_children: 2.0, precision: Precision::CLOSE };
}

/// A split of the board into two sides: the squares up to one diagonal, and those past it.
#[derive(Clone, Copy, Debug)]
pub(super) struct DiagonalCut {
    family: usize,
    last_line: u16,
}

impl DiagonalCut {
    fn side(self, square: Open) -> usize {
        usize::from(square.lines[self.family] > self.last_line)
    }
}

/// A set of squares: those on some sides of the cut that match a pattern.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    cut: DiagonalCut,
    /// A bit for each side.
    sides: u8,
    pattern: Pattern,
}

#[derive(Clone, Copy, Debug)]
enum Pattern {
    /// A bit for each of the four lattices.
    Lattices(u8),
    /// The diagonals of a family with numbers in `first..=last`: all of them, or those of one colour.
    Diagonals { family: u8, first: u16, last: u16, colour: Option<u8> },
}

/// The parity of a diagonal's sum or difference, which is the colour of its squares.
fn colour_of(geometry: &Geometry, diagonal: usize) -> u8 {
    (geometry.coordinates[diagonal] & 1) as u8
}

fn lattice(geometry: &Geometry, square: Open) -> usize {
    let parity = |family: usize| geometry.coordinates[usize::from(square.lines[family])] as usize & 1;
    parity(0) + 2 * parity(1)
}

impl Shape {
    #[inline(always)]
    pub fn contains(self, geometry: &Geometry, square: Open) -> bool {
        let matches = match self.pattern {
            Pattern::Lattices(lattices) => lattices >> lattice(geometry, square) & 1 != 0,
            Pattern::Diagonals { family, first, last, colour } => {
                let line = square.lines[usize::from(family)];
                (first..=last).contains(&line)
                    & colour.is_none_or(|colour| colour == colour_of(geometry, line.into()))
            }
        };
        matches & (self.sides >> self.cut.side(square) & 1 != 0)
    }
}

/// The mean number of queens on some squares, and how each jolt moves it.
#[derive(Clone, Copy, Default)]
struct Sample {
    jolts: [Eight; 2],
    mean: f32,
}

impl Sample {
    #[inline(always)]
    fn add(&mut self, other: &Self) {
        for half in 0..2 {
            self.jolts[half] = std::array::from_fn(|lane| self.jolts[half][lane] + other.jolts[half][lane]);
        }
        self.mean += other.mean;
    }

    #[inline(always)]
    fn variance(&self) -> f32 {
        let [a, b] = &self.jolts;
        let eight: Eight = std::array::from_fn(|i| a[i] * a[i] + b[i] * b[i]);
        let four: [f32; 4] = std::array::from_fn(|i| eight[i] + eight[i + 4]);
        ((four[0] + four[2]) + (four[1] + four[3])) / 16.0
    }
}

/// Estimates the size of the subtrees of all a total's values, relative to that of the node. A value's subtree
/// shrinks with the entropy that fixing it costs.
#[inline(always)]
fn children(mean: f32, variance: f32) -> f32 {
    let fraction = mean - (mean as i32) as f32;
    let softness = SOFTNESS / (2.0 * variance.max(LEAST_VARIANCE));
    let near = [fraction + 1.0, fraction, 1.0 - fraction, 2.0 - fraction]
        .map(|distance| exp(-softness * distance * distance));
    (near[0] + near[1]) + (near[2] + near[3]) + if (fraction - 0.5).abs() > 0.35 { LOPSIDED } else { 0.0 }
}

/// The eight most promising shapes so far, best first.
struct Shortlist {
    shapes: Vec<(f32, Shape)>,
    worst: f32,
}

impl Shortlist {
    #[inline(always)]
    fn consider(&mut self, sample: &Sample, shape: Shape) {
        let variance = sample.variance();
        if variance > MOST_VARIANCE * DOUBT
            || (sample.mean - (sample.mean as i32) as f32 - 0.5).abs() > 0.5 - LEAST_FRACTION
        {
            return;
        }
        let score = children(sample.mean, variance);
        // Equal scores mostly mean the same squares or their complement, so only one such shape is kept.
        if score < self.worst && self.shapes.iter().all(|(other, _)| (other - score).abs() > 1e-3 * score) {
            self.shapes.insert(self.shapes.partition_point(|(other, _)| *other < score), (score, shape));
            self.shapes.truncate(8);
            self.worst = self.shapes.get(7).map_or(self.worst, |&(score, _)| score);
        }
    }
}

/// One thread's buffers.
#[derive(Clone, Default)]
pub(super) struct ThinFinder {
    /// The sample of each open square.
    samples: Vec<Sample>,
    /// For each diagonal, the summed samples on one side of the cut, on the other, and on both.
    lines: [Vec<Sample>; 3],
    sides: Vec<Eight>,
    members: Vec<u8>,
}

impl ThinFinder {
    /// The sparsest cut: the diagonal with the least variance in the number of queens on one side, relative to the
    /// smaller side. It finds the gaps between regions of open squares, whichever way the board is turned.
    pub fn cut(&mut self, node: &Node, geometry: &Geometry, fractions: &Fractions) -> DiagonalCut {
        let mut best = (f32::INFINITY, DiagonalCut { family: DIFFERENCE, last_line: 0 });
        let mut variances = vec![0.0; geometry.coordinates.len()];
        for seed in 1..=JOLTS_FOR_THE_CUT {
            self.jolt(fractions, seed);
            self.add_up(node, geometry, best.1);
            for family in [SUM, DIFFERENCE] {
                let mut sum = Sample::default();
                for line in geometry.family(family) {
                    sum.add(&self.lines[2][line]);
                    variances[line] += sum.variance();
                    let smaller = sum.mean.min((geometry.empty - node.queens.len()) as f32 - sum.mean);
                    let score = (variances[line] + 0.01) / smaller;
                    if seed == JOLTS_FOR_THE_CUT && smaller > 2.0 && score < best.0 {
                        best = (score, DiagonalCut { family, last_line: line as u16 });
                    }
                }
            }
        }
        best.1
    }

    /// The best shape to branch on with its mean and variance, if any is thin.
    pub fn thinnest(
        &mut self,
        node: &Node,
        geometry: &Geometry,
        fractions: &Fractions,
        cut: DiagonalCut,
        eagerness: Eagerness,
        budget: &mut Budget,
    ) -> Option<(Shape, f32, f32)> {
        let is_early = !node.has_guessed && node.targets.len() < eagerness.totals;
        let (limit, scans) =
            if is_early { (eagerness.most_children, EARLY_SCANS) } else { (MOST_CHILDREN, 1) };
        (0..scans).find_map(|seed| {
            budget.charge(SCAN_WORK * node.open.len() as u64 + fractions.factor.work() / 2);
            self.jolt(fractions, seed);
            self.scan(node, geometry, fractions, cut, limit)
        })
    }

    fn scan(
        &mut self,
        node: &Node,
        geometry: &Geometry,
        fractions: &Fractions,
        cut: DiagonalCut,
        limit: f32,
    ) -> Option<(Shape, f32, f32)> {
        let lattices = self.add_up(node, geometry, cut);
        let mut list = Shortlist { shapes: Vec::new(), worst: limit * DOUBT };
        vectorized!(fractions.backend, _simd => self.rank(geometry, cut, &lattices, &mut list));
        let shapes: Vec<Shape> = list.shapes.into_iter().map(|(_, shape)| shape).collect();
        if shapes.is_empty() {
            return None;
        }
        let (means, variances) = self.exact(node, geometry, fractions, &shapes);
        let thin = (0..shapes.len())
            .filter(|&i| variances[i] < MOST_VARIANCE)
            .map(|i| (children(means[i], variances[i]), i));
        let (score, best) = thin.min_by(|a, b| a.0.total_cmp(&b.0))?;
        (score < limit).then(|| (shapes[best], means[best], variances[best].max(LEAST_VARIANCE)))
    }

    /// Moves each share and vacancy up or down by its square root, and then projects the change so that it keeps
    /// every line's sum.
    fn jolt(&mut self, fractions: &Fractions, seed: u64) {
        let Fractions { unknowns, shares, vacancies, factor, backend, .. } = fractions;
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let Self { samples, sides, .. } = self;
        samples.resize(shares.len(), Sample::default());
        for half in 0..2 {
            sides.clear();
            sides.extend(vacancies.iter().map(|&vacancy| random_jolts(&mut rng, vacancy)));
            sides.resize(unknowns.lines.len(), [0.0; 8]);
            vectorized!(backend, _simd => {
                for (i, (sample, &share)) in samples.iter_mut().zip(shares).enumerate() {
                    let jolts = random_jolts(&mut rng, share);
                    (sample.jolts[half], sample.mean) = (jolts, fractions.means[i]);
                    for_each_unknown(fractions, i, |unknown| add_scaled(&mut sides[unknown], 1.0, &jolts));
                }
            });
            factor.whiten(*backend, sides);
            factor.unwhiten(*backend, sides);
            vectorized!(backend, _simd => {
                for (i, (sample, &share)) in samples.iter_mut().zip(shares).enumerate() {
                    let mut pull = [0.0; 8];
                    for_each_unknown(fractions, i, |unknown| add_scaled(&mut pull, 1.0, &sides[unknown]));
                    add_scaled(&mut sample.jolts[half], -share, &pull);
                }
            });
        }
    }

    /// Adds the samples up by line, and returns them by lattice, each for one side, the other, and both.
    fn add_up(&mut self, node: &Node, geometry: &Geometry, cut: DiagonalCut) -> [[Sample; 4]; 3] {
        let mut lattices = [[Sample::default(); 4]; 3];
        for lines in &mut self.lines {
            lines.clear();
            lines.resize(geometry.coordinates.len(), Sample::default());
        }
        for (&square, sample) in node.open.iter().zip(&self.samples) {
            let side = cut.side(square);
            square.lines[SUM..].iter().for_each(|&line| self.lines[side][usize::from(line)].add(sample));
            lattices[side][lattice(geometry, square)].add(sample);
        }
        let ([low, high, both], [low_lattices, high_lattices, both_lattices]) =
            (&mut self.lines, &mut lattices);
        let parts = low.iter().zip(high.iter()).chain(low_lattices.iter().zip(high_lattices.iter()));
        for (both, (low, high)) in both.iter_mut().chain(both_lattices).zip(parts) {
            *both = *low;
            both.add(high);
        }
        lattices
    }

    #[inline(always)]
    fn rank(&self, geometry: &Geometry, cut: DiagonalCut, lattices: &[[Sample; 4]; 3], list: &mut Shortlist) {
        for (side, (lines, lattices)) in self.lines.iter().zip(lattices).enumerate() {
            let shape = |pattern| Shape { cut, sides: side as u8 + 1, pattern };
            for chosen in (1..16).rev() {
                let mut sum = Sample::default();
                set_bits(chosen.into()).for_each(|lattice| sum.add(&lattices[lattice]));
                list.consider(&sum, shape(Pattern::Lattices(chosen)));
            }
            for family in [SUM, DIFFERENCE] {
                let lowest = geometry.family(family).start;
                let diagonals = |first: usize, last: usize, colour| {
                    shape(Pattern::Diagonals {
                        family: family as u8,
                        first: first as u16,
                        last: last as u16,
                        colour,
                    })
                };
                let (mut all, mut by_colour) = (Sample::default(), [Sample::default(); 2]);
                for line in geometry.family(family).filter(|&line| lines[line].mean != 0.0) {
                    let colour = colour_of(geometry, line);
                    all.add(&lines[line]);
                    list.consider(&all, diagonals(lowest, line, None));
                    by_colour[usize::from(colour)].add(&lines[line]);
                    list.consider(&by_colour[usize::from(colour)], diagonals(lowest, line, Some(colour)));
                    if side == 2 {
                        list.consider(&lines[line], diagonals(line, line, None));
                    }
                }
            }
        }
    }

    /// The mean and the variance of up to eight shapes.
    fn exact(
        &mut self,
        node: &Node,
        geometry: &Geometry,
        fractions: &Fractions,
        shapes: &[Shape],
    ) -> (Eight, Eight) {
        self.members.clear();
        self.members.resize(node.open.len(), 0);
        for (lane, shape) in shapes.iter().enumerate() {
            for (members, &square) in self.members.iter_mut().zip(&node.open) {
                *members |= u8::from(shape.contains(geometry, square)) << lane;
            }
        }
        self.sides.fill([0.0; 8]);
        let (mut means, mut sums) = ([0.0; 8], [0.0; 8]);
        vectorized!(fractions.backend, _simd => {
            for (i, (&members, &share)) in self.members.iter().zip(&fractions.shares).enumerate() {
                let bits = &BITS[usize::from(members)];
                add_scaled(&mut means, fractions.means[i], bits);
                add_scaled(&mut sums, share, bits);
                for_each_unknown(fractions, i, |unknown| add_scaled(&mut self.sides[unknown], share, bits));
            }
        });
        fractions.factor.whiten(fractions.backend, &mut self.sides);
        let explained = |lane: usize| self.sides.iter().map(|side| side[lane] * side[lane]).sum::<f32>();
        (means, std::array::from_fn(|lane| sums[lane] - explained(lane)))
    }
}

#[inline(always)]
fn random_jolts(rng: &mut Xoshiro256PlusPlus, share: f32) -> Eight {
    let size = share.sqrt();
    let mut jolts = [-size; 8];
    add_scaled(&mut jolts, 2.0 * size, &BITS[(rng.next_u64() >> 56) as usize]);
    jolts
}

/// Calls `visit` with the four lines and the totals of an open square.
#[inline(always)]
fn for_each_unknown(fractions: &Fractions, square: usize, mut visit: impl FnMut(usize)) {
    let unknowns = &fractions.unknowns;
    unknowns.squares[square].iter().for_each(|&line| visit(line.into()));
    set_bits(unknowns.totals[square].into()).for_each(|total| visit(unknowns.first_total + total));
}
