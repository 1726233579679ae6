//! The engines for small boards.

pub(crate) mod bitboard;
pub(crate) mod index;
pub(crate) mod mirrored;
pub(crate) mod vector_search;
