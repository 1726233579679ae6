//! Each engine alone against the oracle, so that none can hide behind another.

use std::sync::Arc;

use super::band::Band;
use super::dive::{Dives, FindWeights, dive};
use super::engine::{Engine, EngineVerdict, Puzzle};
use super::fewest::{Fewest, Searcher, Team};
use super::learning::Learning;
use super::matching::Matching;
use super::repair::Repair;
use super::runs::Runs;
use super::scarce::Scarce;
use super::walk::Walk;
use super::{Position, formula};
use crate::model::Remainder;
use crate::proof::{Certificate, Model, Proof};
use crate::runtime::{Account, Budget, Stopped, Watch};
use crate::simd::Backend;
use crate::solve::complete;
use crate::solve::search::Step;
use crate::support::boards::Boards;
use crate::support::oracle::{Case, rows};
use crate::support::{on_threads, veripb_accepts};

pub(super) fn unlimited() -> Budget {
    Budget::unlimited(&Watch::default())
}

pub(super) struct Trial {
    pub case: Case,
    remainder: Remainder,
    /// By an oracle.
    pub solvable: bool,
}

impl Trial {
    pub fn new(case: Case, solvable: bool) -> Option<Self> {
        let remainder = Remainder::new(&case.board()).ok().filter(|remainder| remainder.empty > 0)?;
        Some(Self { case, remainder, solvable })
    }

    pub fn judged(cases: impl IntoIterator<Item = Case>, least_of_each: usize) -> Vec<Self> {
        let trial = |case: Case| Self::new(case.clone(), case.is_solvable());
        let trials: Vec<Self> = cases.into_iter().filter_map(trial).collect();
        let solvable = trials.iter().filter(|trial| trial.solvable).count();
        assert!(solvable.min(trials.len() - solvable) >= least_of_each, "{solvable} of {}", trials.len());
        trials
    }

    /// Small boards with a good share of each verdict.
    pub fn small(seed: u64) -> Vec<Self> {
        Self::judged(Boards::many(seed, 1..=20, 400), 40)
    }

    /// Boards with enough empty columns for every rule of the schedule, near the edge of being solvable.
    fn large(seed: u64) -> Vec<Self> {
        let mut boards = Boards::seeded(seed);
        let mut cases: Vec<Case> = (0..12).map(|_| boards.sparse(26, 6.3)).collect();
        cases.extend((0..12).map(|_| boards.sparse(36, 5.5)));
        cases.extend((0..24).map(|_| boards.threshold(400)));
        Self::judged(cases, 8)
    }

    pub fn puzzle(&self, backend: Backend) -> Puzzle<'_> {
        let mut puzzle = Puzzle::new(&self.remainder, backend);
        puzzle.list(&mut unlimited()).unwrap();
        puzzle
    }

    fn filled(&self, empty_rows: &[u32]) -> Vec<u32> {
        rows(&complete(&self.case.board(), empty_rows.iter().copied()))
    }

    pub fn judge(&self, verdict: &EngineVerdict) {
        match verdict {
            EngineVerdict::Solved(found) => {
                assert!(self.solvable && self.case.is_solved_by(&self.filled(found)), "{:?}", self.case)
            }
            EngineVerdict::Refuted(proof) => {
                assert!(!self.solvable, "{:?}", self.case);
                assert!(*proof == Proof::Search || proof.holds_for(&self.case.board()), "{:?}", self.case);
            }
        }
    }

    /// Whether VeriPB accepts the engine's certificate.
    pub fn is_certified_by<E: Engine>(&self) -> bool {
        let (puzzle, mut model, mut proof) = (self.puzzle(Backend::best()), Vec::new(), Vec::new());
        let board = Model::new(&self.case.board(), &Watch::default()).unwrap();
        let mut certificate = Certificate::begin(&board, &[], &mut model, &mut proof).unwrap();
        let derived = E::start(&puzzle, 1 << 16).certify(&puzzle, &mut certificate, &mut unlimited());
        certificate.finish(derived).unwrap().unwrap();
        veripb_accepts(&model, &proof)
    }

    /// The engine's verdict, judged, within `turns` turns of `work` each.
    fn run<E: Engine>(&self, backend: Backend, turns: u64, work: u64) -> Option<EngineVerdict> {
        let mut puzzle = self.puzzle(backend);
        let mut engine = E::start(&puzzle, 1);
        let mut turn = || engine.advance(&mut puzzle, &mut Budget::new(work, &Watch::default())).ok();
        (0..turns).find_map(|_| turn())?.inspect(|verdict| self.judge(verdict))
    }
}

/// How many trials an engine settles. It must do so at one go, and when it is stopped again and again.
pub(super) fn settled<E: Engine>(trials: &[Trial], all_work: u64, short_turn: u64) -> usize {
    let by_backend = Backend::all().map(|backend| {
        let settles = |trial: &&Trial| {
            let whole = trial.run::<E>(backend, 1, all_work);
            whole.is_some() && trial.run::<E>(backend, all_work / short_turn * 4, short_turn).is_some()
        };
        trials.iter().filter(settles).count()
    });
    assert_eq!(by_backend[0], by_backend[1]);
    by_backend[0]
}

