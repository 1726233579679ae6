//! The input as numbered lines, with look-ahead.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::ops::{Deref, Range};
use std::sync::Arc;

use super::flaw::{ParseError, count};
use super::options::Options;
use super::text::Decoder;

/// Some of the input's text, which shares its memory with its neighbours.
#[derive(Clone, Debug, Default)]
pub(super) struct Span {
    /// The line on which it starts.
    pub line: u64,
    passage: Arc<Vec<u8>>,
    range: Range<usize>,
}

impl Span {
    pub fn new(line: u64, text: Vec<u8>) -> Self {
        Self { line, range: 0..text.len(), passage: Arc::new(text) }
    }

    /// A part of one line.
    pub fn part(&self, bytes: Range<usize>) -> Self {
        Self { range: self.range.start + bytes.start..self.range.start + bytes.end, ..self.clone() }
    }

    #[inline(always)]
    pub fn skip(&mut self, bytes: usize, lines: u64) {
        self.range.start += bytes;
        self.line += lines;
    }

    /// Takes this many bytes, which are whole lines, off the front.
    pub fn split_front(&mut self, len: usize) -> Self {
        let front = self.part(0..len);
        self.skip(len, count(b'\n', &front) as u64);
        self.release();
        front
    }

    /// Lets go of the text once none of it is left, so that a huge board's is not kept while that is solved.
    pub fn release(&mut self) {
        if self.range.is_empty() {
            *self = Self::new(self.line, Vec::new());
        }
    }
}

impl Deref for Span {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.passage[self.range.clone()]
    }
}

/// The text of one piece, or why it could not be kept.
pub(super) type Cut = Result<Span, ParseError>;

pub(super) fn line_of(cut: &Cut) -> u64 {
    cut.as_ref().map_or_else(|error| error.line, |text| text.line)
}

/// A queue of lines. A line that is too long, or a failure to read, looks like the end of the input until
/// [`Self::pass_barrier`] is called, so no piece reaches across one.
pub(super) struct LineQueue<'a> {
    pub options: Arc<Options>,
    decoder: Decoder<'a>,
    /// Lines that have been peeked at, without their line ends.
    ahead: VecDeque<Span>,
    /// The whole lines that follow those.
    rest: Span,
    barrier: Option<io::Result<ParseError>>,
    /// How many bytes have been taken. It may wrap.
    pub taken: usize,
}

impl<'a> LineQueue<'a> {
    pub fn new(source: impl Read + Send + 'a, options: Arc<Options>) -> Self {
        let (decoder, rest) = (Decoder::new(source), Span::new(1, Vec::new()));
        Self { options, decoder, ahead: VecDeque::new(), rest, barrier: None, taken: 0 }
    }

    /// Whether there is a line that needs no waiting for.
    pub fn is_ready(&self) -> bool {
        !self.ahead.is_empty() || !self.rest.is_empty()
    }

    /// The line that has this many before it in the queue.
    pub fn peek(&mut self, after: usize) -> Option<Span> {
        while self.ahead.len() <= after {
            if self.rest.is_empty() && self.barrier.is_none() {
                match self.decoder.next_passage(&self.options) {
                    Ok(Some(Ok(text))) => self.rest = Span::new(self.rest.line, text),
                    Ok(Some(Err(flaw))) => self.barrier = Some(Ok(flaw.at(self.rest.line))),
                    Ok(None) => {}
                    Err(error) => self.barrier = Some(Err(error)),
                }
            }
            let len = memchr::memchr(b'\n', &self.rest)?;
            self.ahead.push_back(self.rest.part(0..len));
            self.rest.skip(len + 1, 1);
        }
        #[cfg(test)]
        super::tests::count_work(self.ahead[after].len() + 1, self.ahead.len());
        Some(self.ahead[after].clone())
    }

    /// Whether the line that has this many before it is there, and passes `test`.
    pub fn has(&mut self, after: usize, test: impl FnOnce(&[u8]) -> bool) -> bool {
        self.peek(after).is_some_and(|line| test(&line))
    }

    /// Takes this many lines, which have been peeked at.
    pub fn skip(&mut self, lines: usize) {
        self.taken =
            self.ahead.drain(..lines).fold(self.taken, |taken, line| taken.wrapping_add(line.len() + 1));
    }

    /// The whole lines that have been read and not taken, if they lie in one piece of memory. Skipping a part of the
    /// result takes it.
    #[inline]
    pub fn unread(&mut self) -> Option<&mut Span> {
        if let Some(front) = self.ahead.front() {
            Arc::ptr_eq(&front.passage, &self.rest.passage).then_some(())?;
            (self.rest.line, self.rest.range.start) = (front.line, front.range.start);
            self.ahead.clear();
        }
        Some(&mut self.rest)
    }

    /// Once there is no line: the refusal of one that is too long, if that is why.
    pub fn too_long(&self) -> Option<ParseError> {
        self.barrier.as_ref()?.as_ref().ok().cloned()
    }

    /// Fails if the input could not be read. The last piece may then have been cut short.
    pub fn check(&mut self) -> io::Result<()> {
        self.barrier.take_if(|barrier| barrier.is_err()).transpose().map(drop)
    }

    /// Once there is no line: the refusal of one that was too long, or `None` at the true end.
    pub fn pass_barrier(&mut self) -> io::Result<Option<ParseError>> {
        let refusal = self.barrier.take().transpose()?;
        self.rest.line += u64::from(refusal.is_some());
        Ok(refusal)
    }
}

/// The lines of one piece, joined, unless they grow too long.
pub(super) struct Joined {
    what: &'static str,
    first_line: u64,
    text: Result<Vec<u8>, ParseError>,
}

impl Joined {
    pub fn new(what: &'static str, first_line: u64) -> Self {
        Self { what, first_line, text: Ok(Vec::new()) }
    }

    pub fn push(&mut self, line: &[u8], options: &Options) {
        if let Ok(text) = &mut self.text {
            match super::meter::check_length(text.len() + line.len(), self.what, options) {
                Ok(()) => text.extend(line.iter().chain(b"\n")),
                Err(flaw) => self.text = Err(flaw.at(self.first_line)),
            }
        }
    }

    pub fn finish(self) -> Cut {
        let mut text = self.text?;
        text.truncate(text.trim_ascii_end().len());
        Ok(Span::new(self.first_line, text))
    }
}
