//! Certificates, models, and what is proved of a first completion.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use nqueens::format::{Notation, Reader, Style, Writer};
use nqueens::{Answer, Board, Placement, Solver, Square};

use crate::hard_cases;
use crate::support::boards::Boards;
use crate::support::oracle::Case;
use crate::support::{on_threads, veripb_accepts};

/// The model and the proof, and the answer.
fn proved(first: bool, case: &Case) -> (Vec<u8>, Vec<u8>, Answer) {
    let (mut model, mut proof) = (Vec::new(), Vec::new());
    let answer = Solver::new().with_first(first).prove(&case.board(), &mut model, &mut proof).unwrap();
    (model, proof, answer)
}

/// The placements that satisfy a model, by trying every one that has a variable in each column.
fn solutions_of_model(size: u32, model: &[u8]) -> Vec<Vec<u32>> {
    let constraints: Vec<Vec<&str>> =
        str::from_utf8(model).unwrap().lines().skip(1).map(|line| line.split(' ').collect()).collect();
    let holds = |rows: &[u32], words: &[&str]| {
        let is_true = |literal: &str| {
            let (column, row) = literal.trim_start_matches(['~', 'q']).split_once('_').unwrap();
            (rows[column.parse::<usize>().unwrap() - 1] == row.parse::<u32>().unwrap())
                != literal.starts_with('~')
        };
        let (terms, relation) = words.split_at(words.len() - 3);
        let count = terms.chunks(2).filter(|term| term[0] == "1" && is_true(term[1])).count();
        if relation[0] == ">=" { count >= 1 } else { count <= 1 }
    };
    let all = (0..size.pow(size))
        .map(|number| (0..size).rev().map(|place| number / size.pow(place) % size + 1).collect::<Vec<_>>());
    all.filter(|rows| constraints.iter().all(|words| holds(rows, words))).collect()
}

#[test]
fn a_model_has_exactly_the_board_s_completions() {
    let cases = Boards::many(12, 1..=5, 150).into_iter().chain([Case::new(5, Vec::new())]);
    for case in cases {
        let (mut text, mut model) = (Vec::new(), Vec::new());
        Writer::new(Style::Json).board(&mut text, &case.board());
        nqueens::batch::Run::new(Reader::new(std::io::Cursor::new(text)), &mut model)
            .convert(Notation::Opb)
            .unwrap();
        assert_eq!(solutions_of_model(case.size, &model), case.solutions(), "{case:?}");
    }
}

/// Otherwise the certificate of a first completion could be true of any answer.
#[test]
fn the_model_for_a_first_completion_allows_each_earlier_one() {
    let case = Case::new(5, Vec::new());
    let (model, _, answer) = proved(true, &case);
    assert_eq!(answer, Answer::Solved(Placement::from_rows([1, 3, 5, 2, 4])));
    let model = String::from_utf8(model).unwrap();
    let order: Vec<&str> = model.lines().rev().take(6).collect();
    let expected = [
        "1 ~q1_1 1 ~q2_3 1 ~q3_5 1 ~q4_2 1 ~q5_4 >= 1 ;",
        "1 ~q1_1 1 ~q2_3 1 ~q3_5 1 ~q4_2 1 q5_1 1 q5_2 1 q5_3 1 q5_4 >= 1 ;",
        "1 ~q1_1 1 ~q2_3 1 ~q3_5 1 q4_1 1 q4_2 >= 1 ;",
        "1 ~q1_1 1 ~q2_3 1 q3_1 1 q3_2 1 q3_3 1 q3_4 1 q3_5 >= 1 ;",
        "1 ~q1_1 1 q2_1 1 q2_2 1 q2_3 >= 1 ;",
        "1 q1_1 >= 1 ;",
    ];
    assert_eq!(order, expected);
    let rules: String = model.split_inclusive('\n').take(model.lines().count() - 6).collect();
    assert_eq!(solutions_of_model(5, rules.as_bytes()), case.solutions());
}

