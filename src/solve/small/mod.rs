//! The engines for small boards. All of them give completions in lexicographic order.

pub(crate) mod bitboard;
pub(crate) mod index;
#[cfg(test)]
mod tests;
pub(crate) mod vector_search;

use crate::board::Board;
use crate::runtime::settings::is_on;

/// With up to 11 empty columns, the core finishes before a quicker search would have been set up.
const FEW_COLUMNS: u32 = 11;

/// Whether the core is the quickest for this board. The vector search needs so little setting up that
/// it wins at all of its own larger sizes.
pub(crate) fn suits_bitboard(board: &Board) -> bool {
    let filled =
        || board.givens().iter().fold(0u64, |columns, given| columns | 1 << (given.column - 1)).count_ones();
    if suits_vector_search(board) {
        return (board.size() <= FEW_COLUMNS && is_on("bitboard")) || !is_on("vector");
    }
    board.size() as usize <= bitboard::MAX_SIZE && board.size() - filled() <= FEW_COLUMNS && is_on("bitboard")
}

pub(crate) fn suits_vector_search(board: &Board) -> bool {
    board.size() as usize <= vector_search::MAX_SIZE
}
