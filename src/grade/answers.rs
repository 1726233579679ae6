//! Grades anyone's answers to a file of boards.

use crate::batch::{Draft, Error, Job, Run, Summary};
use crate::board::{Answer, Board};
use crate::format::claims::{Claim, Claims};
use crate::format::{Content, Reader, Record, Word, printable};
use crate::solve::Solver;

impl Run<'_> {
    /// Grades `answers` to the boards. It writes a line for each failure, which starts with `name`, and then
    /// a total. Any right placement passes.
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
        let claims = Claims::new(answers, self.writer.no_solution());
        let job = Grading { solver: self.solver.clone(), name: printable(name), claims };
        self.drive(job)
    }
}

enum Grade {
    Right,
    Wrong(String),
    /// The time ran out before a `No Solution` could be confirmed.
    Open,
}

fn grade(solver: &mut Solver, board: &Board, claim: &Claim) -> Grade {
    match claim {
        Claim::Placement(placement) => {
            board.verify(placement).map_or_else(|fault| Grade::Wrong(fault.to_string()), |()| Grade::Right)
        }
        Claim::Word(Word::NoSolution) => match solver.solve(board) {
            Answer::NoSolution => Grade::Right,
            Answer::Solved(_) => Grade::Wrong("the board has a solution".into()),
            Answer::Unknown => Grade::Open,
        },
        Claim::Word(word) => Grade::Wrong(format!("`{}` does not answer the board", word.as_str())),
        Claim::Garbled(cause) => Grade::Wrong(format!("garbled: {cause}")),
    }
}

struct Grading {
    solver: Solver,
    name: String,
    claims: Claims<'static>,
}

impl Job for Grading {
    fn answer(&mut self, record: Record, draft: &mut Draft) -> Result<(), Error> {
        // An invalid board has no right answer to grade, but keeps its place in the file.
        let (claim, Content::Board(board)) =
            (self.claims.next().map_err(Error::ReadAnswers)?, record.content)
        else {
            return Ok(());
        };
        draft.answers.summary.valid += 1;
        let remark = match claim.as_ref().map(|(_, claim)| grade(&mut self.solver, board, claim)) {
            Some(Grade::Right) => return Ok(()),
            Some(Grade::Open) => {
                draft.stopped(&self.solver)?;
                "the time ran out before `No Solution` could be confirmed".into()
            }
            Some(Grade::Wrong(reason)) => {
                draft.answers.summary.faults += 1;
                reason
            }
            None => {
                draft.answers.summary.faults += 1;
                "the answer is missing".into()
            }
        };
        let place = claim.map_or(String::new(), |(line, _)| format!(":{line}"));
        draft.line(format_args!("{}{place}: board on line {}: {remark}", self.name, record.line));
        Ok(())
    }

    fn finish(mut self, found: Summary, draft: &mut Draft) -> Result<(), Error> {
        let mut extra = 0;
        while let Some((line, _)) = self.claims.next().map_err(Error::ReadAnswers)? {
            extra += 1;
            draft.answers.summary.faults += 1;
            draft.line(format_args!("{}:{line}: an extra answer, after the last board", self.name));
            draft.spill()?;
        }
        let mut total =
            format!("{} of {} answers right", found.valid - found.faults - found.unknown, found.valid);
        for (count, what) in [(found.unknown, "left open"), (extra, "extra")] {
            if count > 0 {
                total += &format!(", {count} {what}");
            }
        }
        draft.line(total);
        Ok(())
    }
}
