use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Mutex;

use crate::batch::{Cost, Draft, Error, Event, Run, Summary};
use crate::board::Board;
use crate::format::replies::{Claim, Reply, extracted};
use crate::format::write::json;
use crate::format::{Content, Reader, Record, Style, printable};
use crate::grade::{Score, Verdict, pass_at};
use crate::runtime::Stopped;
use crate::runtime::threads::lock;

/// How many boards had each number of right answers and of answers.
type Tallies = BTreeMap<(u64, u64), u64>;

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
    pub fn check_answers(self, name: &str, answers: Reader<'static>) -> Result<Summary, Error> {
        self.check_answers_pass_at(name, answers, &[])
    }

    /// Like [`Self::check_answers`]. Unless `ks` is empty, a board with an `id` takes every answer that has that id,
    /// and the report ends with the boards' mean [`pass_at`] for each of `ks`.
    pub fn check_answers_pass_at(
        mut self,
        name: &str,
        answers: Reader<'static>,
        ks: &[u64],
    ) -> Result<Summary, Error> {
        self = self.with_replies(answers, !ks.is_empty());
        let (name, tallies) = (&printable(name), Mutex::new(Tallies::new()));
        let found = self.map(Cost::Microseconds, |draft, record| {
            match (record.content, record.reply) {
                (Content::Board(board), Some(reply)) if ks.is_empty() => {
                    grade(draft, record, board, reply, name)?;
                }
                (Content::Board(board), Some(reply)) => {
                    let (mut right, mut all) = (0, 0);
                    for reply in reply.with_further() {
                        (right, all) =
                            (right + u64::from(grade(draft, record, board, reply, name)?), all + 1);
                    }
                    *lock(&tallies).entry((right, all)).or_default() += 1;
                }
                _ => grade_without_a_board(draft, record, name),
            }
            Ok(())
        })?;
        let right = found.valid - (found.faults - found.extra) - found.unknown;
        let mut total = format!("{right} of {} answers right", found.valid);
        for (count, what) in [(found.unknown, "left open"), (found.extra, "extra")] {
            if count > 0 {
                total += &format!(", {count} {what}");
            }
        }
        self.append(|draft| {
            remark(draft, total);
            ks.iter().for_each(|&k| remark(draft, mean_pass_at(k, &lock(&tallies))));
            Ok(())
        })
    }
}

/// Grades one answer, and returns whether it is right.
#[inline(always)]
fn grade(draft: &mut Draft, record: Record, board: &Board, reply: Reply, name: &str) -> Result<bool, Error> {
    draft.out.summary.valid += 1;
    let claim = draft.claim(record.line, board, reply);
    let mut score = draft.solver.judge(board, &claim, draft.writer.origin());
    let is_right = score.verdict == Verdict::Right;
    if !is_right || draft.writer.style() == Style::Json {
        // An answer that was not read started no search, so the solver's last stop is another board's.
        let stopped = draft.solver.last_stop().filter(|_| !matches!(claim, Claim::Unread(_)));
        draft.solver.explain_failure(
            &mut score,
            board,
            claim,
            |leniency| reply.claim(board, leniency),
            reply.options(),
        );
        report(draft, record, board, reply, name, score, stopped)?;
    }
    Ok(is_right)
}

fn report(
    draft: &mut Draft,
    record: Record,
    board: &Board,
    reply: Reply,
    name: &str,
    mut score: Score,
    stopped: Option<Stopped>,
) -> Result<(), Error> {
    let (line, text) = reply.found();
    match (score.verdict, stopped) {
        (Verdict::Right, _) => {}
        (Verdict::Unknown, Some(stopped)) => draft.report_stop(record.line, stopped)?,
        (Verdict::Unknown, _) => draft.out.summary.unknown += 1,
        _ => {
            draft.out.summary.faults += 1;
            score.reason.extend(reply.doubt(record.id().is_some()).map(|doubt| format!("; {doubt}")));
        }
    }
    if draft.writer.style() == Style::Json {
        score.extracted = extracted(text, board.size(), reply.options());
        write_json(draft, record, &score, reply.options().scoring.extract);
    } else {
        let place = line.map_or(String::new(), |line| format!(":{line}"));
        draft.line(format_args!("{name}{place}: board on line {}: {}", record.line, score.told()));
    }
    Ok(())
}

#[cold]
fn grade_without_a_board(draft: &mut Draft, record: Record, name: &str) {
    if let Some(cause) = record.surplus() {
        draft.out.summary.extra += 1;
        draft.out.summary.faults += 1;
        remark(draft, format!("{name}:{}: an extra answer, {cause}", record.line));
    } else if draft.writer.style() == Style::Json {
        // An invalid board has no right answer to grade, but keeps its place in the file.
        write_json(draft, record, &Score::new(Verdict::Unknown, "the board cannot be read".into()), false);
    }
}

fn write_json(draft: &mut Draft, record: Record, score: &Score, extracts: bool) {
    // Writing to a `Vec` cannot fail.
    let text = &mut draft.out.text;
    let _ = write!(text, r#"{{"line":{},"verdict":"{}""#, record.line, score.verdict.as_str());
    json::write_text(text, "reason", &score.reason);
    if score.verdict == Verdict::Wrong {
        json::write_key(text, "attacks", score.attacks);
    }
    if extracts {
        json::write_key(text, "extracted", serde_json::Value::from(score.extracted.as_deref()));
    }
    json::end(text);
    draft.writer.id(text, &record);
}

/// Such as `pass@5 0.250`.
fn mean_pass_at(k: u64, tallies: &Tallies) -> String {
    let boards: u64 = tallies.values().sum();
    let weighted =
        |(&(right, all), &count): (&(u64, u64), &u64)| Some(pass_at(k, right, all)? * count as f64);
    match tallies.iter().map(weighted).sum::<Option<f64>>().filter(|_| boards > 0) {
        Some(sum) => format!("pass@{k} {:.3}", sum / boards as f64),
        None => {
            let short: u64 = tallies.iter().filter(|&(&(_, all), _)| all < k).map(|(_, count)| count).sum();
            format!(
                "pass@{k} is undefined: {short} of {boards} boards have fewer than {k} answers under their id"
            )
        }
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
