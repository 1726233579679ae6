//! `grade --class`: the layouts of course sites, archives, and what one student cannot do to the others.

use std::io::{Cursor, Write};

use serde_json::Value;
use zip::write::SimpleFileOptions;

use crate::{Sandbox, signal, wait_until};

pub const MAKEFILE: &str = "nqueens:\n\tinstall program.sh nqueens\n";
pub const RIGHT: &str = "#!/bin/sh\nexec \"$NQUEENS\" \"$1\" \"$2\"\n";
const WRONG: &str = "#!/bin/sh\nsed 's/.*/No Solution/' \"$1\" > \"$2\"\n";

type Files = Vec<(String, Vec<u8>)>;

/// A project whose file names start with `prefix`.
fn project(prefix: &str, program: &str) -> Files {
    vec![file(&format!("{prefix}Makefile"), MAKEFILE), file(&format!("{prefix}program.sh"), program)]
}

fn file(name: &str, content: impl AsRef<[u8]>) -> (String, Vec<u8>) {
    (name.into(), content.as_ref().into())
}

fn zipped(files: &Files) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        let options = SimpleFileOptions::default().compression_level(Some(1));
        match content.strip_prefix(b"-> ") {
            Some(target) => zip.add_symlink(name, str::from_utf8(target).unwrap(), options).unwrap(),
            None => zip.start_file(name, options).map(|()| zip.write_all(content).unwrap()).unwrap(),
        }
    }
    zip.finish().unwrap().into_inner()
}

impl Sandbox {
    fn lay_out(&self, folder: &str, files: &Files) -> &Self {
        for (name, content) in files {
            self.write(&format!("{folder}/{name}"), content);
        }
        self
    }

    /// The JSON rows of `grade`, and its notes.
    pub fn rows(&self, arguments: &str) -> (Vec<Value>, String) {
        let ran = self.run(&format!("nqueens grade --format json {arguments}; [ $? -le 1 ]"), 0);
        (ran.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect(), ran.err)
    }
}

/// Grades the class as a folder, as a zip, and as a zip of the folder. Returns the notes.
#[track_caller]
fn assert_marks(files: &Files, expected: &[&str]) -> String {
    let sandbox = Sandbox::new();
    let wrapped = files.iter().map(|(name, content)| file(&format!("export/{name}"), content)).collect();
    sandbox.lay_out("class", files).write("class.zip", zipped(files)).write("wrapped.zip", zipped(&wrapped));
    let notes = ["wrapped.zip", "class.zip", "class"].map(|class| {
        let (rows, notes) = sandbox.rows(&format!("--class {class}"));
        let mark = |row: &Value| {
            let late = if row["late"] == true { " late" } else { "" };
            format!(
                "{}/{}: {}{late}",
                row["name"].as_str().unwrap(),
                row["id"].as_str().unwrap(),
                row["score"]
            )
        };
        assert_eq!(rows.iter().map(mark).collect::<Vec<_>>(), expected, "{class}: {rows:?}");
        notes
    });
    notes[2].clone()
}

#[test]
fn a_plain_class_has_a_student_for_each_folder_or_archive() {
    let files = [
        project("ann/", RIGHT),
        project("bob/hw1/NQueens/", RIGHT),
        project("bob/hw1/Draft/", WRONG),
        project("bob/.old/", WRONG),
        project("cy/", WRONG),
        project("__MACOSX/", WRONG),
        vec![file("cy.zip", zipped(&vec![file("inner.zip", zipped(&project("NQueens/", RIGHT)))]))],
        vec![file("roster.csv", "name"), file(".DS_Store", ""), file("dee/Makefile.txt", MAKEFILE)],
    ];
    let notes = assert_marks(&files.concat(), &["ann/: 10", "bob/: 10", "cy/: 0", "cy/: 10", "dee/: 0"]);
    assert!(
        notes.contains("5 in the plain layout") && notes.contains("`roster.csv` belongs to no"),
        "{notes}"
    );
}

