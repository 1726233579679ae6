//! Cuts a board into its four lattices, by the parity of rows and columns.
//!
//! ```text
//!     row 3   c b c b        a: even rows, even columns  } light squares
//!     row 2   a d a d        b: odd rows, odd columns    }
//!     row 1   c b c b        d: even rows, odd columns   } dark squares
//!     row 0   a d a d        c: odd rows, even columns   }
//! ```
//!
//! The two lattices of a colour share only diagonals. Lattices of different colours share none.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::model::Remainder;

/// The most rows or columns in a lattice: a set of them is a `u16`, and a pair of columns a byte.
pub(super) const MAX_SIDE: usize = 16;

/// A set of the empty rows or columns of one parity.
pub(super) type Set = u16;

pub(super) struct Lattice {
    pub rows: usize,
    pub columns: usize,
    /// The board's columns and rows that these are.
    pub lines: [Vec<u32>; 2],
    /// Each square's key, by row and column: a bit for each of its two diagonals, or 0 if the square is not open.
    pub keys: [[u64; MAX_SIDE]; MAX_SIDE],
}

pub(super) struct Colour {
    /// The lattice on even rows, then the one on odd rows.
    pub lattices: [Lattice; 2],
    /// How many bits a key has. The lowest bits are the *busiest* diagonals: those on which the most pairs of
    /// squares from the two lattices attack each other.
    pub diagonals: usize,
    /// For each lattice and each bit of a key, how many open squares are on that diagonal.
    pub squares: [[usize; 64]; 2],
}

/// The light and the dark colour. `None` if a lattice has over 16 rows or columns, or a colour over 64 open diagonals.
pub(super) fn colours(remainder: &Remainder) -> Option<[Colour; 2]> {
    let by_parity = |lines: Vec<u32>| {
        <[Vec<u32>; 2]>::from(lines.into_iter().partition::<Vec<u32>, _>(|line| line % 2 == 0))
    };
    let (rows, columns) = (by_parity(remainder.empty_rows()), by_parity(remainder.empty_columns()));
    if rows.iter().chain(&columns).any(|lines| lines.len() > MAX_SIDE) {
        return None;
    }
    let light = colour(remainder, [(&rows[0], &columns[0]), (&rows[1], &columns[1])])?;
    let dark = colour(remainder, [(&rows[0], &columns[1]), (&rows[1], &columns[0])])?;
    Some([light, dark])
}

fn colour(remainder: &Remainder, lines: [(&[u32], &[u32]); 2]) -> Option<Colour> {
    let mut uses = BTreeMap::<usize, [u32; 2]>::new();
    for (side, (rows, columns)) in lines.into_iter().enumerate() {
        for &row in rows {
            for &column in columns.iter().filter(|&&column| remainder.is_open(column, row)) {
                remainder
                    .diagonals(column, row)
                    .into_iter()
                    .for_each(|diagonal| uses.entry(diagonal).or_default()[side] += 1);
            }
        }
    }
    if uses.len() > 64 {
        return None;
    }
    let mut busiest: Vec<usize> = uses.keys().copied().collect();
    busiest.sort_by_key(|diagonal| Reverse(uses[diagonal][0] * uses[diagonal][1]));
    let squares = [0, 1].map(|side| {
        std::array::from_fn(|bit| busiest.get(bit).map_or(0, |diagonal| uses[diagonal][side] as usize))
    });
    let bits: BTreeMap<usize, u64> =
        busiest.into_iter().zip(0..).map(|(diagonal, bit)| (diagonal, 1 << bit)).collect();

    let lattices = lines.map(|(rows, columns)| {
        let mut keys = [[0; MAX_SIDE]; MAX_SIDE];
        for (keys, &row) in keys.iter_mut().zip(rows) {
            for (key, &column) in
                keys.iter_mut().zip(columns).filter(|(_, column)| remainder.is_open(**column, row))
            {
                *key = remainder.diagonals(column, row).iter().map(|diagonal| bits[diagonal]).sum();
            }
        }
        Lattice { rows: rows.len(), columns: columns.len(), lines: [columns.to_vec(), rows.to_vec()], keys }
    });
    Some(Colour { lattices, diagonals: bits.len(), squares })
}

/// The set of lines 0 to `len - 1`.
pub(super) fn full_set(len: usize) -> Set {
    ((1u32 << len) - 1) as Set
}