#[test]
fn complete_engines_settle_every_small_board() {
    let trials = Trial::small(6);
    assert_eq!(settled::<Learning>(&trials, 1 << 40, 100), trials.len());
    assert_eq!(settled::<Fewest>(&trials, 1 << 40, 100), trials.len());
}

#[test]
fn the_schedule_and_the_exact_engines_settle_large_boards() {
    let (trials, mut engines) = (Trial::large(7), std::collections::BTreeSet::new());
    // These are beyond the oracle, but a placement or weights can be checked all the same.
    let mut boards = Boards::seeded(8);
    let checkable = [
        (boards.scattered(100, 3), true),
        (boards.planted(100_001, 500), true),
        (boards.crowded(128, 23, 52), true),
        (boards.crowded(80, 16, 32), true),
        (boards.crowded(64, 13, 25), true),
        (boards.crowded(128, 45, 41), false),
        (Boards::stripes(28, 5, 2), true),
        (boards.planted_sparse(401, 3.0), true),
        (Boards::hidden(1000, 3, 3), false),
        (Boards::walk(1001, 2, 500), true),
        (Boards::walk(2003, 2, 900), true),
        (boards.walk_in_the_middle(3000, 1501), false),
    ];
    let checkable = checkable.map(|(case, solvable)| Trial::new(case, solvable).unwrap());
    for trial in trials.iter().chain(&Trial::small(7)).chain(&checkable) {
        for backend in Backend::all() {
            let position = Position::new(&trial.case.board(), backend).unwrap();
            let super::BoardDecision { verdict, engine, .. } = position.decide(&mut unlimited()).unwrap();
            trial.judge(&verdict);
            engines.insert(engine);
        }
    }
    assert_eq!(
        Vec::from_iter(engines),
        "band dives fewest learning matching repair runs scarce totals walk weights"
            .split(' ')
            .collect::<Vec<_>>()
    );
    assert_eq!(settled::<Fewest>(&trials, 1 << 40, 1000), trials.len());
    assert_eq!(settled::<Learning>(&trials, 1 << 40, 1000), trials.len());
}

#[test]
#[ignore = "needs veripb"]
fn veripb_accepts_each_refutation_by_search() {
    for trial in Trial::small(9).into_iter().chain(Trial::large(9)).filter(|trial| !trial.solvable) {
        assert!(trial.is_certified_by::<Fewest>(), "{:?}", trial.case);
        assert!(trial.is_certified_by::<Learning>(), "{:?}", trial.case);
    }
    assert!(Trial::new(Boards::hidden(100, 3, 3), false).unwrap().is_certified_by::<Scarce>());
}

/// None of these has the memory to list its open squares, nor the work to visit them.
#[test]
fn work_and_memory_follow_the_lines_of_a_wide_board() {
    let (mut boards, mut watch) = (Boards::seeded(13), Watch::default());
    watch.memory = Some(Account::limited_to(150 << 20));
    for (case, solvable) in [
        (Boards::hidden(20_000, 3, 2), false),
        (Boards::hidden(20_000, 3, 3), false),
        (boards.walk_in_the_middle(30_000, 15_001), false),
        (Boards::walk(20_003, 2, 10_001), true),
    ] {
        let (trial, mut budget) = (Trial::new(case, solvable).unwrap(), Budget::new(2_000_000_000, &watch));
        let position = Position::new(&trial.case.board(), Backend::best()).unwrap();
        trial.judge(&on_threads(1, || position.decide(&mut budget)).unwrap().verdict);
    }
}

#[test]
fn half_of_the_formula_is_completed_however_it_is_turned() {
    for (size, symmetry) in (2000..2012).flat_map(|size| (0..8).map(move |symmetry| (size, symmetry))) {
        let queens: Vec<_> = (1..).zip(formula::empty_board(size).into_iter().map(|row| row + 1)).collect();
        let (left, right) = queens.split_at(size as usize / 2);
        for half in [left, right] {
            let trial = Trial::new(Case::new(size, half.to_vec()).image(symmetry), true).unwrap();
            let mut puzzle = Puzzle::new(&trial.remainder, Backend::best());
            let mut budget = Budget::new(30_000_000, &Watch::default());
            let verdict = Band::start(&puzzle, 0).advance(&mut puzzle, &mut budget);
            trial.judge(&verdict.unwrap().unwrap_or_else(|| panic!("size {size}, symmetry {symmetry}")));
        }
    }
}

