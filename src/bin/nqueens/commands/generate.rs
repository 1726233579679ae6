use std::hash::{BuildHasher, RandomState};

use anyhow::{Result, ensure};
use nqueens::format::{Style, Writer};
use nqueens::{Generator, Recipe};

use crate::cli::Generate;
use crate::machine;
use crate::output::Output;
use crate::progress::Progress;
use crate::report::Report;

/// So much text is worth a system call.
const PIECE: usize = 60 << 10;

pub fn run(arguments: &Generate, report: &mut Report) -> Result<()> {
    report.quiet = arguments.quiet;
    let mut recipe = Recipe::new(arguments.size.clone());
    (recipe.givens, recipe.solvable, recipe.unique) =
        (arguments.givens.clone(), arguments.solvable, arguments.unique);
    let seed = arguments.seed.unwrap_or_else(|| RandomState::new().hash_one(0) >> 32);
    let generator = Generator::new(&machine::cancellable(), recipe, seed)?;
    let style: Style = arguments.format.into();
    ensure!(*arguments.size.end() <= style.max_size(), "a grid is limited to size 10,000");
    if arguments.seed.is_none() {
        report.note(format_args!("--seed {seed} makes these boards again"));
    }
    let (writer, mut text) = (Writer::new(style).with_zero_based(arguments.zero_based), Vec::new());
    let mut output = Output::open(arguments.output.as_deref(), &[])?;
    let progress = Progress::start(arguments.quiet, Some(arguments.boards), "");
    for (_, board) in (0..arguments.boards).zip(generator) {
        if board.is_err() || text.len() >= PIECE {
            output.put(&text)?;
            text.clear();
        }
        writer.board(&mut text, &board?);
        progress.add(1);
    }
    output.put(text)?;
    output.finish()
}
