//! The working copy of one submission. Every file in it is written through [`WorkingCopy`], which keeps to the limits
//! and writes nothing outside: paths lose their `..` and their root, and no link exists until the last file is written.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use tempfile::TempDir;
use walkdir::WalkDir;

const MOST: Size = Size { bytes: 256 << 20, files: 50_000 };
const DEEPEST_PATH: usize = 64;

/// An amount of disk. Folders and links count as files.
#[derive(Clone, Copy, Default)]
pub struct Size {
    pub bytes: u64,
    pub files: u64,
}

pub struct WorkingCopy {
    /// Holds the copy, and the files that are the grader's own.
    pub scratch: TempDir,
    pub root: PathBuf,
    pub used: Size,
    limit: Size,
    /// Each link's place in the copy, and its target.
    links: Vec<(PathBuf, PathBuf)>,
    /// The files that were uploaded one by one, oldest first, if the site says that.
    pub uploads: Vec<PathBuf>,
    /// The archives that were taken for data.
    pub still_packed: Vec<PathBuf>,
    /// What was changed or left out, which the person who grades should know.
    pub notes: Vec<String>,
}

/// Whether a name is no one's work.
pub fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX"
}

/// Whether a name is not even copied. A build may need other hidden files, such as `.depend`.
fn is_litter(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b"._") || name == "__MACOSX" || name == ".git"
}

/// A path without any root, `.` or `..`.
pub fn confined(path: &Path) -> PathBuf {
    path.components().filter(|part| matches!(part, Component::Normal(_))).collect()
}

fn too_large(cause: &str) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, cause)
}

impl WorkingCopy {
    pub fn new() -> io::Result<Self> {
        let scratch = tempfile::tempdir()?;
        let root = fs::canonicalize(scratch.path())?.join("submission");
        fs::create_dir(&root)?;
        let (links, uploads, still_packed, notes) = Default::default();
        Ok(Self { scratch, root, used: Size::default(), limit: MOST, links, uploads, still_packed, notes })
    }

    pub fn bytes_left(&self) -> u64 {
        self.limit.bytes.saturating_sub(self.used.bytes)
    }

    /// Counts a file, and makes the folders above it. `None` if it is left out.
    fn make_room(&mut self, path: &Path) -> io::Result<Option<PathBuf>> {
        let path = confined(path);
        if path.iter().count() > DEEPEST_PATH {
            return Err(too_large("its folders are nested more than 64 deep"));
        } else if path.iter().any(is_litter) || path == Path::new("") {
            return Ok(None);
        }
        let target = self.root.join(path);
        self.used.files +=
            1 + target.ancestors().skip(1).take_while(|folder| !folder.exists()).count() as u64;
        if self.used.files > self.limit.files {
            return Err(too_large("it has more than 50,000 files"));
        }
        target.parent().map_or(Ok(()), fs::create_dir_all)?;
        Ok(Some(target))
    }

    pub fn add_folder(&mut self, path: &Path) -> io::Result<()> {
        self.make_room(path)?.map_or(Ok(()), fs::create_dir_all)
    }

    /// Returns the file, unless it is left out. Canvas and Windows lose the permission to run a script, so any file that
    /// starts with `#!` gets it.
    pub fn add_file(
        &mut self,
        path: &Path,
        content: impl Read,
        is_executable: bool,
    ) -> io::Result<Option<File>> {
        let Some(target) = self.make_room(path)? else {
            return Ok(None);
        };
        let (mut file, mut content, mut start) =
            (File::create(target)?, content.take(self.bytes_left().saturating_add(1)), Vec::new());
        content.by_ref().take(2).read_to_end(&mut start)?;
        self.used.bytes += io::copy(&mut start.as_slice().chain(content), &mut file)?;
        if self.used.bytes > self.limit.bytes {
            return Err(too_large("it holds more than 256 MiB"));
        }
        #[cfg(unix)]
        if is_executable || start == b"#!" {
            file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        }
        Ok(Some(file))
    }

