//! Refutes boards that not even fractions of queens fit, by [scaling](crate::model::Scaling) until the
//! factors diverge. It can only ever say no. Its sweeps also prepare the dives.

use std::sync::Arc;

use super::engine::{Engine, Puzzle, Verdict};
use crate::runtime::{Budget, Stopped};

pub(super) struct FindWeights;

impl Engine for FindWeights {
    fn start(_: &Puzzle, _: u64) -> Self {
        Self
    }

    fn advance(&mut self, puzzle: &mut Puzzle, budget: &mut Budget) -> Result<Option<Verdict>, Stopped> {
        let graph = Arc::clone(puzzle.graph());
        Ok(puzzle.scaling().refute_graph(&graph, budget)?.map(Verdict::Refuted))
    }
}
