use std::collections::{BTreeSet, HashSet};
use std::io::Cursor;
use std::time::Duration;

use nqueens::batch::Run;
use nqueens::exam::{Ending, Exam, Outcome};
use nqueens::format::{Reader, Style, Writer};
use nqueens::{Board, Explanation, GenerateError, Generator, Line, Recipe, Solver, Square};

use crate::support::boards::Boards;
use crate::support::oracle::Case;

fn case_of(board: &Board) -> Case {
    let pair = |square: Square| (square.column, square.row);
    Case {
        size: board.size(),
        queens: board.queens().into_iter().map(pair).collect(),
        blocked: board.blocked().map(pair).collect(),
    }
}

fn is_open(board: &Board, added: &[Square], square: Square) -> bool {
    !board.is_blocked(square)
        && board.queens().iter().chain(added).all(|&queen| queen != square && !queen.attacks(square))
}

fn generate(seed: u64, size: u32, givens: u32, change: impl FnOnce(&mut Recipe)) -> Generator {
    let mut recipe = Recipe::new(size..=size);
    recipe.givens = Some(givens..=givens);
    change(&mut recipe);
    Generator::new(&Solver::new(), recipe, seed).unwrap()
}

#[test]
fn the_secret_boards_cover_what_the_manual_says() {
    for seed in 0..100 {
        let mut boards: Vec<Vec<u32>> = Vec::new();
        let marked = Exam::from_seed(seed).mark(|input| {
            let lines = str::from_utf8(input).unwrap().lines();
            boards =
                lines.map(|line| line.split(' ').map(|number| number.parse().unwrap()).collect()).collect();
            Err::<Outcome, _>(())
        });
        let cases: Vec<Case> = boards
            .iter()
            .map(|line| Case::new(line[0], line[1..].chunks(2).map(|pair| (pair[0], pair[1])).collect()))
            .collect();
        let count = |test: &dyn Fn(&Case) -> bool| cases.iter().filter(|case| test(case)).count();
        assert!(marked.is_err() && cases.len() == 50 && count(&|case| !case.is_solvable()) >= 13);
        assert!(
            count(&|case| matches!(case.queens[..], [(1, _)])) >= 5
                && count(&|case| matches!(case.queens[..], [(2.., _)])) >= 5
        );
        assert!(
            count(&|case| case.size == 11) >= 5 && (1..=3).all(|size| count(&|case| case.size == size) > 0)
        );
        assert!(count(&|case| case.size > 3 && case.queens.len() == case.size as usize) == 2);
    }
}

#[test]
fn a_tier_without_boards_earns_nothing() {
    let exam = Exam::new(vec![Board::with_queens(11, [(2, 2), (3, 4)]).unwrap()]).unwrap();
    let mark = exam.mark(|_| Ok::<_, ()>(Outcome::new(Ending::TooSlow, Duration::ZERO, None))).unwrap();
    assert_eq!((mark.score, mark.steps.lines().count()), (0, 1));
}

/// With 4 givens on size 5, most starts get stuck. The chance of each board follows from the definition.
#[test]
fn givens_are_placed_at_random_and_begun_again_when_stuck() {
    let (empty, mut chances) = (Board::new(5).unwrap(), vec![(Vec::new(), 1.0)]);
    for _ in 0..4 {
        let step = |(queens, chance): (Vec<Square>, f64)| {
            let squares = (1..=5).flat_map(|column| (1..=5).map(move |row| Square::new(column, row)));
            let open: Vec<Square> = squares.filter(|&square| is_open(&empty, &queens, square)).collect();
            open.iter()
                .map(|&square| ([&queens[..], &[square]].concat(), chance / open.len() as f64))
                .collect::<Vec<_>>()
        };
        chances = chances.into_iter().flat_map(step).collect();
    }
    let solvable = chances.iter().filter(|(queens, _)| {
        Case::new(5, queens.iter().map(|queen| (queen.column, queen.row)).collect()).is_solvable()
    });
    let expected = solvable.map(|(_, chance)| chance).sum::<f64>()
        / chances.iter().map(|(_, chance)| chance).sum::<f64>();
    let mut generator = generate(1, 5, 4, |_| {});
    let found = generator
        .by_ref()
        .take(10_000)
        .filter(|board| case_of(board.as_ref().unwrap()).is_solvable())
        .count();
    assert!(
        (found as f64 / 10_000.0 - expected).abs() < 0.02 && generator.planted() == 0,
        "{found} {expected}"
    );

    let mut full = generate(1, 300, 300, |_| {});
    assert!(full.by_ref().take(6).all(|board| board.unwrap().queens().len() == 300) && full.planted() > 0);
}

