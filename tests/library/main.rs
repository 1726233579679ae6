//! The public API, against the oracle and the published counts.

mod grading;
mod proving;
mod replies;
mod sampling;
#[path = "../support/mod.rs"]
mod support;
mod teaching;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use nqueens::format::{Content, Reader, Style, Writer};
use nqueens::{
    Answer, Board, BoardError, CountError, Diagonal, Explanation, Express, Fault, Placement, Proof, Solver,
    Square,
};
use support::boards::Boards;
use support::oracle::{Case, is_peaceful, rows};
use support::{on_threads, published};

fn solved(solver: &mut Solver, case: &Case) -> Option<Vec<u32>> {
    match solver.solve(&case.board()) {
        Answer::Solved(placement) => Some(rows(&placement)).inspect(|rows| assert!(case.is_solved_by(rows))),
        Answer::NoSolution => None,
        Answer::Unknown => panic!("no answer to {case:?}"),
    }
}

#[test]
fn small_boards_are_solved_listed_and_counted_as_by_the_oracle() {
    let mut solver = Solver::new().with_first(true);
    for case in Boards::many(1, 1..=8, 3000).into_iter().chain(Boards::many(2, 9..=24, 300)) {
        let (board, expected) = (case.board(), case.solutions());
        assert_eq!(solved(&mut solver, &case).as_ref(), expected.first(), "{case:?}");
        assert_eq!(case.is_solvable(), !expected.is_empty(), "the oracles differ on {case:?}");
        assert_eq!(
            solver.completions(&board).map(|found| rows(&found.unwrap())).collect::<Vec<_>>(),
            expected,
            "{case:?}"
        );
        assert_eq!(solver.count(&board), Ok(expected.len() as u128), "{case:?}");
        assert_eq!(solver.count_up_to(&board, 2), Ok(expected.len().min(2) as u128), "{case:?}");
    }
}

#[test]
fn sizes_around_a_word_boundary_work_with_any_number_of_givens() {
    let (mut boards, mut solver) = (Boards::seeded(3), Solver::new());
    for size in [63, 64, 65, 127, 128, 129] {
        for case in [
            Case::new(size, Vec::new()),
            Case::new(size, vec![(size, size)]),
            boards.scattered(size, size / 2),
        ] {
            let whole: Vec<(u32, u32)> = (1..).zip(solved(&mut solver, &case).unwrap()).collect();
            for empty in [0usize, 1, 6] {
                let nearly = Case::new(size, whole[empty / 2..whole.len() - empty.div_ceil(2)].to_vec());
                let listed: Vec<_> =
                    solver.completions(&nearly.board()).map(|found| rows(&found.unwrap())).collect();
                assert_eq!(listed, nearly.solutions());
                assert_eq!(solver.count(&nearly.board()), Ok(listed.len() as u128));
                assert!(solved(&mut solver, &nearly).is_some());
            }
        }
        assert_eq!(solved(&mut solver, &Case::new(size, vec![(1, size), (size, 1)])), None);
    }
}

#[test]
fn wide_boards_are_solved_with_few_or_many_empty_columns() {
    let (mut boards, mut solver) = (Boards::seeded(4), Solver::new());
    for empty in [0, 10, 100, 1000, 10_000, 100_001] {
        assert!(solved(&mut solver, &boards.planted(100_001, empty)).is_some());
    }
}

#[test]
fn wide_boards_list_distinct_completions() {
    let case = Boards::seeded(5).scattered(3000, 100);
    let found: std::collections::HashSet<_> =
        Solver::new().completions(&case.board()).take(5).map(|found| rows(&found.unwrap())).collect();
    assert_eq!(found.iter().filter(|rows| case.is_solved_by(rows)).count(), 5);
}

#[test]
fn first_is_lexicographic_past_size_16() {
    let expected = [1, 3, 5, 2, 4, 13, 15, 12, 18, 20, 17, 9, 16, 19, 8, 10, 7, 14, 6, 11];
    assert_eq!(solved(&mut Solver::new().with_first(true), &Case::new(20, Vec::new())).unwrap(), expected);
    // From OEIS A141843. Placing queens alone does not reach it.
    let expected = "1 3 5 2 4 9 11 13 15 6 8 19 7 22 24 26 28 36 38 40 37 44 47 45 48 39 41 43 46 42 10 16 20 25 12 31 27 14 \
                    17 23 21 34 18 30 33 35 32 29";
    let found = solved(&mut Solver::new().with_first(true), &Case::new(48, Vec::new())).unwrap();
    assert!(found.iter().map(u32::to_string).eq(expected.split_whitespace()));
}

