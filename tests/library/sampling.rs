//! Draws, counts by square and estimates, against the oracle and against exact counts.

use std::collections::BTreeMap;
use std::time::Duration;

use nqueens::{Board, Cause, CountError, Estimate, Generator, Placement, Precision, Recipe, Solver};

use crate::support::boards::Boards;
use crate::support::oracle::{Case, rows};
use crate::support::{on_threads, published};

fn by_square(size: u32, solutions: impl IntoIterator<Item = Vec<u32>>) -> Vec<Vec<u128>> {
    let mut squares = vec![vec![0; size as usize]; size as usize];
    for rows in solutions {
        squares.iter_mut().zip(rows).for_each(|(column, row)| column[row as usize - 1] += 1);
    }
    squares
}

fn listed(board: &Board) -> Vec<Vec<u32>> {
    Solver::new().completions(board).map(|found| rows(&found.unwrap())).collect()
}

fn drawn(board: &Board, samples: u64, is_exact: bool) -> Vec<Vec<u32>> {
    let draws = Solver::new().sample(board, samples, 1).unwrap();
    assert_eq!(draws.is_exact(), is_exact, "{board:?}");
    draws.map(|draw| rows(&draw.unwrap())).collect()
}

/// Pearson's statistic for pairs of what was seen and what was expected, in standard deviations above its mean.
fn deviation(cells: impl Iterator<Item = (f64, f64)>) -> f64 {
    let terms: Vec<f64> = cells
        .filter(|cell| cell.1 > 0.0)
        .map(|(seen, expected)| (seen - expected).powi(2) / expected)
        .collect();
    (terms.iter().sum::<f64>() - terms.len() as f64) / (2.0 * terms.len() as f64).sqrt()
}

fn precision(error: f64, squares: bool) -> Precision {
    let mut precision = Precision::default();
    (precision.error, precision.no_exact, precision.squares) = (Some(error), true, squares);
    precision
}

/// Boards for the join, with and without symmetry, and for both searches.
fn larger_boards() -> Vec<Board> {
    let mut boards = Boards::seeded(2);
    let blocked = boards.block(Case::new(13, Vec::new()), 0.1);
    [
        Case::new(12, Vec::new()),
        Case::new(13, Vec::new()),
        blocked,
        boards.planted(17, 14),
        boards.planted(31, 14),
        boards.planted_sparse(23, 4.5),
    ]
    .map(|case| case.board())
    .into()
}

#[test]
fn counts_by_square_match_the_oracle_and_a_listing() {
    for case in Boards::many(1, 1..=10, 200).into_iter().chain([Boards::seeded(1).planted(7, 0)]) {
        assert_eq!(
            Solver::new().count_by_square(&case.board()),
            Ok(by_square(case.size, case.solutions())),
            "{case:?}"
        );
    }
    for board in larger_boards() {
        assert_eq!(
            Solver::new().count_by_square(&board),
            Ok(by_square(board.size(), listed(&board))),
            "{board:?}"
        );
    }
    let squares = Solver::new().count_by_square(&Board::new(16).unwrap()).unwrap();
    assert!(squares.iter().all(|column| column.iter().sum::<u128>() == published(16, 1)));
    assert_eq!(Ok(squares[2][6]), Solver::new().count(&Board::with_queens(16, [(3, 7)]).unwrap()));
}

#[test]
fn exact_draws_are_even() {
    let small = Boards::many(3, 1..=9, 40).into_iter().map(|case| (case.board(), case.solutions()));
    for (board, solutions) in
        small.chain(larger_boards().into_iter().map(|board| (board.clone(), listed(&board))))
    {
        let mut seen: BTreeMap<Vec<u32>, f64> = solutions.into_iter().map(|rows| (rows, 0.0)).collect();
        let samples = 4 * seen.len() as u64 + 100;
        let draws = drawn(&board, samples, true);
        assert_eq!(draws.len() as u64, if seen.is_empty() { 0 } else { samples });
        draws.iter().for_each(|rows| *seen.get_mut(rows).unwrap() += 1.0);
        let expected = samples as f64 / seen.len() as f64;
        assert!(seen.is_empty() || deviation(seen.values().map(|&seen| (seen, expected))) < 4.5, "{board:?}");
    }
}

