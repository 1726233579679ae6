//! A file that is written beside its target, and takes its place once complete.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, anyhow};
use tempfile::NamedTempFile;

use crate::report;

/// The files being written, by their targets. They are global so that an interrupt can deal with them, between
/// two whole lines, whatever the rest of the run is blocked on.
static STAGED: Mutex<BTreeMap<PathBuf, Staged>> = Mutex::new(BTreeMap::new());

struct Staged {
    file: NamedTempFile,
    /// Finished answers are worth keeping after an interrupt. Part of a proof is not.
    is_useful_in_part: bool,
}

fn staged() -> MutexGuard<'static, BTreeMap<PathBuf, Staged>> {
    STAGED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether two paths name one file, which need not exist yet.
pub fn is_same_place(one: &Path, other: &Path) -> bool {
    let place = |file: &Path| {
        fs::canonicalize(file)
            .ok()
            .or_else(|| Some(fs::canonicalize(folder_of(file)).ok()?.join(file.file_name()?)))
    };
    place(one).is_some_and(|one| Some(one) == place(other))
}

/// Starts the file that is to replace `target`, with the permissions of the existing file.
pub fn begin(target: &Path, existing: Option<&Metadata>) -> io::Result<()> {
    // Short enough that the suffixes fit within any file system's limit on names.
    let name: String =
        target.file_name().unwrap_or_default().to_string_lossy().chars().take(48).chain(['.']).collect();
    let mut options = OpenOptions::new();
    // Mode 0600 until it gets the old file's permissions, and permanently if that fails.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if existing.is_some() { 0o600 } else { 0o666 });
    let create = |path: &Path| options.write(true).create_new(true).open(path);
    let mut staged = staged();
    if staged.keys().any(|other| is_same_place(target, other)) {
        return Err(io::Error::other("this run writes something else there"));
    }
    let file =
        tempfile::Builder::new().prefix(&name).suffix(".partial").make_in(folder_of(target), create)?;
    if let Some(metadata) = existing
        && let Err(error) = copy_rights(target, metadata, file.as_file())
    {
        report::print(format_args!("nqueens: {} will not keep its permissions: {error}", target.display()));
    }
    staged.insert(target.to_owned(), Staged { file, is_useful_in_part: true });
    Ok(())
}

#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn copy_rights(old: &Path, metadata: &Metadata, new: &File) -> io::Result<()> {
    // Only root may change a file's owner, and for others the owner is usually right already.
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(new, None, Some(metadata.gid()));
        let _ = fchown(new, Some(metadata.uid()), None);
    }
    // Copy the ACL: the mode's group bits are its mask, and without it they would apply to the group.
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{XattrFlags, fremovexattr, fsetxattr, getxattr};
        const ACL: &str = "system.posix_acl_access";
        let mut list = vec![0; 1 << 16];
        match getxattr(old, ACL, &mut list[..]) {
            Ok(len) => fsetxattr(new, ACL, &list[..len], XattrFlags::empty())?,
            // The new file may have inherited one from its folder.
            Err(_) => drop(fremovexattr(new, ACL)),
        }
    }
    new.set_permissions(metadata.permissions())
}

/// Renaming over a file waits while the new one's data is queued for the disk. Queueing it a piece
/// at a time, while the workers are still busy, takes that off the end of the run.
pub fn append(target: &Path, lines: &[u8]) -> io::Result<()> {
    let mut staged = staged();
    let Some(file) = staged.get_mut(target).map(|staged| staged.file.as_file_mut()) else {
        return Ok(());
    };
    file.write_all(lines)?;
    #[cfg(target_os = "linux")]
    {
        const PIECE: u64 = 2 << 20;
        let end = io::Seek::stream_position(file)?;
        let (first, last) = (end.saturating_sub(lines.len() as u64) / PIECE, end / PIECE);
        if let Some(len) = std::num::NonZero::new((last - first) * PIECE) {
            let _ = rustix::fs::fadvise(&*file, first * PIECE, Some(len), rustix::fs::Advice::DontNeed);
        }
    }
    Ok(())
}

/// Renames the staged file over `target`. If the rename fails, the complete file is kept.
pub fn commit(target: &Path, name: &str) -> Result<()> {
    let mut staged = staged();
    let Some((file, mut path)) = staged.remove(target).map(|staged| staged.file.into_parts()) else {
        return Ok(());
    };
    close(file).with_context(|| format!("cannot write {name}"))?;
    let replaced = match fs::rename(&path, target) {
        // A mount point, such as a file given to a container, can be written but not replaced.
        Err(error) if matches!(error.kind(), io::ErrorKind::ResourceBusy | io::ErrorKind::CrossesDevices) => {
            overwrite(&path, target)
        }
        renamed => {
            path.disable_cleanup(true);
            renamed
        }
    };
    replaced.map_err(|error| {
        path.disable_cleanup(true);
        anyhow!("cannot replace {name}: {error}; the finished file is {}", path.display())
    })
}

fn overwrite(source: &Path, target: &Path) -> io::Result<()> {
    let (mut source, mut target) = (File::open(source)?, File::create(target)?);
    io::copy(&mut source, &mut target)?;
    close(target)
}

/// NFS may report a full quota only now, and dropping the file would hide that.
fn close(file: File) -> io::Result<()> {
    #[cfg(unix)]
    nix::unistd::close(file)?;
    #[cfg(not(unix))]
    file.sync_all()?;
    Ok(())
}

pub fn discard(target: &Path) {
    staged().remove(target);
}

pub fn discard_if_interrupted(target: &Path) {
    staged().entry(target.to_owned()).and_modify(|staged| staged.is_useful_in_part = false);
}

/// Keeps the unfinished file of answers, if any, and returns its name, and a guard that holds off all writers.
pub fn keep_partial() -> (Option<PathBuf>, impl Sized) {
    let mut staged = staged();
    let useful = std::mem::take(&mut *staged).into_values().find(|staged| staged.is_useful_in_part);
    (useful.and_then(|staged| staged.file.keep().ok()).map(|(_, path)| path), staged)
}
