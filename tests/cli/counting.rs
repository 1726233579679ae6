use std::fs;

use crate::support::published;
use crate::{Sandbox, signal, wait_until};

fn total(size: u32) -> String {
    format!("{}\n", published(size, 1))
}

#[test]
fn files_limits_and_symmetry_classes() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.out("printf '8\\n8 4 4\\n14\\n' | nqueens count"), "92\n8\n365596\n");
    assert_eq!(
        sandbox.out("printf '8\\n12\\n50\\n' | nqueens count --fundamental --limit 100"),
        "12\n100\n100\n"
    );
    assert_eq!(sandbox.out("nqueens count 13 --fundamental"), format!("{}\n", published(13, 2)));
    assert_eq!(sandbox.run("nqueens count 22 --timeout 1ms", 3).out, "Unknown\n");
}

#[test]
fn merge_sums_only_a_whole_sound_set() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.out("for i in 1 2 3; do nqueens count 14 --shard $i/3 --checkpoint p$i; done"), "");
    assert_eq!(sandbox.out("nqueens merge p3 p1 p2"), total(14));
    assert_eq!(sandbox.out("nqueens merge p? --fundamental"), format!("{}\n", published(14, 2)));
    sandbox.out("nqueens count 13 --shard 1/3 --checkpoint other; head -3 p1 > started; sed 's/tally /tally 1/' p1 > damaged");
    for (files, reason) in [
        ("", "missing: shard 1 of 3"),
        ("p1 p1", "repeated"),
        ("other", "other: foreign"),
        ("started", "unfinished"),
        ("damaged", "checksum"),
    ] {
        sandbox.refused(&format!("nqueens merge {files} p2 p3"), reason);
    }
}

#[test]
fn a_refused_checkpoint_is_left_untouched() {
    let sandbox = Sandbox::new();
    sandbox
        .write("notes", "my notes")
        .out("nqueens count 13 --checkpoint saved; sed 's/tally /tally 1/' saved > damaged");
    let before = sandbox.out("cksum *");
    sandbox.refused("nqueens count 12 --checkpoint saved", "another board");
    sandbox.refused("nqueens count 13 --checkpoint saved --shard 1/2", "shard 1/1");
    sandbox.refused("nqueens count 13 --checkpoint damaged", "damaged");
    sandbox.refused("nqueens count 13 --checkpoint notes", "not a checkpoint");
    sandbox.refused("nqueens count 13 --checkpoint saved -o saved", "also read");
    assert_eq!(sandbox.out("nqueens count 13 --checkpoint saved"), total(13));
    assert_eq!(sandbox.out("cksum *"), before);
}

#[test]
fn a_file_cut_off_anywhere_resumes() {
    let sandbox = Sandbox::new();
    sandbox.out("nqueens count 12 --checkpoint whole");
    let whole = sandbox.read("whole");
    for len in (0..whole.len()).step_by(9) {
        assert_eq!(sandbox.write("cut", &whole[..len]).out("nqueens count 12 --checkpoint cut"), total(12));
        assert_eq!(sandbox.out("nqueens merge cut"), total(12));
    }
}

#[test]
fn a_count_is_locked_and_survives_signals_and_a_full_disk() {
    let sandbox = Sandbox::new();
    let len = || fs::metadata(sandbox.path("saved")).map_or(0, |file| file.len());
    sandbox.refused("ulimit -f 0; nqueens count 18 --checkpoint saved", "checkpoint");
    for name in ["KILL", "INT"] {
        let before = len().max(110);
        let mut child = sandbox
            .shell("NQUEENS_SIMD=off exec nqueens count 23 --checkpoint saved --threads 1 -q")
            .spawn()
            .unwrap();
        wait_until(|| len() > before);
        sandbox.refused("nqueens count 23 --checkpoint saved", "another run");
        signal(&child, name);
        assert!(!child.wait().unwrap().success());
    }
    sandbox.refused("nqueens merge saved", "unfinished");
}

