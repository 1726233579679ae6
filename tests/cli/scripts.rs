//! `scripts/grade.sh`, on programs that deserve each score, and the recipes of `docs/clusters.md`.

use std::os::unix::process::ExitStatusExt;

use crate::{Sandbox, signal, wait_until};

/// Grades a program that runs `before` and then answers the boards that pass `filter`.
fn grade(before: &str, filter: &str, seconds: u32, status: i32) -> String {
    let program =
        format!("#!/bin/sh\n{before}\nawk '{{ print ({filter}) ? $0 : \"1\" }}' \"$1\" | nqueens - \"$2\"\n");
    let script = format!("chmod +x student; GRADE_SECONDS={seconds} \"$ROOT\"/scripts/grade.sh ./student");
    Sandbox::new().write("student", program).run(&script, status).out
}

#[test]
fn each_score_is_given_when_earned() {
    for (before, filter, seconds, verdict, score) in [
        ("", "1", 120, "right", 10),
        ("grep -q '^11 ' \"$1\" && sleep 60", "1", 3, "too slow", 8),
        ("", "$1 < 11", 120, "wrong", 0),
        ("", "NF == 3", 120, "wrong", 6),
        ("", "NF == 3 && $2 == 1", 120, "wrong", 5),
        ("kill -SEGV $$", "1", 120, "crashed", 0),
        ("exit 0", "1", 120, "wrote no output", 0),
    ] {
        let report = grade(before, filter, seconds, i32::from(score != 10));
        assert!(
            report.lines().next().unwrap().contains(verdict)
                && report.ends_with(&format!("score: {score}\n")),
            "{report}"
        );
    }
}

#[test]
fn a_submission_cannot_change_the_boards() {
    let sandbox = Sandbox::new();
    sandbox.write("student", "#!/bin/sh\necho '1 1 1' > testdata/grading.txt; echo '1 1' > \"$2\"\n");
    sandbox.out(
        "chmod +x student; mkdir scripts; cp \"$ROOT\"/scripts/grade.sh scripts; cp -r \"$ROOT\"/testdata .",
    );
    assert!(sandbox.run("chmod -R u+w testdata; scripts/grade.sh ./student", 1).out.ends_with("score: 0\n"));
}

#[test]
fn an_interrupt_ends_the_grading_and_the_submission() {
    let sandbox = Sandbox::new();
    sandbox
        .write("student", "#!/bin/sh\nexec 3> alive; touch started; sleep 1000\n")
        .out("chmod +x student; mkfifo alive");
    let mut reader = sandbox.shell("cat alive").spawn().unwrap();
    let mut grader =
        sandbox.shell("GRADE_SECONDS=1000 exec \"$ROOT\"/scripts/grade.sh ./student").spawn().unwrap();
    wait_until(|| sandbox.path("started").exists());
    signal(&grader, "INT");
    assert_eq!(grader.wait().unwrap().signal(), Some(2));
    assert!(reader.wait().unwrap().success());
}

/// `cargo install --git URL` gives up if it finds a second package with a binary.
#[test]
fn the_fuzz_crate_has_no_manifest_for_cargo_to_find() {
    assert_eq!(
        Sandbox::new().out("cd \"$ROOT\"; find benches examples scripts src tests -name Cargo.toml"),
        ""
    );
}

/// The stand-in for `sbatch` runs each job at once, with only the `SLURM_*` variables. By sbatch's manual, that is
/// the environment that `--export=NONE` leaves.
#[test]
fn a_slurm_count_needs_no_exported_variable() {
    let sbatch = r#"#!/bin/sh
cat > job; chmod +x job; tasks=1
for option; do case $option in --array=1-*) tasks=${option#*1-} ;; esac; done
for task in $(seq "$tasks"); do env -i SLURM_ARRAY_TASK_ID="$task" ./job >&2; done
echo 7
"#;
    let sandbox = Sandbox::new();
    sandbox.write("sbatch", sbatch).write("scontrol", "#!/bin/sh\necho 'MaxArraySize = 1001'\n");
    sandbox.out(r#"chmod +x sbatch scontrol; cp "$NQUEENS" "it's \$here""#);
    let submit =
        r#"PATH=$PWD:$PATH NQUEENS="./it's \$here" "$ROOT"/scripts/slurm_count.sh q 3 '8 4 4' --export=NONE"#;
    assert_eq!(sandbox.out(submit), "7 7\n");
    assert_eq!(sandbox.read("q/total.txt"), "8\n");
}

#[test]
#[ignore = "needs GNU parallel"]
fn the_parallel_recipe_fails_if_a_piece_does() {
    let page = include_str!("../../docs/clusters.md");
    let recipe = page.split("```").find(|block| block.contains("--pipepart")).unwrap();
    let recipe = format!("export HOME=$PWD; {}", recipe.strip_prefix("sh\n").unwrap());
    let sandbox = Sandbox::new();
    sandbox.write("boards.txt", "4 1 2\n3\n").out(&recipe);
    assert_eq!(sandbox.read("answers.txt"), "1 2 2 4 3 1 4 3\nNo Solution\n");
    sandbox.write("nqueens", "#!/bin/sh\ncat > /dev/null; exit 2\n").out("chmod +x nqueens");
    sandbox.run(&format!("PATH=$PWD:$PATH; {recipe}"), 1);
    assert_eq!(sandbox.out("tail -n +2 pieces.log | cut -f 7"), "2\n");
}
