//! The schedule's questions, its accounts of work, and what it does when memory is refused.

use super::{BoardKind, Entrant, FEWEST, LAST_ROUND, Lineup, Turns, WALK};
use crate::model::Remainder;
use crate::runtime::{Account, Budget, Cause, Stopped, Watch};
use crate::simd::Backend;
use crate::solve::large::Position;
use crate::solve::large::engine::{Engine, EngineVerdict, Puzzle};
use crate::solve::large::tests::{Trial, unlimited};
use crate::support::boards::Boards;
use crate::support::on_threads;
use crate::support::oracle::Case;

/// Settles nothing, and can stop only between steps of `STEP` work. It wants `BYTES` of memory.
struct Plodder<const STEP: u64, const SHORTEST: u64, const BYTES: u64>;

impl<const STEP: u64, const SHORTEST: u64, const BYTES: u64> Engine for Plodder<STEP, SHORTEST, BYTES> {
    fn shortest_turn(_: &Puzzle) -> Option<u64> {
        Some(SHORTEST)
    }

    fn bytes(_: &Puzzle) -> u64 {
        BYTES
    }

    fn start(_: &Puzzle, _: u64) -> Self {
        Self
    }

    fn advance(&mut self, _: &mut Puzzle, budget: &mut Budget) -> Result<Option<EngineVerdict>, Stopped> {
        loop {
            budget.spend(STEP)?;
        }
    }
}

const GREEDY: Entrant = Entrant::resumed::<Plodder<1, 0, { 1 << 30 }>>("greedy");

fn within(mebibytes: u64) -> Budget {
    let mut watch = Watch::default();
    watch.memory = Some(Account::limited_to(mebibytes << 20));
    Budget::new(1 << 32, &watch)
}

/// Plays rounds of 640 work on the empty board of size 8, within 100 MiB. After each: who settled it, and the work.
fn play(lineup: Lineup, rounds: usize) -> Result<Vec<(Option<&'static str>, u64)>, Stopped> {
    let trial = Trial::new(Case::new(8, Vec::new()), true).unwrap();
    let (mut puzzle, mut turns, mut budget) = (trial.puzzle(Backend::best()), Turns::default(), within(100));
    let round = |_| {
        let decision = turns.play_round(lineup, 640, &mut puzzle, &mut budget)?;
        Ok((decision.map(|decision| decision.engine), budget.spent()))
    };
    (0..rounds).map(round).collect()
}

fn work_after_each(lineup: Lineup, rounds: usize) -> Vec<u64> {
    play(lineup, rounds).unwrap().into_iter().map(|(_, work)| work).collect()
}

#[test]
fn each_question_sorts_the_boards_that_it_is_for() {
    let mut boards = Boards::seeded(1);
    for (case, expected) in [
        (boards.sparse(300, 5.0), BoardKind::SparseAndWide),
        (boards.sparse(150, 12.0), BoardKind::SparseAndWide),
        (boards.sparse(56, 7.2), BoardKind::Scattered),
        (boards.scattered(1000, 945), BoardKind::Scattered),
        (Boards::stripes(20, 5, 2), BoardKind::Small),
        (Boards::tiles(30, 5), BoardKind::Patterned),
        (Boards::stripes(29, 5, 2), BoardKind::Dense),
        (boards.crowded(128, 28, 50), BoardKind::Dense),
        (boards.crowded(128, 27, 50), BoardKind::DenseAndWide),
    ] {
        let remainder = Remainder::new(&case.board()).unwrap();
        let mut puzzle = Puzzle::new(&remainder, Backend::best());
        puzzle.list(&mut unlimited()).unwrap();
        assert_eq!(BoardKind::of(&puzzle), expected, "size {}", case.size);
    }
}

