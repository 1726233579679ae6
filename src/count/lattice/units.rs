//! Numbers the units of work. Checkpoints store these numbers: any change to them needs a new
//! scheme name, with this one kept beside it.

use std::cmp::Reverse;
use std::ops::Range;

use super::geometry::{Colour, full_set};
use super::placements::Groups;
use super::symmetry::{Axis, Ranked, Symmetry, admitted};

/// The completions with a certain number of queens on each lattice.
pub(super) struct Class {
    /// By colour and then by the parity of the rows.
    pub queens: [[usize; 2]; 2],
    /// The sets of even rows that light queens may take, by rising rank.
    pub even_rows: Vec<Ranked>,
    /// The same for odd rows, by falling rank.
    pub odd_rows: Vec<Ranked>,
    /// The same for even and for odd columns, by falling rank.
    pub columns: [Vec<Ranked>; 2],
    /// By colour and then by the parity of the columns.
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

/// A run of units that share their sets of odd rows, whose lists a thread therefore keeps.
pub(super) struct Segment {
    pub class: usize,
    pub odd_rows: Range<usize>,
    pub units: Range<u64>,
}

/// One set of even rows against a segment's sets of odd rows.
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

/// How many sets of odd rows a segment has. More spread the cost of the even rows' lists further,
/// and take more memory.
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
                // Classes are mixed evenly, so that the pace so far predicts the pace to come.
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
