//! Cuts a file of answers into one text for each. An answer is a line or a JSON object; and if the reading is
//! lenient, also a grid, a list over several lines, or an empty line.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;

use super::objects::ObjectCutter;
use super::{cut_list, grids};
use crate::format::decide::answers::{look, starts_grid};
use crate::format::decide::{lists_opened, opens_object};
use crate::format::fields::{is_empty, is_fence};
use crate::format::options::Options;
use crate::format::parse::grid::Grid;
use crate::format::parse::marks::{Look, Row};
use crate::format::queue::{Cut, Joined, LineQueue, Span};

/// A list that is still open after this many lines is one answer, whether or not it is ever closed.
const LONGEST_DOUBTFUL_LIST: usize = 32;
/// How many empty lines or answer words are looked past, to see what follows them.
const FARTHEST: usize = 1 << 12;

/// Gives the size of the board that is being answered, if that is known.
pub(in crate::format) type BoardSize<'s> = &'s dyn Fn() -> Option<u32>;

pub(in crate::format) struct AnswerCutter<'a> {
    pub queue: LineQueue<'a>,
    ready: VecDeque<Cut>,
    objects: ObjectCutter,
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

/// The length of a line without any last comma, if it is a whole reply as a JSON string, and so no comment or row of a grid.
fn string_len(line: &[u8], options: &Options) -> Option<usize> {
    let text = line.trim_ascii_end();
    let text = text.strip_suffix(b",").unwrap_or(text);
    let is_reply = text.trim_ascii_start().starts_with(b"\"")
        && (options.scoring.extract
            || options.is_lenient && line.starts_with(b"\"") && memchr::memmem::find(text, b"\\n").is_some());
    (is_reply && serde_json::from_slice::<serde::de::IgnoredAny>(text).is_ok()).then_some(text.len())
}

impl<'a> AnswerCutter<'a> {
    pub fn new(queue: LineQueue<'a>) -> Self {
        let (ready, objects, is_array, is_grids, is_in_a_fence, has_gaps) = Default::default();
        Self { queue, ready, objects, is_array, is_grids, is_in_a_fence, has_gaps }
    }

    /// The fast path: gives `take` the next answer and its line, if that is sure to be the next line alone.
    #[inline]
    pub fn next_plain(&mut self, take: impl FnOnce(u64, &[u8])) -> Option<()> {
        let is_lenient = self.queue.options.is_lenient;
        let lines = self.queue.unread().filter(|_| self.ready.is_empty() && !self.objects.is_inside())?;
        match lines[..] {
            [b'0'..=b'9' | b'N', ..] if !is_lenient => {}
            // No row of a grid has such a number in its third place.
            [b'0'..=b'9', b' ', b'0'..=b'9', b' ', b'2'..=b'9', b' ', b'0'..=b'9', ..] => {
                self.is_grids = Some(false)
            }
            _ => return None,
        }
        let len = memchr::memchr(b'\n', lines)?;
        take(lines.line, &lines[..len]);
        lines.skip(len + 1, 1);
        Some(())
    }

    /// The text of the next answer, which is empty if that is missing.
    pub fn next(&mut self, size: BoardSize) -> io::Result<Option<Cut>> {
        while self.ready.is_empty() {
            let Some(line) = self.queue.peek(0) else {
                self.finish_object();
                self.ready.extend(self.queue.pass_barrier()?.map(Err));
                break;
            };
            self.cut(line, size, &Arc::clone(&self.queue.options));
            self.queue.check()?;
        }
        Ok(self.ready.pop_front())
    }

    fn finish_object(&mut self) {
        self.objects.finish(&mut |cut| self.ready.push_back(cut));
    }

    /// Takes one line or more.
    fn cut(&mut self, line: Span, size: BoardSize, options: &Options) {
        if self.objects.is_cut_off_before(&line) {
            return self.finish_object();
        }
        if let Some(len) = string_len(&line, options).filter(|_| !self.objects.is_inside()) {
            self.ready.push_back(Ok(line.part(0..len)));
            return self.queue.skip(1);
        }
        let is_object = self.objects.is_inside() || opens_object(&line);
        let is_item = |below: &[u8]| {
            opens_object(below) || options.scoring.extract && string_len(below, options).is_some()
        };
        self.is_array |= !self.objects.is_inside()
            && line.trim_ascii_start().starts_with(b"[")
            && (is_object || line.trim_ascii() == b"[" && self.queue.has(1, is_item));
        if is_object || self.is_array && is_empty(&line) {
            self.objects.push_line(&line, options, &mut |cut| self.ready.push_back(cut));
        } else if !options.is_lenient {
            self.has_gaps |= is_blank(&line);
            self.ready.extend((!is_empty(&line)).then_some(Ok(line)));
        } else if is_blank(&line) {
            self.ready.push_back(Ok(line.part(0..0)));
        } else if is_fence(&line) {
            return self.pass_fence(&line);
        } else if !is_empty(&line) || !line.contains(&b'#') || look(&line, false, options) != Look::Other {
            return self.cut_leniently(line, size, options);
        }
        self.queue.skip(1);
    }

