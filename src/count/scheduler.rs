//! Hands the units of a plan to threads, and adds up their tallies. Long and plain counts both use it.

use std::iter::Flatten;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::{Plan, Shard};
use crate::runtime::Stopped;
use crate::runtime::threads::{self, lock};

/// Receives the tally of each finished unit, from one thread at a time.
pub(super) trait Ledger: Send + 'static {
    /// Records the tally of the unit at this position of the shard. Returns false to stop the count.
    fn record(&mut self, position: u64, tally: u128) -> bool;
}

struct Shared<L> {
    positions: Flatten<std::vec::IntoIter<Range<u64>>>,
    ledger: Option<L>,
}

/// Empties the queue of units when a thread stops, even by a panic, so that the other threads stop too.
struct Leaving<'a, L>(&'a Mutex<Shared<L>>);

impl<L> Drop for Leaving<'_, L> {
    fn drop(&mut self) {
        lock(self.0).positions = Vec::new().into_iter().flatten();
    }
}

/// Counts these positions of a shard on the calling thread and all idle ones. Returns the ledger even
/// if the count was stopped.
pub(super) fn run<L: Ledger>(
    plan: &Plan,
    shard: Shard,
    positions: Vec<Range<u64>>,
    ledger: L,
) -> (L, Result<(), Stopped>) {
    let units: u64 = positions.iter().map(|range| range.end - range.start).sum();
    let counters = match usize::try_from(units).unwrap_or(usize::MAX) {
        units @ (0 | 1) => units,
        units => units.min(threads::count()).min(plan.max_counters()),
    };
    let shared =
        Arc::new(Mutex::new(Shared { positions: positions.into_iter().flatten(), ledger: Some(ledger) }));
    let count = {
        let (plan, shared) = (plan.clone(), Arc::clone(&shared));
        move || {
            let (_leaving, mut counter) = (Leaving(&shared), plan.counter());
            let next = || lock(&shared).positions.next();
            while let Some(position) = next() {
                let tally = counter.tally(shard.unit(position))?;
                if !lock(&shared).ledger.as_mut().is_some_and(|ledger| ledger.record(position, tally)) {
                    break;
                }
            }
            Ok(())
        }
    };
    let endings = threads::run_until(vec![Ok(()); counters], move |ending| {
        *ending = count();
        false
    });
    let ledger = lock(&shared).ledger.take().expect("only this thread takes the ledger");
    (ledger, endings.into_iter().collect())
}

/// The plan's count, or `limit` if that is less.
pub(super) fn count_up_to(plan: &Plan, limit: u128) -> Result<u128, Stopped> {
    struct Sum {
        tallies: u128,
        limit: u128,
    }
    impl Ledger for Sum {
        fn record(&mut self, _: u64, tally: u128) -> bool {
            self.tallies += tally;
            self.tallies / 3 < self.limit
        }
    }
    let whole = std::iter::once(0..plan.units()).collect();
    let (sum, ending) = run(plan, Shard::WHOLE, whole, Sum { tallies: 0, limit });
    ending.map(|()| limit.min(sum.tallies / 3))
}