fn hard_cases() -> Vec<Case> {
    let mut boards = Boards::seeded(6);
    let mut cases: Vec<Case> = [(32, 8, 0), (32, 12, 10), (47, 11, 18), (47, 13, 0), (64, 12, 26)]
        .map(|(size, block, offset)| boards.crowded(size, block, offset))
        .into();
    cases.extend([100, 500, 2000, 2000, 2000, 5000].map(|size| boards.threshold(size)));
    cases.extend([44; 6].map(|size| boards.sparse(size, 7.3)));
    cases
}

#[test]
fn hard_boards_get_the_same_answer_and_effort_on_any_number_of_threads() {
    let answers = [1, 2, 5].map(|threads| {
        let solve = |case: &Case| {
            let (answer, effort) = Solver::new().solve_with_effort(&case.board());
            assert!(
                matches!(&answer, Answer::Solved(found) if case.is_solved_by(&rows(found)))
                    || answer == Answer::NoSolution
            );
            (answer != Answer::NoSolution, answer, effort.engine, effort.nodes, effort.work)
        };
        on_threads(threads, || hard_cases().iter().map(solve).collect::<Vec<_>>())
    });
    assert!([false, true].iter().all(|&solvable| answers[0].iter().any(|answer| answer.0 == solvable)));
    assert!(answers[0] == answers[1] && answers[0] == answers[2]);
}

#[test]
fn every_long_job_stops_when_told() {
    let stopped = [
        Solver::new().with_timeout(Some(Duration::ZERO)),
        Solver::new().with_cancel_flag(Arc::new(true.into())),
    ];
    for mut solver in stopped {
        let wide = Board::with_queens(1_000_000, [(1, 1)]).unwrap();
        assert_eq!(solver.solve(&wide), Answer::Unknown);
        assert!(solver.explain(&wide).is_err());
        assert!(solver.completions(&Board::new(16).unwrap()).last().unwrap().is_err());
        assert!(matches!(solver.count(&Board::new(22).unwrap()), Err(CountError::Stopped(_))));
    }
}

/// Each of these would run for years.
#[test]
fn a_running_job_stops_when_cancelled() {
    let jobs: [fn(Solver) -> bool; 3] = [
        |solver| solver.with_first(true).solve(&Board::new(1000).unwrap()) == Answer::Unknown,
        |solver| solver.completions(&Board::new(40).unwrap()).any(|found| found.is_err()),
        |mut solver| matches!(solver.count(&Board::new(25).unwrap()), Err(CountError::Stopped(_))),
    ];
    for job in jobs {
        let flag = Arc::new(AtomicBool::new(false));
        let solver = Solver::new().with_cancel_flag(Arc::clone(&flag));
        let running = std::thread::spawn(move || on_threads(2, || job(solver)));
        std::thread::sleep(Duration::from_millis(100));
        assert!(!running.is_finished());
        flag.store(true, Ordering::Relaxed);
        assert!(running.join().unwrap());
    }
}

#[test]
fn counts_match_the_published_ones() {
    let mut solver = Solver::new();
    for size in 1..=16 {
        let board = Board::new(size).unwrap();
        assert_eq!(solver.count(&board), Ok(published(size, 1)));
        assert_eq!(solver.count_fundamental(&board, published(size, 1)), Ok(published(size, 2)));
    }
    let by_first_queen =
        (1..=15).map(|row| solver.count(&Board::with_queens(15, [(4, row)]).unwrap()).unwrap());
    assert_eq!(by_first_queen.sum::<u128>(), published(15, 1));
    assert_eq!(solver.count_up_to(&Board::new(16).unwrap(), 200_000), Ok(200_000));
    for size in [100, 200, 500, 1000, 100_000] {
        assert_eq!(solver.count_up_to(&Board::new(size).unwrap(), 3), Ok(3));
    }
}

