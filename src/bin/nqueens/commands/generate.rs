use anyhow::{Result, bail, ensure};
use nqueens::format::{Style, Writer};
use nqueens::{Answer, GenerateError, Generator, Recipe};

use crate::cli::Generate;
use crate::output::Output;
use crate::progress::Progress;
use crate::report::Report;
use crate::{machine, signals};

/// Output is buffered up to this many bytes, to save system calls.
const PIECE: usize = 60 << 10;

pub fn run(arguments: &Generate, report: &mut Report) -> Result<()> {
    report.quiet = arguments.quiet;
    let mut recipe = Recipe::new(arguments.size.clone());
    (recipe.givens, recipe.solvable, recipe.unique) =
        (arguments.givens.clone(), arguments.solvable, arguments.unique);
    (recipe.unsolvable, recipe.distinct) = (arguments.unsolvable, arguments.distinct);
    (recipe.blocked, recipe.diagonals) = (arguments.blocked.clone(), arguments.diagonals.clone());
    (recipe.even, recipe.difficulty) = (arguments.even, arguments.difficulty.clone());
    let has_solution = arguments.solvable || arguments.unique;
    ensure!(
        has_solution || !arguments.even,
        "--even is for boards that start from a solution: give --solvable or --unique"
    );
    let (seed, mut solver) = (arguments.seed.unwrap_or_else(machine::fresh_seed), machine::cancellable());
    let mut generator = Generator::new(&solver, recipe, seed)?;
    let blocks = *arguments.blocked.end() > 0 || *arguments.diagonals.end() > 0;
    let usual = if blocks || arguments.with_answers { Style::Json } else { Style::Pairs };
    let style = arguments.format.map_or(usual, Style::from);
    ensure!(style == Style::Json || !arguments.with_answers, "only `json` can hold a board with its answer");
    ensure!(style != Style::Pairs || !blocks, "only `grid` and `json` can hold blocked squares");
    ensure!(*arguments.size.end() <= style.max_size(), "a grid is limited to size 10,000");
    if arguments.seed.is_none() {
        report.note(format_args!("--seed {seed} makes these boards again"));
    }
    if has_solution && !arguments.even {
        report.note("these boards start from solutions that favour some squares; --even draws them evenly");
    } else if arguments.even && *arguments.size.end() > 19 {
        report.note("past size 19 the draws are approximately even, and not exactly");
    }
    let (writer, mut text) = (Writer::new(style).with_zero_based(arguments.zero_based), Vec::new());
    let mut output = Output::open(arguments.output.as_deref(), &[])?;
    let progress = Progress::start(arguments.quiet, Some(arguments.boards), "");
    for (_, board) in (0..arguments.boards).zip(&mut generator) {
        if board.is_err() || text.len() >= PIECE {
            output.put(&text)?;
            text.clear();
        }
        let board = match board {
            Err(error @ GenerateError::NotFound) if arguments.difficulty.is_some() => {
                bail!("{error}, or another --difficulty, which a board with over 64 empty columns never has")
            }
            board => board?,
        };
        match arguments.with_answers.then(|| solver.solve(&board)) {
            None => writer.board(&mut text, &board),
            Some(Answer::Solved(solution)) => {
                writer.puzzle(&mut text, &board, Some(&solution), board.difficulty())
            }
            Some(Answer::NoSolution) => writer.puzzle(&mut text, &board, None, board.difficulty()),
            Some(Answer::Unknown) => {
                output.put(text)?;
                signals::check()?;
                bail!("there is too little memory to solve a board of size {}", board.size());
            }
        }
        progress.add(1);
    }
    output.put(text)?;
    if let planted @ 1.. = generator.planted() {
        let which = format!("for {planted} of the {} boards", arguments.boards);
        report.note(format_args!(
            "random placement could not fit the givens {which}; those are parts of solutions, and so solvable"
        ));
    }
    output.finish()
}
