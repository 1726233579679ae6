use crate::batch::TIME_SLICE;
use crate::batch::{Draft, Error, Job, Run, Selection, Summary};
use crate::board::Board;
use crate::count::CountError;
use crate::format::{Extent, Record, Style, Writer};
use crate::solve::small::suits_vector_search;
use crate::solve::{Completions, Solver};

/// A screenful. So many of a large board's completions are each written at once.
const EAGER: u128 = 64;

impl Run<'_> {
    /// Writes each board's completions. With several boards, `# line L` heads each one's, except in JSON.
    pub fn list(mut self, selection: Selection) -> Result<Summary, Error> {
        let several = matches!(self.reader.look_ahead().map_err(Error::Read)?, Extent::Several);
        // JSON says the line in each object, and has no comments.
        let headed = several && self.writer.style() != Style::Json;
        let job = Listing { solver: self.solver.clone(), writer: self.writer.clone(), selection, headed };
        self.drive(job)
    }
}

struct Listing {
    solver: Solver,
    writer: Writer,
    selection: Selection,
    headed: bool,
}

impl Job for Listing {
    const IS_QUICK: bool = false;

    fn solver(&mut self) -> Option<&mut Solver> {
        Some(&mut self.solver)
    }

    fn answer(&mut self, record: Record, draft: &mut Draft) -> Result<(), Error> {
        if self.headed {
            draft.line(format_args!("# line {}", record.line));
        }
        let Some(board) = draft.board(&self.writer, record) else {
            self.writer.id(&mut draft.answers.text, &record);
            return Ok(());
        };
        if self.selection.fundamental && !board.is_empty() {
            draft.write_refusal(&self.writer, record.line, &CountError::NotEmpty.to_string());
        } else if let Some(cause) = self.writer.style().refusal(board.size()) {
            draft.write_refusal(&self.writer, record.line, cause);
        } else {
            draft.answers.summary.valid += 1;
            return self.list(record, board, draft);
        }
        self.writer.id(&mut draft.answers.text, &record);
        Ok(())
    }
}

impl Listing {
    fn list(&self, record: Record, board: &Board, draft: &mut Draft) -> Result<(), Error> {
        let Selection { limit, fundamental } = self.selection;
        let mut completions = if fundamental {
            Completions::fundamental(&self.solver, board)
        } else {
            self.solver.completions(board)
        };
        let (mut listed, mut since_flush) = (0, self.solver.clock().stopwatch());
        while listed < limit.unwrap_or(u128::MAX)
            && let Some(found) = completions.next()
        {
            let placement = match found {
                Ok(placement) => placement,
                Err(stopped) => {
                    draft.write_unknown(stopped, &self.writer, record.line, board)?;
                    self.writer.id(&mut draft.answers.text, &record);
                    break;
                }
            };
            self.writer.placement(&mut draft.answers.text, record.line, board, &placement);
            self.writer.id(&mut draft.answers.text, &record);
            listed += 1;
            draft.answers.summary.listed += 1;
            // Past the small sizes the next completion may be long in coming.
            if !suits_vector_search(board) && (listed <= EAGER || since_flush.elapsed() > TIME_SLICE) {
                draft.flush()?;
                since_flush = self.solver.clock().stopwatch();
            }
            draft.spill()?;
        }
        Ok(())
    }
}