#[test]
fn engines_that_may_give_up_are_right_when_they_answer() {
    let trials = Trial::small(8);
    assert!(settled::<Repair>(&trials, 100_000, 100) >= 25);
    assert!(settled::<FindWeights>(&trials, 1_000_000, 20_000) >= 100);
    assert!(settled::<Matching>(&trials, 100_000, 100) >= 100);
    assert!(settled::<Runs>(&trials, 1_000_000, 20_000) >= 100);
    assert!(settled::<Band>(&trials, 1_000_000, 1000) >= 40);
    assert!(settled::<Walk>(&trials, 100_000, 1000) >= 25);
    let wide: Vec<_> =
        (2..12).map(|rows| Trial::new(Boards::hidden(80, 3, rows), rows > 3).unwrap()).collect();
    let by_scarce_lines =
        trials.iter().chain(&wide).filter_map(|trial| trial.run::<Scarce>(Backend::best(), 1, 1_000_000));
    assert!(by_scarce_lines.count() >= 20);
}

#[test]
fn dives_place_all_but_the_last_queens_themselves() {
    let mut boards = Boards::seeded(11);
    for case in (20..40).map(|size| boards.scattered(size, 3)) {
        let trial = Trial::new(case, true).unwrap();
        let (mut puzzle, mut budget) = (trial.puzzle(Backend::best()), unlimited());
        puzzle.scaling().relax(8, &mut budget).unwrap();
        let root = puzzle.scaling().clone();
        let attempt =
            |seed| dive(&root, trial.remainder.empty, 12, seed, Backend::best(), &mut budget).unwrap();
        trial.judge(&EngineVerdict::Solved(puzzle.graph().rows_of((0..50).find_map(attempt).unwrap())));
    }
}

#[test]
fn a_dive_that_was_stopped_has_not_failed() {
    let trial = Trial::new(Boards::seeded(12).crowded(128, 15, 56), true).unwrap();
    let mut puzzle = trial.puzzle(Backend::best());
    puzzle.scaling().relax(8, &mut unlimited()).unwrap();
    let expected = Dives::start(&puzzle, 0).advance(&mut puzzle, &mut unlimited()).unwrap().unwrap();
    trial.judge(&expected);

    let (mut dives, mut cancelled) = (Dives::start(&puzzle, 0), Watch::default());
    cancelled.cancel = Some(Arc::new(true.into()));
    assert_eq!(dives.advance(&mut puzzle, &mut Budget::unlimited(&cancelled)), Err(Stopped::CANCELLED));
    assert_eq!(dives.advance(&mut puzzle, &mut unlimited()), Ok(Some(expected)));
}

#[test]
fn fewest_finds_each_completion_once_however_it_is_split() {
    for trial in Trial::small(5) {
        let expected = trial.case.solutions();
        for backend in Backend::all() {
            let puzzle = trial.puzzle(backend);
            let (mut team, mut found) = (vec![Searcher::new(puzzle.table().unwrap(), backend)], Vec::new());
            while let Some(mut searcher) = team.pop() {
                match searcher.run(searcher.moves + 3) {
                    Step::Found => found.push(trial.filled(&puzzle.graph().rows_of(searcher.solution()))),
                    Step::Paused => team.extend(searcher.spare_depth().map(|depth| searcher.split(depth))),
                    Step::Exhausted => continue,
                }
                team.push(searcher);
            }
            found.sort();
            assert_eq!(found, expected, "{:?}", trial.case);
        }
    }
}

#[test]
fn fewest_solves_boards_whose_lines_span_several_vectors() {
    let trials = [16, 17, 31, 32, 48, 63].map(|size| Trial::new(Case::new(size, Vec::new()), true).unwrap());
    assert_eq!(settled::<Fewest>(&trials, 1 << 40, 1000), trials.len());
}

#[test]
fn a_team_that_has_grown_still_finds_the_one_planted_solution() {
    let (mut boards, mut largest) = (Boards::seeded(7), 0);
    for _ in 0..6 {
        let trial = Trial::new(boards.planted_sparse(49, 6.2), true).unwrap();
        let puzzle = trial.puzzle(Backend::best());
        let mut team = Team::new(puzzle.table().unwrap(), Backend::best());
        let found = loop {
            match team.search(&mut Budget::new(1, &Watch::default())) {
                Ok(found) => break found.unwrap(),
                Err(_) => largest = largest.max(team.members.len()),
            }
        };
        trial.judge(&EngineVerdict::Solved(puzzle.graph().rows_of(found)));
    }
    assert!(largest > 3, "{largest}");
}

#[test]
fn the_formula_solves_every_size_from_4() {
    for size in 4..200 {
        let found: Vec<u32> = formula::empty_board(size).into_iter().map(|row| row + 1).collect();
        assert!(Case::new(size, Vec::new()).is_solved_by(&found), "{size}");
    }
}

#[test]
fn a_remainder_accepts_only_completions() {
    let remainder = Remainder::new(&Case::new(4, vec![(1, 2)]).board()).unwrap();
    assert!(remainder.accepts(&[3, 0, 2]));
    for wrong in [&[3, 0][..], &[3, 2, 0], &[3, 0, 0], &[3, 0, 9]] {
        assert!(!remainder.accepts(wrong), "{wrong:?}");
    }
}
