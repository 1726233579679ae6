//! Lexicographic search of up to 16 columns, several partial boards at a time.
//!
//! A partial board is two vectors. In the first, lane c holds the rows still open in column c; in
//! the second, lane r holds the columns still open in row r. A filled line holds its queen alone.
//! A move is an AND of each, and is dropped if it leaves a lane with nothing.
//!
//! ```text
//!     column      0     1     2     3
//!     board     1111  1111  1111  1111
//!     spared    0010  1000  0101  1101     by a queen in column 0, row 1
//! ```
//!
//! Depth-first search spends most of its time on mispredicted branches. Here each level of the tree
//! keeps a short queue, in order, which is expanded into the next without a branch that depends on
//! the board. The deepest queue always goes first, so completions still come out in order.

use fearless_simd::prelude::*;

use super::bitboard::spared_rows;
use crate::board::{Board, Placement};
use crate::model::Remainder;
use crate::runtime::{Budget, Stopped};
use crate::simd::{BIT_POSITIONS, Backend, Vector, vectorized};
use crate::solve::search::{Search, Step};

pub(crate) const MAX_SIZE: usize = 16;

/// The most moves that one expansion makes. A power of two, so that indices are masked, not checked.
const QUEUE: usize = 128;
/// An expansion takes boards until it has this many moves. A wider one mispredicts less, but wastes more work past
/// the first completion, so a search starts narrow. That saves a sixth of the time at sizes 14 to 16.
const FIRST_WIDTH: usize = 32;
const FULL_WIDTH: usize = QUEUE - 2 * MAX_SIZE;
/// The work of a move: two loads, two ANDs and two stores.
const MOVE_WORK: u64 = 2;
const EXPANSIONS_BETWEEN_PAUSES: usize = 4096;

/// A partial board: the open rows of each column, and the open columns of each row.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Views([Vector; 2]);

const NOTHING: Views = Views([Vector::ZERO; 2]);

/// The mask of what stays open after a queen is placed, by its column and row.
type Moves = [[Views; MAX_SIZE]; MAX_SIZE];

static ADJACENT_MOVES: Moves = {
    let mut moves = [[NOTHING; MAX_SIZE]; MAX_SIZE];
    let mut i = 0;
    while i < MAX_SIZE.pow(3) {
        let (line, crossing, lane) = (i / 256, i / 16 % 16, i % 16);
        let spared = spared_rows(1 << crossing, line.abs_diff(lane) as u32) as u16;
        moves[line][crossing].0[0].0[lane] = spared;
        moves[crossing][line].0[1].0[lane] = spared;
        i += 1;
    }
    moves
};

/// The open squares on each diagonal of a scattered board, in a hash table with linear probing.
#[derive(Clone)]
struct Diagonals {
    /// For each slot, 0, or the name of a diagonal above its place in `squares`.
    slots: [u64; SLOTS],
    squares: [Views; SLOTS / 2],
    len: usize,
}

/// Twice as many as there can be diagonals.
const SLOTS: usize = 4 * MAX_SIZE * MAX_SIZE;

impl Diagonals {
    /// Adds the square of column `i` and row `j` to the diagonal with this name, which is not 0. Returns its slot.
    #[inline(always)]
    fn add(&mut self, name: u32, i: usize, j: usize) -> usize {
        let (mut slot, name) = (name as usize % SLOTS, u64::from(name));
        // Whether a diagonal is new cannot be predicted, so only a collision branches.
        while (self.slots[slot] >> 32).min(self.slots[slot] >> 32 ^ name) != 0 {
            slot = (slot + 1) % SLOTS;
        }
        let is_new = self.slots[slot] == 0;
        self.slots[slot] =
            std::hint::select_unpredictable(is_new, name << 32 | self.len as u64, self.slots[slot]);
        self.len += usize::from(is_new);
        let Views([by_column, by_row]) = &mut self.squares[self.slots[slot] as usize % (SLOTS / 2)];
        (by_column.0[i % MAX_SIZE], by_row.0[j]) = (1 << j, 1 << i);
        slot
    }

    #[inline(always)]
    fn squares(&self, slot: usize) -> [Vector; 2] {
        self.squares[self.slots[slot % SLOTS] as usize % (SLOTS / 2)].0
    }
}

#[derive(Clone)]
struct Queue {
    boards: [Views; QUEUE],
    next: usize,
    end: usize,
}

#[derive(Clone)]
pub(crate) struct VectorSearch {
    backend: Backend,
    size: usize,
    /// Set when the columns and rows are picked out of a larger board, and so are not adjacent.
    scattered_moves: Option<Box<Moves>>,
    /// Empty between two starts.
    diagonals: Option<Box<Diagonals>>,
    /// The column that each level fills. The last empty column needs no level: one row is left.
    columns: [u8; MAX_SIZE],
    levels: usize,
    queues: Vec<Queue>,
    level: usize,
    width: usize,
}

impl VectorSearch {
    pub fn new(backend: Backend) -> Self {
        let queue = Queue { boards: [NOTHING; QUEUE], next: 0, end: 0 };
        let queues = vec![queue; MAX_SIZE];
        Self {
            backend,
            size: 0,
            scattered_moves: None,
            diagonals: None,
            columns: [0; MAX_SIZE],
            levels: 0,
            queues,
            level: 0,
            width: 0,
        }
    }

