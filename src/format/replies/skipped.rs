//! Answers that came before the one that was looked for. Their text waits in a temporary file once there is much of it,
//! and only a few words for each stay in memory.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::io::{self, Read, Seek, SeekFrom, Write};

use foldhash::quality::FixedState;
use tempfile::SpooledTempFile;

use crate::format::flaw::count;
use crate::format::parse::json;
use crate::format::queue::Span;

const MOST_IN_MEMORY: usize = 4 << 20;

/// What ids are compared by. A table has no way to tell 7 from "7", and pandas may write 7.0.
pub(super) fn key(id: &str) -> String {
    serde_json::from_str(id).unwrap_or_else(|_| id.strip_suffix(".0").unwrap_or(id).to_owned())
}

pub(super) fn key_of(text: &[u8]) -> Option<String> {
    text.starts_with(b"{").then(|| json::id_of(text).or_else(|| id_of_broken(text)))?.map(|id| key(&id))
}

/// An object that is cut short, or holds `NaN`, is still its own board's answer.
fn id_of_broken(text: &[u8]) -> Option<String> {
    let (before, rest) = text.split_at(memchr::memmem::find(text, b"\"id\":")? + 5);
    let len = rest.iter().position(|byte| b",}".contains(byte))?;
    let is_outermost = count(b'{', before) == count(b'}', before) + 1;
    let is_broken = || serde_json::from_slice::<serde::de::IgnoredAny>(text).is_err();
    json::id_of(&[b"{\"id\":", &rest[..len], b"}"].concat()).filter(|_| is_outermost && is_broken())
}

pub(super) struct Skipped {
    file: SpooledTempFile,
    end: u64,
    /// From the hash of an answer's key and its offset in the file, to its line and its length.
    index: BTreeMap<(u64, u64), (u64, u32)>,
}

fn hash(key: Option<&str>) -> u64 {
    FixedState::default().hash_one(key)
}

impl Skipped {
    pub fn new() -> Self {
        Self { file: tempfile::spooled_tempfile(MOST_IN_MEMORY), end: 0, index: BTreeMap::new() }
    }

    pub fn push(&mut self, key: Option<&str>, line: u64, text: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.end))?;
        self.file.write_all(text)?;
        self.index.insert((hash(key), self.end), (line, text.len() as u32));
        self.end += text.len() as u64;
        Ok(())
    }

    /// Takes the first answer that has this key.
    pub fn take(&mut self, key: Option<&str>) -> io::Result<Option<Span>> {
        for (&place, &(line, len)) in self.index.range((hash(key), 0)..=(hash(key), u64::MAX)) {
            let mut text = vec![0; len as usize];
            self.file.seek(SeekFrom::Start(place.1))?;
            self.file.read_exact(&mut text)?;
            if key_of(&text).as_deref() == key {
                self.index.remove(&place);
                return Ok(Some(Span::new(line, text)));
            }
        }
        Ok(None)
    }

    /// Takes the lines of the answers that are left.
    pub fn take_lines(&mut self) -> impl Iterator<Item = u64> {
        std::mem::take(&mut self.index).into_values().map(|(line, _)| line)
    }
}
