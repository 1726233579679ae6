//! Branch and bound, with a convex relaxation at every node, and branching on *totals*: how many queens stand on a
//! set of squares.
//!
//! A pattern of givens or blocked squares can leave room for fractions of queens only with, say, 13.5 of them
//! in one region. Neither 13 nor 14 fits, but a search that places queens meets that fact in millions of
//! forms. Here each node
//!
//! 1. finds the fractional completion of greatest entropy ([`fractions`]),
//! 2. rounds its weights, which refute the node or close squares ([`slack`]),
//! 3. branches on a total that the lines leave no freedom ([`thin`]), or else on a square.
//!
//! The tree is searched in *excursions*: depth first from the most promising open node, until 30 dead ends have
//! been met. That keeps the search of a solvable board from staying long in a subtree with no completion. A round
//! makes several excursions in parallel. Their number does not depend on the threads, so neither does the answer.

mod factor;
mod fractions;
mod node;
mod record;
mod search;
mod slack;
#[cfg(test)]
mod tests;
mod thin;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::engine::{Engine, EngineVerdict, Puzzle};
use crate::model::{Candidate, Graph};
use crate::proof::{Certificate, Proof, Weights};
use crate::runtime::{Budget, Cause, Stopped, threads};
use crate::simd::Backend;
use fractions::{Fractions, Precision};
use node::{Geometry, Node};
use record::ProofLog;
use search::{Endgame, NodeSearcher, NodeTask};
use thin::Eagerness;

/// The most lines: about 250 empty columns of a dense board. A Cholesky factorisation then takes 20 ms, and a node
/// 0.2 s.
const MAX_LINES: usize = 1500;
/// Below 250 open squares, or about 25 columns, `fewest` is quicker than the nodes that it saves.
const SEARCH_ENDGAME: Endgame = Endgame { squares: 250, moves: 40_000 };
/// A checker spends a hundred times longer on a move than `fewest` does, so a proof leaves it less.
const PROOF_ENDGAME: Endgame = Endgame { squares: 100, moves: 100 };
/// Enough to search the neighbourhood of a dive's end, which is cheap.
const DEAD_ENDS_PER_EXCURSION: u32 = 30;
/// Each round has one more excursion than the last, up to this limit. So an easy board is searched best first, and
/// a hard one on all cores.
const MOST_EXCURSIONS: usize = 256;
/// Once the open nodes take more bytes than this, the least promising are searched first, as their subtrees end
/// soonest.
const MOST_WAITING: usize = 64 << 20;
/// About how many steps Newton's method needs at the root.
const STEPS_AT_THE_ROOT: u64 = 6;

/// About the work of the first node, or `None` if the board is too large for this engine.
pub(crate) fn root_work(graph: &Graph) -> Option<u64> {
    let lines = graph.line_count() as u64;
    let step = || lines.pow(3) / 500 + fractions::STEP_WORK * graph.candidates.len() as u64;
    (graph.line_count() <= MAX_LINES).then(|| STEPS_AT_THE_ROOT * step())
}

/// Weights that refute the board, if it has any. [`root_work`] must accept the board. The weights are rounded as
/// coarsely as possible, which makes them easier to read.
pub(crate) fn weights(
    graph: &Graph,
    backend: Backend,
    budget: &mut Budget,
) -> Result<Option<Weights>, Stopped> {
    settle_root(graph, &Geometry::new(graph), &mut Node::root(graph), Precision::FINE, backend, budget)
}

