//! The engine forced onto small boards, with and without its endgame, and its parts against plain arithmetic.

use rand::RngExt;

use super::factor::{Eight, Factor};
use super::fractions::exp;
use super::search::Endgame;
use super::weights;
use crate::proof::{Certificate, Proof};
use crate::runtime::{Budget, Stopped, Watch};
use crate::simd::Backend;
use crate::solve::large::Position;
use crate::solve::large::engine::{Engine, EngineVerdict, Puzzle};
use crate::solve::large::tests::{Trial, settled, unlimited};
use crate::support::boards::Boards;
use crate::support::on_threads;

type Cautious = super::Totals<false>;
type Eager = super::Totals<true>;

/// Takes every node itself, down to the last queen.
struct WithoutEndgame(Cautious);

impl Engine for WithoutEndgame {
    fn start(puzzle: &Puzzle, seed: u64) -> Self {
        let none = Endgame { squares: 0, moves: 0 };
        Self(Cautious { endgames: (none, none), ..Cautious::start(puzzle, seed) })
    }

    fn advance(
        &mut self,
        puzzle: &mut Puzzle,
        budget: &mut Budget,
    ) -> Result<Option<EngineVerdict>, Stopped> {
        self.0.advance(puzzle, budget)
    }

    fn certify(
        &mut self,
        puzzle: &Puzzle,
        certificate: &mut Certificate,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        self.0.certify(puzzle, certificate, budget)
    }
}

/// Patterned boards that are small enough for the oracle.
fn patterned(seed: u64) -> Vec<Trial> {
    let mut boards = Boards::seeded(seed);
    Trial::judged((0..300).map(|_| boards.patterned(6..=15)), 40)
}

#[test]
fn every_small_board_is_settled_as_by_the_oracle() {
    for trials in [Trial::small(20), patterned(21)] {
        assert_eq!(settled::<Cautious>(&trials, 1 << 40, 1000), trials.len());
        assert_eq!(settled::<Eager>(&trials, 1 << 40, 1000), trials.len());
        assert_eq!(settled::<WithoutEndgame>(&trials, 1 << 40, 1000), trials.len());
    }
}

#[test]
fn weights_are_found_wherever_sweeps_find_them() {
    let mut found = 0;
    for trial in Trial::small(22).iter().chain(&patterned(23)) {
        let mut puzzle = trial.puzzle(Backend::best());
        let graph = std::sync::Arc::clone(puzzle.graph());
        let by_sweeps = puzzle.scaling().refute_graph(&graph, &mut Budget::new(300_000, &Watch::default()));
        let by_newton = weights(&graph, Backend::best(), &mut unlimited()).unwrap();
        assert!(by_newton.is_some() || !matches!(by_sweeps, Ok(Some(_))), "{:?}", trial.case);
        found += usize::from(
            by_newton.map(|weights| trial.judge(&EngineVerdict::Refuted(Proof::Weights(weights)))).is_some(),
        );
    }
    assert!(found > 100, "{found}");
}

/// The verdict, and the work that it took.
fn run(trial: &Trial, backend: Backend) -> (Option<EngineVerdict>, u64) {
    let (mut puzzle, mut budget) = (trial.puzzle(backend), unlimited());
    let verdict = Cautious::start(&puzzle, 0).advance(&mut puzzle, &mut budget).unwrap();
    verdict.iter().for_each(|verdict| trial.judge(verdict));
    (verdict, budget.effort("", Default::default()).work)
}

#[test]
fn the_search_is_the_same_on_every_back_end_and_number_of_threads() {
    let trial = Trial::new(Boards::stripes(36, 5, 2), true).unwrap();
    let expected = run(&trial, Backend::PORTABLE);
    for threads in [1, 2, 5] {
        assert_eq!(on_threads(threads, || run(&trial, Backend::best())), expected);
    }
}

/// Fractions fit these boards. VeriPB has checked that queens do not, in the test below.
fn unsolvable_patterns() -> impl Iterator<Item = Trial> {
    let cases = [Boards::tiles(36, 6), Boards::tiles(30, 5), Boards::greedy(42, 14)];
    cases
        .into_iter()
        .flat_map(|case| (0..8).map(move |symmetry| Trial::new(case.image(symmetry), false).unwrap()))
}

