//! Under a limit on address space, a board that does not fit does not affect the others.

use crate::Sandbox;

/// The answers in JSON to the boards of `in`, under a limit of 150 MB.
fn cramped(sandbox: &Sandbox, command: &str) -> Vec<String> {
    let script = format!(
        "ulimit -v 150000; nqueens {command} -i in --format json --threads 2 | cut -c-80; [ $? != 2 ]"
    );
    sandbox.out(&script).lines().map(String::from).collect()
}

#[test]
fn a_wide_board_costs_no_other() {
    let sandbox = Sandbox::new();
    sandbox.out("printf '4 1 2\\n9000000 1 1\\n4 1 1\\n3\\n1\\n' > in");
    for command in ["solve", "explain", "list --limit 1"] {
        let answers = cramped(&sandbox, command);
        assert_eq!(answers[1], r#"{"line":2,"n":9000000,"status":"unknown"}"#, "{command}");
        assert!(answers.last().unwrap().starts_with(r#"{"line":5,"n":1,"status":"solved""#), "{command}");
    }
    sandbox.refused("ulimit -v 150000; nqueens prove 5000000 1 1 -o board", "4,000,000");
}

#[test]
fn a_long_line_costs_no_other() {
    let sandbox = Sandbox::new();
    for megabytes in [6, 13, 25] {
        let write = |file: &str, start: &str, part: &str, end: &str| {
            let long = part.repeat((megabytes << 20) / part.len());
            std::fs::write(sandbox.0.path().join(file), [start, &long, end].concat()).unwrap();
        };
        for (start, part, end) in
            [(r#"{"id":1,"n":4,"queens":["#, "[1,1],", "[1,1]]}\n{\"n\":1}"), ("n,", "a,", "\n1")]
        {
            write("in", start, part, end);
            assert!(cramped(&sandbox, "solve").last().unwrap().starts_with(r#"{"line":2,"#), "{part}");
        }
        sandbox.out("printf '4\\n3\\n' > in");
        for (start, part, end) in [("", "1 ", ""), (r#"{"answer":""#, "a1 ", "\"}")] {
            write("answers", start, part, &format!("{end}\nNo Solution"));
            let verdicts = cramped(&sandbox, "check --answers answers --lenient");
            assert_eq!(verdicts[1], r#"{"line":2,"verdict":"right","reason":""}"#, "{part}");
        }
    }
}