#[test]
fn canvas_files_get_their_names_back() {
    let files = [
        project("doejo_11_500_", RIGHT),
        project("doejo_12_501_", WRONG),
        vec![file("o_neil_LATE_13_600_Makefile-1", MAKEFILE), file("o_neil_LATE_13_599_program.sh", WRONG)],
        vec![file("o_neil_LATE_13_601_program-2.sh", RIGHT)],
        vec![file("roe_14_700_hw_1_2_final-1.zip", zipped(&project("NQueens/", RIGHT)))],
    ];
    let notes =
        assert_marks(&files.concat(), &["doejo/11: 10", "doejo/12: 0", "o_neil/13: 10 late", "roe/14: 10"]);
    assert!(notes.contains("Canvas") && notes.contains("sent more than once"), "{notes}");
}

#[test]
fn a_choice_between_a_students_files_is_sound_and_is_noted() {
    let files = [
        vec![file("again_1_10_hw.zip", zipped(&project("", WRONG)))],
        vec![file("again_1_11_hw_fixed.zip", zipped(&project("", RIGHT)))],
        vec![file("loose_2_20_hw.zip", zipped(&project("", RIGHT))), file("loose_2_21_main.c", "")],
        vec![
            file("own_3_30_Makefile", MAKEFILE),
            file("own_3_31_program-1.sh", format!("{RIGHT}# program-1.sh")),
        ],
        vec![
            file("packed_4_40_Makefile", MAKEFILE),
            file("packed_4_41_src.zip", zipped(&project("", RIGHT))),
        ],
        [vec![file("report/docs/Makefile", "report.pdf:\n")], project("report/hw/src/", RIGHT)].concat(),
    ];
    let notes = assert_marks(
        &files.concat(),
        &["again/1: 10", "loose/2: 10", "own/3: 10", "packed/4: 0", "report/: 10"],
    );
    for note in [
        "`hw_fixed/Makefile` is used, and not `hw/Makefile`",
        "`hw` is graded, and not `main.c`",
        "is not unpacked: `src.zip`",
        "`hw/src/Makefile` is used, and not `docs/Makefile`",
    ] {
        assert!(notes.contains(note), "{note}: {notes}");
    }
}

#[test]
fn gradescope_names_come_from_its_metadata() {
    let metadata = "---\nsubmission_1:\n  :submitters:\n  - :name: Zoë Li\n    :sid: '007'\n  - :name: \"Al: B\"\n    \
                    :sid: 010\nsubmission_3:\n  :submitters:\n  - :name: !binary |-\n      R8O2bmU=\n    :sid:\n";
    let files = [
        project("submission_1/", RIGHT),
        project("submission_2/", RIGHT),
        vec![file("submission_metadata.yml", metadata)],
    ];
    let notes = assert_marks(&files.concat(), &["Zoë Li/007: 10", "Al: B/010: 10", "/: 10", "Göne/: 0"]);
    assert!(notes.contains("whose `submission_2`"), "{notes}");
}

#[test]
fn moodle_namesakes_stay_apart_and_names_stay_text() {
    let files = [
        project("Jo Li_5_assignsubmission_file/", RIGHT),
        project("Jo Li_6_assignsubmission_file_/", WRONG),
        project("=1+$(touch x)_7_assignsubmission_file_/", RIGHT),
    ]
    .concat();
    assert_marks(&files, &["=1+$(touch x)/7: 10", "Jo Li/5: 10", "Jo Li/6: 0"]);
    let sandbox = Sandbox::new();
    let marks =
        sandbox.lay_out("class", &files).run("nqueens grade --class class --csv - --feedback notes", 1).out;
    assert!(
        marks.starts_with("submission,score,verdict,seconds,diagnosis,name,id,late,right,recursion\n'=1+")
    );
    assert_eq!(sandbox.out("LC_ALL=C ls notes"), "1-touch-x-7.txt\nJo-Li-5.txt\nJo-Li-6.txt\n");
}

