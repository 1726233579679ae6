use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use nqueens::batch::Error;
use nqueens::format::printable;
use nqueens::{Board, MAX_EXPORT_SIZE, Solver};

use super::batch::failure;
use crate::cli::Export;
use crate::output::Output;
use crate::progress::Progress;
use crate::report::Report;
use crate::{machine, signals};

/// Each requested size, once, with its file; and a progress bar over all their solutions.
fn files(arguments: &Export) -> Result<(Vec<(u32, PathBuf)>, Progress)> {
    for range in &arguments.sizes {
        ensure!(
            *range.end() <= MAX_EXPORT_SIZE,
            "export is limited to size {MAX_EXPORT_SIZE}, whose file takes 8 GB"
        );
    }
    let sizes: BTreeSet<u32> = arguments.sizes.iter().cloned().flatten().collect();
    let (mut solver, mut total) = (Solver::new(), 0);
    for &size in &sizes {
        total += solver.count(&Board::new(size)?)? as u64;
    }
    let folder = arguments.dir.strip_prefix(".").unwrap_or(&arguments.dir);
    let files = sizes.into_iter().map(|size| (size, folder.join(format!("queens{size}.txt"))));
    Ok((files.collect(), Progress::start(arguments.quiet, Some(total), "")))
}

pub fn write(arguments: &Export) -> Result<()> {
    let (files, progress) = files(arguments)?;
    fs::create_dir_all(&arguments.dir)
        .with_context(|| format!("cannot create {}", arguments.dir.display()))?;
    for (size, path) in files {
        let mut output = Output::open(Some(&path), &[])?;
        let written = nqueens::export(&machine::cancellable(), size, &mut output, || progress.add(1));
        written.map_err(|error| failure(error, "", &output))?;
        output.finish()?;
    }
    Ok(())
}

/// What is wrong with one file, in lines that start with `name`. The last sums them up.
pub fn faults(size: u32, path: &Path, name: &str, progress: impl FnMut()) -> Result<Vec<String>> {
    let grade = |file| nqueens::check_export(&machine::cancellable(), size, name, file, progress);
    // A pipe or a device could be endless.
    let opened =
        if path.is_file() { File::open(path) } else { Err(io::Error::other("it is no regular file")) };
    match opened.map_err(Error::Read).and_then(grade) {
        Err(Error::Read(_)) if !path.exists() => Ok(vec![format!("{name}: wrong: the file is missing")]),
        Err(Error::Read(error)) => Ok(vec![format!("{name}: wrong: the file cannot be read: {error}")]),
        Err(Error::Cancelled) => Err(signals::Interrupted.into()),
        graded => Ok(graded?),
    }
}

pub fn check(arguments: &Export, report: &mut Report) -> Result<()> {
    let (files, progress) = files(arguments)?;
    let mut output = Output::open(None, &[])?;
    for (size, path) in &files {
        let name = printable(path.display());
        let faults = faults(*size, path, &name, || progress.add(1))?;
        report.summary.faults += u64::from(!faults.is_empty());
        output.put(if faults.is_empty() { format!("{name}: right\n") } else { faults.join("\n") + "\n" })?;
    }
    output.put(format!("{} of {} files right\n", files.len() as u64 - report.summary.faults, files.len()))
}
