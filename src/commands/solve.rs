use std::sync::Arc;

use super::express::Express;
use crate::batch::{Draft, Error, Event, Job, Run, Summary};
use crate::board::Answer;
use crate::format::{Batch, Record, Writer};
use crate::runtime::Reservation;
use crate::solve::Solver;

impl Run<'_> {
    /// Writes a completion, `No Solution` or `Unknown` for each board.
    pub fn solve(self) -> Result<Summary, Error> {
        let express = Some(Arc::new(Express::solving(&self.solver, &self.writer)));
        let job = Solving { solver: self.solver.clone(), writer: self.writer.clone(), express };
        self.drive(job)
    }

    /// Like [`Self::solve`], by [`Solver::solve_with_effort`]. Each board's effort is an [`Event`], and in
    /// JSON a part of its answer.
    pub fn solve_with_effort(self) -> Result<Summary, Error> {
        let job = Solving { solver: self.solver.clone(), writer: self.writer.clone(), express: None };
        self.drive(job)
    }
}

/// Past this size, the text of an answer is a part of the memory that counts.
const LARGE: u32 = 1000;

#[derive(Clone)]
struct Solving {
    solver: Solver,
    writer: Writer,
    /// `None` if each board's effort is wanted.
    express: Option<Arc<Express>>,
}

impl Solving {
    /// The answer, or `Unknown` if there is no memory for its text.
    #[cold]
    fn make_room(&mut self, answer: Answer, text: &mut Vec<u8>) -> Answer {
        let Answer::Solved(placement) = &answer else {
            return answer;
        };
        let (bytes, mut watch) = (self.writer.most_bytes(placement.size()), self.solver.watch());
        watch.start(None);
        match Reservation::new(bytes as u64 + 4 * u64::from(placement.size()), &watch) {
            Ok(_room) => text.reserve_exact(bytes),
            Err(stopped) => return self.solver.unknown(stopped),
        }
        answer
    }
}

impl Job for Solving {
    fn fork(&self) -> Option<Self> {
        Some(self.clone())
    }

    fn solver(&mut self) -> Option<&mut Solver> {
        Some(&mut self.solver)
    }

    fn writer(&self) -> Option<&Writer> {
        Some(&self.writer)
    }

    #[inline]
    fn express(&self, batch: &mut Batch, text: &mut Vec<u8>) -> u64 {
        self.express.as_ref().map_or(0, |express| express.answer(batch, text))
    }

    #[inline(always)]
    fn answer(&mut self, record: Record, draft: &mut Draft) -> Result<(), Error> {
        let Some(board) = draft.board(&self.writer, record) else {
            return Ok(());
        };
        if let Some(cause) = self.writer.style().refusal(board.size()) {
            draft.write_refusal(&self.writer, record.line, cause);
            return Ok(());
        }
        let (answer, effort) = if self.express.is_some() {
            (self.solver.solve(board), None)
        } else {
            let (answer, effort) = self.solver.solve_with_effort(board);
            (answer, Some(effort))
        };
        let answer =
            if board.size() > LARGE { self.make_room(answer, &mut draft.answers.text) } else { answer };
        if let (Answer::Unknown, Some(stopped)) = (&answer, self.solver.last_stop()) {
            draft.stopped(stopped, record.line)?;
            let proved = self.solver.take_proved_queens();
            draft.answers.events.extend((!proved.is_empty()).then_some(Event::Proved(record.line, proved)));
        }
        draft.answers.summary.valid += 1;
        self.writer.answer(&mut draft.answers.text, record.line, board, &answer);
        if let Some(effort) = effort {
            self.writer.effort(&mut draft.answers.text, &effort);
            draft.answers.events.push(Event::Effort(effort));
        }
        Ok(())
    }
}
