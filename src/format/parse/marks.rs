//! One line of a picture: a row of marks, a rule of its frame, or the labels of its columns.

use std::ops::Range;

use bitvec::vec::BitVec;
use fearless_simd::{prelude::*, u8x32};

use crate::format::fields::{fields, is_fence, space_len};
use crate::format::flaw::{Flaw, Symptom, characters, quoted};
use crate::format::options::Options;
use crate::simd::{Backend, vectorized};

pub(in crate::format) const MAX_SIZE: u32 = 10_000;
pub(in crate::format) const TOO_LARGE: &str = "a grid is limited to size 10,000";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Glyph {
    Queen,
    Blocked,
    Empty,
    /// An empty square, or a part of a rule.
    Dash,
    /// Only a part of a rule.
    Rule,
    /// It separates squares, and with a space before the next one it makes an empty square.
    Wall,
    Space,
    Other,
}

#[inline]
fn mark_of(character: char, options: &Options) -> Glyph {
    match character {
        _ if !options.has_usual_marks() && options.queen_marks.contains(character) => Glyph::Queen,
        _ if !options.has_usual_marks() && options.blocked_marks.contains(character) => Glyph::Blocked,
        'Q' | 'q' | '*' | '1' | '♛' | '♕' | '👑' => Glyph::Queen,
        'x' | 'X' | '×' => Glyph::Blocked,
        '.' | '0' | '·' | '•' | '∙' | '⋅' | '・' | '□' | '▢' | '☐' | '◻' | '⬜' => {
            Glyph::Empty
        }
        '-' | '_' => Glyph::Dash,
        '|' | '│' | '┃' | '║' | '[' | ']' => Glyph::Wall,
        '+' | '=' | '\u{2500}'..='\u{257f}' => Glyph::Rule,
        ' ' | '\t' | ',' | ';' | ':' | '"' | '\'' | '(' | ')' | '\u{fe0e}' | '\u{fe0f}' => Glyph::Space,
        _ => Glyph::Other,
    }
}

/// Each character of a line with its offset, and what it is.
#[inline]
fn scan<'l>(line: &'l [u8], options: &'l Options) -> impl Iterator<Item = (usize, char, Glyph)> + Clone + 'l {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (offset, rest) = (at, &line[at..]);
        let (character, len) = match (*rest.first()?, space_len(rest)) {
            (_, Some(len)) => (' ', len),
            (byte @ ..0x80, _) => (byte.into(), 1),
            _ => {
                let chunk = rest[..rest.len().min(4)].utf8_chunks().next();
                let character = chunk.and_then(|chunk| chunk.valid().chars().next());
                character
                    .map_or((char::REPLACEMENT_CHARACTER, 1), |character| (character, character.len_utf8()))
            }
        };
        at += len;
        Some((offset, character, mark_of(character, options)))
    })
}

#[expect(
    clippy::large_enum_variant,
    reason = "nearly every line is a row, and a box would cost an allocation each"
)]
pub(in crate::format) enum GridLine {
    /// It ends a grid.
    Empty,
    Rule,
    /// Labels for `count` columns. If they fall, the picture is mirrored.
    Labels {
        count: u32,
        is_falling: bool,
    },
    Row(Row),
}

/// A number at one end of a row. Only the whole grid tells whether it is a label or squares.
#[derive(Clone)]
pub(in crate::format) struct EndNumber {
    pub value: u32,
    pub squares: u32,
    /// What is wrong with it as squares.
    pub flaw: Option<Flaw>,
}

#[derive(Clone, Default)]
pub(in crate::format) struct Row {
    pub width: u32,
    /// Places from 0, ends included.
    pub queens: Vec<u32>,
    pub blocked: BitVec<u8>,
    pub ends: [Option<EndNumber>; 2],
    pub has_walls: bool,
    pub has_stars: bool,
    /// Whether two different marks stand for its empty squares.
    pub has_two_empties: bool,
    /// How many of its squares are dashes, and how many digits.
    pub dashes: u32,
    pub digits: u32,
    /// The first character that is no mark.
    pub flaw: Option<Flaw>,
    /// Whether there are several kinds of those, as in words.
    pub is_prose: bool,
    /// How many of its squares are a dot, a dash or an underscore.
    dots: u32,
}

/// Whether a line is `<n> Queens Solutions`.
pub(in crate::format) fn is_export_title(line: &[u8]) -> bool {
    let mut words = fields(line);
    words.next().is_some_and(|size| size.integer().is_some())
        && ["Queens", "Solutions"]
            .iter()
            .all(|wanted| words.next().is_some_and(|word| word.text.eq_ignore_ascii_case(wanted.as_bytes())))
        && words.next().is_none()
}

/// What a line would be in a grid.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::format) enum Look {
    Other,
    Rule,
    Labels,
    /// It may have one mark that is not known, if most of its squares are.
    Row {
        width: u32,
        is_numbers: bool,
        is_labelled: bool,
    },
}

pub(in crate::format) fn look(line: &[u8], options: &Options) -> Look {
    GridLine::read(line, options).look()
}