fn settle_root(
    graph: &Graph,
    geometry: &Geometry,
    root: &mut Node,
    precision: Precision,
    backend: Backend,
    budget: &mut Budget,
) -> Result<Option<Weights>, Stopped> {
    let (mut fractions, mut degrees) = (Fractions::new(backend), Vec::new());
    root.count_degrees(geometry, &mut degrees);
    if let Some(closed) = degrees[..2 * graph.empty].iter().position(|&degree| degree == 0) {
        return Ok(Some(graph.weights([(closed, 1)])));
    }
    if fractions.settle(root, geometry, &degrees, precision, budget)? {
        return Ok(None);
    }
    let Fractions { unknowns, slack, .. } = fractions;
    let finest: Vec<f32> = slack.weights.iter().map(|&weight| weight as f32).collect();
    let coarse = |scale| {
        Some(slack.clone())
            .and_then(|mut coarse| coarse.refutes_at_scale(&unknowns, &finest, scale).then_some(coarse))
    };
    let slack = [16.0, 128.0, 1024.0].into_iter().find_map(coarse).unwrap_or(slack);
    // A proof subtracts the weights of columns and rows from those of diagonals, where a cost adds them all.
    let signed =
        |line: usize, weight: i32| (line, i64::from(if line < 2 * graph.empty { -weight } else { weight }));
    let lines = unknowns.lines.iter().zip(slack.weights);
    Ok(Some(graph.weights(lines.filter_map(|(&line, weight)| Some(signed(line?.into(), weight))))))
}

/// The engine. Neither [`Eagerness`] suits every pattern, so the schedule runs one search with each.
pub(super) struct Totals<const IS_EAGER: bool> {
    geometry: Arc<Geometry>,
    /// When `fewest` takes over: in the search, and in its certificate. Tests lower both.
    endgames: (Endgame, Endgame),
    /// The root, until it has been tried for weights that refute the whole board.
    root: Option<Node>,
    waiting: Waiting,
    /// The unfinished excursions of the current round.
    running: Vec<Excursion>,
    rounds: usize,
    /// The work of all excursions so far.
    spent: u64,
}

impl<const IS_EAGER: bool> Engine for Totals<IS_EAGER> {
    /// Only blocked squares or diagonals make the patterns that eagerness is for.
    fn shortest_turn(puzzle: &Puzzle) -> Option<u64> {
        root_work(puzzle.graph()).filter(|_| !IS_EAGER || puzzle.remainder.has_blocked())
    }

    fn start(puzzle: &Puzzle, _: u64) -> Self {
        let (geometry, root) = (Arc::new(Geometry::new(puzzle.graph())), Some(Node::root(puzzle.graph())));
        // The schedule runs `fewest` on the whole board, so handing it a node nearly as large repeats that work.
        let squares = SEARCH_ENDGAME.squares.min(puzzle.open() as usize / 2);
        Self {
            geometry,
            endgames: (Endgame { squares, ..SEARCH_ENDGAME }, PROOF_ENDGAME),
            root,
            waiting: Waiting::default(),
            running: Vec::new(),
            rounds: 0,
            spent: 0,
        }
    }

    fn advance(
        &mut self,
        puzzle: &mut Puzzle,
        budget: &mut Budget,
    ) -> Result<Option<EngineVerdict>, Stopped> {
        if let Some(root) = &mut self.root {
            if let Some(weights) =
                settle_root(puzzle.graph(), &self.geometry, root, Precision::ROUGH, puzzle.backend, budget)?
            {
                return Ok(Some(EngineVerdict::Refuted(Proof::Weights(weights))));
            }
            self.waiting.extend(self.root.take().map(NodeTask::Visit));
        }
        while !(self.waiting.tasks.is_empty() && self.running.is_empty()) {
            budget.check()?;
            if let Some(queens) = self.run_excursions(puzzle.backend, budget)? {
                return Ok(Some(EngineVerdict::Solved(puzzle.graph().rows_of(queens))));
            }
        }
        Ok(Some(EngineVerdict::Refuted(Proof::Search)))
    }

    fn certify(
        &mut self,
        puzzle: &Puzzle,
        certificate: &mut Certificate,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        let endgame = self.endgames.1;
        let (mut searcher, mut record) = (
            NodeSearcher::new(&self.geometry, Self::EAGERNESS, endgame, puzzle.backend),
            ProofLog::new(puzzle.graph(), certificate),
        );
        let mut tasks = Vec::from_iter(self.root.take().map(NodeTask::Visit));
        while !tasks.is_empty() {
            let found = searcher.step(&mut tasks, Some(&mut record), budget)?;
            assert!(found.is_none(), "`totals` completed a board that it had refuted");
        }
        Ok(())
    }
}