    fn cut_leniently(&mut self, line: Span, size: BoardSize, options: &Options) {
        let title_lines = usize::from(line.trim_ascii_end().ends_with(b":"));
        let may_be_grid = title_lines > 0 || look(&line, false, options) != Look::Other;
        let mut is_grid = false;
        let text = if self.starts_spread_list() {
            let mut wants_more = true;
            cut_list(&mut self.queue, line.line, 0, |line| goes_on_with_list(line, &mut wants_more), options)
        } else if may_be_grid && starts_grid(&mut self.queue, title_lines, size(), options) {
            is_grid = true;
            self.queue.skip(title_lines);
            self.cut_grid(line.line, options)
        } else {
            self.queue.skip(1);
            Ok(line.clone())
        };
        if options.word(&line).is_none() {
            self.is_grids = Some(is_grid);
        }
        self.ready.push_back(text);
        self.skip_separators(options);
    }

    /// Whether the next line opens a list that later lines go on with and close.
    fn starts_spread_list(&mut self) -> bool {
        let (mut depth, mut wants_more) = (0, true);
        for after in 0..LONGEST_DOUBTFUL_LIST {
            let Some(line) = self.queue.peek(after).filter(|line| goes_on_with_list(line, &mut wants_more))
            else {
                return false;
            };
            depth += lists_opened(&line);
            if depth <= 0 {
                return after > 0;
            }
        }
        true
    }

    fn cut_grid(&mut self, first_line: u64, options: &Options) -> Cut {
        let belongs = |grid: &Grid, line: &Span, row: &Row, queue: &mut LineQueue| {
            let is_alike = |line: &[u8]| look(line, false, options) == row.look();
            // Plain grids need nothing between them, but a few rows too many belong to the last.
            let mut starts_another = || {
                grid.usual().is_some_and(|usual| usual.shape() != row.shape())
                    || grid.height == row.least_width()
                        && (1..row.least_width()).all(|after| queue.has(after, is_alike))
            };
            look(line, !grid.labels.is_empty(), options) != Look::Other
                && !(grid.is_full() && starts_another())
        };
        let mut text = Joined::new("a grid", first_line);
        grids::fill(&mut Grid::default(), &mut self.queue, options, belongs, |line| text.push(line, options));
        text.finish()
    }

    fn blanks(&mut self) -> usize {
        (0..FARTHEST).take_while(|&after| self.queue.has(after, is_blank)).count()
    }

    /// An empty block is a missing answer, and empty lines between blocks are none.
    fn pass_fence(&mut self, fence: &Span) {
        self.queue.skip(1);
        self.is_in_a_fence = !self.is_in_a_fence;
        let blanks = self.blanks();
        if self.queue.has(blanks, is_fence) {
            self.queue.skip(blanks);
            self.ready.extend(self.is_in_a_fence.then(|| Ok(fence.part(0..0))));
        }
    }

    /// Skips the empty lines that only separate grids. This program writes one after a word among grids too.
    fn skip_separators(&mut self, options: &Options) {
        let is_of_a_grid =
            |line: &[u8]| look(line, false, options) != Look::Other || line.trim_ascii_end().ends_with(b":");
        if self.is_grids.is_none() {
            let queue = &mut self.queue;
            let mut is_spaced_word = |&at: &usize| {
                queue.has(at, is_blank) && queue.has(at + 1, |line| options.word(line).is_some())
            };
            let at = (0..2 * FARTHEST).step_by(2).find(|at| !is_spaced_word(at));
            // If all that was looked at is words with an empty line after each, the file is spaced like grids.
            self.is_grids = Some(at.is_none_or(|at| {
                queue.has(at, is_blank) && queue.peek(at + 1).is_none_or(|line| is_of_a_grid(&line))
            }));
        }
        if self.is_grids == Some(true) {
            let blanks = self.blanks();
            let is_before_a_grid = self.queue.has(blanks, is_of_a_grid);
            self.queue.skip(if is_before_a_grid { blanks } else { blanks.min(1) });
        }
    }
}

/// Whether a line goes on with an open list: the last one `wants_more`, or this one is indented or closes the list.
fn goes_on_with_list(line: &[u8], wants_more: &mut bool) -> bool {
    let was_wanted = std::mem::replace(wants_more, matches!(line.trim_ascii_end(), [.., b',' | b'[']));
    was_wanted || line.first().is_some_and(|first| b" \t]".contains(first))
}
