//! Settles a wide board by its scarce lines: the few columns and rows that have few open squares.
//!
//! Only their squares are listed. Sinkhorn scaling and CDCL take turns on that list. If the scarce lines cannot all
//! be filled, neither can the board. If they can, `repair` fills the rest around them. Each turn starts again, and
//! counts lines with more squares as scarce.

use std::sync::Arc;

use super::engine::{CANDIDATE_BYTES, Engine, EngineVerdict, Puzzle};
use super::learning::Learning;
use super::repair::Repair;
use crate::model::{COLUMN, Candidate, Graph, ROW, Remainder, Scaling, Scan};
use crate::proof::{Certificate, Proof};
use crate::runtime::{Budget, Stopped};

/// A line is scarce if its open squares are at most the round's work for each column, divided by this.
const WORK_PER_SQUARE: u64 = 32;
/// The work of the first turn of the scaling and of CDCL, for each square and line. Turns then double.
const FIRST_TURN: u64 = 256;

pub(super) struct Scarce {
    seed: u64,
}

impl Engine for Scarce {
    fn bytes(puzzle: &Puzzle) -> u64 {
        Repair::bytes(puzzle)
    }

    fn start(_: &Puzzle, seed: u64) -> Self {
        Self { seed }
    }

    fn advance(
        &mut self,
        puzzle: &mut Puzzle,
        budget: &mut Budget,
    ) -> Result<Option<EngineVerdict>, Stopped> {
        let Some(graph) = self.survey(puzzle.remainder, budget)? else {
            return Ok(None);
        };
        let squares = graph.candidates.len() as u64;
        let _room = budget.claim(CANDIDATE_BYTES * squares)?;
        let (mut learning, mut scaling) = (Learning::new(Arc::clone(&graph)), Scaling::new(&graph));
        let mut turn = FIRST_TURN * (squares + graph.line_count() as u64);
        // Clauses cannot count: twenty columns that share nineteen rows need weights.
        let setup_work = Learning::setup_work(&graph);
        loop {
            if let Some(Some(proof)) = budget.lend(turn, |budget| scaling.refute_graph(&graph, budget))? {
                return Ok(Some(EngineVerdict::Refuted(proof)));
            }
            if turn >= setup_work {
                match budget.lend(turn, |budget| learning.search(None, budget))? {
                    Some(Some(queens)) => return self.fill_around(puzzle, &graph, &queens, budget),
                    Some(None) => return Ok(Some(EngineVerdict::Refuted(Proof::Search))),
                    None => {}
                }
            }
            turn = turn.saturating_mul(2);
        }
    }

    fn certify(
        &mut self,
        puzzle: &Puzzle,
        certificate: &mut Certificate,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        let graph = self.survey(puzzle.remainder, budget)?.expect("the board had scarce lines before");
        Learning::new(graph).certify(puzzle, certificate, budget)
    }
}

impl Scarce {
    /// The scarce lines and their squares. `None` if there are none, or if the board is scarce throughout.
    fn survey(&self, board: &Remainder, budget: &mut Budget) -> Result<Option<Arc<Graph>>, Stopped> {
        let most =
            (self.seed / WORK_PER_SQUARE / board.empty as u64).min(board.empty as u64 / 4).max(2) as u32;
        let scans = [COLUMN, ROW].map(|side| Scan::new(board, side));
        let mut scarce = Vec::new();
        for (side, scan) in scans.iter().enumerate() {
            let mut start = 0;
            for line in board.free_lines(side).map(|line| line as u32) {
                let mut squares = 0;
                let enough = scan.open(board, line, start).position(|word| {
                    squares += word.bits.count_ones();
                    squares > most
                });
                budget.spend(scan.word_work * enough.map_or(scan.words(), |words| words + 1) as u64)?;
                match enough {
                    // The next line is likely to be open in the same region, so its scan starts there.
                    Some(words) => start = (start + words) % scan.words(),
                    None if scarce.len() > board.empty => return Ok(None),
                    None => scarce.push((squares, side, line)),
                }
            }
        }
        scarce.sort_unstable();
        let (mut needed, mut squares) = ([Vec::new(), Vec::new()], Vec::new());
        for (_, side, line) in scarce {
            let scan = &scans[side];
            budget.spend(scan.word_work * scan.words() as u64)?;
            let crossing = scan.open(board, line, 0).flat_map(|word| word.lines());
            squares.extend(crossing.map(|other| if side == COLUMN { (line, other) } else { (other, line) }));
            needed[side].push(line);
            if squares.len() > Graph::SHORT {
                break;
            }
        }
        squares.sort_unstable();
        squares.dedup();
        Ok(needed
            .iter()
            .any(|lines| !lines.is_empty())
            .then(|| Arc::new(Graph::of_squares(board, needed, &squares))))
    }

    fn fill_around(
        &self,
        puzzle: &Puzzle,
        graph: &Graph,
        queens: &[Candidate],
        budget: &mut Budget,
    ) -> Result<Option<EngineVerdict>, Stopped> {
        let mut placed: Vec<_> = queens.iter().map(|&queen| graph.square(queen)).collect();
        placed.sort_unstable();
        let mut rest = puzzle.remainder.clone();
        placed.iter().for_each(|queen| rest.place(queen.column - 1, queen.row - 1));
        let mut rest = Puzzle::new(&rest, puzzle.backend);
        let Some(EngineVerdict::Solved(others)) =
            Repair::start(&rest, self.seed).advance(&mut rest, budget)?
        else {
            return Ok(None);
        };
        let (mut placed, mut others) = (placed.into_iter().peekable(), others.into_iter());
        let row = |column: i32| {
            placed
                .next_if(|queen| queen.column == column as u32 + 1)
                .map(|queen| queen.row - 1)
                .or_else(|| others.next())
        };
        Ok(Some(EngineVerdict::Solved(puzzle.remainder.free_lines(COLUMN).filter_map(row).collect())))
    }
}
