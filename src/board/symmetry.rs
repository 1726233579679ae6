//! The board's eight rotations and reflections.

use super::{Placement, Square};

impl Square {
    /// This square's image under one of the eight symmetries. Bit 2 of `symmetry` transposes; then bit 0 mirrors
    /// left to right, and bit 1 top to bottom.
    pub(crate) fn image(self, size: u32, symmetry: u8) -> Self {
        let (column, row) = if symmetry & 4 == 0 { (self.column, self.row) } else { (self.row, self.column) };
        let mirrored = |line: u32, bit: u8| if symmetry & bit == 0 { line } else { size + 1 - line };
        Self::new(mirrored(column, 1), mirrored(row, 2))
    }
}

impl Placement {
    /// The lexicographically least of a solution's rotations and reflections.
    pub(crate) fn least_image(&self) -> Self {
        let size = self.size();
        let rows: Vec<u32> = self.rows().collect();
        let mut columns = vec![0; rows.len()];
        self.queens().for_each(|queen| columns[queen.row as usize - 1] = queen.column);
        let image = |symmetry: usize| {
            let source = if symmetry & 1 == 0 { &rows } else { &columns };
            (0..source.len()).map(move |i| {
                let row = source[if symmetry & 2 == 0 { i } else { source.len() - 1 - i }];
                if symmetry & 4 == 0 { row } else { size + 1 - row }
            })
        };
        Self::from_rows(image((0..8).min_by(|&a, &b| image(a).cmp(image(b))).unwrap_or(0)))
    }
}