#[test]
fn counts_past_a_limit_are_refused() {
    assert_eq!(Solver::new().count(&Board::new(33).unwrap()), Err(CountError::TooManyEmptyColumns));
    let within_256_mib = |size| Solver::new().with_memory_limit(256 << 20).plan(&Board::new(size).unwrap());
    assert!(within_256_mib(24).is_ok());
    assert!(matches!(within_256_mib(28), Err(CountError::OutOfMemory { .. })));
}

#[test]
fn explanations_agree_with_the_oracle() {
    let mut solver = Solver::new();
    for case in Boards::many(7, 1..=9, 400) {
        let (board, solutions) = (case.board(), case.solutions());
        match solver.explain(&board).unwrap() {
            Explanation::Solvable { example, unique, viable, viable_is_complete, .. } => {
                let used = solutions
                    .iter()
                    .flat_map(|rows| (1..).zip(rows.clone()))
                    .filter(|square| !case.queens.contains(square));
                let used: std::collections::BTreeSet<_> =
                    used.map(|(column, row)| Square::new(column, row)).collect();
                assert!(viable_is_complete && solutions.contains(&rows(&example)));
                assert_eq!(
                    (unique, viable),
                    (Some(solutions.len() == 1), used.into_iter().collect()),
                    "{case:?}"
                );
            }
            Explanation::Unsolvable { proof, core, core_is_minimal, .. } => {
                assert!(
                    solutions.is_empty() && (proof == Proof::Search || proof.holds_for(&board)),
                    "{case:?}"
                );
                let without = |skipped| {
                    let queens = core
                        .iter()
                        .filter(|&&queen| Some(queen) != skipped)
                        .map(|queen| (queen.column, queen.row));
                    Case { queens: queens.collect(), ..case.clone() }.solutions()
                };
                assert!(
                    core.iter().all(|queen| board.queens().contains(queen)) && without(None).is_empty(),
                    "{case:?}"
                );
                assert_eq!(
                    core_is_minimal,
                    core.iter().all(|&queen| !without(Some(queen)).is_empty()),
                    "{case:?}"
                );
            }
        }
    }
}

#[test]
fn the_checker_rejects_each_kind_of_false_proof() {
    let board = Boards::seeded(8).crowded(32, 13, 10).board();
    let Ok(Explanation::Unsolvable { proof: Proof::Weights(weights), .. }) = Solver::new().explain(&board)
    else {
        panic!("a crowded board should have weights");
    };
    assert!(Proof::Weights(weights.clone()).holds_for(&board));
    assert!(!Proof::Weights(weights.clone()).holds_for(&Board::new(32).unwrap()));
    let forgeries: [fn(&mut nqueens::Weights); 5] = [
        |weights| *weights.columns.entry(1).or_default() += 1 << 40,
        |weights| *weights.sums.entry(2).or_default() += 1 << 50,
        |weights| *weights.sums.entry(-5).or_default() -= 1,
        |weights| *weights.columns.entry(15).or_default() += 1,
        |weights| *weights.rows.entry(33).or_default() += 1,
    ];
    for forge in forgeries {
        let mut forged = weights.clone();
        forge(&mut forged);
        assert!(!Proof::Weights(forged).holds_for(&board));
    }
    let attack = Proof::Fault(Fault::Attack(Square::new(1, 1), Square::new(2, 2)));
    for false_proof in [
        attack,
        Proof::ClosedColumn(1),
        Proof::TooFewRows { columns: vec![1, 1], rows: vec![] },
        Proof::Search,
    ] {
        assert!(!false_proof.holds_for(&board));
    }
}

#[test]
fn a_grid_is_valid_exactly_when_the_oracle_says_so() {
    let mut boards = Boards::seeded(9);
    for _ in 0..500 {
        let size = boards.pick(1..=6);
        let grid: Vec<Vec<bool>> =
            (0..size).map(|_| (0..size).map(|_| boards.pick(0..=2 * size) == 0).collect()).collect();
        assert_eq!(Board::from_grid(&grid).unwrap().check().is_ok(), is_peaceful(&grid), "{grid:?}");
    }
    assert_eq!(Board::from_grid(&[vec![true, false], vec![false]]).unwrap_err(), BoardError::NotSquare);
    assert_eq!(Board::from_grid(&[[false, true], [false, false]]).unwrap().queens(), [Square::new(2, 2)]);
}

