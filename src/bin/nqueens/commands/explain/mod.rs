mod json;
mod words;

use anyhow::Result;
use nqueens::Answer;
use nqueens::format::{Content, Writer};

use crate::cli::{Explain, ExplainFormat};
use crate::draw::Terminal;
use crate::machine;
use crate::report::Report;

pub fn run(arguments: &Explain, report: &mut Report) -> Result<()> {
    let (mut input, mut output) = super::open("explain", &arguments.streams, None, report)?;
    let mut solver = machine::solver(&arguments.effort)?;
    let (writer, in_words) = (Writer::new(arguments.format.into()), arguments.format == ExplainFormat::Text);
    let mut terminal = Terminal::new(arguments.colouring.color, &output);
    let progress = input.progress(report.quiet);
    super::for_each_record(&mut input, &mut output, report, Some(&progress), |record, output, findings| {
        let explained = match record.content {
            Content::Board(board) => Ok((board, solver.explain(board))),
            Content::Invalid(error) => Err(&error.cause),
            Content::Word(_) | Content::Heading => return Ok(()),
        };
        // An explanation that a signal cut short is not written.
        output.flush()?;
        if in_words {
            terminal.start_item(output);
            output.buffer.extend(format!("Line {}: ", record.line).bytes());
        }
        findings.valid += u64::from(explained.is_ok());
        match explained {
            Ok((board, Ok(explanation))) if in_words => words::write(output, &terminal, board, &explanation),
            Ok((board, Ok(explanation))) => output.line(json::object(record.line, board, &explanation)?),
            Ok((board, Err(_))) => {
                findings.unknown += 1;
                writer.answer(&mut output.buffer, record.line, board, &Answer::Unknown);
            }
            Err(cause) => writer.invalid(&mut output.buffer, record.line, cause),
        }
        output.flush()
    })?;
    output.finish()
}
