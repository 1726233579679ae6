use std::io::{Cursor, Read};
use std::time::Duration;

use super::describe;
use crate::batch::{Event, Run};
use crate::format::Reader;
use crate::solve::Solver;
use crate::support::on_threads;

#[test]
fn a_line_over_the_limit_costs_no_other() {
    let long = std::io::repeat(b'1').take((256 << 20) + 1);
    let records = describe(Reader::new(b"4\n".chain(long).chain(&b"\r\n5\nx\n"[..])));
    assert_eq!(
        records,
        ["4", "2:1: a line is limited to 256 MiB", "5", "4:1: expected a whole number, found `x`"]
    );
}

/// The answers, and why boards were abandoned.
fn solve(input: &str, solver: &Solver) -> (String, String) {
    let (mut text, mut causes) = (Vec::new(), String::new());
    let run = Run::new(Reader::new(Cursor::new(input.to_owned())), &mut text).with_solver(solver.clone());
    let listener =
        |event| causes.extend(if let Event::Abandoned(_, cause) = event { Some(cause) } else { None });
    assert_eq!(run.with_listener(listener).solve().unwrap().unknown, 1);
    (String::from_utf8(text).unwrap(), causes)
}

#[test]
fn a_timeout_covers_the_reading_of_each_format() {
    let solver = Solver::new().with_timeout(Some(Duration::ZERO));
    for input in [
        format!("1{}", " 1 1".repeat(20_000)),
        format!("{{\"n\":1,\"queens\":[[1,1]{}]}}", ",[1,1]".repeat(20_000)),
        format!("{{\"queens\":[[1,1]{}],\"n\":1}}", ",[1,1]".repeat(20_000)),
        format!("n = 1\ninit = [{}]", "[0,0],".repeat(20_000)),
        ("Q".repeat(1100) + "\n").repeat(1100),
    ] {
        assert_eq!(
            solve(&input, &solver),
            ("Unknown\n".into(), "the time ran out while this board was being read".into())
        );
    }
}

#[test]
fn a_board_that_cannot_fit_in_memory_costs_no_other() {
    let solver = Solver::new().with_memory_limit(40 << 20);
    // To read, to solve, and to write.
    for board in [format!("1{}", " 1 1".repeat(3 << 20)), "9000000 1 1".into(), "1500000".into()] {
        for threads in [1, 2] {
            let (text, cause) = on_threads(threads, || solve(&format!("1\n{board}\n3\n"), &solver));
            assert_eq!(text, "1 1\nUnknown\nNo Solution\n");
            assert!(cause.ends_with("only 40 MiB is available"), "{cause}");
        }
    }
}
