use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::Sandbox;
use crate::support::boards::Boards;
use crate::support::oracle::{Case, pairs};

#[test]
fn a_batch_is_answered_in_order_on_any_threads_and_back_end() {
    let mut cases = Boards::many(1, 1..=16, 300);
    cases.iter_mut().for_each(|case| case.blocked.clear());
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", cases.iter().map(Case::line).collect::<String>().repeat(100));
    let expected = cases.iter().map(Case::first_answer).collect::<String>().repeat(100);
    for (simd, threads) in [("on", 1), ("on", 2), ("off", 7)] {
        sandbox.out(&format!("NQUEENS_SIMD={simd} nqueens in.txt out.txt --threads {threads}"));
        assert!(sandbox.read("out.txt") == expected);
    }
}

#[test]
fn a_repeated_lone_queen_gets_the_same_answer() {
    let answers = Sandbox::new().out("printf '16 3 9\\n15 3 9\\n16 3 9\\n16 9 3\\n' | nqueens - --threads 1");
    let firsts = Sandbox::new()
        .out("for b in '16 3 9' '15 3 9' '16 3 9' '16 9 3'; do nqueens list $b --limit 1; done");
    assert_eq!(answers, firsts);
}

#[test]
fn a_bad_line_costs_no_other() {
    let sandbox = Sandbox::new();
    let ran = sandbox.write("in.txt", "boards\n1\n8 9 1\n\n# note\n2\n").run("nqueens in.txt", 4);
    assert_eq!(ran.out, "1 1\nInvalid Input\nNo Solution\n");
    assert_eq!(
        ran.err,
        "in.txt:1:1: note: skipped as a heading\nin.txt:3:3: column `9` is off the board, which runs from 1 to 8\n"
    );
    assert_eq!(sandbox.run("nqueens in.txt --quiet", 4).err.lines().count(), 1);
    let ran = sandbox.write("in.txt", "1\n".to_owned() + &"0\n".repeat(500)).run("nqueens in.txt", 4);
    assert!(ran.err.lines().count() == 101 && ran.err.contains("500 invalid"));
}

#[test]
fn statuses_rank_as_documented() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.out(": | nqueens solve"), "");
    assert_eq!(sandbox.run("nqueens solve 1000000 1 1 --timeout 0s", 3).out, "Unknown\n");
    sandbox.run("printf '1000000 1 1\\n0\\n' | nqueens solve --timeout 0s", 4);
    sandbox.run("printf '8 1 1 2 2\\n0\\n' | nqueens check", 4);
    sandbox.refused("echo just words | nqueens solve", "no valid board");
}

#[test]
fn slips_get_hints_and_limits_are_named() {
    let sandbox = Sandbox::new();
    for (script, hint) in [
        ("nqueens 8 4 4", "nqueens solve 8 4 4"),
        ("nqueens solve absent.txt", "no such file"),
        ("nqueens --threads 1 solve 8", "a command goes before"),
        ("nqueens solve 10000001", "10,000,000"),
        ("nqueens solve 10001 --format grid", "10,000"),
        ("nqueens show 201", "size 200"),
        ("nqueens export 17", "size 16"),
        ("nqueens count 33", "32 empty columns"),
        ("nqueens list 8 1 1 --fundamental", "empty board"),
        ("nqueens generate --size 3 --solvable", "no such board"),
        ("nqueens generate --size 100-1000 --givens 1-3 --unique", "no such board"),
        ("nqueens count 9 --checkpoint part --shard 1/2 -o out", "cannot be used with"),
        ("nqueens $'no\\e[2Jfile'", "no\\u{1b}[2Jfile"),
    ] {
        sandbox.refused(script, hint);
    }
}

#[test]
fn a_line_is_answered_before_the_next_is_typed() {
    for threads in [1, 2] {
        let sandbox = Sandbox::new();
        let mut command = sandbox.shell(&format!("nqueens - --threads {threads}"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
        for (board, answer) in [("1\n", "1 1"), ("4 1 1\r\n", "No Solution")] {
            child.stdin.as_mut().unwrap().write_all(board.as_bytes()).unwrap();
            assert_eq!(answers.next().unwrap().unwrap(), answer);
        }
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn list_heads_each_of_several_boards() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.out("nqueens list 7"),
        Case::new(7, Vec::new()).solutions().iter().map(|rows| pairs(rows)).collect::<String>()
    );
    assert_eq!(
        sandbox.out("printf '3\\n\\n4\\n' | nqueens list --format rows --limit 1"),
        "# line 1\n# line 3\n2 4 1 3\n"
    );
    assert_eq!(sandbox.out("nqueens list 9 --fundamental").lines().count(), 46);
    assert_eq!(
        sandbox.out("nqueens list 70 --fundamental --limit 3 | sort -u | nqueens check"),
        "Valid\n".repeat(3)
    );
}

#[test]
fn generated_boards_are_as_asked() {
    let sandbox = Sandbox::new();
    let generate = "nqueens generate --seed 1 --boards 20";
    assert_eq!(sandbox.out(generate), sandbox.out(generate));
    assert_eq!(
        sandbox.out(&format!("{generate} --size 9 --givens 4 | awk '{{print $1, NF}}' | sort -u")),
        "9 9\n"
    );
    assert_eq!(
        sandbox.out(&format!("{generate} --size 2-20 --unique | nqueens count --limit 2")),
        "1\n".repeat(20)
    );
    assert_eq!(
        sandbox.out(&format!(
            "{generate} --size 6-9 --givens 3-6 --solvable --format grid | nqueens count --limit 1"
        )),
        "1\n".repeat(20)
    );
}

#[test]
fn stats_give_the_engine_and_an_effort_that_no_other_board_changes() {
    let sandbox = Sandbox::new();
    let answers =
        sandbox.write("in.txt", "4\n".repeat(500)).out("nqueens in.txt --stats --format json | tee out");
    for answer in answers.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()) {
        assert_eq!(
            (&answer["effort"]["engine"], &answer["effort"]["nodes"]),
            (&"bitboard".into(), &8.into())
        );
    }
    assert_eq!(sandbox.out("nqueens check -i in.txt --answers out"), "500 of 500 answers right\n");
    let ran = sandbox.run("printf '4\\n4\\n100\\n' | nqueens solve --stats", 0);
    let summary: Vec<Vec<&str>> =
        ran.err.lines().map(|line| line.split_whitespace().take(3).collect()).collect();
    assert_eq!(summary, [["engine", "boards", "nodes"], ["bitboard", "2", "16"], ["formula", "1", "100"]]);
}

#[test]
fn far_too_many_threads_are_cut_down() {
    let ran = Sandbox::new().run("nqueens solve 1 --threads 4096", 0);
    let cores = std::thread::available_parallelism().unwrap().get();
    assert!(
        ran.out == "1 1\n" && (cores >= 512 || ran.err.contains(&format!("using {} threads", 8 * cores)))
    );
}
