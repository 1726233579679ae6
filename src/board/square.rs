use std::fmt;

/// A square of a board. Columns count from the left and rows from the bottom, both from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square {
    /// The column, from 1.
    pub column: u32,
    /// The row, from 1.
    pub row: u32,
}

impl Square {
    /// The square in this column and row.
    #[inline]
    pub const fn new(column: u32, row: u32) -> Self {
        Self { column, row }
    }

    /// Whether queens on the two squares attack each other. A square does not attack itself.
    pub fn attacks(self, other: Self) -> bool {
        let across = self.column.abs_diff(other.column);
        let up = self.row.abs_diff(other.row);
        self != other && (across == 0 || up == 0 || across == up)
    }

    pub(crate) fn sum(self) -> i64 {
        i64::from(self.column) + i64::from(self.row)
    }

    pub(crate) fn difference(self) -> i64 {
        i64::from(self.column) - i64::from(self.row)
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.column, self.row)
    }
}

/// A whole diagonal, named by the number that its squares have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Diagonal {
    /// The squares with this column + row.
    Sum(i64),
    /// The squares with this column - row.
    Difference(i64),
}

/// Whether input and output number columns and rows from 0 or from 1. A [`Square`] always counts from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Origin {
    Zero,
    #[default]
    One,
}

impl Origin {
    pub fn new(zero_based: bool) -> Self {
        if zero_based { Self::Zero } else { Self::One }
    }

    /// Converts a column or row to its number in the output.
    #[inline]
    pub fn name(self, line: u32) -> u32 {
        line.saturating_sub(u32::from(self == Self::Zero))
    }

    /// Converts a number in the input to a column or row. One out of range is clamped to 0 or `u32::MAX`, which
    /// are off every board.
    #[inline]
    pub fn line(self, name: i64) -> u32 {
        name.saturating_add(i64::from(self == Self::Zero)).clamp(0, u32::MAX.into()) as u32
    }

    /// A square numbered from this origin. The result is for output only.
    #[inline]
    pub fn square(self, square: Square) -> Square {
        Square::new(self.name(square.column), self.name(square.row))
    }
}
