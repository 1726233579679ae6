//! Times `grade --class` on small C++ programs against compiling them alone, with as many jobs.
//! Run with `cargo bench --bench class`. A number after `--` is the size of the class.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use rayon::prelude::*;

const SOURCE: &str = include_str!("../testdata/submissions/queens.cpp");
const MAKEFILE: &str = "nqueens: queens.cpp\n\tg++ -O2 -DMISTAKE='\"none\"' queens.cpp -o nqueens\n";

fn run(command: &mut Command) -> Result<()> {
    let status = command.stdout(Stdio::null()).status()?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}

fn main() -> Result<()> {
    let students = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(300);
    let class = tempfile::tempdir()?;
    let folders: Vec<_> = (0..students).map(|student| class.path().join(format!("s{student}"))).collect();
    for folder in &folders {
        fs::create_dir(folder)?;
        fs::write(folder.join("queens.cpp"), SOURCE)?;
        fs::write(folder.join("Makefile"), MAKEFILE)?;
    }
    let (jobs, start) = (rayon::current_num_threads().to_string(), Instant::now());
    run(Command::new(env!("CARGO_BIN_EXE_nqueens"))
        .args(["grade", "--jobs", &jobs, "--class"])
        .arg(class.path()))?;
    let (grading, start) = (start.elapsed().as_secs_f64(), Instant::now());
    folders
        .par_iter()
        .with_max_len(1)
        .try_for_each(|folder| run(Command::new("make").current_dir(folder)))?;
    let compiling = start.elapsed().as_secs_f64();
    println!(
        "{students} programs, {jobs} jobs: {grading:.1} s to grade, {compiling:.1} s to compile, a ratio of {:.2}",
        grading / compiling
    );
    Ok(())
}