impl GridLine {
    pub fn look(&self) -> Look {
        match self {
            Self::Empty => Look::Other,
            Self::Rule => Look::Rule,
            Self::Labels { .. } => Look::Labels,
            Self::Row(row) => row.look(),
        }
    }

    pub fn read(line: &[u8], options: &Options) -> Self {
        if let Some(row) = options.has_usual_marks().then(|| Row::read_clean(line)).flatten() {
            return Self::Row(row);
        }
        let mut solid = scan(line, options).filter(|&(.., mark)| mark != Glyph::Space);
        let is_comment =
            solid.clone().next().is_none_or(|(_, character, mark)| character == '#' && mark == Glyph::Other);
        if is_comment || is_fence(line) || is_export_title(line) {
            return Self::Empty;
        }
        if solid.clone().all(|(.., mark)| matches!(mark, Glyph::Rule | Glyph::Dash | Glyph::Wall))
            && solid.any(|(.., mark)| mark == Glyph::Rule)
        {
            return Self::Rule;
        }
        labels(line, options).unwrap_or_else(|| {
            Some(Row::read(line, options)).filter(|row| row.width > 0).map_or(Self::Empty, Self::Row)
        })
    }
}

/// The runs of characters between spaces and walls.
fn words<'l>(line: &'l [u8], options: &'l Options) -> impl Iterator<Item = &'l [u8]> {
    let mut marks =
        scan(line, options).map(|(offset, _, mark)| (offset, matches!(mark, Glyph::Space | Glyph::Wall)));
    std::iter::from_fn(move || {
        let (start, _) = marks.find(|&(_, separates)| !separates)?;
        Some(&line[start..marks.find(|&(_, separates)| separates).map_or(line.len(), |(end, _)| end)])
    })
}

fn label(word: &[u8]) -> Option<u32> {
    let is_number = word.iter().all(u8::is_ascii_digit) && matches!(word, [_] | [b'1'..=b'9', ..]);
    str::from_utf8(word).ok().filter(|_| is_number)?.parse().ok().filter(|&number| number <= MAX_SIZE)
}

/// Whether numbers run from 0 or 1 by ones, and if so whether they are falling.
pub(in crate::format) fn run(mut numbers: impl Iterator<Item = Option<u32>>) -> Option<(u32, bool)> {
    let (first, mut count) = (numbers.next()??, 1);
    let mut last = first;
    for number in numbers {
        last = number.filter(|number| number.abs_diff(first) == count && number.abs_diff(last) == 1)?;
        count += 1;
    }
    (first.min(last) <= 1).then_some((count, first > last))
}

fn labels(line: &[u8], options: &Options) -> Option<GridLine> {
    let letter = |byte: &u8| {
        (byte.is_ascii_alphabetic() && mark_of(char::from(*byte), options) != Glyph::Queen
            || matches!(byte, b'q' | b'Q'))
        .then(|| u32::from(byte.to_ascii_lowercase() - b'a') + 1)
    };
    let letters = run(words(line, options).flatten().map(letter));
    let is_a_mark = |count| {
        count == 1
            && words(line, options).flatten().any(|&byte| mark_of(byte.into(), options) != Glyph::Other)
    };
    // `0 1` is a row.
    let numbers = || {
        run(words(line, options).map(label))
            .filter(|&(count, _)| count > 2 || count == 2 && !line.contains(&b'0'))
    };
    letters
        .filter(|&(count, _)| !is_a_mark(count))
        .or_else(numbers)
        .map(|(count, is_falling)| GridLine::Labels { count, is_falling })
}

