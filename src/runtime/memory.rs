//! Keeps the boards that are being solved within a limit on memory.
//!
//! An engine claims what it is about to allocate. Each thread has a small part of the limit to itself, and one at a
//! time may use the rest, while others that want it wait. So whether a board fits does not depend on its neighbours.

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::{Stopped, Watch, threads};

/// Up to so many bytes, a claim is granted without a look at the limit.
const TRIFLE: u64 = 8 << 20;
/// For the program itself, and for each thread's stack and buffers.
const OVERHEAD: u64 = 16 << 20;
const THREAD_OVERHEAD: u64 = 3 << 20;

thread_local! {
    static CLAIMED: Cell<u64> = const { Cell::new(0) };
    /// While this thread has the rest of a limit: that limit, and the part that is its own.
    static REST: RefCell<Option<(Arc<Memory>, u64)>> = const { RefCell::new(None) };
    static LACKED: Cell<Option<Shortage>> = const { Cell::new(None) };
}

/// A limit, shared by a solver's clones.
#[derive(Debug)]
pub(crate) struct Memory {
    limit: OnceLock<u64>,
    gauge: fn() -> u64,
    rest_is_taken: AtomicBool,
}

/// Why a claim was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this board needs {} MiB of memory or more, and only {} MiB is available", needed.div_ceil(1 << 20), limit >> 20)]
pub(crate) struct Shortage {
    needed: u64,
    limit: u64,
}

impl Shortage {
    pub fn of(needed: u64, memory: &Memory) -> Self {
        Self { needed, limit: memory.limit() }
    }

    /// The refusal that last stopped this thread, once.
    pub fn take() -> Option<Self> {
        LACKED.take()
    }
}

impl Memory {
    pub fn limited_to(bytes: u64) -> Arc<Self> {
        Arc::new(Self { limit: bytes.into(), gauge: || 0, rest_is_taken: false.into() })
    }

    #[cfg(feature = "machine")]
    pub fn of_machine() -> Arc<Self> {
        Arc::new(Self { limit: OnceLock::new(), gauge: super::machine::memory, rest_is_taken: false.into() })
    }

    pub fn limit(&self) -> u64 {
        *self.limit.get_or_init(self.gauge)
    }
}

/// Bytes that this thread holds until it is dropped.
#[derive(Default)]
pub(crate) struct Claim {
    bytes: u64,
    on_this_thread: PhantomData<*const ()>,
}

impl Claim {
    /// It fails if the bytes cannot fit, or the time runs out while another thread has them.
    pub fn new(bytes: u64, watch: &Watch) -> Result<Self, Stopped> {
        let Some(memory) = &watch.memory else {
            return Ok(Self::default());
        };
        let wanted = CLAIMED.get() + bytes;
        if wanted > TRIFLE {
            let (limit, threads) = (memory.limit(), threads::count() as u64);
            let own = limit / (8 * threads);
            let needed = wanted + OVERHEAD + THREAD_OVERHEAD * threads + own * (threads - 1);
            if wanted > own && needed > limit {
                LACKED.set(Some(Shortage { needed, limit }));
                return Err(Stopped);
            }
            if wanted > own && REST.with_borrow(Option::is_none) {
                while memory.rest_is_taken.swap(true, Ordering::Acquire) {
                    watch.check()?;
                    std::thread::sleep(Duration::from_millis(1));
                }
                REST.set(Some((Arc::clone(memory), own)));
            }
        }
        CLAIMED.set(wanted);
        Ok(Self { bytes, on_this_thread: PhantomData })
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        CLAIMED.set(CLAIMED.get() - self.bytes);
        if let Some((memory, _)) = REST.with_borrow_mut(|rest| rest.take_if(|(_, own)| CLAIMED.get() <= *own))
        {
            memory.rest_is_taken.store(false, Ordering::Release);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::{Claim, Memory, Shortage};
    use crate::runtime::Watch;
    use crate::support::on_threads;

    #[test]
    fn one_thread_at_a_time_has_most_of_the_memory() {
        let mut watch = Watch::default();
        watch.memory = Some(Memory::limited_to(200 << 20));
        watch.start(Some(Duration::ZERO));
        let another_can = |mebibytes: u64| on_threads(2, || Claim::new(mebibytes << 20, &watch).is_ok());
        on_threads(2, || {
            let first = Claim::new(100 << 20, &watch).unwrap();
            assert!(Claim::new(50 << 20, &watch).is_ok() && Shortage::take().is_none());
            assert!(Claim::new(90 << 20, &watch).is_err() && Shortage::take().is_some());
            assert!(another_can(12) && !another_can(13));
            drop(first);
            assert!(another_can(150) && !another_can(190));
        });
    }
}
