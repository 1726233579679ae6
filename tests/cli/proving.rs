//! `prove` and `convert`, and the programs that take their output.

use crate::Sandbox;
use crate::support::boards::Boards;

#[test]
fn files_are_written_only_for_a_whole_certificate() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.out("nqueens prove 4 1 2 -o yes"), "1 2 2 4 3 1 4 3\n");
    assert_eq!(sandbox.run("nqueens prove 200 --first -o slow --timeout 0s", 3).out, "Unknown\n");
    sandbox.refused("nqueens prove 3000 1 1 -o large", "limited to 4,000,000");
    sandbox.refused("printf '2\\n3\\n' | nqueens prove -o two", "exactly one board");
    sandbox.refused("nqueens prove 8 9 9 -o bad", "off the board");
    sandbox.refused("nqueens prove 3 -o -", "two files");
    sandbox.refused("nqueens prove 3 -o ./", "two files");
    sandbox.refused("nqueens prove 3", "--output <STEM>");
    sandbox.refused("ulimit -f 1; nqueens prove 30 --first -o full", "cannot write full.opb");
    assert!(sandbox.files("").is_empty());
    assert_eq!(
        sandbox.out("nqueens prove 1000000 1 1 3 3 -o no.1; nqueens prove 4 --first -o first"),
        "No Solution\n1 2 2 4 3 1 4 3\n"
    );
    assert_eq!(sandbox.out("ls"), "first.opb\nfirst.pbp\nno.1.opb\nno.1.pbp\n");
    assert!(sandbox.run("nqueens prove 4 -o first -q", 0).err.contains("first.pbp is from an earlier run"));
}

#[test]
fn a_timeout_tells_the_columns_that_are_proved() {
    let sandbox = Sandbox::new();
    // The timeout doubles until enough columns are proved, so that a slow machine passes too.
    let note =
        |doublings| sandbox.run(&format!("nqueens solve 300 --first --timeout {}ms", 20 << doublings), 3).err;
    let note = (0..).map(note).find(|note| note.len() > 100).unwrap();
    assert!(
        note.starts_with("<command line>:1:1: note: ") && note.contains("are proved: 1 1 2 3 3 5 4 2 5 4"),
        "{note}"
    );
}

#[test]
fn convert_refuses_what_a_format_cannot_hold() {
    let sandbox = Sandbox::new();
    sandbox
        .write("in.json", "{\"n\":3,\"queens\":[[1,1],[1,3]]}\n{\"n\":2,\"blocked\":[[1,1]]}\n{\"n\":1}\n");
    assert_eq!(sandbox.run("nqueens convert -i in.json --format fen", 4).out, "Q2/3/Q2\nInvalid Input\n1\n");
    assert_eq!(
        sandbox.run("nqueens convert -i in.json --format rows", 4).out,
        "Invalid Input\nInvalid Input\n0\n"
    );
    sandbox.refused("nqueens convert -i in.json --format cnf", "exactly one board");
    assert_eq!(sandbox.run("nqueens convert 100 --format cnf | head -1", 0).out, "c 1 q1_1\n");
}

#[test]
#[ignore = "needs cadical and scip"]
fn other_solvers_agree_on_each_model() {
    let sandbox = Sandbox::new();
    let mut boards = Boards::seeded(1);
    let cases: Vec<_> =
        (0..10).map(|_| boards.patterned(8..=12)).chain(Boards::many(2, 1..=12, 30)).collect();
    assert!(
        [false, true].iter().all(|&solvable| cases
            .iter()
            .filter(|case| case.is_solvable() == solvable)
            .count()
            > 8)
    );
    for case in cases {
        let mut text = Vec::new();
        nqueens::format::Writer::new(nqueens::format::Style::Json).board(&mut text, &case.board());
        sandbox
            .write("in.json", text)
            .out("for f in cnf opb lp; do nqueens convert -i in.json --format $f -o board.$f; done");
        sandbox.run("cadical -q board.cnf", if case.is_solvable() { 10 } else { 20 });
        for format in ["opb", "lp"] {
            let said = sandbox.out(&format!("scip -f board.{format}"));
            let expected = if case.is_solvable() { "[optimal solution found]" } else { "[infeasible]" };
            assert!(said.contains(expected), "{format}, {case:?}: {said}");
        }
    }
}

#[test]
#[ignore = "needs veripb"]
fn the_record_script_certifies_only_what_veripb_accepts_and_resumes() {
    let sandbox = Sandbox::new();
    let script = "\"$ROOT\"/scripts/first.py record 3 5";
    let table = sandbox.run(&format!("{script} --veripb true"), 1).out;
    assert_eq!(table.matches("not certified").count(), 3);
    let table = sandbox.out(&format!("NQUEENS=false {script}"));
    assert!(
        table.contains("| No Solution |")
            && table.ends_with("| 1 3 5 2 4 |\n")
            && !table.contains("not certified")
    );
}
