//! Takes Markdown and LaTeX off an answer.

use crate::format::decide::starts_with_pair;
use crate::format::fields::is_fence;

/// What is inside each fenced block. The last need not be closed.
pub(super) fn fenced_blocks(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', text).map(|end| end + 1));
    let mut fences = starts.zip(text.split(|&byte| byte == b'\n')).filter(|(_, line)| is_fence(line));
    std::iter::from_fn(move || {
        let (opening, fence) = fences.next()?;
        let closing = fences.next().map_or(text.len(), |(closing, _)| closing);
        Some(text.get(opening + fence.len() + 1..closing)?.trim_ascii_end())
    })
}

/// Drops the bullets, numbers and type styles of a list of pairs, and a name before a list, as in `rows = [2, 4, 1, 3]`.
pub(super) fn without_decoration(text: &str) -> String {
    let item = |line: &'_ str| {
        let item =
            line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['.', '-', '*']);
        let is_name = |name: &str| name.trim().chars().all(|c| c.is_ascii_alphabetic() || c == '_');
        let value = line.split_once('=').filter(|(name, _)| is_name(name)).map(|(_, value)| value);
        item.or(value)
            .filter(|rest| rest.trim_start().starts_with(['(', '[']) && rest.contains(','))
            .unwrap_or(line)
            .to_owned()
    };
    let text = text.lines().map(item).collect::<Vec<_>>().join("\n");
    if has_pairs(&text) && !text.contains("```") {
        return text.replace(['*', '`', '$'], "").replace(" and ", " ").replace("(given)", "");
    }
    text
}

/// Drops LaTeX's commands and braces. A matrix keeps its rows, and a set becomes a list.
pub(super) fn without_latex(text: &str) -> String {
    let text = text
        .replace("\\\\", "\n")
        .replace("\\{", "[")
        .replace("\\}", "]")
        .replace("\\cdot", ".")
        .replace("\\_", "_");
    let mut parts = text.split('\\');
    let after_command = |part: &'_ str| -> String {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        match &part[..part.len() - rest.len()] {
            "begin" | "end" => {
                let rest = rest.split_once('}').map_or(rest, |(_, rest)| rest);
                rest.strip_prefix('{')
                    .and_then(|columns| Some(columns.split_once('}')?.1))
                    .unwrap_or(rest)
                    .into()
            }
            "" => format!(" {}", rest.get(1..).unwrap_or(rest)),
            _ => format!(" {rest}"),
        }
    };
    let plain: String = parts.next().map(String::from).into_iter().chain(parts.map(after_command)).collect();
    let plain = plain.replace(['{', '}', '$'], "").replace(['&', '~'], " ");
    plain.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// An answer without what is often put around it: one fenced block, a label, or the marks of code or bold type.
pub(super) fn bare(text: &[u8]) -> &[u8] {
    let mut blocks = fenced_blocks(text);
    if let (Some(only), None) = (blocks.next(), blocks.next()) {
        return only;
    }
    let mut inner = text.trim_ascii();
    if inner.contains(&b'\n') || !inner.iter().any(u8::is_ascii_alphanumeric) {
        // The labels of a grid keep their margin.
        return if inner.starts_with(b"{") || !inner.contains(&b'\n') { inner } else { text };
    }
    let is_markup = |byte: &u8| b"*`$ ".contains(byte);
    for label in [&b""[..], b"answer:", b"solution:", b""] {
        if inner.get(..label.len()).is_some_and(|start| start.eq_ignore_ascii_case(label)) {
            inner = &inner[label.len()..];
            inner = &inner[inner.iter().take_while(|byte| is_markup(byte)).count()..];
        }
    }
    let before_full_stop =
        inner.strip_suffix(b".").filter(|rest| rest.last().is_some_and(|last| b"*`$".contains(last)));
    let inner = before_full_stop.unwrap_or(inner);
    &inner[..inner.len() - inner.iter().rev().take_while(|byte| is_markup(byte)).count()]
}

/// Whether the first brackets of a text hold two numbers.
pub(super) fn has_pairs(text: &str) -> bool {
    text.find(['(', '[']).is_some_and(|start| starts_with_pair(&text.as_bytes()[start..]))
}

/// The pairs of an answer that names its columns and rows: each, as in `{"row": 2, "col": 1}`, or once above them all.
pub(super) fn named_pairs(text: &[u8]) -> Option<Vec<u8>> {
    // Most answers have no `row` or `y`. A minus sign would be lost below.
    let is_negative = |pair: &[u8]| pair[0] == b'-' && pair[1].is_ascii_digit();
    (text.iter().any(|letter| b"wWy".contains(letter)) && !text.windows(2).any(is_negative)).then_some(())?;
    // Whether each name is the row's, and the numbers with whether a name is just before each.
    let (mut names, mut numbers, mut is_named) = (Vec::new(), Vec::new(), false);
    for word in text.split(|byte| !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        match &word.to_ascii_lowercase()[..] {
            b"queen" | b"queens" | b"at" | b"in" | b"and" | b"given" => {}
            name @ (b"row" | b"y" | b"col" | b"column" | b"x") => {
                names.push(matches!(name, b"row" | b"y"));
                is_named = true;
            }
            _ => {
                numbers.push((str::from_utf8(word).ok()?.parse::<u32>().ok()?, std::mem::take(&mut is_named)))
            }
        }
    }
    if names.len() > 2 || numbers.iter().filter(|(_, is_named)| *is_named).count() == 2 {
        // The others may only number the queens.
        let others = numbers
            .extract_if(.., |(_, is_named)| !*is_named)
            .zip(1..)
            .all(|((number, _), place)| number == place);
        (others && numbers.len() == names.len()).then_some(())?;
    }
    let pair = |(numbers, names): (&[(u32, bool)], &[bool])| match (numbers, names) {
        ([(column, _), (row, _)], [false, true]) | ([(row, _), (column, _)], [true, false]) => {
            Some([*column, *row])
        }
        _ => None,
    };
    let pairs: Vec<[u32; 2]> =
        numbers.chunks(2).zip(names.chunks(2).cycle()).map(pair).collect::<Option<_>>()?;
    serde_json::to_vec(&pairs).ok().filter(|_| !pairs.is_empty())
}
