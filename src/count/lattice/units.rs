//! Numbers the units of work. Checkpoints store these numbers: any change to them needs a new
//! scheme name, with this one kept beside it.

use std::cmp::Reverse;
use std::ops::Range;

use super::geometry::{Colour, full_set};
use super::placements::Groups;
use super::symmetry::{Axis, Ranked, Symmetry, admitted};

/// The completions with a certain number of queens on each lattice.
pub(super) struct Class {
    /// The queens on each lattice, by colour and then by the parity of the rows.
    pub queens: [[usize; 2]; 2],
    /// The sets of even rows that light queens may take, in ascending order of rank.
    pub even_rows: Vec<Ranked>,
    /// The same for odd rows, in descending order.
    pub odd_rows: Vec<Ranked>,
    /// The same for even and for odd columns, in descending order.
    pub columns: [Vec<Ranked>; 2],
    /// The numbering of the column sets, by colour and then by the parity of the columns.
    pub groups: [[Groups; 2]; 2],
}

impl Class {
    /// The class with `queens` queens on even rows and even columns, if it has any cell.
    fn new(light: &Colour, symmetry: Symmetry, queens: usize) -> Option<Self> {
        let [even, odd] = &light.lattices;
        // The dark queens on even rows take all the odd columns that the light ones leave.
        let odd_queens = (odd.columns + queens).checked_sub(even.rows)?;
        let sets = |axis, lines, size: usize| {
            let sized = (0..=full_set(lines)).filter(|set| set.count_ones() as usize == size);
            let mut sets: Vec<Ranked> = sized.filter_map(|set| symmetry.rank(axis, set)).collect();
            sets.sort_by_key(|set| Reverse(set.rank));
            (!sets.is_empty()).then_some(sets)
        };
        let mut even_rows = sets(Axis::EvenRows, even.rows, queens)?;
        even_rows.reverse();
        let odd_rows = sets(Axis::OddLines, odd.rows, odd_queens)?;
        let columns =
            [sets(Axis::EvenColumns, even.columns, queens)?, sets(Axis::OddLines, odd.columns, odd_queens)?];
        let groups = [false, true].map(|dark| {
            [Groups::new(&columns[0], even.columns, dark), Groups::new(&columns[1], odd.columns, dark)]
        });
        let queens = [[queens, odd_queens], [even.rows - queens, odd.rows - odd_queens]];
        Some(Self { queens, even_rows, odd_rows, columns, groups })
    }
}

/// Consecutive units with the same sets of odd rows. A thread builds those sets' lists once for the whole segment.
pub(super) struct Segment {
    pub class: usize,
    pub odd_rows: Range<usize>,
    pub units: Range<u64>,
}

/// One set of even rows, paired with each of a segment's sets of odd rows.
pub(super) struct Unit<'a> {
    pub segment: usize,
    pub class: &'a Class,
    pub class_index: usize,
    pub even_rows: Ranked,
    pub odd_rows: &'a [Ranked],
}

pub(super) struct Units {
    pub classes: Vec<Class>,
    pub segments: Vec<Segment>,
}

/// How many sets of odd rows a segment has. A longer segment amortises each list of even rows over more joins,
/// but takes more memory.
pub(super) fn segment_len(empty_columns: usize) -> usize {
    match empty_columns {
        ..=18 => 128,
        19..=22 => 64,
        23..=24 => 8,
        _ => 2,
    }
}

impl Units {
    pub fn new(light: &Colour, symmetry: Symmetry) -> Self {
        let [even, odd] = &light.lattices;
        let classes: Vec<Class> =
            (0..=even.rows).filter_map(|queens| Class::new(light, symmetry, queens)).collect();
        let mut segments = Vec::new();
        for (index, class) in classes.iter().enumerate() {
            let (sets, count) =
                (class.odd_rows.len(), class.odd_rows.len().div_ceil(segment_len(even.rows + odd.rows)));
            for i in 0..count {
                let odd_rows = i * sets / count..(i + 1) * sets / count;
                // The classes' segments are interleaved evenly, so that the pace so far predicts the pace to come.
                let position = ((2 * i + 1) << 16) / count;
                segments.push((position, Segment { class: index, odd_rows, units: 0..0 }));
            }
        }
        segments.sort_by_key(|&(position, _)| position);
        let mut next = 0;
        let segments = segments.into_iter().map(|(_, segment)| {
            let class = &classes[segment.class];
            let highest = class.odd_rows[segment.odd_rows.start].rank;
            let start = next;
            next += class.even_rows.partition_point(|set| set.rank <= highest) as u64;
            Segment { units: start..next, ..segment }
        });
        Self { segments: segments.collect(), classes }
    }

    pub fn len(&self) -> u64 {
        self.segments.last().map_or(0, |segment| segment.units.end)
    }

    pub fn get(&self, unit: u64) -> Option<Unit<'_>> {
        let index = self.segments.partition_point(|segment| segment.units.end <= unit);
        let segment = self.segments.get(index)?;
        let class = &self.classes[segment.class];
        let even_rows = class.even_rows[(unit - segment.units.start) as usize];
        let odd_rows = admitted(&class.odd_rows[segment.odd_rows.clone()], even_rows);
        Some(Unit { segment: index, class, class_index: segment.class, even_rows, odd_rows })
    }
}

#[cfg(test)]
impl super::Join {
    /// Everything that defines the units, as numbers for a test to hash: each class's ranked sets, each
    /// segment, and the weights. Size 32 has too many units to list, so [`Units::get`] is sampled at about 4,000.
    pub fn numbering(&self) -> Vec<u64> {
        let ranked =
            |set: &Ranked| u64::from(set.rank) << 32 | u64::from(set.set) << 1 | u64::from(set.palindrome);
        let mut numbers = Vec::new();
        for class in &self.units.classes {
            for sets in [&class.even_rows, &class.odd_rows, &class.columns[0], &class.columns[1]] {
                numbers.push(sets.len() as u64);
                numbers.extend(sets.iter().map(ranked));
            }
        }
        for Segment { class, odd_rows, units } in &self.units.segments {
            numbers.extend([
                *class as u64,
                odd_rows.start as u64,
                odd_rows.end as u64,
                units.start,
                units.end,
            ]);
        }
        for number in (0..self.units()).step_by((self.units() / 4000) as usize | 1) {
            let unit = self.units.get(number).unwrap();
            numbers.push(ranked(&unit.even_rows));
            numbers.extend(unit.odd_rows.iter().map(ranked));
        }
        let weight = |ties| u64::from(self.symmetry.weight(ties)) * self.symmetry.thirds() as u64;
        numbers.extend((0..=super::symmetry::MAX_TIES).map(weight));
        numbers
    }
}
