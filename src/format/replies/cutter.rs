//! Cuts a file of answers into one text for each. An answer is a line or a JSON object; and if the reading is
//! lenient, also a grid, a list over several lines, or an empty line.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;

use super::Claim;
use crate::format::dialect::Dialect;
use crate::format::fields::{fields, is_empty, is_fence};
use crate::format::grid::{self, Look};
use crate::format::json::Objects;
use crate::format::record::Flaw;
use crate::format::text::{Passage, Text};

/// How many lines are read ahead, to see where an answer ends.
const FARTHEST: usize = 1 << 16;

pub(super) struct Cut {
    pub line: u64,
    /// Empty for an answer that is missing.
    pub text: Vec<u8>,
}

pub(super) struct Cutter<'a> {
    source: Text<'a>,
    dialect: Arc<Dialect>,
    /// Whole lines, the start of the next, and its number.
    passage: Vec<u8>,
    at: usize,
    line: u64,
    /// Lines that were read to look ahead, and answers that are cut already.
    ahead: VecDeque<Cut>,
    ready: VecDeque<Cut>,
    objects: Objects,
    /// The answers are objects in an array, where an empty line means nothing.
    is_array: bool,
    /// Whether the last placement was a grid, so that an empty line follows each answer.
    is_grids: Option<bool>,
    is_in_a_fence: bool,
    /// An empty line was skipped.
    pub has_gaps: bool,
}

fn is_blank(line: &[u8]) -> bool {
    is_empty(line) && !is_fence(line) && !line.iter().any(|byte| b"#[]".contains(byte))
}

/// Whether a line could be a part of a grid, and is no list of numbers.
pub(super) fn is_of_a_grid(line: &[u8], dialect: &Dialect) -> bool {
    match grid::look(line, dialect) {
        Look::Other => false,
        Look::Labels => !line.first().is_some_and(|first| first.is_ascii_digit() || b"[(".contains(first)),
        Look::Row { is_numbers: true, is_labelled, width } => !is_labelled && width > 2,
        Look::Row { .. } | Look::Rule => true,
    }
}

impl<'a> Cutter<'a> {
    pub fn new(source: Text<'a>, dialect: Arc<Dialect>) -> Self {
        let (ahead, ready, objects) = Default::default();
        Self {
            source,
            dialect,
            passage: Vec::new(),
            at: 0,
            line: 1,
            ahead,
            ready,
            objects,
            is_array: false,
            is_grids: None,
            is_in_a_fence: false,
            has_gaps: false,
        }
    }

    /// The fast path: the next answer, if it is sure to be the next line alone.
    #[inline]
    pub fn next_plain(&mut self) -> Option<(u64, &[u8])> {
        let rest = &self.passage[self.at..];
        let is_plain = match rest {
            _ if !self.ahead.is_empty() || !self.ready.is_empty() || self.objects.is_inside() => false,
            [b'0'..=b'9' | b'N', ..] if !self.dialect.is_lenient => true,
            // No row of a grid has such a number in its second or third place.
            [b'0'..=b'9', b' ', b'0'..=b'9', b' ', b'2'..=b'9', b' ', b'0'..=b'9', ..] => {
                self.is_grids = Some(false);
                true
            }
            _ => false,
        };
        let len = memchr::memchr(b'\n', rest).filter(|_| is_plain)?;
        (self.at, self.line) = (self.at + len + 1, self.line + 1);
        Some((self.line - 1, &rest[..len]))
    }

    pub fn put_back(&mut self, cuts: Vec<Cut>) {
        cuts.into_iter().rev().for_each(|cut| self.ready.push_front(cut));
    }

    pub fn next(&mut self) -> io::Result<Option<Cut>> {
        while self.ready.is_empty() && self.peek(0)?.is_some() {
            self.cut()?;
        }
        if self.ready.is_empty() {
            self.objects.finish(&mut |line, text| self.ready.push_back(Cut::of_object(line, text)));
        }
        Ok(self.ready.pop_front())
    }

