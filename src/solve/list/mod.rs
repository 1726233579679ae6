pub(super) mod guided;

use std::fmt;
use std::iter::FusedIterator;

use super::{Solver, suits_bitboard};
use crate::board::{Board, Placement};
use crate::model::remainder::Remainder;
use crate::runtime::watch::{Budget, Step, Stopped};
use crate::solve::small::bitboard::Bitboard;
use crate::solve::small::mirrored::Mirrored;
use crate::solve::small::vector_search::{self, VectorSearch};
use guided::Guided;

/// With so few empty columns, lexicographic order costs next to nothing.
const ALWAYS_IN_ORDER: usize = 20;

/// A board's completions, found one at a time. See [`Solver::completions`].
///
/// If the solver's timeout runs out, or it is cancelled, the last item is an error.
pub struct Completions {
    engine: Engine,
    budget: Budget,
}

enum Engine {
    Bitboard(Box<Bitboard>),
    VectorSearch(VectorSearch),
    Mirrored(Mirrored),
    Guided(Box<Guided>, Board),
    Finished,
}

impl Completions {
    pub(crate) fn new(solver: &Solver, board: &Board, budget: Budget) -> Self {
        let engine = if suits_bitboard(board) {
            Engine::Bitboard(Box::new(Bitboard::new(board)))
        } else if board.size() as usize <= vector_search::MAX_SIZE && board.is_empty() {
            Engine::Mirrored(Mirrored::new(board, solver.backend))
        } else if board.size() as usize <= vector_search::MAX_SIZE {
            let mut vector_search = VectorSearch::new(solver.backend);
            vector_search.start(board);
            Engine::VectorSearch(vector_search)
        } else if let Ok(remainder) = Remainder::new(board) {
            let in_order = solver.first || remainder.empty <= ALWAYS_IN_ORDER;
            Engine::Guided(Box::new(Guided::new(remainder, in_order, solver.backend)), board.clone())
        } else {
            Engine::Finished
        };
        Self { engine, budget }
    }

    #[inline]
    fn find(&mut self) -> Result<Option<Placement>, Stopped> {
        loop {
            let (step, found) = match &mut self.engine {
                Engine::Bitboard(search) => {
                    let step = search.advance(1 << 17);
                    (step, (step == Step::Found).then(|| search.placement()))
                }
                Engine::VectorSearch(search) => {
                    let step = search.advance();
                    (step, (step == Step::Found).then(|| search.placement()))
                }
                Engine::Mirrored(search) => {
                    let step = search.advance();
                    (step, (step == Step::Found).then(|| search.placement()))
                }
                Engine::Guided(search, board) => {
                    return Ok(search.advance(&mut self.budget)?.then(|| search.placement(board)));
                }
                Engine::Finished => return Ok(None),
            };
            match step {
                Step::Paused => self.budget.spend(1 << 20)?,
                Step::Found => return self.budget.spend(100).map(|()| found),
                Step::Exhausted => return Ok(None),
            }
        }
    }
}

impl Iterator for Completions {
    type Item = Result<Placement, Stopped>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let next = self.find().transpose();
        if !matches!(next, Some(Ok(_))) {
            self.engine = Engine::Finished;
        }
        next
    }
}

impl FusedIterator for Completions {}

impl fmt::Debug for Completions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Completions").finish_non_exhaustive()
    }
}
