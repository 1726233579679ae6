//! Local search for boards with plenty of open squares, after Sosič and Gu: fill the columns at
//! random, then mend the few that are left by swaps. It can only ever say yes.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::model::remainder::Remainder;
use crate::runtime::watch::{Budget, Stopped};

/// The work of testing one square.
const TRY: u64 = 8;

/// A row for each empty column. Runs until it has one or the budget is spent.
pub(crate) fn repair(remainder: &Remainder, seed: u64, budget: &mut Budget) -> Result<Vec<u32>, Stopped> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut board = remainder.clone();
    let (columns, mut rows) = (board.empty_columns(), board.empty_rows());
    shuffle(&mut rows, &mut rng, budget)?;
    let mut waiting = fill(&mut board, &columns, &mut rows, budget)?;

    // A waiting column holds a row but has no queen on the board.
    let mut is_waiting = vec![false; columns.len()];
    waiting.iter().for_each(|&i| is_waiting[i] = true);
    while !waiting.is_empty() {
        budget.spend(4 * TRY)?;
        let slot = rng.random_range(0..waiting.len());
        let (i, j) = (waiting[slot], rng.random_range(0..columns.len()));
        if is_waiting[j] {
            rows.swap(i, j);
            if board.is_open(columns[i], rows[i]) {
                board.place(columns[i], rows[i]);
                is_waiting[waiting.swap_remove(slot)] = false;
            }
            continue;
        }
        // Swap rows with a placed queen. If only one of the two then fits, the other waits: such
        // sideways moves carry the search out of corners.
        if !board.is_open(columns[i], rows[j]) && !board.is_open(columns[j], rows[i]) {
            continue;
        }
        board.lift(columns[j], rows[j]);
        rows.swap(i, j);
        waiting.swap_remove(slot);
        for k in [i, j] {
            is_waiting[k] = !board.is_open(columns[k], rows[k]);
            if is_waiting[k] {
                waiting.push(k);
            } else {
                board.place(columns[k], rows[k]);
            }
        }
    }
    Ok(rows)
}

/// Shuffles in slices, so that a timeout need not wait for ten million swaps.
fn shuffle(rows: &mut [u32], rng: &mut Xoshiro256PlusPlus, budget: &mut Budget) -> Result<(), Stopped> {
    let mut rest = rows;
    while !rest.is_empty() {
        let slice = rest.len().min(1 << 16);
        budget.spend(TRY * slice as u64)?;
        rest = rest.partial_shuffle(rng, slice).1;
    }
    Ok(())
}

/// Gives each column the next unused row that fits, and returns the columns that found none.
fn fill(
    board: &mut Remainder,
    columns: &[u32],
    rows: &mut [u32],
    budget: &mut Budget,
) -> Result<Vec<usize>, Stopped> {
    let mut waiting = Vec::new();
    // The cursor circles through the unused rows: in order, which caches like, and so that rows
    // which are hard to place do not pile up in front.
    let mut cursor = 0;
    for (i, &column) in columns.iter().enumerate() {
        let (mut tries, mut fits) = (0, false);
        while !fits && tries < rows.len() - i {
            cursor = if cursor < i || cursor + 1 == rows.len() { i } else { cursor + 1 };
            fits = board.is_open(column, rows[cursor]);
            tries += 1;
        }
        budget.spend(TRY * tries as u64)?;
        rows.swap(i, cursor);
        if fits {
            board.place(column, rows[i]);
        } else {
            waiting.push(i);
        }
    }
    Ok(waiting)
}
