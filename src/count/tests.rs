use super::search::{self, Prefixes};
use super::symmetric::fixed_by_turns;
use crate::model::Remainder;
use crate::runtime::{Budget, Watch};
use crate::simd::Backend;
use crate::solve::small::vector_search::VectorSearch;
use crate::support::boards::Boards;
use crate::support::published;

#[test]
fn turned_solutions_match_the_published_counts() {
    for size in 2..=18 {
        let (half, quarter) =
            fixed_by_turns(size as usize, &mut Budget::unlimited(&Watch::default())).unwrap();
        assert_eq!((half.into(), quarter.into()), (published(size, 3), published(size, 4)), "{size}");
    }
}

/// The search for symmetric solutions must share the deadline of the count before it.
#[test]
fn symmetry_classes_keep_to_a_timeout_that_has_begun() {
    let mut watch = Watch::default();
    watch.start(Some(std::time::Duration::ZERO));
    let board = crate::Board::new(32).unwrap();
    assert!(matches!(super::symmetric::classes(&board, 0, &watch), Err(crate::CountError::Stopped(_))));
}

#[test]
fn search_counts_the_same_whole_and_by_prefixes() {
    let mut boards = Boards::seeded(1);
    let deep: Vec<_> = (0..8).map(|_| boards.sparse(19, 6.5)).collect();
    let mut budget = Budget::unlimited(&Watch::default());
    for case in Boards::many(2, 1..=20, 150).into_iter().chain(deep) {
        let Ok(remainder) = Remainder::new(&case.board()) else {
            continue;
        };
        let (expected, prefixes) = (case.solutions().len() as u128, Prefixes::new(&remainder));
        for backend in Backend::all() {
            let mut vector_search = VectorSearch::new(backend);
            let mut count = |remainder: &Remainder| {
                search::count(remainder, &mut vector_search, backend, &mut budget).unwrap()
            };
            assert_eq!(count(&remainder), expected, "{case:?}");
            let by_prefixes: u128 =
                (0..prefixes.units()).map(|unit| count(&prefixes.remainder(unit).unwrap())).sum();
            assert_eq!(by_prefixes, expected, "{case:?}");
        }
    }
}

#[test]
fn a_limit_gives_the_same_count_by_listing_or_in_full() {
    let (mut boards, solver) = (Boards::seeded(3), crate::Solver::new());
    let mut cases = Boards::many(4, 17..=20, 30);
    cases.extend((0..4).flat_map(|_| [boards.planted(17, 11), boards.planted(101, 14)]));
    for case in cases {
        let all = case.solutions().len() as u128;
        for limit in [1, 2, all / 2 + 1, all + 1, 1 << 80] {
            assert_eq!(
                solver.count_or_list(&case.board(), limit, &Watch::default()),
                Ok(all.min(limit)),
                "{case:?}"
            );
        }
    }
}