#[test]
fn a_bad_archive_or_build_costs_its_student_alone() {
    let sandbox = Sandbox::new();
    let (outside, good) = (sandbox.path("outside").display().to_string(), zipped(&project("", RIGHT)));
    let escapes = [
        file(&format!("../../../../../../../..{outside}/a"), "x"),
        file(&format!("{outside}/b"), "x"),
        file("link", format!("-> {outside}")),
        file("link/c", "x"),
        file("nqueens", format!("-> {outside}/d")),
    ];
    let nested = (0..4).fold(good.clone(), |inner, _| zipped(&vec![file("again.zip", inner)]));
    let class = [
        ("bomb.zip", zipped(&vec![file("zeros", vec![0; 257 << 20])]), "more than 256 MiB"),
        ("cut.zip", good[..good.len() / 2].to_vec(), "cut short"),
        ("deep.zip", zipped(&project(&"a/".repeat(70), RIGHT)), "64 deep"),
        ("empty.zip", Vec::new(), "empty"),
        ("escaping.zip", zipped(&[project("", RIGHT), escapes.into()].concat()), ""),
        ("good.zip", good.clone(), ""),
        ("nested.zip", nested, "nested 3 deep"),
        ("other.rar", b"Rar!".into(), "no zip, tar or tar.gz"),
        (
            "sparse/Makefile",
            b"all:\n\tfor n in `seq 20`; do truncate -s 60M $$n; done; sleep 1000\n".into(),
            "1 GiB",
        ),
        ("tarred.tar.gz", Vec::new(), ""),
    ];
    sandbox.lay_out("class", &class.iter().map(|(name, content, _)| file(name, content)).collect());
    sandbox.lay_out("work", &project("", RIGHT)).out("mkdir outside; tar czf class/tarred.tar.gz work");
    let (rows, _) = sandbox.rows("--class class");
    assert_eq!(rows.len(), class.len());
    for (row, (name, _, diagnosis)) in rows.iter().zip(class) {
        let is_told = row["diagnosis"].as_str().unwrap().contains(diagnosis);
        assert!(is_told && (row["score"] == 10) == diagnosis.is_empty(), "{name}: {row}");
    }
    assert_eq!(sandbox.out("ls outside"), "");
}

#[test]
fn the_source_is_graded_and_not_what_was_left_over() {
    let sandbox = Sandbox::new();
    sandbox.lay_out("flattered", &project("", WRONG)).lay_out("wronged", &project("", RIGHT));
    sandbox
        .write("flattered/nqueens", RIGHT)
        .out("chmod +x flattered/nqueens; cp /bin/false wronged/nqueens");
    assert!(sandbox.rows("flattered wronged").0.iter().map(|row| &row["score"]).eq([0, 10].iter()));
}

#[test]
fn the_python_assignment_is_run_without_its_old_files() {
    let sandbox = Sandbox::new();
    sandbox.write("class/fresh/hw/solver.sh", "\"$NQUEENS\" export").write("class/stale/solver.sh", "exit 3");
    sandbox.out("nqueens export --dir class/stale");
    let (rows, _) = sandbox.rows("--class class --exports --run 'sh solver.sh'");
    assert!(rows[0]["score"] == 10 && rows[1]["score"] == 0, "{rows:?}");
    assert_eq!(rows[1]["diagnosis"], "`sh solver.sh` fails");
    assert_eq!(sandbox.out("ls class/fresh/hw; ls class/stale | wc -l"), "solver.sh\n10\n");
}

/// Each program waits for as long as the other one runs, as a stand-in for a busy core.
#[test]
fn a_program_that_others_slow_down_is_graded_alone() {
    let sandbox = Sandbox::new();
    let (folder, answer) = (sandbox.path("").display().to_string(), RIGHT.lines().last().unwrap());
    for (own, other) in [("a", "b"), ("b", "a")] {
        let waits = format!("while kill -0 $(cat '{folder}/{other}'); do sleep 0.05; done");
        let program = format!("#!/bin/sh\necho $$ > '{folder}/{own}'; sleep 0.5; {waits}\n{answer}\n");
        sandbox.lay_out(&format!("class/{own}"), &project("", &program));
    }
    assert!(
        sandbox
            .rows("--class class --jobs 2 --timeout 20s")
            .0
            .iter()
            .map(|row| &row["score"])
            .eq([10, 10].iter())
    );
}

#[test]
fn a_hangup_ends_the_submissions_too() {
    for name in ["HUP", "QUIT"] {
        let sandbox = Sandbox::new();
        sandbox.write("student", "#!/bin/sh\nexec 3> alive; touch started; sleep 1000\n");
        sandbox.out("chmod +x student; mkfifo alive");
        let mut reader = sandbox.shell("cat alive").spawn().unwrap();
        let script = "ulimit -c 0; exec env --default-signal nqueens grade student -q -o table";
        let mut grader = sandbox.shell(script).spawn().unwrap();
        wait_until(|| sandbox.path("started").exists());
        signal(&grader, name);
        assert!(!grader.wait().unwrap().success() && reader.wait().unwrap().success());
    }
}

