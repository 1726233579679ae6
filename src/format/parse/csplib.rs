//! The `csplib` format: the parameter files of CSPLib's problems 079 and 080, one board to a file.
//!
//! Their pairs are [row, column]. `init` and `diags` count from 0, and `blocks` from 1.

use crate::board::{Board, BoardError, Diagonal, Square};
use crate::format::fields::space_len;
use crate::format::flaw::{Flaw, quoted};
use crate::format::meter::Meter;

const NAMES: [&[u8]; 5] = [b"n", b"numdiags", b"init", b"blocks", b"diags"];

#[derive(Clone, Copy)]
struct Token<'a> {
    offset: usize,
    /// Empty at the end of the file.
    text: &'a [u8],
}

struct Tokens<'a> {
    text: &'a [u8],
    at: usize,
}

impl<'a> Tokens<'a> {
    fn peek(&mut self) -> Token<'a> {
        loop {
            let rest = &self.text[self.at..];
            let word = rest.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
            if matches!(rest, [b'$' | b'#' | b'%', ..]) || &rest[..word] == b"language" {
                self.at += memchr::memchr(b'\n', rest).unwrap_or(rest.len());
            } else if let Some(len) =
                space_len(rest).or(rest.first().filter(|byte| byte.is_ascii_whitespace()).map(|_| 1))
            {
                self.at += len;
            } else {
                return Token { offset: self.at, text: &rest[..word.max(1).min(rest.len())] };
            }
        }
    }

    fn next(&mut self) -> Token<'a> {
        let token = self.peek();
        self.at += token.text.len();
        token
    }

    fn skip(&mut self, wanted: &str) -> bool {
        let found = self.peek().text == wanted.as_bytes();
        self.at += if found { wanted.len() } else { 0 };
        found
    }

    fn expect(&mut self, wanted: &str) -> Result<(), Flaw> {
        if self.skip(wanted) { Ok(()) } else { Err(unexpected(self.peek(), &format!("`{wanted}`"))) }
    }

    fn number(&mut self) -> Result<u32, Flaw> {
        let token = self.next();
        if token.text.is_empty() || !token.text.iter().all(u8::is_ascii_digit) {
            return Err(unexpected(token, "a whole number"));
        }
        Ok(token
            .text
            .iter()
            .fold(0u32, |value, digit| value.saturating_mul(10).saturating_add((digit - b'0').into())))
    }

    /// A list of pairs, which may end in a comma.
    fn pairs(&mut self, meter: &mut Meter) -> Result<Vec<ListedPair>, Flaw> {
        let mut pairs = Vec::new();
        self.expect("[")?;
        while !self.end_of_list()? {
            meter.step()?;
            let offset = self.peek().offset as u32;
            self.expect("[")?;
            let first = self.number()?;
            self.expect(",")?;
            pairs.push(ListedPair { offset, first, second: self.number()? });
            if !self.end_of_list()? {
                return Err(unexpected(self.peek(), "`]`"));
            }
            if !matches!(self.peek().text, b"]" | b";") {
                self.expect(",")?;
            }
        }
        Ok(pairs)
    }

    /// Takes the end of a list, if it is next. An index domain before it, as in `[0, 0; int(1..2)]`, only
    /// names the places, and leaves their order alone.
    fn end_of_list(&mut self) -> Result<bool, Flaw> {
        if !self.skip(";") {
            return Ok(self.skip("]"));
        }
        self.expect("int")?;
        if self.skip("(") {
            self.skip_until(&[")"])?;
            self.next();
        }
        self.expect("]").map(|()| true)
    }

    /// Skips a domain, which ends before one of these.
    fn skip_until(&mut self, ends: &[&str]) -> Result<(), Flaw> {
        loop {
            let token = self.peek();
            if ends.iter().any(|end| end.as_bytes() == token.text) {
                return Ok(());
            }
            if matches!(token.text, b"" | b"letting" | b"=" | b"be") {
                return Err(unexpected(token, &format!("`{}`", ends[0])));
            }
            self.next();
        }
    }
}

