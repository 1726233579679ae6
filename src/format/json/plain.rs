//! The fast path of the `json` format: `n` first, then `queens` or `blocked`, in plain digits. It gives up on
//! anything else, even on a fault, and leaves that to serde.

use crate::board::{Board, Origin, Square};
use crate::format::meter::Meter;

struct Scanner<'t>(&'t [u8]);

impl Scanner<'_> {
    #[inline(always)]
    fn skip_spaces(&mut self) {
        while let [b' ' | b'\n' | b'\t', rest @ ..] = self.0 {
            self.0 = rest;
        }
    }

    #[inline(always)]
    fn take<const N: usize>(&mut self, wanted: &[u8; N]) -> Option<()> {
        self.skip_spaces();
        self.0 = self.0.strip_prefix(wanted)?;
        Some(())
    }

    #[inline(always)]
    fn number(&mut self) -> Option<u32> {
        self.skip_spaces();
        let (whole, mut value) = (self.0, 0u32);
        while let [digit @ b'0'..=b'9', rest @ ..] = self.0 {
            (self.0, value) = (rest, value.wrapping_mul(10).wrapping_add(u32::from(digit - b'0')));
        }
        let digits = whole.len() - self.0.len();
        (digits == 1 || (2..=9).contains(&digits) && whole[0] != b'0').then_some(value)
    }

    #[inline(always)]
    fn squares(
        &mut self,
        origin: Origin,
        meter: &mut Meter,
        mut add: impl FnMut(Square) -> Option<()>,
    ) -> Option<()> {
        self.take(b"[")?;
        if self.take(b"]").is_some() {
            return Some(());
        }
        loop {
            meter.step().ok()?;
            self.take(b"[")?;
            let column = self.number()?;
            self.take(b",")?;
            add(Square::new(origin.line(column.into()), origin.line(self.number()?.into())))?;
            self.take(b"]")?;
            if self.take(b",").is_none() {
                return self.take(b"]");
            }
        }
    }
}

/// Reads `text` into `board`, if it is one plain object.
pub(super) fn read(text: &[u8], origin: Origin, meter: &mut Meter, board: &mut Board) -> Option<()> {
    let mut scanner = Scanner(text);
    scanner.take(b"{")?;
    scanner.take(b"\"n\":")?;
    board.reset(scanner.number()?).ok()?;
    let mut has_more = scanner.take(b",").is_some();
    if has_more && scanner.take(b"\"queens\":").is_some() {
        scanner.squares(origin, meter, |square| board.place(square).ok())?;
        has_more = scanner.take(b",").is_some();
    }
    if has_more {
        scanner.take(b"\"blocked\":")?;
        scanner.squares(origin, meter, |square| board.block(square).ok())?;
    }
    scanner.take(b"}").filter(|()| scanner.0.is_empty())
}
