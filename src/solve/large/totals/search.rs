//! Depth-first search on a stack of tasks. A task holds its whole node, so any thread can take it over.

use std::sync::Arc;

use super::fractions::Fractions;
use super::node::{Geometry, MAX_TOTALS, Node};
use super::record::ProofLog;
use super::thin::{Eagerness, Shape, ThinFinder};
use crate::model::Candidate;
use crate::runtime::{Budget, Stopped};
use crate::simd::Backend;
use crate::solve::large::fewest::{self, MoveTable};
use crate::solve::search::Step;

/// The promise that each further value of a total loses. Nearly all such values are refuted at once.
const DROP_PER_VALUE: f32 = 5.0;
/// A diagonal whose vacancy is below this is nearly sure of a queen, and so may be branched on like a column.
const NEARLY_FULL: f32 = 0.1;

/// When a node is left to `fewest`, whose moves cost a ten-thousandth of a node here.
#[derive(Clone, Copy)]
pub(super) struct Endgame {
    /// `fewest` gets the nodes with fewer open squares than this.
    pub squares: usize,
    /// The moves after which it gives up, and the node is branched on after all.
    pub moves: u64,
}

pub(super) enum NodeTask {
    Visit(Node),
    /// The cases in which the node's last total equals its target, or lies beyond it on this side.
    Value(Node, Side),
    /// Closes the last assumption of a certificate, whose subtree has been refuted. Only a recorded search has
    /// these.
    Refute,
}

#[derive(Clone, Copy)]
pub(super) struct Side {
    /// -1 or 1.
    direction: i32,
    is_first_value: bool,
}

enum NodeStatus {
    Solved(Vec<Candidate>),
    Refuted,
    Open,
}

/// A value of a total that is being tried.
struct ValueTrial {
    total: usize,
    value: i32,
    direction: i32,
    /// Whether a step relied on the total being exactly this value. If none did, a refutation also covers every
    /// value beyond it.
    is_assumed: bool,
}

impl ValueTrial {
    fn assume(&mut self, record: &mut Option<&mut ProofLog>) {
        if !std::mem::replace(&mut self.is_assumed, true)
            && let Some(record) = record
        {
            record.assume_value(self.total, self.direction, self.value);
        }
    }
}

/// One thread's buffers. Nothing in them outlasts a step.
pub(super) struct NodeSearcher {
    geometry: Arc<Geometry>,
    eagerness: Eagerness,
    endgame: Endgame,
    fractions: Fractions,
    finder: ThinFinder,
    degrees: Vec<u16>,
}

impl NodeSearcher {
    pub fn new(geometry: &Arc<Geometry>, eagerness: Eagerness, endgame: Endgame, backend: Backend) -> Self {
        let (geometry, fractions) = (Arc::clone(geometry), Fractions::new(backend));
        Self { geometry, eagerness, endgame, fractions, finder: ThinFinder::default(), degrees: Vec::new() }
    }

    /// Does the last of `tasks`, and returns a completion if it finds one. The task stays on the stack if it finds
    /// one or is stopped.
    pub fn step(
        &mut self,
        tasks: &mut Vec<NodeTask>,
        mut record: Option<&mut ProofLog>,
        budget: &mut Budget,
    ) -> Result<Option<Vec<Candidate>>, Stopped> {
        let (mut node, side) = match tasks.last() {
            Some(NodeTask::Visit(node)) => (node.clone(), None),
            Some(NodeTask::Value(node, side)) => (node.clone(), Some(*side)),
            Some(NodeTask::Refute) | None => {
                tasks.pop().and(record).map(|record| record.certificate.refute()).transpose()?;
                return Ok(None);
            }
        };
        let mut trial = side.map(|Side { direction, is_first_value }| {
            let total = node.targets.len() - 1;
            record.iter_mut().for_each(|record| record.begin_value(total, direction, is_first_value));
            ValueTrial { total, value: node.targets[total], direction, is_assumed: false }
        });
        let outcome = self.tighten(&mut node, &mut trial, &mut record, budget)?;
        budget.visit(1, 0);
        if let NodeStatus::Solved(queens) = outcome {
            return Ok(Some(queens));
        }
        let is_open = matches!(outcome, NodeStatus::Open);
        if let (Some(NodeTask::Value(rest, _)), Some(trial)) = (tasks.pop(), &mut trial) {
            if is_open {
                trial.assume(&mut record);
            }
            if trial.is_assumed {
                tasks.extend(next_value(rest, trial));
                tasks.extend(record.is_some().then_some(NodeTask::Refute));
            }
        }
        if is_open {
            self.branch(tasks, node, record, budget);
        }
        Ok(None)
    }