    pub fn add_link(&mut self, path: &Path, target: PathBuf) -> io::Result<()> {
        if self.make_room(path)?.is_some() {
            self.links.push((confined(path), target));
        }
        Ok(())
    }

    /// Removes a folder that could not be filled. What it took still counts, or one archive after another could take it.
    pub fn remove_folder(&mut self, path: &Path) {
        self.links.retain(|(link, _)| !link.starts_with(path));
        let _ = fs::remove_dir_all(self.root.join(path));
    }

    /// Copies a file or a folder to `path`. Files keep their times, so that `make`
    /// builds what it would have built in the folder itself.
    pub fn add_from_disk(&mut self, path: &Path, source: &Path) -> io::Result<()> {
        let (source, scratch) = (fs::canonicalize(source)?, self.root.with_file_name(""));
        let is_copied = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || entry.path() != scratch && !is_litter(entry.file_name())
        };
        for entry in WalkDir::new(&source).sort_by_file_name().into_iter().filter_entry(is_copied) {
            let entry = entry?;
            let place = path.join(entry.path().strip_prefix(&source).map_err(io::Error::other)?);
            let metadata = entry.metadata()?;
            if metadata.is_dir() {
                self.add_folder(&place)?;
            } else if metadata.is_symlink() {
                self.add_link(&place, fs::read_link(entry.path())?)?;
            } else if metadata.is_file()
                && let Some(file) =
                    self.add_file(&place, File::open(entry.path())?, is_executable(&metadata))?
            {
                file.set_modified(metadata.modified()?)?;
            }
        }
        Ok(())
    }

    /// Copies a folder that was named on the command line, whatever its size. An absolute link in it, such as one to a
    /// shared library of code, becomes a copy of its target.
    pub fn add_own_folder(&mut self, source: &Path) -> io::Result<()> {
        self.limit = Size { bytes: u64::MAX, files: u64::MAX };
        self.add_from_disk(Path::new(""), source)?;
        self.limit = Size { bytes: self.used.bytes + MOST.bytes, files: self.used.files + MOST.files };
        let is_followed = |(_, target): &mut (_, PathBuf)| target.is_absolute() && target.exists();
        for (path, target) in self.links.extract_if(.., is_followed).collect::<Vec<_>>() {
            self.add_from_disk(&path, &target)?;
        }
        Ok(())
    }

    /// Makes the links that stay inside the copy. `..` may only lead a target, since after a link it could go anywhere.
    pub fn make_links(&mut self) {
        for (path, target) in std::mem::take(&mut self.links) {
            let mut parts = target.components().filter(|part| *part != Component::CurDir).peekable();
            let ups = std::iter::from_fn(|| parts.next_if_eq(&Component::ParentDir)).count();
            if ups >= path.iter().count() || parts.any(|part| !matches!(part, Component::Normal(_))) {
                self.notes
                    .push(format!("the link `{}` leads outside the work, and is left out", path.display()));
            } else {
                // It fails only where a file has the same name.
                #[cfg(unix)]
                let _ = std::os::unix::fs::symlink(target, self.root.join(path));
            }
        }
    }

    /// The files that may be work, relative to the root, shallowest first.
    pub fn files(&self) -> Vec<PathBuf> {
        let visible = WalkDir::new(&self.root)
            .min_depth(1)
            .into_iter()
            .filter_entry(|entry| !is_hidden(entry.file_name()));
        let mut files: Vec<PathBuf> = visible
            .flatten()
            .filter(|entry| entry.path().is_file())
            .filter_map(|entry| Some(entry.path().strip_prefix(&self.root).ok()?.to_owned()))
            .collect();
        files.sort_by_cached_key(|file| (file.iter().count(), file.clone()));
        files
    }
}

pub fn is_executable(metadata: &fs::Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o100 != 0;
    #[cfg(not(unix))]
    metadata.is_file()
}

/// The folder of a file in the copy.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}
