//! A count cut into numbered units, for threads, checkpoints and shards.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::density::Density;
use super::lattice::{Join, Numbering, Worker};
use super::search::{self, Prefixes};
use super::{CountError, MAX_EMPTY_COLUMNS, Scheme};
use crate::board::Board;
use crate::model::Remainder;
use crate::runtime::{Budget, Stopped, Watch};
use crate::simd::Backend;
use crate::solve::Solver;
use crate::solve::large::Position;
use crate::solve::small::vector_search::{self, VectorSearch};

/// One board's count, cut into units that can be counted in any order, on any machine. It is for
/// schedulers of your own; [`LongCount`](crate::LongCount) has threads, checkpoints and shards.
///
/// Each unit yields a *tally*. Only the sum of all of them is sure to be a whole number of
/// solutions, so tallies are in thirds, and [`Plan::total`] turns their sum into the count.
///
/// ```
/// use nqueens::{Board, Plan, Solver};
///
/// let plan = Solver::new().plan(&Board::new(13)?)?;
/// let mut counter = plan.counter();
/// let tallies = (0..plan.units()).map(|unit| counter.tally(unit));
/// assert_eq!(Plan::total(tallies.sum::<Result<u128, _>>()?), Some(73_712));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Plan {
    pub(super) method: Arc<Method>,
    /// A short search showed that there is no completion, so every tally is 0.
    pub(super) refuted: bool,
    max_counters: usize,
    /// Whether its counters avoid the kernels that a count uses.
    is_for_audit: bool,
    pub(super) backend: Backend,
    watch: Watch,
}

pub(super) enum Method {
    Join(Box<Join>),
    Search(Prefixes),
    /// The givens break a rule.
    Nothing(Scheme),
}

/// With fewer empty columns, a search finishes sooner than the join can be set up.
pub(super) const FEWEST_FOR_JOIN: usize = 12;
/// With fewer, the units of `lattice-1` are long enough to pay for their lists.
const FEWEST_FOR_BLOCKS: usize = 23;

/// The work allowed for proving a board unsolvable before it is counted: about 20 ms, which is little beside
/// a full count. Only boards with more than 16 empty columns get it.
const QUICK_LOOK: u64 = 20_000_000;
/// What the ranks of an empty board's sets save. Leaving out mirrored sets saves more, and is already counted.
const SYMMETRY_SAVING: f64 = 3.0;
/// The work of setting up the search below one prefix.
const PREFIX_WORK: u64 = 10_000;
/// More than a join's tables and buffers take on a small board.
const FIXED_MEMORY: u64 = 16 << 20;

impl Solver {
    /// Cuts the count of a board's completions into units. The timeout counts from this call.
    pub fn plan(&self, board: &Board) -> Result<Plan, CountError> {
        self.plan_by(board, None, &self.watch())
    }

    /// A plan in `scheme`, or by default in the scheme that is estimated to be quickest.
    pub(crate) fn plan_by(
        &self,
        board: &Board,
        scheme: Option<Scheme>,
        watch: &Watch,
    ) -> Result<Plan, CountError> {
        let (backend, watch) = (self.backend, watch.clone());
        let Ok(position) = Position::new(board, backend) else {
            return Ok(Plan {
                method: Arc::new(Method::Nothing(scheme.unwrap_or(Scheme::Prefix1))),
                refuted: true,
                max_counters: 1,
                is_for_audit: false,
                backend,
                watch,
            });
        };
        let remainder = position.remainder();
        if remainder.empty > MAX_EMPTY_COLUMNS {
            return Err(CountError::TooManyEmptyColumns);
        }
        let quick_look = || position.witness(&mut Budget::new(QUICK_LOOK, &watch));
        let refuted = remainder.empty > vector_search::MAX_SIZE && quick_look() == Ok(None);
        let method = match scheme {
            None => quickest(remainder),
            Some(Scheme::Prefix1) => Method::Search(Prefixes::new(remainder)),
            Some(scheme @ (Scheme::Lattice1 | Scheme::Lattice2)) => {
                let numbering =
                    if scheme == Scheme::Lattice1 { Numbering::Strips } else { Numbering::Blocks };
                Method::Join(Box::new(
                    Join::new(remainder, numbering).ok_or(CountError::UnsuitableScheme(scheme))?,
                ))
            }
        };
        let needed = match &method {
            Method::Join(join) if !refuted => join.memory(),
            _ => 1,
        };
        // The join counts no work until it has filled its lists, which takes at least a unit for each byte.
        if needed > watch.most_work().saturating_add(FIXED_MEMORY) {
            return Err(Stopped::WORK.into());
        }
        // Each counter would spend a whole work budget.
        let most = if watch.most_work() < u64::MAX { 1 } else { usize::MAX };
        match usize::try_from(self.memory_limit() / needed).unwrap_or(usize::MAX).min(most) {
            0 => Err(CountError::OutOfMemory { needed, limit: self.memory_limit() }),
            max_counters => Ok(Plan {
                method: Arc::new(method),
                refuted,
                max_counters,
                is_for_audit: false,
                backend,
                watch,
            }),
        }
    }
}

