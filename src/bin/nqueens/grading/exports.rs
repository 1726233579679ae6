//! Marks the assignment that writes `queens1.txt` to `queens9.txt`.

use std::path::Path;

use anyhow::Result;
use nqueens::exam::Mark;

use crate::commands::export;

const SIZES: u32 = 9;

fn name(size: u32) -> String {
    format!("queens{size}.txt")
}

pub fn is_one(file: &Path) -> bool {
    (1..=SIZES).any(|size| file.ends_with(name(size)))
}

pub fn are_in(folder: &Path) -> bool {
    (1..=SIZES).any(|size| folder.join(name(size)).exists())
}

/// A point for each right file, and one more for all nine.
pub fn mark(folder: &Path) -> Result<Mark> {
    let (mut mark, mut first_fault) = (Mark::default(), None);
    for size in 1..=SIZES {
        let name = name(size);
        let faults = export::faults(size, &folder.join(&name), &name, || {})?;
        mark.right += usize::from(faults.is_empty());
        mark.steps += &(faults.last().cloned().unwrap_or(name + ": right") + "\n");
        mark.details.extend(faults.iter().rev().skip(1).rev().map(|fault| format!("\n{fault}")));
        first_fault = first_fault.or(faults.last().cloned());
    }
    mark.score = mark.right as u32 + u32::from(first_fault.is_none());
    mark.verdict = if first_fault.is_none() { "right" } else { "wrong" }.into();
    mark.diagnosis = first_fault.unwrap_or_default();
    mark.details.extend((!mark.details.is_empty()).then_some('\n'));
    Ok(mark)
}
