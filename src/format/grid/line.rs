//! One line of a picture: a row of marks, a rule of its frame, or the labels of its columns.

use std::ops::Range;

use bitvec::vec::BitVec;
use fearless_simd::{prelude::*, u8x32};

use super::MAX_SIZE;
use crate::format::fields::{fields, is_fence, space_len};
use crate::format::options::Advice;
use crate::format::record::{Flaw, quoted};
use crate::simd::{Backend, vectorized};

/// The user's own marks, which come before the usual ones.
#[derive(Clone, Debug, Default)]
pub(in crate::format) struct Marks {
    pub queen: String,
    pub blocked: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Queen,
    Blocked,
    Empty,
    /// An empty square, or a part of a rule.
    Dash,
    /// Only a part of a rule.
    Rule,
    /// It parts squares, and with a space before the next one it makes an empty square.
    Wall,
    Space,
    Other,
}

impl Marks {
    pub fn is_usual(&self) -> bool {
        self.queen.is_empty() && self.blocked.is_empty()
    }

    #[inline]
    fn of(&self, character: char) -> Mark {
        match character {
            _ if !self.is_usual() && self.queen.contains(character) => Mark::Queen,
            _ if !self.is_usual() && self.blocked.contains(character) => Mark::Blocked,
            'Q' | 'q' | '*' | '1' | '♛' | '♕' | '👑' => Mark::Queen,
            'x' | 'X' | '×' => Mark::Blocked,
            '.' | '0' | '·' | '•' | '∙' | '⋅' | '・' | '□' | '▢' | '☐' | '◻' | '⬜' => {
                Mark::Empty
            }
            '-' | '_' => Mark::Dash,
            '|' | '│' | '┃' | '║' | '[' | ']' => Mark::Wall,
            '+' | '=' | '\u{2500}'..='\u{257f}' => Mark::Rule,
            ' ' | '\t' | ',' | ';' | ':' | '"' | '\'' | '(' | ')' | '\u{fe0e}' | '\u{fe0f}' => Mark::Space,
            _ => Mark::Other,
        }
    }

    /// Each character of a line with its offset, and what it is.
    #[inline]
    fn scan<'l>(&'l self, line: &'l [u8]) -> impl Iterator<Item = (usize, char, Mark)> + Clone + 'l {
        let mut at = 0;
        std::iter::from_fn(move || {
            let (offset, rest) = (at, &line[at..]);
            let (character, len) = match (*rest.first()?, space_len(rest)) {
                (_, Some(len)) => (' ', len),
                (byte @ ..0x80, _) => (byte.into(), 1),
                _ => {
                    let chunk = rest[..rest.len().min(4)].utf8_chunks().next();
                    let character = chunk.and_then(|chunk| chunk.valid().chars().next());
                    character.map_or((char::REPLACEMENT_CHARACTER, 1), |character| {
                        (character, character.len_utf8())
                    })
                }
            };
            at += len;
            Some((offset, character, self.of(character)))
        })
    }
}

pub(super) enum Line {
    /// It ends a grid.
    Empty,
    Rule,
    /// Of so many columns. Falling ones turn the picture over.
    Labels {
        count: u32,
        is_falling: bool,
    },
    Row(Row),
}

/// A number at one end of a row. Only the whole grid tells whether it is a label or squares.
#[derive(Clone)]
pub(super) struct End {
    pub value: u32,
    pub squares: u32,
    /// What is wrong with it as squares.
    pub flaw: Option<Flaw>,
}

#[derive(Clone, Default)]
pub(super) struct Row {
    pub width: u32,
    /// Places from 0, ends included.
    pub queens: Vec<u32>,
    pub blocked: BitVec<u8>,
    pub ends: [Option<End>; 2],
    pub has_walls: bool,
    pub has_stars: bool,
    /// How many of its squares are dashes, and how many digits.
    pub dashes: u32,
    pub digits: u32,
    /// The first character that is no mark.
    pub flaw: Option<Flaw>,
    /// Whether there are several kinds of those, as in words.
    pub is_prose: bool,
}

/// Whether a line is `<n> Queens Solutions`.
pub(in crate::format) fn is_title(line: &[u8]) -> bool {
    let mut words = fields(line);
    words.next().is_some_and(|size| size.integer().is_some())
        && ["Queens", "Solutions"]
            .iter()
            .all(|wanted| words.next().is_some_and(|word| word.text.eq_ignore_ascii_case(wanted.as_bytes())))
        && words.next().is_none()
}

