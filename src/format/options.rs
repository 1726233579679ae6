//! What the caller has said about an input.

use std::time::Duration;

use super::fields::Word;
use crate::board::Origin;
use crate::runtime::Watch;

/// An input format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// `11 4 4 6 3`: the size, then the column and row of each given.
    Lines,
    /// Pictures in `Q`, `.` and `x`, or in 0 and 1, with any frame or labels; or lists of their rows.
    Grid,
    /// `{"n": 8, "queens": [[4, 4]], "blocked": [[1, 1]]}`
    Json,
    /// A parameter file of CSPLib.
    Csplib,
    /// `1 2 2 4 3 1 4 3`, or an answer word. Asked for by name, it takes answers in JSON too.
    Answers,
    /// `2 0 0 0`: the row of each column's queen, or 0.
    Rows,
    /// `4/4/Q3/4`, as in chess.
    Fen,
}

/// How an answer is found in a reply, such as a language model's. By default the whole reply is the answer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scoring {
    /// Drops text in `<think>` tags, and then takes the last instance of the first of these that occurs: `<answer>`
    /// tags, `\boxed{}`, a label such as `Final answer:`, a fenced block. `docs/formats.md` lists every step.
    pub extract: bool,
    /// An answer may leave out the board's givens.
    pub add_givens: bool,
    /// Where a JSON object holds the answer: a key, or a JSON pointer such as `/output/text`.
    pub answer_key: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub format: Option<Format>,
    pub origin: Origin,
    /// The caller's own marks in a grid, which take precedence over the usual ones.
    pub queen_marks: String,
    pub blocked_marks: String,
    /// The text that means `No Solution`, if answers are taken as well as boards.
    pub no_solution: Option<String>,
    pub ignores_other_keys: bool,
    /// Whether answers to boards may be in any form.
    pub is_lenient: bool,
    pub scoring: Scoring,
    /// Spells an option for a message, given its name and any value. The library knows no command line.
    pub spell_option: Option<fn(&str, Option<&str>) -> String>,
    /// The limits on reading one board.
    pub timeout: Option<Duration>,
    pub watch: Watch,
}

impl Options {
    pub fn takes_answers(&self) -> bool {
        self.no_solution.is_some()
    }

    pub fn has_usual_marks(&self) -> bool {
        self.queen_marks.is_empty() && self.blocked_marks.is_empty()
    }

    /// The answer word on a line, if answers are taken.
    pub fn word(&self, line: &[u8]) -> Option<Word> {
        Word::on(line, self.no_solution.as_deref()?)
    }

    /// An option, quoted for a message. `value` is empty for a switch.
    pub fn option(&self, name: &str, value: &str) -> String {
        match self.spell_option {
            Some(spell) => format!("`{}`", spell(name, Some(value).filter(|value| !value.is_empty()))),
            None if value.is_empty() => format!("`{name}`"),
            None => format!("`{name} = {value}`"),
        }
    }
}
