//! Grades several submissions at a time, with the marks that they would get one by one.
//!
//! Company can only slow a program down. So one that is quick in company keeps its mark, and any other is graded again
//! from the start, while nothing else runs.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{PoisonError, RwLock, mpsc};
use std::thread;

use anyhow::{Context, Result};

use super::submission::{Graded, Grader, Submission};
use crate::progress::Progress;

/// Gives `take` each submission's place and result, in order.
pub fn grade_all(
    grader: &Grader,
    submissions: &[Submission],
    jobs: usize,
    progress: &Progress,
    mut take: impl FnMut(usize, Graded) -> Result<()>,
) -> Result<()> {
    let (jobs, next, machine) = (jobs.min(submissions.len()), AtomicUsize::new(0), RwLock::new(()));
    let grade = |submission| {
        let shared = machine.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(graded) = grader.grade(submission, jobs > 1)? {
            return Ok(graded);
        }
        drop(shared);
        let _alone = machine.write().unwrap_or_else(PoisonError::into_inner);
        grader.grade(submission, false)?.context("a submission was crowded while it ran alone")
    };
    let work = |results: mpsc::Sender<_>| {
        let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for (place, &submission) in places.map_while(|place| Some((place, submissions.get(place)?))) {
            let graded = grade(submission);
            progress.add(1);
            let is_last = graded.is_err();
            // The receiver is gone if the run has failed.
            if results.send((place, graded)).is_err() || is_last {
                break;
            }
        }
    };
    thread::scope(|scope| {
        let (sender, results) = mpsc::channel();
        for sender in std::iter::repeat_n(sender, jobs) {
            thread::Builder::new().spawn_scoped(scope, || work(sender)).context("cannot start a thread")?;
        }
        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (place, graded) in results {
            early.insert(place, graded?);
            while let Some(graded) = early.remove(&due) {
                take(due, graded)?;
                due += 1;
            }
        }
        Ok(())
    })
}
