//! The plain functions and their limits. These tests use no file, thread or system clock, so `.ci/run` runs them on
//! WebAssembly too.

mod support;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use nqueens::batch::{Run, Selection};
use nqueens::format::Reader;
use nqueens::{
    Answer, Board, Cause, CountError, Explanation, Generator, Move, Picture, Recipe, Solver, Stopped, Verdict,
};
use support::boards::Boards;
use support::oracle::rows;
use support::published;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

fn board(size: u32, queens: &[(u32, u32)]) -> Board {
    Board::with_queens(size, queens.iter().copied()).unwrap()
}

/// What stops each long job, none of which could end within hours.
fn causes(solver: &Solver) -> [Option<Cause>; 4] {
    let (mut first, hard) = (solver.clone().with_first(true), board(250, &[]));
    assert_eq!(first.solve(&hard), Answer::Unknown);
    let of_count = |count| if let Err(CountError::Stopped(stopped)) = count { Some(stopped) } else { None };
    let stops = [
        first.last_stop(),
        of_count(solver.clone().count(&board(22, &[]))),
        of_count(solver.clone().count_up_to(&board(22, &[]), 1 << 60)),
        solver.completions(&board(30, &[])).find_map(Result::err),
    ];
    stops.map(|stopped| stopped.map(Stopped::cause))
}

#[test]
fn each_function_agrees_with_the_oracle() {
    let mut solver = Solver::new().with_first(true);
    for case in Boards::many(41, 1..=20, 120) {
        let (board, expected) = (case.board(), case.solutions());
        let found = solver.solve(&board);
        let placement = if let Answer::Solved(placement) = &found { Some(placement) } else { None };
        assert_eq!(placement.map(rows).as_ref(), expected.first(), "{case:?}");
        assert_eq!(solver.count(&board), Ok(expected.len() as u128), "{case:?}");
        let explanation = solver.explain(&board).unwrap();
        assert_eq!(matches!(explanation, Explanation::Unsolvable { .. }), expected.is_empty(), "{case:?}");
        assert_eq!(solver.score(&board, "No Solution").verdict == Verdict::Right, expected.is_empty());
        let words = Picture::Text.of_explanation(&board, &explanation);
        assert_eq!(
            words.starts_with(&format!("Size {} has no solution.", board.size())),
            expected.is_empty()
        );
        let picture = Picture::Svg.of_board(&board, placement).unwrap();
        assert_eq!(picture.contains(", solved</text>"), !expected.is_empty(), "{case:?}");
    }
    assert_eq!(solver.count(&board(14, &[])), Ok(published(14, 1)));
}

#[test]
fn a_wide_board_is_solved_and_drawn() {
    let wide = board(20_000, &[(7, 9)]);
    let Answer::Solved(placement) = Solver::new().solve(&wide) else { panic!("it has a solution") };
    assert_eq!(wide.verify(&placement), Ok(()));
    assert_eq!(Picture::Text.of_board(&wide, None), None);
    assert!(Picture::Svg.of_board(&wide, Some(&placement)).unwrap().contains("Size 20000, solved"));
}

#[test]
fn a_puzzle_s_trace_ends_on_its_one_solution() {
    let (mut solver, mut recipe) = (Solver::new(), Recipe::new(6..=10));
    recipe.unique = true;
    for puzzle in Generator::new(&solver, recipe, 3).unwrap().take(10).map(Result::unwrap) {
        let mut standing = Vec::new();
        for step in puzzle.trace().unwrap() {
            match step {
                Move::Place(queen) => standing.push(queen),
                Move::Lift(queen) => assert_eq!(standing.pop(), Some(queen)),
            }
        }
        assert_eq!(solver.count(&puzzle), Ok(1));
        assert!(matches!(solver.solve(&puzzle), Answer::Solved(found) if found.queens().eq(standing)));
    }
    assert!(board(17, &[]).trace().is_none());
}

