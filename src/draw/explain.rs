//! An explanation in words, with its picture.

use std::io::{self, Write};

use super::svg::{self, Sheet};
use super::{Scene, Terminal, cases, words};
use crate::board::{Board, Origin};
use crate::explain::Explanation;

const TERMINAL_WIDTH: usize = 78;

/// The verdict, which starts in lower case; the reasons; and the board, unless it is too large.
pub(crate) fn text(terminal: Terminal, board: &Board, explanation: &Explanation, origin: Origin) -> String {
    let (verdict, reasons, scene) = words::tell(board, explanation, origin);
    let lines =
        [verdict].into_iter().chain(words::wrap(&reasons, TERMINAL_WIDTH)).chain(terminal.draw(&scene));
    lines.map(|line| line + "\n").collect()
}

/// The words, after `heading`; the board; and then a panel for each further case.
pub(crate) fn add_panels(
    sheet: &mut Sheet<impl Write>,
    heading: &str,
    board: &Board,
    explanation: &Explanation,
    origin: Origin,
) -> io::Result<()> {
    let (verdict, reasons, scene) = words::tell(board, explanation, origin);
    let verdict = words::capitalised(&format!("{heading}{verdict}"));
    sheet.add_text(&words::wrap(&format!("{verdict}\n{reasons}"), svg::TEXT_WIDTH))?;
    let cases = match explanation {
        Explanation::Unsolvable { cases, .. } => &cases[..],
        Explanation::Solvable { .. } => &[],
    };
    let caption =
        cases.first().map_or(verdict, |first| format!("At the start, {}", cases::finding(first, origin)));
    sheet.add(&caption, Some(&scene))?;
    for (case, number) in cases.iter().zip(cases::numbers(cases)).skip(1) {
        let mut added = case.assume.clone();
        let title = if number.is_empty() { "With".into() } else { cases::title(&number) + ", with" };
        let newest = added.last().map_or(String::new(), |&queen| origin.square(queen).to_string());
        added.sort_unstable();
        let mut scene = Scene::new(board, added, origin);
        scene.stick(case.line);
        sheet.add(&format!("{title} {newest}: {}", cases::finding(case, origin)), Some(&scene))?;
    }
    Ok(())
}
