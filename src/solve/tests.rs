//! Each engine alone against the oracle, so that none can hide behind another.

use std::sync::Arc;

use super::complete;
use super::large::{formula, schedule};
use crate::model::graph::{Graph, closed_line};
use crate::model::remainder::{Remainder, Verdict};
use crate::proof::Proof;
use crate::runtime::crew;
use crate::runtime::watch::{Budget, Step, Watch};
use crate::simd::Backend;
use crate::solve::large::backtrack::backtrack;
use crate::solve::large::dive::dive;
use crate::solve::large::fewest::{Fewest, Searcher, Table};
use crate::solve::large::matching::Matching;
use crate::solve::large::repair::repair;
use crate::solve::large::scaling::Scaling;
use crate::solve::list::guided::Guided;
use crate::solve::small::bitboard::Bitboard;
use crate::solve::small::index::Index;
use crate::solve::small::mirrored::Mirrored;
use crate::solve::small::vector_search::VectorSearch;
use crate::support::boards::Boards;
use crate::support::oracle::{Case, rows};
use crate::support::published;

fn unlimited() -> Budget {
    Budget::unlimited(&Watch::default())
}

/// Everything that a search finds. `found` is called on each step.
fn drain<S>(
    search: &mut S,
    advance: impl Fn(&mut S) -> Step,
    found: impl Fn(&S) -> Vec<u32>,
) -> Vec<Vec<u32>> {
    let mut all = Vec::new();
    loop {
        match advance(search) {
            Step::Found => all.push(found(search)),
            Step::Paused => {}
            Step::Exhausted => return all,
        }
    }
}

struct Trial {
    case: Case,
    remainder: Remainder,
    graph: Graph,
    solutions: Vec<Vec<u32>>,
}

impl Trial {
    fn new(case: Case) -> Option<Self> {
        let remainder = Remainder::new(&case.board()).ok().filter(|remainder| remainder.empty > 0)?;
        let graph = Graph::new(&remainder, &mut unlimited()).unwrap().unwrap();
        Some(Self { solutions: case.solutions(), case, remainder, graph })
    }

    /// Small boards with a good share of each verdict.
    fn all(seed: u64) -> Vec<Self> {
        let trials: Vec<Self> = Boards::many(seed, 1..=20, 400).into_iter().filter_map(Self::new).collect();
        let solvable = trials.iter().filter(|trial| !trial.solutions.is_empty()).count();
        assert!(solvable > 40 && trials.len() - solvable > 40);
        trials
    }

    fn filled(&self, empty_rows: &[u32]) -> Vec<u32> {
        rows(&complete(&self.case.board(), empty_rows.iter().copied()))
    }

    fn judge(&self, verdict: Verdict) {
        match verdict {
            Verdict::Solved(found) => {
                assert!(self.solutions.contains(&self.filled(&found)), "{:?}", self.case)
            }
            Verdict::Refuted(proof) => {
                assert!(self.solutions.is_empty(), "{:?}", self.case);
                assert!(proof == Proof::Search || proof.holds_for(&self.case.board()), "{:?}", self.case);
            }
        }
    }

    fn table(&self) -> Table {
        Table::new(self.graph.empty, &self.graph.candidates, self.graph.line_count()).unwrap()
    }
}

#[test]
fn bitboard_lists_in_order_however_often_it_pauses() {
    for (case, moves) in Boards::many(1, 1..=16, 300).into_iter().zip([1, 7, 1000].into_iter().cycle()) {
        let found = drain(
            &mut Bitboard::new(&case.board()),
            |search| search.advance(moves),
            |search| rows(&search.placement()),
        );
        assert_eq!(found, case.solutions(), "{case:?}");
    }
}

#[test]
fn bitboard_uses_all_64_bits() {
    let mut boards = Boards::seeded(2);
    for size in [63, 64] {
        let whole = (1..).zip(formula::empty_board(size).into_iter().map(|row| row + 1));
        let keep = |&(column, row): &(u32, u32)| {
            column > 1 && column < size && row < size && boards.pick(0..=15) > 0
        };
        let case = Case::new(size, whole.filter(keep).collect());
        let found = drain(
            &mut Bitboard::new(&case.board()),
            |search| search.advance(100),
            |search| rows(&search.placement()),
        );
        assert!(!found.is_empty());
        assert_eq!(found, case.solutions());
    }
}

