//! A board's completions, one at a time.

mod guided;

use std::collections::HashSet;
use std::fmt;
use std::iter::FusedIterator;

pub(crate) use guided::{Guided, Refutations};

use super::large::Position;
use super::search::Search;
use super::small::bitboard::Bitboard;
use super::small::vector_search::VectorSearch;
use super::small::{suits_bitboard, suits_vector_search};
use super::{Solver, base_bytes, verified};
use crate::board::{Board, Placement};
use crate::runtime::{Budget, Stopped};

/// Up to this many empty columns, lexicographic order costs next to nothing.
const ALWAYS_IN_ORDER: usize = 20;
/// Up to this size, symmetry classes are listed in order, which needs no memory of those seen.
const LARGEST_ORDERED: u32 = 32;

/// A board's completions, found one at a time. See [`Solver::completions`].
///
/// If one of the solver's limits is reached, the last item is an error.
pub struct Completions {
    board: Board,
    source: Source,
    budget: Budget,
    wanted: Wanted,
}

enum Wanted {
    All,
    /// The lexicographically least of each symmetry class, from a source that is in order.
    Least,
    /// The first that is found of each class. The set has the least member of each class seen so far.
    First(HashSet<Placement>),
}

enum Source {
    Bitboard(Box<Bitboard>),
    Vector(VectorSearch),
    Guided(Box<Guided>),
    /// There is no memory to start a search.
    Stopped(Stopped),
    Finished,
}

impl Completions {
    pub(crate) fn new(solver: &Solver, board: &Board, in_order: bool, budget: Budget) -> Self {
        let source = if suits_bitboard(board) {
            Source::Bitboard(Box::new(Bitboard::new(board)))
        } else if suits_vector_search(board) {
            let mut search = VectorSearch::new(solver.backend);
            search.start(board);
            Source::Vector(search)
        } else if let Err(stopped) = budget.claim(guided_bytes(board)) {
            Source::Stopped(stopped)
        } else if let Ok(position) = Position::new(board, solver.backend) {
            let in_order = in_order || position.remainder().empty <= ALWAYS_IN_ORDER;
            Source::Guided(Box::new(Guided::new(position, in_order, solver.backend)))
        } else {
            Source::Finished
        };
        Self { board: board.clone(), source, budget, wanted: Wanted::All }
    }

    /// One solution of an empty board from each class of rotations and reflections.
    pub(crate) fn fundamental(solver: &Solver, board: &Board) -> Self {
        let in_order = board.size() <= LARGEST_ORDERED || solver.is_first();
        let wanted = if in_order { Wanted::Least } else { Wanted::First(HashSet::new()) };
        Self { wanted, ..Self::new(solver, board, in_order, Budget::unlimited(&solver.watch())) }
    }

    #[inline]
    fn find(&mut self) -> Result<Option<Placement>, Stopped> {
        let Self { board, source, budget, .. } = self;
        Ok(match source {
            Source::Bitboard(search) => search.find(budget)?.then(|| verified(board, search.placement())),
            Source::Vector(search) => search.find(budget)?.then(|| search.placement()),
            Source::Guided(search) => {
                // Memory is reserved only during a call: the caller may be stepping through other listings too.
                let _room = budget.claim(guided_bytes(board))?;
                search.find(budget)?.then(|| search.placement(board))
            }
            Source::Stopped(stopped) => return Err(*stopped),
            Source::Finished => None,
        })
    }
}

/// The memory of a guided search, besides that of the engines: a frame and a witness's row for each column.
fn guided_bytes(board: &Board) -> u64 {
    2 * base_bytes(board) + 32 * u64::from(board.size())
}

impl Iterator for Completions {
    type Item = Result<Placement, Stopped>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let next = self.find().transpose();
            match (&next, &mut self.wanted) {
                (Some(Ok(found)), Wanted::Least) if found.least_image() != *found => continue,
                (Some(Ok(found)), Wanted::First(seen)) => {
                    if !seen.insert(found.least_image()) {
                        continue;
                    }
                }
                (Some(Ok(_)), _) => {}
                _ => self.source = Source::Finished,
            }
            return next;
        }
    }
}

impl FusedIterator for Completions {}

impl fmt::Debug for Completions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Completions").finish_non_exhaustive()
    }
}
