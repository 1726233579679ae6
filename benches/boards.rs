//! `cargo bench`. Each benchmark first checks its answers.

#[path = "../tests/support/mod.rs"]
mod support;

use std::fs;
use std::hint::black_box;
use std::process::Command;
use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use nqueens::format::{Content, Reader};
use nqueens::{Answer, Board, Solver};
use support::boards::Boards;
use support::oracle::{Case, rows};
use support::published;

fn nqueens(arguments: &[&str]) {
    let output = Command::new(env!("CARGO_BIN_EXE_nqueens")).args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

fn lines(sizes: std::ops::RangeInclusive<u32>, count: usize) -> String {
    let mut boards = Boards::seeded(1);
    let mut line = || {
        let (size, givens) = (boards.pick(sizes.clone()), boards.pick(1..=4));
        boards.scattered(size, givens).line()
    };
    (0..count).map(|_| line()).collect()
}

/// The whole process, from file to file.
fn files(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["in", "out"].map(|name| folder.path().join(name));
    let [input, output] = paths.each_ref().map(|path| path.to_str().unwrap());
    let mut group = criterion.benchmark_group("file");
    let grading = include_str!("../testdata/grading.txt").to_owned();
    for (name, text) in [
        ("grading", grading),
        ("sizes 8-11", lines(8..=11, 500_000)),
        ("sizes 12-16", lines(12..=16, 50_000)),
    ] {
        fs::write(input, &text).unwrap();
        nqueens(&[input, output]);
        nqueens(&["check", "-i", input, "--answers", output]);
        group.throughput(Throughput::Elements(text.lines().count() as u64));
        group.bench_function(name, |bencher| bencher.iter(|| nqueens(&[input, output, "--threads", "1"])));
    }
}

fn parsing(criterion: &mut Criterion) {
    let clean = lines(8..=16, 100_000);
    let mut group = criterion.benchmark_group("parse");
    group.throughput(Throughput::Elements(100_000));
    for (name, text) in [("spreadsheet", clean.replace(' ', ",").replace('\n', ",,\r\n")), ("clean", clean)] {
        let parse = || {
            let (mut reader, mut boards) = (Reader::new(text.as_bytes()), 0);
            while let Some(mut batch) = reader.next_batch().unwrap() {
                while let Some(record) = batch.next_record() {
                    boards += usize::from(matches!(black_box(record.content), Content::Board(_)));
                }
            }
            assert_eq!(boards, 100_000);
        };
        group.bench_function(name, |bencher| bencher.iter(parse));
    }
}

fn solving(criterion: &mut Criterion) {
    let mut random = Boards::seeded(2);
    let sets: [(&str, Vec<Case>); 8] = [
        ("single 11", vec![Case::new(11, vec![(4, 4), (6, 3)])]),
        ("single 16", vec![Case::new(16, Vec::new())]),
        (
            "medium",
            (17..=64)
                .flat_map(|size| [1, size / 4, size / 2].map(|givens| random.scattered(size, givens)))
                .collect(),
        ),
        (
            "threshold",
            [65, 128, 500, 2000, 5000].repeat(4).into_iter().map(|size| random.threshold(size)).collect(),
        ),
        (
            "crowded",
            [(32, 6, 0), (32, 12, 10), (47, 11, 18), (64, 12, 0), (128, 15, 56)]
                .map(|(n, block, at)| random.crowded(n, block, at))
                .into(),
        ),
        ("blocked", [48; 8].map(|size| random.sparse(size, 7.3)).into()),
        ("patterned", vec![Boards::tiles(36, 6), Boards::stripes(36, 5, 2), Boards::greedy(48, 17)]),
        ("huge", [1, 900_000].map(|givens| random.scattered(1_000_000, givens)).into()),
    ];
    let mut group = criterion.benchmark_group("solve");
    for (name, cases) in sets {
        let boards: Vec<Board> = cases.iter().map(Case::board).collect();
        for (case, board) in cases.iter().zip(&boards) {
            match Solver::new().solve(board) {
                Answer::Solved(placement) => assert!(case.is_solved_by(&rows(&placement))),
                _ => assert!(is_confirmed_unsolvable(board), "{name}"),
            }
        }
        let solve_all = || boards.iter().map(|board| Solver::new().solve(board)).collect::<Vec<_>>();
        group.bench_function(name, |bencher| bencher.iter(solve_all));
    }
}

/// Confirms by the proof's checker or, where the proof is a search, by searching the board's transpose.
fn is_confirmed_unsolvable(board: &Board) -> bool {
    let swap = |square: nqueens::Square| (square.row, square.column);
    let queens = board.queens().into_iter().map(swap).collect();
    let transposed = Case { size: board.size(), queens, blocked: board.blocked().map(swap).collect() };
    match Solver::new().explain(board) {
        Ok(nqueens::Explanation::Unsolvable { proof: nqueens::Proof::Search, .. }) => {
            Solver::new().solve(&transposed.board()) == Answer::NoSolution
        }
        Ok(nqueens::Explanation::Unsolvable { proof, .. }) => proof.holds_for(board),
        _ => false,
    }
}

fn listing_and_counting(criterion: &mut Criterion) {
    let case = Case::new(48, Vec::new());
    let first = || Solver::new().with_first(true).solve(&case.board());
    assert!(matches!(first(), Answer::Solved(found) if case.is_solved_by(&rows(&found))));
    criterion.bench_function("first/48", |bencher| bencher.iter(first));
    for size in [8, 13] {
        let board = Board::new(size).unwrap();
        let list = || assert_eq!(Solver::new().completions(&board).count() as u128, published(size, 1));
        criterion.bench_function(&format!("list/{size}"), |bencher| bencher.iter(list));
    }
    for size in [14, 16, 17] {
        let board = Board::new(size).unwrap();
        let count = || assert_eq!(Solver::new().count(&board), Ok(published(size, 1)));
        criterion.bench_function(&format!("count/{size}"), |bencher| bencher.iter(count));
    }
}

/// Uses one thread, and prints a line that says what is measured.
fn configure() -> Criterion {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().unwrap();
    let cpus = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = cpus.lines().find_map(|line| line.strip_prefix("model name")?.split(": ").nth(1));
    println!("one thread of {}", model.unwrap_or(std::env::consts::ARCH));
    Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
}

criterion_group!(name = benches; config = configure(); targets = files, parsing, solving, listing_and_counting);
criterion_main!(benches);
