//! Opens the files that a command was given.

use std::fs::File;
use std::io::{self, Cursor, IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use nqueens::format::Reader;
use same_file::Handle;

use crate::cli::{InputFormat, OtherKeys, Reading, Streams};

const STDIN: &str = "<stdin>";

pub struct Input {
    pub name: String,
    pub reader: Reader<'static>,
    /// Set for a regular file, so that no output replaces it.
    pub handle: Option<Handle>,
    /// The length in bytes, unless it is a stream whose end may be far off.
    pub len: Option<u64>,
}

impl Input {
    /// The boards of a command. With `takes_answers`, they may be answers.
    pub fn boards(command: &str, streams: &Streams, takes_answers: bool) -> Result<Self> {
        let mut input = match (&streams.input, &streams.board[..]) {
            (Some(path), _) => Self::open(path)?,
            (None, []) => {
                ensure!(
                    !io::stdin().is_terminal(),
                    "no board given; try `nqueens {command} 8 4 4` or `nqueens {command} -i FILE`"
                );
                Self::open(Path::new("-"))?
            }
            (None, words) => Self::typed(command, words)?,
        };
        if let Some(from) = streams.reading.from {
            ensure!(
                from != InputFormat::Answers || takes_answers,
                "only `show` and `check` read answers in place of boards"
            );
            input.reader = input.reader.with_format(from.into());
        }
        input.spelled(&streams.reading)
    }

    fn spelled(self, reading: &Reading) -> Result<Self> {
        let [queen, blocked] =
            [&reading.queen, &reading.blocked].map(|marks| marks.as_deref().unwrap_or_default());
        if let Some(both) = queen.chars().find(|&mark| blocked.contains(mark)) {
            bail!("`{both}` is in both --queen and --blocked");
        }
        Ok(Self {
            reader: self
                .reader
                .with_zero_based(reading.zero_based)
                .with_marks(queen, blocked)
                .with_other_keys_ignored(reading.other_keys == OtherKeys::Ignore),
            ..self
        })
    }

    /// The answers that go with these boards.
    pub fn answers(&self, path: &Path, reading: &Reading) -> Result<Self> {
        ensure!(
            path != Path::new("-") || self.name != STDIN,
            "boards and answers cannot both come from standard input"
        );
        Self::open(path)?.spelled(reading)
    }

    fn typed(command: &str, words: &[String]) -> Result<Self> {
        let first = &words[0];
        // FEN and algebraic notation can start with a letter too.
        let is_name = first.contains(char::is_alphabetic)
            && !first.starts_with(|c: char| c.is_ascii_digit() || "{[".contains(c))
            && !first.chars().all(|c| c.is_ascii_digit() || "Qq/".contains(c))
            && !first
                .split([' ', ','])
                .all(|word| word.get(1..).is_none_or(|rank| rank.parse::<u32>().is_ok()));
        if first.parse::<f64>().is_err() && Path::new(first).exists() {
            bail!(
                "`{command}` reads one file, and `{}` is too many; results go to `-o FILE`",
                words[words.len() - 1]
            );
        }
        ensure!(!is_name, "`{first}` is not a board, and there is no such file");
        let text = words.join(" ").into_bytes();
        let len = Some(text.len() as u64);
        Ok(Self { name: "<command line>".into(), reader: reader(Cursor::new(text)), handle: None, len })
    }

    pub fn open(path: &Path) -> Result<Self> {
        let (name, source, handle): (String, Box<dyn Read + Send>, _) = if path == Path::new("-") {
            (STDIN.into(), Box::new(io::stdin()), Handle::stdin())
        } else {
            let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
            let handle = file.try_clone().and_then(Handle::from_file);
            (path.display().to_string(), Box::new(file), handle)
        };
        let len = handle
            .as_ref()
            .ok()
            .and_then(|handle| handle.as_file().metadata().ok())
            .filter(|file| file.is_file())
            .map(|file| file.len());
        Ok(Self { name, reader: reader(source), handle: len.and(handle.ok()), len })
    }
}

fn reader(source: impl Read + Send + 'static) -> Reader<'static> {
    Reader::new(source).with_option_names(flag)
}

/// One of the library's options, as this program spells it.
fn flag(option: &str, value: Option<&str>) -> String {
    let flag = match (option, value) {
        ("picture", Some(kind)) => return format!("-o FILE.{kind}"),
        ("format", _) => "--from".into(),
        ("output_format", _) => "--format".into(),
        _ => format!("--{}", option.replace('_', "-")),
    };
    value.map_or(flag.clone(), |value| format!("{flag} {value}"))
}