struct Excursion {
    /// At first the node that it starts from, and at the end the nodes that it has left open.
    tasks: Vec<NodeTask>,
    dead_ends: u32,
}

impl Excursion {
    /// Searches until it has a completion or is over. After an error it can be called again.
    fn explore(
        &mut self,
        mut searcher: NodeSearcher,
        budget: &mut Budget,
    ) -> Result<Option<Vec<Candidate>>, Stopped> {
        while self.dead_ends < DEAD_ENDS_PER_EXCURSION && !self.tasks.is_empty() {
            budget.check()?;
            let before = self.tasks.len();
            if let Some(queens) = searcher.step(&mut self.tasks, None, budget)? {
                return Ok(Some(queens));
            }
            self.dead_ends += u32::from(self.tasks.len() <= before);
        }
        Ok(None)
    }
}

impl<const IS_EAGER: bool> Totals<IS_EAGER> {
    const EAGERNESS: Eagerness = if IS_EAGER { Eagerness::EAGER } else { Eagerness::CAUTIOUS };

    /// Runs the round's excursions side by side, after starting a round if the last is over. They pause once
    /// they have doubled the work done so far, so that a short turn cannot run on for a whole excursion.
    fn run_excursions(
        &mut self,
        backend: Backend,
        budget: &mut Budget,
    ) -> Result<Option<Vec<Candidate>>, Stopped> {
        if self.running.is_empty() {
            self.rounds += 1;
            let starts = (0..self.rounds.min(MOST_EXCURSIONS)).map_while(|_| self.waiting.take());
            self.running.extend(starts.map(|task| Excursion { tasks: vec![task], dead_ends: 0 }));
        }
        let slice = Budget::new(1 + self.spent / self.running.len() as u64, &budget.watch);
        let jobs = self.running.drain(..).map(|excursion| (excursion, slice.clone(), Ok(None))).collect();
        let (geometry, endgame) = (Arc::clone(&self.geometry), self.endgames.0);
        let jobs = threads::run_until(jobs, move |(excursion, slice, found): &mut (Excursion, _, _)| {
            *found =
                excursion.explore(NodeSearcher::new(&geometry, Self::EAGERNESS, endgame, backend), slice);
            matches!(found, Ok(Some(_)))
        });
        let mut result = Ok(None);
        for (excursion, slice, found) in jobs {
            budget.absorb(&slice);
            self.spent += slice.spent();
            match found {
                Ok(_) => self.waiting.extend(excursion.tasks),
                Err(_) => self.running.push(excursion),
            }
            // Once the clock has stopped one excursion, a later one's completion may not be the one that
            // more time would give, so the error wins.
            if !matches!(found, Err(stopped) if stopped.cause() == Cause::Work) {
                result = result.and(found);
            }
        }
        result
    }
}

/// The open nodes with their bytes, ordered by promise and then by arrival.
#[derive(Default)]
struct Waiting {
    tasks: BTreeMap<(i32, u64), (NodeTask, usize)>,
    added: u64,
    bytes: usize,
}

impl Waiting {
    fn extend(&mut self, tasks: impl IntoIterator<Item = NodeTask>) {
        for task in tasks {
            let (NodeTask::Visit(node) | NodeTask::Value(node, _)) = &task else {
                continue;
            };
            let (thousandths, bytes) = ((1000.0 * node.promise) as i32, node.bytes());
            self.tasks.insert((thousandths, self.added), (task, bytes));
            self.added += 1;
            self.bytes += bytes;
        }
    }

    fn take(&mut self) -> Option<NodeTask> {
        let (_, (task, bytes)) =
            if self.bytes > MOST_WAITING { self.tasks.pop_first() } else { self.tasks.pop_last() }?;
        self.bytes -= bytes;
        Some(task)
    }
}
