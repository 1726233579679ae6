//! Even draws of completions, and estimates of their number. `docs/sampling.md` explains the method.

mod chain;
mod draws;
mod estimate;
mod mean;
mod particle;
mod population;
mod team;

use rand_xoshiro::Xoshiro256PlusPlus as Rng;

pub use draws::Samples;
pub use estimate::{Estimate, Precision};

use crate::count::CountError;

/// The largest board that is estimated, or drawn from approximately.
pub(crate) const MAX_SIZE: u32 = 10_000;
pub(crate) const TOO_LARGE: CountError =
    CountError::TooLarge("estimates, and draws that are not exact, are limited to size 10,000");

/// A board that seems to have fewer completions than this is worth an attempt to list them.
const FEW: u32 = 200_000;
