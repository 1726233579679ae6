use crate::batch::{Draft, Error, Event, Run, Summary, Unanswered};
use crate::board::Board;
use crate::draw::trace::{Narrator, TraceEnd, TraceForm};
use crate::explain::Trace;
use crate::format::{Extent, Style};
use crate::runtime::{Budget, Stopped};

/// The work of making and writing one step.
const STEP_WORK: u64 = 128;

impl Run<'_> {
    /// Writes up to `limit` steps of each board's [trace](Board::trace): as JSON if that is the writer's style, and
    /// otherwise in words.
    ///
    /// ```
    /// use nqueens::batch::Run;
    /// use nqueens::format::Reader;
    ///
    /// let mut text = Vec::new();
    /// Run::new(Reader::new(&b"4"[..]), &mut text).trace(u64::MAX)?;
    /// assert!(text.ends_with(b"Solved in 12 steps.\n"));
    /// # Ok::<(), nqueens::batch::Error>(())
    /// ```
    pub fn trace(mut self, limit: u64) -> Result<Summary, Error> {
        if self.writer.style() == Style::Json {
            return self.for_each(|draft, record| {
                draft.answer(record, |draft, board| trace(draft, record.line, board, TraceForm::Json, limit))
            });
        }
        self.without_first_empty_line().for_each(|draft, record| {
            draft.out.text.extend(format!("\nLine {}: ", record.line).bytes());
            draft.answer(record, |draft, board| trace(draft, record.line, board, TraceForm::Words, limit))
        })
    }

    /// Like [`Self::trace`], for exactly one board, as an HTML page that fetches nothing.
    pub fn trace_as_page(mut self, limit: u64) -> Result<Summary, Error> {
        if self.extent()? != Extent::One {
            return Err(Error::Refused("a page is of exactly one board".into()));
        }
        self.for_each(|draft, record| {
            draft.answer_in_parts(record, |draft, board| {
                trace(draft, record.line, board, TraceForm::Page, limit)
            })
        })
    }
}

fn trace(draft: &mut Draft, line: u64, board: &Board, form: TraceForm, limit: u64) -> Result<(), Unanswered> {
    let too_large = || Unanswered::Refused(format!("a trace is limited to size {}", Trace::MAX_SIZE));
    let mut trace = board.trace().ok_or_else(too_large)?;
    let narrator = Narrator { form, board, origin: draft.writer.origin() };
    draft.out.text.extend(narrator.start(&trace).bytes());
    let (mut budget, mut steps) = (Budget::unlimited(&draft.solver.watch()), 0);
    let mut allowed = budget.watch.check();
    let end = loop {
        match (trace.next(), allowed) {
            (None, _) => break if trace.is_solved() { TraceEnd::Solved } else { TraceEnd::Unsolvable },
            (Some(_), _) if steps == limit => break TraceEnd::Limit,
            (Some(_), Err(stopped)) => break draft.report_stop(line, stopped).map(|()| TraceEnd::Timeout)?,
            (Some(step), Ok(())) => {
                steps += 1;
                draft.line(narrator.step(steps, step, &trace));
                draft.spill()?;
                allowed = budget.spend(STEP_WORK);
            }
        }
    };
    let count = format!("{steps} step{}", if steps == 1 { "" } else { "s" });
    // These lines are a released output format, flags and all.
    let words = match end {
        TraceEnd::Solved => format!("Solved in {count}."),
        TraceEnd::Unsolvable => format!("No solution: after {count}, nothing is left to try."),
        TraceEnd::Limit => format!("Cut short by --limit, after {count}."),
        TraceEnd::Timeout if allowed == Err(Stopped::WORK) => {
            format!("Cut short by the work budget, after {count}.")
        }
        TraceEnd::Timeout => format!("Cut short by --timeout, after {count}."),
    };
    draft.line(narrator.end(line, steps, end, &words));
    if form == TraceForm::Page && matches!(end, TraceEnd::Limit | TraceEnd::Timeout) {
        draft.out.events.push(Event::Note(words.to_lowercase()));
    }
    Ok(())
}