    /// Places forced queens, solves the relaxation and closes squares, and repeats until closing changes little.
    /// The last squares are left for the caller to close, so that the shares still match the node.
    fn tighten(
        &mut self,
        node: &mut Node,
        trial: &mut Option<ValueTrial>,
        record: &mut Option<&mut ProofLog>,
        budget: &mut Budget,
    ) -> Result<NodeStatus, Stopped> {
        loop {
            let placed = node.queens.len();
            let is_alive = node.place_forced(&self.geometry, &mut self.degrees);
            record.iter_mut().for_each(|record| record.force(&node.queens[placed..], is_alive));
            if !is_alive {
                return Ok(NodeStatus::Refuted);
            }
            if node.queens.len() == self.geometry.empty {
                return Ok(NodeStatus::Solved(node.queens.iter().map(|queen| queen.candidate()).collect()));
            }
            let fits = self.fractions.settle(
                node,
                &self.geometry,
                &self.degrees,
                self.eagerness.precision,
                budget,
            )?;
            let (closed, changes_little) = self.fractions.closed();
            if !fits || closed > 0 {
                let Fractions { unknowns, slack, .. } = &self.fractions;
                // A positive weight uses that the total is at most its target, and a negative one at least.
                let needs_value = |trial: &&mut ValueTrial| {
                    slack.weights[unknowns.first_total + trial.total].signum() == trial.direction
                };
                trial.as_mut().filter(needs_value).into_iter().for_each(|trial| trial.assume(record));
                record.iter_mut().for_each(|record| record.weigh(&self.fractions));
            }
            if !fits {
                return Ok(NodeStatus::Refuted);
            }
            if node.open.len() - closed < self.endgame.squares
                && let Some(outcome) = self.finish(node, record, budget)?
            {
                return Ok(outcome);
            }
            if changes_little {
                return Ok(NodeStatus::Open);
            }
            self.close(node);
        }
    }

    fn close(&self, node: &mut Node) {
        let mut squares = 0..;
        node.open.retain(|_| squares.next().is_some_and(|square| !self.fractions.slack.closes(square)));
    }

    /// Searches the node with `fewest`. `None` if that takes too long. `fewest` ignores the totals, which is sound:
    /// any completion will do, and a refutation without the totals also holds with them.
    fn finish(
        &self,
        node: &Node,
        record: &mut Option<&mut ProofLog>,
        budget: &mut Budget,
    ) -> Result<Option<NodeStatus>, Stopped> {
        let open = (0..node.open.len()).filter(|&square| !self.fractions.slack.closes(square));
        let candidates: Vec<Candidate> = open.map(|square| node.open[square].candidate()).collect();
        let Some(table) =
            MoveTable::new(self.geometry.empty - node.queens.len(), &candidates, self.degrees.len())
        else {
            return Ok(None);
        };
        let move_cost = table.move_cost();
        let mut search = fewest::Searcher::new(Arc::new(table), self.fractions.backend);
        let step = search.run(self.endgame.moves);
        budget.charge((search.moves + 2 * candidates.len() as u64) * move_cost);
        if let (Step::Exhausted, Some(record)) = (step, record) {
            search.restart();
            return fewest::certify(search, record.graph, record.certificate, budget)
                .map(|()| Some(NodeStatus::Refuted));
        }
        Ok(match step {
            Step::Found => Some(NodeStatus::Solved(
                node.queens.iter().map(|queen| queen.candidate()).chain(search.solution()).collect(),
            )),
            Step::Exhausted => Some(NodeStatus::Refuted),
            Step::Paused => None,
        })
    }