#[test]
fn a_timeout_follows_the_caller_s_clock() {
    static HOURS: AtomicU64 = AtomicU64::new(0);
    let hurried = || Duration::from_secs(3600 * HOURS.fetch_add(1, Ordering::Relaxed));
    let solver = Solver::new().with_clock(hurried).with_timeout(Some(Duration::from_secs(3600 * 20)));
    assert_eq!(causes(&solver), [Some(Cause::Time); 4]);
    assert_eq!(solver.clone().with_timeout(None).solve_with_effort(&board(4, &[])).1.time.as_secs(), 3600);

    let mut frozen = Solver::new().with_clock(|| Duration::ZERO).with_timeout(Some(Duration::from_nanos(1)));
    assert_eq!(frozen.count(&board(13, &[])), Ok(published(13, 1)));
}

#[test]
fn a_timeout_is_a_work_budget_where_there_is_no_clock() {
    let cause = if cfg!(target_arch = "wasm32") { Cause::Work } else { Cause::Time };
    assert_eq!(causes(&Solver::new().with_timeout(Some(Duration::from_millis(5)))), [Some(cause); 4]);
}

#[test]
fn each_stop_has_its_cause() {
    assert_eq!(causes(&Solver::new().with_work_budget(Some(5_000_000))), [Some(Cause::Work); 4]);
    assert_eq!(causes(&Solver::new().with_cancel_flag(Arc::new(true.into()))), [Some(Cause::Cancelled); 4]);

    let (mut cramped, wide) = (Solver::new().with_memory_limit(30 << 20), board(3_000_000, &[(1, 1)]));
    assert_eq!(cramped.solve(&wide), Answer::Unknown);
    let stops =
        [cramped.last_stop(), cramped.explain(&wide).err(), cramped.completions(&wide).find_map(Result::err)];
    assert_eq!(stops.map(|stopped| stopped.map(Stopped::cause)), [Some(Cause::Memory); 3]);
}

#[test]
fn a_small_work_budget_stops_a_large_count_before_it_fills_its_lists() {
    let Err(CountError::Stopped(stopped)) = Solver::new().with_work_budget(Some(1000)).plan(&board(28, &[]))
    else {
        panic!("it was not stopped");
    };
    assert_eq!(stopped.cause(), Cause::Work);
}

#[test]
fn the_explanation_of_another_board_is_drawn_without_a_panic() {
    let boards = [
        board(1, &[]),
        board(2, &[]),
        board(4, &[(1, 2)]),
        board(8, &[(4, 4), (6, 3)]),
        board(9, &[(9, 9), (8, 8)]),
    ];
    for explanation in boards.each_ref().map(|board| Solver::new().explain(board).unwrap()) {
        for board in &boards {
            assert!(Picture::Svg.of_explanation(board, &explanation).ends_with("</svg>\n"));
            assert!(Picture::Text.of_explanation(board, &explanation).starts_with("Size "));
        }
    }
}

#[test]
fn a_trace_names_the_work_budget_that_stopped_it() {
    let (mut text, solver) = (Vec::new(), Solver::new().with_work_budget(Some(0)));
    let run = Run::new(Reader::new(&b"14"[..]), &mut text);
    run.with_solver(solver).trace(u64::MAX).unwrap();
    assert!(text.ends_with(b"Cut short by the work budget, after 1 step.\n"));
}

#[test]
fn a_work_budget_stops_the_same_boards_whatever_came_before() {
    for board in [board(9, &[(1, 1)]), board(15, &[(3, 3)]), board(300, &[(1, 1)])] {
        let mut solver = Solver::new();
        let (answer, effort) = solver.solve_with_effort(&board);
        (0..300).for_each(|_| assert_eq!(solver.solve(&board), answer));
        assert_eq!(solver.clone().with_work_budget(Some(effort.work + 1)).solve(&board), answer);
        assert_eq!(solver.with_work_budget(Some(0)).solve(&board), Answer::Unknown);
    }
}

#[test]
fn a_run_needs_no_thread_and_no_clock() {
    let (input, mut text) = ("4 1 2\n13\n".repeat(20), Vec::new());
    let solver = Solver::new().with_timeout(Some(Duration::from_secs(600)));
    let run = Run::new(Reader::new(std::io::Cursor::new(input)), &mut text).with_solver(solver);
    assert_eq!(run.count(Selection::default()).unwrap().valid, 40);
    assert_eq!(text, format!("1\n{}\n", published(13, 1)).repeat(20).as_bytes());
}
