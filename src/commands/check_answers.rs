//! Grades anyone's answers to a file of boards.

use std::io::Write;

use crate::batch::{Draft, Error, Event, Job, Run, Summary};
use crate::board::Board;
use crate::format::replies::{Claim, Reply};
use crate::format::{Content, Reader, Record, Style, Writer, json, printable};
use crate::grade::{Score, Verdict};
use crate::solve::Solver;

impl Run<'_> {
    /// Grades `answers` to the boards. It writes a line for each failure, which starts with `name`, and then
    /// a total; or with a writer of JSON, an object for each board. Any right placement passes.
    ///
    /// ```
    /// use nqueens::batch::Run;
    /// use nqueens::format::Reader;
    ///
    /// let (boards, answers, mut report) = (Reader::new(&b"4 1 2"[..]), Reader::new(&b"No Solution"[..]), Vec::new());
    /// assert_eq!(Run::new(boards, &mut report).check_answers("theirs", answers)?.faults, 1);
    /// assert_eq!(report, b"theirs:1: board on line 1: the board has a solution\n0 of 1 answers right\n");
    /// # Ok::<(), nqueens::batch::Error>(())
    /// ```
    pub fn check_answers(mut self, name: &str, answers: Reader<'static>) -> Result<Summary, Error> {
        self.reader = self.reader.with_replies(answers, self.writer.no_solution());
        let job = Grading { solver: self.solver.clone(), writer: self.writer.clone(), name: printable(name) };
        self.drive(job)
    }
}

#[derive(Clone)]
struct Grading {
    solver: Solver,
    writer: Writer,
    name: String,
}

impl Grading {
    fn is_json(&self) -> bool {
        self.writer.style() == Style::Json
    }

    /// Says so if `--lenient` would have made a difference.
    fn hint(&mut self, board: &Board, reply: Reply, claim: &Claim) -> Option<&'static str> {
        let lenient = reply.lenient_claim(board.size()).filter(|_| !matches!(claim, Claim::Word(_)))?;
        let would_pass = self.solver.judge(board, &lenient, self.writer.origin()).verdict == Verdict::Right;
        would_pass.then_some("`--lenient` would pass it").or_else(|| reply.lenient_hint())
    }

    fn write(&self, record: Record, score: &Score, draft: &mut Draft) {
        let Score { verdict, reason } = score;
        if self.is_json() {
            let text = &mut draft.answers.text;
            // Writing to a `Vec` cannot fail.
            let _ = write!(text, r#"{{"line":{},"verdict":"{}""#, record.line, verdict.as_str());
            json::write_text(text, "reason", reason);
            json::end(text);
        } else if matches!(record.content, Content::Board(_)) && *verdict != Verdict::Right {
            let place = record.reply.and_then(Reply::line).map_or(String::new(), |line| format!(":{line}"));
            draft.line(format_args!("{}{place}: board on line {}: {}", self.name, record.line, score.told()));
        }
    }

    /// What is no verdict stays out of the JSON.
    fn remark(&self, text: String, draft: &mut Draft) {
        if self.is_json() { draft.answers.events.push(Event::Note(text)) } else { draft.line(text) }
    }
}

impl Job for Grading {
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
    fn answer(&mut self, record: Record, draft: &mut Draft) -> Result<(), Error> {
        // An invalid board has no right answer to grade, but keeps its place in the file.
        let (Content::Board(board), Some(reply)) = (record.content, record.reply) else {
            self.write(
                record,
                &Score { verdict: Verdict::Unknown, reason: "the board cannot be read".into() },
                draft,
            );
            return Ok(());
        };
        draft.answers.summary.valid += 1;
        let claim = reply.claim(board.size());
        let mut score = self.solver.judge(board, &claim, self.writer.origin());
        match score.verdict {
            Verdict::Right if !self.is_json() => return Ok(()),
            Verdict::Right => {}
            Verdict::Unknown => {
                self.solver.last_stop().map_or(Ok(()), |stopped| draft.stopped(stopped, record.line))?
            }
            Verdict::Wrong | Verdict::Missing | Verdict::Garbled => {
                draft.answers.summary.faults += 1;
                score
                    .reason
                    .extend(self.hint(board, reply, &claim).into_iter().flat_map(|hint| ["; ", hint]));
            }
        }
        self.write(record, &score, draft);
        Ok(())
    }

    fn surplus(&mut self, line: u64, draft: &mut Draft) {
        draft.answers.summary.extra += 1;
        draft.answers.summary.faults += 1;
        self.remark(format!("{}:{line}: an extra answer, after the last board", self.name), draft);
    }

    fn finish(self, found: Summary, draft: &mut Draft) -> Result<(), Error> {
        let right = found.valid - (found.faults - found.extra) - found.unknown;
        let mut total = format!("{right} of {} answers right", found.valid);
        for (count, what) in [(found.unknown, "left open"), (found.extra, "extra")] {
            if count > 0 {
                total += &format!(", {count} {what}");
            }
        }
        self.remark(total, draft);
        Ok(())
    }
}
