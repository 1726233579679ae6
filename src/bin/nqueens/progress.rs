//! The progress bar: on a terminal only, and only after the first second. Workers add to a counter,
//! and a thread of its own does the drawing.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressStyle};

/// The total for [`Progress::of_shares`]: fine enough to show the pace of a count that takes years.
const WHOLE: u64 = 1 << 50;

static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

fn bar() -> MutexGuard<'static, Option<ProgressBar>> {
    BAR.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `write` with the bar off the screen.
pub fn suspend<T>(write: impl FnOnce() -> T) -> T {
    let showing = bar().clone();
    match showing {
        Some(bar) => bar.suspend(write),
        None => write(),
    }
}

pub fn clear() {
    if let Some(bar) = bar().take() {
        bar.finish_and_clear();
    }
}

/// The work done so far. The bar goes when this is dropped.
pub struct Progress(Arc<AtomicU64>);

impl Progress {
    /// Starts a bar. With no total, it shows how many `things` are done.
    pub fn start(quiet: bool, total: Option<u64>, things: &'static str) -> Self {
        let counter = Arc::new(AtomicU64::new(0));
        if !quiet && std::io::stderr().is_terminal() {
            let counter = Arc::downgrade(&counter);
            // Without its thread, the run just has no bar.
            let _ = crate::bugs::spawn(move || draw(&counter, total, things));
        }
        Self(counter)
    }

    /// A bar that is set by [`Self::set_share`], and may start above zero.
    pub fn of_shares(quiet: bool) -> Self {
        Self::start(quiet, Some(WHOLE), "")
    }

    pub fn set_share(&self, share: f64) {
        self.set((share * WHOLE as f64) as u64);
    }

    pub fn set(&self, done: u64) {
        self.0.store(done, Ordering::Relaxed);
    }

    pub fn add(&self, amount: u64) {
        self.0.fetch_add(amount, Ordering::Relaxed);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0 = Arc::default();
        clear();
    }
}

fn draw(counter: &Weak<AtomicU64>, total: Option<u64>, things: &str) {
    const STEPS: u64 = 10_000;
    let start = Instant::now();
    thread::sleep(Duration::from_secs(1));
    // The first progress seen, and when. What came before may be the work of an earlier run.
    let mut first = None;
    loop {
        let mut slot = bar();
        let Some(done) = counter.upgrade().map(|counter| counter.load(Ordering::Relaxed)) else {
            return;
        };
        let bar = slot.get_or_insert_with(|| {
            let template = if total.is_some() { "[{bar:30}] {percent:>3}%  {msg}" } else { "{msg}" };
            let style =
                ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
            ProgressBar::new(STEPS).with_style(style.progress_chars("=> "))
        });
        let elapsed = Duration::from_secs(start.elapsed().as_secs());
        let mut message = format!("{} so far", humantime::format_duration(elapsed));
        if let Some(total) = total {
            bar.set_position((done as f64 / total as f64 * STEPS as f64) as u64);
            // From the mean pace of this run: units of work are uneven, so the recent pace would swing.
            if done > 0
                && let (from, since) = *first.get_or_insert((done, Instant::now()))
                && done > from
            {
                let left =
                    since.elapsed().as_secs_f64() * total.saturating_sub(done) as f64 / (done - from) as f64;
                message +=
                    &format!(", about {} left", HumanDuration(Duration::from_secs(left.min(1e15) as u64)));
            }
        } else if !things.is_empty() {
            message += &format!(", {} {things}", HumanCount(done));
        }
        bar.set_message(message);
        drop(slot);
        thread::sleep(Duration::from_millis(200));
    }
}
