use std::io::Write;

use crate::batch::{Cost, Draft, Error, Event, Run, Summary};
use crate::board::Board;
use crate::format::replies::{Claim, Reply};
use crate::format::{Content, Reader, Record, Style, json, printable};
use crate::grade::{Score, Verdict};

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
        self = self.with_replies(answers);
        let name = &printable(name);
        let found = self.map(Cost::Microseconds, |draft, record| grade(draft, record, name))?;
        let right = found.valid - (found.faults - found.extra) - found.unknown;
        let mut total = format!("{right} of {} answers right", found.valid);
        for (count, what) in [(found.unknown, "left open"), (found.extra, "extra")] {
            if count > 0 {
                total += &format!(", {count} {what}");
            }
        }
        self.append(|draft| {
            remark(draft, total);
            Ok(())
        })
    }
}

#[inline]
fn grade(draft: &mut Draft, record: Record, name: &str) -> Result<(), Error> {
    let (Content::Board(board), Some(reply)) = (record.content, record.reply) else {
        grade_without_a_board(draft, record, name);
        return Ok(());
    };
    draft.out.summary.valid += 1;
    let claim = reply.claim(board.size());
    let mut score = draft.solver.judge(board, &claim, draft.writer.origin());
    match (score.verdict, draft.solver.last_stop()) {
        (Verdict::Right, _) if draft.writer.style() != Style::Json => return Ok(()),
        (Verdict::Right, _) => {}
        (Verdict::Unknown, Some(stopped)) => draft.report_stop(record.line, stopped)?,
        _ => {
            draft.out.summary.faults += 1;
            score.reason.extend(hint(draft, board, reply, &claim).map(|hint| format!("; {hint}")));
        }
    }
    write(draft, record, name, &score);
    Ok(())
}

#[cold]
fn grade_without_a_board(draft: &mut Draft, record: Record, name: &str) {
    if record.is_surplus() {
        draft.out.summary.extra += 1;
        draft.out.summary.faults += 1;
        remark(draft, format!("{name}:{}: an extra answer, after the last board", record.line));
    } else {
        // An invalid board has no right answer to grade, but keeps its place in the file.
        write(
            draft,
            record,
            name,
            &Score { verdict: Verdict::Unknown, reason: "the board cannot be read".into() },
        );
    }
}

/// Says so if lenient reading would have made a difference.
fn hint(draft: &mut Draft, board: &Board, reply: Reply, claim: &Claim) -> Option<String> {
    let lenient = reply.lenient_claim(board.size()).filter(|_| !matches!(claim, Claim::Word(_)))?;
    reply.lenient_hint(draft.solver.judge(board, &lenient, draft.writer.origin()).verdict == Verdict::Right)
}

fn write(draft: &mut Draft, record: Record, name: &str, score: &Score) {
    if draft.writer.style() == Style::Json {
        let text = &mut draft.out.text;
        // Writing to a `Vec` cannot fail.
        let _ = write!(text, r#"{{"line":{},"verdict":"{}""#, record.line, score.verdict.as_str());
        json::write_text(text, "reason", &score.reason);
        json::end(text);
        draft.writer.id(text, &record);
    } else if matches!(record.content, Content::Board(_)) {
        let place = record.reply.and_then(Reply::line).map_or(String::new(), |line| format!(":{line}"));
        draft.line(format_args!("{name}{place}: board on line {}: {}", record.line, score.told()));
    }
}

/// A line that is no verdict, which JSON output has no place for.
fn remark(draft: &mut Draft, text: String) {
    if draft.writer.style() == Style::Json {
        draft.out.events.push(Event::Note(text))
    } else {
        draft.line(text)
    }
}