/// Each of these checkpoints was saved part way through its count.
#[test]
fn stored_checkpoints_of_version_1_resume() {
    let sandbox = Sandbox::new();
    sandbox.out("cp \"$ROOT\"/testdata/checkpoints/* .");
    assert_eq!(sandbox.out("nqueens count 15 --checkpoint v1-odd.part --threads 3"), total(15));
    sandbox.out("NQUEENS_SIMD=off nqueens count 16 --shard 2/2 --checkpoint v1-even-2.part");
    assert_eq!(sandbox.out("nqueens merge v1-even-?.part"), total(16));
    assert_eq!(
        sandbox.out("nqueens count 15 2 5 --checkpoint v1-given.part"),
        sandbox.out("nqueens list 15 2 5 | wc -l").trim_start()
    );
    // A board with too few open squares for the join.
    let scattered = "30 1 26 6 2 7 5 9 4 11 23 12 29 15 24 16 21 18 28 20 9 21 27 24 7 30 14";
    assert_eq!(
        sandbox.out(&format!("nqueens count {scattered} --checkpoint v1-prefix.part")),
        sandbox.out(&format!("nqueens list {scattered} | wc -l")).trim_start()
    );
}

#[test]
fn a_checkpoint_resumes_by_its_own_scheme() {
    let sandbox = Sandbox::new();
    // By default, this board is counted by the other scheme.
    sandbox.out("nqueens count 14 --shard 1/2 --checkpoint a --scheme prefix-1; head -3 a > started");
    sandbox.out(
        "nqueens count 14 --shard 1/2 --checkpoint started; nqueens count 14 --shard 2/2 --checkpoint b",
    );
    assert!(
        sandbox.read("started").contains("work prefix-1 ") && sandbox.read("b").contains("work lattice-1 ")
    );
    sandbox.refused("nqueens merge started b", "with `--scheme prefix-1`");
    sandbox
        .refused("nqueens count 14 --shard 2/2 --checkpoint b --scheme prefix-1", "another way (lattice-1");
    sandbox.out("nqueens count 14 --shard 2/2 --checkpoint c --scheme prefix-1");
    assert_eq!(sandbox.out("nqueens merge started c"), total(14));
    // A header that was cut short names no scheme yet.
    assert_eq!(sandbox.out("head -c 68 a > torn; nqueens count 14 --checkpoint torn"), total(14));
    assert_eq!(sandbox.out("nqueens count 8 4 4 --scheme lattice-1"), "8\n");
    sandbox.refused("nqueens count 8 --scheme lattice-0", "lattice-1, prefix-1");
    sandbox.refused("nqueens count 9 --checkpoint new -o new", "also read");
}

/// A checkpoint with `more` added to its last tally, and sound checksums.
fn with_wrong_tally(text: &str, more: u128) -> String {
    let (start, last) = text.rsplit_once(" tally ").unwrap();
    let start = format!("{start} tally {} ", last.split(' ').next().unwrap().parse::<u128>().unwrap() + more);
    format!("{start}{:08x}\n", crc32fast::hash(start.as_bytes()))
}

#[test]
fn an_audit_finds_a_wrong_tally_in_each_scheme() {
    for scheme in ["lattice-1", "lattice-2", "prefix-1"] {
        let sandbox = Sandbox::new();
        sandbox.out(&format!(
            "for i in 1 2; do nqueens count 13 --shard $i/2 --checkpoint $i --scheme {scheme}; done"
        ));
        assert_eq!(sandbox.out("nqueens merge 1 2 --audit 100%"), total(13));
        // Eight more solutions pass the test by symmetry, and one more does not.
        sandbox
            .write("eight", with_wrong_tally(&sandbox.read("2"), 24))
            .write("one", with_wrong_tally(&sandbox.read("2"), 3));
        assert_eq!(sandbox.out("nqueens merge 1 eight --audit 0%"), "73720\n");
        for (arguments, cause) in
            [("eight --audit 100%", "audit failed: eight:"), ("one --audit 0%", "modulo 8")]
        {
            let ran = sandbox.run(&format!("nqueens merge 1 {arguments}"), 1);
            assert!(ran.out.is_empty() && ran.err.contains(cause), "{scheme}: {}", ran.err);
        }
        sandbox.refused("nqueens merge 1 one --fundamental", "modulo 8");
        let alone = sandbox.run("nqueens merge 1 --audit 100%", 2);
        assert!(alone.out.is_empty() && alone.err.starts_with("missing: shard 2"), "{}", alone.err);
        assert!(alone.err.contains("were counted again, and the total was not tested"), "{}", alone.err);
        assert!(sandbox.run("nqueens merge eight --audit 100%", 1).err.contains("audit failed: eight:"));
        sandbox.refused("nqueens merge 1 1 --audit 100%", "repeated");
        sandbox.refused("nqueens merge 1 2 --audit 1", "such as 1%");
    }
    let sandbox = Sandbox::new();
    for (board, count) in
        [("1", "1\n"), ("2", "0\n"), ("4 1 2 2 4 3 1 4 3", "1\n"), ("4 1 1 2 2", "0\n"), ("8 4 4", "8\n")]
    {
        assert_eq!(
            sandbox.out(&format!(
                "rm -f a; nqueens count {board} --checkpoint a > b; nqueens merge a --audit 100%"
            )),
            count
        );
    }
    sandbox.refused("nqueens merge a --audit 0%", "would check nothing");
}

