//! Copies, builds and runs one submission.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use nqueens::exam::{Ending, Exam, Mark, Outcome};
use nqueens::format::printable;

use super::process;
use crate::cli::Grade;

/// A build's time limit is twice a run's, and at least this.
const LEAST_TO_BUILD: Duration = Duration::from_secs(20);
/// The largest file that a run may write, in `ulimit -f` blocks of 512 or 1024 bytes.
const MOST_BLOCKS: u32 = 1 << 17;
/// The most bytes read from an output file, or 16 times the input's length if that is more.
const MOST_OUTPUT: u64 = 4 << 20;
const LINES_KEPT: usize = 20;

/// A mark of 0 for a submission that could not be run.
pub fn failed(verdict: &str, diagnosis: String) -> Mark {
    let mut mark = Mark::default();
    (mark.verdict, mark.steps, mark.diagnosis) = (verdict.into(), format!("{verdict}\n"), diagnosis);
    mark
}

pub fn mark(submission: &Path, exam: &Exam, arguments: &Grade) -> Result<Mark> {
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let (copy, mut logs) = (scratch.path().join("submission"), String::new());
    if let Err(error) = fs::metadata(submission)
        .and_then(|found| if found.is_dir() { copy_folder(submission, &copy) } else { Ok(()) })
    {
        return Ok(failed("unreadable", format!("it cannot be read: {error}")));
    }
    let is_folder = copy.exists();
    if is_folder {
        let mut build = Command::new("sh");
        build
            .args(["-c", &format!("exec 2>&1\n{}", arguments.build)])
            .current_dir(&copy)
            .stdin(Stdio::null());
        let built = process::run(build, arguments.timeout.saturating_mul(2).max(LEAST_TO_BUILD))?;
        logs = tail("The end of the build's output", &built.stdout);
        if built.ending != Ending::Status(0) {
            let why = if built.ending == Ending::TooSlow { "does not end" } else { "fails" };
            let mut mark = failed("build failed", format!("`{}` {why}", arguments.build));
            mark.details = logs;
            return Ok(mark);
        }
    }
    let mut errors = Vec::new();
    let mut mark = exam.mark(|input| {
        let mut command = Command::new("sh");
        let program = if is_folder { &arguments.run } else { "exec" };
        command.args([
            "-c",
            &format!("ulimit -c 0; ulimit -f {MOST_BLOCKS} 2> /dev/null\n{program} \"$@\""),
            "sh",
        ]);
        if is_folder {
            command.current_dir(&copy)
        } else {
            command.arg(Path::new(".").join(submission))
        };
        command.args(&arguments.arguments);
        let (outcome, stderr) = run(command, input, arguments.timeout).context("cannot run a submission")?;
        if errors.is_empty() {
            errors = stderr;
        }
        anyhow::Ok(outcome)
    })?;
    mark.details += &(logs + &tail("The end of the program's error output", &errors));
    Ok(mark)
}

/// Runs the program once, with its files in a temporary folder. Returns the outcome and the error output.
fn run(mut command: Command, boards: &[u8], limit: Duration) -> Result<(Outcome, Vec<u8>)> {
    let folder = tempfile::tempdir()?;
    let [input, output, empty] = ["input.txt", "output.txt", "stdin"].map(|name| folder.path().join(name));
    fs::write(&input, boards)?;
    // Its standard input is an empty line, in a file whose position shows whether it was read.
    fs::write(&empty, "\n")?;
    let mut stdin = File::open(empty)?;
    command.args([&input, &output]).stdin(stdin.try_clone()?);
    let finished = process::run(command, limit)?;
    let most = MOST_OUTPUT.max(16 * boards.len() as u64);
    let read = |file: File| {
        let mut text = Vec::new();
        file.take(most).read_to_end(&mut text).map(|_| text)
    };
    let written = output.is_file().then(|| File::open(&output).and_then(read).ok()).flatten();
    let mut outcome = Outcome::new(finished.ending, finished.time, written);
    outcome.output_is_cut = output.metadata().is_ok_and(|file| file.len() > most);
    (outcome.printed, outcome.read_standard_input) = (finished.stdout, stdin.stream_position()? > 0);
    Ok((outcome, finished.stderr))
}

fn tail(title: &str, text: &[u8]) -> String {
    let text = String::from_utf8_lossy(text.trim_ascii_end()).replace('\t', "    ");
    let line = |line: &str| format!("    {}\n", printable(line.chars().take(200).collect::<String>()));
    let lines: Vec<String> = text.lines().rev().take(LINES_KEPT).map(line).collect();
    if lines.is_empty() {
        String::new()
    } else {
        format!("\n{title}:\n{}", lines.into_iter().rev().collect::<String>())
    }
}

/// Files keep their times, so that `make` builds what it would have built in the folder itself.
fn copy_folder(source: &Path, target: &Path) -> io::Result<()> {
    let scratch = target.parent().map(fs::canonicalize).transpose()?;
    let mut folders: Vec<(PathBuf, PathBuf)> = vec![(fs::canonicalize(source)?, target.into())];
    while let Some((source, target)) = folders.pop() {
        fs::create_dir(&target)?;
        for entry in fs::read_dir(source)? {
            let entry = entry?;
            let (from, to, metadata) = (entry.path(), target.join(entry.file_name()), entry.metadata()?);
            if metadata.is_dir() {
                folders.extend((Some(&from) != scratch.as_ref()).then_some((from, to)));
            } else if metadata.is_file() {
                // The time is set through the handle that writes: Windows allows it through no other.
                let mut copy = File::create(to)?;
                io::copy(&mut File::open(from)?, &mut copy)?;
                copy.set_modified(metadata.modified()?)?;
                copy.set_permissions(metadata.permissions())?;
            } else if metadata.is_symlink() {
                #[cfg(unix)]
                std::os::unix::fs::symlink(fs::read_link(from)?, to)?;
            }
        }
    }
    Ok(())
}
