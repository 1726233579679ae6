//! Refutes crowded boards of any width, by weights that are equal along runs of neighbouring lines. It can only
//! ever say no.
//!
//! Runs of columns and rows cut the board into square tiles, and runs of diagonals cut each tile into four
//! triangles. The triangles are the squares of a coarse board, on which a line takes as many queens as its run has
//! free lines. Sinkhorn scaling looks for weights that refute the coarse board, and those refute the real one too.
//! If there are none, the runs are halved, up to 384 tiles a side.

use std::collections::BTreeMap;

use super::engine::{Engine, EngineVerdict, Puzzle};
use crate::model::{COLUMN, Candidate, DIFFERENCE, Quota, ROW, Remainder, SUM, Scaling};
use crate::proof::{Proof, Weights};
use crate::runtime::{Budget, Stopped};

/// The most tiles a side in the first coarse board, and in the last, which takes 25 MB.
const FEWEST_TILES: u32 = 16;
const MOST_TILES: u32 = 384;
/// The relative error at which the scaling counts as converged. Even the smallest tiles blur the board by more.
const TOLERANCE: f64 = 1e-3;
/// The work of finding a free line, and of testing a square.
const LINE_WORK: u64 = 4;

pub(super) struct Runs {
    /// The width in lines of the next tiles, and of the smallest that will be tried.
    width: u32,
    narrowest: u32,
    coarse: Option<Coarse>,
}

struct Coarse {
    width: u32,
    /// For each family of lines: its first run, and that run's line number on the coarse board.
    firsts: [(i32, usize); 4],
    triangles: Vec<Candidate>,
    scaling: Scaling,
}

impl Engine for Runs {
    fn bytes(puzzle: &Puzzle) -> u64 {
        // The triangles, and the weights of a proof, with the checker's copy.
        160 * u64::from(MOST_TILES).pow(2) + 100 * puzzle.empty()
    }

    fn start(puzzle: &Puzzle, _: u64) -> Self {
        let bounds = puzzle.remainder.bounds();
        let span = bounds[..2].iter().fold(0, |span, lines| span.max(lines.end() - lines.start() + 1)) as u32;
        let width = |tiles: u32| span.div_ceil(tiles).next_power_of_two();
        Self { width: width(FEWEST_TILES), narrowest: width(MOST_TILES), coarse: None }
    }

    fn advance(
        &mut self,
        puzzle: &mut Puzzle,
        budget: &mut Budget,
    ) -> Result<Option<EngineVerdict>, Stopped> {
        loop {
            if let Some(coarse) = &mut self.coarse {
                if let Some(weights) = coarse.scaling.refute(&coarse.triangles, TOLERANCE, budget)? {
                    return Ok(Some(EngineVerdict::Refuted(Proof::Weights(
                        coarse.spread(puzzle.remainder, &weights),
                    ))));
                }
                self.coarse = None;
            }
            if self.width < self.narrowest {
                return Ok(None);
            }
            self.coarse = Some(Coarse::new(puzzle.remainder, self.width, budget)?);
            self.width /= 2;
        }
    }
}

impl Coarse {
    fn new(board: &Remainder, width: u32, budget: &mut Budget) -> Result<Self, Stopped> {
        let (bounds, shift) = (board.bounds(), width.ilog2());
        let (mut firsts, mut quotas) = ([(0, 0); 4], Vec::new());
        for (family, lines) in bounds.iter().enumerate() {
            // A tile's second run of diagonals may lie just outside the bounds.
            let (first, last) = ((lines.start() >> shift) - 2, (lines.end() >> shift) + 2);
            firsts[family] = (first, quotas.len());
            let mut free = vec![0; (last - first + 1) as usize];
            board
                .free_lines(family)
                .filter(|line| lines.contains(line))
                .for_each(|line| free[((line >> shift) - first) as usize] += 1);
            quotas.extend(
                free.into_iter().map(|queens| Quota { queens, is_exact: family < SUM && queens > 0 }),
            );
        }
        budget.charge(LINE_WORK * (u64::from(board.size) / 16 + 6 * board.empty as u64));

        let number = |family: usize, run: i32| (firsts[family].1 as i32 + run - firsts[family].0) as u32;
        let (all_columns, all_rows) = (board.empty_columns(), board.empty_rows());
        let is_one_run = |a: &u32, b: &u32| a >> shift == b >> shift;
        let mut triangles = Vec::new();
        for columns in all_columns.chunk_by(is_one_run) {
            for rows in runs_of(&all_rows, shift) {
                let (across, up) = ((columns[0] >> shift) as i32, (rows[0] >> shift) as i32);
                let before = triangles.len();
                // A tile of one square has just one sum and one difference.
                for (sum, difference) in
                    [(0, 0), (0, -1), (1, 0), (1, -1)].into_iter().take(if shift == 0 { 1 } else { 4 })
                {
                    let runs = [across, up, across + up + sum, across - up + difference];
                    let triangle = [COLUMN, ROW, SUM, DIFFERENCE].map(|family| number(family, runs[family]));
                    triangles.extend(
                        triangle.iter().all(|&line| quotas[line as usize].queens > 0).then_some(triangle),
                    );
                }
                if triangles.len() > before
                    && board.has_blocked_squares()
                    && is_closed(board, columns, rows, budget)?
                {
                    triangles.truncate(before);
                }
            }
        }
        let scaling = Scaling::with_quotas(
            &triangles,
            [ROW, SUM, DIFFERENCE].map(|family| firsts[family].1),
            quotas.into(),
        );
        Ok(Self { width, firsts, triangles, scaling })
    }

    /// Gives each free line the weight of its run.
    fn spread(&self, board: &Remainder, weights: &[i64]) -> Weights {
        let bounds = board.bounds();
        let weighted = |family: usize| {
            let ((first, number), lines) = (self.firsts[family], &bounds[family]);
            let weight = move |line: i32| weights[number + ((line >> self.width.ilog2()) - first) as usize];
            let free = board.free_lines(family).filter(move |line| lines.contains(line));
            free.map(move |line| (line, weight(line))).filter(|&(_, weight)| weight != 0)
        };
        let straight = |family| -> BTreeMap<u32, i64> {
            weighted(family).map(|(line, weight)| (line as u32 + 1, weight)).collect()
        };
        Weights {
            columns: straight(COLUMN),
            rows: straight(ROW),
            sums: weighted(SUM).map(|(sum, weight)| (i64::from(sum) + 2, weight)).collect(),
            differences: weighted(DIFFERENCE)
                .map(|(difference, weight)| (difference.into(), weight))
                .collect(),
        }
    }
}

/// Splits sorted lines into runs of `1 << shift`, by binary search.
fn runs_of(mut lines: &[u32], shift: u32) -> impl Iterator<Item = &[u32]> {
    std::iter::from_fn(move || {
        let run = lines.first()? >> shift;
        lines.split_off(..lines.partition_point(|line| line >> shift == run))
    })
}

fn is_closed(board: &Remainder, columns: &[u32], rows: &[u32], budget: &mut Budget) -> Result<bool, Stopped> {
    for &column in columns {
        if rows.iter().any(|&row| board.is_open(column, row)) {
            return Ok(false);
        }
        budget.spend(LINE_WORK * rows.len() as u64)?;
    }
    Ok(true)
}
