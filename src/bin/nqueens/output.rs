//! Where a command writes: a standard stream, a device, or a file that is replaced once complete.

use std::fs::{self, File, OpenOptions};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use same_file::Handle;

use crate::{progress, signals, staging};

/// The reader closed the pipe, which is not a failure.
#[derive(Debug, thiserror::Error)]
#[error("the output was closed")]
pub struct ClosedPipe;

enum Target {
    Stdout,
    /// A device, a pipe, or a file that is open already.
    Direct(File),
    /// A regular file, which a [staged](staging) one will replace.
    Replace(PathBuf),
}

/// An unbuffered output. Callers write whole lines.
pub struct Output {
    pub name: String,
    target: Target,
}

impl Output {
    /// Opens `path`, or standard output. It must not be one of the regular files in `inputs`.
    pub fn open(path: Option<&Path>, inputs: &[&Option<Handle>]) -> Result<Self> {
        let path = path.filter(|&path| path != Path::new("-"));
        let name = path.map_or("standard output".into(), |path| path.display().to_string());
        require_apart(path, &name, inputs)?;
        let target =
            path.map_or(Ok(Target::Stdout), target).with_context(|| format!("cannot write {name}"))?;
        // A larger pipe means fewer switches between this process and the reader. A refusal is harmless.
        #[cfg(target_os = "linux")]
        if matches!(target, Target::Stdout) {
            let _ = rustix::pipe::fcntl_setpipe_size(io::stdout(), 1 << 20);
        }
        Ok(Self { name, target })
    }

    /// Fails if the output is one of `inputs`.
    pub fn require_apart_from(&self, inputs: &[&Option<Handle>]) -> Result<()> {
        match &self.target {
            Target::Replace(path) => require_apart(Some(path), &self.name, inputs),
            Target::Stdout => require_apart(None, &self.name, inputs),
            Target::Direct(_) => Ok(()),
        }
    }

    /// Discards the file on an interrupt, for output that is useless unless complete.
    pub fn all_or_nothing(self) -> Self {
        if let Target::Replace(path) = &self.target {
            staging::discard_if_interrupted(path);
        }
        self
    }

    pub fn is_stdout(&self) -> bool {
        matches!(self.target, Target::Stdout)
    }

    /// Writes `lines`, and then fails if a signal has arrived.
    pub fn put(&mut self, lines: impl AsRef<[u8]>) -> Result<()> {
        self.write_all(lines.as_ref()).map_err(|error| self.failure(error))?;
        Ok(signals::check()?)
    }

    /// Converts a write error to the run's error.
    pub fn failure(&self, error: io::Error) -> anyhow::Error {
        match error.kind() {
            io::ErrorKind::BrokenPipe => ClosedPipe.into(),
            _ => anyhow::Error::new(error).context(format!("cannot write {}", self.name)),
        }
    }

    /// Renames the staged file, if any, over its target.
    pub fn finish(self) -> Result<()> {
        signals::check()?;
        match &self.target {
            Target::Replace(path) => staging::commit(path, &self.name),
            _ => Ok(()),
        }
    }
}

impl Write for Output {
    fn write(&mut self, lines: &[u8]) -> io::Result<usize> {
        match &mut self.target {
            Target::Stdout if io::stdout().is_terminal() => {
                progress::suspend(|| io::stdout().write_all(lines))
            }
            Target::Stdout => io::stdout().write_all(lines),
            Target::Direct(file) => file.write_all(lines),
            Target::Replace(path) => staging::append(path, lines),
        }?;
        Ok(lines.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Output {
    /// A failed run leaves nothing behind. An interrupted one keeps what it finished.
    fn drop(&mut self) {
        if let (Target::Replace(path), Ok(())) = (&self.target, signals::check()) {
            staging::discard(path);
        }
    }
}

fn require_apart(path: Option<&Path>, name: &str, inputs: &[&Option<Handle>]) -> Result<()> {
    // Only regular files are opened to be compared: opening a named pipe could block.
    let existing = match path {
        Some(path) => path.is_file().then(|| Handle::from_path(path).ok()).flatten(),
        None => Handle::stdout().ok(),
    };
    if existing.is_some() && inputs.contains(&&existing) {
        bail!("{name} is also read by this run; write to another file");
    }
    Ok(())
}

fn target(path: &Path) -> io::Result<Target> {
    const MAX_LINKS: usize = 40;
    let existing = match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        metadata => Some(metadata?),
    };
    // Links are followed one at a time, as the file at the end need not exist yet.
    let mut file = path.to_owned();
    for _ in 0..MAX_LINKS {
        let folder = fs::canonicalize(staging::folder_of(&file))?;
        let is_descriptor =
            folder == Path::new("/dev/fd") || (folder.starts_with("/proc") && folder.ends_with("fd"));
        if is_descriptor && file.ends_with("1") && folder == fs::canonicalize("/dev/fd")? {
            return Ok(Target::Stdout);
        }
        if is_descriptor {
            return OpenOptions::new().append(true).open(path).map(Target::Direct);
        }
        match fs::read_link(&file) {
            Ok(link) => file = folder.join(link),
            Err(_) => break,
        }
    }
    if let Some(metadata) = &existing {
        // For a regular file this only checks write permission, which a rename would bypass.
        let opened = OpenOptions::new().write(true).open(path)?;
        if !metadata.is_file() {
            return Ok(Target::Direct(opened));
        }
    }
    staging::begin(&file, existing.as_ref())?;
    Ok(Target::Replace(file))
}
