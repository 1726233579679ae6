//! Counts an empty board's solutions up to rotation and reflection.

use super::{CountError, MAX_EMPTY_COLUMNS};
use crate::board::Board;
use crate::runtime::{Budget, Stopped, Watch};

/// The work of placing one pair of queens.
const MOVE_WORK: u64 = 8;

/// The number of symmetry classes among a board's solutions, of which there are `all`.
pub(super) fn classes(board: &Board, all: u128, watch: &Watch) -> Result<u128, CountError> {
    Ok(fixed_by_symmetries(board, all, watch)? / 8)
}

/// The same, or `None` if the board's symmetric solutions show that it cannot have `all`.
pub(super) fn whole_classes(board: &Board, all: u128, watch: &Watch) -> Result<Option<u128>, CountError> {
    Ok(Some(fixed_by_symmetries(board, all, watch)?)
        .filter(|fixed| fixed.is_multiple_of(8))
        .map(|fixed| fixed / 8))
}

/// The sum, over the eight symmetries, of the solutions that each leaves unchanged. By Burnside's lemma, that is eight
/// times the number of classes. Above size 1, a reflection fixes none.
fn fixed_by_symmetries(board: &Board, all: u128, watch: &Watch) -> Result<u128, CountError> {
    match board.size() as usize {
        _ if !board.is_empty() => Err(CountError::NotEmpty),
        1 => Ok(all.saturating_mul(8)),
        size @ ..=MAX_EMPTY_COLUMNS => {
            let (half_turn, quarter_turn) = fixed_by_turns(size, &mut Budget::unlimited(watch))?;
            Ok(all.saturating_add(u128::from(half_turn) + 2 * u128::from(quarter_turn)))
        }
        _ => Err(CountError::TooManyEmptyColumns),
    }
}

/// One level of the search, which places a pair of queens. Its masks are the lines in use: rows,
/// diagonals by column + row, and diagonals by row - column + size - 1.
#[derive(Clone, Copy, Default)]
struct PairFrame {
    rows: u64,
    sums: u64,
    differences: u64,
    untried: u64,
}

/// How many solutions are unchanged by a half turn, and how many by a quarter turn, for sizes 2 to 32.
/// Queens are placed in pairs from the centre outwards: each with its *twin*, its image under the half turn.
pub(super) fn fixed_by_turns(size: usize, budget: &mut Budget) -> Result<(u64, u64), Stopped> {
    let (last, pairs) = (size - 1, size / 2);
    let open = |frame: &PairFrame, column: usize| {
        !(frame.rows | frame.sums >> column | frame.differences >> (last - column)) & ((1 << size) - 1)
    };
    // On a main diagonal a queen would attack its twin. An odd board's centre always has a queen.
    let mut frames = vec![
        PairFrame {
            rows: (size as u64 % 2) << pairs,
            sums: 1 << last,
            differences: 1 << last,
            untried: 0
        };
        pairs
    ];
    let mut rows = vec![pairs; size];
    let mut column = pairs - 1;
    // A top-to-bottom reflection pairs the solutions, so search half of the first column and count each twice.
    frames[column].untried = open(&frames[column], column) & ((1 << pairs) - 1);
    let (mut half_turn, mut quarter_turn) = (0, 0);
    while let Some(frame) = frames.get_mut(column) {
        if frame.untried == 0 {
            column += 1;
            continue;
        }
        budget.spend(MOVE_WORK)?;
        let row = frame.untried.trailing_zeros() as usize;
        frame.untried &= frame.untried - 1;
        (rows[column], rows[last - column]) = (row, last - row);
        if column == 0 {
            half_turn += 2;
            quarter_turn += 2 * u64::from((0..size).all(|column| rows[rows[column]] == last - column));
            continue;
        }
        let with_twin = |line: usize, top: usize| 1 << line | 1 << (top - line);
        let mut next = PairFrame {
            rows: frame.rows | with_twin(row, last),
            sums: frame.sums | with_twin(column + row, 2 * last),
            differences: frame.differences | with_twin(row + last - column, 2 * last),
            untried: 0,
        };
        column -= 1;
        next.untried = open(&next, column);
        frames[column] = next;
    }
    Ok((half_turn, quarter_turn))
}
