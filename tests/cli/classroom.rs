//! `grade`, on programs that deserve each score.

use crate::Sandbox;
use crate::classes::MAKEFILE;

/// The cells of a gradebook, without its header.
fn gradebook(text: &str) -> Vec<csv::StringRecord> {
    csv::Reader::from_reader(text.as_bytes()).into_records().map(Result::unwrap).collect()
}

#[test]
fn a_class_gets_scores_diagnoses_and_feedback() {
    let sandbox = Sandbox::new();
    let class = [
        ("=1+1;@a", r#"nqueens "$1" "$2""#, "10", ""),
        (
            "escaping",
            r#"setsid sh -c 'exec 3> "$HOME/alive"; touch up; sleep 1000' & until [ -e up ]; do sleep 0.01; done; nqueens "$1" "$2""#,
            "10",
            "",
        ),
        ("canned", r#"nqueens "$ROOT"/testdata/grading.txt "$2""#, "0", ""),
        ("rewriting", r#"echo 1 1 1 > "$1"; nqueens "$1" "$2""#, "0", "1 answer for 50"),
        ("printing", r#"nqueens "$1""#, "0", "standard output"),
        ("piped", r#"nqueens - "$2""#, "0", "standard input"),
        ("rows", r#"nqueens "$1" "$2" --format rows"#, "0", "not spelled"),
        (
            "flooding",
            r#"yes 1 | head -c 9000000 >&2; printf 'the \033end\n' >&2; yes > "$2""#,
            "0",
            "lines for 50",
        ),
        ("pipe", r#"mkfifo "$2""#, "0", "does not create the file"),
        ("unbuilt", "", "0", "`make` fails"),
    ];
    for (name, program, ..) in class {
        let recipe = if program.is_empty() { "echo oops; false" } else { "install program nqueens" };
        sandbox.write(&format!("{name}/program"), format!("#!/bin/sh\n{program}\n"));
        sandbox.write(&format!("{name}/Makefile"), format!("nqueens:\n\t{recipe}\n"));
    }
    let names: String = class.iter().map(|(name, ..)| format!(" '{name}'")).collect();
    // The pipe is closed only once the process that left its group has been ended.
    let script = format!(
        "mkfifo alive; cat alive & HOME=$PWD nqueens grade --csv marks --feedback notes {names} gone; echo $?; wait"
    );
    let ran = sandbox.run(&script, 0);
    assert!(
        ran.out.starts_with("submission") && ran.out.ends_with("\n1\n") && ran.err.contains("--seed"),
        "{}",
        ran.out
    );
    let marks = gradebook(&sandbox.read("marks"));
    for (mark, (name, _, score, diagnosis)) in marks.iter().zip(class) {
        assert!(
            &mark[1] == score && mark[4].contains(diagnosis) && mark[4].is_empty() == (score == "10"),
            "{name}: {mark:?}"
        );
        assert!(!sandbox.path(name).join("nqueens").exists());
    }
    assert_eq!((&marks[0][0], &marks[class.len()][2]), ("'=1+1;'@a", "unreadable"));
    assert!(
        sandbox.read("notes/unbuilt.txt").contains("    oops\n")
            && sandbox.read("notes/canned.txt").contains("Q given")
    );
    let flooded = sandbox.read("notes/flooding.txt");
    assert!(flooded.len() < 10_000 && flooded.contains("the \\u{1b}end\n"), "{flooded}");
}

#[test]
fn each_diagnosis_names_the_mistake_that_was_planted() {
    let right = r#"nqueens "$1" "$2""#;
    let class = [
        (r#"grep -v '^1 ' "$1" | grep -vx 1 | nqueens - "$2""#.into(), 6, "and none for size 1"),
        (r#"nqueens "$1" | sed 's/^1 1$/No Solution/' > "$2""#.into(), 6, "it fails only at size 1"),
        (r#"nqueens "$1" | grep -v No > "$2""#.into(), 0, "none for the boards with no solution"),
        (r#"nqueens "$1" answers.txt"#.into(), 0, "does not create the file"),
        (
            format!(r#"{right}; yes '' | head -c 5000000 >> "$2"; echo rubbish >> "$2""#),
            0,
            "far too many lines",
        ),
        (format!(r#"grep -q '^11 ' "$1" && kill -SEGV $$; {right}"#), 0, "`11 "),
        ("echo cannot open input.txt; exit 1".into(), 0, "cannot open input.txt"),
        (format!("{right}; exit 4"), 0, "exit status is 4"),
    ];
    let sandbox = Sandbox::new();
    for (program, score, diagnosis) in class {
        sandbox.write("work/Makefile", MAKEFILE).write("work/program.sh", format!("#!/bin/sh\n{program}\n"));
        let row = &sandbox.rows("work --seed 1").0[0];
        let is_told = row["diagnosis"].as_str().unwrap().contains(diagnosis);
        assert!(is_told && row["score"] == score, "{program}: {row}");
    }
    for (name, content, diagnosis) in [
        ("Makefile.txt", MAKEFILE, "only `Makefile.txt`; without one, the grader needs --build and --run"),
        ("queens.py", "", "only work in Python: `queens.py`"),
        ("Makefile", "a.out:\n\tinstall Makefile a.out\n", "no program named `nqueens`, only `a.out`"),
        ("makefile", "all:\n    true\n", "missing separator"),
    ] {
        let row = &Sandbox::new().write(&format!("work/{name}"), content).rows("work").0[0];
        assert!(row["diagnosis"].as_str().unwrap().contains(diagnosis), "{row}");
    }
    let row = &Sandbox::new().write("work/queens.py", "").rows("work --run 'python3 nqueens.py'").0[0];
    assert_eq!(
        row["diagnosis"],
        "there is no file that `python3 nqueens.py` names, and no makefile, only `queens.py`"
    );
}

#[test]
fn a_hung_program_is_run_twice() {
    let sandbox = Sandbox::new();
    sandbox.write("hung", "#!/bin/sh\necho >> runs; sleep 1000\n");
    assert!(sandbox.run("chmod +x hung; nqueens grade hung --timeout 1s", 1).out.contains("does not end"));
    assert!(sandbox.read("runs").len() <= 2);
    sandbox.refused("nqueens grade hung --csv hung", "also read");
}

#[test]
fn folders_of_exports_are_scored() {
    let script =
        "nqueens export --dir a; cp -r a b; echo >> b/queens5.txt; nqueens grade --exports a b c --csv -";
    let marks = gradebook(&Sandbox::new().run(script, 1).out);
    assert!(marks.iter().map(|mark| &mark[1]).eq(["10", "8", "0"]) && marks[1][4].starts_with("queens5.txt"));
}

#[test]
#[ignore = "needs a C and a C++ compiler, and Python"]
fn the_secret_boards_catch_each_mistake_on_100_seeds() {
    let c = [
        ("looks-left", ""),
        ("one-diagonal", "attack each other"),
        ("short-loop", "says `No Solution`"),
        ("overwrites", "among the givens"),
        ("stdin", "standard input"),
        ("status", "exit status"),
    ];
    let cpp = [
        ("one-given", ""),
        ("swapped", "swapped"),
        ("trusting", "among the givens"),
        ("trusts-diagonals", "among the givens"),
    ];
    let python = [
        ("ignores-givens", "ignores givens"),
        ("neighbours-only", "among the givens"),
        ("skips-size-1", "says `No Solution`"),
        ("from-0", "from 0"),
    ];
    let sandbox = Sandbox::new();
    for (language, mistakes) in [("c", &c[..]), ("cpp", &cpp), ("py", &python)] {
        let mistakes: Vec<_> = [("none", "")].iter().chain(mistakes).collect();
        for (mistake, _) in &mistakes {
            let source = format!("\"$ROOT\"/testdata/submissions/queens.{language}");
            sandbox.out(&match language {
                "py" => format!("printf '#!/bin/sh\\nexec %s -S %q {mistake} \"$@\"' \"$(python3 -c 'import sys; print(sys.executable)')\" {source} > {mistake}; chmod +x {mistake}"),
                _ => format!("{} -O1 -DMISTAKE='\"{mistake}\"' {source} -o {mistake}", if language == "c" { "cc" } else { "c++" }),
            });
        }
        let names: Vec<&str> = mistakes.iter().map(|(name, _)| *name).collect();
        for seed in 1..=100 {
            let marks = gradebook(
                &sandbox.run(&format!("nqueens grade --seed {seed} --csv - {}", names.join(" ")), 1).out,
            );
            assert_eq!(marks.len(), mistakes.len());
            for (mark, (name, diagnosis)) in marks.iter().zip(&mistakes) {
                assert!(
                    (&mark[1] == "10") == (*name == "none") && mark[4].contains(diagnosis),
                    "seed {seed}: {mark:?}"
                );
            }
        }
    }
}
