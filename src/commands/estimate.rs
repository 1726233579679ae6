use std::io::Write;

use serde_json::json;

use super::sample::seeds;
use super::squares::write_table;
use crate::batch::{Draft, Error, Run, Summary, Unanswered};
use crate::board::Board;
use crate::draw::Picture;
use crate::format::Style;
use crate::format::write::json;
use crate::sample::{Estimate, Precision};

impl Run<'_> {
    /// Writes each board's [estimate](crate::Solver::estimate). If that has squares, [`Picture::Svg`] draws them.
    /// One that was stopped early is written as it stands, and counts as unknown.
    pub fn estimate(self, precision: Precision, seed: u64, picture: Picture) -> Result<Summary, Error> {
        let mut seeds = seeds(seed);
        let picture = if precision.squares { picture } else { Picture::Text };
        self.with_heat_maps(picture, |draft, line, board| {
            let estimate = draft.solver.estimate(board, precision, seeds())?;
            write(draft, line, board, &estimate);
            Ok::<_, Unanswered>(estimate)
        })
    }
}

fn write(draft: &mut Draft, line: u64, board: &Board, estimate: &Estimate) {
    let out = &mut draft.out.text;
    if draft.writer.style() != Style::Json {
        let _ = writeln!(out, "{estimate}");
        let places = 2 + board.size().ilog10() as usize + 1;
        return write_table(out, &estimate.squares, |share| format!("{share:.places$}"));
    }
    let status = match estimate.exact {
        Some(0) => "unsolvable",
        _ if estimate.stopped.is_some() => "unfinished",
        _ => "solved",
    };
    json::begin(out, line, Some(board.size()), status);
    let (log10, error, exact) = (json!(estimate.log10), json!(estimate.error), estimate.exact.is_some());
    let _ = write!(out, r#","log10":{log10},"error":{error},"exact":{exact}"#);
    estimate.exact.inspect(|count| json::write_text(out, "count", &count.to_string()));
    if !estimate.squares.is_empty() {
        json::write_key(out, "squares", json!(estimate.squares));
        json::write_key(out, "squares_error", json!(estimate.squares_error));
    }
    json::end(out);
}
