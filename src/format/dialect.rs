use std::time::Duration;

use super::answers;
use super::grid::Marks;
use super::options::OptionNames;
use super::record::Word;
use crate::board::Origin;
use crate::runtime::Watch;

/// What the user has said about an input, besides its format.
#[derive(Clone, Debug, Default)]
pub(crate) struct Dialect {
    pub origin: Origin,
    pub(super) marks: Marks,
    /// The text that means `No Solution`, if answers are taken as well as boards.
    pub no_solution: Option<String>,
    /// Whether answers to boards may be in any form.
    pub is_lenient: bool,
    pub names: OptionNames,
    /// The limits on reading one board.
    pub(super) timeout: Option<Duration>,
    pub(super) watch: Watch,
}

impl Dialect {
    pub(super) fn takes_answers(&self) -> bool {
        self.no_solution.is_some()
    }

    /// The answer word on a line with content, if answers are taken.
    pub(super) fn word(&self, line: &[u8]) -> Option<Word> {
        answers::word(line, self.no_solution.as_deref()?)
    }
}
