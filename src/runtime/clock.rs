//! The time, from the caller's clock or else the system's.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// A function that gives the time since a fixed moment, or `None` where there is no clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock(pub Option<fn() -> Duration>);

impl Default for Clock {
    /// The system's clock. Bare WebAssembly has none, and `Instant::now` panics there.
    fn default() -> Self {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        let is_bare_wasm = cfg!(all(target_family = "wasm", target_os = "unknown"));
        Self((!is_bare_wasm).then_some(|| START.elapsed()))
    }
}

impl Clock {
    /// Always zero where there is no clock.
    pub fn now(self) -> Duration {
        self.0.map_or(Duration::ZERO, |now| now())
    }

    pub fn stopwatch(self) -> Stopwatch {
        Stopwatch { clock: self, start: self.now() }
    }
}

/// Measures time for reports, and to pace output and checkpoints.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stopwatch {
    clock: Clock,
    start: Duration,
}

impl Stopwatch {
    pub fn restart(&mut self) {
        *self = self.clock.stopwatch();
    }

    pub fn elapsed(self) -> Duration {
        self.clock.now().saturating_sub(self.start)
    }
}
