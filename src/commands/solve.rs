use super::Express;
use crate::batch::{Cost, Draft, Error, Event, Run, Summary, Unanswered};
use crate::board::{Answer, Board};
use crate::runtime::{Effort, Stopped};

/// Past this size, the text of an answer counts toward the memory limit.
const LARGE: u32 = 1000;

impl Run<'_> {
    /// Writes a completion, `No Solution` or `Unknown` for each board.
    pub fn solve(self) -> Result<Summary, Error> {
        let express = Express::solving(&self.solver, &self.writer);
        self.with_shortcut(move |batch, text| express.answer(batch, text)).solve_each(false)
    }

    /// Like [`Self::solve`], by [`Solver::solve_with_effort`](crate::Solver::solve_with_effort). Each board's effort is
    /// an [`Event`], and in JSON a part of its answer.
    pub fn solve_with_effort(self) -> Result<Summary, Error> {
        self.solve_each(true)
    }

    fn solve_each(mut self, with_effort: bool) -> Result<Summary, Error> {
        self.map(Cost::Microseconds, move |draft, record| {
            draft.answer(record, |draft, board| {
                draft.writer.style().check_size(board.size())?;
                if !with_effort {
                    let answer = draft.solver.solve(board);
                    return write(draft, record.line, board, &answer);
                }
                let (answer, effort) = draft.solver.solve_with_effort(board);
                write(draft, record.line, board, &answer)?;
                let (Effort { engine, nodes, work, .. }, seconds) = (&effort, effort.time.as_secs_f64());
                let object = format_args!(
                    r#"{{"engine":"{engine}","nodes":{nodes},"work":{work},"seconds":{seconds:.9}}}"#
                );
                draft.writer.add_key(&mut draft.out.text, "effort", object);
                draft.out.events.push(Event::Effort(effort));
                Ok(())
            })
        })
    }
}

#[inline(always)]
fn write(draft: &mut Draft, line: u64, board: &Board, answer: &Answer) -> Result<(), Unanswered> {
    let stopped = match answer {
        Answer::Unknown => draft.solver.last_stop(),
        Answer::Solved(_) if board.size() > LARGE => make_room(draft, board.size()).err(),
        _ => None,
    };
    if let Some(stopped) = stopped {
        draft.report_stop(line, stopped)?;
        let proved = draft.solver.take_proved_queens();
        draft.out.events.extend((!proved.is_empty()).then_some(Event::Proved(line, proved)));
    }
    draft.writer.answer(
        &mut draft.out.text,
        line,
        board,
        if stopped.is_some() { &Answer::Unknown } else { answer },
    );
    Ok(())
}

/// Grows the buffer for the text of a placement of this size, if there is the memory for that and the placement.
#[cold]
pub(super) fn make_room(draft: &mut Draft, size: u32) -> Result<(), Stopped> {
    let bytes = draft.writer.most_bytes(size);
    let _room = draft.solver.reserve(bytes as u64 + 4 * u64::from(size))?;
    draft.out.text.reserve_exact(bytes);
    Ok(())
}
