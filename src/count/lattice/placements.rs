//! Lists the ways to fill some rows of one lattice.

use super::geometry::{Lattice, MAX_SIDE, Set, full_set};
use super::symmetry::Ranked;
use crate::board::set_bits;

/// A placement's columns, packed two queens to a byte as `first + columns * second`, where `columns` is the
/// lattice's width.
pub(super) type Code = [u8; MAX_SIDE / 2];

/// A placement of queens on some rows of one lattice.
#[derive(Clone, Copy, Default)]
pub(super) struct Partial {
    /// The diagonals in use.
    pub key: u64,
    /// Its [`Code`], as a little-endian number.
    pub code: u64,
    /// While the list is being built, the set of columns in use. In the finished list, that set's number in [`Groups`].
    pub group: u16,
}

/// Numbers the column sets that a list is grouped by.
pub(super) struct Groups {
    numbers: Vec<u16>,
}

impl Groups {
    /// Numbers `sets` in order. They are the light queens' sets among `columns` columns; with `dark`, their
    /// complements are numbered instead.
    pub fn new(sets: &[Ranked], columns: usize, dark: bool) -> Self {
        let mut numbers = vec![u16::MAX; 1 << columns];
        let flip = if dark { full_set(columns) } else { 0 };
        sets.iter().zip(0..).for_each(|(set, number)| numbers[usize::from(set.set ^ flip)] = number);
        Self { numbers }
    }
}

/// Builds lists, and keeps its buffers from one to the next.
#[derive(Default)]
pub(super) struct Lister {
    parents: Vec<Partial>,
    children: Vec<Partial>,
    list: Vec<Partial>,
}

impl Lister {
    /// Every placement on `rows` whose column set is among the first `limit` of `groups`.
    #[inline(always)]
    pub fn list(&mut self, lattice: &Lattice, rows: Set, groups: &Groups, limit: usize) -> &[Partial] {
        self.list.clear();
        let all = full_set(lattice.columns);
        // The search is breadth first. For more than 5 rows, fixing the first queen's column keeps its levels small.
        let starts = if rows.count_ones() > 5 { lattice.columns } else { 1 };
        for start in 0..starts {
            make_room(&mut self.parents, 1);
            self.parents[0] = Partial::default();
            let mut len = 1;
            for (depth, row) in set_bits(rows.into()).enumerate() {
                let keys = &lattice.keys[row];
                let open = (0..lattice.columns)
                    .filter(|&column| keys[column] != 0)
                    .fold(0, |open, column| open | 1 << column);
                let columns = open & if depth == 0 && starts > 1 { 1 << start } else { all };
                let step = (if depth % 2 == 0 { 1 } else { lattice.columns as u64 }) << (8 * (depth / 2));
                make_room(&mut self.children, len * lattice.columns.saturating_sub(depth) + 1);
                len = extend(&self.parents[..len], keys, columns, step, &mut self.children);
                std::mem::swap(&mut self.parents, &mut self.children);
            }
            let mut kept = 0;
            for i in 0..len {
                let group = groups.numbers[usize::from(self.parents[i].group)];
                self.parents[kept] = Partial { group, ..self.parents[i] };
                kept += usize::from(usize::from(group) < limit);
            }
            self.list.extend_from_slice(&self.parents[..kept]);
        }
        &self.list
    }
}

fn make_room(buffer: &mut Vec<Partial>, len: usize) {
    if buffer.len() < len {
        buffer.reserve_exact(len - buffer.len());
        buffer.resize(len, Partial::default());
    }
}

/// Extends each parent by a queen in the next row, and returns the number of children. Every candidate is written
/// and only those that fit are kept, so no branch depends on the diagonals.
#[inline(always)]
fn extend(
    parents: &[Partial],
    keys: &[u64; MAX_SIDE],
    columns: Set,
    step: u64,
    children: &mut [Partial],
) -> usize {
    let mut len = 0;
    for parent in parents {
        for column in set_bits((columns & !parent.group).into()) {
            let key = keys[column % MAX_SIDE];
            children[len] = Partial {
                key: parent.key | key,
                code: parent.code + step * column as u64,
                group: parent.group | 1 << column,
            };
            len += usize::from(parent.key & key == 0);
        }
    }
    len
}

/// A counting sort. Calls `put` with each item's new position, and returns where each bucket starts.
#[inline(always)]
pub(super) fn distribute<T>(
    items: &[T],
    buckets: usize,
    bucket: impl Fn(&T) -> usize,
    mut put: impl FnMut(usize, &T),
) -> Vec<u32> {
    let mut starts = vec![0u32; buckets + 2];
    items.iter().for_each(|item| starts[bucket(item) + 2] += 1);
    for i in 2..starts.len() {
        starts[i] += starts[i - 1];
    }
    for item in items {
        let next = &mut starts[bucket(item) + 1];
        put(*next as usize, item);
        *next += 1;
    }
    starts.pop();
    starts
}