    /// The line that comes so many after the next.
    fn peek(&mut self, after: usize) -> io::Result<Option<&[u8]>> {
        while self.ahead.len() <= after && after < FARTHEST {
            let text = match memchr::memchr(b'\n', &self.passage[self.at..]) {
                Some(len) => {
                    self.at += len + 1;
                    self.passage[self.at - len - 1..self.at - 1].to_vec()
                }
                None => match self.source.next_passage()? {
                    None => break,
                    Some(Passage::TooLong(flaw)) => Cut::of_object(0, Err(flaw)).text,
                    Some(Passage::Lines(passage)) => {
                        (self.passage, self.at) = (passage, 0);
                        continue;
                    }
                },
            };
            self.ahead.push_back(Cut { line: self.line, text });
            self.line += 1;
        }
        Ok(self.ahead.get(after).map(|cut| &cut.text[..]))
    }

    /// Takes so many lines as one text.
    fn join(&mut self, lines: usize) -> Cut {
        let line = self.ahead[0].line;
        Cut { line, text: self.ahead.drain(..lines).map(|cut| cut.text).collect::<Vec<_>>().join(&b'\n') }
    }

    /// Takes one line or more. There is one.
    fn cut(&mut self) -> io::Result<()> {
        let opens_object =
            |line: &[u8]| fields(line).next().is_some_and(|first| first.text.starts_with(b"{"));
        let line = &self.ahead[0].text;
        let (is_object, is_bracket) = (opens_object(line), line.trim_ascii() == b"[");
        self.is_array |= is_object && line.trim_ascii_start().starts_with(b"[");
        self.is_array |= is_bracket && !self.objects.is_inside() && self.peek(1)?.is_some_and(opens_object);
        let line = &self.ahead[0].text;
        if is_object || self.objects.is_inside() || self.is_array && is_empty(line) {
            let Cut { line, text } = self.join(1);
            self.objects.push_line(&text, line, &self.source.limit, &mut |line, text| {
                self.ready.push_back(Cut::of_object(line, text))
            });
        } else if self.dialect.is_lenient {
            self.cut_leniently()?;
        } else {
            let cut = self.join(1);
            self.has_gaps |= is_blank(&cut.text);
            self.ready.extend((!is_empty(&cut.text)).then_some(cut));
        }
        Ok(())
    }

    fn cut_leniently(&mut self) -> io::Result<()> {
        let (line, dialect) = (&self.ahead[0].text, Arc::clone(&self.dialect));
        let starts_grid = is_of_a_grid(line, &dialect);
        if is_blank(line) {
            let missing = Cut { text: Vec::new(), ..self.join(1) };
            self.ready.push_back(missing);
            return Ok(());
        }
        if is_fence(line) {
            return self.pass_fence();
        }
        if !starts_grid && line.trim_ascii_start().starts_with(b"#") {
            self.join(1);
            return Ok(());
        }
        let is_word = dialect.word(line).is_some();
        let lines = match self.lines_of_list()? {
            1 if starts_grid && !is_word => {
                let lines = self.lines_of_grid()?;
                self.is_grids = Some(lines.is_some());
                lines.unwrap_or(1)
            }
            lines => {
                self.is_grids = if is_word { self.is_grids } else { Some(false) };
                lines
            }
        };
        let cut = self.join(lines);
        self.ready.push_back(cut);
        self.skip_separators()
    }

    /// An empty block is a missing answer, and empty lines between blocks are none.
    fn pass_fence(&mut self) -> io::Result<()> {
        let fence = self.join(1);
        self.is_in_a_fence = !self.is_in_a_fence;
        let mut blanks = 0;
        while self.peek(blanks)?.is_some_and(is_blank) {
            blanks += 1;
        }
        if self.peek(blanks)?.is_some_and(is_fence) {
            self.ahead.drain(..blanks);
            self.ready.extend(self.is_in_a_fence.then_some(Cut { text: Vec::new(), ..fence }));
        }
        Ok(())
    }

