//! Writes objects key by key. Writing to a `Vec` cannot fail.

use std::fmt::Display;
use std::io::Write;

use crate::board::{Board, INLINE_SIZE, Origin, Placement, Square};

#[inline]
fn write_number(out: &mut Vec<u8>, number: impl itoa::Integer) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// Writes an answer's object up to its last common key.
#[inline(always)]
pub(crate) fn begin(out: &mut Vec<u8>, line: u64, size: Option<u32>, status: &str) {
    out.extend_from_slice(br#"{"line":"#);
    write_number(out, line);
    out.extend_from_slice(br#","n":"#);
    match size {
        // One digit or two, without a branch.
        Some(size @ 1..20) => {
            let is_short = usize::from(size < 10);
            out.extend_from_slice(
                &(u16::from_le_bytes([b'1', b'0' + (size % 10) as u8]) >> (8 * is_short)).to_le_bytes(),
            );
            out.truncate(out.len() - is_short);
        }
        Some(size) => write_number(out, size),
        None => out.extend_from_slice(b"null"),
    }
    out.extend_from_slice(br#","status":""#);
    out.extend_from_slice(status.as_bytes());
    out.push(b'"');
}

/// `value` is JSON.
pub(crate) fn write_key(out: &mut Vec<u8>, key: &str, value: impl Display) {
    let _ = write!(out, r#","{key}":{value}"#);
}

pub(crate) fn write_text(out: &mut Vec<u8>, key: &str, text: &str) {
    write_key(out, key, serde_json::Value::from(text));
}

pub(crate) fn write_squares(
    out: &mut Vec<u8>,
    key: &str,
    squares: impl Iterator<Item = Square>,
    origin: Origin,
) {
    write_key(out, key, '[');
    for (i, square) in squares.enumerate() {
        out.extend_from_slice(if i == 0 { b"[" } else { b",[" });
        write_number(out, origin.name(square.column));
        out.push(b',');
        write_number(out, origin.name(square.row));
        out.push(b']');
    }
    out.push(b']');
}

#[inline]
pub(crate) fn end(out: &mut Vec<u8>) {
    out.extend_from_slice(b"}\n");
}

/// Has `write` add keys to the object that `out` ends with.
pub(crate) fn extend(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    if out.ends_with(b"}\n") {
        out.truncate(out.len() - 2);
        write(out);
        end(out);
    }
}

/// For each column and row, the text `[column,row],`.
static PAIRS: [[[u8; 8]; 32]; INLINE_SIZE] = {
    let mut pairs = [[[0; 8]; 32]; INLINE_SIZE];
    let mut i = 0;
    while i < INLINE_SIZE * INLINE_SIZE {
        let (column, row) = ((i / INLINE_SIZE) as u8 + 1, (i % INLINE_SIZE) as u8 + 1);
        let (pair, comma) = (&mut pairs[column as usize - 1][row as usize], 2 + column as usize / 10);
        let end = comma + 2 + row as usize / 10;
        // A tens digit that is not wanted is written over.
        (pair[0], pair[1], pair[comma - 1], pair[comma]) = (b'[', b'1', b'0' + column % 10, b',');
        (pair[comma + 1], pair[end - 1], pair[end], pair[end + 1]) = (b'1', b'0' + row % 10, b']', b',');
        i += 1;
    }
    pairs
};

#[inline]
pub(crate) fn write_placement(out: &mut Vec<u8>, line: u64, placement: &Placement, origin: Origin) {
    begin(out, line, Some(placement.size()), "solved");
    let (Some((size @ 1.., rows)), Origin::One) = (placement.as_inline(), origin) else {
        write_squares(out, "queens", placement.queens(), origin);
        return end(out);
    };
    out.extend_from_slice(br#","queens":["#);
    let (start, mut len) = (out.len(), 0);
    out.extend_from_slice(&[0; 136]);
    let text = &mut out[start..][..136];
    // Fixed counts: a loop that ended at the size would be mispredicted in a batch of mixed sizes.
    for (column, &row) in rows.iter().enumerate() {
        if column == 11 && size <= 11 {
            break;
        }
        text[len % 128..][..8].copy_from_slice(&PAIRS[column][usize::from(row) % 32]);
        len += (6 + usize::from(column >= 9)) * usize::from(row > 0) + usize::from(row >= 10);
    }
    out.truncate(start + len - 1);
    out.extend_from_slice(b"]}\n");
}

pub(crate) fn write_board(out: &mut Vec<u8>, board: &Board, origin: Origin) {
    let _ = write!(out, r#"{{"n":{}"#, board.size());
    write_squares(out, "queens", board.queens().into_iter(), origin);
    if board.has_blocked() {
        write_squares(out, "blocked", board.blocked(), origin);
    }
    end(out);
}