impl Row {
    /// The fast path, for a row as this program writes it, or a short one with a space after each mark.
    fn read_clean(line: &[u8]) -> Option<Self> {
        let (mut line, mut marks) = (line, [0; 64]);
        if (2..=2 * marks.len()).contains(&line.len())
            && line.iter().skip(1).step_by(2).all(|&gap| gap == b' ')
        {
            marks.iter_mut().zip(line.iter().step_by(2)).for_each(|(place, &mark)| *place = mark);
            line = &marks[..line.len().div_ceil(2)];
        }
        let (whole, rest) = line.as_chunks::<32>();
        let mut last = [b'.'; 32];
        last[..rest.len()].copy_from_slice(rest);
        if line.is_empty() || line.len() > MAX_SIZE as usize {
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

    pub fn read(line: &[u8], options: &Options) -> Self {
        // NumPy writes `0.` and `1.0`.
        let is_decimal = line.contains(&b'.')
            && fields(line).nth(1).is_some()
            && fields(line).all(|field| matches!(field.integer(), Some(0 | 1)));
        if is_decimal {
            let digits = fields(line).flat_map(|field| [b'0' + u8::from(field.integer() == Some(1)), b' ']);
            return Self::read_marks(&digits.collect::<Vec<u8>>(), options);
        }
        let mut row = Self::read_marks(line, options);
        // A spreadsheet saves its empty cells as nothing, which would leave one mark to pass for a whole board.
        if row.width == 1 && line.iter().filter(|byte| b",;\t".contains(byte)).nth(1).is_some() {
            row.flaw.get_or_insert(Flaw::new(0, "each empty cell of a grid needs a mark, such as `.`"));
        }
        row
    }

    fn read_marks(line: &[u8], options: &Options) -> Self {
        let (mut row, ends, mut stranger) = (Self::default(), numbers_at_the_ends(line, options), None);
        row.ends = ends.clone().map(|end| {
            label(&line[end.clone()]).map(|value| EndNumber { value, squares: end.len() as u32, flaw: None })
        });
        // The last wall, while only spaces have followed it.
        let mut wall: Option<(usize, char)> = None;
        let mut empty = None;
        for (offset, character, mark) in scan(line, options) {
            match mark {
                Glyph::Space if character == ' ' => continue,
                Glyph::Wall => {
                    let encloses = |(at, opening): (usize, char)| {
                        offset > at + opening.len_utf8() && opening != ']' && character != '['
                    };
                    row.width += u32::from(wall.replace((offset, character)).is_some_and(encloses));
                    row.has_walls |= !matches!(character, '[' | ']');
                    continue;
                }
                Glyph::Queen => row.queens.push(row.width),
                Glyph::Blocked => {
                    row.blocked.resize(row.width as usize, false);
                    row.blocked.push(true);
                }
                Glyph::Empty | Glyph::Dash if !ends.iter().any(|end| end.contains(&offset)) => {
                    row.has_two_empties |= *empty.get_or_insert(character) != character;
                }
                Glyph::Space | Glyph::Empty | Glyph::Dash => {}
                Glyph::Rule | Glyph::Other => {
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
            row.width += u32::from(mark != Glyph::Space);
            row.has_stars |= character == '*' && mark == Glyph::Queen;
            row.dashes += u32::from(mark == Glyph::Dash);
            row.dots += u32::from(".-_".contains(character));
            row.digits += u32::from(character.is_ascii_digit());
            if row.width > 2 * MAX_SIZE {
                break;
            }
        }
        row
    }

    pub fn look(&self) -> Look {
        let (width, has_one_queen) = (self.width, self.queens.len() == 1);
        let is_nearly_marks = width > 2 && (2 * self.dots > width || has_one_queen && self.digits == 0)
            || width == 1 && has_one_queen;
        if self.flaw.is_some() && (self.is_prose || !is_nearly_marks) {
            return Look::Other;
        }
        let is_labelled = self.ends.iter().flatten().any(|end| end.flaw.is_some());
        Look::Row { width, is_numbers: self.digits == width, is_labelled }
    }

    /// Whether it could also be a rule.
    pub fn is_dashes(&self) -> bool {
        self.dashes == self.width
    }

    /// The same for all rows of a grid, and for none of its rules.
    pub fn shape(&self) -> (usize, bool, bool) {
        (self.squares([true; 2]).len(), self.has_walls, self.ends[0].is_some())
    }

    /// Its number of squares, if the digits at its ends are labels. In a row of 0 and 1 they are taken to be squares.
    pub fn least_width(&self) -> usize {
        if self.digits < self.width { self.shape().0 } else { self.width as usize }
    }

    /// The places that are left without the labels at these ends.
    pub fn squares(&self, is_labelled: [bool; 2]) -> Range<u32> {
        let [left, right] = [0, 1]
            .map(|side| self.ends[side].as_ref().filter(|_| is_labelled[side]).map_or(0, |end| end.squares));
        left..self.width.saturating_sub(right)
    }
}

/// The digits that a line starts and ends with, if there is something else.
fn numbers_at_the_ends(line: &[u8], options: &Options) -> [Range<usize>; 2] {
    let (Some(first), Some(last)) =
        (line.iter().position(u8::is_ascii_digit), line.iter().rposition(u8::is_ascii_digit))
    else {
        return [0..0, 0..0];
    };
    let left = first..first + line[first..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let right =
        last + 1 - line[..=last].iter().rev().take_while(|byte| byte.is_ascii_digit()).count()..last + 1;
    let [starts, ends] = [&line[..first], &line[last + 1..]].map(|text| is_bare(text, options));
    let is_alone = left == right && starts && ends;
    [(left, starts), (right, ends)].map(|(digits, is_end)| if is_end && !is_alone { digits } else { 0..0 })
}

/// Whether some text has no square: only spaces and brackets, and a wall at most.
fn is_bare(text: &[u8], options: &Options) -> bool {
    let mut solid = scan(text, options)
        .filter(|&(_, character, mark)| mark != Glyph::Space && !matches!(character, '[' | ']'));
    solid.next().is_none_or(|(.., mark)| mark == Glyph::Wall) && solid.next().is_none()
}

fn no_mark(line: &[u8], offset: usize) -> Flaw {
    let found = quoted(&line[offset..]);
    let cause = format!("expected one of Q * . - _ x, found {found}");
    // The line is gone by the time that this is reported, so the offset counts characters.
    Flaw::new(characters(&line[..offset]), cause).with(Symptom::UnknownMark)
}
