use anyhow::Result;
use nqueens::Board;
use nqueens::format::{Content, Word};

use crate::cli::Show;
use crate::draw::{Scene, Svg, Terminal};
use crate::input::{Claim, Claims, Input};
use crate::output::Output;
use crate::report::Report;

enum Canvas {
    Terminal(Terminal),
    Svg(Svg),
}

impl Canvas {
    fn add(&mut self, output: &mut Output, caption: &str, scene: Option<&Scene>) -> Result<()> {
        match self {
            Self::Svg(svg) => svg.add(caption, scene)?,
            Self::Terminal(terminal) => {
                terminal.start_item(output);
                output.line(caption);
                scene.inspect(|scene| terminal.draw(output, scene));
            }
        }
        Ok(())
    }
}

pub fn run(arguments: &Show, report: &mut Report) -> Result<()> {
    let (streams, no_solution) = (&arguments.streams, arguments.wording.no_solution());
    report.quiet = streams.reading.quiet;
    let mut input = Input::boards("show", streams, arguments.answers.is_none().then_some(no_solution))?;
    let mut claims =
        arguments.answers.as_deref().map(|path| Claims::open(path, &input, no_solution)).transpose()?;
    let answers_handle = claims.as_ref().map_or(&None, |claims| &claims.input.handle);
    let mut output = Output::open(streams.output.as_deref(), &[&input.handle, answers_handle])?;
    let extension = streams.output.as_deref().and_then(|path| path.extension());
    let mut canvas = if extension.is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
        Canvas::Svg(Svg::new())
    } else {
        Canvas::Terminal(Terminal::new(arguments.colouring.color, &output))
    };

    super::for_each_record(&mut input, &mut output, report, None, |record, output, findings| {
        let claim = claims.as_mut().map(Claims::next).transpose()?.map(|claim| claim.map(|(_, claim)| claim));
        let (remark, scene) = match record.content {
            Content::Board(board)
                if matches!(canvas, Canvas::Terminal(_)) && board.size() > Terminal::MAX_SIZE =>
            {
                findings.refuse(
                    record.line,
                    format_args!(
                        "a terminal picture is limited to size {}; `-o FILE.svg` draws any size",
                        Terminal::MAX_SIZE
                    ),
                );
                (Word::InvalidInput.as_str().to_owned(), None)
            }
            Content::Board(board) => {
                findings.valid += 1;
                let (remark, scene) = picture(board, claim);
                (remark, Some(scene))
            }
            Content::Word(word) => {
                super::check::pass_on(word, record.line, findings);
                (word.as_str().to_owned(), None)
            }
            Content::Invalid(_) | Content::Heading => (Word::InvalidInput.as_str().to_owned(), None),
        };
        canvas.add(output, &format!("Line {}: {remark}", record.line), scene.as_ref())
    })?;
    if let Some((line, _)) = claims.as_mut().map(Claims::next).transpose()?.flatten() {
        report.note(format_args!("the answers from line {line} on have no board, and are not drawn"));
    }
    if let Canvas::Svg(svg) = canvas {
        svg.finish(&mut output)?;
    }
    output.finish()
}

/// `claim` is `None` without `--answers`, and `Some(None)` if they have run out.
fn picture(board: &Board, claim: Option<Option<Claim>>) -> (String, Scene<'_>) {
    let mut added = Vec::new();
    let remark = match claim {
        None => board.check().err().map(|fault| fault.to_string()),
        Some(None) => Some("no answer".into()),
        Some(Some(Claim::Word(word))) => Some(word.as_str().into()),
        Some(Some(Claim::Garbled(cause))) => Some(format!("garbled answer: {cause}")),
        Some(Some(Claim::Placement(placement))) => {
            added.extend(placement.queens());
            Some(board.verify(&placement).map_or_else(|fault| fault.to_string(), |()| "solved".into()))
        }
    };
    let size = board.size();
    (
        remark.map_or(format!("size {size}"), |remark| format!("size {size}, {remark}")),
        Scene::new(board, added),
    )
}