    /// How many lines the next answer takes, if it opens a list that later lines go on with and close.
    fn lines_of_list(&mut self) -> io::Result<usize> {
        let (mut depth, mut lines, mut goes_on) = (0, 0, true);
        while let Some(line) = self.peek(lines)?
            && (goes_on || line.first().is_some_and(|first| b" \t]".contains(first)))
        {
            depth +=
                line.iter().map(|&byte| isize::from(byte == b'[') - isize::from(byte == b']')).sum::<isize>();
            (lines, goes_on) = (lines + 1, matches!(line.trim_ascii_end(), [.., b',' | b'[']));
            if depth <= 0 {
                return Ok(lines);
            }
        }
        Ok(1)
    }

    /// How many lines the next answer takes, if it is a grid.
    fn lines_of_grid(&mut self) -> io::Result<Option<usize>> {
        let (dialect, mut looks) = (Arc::clone(&self.dialect), Vec::new());
        while let Some(look) = self.peek(looks.len())?.map(|line| grid::look(line, &dialect)) {
            let follows_labels = looks.contains(&Look::Labels);
            let is_whole = matches!(looks[..], [Look::Row { width, is_labelled: false, .. }, ..] if width as usize == looks.len());
            if look == Look::Other
                || is_whole && matches!(look, Look::Row { is_labelled: true, .. })
                || !follows_labels && !is_of_a_grid(&self.ahead[looks.len()].text, &dialect)
            {
                break;
            }
            looks.push(look);
            // Plain grids need nothing between them.
            if matches!(look, Look::Row { width, is_labelled: false, .. } if 2 * width as usize == looks.len())
                && looks.iter().all(|other| *other == look)
            {
                looks.truncate(looks.len() / 2);
                break;
            }
        }
        let lines: Vec<&[u8]> = self.ahead.iter().take(looks.len()).map(|cut| &cut.text[..]).collect();
        let text = lines.join(&b'\n');
        // A grid of the wrong shape is still one answer. But lines of `...` or of one digit may each stand for one.
        let is_plain = looks.iter().all(|look| matches!(look, Look::Row { is_labelled: false, .. }));
        let is_varied = lines.iter().any(|line| *line != lines[0]);
        let is_grid = if is_plain { is_varied || text == b"Q" } else { Claim::is_a_board(&text, &dialect) };
        Ok(is_grid.then_some(looks.len()))
    }

    /// Passes over the empty lines that only part grids. This program writes one after a word among grids too.
    fn skip_separators(&mut self) -> io::Result<()> {
        let dialect = Arc::clone(&self.dialect);
        if self.is_grids.is_none() {
            let mut at = 0;
            while self.peek(at)?.is_some_and(is_blank)
                && self.peek(at + 1)?.is_some_and(|line| !is_empty(line) && dialect.word(line).is_some())
            {
                at += 2;
            }
            self.is_grids = Some(
                self.peek(at)?.is_some_and(is_blank)
                    && self.peek(at + 1)?.is_none_or(|line| is_of_a_grid(line, &dialect)),
            );
        }
        if self.is_grids == Some(true) {
            let mut between = 0;
            while self.peek(between)?.is_some_and(is_blank) {
                between += 1;
            }
            let is_before_a_grid = self.peek(between)?.is_some_and(|line| is_of_a_grid(line, &dialect));
            self.ahead.drain(..if is_before_a_grid { between } else { between.min(1) });
        }
        Ok(())
    }
}

impl Cut {
    /// What could not be kept is replaced by words that no format reads.
    fn of_object(line: u64, text: Result<&[u8], Flaw>) -> Self {
        Self { line, text: text.map_or_else(|flaw| flaw.cause().into_bytes(), <[u8]>::to_vec) }
    }
}
