//! Reads the text of one answer, strictly or in any form.

use std::sync::Arc;

use super::claim::Claim;
use super::{envelope, markup};
use crate::board::{Board, Origin, Square};
use crate::format::decide::answers::{Form, form};
use crate::format::entry::{self, Entries, EntryReader, Item};
use crate::format::fields::{Field, Word, fields, has_two_numbers};
use crate::format::meter::Meter;
use crate::format::options::Options;
use crate::format::parse::{Syntax, brackets, pairs};
use crate::format::pieces::Splitter;
use crate::format::queue::{LineQueue, Span};

/// How much an answer is forgiven.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Leniency {
    /// It must be spelled as the assignment asks, or in this program's JSON.
    Strict,
    /// It may be in any form that a board may have, from 0 or from 1.
    AnyForm,
    /// It may also leave out the givens.
    NewQueens,
}

impl Leniency {
    #[inline]
    pub fn of(options: &Options) -> Self {
        match options.is_lenient {
            false => Self::Strict,
            true if options.scoring.add_givens => Self::NewQueens,
            true => Self::AnyForm,
        }
    }
}

impl Claim {
    #[inline(always)]
    pub fn read(text: &[u8], board: &Board, leniency: Leniency, options: &Options) -> Self {
        if options.origin == Origin::One
            && let Some(placement) = pairs::read_clean(text, board.size() as usize)
        {
            Self::Placement(placement)
        } else if text == b"No Solution" {
            Self::Word(Word::NoSolution)
        } else if leniency == Leniency::Strict {
            strict(text, board.size(), options)
        } else {
            lenient(text, board, leniency == Leniency::NewQueens, options)
        }
    }
}

fn strict(text: &[u8], size: u32, options: &Options) -> Claim {
    if text.is_empty() {
        return Claim::Missing(None);
    } else if text.starts_with(b"{") {
        let entry = entry::entry_of_text(Syntax::Json, &Ok(Span::new(1, text.to_vec())), options);
        return match entry.map_or(Item::Heading, |entry| entry.item) {
            // The word may be about a board of another size.
            Item::Word(word) => {
                envelope::in_object(text, None, size, options).err().unwrap_or(Claim::Word(word))
            }
            item => Claim::of_item(item, size),
        };
    } else if let Some(word) = options.word(text) {
        return Claim::Word(word);
    }
    let mut board = Board::smallest();
    match pairs::read_in_order(text, size, &mut Meter::untimed(options), &mut board) {
        Ok(()) => Claim::of_queens(board.queens(), size),
        Err(flaw) => Claim::Garbled(flaw.cause()),
    }
}

fn lenient(reply: &[u8], board: &Board, add_givens: bool, options: &Options) -> Claim {
    let size = board.size();
    let claim = match envelope::open(reply, size, options) {
        Ok(text) => in_any_form(markup::bare(&text), board, add_givens, options),
        Err(claim) => claim,
    };
    match claim {
        Claim::Misshapen(mut queens, _) if add_givens && (1..size as usize).contains(&queens.len()) => {
            queens.extend(board.givens());
            queens.sort_unstable();
            queens.dedup();
            Claim::of_queens(queens, size)
        }
        claim => claim,
    }
}

fn in_any_form(text: &[u8], board: &Board, add_givens: bool, options: &Options) -> Claim {
    let (size, n) = (board.size(), board.size() as usize);
    if text.trim_ascii().is_empty() {
        return Claim::Missing(None);
    }
    let sentence = text.strip_suffix(b".").or(text.strip_suffix(b"!")).unwrap_or(text);
    if let Some(word) = options.word(sentence).or_else(|| options.word(text)) {
        return Claim::Word(word);
    }
    // A last dot may also be an empty column.
    let ends_a_list = matches!(sentence, [.., b'0'..=b'9' | b']' | b')']) && sentence.len() > n;
    let line = if ends_a_list && !sentence.contains(&b'.') { sentence } else { text };
    // In several lines, a comment would hide those below it.
    if text.contains(&b'\n') && text.contains(&b'#') {
        return as_a_board(text, size, options);
    }
    let is_word = |field: Field| field.text.len() > 1 && field.text.iter().all(u8::is_ascii_lowercase);
    let queens = match form(line, board, add_givens, options) {
        Form::Algebraic(size_fields) => {
            fields(line).skip(size_fields).filter_map(|field| field.chess_square()).collect()
        }
        Form::Matrix => {
            let queens =
                fields(line).flat_map(|field| field.text).zip(0..).filter(|&(&digit, _)| digit == b'1');
            queens
                .map(|(_, at): (_, usize)| Square::new((at % n) as u32 + 1, size - (at / n) as u32))
                .collect()
        }
        _ if brackets::is_several_lists(line) && line.iter().any(|digit| (b'2'..=b'9').contains(digit)) => {
            return Claim::Garbled("these are several lists; each answer needs a line of its own".into());
        }
        Form::Rows(origin, rows) => {
            let queens = (1..).zip(rows).map(|(column, row)| Square::new(column, origin.line(row)));
            queens.filter(|queen| queen.row > 0).collect()
        }
        Form::Pairs(origin, numbers) => {
            numbers.chunks(2).map(|pair| Square::new(origin.line(pair[0]), origin.line(pair[1]))).collect()
        }
        Form::Numbers(count) => {
            let reason =
                format!("{count} numbers are neither the {size} rows nor the {size} pairs of this board");
            return Claim::Misshapen(Vec::new(), reason);
        }
        // The first number of a sentence is no size, and must not be blamed as one.
        Form::Other if !text.contains(&b'\n') && has_two_numbers(text) && fields(text).any(is_word) => {
            return Claim::Garbled("there are words among the numbers".into());
        }
        Form::Other => return as_a_board(text, size, options),
    };
    Claim::of_queens(queens, size)
}

/// Reads the text as a file of boards, which must hold one record.
fn as_a_board(text: &[u8], size: u32, options: &Options) -> Claim {
    let options = Arc::new(Options { format: None, ..options.clone() });
    let (mut reader, mut entries) =
        (EntryReader::new(Splitter::new(LineQueue::new(text, Arc::clone(&options)))), Entries::new());
    let mut claim = None;
    // Reading from memory cannot fail.
    while let Ok(goes_on) = reader.read(&options, &mut entries) {
        for entry in entries.drain(..).filter(|entry| !matches!(entry.item, Item::Heading)) {
            match claim.replace(Claim::of_item(entry.item, size)) {
                Some(garbled @ Claim::Garbled(_)) => return garbled,
                Some(_) => return Claim::Garbled("there is more than one answer, or words after it".into()),
                None => {}
            }
        }
        if !goes_on {
            break;
        }
    }
    claim.unwrap_or_else(|| Claim::Garbled("no placement or answer word can be read".into()))
}
