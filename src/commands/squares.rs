//! Counts by square, and what they share with estimates: tables and heat maps.

use std::io::Write;

use super::pictures::{new_sheet, spooling};
use crate::batch::{Draft, Error, Run, Summary, Unanswered};
use crate::board::Board;
use crate::draw::Picture;
use crate::draw::svg::Layout;
use crate::format::Style;
use crate::sample::Estimate;

impl Run<'_> {
    /// Writes each board's count and its [counts by square](crate::Solver::count_by_square), or with [`Picture::Svg`]
    /// draws them.
    pub fn count_by_square(self, picture: Picture) -> Result<Summary, Error> {
        self.with_heat_maps(picture, |draft, line, board| {
            let (counts, out) = (draft.solver.count_by_square(board)?, &mut draft.out.text);
            draft.writer.count(out, line, board, counts[0].iter().sum());
            if draft.writer.style() == Style::Json {
                let texts: Vec<Vec<String>> =
                    counts.iter().map(|column| column.iter().map(u128::to_string).collect()).collect();
                draft.writer.add_key(out, "squares", serde_json::Value::from(texts));
            } else {
                write_table(out, &counts, u128::to_string);
            }
            Ok(Estimate::of_counts(&counts))
        })
    }

    /// Has `write` write the answer to each line's board. In SVG, heat maps of its results take the answers' place.
    pub(super) fn with_heat_maps(
        mut self,
        picture: Picture,
        mut write: impl FnMut(&mut Draft, u64, &Board) -> Result<Estimate, Unanswered>,
    ) -> Result<Summary, Error> {
        let mut sheet = (picture == Picture::Svg && self.writer.style() != Style::Json)
            .then(|| new_sheet(Layout::Gallery));
        let summary = self.for_each(|draft, record| {
            let (heading, mut stopped) = (format!("Line {}: ", record.line), None);
            draft.answer(record, |draft, board| {
                let found = write(draft, record.line, board)?;
                stopped = found.stopped;
                if let Some(sheet) = &mut sheet {
                    draft.out.text.clear();
                    let caption = format!("{heading}size {}, completions: {found}", board.size());
                    sheet
                        .add_shares(&caption, board, &found.squares, draft.writer.origin())
                        .map_err(spooling)?;
                }
                Ok(())
            })?;
            // Any text that is left is `Invalid Input` or `Unknown`, which gets a panel too.
            if let Some(sheet) = sheet.as_mut().filter(|_| !draft.out.text.is_empty()) {
                let word = std::mem::take(&mut draft.out.text);
                sheet.add(&(heading + String::from_utf8_lossy(&word).trim_end()), None).map_err(spooling)?;
            }
            stopped.map_or(Ok(()), |stopped| draft.report_stop(record.line, stopped))
        })?;
        sheet.map_or(Ok(summary), |sheet| self.append_sheet(sheet))
    }
}

/// Writes a number for each square as the board is drawn, with the top row first, and then an empty line.
pub(super) fn write_table<T>(out: &mut Vec<u8>, columns: &[Vec<T>], text: impl Fn(&T) -> String) {
    let width = columns.iter().flatten().map(|number| text(number).len()).max().unwrap_or(0);
    for row in (0..columns.len()).rev() {
        let numbers: Vec<String> =
            columns.iter().map(|column| format!("{:>width$}", text(&column[row]))).collect();
        let _ = writeln!(out, "{}{}", numbers.join(" "), if row == 0 { "\n" } else { "" });
    }
}
