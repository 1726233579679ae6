//! The bit layout of the fewest-open-squares search.
//!
//! Each empty column and each empty row has a 16-bit lane with one bit for each of *its own* open
//! squares, so a sparse board of any size takes only a few vectors. Bit 0 says that the line still
//! needs a queen. A line with more than 15 squares goes on in the same lane of the next vectors.
//!
//! ```text
//!                  lane 0      lane 1      lane 2            lines, longest first
//!     group 0    squares|1   squares|1   squares|1   ...
//!                squares     squares     0           ...     a second vector, if it needs one
//!     group 1    squares|1   squares|1   0           ...     0: a filled line, or none
//! ```
//!
//! Placing a queen is an AND with that square's row of the table.

use std::cmp::Reverse;

use crate::model::graph::Cell;
use crate::simd::Block;

/// A line's squares and its flag must fit in a `u64`.
const MAX_SQUARES_IN_LINE: usize = 63;
/// A score holds the number of its group in its low bits.
const MAX_GROUPS: usize = 32;
/// 16 MiB.
const MAX_TABLE_BLOCKS: usize = 1 << 19;

/// Sixteen lines.
#[derive(Clone, Copy)]
pub(super) struct Group {
    pub first_block: usize,
    pub blocks: usize,
}

pub(crate) struct Table {
    /// How many queens are to be placed.
    pub queens: usize,
    pub cells: Vec<Cell>,
    pub(super) groups: Vec<Group>,
    /// The groups of more than one vector. They come first.
    pub(super) long_groups: usize,
    pub(super) longest_line: usize,
    /// The board before any move. Its length is that of every board.
    pub(super) root: Vec<Block>,
    /// For each cell, what a queen there spares.
    pub(super) spared: Vec<Block>,
    /// For each lane, the cell that each of its bits stands for.
    pub(super) cell_at: Vec<[u16; 64]>,
}

impl Table {
    /// Lays out `cells`, in which `queens` columns and `queens` rows are to be filled, and whose
    /// lines are numbered below `line_count`. `None` if they do not fit.
    pub fn new(queens: usize, cells: &[Cell], line_count: usize) -> Option<Self> {
        if 2 * queens > 16 * MAX_GROUPS {
            return None;
        }
        let mut degrees = vec![0; line_count];
        cells.iter().flat_map(|cell| &cell[..2]).for_each(|&line| degrees[line as usize] += 1);
        let mut lines: Vec<usize> = (0..line_count).filter(|&line| degrees[line] > 0).collect();
        lines.sort_by_key(|&line| Reverse(degrees[line]));
        let longest_line = lines.first().map_or(0, |&line| degrees[line]);

        let mut groups = Vec::new();
        let mut width = 0;
        for group in 0..(2 * queens).div_ceil(16) {
            let blocks = lines.get(16 * group).map_or(0, |&line| degrees[line]) / 16 + 1;
            groups.push(Group { first_block: width, blocks });
            width += blocks;
        }
        if longest_line > MAX_SQUARES_IN_LINE || cells.len() * width > MAX_TABLE_BLOCKS {
            return None;
        }
        let position =
            |lane: usize, bit: usize| (groups[lane / 16].first_block + bit / 16, lane % 16, 1 << (bit % 16));

        // A line without cells gets a lane too, and ends the search at once.
        let mut root = vec![Block::ZERO; width];
        for (block, lane, bit) in (0..2 * queens).map(|lane| position(lane, 0)) {
            root[block].0[lane] |= bit;
        }
        // Only the lines in use get a mask: a small endgame may sit on a board with very many.
        let mut mask_of = vec![usize::MAX; line_count];
        let mut masks = vec![Block::ZERO; lines.len() * width];
        for (lane, &line) in lines.iter().enumerate() {
            mask_of[line] = lane;
            let (block, within, bit) = position(lane, 0);
            masks[lane * width + block].0[within] = bit;
        }
        let mut cell_at = vec![[0; 64]; 16 * groups.len()];
        let mut bits_used = vec![0; lines.len()];
        for (cell, number) in cells.iter().zip(0..) {
            for &diagonal in &cell[2..] {
                if mask_of[diagonal as usize] == usize::MAX {
                    mask_of[diagonal as usize] = masks.len() / width;
                    masks.resize(masks.len() + width, Block::ZERO);
                }
            }
            for lane in cell[..2].iter().map(|&line| mask_of[line as usize]) {
                bits_used[lane] += 1;
                cell_at[lane][bits_used[lane]] = number;
                let (block, within, bit) = position(lane, bits_used[lane]);
                root[block].0[within] |= bit;
                cell.iter().for_each(|&line| masks[mask_of[line as usize] * width + block].0[within] |= bit);
            }
        }

        let mut spared = Vec::with_capacity(cells.len() * width);
        for cell in cells {
            let [a, b, c, d] = cell.map(|line| &masks[mask_of[line as usize] * width..][..width]);
            spared.extend(
                (0..width).map(|i| {
                    Block(std::array::from_fn(|l| !(a[i].0[l] | b[i].0[l] | c[i].0[l] | d[i].0[l])))
                }),
            );
        }
        let long_groups = groups.partition_point(|group| group.blocks > 1);
        Some(Self { queens, cells: cells.to_vec(), groups, long_groups, longest_line, root, spared, cell_at })
    }

    /// The work of one move.
    pub fn move_cost(&self) -> u64 {
        20 + 2 * self.root.len() as u64
    }

    /// The bits of a lane's open squares on `board`.
    #[inline(always)]
    pub(super) fn open_squares(&self, board: &[Block], lane: usize) -> u64 {
        let group = self.groups[lane / 16];
        let words = board[group.first_block..][..group.blocks].iter().rev();
        words.fold(0, |bits, block| bits << 16 | u64::from(block.0[lane % 16])) & !1
    }
}
