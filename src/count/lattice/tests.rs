use super::geometry::{Set, full_set};
use super::lists::Method;
use super::placements::Groups;
use super::symmetry::{Axis, Ranked};
use super::units::{Segment, Unit};
use super::{Join, Numbering, Worker, reference};
use crate::model::Remainder;
use crate::runtime::{Budget, Watch};
use crate::simd::Backend;
use crate::support::boards::Boards;
use crate::support::oracle::{Case, rows};
use crate::support::published;
use crate::{Answer, Board, Solver};

fn unlimited() -> Budget {
    Budget::unlimited(&Watch::default())
}

const METHODS: [Method; 3] = [Method::Short, Method::Dense, Method::Sparse];

fn force(join: &mut Join, method: Method) {
    join.estimates.iter_mut().for_each(|estimate| estimate.method = method);
}

const AXES: [Axis; 4] = [Axis::EvenRows, Axis::EvenColumns, Axis::OddLines, Axis::OddLines];

/// A solution's sets of light even rows, even columns, odd rows and odd columns.
fn light_sets(remainder: &Remainder, solution: &[u32]) -> [Set; 4] {
    let place = |lines: Vec<u32>, line: u32| {
        lines.iter().filter(|&other| other % 2 == line % 2).position(|&other| other == line)
    };
    let mut sets = [0; 4];
    for (column, row) in
        (0..).zip(solution.iter().map(|row| row - 1)).filter(|(column, row)| (column + row) % 2 == 0)
    {
        if let (Some(i), Some(j)) =
            (place(remainder.empty_rows(), row), place(remainder.empty_columns(), column))
        {
            sets[2 * (row as usize % 2)] |= 1 << i;
            sets[2 * (row as usize % 2) + 1] |= 1 << j;
        }
    }
    sets
}

fn has(sets: &[Ranked], set: Set) -> bool {
    sets.iter().any(|other| other.set == set)
}

/// Each unit's tally, by sorting the solutions that a search found into units.
fn tallies_by_search(join: &Join, remainder: &Remainder, solutions: &[Vec<u32>]) -> Vec<u128> {
    let mut tallies = vec![0; join.units() as usize];
    for solution in solutions {
        let sets = AXES
            .into_iter()
            .zip(light_sets(remainder, solution))
            .map(|(axis, set)| join.symmetry.rank(axis, set));
        let Some(sets) = sets
            .collect::<Option<Vec<Ranked>>>()
            .filter(|sets| sets.iter().all(|set| set.rank >= sets[0].rank))
        else {
            continue;
        };
        let holds = |&unit: &u64| {
            let unit = join.unit(unit).unwrap();
            has(unit.even_rows, sets[0].set) && has(unit.odd_rows, sets[2].set)
        };
        let ties =
            usize::from(sets[0].palindrome) + sets[1..].iter().map(|set| set.ties(sets[0])).sum::<usize>();
        tallies[(0..join.units()).find(holds).unwrap() as usize] +=
            u128::from(join.symmetry.weight(ties)) * join.symmetry.thirds();
    }
    tallies
}

fn tallies(join: &Join, mut worker: Worker) -> Vec<u128> {
    (0..join.units()).map(|unit| worker.count(join, unit, &mut unlimited()).unwrap()).collect()
}

