//! The lattice join, which counts completions without visiting them. `docs/counting.md` explains it.
//!
//! Light and dark squares share no diagonal. So once it is fixed which rows and columns hold the
//! light queens, the two colours are counted separately and multiplied. That idea is from Sergii Cherepanov's
//! [ColorSplit](https://github.com/SergeyChere/colorsplit-nqueens), which also describes the four lattices, and
//! peterallenwebb's [pnqueens](https://github.com/peterallenwebb/pnqueens).
//!
//! Throughout, `colour` is 0 for light and 1 for dark, and `side` is the parity of a lattice's rows.
//! The parity of its columns is then `colour ^ side`.

mod cells;
mod classes;
mod dense;
mod detail;
mod estimate;
mod geometry;
mod lanes;
mod lists;
mod pair;
mod placements;
mod probes;
mod projection;
mod reference;
mod short;
mod slices;
mod sparse;
mod symmetry;
#[cfg(test)]
mod tests;
mod units;
mod walk;
mod weigh;
mod worker;

pub(crate) use detail::Inspector;
pub(crate) use units::Numbering;
pub(crate) use worker::Worker;

use crate::model::Remainder;
use classes::Class;
use estimate::ClassEstimate;
use geometry::{Colour, Set, full_set};
use placements::{Lister, Partial};
use symmetry::{Ranked, Symmetry};
use units::{Unit, Units};

pub(crate) struct Join {
    colours: [Colour; 2],
    symmetry: Symmetry,
    classes: Vec<Class>,
    units: Units,
    estimates: Vec<ClassEstimate>,
    /// The largest value of a weighted cell that the fast kernels accept. Tests lower it to force the fallbacks.
    max_cell: u32,
}

impl Join {
    /// `None` if a lattice has more than 16 rows or columns, or a colour has more than 64 open diagonals.
    pub fn new(remainder: &Remainder, numbering: Numbering) -> Option<Self> {
        let colours = geometry::colours(remainder)?;
        let side = colours[0].lattices[0].rows;
        let symmetry = match remainder.size {
            _ if !remainder.is_untouched() => Symmetry::None,
            1 => Symmetry::None,
            size if size % 2 == 0 => Symmetry::Even { side },
            _ => Symmetry::Odd { side },
        };
        let classes = Class::all(&colours[0], symmetry);
        let units = Units::new(numbering, &classes, side + colours[0].lattices[1].rows);
        let estimates = ClassEstimate::all(&colours, &classes);
        Some(Self { colours, symmetry, classes, units, estimates, max_cell: cells::MAX_CELL })
    }

    pub fn numbering(&self) -> Numbering {
        self.units.numbering
    }

    /// Whether a tally stands for a completion's rotations and reflections too.
    pub fn is_symmetric(&self) -> bool {
        !matches!(self.symmetry, Symmetry::None)
    }

    pub fn segments(&self) -> u64 {
        self.units.segments.len() as u64
    }

    pub fn units(&self) -> u64 {
        self.units.len()
    }

    fn unit(&self, number: u64) -> Option<Unit<'_>> {
        self.units.get(&self.classes, number)
    }

    /// The rows of one lattice that hold queens, when light queens stand on `light_rows`.
    fn rows(&self, colour: usize, side: usize, light_rows: Ranked) -> Set {
        light_rows.set ^ if colour == 0 { 0 } else { full_set(self.colours[colour].lattices[side].rows) }
    }

    /// Lists one lattice's placements whose column set is among the first `groups` sets.
    #[inline(always)]
    fn list<'a>(
        &self,
        lister: &'a mut Lister,
        class: &Class,
        colour: usize,
        side: usize,
        light_rows: Ranked,
        groups: usize,
    ) -> &'a [Partial] {
        let lattice = &self.colours[colour].lattices[side];
        lister.list(
            lattice,
            self.rows(colour, side, light_rows),
            &class.groups[colour][colour ^ side],
            groups,
        )
    }
}
