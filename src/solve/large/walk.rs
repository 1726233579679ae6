//! Local search for crowded boards of any width. It can only ever say yes.
//!
//! A step picks the square where an empty column or row crosses another vacant line, and puts a queen there if that
//! displaces at most one other, as in Dinitz and Stinson's hill-climbing. On a crowded board the empty lines then
//! drift to regions where they cannot meet. So each run of columns or rows has a price, a Lagrange multiplier,
//! which rises while the run has empty lines. A step that empties dearer lines than it fills is accepted only with
//! the Metropolis probability. Memory is linear in the board's size.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::engine::{Engine, EngineVerdict, Puzzle};
use crate::model::{COLUMN, DIFFERENCE, ROW, Remainder, SUM};
use crate::runtime::{Budget, Stopped};

/// A line's state is the column of its queen; or, with this bit set, its index in `vacant`; or `CLOSED`.
const VACANT: u32 = 1 << 31;
const CLOSED: u32 = u32::MAX;
/// The most runs a side. With more, the prices converge no sooner.
const RUNS: u32 = 32;
/// The total rise of the prices during one step for each queen to be placed.
const INFLATION: f64 = 10.0;
/// After 30 steps for each queen without progress, a step may displace two queens.
const PATIENCE: u64 = 30;
/// The work of a step, which misses the cache on a very wide board.
const STEP_WORK: u64 = 32;

/// The lines of one direction that meet the empty region, indexed from `first`.
struct WalkLines {
    first: i32,
    states: Vec<u32>,
    vacant: Vec<u32>,
}

impl WalkLines {
    #[inline]
    fn state(&self, line: i32) -> u32 {
        self.states.get(line.wrapping_sub(self.first) as usize).copied().unwrap_or(CLOSED)
    }

    #[inline]
    fn vacate(&mut self, line: i32) {
        let line = (line - self.first) as u32;
        self.states[line as usize] = VACANT | self.vacant.len() as u32;
        self.vacant.push(line);
    }

    #[inline]
    fn occupy(&mut self, line: i32, column: i32) {
        let line = (line - self.first) as usize;
        let (state, last) = (self.states[line], self.vacant[self.vacant.len() - 1]);
        self.vacant.swap_remove((state - VACANT) as usize);
        self.states[last as usize] = state;
        self.states[line] = column as u32;
    }
}

pub(super) struct Walk {
    rng: Xoshiro256PlusPlus,
    families: [WalkLines; 4],
    /// The row of each column's queen, if it has one.
    rows: Vec<i32>,
    /// The columns and the rows that were empty at first.
    empty: [Vec<u32>; 2],
    prices: [[f64; RUNS as usize]; 2],
    /// For columns and for rows, the base-2 logarithm of the lines in a run.
    shifts: [u32; 2],
    steps_without_gain: u64,
}

fn lines(column: i32, row: i32) -> [i32; 4] {
    [column, row, column + row, column - row]
}

impl Engine for Walk {
    fn bytes(puzzle: &Puzzle) -> u64 {
        let bounds = puzzle.remainder.bounds();
        bounds.iter().map(|lines| 8 * (lines.end() - lines.start() + 1) as u64).sum::<u64>()
            + 12 * puzzle.empty()
    }

    fn start(puzzle: &Puzzle, seed: u64) -> Self {
        let (board, bounds) = (puzzle.remainder, puzzle.remainder.bounds());
        let families = [COLUMN, ROW, SUM, DIFFERENCE].map(|number| {
            let (lines, free) =
                (&bounds[number], || board.free_lines(number).filter(|line| bounds[number].contains(line)));
            let states = vec![CLOSED; (lines.end() - lines.start() + 1) as usize];
            let mut family =
                WalkLines { first: *lines.start(), states, vacant: Vec::with_capacity(free().count()) };
            free().for_each(|line| family.vacate(line));
            family
        });
        Self {
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
            rows: vec![0; families[COLUMN].states.len()],
            empty: [board.empty_columns(), board.empty_rows()],
            prices: [[0.0; RUNS as usize]; 2],
            shifts: [COLUMN, ROW]
                .map(|side| (families[side].states.len() as u32).div_ceil(RUNS).next_power_of_two().ilog2()),
            families,
            steps_without_gain: 0,
        }
    }

