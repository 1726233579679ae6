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

use crate::board::set_bits;
use crate::model::Candidate;
use crate::simd::Vector;

/// A line's squares and its flag must fit in a `u64`.
const MAX_SQUARES_IN_LINE: usize = 63;
/// A score holds the number of its group in its low bits.
const MAX_GROUPS: usize = 32;
/// The largest table: 16 MiB.
const MAX_TABLE_VECTORS: usize = 1 << 19;

/// The vectors that hold 16 lines, one to a lane.
#[derive(Clone, Copy)]
pub(super) struct LaneGroup {
    pub first_vector: usize,
    pub vectors: usize,
}

pub(crate) struct MoveTable {
    /// How many queens are to be placed.
    pub queens: usize,
    pub candidates: Vec<Candidate>,
    pub(super) groups: Vec<LaneGroup>,
    /// The groups of more than one vector. They come first.
    pub(super) long_groups: usize,
    pub(super) longest_line: usize,
    /// The line of each lane that has a candidate.
    pub(super) lines: Vec<usize>,
    /// The board before any move. Every board has this many vectors.
    pub(super) root: Vec<Vector>,
    /// For each candidate, the mask of what stays open after a queen is placed there.
    pub(super) spared: Vec<Vector>,
    /// For each lane, the candidate that each of its bits stands for.
    pub(super) candidate_at: Vec<[u16; 64]>,
}

impl MoveTable {
    /// Lays out `candidates`, in which `queens` columns and `queens` rows are to be filled, and whose
    /// lines are numbered below `line_count`. `None` if they do not fit.
    pub fn new(queens: usize, candidates: &[Candidate], line_count: usize) -> Option<Self> {
        if 2 * queens > 16 * MAX_GROUPS {
            return None;
        }
        let mut degrees = vec![0; line_count];
        candidates.iter().flat_map(|candidate| &candidate[..2]).for_each(|&line| degrees[line as usize] += 1);
        let mut lines: Vec<usize> = (0..line_count).filter(|&line| degrees[line] > 0).collect();
        lines.sort_by_key(|&line| Reverse(degrees[line]));
        let longest_line = lines.first().map_or(0, |&line| degrees[line]);

        let mut groups = Vec::new();
        let mut width = 0;
        for group in 0..(2 * queens).div_ceil(16) {
            let vectors = lines.get(16 * group).map_or(0, |&line| degrees[line]) / 16 + 1;
            groups.push(LaneGroup { first_vector: width, vectors });
            width += vectors;
        }
        if longest_line > MAX_SQUARES_IN_LINE || candidates.len() * width > MAX_TABLE_VECTORS {
            return None;
        }
        let position =
            |lane: usize, bit: usize| (groups[lane / 16].first_vector + bit / 16, lane % 16, 1 << (bit % 16));

        // A line without candidates gets a lane too, and ends the search at once.
        let mut root = vec![Vector::ZERO; width];
        for (vector, lane, bit) in (0..2 * queens).map(|lane| position(lane, 0)) {
            root[vector].0[lane] |= bit;
        }
        // Only the lines in use get a mask: a small endgame may sit on a board with very many.
        let mut mask_of = vec![usize::MAX; line_count];
        let mut masks = vec![Vector::ZERO; lines.len() * width];
        for (lane, &line) in lines.iter().enumerate() {
            mask_of[line] = lane;
            let (vector, within, bit) = position(lane, 0);
            masks[lane * width + vector].0[within] = bit;
        }
        let mut candidate_at = vec![[0; 64]; 16 * groups.len()];
        let mut bits_used = vec![0; lines.len()];
        for (candidate, number) in candidates.iter().zip(0..) {
            for &diagonal in &candidate[2..] {
                if mask_of[diagonal as usize] == usize::MAX {
                    mask_of[diagonal as usize] = masks.len() / width;
                    masks.resize(masks.len() + width, Vector::ZERO);
                }
            }
            for lane in candidate[..2].iter().map(|&line| mask_of[line as usize]) {
                bits_used[lane] += 1;
                candidate_at[lane][bits_used[lane]] = number;
                let (vector, within, bit) = position(lane, bits_used[lane]);
                root[vector].0[within] |= bit;
                candidate
                    .iter()
                    .for_each(|&line| masks[mask_of[line as usize] * width + vector].0[within] |= bit);
            }
        }

        let mut spared = Vec::with_capacity(candidates.len() * width);
        for candidate in candidates {
            let [a, b, c, d] = candidate.map(|line| &masks[mask_of[line as usize] * width..][..width]);
            spared.extend(
                (0..width).map(|i| {
                    Vector(std::array::from_fn(|l| !(a[i].0[l] | b[i].0[l] | c[i].0[l] | d[i].0[l])))
                }),
            );
        }
        let long_groups = groups.partition_point(|group| group.vectors > 1);
        Some(Self {
            queens,
            candidates: candidates.to_vec(),
            groups,
            long_groups,
            longest_line,
            lines,
            root,
            spared,
            candidate_at,
        })
    }

    /// The work of one move.
    pub fn move_cost(&self) -> u64 {
        20 + 2 * self.root.len() as u64
    }

    /// Whether a lane's line still needs a queen, and has no open square.
    pub(super) fn is_dead_end(&self, board: &[Vector], lane: usize) -> bool {
        board[self.groups[lane / 16].first_vector].0[lane % 16] == 1 && self.open_squares(board, lane) == 0
    }

    /// All the candidates of a lane's line.
    pub(super) fn candidates_of(&self, lane: usize) -> impl Iterator<Item = Candidate> {
        set_bits(self.open_squares(&self.root, lane))
            .map(move |bit| self.candidates[usize::from(self.candidate_at[lane][bit])])
    }

    /// The bits of a lane's open squares on `board`.
    #[inline(always)]
    pub(super) fn open_squares(&self, board: &[Vector], lane: usize) -> u64 {
        let group = self.groups[lane / 16];
        let words = board[group.first_vector..][..group.vectors].iter().rev();
        words.fold(0, |bits, vector| bits << 16 | u64::from(vector.0[lane % 16])) & !1
    }
}