#[test]
fn a_pattern_is_refuted_in_little_work_whichever_way_it_is_turned() {
    for trial in unsolvable_patterns() {
        let mut puzzle = trial.puzzle(Backend::best());
        let verdict =
            Cautious::start(&puzzle, 0).advance(&mut puzzle, &mut Budget::new(50_000_000, &Watch::default()));
        assert_eq!(verdict, Ok(Some(EngineVerdict::Refuted(Proof::Search))), "size {}", trial.case.size);
    }
}

/// Refuting these takes more than four loose totals in a row. VeriPB checks that too.
fn unsolvable_stripes() -> impl Iterator<Item = Trial> {
    let stripes = [(29, [1, 3]), (29, [0, 1]), (41, [0, 2])];
    let cases =
        stripes.map(|(size, blocked)| Boards::blocking(size, |c, r| blocked.contains(&((c + r) % 5))));
    (0..4)
        .flat_map(move |symmetry| cases.clone().map(|case| Trial::new(case.image(symmetry), false).unwrap()))
}

#[test]
fn the_schedule_refutes_stripes_of_period_5_in_little_work() {
    for trial in unsolvable_stripes() {
        let position = Position::new(&trial.case.board(), Backend::best()).unwrap();
        trial.judge(&position.decide(&mut Budget::new(100_000_000, &Watch::default())).unwrap().verdict);
    }
}

#[test]
#[ignore = "needs veripb"]
fn veripb_accepts_each_refutation_by_totals() {
    for trial in Trial::small(24).into_iter().chain(patterned(25)).filter(|trial| !trial.solvable) {
        assert!(
            trial.is_certified_by::<WithoutEndgame>() && trial.is_certified_by::<Cautious>(),
            "{:?}",
            trial.case
        );
    }
    assert!(unsolvable_patterns().all(|trial| trial.is_certified_by::<Cautious>()));
    assert!(unsolvable_stripes().all(|trial| trial.is_certified_by::<Eager>()));
}

#[test]
fn the_exponential_has_five_digits() {
    for power in (-2000..=2000).map(|hundredths| hundredths as f32 / 100.0) {
        assert!((f64::from(exp(power)) / f64::from(power).exp() - 1.0).abs() < 1e-5, "{power}");
    }
}

#[test]
fn the_factor_solves_its_equations_with_the_same_bits_on_every_back_end() {
    const PARTS: [usize; 5] = [2, 1, 1, 2, 3];
    let mut random = Boards::seeded(26).0;
    let part_of: Vec<usize> = (0..5).flat_map(|part| vec![part; 8 * PARTS[part]]).collect();
    let size = part_of.len();
    let mut matrix = vec![vec![0.0f32; size]; size];
    for (row, column) in (0..size).flat_map(|column| (0..=column).map(move |row| (row, column))) {
        let entry = match (part_of[row], part_of[column]) {
            _ if row == column => 20.0,
            (0 | 1, 1) | (2 | 3, 3) | (_, 4) => random.random_range(-1.0..1.0),
            _ => 0.0,
        };
        (matrix[row][column], matrix[column][row]) = (entry, entry);
    }
    let sides: Vec<Eight> = (0..size).map(|_| [(); 8].map(|()| random.random_range(-1.0..1.0))).collect();
    let [portable, best] = Backend::all().map(|backend| {
        let (mut factor, mut solved) = (Factor::default(), sides.clone());
        factor.reset(PARTS);
        for (row, entries) in matrix.iter().enumerate() {
            (row..size)
                .filter(|&column| entries[column] != 0.0)
                .for_each(|column| *factor.entry(row, column) = entries[column]);
        }
        factor.factorise(backend);
        factor.whiten(backend, &mut solved);
        factor.unwhiten(backend, &mut solved);
        solved
    });
    assert_eq!(portable, best);
    for (entries, side) in matrix.iter().zip(&sides) {
        let product =
            |lane: usize| entries.iter().zip(&best).map(|(entry, solved)| entry * solved[lane]).sum::<f32>();
        assert!((0..8).all(|lane| (product(lane) - side[lane]).abs() < 1e-5));
    }
}

#[test]
fn a_short_turn_does_not_run_on_for_a_whole_excursion() {
    let trial = Trial::new(Boards::seeded(27).planted_sparse(55, 6.2), true).unwrap();
    let (mut puzzle, mut budget) = (trial.puzzle(Backend::best()), Budget::new(3_000_000, &Watch::default()));
    assert_eq!(Cautious::start(&puzzle, 0).advance(&mut puzzle, &mut budget), Err(Stopped::WORK));
    assert!(budget.spent() < 8_000_000, "{}", budget.spent());
}
