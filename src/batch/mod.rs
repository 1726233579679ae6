//! Answers streams of boards.

pub(crate) mod express;
