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
mod dense;
mod estimate;
mod geometry;
mod placements;
mod probes;
mod reference;
mod slices;
mod sparse;
mod symmetry;
#[cfg(test)]
mod tests;
mod units;
mod worker;

pub(crate) use worker::Worker;

use crate::model::Remainder;
use estimate::ClassEstimate;
use geometry::{Colour, Set, full_set};
use placements::{Lister, Partial};
use symmetry::{Ranked, Symmetry};
use units::{Class, Units};

pub(crate) struct Join {
    colours: [Colour; 2],
    symmetry: Symmetry,
    units: Units,
    estimates: Vec<ClassEstimate>,
    /// The largest value of a weighted cell that the fast kernels accept. Tests lower it to force the fallbacks.
    max_cell: u32,
}

impl Join {
    /// `None` if a lattice has more than 16 rows or columns, or a colour has more than 64 open diagonals.
    pub fn new(remainder: &Remainder) -> Option<Self> {
        let colours = geometry::colours(remainder)?;
        let side = colours[0].lattices[0].rows;
        let symmetry = match remainder.size {
            _ if !remainder.is_untouched() => Symmetry::None,
            1 => Symmetry::None,
            size if size % 2 == 0 => Symmetry::Even { side },
            _ => Symmetry::Odd { side },
        };
        let units = Units::new(&colours[0], symmetry);
        let estimates = ClassEstimate::all(&colours, &units.classes);
        Some(Self { colours, symmetry, units, estimates, max_cell: cells::MAX_CELL })
    }

    pub fn units(&self) -> u64 {
        self.units.len()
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