    /// Starts on a board of at most [`MAX_SIZE`].
    pub fn start(&mut self, board: &Board) {
        let size = board.size() as usize;
        let lines = Vector(std::array::from_fn(|lane| if lane < size { u16::MAX >> (16 - size) } else { 0 }));
        let (mut root, mut filled) = ([lines; 2], 0);
        for given in board.givens() {
            let spared = &ADJACENT_MOVES[given.column as usize - 1][given.row as usize - 1];
            for (view, spared) in root.iter_mut().zip(spared.0) {
                view.0.iter_mut().zip(spared.0).for_each(|(lane, spared)| *lane &= spared);
            }
            filled |= 1 << (given.column - 1);
        }
        if board.has_blocked() {
            for square in board.blocked() {
                root[0].0[square.column as usize - 1] &= !(1 << (square.row - 1));
                root[1].0[square.row as usize - 1] &= !(1 << (square.column - 1));
            }
        }
        self.scattered_moves = None;
        self.start_from(root, size, filled);
    }

    /// Starts on what is left of a board: these empty columns and rows, at most [`MAX_SIZE`] of each.
    pub fn start_scattered(&mut self, remainder: &Remainder, columns: &[u32], rows: &[u32]) {
        self.start_among(columns, rows, |column, row| remainder.is_open(column, row));
    }

    /// The same, with a test of which squares are open.
    #[inline(always)]
    pub fn start_among(&mut self, columns: &[u32], rows: &[u32], is_open: impl Fn(u32, u32) -> bool) {
        let moves = self.scattered_moves.get_or_insert_with(|| Box::new([[NOTHING; MAX_SIZE]; MAX_SIZE]));
        let mut root = [Vector::ZERO; 2];
        for (open, &column) in root[0].0.iter_mut().zip(columns) {
            *open =
                rows.iter().zip(0..).fold(0, |open, (&row, j)| open | u16::from(is_open(column, row)) << j);
        }
        let (mut open, mut len) = ([[0u8; 2]; MAX_SIZE * MAX_SIZE + 1], 0);
        for (i, &rows_open) in root[0].0[..columns.len()].iter().enumerate() {
            for j in 0..rows.len() {
                open[len] = [i as u8, j as u8];
                len += usize::from(rows_open >> j & 1);
            }
        }
        let open = || open[..len].iter().map(|square| square.map(|line| usize::from(line) % MAX_SIZE));
        let diagonals = self.diagonals.get_or_insert_with(|| {
            Box::new(Diagonals { slots: [0; SLOTS], squares: [NOTHING; SLOTS / 2], len: 0 })
        });
        let mut slots = [[0u16; 2]; MAX_SIZE * MAX_SIZE];
        for ([i, j], slots) in open().zip(&mut slots) {
            root[1].0[j] |= 1 << i;
            slots[0] = diagonals.add(2 * (columns[i] + rows[j]) + 1, i, j) as u16;
            slots[1] = diagonals.add(2 * (columns[i] + Board::MAX_SIZE - rows[j]), i, j) as u16;
        }
        for ([i, j], slots) in open().zip(&slots) {
            let (one, other) = (diagonals.squares(slots[0].into()), diagonals.squares(slots[1].into()));
            let mut spared = [Vector::ZERO; 2];
            for k in 0..MAX_SIZE {
                spared[0].0[k] = !(one[0].0[k] | other[0].0[k] | 1 << j);
                spared[1].0[k] = !(one[1].0[k] | other[1].0[k] | 1 << i);
            }
            moves[i][j] = Views(spared);
            (moves[i][j].0[0].0[i], moves[i][j].0[1].0[j]) = (1 << j, 1 << i);
        }
        slots[..len].as_flattened().iter().for_each(|&slot| diagonals.slots[usize::from(slot) % SLOTS] = 0);
        diagonals.squares[..std::mem::take(&mut diagonals.len)].fill(NOTHING);
        self.start_from(root, columns.len(), 0);
    }

    /// Just after a scattered start: fills the columns with the fewest open squares first, which gives up lexicographic order.
    #[inline(always)]
    pub fn fill_fewest_first(&mut self) {
        let open = self.queues[0].boards[0].0[0].0;
        let keys: [u16; MAX_SIZE] = std::array::from_fn(|i| {
            if i < self.size { (open[i].count_ones() << 4) as u16 | i as u16 } else { u16::MAX }
        });
        for (column, &key) in keys[..self.size].iter().enumerate() {
            self.columns[keys.iter().map(|&other| usize::from(other < key)).sum::<usize>() % MAX_SIZE] =
                column as u8;
        }
    }

    fn start_from(&mut self, root: [Vector; 2], size: usize, filled: u32) {
        let mut empty = 0;
        for column in 0..size {
            self.columns[empty] = column as u8;
            empty += usize::from(filled >> column & 1 == 0);
        }
        (self.size, self.levels, self.level, self.width) = (size, empty.saturating_sub(1), 0, FIRST_WIDTH);
        let alive = root.iter().flat_map(|view| view.0).filter(|&lane| lane != 0).count() == 2 * size;
        let queue = &mut self.queues[0];
        (queue.boards[0], queue.next, queue.end) = (Views(root), 0, usize::from(alive));
    }

