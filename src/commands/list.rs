use super::solve::make_room;
use crate::batch::{Draft, Error, Run, Selection, Summary, TIME_SLICE, Unanswered};
use crate::board::{Board, INLINE_SIZE};
use crate::format::{Extent, Record, Style};

/// The first screenful of a large board's completions is written without delay.
const EAGER: u128 = 64;

impl Run<'_> {
    /// Writes each board's completions. With several boards, `# line L` heads each one's, except in JSON.
    pub fn list(mut self, selection: Selection) -> Result<Summary, Error> {
        // JSON says the line in each object, and has no comments.
        let has_headings = self.extent()? == Extent::Several && self.writer.style() != Style::Json;
        self.for_each(|draft, record| {
            if has_headings {
                draft.line(format_args!("# line {}", record.line));
            }
            draft.answer_in_parts(record, |draft, board| list(draft, record, board, selection))
        })
    }
}

fn list(draft: &mut Draft, record: Record, board: &Board, selection: Selection) -> Result<(), Unanswered> {
    let completions = if selection.fundamental {
        draft.solver.fundamental_solutions(board).map_err(|error| Unanswered::Refused(error.to_string()))?
    } else {
        draft.solver.completions(board)
    };
    draft.writer.style().check_size(board.size())?;
    let (is_large, mut since_flush) = (board.size() as usize > INLINE_SIZE, draft.solver.clock().stopwatch());
    for (earlier, placement) in (0..selection.limit.unwrap_or(u128::MAX)).zip(completions) {
        let placement = placement?;
        if is_large && earlier == 0 {
            make_room(draft, board.size())?;
        }
        draft.writer.placement(&mut draft.out.text, record.line, board, &placement);
        draft.writer.id(&mut draft.out.text, &record);
        draft.out.summary.listed += 1;
        // A large board's next completion may be long in coming.
        if is_large && (earlier < EAGER || since_flush.elapsed() > TIME_SLICE) {
            draft.flush()?;
            since_flush.restart();
        }
        draft.spill()?;
    }
    Ok(())
}
