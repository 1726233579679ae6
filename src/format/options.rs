//! How messages name the options that would change a result. The library knows no command line, so the caller
//! chooses the spelling.

/// Spells an option, given its name and any value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OptionNames(pub fn(&str, Option<&str>) -> String);

impl Default for OptionNames {
    fn default() -> Self {
        Self(|option, value| value.map_or(option.into(), |value| format!("{option} = {value}")))
    }
}

impl OptionNames {
    /// An option without a value, quoted for a message.
    pub fn switch(self, option: &str) -> String {
        format!("`{}`", self.0(option, None))
    }

    /// An option with this value, quoted for a message.
    pub fn with_value(self, option: &str, value: &str) -> String {
        format!("`{}`", self.0(option, Some(value)))
    }

    /// The two options that read lists of rows from 0, quoted for a message.
    pub fn rows_from_zero(self) -> String {
        format!("{} and {}", self.with_value("format", "rows"), self.switch("zero_based"))
    }
}

/// An option that may mend a refused board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Advice {
    Rows,
    RowsFromZero,
    RowsFromOne,
    RowsOrFromZero,
    FromZero,
    Json,
    Fen,
    Grid,
    OtherMarks,
    HashAsMark,
}

impl Advice {
    pub fn words(self, names: OptionNames) -> String {
        let (format, zero_based) = (|format| names.with_value("format", format), names.switch("zero_based"));
        match self {
            Self::Rows => format!("a list of rows needs {}", format("rows")),
            Self::RowsFromZero => format!("a list of rows from 0 needs {}", names.rows_from_zero()),
            Self::RowsFromOne => {
                format!("a list of rows from 1 needs {}, without {zero_based}", format("rows"))
            }
            Self::RowsOrFromZero => {
                format!("a list of rows needs {}, and numbers from 0 {zero_based}", format("rows"))
            }
            Self::FromZero => format!("numbers from 0 need {zero_based}"),
            Self::Json => format!("JSON needs {}, and no other format beside it", format("json")),
            Self::Fen => format!("FEN needs {}, and no other format beside it", format("fen")),
            Self::Grid => format!("a grid after a number needs {}", format("grid")),
            Self::OtherMarks => {
                format!("other marks need {} or {}", names.switch("queen"), names.switch("blocked"))
            }
            Self::HashAsMark => format!("as a mark it needs {}", names.with_value("blocked", "'#'")),
        }
    }
}
