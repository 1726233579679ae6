//! Looks inside a unit of the join: for the completions on each square, and for those of given ranks.

use std::ops::Range;

use super::cells::{Cells, MAX_CELL};
use super::classes::Class;
use super::geometry::{Lattice, Set};
use super::lanes::Lanes;
use super::lists::factors;
use super::placements::{Lister, Partial, distribute};
use super::probes::Probes;
use super::slices::{PairTable, pair_count};
use super::symmetry::{Ranked, admitted};
use super::walk::{Job, Walker};
use super::{Join, dense};
use crate::board::set_bits;
use crate::count::CountError;
use crate::runtime::Budget;
use crate::simd::{Backend, vectorized, widest};

const TOO_LARGE: CountError = CountError::TooLarge("this board has too many completions to tell them apart");

/// One lattice's placements on one set of rows.
struct Half<'j> {
    lattice: &'j Lattice,
    rows: Set,
    /// In order of group.
    placements: Vec<Partial>,
    starts: Vec<u32>,
    /// Each is built only if it is needed.
    lanes: Option<Lanes>,
    probes: Option<Probes>,
    /// For each lane, its place in `placements`, and the weight of the completions that have it.
    order: Vec<usize>,
    totals: Vec<u64>,
}

impl Half<'_> {
    fn group(&self, group: usize) -> &[Partial] {
        &self.placements[self.starts[group] as usize..self.starts[group + 1] as usize]
    }

    /// A placement's columns and rows on the board.
    fn queens(&self, placement: &Partial) -> impl Iterator<Item = (u32, u32)> {
        let (code, width, [columns, rows]) =
            (placement.code.to_le_bytes(), self.lattice.columns as u8, &self.lattice.lines);
        set_bits(self.rows.into()).enumerate().map(move |(i, row)| {
            let column = if i % 2 == 0 { code[i / 2] % width } else { code[i / 2] / width };
            (columns[usize::from(column)], rows[row])
        })
    }

    /// The join of these lanes with the first `probe_groups` groups of the other half's probes.
    fn job<'a>(&'a self, other: &'a Self, probe_groups: usize) -> Job<'a> {
        let (lanes, probes) = self.lanes.as_ref().zip(other.probes.as_ref()).expect("both were asked for");
        Job {
            lanes,
            probes,
            lattice: other.lattice,
            rows: other.rows,
            lane_groups: self.starts.len() - 1,
            probe_groups,
        }
    }
}

/// Both colours' placements on one set of even or odd rows.
struct Side<'j> {
    rows: Ranked,
    halves: [Half<'j>; 2],
}

/// One thread's working memory.
pub(crate) struct Inspector {
    backend: Backend,
    lister: Lister,
    walker: Walker,
    table: PairTable,
    /// By colour. The rows of each are the column sets of that colour's parity.
    cells: [Cells; 2],
    transposed: Cells,
}

impl Inspector {
    pub fn new(backend: Backend) -> Self {
        let (lister, walker, cells, transposed) = Default::default();
        Self { backend, lister, walker, table: PairTable::new(), cells, transposed }
    }

