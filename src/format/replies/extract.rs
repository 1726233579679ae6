//! Picks the one part of a language model's reply that is its answer.

use std::borrow::Cow;

use super::labels::{Noun, denies_a_solution, labelled, starts_as_an_answer};
use super::markup::fenced_blocks;
use crate::format::fields::closing;

/// See [`Scoring::extract`](crate::format::Scoring::extract).
pub(super) fn candidate(reply: &str) -> String {
    let text = without_thoughts(&reply.replace("\r\n", "\n"));
    // Lower-case ASCII keeps every offset.
    let lower = text.to_ascii_lowercase();
    let block = fenced_blocks(text.as_bytes()).last().and_then(|block| str::from_utf8(block).ok());
    let after_block = block.and(text.rsplit_once("\n```")).map_or(&*text, |(_, after)| after);
    let object = block.filter(|_| after_block.trim().is_empty()).unwrap_or(&text).trim();
    let object = Some(object).filter(|object| object.starts_with('{') && object.contains("\"answer\""));
    let last_clause =
        after_block.trim_end().trim_end_matches(['.', '!', '*']).rsplit(['\n', '.', ',']).next();
    let denial = last_clause.filter(|clause| denies_a_solution(clause));
    let marked = tagged(&text, &lower).or_else(|| boxed(&text)).or(object).map(Cow::from);
    let found = marked
        .or_else(|| {
            labelled(&text, Noun::Answer)
                .map(|found| labelled(&found, Noun::Solution).unwrap_or(found).into())
        })
        .or_else(|| denial.map(Cow::from))
        .or_else(|| labelled(after_block, Noun::Solution).map(Cow::from));
    // The labels of a grid keep their margin.
    let found = found.as_deref().or(block).unwrap_or(&text).trim_end().trim_start_matches('\n');
    (if found.contains('\n') { found } else { found.trim_start() }).to_owned()
}

/// A reply may start inside its thoughts, or be cut off there.
fn without_thoughts(reply: &str) -> String {
    let reply =
        reply.replace("thinking>", "think>").replace("[THINK]", "<think>").replace("[/THINK]", "</think>");
    let mut parts = reply.split("<think>");
    let start = parts.next().unwrap_or_default().rsplit("</think>").take(1);
    start.chain(parts.filter_map(|part| Some(part.rsplit_once("</think>")?.1))).collect()
}

/// Empty tags, or an opening one in a sentence, only mention the tags. The closing one may be missing at the end, since
/// it is a common stop sequence.
fn tagged<'t>(text: &'t str, lower: &str) -> Option<&'t str> {
    let mut end = text.len();
    lower.rmatch_indices("<answer>").find_map(|(at, tag)| {
        let inside = at + tag.len()..std::mem::replace(&mut end, at);
        match lower[inside.clone()].find("</answer>") {
            Some(len) => Some(&text[inside][..len]),
            None => Some(&text[inside]).filter(|rest| starts_as_an_answer(rest)),
        }
        .filter(|inside| !inside.trim().is_empty())
    })
}

fn boxed(text: &str) -> Option<&str> {
    let mut boxes = text
        .split_once("\\boxed{")?
        .1
        .rsplit("\\boxed{")
        .map(|rest| &rest[..closing(rest.as_bytes(), *b"{}").unwrap_or(rest.len())]);
    boxes.find(|inside| !inside.trim().is_empty())
}
