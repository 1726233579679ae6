use crate::Sandbox;
use crate::support::oracle::Case;

#[test]
fn each_kind_of_wrong_answer_is_named() {
    let sandbox = Sandbox::new();
    let check = "nqueens check -i in.txt --answers a.txt";
    sandbox.write("in.txt", "4 1 2\n4 1 1\n").write("a.txt", "1 2 2 4 3 1 4 3 \r\nno solution");
    assert_eq!(sandbox.out(check), "2 of 2 answers right\n");
    sandbox
        .out(&format!("(printf '\\xef\\xbb\\xbf# mine\\n'; nqueens in.txt --format json) > a.txt; {check}"));
    for (first, reason) in [
        ("No Solution", "has a solution"),
        ("1 3 2 1 3 4 4 2", "(1, 2) is missing"),
        ("1 2 2 4 3 1", "3 queens are too few"),
        ("1 2 2 3 3 1", "too few for a board of size 4"),
        ("1 2 2 4 3 3 4 1", "attack each other"),
        ("2 4 1 2 3 1 4 3", "expected column 1"),
        ("Unknown", "does not answer"),
        ("oops", "garbled"),
    ] {
        let out = sandbox.write("a.txt", format!("{first}\nNo Solution\n")).run(check, 1).out;
        assert!(
            out.starts_with("a.txt:1: ") && out.contains(reason) && out.ends_with("1 of 2 answers right\n"),
            "{out}"
        );
    }
    assert!(sandbox.write("a.txt", "1 2 2 4 3 1 4 3\n").run(check, 1).out.contains("missing"));
    assert!(
        sandbox.write("a.txt", "1 2 2 4 3 1 4 3\nNo Solution\n1 1\n").run(check, 1).out.contains("1 extra")
    );
    sandbox
        .write("in.txt", "1000000 1 1\n")
        .write("a.txt", "No Solution\n")
        .run(&format!("{check} --timeout 0s"), 3);
}

#[test]
fn export_writes_each_solution_from_the_top_line_down() {
    let sandbox = Sandbox::new();
    sandbox.out("nqueens export 1-7");
    for size in 1..=7 {
        let line = |queen: &u32| {
            (1..=size).map(|cell| if cell == *queen { "*," } else { "-," }).collect::<String>() + "\n"
        };
        let grid = |rows: &Vec<u32>| {
            "#".repeat(2 * size as usize) + "\n" + &rows.iter().map(line).collect::<String>()
        };
        let grids: String = Case::new(size, Vec::new()).solutions().iter().map(grid).collect();
        assert_eq!(sandbox.read(&format!("queens{size}.txt")), format!("{size} Queens Solutions\n{grids}"));
    }
    assert!(sandbox.out("nqueens export 1-7 --check").ends_with("7 of 7 files right\n"));
    assert!(
        sandbox.run("nqueens export 7,8 --check", 1).out.contains("queens8.txt: wrong: the file is missing")
    );
    assert!(
        sandbox.run("mkdir queens8.txt; nqueens export 7,8 --check", 1).out.ends_with("1 of 2 files right\n")
    );
}

#[test]
fn export_check_names_each_kind_of_fault() {
    let sandbox = Sandbox::new();
    sandbox.out("nqueens export 4");
    let right = sandbox.read("queens4.txt");
    let (title, first, second) = (&right[..19], &right[19..64], &right[64..]);
    for (text, total) in [
        ([title, first].concat(), "1 missing"),
        ([&right, second].concat(), "1 repeated"),
        ([title, second, first].concat(), "1 out of order"),
        (right.clone() + "########\n" + &"*,-,-,-,\n".repeat(4), "1 wrong"),
        (right.replace('\n', "\r\n"), "11 misformatted"),
        (right.replace("Queens", "queens"), "1 misformatted"),
        (right.trim_end().to_owned(), "1 misformatted"),
        (right.clone() + "\n", "1 misformatted"),
        (right.replace("########\n", ""), "2 misformatted"),
        (String::new(), "1 misformatted, 2 missing"),
    ] {
        let out = sandbox.write("queens4.txt", text).run("nqueens export 4 --check", 1).out;
        assert!(out.contains(&format!("queens4.txt: wrong: {total}\n")), "{out}");
    }
}

#[test]
fn a_doubt_names_its_option() {
    let sandbox = Sandbox::new();
    for (script, status, hint) in [
        ("nqueens check 5 1 1 2 3 3 5 4 2", 0, "--complete"),
        ("printf '2\\n4 1 2\\n5\\n' | nqueens solve", 0, "counts the rest"),
        ("printf '**\\n..\\n' > g; nqueens count -i g", 0, "--blocked"),
        ("printf 'x.\\n.x\\n' | nqueens prove -o p", 0, "--queen"),
        ("echo 2 4 1 3 | nqueens check 4 --answers - >&2", 1, "`--lenient` would pass it"),
        ("nqueens solve 4 --queen ab --blocked b", 2, "both"),
    ] {
        let err = sandbox.run(script, status).err;
        assert!(err.contains(hint), "{script}: {err}");
    }
    assert_eq!(sandbox.run("printf '3\\n4 1 2\\n5\\n' | nqueens solve", 0).err, "");
    assert_eq!(
        sandbox.run("printf '0100\\n0010\\n' | nqueens check", 0).err.matches("--from grid").count(),
        1
    );
    assert_eq!(
        sandbox.run("nqueens check --complete 4 1 2 1 2 3 1 4 3", 1).out,
        "Invalid: 3 queens on a board of size 4\n"
    );
}

#[test]
fn every_command_counts_from_0_and_passes_ids_on() {
    let sandbox = Sandbox::new();
    for (command, status, expected) in [
        ("list 4 0 1", 0, "0 1 1 3 2 0 3 2\n"),
        ("convert 4 0 1 --format rows", 0, "1 -1 -1 -1\n"),
        ("check 4 0 0 1 1", 1, "(0, 0) and (1, 1)"),
        ("explain 4 0 0 1 2", 0, "Column 2 has no"),
        ("explain 4 0 0 1 2 --format json", 0, r#""columns":{"2":1}"#),
        ("show 2 0 0", 0, "0  Q  -\n   0  1\n"),
        ("prove 1 -o p", 0, "0 0\n"),
        ("generate --size 1 --boards 1", 0, "1 0 0\n"),
    ] {
        let out = sandbox.run(&format!("nqueens {command} --zero-based"), status).out;
        assert!(out.contains(expected), "{command}: {out}");
    }
    sandbox.write("in", r#"{"id": "a\"b", "n": 4}"#);
    for command in ["solve", "list", "count", "explain", "convert", "prove -o p", "check --answers in"] {
        let out = sandbox.out(&format!("nqueens {command} -i in --format json; true"));
        assert!(
            !out.is_empty() && out.lines().all(|line| line.ends_with(r#","id":"a\"b"}"#)),
            "{command}: {out}"
        );
    }
}
