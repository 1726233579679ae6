//! The names that course sites give to what they export.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::copy::WorkingCopy;

/// No source file that could mention another is longer.
const LONGEST_SOURCE: u64 = 1 << 20;

/// What a name at the top of an export says.
pub enum SiteName<'n> {
    /// `NAME_[LATE_]USERID_FILEID_ORIGINAL`
    Canvas { name: &'n str, id: &'n str, is_late: bool, file_id: u128, original: &'n str },
    /// `submission_N`
    Gradescope,
    /// `NAME_ID_assignsubmission_file_`, and the file's own name if the export has no folders.
    Moodle { name: &'n str, id: &'n str, original: &'n str },
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn read(text: &str, is_folder: bool) -> Option<SiteName<'_>> {
    if let Some((student, rest)) = text.split_once("_assignsubmission_") {
        let (name, id) = student.rsplit_once('_').filter(|(_, id)| is_number(id))?;
        let original = rest.split_once('_').map_or("", |(_, original)| original);
        return (is_folder || !original.is_empty()).then_some(SiteName::Moodle { name, id, original });
    } else if is_folder {
        return text
            .strip_prefix("submission_")
            .filter(|number| is_number(number))
            .map(|_| SiteName::Gradescope);
    }
    text.match_indices('_').find_map(|(at, _)| {
        let (id, rest) = text[at + 1..].split_once('_').filter(|(id, _)| at > 0 && is_number(id))?;
        // What was typed into the site, and not uploaded, has no id of its own.
        let (file_id, original) =
            if matches!(rest, "text.html" | "link.html") { ("0", rest) } else { rest.split_once('_')? };
        let late = text[..at].rsplit_once('_').filter(|(_, last)| last.eq_ignore_ascii_case("late"));
        let name = late.map_or(&text[..at], |(name, _)| name);
        (is_number(file_id) && !original.is_empty()).then_some(SiteName::Canvas {
            name,
            id,
            is_late: late.is_some(),
            file_id: file_id.parse().ok()?,
            original,
        })
    })
}

/// `nqueens.c` for `nqueens-2.c`. After many resubmissions, Canvas adds a UUID in place of the number.
fn before_resubmission(name: &str) -> Option<String> {
    let (stem, ending) = name.split_at(name.rfind('.').filter(|&dot| dot > 0).unwrap_or(name.len()));
    let is_uuid = |text: &str| text.split('-').map(str::len).eq([0, 8, 4, 4, 4, 12]);
    let without_uuid = stem.split_at_checked(stem.len().saturating_sub(37)).filter(|(_, rest)| is_uuid(rest));
    let (stem, _) = without_uuid.or(stem.rsplit_once('-').filter(|(_, number)| is_number(number)))?;
    (!stem.is_empty()).then(|| format!("{stem}{ending}"))
}

/// Takes Canvas's suffixes off the files at the top of a copy, which are given oldest first. A name that the student's
/// other files use, such as `part-2.c` in a makefile, is the student's.
pub fn restore_canvas_names(copy: &mut WorkingCopy, names: &[&PathBuf]) -> io::Result<()> {
    let read = |name: &Path| {
        let path = copy.root.join(name);
        path.metadata().is_ok_and(|file| file.len() <= LONGEST_SOURCE).then(|| fs::read(path).ok())?
    };
    let is_source = |name: &Path| !super::work::has_ending(name, &["txt", "md", "html", "pdf"]);
    let texts: Vec<(&Path, Vec<u8>)> = names
        .iter()
        .filter(|name| is_source(name))
        .filter_map(|name| Some((name.as_path(), read(name)?)))
        .collect();
    let is_used = |name: &str| {
        let object = Path::new(name).with_extension("o");
        let others = || texts.iter().filter(|(file, _)| *file != Path::new(name));
        let finds = |name: &[u8]| others().any(|(_, text)| memchr::memmem::find(text, name).is_some());
        finds(name.as_bytes())
            || super::work::is_c_or_cpp(Path::new(name)) && finds(object.as_os_str().as_encoded_bytes())
    };
    let mut placed: Vec<(String, String)> = Vec::new();
    for sent in names.iter().rev().map(|name| name.to_string_lossy().into_owned()) {
        let name = before_resubmission(&sent).filter(|_| !is_used(&sent)).unwrap_or(sent.clone());
        match placed.iter().find(|(_, taken)| *taken == name) {
            Some((newer, _)) => {
                copy.notes.push(format!("`{name}` was sent more than once; the newest, `{newer}`, is used"));
                if *newer != sent {
                    let _ = fs::remove_file(copy.root.join(&sent));
                }
            }
            None => placed.push((sent, name)),
        }
    }
    copy.uploads = placed.iter().rev().map(|(_, name)| name.into()).collect();
    // Shortest first, since `a-1-1.c` may take the name that `a-1.c` gives up.
    placed.sort_by_key(|(sent, _)| sent.len());
    let is_there = |(sent, _): &&(String, String)| copy.root.join(sent).exists();
    placed
        .iter()
        .filter(is_there)
        .try_for_each(|(sent, name)| fs::rename(copy.root.join(sent), copy.root.join(name)))
}
