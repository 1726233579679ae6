//! Exact search for wide boards with few open squares in each line.
//!
//! Without the diagonals, a completion is a perfect bipartite matching of columns to rows, and on such boards few
//! matched squares share a diagonal. So the search keeps a perfect matching, repairs it by augmenting paths, and
//! branches only on a square that shares a diagonal: first with a queen there, then without. A branch fails when no
//! perfect matching is left.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::engine::{Engine, EngineVerdict, Puzzle};
use crate::model::{Candidate, Graph};
use crate::proof::{Certificate, Literal, Proof};
use crate::runtime::{Budget, Stopped};

const NONE: u32 = u32::MAX;
/// The work of a branch for each empty column: two passes over the matching.
const BRANCH_WORK: u64 = 8;
/// The work of reaching a column in the search for a path, and of each of its candidates.
const COLUMN_WORK: u64 = 16;
const CANDIDATE_WORK: u64 = 4;

/// A branch on a candidate: a queen there, or after that has failed, none.
#[derive(Clone, Copy)]
enum Choice {
    Placed(u32),
    Banned(u32),
}

pub(crate) struct Matching {
    graph: Arc<Graph>,
    choices: Vec<Choice>,
    rng: Xoshiro256PlusPlus,
    /// Where each column's candidates start.
    starts: Vec<u32>,
    /// For each column and row, its number of candidates.
    degrees: Vec<u32>,
    /// For each column and row, its candidate in the matching.
    matched: Vec<u32>,
    unmatched_columns: Vec<u32>,
    /// For each line, how many matched candidates it has.
    load: Vec<u32>,
    /// For each line, whether a placed queen uses it.
    taken: Vec<bool>,
    banned: Vec<bool>,
    /// The columns that the last search for an augmenting path reached, and the candidate by which it reached each
    /// row.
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
        if self.choices.is_empty()
            && let Some(proof) = self.shortage(budget)?
        {
            return Ok(Some(EngineVerdict::Refuted(proof)));
        }
        self.search(None, budget).map(Some)
    }

    fn certify(
        &mut self,
        _: &Puzzle,
        certificate: &mut Certificate,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        let verdict = self.search(Some(certificate), budget)?;
        assert!(
            matches!(verdict, EngineVerdict::Refuted(_)),
            "`matching` completed a board that it had refuted"
        );
        Ok(())
    }
}

impl Matching {
    pub fn new(graph: &Arc<Graph>, seed: u64) -> Self {
        let empty = graph.empty;
        let mut degrees = vec![0; 2 * empty];
        graph
            .candidates
            .iter()
            .flat_map(|candidate| &candidate[..2])
            .for_each(|&line| degrees[line as usize] += 1);
        let starts = (0..=empty as u32)
            .map(|column| graph.candidates.partition_point(|candidate| candidate[0] < column) as u32);
        // Columns are popped from the end, so those with the fewest candidates are matched first.
        let mut unmatched_columns: Vec<u32> = (0..empty as u32).collect();
        unmatched_columns.sort_by_key(|&column| std::cmp::Reverse(degrees[column as usize]));
        Self {
            graph: Arc::clone(graph),
            choices: Vec::new(),
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
            starts: starts.collect(),
            degrees,
            matched: vec![NONE; 2 * empty],
            unmatched_columns,
            load: vec![0; graph.line_count()],
            taken: vec![false; graph.line_count()],
            banned: vec![false; graph.candidates.len()],
            reached_columns: Vec::new(),
            reached_by: vec![NONE; 2 * empty],
        }
    }

    /// Columns that share too few rows (a violation of Hall's condition), if there is no perfect matching at all.
    pub fn shortage(&mut self, budget: &mut Budget) -> Result<Option<Proof>, Stopped> {
        Ok((!self.complete(budget)?).then(|| self.too_few_rows()))
    }

    /// After a failed search for a path, the columns that it reached and their rows, which are one fewer.
    fn too_few_rows(&self) -> Proof {
        let graph = &self.graph;
        let mut columns: Vec<u32> =
            self.reached_columns.iter().map(|&i| graph.columns[i as usize] + 1).collect();
        columns.sort_unstable();
        let rows = graph.rows.iter().zip(&self.reached_by[graph.empty..]);
        let rows = rows.filter(|&(_, &candidate)| candidate != NONE).map(|(row, _)| row + 1).collect();
        Proof::TooFewRows { columns, rows }
    }

