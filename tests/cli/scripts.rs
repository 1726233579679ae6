//! `scripts/grade.sh`, on programs that deserve each score.

use crate::Sandbox;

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