#[test]
fn a_wide_board_with_few_completions_is_drawn_and_counted_exactly() {
    let board = Boards::seeded(4).planted_sparse(41, 2.0).board();
    let all = listed(&board);
    assert!(drawn(&board, 20, true).iter().all(|rows| all.contains(rows)));
    assert_eq!(
        Solver::new().estimate(&board, Precision::default(), 1).unwrap().exact,
        Some(all.len() as u128)
    );
}

/// The shares are turned a quarter, since the board is symmetric and a fault of the sampler need not be.
#[test]
fn approximate_draws_use_each_square_as_often_as_its_share_says() {
    let (board, samples) = (Board::new(21).unwrap(), 2000);
    let shares = Solver::new().estimate(&board, precision(0.02, true), 2).unwrap().squares;
    let seen = by_square(21, drawn(&board, samples, false));
    let cells = (0..21).flat_map(|column| (0..21).map(move |row| (column, row)));
    assert!(
        deviation(
            cells.map(|(column, row)| (seen[column][row] as f64, samples as f64 * shares[row][20 - column]))
        ) < 4.5
    );
}

#[test]
fn estimated_shares_are_as_far_from_the_exact_ones_as_they_claim() {
    let board = Board::with_queens(17, [(3, 5)]).unwrap();
    let (counts, found) = (
        Solver::new().count_by_square(&board).unwrap(),
        Solver::new().estimate(&board, precision(0.05, true), 1).unwrap(),
    );
    let exact = || counts.iter().flatten().map(|&count| count as f64 / counts[2][4] as f64);
    let off: f64 = exact().zip(found.squares.concat()).map(|(exact, found)| (exact - found).powi(2)).sum();
    let ratio =
        (off / (exact().map(|share| share * share).sum::<f64>() - 1.0)).sqrt() / found.squares_error.unwrap();
    assert!((0.75..1.25).contains(&ratio), "{ratio}");
}

#[test]
fn error_bars_cover_the_exact_count_as_often_as_they_claim() {
    let families: [fn(&mut Boards) -> Case; 7] = [
        |boards| boards.scattered(22, 7),
        |boards| boards.planted(61, 17),
        |boards| boards.block(Case::new(15, Vec::new()), 0.3),
        |boards| boards.crowded(20, 5, 7),
        // These have few completions or none. In the first, nearly all the open squares are of one colour.
        |boards| {
            let mut case = Boards::blocking(17, |column, row| (column + row) % 2 == 1);
            let solution = boards.solution(17);
            let mut squares = Vec::from_iter(case.blocked);
            squares.sort_unstable();
            case.blocked = squares
                .into_iter()
                .filter(|square| !solution.contains(square) && boards.pick(0..=4) > 0)
                .collect();
            case
        },
        |boards| boards.sparse(22, 5.5),
        |boards| boards.scattered(40, 25),
    ];
    let (mut boards, mut solver, mut scores) = (Boards::seeded(5), Solver::new(), Vec::new());
    for seed in 0..240 {
        let board = families[seed as usize % families.len()](&mut boards).board();
        let (count, found) =
            (solver.count(&board).unwrap(), solver.estimate(&board, precision(0.08, false), seed).unwrap());
        assert_eq!(count == 0, found.log10 == f64::NEG_INFINITY, "{board:?}");
        let error = found.error.unwrap();
        assert!(error <= 0.08);
        scores.extend((error > 0.0).then(|| (10f64.powf(found.log10) / count as f64 - 1.0) / error));
    }
    let share =
        |limit: f64| scores.iter().filter(|score| score.abs() < limit).count() as f64 / scores.len() as f64;
    let mean = scores.iter().sum::<f64>() / scores.len() as f64;
    assert!(scores.len() > 150 && mean.abs() < 0.3, "{} boards, {mean} errors off on average", scores.len());
    assert!((0.58..0.78).contains(&share(1.0)) && share(2.0) > 0.9 && share(4.5) == 1.0, "{scores:?}");
}

