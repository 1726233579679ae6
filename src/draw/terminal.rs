//! Draws in plain ASCII, three characters to a square. With colour, each square sets both its
//! foreground and its background, so the picture looks the same on dark and light terminals.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Write;

use anstyle::{Ansi256Color, Style};

use super::scene::Scene;
use crate::board::Square;

/// In the order of the legend.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Symbol {
    Given,
    Blamed,
    Added,
    OffendingGiven,
    OffendingAdded,
    AttackPath,
    Blocked,
    Viable,
    Stuck,
    StuckOpen,
    Attacked,
    Empty,
}

impl Symbol {
    /// Its text, its colour, and what the legend calls it.
    fn look(self) -> (&'static str, u8, &'static str) {
        const BLACK: u8 = 16;
        const RED: u8 = 124;
        match self {
            Self::Given => (" Q ", BLACK, "given"),
            Self::Blamed => ("[Q]", RED, "given to blame"),
            Self::Added => (" q ", 19, "added"),
            Self::OffendingGiven => ("!Q!", RED, "given at fault"),
            Self::OffendingAdded => ("!q!", RED, "added at fault"),
            Self::AttackPath => (" * ", RED, "line of attack"),
            Self::Blocked => (" x ", BLACK, "blocked"),
            Self::Viable => (" o ", 22, "leads to a solution"),
            Self::Stuck => (" # ", RED, "attacked, in a stuck line"),
            Self::StuckOpen => (" ? ", RED, "open, in a stuck line"),
            Self::Attacked => (" - ", 240, "attacked"),
            Self::Empty => (" . ", 240, "empty"),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Terminal {
    pub coloured: bool,
}

impl Terminal {
    /// This size is 600 characters wide, which is more than any screen.
    pub const MAX_SIZE: u32 = 200;

    /// `None` past [`Self::MAX_SIZE`].
    pub fn draw(self, scene: &Scene) -> Option<String> {
        if scene.board.size() > Self::MAX_SIZE {
            return None;
        }
        let (size, mut lines) = (scene.board.size(), Vec::new());
        let margin = size.to_string().len();
        let paths: HashSet<Square> = scene.attacks.iter().flat_map(|&(a, b)| between(a, b)).collect();
        let attacked = scene.attacked();
        let mut used = BTreeSet::new();
        for row in (1..=size).rev() {
            let mut line = format!("{:>margin$} ", scene.origin.name(row));
            for square in (1..=size).map(|column| Square::new(column, row)) {
                let symbol = symbol(scene, square, paths.contains(&square), attacked(square));
                used.insert(symbol);
                line += &self.paint(symbol, (square.column + row) % 2 == 0);
            }
            lines.push(line);
        }
        // Three digits would run together, so the hundreds go on a line of their own.
        for hundreds in [true, false].into_iter().filter(|&hundreds| !hundreds || size >= 100) {
            let mut line = " ".repeat(margin + 1);
            for column in (1..=size).map(|column| scene.origin.name(column)) {
                let _ = match (hundreds, column / 100) {
                    (true, 0) => write!(line, "   "),
                    (true, digit) => write!(line, "{digit:>2} "),
                    (false, 0) => write!(line, "{column:>2} "),
                    (false, _) => write!(line, "{:02} ", column % 100),
                };
            }
            lines.push(line);
        }
        let entry = |symbol: Symbol| format!("{} {}", self.paint(symbol, false).trim(), symbol.look().2);
        let legend: Vec<String> =
            used.into_iter().filter(|&symbol| symbol != Symbol::Empty).map(entry).collect();
        if !legend.is_empty() {
            lines.push(legend.join("   "));
        }
        Some(lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n"))
    }

    fn paint(self, symbol: Symbol, dark: bool) -> String {
        let (text, colour, _) = symbol.look();
        if !self.coloured {
            return text.to_owned();
        }
        let style = Style::new()
            .fg_color(Some(Ansi256Color(colour).into()))
            .bg_color(Some(Ansi256Color(if dark { 180 } else { 230 }).into()));
        let style = if symbol < Symbol::Attacked { style.bold() } else { style };
        format!("{style}{}{style:#}", if symbol == Symbol::Empty { "   " } else { text })
    }
}

fn symbol(scene: &Scene, square: Square, on_path: bool, attacked: bool) -> Symbol {
    let among = |squares: &[Square]| squares.binary_search(&square).is_ok();
    let stuck = scene.is_stuck(square);
    let offends = among(&scene.offenders);
    let by_priority = [
        (offends && among(&scene.givens), Symbol::OffendingGiven),
        (offends, Symbol::OffendingAdded),
        (among(&scene.blamed), Symbol::Blamed),
        (among(&scene.givens), Symbol::Given),
        (among(&scene.added), Symbol::Added),
        (scene.board.is_blocked(square), Symbol::Blocked),
        (on_path, Symbol::AttackPath),
        (among(&scene.viable), Symbol::Viable),
        (stuck && attacked, Symbol::Stuck),
        (stuck, Symbol::StuckOpen),
        (attacked, Symbol::Attacked),
    ];
    by_priority.into_iter().find(|&(applies, _)| applies).map_or(Symbol::Empty, |(_, symbol)| symbol)
}

/// The squares strictly between two on one line.
fn between(a: Square, b: Square) -> impl Iterator<Item = Square> {
    let towards =
        |from: u32, to: u32, steps: u32| from.wrapping_add_signed(to.cmp(&from) as i32 * steps as i32);
    let distance = a.column.abs_diff(b.column).max(a.row.abs_diff(b.row));
    (1..distance)
        .map(move |steps| Square::new(towards(a.column, b.column, steps), towards(a.row, b.row, steps)))
}
