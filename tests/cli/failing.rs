//! System calls that fail, by way of `failing.c`.
#![cfg(all(target_os = "linux", target_env = "gnu"))]

use crate::Sandbox;

/// A sandbox with the files `in.txt` and `out.txt`.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "1\n").write("out.txt", "old");
    sandbox.out("cc -std=gnu11 -shared -fPIC \"$ROOT\"/tests/cli/failing.c -o failing.so -ldl");
    sandbox
}

fn failing(call: &str, arguments: &str) -> String {
    format!("FAIL={call} LD_PRELOAD=./failing.so nqueens {arguments}")
}

#[test]
fn a_file_that_fails_to_close_replaces_nothing() {
    let sandbox = sandbox();
    sandbox.refused(&failing("close", "in.txt out.txt"), "cannot write out.txt: Disk quota exceeded");
    assert!(sandbox.read("out.txt") == "old" && sandbox.files(".partial").is_empty());
}

#[test]
fn finished_answers_survive_a_failed_chmod_or_rename() {
    let sandbox = sandbox();
    let err = sandbox.run(&failing("rename", "in.txt out.txt"), 2).err;
    let kept = sandbox.files(".partial").remove(0);
    assert!(err.contains(&kept) && sandbox.read(&kept) == "1 1\n" && sandbox.read("out.txt") == "old");
    for (call, message) in [("mounted", ""), ("fchmod", "will not keep its permissions")] {
        let err = sandbox.write("out.txt", "old and long").run(&failing(call, "in.txt out.txt"), 0).err;
        assert!(err.contains(message) && sandbox.read("out.txt") == "1 1\n");
        assert_eq!(sandbox.files(".partial").len(), 1);
    }
}

#[test]
fn a_file_system_without_locks_is_named() {
    let sandbox = sandbox();
    sandbox.refused(&failing("flock", "count 12 --checkpoint q.part"), "Function not implemented");
    assert!(sandbox.files(".part").is_empty());
}

#[test]
fn threads_that_cannot_start_cause_no_panic() {
    let sandbox = sandbox();
    sandbox.refused(&failing("threads", "in.txt --threads 2"), "cannot start the threads");
    assert_eq!(sandbox.out(&failing("threads", "count 13")), "73712\n");
    let report = sandbox.run(&failing("threads", "export 15 --check"), 1).out;
    assert!(report.contains("queens15.txt: wrong: the file is missing"));
}

#[test]
fn a_panic_in_a_worker_is_an_internal_error() {
    let sandbox = sandbox();
    // Large enough to be worth the threads.
    sandbox.write("in.txt", "12\n");
    sandbox.refused(&failing("clock", "in.txt out.txt --threads 2"), "in.txt: internal error at line 1");
    sandbox.refused(
        &failing("clock", "count 25 --threads 2 --timeout 1h"),
        "internal error on the board of <command line>:1",
    );
    assert!(sandbox.read("out.txt") == "old" && sandbox.files(".partial").is_empty());
}
