use anyhow::Result;
use nqueens::format::{Content, Word};

use crate::cli::Check;
use crate::report::{Findings, Report};

pub fn run(arguments: &Check, report: &mut Report) -> Result<()> {
    let (mut input, mut output) =
        super::open("check", &arguments.streams, Some(arguments.wording.no_solution()), report)?;
    let progress = input.progress(report.quiet);
    super::for_each_record(&mut input, &mut output, report, Some(&progress), |record, output, findings| {
        match record.content {
            Content::Board(board) => {
                findings.valid += 1;
                match board.check() {
                    Ok(()) => output.line("Valid"),
                    Err(fault) => {
                        findings.faults += 1;
                        output.line(format_args!("Invalid: {fault}"));
                    }
                }
            }
            // Without its board there is nothing to check, so the word is passed on.
            Content::Word(word) => {
                pass_on(word, record.line, findings);
                output.line(word.as_str());
            }
            Content::Invalid(_) | Content::Heading => output.line(Word::InvalidInput.as_str()),
        }
        Ok(())
    })?;
    output.finish()
}

/// An answer word leaves this run with the status that it gave the run that wrote it.
pub fn pass_on(word: Word, line: u64, findings: &mut Findings) {
    findings.valid += 1;
    match word {
        Word::NoSolution => {}
        Word::Unknown => findings.unknown += 1,
        Word::InvalidInput => findings.refuse(line, "this answer is `Invalid Input`"),
    }
}
