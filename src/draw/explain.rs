use super::scene::Scene;
use super::svg::Svg;
use super::terminal::Terminal;
use super::{Picture, cases, words};
use crate::batch::{Draft, Error, Job, Run, Summary};
use crate::board::{Board, Origin};
use crate::explain::Explanation;
use crate::format::{Record, Style, Word, Writer};
use crate::solve::Solver;

const TERMINAL_WIDTH: usize = 78;

impl Run<'_> {
    /// Writes what [`Solver::explain`] finds for each board: as JSON if that is the writer's style, and
    /// otherwise in words and this kind of picture.
    pub fn explain(self, picture: Picture) -> Result<Summary, Error> {
        let form = match picture {
            _ if self.writer.style() == Style::Json => Form::Json,
            Picture::Svg => Form::Svg(Svg::new()),
            text => Form::Terminal(Terminal { coloured: text == Picture::ColouredText }),
        };
        let job = Explaining { solver: self.solver.clone(), writer: self.writer.clone(), form };
        self.drive(job)
    }
}

enum Form {
    Json,
    Terminal(Terminal),
    Svg(Svg),
}

struct Explaining {
    solver: Solver,
    writer: Writer,
    form: Form,
}

impl Job for Explaining {
    const IS_QUICK: bool = false;

    fn fork(&self) -> Option<Self> {
        let form = match self.form {
            Form::Json => Form::Json,
            Form::Terminal(terminal) => Form::Terminal(terminal),
            Form::Svg(_) => return None,
        };
        Some(Self { solver: self.solver.clone(), writer: self.writer.clone(), form })
    }

    fn solver(&mut self) -> Option<&mut Solver> {
        Some(&mut self.solver)
    }

    fn writer(&self) -> Option<&Writer> {
        Some(&self.writer)
    }

    fn separator(&self) -> &'static str {
        if matches!(self.form, Form::Terminal(_)) { "\n" } else { "" }
    }

    fn answer(&mut self, record: Record, draft: &mut Draft) -> Result<(), Error> {
        let (start, origin, heading) =
            (draft.answers.text.len(), self.writer.origin(), format!("Line {}: ", record.line));
        if matches!(self.form, Form::Terminal(_)) {
            draft.answers.text.extend([self.separator(), &heading].concat().bytes());
        }
        let explained = draft.board(&self.writer, record).map(|board| (board, self.solver.explain(board)));
        // An explanation that was cut short by the cancel flag is not written.
        if self.solver.is_cancelled() {
            draft.answers.text.truncate(start);
            return Err(Error::Cancelled);
        }
        draft.answers.summary.valid += u64::from(explained.is_some());
        let word = match (explained, &mut self.form) {
            (None, _) => Word::for_refused(record.content),
            (Some((board, Err(stopped))), _) => {
                draft.write_unknown(stopped, &self.writer, record.line, board)?;
                Word::Unknown
            }
            (Some((board, Ok(found))), Form::Svg(svg)) => return draw(svg, &heading, board, &found, origin),
            (Some((board, Ok(found))), Form::Json) => {
                crate::explain::json::write(&mut draft.answers.text, record.line, board, &found, origin);
                return Ok(());
            }
            (Some((board, Ok(found))), Form::Terminal(terminal)) => {
                let (verdict, reasons, scene) = words::tell(board, &found, origin);
                draft.line(verdict);
                draft.line(words::wrap(&reasons, TERMINAL_WIDTH).join("\n"));
                if board.size() <= Terminal::MAX_SIZE {
                    draft.line(terminal.draw(&scene));
                } else {
                    draft.line("The board is too large to draw here; `--format json` has every detail.");
                }
                return Ok(());
            }
        };
        if let Form::Svg(svg) = &mut self.form {
            draft.answers.text.truncate(start);
            svg.add(&(heading + word.as_str()), None)?;
        }
        Ok(())
    }

    fn finish(self, _: Summary, draft: &mut Draft) -> Result<(), Error> {
        match self.form {
            Form::Svg(svg) => svg.finish(draft),
            Form::Json | Form::Terminal(_) => Ok(()),
        }
    }
}

/// The words, the board, and then a panel for each further case.
fn draw(
    svg: &mut Svg,
    heading: &str,
    board: &Board,
    explanation: &Explanation,
    origin: Origin,
) -> Result<(), Error> {
    let (verdict, reasons, scene) = words::tell(board, explanation, origin);
    svg.add_text(&words::wrap(&format!("{heading}{verdict}\n{reasons}"), Svg::TEXT_WIDTH))?;
    let cases = match explanation {
        Explanation::Unsolvable { cases, .. } => &cases[..],
        Explanation::Solvable { .. } => &[],
    };
    let caption = cases.first().map_or(format!("{heading}{verdict}"), |first| {
        format!("At the start, {}", cases::finding(first, origin))
    });
    svg.add(&caption, Some(&scene))?;
    for (case, number) in cases.iter().zip(cases::numbers(cases)).skip(1) {
        let mut added = case.assume.clone();
        let title = if number.is_empty() { "With".into() } else { cases::title(&number) + ", with" };
        let newest = added.last().map_or(String::new(), |&queen| origin.square(queen).to_string());
        added.sort_unstable();
        let mut scene = Scene::new(board, added, origin);
        scene.stick(case.line);
        svg.add(&format!("{title} {newest}: {}", cases::finding(case, origin)), Some(&scene))?;
    }
    Ok(())
}
