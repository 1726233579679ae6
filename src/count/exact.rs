//! What a count can tell besides its total: the completions on each square, and the completion of any rank.

use std::sync::Arc;

use super::lattice::Inspector;
use super::plan::Method;
use super::scheduler::{self, Ledger};
use super::{CountError, Plan, Scheme, Shard, search};
use crate::board::{Board, Square};
use crate::runtime::{Budget, Progress, Watch, threads};
use crate::solve::Solver;
use crate::solve::small::vector_search::VectorSearch;

/// The largest size for which there is a number for each square.
pub(crate) const MAX_TABLE_SIZE: u32 = 1000;
pub(crate) const TOO_MANY_SQUARES: CountError =
    CountError::TooLarge("a number for each square is limited to size 1,000");
/// A worker keeps its placements and a total for each, besides the lists that a counter keeps.
const COUNTERS_A_WORKER: usize = 4;

struct Worker {
    inspector: Option<Inspector>,
    search: VectorSearch,
    budget: Budget,
    /// The tally of each square so far, by column and then row.
    squares: Vec<u128>,
}

impl Worker {
    fn team(plan: &Plan) -> Vec<Self> {
        let worker = || Self {
            inspector: None,
            search: VectorSearch::new(plan.backend),
            budget: Budget::unlimited(plan.watch()),
            squares: Vec::new(),
        };
        std::iter::repeat_with(worker)
            .take((plan.max_counters() / COUNTERS_A_WORKER).clamp(1, threads::count()))
            .collect()
    }

    /// Gives `visit` the queens of each completion of a unit of a search.
    fn visit_each(
        &mut self,
        plan: &Plan,
        prefixes: &search::Prefixes,
        unit: u64,
        mut visit: impl FnMut(&[u32], &[u32]),
    ) -> Result<(), CountError> {
        let Some(remainder) = prefixes.remainder(unit) else {
            return Ok(());
        };
        let columns = remainder.empty_columns();
        Ok(search::visit_each(&remainder, &mut self.search, plan.backend, &mut self.budget, |rows| {
            visit(&columns, rows)
        })?)
    }

    /// `part` is a join's segment, or a search's unit.
    fn add_squares(&mut self, plan: &Plan, size: usize, part: u64) -> Result<(), CountError> {
        let mut squares = std::mem::take(&mut self.squares);
        squares.resize(size * size, 0);
        let mut add =
            |(column, row): (u32, u32), tally| squares[column as usize * size + row as usize] += tally;
        match &*plan.method {
            Method::Join(join) => self
                .inspector
                .get_or_insert_with(|| Inspector::new(plan.backend))
                .add_squares(join, part, &mut self.budget, add)?,
            Method::Search(prefixes) => {
                let mut tally = 0;
                self.visit_each(plan, prefixes, part, |columns, rows| {
                    columns.iter().zip(rows).for_each(|(&column, &row)| add((column, row), 3));
                    tally += 3;
                })?;
                prefixes.queens(part).for_each(|queen| add(queen, tally));
            }
            Method::Nothing(_) => {}
        }
        self.squares = squares;
        Ok(())
    }

    /// The added queens, from 1, of the completion at each of these ranks within a unit. They are in ascending order.
    fn find(&mut self, plan: &Plan, unit: u64, ranks: &[u128]) -> Result<Vec<Vec<Square>>, CountError> {
        let (mut found, square) = (Vec::new(), |(column, row): (u32, u32)| Square::new(column + 1, row + 1));
        match &*plan.method {
            Method::Join(join) => {
                let inspector = self.inspector.get_or_insert_with(|| Inspector::new(plan.backend));
                inspector.find(join, unit, ranks, &mut self.budget, |queens| {
                    found.push(queens.map(square).collect())
                })?;
            }
            Method::Search(prefixes) => {
                let mut passed = 0;
                self.visit_each(plan, prefixes, unit, |columns, rows| {
                    passed += 3;
                    while ranks.get(found.len()).is_some_and(|&rank| rank < passed) {
                        let queens = columns.iter().copied().zip(rows.iter().copied());
                        found.push(queens.chain(prefixes.queens(unit)).map(square).collect());
                    }
                })?;
            }
            Method::Nothing(_) => {}
        }
        assert!(found.len() == ranks.len(), "unit {unit} has fewer completions than its tally");
        Ok(found)
    }
}

impl Solver {
    /// How many completions have a queen on each square, by column and then row. Each column adds up to the count.
    ///
    /// ```
    /// let squares = nqueens::Solver::new().count_by_square(&nqueens::Board::new(8)?)?;
    /// assert_eq!(squares[0], [4, 8, 16, 18, 18, 16, 8, 4]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn count_by_square(&self, board: &Board) -> Result<Vec<Vec<u128>>, CountError> {
        if board.size() > MAX_TABLE_SIZE {
            return Err(TOO_MANY_SQUARES);
        }
        match self.plan_in_detail(board, &self.watch()) {
            Err(CountError::TooManyEmptyColumns) => Err(CountError::TooLarge(
                "a count by square is limited to 32 empty columns; an estimate takes more",
            )),
            plan => plan?.count_by_square(board, &self.progress),
        }
    }

    /// A plan whose units pay for their own lists.
    pub(crate) fn plan_in_detail(&self, board: &Board, watch: &Watch) -> Result<Plan, CountError> {
        let plan = self.plan_by(board, None, watch)?;
        if plan.scheme() == Scheme::Lattice1.name() {
            self.plan_by(board, Some(Scheme::Lattice2), watch)
        } else {
            Ok(plan)
        }
    }
}