    fn branch(
        &mut self,
        tasks: &mut Vec<NodeTask>,
        mut node: Node,
        record: Option<&mut ProofLog>,
        budget: &mut Budget,
    ) {
        let Self { geometry, fractions, finder, .. } = self;
        node.promise = fractions.promise();
        let cut = node.cut.unwrap_or_else(|| finder.cut(&node, geometry, fractions));
        node.cut = Some(cut);
        match (node.targets.len() < MAX_TOTALS)
            .then(|| finder.thinnest(&node, geometry, fractions, cut, self.eagerness, budget))
            .flatten()
        {
            Some(thin) => self.branch_on_total(tasks, node, thin, record),
            None => self.branch_on_square(tasks, node, record),
        }
    }

    /// Tries the values on the nearer side of the mean, and then those on the other.
    fn branch_on_total(
        &self,
        tasks: &mut Vec<NodeTask>,
        mut node: Node,
        (shape, mean, variance): (Shape, f32, f32),
        record: Option<&mut ProofLog>,
    ) {
        self.close(&mut node);
        node.add_total(|square| shape.contains(&self.geometry, square));
        let below = (mean as i32).clamp(0, self.geometry.empty as i32);
        let nearer = if mean - (below as f32) < 0.5 { -1 } else { 1 };
        let side = |direction: i32| {
            let (mut node, value) = (node.clone(), below + i32::from(direction > 0));
            node.targets.last_mut().into_iter().for_each(|target| *target = value);
            // The logarithm of the normal density at the value.
            let distance = value as f32 - mean;
            node.promise -=
                0.5 * (distance * distance / variance + libm::logf(std::f32::consts::TAU * variance));
            NodeTask::Value(node, Side { direction, is_first_value: true })
        };
        tasks.push(side(-nearer));
        if let Some(record) = record {
            record.split(&node, below, nearer);
            tasks.push(NodeTask::Refute);
        }
        tasks.push(side(nearer));
    }

    /// Tries a queen on a square, and then none.
    fn branch_on_square(&self, tasks: &mut Vec<NodeTask>, mut node: Node, record: Option<&mut ProofLog>) {
        let chosen = self.heaviest_of_narrowest(&node);
        let (queen, is_closed) = (node.open[chosen], self.fractions.slack.closes(chosen));
        self.close(&mut node);
        if is_closed {
            return tasks.push(NodeTask::Visit(node));
        }
        let mut with = node.clone();
        with.place(queen);
        with.has_guessed = true;
        node.open.retain(|&square| square != queen);
        node.promise += libm::logf((1.0 - self.fractions.shares[chosen]).max(f32::EPSILON));
        tasks.push(NodeTask::Visit(node));
        if let Some(record) = record {
            record.assume_queen(queen);
            tasks.push(NodeTask::Refute);
        }
        tasks.push(NodeTask::Visit(with));
    }

    /// The heaviest square of the line with the least choice, which is measured as the sum of the square roots of
    /// its shares.
    fn heaviest_of_narrowest(&self, node: &Node) -> usize {
        let Fractions { unknowns, shares, vacancies, .. } = &self.fractions;
        let mut widths: Vec<f32> = vacancies
            .iter()
            .map(|&vacancy| if vacancy < NEARLY_FULL { vacancy.sqrt().sqrt() } else { f32::INFINITY })
            .collect();
        widths.resize(unknowns.first_total, 0.0);
        for (lines, share) in unknowns.squares.iter().zip(shares) {
            lines.iter().for_each(|&line| widths[usize::from(line)] += share.sqrt());
        }
        let lines = (0..widths.len()).filter(|&line| unknowns.lines[line].is_some());
        let narrowest = lines.min_by(|&a, &b| widths[a].total_cmp(&widths[b])).unwrap_or(0) as u16;
        let on_it = (0..node.open.len()).filter(|&i| unknowns.squares[i].contains(&narrowest));
        on_it.max_by(|&a, &b| shares[a].total_cmp(&shares[b])).unwrap_or(0)
    }
}

/// The task for the values beyond the one just tried, unless the total has too few squares for any.
fn next_value(mut node: Node, trial: &ValueTrial) -> Option<NodeTask> {
    let squares = node.open.iter().filter(|square| square.totals >> trial.total & 1 != 0).count();
    node.targets[trial.total] += trial.direction;
    node.promise -= DROP_PER_VALUE;
    let side = Side { direction: trial.direction, is_first_value: false };
    let is_possible = if trial.direction < 0 { trial.value > 0 } else { (trial.value as usize) < squares };
    is_possible.then_some(NodeTask::Value(node, side))
}
