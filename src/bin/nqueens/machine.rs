//! What this machine has to offer: threads and a fresh seed.

use std::hash::{BuildHasher, RandomState};

use anyhow::{Context, Result};
use nqueens::Solver;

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

/// A solver that obeys the options too.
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
    // By default the library starts them, if the work turns out to be worth it.
    if threads > 0 {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build_global()
            .context("cannot start the threads")?;
    }
    Ok(cancellable().with_timeout(limits.timeout).with_machine_memory())
}