    /// The even rows are the lanes of a join and the odd rows its probes, and with `is_both_ways` also the reverse.
    fn side<'j>(
        &mut self,
        join: &'j Join,
        class: &Class,
        side: usize,
        rows: Ranked,
        is_both_ways: bool,
    ) -> Side<'j> {
        let half = |colour: usize| {
            let sets = &class.columns[colour ^ side];
            let groups = if side == 0 { admitted(sets, rows).len() } else { sets.len() };
            let (lattice, set) = (&join.colours[colour].lattices[side], join.rows(colour, side, rows));
            vectorized!(self.backend, _simd => {
                let list = join.list(&mut self.lister, class, colour, side, rows, groups);
                let mut placements = list.to_vec();
                let starts = distribute(list, groups, |placement| placement.group.into(), |i, placement| placements[i] = *placement);
                let (mut lanes, mut order) = (None, Vec::new());
                if side == 0 || is_both_ways {
                    let (built, places) = Lanes::with_order(&placements, &join.colours[colour]);
                    (lanes, order) = (Some(built), places.collect());
                }
                let probes = (side == 1 || is_both_ways).then(|| Probes::new(list, groups, pair_count(set)));
                Half { lattice, rows: set, placements, starts, lanes, probes, totals: vec![0; order.len()], order }
            })
        };
        Side { rows, halves: [0, 1].map(half) }
    }

    /// Fills both colours' tables. Returns the ties in rank of each even and odd set of columns, and those of the rows.
    fn fill(
        &mut self,
        join: &Join,
        class: &Class,
        even: &Side,
        odd: &Side,
        budget: &mut Budget,
    ) -> Result<([Vec<usize>; 2], usize), CountError> {
        let ties = class
            .columns
            .each_ref()
            .map(|sets| Vec::from_iter(admitted(sets, even.rows).iter().map(|set| set.ties(even.rows))));
        for (colour, cells) in self.cells.iter_mut().enumerate() {
            let job = &even.halves[colour].job(&odd.halves[colour], ties[1 - colour].len());
            widest!(self.backend, simd => dense::fill(simd, job, &mut self.walker, &mut self.table, cells, budget))?;
            if vectorized!(self.backend, simd => cells.largest(simd)) * u32::from(join.symmetry.weight(0))
                > MAX_CELL
            {
                return Err(TOO_LARGE);
            }
        }
        Ok((ties, odd.rows.ties(even.rows) + usize::from(even.rows.palindrome)))
    }

    /// Gives `add` columns and rows, with parts of a segment's tally that have a queen there. The numbering must
    /// be `lattice-2`, where a segment's units share their even rows.
    pub fn add_squares(
        &mut self,
        join: &Join,
        segment: u64,
        budget: &mut Budget,
        mut add: impl FnMut((u32, u32), u128),
    ) -> Result<(), CountError> {
        let units = join.units.segments[segment as usize].units.clone();
        let Some(unit) = join.unit(units.start).filter(|_| !units.is_empty()) else {
            return Ok(());
        };
        let mut add_side = |side: Side| {
            for half in &side.halves {
                for (&place, &total) in half.order.iter().zip(&half.totals).filter(|&(_, &total)| total > 0) {
                    half.queens(&half.placements[place])
                        .for_each(|queen| add(queen, u128::from(total) * join.symmetry.thirds()));
                }
            }
        };
        let mut evens: Vec<Side> =
            unit.even_rows.iter().map(|&rows| self.side(join, unit.class, 0, rows, true)).collect();
        for &rows in units.filter_map(|unit| join.unit(unit)).flat_map(|unit| unit.odd_rows) {
            let mut odd = self.side(join, unit.class, 1, rows, true);
            for even in evens.iter_mut().filter(|even| even.rows.rank <= rows.rank) {
                self.weigh(join, unit.class, even, &mut odd, budget)?;
            }
            add_side(odd);
        }
        evens.into_iter().for_each(add_side);
        Ok(())
    }

    /// Adds to each placement's total the other colour's count, for each placement of its own colour that it fits.
    fn weigh<'j>(
        &mut self,
        join: &Join,
        class: &Class,
        even: &mut Side<'j>,
        odd: &mut Side<'j>,
        budget: &mut Budget,
    ) -> Result<(), CountError> {
        let (ties, row_ties) = self.fill(join, class, even, odd, budget)?;
        let Self { backend, walker, table, transposed, .. } = self;
        for (colour, (even, odd)) in even.halves.iter_mut().zip(&mut odd.halves).enumerate() {
            let (others, weights) =
                (&mut self.cells[1 - colour], factors(&ties[colour], |ties| join.symmetry.weight(ties)));
            vectorized!(backend, simd => {
                others.scale(simd, &ties[1 - colour], &weights[row_ties..]);
                transposed.transpose(simd, others, ties[colour].len());
            });
            let mut weigh = |half: &mut Half<'j>, other: &Half<'j>, weights: &Cells, probe_groups| {
                let mut totals = std::mem::take(&mut half.totals);
                let job = &half.job(other, probe_groups);
                let weighed = widest!(backend, simd => dense::weigh(simd, job, walker, table, weights, &mut totals, budget));
                half.totals = totals;
                weighed
            };
            weigh(even, odd, transposed, ties[1 - colour].len())?;
            weigh(odd, even, others, ties[colour].len())?;
        }
        Ok(())
    }

    /// Lays the unit's completions end to end, each as long as its tally, and gives `found` the queens of the one at
    /// each of `ranks`, which are in ascending order.
    pub fn find(
        &mut self,
        join: &Join,
        unit: u64,
        mut ranks: &[u128],
        budget: &mut Budget,
        mut found: impl FnMut(&mut dyn Iterator<Item = (u32, u32)>),
    ) -> Result<(), CountError> {
        let Some(unit) = join.unit(unit) else {
            return Ok(());
        };
        let evens: Vec<Side> =
            unit.even_rows.iter().map(|&rows| self.side(join, unit.class, 0, rows, false)).collect();
        let mut passed = 0;
        for &rows in unit.odd_rows {
            let odd = self.side(join, unit.class, 1, rows, false);
            for even in evens.iter().filter(|even| even.rows.rank <= rows.rank) {
                let (ties, row_ties) = self.fill(join, unit.class, even, &odd, budget)?;
                vectorized!(self.backend, simd => self.transposed.transpose(simd, &self.cells[1], ties[0].len()));
                let weights = [0, 1, 2, 3, 4, 5].map(|more| {
                    u64::from(join.symmetry.weight(row_ties + more)) * join.symmetry.thirds() as u64
                });
                for (i, even_ties) in ties[0].iter().enumerate() {
                    for (j, odd_ties) in ties[1].iter().enumerate() {
                        let [light, dark] =
                            [&self.cells[0], &self.transposed].map(|cells| u64::from(cells.get(i, j)));
                        let weight = weights[even_ties + odd_ties];
                        let cell: Range<u128> = passed..passed + u128::from(light * dark * weight);
                        while let Some(rank) = ranks.first().filter(|&&rank| rank < cell.end) {
                            let place = (rank - cell.start) as u64 / weight;
                            let light_queens = nth_pair(&even.halves[0], i, &odd.halves[0], j, place % light);
                            found(&mut light_queens.chain(nth_pair(
                                &even.halves[1],
                                j,
                                &odd.halves[1],
                                i,
                                place / light,
                            )));
                            ranks = &ranks[1..];
                        }
                        passed = cell.end;
                    }
                }
                if ranks.is_empty() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}

/// The queens of a pair of placements of these groups that fit each other, by its place among such pairs.
fn nth_pair<'a>(
    even: &'a Half,
    even_group: usize,
    odd: &'a Half,
    odd_group: usize,
    place: u64,
) -> impl Iterator<Item = (u32, u32)> {
    let fitting = |one: &'a Partial| {
        odd.group(odd_group)
            .iter()
            .filter(move |other| one.key & other.key == 0)
            .map(move |other| (one, other))
    };
    let (one, other) = even
        .group(even_group)
        .iter()
        .flat_map(fitting)
        .nth(place as usize)
        .expect("the cell counts these pairs");
    even.queens(one).chain(odd.queens(other))
}
