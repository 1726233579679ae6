//! The checkpoint format, version 1, as `docs/checkpoints.md` describes it.
//!
//! Each line ends in the CRC-32 of the whole file up to that point, so a line cannot be changed,
//! moved or dropped from the middle unnoticed. This module opens no files.
//!
//! A *torn end* is a partial last line, which a crash or a full disk leaves. It is ignored.

use std::io::{BufRead, Read};
use std::ops::Range;

use crc32fast::Hasher;

use super::Shard;

const MAGIC: &str = "nqueens-checkpoint ";
const VERSION: &str = "1";
const MAX_LINE: u64 = 256 << 20;

/// Which count a checkpoint belongs to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogHeader {
    /// The board as canonical JSON.
    pub board: String,
    pub scheme: String,
    pub units: u64,
    pub shard: Shard,
}

impl LogHeader {
    /// Why this checkpoint is not part of the same count as `other`, or `None` if it is.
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

/// One `done` line.
pub struct Record {
    pub line: u64,
    pub positions: Vec<Range<u64>>,
    pub tally: u128,
}

/// Such as `0-4,7-7`.
pub fn named(ranges: &[Range<u64>]) -> String {
    ranges.iter().map(|range| format!("{}-{}", range.start, range.end - 1)).collect::<Vec<_>>().join(",")
}

/// A checkpoint's content.
pub struct Log {
    pub header: LogHeader,
    /// The positions in the shard that have been counted: disjoint, and in order.
    pub done: Vec<Range<u64>>,
    pub tally: u128,
    /// The length in bytes of the complete lines. Anything after them is a torn end.
    pub len: u64,
    checksum: Hasher,
}

impl Log {
    /// A checkpoint with nothing done, and its text.
    pub fn new(header: LogHeader) -> (Self, String) {
        let LogHeader { board, scheme, units, shard } = &header;
        let lines = [
            format!("{MAGIC}{VERSION}"),
            format!("board {board}"),
            format!("work {scheme} units {units} shard {shard}"),
        ];
        let mut log = Self { header, done: Vec::new(), tally: 0, len: 0, checksum: Hasher::new() };
        let text = lines.into_iter().map(|line| log.seal(line)).collect();
        (log, text)
    }

    /// Records these positions and the sum of their tallies. Returns the line to append.
    pub fn record(&mut self, positions: &[u64], tally: u128) -> String {
        let ranges = coalesce(positions.iter().map(|&position| position..position + 1).collect());
        let named = named(&ranges);
        self.done.extend(ranges);
        self.done = coalesce(std::mem::take(&mut self.done));
        self.tally = self.tally.saturating_add(tally);
        self.seal(format!("done {named} tally {tally}"))
    }

    /// Appends the checksum and the newline to a line.
    fn seal(&mut self, mut line: String) -> String {
        line.push(' ');
        self.checksum.update(line.as_bytes());
        let end = format!("{:08x}\n", self.checksum.clone().finalize());
        self.checksum.update(end.as_bytes());
        self.len += (line.len() + end.len()) as u64;
        line + &end
    }

    /// The positions that are still to be counted.
    pub fn missing(&self) -> Vec<Range<u64>> {
        let starts = [0].into_iter().chain(self.done.iter().map(|range| range.end));
        let ends =
            self.done.iter().map(|range| range.start).chain([self.header.shard.len(self.header.units)]);
        starts.zip(ends).map(|(start, end)| start..end).filter(|range| !range.is_empty()).collect()
    }

