//! Output files: no failure or signal loses data.

use std::fs;
use std::io::Write;
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use crate::{Sandbox, signal, wait_until};

#[test]
fn a_failed_run_leaves_every_file_as_it_was() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "8 1 1\n".repeat(1000)).write("answers.txt", "No Solution\n1 2 2 4 3 1 4 3\n");
    sandbox.refused("nqueens missing.txt in.txt", "cannot read missing.txt");
    sandbox.refused("nqueens answers.txt in.txt", "no valid board");
    sandbox.refused("ln in.txt twin; nqueens in.txt twin", "also read");
    sandbox.refused("nqueens solve < in.txt >> in.txt", "also read");
    sandbox.refused("nqueens in.txt no/such/folder", "cannot write");
    // The limit on a file's size stands in for a full disk.
    sandbox.refused("ulimit -f 1; nqueens in.txt answers.txt", "cannot write answers.txt");
    assert_eq!((sandbox.read("in.txt").len(), sandbox.read("answers.txt").lines().count()), (6000, 2));
    assert!(sandbox.files(".partial").is_empty());
}

#[test]
fn a_link_stays_a_link_and_permissions_are_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("real", "old").out("chmod 640 real; ln -s real link; ln -s new dangling; nqueens solve 1 -o link; nqueens solve 1 -o dangling");
    assert!(sandbox.path("link").is_symlink() && sandbox.path("dangling").is_symlink());
    assert_eq!(sandbox.read("real") + &sandbox.read("new"), "1 1\n1 1\n");
    assert_eq!(fs::metadata(sandbox.path("real")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
#[cfg(target_os = "linux")]
fn an_access_list_is_kept() {
    use rustix::fs::{XattrFlags, getxattr, setxattr};
    const ACL: &str = "system.posix_acl_access";
    // ACL entries of tag, permissions and id: the owner and user 1234 may write, and the group may do nothing.
    let entries =
        [(1u16, 6u16, u32::MAX), (2, 6, 1234), (4, 0, u32::MAX), (16, 6, u32::MAX), (32, 0, u32::MAX)];
    let bytes = entries
        .map(|(tag, rights, id)| [&tag.to_le_bytes()[..], &rights.to_le_bytes(), &id.to_le_bytes()].concat());
    let list = [vec![2, 0, 0, 0], bytes.concat()].concat();
    let sandbox = Sandbox::new();
    match setxattr(sandbox.write("out", "old").path("out"), ACL, &list, XattrFlags::empty()) {
        Err(rustix::io::Errno::NOTSUP) => return eprintln!("skipped: this file system has no access lists"),
        set => set.unwrap(),
    }
    sandbox.out("nqueens solve 1 -o out");
    let mut kept = [0; 100];
    let len = getxattr(sandbox.path("out"), ACL, &mut kept[..]).unwrap();
    assert_eq!((&kept[..len], sandbox.read("out").as_str()), (&list[..], "1 1\n"));
}

#[test]
fn pipes_and_open_descriptors_are_written_directly() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.out("mkfifo pipe; cat pipe & nqueens solve 1 -o pipe; wait"), "1 1\n");
    assert!(fs::metadata(sandbox.path("pipe")).unwrap().file_type().is_fifo());
    sandbox.out("{ echo before; nqueens solve 1 -o /dev/fd/1; echo after; } > log");
    assert_eq!(sandbox.read("log"), "before\n1 1\nafter\n");
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    for script in ["nqueens list 18 | head -1", "(yes 8 || true) | nqueens solve | head -1"] {
        let ran = Sandbox::new().run(script, 0);
        assert_eq!((ran.out.lines().count(), ran.err.as_str()), (1, ""));
    }
}

#[test]
fn a_signal_keeps_the_old_file_and_the_finished_lines() {
    // Once while it waits for input, and once in a search that would take years.
    for (name, number, threads, slow) in [("INT", 2, 1, ""), ("TERM", 15, 2, "1000\n")] {
        let sandbox = Sandbox::new();
        let mut command = sandbox
            .write("out.txt", "old")
            .shell(&format!("exec nqueens - out.txt --first --threads {threads}"));
        let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        input.write_all(b"1\n").unwrap();
        wait_until(|| sandbox.files(".partial").iter().any(|name| sandbox.read(name) == "1 1\n"));
        input.write_all(slow.as_bytes()).unwrap();
        signal(&child, name);
        let output = child.wait_with_output().unwrap();
        let partial = sandbox.files(".partial").remove(0);
        assert_eq!(output.status.signal(), Some(number));
        assert!(String::from_utf8(output.stderr).unwrap().contains(&partial));
        assert_eq!(sandbox.read("out.txt") + &sandbox.read(&partial), "old1 1\n");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_signal_that_was_ignored_stays_ignored() {
    let sandbox = Sandbox::new();
    let mut child =
        sandbox.shell("trap '' INT; exec nqueens - out.txt").stdin(Stdio::piped()).spawn().unwrap();
    wait_until(|| !sandbox.files(".partial").is_empty());
    signal(&child, "INT");
    child.stdin.take().unwrap().write_all(b"1\n").unwrap();
    assert!(child.wait().unwrap().success() && sandbox.read("out.txt") == "1 1\n");
}

#[test]
fn two_runs_on_one_output_do_not_mix() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a", "1\n".repeat(200_000))
        .write("b", "2\n".repeat(200_000))
        .out("nqueens a out & nqueens b out; wait");
    assert!(["1 1\n", "No Solution\n"].iter().any(|line| sandbox.read("out") == line.repeat(200_000)));
}

#[test]
#[cfg(target_os = "linux")]
fn memory_is_bounded_and_a_shortage_is_told() {
    let sandbox = Sandbox::new();
    let lines = sandbox
        .write("in.txt", "100000\n".repeat(150))
        .out("ulimit -d 100000; nqueens in.txt --threads 2 | wc -l");
    assert_eq!(lines.trim(), "150");
    let ran = sandbox.run("ulimit -d 60000; printf '10000000 1 1\\n1\\n' | nqueens solve --threads 1", 3);
    assert!(ran.out == "Unknown\n1 1\n" && ran.err.contains("MiB of memory"), "{}", ran.err);
    sandbox.refused("ulimit -d 100000; nqueens count 28 --threads 1", "MiB of memory");
}

#[test]
fn help_that_cannot_be_written_is_a_failure() {
    let sandbox = Sandbox::new();
    for arguments in ["--help", "--version", "solve -h"] {
        sandbox.refused(&format!("nqueens {arguments} > /dev/full"), "cannot write to standard output");
    }
}

#[test]
#[ignore = "needs the right to make a PID namespace"]
fn process_1_exits_with_the_status_of_its_signal() {
    let script = "unshare --pid --fork nqueens count 24 --checkpoint part &
        until [ -s part ]; do sleep 0.01; done; kill -TERM $(cat /proc/$!/task/$!/children); wait $!";
    Sandbox::new().run(script, 143);
}
