//! Draws boards as panels of one SVG picture.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::scene::Scene;
use crate::board::{Board, Origin, Square};
use crate::format::printable;
use crate::proof::Weights;

pub(super) const BOARD: f64 = 400.0;
pub(super) const MARGIN: f64 = 40.0;
const PANEL: (u64, u64) = (470, 490);
/// Past this size, squares are too small for crowns and a chequer, and queens become dots.
pub(super) const LARGEST_DETAILED: u32 = 64;

/// Each symbol fills a unit square.
const DEFINITIONS: &str = r##"<defs>
<pattern id="chequer" width="2" height="2" patternUnits="userSpaceOnUse"><rect width="2" height="2" fill="#f3e4c8"/><path d="M0 0h1v1h1v1h-1v-1h-1z" fill="#d2b48c"/></pattern>
<path id="crown" d="M.24 .8h.52l.1-.5-.22.22-.14-.34-.14.34-.22-.22z" stroke-width=".05" stroke-linejoin="round"/>
<use id="given" xlink:href="#crown" fill="#1b1b1b" stroke="#1b1b1b"/>
<use id="added" xlink:href="#crown" fill="#fff" stroke="#174ea6"/>
<path id="blocked" d="M.2 .2l.6 .6m0-.6l-.6 .6" stroke="#555" stroke-width=".1"/>
<circle id="attacked" cx=".5" cy=".5" r=".06" fill="#7a6a55"/>
<circle id="fault" cx=".5" cy=".5" r=".46" fill="none" stroke="#c5221f" stroke-width=".07"/>
<circle id="open" cx=".5" cy=".5" r=".24" fill="#fff" stroke="#0b6b2f" stroke-width=".09"/>
<rect id="stuck" x=".08" y=".08" width=".84" height=".84" fill="#c5221f" fill-opacity=".16" stroke="#c5221f" stroke-width=".07"/>
<path id="weight" d="M.1 .9l.8-.8" stroke="#174ea6" stroke-width=".16"/>
<rect id="given-dot" x=".15" y=".15" width=".7" height=".7" fill="#1b1b1b"/>
<circle id="added-dot" cx=".5" cy=".5" r=".3" fill="#fff" stroke="#174ea6" stroke-width=".2"/>
</defs>"##;

/// How a picture's panels are arranged.
#[derive(Clone, Copy)]
pub(crate) enum Layout {
    /// Three to a row. A narrow screen shrinks them.
    Gallery,
    /// One below another, to be read in order. Each is as large as the screen allows.
    Column,
}

impl Layout {
    fn abreast(self) -> u64 {
        match self {
            Self::Gallery => 3,
            Self::Column => 1,
        }
    }

    fn style(self) -> &'static str {
        match self {
            Self::Gallery => "max-width:100%;height:auto",
            Self::Column => "display:block;margin:auto;width:min(100%,95vh);height:auto",
        }
    }
}

/// The panels of a picture. They are written before its [start](Self::start), which needs their number.
pub(crate) struct Sheet<W> {
    pub body: W,
    layout: Layout,
    panels: u64,
}

/// How many characters fit across a panel.
pub(super) const TEXT_WIDTH: usize = 62;

/// What follows the panels.
pub(crate) const END: &str = "</svg>\n";

impl<W: Write> Sheet<W> {
    pub fn new(body: W, layout: Layout) -> Self {
        Self { body, layout, panels: 0 }
    }

    /// Adds a panel. Without a scene it has just the caption.
    pub fn add(&mut self, caption: &str, scene: Option<&Scene>) -> io::Result<()> {
        let (x, y) = self.next_panel();
        panel(&mut self.body, x, y, caption, scene)
    }