    fn search(
        &mut self,
        mut certificate: Option<&mut Certificate>,
        budget: &mut Budget,
    ) -> Result<EngineVerdict, Stopped> {
        loop {
            while !self.complete(budget)? {
                let has_another_way = self.take_back();
                if let Some(certificate) = &mut certificate {
                    certificate.weigh(&self.too_few_rows().weights().unwrap_or_default());
                    has_another_way.then(|| certificate.refute()).transpose()?;
                }
                if !has_another_way {
                    return Ok(EngineVerdict::Refuted(Proof::Search));
                }
                budget.check()?;
            }
            let Some(candidate) = self.collision() else {
                let chosen =
                    self.matched[..self.graph.empty].iter().map(|&candidate| self.candidate(candidate));
                return Ok(EngineVerdict::Solved(self.graph.rows_of(chosen)));
            };
            self.place(candidate);
            self.choices.push(Choice::Placed(candidate));
            if let Some(certificate) = &mut certificate {
                certificate.assume(Literal::Queen(self.graph.square(self.candidate(candidate))));
            }
            budget.visit(1, BRANCH_WORK * self.graph.empty as u64);
            budget.check()?;
        }
    }

    fn candidate(&self, candidate: u32) -> Candidate {
        self.graph.candidates[candidate as usize]
    }

    /// A matched candidate that shares a diagonal with another: roughly, the one with the fewest alternatives.
    fn collision(&mut self) -> Option<u32> {
        let mut best = None;
        for &candidate in &self.matched[..self.graph.empty] {
            let [column, row, sum, difference] = self.candidate(candidate).map(|line| line as usize);
            if self.load[sum] > 1 || self.load[difference] > 1 {
                let choice =
                    u64::from(self.degrees[column].min(self.degrees[row])) * self.rng.random_range(64..128);
                best = Some(best.unwrap_or((choice, candidate)).min((choice, candidate)));
            }
        }
        best.map(|(_, candidate)| candidate)
    }

    fn place(&mut self, candidate: u32) {
        let lines = self.candidate(candidate);
        lines.iter().for_each(|&line| self.taken[line as usize] = true);
        for column in 0..self.graph.empty {
            let other = self.matched[column];
            if other != candidate
                && (self.candidate(other)[2] == lines[2] || self.candidate(other)[3] == lines[3])
            {
                self.unmatch(other);
                self.unmatched_columns.push(column as u32);
            }
        }
    }

    /// Turns the latest queen into a ban. False if every choice has been tried both ways.
    fn take_back(&mut self) -> bool {
        while let Some(choice) = self.choices.pop() {
            match choice {
                Choice::Banned(candidate) => self.banned[candidate as usize] = false,
                Choice::Placed(candidate) => {
                    self.candidate(candidate).iter().for_each(|&line| self.taken[line as usize] = false);
                    self.banned[candidate as usize] = true;
                    self.unmatch(candidate);
                    self.unmatched_columns.push(self.candidate(candidate)[0]);
                    self.choices.push(Choice::Banned(candidate));
                    return true;
                }
            }
        }
        false
    }

    fn unmatch(&mut self, candidate: u32) {
        let lines = self.candidate(candidate).map(|line| line as usize);
        lines.iter().for_each(|&line| self.load[line] -= 1);
        (self.matched[lines[0]], self.matched[lines[1]]) = (NONE, NONE);
    }

    /// Matches every unmatched column, avoiding collisions where it can. False if one cannot be.
    fn complete(&mut self, budget: &mut Budget) -> Result<bool, Stopped> {
        while let Some(&column) = self.unmatched_columns.last() {
            let end = self.find_path(column, true, budget).or_else(|| self.find_path(column, false, budget));
            let Some(mut candidate) = end else {
                return Ok(false);
            };
            while candidate != NONE {
                let lines = self.candidate(candidate).map(|line| line as usize);
                let displaced = self.matched[lines[0]];
                let mut next = NONE;
                if displaced != NONE {
                    self.unmatch(displaced);
                    next = self.reached_by[self.candidate(displaced)[1] as usize];
                }
                lines.iter().for_each(|&line| self.load[line] += 1);
                (self.matched[lines[0]], self.matched[lines[1]]) = (candidate, candidate);
                candidate = next;
            }
            self.unmatched_columns.pop();
            budget.check()?;
        }
        Ok(true)
    }

    /// Breadth-first search for an alternating path from `start` to a free row; returns its last candidate.
    fn find_path(&mut self, start: u32, avoid_collisions: bool, budget: &mut Budget) -> Option<u32> {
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
                let [_, row, sum, difference] = self.candidate(candidate).map(|line| line as usize);
                if self.reached_by[row] != NONE
                    || self.banned[candidate as usize]
                    || self.taken[row] | self.taken[sum] | self.taken[difference]
                    || (avoid_collisions && self.load[sum] + self.load[difference] > 0)
                {
                    continue;
                }
                self.reached_by[row] = candidate;
                if self.matched[row] == NONE {
                    return Some(candidate);
                }
                self.reached_columns.push(self.candidate(self.matched[row])[0]);
            }
            budget.charge(COLUMN_WORK + CANDIDATE_WORK * u64::from(to - from));
        }
        None
    }
}