#[test]
fn vector_search_lists_in_order() {
    let mut searches = Backend::all().map(VectorSearch::new);
    for case in Boards::many(3, 1..=16, 400).into_iter().chain([Case::new(9, Vec::new())]) {
        let expected = case.solutions();
        for vector_search in &mut searches {
            vector_search.start(&case.board());
            assert_eq!(
                drain(vector_search, VectorSearch::advance, |vector_search| rows(&vector_search.placement())),
                expected,
                "{case:?}"
            );
        }
    }
}

#[test]
fn mirrored_lists_an_empty_board_in_order() {
    for (size, backend) in (1..=9).flat_map(|size| Backend::all().map(|backend| (size, backend))) {
        let case = Case::new(size, Vec::new());
        let found = drain(&mut Mirrored::new(&case.board(), backend), Mirrored::advance, |search| {
            rows(&search.placement())
        });
        assert_eq!(found, case.solutions());
    }
}

#[test]
fn index_gives_the_first_completion_and_the_count() {
    let mut boards = Boards::seeded(4);
    for size in 1..=13 {
        let indexes = Backend::all().map(|backend| Index::build(size as usize, backend));
        assert!(indexes.iter().all(|index| u128::from(index.count(&[])) == published(size, 1)));
        for _ in 0..40 {
            let case = Case { blocked: Default::default(), ..boards.small(size..=size) };
            let (board, expected) = (case.board(), case.solutions());
            for index in &indexes {
                assert_eq!(
                    index.first(board.givens()).as_ref().map(rows).as_ref(),
                    expected.first(),
                    "{case:?}"
                );
                assert_eq!(index.count(board.givens()), expected.len() as u64, "{case:?}");
            }
        }
    }
}

#[test]
fn fewest_finds_each_completion_once_however_it_is_split() {
    for trial in Trial::all(5) {
        for backend in Backend::all() {
            let (mut team, mut found) = (vec![Searcher::new(Arc::new(trial.table()), backend)], Vec::new());
            while let Some(mut searcher) = team.pop() {
                match searcher.advance(searcher.moves + 3) {
                    Step::Found => found.push(trial.filled(&trial.graph.rows_of(searcher.solution()))),
                    Step::Paused => team.extend(searcher.spare_depth().map(|depth| searcher.split(depth))),
                    Step::Exhausted => continue,
                }
                team.push(searcher);
            }
            found.sort();
            assert_eq!(found, trial.solutions, "{:?}", trial.case);
        }
    }
}

#[test]
fn fewest_solves_boards_whose_lines_span_several_vectors() {
    for (size, backend) in
        [16, 17, 31, 32, 48, 63].into_iter().flat_map(|size| Backend::all().map(|backend| (size, backend)))
    {
        let case = Case::new(size, Vec::new());
        let graph = Graph::new(&Remainder::new(&case.board()).unwrap(), &mut unlimited()).unwrap().unwrap();
        let table = Table::new(graph.empty, &graph.candidates, graph.line_count()).unwrap();
        let candidates = Fewest::new(table, backend).search(&mut unlimited()).unwrap().unwrap();
        assert!(case.is_solved_by(&rows(&complete(&case.board(), graph.rows_of(candidates).into_iter()))));
    }
}

#[test]
fn complete_engines_settle_every_board() {
    for trial in Trial::all(6) {
        trial.judge(backtrack(&trial.remainder, &mut unlimited()).unwrap());
        trial.judge(Matching::new(&trial.graph, 1).search(&mut unlimited()).unwrap());
        for backend in Backend::all() {
            trial.judge(schedule::decide(&trial.remainder, backend, &mut unlimited()).unwrap());
            let found = Fewest::new(trial.table(), backend).search(&mut unlimited()).unwrap();
            trial.judge(found.map_or(Verdict::Refuted(Proof::Search), |candidates| {
                Verdict::Solved(trial.graph.rows_of(candidates))
            }));
        }
    }
}