/// Chooses the join or a search. The choice depends on the board alone, so that the shards of a count agree. A
/// later release may choose differently, since a checkpoint resumes by the scheme that it names.
fn quickest(remainder: &Remainder) -> Method {
    let numbering = if remainder.empty < FEWEST_FOR_BLOCKS { Numbering::Strips } else { Numbering::Blocks };
    let join = (remainder.empty >= FEWEST_FOR_JOIN).then(|| Join::new(remainder, numbering)).flatten();
    match join.filter(|join| remainder.is_untouched() || join.total_cost() < search_cost(remainder)) {
        Some(join) => Method::Join(Box::new(join)),
        None => Method::Search(Prefixes::new(remainder)),
    }
}

/// [`search_cost`] plus the cost of setting up the search's units.
pub(super) fn search_cost_in_all(remainder: &Remainder) -> f64 {
    let units = if remainder.empty > search::FEW_COLUMNS { search::ENOUGH_UNITS } else { 1 };
    search_cost(remainder) + units as f64 * (PREFIX_WORK + u64::from(remainder.size) / 8) as f64
}

/// Roughly the nanoseconds that a search takes, estimated from the widest level of a left-to-right search tree.
fn search_cost(remainder: &Remainder) -> f64 {
    let (rows, empty) = (remainder.empty_rows(), remainder.empty);
    let mut on_diagonals = BTreeMap::<usize, usize>::new();
    for column in remainder.empty_columns() {
        let open = rows.iter().filter(|&&row| remainder.is_open(column, row));
        open.flat_map(|&row| remainder.diagonals(column, row))
            .for_each(|diagonal| *on_diagonals.entry(diagonal).or_default() += 1);
    }
    let density =
        Density::new(empty, empty, on_diagonals.values().sum::<usize>() / 2, on_diagonals.values().copied());
    // The time for the whole search, divided by the nodes of the widest level. It is low since most are pruned.
    const NANOSECONDS_A_NODE: f64 = 0.75;
    NANOSECONDS_A_NODE * (0..=empty).map(|queens| density.placements(queens)).fold(0.0, f64::max)
}

