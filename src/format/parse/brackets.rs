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

/// How many numbers stand together between one bracket and the next. Nothing if there is no bracket, or other fields.
pub(in crate::format) fn groups(line: &[u8]) -> Vec<usize> {
    let (mut groups, mut end) = (Vec::new(), 0);
    // MATLAB ends each row of a matrix with a semicolon.
    let breaks: &[u8] = if line.starts_with(b"[") { b"[]();" } else { b"[]()" };
    for field in memchr::memchr2(b'[', b'(', line).into_iter().flat_map(|_| fields(line)) {
        match groups.last_mut() {
            _ if !field.begins_as_a_number() => return Vec::new(),
            Some(last) if !line[end..field.offset].iter().any(|byte| breaks.contains(byte)) => *last += 1,
            _ => groups.push(1),
        }
        end = field.offset + field.text.len();
    }
    groups
}

/// Whether a size and pairs would reach across the brackets of a line, as in `8 [1, 2, 3] [1, 5, 8]`.
pub(super) fn split_a_pair(line: &[u8]) -> bool {
    let groups = groups(line);
    let is_whole = groups.iter().sum::<usize>() % 2 == 1;
    is_whole && groups.iter().any(|&len| len > 1) && groups[1..].iter().any(|len| len % 2 == 1)
}
