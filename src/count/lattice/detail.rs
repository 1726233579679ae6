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
use super::units::Unit;
use super::walk::{Job, Walker};
use super::weigh::{CodeTotals, Weigher, Weighing};
use super::{Join, dense};
use crate::board::set_bits;
use crate::count::CountError;
use crate::runtime::Budget;
use crate::simd::{Backend, vectorized, widest};

const TOO_LARGE: CountError = CountError::TooLarge("this board has too many completions to tell them apart");

/// One lattice's placements on one set of rows, and the same in the form `T` that a join needs.
struct Half<'j, T> {
    lattice: &'j Lattice,
    rows: Set,
    /// In order of group.
    placements: Vec<Partial>,
    starts: Vec<u32>,
    form: T,
}

impl<T> Half<'_, T> {
    fn group(&self, group: usize) -> &[Partial] {
        &self.placements[self.starts[group] as usize..self.starts[group + 1] as usize]
    }

    /// The square on the board of the queen in the `i`th of these rows, given her byte of a code.
    fn square(&self, i: usize, row: usize, byte: u8) -> (u32, u32) {
        let (width, [columns, rows]) = (self.lattice.columns as u8, &self.lattice.lines);
        (columns[usize::from(if i.is_multiple_of(2) { byte % width } else { byte / width })], rows[row])
    }

    /// A placement's columns and rows on the board.
    fn queens(&self, placement: &Partial) -> impl Iterator<Item = (u32, u32)> {
        let code = placement.code.to_le_bytes();
        set_bits(self.rows.into()).enumerate().map(move |(i, row)| self.square(i, row, code[i / 2]))
    }

    /// Gives `add` each square of the codes, with their totals.
    fn add_squares(&self, totals: &CodeTotals, add: &mut impl FnMut((u32, u32), u128)) {
        for (i, row) in set_bits(self.rows.into()).enumerate() {
            for (&total, byte) in totals[i / 2].iter().zip(0..=u8::MAX).filter(|&(&total, _)| total > 0) {
                add(self.square(i, row, byte), total.into());
            }
        }
    }
}

/// Lanes, with the place of each among the placements.
type Ordered = (Lanes, Vec<usize>);

/// Both colours' placements on one set of even or odd rows.
struct Side<'j, T> {
    rows: Ranked,
    halves: [Half<'j, T>; 2],
}

/// A set of even rows with a set of odd rows.
struct Pair<'a> {
    join: &'a Join,
    even: &'a Side<'a, Ordered>,
    odd: &'a Side<'a, Probes>,
    /// The ties in rank of each even and each odd set of columns that symmetry admits, and those of the rows.
    ties: [Vec<usize>; 2],
    row_ties: usize,
}

impl<'a> Pair<'a> {
    fn new(join: &'a Join, class: &Class, even: &'a Side<Ordered>, odd: &'a Side<Probes>) -> Self {
        let ties = class
            .columns
            .each_ref()
            .map(|sets| Vec::from_iter(admitted(sets, even.rows).iter().map(|set| set.ties(even.rows))));
        Self { join, even, odd, ties, row_ties: odd.rows.row_ties(even.rows) }
    }

    fn job(&self, colour: usize) -> Job<'a> {
        let (lanes, odd) = (&self.even.halves[colour].form.0, &self.odd.halves[colour]);
        let (lane_groups, probe_groups) = (self.ties[colour].len(), self.ties[1 - colour].len());
        Job { lanes, probes: &odd.form, lattice: odd.lattice, rows: odd.rows, lane_groups, probe_groups }
    }

    /// Refuses a table whose cells might overflow when they are weighted.
    fn check(&self, backend: Backend, cells: &Cells) -> Result<(), CountError> {
        let largest = vectorized!(backend, simd => cells.largest(simd));
        (largest * u32::from(self.join.symmetry.weight(0)) <= MAX_CELL).then_some(()).ok_or(TOO_LARGE)
    }
}

/// One thread's working memory.
pub(crate) struct Inspector {
    backend: Backend,
    lister: Lister,
    walker: Walker,
    weigher: Box<Weigher>,
    table: PairTable,
    /// A table for each colour.
    cells: [Cells; 2],
    transposed: Cells,
}

impl Inspector {
    pub fn new(backend: Backend) -> Self {
        let (lister, walker, cells, transposed) = Default::default();
        Self { backend, lister, walker, weigher: Weigher::new(), table: PairTable::new(), cells, transposed }
    }

