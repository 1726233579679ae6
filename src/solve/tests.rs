//! Listing against the oracle, and the checks on what the engines claim.

use super::complete;
use super::large::Position;
use super::list::Guided;
use crate::board::Board;
use crate::proof::Proof;
use crate::runtime::{Budget, Watch};
use crate::simd::Backend;
use crate::support::boards::Boards;
use crate::support::oracle::{Case, rows};

fn guided(case: &Case, in_order: bool, backend: Backend) -> Option<Vec<Vec<u32>>> {
    let board = case.board();
    let position = Position::new(&board, backend).ok().filter(|position| position.remainder().empty > 0)?;
    let (mut search, mut budget) =
        (Guided::new(position, in_order, backend), Budget::unlimited(&Watch::default()));
    // So little that many branches are put off.
    search.patience = 1000;
    Some(
        std::iter::from_fn(|| search.find(&mut budget).unwrap().then(|| rows(&search.placement(&board))))
            .collect(),
    )
}

#[test]
fn guided_lists_every_completion_once() {
    let mut boards = Boards::seeded(12);
    // With more than 16 empty columns, so that witnesses are needed.
    let deep: Vec<Case> = (0..12).map(|_| boards.sparse(19, 6.5)).collect();
    let mut deep_with_several = 0;
    for case in Boards::many(13, 1..=20, 400).iter().chain(&deep) {
        let expected = case.solutions();
        deep_with_several += usize::from(case.queens.is_empty() && case.size == 19 && expected.len() > 1);
        for backend in Backend::all() {
            if let Some((in_order, mut found)) = guided(case, true, backend).zip(guided(case, false, backend))
            {
                found.sort();
                assert!(in_order == expected && found == expected, "{case:?}");
            }
        }
    }
    assert!(deep_with_several > 2);
}

#[test]
#[should_panic = "an engine's placement is wrong: the queens at (1, 1) and (2, 2) attack each other"]
fn a_wrong_placement_is_no_answer() {
    complete(&Board::new(20).unwrap(), 0..20);
}

#[test]
#[should_panic = "the weights from `forger` do not refute the board"]
fn wrong_weights_are_no_proof() {
    Position::new(&Board::new(20).unwrap(), Backend::best()).unwrap().confirm(&Proof::ClosedRow(3), "forger");
}
