//! Shares the tasks of one hard board with idle rayon threads, with the result that running them in
//! order on one thread would give.
//!
//! The caller works through the tasks itself and then sleeps until the helpers finish theirs. With
//! rayon's own joins it would steal unrelated work while it waited, such as other boards of a batch,
//! and so overrun this board's timeout.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};

/// Runs `job` on each task until one returns true, and gives back the tasks up to and including
/// that one, in order. Later tasks are dropped, whether or not they ran.
pub(crate) fn run_until<T: Send + 'static>(
    tasks: Vec<T>,
    job: impl Fn(&mut T) -> bool + Send + Sync + 'static,
) -> Vec<T> {
    let helpers = match tasks.len() {
        0 | 1 => 0,
        count => count.min(rayon::current_num_threads()) - 1,
    };
    let mut finished: Vec<Option<T>> = tasks.iter().map(|_| None).collect();
    let shared = Arc::new((Mutex::new(tasks.into_iter().enumerate()), AtomicUsize::new(usize::MAX), job));
    let (sender, results) = mpsc::channel();
    let work = {
        let shared = Arc::clone(&shared);
        move || {
            let (queue, winner, job) = &*shared;
            while winner.load(Ordering::Relaxed) == usize::MAX {
                let Some((i, mut task)) = queue.lock().unwrap_or_else(PoisonError::into_inner).next() else {
                    break;
                };
                if job(&mut task) {
                    winner.fetch_min(i, Ordering::Relaxed);
                }
                // Nobody listens once an earlier task has won.
                let _ = sender.send((i, task));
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
            finished[i] = Some(task);
        }
    }
    in_order
}
