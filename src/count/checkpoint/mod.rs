//! Checkpoint files: locked while in use, only ever appended to, and synced.

mod audit;
mod board;
mod log;
mod merge;
#[cfg(test)]
mod tests;

use std::error::Error;
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

pub use audit::{Audited, audit};
pub use merge::merge;

use super::{LongCountError, Plan, Scheme, Shard};
use crate::board::Board;
use log::{Log, LogHeader, Record};

type Refusal = Box<dyn Error>;

const UNKNOWN_SCHEME: &str = "it numbers its work in a way that this release does not know";

/// Refuses anything but a regular file or a new path. Opening a named pipe would block.
fn require_regular(path: &Path) -> Result<(), Refusal> {
    if path.is_file() || !path.exists() { Ok(()) } else { Err("it is not a regular file".into()) }
}

/// Reads a checkpoint that may still be in use.
fn read(path: &Path, visit: impl FnMut(Shard, Record)) -> Result<Log, Refusal> {
    require_regular(path)?;
    Ok(Log::read(BufReader::new(File::open(path)?), visit)?)
}

fn unusable(path: &Path, reason: impl std::fmt::Display) -> LongCountError {
    LongCountError::Checkpoint(format!("cannot use the checkpoint {}: {reason}", path.display()))
}

/// The scheme of the checkpoint at `path`, if it is undamaged and for this board. An unknown scheme is an
/// error; any other problem is left for [`Checkpoint::open`] to report.
pub(super) fn stored_scheme(path: &Path, board: &Board) -> Result<Option<Scheme>, LongCountError> {
    let stored = read(path, |_, _| {}).ok().filter(|log| log.header.board == board::write(board));
    stored.map(|log| log.header.scheme.parse().map_err(|_| unusable(path, UNKNOWN_SCHEME))).transpose()
}

pub(super) struct Checkpoint {
    path: PathBuf,
    file: File,
    pub log: Log,
}

impl Checkpoint {
    /// Resumes the checkpoint at `path`, or starts one. A file that is refused is left untouched.
    pub fn open(path: &Path, board: &Board, plan: &Plan, shard: Shard) -> Result<Self, LongCountError> {
        let header = LogHeader {
            board: board::write(board),
            scheme: plan.scheme().to_owned(),
            units: plan.units(),
            shard,
        };
        Self::try_open(path, header).map_err(|reason| unusable(path, reason))
    }

    fn try_open(path: &Path, header: LogHeader) -> Result<Self, Refusal> {
        let mut file = open_locked(path)?;
        let (fresh, text) = Log::new(header);
        if is_cut_short(&file, &text)? {
            file.set_len(0)?;
            file.rewind()?;
            file.write_all(text.as_bytes())?;
            file.sync_all()?;
            // Sync the folder too, so that the new file's name survives a crash, where the system allows it.
            let _ = fs::canonicalize(path)
                .and_then(|path| File::open(path.parent().unwrap_or(&path))?.sync_all());
            return Ok(Self { path: path.to_owned(), file, log: fresh });
        }
        file.rewind()?;
        let log = Log::read(BufReader::new(&file), |_, _| {})?;
        if let Some(reason) = log.header.foreign_to(&fresh.header) {
            return Err(reason.into());
        }
        if log.header != fresh.header {
            return Err(format!("it is for shard {}", log.header.shard).into());
        }
        if file.metadata()?.len() > log.len {
            file.set_len(log.len)?;
        }
        file.seek(SeekFrom::Start(log.len))?;
        Ok(Self { path: path.to_owned(), file, log })
    }

    /// Appends these positions and the sum of their tallies, and waits for the disk.
    pub fn save(&mut self, positions: &[u64], tally: u128) -> Result<(), LongCountError> {
        let line = self.log.record(positions, tally);
        self.file.write_all(line.as_bytes()).and_then(|()| self.file.sync_data()).map_err(|error| {
            let path = self.path.display();
            LongCountError::Checkpoint(format!(
                "cannot write the checkpoint {path}; what it holds can be resumed: {error}"
            ))
        })
    }
}

fn open_locked(path: &Path) -> Result<File, Refusal> {
    require_regular(path)?;
    let is_new = fs::symlink_metadata(path).is_err();
    let file = OpenOptions::new().read(true).write(true).create(true).truncate(false).open(path)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err("another run is using it".into()),
        Err(TryLockError::Error(error)) => {
            if is_new {
                let _ = fs::remove_file(path);
            }
            let remedy = "keep it on a file system with flock, such as Lustre mounted with `-o flock`";
            Err(format!("it cannot be locked: {error}; {remedy}").into())
        }
    }
}

/// Whether the file is empty, or ends within a header for the same board: then nothing has been counted.
/// The header's last line need not match, as the run that wrote it may have chosen another scheme.
fn is_cut_short(file: &File, header: &str) -> std::io::Result<bool> {
    const WORK: &str = "\nwork ";
    const LONGEST_WORK_LINE: usize = 128;
    let common = &header.as_bytes()[..header.rfind(WORK).unwrap_or(0) + WORK.len()];
    let mut start = Vec::new();
    file.take((common.len() + LONGEST_WORK_LINE) as u64).read_to_end(&mut start)?;
    let is_torn = |rest: &[u8]| rest.len() < LONGEST_WORK_LINE && !rest.contains(&b'\n');
    Ok(common.starts_with(&start) || start.strip_prefix(common).is_some_and(is_torn))
}