fn check_unit_by_unit(board: &Board, solutions: &[Vec<u32>]) {
    let Ok(remainder) = Remainder::new(board) else {
        return;
    };
    for numbering in [Numbering::Strips, Numbering::Blocks] {
        let mut join = Join::new(&remainder, numbering).unwrap();
        let (expected, best) =
            (tallies_by_search(&join, &remainder, solutions), || Worker::new(Backend::best(), false));
        assert_eq!(expected.iter().sum::<u128>(), 3 * solutions.len() as u128, "{board:?}");
        // With room for no list, and for only some.
        for kept_bytes in [0, 10_000] {
            let mut worker = best();
            worker.kept_bytes = kept_bytes;
            assert_eq!(tallies(&join, worker), expected, "{board:?}");
        }
        for method in METHODS.into_iter().filter(|_| numbering == Numbering::Blocks) {
            force(&mut join, method);
            join.max_cell = super::cells::MAX_CELL;
            for backend in Backend::all_widths() {
                assert_eq!(tallies(&join, Worker::new(backend, false)), expected, "{board:?}, {method:?}");
            }
            // As if every cell were too large for the kernels, or many too large once weighted.
            for max_cell in [0, 7] {
                join.max_cell = max_cell;
                assert_eq!(tallies(&join, best()), expected, "{board:?}, {method:?}");
            }
        }
    }
}

#[test]
fn each_unit_matches_the_oracle() {
    for case in (1..=9).map(|size| Case::new(size, Vec::new())).chain(Boards::many(1, 1..=20, 250)) {
        check_unit_by_unit(&case.board(), &case.solutions());
    }
}

#[test]
fn each_unit_of_larger_boards_matches_a_search() {
    let mut boards = Boards::seeded(2);
    let lopsided = Case::new(17, vec![(1, 1), (3, 5), (5, 9), (7, 3), (9, 15)]);
    for case in [
        Case::new(11, Vec::new()),
        Case::new(12, Vec::new()),
        boards.scattered(14, 1),
        boards.sparse(15, 11.0),
        lopsided,
    ] {
        let solutions: Vec<_> =
            Solver::new().completions(&case.board()).map(|found| rows(&found.unwrap())).collect();
        assert!(!solutions.is_empty());
        check_unit_by_unit(&case.board(), &solutions);
    }
}

fn empty(size: u32) -> Join {
    Join::new(&Remainder::new(&Board::new(size).unwrap()).unwrap(), Numbering::Strips).unwrap()
}

#[test]
fn every_back_end_gives_the_published_totals() {
    for (size, backend) in
        (13..=16).flat_map(|size| Backend::all_widths().into_iter().map(move |backend| (size, backend)))
    {
        for is_auditing in [false, true] {
            assert_eq!(
                tallies(&empty(size), Worker::new(backend, is_auditing)).iter().sum::<u128>(),
                3 * published(size, 1)
            );
        }
    }
}

fn by_reference(join: &Join, unit: u64) -> u128 {
    let Unit { class, even_rows, odd_rows, .. } = join.unit(unit).unwrap();
    let count = |&rows| reference::count(join, class, even_rows[0], rows, &mut unlimited()).unwrap();
    odd_rows.iter().map(count).sum::<u128>() * join.symmetry.thirds()
}

fn check_each_kernel(join: &mut Join, unit: u64, expected: u128) {
    for method in METHODS {
        force(join, method);
        for backend in Backend::all_widths() {
            let mut worker = Worker::new(backend, false);
            assert_eq!(
                worker.count(join, unit, &mut unlimited()),
                Ok(expected),
                "unit {unit}, {method:?}, {backend:?}"
            );
            assert_eq!(worker.fallbacks, 0, "unit {unit} shows nothing");
        }
    }
}

/// Compares the fast kernels with the reference one, on a few units that cost at most `cost`.
fn compare_with_reference_kernel(size: u32, cost: f64, samples: usize) {
    let mut join = empty(size);
    let stride = (join.units() / 20_000) as usize | 1;
    let mut cheap: Vec<u64> =
        (0..join.units()).step_by(stride).filter(|&unit| join.cost(unit) <= cost).collect();
    cheap.sort_by(|&a, &b| join.cost(b).total_cmp(&join.cost(a)));
    cheap.dedup_by_key(|unit| join.unit(*unit).unwrap().class_index);
    let mut total = 0;
    for &number in cheap.iter().take(samples) {
        let expected = by_reference(&join, number);
        check_each_kernel(&mut join, number, expected);
        total += expected;
    }
    assert!(total > 0);
}