    /// The row of each column in the completion just found, from 1; 0 past the last column.
    #[inline]
    pub fn rows(&self) -> [u8; MAX_SIZE] {
        let queue = &self.queues[self.levels];
        // A power of two's exponent as a float: unlike counting zeros, this vectorises on any CPU.
        queue.boards[queue.next - 1].0[0]
            .0
            .map(|row| ((f32::from(row).to_bits() >> 23) as u8).saturating_sub(126))
    }

    #[inline]
    pub fn placement(&self) -> Placement {
        Placement::inline(self.size, self.rows())
    }

    #[inline(always)]
    fn search<S: Simd>(&mut self, simd: S, made: &mut u64) -> Step {
        let moves = self.scattered_moves.as_deref().unwrap_or(&ADJACENT_MOVES);
        let mut list = MoveList { parents: [0; QUEUE + MAX_SIZE], rows: [0; QUEUE + MAX_SIZE], len: 0 };
        let unused_lanes = Vector(std::array::from_fn(|lane| u16::from(lane >= self.size)));
        for _ in 0..EXPANSIONS_BETWEEN_PAUSES {
            while self.queues[self.level].next == self.queues[self.level].end {
                if self.level == 0 {
                    return Step::Exhausted;
                }
                self.level -= 1;
            }
            if self.level == self.levels {
                self.queues[self.level].next += 1;
                self.width = FULL_WIDTH;
                return Step::Found;
            }
            let column = usize::from(self.columns[self.level]) % MAX_SIZE;
            let (above, below) = self.queues.split_at_mut(self.level + 1);
            let (parents, children) = (&mut above[self.level], &mut below[0]);
            list.fill(parents, column, self.width);
            *made += list.len as u64;
            expand(simd, &unused_lanes, &list, &moves[column], parents, children);
            self.level += 1;
        }
        self.width = FULL_WIDTH;
        Step::Paused
    }
}

impl Search for VectorSearch {
    #[inline]
    fn advance(&mut self, budget: &mut Budget) -> Step {
        let mut moves = 0;
        let step = vectorized!(self.backend, simd => self.search(simd, &mut moves));
        budget.visit(moves, MOVE_WORK * moves);
        step
    }

    fn count(&mut self, limit: u128, budget: &mut Budget) -> Result<u128, Stopped> {
        let mut count = 0;
        if limit == u128::MAX {
            self.width = FULL_WIDTH;
        }
        while count < limit && self.find(budget)? {
            // The rest of the last queue are completions too.
            let queue = &mut self.queues[self.levels];
            let more = ((queue.end - queue.next) as u128).min(limit - count - 1);
            queue.next += more as usize;
            count += 1 + more;
        }
        Ok(count)
    }
}

/// The moves of one expansion: a board in the parents' queue, and a row for its queen.
struct MoveList {
    parents: [u8; QUEUE + MAX_SIZE],
    rows: [u8; QUEUE + MAX_SIZE],
    len: usize,
}

impl MoveList {
    #[inline(always)]
    fn fill(&mut self, queue: &mut Queue, column: usize, width: usize) {
        let (mut len, mut next) = (0, queue.next);
        while next < queue.end && len < width {
            let [low, high] = queue.boards[next % QUEUE].0[0].0[column].to_le_bytes();
            // Each store writes past the moves that it adds, and the next overwrites the excess.
            self.parents[len % QUEUE..][..MAX_SIZE].fill(next as u8);
            for (byte, first_row) in [(low, 0), (high, 0x0808_0808_0808_0808)] {
                let rows = BIT_POSITIONS[usize::from(byte)] | first_row;
                self.rows[len % QUEUE..][..8].copy_from_slice(&rows.to_le_bytes());
                len += byte.count_ones() as usize;
            }
            next += 1;
        }
        debug_assert!(len <= QUEUE, "the masked indices would wrap");
        (self.len, queue.next) = (len, next);
    }
}

#[inline(always)]
fn expand<S: Simd>(
    simd: S,
    unused_lanes: &Vector,
    list: &MoveList,
    spared: &[Views; MAX_SIZE],
    parents: &Queue,
    children: &mut Queue,
) {
    let unused_lanes = unused_lanes.load(simd);
    let mut end = 0;
    for (&parent, &row) in list.parents[..list.len].iter().zip(&list.rows) {
        let (parent, spared) =
            (&parents.boards[usize::from(parent) % QUEUE].0, &spared[usize::from(row) % MAX_SIZE].0);
        let by_column = parent[0].load(simd) & spared[0].load(simd);
        let by_row = parent[1].load(simd) & spared[1].load(simd);
        let child = &mut children.boards[end % QUEUE].0;
        child[0].store(by_column);
        child[1].store(by_row);
        end += usize::from((by_column.min(by_row) | unused_lanes).simd_eq(0).all_false());
    }
    (children.next, children.end) = (0, end);
}
