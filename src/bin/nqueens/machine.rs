//! What this machine has to offer: threads and memory.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use anyhow::{Context, Result};
use nqueens::Solver;
use sysinfo::{MemoryRefreshKind, System};

use crate::cli::Limits;
use crate::report::Report;
use crate::signals;

/// A solver that obeys the signals.
pub fn cancellable() -> Solver {
    Solver::new().with_cancel_flag(signals::cancel_flag())
}

/// A seed that nobody can foresee.
pub fn fresh_seed() -> u64 {
    RandomState::new().hash_one(0) >> 11
}

/// Starts the threads, and returns a solver that obeys the options too.
pub fn solver(limits: &Limits, report: &Report) -> Result<Solver> {
    // Idle threads search each other for work, which thousands of them on a few cores never finish.
    const MOST_A_CORE: usize = 8;
    let mut threads = limits.threads.map_or(0, usize::from);
    if threads > MOST_A_CORE {
        let most = MOST_A_CORE * std::thread::available_parallelism().map_or(1, usize::from);
        if threads > most {
            report.note(format_args!("using {most} threads, which is {MOST_A_CORE} for each core"));
            threads = most;
        }
    }
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build_global()
        .context("cannot start the threads")?;
    Ok(cancellable().with_timeout(limits.timeout).with_memory_gauge(memory))
}

/// The bytes that this process may use: the least of the machine's, its control group's and its own limits.
fn memory() -> u64 {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let machine = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    let membership = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let group = group_limit(&membership, Path::new("/sys/fs/cgroup"));
    [machine, group].into_iter().chain(process_limits()).flatten().min().unwrap_or(u64::MAX)
}

/// The least limit on this process's control group and all above it, which is where Slurm, systemd and
/// containers set theirs. sysinfo reads the root's alone.
fn group_limit(membership: &str, root: &Path) -> Option<u64> {
    let of_line = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (root, file) = match controllers {
            "" => (root.to_owned(), "memory.max"),
            _ if controllers.split(',').any(|name| name == "memory") => {
                (root.join("memory"), "memory.limit_in_bytes")
            }
            _ => return None,
        };
        let limit =
            |group: &Path| fs::read_to_string(root.join(group).join(file)).ok()?.trim().parse::<u64>().ok();
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(limit).min()
    };
    membership.lines().filter_map(of_line).min()
}

#[cfg(unix)]
fn process_limits() -> [Option<u64>; 2] {
    use rustix::process::{Resource, getrlimit};
    [Resource::Data, Resource::As].map(|resource| getrlimit(resource).current)
}

#[cfg(not(unix))]
fn process_limits() -> [Option<u64>; 0] {
    []
}

#[cfg(test)]
mod tests {
    use std::fs;

    #[test]
    fn the_least_limit_above_the_process_counts() {
        let root = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("slurm/memory.max", "9000\n"),
            ("slurm/job/memory.max", "5000\n"),
            ("slurm/job/task/memory.max", "max\n"),
            ("memory/old/memory.limit_in_bytes", "700\n"),
        ] {
            let file = root.path().join(file);
            fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(file, limit)).unwrap();
        }
        let limit = |membership| super::group_limit(membership, root.path());
        assert_eq!(limit("0::/slurm/job/task\n"), Some(5000));
        assert_eq!(limit("5:cpu:/slurm\n4:memory:/old/step\n0::/\n"), Some(700));
        assert_eq!(limit("0::/other\n"), None);
    }
}