    /// Adds a panel with a heat map of these shares, by column and then row.
    pub fn add_shares(
        &mut self,
        caption: &str,
        board: &Board,
        shares: &[Vec<f64>],
        origin: Origin,
    ) -> io::Result<()> {
        let (x, y) = self.next_panel();
        panel(&mut self.body, x, y, caption, None)?;
        writeln!(self.body, r#"<g transform="translate({x} {y})">"#)?;
        labels(&mut self.body, board.size(), origin)?;
        super::heat::draw(&mut self.body, board, shares)?;
        writeln!(self.body, "</g>")
    }

    /// Fills as many panels as the lines need.
    pub(super) fn add_text(&mut self, lines: &[String]) -> io::Result<()> {
        const LEADING: u64 = 19;
        for lines in lines.chunks((PANEL.1 / LEADING) as usize - 1) {
            let (left, top) = self.next_panel();
            for (line, y) in lines.iter().zip((top + 28..).step_by(LEADING as usize)) {
                let (x, text) = (
                    left + 24 + 6 * (line.len() - line.trim_start().len()) as u64,
                    escaped(line.trim_start()),
                );
                writeln!(self.body, r#"<text x="{x}" y="{y}" font-size="13.5">{text}</text>"#)?;
            }
        }
        Ok(())
    }

    fn next_panel(&mut self) -> (u64, u64) {
        let (panel, abreast) = (self.panels, self.layout.abreast());
        self.panels += 1;
        (panel % abreast * PANEL.0, panel / abreast * PANEL.1)
    }

    /// What comes before the panels.
    pub fn start(&self) -> String {
        let (abreast, style) = (self.layout.abreast(), self.layout.style());
        let (width, height) =
            (self.panels.clamp(1, abreast) * PANEL.0, self.panels.div_ceil(abreast).max(1) * PANEL.1);
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{width}" height="{height}" viewBox="0 0 {width} {height}" style="{style}" font-family="sans-serif" font-size="12">
{DEFINITIONS}
<rect width="{width}" height="{height}" fill="#fff"/>
"##
        )
    }
}

/// The whole picture of the panels that `add` adds.
pub(super) fn document(layout: Layout, add: impl FnOnce(&mut Sheet<Vec<u8>>) -> io::Result<()>) -> String {
    let mut sheet = Sheet::new(Vec::new(), layout);
    add(&mut sheet).expect("writing to a `Vec` cannot fail");
    sheet.start() + &String::from_utf8_lossy(&sheet.body) + END
}

/// Escapes text for XML.
fn escaped(text: &str) -> String {
    printable(text)
        .replace(['\u{fffe}', '\u{ffff}'], "?")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

fn panel(out: &mut impl Write, x: u64, y: u64, caption: &str, scene: Option<&Scene>) -> io::Result<()> {
    writeln!(out, r#"<g transform="translate({x} {y})">"#)?;
    let font = (760.0 / caption.chars().count() as f64).min(14.0);
    writeln!(out, r#"<text x="{MARGIN}" y="28" font-size="{font:.1}">{}</text>"#, escaped(caption))?;
    if let Some(scene) = scene {
        labels(out, scene.board.size(), scene.origin)?;
        board(out, scene)?;
    }
    writeln!(out, "</g>")
}

fn labels(out: &mut impl Write, size: u32, origin: Origin) -> io::Result<()> {
    let step = if size <= 20 { 1 } else { size.div_ceil(5) };
    let font = if size < 10_000 { 12 } else { 8 };
    for line in [1].into_iter().chain((step.max(2)..=size).step_by(step as usize)) {
        let along = (f64::from(line) - 0.5) * BOARD / f64::from(size);
        let line = origin.name(line);
        writeln!(
            out,
            r#"<text x="{:.1}" y="{}" text-anchor="middle" font-size="{font}">{line}</text>"#,
            MARGIN + along,
            MARGIN + BOARD + 15.0
        )?;
        writeln!(
            out,
            r#"<text x="{}" y="{:.1}" text-anchor="end" font-size="{font}">{line}</text>"#,
            MARGIN - 4.0,
            MARGIN + BOARD + 4.0 - along
        )?;
    }
    Ok(())
}

/// Draws the board in units of one square, and then a legend of the symbols that it used.
fn board(out: &mut impl Write, scene: &Scene) -> io::Result<()> {
    let size = scene.board.size();
    let detailed = size <= LARGEST_DETAILED;
    // The chequer starts at the top left, and square (1, 1) must be dark.
    let shift = 1 - size % 2;
    let fill = if detailed { "url(#chequer)" } else { "#f3e4c8" };
    writeln!(out, r#"<g transform="translate({MARGIN} {MARGIN}) scale({})">"#, BOARD / f64::from(size))?;
    writeln!(
        out,
        r#"<rect x="{shift}" width="{size}" height="{size}" transform="translate(-{shift})" fill="{fill}"/>"#
    )?;

    let centre =
        |square: Square| (f64::from(square.column) - 0.5, f64::from(size) - f64::from(square.row) + 0.5);
    // On a wide board a symbol covers several squares, so that it can still be seen.
    let zoom = if detailed { 1.0 } else { (f64::from(size) / 120.0).max(1.0) };
    let mut legend = reasons(out, scene)?;
    for &(a, b) in &scene.attacks {
        let ((x1, y1), (x2, y2)) = (centre(a), centre(b));
        writeln!(
            out,
            r##"<path d="M{x1} {y1}L{x2} {y2}" stroke="#c5221f" stroke-width="{0}" stroke-dasharray="{1} {0}"/>"##,
            zoom / 8.0,
            zoom / 4.0
        )?;
    }
    let attacked = detailed.then(|| scene.attacked());
    let squares = || scene.empty_squares();
    let mut under_attack = attacked.iter().flat_map(|attacked| squares().filter(|&square| attacked(square)));
    let mut open = attacked
        .iter()
        .flat_map(|attacked| squares().filter(|&square| scene.is_stuck(square) && !attacked(square)));
    let layers: [(&str, &str, &mut dyn Iterator<Item = Square>); 8] = [
        ("attacked", "attacked", &mut under_attack),
        ("open", "open", &mut open),
        ("open", "leads to a solution", &mut scene.viable.iter().copied()),
        ("fault", "to blame", &mut scene.blamed.iter().copied().filter(|_| scene.offenders.is_empty())),
        ("blocked", "blocked", &mut scene.board.blocked()),
        (if detailed { "added" } else { "added-dot" }, "added", &mut scene.added.iter().copied()),
        (if detailed { "given" } else { "given-dot" }, "given", &mut scene.givens.iter().copied()),
        ("fault", "at fault", &mut scene.offenders.iter().copied()),
    ];
    for (symbol, meaning, squares) in layers {
        // Symbols that would cover each other are drawn once, which bounds the size of the file.
        let mut drawn = std::collections::HashSet::new();
        for (x, y) in squares
            .map(centre)
            .filter(|(x, y)| drawn.insert(((2.0 * x / zoom) as u32, (2.0 * y / zoom) as u32)))
        {
            let scale = if detailed { String::new() } else { format!(" scale({zoom:.2})") };
            writeln!(
                out,
                r##"<use xlink:href="#{symbol}" transform="translate({:.1} {:.1}){scale}"/>"##,
                x - zoom / 2.0,
                y - zoom / 2.0
            )?;
        }
        legend.extend((!drawn.is_empty()).then_some((symbol, meaning)));
    }
    writeln!(out, "</g>")?;
    let mut next = MARGIN;
    for (symbol, meaning) in legend.into_iter().rev() {
        let x = next;
        next += 28.0 + 6.0 * meaning.len() as f64;
        writeln!(
            out,
            r##"<use xlink:href="#{symbol}" transform="translate({x} 463) scale(18)"/><text x="{}" y="477">{meaning}</text>"##,
            x + 21.0
        )?;
    }
    Ok(())
}

/// Shades the lines that cannot all be filled, and draws the diagonals that they would need, each as heavy as its
/// weight. Returns what the legend should say of them.
fn reasons(out: &mut impl Write, scene: &Scene) -> io::Result<Vec<(&'static str, &'static str)>> {
    /// With more lines than this, they would be too thin to tell apart.
    const MOST_LINES: usize = 500;
    let (n, none) = (i64::from(scene.board.size()), Weights::default());
    let Weights { columns, rows, sums, differences } = scene.weights.as_ref().unwrap_or(&none);
    let share = scene.share_of_heaviest();
    let stride = (n as usize).div_ceil(MOST_LINES);
    let shaded = |stuck: &[u32], weights: &BTreeMap<u32, i64>| -> Vec<(i64, f64)> {
        let weighted = weights.iter().map(|(&line, &weight)| (line, share(weight)));
        stuck
            .iter()
            .map(|&line| (line, 1.0))
            .chain(weighted)
            .step_by(stride)
            .map(|(line, share)| (line.into(), share))
            .collect()
    };
    let columns = shaded(&scene.stuck_columns, columns)
        .into_iter()
        .map(|(column, share)| (format!("M{} 0h{stride}v{n}h-{stride}z", column - 1), share));
    let rows = shaded(&scene.stuck_rows, rows)
        .into_iter()
        .map(|(row, share)| (format!("M0 {}v{stride}h{n}v-{stride}z", n - row), share));
    let (mut legend, is_weighted) = (Vec::new(), scene.weights.is_some());
    for (path, share) in columns.chain(rows) {
        let outline = if is_weighted { "none" } else { "#c5221f" };
        writeln!(
            out,
            r##"<path d="{path}" fill="#c5221f" fill-opacity="{:.3}" stroke="{outline}" stroke-width=".06"/>"##,
            0.2 * share
        )?;
        legend = vec![("stuck", "needs a queen")];
    }
    // Each goes from edge to edge, through the centres of its squares.
    let falling = sums
        .iter()
        .map(|(sum, weight)| (0.max(sum - 1 - n), 0.max(n + 1 - sum), n - (n + 1 - sum).abs(), 1, weight));
    let rising = differences.iter().map(|(&difference, weight)| {
        (0.max(difference), n + 0.min(difference), n - difference.abs(), -1, weight)
    });
    for (x, y, len, down, &weight) in falling.chain(rising).step_by(stride) {
        let (width, opacity) = (0.16 * stride as f64, share(weight));
        writeln!(
            out,
            r##"<path d="M{x} {y}l{len} {}" stroke="#174ea6" stroke-width="{width:.2}" stroke-opacity="{opacity:.3}"/>"##,
            down * len
        )?;
    }
    legend.extend((sums.len() + differences.len() > 0).then_some(("weight", "scarce")));
    Ok(legend)
}
