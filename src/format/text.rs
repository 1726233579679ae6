//! Turns a byte stream into passages of whole lines: UTF-16 is decoded, and every line ends in `\n`.

use std::io::{self, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::flaw::Flaw;
use super::meter::check_length;
use super::options::Options;

/// Small enough to stay in cache, and for the allocator to reuse.
const READ_SIZE: usize = 60 << 10;

/// Whole lines, or why one line is refused. Its text is then skipped.
pub(super) type Passage = Result<Vec<u8>, Flaw>;

pub(super) struct Decoder<'a> {
    source: Box<dyn Read + Send + 'a>,
    sniffed: bool,
    /// What has been read and not yet handed out.
    pending: Vec<u8>,
    /// How many carriage returns the input so far ends in, up to 2.
    returns: u8,
    skipping_line: bool,
    ended: bool,
}

fn read_some(source: &mut impl Read, buffer: &mut [u8]) -> io::Result<usize> {
    loop {
        match source.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}

impl<'a> Decoder<'a> {
    pub fn new(source: impl Read + Send + 'a) -> Self {
        Self {
            source: Box::new(source),
            sniffed: false,
            pending: Vec::new(),
            returns: 0,
            skipping_line: false,
            ended: false,
        }
    }

    /// Returns as soon as it has a whole line, so that typed input is answered at once.
    pub fn next_passage(&mut self, options: &Options) -> io::Result<Option<Passage>> {
        if !std::mem::replace(&mut self.sniffed, true) {
            self.sniff_encoding()?;
        }
        // What is pending has no line end before this.
        let mut start = 0;
        loop {
            let line_end = memchr::memchr(b'\n', &self.pending[start..]).map(|offset| start + offset);
            let refusal = check_length(line_end.unwrap_or(self.pending.len()), "a line", options).err();
            if self.skipping_line || refusal.is_some() {
                self.pending = line_end.map_or(Vec::new(), |end| self.pending[end + 1..].to_vec());
                if !std::mem::replace(&mut self.skipping_line, line_end.is_none()) {
                    return Ok(refusal.map(Err));
                }
            } else if let Some(last) = memchr::memrchr(b'\n', &self.pending[start..]) {
                let rest = self.pending.split_off(start + last + 1);
                return Ok(Some(Ok(std::mem::replace(&mut self.pending, rest))));
            }
            match (line_end, self.ended) {
                (Some(_), _) => start = 0,
                (None, false) => start = self.read_more()?,
                (None, true) if self.pending.is_empty() => return Ok(None),
                (None, true) => self.pending.push(b'\n'),
            }
        }
    }

    /// Reads no further than the first line, which may be all that has been typed.
    fn sniff_encoding(&mut self) -> io::Result<()> {
        let mut head = Vec::new();
        let mut byte = [0];
        // An empty first line is owed no answer, and in UTF-16 only the next byte tells its encoding.
        let has_a_line = |head: &[u8]| head.len() > 1 && head.contains(&b'\n');
        while head.len() < 3 && !has_a_line(&head) && read_some(&mut self.source, &mut byte)? == 1 {
            head.push(byte[0]);
        }
        self.ended = head.is_empty();
        let utf16_mark: Option<&[u8]> = match head[..] {
            [0xef, 0xbb, 0xbf] => return Ok(()),
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Some(&[]),
            [1..=127, 0, ..] => Some(&[0xff, 0xfe]),
            [0, 1..=127, ..] => Some(&[0xfe, 0xff]),
            _ => None,
        };
        let head = Cursor::new([utf16_mark.unwrap_or_default(), &head].concat());
        let source = head.chain(std::mem::replace(&mut self.source, Box::new(io::empty())));
        self.source = match utf16_mark {
            Some(_) => Box::new(DecodeReaderBytesBuilder::new().build(source)),
            None => Box::new(source),
        };
        Ok(())
    }

    /// Appends one read, with its line endings turned into `\n`, and returns where it starts.
    fn read_more(&mut self) -> io::Result<usize> {
        let start = self.pending.len();
        if self.pending.capacity() < start + READ_SIZE {
            self.pending
                .try_reserve_exact(READ_SIZE.max(start / 4))
                .map_err(|_| io::Error::from(io::ErrorKind::OutOfMemory))?;
        }
        self.pending.resize(start + READ_SIZE, 0);
        let result = read_some(&mut self.source, &mut self.pending[start..]);
        let read = *result.as_ref().unwrap_or(&0);
        self.pending.truncate(start + read);
        self.ended = result? == 0;
        if self.returns > 0 || memchr::memchr(b'\r', &self.pending[start..]).is_some() {
            let raw = self.pending.split_off(start);
            self.push_with_plain_ends(&raw);
        }
        Ok(start)
    }

    /// A line ends in `\r`, `\r\n`, or `\r\r\n` as Python's `csv` writes on Windows. The first `\r` ends it at once,
    /// and only the byte after a second tells whether that ends another.
    fn push_with_plain_ends(&mut self, raw: &[u8]) {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\r', raw).chain([raw.len()]) {
            let text = &raw[std::mem::replace(&mut start, end + 1)..end];
            if !text.is_empty() || self.ended {
                match (std::mem::take(&mut self.returns), text) {
                    (1 | 2, [b'\n', rest @ ..]) | (0 | 1, rest) => self.pending.extend(rest),
                    _ => self.pending.extend(b"\n".iter().chain(text)),
                }
            }
            if end < raw.len() {
                self.pending.extend((self.returns != 1).then_some(b'\n'));
                self.returns = 2.min(self.returns + 1);
            }
        }
    }
}
