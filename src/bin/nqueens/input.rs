//! Opens the boards that a command was given, and steps through them.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Cursor, IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use nqueens::format::{Batch, Content, Format, Reader, Word};
use nqueens::{Board, Placement};
use same_file::Handle;

use crate::cli::{InputFormat, Streams};
use crate::progress::Progress;

const STDIN: &str = "<stdin>";

/// How much an input holds, headings aside.
pub enum Extent {
    Empty,
    OneBoard(u64, Board),
    OneInvalid,
    Several,
}

pub struct Input {
    pub name: String,
    reader: Reader<'static>,
    /// Batches that were read to look ahead, and are still to be handed out.
    ahead: VecDeque<Batch>,
    /// Set for a regular file, so that no output replaces it.
    pub handle: Option<Handle>,
    /// The length in bytes, unless it is a stream whose end may be far off.
    pub len: Option<u64>,
}

impl Input {
    /// The boards of a command. With `no_solution`, answers are read too.
    pub fn boards(command: &str, streams: &Streams, no_solution: Option<&str>) -> Result<Self> {
        let mut input = match (&streams.input, &streams.board[..]) {
            (Some(path), _) => Self::open(path)?,
            (None, []) => {
                ensure!(
                    !io::stdin().is_terminal(),
                    "no board given; try `nqueens {command} 8 4 4` or `nqueens {command} -i FILE`"
                );
                Self::open(Path::new("-"))?
            }
            (None, [dash]) if dash == "-" => Self::open(Path::new("-"))?,
            (None, words) => Self::typed(command, words)?,
        };
        if let Some(from) = streams.reading.from {
            ensure!(
                from != InputFormat::Answers || no_solution.is_some(),
                "only `show` and `check` read answers in place of boards"
            );
            input.reader = input.reader.with_format(from.into());
        }
        if let Some(text) = no_solution {
            input.reader = input.reader.with_answers(text);
        }
        Ok(input)
    }

    fn typed(command: &str, words: &[String]) -> Result<Self> {
        let first = &words[0];
        let is_name = first.contains(char::is_alphabetic)
            && !first.starts_with(|c: char| c.is_ascii_digit() || c == '{');
        if is_name || (first.parse::<f64>().is_err() && Path::new(first).exists()) {
            bail!("`{first}` is not a board; to read a file, write `nqueens {command} -i {first}`");
        }
        let text = words.join(" ").into_bytes();
        let len = Some(text.len() as u64);
        Ok(Self {
            name: "<command line>".into(),
            reader: Reader::new(Cursor::new(text)),
            ahead: VecDeque::new(),
            handle: None,
            len,
        })
    }

    fn open(path: &Path) -> Result<Self> {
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
        Ok(Self {
            name,
            reader: Reader::new(source),
            ahead: VecDeque::new(),
            handle: len.and(handle.ok()),
            len,
        })
    }

    pub fn next_batch(&mut self) -> Result<Option<Batch>> {
        self.ahead.pop_front().map_or_else(|| self.read(), |batch| Ok(Some(batch)))
    }

    fn read(&mut self) -> Result<Option<Batch>> {
        self.reader.next_batch().with_context(|| format!("cannot read {}", self.name))
    }

    /// Reads as far as a second record or the end, and consumes nothing.
    pub fn look_ahead(&mut self) -> Result<Extent> {
        const MOST_BATCHES: usize = 64;
        let mut extent = Extent::Empty;
        while let Some(mut batch) = self.read()? {
            let (copy, mut has_records) = (batch.clone(), false);
            while !matches!(extent, Extent::Several)
                && let Some(record) = batch.next_record()
            {
                has_records = true;
                extent = match (extent, record.content) {
                    (extent, Content::Heading) if self.ahead.len() < MOST_BATCHES => extent,
                    (Extent::Empty, Content::Board(board)) => Extent::OneBoard(record.line, board.clone()),
                    (Extent::Empty, Content::Invalid(_)) => Extent::OneInvalid,
                    _ => Extent::Several,
                };
            }
            self.ahead.extend(has_records.then_some(copy));
            if matches!(extent, Extent::Several) {
                break;
            }
        }
        Ok(extent)
    }

    pub fn progress(&self, quiet: bool) -> Progress {
        Progress::start(quiet, self.len, "bytes read")
    }
}

/// Somebody's answer to a board.
pub enum Claim {
    Placement(Placement),
    Word(Word),
    Garbled(String),
}

/// A file in which every line with content is meant as an answer.
pub struct Claims {
    pub input: Input,
    batch: Option<Batch>,
}

impl Claims {
    pub fn open(path: &Path, boards: &Input, no_solution: &str) -> Result<Self> {
        ensure!(
            path != Path::new("-") || boards.name != STDIN,
            "boards and answers cannot both come from standard input"
        );
        let mut input = Input::open(path)?;
        input.reader = input.reader.with_format(Format::Answers).with_answers(no_solution);
        Ok(Self { input, batch: None })
    }

    /// The next answer and its line.
    pub fn next(&mut self) -> Result<Option<(u64, Claim)>> {
        loop {
            if let Some(record) = self.batch.as_mut().and_then(Batch::next_record) {
                let claim = match record.content {
                    Content::Board(board) => placement(board),
                    Content::Word(word) => Claim::Word(word),
                    Content::Invalid(error) => Claim::Garbled(error.cause.clone()),
                    Content::Heading => continue,
                };
                return Ok(Some((record.line, claim)));
            }
            self.batch = self.input.next_batch()?;
            if self.batch.is_none() {
                return Ok(None);
            }
        }
    }
}

fn placement(board: &Board) -> Claim {
    let queens = board.queens();
    if !queens.iter().map(|queen| queen.column).eq(1..=board.size()) {
        return Claim::Garbled("not one queen in each column".into());
    }
    Claim::Placement(Placement::from_rows(queens.iter().map(|queen| queen.row)))
}
