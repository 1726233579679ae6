//! The lists of one set of rows, in the form that the class's joins need.

use super::Join;
use super::cells::TILE;
use super::classes::Class;
use super::lanes::Lanes;
use super::placements::Lister;
use super::probes::Probes;
use super::short::{ShortLanes, ShortProbes};
use super::slices::pair_count;
use super::symmetry::{MAX_TIES, Ranked, admitted};

/// Which joins count a class. The *lighter* colour is the one with fewer queens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    /// The short join for both colours.
    Short,
    /// The dense join for both.
    Dense,
    /// The short join for the lighter colour, and the sparse join for the other.
    Sparse,
}

impl Method {
    /// A method that gives neither colour the same join as this one does.
    pub fn other(self) -> Self {
        if self == Self::Dense { Self::Sparse } else { Self::Dense }
    }

    /// Whether the lighter and the other colour take the short join.
    fn is_short(self) -> [bool; 2] {
        [self != Self::Dense, self == Self::Short]
    }
}

/// One colour's list, for the short join or for one that walks a tree.
pub(super) enum List<S, T> {
    Short(S),
    Tree(T),
}

/// A number for each column of a table.
pub(super) type Factors = Vec<[u16; TILE]>;

/// A table of `factor(ties + column_ties[column])`, indexed by the `ties` on the other axes.
pub(super) fn factors(column_ties: &[usize], factor: impl Fn(usize) -> u16) -> Vec<Factors> {
    let by_column = |ties: usize| {
        let mut factors = vec![[0; TILE]; column_ties.len().div_ceil(TILE)];
        factors
            .as_flattened_mut()
            .iter_mut()
            .zip(column_ties)
            .for_each(|(found, more)| *found = factor(ties + more));
        factors
    };
    (0..=MAX_TIES).map(by_column).collect()
}

/// The lists of one set of even rows. The lighter colour comes first.
pub(super) struct EvenRowLists {
    pub rows: Ranked,
    pub lanes: Vec<List<ShortLanes, Lanes>>,
    /// For each group of lanes that symmetry admits, its row or column in the tables.
    pub places: [Vec<u16>; 2],
    /// The number of ties in rank for each row of the lighter colour's table, and for each column.
    pub row_ties: Vec<usize>,
    pub column_ties: Vec<usize>,
    pub weights: Vec<Factors>,
}

impl EvenRowLists {
    #[inline(always)]
    pub fn new(join: &Join, class: &Class, method: Method, rows: Ranked, lister: &mut Lister) -> Self {
        let (mut lists, mut all_places, mut all_ties) =
            (Vec::new(), <[Vec<u16>; 2]>::default(), <[Vec<usize>; 2]>::default());
        for role in 0..2 {
            // A colour's even-row lattice has the columns of that colour's parity.
            let colour = class.lighter() ^ role;
            let sets = admitted(&class.columns[colour], rows);
            let list = join.list(lister, class, colour, 0, rows, sets.len());
            let (places, lanes) = if method.is_short()[role] {
                let lanes = ShortLanes::new(list, sets.len(), join.colours[colour].diagonals);
                (lanes.slots.clone(), List::Short(lanes))
            } else {
                ((0..sets.len() as u16).collect(), List::Tree(Lanes::new(list, &join.colours[colour])))
            };
            let mut ties = vec![0; sets.len()];
            sets.iter().zip(&places).for_each(|(set, &place)| ties[usize::from(place)] = set.ties(rows));
            lists.push(lanes);
            (all_places[role], all_ties[role]) = (places, ties);
        }
        let [lighter_ties, other_ties] = all_ties;
        // The lanes' groups are the rows of the dense join's table, and the columns of the short join's.
        let (row_ties, column_ties) =
            if method == Method::Dense { (lighter_ties, other_ties) } else { (other_ties, lighter_ties) };
        let weights = factors(&column_ties, |ties| join.symmetry.weight(ties));
        Self { rows, lanes: lists, places: all_places, row_ties, column_ties, weights }
    }

    pub fn bytes(&self) -> usize {
        let bytes = |lanes: &List<ShortLanes, Lanes>| match lanes {
            List::Short(lanes) => lanes.bytes(),
            List::Tree(lanes) => lanes.bytes(),
        };
        self.lanes.iter().map(bytes).sum()
    }
}

/// The lists of one set of odd rows, with the lighter colour first.
pub(super) struct OddRowLists {
    pub rows: Ranked,
    pub probes: Vec<List<ShortProbes, Probes>>,
}

impl OddRowLists {
    #[inline(always)]
    pub fn new(join: &Join, class: &Class, method: Method, rows: Ranked, lister: &mut Lister) -> Self {
        let mut probes = Vec::new();
        for role in 0..2 {
            let colour = class.lighter() ^ role;
            let groups = class.columns[1 - colour].len();
            let list = join.list(lister, class, colour, 1, rows, groups);
            probes.push(if method.is_short()[role] {
                List::Short(ShortProbes::new(list, groups))
            } else {
                List::Tree(Probes::new(list, groups, pair_count(join.rows(colour, 1, rows))))
            });
        }
        Self { rows, probes }
    }

    pub fn bytes(&self) -> usize {
        let bytes = |probes: &List<ShortProbes, Probes>| match probes {
            List::Short(probes) => probes.bytes(),
            List::Tree(probes) => probes.bytes(),
        };
        self.probes.iter().map(bytes).sum()
    }
}
