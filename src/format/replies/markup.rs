//! Takes Markdown and LaTeX off an answer.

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

/// Drops the bullets or numbers of a list of pairs, and a name before a list, as in `rows = [2, 4, 1, 3]`.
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
    text.lines().map(item).collect::<Vec<_>>().join("\n")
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

/// The pairs of a list such as `[{"row": 2, "col": 1}]`.
pub(super) fn named_squares(text: &[u8]) -> Option<Vec<u8>> {
    #[derive(serde::Deserialize)]
    struct Named {
        #[serde(alias = "col", alias = "x")]
        column: u32,
        #[serde(alias = "y")]
        row: u32,
    }
    let squares: Vec<Named> = text.contains(&b'{').then(|| serde_json::from_slice(text).ok())??;
    serde_json::to_vec(&squares.iter().map(|square| [square.column, square.row]).collect::<Vec<_>>()).ok()
}