    fn advance(
        &mut self,
        puzzle: &mut Puzzle,
        budget: &mut Budget,
    ) -> Result<Option<EngineVerdict>, Stopped> {
        while !self.families[COLUMN].vacant.is_empty() {
            budget.visit(1, STEP_WORK);
            budget.check()?;
            self.steps_without_gain += 1;
            if let Some((column, row)) = self.propose() {
                self.try_square(puzzle.remainder, column, row);
            }
        }
        Ok(Some(EngineVerdict::Solved(
            self.empty[COLUMN].iter().map(|&column| self.row_of(column as i32) as u32).collect(),
        )))
    }
}

impl Walk {
    /// A random square of an empty column or row, whose price it raises. The square may be off the board.
    #[inline]
    fn propose(&mut self) -> Option<(i32, i32)> {
        let bits: u64 = self.rng.random();
        let pick = |lines: &[u32], bits: u64| {
            lines.get((((bits & 0x3fff_ffff) * lines.len() as u64) >> 30) as usize).copied()
        };
        let vacant =
            |family: &WalkLines, bits| pick(&family.vacant, bits).map(|line| family.first + line as i32);
        let side = (bits >> 60 & 1) as usize;
        let line = vacant(&self.families[side], bits)?;
        let crossing = match bits >> 62 {
            0 => vacant(&self.families[1 - side], bits >> 30)?,
            1 => pick(&self.empty[1 - side], bits >> 30)? as i32,
            2 => vacant(&self.families[SUM], bits >> 30)? - line,
            _ if side == COLUMN => line - vacant(&self.families[DIFFERENCE], bits >> 30)?,
            _ => line + vacant(&self.families[DIFFERENCE], bits >> 30)?,
        };
        self.prices[side][self.run(side, line)] += INFLATION / self.empty[COLUMN].len() as f64;
        Some(if side == COLUMN { (line, crossing) } else { (crossing, line) })
    }

    #[inline]
    fn try_square(&mut self, board: &Remainder, column: i32, row: i32) {
        let (mut displaced, mut count) = ([0; 4], 0);
        for (family, line) in self.families.iter().zip(lines(column, row)) {
            match family.state(line) {
                CLOSED => return,
                state => {
                    displaced[count] = state as i32;
                    count += usize::from(state < VACANT);
                }
            }
        }
        let is_worth_it = match count {
            0 => true,
            1 => {
                let loss = self.price(displaced[0], self.row_of(displaced[0])) - self.price(column, row);
                loss <= 0.0 || self.rng.random::<f32>() < libm::expf(-loss as f32)
            }
            2 => self.steps_without_gain > PATIENCE * self.empty[COLUMN].len() as u64,
            _ => false,
        };
        if !is_worth_it || !board.is_open(column as u32, row as u32) {
            return;
        }
        for &other in &displaced[..count] {
            let lines = lines(other, self.row_of(other));
            self.families.iter_mut().zip(lines).for_each(|(family, line)| family.vacate(line));
        }
        self.families
            .iter_mut()
            .zip(lines(column, row))
            .for_each(|(family, line)| family.occupy(line, column));
        self.rows[(column - self.families[COLUMN].first) as usize] = row;
        if count != 1 {
            self.steps_without_gain = 0;
        }
    }

    fn row_of(&self, column: i32) -> i32 {
        self.rows[(column - self.families[COLUMN].first) as usize]
    }

    fn run(&self, side: usize, line: i32) -> usize {
        (line - self.families[side].first) as usize >> self.shifts[side]
    }

    fn price(&self, column: i32, row: i32) -> f64 {
        self.prices[COLUMN][self.run(COLUMN, column)] + self.prices[ROW][self.run(ROW, row)]
    }
}
