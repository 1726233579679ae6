//! The fast path of the `json` format: `n`, then `queens` or `blocked`, in plain digits, and a plain `id` before or
//! after them. It gives up on anything else, even on a fault, and leaves that to serde.

use crate::board::{Board, Origin, Square};
use crate::format::meter::Meter;
use crate::format::options::Options;

/// The text that is left, and whether an object may go on past the end of a line.
struct Scanner<'t, const SPANS_LINES: bool>(&'t [u8]);

impl<'t, const SPANS_LINES: bool> Scanner<'t, SPANS_LINES> {
    #[inline(always)]
    fn skip_spaces(&mut self) {
        while let [space, rest @ ..] = self.0
            && (*space == b' ' || SPANS_LINES && matches!(space, b'\n' | b'\t'))
        {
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
        // Whether a small number has one digit or two is unpredictable, so this avoids a branch.
        if let &[first @ b'1'..=b'9', second, third, ..] = self.0 {
            let (first, second) = (u32::from(first - b'0'), u32::from(second.wrapping_sub(b'0')));
            if !((second < 10) & third.is_ascii_digit()) {
                self.0 = &self.0[1 + usize::from(second < 10)..];
                return Some(std::hint::select_unpredictable(second < 10, 10 * first + second, first));
            }
        }
        let (whole, mut value) = (self.0, 0u32);
        while let [digit @ b'0'..=b'9', rest @ ..] = self.0 {
            (self.0, value) = (rest, value.wrapping_mul(10).wrapping_add(u32::from(digit - b'0')));
        }
        let digits = whole.len() - self.0.len();
        (digits == 1 || (2..=9).contains(&digits) && whole[0] != b'0').then_some(value)
    }

    /// A number, or a string with no escapes, as JSON text.
    #[inline(always)]
    fn id(&mut self) -> Option<&'t str> {
        self.skip_spaces();
        let start = self.0;
        if self.take(b"\"").is_some() {
            let len = self.0.iter().position(|&byte| matches!(byte, b'"' | b'\\' | ..b' '))?;
            self.0 = self.0[len..].strip_prefix(b"\"")?;
        } else {
            self.number()?;
        }
        str::from_utf8(&start[..start.len() - self.0.len()]).ok()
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

/// An object's `id`, if it has one.
type Id<'t> = Option<&'t str>;

/// Reads `text` into `board`, if it is one plain object.
pub(super) fn read<'t>(text: &'t [u8], meter: &mut Meter, board: &mut Board) -> Option<Id<'t>> {
    let (id, rest) = scan(Scanner::<true>(text), meter.options.origin, meter, board)?;
    rest.is_empty().then_some(id)
}

/// Reads the first line of `text` into `board`, if it is one short and plain object. It returns the line's length too.
#[inline]
pub(in crate::format) fn read_first_line<'t>(
    text: &'t [u8],
    options: &Options,
    board: &mut Board,
) -> Option<(Id<'t>, usize)> {
    const SHORT: usize = 1000;
    let text = &text[..text.len().min(SHORT)];
    let (id, rest) = scan(Scanner::<false>(text), options.origin, &mut Meter::untimed(options), board)?;
    rest.strip_prefix(b",").unwrap_or(rest).strip_prefix(b"\n").map(|rest| (id, text.len() - rest.len()))
}

/// It returns what follows the object too.
#[inline(always)]
fn scan<'t, const SPANS_LINES: bool>(
    mut scanner: Scanner<'t, SPANS_LINES>,
    origin: Origin,
    meter: &mut Meter,
    board: &mut Board,
) -> Option<(Id<'t>, &'t [u8])> {
    let mut id = None;
    scanner.take(b"{")?;
    if scanner.take(b"\"n\":").is_none() {
        scanner.take(b"\"id\":")?;
        id = Some(scanner.id()?);
        scanner.take(b",")?;
        scanner.take(b"\"n\":")?;
    }
    board.reset(scanner.number()?).ok()?;
    let mut has_more = scanner.take(b",").is_some();
    if has_more && scanner.take(b"\"queens\":").is_some() {
        scanner.squares(origin, meter, |square| board.place(square).ok())?;
        has_more = scanner.take(b",").is_some();
    }
    if has_more && scanner.take(b"\"blocked\":").is_some() {
        scanner.squares(origin, meter, |square| board.block(square).ok())?;
        has_more = scanner.take(b",").is_some();
    }
    if has_more {
        scanner.take(b"\"id\":").filter(|()| id.is_none())?;
        id = Some(scanner.id()?);
    }
    scanner.take(b"}").map(|()| (id, scanner.0))
}
