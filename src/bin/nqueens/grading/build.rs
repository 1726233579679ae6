//! Builds a submission, and says why that fails.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use nqueens::exam::Ending;

use super::copy::{WorkingCopy, is_executable};
use super::process::{self, Finished, Limit};
use super::recursion::Recorder;
use super::work::{has_ending, is_c_or_cpp, listed};

pub const PROGRAM: &str = "nqueens";
/// How programs, object files, libraries and precompiled headers start: ELF, Mach-O (three kinds), `ar` and GCC's.
const COMPILED: [&[u8]; 6] =
    [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"!<arch>", b"gpch"];

pub struct Builder<'c> {
    pub copy: &'c WorkingCopy,
    /// The folder of the work, in the copy.
    pub folder: &'c Path,
    pub limit: Limit,
    pub recorder: Option<&'c Recorder>,
}

pub struct Built {
    pub output: Vec<u8>,
    /// A verdict and a diagnosis, if there is nothing to run.
    pub failure: Option<(&'static str, String)>,
    /// The files that were left over from the student's own build.
    pub removed: Vec<PathBuf>,
}

/// Dependency files count, since they name headers on the student's machine.
fn is_left_over(file: &Path) -> bool {
    let mut start = Vec::new();
    let _ = File::open(file).and_then(|file| file.take(200).read_to_end(&mut start));
    COMPILED.iter().any(|magic| start.starts_with(magic))
        || start.starts_with(b"MZ") && start.contains(&0)
        || has_ending(file, &["o", "obj"])
        || has_ending(file, &["d"]) && start.windows(3).any(|text| text == b".o:" || text == b".o ")
}

impl Builder<'_> {
    /// The files of the work, relative to its folder.
    fn files(&self) -> Vec<PathBuf> {
        self.copy
            .files()
            .iter()
            .filter_map(|file| Some(file.strip_prefix(self.folder).ok()?.to_owned()))
            .collect()
    }

    fn path(&self, file: impl AsRef<Path>) -> PathBuf {
        self.copy.root.join(self.folder).join(file)
    }

    fn run(&self, script: &str) -> Result<Finished> {
        let mut command = process::shell(&format!("exec 2>&1\n{script}"), &self.path(""));
        self.recorder.inspect(|recorder| recorder.attach(&mut command));
        process::run(command, self.limit, self.copy)
    }

    /// Runs the grader's own command on the files as they are.
    pub fn with_command(&self, script: &str) -> Result<Built> {
        Ok(judged(script, self.run(script)?, Vec::new()))
    }

    /// Runs `make` on the source alone. With `makes_program`, that must give [`PROGRAM`].
    pub fn with_make(&self, makes_program: bool) -> Result<Built> {
        let is_compiled = |file: &&PathBuf| is_left_over(&self.copy.root.join(file));
        let mut removed: Vec<PathBuf> = self.copy.files().iter().filter(is_compiled).cloned().collect();
        removed.retain(|file| fs::remove_file(self.copy.root.join(file)).is_ok());
        // A script of the program's name may be left over too, or be source. Only the build tells.
        let (program, aside) = (self.path(PROGRAM), self.copy.scratch.path().join(PROGRAM));
        let is_set_aside = makes_program
            && !program.is_symlink()
            && program.is_file()
            && fs::rename(&program, &aside).is_ok();
        let (sources, mut made) = (self.files(), self.run("make")?);
        ensure!(made.ending != Ending::Status(127), "cannot run `make`; install it, or give --build");
        let is_new_program = |file: &PathBuf| {
            sources
                .binary_search_by_key(&(file.iter().count(), file), |source| (source.iter().count(), source))
                .is_err()
                && self.path(file).metadata().is_ok_and(|file| is_executable(&file))
        };
        let programs: Vec<PathBuf> = self.files().into_iter().filter(is_new_program).collect();
        if is_set_aside
            && made.ending != Ending::TooSlow
            && (made.ending != Ending::Status(0) || !program.exists())
        {
            let script = fs::read(&aside).unwrap_or_default();
            let starts = |built: &PathBuf| {
                memchr::memmem::find(&script, built.as_os_str().as_encoded_bytes()).is_some()
            };
            let is_source = !sources.iter().any(|file| is_c_or_cpp(file)) || programs.iter().any(starts);
            if is_source && fs::rename(&aside, &program).is_ok() && made.ending != Ending::Status(0) {
                made = self.run("make")?;
            }
        }
        removed.extend((is_set_aside && aside.exists()).then(|| self.folder.join(PROGRAM)));
        let mut built = judged("make", made, removed);
        if built.failure.is_none() && makes_program && !program.is_file() {
            let others =
                if programs.is_empty() { String::new() } else { format!(", only {}", listed(&programs)) };
            built.failure =
                Some(("no program", format!("`make` builds no program named `{PROGRAM}`{others}")));
        }
        Ok(built)
    }
}

fn judged(script: &str, finished: Finished, removed: Vec<PathBuf>) -> Built {
    let diagnosis = match finished.ending {
        Ending::Status(0) => None,
        Ending::TooSlow => Some(format!("`{script}` does not end")),
        _ => Some(format!("`{script}` fails{}", first_error(&finished.stdout))),
    };
    Built {
        output: finished.stdout,
        failure: diagnosis.map(|diagnosis| ("build failed", diagnosis)),
        removed,
    }
}

/// A colon and the first line that reports an error, if one does.
pub fn first_error(output: &[u8]) -> String {
    const SIGNS: [&str; 9] = [
        "error: ",
        "error[",
        "Error: ",
        "undefined reference",
        "multiple definition",
        "No such file",
        "not found",
        "not open",
        "*** ",
    ];
    let text = String::from_utf8_lossy(output);
    let line = text.lines().find(|line| SIGNS.iter().any(|sign| line.contains(sign)));
    line.map_or(String::new(), |line| format!(": {}", line.trim().chars().take(160).collect::<String>()))
}
