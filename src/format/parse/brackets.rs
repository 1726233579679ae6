//! What the brackets of a line say about its numbers. They are otherwise only padding.

use crate::format::fields::fields;

/// Such as `[[8, 1, 1], [4, 1, 2]]`, whose numbers must not run together. A list of pairs is no such thing.
pub(in crate::format) fn is_several_lists(line: &[u8]) -> bool {
    let opened = line
        .trim_ascii_start()
        .strip_prefix(b"[")
        .and_then(|rest| rest.trim_ascii_start().strip_prefix(b"["));
    let mut depth = 1;
    let closes = |byte: &u8| {
        depth += i32::from(*byte == b'[') - i32::from(*byte == b']');
        depth == 0
    };
    let lists = opened.and_then(|rest| Some(rest.split_at(rest.iter().position(closes)?)));
    lists.is_some_and(|(first, others)| fields(first).nth(2).is_some() && fields(others).next().is_some())
}
