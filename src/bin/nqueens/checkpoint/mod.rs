//! Checkpoint files: locked while in use, only ever appended to, and synced.

mod log;
#[cfg(test)]
mod tests;

use std::fs::{File, OpenOptions, TryLockError};
use std::io::{BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use nqueens::format::{Style, Writer};
use nqueens::{Board, Plan};

pub use log::{Header, Log, Shard};

impl Header {
    pub fn new(board: &Board, plan: &Plan, shard: Shard) -> Result<Self> {
        // However the blocked squares were given, they are stored one by one, in order.
        let mut canonical =
            Board::with_queens(board.size(), board.queens().iter().map(|queen| (queen.column, queen.row)))?;
        board.blocked().try_for_each(|square| canonical.block(square))?;
        let mut text = Vec::new();
        Writer::new(Style::Json).board(&mut text, &canonical);
        let board = String::from_utf8(text)?.trim_end().to_owned();
        Ok(Self { board, scheme: plan.scheme().to_owned(), units: plan.units(), shard })
    }

    /// How this differs from the count that `other` is a part of, if it does.
    pub fn foreign_to(&self, other: &Self) -> Option<String> {
        if self.board != other.board {
            Some("it is for another board".into())
        } else if (&self.scheme, self.units) != (&other.scheme, other.units) {
            Some(format!("it numbers its work another way ({}, {} units)", self.scheme, self.units))
        } else if self.shard.count != other.shard.count {
            Some(format!("it is shard {}, not one of {}", self.shard, other.shard.count))
        } else {
            None
        }
    }
}

/// Opening a named pipe would block, and a device is no checkpoint.
fn require_regular(path: &Path) -> Result<()> {
    ensure!(path.is_file() || !path.exists(), "it is not a regular file");
    Ok(())
}

/// Reads a checkpoint that may still be in use.
pub fn read(path: &Path) -> Result<Log> {
    require_regular(path)?;
    Log::read(BufReader::new(File::open(path)?))
}

pub struct Checkpoint {
    path: PathBuf,
    file: File,
    pub log: Log,
}

impl Checkpoint {
    /// Resumes the checkpoint at `path`, or starts one. A file that is refused is left untouched.
    pub fn open(path: &Path, header: Header) -> Result<Self> {
        Self::try_open(path, header).with_context(|| format!("cannot use the checkpoint {}", path.display()))
    }

    fn try_open(path: &Path, header: Header) -> Result<Self> {
        require_regular(path)?;
        let mut file = OpenOptions::new().read(true).write(true).create(true).truncate(false).open(path)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => bail!("another run is using it"),
            locked => locked.context("it cannot be locked")?,
        }
        let (fresh, text) = Log::new(header);
        let mut start = Vec::new();
        (&file).take(text.len() as u64).read_to_end(&mut start)?;
        file.rewind()?;
        // Empty, or cut short within this very header: nothing has been counted.
        if start.len() < text.len() && text.as_bytes().starts_with(&start) {
            file.write_all(text.as_bytes())?;
            file.sync_all()?;
            // Makes the new name durable too, where the system allows it.
            let _ = std::fs::canonicalize(path)
                .and_then(|path| File::open(path.parent().unwrap_or(&path))?.sync_all());
            return Ok(Self { path: path.to_owned(), file, log: fresh });
        }
        let log = Log::read(BufReader::new(&file))?;
        if let Some(reason) = log.header.foreign_to(&fresh.header) {
            bail!(reason);
        }
        ensure!(log.header == fresh.header, "it is for shard {}", log.header.shard);
        if file.metadata()?.len() > log.len {
            file.set_len(log.len)?;
        }
        file.seek(SeekFrom::Start(log.len))?;
        Ok(Self { path: path.to_owned(), file, log })
    }

    /// Appends these positions and the sum of their tallies, and waits for the disk.
    pub fn save(&mut self, positions: &[u64], tally: u128) -> Result<()> {
        let line = self.log.record(positions, tally);
        let saved = self.file.write_all(line.as_bytes()).and_then(|()| self.file.sync_data());
        saved.with_context(|| {
            format!("cannot write the checkpoint {}; what it holds can be resumed", self.path.display())
        })
    }
}
