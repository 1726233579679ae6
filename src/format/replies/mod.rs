//! Somebody's answers to boards. The reader's thread only cuts them up and finds each board's own. Each is then parsed
//! beside its board, whose size tells one form from another.

mod markup;

mod labels;

mod extract;

mod claim;

mod envelope;

mod reading;

mod skipped;

mod pairing;

pub(crate) use claim::Claim;
pub(crate) use envelope::extracted;
pub(super) use pairing::Page;
pub(crate) use pairing::{Pairing, Reply, Unreadable};
pub(crate) use reading::Leniency;