#[test]
fn long_lists_match_the_reference_kernel() {
    compare_with_reference_kernel(19, 2e6, 3);
    compare_with_reference_kernel(20, 2e6, 3);
}

/// The unit that holds a solution, unless one of its other images is counted in its place.
fn unit_of(join: &Join, sets: [Set; 4]) -> Option<u64> {
    let ranked: Vec<Ranked> =
        AXES.into_iter().zip(sets).map(|(axis, set)| join.symmetry.rank(axis, set)).collect::<Option<_>>()?;
    let holds =
        |segment: &&Segment| has(&join.classes[segment.class].odd_rows[segment.shared.clone()], sets[2]);
    let mut units = join.units.segments.iter().find(holds)?.units.clone();
    units.find(|&unit| {
        join.unit(unit).unwrap().even_rows[0].set == sets[0]
            && ranked.iter().all(|set| set.rank >= ranked[0].rank)
    })
}

/// Cuts a unit down to a few sets of columns near those of one of its solutions. From size 28 it also closes a third
/// of the squares that the solution does not use, to shorten the lists.
fn cut_down(join: &mut Join, unit: u64, solution: &[u32], sets: [Set; 4], dice: &mut Boards) {
    let (class_index, is_large) = (join.unit(unit).unwrap().class_index, solution.len() >= 28);
    let class = &mut join.classes[class_index];
    for (parity, base) in [sets[1], sets[3]].into_iter().enumerate() {
        let lines = join.colours[parity].lattices[0].columns;
        // The lowest columns in and out of the set vary, and below size 28 the highest too.
        let mut varying = 1 << base.trailing_zeros() | 1 << base.trailing_ones();
        if !is_large {
            varying |= 1 << base.ilog2() | 1 << (base ^ full_set(lines)).ilog2();
        }
        class.columns[parity].retain(|other| (other.set ^ base) & !varying == 0);
        for (colour, set) in [base, !base].into_iter().enumerate() {
            class.groups[colour][parity] = Groups::new(&class.columns[parity], lines, colour == 1);
            for (row, keys) in join.colours[colour].lattices[colour ^ parity].keys.iter_mut().enumerate() {
                for (column, key) in keys[..lines].iter_mut().enumerate() {
                    let is_used = solution[2 * column + parity] as usize == 2 * row + (colour ^ parity) + 1;
                    *key *= u64::from(
                        is_used || (set | varying) >> column & 1 == 1 && (!is_large || dice.pick(0..=2) > 0),
                    );
                }
            }
        }
    }
}

/// Whole units of these sizes would take the reference kernel too long: days, from size 28.
#[test]
fn parts_of_units_of_sizes_22_to_32_match_the_reference_kernel() {
    let mut dice = Boards::seeded(4);
    let gap = |[light, dark]: [[usize; 2]; 2]| (light[0] + light[1]).abs_diff(dark[0] + dark[1]);
    // Each size is tried where the colours have about as many queens, and where they do not.
    for (size, is_lopsided) in (22..=32).flat_map(|size| [(size, true), (size, false)]) {
        let (mut join, remainder) = (empty(size), Remainder::new(&Board::new(size).unwrap()).unwrap());
        let (number, solution, sets) = loop {
            let Answer::Solved(found) = Solver::new().solve(&dice.scattered(size, 8).board()) else {
                continue;
            };
            let sets = light_sets(&remainder, &rows(&found));
            if let Some(unit) = unit_of(&join, sets)
                .filter(|&unit| (gap(join.unit(unit).unwrap().class.queens) > 2) == is_lopsided)
            {
                break (unit, rows(&found), sets);
            }
        };
        cut_down(&mut join, number, &solution, sets, &mut dice);
        let expected = by_reference(&join, number);
        assert!(expected > 0, "size {size}, unit {number} shows nothing");
        check_each_kernel(&mut join, number, expected);
    }
}