#[test]
fn verify_names_each_fault() {
    let mut board = Board::with_queens(4, [(1, 2)]).unwrap();
    let verify = |board: &Board, rows: &[u32]| board.verify(&Placement::from_rows(rows.to_vec()));
    assert_eq!(verify(&board, &[2, 4, 1, 3]), Ok(()));
    assert_eq!(verify(&board, &[2, 4, 1]), Err(Fault::WrongSize { size: 4, found: 3 }));
    assert_eq!(verify(&board, &[2, 4, 0, 3]), Err(Fault::OffBoard(Square::new(3, 0))));
    assert_eq!(verify(&board, &[3, 1, 4, 2]), Err(Fault::MissingGiven(Square::new(1, 2))));
    assert_eq!(verify(&board, &[2, 4, 3, 1]), Err(Fault::Attack(Square::new(2, 4), Square::new(3, 3))));
    board.block_diagonal(Diagonal::Difference(2)).unwrap();
    assert_eq!(verify(&board, &[2, 4, 1, 3]), Err(Fault::Blocked(Square::new(3, 1))));
}

#[test]
fn blocked_diagonals_are_their_squares() {
    let mut boards = Boards::seeded(10);
    for size in [9, 13, 17] {
        let mut case = boards.scattered(size, size / 2 - 2);
        let mut board = case.board();
        for (sum, difference) in [(size + 1, 1), (4, -3)] {
            board.block_diagonal(Diagonal::Sum(sum.into())).unwrap();
            board.block_diagonal(Diagonal::Difference(difference)).unwrap();
            let squares = (1..=size).flat_map(|column| (1..=size).map(move |row| (column, row)));
            case.blocked.extend(squares.filter(|&(column, row)| {
                column + row == sum || i64::from(column) - i64::from(row) == difference
            }));
        }
        assert_eq!(board.blocked().count(), case.blocked.len());
        assert_eq!(Solver::new().count(&board), Ok(case.solutions().len() as u128));
    }
}

#[test]
fn the_express_path_writes_what_the_ordinary_one_does() {
    let mut boards = Boards::seeded(11);
    let mut line = || {
        let size = boards.pick(1..=12);
        let numbers = (0..boards.pick(0..=5) * 2 + boards.pick(0..=20) / 20)
            .map(|_| format!(" {}", boards.pick(1..=10 * size + 1).div_ceil(10)));
        format!("{size}{}\n", numbers.collect::<String>())
    };
    let input: String = (0..30_000).map(|_| line()).collect();
    for (style, limit) in
        [(Style::Pairs, None), (Style::Rows, None), (Style::Pairs, Some(u128::MAX)), (Style::Pairs, Some(2))]
    {
        let (mut solver, writer) = (Solver::new(), Writer::new(style).with_no_solution("none"));
        let express = limit.map_or_else(
            || Express::solving(&solver, &writer),
            |limit| Express::counting(&solver, &writer, limit),
        );
        let [(slow, _), (fast, hurried)] = [false, true].map(|hurry| {
            let (mut reader, mut text, mut hurried) = (Reader::new(input.as_bytes()), Vec::new(), 0);
            while let Some(mut batch) = reader.next_batch().unwrap() {
                while batch.remaining() > 0 {
                    hurried += if hurry { express.answer(&mut batch, &mut text) } else { 0 };
                    match (batch.next_record().map(|record| (record.line, record.content)), limit) {
                        (Some((line, Content::Board(board))), None) => {
                            writer.answer(&mut text, line, board, &solver.solve(board))
                        }
                        (Some((line, Content::Board(board))), Some(limit)) => {
                            writer.count(&mut text, line, board, solver.count_up_to(board, limit).unwrap())
                        }
                        (other, _) => {
                            text.extend(other.map_or(String::new(), |(line, _)| line.to_string()).bytes())
                        }
                    }
                }
            }
            (text, hurried)
        });
        assert!(hurried > 10_000 && slow == fast);
    }
}
