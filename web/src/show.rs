//! What is drawn on the board when it is asked for: the board itself, a solution, the heat map and the search.

use nqueens::page::{self, Mark, View};
use nqueens::{Board, Precision, Solver, Square, Trace};
use serde_json::value::RawValue;

use crate::position::Position;
use crate::verdict::completion;
use crate::{Reply, Result, text};

/// As many as the page of `trace` has.
const MOST_STEPS: u64 = 20_000;

pub fn look(position: &Position) -> Result<Reply> {
    let givens = Board::with_queens(position.size, position.givens.iter().copied())?;
    let given = (!givens.is_empty()).then(|| text::one_line(&givens)).transpose()?;
    Ok(Reply::Look { view: position.view()?, text: text::one_line(&position.board()?)?, given })
}

/// A completion, or else the argument that there is none.
pub fn solution(solver: &mut Solver, position: &Position) -> Result<Reply> {
    let (board, placed) = (position.board()?, position.placed());
    let Some(solution) = completion(solver, &board)? else {
        return Ok(match <[_; 1]>::try_from(page::argument(&board, &placed, &solver.explain(&board)?)) {
            Ok([(words, view)]) => Reply::Note { words, view: Some(view), next: None },
            Err(steps) => Reply::Argument { steps },
        });
    };
    let standing = board.queens();
    let added: Vec<Square> = solution.queens().filter(|queen| !standing.contains(queen)).collect();
    if added.is_empty() {
        return Ok(Reply::words("This is a solution already."));
    }
    let mut view = View::new(&board, &placed);
    view.remove(Mark::Attacked);
    view.add(Mark::Supposed, added.iter().copied());
    let words = format!("To complete the board, add {}.", page::listed(added.iter()));
    Ok(Reply::Note { words, view: Some(view), next: Some(position.with_more(&added)) })
}

/// A rough map first, and then a finer one.
pub fn heat(solver: &mut Solver, position: &Position, send: &mut dyn FnMut(Reply)) -> Result<Reply> {
    let board = position.board()?;
    if completion(solver, &board)?.is_none() {
        return Ok(Reply::words("There is no completion, so there is no heat map."));
    }
    let (rough, is_exact) = heat_to(solver, position, 0.2, " A finer map follows.")?;
    if is_exact {
        return Ok(rough);
    }
    send(rough);
    Ok(heat_to(solver, position, 0.06, "")?.0)
}

/// The map with at most this error, and whether it is exact. If not, its words end with `remark`.
fn heat_to(solver: &Solver, position: &Position, error: f64, remark: &str) -> Result<(Reply, bool)> {
    let (board, mut precision) = (position.board()?, Precision::default());
    (precision.squares, precision.error) = (true, Some(error));
    let estimate = solver.estimate(&board, precision, 1)?;
    let accuracy = match (estimate.exact, estimate.squares_error) {
        (Some(_), _) => "These shares are exact, and an empty white square is in none.".into(),
        (None, Some(error)) => {
            format!("These are estimates, with a typical error of {:.0}% of a share.{remark}", 100.0 * error)
        }
        (None, None) => "These are rough estimates.".into(),
    };
    let words = format!("The darker a square, the more of the completions have a queen on it. {accuracy}");
    let mut shares = estimate.squares;
    // A queen's share of 1 would flatten the scale.
    board.queens().iter().for_each(|queen| shares[queen.column as usize - 1][queen.row as usize - 1] = 0.0);
    Ok((Reply::Heat { words, view: position.view()?, shares }, estimate.exact.is_some()))
}

pub fn search(position: &Position) -> Result<Reply> {
    let too_large =
        || format!("the search is shown up to size {}, past which its masks fit no screen", Trace::MAX_SIZE);
    let search = page::search(&position.board()?, MOST_STEPS).ok_or_else(too_large)?;
    Ok(Reply::Search { search: RawValue::from_string(search)? })
}
