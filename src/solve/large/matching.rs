//! Search for wide boards with few open squares in each line.
//!
//! Without the diagonals, a completion is a perfect bipartite matching of columns to rows. If there is none, Hall's
//! condition refutes the board. Otherwise few matched squares share a diagonal, and min-conflicts search removes
//! those: it unmatches one, and rematches its column by an augmenting path that uses only free diagonals if it can.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::engine::{Engine, EngineVerdict, Puzzle};
use crate::model::Graph;
use crate::proof::Proof;
use crate::runtime::{Budget, Stopped};

const NONE: u32 = u32::MAX;
/// The work of looking for a collision, for each empty column.
const COLLISION_WORK: u64 = 2;
/// The work of reaching a column in the search for a path, and of each of its candidates.
const COLUMN_WORK: u64 = 16;
const CANDIDATE_WORK: u64 = 4;

pub(crate) struct Matching {
    graph: Arc<Graph>,
    rng: Xoshiro256PlusPlus,
    /// Where each column's candidates start.
    starts: Vec<u32>,
    /// For each column and row, its candidate in the matching.
    matched: Vec<u32>,
    unmatched_columns: Vec<u32>,
    /// For each line, how many matched candidates it has.
    load: Vec<u32>,
    /// The columns that the last search for an augmenting path reached, and the candidate by which it reached each row.
    reached_columns: Vec<u32>,
    reached_by: Vec<u32>,
}

impl Engine for Matching {
    /// Where more than two squares want each diagonal, a matching that ignores the diagonals says little.
    fn shortest_turn(puzzle: &Puzzle) -> Option<u64> {
        (puzzle.open() <= 2 * puzzle.graph().diagonals.len() as u64).then_some(0)
    }

    fn start(puzzle: &Puzzle, seed: u64) -> Self {
        Self::new(puzzle.graph(), seed)
    }

    fn advance(&mut self, _: &mut Puzzle, budget: &mut Budget) -> Result<Option<EngineVerdict>, Stopped> {
        if let Some(proof) = self.shortage(budget)? {
            return Ok(Some(EngineVerdict::Refuted(proof)));
        }
        loop {
            let chosen = self.matched[..self.graph.empty].iter().copied();
            let lines = |candidate: u32| self.graph.candidates[candidate as usize];
            let collides =
                |&candidate: &u32| lines(candidate).iter().any(|&line| self.load[line as usize] > 1);
            let first = self.rng.random_range(0..self.graph.empty as u32) as usize;
            let Some(candidate) = chosen.clone().skip(first).chain(chosen.clone().take(first)).find(collides)
            else {
                return Ok(Some(EngineVerdict::Solved(self.graph.rows_of(chosen.map(lines)))));
            };
            let column = lines(candidate)[0];
            self.set_matched(candidate, false);
            if !self.augment(column, candidate, budget) {
                self.set_matched(candidate, true);
            }
            budget.visit(1, COLLISION_WORK * self.graph.empty as u64);
            budget.check()?;
        }
    }
}

impl Matching {
    pub fn new(graph: &Arc<Graph>, seed: u64) -> Self {
        let columns = 0..graph.empty as u32;
        let start = |column| graph.candidates.partition_point(|candidate| candidate[0] < column) as u32;
        let starts: Vec<u32> = (0..=columns.end).map(start).collect();
        // Columns are popped from the end, so those with the fewest candidates are matched first.
        let mut unmatched_columns: Vec<u32> = columns.collect();
        unmatched_columns.sort_by_key(|&i| std::cmp::Reverse(starts[i as usize + 1] - starts[i as usize]));
        Self {
            graph: Arc::clone(graph),
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
            starts,
            matched: vec![NONE; graph.straight()],
            unmatched_columns,
            load: vec![0; graph.line_count()],
            reached_columns: Vec::new(),
            reached_by: vec![NONE; graph.straight()],
        }
    }

    /// Matches every column. If that cannot be done, returns columns that share too few rows: those that the failed
    /// search for a path reached.
    pub fn shortage(&mut self, budget: &mut Budget) -> Result<Option<Proof>, Stopped> {
        while let Some(column) = self.unmatched_columns.pop() {
            if !self.augment(column, NONE, budget) {
                let graph = &self.graph;
                let mut columns: Vec<u32> =
                    self.reached_columns.iter().map(|&i| graph.columns[i as usize] + 1).collect();
                columns.sort_unstable();
                let rows = graph.rows.iter().zip(&self.reached_by[graph.empty..]);
                let rows = rows.filter(|&(_, &by)| by != NONE).map(|(row, _)| row + 1).collect();
                return Ok(Some(Proof::TooFewRows { columns, rows }));
            }
            budget.check()?;
        }
        Ok(None)
    }

    fn lines(&self, candidate: u32) -> [usize; 4] {
        self.graph.candidates[candidate as usize].map(|line| line as usize)
    }

    fn set_matched(&mut self, candidate: u32, is_matched: bool) {
        let lines = self.lines(candidate);
        lines.iter().for_each(|&line| {
            self.load[line] = if is_matched { self.load[line] + 1 } else { self.load[line] - 1 }
        });
        lines[..2].iter().for_each(|&line| self.matched[line] = if is_matched { candidate } else { NONE });
    }

    /// Matches a column without using `banned`, and on free diagonals if it can. False if there is no way.
    fn augment(&mut self, column: u32, banned: u32, budget: &mut Budget) -> bool {
        let mut next =
            [true, false].into_iter().find_map(|is_strict| self.find_path(column, banned, is_strict, budget));
        let is_found = next.is_some();
        while let Some(candidate) = next.take() {
            let displaced = self.matched[self.lines(candidate)[0]];
            if displaced != NONE {
                self.set_matched(displaced, false);
                next = Some(self.reached_by[self.lines(displaced)[1]]);
            }
            self.set_matched(candidate, true);
        }
        is_found
    }

    /// Breadth-first search for an alternating path from `start` to a free row. Returns its last candidate. A strict
    /// search uses only free diagonals.
    fn find_path(&mut self, start: u32, banned: u32, is_strict: bool, budget: &mut Budget) -> Option<u32> {
        budget.charge(self.graph.empty as u64 / 8);
        self.reached_by[self.graph.empty..].fill(NONE);
        self.reached_columns.clear();
        self.reached_columns.push(start);
        let mut visited = 0;
        while let Some(&column) = self.reached_columns.get(visited) {
            visited += 1;
            let (from, to) = (self.starts[column as usize], self.starts[column as usize + 1]);
            let middle = self.rng.random_range(from..=to);
            for candidate in (middle..to).chain(from..middle) {
                let [_, row, sum, difference] = self.lines(candidate);
                let collides = is_strict && self.load[sum] + self.load[difference] > 0;
                if self.reached_by[row] != NONE || candidate == banned || collides {
                    continue;
                }
                self.reached_by[row] = candidate;
                if self.matched[row] == NONE {
                    return Some(candidate);
                }
                self.reached_columns.push(self.lines(self.matched[row])[0] as u32);
            }
            budget.charge(COLUMN_WORK + CANDIDATE_WORK * u64::from(to - from));
        }
        None
    }
}
