//! Finds where each JSON object ends, so that a broken one costs no other. Arrays around them are passed over.

use crate::format::fields::{is_fence, space_len};
use crate::format::record::Flaw;
use crate::format::text::Limit;

#[derive(Default)]
pub(in crate::format) struct Objects {
    /// Of an object that goes on from an earlier line.
    text: Vec<u8>,
    first_line: u64,
    depth: usize,
    too_long: Option<Flaw>,
}

/// Is given each object's first line, and its text or why it has none.
pub(in crate::format) type Sink<'s> = &'s mut dyn FnMut(u64, Result<&[u8], Flaw>);

impl Objects {
    pub fn is_inside(&self) -> bool {
        self.depth > 0
    }

    pub fn push_line(&mut self, mut line: &[u8], number: u64, limit: &Limit, sink: Sink) {
        // No board has an object inside it, so a line that opens one starts the next board.
        let opens = line.trim_ascii_start().starts_with(b"{") && !self.text.trim_ascii_end().ends_with(b":");
        if opens || is_fence(line) {
            self.finish(sink);
        }
        while !is_fence(line) {
            if self.depth == 0 {
                while let Some(len) =
                    space_len(line).or(matches!(line.first(), Some(b',' | b'\t' | b'[' | b']')).then_some(1))
                {
                    line = &line[len..];
                }
                match line.first() {
                    None | Some(b'#') => return,
                    Some(b'{') => self.first_line = number,
                    Some(_) => return sink(number, Err(Flaw::new(0, "expected a JSON object"))),
                }
            }
            let end = self.object_end(line);
            let (part, rest) = line.split_at(end.unwrap_or(line.len()));
            if end.is_some() && self.text.is_empty() && self.too_long.is_none() {
                sink(number, Ok(part));
            } else {
                self.too_long = self
                    .too_long
                    .take()
                    .or_else(|| limit.check(self.text.len() + part.len(), "a JSON object").err());
                if self.too_long.is_none() {
                    self.text.extend_from_slice(part);
                    self.text.push(b'\n');
                }
                if end.is_none() {
                    return;
                }
                self.emit(sink);
            }
            line = rest;
        }
    }

    /// Follows the braces of a line. Returns the length up to the one that closes the object.
    fn object_end(&mut self, line: &[u8]) -> Option<usize> {
        let mut in_string = false;
        let closing = memchr::memchr3_iter(b'"', b'{', b'}', line).find(|&at| {
            let is_escaped = || line[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
            match line[at] {
                b'"' => in_string ^= !is_escaped(),
                b'{' if !in_string => self.depth += 1,
                b'}' if !in_string => self.depth -= 1,
                _ => {}
            }
            self.depth == 0
        });
        closing.map(|at| at + 1)
    }

    pub fn finish(&mut self, sink: Sink) {
        if self.is_inside() {
            self.emit(sink);
        }
    }

    fn emit(&mut self, sink: Sink) {
        let Self { text, first_line, too_long, .. } = std::mem::take(self);
        sink(first_line, too_long.map_or(Ok(text.trim_ascii_end()), Err));
    }
}