#[test]
fn a_certificate_is_the_same_on_any_number_of_threads() {
    for (first, case) in [(true, Case::new(36, Vec::new())), (false, Boards::tiles(36, 6))] {
        let [one, three] = [1, 3].map(|threads| on_threads(threads, || proved(first, &case)));
        assert!(one == three && one.1.ends_with(b"end pseudo-Boolean proof;\n"));
    }
    assert!(
        matches!(proved(false, &Case::new(30, vec![(1, 1)])), (model, proof, Answer::Solved(_)) if model.is_empty() && proof.is_empty())
    );
}

#[test]
fn an_answer_is_kept_when_its_certificate_is_cut_short() {
    /// Cancels the solver once the model is written, which is after the search.
    struct Cancelling(Arc<AtomicBool>);
    impl std::io::Write for Cancelling {
        fn write(&mut self, text: &[u8]) -> std::io::Result<usize> {
            self.0.store(true, Ordering::Relaxed);
            Ok(text.len())
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let flag = Arc::new(AtomicBool::new(false));
    let mut solver = Solver::new().with_cancel_flag(Arc::clone(&flag));
    let proved = solver.prove(&Boards::tiles(36, 6).board(), Cancelling(flag), std::io::sink());
    assert!(matches!(proved, Err(nqueens::ProveError::Unfinished(Answer::NoSolution))));
}

#[test]
fn a_proof_that_cannot_be_written_is_an_error() {
    let full = &mut [0u8; 10][..];
    let proved = Solver::new().with_first(true).prove(&Board::new(40).unwrap(), std::io::sink(), full);
    assert!(matches!(proved, Err(nqueens::ProveError::Write(_))));
}

#[test]
#[ignore = "needs veripb"]
fn veripb_accepts_every_certificate() {
    let mut boards = Boards::seeded(13);
    let mut cases = Boards::many(14, 1..=24, 200);
    cases.extend((0..40).map(|_| boards.patterned(10..=28)));
    for case in cases.iter().chain([&Case::new(36, Vec::new())]) {
        let (model, proof, answer) = proved(true, case);
        assert!(
            answer == Solver::new().with_first(true).solve(&case.board()) && veripb_accepts(&model, &proof),
            "{case:?}"
        );
    }
    for case in cases.iter().chain(&hard_cases()) {
        let (model, proof, answer) = proved(false, case);
        assert_eq!(answer, Solver::new().solve(&case.board()));
        assert!(answer != Answer::NoSolution || veripb_accepts(&model, &proof), "{case:?}");
    }
}

#[test]
#[ignore = "needs veripb"]
fn veripb_rejects_a_damaged_proof_and_a_proof_for_a_solvable_board() {
    let (model, proof, _) = proved(false, &Boards::tiles(36, 6));
    assert!(veripb_accepts(&model, &proof));
    let proof = String::from_utf8(proof).unwrap();
    let without =
        |step: &str| proof.split_inclusive('\n').filter(|line| !line.starts_with(step)).collect::<String>();
    for damaged in [
        without("pol"),
        without("red"),
        proof.replace(" * +", " * + 9 d 5 *"),
        proof[..proof.len() / 2].to_owned(),
    ] {
        assert!(damaged != proof && !veripb_accepts(&model, damaged.as_bytes()));
    }

    let (model, proof, _) = proved(true, &Case::new(30, Vec::new()));
    let solvable = model.trim_ascii_end().rsplitn(2, |&byte| byte == b'\n').last().unwrap();
    let solvable = [solvable, b"\n1 q1_1 1 q1_2 >= 1 ;\n"].concat();
    assert!(veripb_accepts(&model, &proof) && !veripb_accepts(&solvable, &proof));
}

#[test]
fn a_first_completion_that_is_stopped_keeps_its_proved_queens() {
    let board = Board::with_queens(64, [(2, 3)]).unwrap();
    // The shortest timeout that proves a few columns, on a machine of any speed.
    let proved = (0..).find_map(|doublings| {
        let mut solver =
            Solver::new().with_first(true).with_timeout(Some(Duration::from_millis(1 << doublings)));
        assert_eq!(solver.solve(&board), Answer::Unknown);
        Some(solver.take_proved_queens()).filter(|queens| queens.len() >= 4)
    });
    assert_eq!(
        proved.unwrap()[..4],
        [(1, 1), (3, 5), (4, 2), (5, 4)].map(|(column, row)| Square::new(column, row))
    );
}
