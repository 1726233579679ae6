//! `check --answers`: grades anyone's answers to a file of boards.

use std::path::Path;

use anyhow::Result;
use nqueens::format::Content;
use nqueens::{Answer, Board, Solver};

use crate::cli::Check;
use crate::input::{Claim, Claims, Input};
use crate::machine;
use crate::output::Output;
use crate::report::{Report, printable};
use crate::signals;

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
        Claim::Word(nqueens::format::Word::NoSolution) => match solver.solve(board) {
            Answer::NoSolution => Grade::Right,
            Answer::Solved(_) => Grade::Wrong("the board has a solution".into()),
            Answer::Unknown => Grade::Open,
        },
        Claim::Word(word) => Grade::Wrong(format!("`{}` does not answer the board", word.as_str())),
        Claim::Garbled(cause) => Grade::Wrong(format!("garbled: {cause}")),
    }
}

pub fn run(arguments: &Check, answers: &Path, report: &mut Report) -> Result<()> {
    report.quiet = arguments.streams.reading.quiet;
    let mut input = Input::boards("check", &arguments.streams, None)?;
    let mut claims = Claims::open(answers, &input, arguments.wording.no_solution())?;
    let mut output =
        Output::open(arguments.streams.output.as_deref(), &[&input.handle, &claims.input.handle])?;
    let mut solver = machine::solver(&arguments.effort)?;
    let (name, progress) = (printable(&claims.input.name), input.progress(report.quiet));

    super::for_each_record(&mut input, &mut output, report, Some(&progress), |record, output, findings| {
        // An invalid board has no right answer to grade, but keeps its place in the file.
        let (claim, Content::Board(board)) = (claims.next()?, record.content) else {
            return Ok(());
        };
        findings.valid += 1;
        let (place, grade) = match &claim {
            Some((line, claim)) => (format!(":{line}"), grade(&mut solver, board, claim)),
            None => (String::new(), Grade::Wrong("the answer is missing".into())),
        };
        let remark = match grade {
            Grade::Right => return Ok(()),
            Grade::Wrong(reason) => {
                findings.faults += 1;
                reason
            }
            Grade::Open => {
                signals::check()?;
                findings.unknown += 1;
                "the time ran out before `No Solution` could be confirmed".into()
            }
        };
        output.line(format_args!("{name}{place}: board on line {}: {remark}", record.line));
        Ok(())
    })?;

    let found = &mut report.findings;
    let mut total =
        format!("{} of {} answers right", found.valid - found.faults - found.unknown, found.valid);
    let mut extra = 0;
    while let Some((line, _)) = claims.next()? {
        extra += 1;
        found.faults += 1;
        output.line(format_args!("{name}:{line}: an extra answer, after the last board"));
        output.spill()?;
    }
    for (count, what) in [(found.unknown, "left open"), (extra, "extra")] {
        if count > 0 {
            total += &format!(", {count} {what}");
        }
    }
    output.line(total);
    output.finish()
}
