use super::pictures::{new_sheet, spooling};
use crate::batch::{Cost, Draft, Error, Run, Summary};
use crate::board::Board;
use crate::draw::svg::Layout;
use crate::draw::{self, Picture, Terminal};
use crate::explain::{Explanation, json};
use crate::format::Style;
use crate::proof::Proof;
use crate::runtime::Stopped;

/// The memory that writing one square or weight takes: its copies, and its text in a buffer that doubles.
const ITEM_BYTES: u64 = 64;

impl Run<'_> {
    /// Writes what [`Solver::explain`](crate::Solver::explain) finds for each board: as JSON if that is the writer's
    /// style, and otherwise in words and this kind of picture.
    pub fn explain(self, picture: Picture) -> Result<Summary, Error> {
        match picture.terminal() {
            _ if self.writer.style() == Style::Json => self.explain_in_json(),
            Some(terminal) => self.explain_in_text(terminal),
            None => self.explain_in_svg(),
        }
    }

    fn explain_in_json(mut self) -> Result<Summary, Error> {
        self.map(Cost::Unbounded, |draft, record| {
            draft.answer(record, |draft, board| {
                let explanation = explain(draft, board)?;
                json::write(&mut draft.out.text, record.line, board, &explanation, draft.writer.origin());
                Ok(())
            })
        })
    }

    fn explain_in_text(self, terminal: Terminal) -> Result<Summary, Error> {
        let json = &self.reader.options().option("output_format", "json");
        self.without_first_empty_line().map(Cost::Unbounded, |draft, record| {
            let start = draft.out.text.len();
            draft.answer(record, |draft, board| {
                let explanation = explain(draft, board)?;
                draft.out.text.extend(
                    draw::explain::text(terminal, board, &explanation, draft.writer.origin()).bytes(),
                );
                if board.size() > Terminal::MAX_SIZE {
                    draft.line(format_args!("The board is too large to draw here; {json} has every detail."));
                }
                Ok(())
            })?;
            draft.out.text.splice(start..start, format!("\nLine {}: ", record.line).bytes());
            Ok(())
        })
    }

    fn explain_in_svg(mut self) -> Result<Summary, Error> {
        let mut sheet = new_sheet(Layout::Column);
        self.for_each(|draft, record| {
            let heading = format!("Line {}: ", record.line);
            draft.answer(record, |draft, board| {
                let explanation = explain(draft, board)?;
                let added = draw::explain::add_panels(
                    &mut sheet,
                    &heading,
                    board,
                    &explanation,
                    draft.writer.origin(),
                );
                Ok(added.map_err(spooling)?)
            })?;
            // Any text is `Invalid Input` or `Unknown`, which gets a panel too.
            match String::from_utf8_lossy(&std::mem::take(&mut draft.out.text)).trim_end() {
                "" => Ok(()),
                word => sheet.add(&(heading + word), None).map_err(spooling),
            }
        })?;
        self.append_sheet(sheet)
    }
}

/// An explanation is not written if the cancel flag cut it short, or if there is no memory for that.
fn explain(draft: &mut Draft, board: &Board) -> Result<Explanation, Stopped> {
    let explanation = draft.solver.explain(board)?;
    draft.solver.check_cancel_flag()?;
    draft.solver.reserve(ITEM_BYTES * items(&explanation) as u64).map(|_fits| explanation)
}

/// The number of squares and weights in an explanation.
fn items(explanation: &Explanation) -> usize {
    match explanation {
        Explanation::Solvable { example, viable, .. } => example.size() as usize + viable.len(),
        Explanation::Unsolvable { proof: Proof::Weights(weights), core, .. } => {
            core.len()
                + weights.columns.len()
                + weights.rows.len()
                + weights.sums.len()
                + weights.differences.len()
        }
        Explanation::Unsolvable { core, .. } => core.len(),
    }
}
