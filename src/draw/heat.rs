//! A heat map of the share of the completions that use each square, with its scale.

use std::io::{self, Write};

use super::svg::{BOARD, LARGEST_DETAILED, MARGIN};
use crate::board::{Board, Square};

/// A wider board is drawn in blocks of squares, which keeps the file small.
const MOST_BLOCKS: usize = 100;
/// Up to this size, each square has its percentage written on it.
const LARGEST_LABELLED: usize = 12;
const STEPS_OF_SCALE: u32 = 20;

/// From pale yellow to dark blue. Lightness falls all the way, so the map reads without colour too.
fn colour(level: f64) -> String {
    const STOPS: [[f64; 3]; 3] = [[255.0, 250.0, 205.0], [65.0, 175.0, 195.0], [15.0, 35.0, 100.0]];
    let along = 2.0 * level.clamp(0.0, 1.0);
    let (from, part) = if along < 1.0 { (0, along) } else { (1, along - 1.0) };
    let [red, green, blue] =
        [0, 1, 2].map(|i| (STOPS[from][i] + part * (STOPS[from + 1][i] - STOPS[from][i])) as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

pub(super) fn draw(out: &mut impl Write, board: &Board, shares: &[Vec<f64>]) -> io::Result<()> {
    let (size, givens) = (board.size() as usize, board.queens());
    let side = size.div_ceil(MOST_BLOCKS);
    // A given's share of 1 would flatten the scale.
    let share = |column: usize, row: usize| {
        let is_given = givens.binary_search(&Square::new(column as u32 + 1, row as u32 + 1)).is_ok();
        shares.get(column).and_then(|shares| shares.get(row)).filter(|_| !is_given).copied().unwrap_or(0.0)
    };
    let span = |first: usize| first..size.min(first + side);
    let mut blocks = Vec::new();
    for columns in (0..size).step_by(side).map(span) {
        for rows in (0..size).step_by(side).map(span) {
            let known = columns.clone().take_while(|&column| column < shares.len());
            let sum: f64 = known
                .flat_map(|column| rows.clone().map(move |row| (column, row)))
                .map(|(column, row)| share(column, row))
                .sum();
            blocks.push((sum / (columns.len() * rows.len()) as f64, columns.clone(), rows));
        }
    }
    let most = blocks.iter().map(|block| block.0).fold(0.0, f64::max);
    writeln!(out, r#"<g transform="translate({MARGIN} {MARGIN}) scale({})">"#, BOARD / size as f64)?;
    writeln!(
        out,
        r##"<rect width="{size}" height="{size}" fill="#fff" stroke="#999" stroke-width="{}"/>"##,
        size as f64 / BOARD
    )?;
    for (share, columns, rows) in blocks.into_iter().filter(|block| block.0 > 0.0) {
        let (x, y, width, height, fill) =
            (columns.start, size - rows.end, columns.len(), rows.len(), colour(share / most));
        writeln!(
            out,
            r#"<path d="M{x} {y}h{width}v{height}h-{width}z" fill="{fill}" shape-rendering="crispEdges"/>"#
        )?;
        if size <= LARGEST_LABELLED {
            let (ink, percent) = (if share > 0.6 * most { "#fff" } else { "#000" }, 100.0 * share);
            writeln!(
                out,
                r#"<text transform="translate({x}.5 {y}.6) scale(.025)" text-anchor="middle" fill="{ink}">{percent:.1}</text>"#
            )?;
        }
    }
    let is_detailed = board.size() <= LARGEST_DETAILED;
    let queens = givens.iter().map(|&queen| (if is_detailed { "given" } else { "given-dot" }, queen));
    for (symbol, square) in queens
        .chain(is_detailed.then(|| board.blocked()).into_iter().flatten().map(|square| ("blocked", square)))
    {
        writeln!(
            out,
            r##"<use xlink:href="#{symbol}" x="{}" y="{}"/>"##,
            square.column - 1,
            board.size() - square.row
        )?;
    }
    writeln!(out, "</g>")?;
    for step in 0..STEPS_OF_SCALE {
        let (x, fill) = (65 + 8 * step, colour((f64::from(step) + 0.5) / f64::from(STEPS_OF_SCALE)));
        writeln!(out, r#"<path d="M{x} 466h8v13h-8z" fill="{fill}"/>"#)?;
    }
    writeln!(
        out,
        r#"<text x="{MARGIN}" y="477">0%</text><text x="231" y="477">{:.2}% of completions; white: none</text>"#,
        100.0 * most
    )
}
