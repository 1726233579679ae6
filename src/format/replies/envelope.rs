//! Takes an answer out of what surrounds it: a JSON object, the reply of a language model, and Markdown or LaTeX.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::claim::Claim;
use super::extract::candidate;
use super::labels::denies_a_solution;
use super::markup::{bare, named_pairs, without_decoration, without_latex};
use crate::format::doubt;
use crate::format::fields::{Field, Word};
use crate::format::flaw::{listed, printable, quoted};
use crate::format::options::Options;
use crate::format::parse::json::{OWN_KEYS, common_mistake};

type Object<'t> = BTreeMap<String, &'t RawValue>;

const USUAL_KEYS: [&str; 4] = ["answer", "solution", "rows", "queens"];

/// The text of the answer in a reply to a board of this size, or what the reply says without one.
pub(super) fn open<'t>(reply: &'t [u8], size: u32, options: &Options) -> Result<Cow<'t, [u8]>, Claim> {
    let mut text = content(reply, size, options)?;
    if options.scoring.extract {
        text = candidate(&String::from_utf8_lossy(&text)).into_bytes().into();
    }
    if text.contains(&b'\\') && (options.scoring.extract || text.contains(&b'$')) {
        text = without_latex(&String::from_utf8_lossy(&text)).into_bytes().into();
    }
    if options.scoring.extract {
        if denies_a_solution(&String::from_utf8_lossy(&text)) {
            return Err(Claim::Word(Word::NoSolution));
        }
        text = without_decoration(&String::from_utf8_lossy(&text)).into_bytes().into();
    }
    // A model may itself answer in JSON.
    if matches!(text, Cow::Owned(_)) && bare(&text).starts_with(b"{") {
        text = in_object(bare(&text), None, size, options)?.into_bytes().into();
    }
    Ok(named_pairs(bare(&text)).map_or(text, Cow::Owned))
}

/// The one part of a reply that is judged, if answers are extracted and the reply has a text.
pub(crate) fn extracted(reply: &[u8], size: u32, options: &Options) -> Option<String> {
    let text = options.scoring.extract.then(|| content(reply, size, options).ok())??;
    Some(candidate(&String::from_utf8_lossy(&text)))
}

/// The text that a JSON object holds, or else the reply itself.
fn content<'t>(reply: &'t [u8], size: u32, options: &Options) -> Result<Cow<'t, [u8]>, Claim> {
    let outer = if options.scoring.extract { reply.trim_ascii() } else { bare(reply) };
    if outer.starts_with(b"{") {
        return Ok(in_object(outer, options.scoring.answer_key.as_deref(), size, options)?
            .into_bytes()
            .into());
    }
    let string = outer.starts_with(b"\"").then(|| serde_json::from_slice::<String>(outer).ok()).flatten();
    Ok(string.map_or(reply.into(), |string| string.into_bytes().into()))
}

/// The text under `key` or a usual key, or what the object says without one.
pub(super) fn in_object(
    text: &[u8],
    key: Option<&str>,
    size: u32,
    options: &Options,
) -> Result<String, Claim> {
    let object: Object = serde_json::from_slice(text).map_err(|error| {
        Claim::Garbled(common_mistake(&error, text).map_or_else(|| printable(&error), String::from))
    })?;
    if let Some(key) = key {
        return match object.get(key).copied().or_else(|| at_pointer(text, key)) {
            Some(value) if value.get() == "null" => Err(Claim::Missing(None)),
            Some(value) => Ok(text_of(value)),
            None => Err(Claim::Missing(Some(format!("the answer has nothing under `{}`", printable(key))))),
        };
    }
    let value = |key: &str| object.get(key).copied().map(text_of);
    let said = value("n").and_then(|said| Field::new(0, said.as_bytes()).integer());
    said.filter(|&said| said != i64::from(size))
        .map_or(Ok(()), |said| Err(Claim::of_other_size(Vec::new(), said, size)))?;
    match usual_key(&object, options).and_then(|key| Some((key, value(key)?))) {
        Some(("status", status)) => Err(Word::of_status(&status).map_or(Claim::Missing(None), Claim::Word)),
        // As `generate` writes it.
        Some(("solution", null)) if null == "null" => Err(Claim::Word(Word::NoSolution)),
        Some((_, null)) if null == "null" => Err(Claim::Missing(None)),
        Some((_, answer)) => Ok(answer),
        None => Err(Claim::Missing(Some(format!(
            "there is no answer under `{}`; another key needs {}",
            USUAL_KEYS.join("`, `"),
            options.option("answer_key", "")
        )))),
    }
}

/// A string's text, or any other value as JSON.
fn text_of(value: &RawValue) -> String {
    serde_json::from_str(value.get()).unwrap_or_else(|_| value.get().to_owned())
}

/// The key that holds the answer, if none is named. A `status` beside a real `answer` describes the board.
fn usual_key(object: &Object, options: &Options) -> Option<&'static str> {
    let is_real = |answer: &&RawValue| {
        options.scoring.extract || answer.get().contains(|c: char| c.is_ascii_digit() || c == 'Q')
    };
    let has_word = object.get("status").is_some_and(|status| Word::of_status(&text_of(status)).is_some());
    if has_word && !object.get("answer").is_some_and(is_real) {
        return Some("status");
    }
    USUAL_KEYS.into_iter().find(|key| object.contains_key(*key))
}

/// Names the keys of an answer's object that are not used: one may be the reply, and the one that is used its solution.
pub(super) fn notes_on_keys(text: &[u8], options: &Options) -> Vec<String> {
    let object: Object = serde_json::from_slice(text).unwrap_or_default();
    let is_own =
        |key: &str| OWN_KEYS.contains(&key) || ["id", "n", "status", "queens", "blocked"].contains(&key);
    let used =
        usual_key(&object, options).filter(|_| options.is_lenient && options.scoring.answer_key.is_none());
    let on_answer = used.and_then(|used| {
        let others = object.keys().filter(|&key| key != used && (key == "solution" || !is_own(key)));
        Some(doubt::about_answer_keys(used, &listed(others.map(|key| quoted(key.as_bytes())))?, options))
    });
    let other_ids =
        listed(object.keys().filter(|key| key.ends_with("_id")).map(|key| quoted(key.as_bytes())));
    on_answer
        .into_iter()
        .chain(other_ids.map(|keys| printable(format_args!("{}: {keys}", doubt::OTHER_IDS))))
        .collect()
}

/// Follows a JSON pointer (RFC 6901).
fn at_pointer<'t>(text: &'t [u8], pointer: &str) -> Option<&'t RawValue> {
    let root: &RawValue = serde_json::from_slice(text).ok()?;
    pointer.strip_prefix('/')?.split('/').try_fold(root, |value, step| {
        if value.get().starts_with('[') {
            return serde_json::from_str::<Vec<&RawValue>>(value.get())
                .ok()?
                .get(step.parse::<usize>().ok()?)
                .copied();
        }
        let object: Object = serde_json::from_str(value.get()).ok()?;
        object.get(&step.replace("~1", "/").replace("~0", "~")).copied()
    })
}
