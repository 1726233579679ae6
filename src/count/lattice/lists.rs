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

    /// Whether the lighter colour (`role` 0) or the other takes the short join.
    fn is_short(self, role: usize) -> bool {
        self == Self::Short || self == Self::Sparse && role == 0
    }

    /// The side whose placements are a colour's lanes. The dense join has a fixed cost for each lane and group of probes,
    /// so it takes the side with fewer queens, which has the smaller groups.
    pub fn lane_side(self, class: &Class, colour: usize) -> usize {
        usize::from(self == Self::Dense && class.queens[colour][1] < class.queens[colour][0])
    }
}

/// One lattice's placements, in the form that their colour's join needs.
pub(super) enum List {
    ShortLanes(ShortLanes),
    ShortProbes(ShortProbes),
    Lanes(Lanes),
    Probes(Probes),
}

impl List {
    /// The lists of the lighter colour and of the other, on one side.
    #[inline(always)]
    fn both(
        join: &Join,
        class: &Class,
        method: Method,
        side: usize,
        rows: Ranked,
        lister: &mut Lister,
    ) -> Vec<Self> {
        let mut lists = Vec::new();
        for role in 0..2 {
            let index = class.lighter() ^ role;
            let (colour, sets) = (&join.colours[index], &class.columns[index ^ side]);
            let groups = if side == 0 { admitted(sets, rows).len() } else { sets.len() };
            let list = join.list(lister, class, index, side, rows, groups);
            lists.push(match (method.is_short(role), side == method.lane_side(class, index)) {
                (true, true) => Self::ShortLanes(ShortLanes::new(list, groups, colour.diagonals)),
                (true, false) => Self::ShortProbes(ShortProbes::new(list, groups)),
                (false, true) => Self::Lanes(Lanes::new(list, colour, side)),
                (false, false) => {
                    Self::Probes(Probes::new(list, groups, pair_count(join.rows(index, side, rows))))
                }
            });
        }
        lists
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::ShortLanes(lanes) => lanes.bytes(),
            Self::ShortProbes(probes) => probes.bytes(),
            Self::Lanes(lanes) => lanes.bytes(),
            Self::Probes(probes) => probes.bytes(),
        }
    }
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
    pub lists: Vec<List>,
    /// For each group that symmetry admits, its row or column in the tables.
    pub places: [Vec<u16>; 2],
    /// The number of ties in rank for each row of the lighter colour's table, and for each column.
    pub row_ties: Vec<usize>,
    pub column_ties: Vec<usize>,
    pub weights: Vec<Factors>,
}

impl EvenRowLists {
    #[inline(always)]
    pub fn new(join: &Join, class: &Class, method: Method, rows: Ranked, lister: &mut Lister) -> Self {
        let lists = List::both(join, class, method, 0, rows, lister);
        // A colour's even-row lattice has the columns of that colour's parity.
        let sets = [0, 1].map(|role| admitted(&class.columns[class.lighter() ^ role], rows));
        let places = [0, 1].map(|role| match &lists[role] {
            List::ShortLanes(lanes) => lanes.slots.clone(),
            _ => (0..sets[role].len() as u16).collect(),
        });
        let [lighter_ties, other_ties] = [0, 1].map(|role| {
            let mut ties = vec![0; sets[role].len()];
            sets[role]
                .iter()
                .zip(&places[role])
                .for_each(|(set, &place)| ties[usize::from(place)] = set.ties(rows));
            ties
        });
        // The lanes' groups are the rows of the dense join's table, and the columns of the short join's.
        let (row_ties, column_ties) = if let List::Lanes(_) = lists[0] {
            (lighter_ties, other_ties)
        } else {
            (other_ties, lighter_ties)
        };
        let weights = factors(&column_ties, |ties| join.symmetry.weight(ties));
        Self { rows, lists, places, row_ties, column_ties, weights }
    }
}

/// The lists of one set of odd rows, with the lighter colour first.
pub(super) struct OddRowLists {
    pub rows: Ranked,
    pub lists: Vec<List>,
}

impl OddRowLists {
    #[inline(always)]
    pub fn new(join: &Join, class: &Class, method: Method, rows: Ranked, lister: &mut Lister) -> Self {
        Self { rows, lists: List::both(join, class, method, 1, rows, lister) }
    }
}
