//! Runs a long call on threads of its own, while the caller, with the GIL released, watches for Ctrl-C.
//!
//! rayon's global pool is never used: a forked process would inherit it without its threads.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use nqueens::{Cause, CountError, Solver, Stopped};
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyTimeoutError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::board::refusal;

/// Up to this size a completion takes at most milliseconds, and no thread.
pub const LARGEST_QUICK: u32 = 16;
const BETWEEN_CHECKS: Duration = Duration::from_millis(20);

/// The last call's pool, with its process and the threads asked for. It is touched only under the GIL,
/// so no fork finds it locked.
static IDLE: Mutex<Option<((u32, usize), ThreadPool)>> = Mutex::new(None);

/// The keywords that long calls share.
#[derive(FromPyObject)]
pub struct Limits(Option<f64>, Option<usize>);

pub struct Work {
    pub solver: Solver,
    cancel: Arc<AtomicBool>,
    timeout: Option<Duration>,
    threads: usize,
}

impl Work {
    pub fn new(Limits(seconds, threads): Limits) -> PyResult<Self> {
        let timeout =
            seconds.filter(|&seconds| seconds != f64::INFINITY).map(Duration::try_from_secs_f64).transpose();
        let timeout = timeout.map_err(|_| refusal("timeout is a number of seconds, from 0"))?;
        // Idle rayon threads try to steal work from each other; with thousands on a few cores, that never ends.
        let threads = threads.map_or(0, |threads| {
            threads.min(8 * std::thread::available_parallelism().map_or(1, usize::from))
        });
        let cancel = Arc::default();
        let solver =
            Solver::new().with_timeout(timeout).with_cancel_flag(Arc::clone(&cancel)).with_machine_memory();
        Ok(Self { solver, cancel, timeout, threads })
    }

    pub fn unlimited() -> PyResult<Self> {
        Self::new(Limits(None, None))
    }

    /// Runs `job` on the pool. After Ctrl-C it fails, and so does every later call.
    pub fn run<T: Send>(&self, py: Python, job: impl FnOnce() -> T + Send) -> PyResult<T> {
        if self.is_cancelled() {
            return Err(PyRuntimeError::new_err("this was interrupted, and cannot go on"));
        }
        let pool = self.take_pool()?;
        let (mut result, mut interrupt) = (None, None);
        py.detach(|| {
            let (running, ended) = mpsc::channel::<()>();
            pool.in_place_scope(|scope| {
                scope.spawn(|_| {
                    let _running = running;
                    result = Some(job());
                });
                while interrupt.is_none()
                    && ended.recv_timeout(BETWEEN_CHECKS) == Err(mpsc::RecvTimeoutError::Timeout)
                {
                    interrupt = Python::try_attach(|py| py.check_signals().err()).flatten();
                    self.cancel.store(interrupt.is_some(), Ordering::Relaxed);
                }
            });
        });
        *IDLE.lock().unwrap_or_else(PoisonError::into_inner) =
            Some(((std::process::id(), self.threads), pool));
        interrupt.map_or_else(|| Ok(result.expect("a job that panics never gets here")), Err)
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.load(Ordering::Relaxed)
    }

    fn take_pool(&self) -> PyResult<ThreadPool> {
        match IDLE.lock().unwrap_or_else(PoisonError::into_inner).take() {
            Some((key, pool)) if key == (std::process::id(), self.threads) => return Ok(pool),
            // After a fork, the pool's threads are the parent's, and waking them could deadlock.
            Some(((process, _), pool)) if process != std::process::id() => std::mem::forget(pool),
            _ => {}
        }
        ThreadPoolBuilder::new()
            .num_threads(self.threads)
            .build()
            .map_err(|error| PyRuntimeError::new_err(error.to_string()))
    }

    /// The exception for a stop. Ctrl-C has raised its own by then.
    pub fn error(&self, stopped: Stopped) -> PyErr {
        match (stopped.cause(), self.timeout) {
            (Cause::Time, Some(timeout)) => {
                PyTimeoutError::new_err(format!("no answer within {} s", timeout.as_secs_f64()))
            }
            (Cause::Memory, _) => PyMemoryError::new_err(stopped.to_string()),
            _ => PyRuntimeError::new_err(stopped.to_string()),
        }
    }

    pub fn count_error(&self, error: CountError) -> PyErr {
        match error {
            CountError::Stopped(stopped) => self.error(stopped),
            CountError::OutOfMemory { .. } => PyMemoryError::new_err(error.to_string()),
            error => refusal(error),
        }
    }

    /// Runs `job` on a solver of its own, and fails if that gave `Unknown`.
    pub fn answer<T: Send>(
        &self,
        py: Python,
        first: bool,
        job: impl FnOnce(&mut Solver) -> T + Send,
    ) -> PyResult<T> {
        let mut solver = self.solver.clone().with_first(first);
        let answer = self.run(py, || job(&mut solver))?;
        solver.last_stop().map_or(Ok(answer), |stopped| Err(self.error(stopped)))
    }
}
