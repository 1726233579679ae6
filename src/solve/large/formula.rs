//! The closed-form solution of an empty board: knight's moves up the even rows and then the odd ones, with a few
//! rows reordered where the size is 2 or 3 modulo 6.

/// The row of each column, from 0, for a size of at least 4.
pub(crate) fn empty_board(size: u32) -> Vec<u32> {
    let mut rows: Vec<u32> = (1..size).step_by(2).chain((0..size).step_by(2)).collect();
    let (first, second) = rows.split_at_mut(size as usize / 2);
    match size % 6 {
        2 => {
            second.swap(0, 1);
            second[2..].rotate_left(1);
        }
        3 => {
            first.rotate_left(1);
            second.rotate_left(2);
        }
        _ => {}
    }
    rows
}
