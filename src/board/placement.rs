use super::Square;

/// The largest placement that is stored without an allocation.
pub(crate) const INLINE_SIZE: usize = 16;

/// One queen in each column of a board.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Placement {
    // Each placement has only one representation, so the derived comparisons are right: either its rows are all
    // in `inline`, padded with 0, or they are in `wide` and `inline` is all 0.
    inline: [u8; INLINE_SIZE],
    size: u32,
    wide: Option<Box<[u32]>>,
}

impl Placement {
    /// The placement with a queen in each of these rows, from column 1 on.
    /// [`Board::verify`](super::Board::verify) tells whether it solves a board.
    pub fn from_rows(rows: impl IntoIterator<Item = u32>) -> Self {
        let wide: Vec<u32> = rows.into_iter().collect();
        if wide.len() > INLINE_SIZE || wide.iter().any(|&row| !(1..=INLINE_SIZE).contains(&(row as usize))) {
            return Self { inline: [0; INLINE_SIZE], size: wide.len() as u32, wide: Some(wide.into()) };
        }
        let rows = std::array::from_fn(|column| wide.get(column).map_or(0, |&row| row as u8));
        Self::inline(wide.len(), rows)
    }

    #[inline]
    pub(crate) fn inline(size: usize, rows: [u8; INLINE_SIZE]) -> Self {
        Self { inline: rows, size: size as u32, wide: None }
    }

    #[inline]
    pub(crate) fn as_inline(&self) -> Option<(usize, &[u8; INLINE_SIZE])> {
        self.wide.is_none().then_some((self.size as usize, &self.inline))
    }

    /// The number of columns.
    #[inline]
    pub fn size(&self) -> u32 {
        self.size
    }

    /// The row of each column's queen, from column 1 on.
    #[inline]
    pub fn rows(&self) -> impl ExactSizeIterator<Item = u32> + Clone {
        (0..self.size() as usize).map(|column| self.row_at(column))
    }

    /// The queens, from column 1 on.
    pub fn queens(&self) -> impl ExactSizeIterator<Item = Square> + Clone {
        self.rows().enumerate().map(|(column, row)| Square::new(column as u32 + 1, row))
    }

    /// Whether a queen stands on this square.
    pub fn contains(&self, square: Square) -> bool {
        (1..=self.size()).contains(&square.column) && self.row_at(square.column as usize - 1) == square.row
    }

    #[inline]
    fn row_at(&self, column: usize) -> u32 {
        self.wide.as_ref().map_or_else(|| self.inline[column].into(), |rows| rows[column])
    }
}

/// The result of solving a board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// A completion of the board.
    Solved(Placement),
    /// The board is proved to have no completion.
    NoSolution,
    /// The solver was stopped. [`Solver::last_stop`](crate::Solver::last_stop) says why.
    Unknown,
}
