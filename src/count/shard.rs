//! Assigns the units of a count to several runs. Checkpoints depend on the assignment, so it must not change.

use std::fmt;
use std::str::FromStr;

/// One of several parts of a count, written `3/16`.
///
/// Units are assigned in snake order (shards 1 to K, then K to 1, and so on), which evens out a trend in their costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub(crate) index: u32,
    pub(crate) count: u32,
}

impl Shard {
    /// The only part of a count that is not split.
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    /// The unit at this position of the shard. Units and positions count from 0.
    pub(crate) fn unit(self, position: u64) -> u64 {
        position * u64::from(self.count) + self.seat(position)
    }

    /// How many of `units` units are this shard's.
    pub(crate) fn len(self, units: u64) -> u64 {
        let (rounds, rest) = (units / u64::from(self.count), units % u64::from(self.count));
        rounds + u64::from(self.seat(rounds) < rest)
    }

    /// This shard's offset among the `count` units of a round.
    fn seat(self, round: u64) -> u64 {
        u64::from(if round.is_multiple_of(2) { self.index - 1 } else { self.count - self.index })
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers =
            text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
        match numbers {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err("expected I/K with I from 1 to K, such as 3/16"),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
