//! Each engine alone against the oracle, so that none can hide behind another.

use super::bitboard::Bitboard;
use super::index::{self, Index};
use super::vector_search::VectorSearch;
use crate::runtime::{Budget, Watch};
use crate::simd::Backend;
use crate::solve::search::{Search, Step};
use crate::support::boards::Boards;
use crate::support::oracle::{Case, rows};
use crate::support::published;

fn advance(search: &mut impl Search) -> Step {
    search.advance(&mut Budget::unlimited(&Watch::default()))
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

#[test]
fn bitboard_lists_in_order_however_often_it_pauses() {
    for (case, moves) in Boards::many(1, 1..=16, 300).into_iter().zip([1, 7, 1000].into_iter().cycle()) {
        let found = drain(
            &mut Bitboard::new(&case.board()),
            |search| search.run(&mut { moves }),
            |search| rows(&search.placement()),
        );
        assert_eq!(found, case.solutions(), "{case:?}");
    }
}

#[test]
fn bitboard_uses_all_64_bits() {
    let mut boards = Boards::seeded(2);
    for size in [63, 64] {
        let whole = (1..).zip(crate::solve::large::formula::empty_board(size).into_iter().map(|row| row + 1));
        let keep = |&(column, row): &(u32, u32)| {
            column > 1 && column < size && row < size && boards.pick(0..=15) > 0
        };
        let case = Case::new(size, whole.filter(keep).collect());
        let found = drain(
            &mut Bitboard::new(&case.board()),
            |search| search.run(&mut { 100 }),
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
                drain(vector_search, advance, |vector_search| rows(&vector_search.placement())),
                expected,
                "{case:?}"
            );
        }
    }
}

#[test]
fn index_gives_the_first_completion_and_the_count() {
    let mut boards = Boards::seeded(4);
    for size in 1..=index::MAX_SIZE as u32 {
        let indexes = Backend::all().map(|backend| Index::build(size as usize, backend));
        assert!(indexes.iter().all(|index| u128::from(index.count(&[])) == published(size, 1)));
        let mut solvable = 0;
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
            solvable += usize::from(!expected.is_empty());
        }
        assert!(solvable > 0 || size < 8, "{size}");
    }
}
