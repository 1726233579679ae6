//! How much memory there is.

use std::fs;
use std::path::Path;

use sysinfo::{MemoryRefreshKind, System};

/// The bytes that this process may use: the least of the machine's, its control group's and its own limits.
pub(super) fn memory() -> u64 {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let machine = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    let membership = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let group = group_limit(&membership, Path::new("/sys/fs/cgroup"));
    [machine, group].into_iter().chain(process_limits()).flatten().min().unwrap_or(u64::MAX)
}

/// The least limit on this process's control group and all above it, which is where Slurm, systemd and
/// containers set theirs. sysinfo reads only the root group's.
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

/// What is left of the limits on data and on address space. Both count more than the heap, such as each thread's stack.
#[cfg(unix)]
fn process_limits() -> [Option<u64>; 2] {
    use rustix::process::{Resource, getrlimit};
    [(Resource::Data, "VmData:"), (Resource::As, "VmSize:")].map(|(resource, field)| {
        let limit = getrlimit(resource).current?;
        // Starts the pool, so that its stacks are counted.
        super::threads::count();
        let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
        let kib = status.split_once(field).and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
        Some(limit.saturating_sub(1024 * kib.unwrap_or(0u64)))
    })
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
