//! The engines for small boards.

pub(crate) mod beam;
pub(crate) mod bitboard;
pub(crate) mod index;
pub(crate) mod mirrored;
