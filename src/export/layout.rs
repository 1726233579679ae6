//! The lines of a `queens<n>.txt` file.

pub(super) fn title(size: u32) -> String {
    format!("{size} Queens Solutions")
}

pub(super) fn rule(size: u32) -> String {
    "#".repeat(2 * size as usize)
}

/// A line of a solution, with its queen at `position`, from 1.
pub(super) fn marks_line(size: u32, position: u32) -> String {
    (1..=size).map(|square| if square == position { "*," } else { "-," }).collect()
}
