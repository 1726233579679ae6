//! SIGINT, SIGTERM and their like: the engines are cancelled, what is finished is kept, and the run ends.

use std::fs::File;
use std::io::Read;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use signal_hook::consts::{SIGABRT, SIGINT, SIGTERM};
use signal_hook::flag;

use crate::{bugs, progress, report, staging};

static CANCEL: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// How long the run has to save its work, before it is ended wherever it is blocked.
const GRACE: Duration = Duration::from_millis(400);

/// The error that unwinds a run after a signal.
#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted;

/// Engines obey the cancel flag. A run that `may_wait` on a stream needs a watchdog too, which takes a thread.
pub fn install(may_wait: bool) -> Result<()> {
    heed(&[SIGINT, SIGTERM])?;
    // When memory runs out, Rust says so and aborts. That is a failed run like any other.
    flag::register_conditional_shutdown(SIGABRT, report::FAILED.into(), Arc::new(true.into()))?;
    // With a handler, exceeding the file size limit is a write error instead of a fatal signal.
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
    let watchdog = || {
        while check().is_ok() {
            thread::sleep(Duration::from_millis(50));
        }
        thread::sleep(GRACE);
        exit()
    };
    may_wait.then(|| bugs::spawn(watchdog)).transpose().context("cannot start a thread")?;
    Ok(())
}

/// For a run that has processes of its own to end: SIGHUP and SIGQUIT interrupt it too.
pub fn heed_hangups() -> Result<()> {
    #[cfg(unix)]
    heed(&[signal_hook::consts::SIGHUP, signal_hook::consts::SIGQUIT])?;
    Ok(())
}

fn heed(signals: &[i32]) -> Result<()> {
    let ignored = ignored_from_the_start();
    for &signal in signals.iter().filter(|&signal| ignored >> (signal - 1) & 1 == 0) {
        flag::register_usize(signal, Arc::clone(&RECEIVED), signal as usize)?;
        flag::register(signal, cancel_flag())?;
    }
    Ok(())
}

/// A bit for each signal that the parent had ignored, as a shell does SIGINT for a job in the background.
/// Only Linux exposes that without unsafe code.
fn ignored_from_the_start() -> u64 {
    // One read: the file has no length, and would be read in many small pieces.
    let mut text = [0; 1 << 13];
    let len = File::open("/proc/self/status").and_then(|mut file| file.read(&mut text)).unwrap_or(0);
    let status = String::from_utf8_lossy(&text[..len]);
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok()).map_or(0, |mask| mask as u64)
}

/// Set by a signal.
pub fn cancel_flag() -> Arc<AtomicBool> {
    Arc::clone(&CANCEL)
}

#[inline]
pub fn check() -> Result<(), Interrupted> {
    if RECEIVED.load(Ordering::SeqCst) == 0 { Ok(()) } else { Err(Interrupted) }
}

/// Ends an interrupted run.
pub fn exit() -> ! {
    static ONLY_ONE: Mutex<()> = Mutex::new(());
    let _held_to_the_end = ONLY_ONE.lock();
    progress::clear();
    let (partial, _no_more_writes) = staging::keep_partial();
    if let Some(path) = partial {
        report::print(format_args!("nqueens: interrupted; the finished lines are in {}", path.display()));
    }
    // A shell stops its loop only if the command died of the signal, and not if it merely exited.
    let signal = RECEIVED.load(Ordering::SeqCst) as i32;
    // Process 1, as in a container, cannot die of its own signal, and the emulation would then abort.
    if std::process::id() != 1 {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    std::process::exit(128 + signal)
}
