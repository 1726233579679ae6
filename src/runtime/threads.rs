//! Work on the current rayon pool. A panic in any task reaches whoever waits for that task.

use std::any::Any;
use std::error::Error;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

pub(crate) use rayon::{Scope, in_place_scope as scope};

/// How many threads may work at once. It is 1 where none can be started; rayon itself would panic.
pub(crate) fn count() -> usize {
    // Only an OS error has a source. The other kind of error means that the pool already exists.
    static HAS_GLOBAL_POOL: LazyLock<bool> = LazyLock::new(|| {
        !rayon::ThreadPoolBuilder::new().build_global().is_err_and(|error| error.source().is_some())
    });
    if is_worker() || *HAS_GLOBAL_POOL { rayon::current_num_threads() } else { 1 }
}

/// Whether the caller is itself one of a pool's threads.
fn is_worker() -> bool {
    rayon::current_thread_index().is_some()
}

/// Starts a thread outside the pool, for work that may block for ever.
pub(crate) fn detach<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> std::io::Result<()> {
    std::thread::Builder::new().spawn(job).map(drop)
}

/// The next message, if one comes within `patience`. One of the pool's own threads runs tasks meanwhile:
/// if all of them just waited, none would be left to send anything.
pub(crate) fn receive<T>(messages: &mpsc::Receiver<T>, patience: Duration) -> Option<T> {
    if !is_worker() {
        return messages.recv_timeout(patience).ok();
    }
    messages.try_recv().ok().or_else(|| {
        let was_idle = rayon::yield_now() != Some(rayon::Yield::Executed);
        was_idle.then(|| messages.recv_timeout(Duration::from_millis(1)).ok())?
    })
}

/// The result of `job`, or the message that it panicked with.
#[inline(always)]
pub(crate) fn guarded<T>(job: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(job)).map_err(message)
}

#[cold]
fn message(panic: Box<dyn Any + Send>) -> String {
    let literal = panic.downcast_ref::<&str>().map(|&text| text.to_owned());
    literal.or_else(|| panic.downcast_ref::<String>().cloned()).unwrap_or_else(|| "a panic".into())
}

/// Locks `mutex` and ignores poisoning, as panics are propagated by other means.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `job` on each task until one returns true, and gives back the tasks up to and including
/// that one, in order. Later tasks are dropped, whether or not they ran. So the result is what one
/// thread would get.
///
/// The caller works through the tasks itself, with any idle threads, and then sleeps until those finish
/// theirs. With rayon's own joins it would steal unrelated work while it waited, such as other boards
/// of a batch, and so overrun this board's timeout.
pub(crate) fn run_until<T: Send + 'static>(
    tasks: Vec<T>,
    job: impl Fn(&mut T) -> bool + Send + Sync + 'static,
) -> Vec<T> {
    let helpers = match tasks.len() {
        0 | 1 => 0,
        tasks => tasks.min(count()) - 1,
    };
    let mut finished: Vec<Option<T>> = tasks.iter().map(|_| None).collect();
    let shared = Arc::new((Mutex::new(tasks.into_iter().enumerate()), AtomicUsize::new(usize::MAX), job));
    let (sender, results) = mpsc::channel();
    let work = {
        let shared = Arc::clone(&shared);
        move || {
            let (queue, winner, job) = &*shared;
            while winner.load(Ordering::Relaxed) == usize::MAX {
                let Some((i, mut task)) = lock(queue).next() else {
                    break;
                };
                let won = catch_unwind(AssertUnwindSafe(|| job(&mut task)));
                if !matches!(won, Ok(false)) {
                    winner.fetch_min(i, Ordering::Relaxed);
                }
                // The receiver is gone once an earlier task has won.
                let _ = sender.send((i, won.map(|_| task)));
            }
        }
    };
    for _ in 0..helpers {
        rayon::spawn(work.clone());
    }
    work();

    let mut in_order = Vec::with_capacity(finished.len());
    while in_order.len() < finished.len() && in_order.len() <= shared.1.load(Ordering::Relaxed) {
        if let Some(task) = finished[in_order.len()].take() {
            in_order.push(task);
        } else if let Ok((i, task)) = results.recv() {
            finished[i] = Some(task.unwrap_or_else(|panic| resume_unwind(panic)));
        }
    }
    in_order
}

/// Runs `job` on each of `numbers`, with a thread for each worker if that many are idle. Returns the results in order,
/// up to and including the first failure.
pub(crate) fn map_in_order<W: Send + 'static, T: Send + 'static, E: Send + 'static>(
    workers: &mut Vec<W>,
    numbers: Range<u64>,
    job: impl Fn(&mut W, u64) -> Result<T, E> + Send + Sync + 'static,
) -> Vec<Result<T, E>> {
    let numbers = Mutex::new(numbers);
    let tasks = run_until(
        workers.drain(..).map(|worker| (worker, Vec::new())).collect(),
        move |(worker, results)| {
            let next = || lock(&numbers).next();
            while let Some(number) = next() {
                let result = job(worker, number);
                if result.is_err() {
                    *lock(&numbers) = 0..0;
                }
                results.push((number, result));
            }
            false
        },
    );
    let mut all = Vec::new();
    for (worker, results) in tasks {
        workers.push(worker);
        all.extend(results);
    }
    all.sort_by_key(|&(number, _)| number);
    all.truncate(
        all.iter().position(|(_, result)| result.is_err()).map_or(usize::MAX, |failure| failure + 1),
    );
    all.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use super::{guarded, run_until};
    use crate::support::on_threads;

    #[test]
    fn tasks_stop_at_the_first_winner_on_any_number_of_threads() {
        for threads in [1, 2, 7] {
            let finished = on_threads(threads, || {
                run_until((1..=50).collect(), |task: &mut u32| task.is_multiple_of(17))
            });
            assert_eq!(finished, (1..=17).collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_helper_s_panic_reaches_the_caller() {
        let result = on_threads(2, || {
            let (caller, both) = (std::thread::current().id(), std::sync::Barrier::new(2));
            let job = move |_: &mut ()| {
                both.wait();
                assert!(std::thread::current().id() == caller, "in a helper");
                false
            };
            guarded(|| run_until(vec![(); 2], job))
        });
        assert_eq!(result, Err("in a helper".into()));
    }
}
