//! Finds where each JSON object ends, so that a broken one costs no other. Arrays around the objects are skipped.

use crate::format::fields::{is_fence, space_len};
use crate::format::flaw::ParseError;
use crate::format::options::Options;
use crate::format::queue::{Cut, Joined, Span};

#[derive(Default)]
pub(in crate::format) struct ObjectCutter {
    depth: usize,
    open: Option<OpenObject>,
}

/// An object that goes on from an earlier line.
struct OpenObject {
    text: Joined,
    indent: usize,
    wants_value: bool,
    ends_in_string: bool,
}

impl ObjectCutter {
    pub fn is_inside(&self) -> bool {
        self.open.is_some()
    }

    /// Whether the open object was cut off in a string, and this line has nothing that could go on with it.
    pub fn is_cut_off_before(&self, line: &[u8]) -> bool {
        self.open.as_ref().is_some_and(|open| open.ends_in_string)
            && !line.iter().any(|byte| b"\"}".contains(byte))
    }

    pub fn push_line(&mut self, line: &Span, options: &Options, receive: &mut dyn FnMut(Cut)) {
        let (mut rest, indent) = (&line[..], line.len() - line.trim_ascii_start().len());
        // An object inside another is indented further, or follows its key.
        let starts_another = |open: &OpenObject| {
            rest[indent..].starts_with(b"{") && indent <= open.indent && !open.wants_value
        };
        if is_fence(rest) {
            return self.finish(receive);
        } else if self.open.as_ref().is_some_and(starts_another) {
            self.finish(receive);
        }
        loop {
            if self.open.is_none() {
                while let Some(len) =
                    space_len(rest).or(matches!(rest, [b',' | b'\t' | b'[' | b']', ..]).then_some(1))
                {
                    rest = &rest[len..];
                }
                match rest.first() {
                    None | Some(b'#') => return,
                    Some(b'{') => {}
                    Some(_) => return receive(Err(ParseError::at(line.line, "expected a JSON object"))),
                }
            }
            let (start, (end, in_string)) = (line.len() - rest.len(), object_end(rest, &mut self.depth));
            let part = line.part(start..start + end.unwrap_or(rest.len()));
            rest = &rest[part.len()..];
            if end.is_some() && self.open.is_none() {
                receive(Ok(part));
                continue;
            }
            let text = Joined::new("a JSON object", line.line);
            let open = self.open.get_or_insert(OpenObject {
                text,
                indent: start,
                wants_value: false,
                ends_in_string: false,
            });
            open.text.push(&part, options);
            open.wants_value = part.trim_ascii_end().last().map_or(open.wants_value, |&last| last == b':');
            open.ends_in_string = in_string;
            if end.is_none() {
                return;
            }
            self.finish(receive);
        }
    }

    pub fn finish(&mut self, receive: &mut dyn FnMut(Cut)) {
        std::mem::take(self).open.into_iter().for_each(|open| receive(open.text.finish()));
    }
}

/// Follows the braces of a line. Returns the length up to the one that brings `depth` to 0, and whether the line
/// ends in a string.
fn object_end(line: &[u8], depth: &mut usize) -> (Option<usize>, bool) {
    let mut in_string = false;
    let closing = memchr::memchr3_iter(b'"', b'{', b'}', line).find(|&at| {
        let is_escaped = || line[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
        match line[at] {
            b'"' => in_string ^= !is_escaped(),
            b'{' if !in_string => *depth += 1,
            b'}' if !in_string => *depth -= 1,
            _ => {}
        }
        *depth == 0
    });
    (closing.map(|at| at + 1), in_string)
}

/// Whether these whole lines can be read one by one.
pub(super) fn has_an_object_a_line(text: &[u8]) -> bool {
    let is_between_objects = |end: usize| {
        let closed = text[..end].strip_suffix(b",").unwrap_or(&text[..end]);
        closed.ends_with(b"}") && text.get(end + 1).is_none_or(|&next| next == b'{')
    };
    // The next line, not yet read, could go on with the last one's object.
    let is_closed = || {
        let last = &text[memchr::memrchr(b'\n', &text[..text.len() - 1]).map_or(0, |end| end + 1)..];
        object_end(last, &mut 0).0.is_some_and(|end| !last[end..].contains(&b'{'))
    };
    text.starts_with(b"{") && memchr::memchr_iter(b'\n', text).all(is_between_objects) && is_closed()
}
