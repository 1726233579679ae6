//! Finds the folder of a working copy that holds the work.

use std::fs;
use std::path::{Path, PathBuf};

use super::archive;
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

/// Such as `` `a`, `b` and 3 more ``.
pub fn listed(files: &[impl AsRef<Path>]) -> String {
    let named: Vec<String> =
        files.iter().take(FILES_NAMED).map(|file| format!("`{}`", file.as_ref().display())).collect();
    let more = files.len() - named.len();
    named.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}

/// The shallowest folder with a makefile. `NQueens` wins a tie, and then one whose makefile mentions the program.
pub fn by_makefile(copy: &mut WorkingCopy, files: &[PathBuf]) -> Option<PathBuf> {
    // What CMake generated holds the paths of the student's machine.
    let is_written = |file: &&PathBuf| {
        is_makefile(file) && !copy.root.join(file).with_file_name("CMakeCache.txt").exists()
    };
    let depth = files.iter().find(is_written)?.iter().count();
    let rank = |makefile: &Path| {
        let name = folder_of(makefile).file_name().unwrap_or_default();
        let text = fs::read(copy.root.join(makefile)).unwrap_or_default();
        (
            name != "NQueens",
            !name.eq_ignore_ascii_case("nqueens"),
            memchr::memmem::find(&text, b"nqueens").is_none(),
        )
    };
    let mut tied: Vec<&PathBuf> =
        files.iter().filter(is_written).take_while(|file| file.iter().count() == depth).collect();
    tied.dedup_by_key(|makefile| folder_of(makefile));
    tied.sort_by_cached_key(|makefile| rank(makefile));
    let is_named_so = |makefile: &Path| folder_of(makefile).ends_with("NQueens");
    if tied.len() > 1 && is_named_so(tied[0]) == is_named_so(tied[1]) {
        copy.notes.push(format!("the makefiles {} are equally deep, and the first is used", listed(&tied)));
    }
    Some(folder_of(tied[0]).into())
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

/// The diagnosis for work with no makefile.
pub fn without_makefile(files: &[PathBuf]) -> String {
    let rank = |file: &&PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        (
            !name.contains("make"),
            !is_c_or_cpp(file) && !has_ending(file, &["py", "java", "rs"]),
            archive::stem(file).is_some(),
        )
    };
    let mut files: Vec<&PathBuf> = files.iter().collect();
    files.sort_by_cached_key(rank);
    let is_python =
        files.iter().any(|file| has_ending(file, &["py"])) && !files.iter().any(|file| is_c_or_cpp(file));
    let kind = if is_python { "work in Python: " } else { "" };
    match files[..] {
        [] => "there are no files".into(),
        _ => format!(
            "there is no file named `Makefile`, only {kind}{}; without one, the grader needs --build and --run",
            listed(&files)
        ),
    }
}
