//! Numbers the units of work. A numbering says only which sets of rows a unit has, and nothing of how it is counted.
//! Checkpoints store these numbers: any change to them needs a new scheme, with the old ones kept beside it.

use std::ops::Range;

use super::classes::Class;
use super::symmetry::{Ranked, admitted};

/// The most sets of even rows, and of odd rows, in a unit of `lattice-2`.
pub(super) const BLOCK: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Numbering {
    /// `lattice-1`: a unit is one set of even rows with a range of sets of odd rows.
    Strips,
    /// `lattice-2`: a unit is eight sets of even rows with eight sets of odd rows. Its lists cost little beside its
    /// joins even if no other unit shares them, as in a shard.
    Blocks,
}

/// Consecutive units of one class that share some sets: those of odd rows in `lattice-1`, and of even rows in `lattice-2`.
pub(super) struct Segment {
    pub class: usize,
    pub shared: Range<usize>,
    pub units: Range<u64>,
}

/// Each of some sets of even rows, paired with those of some sets of odd rows that symmetry admits.
pub(super) struct Unit<'a> {
    pub class: &'a Class,
    pub class_index: usize,
    pub even_rows: &'a [Ranked],
    pub odd_rows: &'a [Ranked],
}

pub(super) struct Units {
    pub numbering: Numbering,
    pub segments: Vec<Segment>,
}

/// Each segment's class, its sets of odd rows, and its number of units.
fn strips(classes: &[Class], empty_columns: usize) -> Vec<(usize, Range<usize>, usize)> {
    let most = match empty_columns {
        ..=18 => 128,
        19..=22 => 64,
        23..=24 => 8,
        _ => 2,
    };
    let mut segments = Vec::new();
    for (index, class) in classes.iter().enumerate() {
        let (sets, count) = (class.odd_rows.len(), class.odd_rows.len().div_ceil(most));
        for i in 0..count {
            let odd_rows = i * sets / count..(i + 1) * sets / count;
            let units =
                class.even_rows.partition_point(|set| set.rank <= class.odd_rows[odd_rows.start].rank);
            // The classes' segments are interleaved evenly.
            segments.push((((2 * i + 1) << 16) / count, (index, odd_rows, units)));
        }
    }
    segments.sort_by_key(|&(position, _)| position);
    segments.into_iter().map(|(_, segment)| segment).collect()
}

/// Each segment's class, its sets of even rows, and its number of units. In this order a unit's cost changes slowly
/// with its number, so all shards get a like mix.
fn blocks(classes: &[Class]) -> Vec<(usize, Range<usize>, usize)> {
    let of_class = |(index, class): (usize, &Class)| {
        let segment = |first: usize| {
            let units = admitted(&class.odd_rows, class.even_rows[first]).len().div_ceil(BLOCK);
            (index, first..class.even_rows.len().min(first + BLOCK), units)
        };
        Vec::from_iter((0..class.even_rows.len()).step_by(BLOCK).map(segment))
    };
    classes.iter().enumerate().flat_map(of_class).collect()
}

impl Units {
    pub fn new(numbering: Numbering, classes: &[Class], empty_columns: usize) -> Self {
        let segments = match numbering {
            Numbering::Strips => strips(classes, empty_columns),
            Numbering::Blocks => blocks(classes),
        };
        let mut next = 0;
        let segments = segments.into_iter().map(|(class, shared, units)| {
            next += units as u64;
            Segment { class, shared, units: next - units as u64..next }
        });
        Self { numbering, segments: segments.collect() }
    }

    pub fn len(&self) -> u64 {
        self.segments.last().map_or(0, |segment| segment.units.end)
    }

    pub fn get<'a>(&self, classes: &'a [Class], unit: u64) -> Option<Unit<'a>> {
        let segment =
            self.segments.get(self.segments.partition_point(|segment| segment.units.end <= unit))?;
        let (class, place, shared) =
            (&classes[segment.class], (unit - segment.units.start) as usize, segment.shared.clone());
        let (even_rows, odd_rows) = match self.numbering {
            Numbering::Strips => (place..place + 1, shared),
            Numbering::Blocks => (shared, BLOCK * place..class.odd_rows.len().min(BLOCK * (place + 1))),
        };
        let even_rows = &class.even_rows[even_rows];
        let odd_rows = admitted(&class.odd_rows[odd_rows], even_rows[0]);
        Some(Unit { class, class_index: segment.class, even_rows, odd_rows })
    }
}

#[cfg(test)]
impl super::Join {
    /// Everything that defines the units, as numbers for a test to hash: each class's ranked sets, each
    /// segment, and the weights. Size 32 has too many units to list, so [`Units::get`] is sampled at about 4,000.
    pub fn definitions(&self) -> Vec<u64> {
        let ranked =
            |set: &Ranked| u64::from(set.rank) << 32 | u64::from(set.set) << 1 | u64::from(set.palindrome);
        let mut numbers = Vec::new();
        for class in &self.classes {
            for sets in [&class.even_rows, &class.odd_rows, &class.columns[0], &class.columns[1]] {
                numbers.push(sets.len() as u64);
                numbers.extend(sets.iter().map(ranked));
            }
        }
        for Segment { class, shared, units } in &self.units.segments {
            numbers.extend([*class as u64, shared.start as u64, shared.end as u64, units.start, units.end]);
        }
        for number in (0..self.units()).step_by((self.units() / 4000) as usize | 1) {
            let unit = self.unit(number).unwrap();
            numbers.extend(unit.even_rows.iter().chain(unit.odd_rows).map(ranked));
        }
        let weight = |ties| u64::from(self.symmetry.weight(ties)) * self.symmetry.thirds() as u64;
        numbers.extend((0..=super::symmetry::MAX_TIES).map(weight));
        numbers
    }
}
