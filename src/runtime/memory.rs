//! Keeps the boards that are being solved within a limit on memory.
//!
//! A job reserves what it is about to allocate. An eighth of the limit is shared out among the threads, for small
//! jobs. One large job at a time may use the rest, while other large ones wait. So whether a board fits depends
//! neither on its neighbours nor on the number of threads.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::{Stopped, Watch, threads};

/// A reservation under this many bytes is not even recorded.
const NEGLIGIBLE: u64 = 64 << 10;
/// A job gets up to this many bytes without a look at the limit, which may have to be read from the system.
const ALWAYS_GRANTED: u64 = 8 << 20;
/// For the program's own code and buffers.
const OVERHEAD: u64 = 8 << 20;
/// The small jobs, with their threads' stacks, share the limit divided by this.
const SMALL_JOBS_DIVISOR: u64 = 8;

/// A limit, shared by a solver's clones.
#[derive(Debug)]
struct Memory {
    limit: OnceLock<u64>,
    gauge: fn() -> u64,
    has_large_job: AtomicBool,
}

/// What one job has reserved of a limit.
#[derive(Debug)]
pub(crate) struct Account {
    memory: Arc<Memory>,
    reserved: AtomicU64,
    /// While this is the large job, the bytes at which it becomes a small one again. Otherwise 0.
    large_above: AtomicU64,
}

impl Account {
    pub fn limited_to(bytes: u64) -> Arc<Self> {
        Self::open(Arc::new(Memory { limit: bytes.into(), gauge: || 0, has_large_job: false.into() }))
    }

    #[cfg(feature = "machine")]
    pub fn of_machine() -> Arc<Self> {
        let gauge = super::machine::memory;
        Self::open(Arc::new(Memory { limit: OnceLock::new(), gauge, has_large_job: false.into() }))
    }

    /// An account for another job, under the same limit.
    pub(super) fn another(&self) -> Arc<Self> {
        Self::open(Arc::clone(&self.memory))
    }

    fn open(memory: Arc<Memory>) -> Arc<Self> {
        Arc::new(Self { memory, reserved: 0.into(), large_above: 0.into() })
    }

    pub fn limit(&self) -> u64 {
        *self.memory.limit.get_or_init(self.memory.gauge)
    }

    /// Fails if one job cannot have this many bytes, however long it waits.
    pub fn check_fit(&self, bytes: u64) -> Result<(), Stopped> {
        if bytes <= ALWAYS_GRANTED {
            return Ok(());
        }
        let limit = self.limit();
        let needed = bytes.saturating_add(OVERHEAD + limit / SMALL_JOBS_DIVISOR);
        if needed > limit { Err(Stopped::by_memory(needed, limit)) } else { Ok(()) }
    }

    /// Waits until the job may hold this many bytes in all.
    fn admit(&self, bytes: u64, watch: &Watch) -> Result<(), Stopped> {
        self.check_fit(bytes)?;
        if bytes <= ALWAYS_GRANTED || self.large_above.load(Ordering::Relaxed) > 0 {
            return Ok(());
        }
        let small = ALWAYS_GRANTED.max(self.limit() / SMALL_JOBS_DIVISOR / threads::count() as u64);
        if bytes > small {
            while self.memory.has_large_job.swap(true, Ordering::Acquire) {
                watch.check()?;
                std::thread::sleep(Duration::from_millis(1));
            }
            self.large_above.store(small, Ordering::Relaxed);
        }
        Ok(())
    }
}

/// Bytes that a job holds until this is dropped. Only the thread that leads the job may make one.
#[derive(Default)]
pub(crate) struct Reservation(Option<(Arc<Account>, u64)>);

impl Reservation {
    /// It fails if the bytes cannot fit, or if the job is stopped while it waits for another to release them.
    pub fn new(bytes: u64, watch: &Watch) -> Result<Self, Stopped> {
        let Some(account) = watch.memory.as_ref().filter(|_| bytes >= NEGLIGIBLE) else {
            return Ok(Self::default());
        };
        account.admit(account.reserved.load(Ordering::Relaxed).saturating_add(bytes), watch)?;
        account.reserved.fetch_add(bytes, Ordering::Relaxed);
        Ok(Self(Some((Arc::clone(account), bytes))))
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let Some((account, bytes)) = &self.0 else {
            return;
        };
        let left = account.reserved.fetch_sub(*bytes, Ordering::Relaxed) - bytes;
        if left <= account.large_above.load(Ordering::Relaxed)
            && account.large_above.swap(0, Ordering::Relaxed) > 0
        {
            account.memory.has_large_job.store(false, Ordering::Release);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::{Account, Reservation};
    use crate::runtime::{Cause, Watch};
    use crate::support::on_threads;

    fn impatient(mebibytes: u64) -> Watch {
        let mut watch = Watch::default();
        watch.memory = Some(Account::limited_to(mebibytes << 20));
        watch.start(Some(Duration::ZERO));
        watch
    }

    fn refusal(mebibytes: u64, watch: &Watch) -> Option<Cause> {
        Reservation::new(mebibytes << 20, watch).err().map(|stopped| stopped.cause())
    }

    #[test]
    fn one_job_at_a_time_has_most_of_the_memory() {
        let watch = impatient(200);
        let another = watch.for_another_job();
        on_threads(2, || {
            let first = Reservation::new(100 << 20, &watch).unwrap();
            assert_eq!([50, 90].map(|more| refusal(more, &watch)), [None, Some(Cause::Memory)]);
            assert_eq!([12, 13].map(|own| refusal(own, &another)), [None, Some(Cause::Time)]);
            drop(first);
            assert_eq!([150, 190].map(|own| refusal(own, &another)), [None, Some(Cause::Memory)]);
        });
    }

    #[test]
    fn what_fits_does_not_depend_on_the_threads() {
        for threads in [1, 2, 16] {
            let refusals = on_threads(threads, || [167, 168].map(|own| refusal(own, &impatient(200))));
            assert_eq!(refusals, [None, Some(Cause::Memory)]);
        }
    }
}
