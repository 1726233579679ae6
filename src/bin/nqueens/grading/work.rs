//! Finds the folder of a working copy that holds the work.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::archive;
use super::build::PROGRAM;
use super::copy::{WorkingCopy, folder_of};

/// How many files a diagnosis names.
const FILES_NAMED: usize = 4;

pub fn is_makefile(file: &Path) -> bool {
    file.file_name()
        .is_some_and(|name| ["GNUmakefile", "makefile", "Makefile"].iter().any(|known| name == *known))
}

pub fn has_ending(file: &Path, endings: &[&str]) -> bool {
    file.extension().is_some_and(|ending| endings.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

pub fn is_c_or_cpp(file: &Path) -> bool {
    has_ending(file, &["c", "cc", "cpp", "cxx", "c++"])
}

fn is_source(file: &Path) -> bool {
    is_c_or_cpp(file) || has_ending(file, &["py", "java", "rs"])
}

/// Such as `` `a`, `b` and 3 more ``.
pub fn listed(files: &[impl AsRef<Path>]) -> String {
    let named: Vec<String> =
        files.iter().take(FILES_NAMED).map(|file| format!("`{}`", file.as_ref().display())).collect();
    let more = files.len() - named.len();
    named.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}

/// The shallowest folder with a makefile. `NQueens` wins a tie, then one whose makefile mentions the program, and then
/// the newest upload. A makefile that seems to be for something else, such as a report, comes last.
pub fn by_makefile(copy: &mut WorkingCopy, files: &[PathBuf]) -> Option<PathBuf> {
    // What CMake generated holds the paths of the student's machine.
    let is_written = |file: &&PathBuf| {
        is_makefile(file) && !copy.root.join(file).with_file_name("CMakeCache.txt").exists()
    };
    let (mut outermost, mut folders) = (Vec::new(), HashSet::new());
    for makefile in files.iter().filter(is_written) {
        if !makefile.ancestors().any(|above| folders.contains(above)) {
            folders.insert(folder_of(makefile));
            outermost.push(makefile);
        }
    }
    let with_source: HashSet<&Path> =
        files.iter().filter(|file| is_source(file)).flat_map(|file| file.ancestors()).collect();
    outermost.sort_by_cached_key(|makefile| {
        let name = folder_of(makefile).file_name().unwrap_or_default();
        let text = fs::read(copy.root.join(makefile)).unwrap_or_default();
        let (is_named_so, mentions_program) =
            (name.eq_ignore_ascii_case(PROGRAM), memchr::memmem::find(&text, PROGRAM.as_bytes()).is_some());
        let is_for_the_work = is_named_so || mentions_program || with_source.contains(folder_of(makefile));
        let holds_it =
            |upload: &PathBuf| archive::stem(upload).is_some_and(|stem| makefile.starts_with(stem));
        let age = Reverse(copy.uploads.iter().rposition(holds_it));
        (!is_for_the_work, makefile.iter().count(), name != "NQueens", !is_named_so, !mentions_program, age)
    });
    let (chosen, others) = outermost.split_first()?;
    if !others.is_empty() {
        copy.notes.push(format!("the makefile `{}` is used, and not {}", chosen.display(), listed(others)));
    }
    Some(folder_of(chosen).into())
}

/// Notes on the files that the student may have meant as the work, and that are not graded.
pub fn left_out(copy: &WorkingCopy, folder: &Path, has_full_marks: bool) -> Vec<String> {
    let loose: Vec<&PathBuf> =
        copy.uploads.iter().filter(|file| is_source(file) && !file.starts_with(folder)).collect();
    let mut notes = Vec::new();
    if !loose.is_empty() {
        notes.push(format!("`{}` is graded, and not {} beside it", folder.display(), listed(&loose)));
    }
    if !has_full_marks && !copy.still_packed.is_empty() {
        notes.push(format!("an archive beside a makefile is not unpacked: {}", listed(&copy.still_packed)));
    }
    notes
}

/// The shallowest folder that has a file or a folder that these shell commands name, such as `solver.py` or `*.cpp`.
pub fn by_names(files: &[PathBuf], commands: &[&str]) -> Option<PathBuf> {
    let mut names = Vec::new();
    for command in commands {
        let words: Vec<&str> =
            command.split(|c: char| c.is_whitespace() || "'\";&|<>()".contains(c)).collect();
        for (place, word) in words.iter().enumerate() {
            let before = place.checked_sub(1).map(|place| words[place]);
            // The first word is a program on the path, and the one after `-o` does not exist yet.
            if before.map_or(word.contains('/'), |before| before != "-o") {
                let (name, rest) = word.trim_start_matches("./").split_once('/').unzip();
                let wants_a_folder = rest.is_some() || matches!(before, Some("cd" | "-C"));
                names.push((name.unwrap_or(word.trim_start_matches("./")), wants_a_folder));
            }
        }
    }
    let is_named = |path: &Path, is_a_folder: bool| {
        let found = path.file_name().unwrap_or_default().to_string_lossy();
        names.iter().any(|&(name, wants_a_folder)| {
            let matches = name
                .split_once('*')
                .map_or(found == name, |(start, end)| found.starts_with(start) && found.ends_with(end));
            matches && wants_a_folder == is_a_folder && !found.is_empty()
        })
    };
    let named =
        files.iter().flat_map(|file| file.ancestors().filter(move |path| is_named(path, path != file)));
    named.min_by_key(|path| path.iter().count()).map(|path| folder_of(path).into())
}

/// The deepest folder that holds all the files but the archives.
pub fn by_content(files: &[PathBuf]) -> PathBuf {
    let mut unpacked = files.iter().filter(|file| archive::stem(file).is_none()).map(|file| folder_of(file));
    let first = unpacked.next().unwrap_or(Path::new(""));
    unpacked
        .fold(first, |common, other| {
            common.ancestors().find(|above| other.starts_with(above)).unwrap_or(common)
        })
        .into()
}

/// The diagnosis for work with no makefile, and no file that the command to `run` it names.
pub fn without_makefile(files: &[PathBuf], run: Option<&str>) -> String {
    let rank = |file: &&PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        (!name.contains("make"), !is_source(file), archive::stem(file).is_some())
    };
    let mut files: Vec<&PathBuf> = files.iter().collect();
    files.sort_by_cached_key(rank);
    let is_python =
        files.iter().any(|file| has_ending(file, &["py"])) && !files.iter().any(|file| is_c_or_cpp(file));
    let kind = if is_python { "work in Python: " } else { "" };
    match (&files[..], run) {
        ([], _) => "there are no files".into(),
        (_, Some(run)) => {
            format!("there is no file that `{run}` names, and no makefile, only {}", listed(&files))
        }
        _ => format!(
            "there is no file named `Makefile`, only {kind}{}; without one, the grader needs --build and --run",
            listed(&files)
        ),
    }
}
