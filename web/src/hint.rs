//! The next move, and the reason for it.

use nqueens::page::{Mark, OpenLines, Stroke, capitalised, line_name, listed};
use nqueens::{Line, Solver, Square};

use crate::deduce::Forced;
use crate::position::Position;
use crate::verdict::completion;
use crate::{Reply, Result, sentence};

/// A queen for a line, and the open squares of that line that lead nowhere.
struct Advice {
    line: Line,
    queen: Square,
    wrong: Vec<Square>,
    words: String,
}

pub fn hint(solver: &mut Solver, position: &Position) -> Result<Reply> {
    let board = position.board()?;
    if completion(solver, &board)?.is_none() {
        return lift(solver, position);
    }
    let left = OpenLines::new(&board);
    let Some(tightest) = left.lines().next() else {
        return Ok(Reply::words("Every queen is placed: nothing is left to do."));
    };
    let Advice { line, queen, wrong, words } = match Forced::find(&left) {
        Some(forced) => at_a_glance(forced),
        None => by_search(solver, position, &left, tightest)?,
    };
    let mut view = position.view()?;
    view.outline(Stroke::Focus, line);
    view.add(Mark::Supposed, [queen]);
    view.add(Mark::Wrong, wrong);
    Ok(Reply::Note { words: capitalised(&words), view: Some(view), next: Some(position.with_more(&[queen])) })
}

fn at_a_glance(Forced { line, queen, ruled_out }: Forced) -> Advice {
    let name = line_name(line);
    let reason = |(square, closed): &(Square, Line)| {
        format!("A queen at {square} would leave {} with no open square. ", line_name(*closed))
    };
    let words = match ruled_out.len() + 1 {
        1 => format!("{name} has one open square, so its queen must go at {queen}."),
        open => {
            let reasons: String = ruled_out.iter().map(reason).collect();
            format!("{name} has {open} open squares. {reasons}So its queen must go at {queen}.")
        }
    };
    Advice { line, queen, wrong: ruled_out.into_iter().map(|(square, _)| square).collect(), words }
}

/// A line in which just one square leads to a completion, or else the `tightest`.
fn by_search(solver: &mut Solver, position: &Position, left: &OpenLines, tightest: Line) -> Result<Advice> {
    let mut viable = |line, enough| -> Result<Vec<Square>> {
        let mut viable = Vec::new();
        for square in left.squares(line) {
            if viable.len() < enough && completion(solver, &position.with_more(&[square]).board()?)?.is_some()
            {
                viable.push(square);
            }
        }
        Ok(viable)
    };
    let mut line = tightest;
    for candidate in left.lines() {
        if viable(candidate, 2)?.len() == 1 {
            line = candidate;
            break;
        }
    }
    let (viable, name, open) = (viable(line, usize::MAX)?, line_name(line), left.squares(line).count());
    let queen = viable[viable.len() / 2];
    let words = match viable.len() {
        1 => format!(
            "{name} has {open} open squares, but a full search shows that only {queen} leads to a completion. \
             To see how another fails, put a queen there and ask why not."
        ),
        count => {
            let which = if count == open { "all".into() } else { count.to_string() };
            format!(
                "No queen is forced, so try {queen}. Of the {open} open squares in {name}, {which} lead to a completion."
            )
        }
    };
    Ok(Advice {
        line,
        queen,
        wrong: left.squares(line).filter(|square| !viable.contains(square)).collect(),
        words,
    })
}

/// Says which of the player's queens to lift from a board that has no completion.
fn lift(solver: &mut Solver, position: &Position) -> Result<Reply> {
    let mut is_solvable = |placed: &[Square]| -> Result<bool> {
        Ok(completion(solver, &position.with_placed(placed.iter().copied()).board()?)?.is_some())
    };
    if !is_solvable(&[])? {
        return free(solver, position);
    }
    let placed = position.placed();
    let kept = to_keep(&placed, is_solvable)?;
    let lifted: Vec<Square> = placed.iter().copied().filter(|queen| !kept.contains(queen)).collect();
    let trouble = match position.board()?.check() {
        Err(fault) => sentence(&fault.to_string()),
        Ok(()) => "As it stands, the board has no completion.".into(),
    };
    let (noun, names) = (if lifted.len() == 1 { "queen" } else { "queens" }, listed(lifted.iter()));
    let mut view = position.view()?;
    view.remove(Mark::Fault);
    view.add(Mark::Blamed, lifted);
    Ok(Reply::Note {
        words: format!("{trouble} Lift the {noun} at {names}, and it can be completed."),
        view: Some(view),
        next: Some(position.with_placed(kept)),
    })
}

/// Says which squares to free on a board that has no completion even without the player's queens.
fn free(solver: &mut Solver, position: &Position) -> Result<Reply> {
    let mut is_solvable = |blocked: &[Square]| -> Result<bool> {
        let bare = position.with_placed([]).with_blocked(blocked);
        Ok(completion(solver, &bare.board()?)?.is_some())
    };
    if !is_solvable(&[])? {
        let cause =
            if position.givens.is_empty() { "a board of this size has" } else { "the given queens have" };
        return Ok(Reply::words(format!("No move helps: {cause} no completion.")));
    }
    let blocked = position.blocked();
    let kept = to_keep(&blocked, is_solvable)?;
    let freed: Vec<Square> = blocked.iter().copied().filter(|square| !kept.contains(square)).collect();
    let words = format!("The blocked squares leave no completion. Free {}.", listed(freed.iter()));
    let mut view = position.view()?;
    view.add(Mark::Blamed, freed);
    Ok(Reply::Note { words, view: Some(view), next: Some(position.with_blocked(&kept)) })
}

/// Which of the player's moves can stay: all but one if that is enough, and otherwise each that fits with those kept
/// before it. Older moves are preferred.
fn to_keep(moves: &[Square], mut is_solvable: impl FnMut(&[Square]) -> Result<bool>) -> Result<Vec<Square>> {
    for dropped in (0..moves.len()).rev() {
        let others = [&moves[..dropped], &moves[dropped + 1..]].concat();
        if is_solvable(&others)? {
            return Ok(others);
        }
    }
    let mut kept = Vec::new();
    for &square in moves {
        kept.push(square);
        if !is_solvable(&kept)? {
            kept.pop();
        }
    }
    Ok(kept)
}
