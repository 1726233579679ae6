//! A puzzle with one answer, at a level.

use nqueens::page::OpenLines;
use nqueens::{Board, Generator, Recipe, Solver};

use crate::deduce::{Forced, Level};
use crate::position::Position;
use crate::verdict::completion;
use crate::{Reply, Result};

const ATTEMPTS: usize = 40;
/// An even draw of these sizes takes a full count, which is too long to wait for.
const SLOW_TO_DRAW: std::ops::RangeInclusive<u32> = 17..=19;

pub fn new(solver: &mut Solver, size: u32, wanted: Level, seed: u64) -> Result<Reply> {
    if completion(solver, &Board::new(size)?)?.is_none() {
        return Err(format!("a board of size {size} has no solution, so it has no puzzle").into());
    }
    let mut recipe = Recipe::new(size..=size);
    (recipe.unique, recipe.even) = (true, !SLOW_TO_DRAW.contains(&size));
    let mut best: Option<(Level, Board)> = None;
    for minimal in Generator::new(solver, recipe, seed)?.take(ATTEMPTS) {
        let (level, board) = eased(solver, minimal?, wanted)?;
        if best.as_ref().is_none_or(|(best, _)| level > *best) {
            best = Some((level, board));
        }
        if level == wanted {
            break;
        }
    }
    let (level, board) = best.ok_or("found no puzzle")?;
    let mut words = String::from(match level {
        Level::Easy => "An easy puzzle: there is always a column or row with just one open square.",
        Level::Medium => "A medium puzzle: you may have to look one move ahead.",
        Level::Hard => "A hard puzzle: looking one move ahead is not enough.",
    });
    if level < wanted {
        words += " None that hard was found at this size, so try a larger board.";
    }
    words += "\nIt has one answer. The dark queens are given.";
    Ok(Reply::Board { position: Position::new(&board, &board.queens()), words })
}

/// Plays through a puzzle, and adds a given wherever the next move is above the `highest` level. Returns the level
/// that the result needs, and the result.
fn eased(solver: &mut Solver, mut board: Board, highest: Level) -> Result<(Level, Board)> {
    let solution = completion(solver, &board)?.ok_or("a puzzle has no answer")?;
    // A new given can make earlier moves easier, so the play starts again after each.
    let (mut left, mut level) = (OpenLines::new(&board), Level::Easy);
    loop {
        let Some(tightest) = left.lines().next() else {
            return Ok((level, board));
        };
        match Forced::find(&left).filter(|forced| forced.level() <= highest) {
            Some(forced) => (left, level) = (left.with(forced.queen), level.max(forced.level())),
            None if highest == Level::Hard => return Ok((Level::Hard, board)),
            None => {
                let given = left.squares(tightest).find(|&square| solution.contains(square));
                board.place(given.ok_or("a puzzle's answer was ruled out")?)?;
                (left, level) = (OpenLines::new(&board), Level::Easy);
            }
        }
    }
}
