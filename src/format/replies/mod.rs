//! Somebody's answers to boards. The reader's thread only cuts them up and finds each board's own. Each is then parsed
//! beside its board, whose size tells one form from another.

mod extract;

mod envelope;

mod claim;

mod skipped;

mod pairing;

pub(crate) use claim::{Claim, Leniency};
pub(crate) use envelope::extracted;
pub(super) use pairing::Page;
pub(crate) use pairing::{Pairing, Reply, Unreadable};
