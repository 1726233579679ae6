//! The values of options.

use std::ops::RangeInclusive;
use std::time::Duration;

use clap::ValueEnum;
use nqueens::Board;
use nqueens::format::{Format, Notation, Style};

/// Declares the values of an option, each mapped to one of the library's.
macro_rules! choices {
    ($name:ident => $target:ident { $($(#[$attribute:meta])* $choice:ident => $variant:ident),* }) => {
        #[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
        pub enum $name {
            $($(#[$attribute])* $choice),*
        }

        impl From<$name> for $target {
            fn from(choice: $name) -> Self {
                match choice {
                    $($name::$choice => Self::$variant),*
                }
            }
        }
    };
}

choices!(InputFormat => Format { Lines => Lines, Grid => Grid, Json => Json, Csplib => Csplib, Answers => Answers, Rows => Rows, Fen => Fen });
choices!(OutputFormat => Style { Pairs => Pairs, Rows => Rows, Grid => Grid, Json => Json });
choices!(BoardFormat => Style { #[value(alias = "pairs")] Lines => Pairs, Grid => Grid, Json => Json });
choices!(ConvertFormat => Notation { Lines => Lines, Rows => Rows, Grid => Grid, Json => Json, Fen => Fen, Opb => Opb, Pb => Pb, Cnf => Cnf, Lp => Lp });
choices!(ReportFormat => Style { Text => Pairs, Json => Json });

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum OtherKeys {
    Refuse,
    Ignore,
}

pub fn parse_range(text: &str) -> Result<RangeInclusive<u32>, String> {
    let number = |text: &str| match text.trim().parse::<u128>() {
        Ok(number) if number > Board::MAX_SIZE.into() => Err(nqueens::BoardError::TooLarge.to_string()),
        Ok(number) => Ok(number as u32),
        Err(_) => Err("expected a number such as 8, or a range such as 8-11".to_owned()),
    };
    let (low, high) = text.split_once('-').unwrap_or((text, text));
    let range = number(low)?..=number(high)?;
    if range.is_empty() { Err("the range runs backwards".into()) } else { Ok(range) }
}

/// A bare number is in seconds.
pub fn parse_time(text: &str) -> Result<Duration, String> {
    match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).map_err(|error| error.to_string()),
        Err(_) => humantime::parse_duration(text).map_err(|error| error.to_string()),
    }
}

pub fn parse_wording(text: &str) -> Result<String, &'static str> {
    if text.contains(['\n', '\r']) { Err("an answer must be one line") } else { Ok(text.to_owned()) }
}

pub fn parse_percentage(text: &str) -> Result<f64, &'static str> {
    let percent = text.strip_suffix('%').and_then(|number| number.trim_end().parse::<f64>().ok());
    percent
        .filter(|percent| (0.0..=100.0).contains(percent))
        .map(|percent| percent / 100.0)
        .ok_or("expected 0% to 100%, such as 1% or 0.5%")
}

pub fn parse_error(text: &str) -> Result<f64, &'static str> {
    parse_percentage(text)
        .ok()
        .filter(|&error| error > 0.0)
        .ok_or("expected a percentage above 0% and up to 100%, such as 1% or 0.5%")
}

pub fn parse_difficulty(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    let (least, most) = text.split_once('-').unwrap_or((text, text));
    let ends = least.trim().parse().ok().zip(most.trim().parse().ok()).filter(|(least, most)| least <= most);
    ends.map(|(least, most)| least..=most).ok_or("expected a number or a range, such as 20-100")
}