#[test]
fn an_overrun_is_repaid_and_a_small_share_is_saved() {
    const CLUMSY: Entrant = Entrant::resumed::<Plodder<400, 0, 0>>("clumsy");
    const CHOOSY: Entrant = Entrant::resumed::<Plodder<1, 400, 0>>("choosy");
    assert_eq!(work_after_each(&[(CLUMSY, 16)], 6), [400, 400, 800, 800, 800, 1200]);
    assert_eq!(work_after_each(&[(CHOOSY, 16)], 6), [0, 0, 480, 480, 480, 960]);
}

#[test]
fn an_engine_that_is_refused_memory_is_skipped_unless_it_is_the_last() {
    assert_eq!(play(&[(GREEDY, 64), (FEWEST, 64)], 1).unwrap()[0].0, Some("fewest"));
    assert!(play(&[(GREEDY, 64), (WALK, 1)], 2).is_ok());
    assert_eq!(play(&[(GREEDY, 64)], 1).unwrap_err().cause(), Cause::Memory);
}

#[test]
fn past_the_last_round_only_an_engine_that_ends_outlasts_a_refusal() {
    const ENDLESS: Entrant = Entrant::endless::<Plodder<{ 1 << 20 }, 0, 0>>("endless");
    const ENDING: Entrant = Entrant::resumed::<Plodder<{ 1 << 20 }, 0, 0>>("ending");
    let trial = Trial::new(Case::new(8, Vec::new()), true).unwrap();
    let stop = |lineup: Lineup, work| {
        let mut puzzle = trial.puzzle(Backend::best());
        Turns::default()
            .play_round(lineup, work, &mut puzzle, &mut within(100))
            .err()
            .map(|stop| stop.cause())
    };
    assert_eq!(stop(&[(GREEDY, 64), (ENDLESS, 64)], LAST_ROUND), None);
    assert_eq!(stop(&[(GREEDY, 64), (ENDLESS, 64)], 2 * LAST_ROUND), Some(Cause::Memory));
    assert_eq!(stop(&[(GREEDY, 64), (ENDING, 64)], 2 * LAST_ROUND), None);
    assert_eq!(stop(&[(ENDLESS, 64)], 2 * LAST_ROUND), None);
}

#[test]
fn an_unsolvable_board_whose_list_is_refused_stops_for_memory() {
    let position = Position::new(&Boards::tiles(400, 3).board(), Backend::best()).unwrap();
    let mut budget = within(1);
    budget.allow(10 * LAST_ROUND);
    assert_eq!(on_threads(1, || position.decide(&mut budget)).unwrap_err().cause(), Cause::Memory);
    assert!(budget.spent() > LAST_ROUND, "{}", budget.spent());
}

/// `runs` comes before `band`, and wants more than 20 MiB. So does the list.
#[test]
fn a_board_is_solved_by_the_engines_that_fit_on_any_number_of_threads() {
    let trial = Trial::new(Boards::walk(2003, 2, 1001), true).unwrap();
    let position = Position::new(&trial.case.board(), Backend::best()).unwrap();
    for threads in [1, 4] {
        let decision = on_threads(threads, || position.decide(&mut within(20))).unwrap();
        assert_eq!(decision.engine, "band");
        trial.judge(&decision.verdict);
    }
}

#[test]
fn a_scattered_board_costs_little_more_than_its_search_by_fewest() {
    let (mut boards, mut whole, mut alone) = (Boards::seeded(2), unlimited(), unlimited());
    for case in (0..4).map(|_| boards.sparse(56, 7.2)) {
        let remainder = Remainder::new(&case.board()).unwrap();
        let puzzle = || Puzzle::new(&remainder, Backend::best());
        super::decide(puzzle(), &mut whole).unwrap();
        let mut listed = puzzle();
        listed.list(&mut alone).unwrap();
        (FEWEST.start)(&listed, 0).advance(&mut listed, &mut alone).unwrap();
    }
    assert!(alone.spent() > 20_000_000, "{}", alone.spent());
    assert!(whole.spent() < alone.spent() / 100 * 106, "{} against {}", whole.spent(), alone.spent());
}
