//! A panic in any thread is an internal error, which ends the run as a failed one.

use std::panic::{self, AssertUnwindSafe};
use std::sync::OnceLock;
use std::thread;

use anyhow::{Result, anyhow};

use crate::report::{self, FAILED};

/// The message and the place in the source of the first panic.
static FIRST: OnceLock<String> = OnceLock::new();

/// Records panics without printing them: the code that catches one prints it, and can name the board.
pub fn silence_panics() {
    panic::set_hook(Box::new(|panic| {
        let payload = panic.payload();
        let message =
            payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
        let place = panic.location().map_or(String::new(), ToString::to_string);
        FIRST.get_or_init(|| format!("{} ({place})", message.unwrap_or("a panic")));
    }));
}

/// The result of `job`, with a panic as an error. `subject` follows the words "internal error".
pub fn guarded(subject: &str, job: impl FnOnce() -> Result<()>) -> Result<()> {
    let caught = panic::catch_unwind(AssertUnwindSafe(job));
    caught.unwrap_or_else(|_| {
        Err(anyhow!("internal error{subject}: {}", FIRST.get().map_or("", String::as_str)))
    })
}

/// Starts a detached thread with a 128 KiB stack. A panic in it ends the process.
pub fn spawn(job: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    let run = || {
        let ended = guarded("", || {
            job();
            Ok(())
        });
        if let Err(error) = ended {
            report::print(format_args!("nqueens: {error}"));
            std::process::exit(FAILED.into());
        }
    };
    thread::Builder::new().stack_size(128 << 10).spawn(run).map(drop)
}
