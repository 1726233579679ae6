//! The source keeps to the map in `docs/source.md`.

use crate::Sandbox;

/// The lines of the library, comments and tests aside, that match a pattern.
fn matches(pattern: &str) -> Vec<String> {
    let search = format!(
        "grep -rnE '{pattern}' --include='*.rs' --exclude=tests.rs --exclude-dir=tests --exclude=lib.rs --exclude-dir=bin . | grep -v ': *//'"
    );
    Sandbox::new()
        .out(&format!("cd \"$ROOT\"/src; {search}"))
        .lines()
        .map(|line| line[2..].to_owned())
        .collect()
}

#[test]
fn each_folder_uses_only_those_above_it() {
    let map = include_str!("../../docs/source.md")
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split(" | ").next());
    let map: Vec<&str> = map.collect();
    let level = |folder: &str| {
        map.iter().position(|row| format!("`{row}").contains(&format!("`{folder}/`"))).expect(folder)
    };
    for line in matches("crate::[a-z]").iter().filter(|line| !line.contains("crate::support")) {
        let used = line.split("crate::").nth(1).unwrap().split([':', ';', ')']).next().unwrap();
        assert!(level(used) <= level(line.split('/').next().unwrap()), "{line}");
    }
}

#[test]
fn only_the_runtime_has_threads_the_clock_and_the_environment() {
    for line in matches("rayon::|Instant|SystemTime|env::|thread::|thread_local") {
        assert!(line.starts_with("runtime/") && !line.contains("thread_local"), "{line}");
    }
}

#[test]
fn the_library_names_no_flag_but_in_the_released_ending_of_a_trace() {
    for line in matches("[ `(]--[a-z]") {
        assert!(line.starts_with("commands/trace.rs") && line.contains("Cut short by"), "{line}");
    }
}

#[test]
fn each_stage_of_reading_uses_only_those_before_it() {
    let declared = include_str!("../../src/format/mod.rs")
        .lines()
        .filter_map(|line| line.split_once("mod ")?.1.strip_suffix(';'));
    let stages: Vec<&str> = declared.collect();
    let level =
        |path: &str| stages.iter().position(|stage| path.split(['/', '.', ':']).next() == Some(stage));
    let imports = matches("(super|crate::format)::[a-z]");
    let mut checked = 0;
    for line in imports.iter().filter_map(|line| line.strip_prefix("format/")) {
        // In a folder, `super` is that folder.
        let is_in_a_folder = line.split(':').next().unwrap().contains('/') && !line.contains("/mod.rs:");
        let used = line.split_once(if is_in_a_folder { "crate::format::" } else { "super::" });
        if let Some(used) = used.and_then(|(_, path)| level(path)).filter(|&used| stages[used] != "tests") {
            assert!(used <= level(line).unwrap(), "{line}");
            checked += 1;
        }
    }
    assert!(checked > 100);
}
