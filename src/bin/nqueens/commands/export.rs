use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use nqueens::{Board, Solver};

use crate::cli::Export;
use crate::output::Output;
use crate::progress::Progress;
use crate::report::Report;

pub const MAX_SIZE: u32 = 16;

/// Each size asked for, once, with its file.
pub fn files(arguments: &Export) -> Result<Vec<(Board, PathBuf)>> {
    for range in &arguments.sizes {
        ensure!(*range.end() <= MAX_SIZE, "export is limited to size {MAX_SIZE}, whose file takes 8 GB");
    }
    let sizes: BTreeSet<u32> = arguments.sizes.iter().cloned().flatten().collect();
    let folder = arguments.dir.strip_prefix(".").unwrap_or(&arguments.dir);
    sizes.into_iter().map(|size| Ok((Board::new(size)?, folder.join(format!("queens{size}.txt"))))).collect()
}

pub fn title(size: u32) -> String {
    format!("{size} Queens Solutions")
}

pub fn rule(size: u32) -> String {
    "#".repeat(2 * size as usize)
}

/// A line of a solution, with its queen at `position`, from 1.
pub fn marks_line(size: u32, position: u32) -> String {
    (1..=size).map(|square| if square == position { "*," } else { "-," }).collect()
}

/// A bar for work in proportion to the number of solutions.
pub fn progress(files: &[(Board, PathBuf)], quiet: bool) -> Result<Progress> {
    let mut solver = Solver::new();
    let total = files.iter().map(|(board, _)| solver.count(board)).sum::<Result<u128, _>>()?;
    Ok(Progress::start(quiet, Some(total as u64), ""))
}

pub fn run(arguments: &Export, report: &mut Report) -> Result<()> {
    report.quiet = arguments.quiet;
    let files = files(arguments)?;
    fs::create_dir_all(&arguments.dir)
        .with_context(|| format!("cannot create {}", arguments.dir.display()))?;
    let (solver, progress) = (Solver::new(), progress(&files, arguments.quiet)?);
    for (board, path) in &files {
        let size = board.size();
        let lines: Vec<String> = (1..=size).map(|position| marks_line(size, position) + "\n").collect();
        let rule = rule(size) + "\n";
        let mut output = Output::open(Some(path), &[])?;
        output.line(title(size));
        // A file is ordered by its top line first. Reading each column as a line, which is a
        // symmetry of the empty board, turns the solver's order into that.
        for solution in solver.completions(board) {
            output.buffer.extend_from_slice(rule.as_bytes());
            solution?
                .rows()
                .for_each(|row| output.buffer.extend_from_slice(lines[row as usize - 1].as_bytes()));
            output.spill()?;
            progress.add(1);
        }
        output.finish()?;
    }
    Ok(())
}
