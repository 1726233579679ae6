//! Copies, builds, runs and marks one submission.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use nqueens::exam::{Ending, Exam, Mark, Outcome};
use nqueens::format::printable;

use super::build::{Builder, PROGRAM, first_error};
use super::class::{Class, Student};
use super::copy::{WorkingCopy, folder_of};
use super::process::{self, Halt, Limit};
use super::recursion::Recorder;
use super::{archive, exports, work};
use crate::cli::Grade;

/// A build's time limit is twice a run's, and at least this.
const LEAST_TO_BUILD: Duration = Duration::from_secs(20);
/// The most bytes read from an output file, or 16 times the input's length if that is more.
const MOST_OUTPUT: u64 = 4 << 20;
const LINES_KEPT: usize = 20;

#[derive(Clone, Copy)]
pub enum Submission<'s> {
    /// A program, a folder or an archive that was named on the command line.
    Named(&'s Path),
    InClass(&'s Class, &'s Student),
}

#[derive(Default)]
pub struct Graded {
    pub mark: Mark,
    /// A cycle of its functions, or an empty text. `None` if that was not checked.
    pub recursion: Option<String>,
    /// Whether it came as far as being run.
    pub was_run: bool,
    /// What was chosen, changed or left out on the way.
    pub notes: Vec<String>,
}

/// A mark of 0 for a submission that could not be run.
fn failed(verdict: &str, diagnosis: String) -> Mark {
    let mut mark = Mark::default();
    (mark.verdict, mark.steps, mark.diagnosis) = (verdict.into(), format!("{verdict}\n"), diagnosis);
    mark
}

pub struct Grader<'g> {
    pub exam: &'g Exam,
    pub arguments: &'g Grade,
    pub checks_recursion: bool,
}

/// The grading of one submission.
struct Sitting<'g> {
    grader: &'g Grader<'g>,
    copy: WorkingCopy,
    is_in_company: bool,
    graded: Graded,
    /// What follows the mark's own details.
    logs: String,
}

impl Grader<'_> {
    /// `None` if it `is_in_company` of other submissions, and those may have slowed it enough to change its mark.
    pub fn grade(&self, submission: Submission, is_in_company: bool) -> Result<Option<Graded>> {
        let copy = WorkingCopy::new().context("cannot make a temporary folder")?;
        let mut sitting =
            Sitting { grader: self, copy, is_in_company, graded: Graded::default(), logs: String::new() };
        let mut mark = match sitting.mark(submission) {
            Ok(mark) => mark,
            Err(error) => match error.downcast()? {
                Halt::Crowded => return Ok(None),
                halt @ Halt::Disk => failed("too large", halt.to_string()),
            },
        };
        mark.details += &sitting.logs;
        Ok(Some(Graded { mark, notes: std::mem::take(&mut sitting.copy.notes), ..sitting.graded }))
    }
}

