use super::terminal::Terminal;
use super::words;
use crate::batch::{Draft, Error, Job, Run, Summary};
use crate::format::{Record, Style, Writer, explanation};
use crate::solve::Solver;

impl Run<'_> {
    /// Writes what [`Solver::explain`] finds for each board: as JSON if that is the writer's style, and
    /// otherwise in words, with a picture that may be `coloured` for a terminal.
    pub fn explain(self, coloured: bool) -> Result<Summary, Error> {
        let terminal = (self.writer.style() != Style::Json).then_some(Terminal { coloured });
        let job = Explaining { solver: self.solver.clone(), writer: self.writer.clone(), terminal };
        self.drive(job)
    }
}

#[derive(Clone)]
struct Explaining {
    solver: Solver,
    writer: Writer,
    /// `None` for JSON.
    terminal: Option<Terminal>,
}

impl Job for Explaining {
    const IS_QUICK: bool = false;

    fn fork(&self) -> Option<Self> {
        Some(self.clone())
    }

    fn solver(&mut self) -> Option<&mut Solver> {
        Some(&mut self.solver)
    }

    fn writer(&self) -> Option<&Writer> {
        Some(&self.writer)
    }

    fn separator(&self) -> &'static str {
        if self.terminal.is_some() { "\n" } else { "" }
    }

    fn answer(&mut self, record: Record, draft: &mut Draft) -> Result<(), Error> {
        let start = draft.answers.text.len();
        if self.terminal.is_some() {
            draft.answers.text.extend(format!("{}Line {}: ", self.separator(), record.line).bytes());
        }
        let Some(board) = draft.board(&self.writer, record) else {
            return Ok(());
        };
        let explained = self.solver.explain(board);
        // An explanation that was cut short by the cancel flag is not written.
        if self.solver.is_cancelled() {
            draft.answers.text.truncate(start);
            return Err(Error::Cancelled);
        }
        draft.answers.summary.valid += 1;
        match (explained, &self.terminal) {
            (Ok(found), Some(terminal)) => words::write(draft, terminal, board, &found, self.writer.origin()),
            (Ok(found), None) => {
                explanation::write(&mut draft.answers.text, record.line, board, &found, self.writer.origin())
            }
            (Err(_), _) => draft.write_unknown(&self.solver, &self.writer, record.line, board)?,
        }
        Ok(())
    }
}
