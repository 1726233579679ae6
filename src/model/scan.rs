//! Finds the open squares of a column or a row, 64 at a time. They are an AND of three sets of lines: the
//! empty ones that cross it, the free sums and the free differences.

use super::remainder::{COLUMN, Remainder};
use crate::board::set_bits;
use crate::runtime::{Budget, Stopped};

/// A subset of the 64 neighbouring lines from `first`.
#[derive(Clone, Copy)]
pub(crate) struct LineWord {
    first: u32,
    pub bits: u64,
}

impl LineWord {
    pub fn lines(self) -> impl Iterator<Item = u32> {
        set_bits(self.bits).map(move |bit| self.first + bit as u32)
    }
}

/// What is needed to scan any empty column, or else any empty row.
pub(crate) struct Scan {
    side: usize,
    /// The empty lines of the other side.
    crossing: Vec<LineWord>,
    /// The work of one word.
    pub word_work: u64,
}

impl Scan {
    pub fn new(remainder: &Remainder, side: usize) -> Self {
        let used = if side == COLUMN { &remainder.rows } else { &remainder.columns };
        let word = |(used, first): (&u64, u32)| LineWord {
            first,
            bits: !used & u64::MAX >> (first + 64).saturating_sub(remainder.size),
        };
        let crossing = used.words().iter().zip((0..).step_by(64)).map(word).filter(|word| word.bits != 0);
        // Blocked squares are looked up eight at a time.
        let word_work = if remainder.has_blocked_squares() { 40 } else { 4 };
        Self { side, crossing: crossing.collect(), word_work }
    }

    /// How many words a line has.
    pub fn words(&self) -> usize {
        self.crossing.len()
    }

    /// The work of scanning every line whole.
    pub fn whole_work(&self, remainder: &Remainder) -> u64 {
        remainder.empty as u64 * self.words() as u64 * self.word_work
    }

    /// The crossing lines on which `line` is open, a word at a time. It starts at word `start`, and wraps round.
    #[inline]
    pub fn open(&self, remainder: &Remainder, line: u32, start: usize) -> impl Iterator<Item = LineWord> {
        let (before, after) = self.crossing.split_at(start);
        after
            .iter()
            .chain(before)
            .map(move |&word| LineWord { bits: self.open_among(remainder, line, word), ..word })
    }

    /// The number of open squares on the board, or some number over `most`.
    pub fn count(&self, remainder: &Remainder, most: u64, budget: &mut Budget) -> Result<u64, Stopped> {
        let mut count = 0;
        for line in remainder.free_lines(self.side) {
            budget.spend(self.words() as u64 * self.word_work)?;
            count += self
                .open(remainder, line as u32, 0)
                .map(|word| u64::from(word.bits.count_ones()))
                .sum::<u64>();
            if count > most {
                break;
            }
        }
        Ok(count)
    }

    #[inline(always)]
    fn open_among(&self, remainder: &Remainder, line: u32, LineWord { first, bits }: LineWord) -> u64 {
        let is_column = self.side == COLUMN;
        let (column, row) = if is_column { (line, first) } else { (first, line) };
        let [sum, difference] = remainder.diagonals(column, row).map(|diagonal| diagonal as isize);
        let used = &remainder.diagonals;
        // Up a column, the differences fall.
        let differences =
            if is_column { used.window(difference - 63).reverse_bits() } else { used.window(difference) };
        let mut open = (bits & !used.window(sum) & !differences).to_le_bytes();
        if let Some(blocked) = &remainder.blocked {
            for (eight, tile) in open.iter_mut().zip(first / 8..).filter(|(eight, _)| **eight != 0) {
                *eight &= !if is_column { blocked.in_column(line, tile) } else { blocked.in_row(line, tile) };
            }
        }
        u64::from_le_bytes(open)
    }
}

#[cfg(test)]
mod tests {
    use super::Scan;
    use crate::model::{COLUMN, ROW, Remainder};
    use crate::support::boards::Boards;

    #[test]
    fn a_scan_finds_the_squares_that_no_given_attacks() {
        let mut boards = Boards::seeded(3);
        for size in [1, 7, 31, 64, 65, 130, 200] {
            for (givens, blocked) in [(0, 0.3), (size / 3, 0.0), (size / 3, 0.5), (size - size / 20 - 1, 0.1)]
            {
                let case = boards.scattered(size, givens);
                let case = boards.block(case, blocked);
                let remainder = Remainder::new(&case.board()).unwrap();
                let is_open = |c: u32, r: u32| {
                    !case.blocked.contains(&(c, r))
                        && case
                            .queens
                            .iter()
                            .all(|&(x, y)| x != c && y != r && x.abs_diff(c) != y.abs_diff(r))
                };
                for (side, line) in [COLUMN, ROW]
                    .into_iter()
                    .flat_map(|side| remainder.free_lines(side).map(move |line| (side, line as u32)))
                {
                    let found: Vec<u32> = Scan::new(&remainder, side)
                        .open(&remainder, line, 0)
                        .flat_map(|word| word.lines())
                        .collect();
                    let open = |&other: &u32| {
                        if side == COLUMN {
                            is_open(line + 1, other + 1)
                        } else {
                            is_open(other + 1, line + 1)
                        }
                    };
                    assert_eq!(found, (0..size).filter(open).collect::<Vec<_>>(), "{case:?}");
                }
            }
        }
    }
}