#[test]
fn no_output_replaces_an_input_or_another_output() {
    let sandbox = Sandbox::new();
    sandbox.lay_out("ann", &project("", RIGHT)).write("ann.txt", "4 1 2\n");
    sandbox.out("nqueens grade ann --boards ann.txt --feedback .");
    assert!(
        sandbox.read("ann.txt") == "4 1 2\n" && sandbox.read("ann.2.txt").starts_with("ann: 10 out of 10")
    );
    sandbox.refused("nqueens grade ann --csv marks -o ./marks", "something else there");
}

#[test]
#[ignore = "needs Python"]
fn the_autograder_runs_as_gradescope_would_run_it() {
    let sandbox = Sandbox::new();
    sandbox.write("my boards", "4 1 2\n3\n");
    sandbox.refused("\"$ROOT\"/scripts/autograder.sh bad.zip --timeout soon", "--timeout");
    sandbox
        .out("\"$ROOT\"/scripts/autograder.sh grader.zip --boards 'my boards' --timeout 30s; rm 'my boards'");
    for (root, program, score, status) in [("it's right", RIGHT, 10, "passed"), ("wrong", WRONG, 0, "failed")]
    {
        sandbox.lay_out(&format!("{root}/submission"), &project("NQueens/", program));
        sandbox.out(&format!(
            r#"cd "{root}"; python3 -m zipfile -e ../grader.zip source; bash source/setup.sh &&
            cp source/run_autograder . && AUTOGRADER_ROOT=$PWD bash run_autograder"#
        ));
        let results: Value =
            serde_json::from_str(&sandbox.read(&format!("{root}/results/results.json"))).unwrap();
        let tests = results["tests"].as_array().unwrap();
        assert!(results["score"] == score && tests.len() == 4, "{results}");
        assert!(tests.iter().all(|test| test["status"] == status && test["output"].is_string()), "{results}");
        assert!(tests[0]["output"].as_str().unwrap().contains("all 2 boards"), "{results}");
    }
}

#[test]
#[ignore = "needs GCC"]
fn recursion_is_flagged_in_the_students_own_functions_alone() {
    let class = [
        ("a.c", "int f(int n, int s) { return n ? f(n - 1, s + n) : s; }", "f -> f"),
        (
            "b.c",
            "int g(int); static int f(int n, int s) { return g(n); } int g(int n) { return n ? f(n - 1, 0) : 0; }",
            "f -> g -> f",
        ),
        ("c.c", "int f(int n, int s) { /* f(n - 1) */ while (n) s += n--; return s; }", ""),
        (
            "d.cpp",
            "int f(int n, int s) { std::vector<int> v(n); std::map<int, int> m{{n, s}}; std::sort(v.begin(), v.end(), [](int a, int b) { return a > b; }); return m.size(); }",
            "",
        ),
        (
            "e.cpp",
            "int f(int n, int s) { std::function<int(int)> g = [&](int k) { return k ? g(k - 1) : s; }; return g(n); }",
            "a lambda in f -> a lambda in f",
        ),
        (
            "f.cpp",
            "struct B { int go(int n) { return n ? go(n - 1) : 0; } }; int f(int n, int) { return B().go(n); }",
            "B::go -> B::go",
        ),
        ("g.cpp", "int f(int n) { return n; } int f(int n, int s) { return f(n + s); }", ""),
    ];
    let sandbox = Sandbox::new();
    for (name, function, _) in class {
        let (compiler, headers) = match name.ends_with(".c") {
            true => ("gcc", ""),
            false => {
                ("g++", "#include <algorithm>\n#include <functional>\n#include <map>\n#include <vector>\n")
            }
        };
        sandbox.write(
            &format!("class/{name}/{name}"),
            format!("{headers}{function}\nint main(int n, char **v) {{ return f(n, 0); }}\n"),
        );
        sandbox.lay_out(&format!("class/{name}"), &project("", RIGHT));
        sandbox.write(&format!("class/{name}/Makefile"), format!("{MAKEFILE}\t@{compiler} -O2 {name}\n"));
    }
    let (rows, _) = sandbox.rows("--class class");
    assert!(rows.iter().all(|row| row["score"] == 10), "{rows:?}");
    assert_eq!(rows.iter().map(|row| &row["recursion"]).collect::<Vec<_>>(), class.map(|(.., cycle)| cycle));
}
