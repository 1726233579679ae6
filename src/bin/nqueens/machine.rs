//! What this machine has to offer: threads and memory.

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
    Ok(cancellable().with_timeout(limits.timeout))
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
