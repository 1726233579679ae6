//! `prove` and `convert`, and the programs that take their output.

use crate::Sandbox;
use crate::support::boards::Boards;
use crate::support::oracle::Case;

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

fn json(case: &Case) -> Vec<u8> {
    let mut text = Vec::new();
    nqueens::format::Writer::new(nqueens::format::Style::Json).board(&mut text, &case.board());
    text
}

/// Boards that are solvable, unsolvable, stuck, full and of size 1, and ones whose givens break a rule.
fn edge_cases() -> Vec<Case> {
    let blocked = |mut case: Case, square| {
        case.blocked.insert(square);
        case
    };
    vec![
        Case::new(8, vec![(4, 4)]),
        Case::new(8, vec![(4, 4), (6, 3)]),
        Case::new(4, vec![(1, 1), (2, 3)]),
        Case::new(5, vec![(1, 1), (3, 3)]),
        Case::new(4, vec![(1, 2), (2, 4), (3, 1), (4, 3)]),
        Case::new(1, vec![]),
        Case::new(1, vec![(1, 1)]),
        blocked(Case::new(1, vec![]), (1, 1)),
        blocked(Case::new(4, vec![(1, 2)]), (1, 2)),
    ]
}

/// Writes a board's model to `board.opb` with `--format pb`, and returns it.
fn pb_model(sandbox: &Sandbox, case: &Case) -> String {
    sandbox.write("in.json", json(case)).out("nqueens convert -i in.json --format pb -o board.opb");
    sandbox.read("board.opb")
}

/// The rows of the queens that these variables stand for, according to the model's comments.
fn rows_of(model: &str, is_true: impl Fn(&str) -> bool) -> Vec<u32> {
    let names = model.lines().filter_map(|line| line.strip_prefix("* ")?.split_once(" q"));
    let queens = names.filter(|(variable, _)| is_true(variable));
    queens.map(|(_, square)| square.split_once('_').unwrap().1.parse().unwrap()).collect()
}

/// Parses each model strictly, and tries every assignment of its variables.
#[test]
fn a_pb_model_is_standard_and_has_exactly_the_board_s_solutions() {
    let sandbox = Sandbox::new();
    for case in edge_cases().into_iter().filter(|case| case.size < 8).chain([Case::new(4, vec![])]) {
        let model = pb_model(&sandbox, &case);
        let number = |text: &str| text.parse::<i32>().unwrap();
        let index = |variable: &str| number(variable.strip_prefix('x').unwrap()) - 1;
        let parse = |line: &str| {
            let (sum, bound) = line.strip_suffix(" ;").unwrap().split_once(" >= ").unwrap();
            let words: Vec<&str> = sum.split(' ').collect();
            (words.chunks(2).map(|term| (number(term[0]), index(term[1]))).collect::<Vec<_>>(), number(bound))
        };
        let constraints: Vec<_> = model.lines().filter(|line| !line.starts_with('*')).map(parse).collect();
        let variables = constraints.iter().flat_map(|(terms, _)| terms).map(|term| term.1 + 1).max().unwrap();
        let header = format!("* #variable= {variables} #constraint= {}\n", constraints.len());
        assert!(model.starts_with(&header), "{model}");
        let satisfies = |bits: &i32| {
            constraints.iter().all(|(terms, bound)| {
                terms.iter().map(|(coefficient, i)| coefficient * (bits >> i & 1)).sum::<i32>() >= *bound
            })
        };
        let rows = |bits: i32| rows_of(&model, |variable| bits >> index(variable) & 1 == 1);
        let mut solutions: Vec<_> = (0..1 << variables).filter(satisfies).map(rows).collect();
        solutions.sort();
        assert_eq!(solutions, case.solutions(), "{case:?}");
    }
}

#[test]
#[ignore = "needs Debian's clasp, sat4j and minisat+"]
fn pseudo_boolean_solvers_agree_on_each_pb_model() {
    let sandbox = Sandbox::new();
    for case in edge_cases().into_iter().chain(Boards::many(2, 6..=12, 8)) {
        let model = pb_model(&sandbox, &case);
        for solver in ["clasp", "java -jar /usr/share/java/org.ow2.sat4j.pb.jar", "minisat+"] {
            // Each solver has its own exit statuses.
            let said = sandbox.out(&format!("{solver} board.opb 2>&1 || true"));
            let verdict = if case.is_solvable() { "s SATISFIABLE" } else { "s UNSATISFIABLE" };
            assert!(said.lines().any(|line| line == verdict), "{solver}, {case:?}: {said}");
            let values = said.lines().filter_map(|line| line.strip_prefix("v "));
            let values: Vec<&str> = values.flat_map(str::split_whitespace).collect();
            let rows = rows_of(&model, |variable| values.contains(&variable));
            assert!(!case.is_solvable() || case.is_solved_by(&rows), "{solver}, {case:?}: {said}");
        }
    }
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
        sandbox
            .write("in.json", json(&case))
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
