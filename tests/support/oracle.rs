//! The textbook solver: recursive, row by row, checking each new queen against all the others. It uses
//! nothing of the library but to convert a case.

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

    /// One of the eight rotations and reflections.
    pub fn image(&self, symmetry: u32) -> Self {
        let flip = |line: u32, bit: u32| if symmetry & bit == 0 { line } else { self.size + 1 - line };
        let moved = |&(c, r): &(u32, u32)| {
            if symmetry & 4 == 0 { (flip(c, 1), flip(r, 2)) } else { (flip(r, 1), flip(c, 2)) }
        };
        Self {
            size: self.size,
            queens: self.queens.iter().map(moved).collect(),
            blocked: self.blocked.iter().map(moved).collect(),
        }
    }

    /// In the `lines` format, with its newline.
    pub fn line(&self) -> String {
        let queens: String = self.queens.iter().map(|(column, row)| format!(" {column} {row}")).collect();
        format!("{}{queens}\n", self.size)
    }

    /// Every completion, as the row of each column, in lexicographic order.
    pub fn solutions(&self) -> Vec<Vec<u32>> {
        let (mut queens, mut found) = (self.queens.clone(), Vec::new());
        queens.sort_unstable();
        queens.dedup();
        let open = |row| (1..=self.size).filter(|&column| !self.blocked.contains(&(column, row))).collect();
        if queens.iter().all(|a| !self.blocked.contains(a) && queens.iter().all(|b| a == b || apart(*a, *b)))
        {
            fill(&(1..=self.size).map(open).collect::<Vec<_>>(), &mut queens, 1, &mut found);
        }
        found.sort();
        found
    }

    /// Whether there is a completion, by a second plain search that reaches larger boards: it fills the
    /// column or row that has the fewest open squares.
    pub fn is_solvable(&self) -> bool {
        let queens: HashSet<(u32, u32)> = self.queens.iter().copied().collect();
        let fits =
            |a: &(u32, u32)| !self.blocked.contains(a) && queens.iter().all(|b| a == b || apart(*a, *b));
        let empty = |line: fn(&(u32, u32)) -> u32| -> Vec<u32> {
            (1..=self.size).filter(|&number| queens.iter().all(|queen| line(queen) != number)).collect()
        };
        let (columns, rows) = (empty(|queen| queen.0), empty(|queen| queen.1));
        let squares = columns.iter().flat_map(|&column| rows.iter().map(move |&row| (column, row)));
        queens.iter().all(fits)
            && can_fill(self.size, &squares.filter(fits).collect::<Vec<_>>(), columns.len())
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

/// `open` has the columns that are not blocked in each row.
fn fill(open: &[Vec<u32>], queens: &mut Vec<(u32, u32)>, row: u32, found: &mut Vec<Vec<u32>>) {
    let Some(columns) = open.get(row as usize - 1) else {
        let mut by_column = queens.clone();
        by_column.sort_unstable();
        return found.push(by_column.into_iter().map(|queen| queen.1).collect());
    };
    if queens.iter().any(|queen| queen.1 == row) {
        return fill(open, queens, row + 1, found);
    }
    for &column in columns {
        if queens.iter().all(|&queen| apart(queen, (column, row))) {
            queens.push((column, row));
            fill(open, queens, row + 1, found);
            queens.pop();
        }
    }
}

fn apart(a: (u32, u32), b: (u32, u32)) -> bool {
    a.0 != b.0 && a.1 != b.1 && a.0.abs_diff(b.0) != a.1.abs_diff(b.1)
}

/// Whether `queens` queens fit on the `open` squares, which lie in no more columns and rows than that.
fn can_fill(size: u32, open: &[(u32, u32)], queens: usize) -> bool {
    let lines = |&(column, row): &(u32, u32)| [column as usize, (size + row) as usize];
    let mut counts = vec![0; 2 * size as usize + 1];
    open.iter().flat_map(lines).for_each(|line| counts[line] += 1);
    let alive = || (0..counts.len()).filter(|&line| counts[line] > 0);
    let Some(line) = alive().min_by_key(|&line| counts[line]).filter(|_| alive().count() == 2 * queens)
    else {
        return queens == 0;
    };
    open.iter().filter(|square| lines(square).contains(&line)).any(|&queen| {
        let rest: Vec<_> = open.iter().copied().filter(|&square| apart(square, queen)).collect();
        can_fill(size, &rest, queens - 1)
    })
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
