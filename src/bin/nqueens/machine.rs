//! What this machine has to offer: threads and memory.

use anyhow::{Context, Result};
use nqueens::Solver;
use sysinfo::{MemoryRefreshKind, System};

use crate::cli::Effort;
use crate::signals;

/// Starts the threads, and returns a solver that obeys the options and the signals.
pub fn solver(effort: &Effort) -> Result<Solver> {
    let threads = effort.threads.map_or(0, usize::from);
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build_global()
        .context("cannot start the threads")?;
    Ok(Solver::new().with_timeout(effort.timeout).with_cancel_flag(signals::cancel_flag()))
}

/// The bytes that this process may use: the least of the machine's, the container's and its own limits.
pub fn memory() -> u64 {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let machine = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    let container = machine.and_then(|_| system.cgroup_limits()).map(|limits| limits.total_memory);
    [machine, container].into_iter().chain(process_limits()).flatten().min().unwrap_or(u64::MAX)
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