#[test]
fn each_option_of_a_recipe_is_met() {
    let cases =
        |generator: Generator| generator.take(40).map(|board| case_of(&board.unwrap())).collect::<Vec<_>>();
    for blocked in [10, 50] {
        let blocking = |recipe: &mut Recipe| (recipe.blocked, recipe.solvable) = (blocked..=blocked, true);
        assert!(
            cases(generate(2, 8, 2, blocking))
                .iter()
                .all(|case| case.blocked.len() == blocked as usize && case.is_solvable())
        );
    }
    let unique = |recipe: &mut Recipe| (recipe.diagonals, recipe.unique) = (6..=6, true);
    assert!(
        cases(generate(3, 9, 2, unique))
            .iter()
            .all(|case| case.blocked.len() >= 6 && case.solutions().len() == 1)
    );
    assert!(
        cases(generate(4, 9, 3, |recipe| recipe.unsolvable = true))
            .iter()
            .all(|case| !case.is_solvable() && case.board().check().is_ok())
    );
    assert!(
        cases(generate(5, 3, 0, |recipe| recipe.diagonals = 10..=10))
            .iter()
            .all(|case| case.blocked.len() == 9)
    );
    assert_eq!(
        generate(6, 3, 1, |recipe| recipe.blocked = 9..=9).next().unwrap().unwrap_err(),
        GenerateError::NotFound
    );

    // A lone queen has six squares on size 5, up to symmetry.
    let mut distinct = generate(7, 5, 1, |recipe| recipe.distinct = true);
    let least = |board: Result<Board, _>| {
        (0..8).map(|symmetry| case_of(board.as_ref().unwrap()).image(symmetry).queens).min()
    };
    assert_eq!(distinct.by_ref().take(6).map(least).collect::<HashSet<_>>().len(), 6);
    assert_eq!(distinct.next().unwrap().unwrap_err(), GenerateError::TooFew(6));
}

/// The queens that the search of the manual places, and whether it finds a completion.
fn plain_search(board: &Board, added: &mut Vec<Square>, placed: &mut Vec<Square>) -> bool {
    let Some(column) = (1..=board.size())
        .find(|&column| board.queens().iter().chain(&*added).all(|queen| queen.column != column))
    else {
        return true;
    };
    (1..=board.size()).map(|row| Square::new(column, row)).any(|square| {
        is_open(board, added, square) && {
            placed.push(square);
            added.push(square);
            let is_found = plain_search(board, added, placed);
            added.pop();
            is_found
        }
    })
}

#[test]
fn difficulty_and_the_trace_follow_the_plain_search() {
    for board in Boards::many(8, 1..=16, 200).iter().map(Case::board).filter(|board| board.check().is_ok()) {
        let mut expected = Vec::new();
        let is_solvable = plain_search(&board, &mut Vec::new(), &mut expected);
        assert_eq!(board.difficulty(), Some(expected.len() as u64));

        let (writer, mut input, mut text) = (Writer::new(Style::Json), Vec::new(), Vec::new());
        writer.board(&mut input, &board);
        Run::new(Reader::new(Cursor::new(input)), &mut text).with_writer(writer).trace(u64::MAX).unwrap();
        let mut steps: Vec<serde_json::Value> = text
            .split_inclusive(|&byte| byte == b'\n')
            .map(|line| serde_json::from_slice(line).unwrap())
            .collect();
        assert_eq!(steps.pop().unwrap()["status"], if is_solvable { "solved" } else { "unsolvable" });
        let (mut standing, mut placed) = (Vec::new(), Vec::new());
        for step in &steps {
            let square =
                Square::new(step["column"].as_u64().unwrap() as u32, step["row"].as_u64().unwrap() as u32);
            if step["action"] == "lift" {
                assert_eq!(standing.pop(), Some(square));
            } else {
                standing.push(square);
                placed.extend((!board.queens().contains(&square)).then_some(square));
            }
        }
        // The core does not start on a board with a closed column.
        assert!(placed == expected || steps.is_empty());
        assert_eq!(standing.len() as u32, if is_solvable { board.size() } else { 0 });
    }
    assert_eq!(Board::new(65).unwrap().difficulty(), None);
}

#[test]
fn every_case_of_an_argument_is_right_and_none_is_missing() {
    let (mut solver, mut argued) = (Solver::new(), 0);
    for board in Boards::many(9, 2..=24, 300).iter().map(Case::board).filter(|board| board.check().is_ok()) {
        let Ok(Explanation::Unsolvable { cases, .. }) = solver.explain(&board) else { continue };
        let mut owed = BTreeSet::from([Vec::new()]);
        for case in &cases {
            let holds =
                |square: &Square| [Line::Column(square.column), Line::Row(square.row)].contains(&case.line);
            let squares = (1..=board.size())
                .flat_map(|column| (1..=board.size()).map(move |row| Square::new(column, row)));
            assert!(owed.remove(&case.assume) && !board.queens().iter().chain(&case.assume).any(holds));
            assert!(
                squares
                    .filter(|square| holds(square) && is_open(&board, &case.assume, *square))
                    .eq(case.open.iter().copied())
            );
            owed.extend(case.open.iter().map(|&square| [&case.assume[..], &[square]].concat()));
        }
        assert!(cases.is_empty() || owed.is_empty() && cases.len() <= 48);
        argued += usize::from(cases.len() > 2);
    }
    assert!(argued > 20, "{argued}");
}