impl Plan {
    fn units_to_count(&self) -> u64 {
        if self.refuted { 0 } else { self.units() }
    }

    pub(crate) fn count_by_square(
        &self,
        board: &Board,
        progress: &Progress,
    ) -> Result<Vec<Vec<u128>>, CountError> {
        let (mut team, plan, size, units) =
            (Worker::team(self), self.clone(), board.size(), self.units_to_count());
        let parts = match &*self.method {
            Method::Join(join) if units > 0 => join.segments(),
            _ => units,
        };
        let progress = progress.clone();
        let add = move |worker: &mut Worker, part| {
            progress.tell(part as f64 / parts as f64);
            worker.add_squares(&plan, size as usize, part)
        };
        threads::map_in_order(&mut team, 0..parts, add).into_iter().try_for_each(|added| added)?;
        let tally = |Square { column, row }| -> u128 {
            team.iter()
                .filter_map(|worker| worker.squares.get(((column - 1) * size + row - 1) as usize))
                .sum()
        };
        let images = if self.is_symmetric() { 8 } else { 1 };
        let count = |square: Square| {
            (0..images).map(|image| tally(square.image(size, image))).sum::<u128>() / (3 * u128::from(images))
        };
        let mut squares: Vec<Vec<u128>> = (1..=size)
            .map(|column| (1..=size).map(|row| count(Square::new(column, row))).collect())
            .collect();
        // With no empty column, the board is its own completion if it keeps the rules.
        let is_full = units > 0 && board.queens().len() == size as usize;
        let all = squares.iter().map(|column| column.iter().sum()).fold(u128::from(is_full), u128::max);
        board
            .queens()
            .iter()
            .for_each(|queen| squares[queen.column as usize - 1][queen.row as usize - 1] = all);
        Ok(squares)
    }

    /// Whether a tally stands for a completion's rotations and reflections too.
    fn is_symmetric(&self) -> bool {
        matches!(&*self.method, Method::Join(join) if join.is_symmetric())
    }
}

/// A board's completions laid end to end, each as long as its tally.
pub(crate) struct Ranking {
    plan: Plan,
    /// Where each unit ends.
    ends: Vec<u128>,
}

impl Ranking {
    /// Counts the board, which is the first third of the progress.
    pub fn new(plan: Plan, progress: &Progress) -> Result<Self, CountError> {
        struct Tallies(Vec<u128>, Progress);
        impl Ledger for Tallies {
            fn record(&mut self, unit: u64, tally: u128) -> bool {
                self.1.tell(unit as f64 / self.0.len() as f64 / 3.0);
                self.0[unit as usize] = tally;
                true
            }
        }
        let units = plan.units_to_count();
        let tallies = Tallies(vec![0; units as usize], progress.clone());
        let (Tallies(mut ends, _), ending) =
            scheduler::run(&plan, Shard::WHOLE, Vec::from_iter(std::iter::once(0..units)), tallies);
        ending?;
        (1..ends.len()).for_each(|unit| ends[unit] += ends[unit - 1]);
        Ok(Self { plan, ends })
    }

    pub fn len(&self) -> u128 {
        self.ends.last().copied().unwrap_or(0)
    }

    /// Whether a rank stands for its completion's rotations and reflections too.
    pub fn is_symmetric(&self) -> bool {
        self.plan.is_symmetric()
    }

    /// The queens that the completion at each of these ranks adds to the board. One pass serves them all.
    pub fn find(&self, ranks: &[u128], progress: &Progress) -> Result<Vec<Vec<Square>>, CountError> {
        let mut order: Vec<usize> = (0..ranks.len()).collect();
        order.sort_unstable_by_key(|&place| ranks[place]);
        let mut by_unit: Vec<(u64, Vec<u128>)> = Vec::new();
        for rank in order.iter().map(|&place| ranks[place]) {
            let unit = self.ends.partition_point(|&end| end <= rank);
            let within = rank - unit.checked_sub(1).map_or(0, |before| self.ends[before]);
            match by_unit.last_mut() {
                Some((last, ranks)) if *last == unit as u64 => ranks.push(within),
                _ => by_unit.push((unit as u64, vec![within])),
            }
        }
        let (tasks, plan, by_unit, progress) =
            (by_unit.len() as u64, self.plan.clone(), Arc::new(by_unit), progress.clone());
        let find = move |worker: &mut Worker, task: u64| {
            progress.tell((1.0 + 2.0 * task as f64 / tasks as f64) / 3.0);
            let (unit, ranks) = &by_unit[task as usize];
            worker.find(&plan, *unit, ranks)
        };
        let found = threads::map_in_order(&mut Worker::team(&self.plan), 0..tasks, find)
            .into_iter()
            .collect::<Result<Vec<_>, _>>()?;
        let mut in_order = vec![Vec::new(); ranks.len()];
        order
            .into_iter()
            .zip(found.into_iter().flatten())
            .for_each(|(place, queens)| in_order[place] = queens);
        Ok(in_order)
    }
}