    /// `form` is given a colour, its placements, its rows and its number of groups.
    #[inline(always)]
    fn side<'j, T>(
        &mut self,
        join: &'j Join,
        class: &Class,
        side: usize,
        rows: Ranked,
        form: impl Fn(usize, &[Partial], Set, usize) -> T,
    ) -> Side<'j, T> {
        let half = |colour: usize| {
            let sets = &class.columns[colour ^ side];
            let groups = if side == 0 { admitted(sets, rows).len() } else { sets.len() };
            let (lattice, set) = (&join.colours[colour].lattices[side], join.rows(colour, side, rows));
            vectorized!(self.backend, _simd => {
                let list = join.list(&mut self.lister, class, colour, side, rows, groups);
                let mut placements = list.to_vec();
                let starts = distribute(list, groups, |placement| placement.group.into(), |i, placement| placements[i] = *placement);
                Half { lattice, rows: set, form: form(colour, &placements, set, groups), placements, starts }
            })
        };
        Side { rows, halves: [0, 1].map(half) }
    }

    fn even_sides<'j>(&mut self, join: &'j Join, unit: &Unit) -> Vec<Side<'j, Ordered>> {
        let side = |&rows| {
            self.side(
                join,
                unit.class,
                0,
                rows,
                #[inline(always)]
                |colour, placements, _, _| {
                    let (lanes, order) = Lanes::with_order(placements, &join.colours[colour], 0);
                    (lanes, order.collect())
                },
            )
        };
        unit.even_rows.iter().map(side).collect()
    }

    fn odd_side<'j>(&mut self, join: &'j Join, class: &Class, rows: Ranked) -> Side<'j, Probes> {
        self.side(join, class, 1, rows, |_, placements, set, groups| {
            Probes::new(placements, groups, pair_count(set))
        })
    }

    /// Fills one colour's table, with a row for each group of its lanes.
    fn fill(&mut self, pair: &Pair, colour: usize, budget: &mut Budget) -> Result<(), CountError> {
        let (job, cells) = (&pair.job(colour), &mut self.cells[colour]);
        widest!(self.backend, simd => dense::fill(simd, job, &mut self.walker, &mut self.table, cells, budget))?;
        pair.check(self.backend, cells)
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
        let mut add = |square, total| add(square, total * join.symmetry.thirds());
        let evens = self.even_sides(join, &unit);
        let mut lane_totals = Vec::from_iter(
            evens.iter().map(|even| even.halves.each_ref().map(|half| vec![0; half.form.1.len()])),
        );
        for &rows in units.filter_map(|unit| join.unit(unit)).flat_map(|unit| unit.odd_rows) {
            let (odd, mut probe_totals) = (self.odd_side(join, unit.class, rows), [[[0; 256]; _]; 2]);
            for (even, totals) in
                evens.iter().zip(&mut lane_totals).filter(|(even, _)| even.rows.rank <= rows.rank)
            {
                let pair = &Pair::new(join, unit.class, even, &odd);
                self.weigh(pair, unit.class.lighter(), totals, &mut probe_totals, budget)?;
            }
            odd.halves
                .iter()
                .zip(&probe_totals)
                .for_each(|(half, totals)| half.add_squares(totals, &mut add));
        }
        for (half, totals) in evens.iter().flat_map(|even| &even.halves).zip(lane_totals.as_flattened()) {
            for (&place, &total) in half.form.1.iter().zip(totals).filter(|&(_, &total)| total > 0) {
                half.queens(&half.placements[place]).for_each(|queen| add(queen, total.into()));
            }
        }
        Ok(())
    }

    /// Adds to each placement's total the other colour's count, for each placement of its own colour that it fits.
    fn weigh(
        &mut self,
        pair: &Pair,
        lighter: usize,
        lane_totals: &mut [Vec<u64>; 2],
        probe_totals: &mut [CodeTotals; 2],
        budget: &mut Budget,
    ) -> Result<(), CountError> {
        self.fill(pair, lighter, budget)?;
        let Self { backend, walker, weigher, table, cells, transposed, .. } = self;
        let (heavier, ties) = (1 - lighter, &pair.ties);
        let mut weigh = |colour: usize, weights: &Cells, counts: Option<&mut Cells>| {
            let (lanes, probes, job) =
                (&mut lane_totals[colour], &mut probe_totals[colour], &pair.job(colour));
            let weighing = &mut Weighing { weights, counts, lanes, probes };
            widest!(backend, simd => weigher.weigh(simd, job, walker, table, weighing, budget))
        };
        let factors = &factors(&ties[heavier], |ties| pair.join.symmetry.weight(ties))[pair.row_ties..];
        let [lighter_cells, heavier_cells] = cells.get_disjoint_mut([lighter, heavier]).expect("two colours");
        vectorized!(backend, simd => lighter_cells.scale(simd, &ties[lighter], factors));
        heavier_cells.reset(ties[lighter].len(), ties[heavier].len());
        weigh(heavier, lighter_cells, Some(heavier_cells))?;
        pair.check(*backend, heavier_cells)?;
        vectorized!(backend, simd => {
            heavier_cells.scale(simd, &ties[lighter], factors);
            transposed.transpose(simd, heavier_cells, ties[heavier].len());
        });
        Ok(weigh(lighter, transposed, None)?)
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
        let (evens, mut passed) = (self.even_sides(join, &unit), 0);
        for &rows in unit.odd_rows {
            let odd = self.odd_side(join, unit.class, rows);
            for even in evens.iter().filter(|even| even.rows.rank <= rows.rank) {
                let pair = Pair::new(join, unit.class, even, &odd);
                (0..2).try_for_each(|colour| self.fill(&pair, colour, budget))?;
                let Pair { ties, row_ties, .. } = pair;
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
    even: &'a Half<Ordered>,
    even_group: usize,
    odd: &'a Half<Probes>,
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