#[test]
fn the_published_totals_are_found() {
    for (size, log10) in [(24, 14.357_008), (27, 17.370_898)] {
        let Estimate { log10: found, error, exact, .. } =
            Solver::new().estimate(&Board::new(size).unwrap(), Precision::default(), 1).unwrap();
        assert!(exact.is_none() && error <= Some(0.01) && (found - log10).abs() < 0.015, "{found}");
    }
}

#[test]
fn a_seed_gives_the_same_results_on_any_number_of_threads() {
    let results = [1, 3].map(|threads| {
        on_threads(threads, || {
            let (wide, small) = (Board::with_queens(90, [(1, 1)]).unwrap(), Board::new(14).unwrap());
            let estimate = Solver::new().estimate(&wide, precision(0.05, false), 7).unwrap();
            (estimate, drawn(&wide, 30, false), drawn(&small, 300, true))
        })
    });
    assert!(results[0] == results[1]);
}

#[test]
fn a_stopped_estimate_gives_what_it_has_and_no_false_error() {
    let board = Board::new(40).unwrap();
    let within =
        |work| Solver::new().with_work_budget(Some(work)).estimate(&board, precision(1e-4, false), 1);
    assert!(matches!(within(1000), Err(CountError::Stopped(_))));
    let (short, long) = (within(3_000_000).unwrap(), within(100_000_000).unwrap());
    assert!(
        short.error.is_none() && short.to_string().ends_with("e31 (too uneven to give an error)"),
        "{short}"
    );
    assert!(long.error > Some(1e-4) && long.stopped.map(|stopped| stopped.cause()) == Some(Cause::Work));
    let hurried = Solver::new().with_timeout(Some(Duration::ZERO));
    assert!(matches!(hurried.count_by_square(&Board::new(22).unwrap()), Err(CountError::Stopped(_))));
    assert!(matches!(hurried.sample(&board, 1, 1), Err(CountError::Stopped(_))));
}

#[test]
fn boards_past_a_limit_are_refused() {
    let (solver, wide) = (Solver::new(), Board::new(10_001).unwrap());
    let refusals = [
        solver.estimate(&wide, Precision::default(), 1).err(),
        solver.sample(&wide, 1, 1).err(),
        solver.sample_exactly(&wide, 1, 1).err(),
        solver.count_by_square(&Board::new(33).unwrap()).err(),
        solver.estimate(&Board::new(1001).unwrap(), precision(0.1, true), 1).err(),
    ];
    assert!(refusals.iter().all(|refusal| matches!(refusal, Some(CountError::TooLarge(_)))), "{refusals:?}");
}

#[test]
fn puzzles_start_from_even_draws_and_keep_to_a_difficulty() {
    let mut recipe = Recipe::new(8..=8);
    (recipe.solvable, recipe.even, recipe.givens) = (true, true, Some(8..=8));
    let mut seen = BTreeMap::<Vec<u32>, f64>::new();
    for board in Generator::new(&Solver::new(), recipe, 1).unwrap().take(2760) {
        *seen
            .entry(rows(&Placement::from_rows(board.unwrap().queens().iter().map(|queen| queen.row))))
            .or_default() += 1.0;
    }
    assert!(seen.len() == 92 && deviation(seen.values().map(|&seen| (seen, 30.0))) < 4.0);
    let mut recipe = Recipe::new(8..=10);
    (recipe.unique, recipe.difficulty) = (true, Some(30..=40));
    let mut boards = Generator::new(&Solver::new(), recipe, 1).unwrap().take(20);
    assert!(boards.all(|board| (30..=40).contains(&board.unwrap().difficulty().unwrap())));
}
