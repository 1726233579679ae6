//! What every engine for large boards is given, and what it must do.

use std::cell::OnceCell;
use std::sync::Arc;

use super::fewest::MoveTable;
use crate::model::{Graph, Remainder, Scaling};
use crate::proof::{Certificate, Proof};
use crate::runtime::{Budget, Stopped};
use crate::simd::Backend;

/// The bytes for each listed square: its entry in the list, and what the engines keep beside it.
pub(super) const CANDIDATE_BYTES: u64 = 160;

/// An engine's answer to a board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum EngineVerdict {
    /// The row for each empty column, from the left.
    Solved(Vec<u32>),
    Refuted(Proof),
}

/// A verdict, with the engine and the seed that reached it, so that a certificate can repeat the search.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct BoardDecision {
    pub verdict: EngineVerdict,
    pub engine: &'static str,
    pub(super) seed: u64,
}

pub(super) trait Engine {
    /// The least work with which a turn is worth taking, or `None` if the engine does not suit the board.
    fn shortest_turn(_: &Puzzle) -> Option<u64>
    where
        Self: Sized,
    {
        Some(0)
    }

    /// The bytes that the engine needs, besides the [`CANDIDATE_BYTES`] of a listed board.
    fn bytes(_: &Puzzle) -> u64
    where
        Self: Sized,
    {
        0
    }

    /// An engine that has done no work yet. `seed` is for its random choices. It equals the round's work, so an
    /// engine that restarts can also use it to aim higher each time.
    fn start(puzzle: &Puzzle, seed: u64) -> Self
    where
        Self: Sized;

    /// Works until the board is settled, and counts that work on `budget`. Once the budget is spent it
    /// fails, and the next call goes on from there. `None` means that more work would not help.
    fn advance(&mut self, puzzle: &mut Puzzle, budget: &mut Budget)
    -> Result<Option<EngineVerdict>, Stopped>;

    /// Refutes the board again from the start, and writes out the steps. An engine needs this only if it
    /// ever answers [`Proof::Search`] for a board whose model can be written.
    fn certify(&mut self, _: &Puzzle, _: &mut Certificate, _: &mut Budget) -> Result<(), Stopped> {
        unreachable!("this engine's proofs need no search")
    }
}

/// A board with at least one empty column, and the views of it that engines share. Each view is built
/// when first needed.
pub(super) struct Puzzle<'a> {
    pub remainder: &'a Remainder,
    pub backend: Backend,
    graph: Option<Arc<Graph>>,
    table: OnceCell<Option<Arc<MoveTable>>>,
    scaling: Option<Scaling>,
}

impl<'a> Puzzle<'a> {
    pub fn new(remainder: &'a Remainder, backend: Backend) -> Self {
        Self { remainder, backend, graph: None, table: OnceCell::new(), scaling: None }
    }

    /// The number of empty columns.
    pub fn empty(&self) -> u64 {
        self.remainder.empty as u64
    }

    /// Lists the open squares.
    pub fn list(&mut self, budget: &mut Budget) -> Result<(), Stopped> {
        self.graph = Graph::new(self.remainder, usize::MAX, budget)?.map(Arc::new);
        Ok(())
    }

    pub fn graph(&self) -> &Arc<Graph> {
        self.graph.as_ref().expect("only the rules for listed boards ask for the list")
    }

    /// The number of open squares of a listed board.
    pub fn open(&self) -> u64 {
        self.graph().candidates.len() as u64
    }

    /// The table of `fewest`, or `None` if the board does not fit one.
    pub fn table(&self) -> Option<Arc<MoveTable>> {
        let graph = self.graph();
        self.table
            .get_or_init(|| MoveTable::new(graph.empty, &graph.candidates, graph.line_count()).map(Arc::new))
            .clone()
    }

    /// The Sinkhorn scaling of the board, which `weights` advances and `dives` starts from.
    pub fn scaling(&mut self) -> &mut Scaling {
        let graph = Arc::clone(self.graph());
        self.scaling.get_or_insert_with(|| Scaling::new(&graph))
    }

    /// Whether the scaling has begun, and leaves enough room for a dive to succeed.
    pub fn is_promising(&self) -> bool {
        self.scaling.as_ref().is_some_and(|scaling| scaling.is_promising(self.remainder.empty))
    }
}