/// Boards too hard for the oracle, on which the team grows and the two searches must agree.
#[test]
fn fewest_and_matching_agree_on_sparse_boards() {
    let (mut boards, mut solvable) = (Boards::seeded(7), 0);
    for _ in 0..20 {
        let remainder = Remainder::new(&boards.sparse(30, 6.5).board()).unwrap();
        let graph = Graph::new(&remainder, &mut unlimited()).unwrap().unwrap();
        let table = Table::new(graph.empty, &graph.candidates, graph.line_count()).unwrap();
        let found = Fewest::new(table, Backend::detect()).search(&mut unlimited()).unwrap();
        assert_eq!(
            found.is_some(),
            matches!(Matching::new(&graph, 0).search(&mut unlimited()), Ok(Verdict::Solved(_)))
        );
        solvable +=
            usize::from(found.is_some_and(|candidates| remainder.accepts(&graph.rows_of(candidates))));
    }
    assert!((1..20).contains(&solvable), "{solvable}");
}

/// Runs an engine that may give up on every trial, and requires that it settle some.
fn settles_some(seed: u64, least: usize, engine: impl Fn(&Trial, &mut Budget) -> Option<Verdict>) {
    let trials = Trial::all(seed);
    let verdicts = trials.iter().filter_map(|trial| {
        engine(trial, &mut Budget::new(1_000_000, &Watch::default())).map(|verdict| trial.judge(verdict))
    });
    let settled = verdicts.count();
    assert!(settled >= least, "settled only {settled}");
}

#[test]
fn repair_is_right_when_it_answers() {
    settles_some(8, 25, |trial, budget| repair(&trial.remainder, 0, budget).ok().map(Verdict::Solved));
}

#[test]
fn closed_lines_are_proofs() {
    settles_some(9, 40, |trial, budget| closed_line(&trial.remainder, budget).unwrap().map(Verdict::Refuted));
}

#[test]
fn scaling_refutes_only_with_weights_that_check_out() {
    settles_some(10, 100, |trial, budget| {
        let weights = Scaling::new(&trial.graph).refute(&trial.graph, budget).ok()??;
        Some(Verdict::Refuted(Proof::Weights(weights)))
    });
}

#[test]
fn dives_are_right_when_they_answer() {
    settles_some(11, 10, |trial, budget| {
        let mut root = Scaling::new(&trial.graph);
        root.relax(8, budget).ok()?;
        // A short endgame leaves the first choices to the dive itself.
        let candidates = dive(
            &root,
            trial.graph.empty,
            trial.graph.empty.saturating_sub(2).max(1),
            0,
            Backend::detect(),
            budget,
        )
        .ok()??;
        Some(Verdict::Solved(trial.graph.rows_of(candidates)))
    });
}

fn guided(case: &Case, in_order: bool, backend: Backend) -> Vec<Vec<u32>> {
    let board = case.board();
    let mut search = Guided::new(Remainder::new(&board).unwrap(), in_order, backend);
    // So little that many branches are put off.
    search.patience = 1000;
    std::iter::from_fn(|| search.advance(&mut unlimited()).unwrap().then(|| rows(&search.placement(&board))))
        .collect()
}

#[test]
fn guided_lists_every_completion_once() {
    let mut boards = Boards::seeded(12);
    // With more than 16 empty columns, so that witnesses are needed.
    let deep: Vec<Trial> = (0..12).filter_map(|_| Trial::new(boards.sparse(19, 6.5))).collect();
    assert!(deep.iter().filter(|trial| trial.solutions.len() > 1).count() > 2);
    for trial in Trial::all(13).iter().chain(&deep) {
        for backend in Backend::all() {
            assert_eq!(guided(&trial.case, true, backend), trial.solutions, "{:?}", trial.case);
            let mut found = guided(&trial.case, false, backend);
            found.sort();
            assert_eq!(found, trial.solutions, "{:?}", trial.case);
        }
    }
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

#[test]
fn a_crew_stops_at_the_first_winner_on_any_number_of_threads() {
    for threads in [1, 2, 7] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let finished =
            pool.install(|| crew::run_until((1..=50).collect(), |task: &mut u32| task.is_multiple_of(17)));
        assert_eq!(finished, (1..=17).collect::<Vec<_>>());
    }
}