impl Plan {
    /// Names the way that units are numbered. Tallies of one board may be added up only if their
    /// schemes are the same. The choice of scheme depends on the board alone.
    pub fn scheme(&self) -> &'static str {
        match &*self.method {
            Method::Join(join) if join.numbering() == Numbering::Strips => Scheme::Lattice1.name(),
            Method::Join(_) => Scheme::Lattice2.name(),
            Method::Search(_) => Scheme::Prefix1.name(),
            Method::Nothing(scheme) => scheme.name(),
        }
    }

    /// The number of units. They are numbered from 0.
    pub fn units(&self) -> u64 {
        match &*self.method {
            Method::Join(join) => join.units(),
            Method::Search(prefixes) => prefixes.units(),
            Method::Nothing(_) => 0,
        }
    }

    /// An estimate of a unit's time, relative to the plan's other units.
    pub fn cost(&self, unit: u64) -> f64 {
        match &*self.method {
            Method::Join(join) => join.cost(unit),
            _ => 1.0,
        }
    }

    /// For `benches/projection.rs` alone, and no part of the interface: see `Join::class_seconds`.
    #[doc(hidden)]
    pub fn class_seconds(&self, class: usize, choice: [f64; 2], clock: impl Fn() -> f64) -> Option<f64> {
        match &*self.method {
            Method::Join(join) => join.class_seconds(class, choice, self.backend, clock),
            _ => None,
        }
    }

    /// How many counters fit in the solver's memory limit at once; at least 1.
    pub fn max_counters(&self) -> usize {
        self.max_counters
    }

    /// Roughly the nanoseconds that the whole count takes, or `None` unless the plan is a join.
    pub(super) fn join_cost(&self) -> Option<f64> {
        match &*self.method {
            Method::Join(join) => Some(if self.refuted { 0.0 } else { join.total_cost() }),
            _ => None,
        }
    }

    /// Roughly the nanoseconds that the whole count takes on one thread.
    pub(crate) fn total_cost(&self) -> f64 {
        match &*self.method {
            _ if self.refuted => 0.0,
            Method::Join(join) => join.total_cost() / if join.is_symmetric() { SYMMETRY_SAVING } else { 1.0 },
            Method::Search(prefixes) => search_cost(prefixes.whole()),
            Method::Nothing(_) => 0.0,
        }
    }

    pub(crate) fn count(&self) -> Result<u128, Stopped> {
        super::scheduler::count_up_to(self, u128::MAX)
    }

    /// The same plan, under other limits.
    pub(super) fn within(self, watch: &Watch) -> Self {
        Self { watch: watch.clone(), ..self }
    }

    /// The same plan, counted by other kernels.
    pub(super) fn for_audit(self) -> Self {
        let backend = if matches!(*self.method, Method::Join(_)) { self.backend } else { Backend::PORTABLE };
        Self { is_for_audit: true, backend, ..self }
    }

    pub(super) fn watch(&self) -> &Watch {
        &self.watch
    }

    /// A counter, which holds one thread's working memory. It is quickest when given units in ascending order.
    pub fn counter(&self) -> Counter {
        Counter {
            plan: self.clone(),
            budget: Budget::unlimited(&self.watch),
            worker: None,
            vector_search: None,
        }
    }

    /// The count, from the sum of all units' tallies. `None` if the sum is not a multiple of 3, as a complete one is.
    pub fn total(tallies: u128) -> Option<u128> {
        tallies.is_multiple_of(3).then_some(tallies / 3)
    }
}

/// Counts the units of a [`Plan`] on one thread.
pub struct Counter {
    plan: Plan,
    budget: Budget,
    worker: Option<Box<Worker>>,
    vector_search: Option<VectorSearch>,
}

impl Counter {
    /// The tally of one unit, or 0 if there is no such unit.
    pub fn tally(&mut self, unit: u64) -> Result<u128, Stopped> {
        let Plan { backend, is_for_audit, .. } = self.plan;
        match &*self.plan.method {
            Method::Join(join) if !self.plan.refuted => self
                .worker
                .get_or_insert_with(|| Box::new(Worker::new(backend, is_for_audit)))
                .count(join, unit, &mut self.budget),
            Method::Search(prefixes) if !self.plan.refuted => {
                prefixes.remainder(unit).map_or(Ok(0), |remainder| {
                    self.budget.spend(PREFIX_WORK)?;
                    if is_for_audit && remainder.empty > 0 {
                        return Ok(3 * search::count_by_table(&remainder, backend, &mut self.budget)?);
                    }
                    let vector_search = self.vector_search.get_or_insert_with(|| VectorSearch::new(backend));
                    Ok(3 * search::count(&remainder, vector_search, backend, &mut self.budget)?)
                })
            }
            _ => Ok(0),
        }
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan")
            .field("scheme", &self.scheme())
            .field("units", &self.units())
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Counter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Counter").field("plan", &self.plan).finish_non_exhaustive()
    }
}