#[test]
fn finished_work_decides_which_scheme_is_foreign() {
    let sandbox = Sandbox::new();
    sandbox.out("nqueens count 13 --shard 1/2 --checkpoint old --scheme lattice-1");
    sandbox.out("nqueens count 13 --shard 2/2 --checkpoint all --scheme lattice-2; head -3 all > new");
    sandbox.refused("nqueens merge old new --threads 1", "new file with `--scheme lattice-1`");
}

#[test]
fn a_range_of_sizes_is_labelled() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.out("nqueens count 3-5,8 --limit 50"), "3 0\n4 2\n5 10\n8 50\n");
    assert_eq!(sandbox.out("nqueens count 8,4,4"), "8\n");
    assert!(
        sandbox
            .out("nqueens count 4-5 --format json")
            .ends_with("\"n\":5,\"status\":\"solved\",\"count\":\"10\"}\n")
    );
    assert_eq!(
        sandbox.run("nqueens count 4,22-22,40-50 --timeout 0.5", 4).out,
        "4 2\n22 Unknown\n40 Invalid Input\n"
    );
    sandbox.refused("nqueens count 9-4", "backwards");
    sandbox.refused("nqueens count 4-9 --checkpoint c", "one board");
}

#[test]
fn only_the_command_line_names_its_flags() {
    let (sandbox, solver) = (Sandbox::new(), nqueens::Solver::new());
    sandbox.refused("nqueens count 33", "a count with a limit takes any board (`--limit K`)");
    assert!(sandbox.run("nqueens count 33-34", 4).err.contains("(`--limit K`)"));
    assert_eq!(
        solver.plan(&nqueens::Board::new(33).unwrap()).unwrap_err().to_string(),
        "a full count is limited to 32 empty columns; a count with a limit takes any board"
    );
    sandbox.out("nqueens count 8 --shard 1/2 --checkpoint a --scheme prefix-1");
    sandbox.out("nqueens count 8 --shard 2/2 --checkpoint b --scheme lattice-1");
    sandbox.refused("nqueens merge a b", "into a new file with `--scheme prefix-1`");
    let merged = nqueens::merge(&solver, &["a", "b"].map(|name| sandbox.path(name)), false);
    let Err(nqueens::LongCountError::Shards(problems)) = merged else { panic!("{merged:?}") };
    assert!(problems[0].ends_with("into a new file with the scheme prefix-1"), "{problems:?}");
}

/// Address space is also taken by the program, the threads' stacks, and glibc's malloc arenas of 64 MiB each.
#[test]
#[cfg(target_os = "linux")]
fn a_count_in_little_address_space_runs_or_is_refused() {
    let sandbox = Sandbox::new();
    for (kib, threads) in
        [50_000, 150_000, 220_000].into_iter().flat_map(|kib| [1, 2, 8].map(|threads| (kib, threads)))
    {
        // Size 20 allocates its lists at once, and need not finish.
        for (arguments, answer) in [("17", total(17)), ("20 --timeout 0.2", "Unknown\n".into())] {
            let script =
                format!("ulimit -v {kib}; nqueens count {arguments} --threads {threads} -q 2>&1 || true");
            let said = sandbox.out(&script);
            let is_refused = said.contains("MiB of memory") || said.contains("cannot start the threads");
            assert!(said == answer || is_refused, "{script}: {said}");
        }
    }
}