impl Line {
    pub fn read(line: &[u8], marks: &Marks) -> Self {
        if let Some(row) = marks.is_usual().then(|| Row::read_clean(line)).flatten() {
            return Self::Row(row);
        }
        let mut solid = marks.scan(line).filter(|&(.., mark)| mark != Mark::Space);
        let is_comment =
            solid.clone().next().is_none_or(|(_, character, mark)| character == '#' && mark == Mark::Other);
        if is_comment || is_fence(line) || is_title(line) {
            return Self::Empty;
        }
        if solid.clone().all(|(.., mark)| matches!(mark, Mark::Rule | Mark::Dash | Mark::Wall))
            && solid.any(|(.., mark)| mark == Mark::Rule)
        {
            return Self::Rule;
        }
        labels(line, marks).unwrap_or_else(|| {
            Some(Row::read(line, marks)).filter(|row| row.width > 0).map_or(Self::Empty, Self::Row)
        })
    }
}

/// The runs of characters between spaces and walls.
fn words<'l>(line: &'l [u8], marks: &'l Marks) -> impl Iterator<Item = &'l [u8]> {
    let mut scan =
        marks.scan(line).map(|(offset, _, mark)| (offset, matches!(mark, Mark::Space | Mark::Wall)));
    std::iter::from_fn(move || {
        let (start, _) = scan.find(|&(_, parts)| !parts)?;
        Some(&line[start..scan.find(|&(_, parts)| parts).map_or(line.len(), |(end, _)| end)])
    })
}

fn label(word: &[u8]) -> Option<u32> {
    let is_number = word.iter().all(u8::is_ascii_digit) && matches!(word, [_] | [b'1'..=b'9', ..]);
    str::from_utf8(word).ok().filter(|_| is_number)?.parse().ok().filter(|&number| number <= MAX_SIZE)
}

/// Whether numbers run from 0 or 1 by ones, and if so whether they are falling.
pub(super) fn run(mut numbers: impl Iterator<Item = Option<u32>>) -> Option<(u32, bool)> {
    let (first, mut count) = (numbers.next()??, 1);
    let mut last = first;
    for number in numbers {
        last = number.filter(|number| number.abs_diff(first) == count && number.abs_diff(last) == 1)?;
        count += 1;
    }
    (first.min(last) <= 1).then_some((count, first > last))
}

fn labels(line: &[u8], marks: &Marks) -> Option<Line> {
    let letter = |byte: &u8| {
        (byte.is_ascii_alphabetic() && marks.of(char::from(*byte)) != Mark::Queen
            || matches!(byte, b'q' | b'Q'))
        .then(|| u32::from(byte.to_ascii_lowercase() - b'a') + 1)
    };
    let letters = run(words(line, marks).flatten().map(letter));
    let is_a_mark =
        |count| count == 1 && words(line, marks).flatten().any(|&byte| marks.of(byte.into()) != Mark::Other);
    // `0 1` is a row.
    let numbers = || {
        run(words(line, marks).map(label))
            .filter(|&(count, _)| count > 2 || count == 2 && !line.contains(&b'0'))
    };
    letters
        .filter(|&(count, _)| !is_a_mark(count))
        .or_else(numbers)
        .map(|(count, is_falling)| Line::Labels { count, is_falling })
}

impl Row {
    /// The fast path, for a long row as this program writes it.
    fn read_clean(line: &[u8]) -> Option<Self> {
        let (whole, rest) = line.as_chunks::<32>();
        let mut last = [b'.'; 32];
        last[..rest.len()].copy_from_slice(rest);
        if whole.is_empty() || line.len() > MAX_SIZE as usize {
            return None;
        }
        let (mut queens, mut blocked) = (Vec::new(), Vec::with_capacity(line.len() / 8 + 4));
        vectorized!(Backend::PORTABLE, simd => whole.iter().chain([&last]).zip((0..).step_by(32)).try_for_each(|(chunk, first): (_, u32)| {
            let bytes = u8x32::from_slice(simd, chunk);
            let [dots, crosses, crowns] = [b'.', b'x', b'Q'].map(|mark| bytes.simd_eq(mark).to_bitmask() as u32);
            blocked.extend_from_slice(&crosses.to_le_bytes());
            queens.extend(crate::board::set_bits(crowns.into()).map(|bit| first + bit as u32));
            (dots | crosses | crowns == u32::MAX).then_some(())
        }))?;
        let blocked =
            if blocked.iter().any(|&byte| byte != 0) { BitVec::from_vec(blocked) } else { BitVec::new() };
        Some(Self { width: line.len() as u32, queens, blocked, ..Self::default() })
    }

