//! Reads the names and ids in Gradescope's `submission_metadata.yml`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use saphyr::{Yaml, YamlLoader};
use saphyr_parser::Parser;

use super::class::Person;

pub const METADATA: &str = "submission_metadata.yml";

fn text<'y>(node: &'y Yaml) -> Option<&'y str> {
    match node {
        Yaml::Representation(text, ..) if !matches!(&**text, "~" | "null") => Some(text),
        _ => None,
    }
}

/// Ruby writes a name that is not ASCII in Base64, if it does not know the name's encoding.
fn decoded(node: &Yaml) -> Option<String> {
    match node {
        Yaml::Representation(code, _, Some(tag)) if tag.suffix == "binary" => {
            let bytes = BASE64_STANDARD.decode(code.split_whitespace().collect::<String>());
            Some(bytes.map_or(code.to_string(), |bytes| String::from_utf8_lossy(&bytes).into()))
        }
        _ => text(node).map(String::from),
    }
}

/// Ruby writes its symbols with a colon in front.
fn value<'y>(node: &'y Yaml<'y>, key: &str) -> Option<&'y Yaml<'y>> {
    let is_key = |found: &Yaml| text(found).is_some_and(|found| found.trim_start_matches(':') == key);
    node.as_mapping()?.iter().find(|(found, _)| is_key(found)).map(|(_, value)| value)
}

/// Who submitted each folder.
pub fn submitters(metadata: &str) -> Result<BTreeMap<String, Vec<Person>>> {
    let mut loader = YamlLoader::<Yaml>::default();
    // Scalars stay text, so that an id keeps its leading zeros.
    loader.early_parse(false);
    Parser::new_from_str(metadata.trim_start_matches('\u{feff}')).load(&mut loader, false)?;
    if let Some(error) = loader.error() {
        bail!("{error}");
    }
    let documents = loader.into_documents();
    let folders = documents.first().and_then(Yaml::as_mapping).context("it lists no submissions")?;
    let people = |submission| {
        let field = |person, key| value(person, key).and_then(decoded).unwrap_or_default();
        let people = value(submission, "submitters").and_then(Yaml::as_vec).into_iter().flatten();
        people.map(|person| Person { name: field(person, "name"), id: field(person, "sid") }).collect()
    };
    Ok(folders
        .iter()
        .filter_map(|(folder, submission)| Some((text(folder)?.to_owned(), people(submission))))
        .collect())
}
