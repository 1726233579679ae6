//! The board's eight symmetries, as filters and weights on the sets of light rows and columns.
//!
//! A *cell* is a choice of four sets: the even rows, even columns, odd rows and odd columns that
//! hold light queens. Each set has a rank. A cell is counted only if no set ranks below that of the
//! even rows, and then stands for its whole orbit, which is smaller when ranks tie.

use super::geometry::{Set, full_set};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Axis {
    EvenRows,
    EvenColumns,
    OddLines,
}

#[derive(Clone, Copy)]
pub(super) enum Symmetry {
    /// A board with givens or blocked squares.
    None,
    /// An empty board of size `2 * side`. The symmetries permute the even sets, the reversed odd
    /// sets, and their four complements.
    Even { side: usize },
    /// An empty board of size `2 * side - 1`. The symmetries reverse either even set, or swap the two.
    Odd { side: usize },
}

#[derive(Clone, Copy)]
pub(super) struct Ranked {
    pub set: Set,
    pub rank: u32,
    /// Whether a symmetry maps the set to itself, which counts as a tie.
    pub palindrome: bool,
}

/// No cell has more ties than this.
pub(super) const MAX_TIES: usize = 3;

fn reversed(set: Set, side: usize) -> Set {
    (u32::from(set.reverse_bits()) >> (16 - side)) as Set
}

impl Symmetry {
    /// `None` if no counted cell has this set on this axis.
    pub fn rank(self, axis: Axis, set: Set) -> Option<Ranked> {
        let ranked = |rank, palindrome| Ranked { set, rank, palindrome };
        match self {
            Self::Even { side } => {
                let order = |set: Set| set.count_ones() << 16 | u32::from(set);
                let facing = if axis == Axis::OddLines { reversed(set, side) } else { set };
                let rank = order(facing).min(order(facing ^ full_set(side)));
                (axis != Axis::EvenRows || rank == order(set)).then(|| ranked(rank, false))
            }
            Self::Odd { side } if axis != Axis::OddLines => {
                let mirror = reversed(set, side);
                (set <= mirror).then(|| ranked(set.into(), set == mirror))
            }
            _ => Some(ranked(if axis == Axis::EvenRows { 0 } else { u32::MAX }, false)),
        }
    }

    /// The weight of a cell with this many ties, in multiples of [`Self::thirds`].
    ///
    /// A solution has eight images, and those that are counted share its weight of 8.
    ///
    /// On an even board, each of the four sets is mapped to the even rows, in the form that is ranked, by exactly one
    /// symmetry. That image is counted if the set has the lowest rank. So 1 + ties images are counted, and each weighs
    /// 8 / (1 + ties) solutions. That is 24 / (1 + ties) thirds, or 12 / (1 + ties) times two thirds.
    ///
    /// On an odd board, each tie is a symmetry that maps counted images to counted images. It doubles their
    /// number, and so halves the weight.
    pub fn weight(self, ties: usize) -> u16 {
        match self {
            Self::None => 1,
            Self::Even { .. } => 12 / (1 + ties as u16),
            Self::Odd { .. } => 8 >> ties.min(MAX_TIES),
        }
    }

    /// The thirds of a solution in one unit of [`Self::weight`]. Counts are kept in thirds since a cell may weigh 8/3.
    pub fn thirds(self) -> u128 {
        if matches!(self, Self::Even { .. }) { 2 } else { 3 }
    }
}

impl Ranked {
    pub fn ties(self, even_rows: Self) -> usize {
        usize::from(self.palindrome) + usize::from(self.rank == even_rows.rank)
    }

    /// The ties of these odd rows, and that of the even rows with themselves.
    pub fn row_ties(self, even_rows: Self) -> usize {
        self.ties(even_rows) + usize::from(even_rows.palindrome)
    }
}

/// The sets that rank no lower than `even_rows`, and so are counted with it. `sets` is in descending order of rank.
pub(super) fn admitted(sets: &[Ranked], even_rows: Ranked) -> &[Ranked] {
    &sets[..sets.partition_point(|set| set.rank >= even_rows.rank)]
}