    /// `visit` is given each record, before the later ones are checked.
    pub fn read(mut source: impl BufRead, mut visit: impl FnMut(Shard, Record)) -> Result<Self, String> {
        let mut magic = Vec::new();
        (&mut source).take(MAGIC.len() as u64).read_to_end(&mut magic).map_err(|error| error.to_string())?;
        ensure(magic == MAGIC.as_bytes(), "it is not a checkpoint")?;
        let mut lines =
            CheckedLines { source: magic.chain(source), checksum: Hasher::new(), len: 0, number: 0 };
        let mut header_line = |prefix: &str| -> Result<String, String> {
            let line = lines.next()?.ok_or("it is damaged: its header is cut short")?;
            Ok(line.strip_prefix(prefix).ok_or("it is damaged: its header is malformed")?.to_owned())
        };
        ensure(header_line(MAGIC)? == VERSION, "it is in a later format than this release reads")?;
        let board = header_line("board ")?;
        let header =
            parse_work(board, &header_line("work ")?).ok_or("it is damaged: its header is malformed")?;

        let (mut done, mut tally) = (Vec::new(), 0u128);
        while let Some(line) = lines.next()? {
            let malformed = || format!("it is damaged: line {} is malformed", lines.number);
            let record = parse_done(&line, lines.number).ok_or_else(malformed)?;
            tally = tally.checked_add(record.tally).ok_or_else(malformed)?;
            let is_of_shard =
                record.positions.iter().all(|range| range.end <= header.shard.len(header.units));
            ensure(is_of_shard, "it is damaged: a unit is not of this shard")?;
            done.extend_from_slice(&record.positions);
            visit(header.shard, record);
        }
        done.sort_by_key(|range| range.start);
        ensure(
            done.windows(2).all(|pair| pair[0].end <= pair[1].start),
            "it is damaged: a unit is counted twice",
        )?;
        Ok(Self { header, done: coalesce(done), tally, len: lines.len, checksum: lines.checksum })
    }
}

fn ensure(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.to_owned()) }
}

/// Sorts disjoint ranges, and joins those that touch.
fn coalesce(mut ranges: Vec<Range<u64>>) -> Vec<Range<u64>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = kept.end == next.start;
        if touches {
            kept.end = next.end;
        }
        touches
    });
    ranges
}

fn parse_work(board: String, work: &str) -> Option<LogHeader> {
    let [scheme, "units", units, "shard", shard] = work.splitn(6, ' ').collect::<Vec<_>>()[..] else {
        return None;
    };
    Some(LogHeader {
        board,
        scheme: scheme.to_owned(),
        units: units.parse().ok()?,
        shard: shard.parse().ok()?,
    })
}

fn parse_done(text: &str, line: u64) -> Option<Record> {
    let (ranges, tally) = text.strip_prefix("done ")?.split_once(" tally ")?;
    let range = |range: &str| {
        let (first, last) = range.split_once('-')?;
        Some(first.parse().ok()?..last.parse::<u64>().ok()?.checked_add(1)?).filter(|range| !range.is_empty())
    };
    Some(Record {
        line,
        positions: ranges.split(',').map(range).collect::<Option<_>>()?,
        tally: tally.parse().ok()?,
    })
}

/// Reads a checkpoint's lines, and verifies the checksum of each.
struct CheckedLines<R> {
    source: R,
    checksum: Hasher,
    len: u64,
    number: u64,
}

impl<R: BufRead> CheckedLines<R> {
    /// The next line, checked and without its checksum. `None` at the end of the file, or at a torn end.
    fn next(&mut self) -> Result<Option<String>, String> {
        let mut line = Vec::new();
        (&mut self.source).take(MAX_LINE).read_until(b'\n', &mut line).map_err(|error| error.to_string())?;
        self.number += 1;
        if !line.ends_with(b"\n") {
            // A crash leaves the start of a record, or zeros in its place.
            let written = &line[..line.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
            let is_torn = self.number <= 3 || could_start_a_record(written);
            ensure(
                is_torn && (line.len() as u64) < MAX_LINE,
                &format!("it is damaged: line {} is malformed", self.number),
            )?;
            return Ok(None);
        }
        let (body, end) = line.split_at(line.len().saturating_sub(9));
        self.checksum.update(body);
        let sound = end == format!("{:08x}\n", self.checksum.clone().finalize()).as_bytes();
        let text = body.strip_suffix(b" ").filter(|_| sound).and_then(|text| std::str::from_utf8(text).ok());
        let text = text.ok_or_else(|| format!("it is damaged: line {} fails its checksum", self.number))?;
        self.checksum.update(end);
        self.len += line.len() as u64;
        Ok(Some(text.to_owned()))
    }
}

fn could_start_a_record(text: &[u8]) -> bool {
    text.split(|&byte| byte == b' ').enumerate().all(|(i, word)| match i {
        0 => b"done".starts_with(word),
        1 => word.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'-' | b',')),
        2 => b"tally".starts_with(word),
        3 => word.iter().all(u8::is_ascii_digit),
        4 => word.len() <= 8 && word.iter().all(u8::is_ascii_hexdigit),
        _ => false,
    })
}
