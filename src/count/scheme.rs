//! The ways in which units are numbered. Each is frozen once released, since checkpoints store its numbers.

use std::fmt;
use std::str::FromStr;

/// A way to cut a count into numbered units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scheme {
    /// `lattice-1`: the lattice join, by sets of rows.
    Lattice1,
    /// `prefix-1`: a search, by its first few columns.
    Prefix1,
    /// `lattice-2`: the lattice join, by blocks of sets of rows, which suit long counts and their shards.
    Lattice2,
}

impl Scheme {
    const ALL: [Self; 3] = [Self::Lattice1, Self::Prefix1, Self::Lattice2];

    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::Lattice1 => "lattice-1",
            Self::Prefix1 => "prefix-1",
            Self::Lattice2 => "lattice-2",
        }
    }
}

impl FromStr for Scheme {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|scheme| scheme.name() == name);
        found.ok_or_else(|| format!("expected one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}

impl fmt::Display for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