struct ListedPair {
    offset: u32,
    first: u32,
    second: u32,
}

fn unexpected(token: Token, wanted: &str) -> Flaw {
    let found = if token.text.is_empty() { "the end of the file".into() } else { quoted(token.text) };
    Flaw::new(token.offset, format_args!("expected {wanted}, found {found}"))
}

pub(in crate::format) fn starts_with_keyword(line: &[u8]) -> bool {
    let line = line.trim_ascii_start();
    line.starts_with(b"letting") || line.starts_with(b"language")
}

/// Such as `n = 4`.
pub(in crate::format) fn starts_with_assignment(line: &[u8]) -> bool {
    let rest = |name| line.trim_ascii_start().strip_prefix(name);
    NAMES.into_iter().filter_map(rest).any(|rest| rest.trim_ascii_start().starts_with(b"="))
}

pub(super) fn read(text: &[u8], meter: &mut Meter) -> Result<Board, Flaw> {
    let mut tokens = Tokens { text, at: 0 };
    let [mut size, mut diagonal_count] = [None; 2];
    let [mut init, mut blocks, mut diags] = [None, None, None];
    while !tokens.peek().text.is_empty() {
        tokens.skip("letting");
        let name = tokens.next();
        if !NAMES.contains(&name.text) {
            return Err(unexpected(name, "n, init, blocks, numdiags or diags"));
        }
        // The type in `letting n : int(1..99) = 8` adds nothing to the value.
        if tokens.skip(":") {
            tokens.skip_until(&["=", "be"])?;
        }
        if !tokens.skip("be") {
            tokens.expect("=")?;
        }
        let offset = tokens.peek().offset;
        let repeated = match name.text {
            b"n" => size.replace((offset, tokens.number()?)).is_some(),
            b"numdiags" => diagonal_count.replace((offset, tokens.number()?)).is_some(),
            b"init" => init.replace(tokens.pairs(meter)?).is_some(),
            b"blocks" => blocks.replace(tokens.pairs(meter)?).is_some(),
            _ => diags.replace(tokens.pairs(meter)?).is_some(),
        };
        if repeated {
            return Err(Flaw::new(
                name.offset,
                format_args!("{} is set twice; a file holds one board", quoted(name.text)),
            ));
        }
        tokens.skip(";");
    }

    let (offset, size) = size.ok_or_else(|| Flaw::new(0, "the size `n` is missing"))?;
    let mut board = Board::new(size).map_err(|error| Flaw::new(offset, error))?;
    let mut diags = diags.unwrap_or_default();
    if let Some((offset, count)) = diagonal_count.filter(|&(_, count)| count as usize > diags.len()) {
        return Err(Flaw::new(offset, format_args!("numdiags is {count}, but diags lists {}", diags.len())));
    }
    // CSPLib makes many instances of one list, each from its first `numdiags` diagonals.
    diags.truncate(diagonal_count.map_or(usize::MAX, |(_, count)| count as usize));
    apply(&init.unwrap_or_default(), |row, column| {
        board.place(Square::new(column.saturating_add(1), row.saturating_add(1)))
    })?;
    apply(&blocks.unwrap_or_default(), |row, column| board.block(Square::new(column, row)))?;
    if let Some(pair) = diags.iter().find(|pair| pair.second > 1) {
        return Err(Flaw::new(pair.offset as usize, "a diagonal's direction is 0 or 1"));
    }
    apply(&diags, |value, direction| {
        let value = i64::from(value);
        board.block_diagonal(if direction == 1 {
            Diagonal::Sum(value + 2)
        } else {
            Diagonal::Difference(i64::from(size) - 1 - value)
        })
    })?;
    Ok(board)
}

fn apply(pairs: &[ListedPair], mut add: impl FnMut(u32, u32) -> Result<(), BoardError>) -> Result<(), Flaw> {
    pairs.iter().try_for_each(|pair| {
        add(pair.first, pair.second).map_err(|_| {
            Flaw::new(
                pair.offset as usize,
                format_args!("[{}, {}] is off the board", pair.first, pair.second),
            )
        })
    })
}
