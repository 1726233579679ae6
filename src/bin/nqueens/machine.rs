//! What this machine has to offer: threads, memory and a fresh seed.

use std::hash::{BuildHasher, RandomState};

use anyhow::{Context, Result};
use nqueens::Solver;

use crate::cli::Limits;
use crate::report::Report;
use crate::signals;

/// Under `ulimit -v`, starts the program again with one malloc arena. glibc otherwise reserves 64 MiB of the address
/// space for each thread, and only the environment can change that without unsafe code.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn spare_address_space() {
    use std::os::unix::process::CommandExt;
    use std::{env, process};

    use rustix::process::{Resource, getrlimit};

    const ARENAS: &str = "MALLOC_ARENA_MAX";
    if getrlimit(Resource::As).current.is_some()
        && env::var_os(ARENAS).is_none()
        && let Ok(program) = env::current_exe()
    {
        // If this fails, the run goes on with less room.
        let _ = process::Command::new(program).args(env::args_os().skip(1)).env(ARENAS, "1").exec();
    }
}

/// A solver that obeys the signals, and keeps within the machine's memory.
pub fn cancellable() -> Solver {
    Solver::new().with_cancel_flag(signals::cancel_flag()).with_machine_memory()
}

/// An unpredictable seed.
pub fn fresh_seed() -> u64 {
    RandomState::new().hash_one(0) >> 11
}

/// Like [`cancellable`], and applies `--threads` and `--timeout`.
pub fn solver(limits: &Limits, report: &Report) -> Result<Solver> {
    // Idle rayon threads try to steal work from each other; with thousands on a few cores, that never ends.
    const MOST_A_CORE: usize = 8;
    let mut threads = limits.threads.map_or(0, usize::from);
    if threads > MOST_A_CORE {
        let most = MOST_A_CORE * std::thread::available_parallelism().map_or(1, usize::from);
        if threads > most {
            report.note(format_args!("using {most} threads, which is {MOST_A_CORE} for each core"));
            threads = most;
        }
    }
    // Without `--threads`, the library starts the pool only when the work needs it.
    if threads > 0 {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build_global()
            .context("cannot start the threads")?;
    }
    Ok(cancellable().with_timeout(limits.timeout))
}