impl Sitting<'_> {
    fn run_limit(&self) -> Limit {
        let time = self.grader.arguments.timeout;
        let patience = (time / 10).max(Duration::from_secs(1)).min(time / 2);
        Limit { time, in_company: self.is_in_company.then_some(patience) }
    }

    fn build_limit(&self) -> Limit {
        let time = self.grader.arguments.timeout.saturating_mul(2).max(LEAST_TO_BUILD);
        Limit { time, in_company: self.is_in_company.then_some(time / 2) }
    }

    fn mark(&mut self, submission: Submission) -> Result<Mark> {
        let arguments = self.grader.arguments;
        let is_archive = |path: &Path| path.is_file() && archive::stem(path).is_some();
        let copied = match submission {
            Submission::InClass(class, student) => class.fetch(student, &mut self.copy),
            Submission::Named(path) if is_archive(path) => {
                self.copy.add_from_disk(path.file_name().unwrap_or_default().as_ref(), path)
            }
            Submission::Named(path)
                if arguments.exports
                    && arguments.run.is_none()
                    && (!path.is_dir() || exports::are_in(path)) =>
            {
                return exports::mark(path);
            }
            Submission::Named(path) => match fs::metadata(path) {
                Ok(found) if found.is_dir() => self.copy.add_own_folder(path),
                Ok(_) if arguments.exports => Err(io::ErrorKind::NotADirectory.into()),
                Ok(_) => return self.sit_exam("exec", Path::new("."), Some(&Path::new(".").join(path))),
                Err(error) => Err(error),
            },
        };
        let problems = match copied.and_then(|()| archive::unpack_all(&mut self.copy)) {
            Ok(problems) => problems,
            Err(error) if error.kind() == io::ErrorKind::StorageFull => {
                return Err(error).context("cannot copy a submission");
            }
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                return Ok(failed("too large", error.to_string()));
            }
            Err(error) => return Ok(failed("unreadable", format!("it cannot be read: {error}"))),
        };
        self.copy.make_links();
        let is_own_folder = matches!(submission, Submission::Named(path) if path.is_dir());
        let mut mark = self.mark_copy(is_own_folder)?;
        // The work may well have been in the archive that could not be unpacked.
        match problems.first() {
            Some(problem) if mark.score == 0 && !self.graded.was_run => {
                self.logs += &format!("\nWithout it: {}\n", printable(&mark.diagnosis));
                mark = failed("unreadable", problem.clone());
            }
            _ => self.copy.notes.extend(problems.into_iter().take(LINES_KEPT)),
        }
        Ok(mark)
    }

    /// The folder of the work, and whether it is built with `make`. `None` if it needs a makefile and has none.
    fn find_work(&mut self, files: &[PathBuf], is_own_folder: bool) -> Option<(PathBuf, bool)> {
        let Grade { build, run, exports, .. } = self.grader.arguments;
        let (is_default_build, default_run) = (build.is_none() && !exports, format!("./{PROGRAM}"));
        let run = run.as_deref().or(build.as_ref().map(|_| &*default_run));
        let named = work::by_names(files, &[build.as_deref(), run].into_iter().flatten().collect::<Vec<_>>());
        let uses_make = is_default_build
            || build.as_ref().is_some_and(|build| build.split(' ').any(|word| word == "make"));
        match (uses_make.then(|| work::by_makefile(&mut self.copy, files)).flatten(), named) {
            (Some(made), Some(named)) if named.iter().count() < made.iter().count() => Some((named, false)),
            (Some(made), _) => Some((made, is_default_build)),
            (None, Some(named)) => Some((named, false)),
            (None, None) if is_default_build => None,
            (None, None) => {
                Some((if is_own_folder { PathBuf::new() } else { work::by_content(files) }, false))
            }
        }
    }

    fn mark_copy(&mut self, is_own_folder: bool) -> Result<Mark> {
        let (arguments, files) = (self.grader.arguments, self.copy.files());
        let Some((folder, uses_make)) = self.find_work(&files, is_own_folder) else {
            return Ok(failed("no makefile", work::without_makefile(&files, arguments.run.as_deref())));
        };
        if arguments.exports && arguments.run.is_some() {
            files
                .iter()
                .filter(|file| exports::is_one(file))
                .for_each(|file| drop(fs::remove_file(self.copy.root.join(file))));
        }
        let is_built = uses_make || arguments.build.is_some();
        let (failure, place) =
            (if is_built { self.build(&folder)? } else { None }, self.copy.root.join(&folder));
        let mark = match failure {
            Some(failure) => failure,
            None if arguments.exports => self.mark_exports(&place)?,
            None => {
                self.sit_exam(arguments.run.as_deref().unwrap_or(&format!("./{PROGRAM}")), &place, None)?
            }
        };
        let left_out = work::left_out(&self.copy, &folder, mark.score == 10);
        self.copy.notes.extend(left_out);
        Ok(mark)
    }

    /// Returns a mark if there is nothing to run.
    fn build(&mut self, folder: &Path) -> Result<Option<Mark>> {
        let arguments = self.grader.arguments;
        let recorder =
            self.grader.checks_recursion.then(|| Recorder::new(self.copy.scratch.path())).transpose()?;
        let builder =
            Builder { copy: &self.copy, folder, limit: self.build_limit(), recorder: recorder.as_ref() };
        let built = match &arguments.build {
            Some(script) => builder.with_command(script)?,
            None => builder.with_make(arguments.run.is_none())?,
        };
        self.graded.recursion = recorder.and_then(|recorder| recorder.cycle());
        if !built.removed.is_empty() {
            self.logs += &format!(
                "\nRemoved, to build from the source: {}\n",
                printable(work::listed(&built.removed))
            );
        }
        self.logs += &tail("The end of the build's output", &built.output);
        Ok(built.failure.map(|(verdict, diagnosis)| failed(verdict, diagnosis)))
    }

    /// `script` is given `program`, if there is one, and then the arguments and the two files.
    fn sit_exam(&mut self, script: &str, folder: &Path, program: Option<&Path>) -> Result<Mark> {
        let (mut errors, mut printed) = (Vec::new(), None);
        self.graded.was_run = true;
        let mut mark = self.grader.exam.mark(|input| {
            let mut command = process::shell(&format!("{script} \"$@\""), folder);
            command.args(program).args(&self.grader.arguments.arguments);
            let (outcome, stderr) = self.run(command, input)?;
            if errors.is_empty() {
                errors = stderr;
            }
            // Without an output file, what it prints is likely to say why.
            printed.get_or_insert_with(|| {
                if outcome.output.is_none() { outcome.printed.clone() } else { Vec::new() }
            });
            anyhow::Ok(outcome)
        })?;
        let printed = printed.unwrap_or_default();
        if mark.verdict.starts_with("crashed") && mark.right == 0 {
            mark.diagnosis += &first_error(&[&errors[..], &printed].join(&b'\n'));
        }
        self.logs += &tail("The end of the program's standard output", &printed);
        self.logs += &tail("The end of the program's error output", &errors);
        Ok(mark)
    }

    /// Runs the program once, with its files in a temporary folder. Returns the outcome and the error output.
    fn run(&self, mut command: Command, boards: &[u8]) -> Result<(Outcome, Vec<u8>)> {
        let scratch = self.copy.scratch.path();
        // The last run may have removed it.
        fs::create_dir_all(scratch)?;
        let folder = tempfile::tempdir_in(scratch).context("cannot make a temporary folder")?;
        let [input, output, empty] =
            ["input.txt", "output.txt", "stdin"].map(|name| folder.path().join(name));
        fs::write(&input, boards)?;
        // Its standard input is an empty line, in a file whose position shows whether it was read.
        fs::write(&empty, "\n")?;
        let mut stdin = File::open(empty)?;
        command.args([&input, &output]).stdin(stdin.try_clone()?);
        let finished = process::run(command, self.run_limit(), &self.copy)?;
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

    /// Runs the command that writes the files, if there is one, and marks those.
    fn mark_exports(&mut self, folder: &Path) -> Result<Mark> {
        let script = self.grader.arguments.run.as_deref();
        let run = |script| process::run(process::shell(script, folder), self.run_limit(), &self.copy);
        let finished = script.map(run).transpose()?;
        let written = self.copy.files().into_iter().find(|file| exports::is_one(file));
        self.graded.was_run = written.is_some();
        let mut mark =
            exports::mark(&written.map_or(folder.into(), |file| self.copy.root.join(folder_of(&file))))?;
        if let Some((script, finished)) = script.zip(finished) {
            mark.time = finished.time;
            self.logs += &tail("The end of the program's error output", &finished.stderr);
            match finished.ending {
                Ending::Status(0) => {}
                _ if mark.score == 10 => {
                    self.copy.notes.push(format!("`{script}` writes the right files, but does not end well"))
                }
                Ending::TooSlow => mark.diagnosis = format!("`{script}` does not end in time"),
                _ => mark.diagnosis = format!("`{script}` fails{}", first_error(&finished.stderr)),
            }
        }
        Ok(mark)
    }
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