    pub fn read(line: &[u8], marks: &Marks) -> Self {
        // NumPy writes `0.` and `1.0`.
        let is_decimal = line.contains(&b'.')
            && fields(line).nth(1).is_some()
            && fields(line).all(|field| matches!(field.integer(), Some(0 | 1)));
        if is_decimal {
            let digits = fields(line).flat_map(|field| [b'0' + u8::from(field.integer() == Some(1)), b' ']);
            return Self::read_marks(&digits.collect::<Vec<u8>>(), marks);
        }
        let mut row = Self::read_marks(line, marks);
        // A spreadsheet saves its empty cells as nothing, which would leave one mark to pass for a whole board.
        if row.width == 1 && line.iter().filter(|byte| b",;\t".contains(byte)).nth(1).is_some() {
            row.flaw.get_or_insert(Flaw::new(0, "each empty cell of a grid needs a mark, such as `.`"));
        }
        row
    }

    pub fn read_marks(line: &[u8], marks: &Marks) -> Self {
        let (mut row, ends, mut stranger) = (Self::default(), numbers_at_the_ends(line, marks), None);
        row.ends = ends.clone().map(|end| {
            label(&line[end.clone()]).map(|value| End { value, squares: end.len() as u32, flaw: None })
        });
        // The last wall, while only spaces have followed it.
        let mut wall: Option<(usize, char)> = None;
        for (offset, character, mark) in marks.scan(line) {
            match mark {
                Mark::Space if character == ' ' => continue,
                Mark::Wall => {
                    let encloses = |(at, opening): (usize, char)| {
                        offset > at + opening.len_utf8() && opening != ']' && character != '['
                    };
                    row.width += u32::from(wall.replace((offset, character)).is_some_and(encloses));
                    row.has_walls |= !matches!(character, '[' | ']');
                    continue;
                }
                Mark::Queen => row.queens.push(row.width),
                Mark::Blocked => {
                    row.blocked.resize(row.width as usize, false);
                    row.blocked.push(true);
                }
                Mark::Space | Mark::Empty | Mark::Dash => {}
                Mark::Rule | Mark::Other => {
                    let end = ends
                        .iter()
                        .zip(&mut row.ends)
                        .find_map(|(range, end)| end.as_mut().filter(|_| range.contains(&offset)));
                    row.is_prose |= end.is_none()
                        && (character.is_ascii_digit() || *stranger.get_or_insert(character) != character);
                    end.map_or(&mut row.flaw, |end| &mut end.flaw)
                        .get_or_insert_with(|| no_mark(line, offset));
                }
            }
            wall = None;
            row.width += u32::from(mark != Mark::Space);
            row.has_stars |= character == '*' && mark == Mark::Queen;
            row.dashes += u32::from(mark == Mark::Dash);
            row.digits += u32::from(character.is_ascii_digit());
            if row.width > 2 * MAX_SIZE {
                break;
            }
        }
        row
    }

    /// The places that are left without the labels at these ends.
    pub fn squares(&self, is_labelled: [bool; 2]) -> Range<u32> {
        let [left, right] = [0, 1]
            .map(|side| self.ends[side].as_ref().filter(|_| is_labelled[side]).map_or(0, |end| end.squares));
        left..self.width.saturating_sub(right)
    }
}

/// The digits that a line starts and ends with, if there is something else.
fn numbers_at_the_ends(line: &[u8], marks: &Marks) -> [Range<usize>; 2] {
    let (Some(first), Some(last)) =
        (line.iter().position(u8::is_ascii_digit), line.iter().rposition(u8::is_ascii_digit))
    else {
        return [0..0, 0..0];
    };
    let left = first..first + line[first..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let right =
        last + 1 - line[..=last].iter().rev().take_while(|byte| byte.is_ascii_digit()).count()..last + 1;
    let [starts, ends] = [&line[..first], &line[last + 1..]].map(|text| is_bare(text, marks));
    let is_alone = left == right && starts && ends;
    [(left, starts), (right, ends)].map(|(digits, is_end)| if is_end && !is_alone { digits } else { 0..0 })
}

/// Whether some text has no square: only spaces and brackets, and a wall at most.
fn is_bare(text: &[u8], marks: &Marks) -> bool {
    let mut solid = marks
        .scan(text)
        .filter(|&(_, character, mark)| mark != Mark::Space && !matches!(character, '[' | ']'));
    solid.next().is_none_or(|(.., mark)| mark == Mark::Wall) && solid.next().is_none()
}

fn no_mark(line: &[u8], offset: usize) -> Flaw {
    let found = quoted(&line[offset..]);
    let cause = format!("expected one of Q * . - _ x, found {found}");
    // The line is gone by the time that this is told, so the offset counts characters.
    Flaw::new(line[..offset].iter().filter(|&byte| byte & 0xc0 != 0x80).count(), cause)
        .with_advice(Advice::OtherMarks)
}
