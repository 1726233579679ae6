//! The textbook solver: recursive, row by row on a grid of booleans, checking the grid after each
//! move. It uses nothing of the library but to convert a case.

use std::collections::HashSet;

use nqueens::{Board, Placement, Square};

/// A board as plain data. Squares are (column, row), from 1.
#[derive(Clone, Debug, Default)]
pub struct Case {
    pub size: u32,
    pub queens: Vec<(u32, u32)>,
    pub blocked: HashSet<(u32, u32)>,
}

impl Case {
    pub fn new(size: u32, queens: Vec<(u32, u32)>) -> Self {
        Self { size, queens, blocked: HashSet::new() }
    }

    pub fn board(&self) -> Board {
        let mut board = Board::with_queens(self.size, self.queens.iter().copied()).unwrap();
        self.blocked.iter().for_each(|&(column, row)| board.block(Square::new(column, row)).unwrap());
        board
    }

    /// In the `lines` format, with its newline.
    pub fn line(&self) -> String {
        let queens: String = self.queens.iter().map(|(column, row)| format!(" {column} {row}")).collect();
        format!("{}{queens}\n", self.size)
    }

    /// Every completion, as the row of each column, in lexicographic order.
    pub fn solutions(&self) -> Vec<Vec<u32>> {
        let mut grid = vec![vec![false; self.size as usize]; self.size as usize];
        self.queens.iter().for_each(|&(column, row)| grid[row as usize - 1][column as usize - 1] = true);
        let mut found = Vec::new();
        if is_peaceful(&grid) && !self.queens.iter().any(|queen| self.blocked.contains(queen)) {
            self.fill(&mut grid, 0, &mut found);
        }
        found.sort();
        found
    }

    fn fill(&self, grid: &mut Vec<Vec<bool>>, row: usize, found: &mut Vec<Vec<u32>>) {
        if row == grid.len() {
            let row_of = |column: usize| grid.iter().position(|line| line[column]).unwrap() as u32 + 1;
            return found.push((0..grid.len()).map(row_of).collect());
        }
        if grid[row].contains(&true) {
            return self.fill(grid, row + 1, found);
        }
        for column in 0..grid.len() {
            grid[row][column] = true;
            if !self.blocked.contains(&(column as u32 + 1, row as u32 + 1)) && is_peaceful(grid) {
                self.fill(grid, row + 1, found);
            }
            grid[row][column] = false;
        }
    }

    /// Whether queens on these rows complete the board. Linear, so it serves for any size.
    pub fn is_solved_by(&self, rows: &[u32]) -> bool {
        let queens = || (1..).zip(rows.iter().copied());
        let distinct = |line: fn(i64, i64) -> i64| {
            queens()
                .map(|(column, row): (u32, u32)| line(column.into(), row.into()))
                .collect::<HashSet<_>>()
                .len()
                == rows.len()
        };
        rows.len() == self.size as usize
            && queens().all(|queen| (1..=self.size).contains(&queen.1) && !self.blocked.contains(&queen))
            && self.queens.iter().all(|&(column, row)| rows[column as usize - 1] == row)
            && distinct(|_, row| row)
            && distinct(|column, row| column + row)
            && distinct(|column, row| column - row)
    }

    /// What the `pairs` format gives for the first completion, with its newline.
    pub fn first_answer(&self) -> String {
        self.solutions().first().map_or("No Solution\n".into(), |rows| pairs(rows))
    }
}

/// Whether no two queens of a grid attack each other.
pub fn is_peaceful(grid: &[Vec<bool>]) -> bool {
    let mut queens: Vec<(usize, usize)> = Vec::with_capacity(grid.len());
    for (row, line) in grid.iter().enumerate() {
        for column in (0..line.len()).filter(|&column| line[column]) {
            if queens.iter().any(|&(r, c)| r == row || c == column || r.abs_diff(row) == c.abs_diff(column)) {
                return false;
            }
            queens.push((row, column));
        }
    }
    true
}

pub fn rows(placement: &Placement) -> Vec<u32> {
    placement.rows().collect()
}

pub fn pairs(rows: &[u32]) -> String {
    (1..).zip(rows).map(|(column, row): (u32, _)| format!("{column} {row}")).collect::<Vec<_>>().join(" ")
        + "\n"
}
