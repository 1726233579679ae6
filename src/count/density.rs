//! A model of a board as random open squares, for predicting the size of lists and search trees.

pub(super) struct Density {
    columns: usize,
    /// The fraction of the squares that are open.
    open: f64,
    /// The chance that two open squares in different rows and columns share no diagonal.
    apart: f64,
}

impl Density {
    /// `on_diagonals` gives the number of open squares on each diagonal.
    pub fn new(
        rows: usize,
        columns: usize,
        squares: usize,
        on_diagonals: impl Iterator<Item = usize>,
    ) -> Self {
        let open = squares as f64 / (rows * columns).max(1) as f64;
        let pairs = squares as f64 * open * (rows.saturating_sub(1) * columns.saturating_sub(1)) as f64;
        let attacking: usize = on_diagonals.map(|squares| squares * squares.saturating_sub(1)).sum();
        Self { columns, open, apart: (1.0 - attacking as f64 / pairs.max(1.0)).max(0.0) }
    }

    /// The expected number of ways to place a queen on each of `queens` chosen rows.
    pub fn placements(&self, queens: usize) -> f64 {
        (0..queens)
            .map(|i| self.columns.saturating_sub(i) as f64 * self.open * libm::pow(self.apart, i as f64))
            .product()
    }
}
