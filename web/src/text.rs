//! Boards from pasted text or the address, and boards as text.

use nqueens::format::{Content, Format, Notation, Reader};
use nqueens::{Board, Picture, Square};
use serde::Deserialize;

use crate::position::{MAX_SIZE, Position};
use crate::{Reply, Result, sentence};

/// Far more than any board of the largest size takes.
const MOST_BYTES: usize = 1 << 20;

/// The reader's options, which are the command line's of the same names.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Options {
    format: Option<Input>,
    zero_based: bool,
    queen: String,
    blocked: String,
    other_keys: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Input {
    Lines,
    Rows,
    Grid,
    Json,
    Fen,
    Csplib,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Output {
    Lines,
    Grid,
    Json,
    Fen,
    Svg,
}

/// One of the reader's options, as the page labels it.
fn label(option: &str, value: Option<&str>) -> String {
    let label = match option {
        "format" => "Format",
        "zero_based" => return "Numbered from 0".into(),
        "queen" => "Queen marks",
        "blocked" => "Blocked marks",
        "other_keys" => return "Skip unknown keys".into(),
        other => other,
    };
    value.map_or(label.into(), |value| format!("{label}: {}", value.trim_matches('\'')))
}

/// The first board of a text, and notes on all the rest of it.
fn first_board(text: &str, options: &Options) -> Result<(Board, Vec<String>)> {
    if text.len() > MOST_BYTES {
        return Err("the text is longer than the limit of 1 MiB".into());
    }
    let mut reader = Reader::new(text.as_bytes())
        .with_answers("No Solution")
        .with_option_names(label)
        .with_zero_based(options.zero_based)
        .with_marks(&options.queen, &options.blocked)
        .with_other_keys_ignored(options.other_keys);
    if let Some(format) = options.format {
        reader = reader.with_format(match format {
            Input::Lines => Format::Lines,
            Input::Rows => Format::Rows,
            Input::Grid => Format::Grid,
            Input::Json => Format::Json,
            Input::Fen => Format::Fen,
            Input::Csplib => Format::Csplib,
        });
    }
    let (mut first, mut notes, mut headings, mut others) = (None, Vec::new(), 0, 0);
    while let Some(mut batch) = reader.next_batch()? {
        while let Some(record) = batch.next_record() {
            match record.content {
                Content::Heading => headings += 1,
                _ if first.is_some() => others += 1,
                Content::Board(board) => {
                    notes.extend(record.note().map(|note| sentence(&note)));
                    first = Some(board.clone());
                }
                Content::Invalid(error) => {
                    return Err(
                        format!("line {}, character {}: {}", error.line, error.column, error.cause).into()
                    );
                }
                Content::Word(_) => return Err(format!("line {}: this is no board", record.line).into()),
            }
        }
    }
    let board = first.ok_or(
        "the text has no board; one looks like `8 4 4`, a size and then each queen's column and row",
    )?;
    if board.size() > MAX_SIZE {
        return Err(
            format!("this board has size {}, and the page is limited to {MAX_SIZE}", board.size()).into()
        );
    }
    notes.extend((headings > 0).then(|| match headings {
        1 => "One line was skipped as a heading.".into(),
        _ => format!("{headings} lines were skipped as headings."),
    }));
    notes.extend(
        (others > 0).then(|| format!("This is the first board of {}; the rest were left out.", others + 1)),
    );
    Ok((board, notes))
}

/// `given` is a second board, with those queens of the first that are a puzzle's.
pub fn read(text: &str, given: Option<&str>, options: Options) -> Result<Reply> {
    let (board, mut notes) = first_board(text, &options)?;
    let mut givens: Vec<Square> = Vec::new();
    if let Some(given) = given {
        let (puzzle, more_notes) = first_board(given, &options)?;
        let queens = board.queens();
        givens = puzzle.queens();
        let is_part = givens.iter().all(|given| queens.contains(given))
            && puzzle.blocked().all(|square| board.is_blocked(square));
        if puzzle.size() != board.size() || !is_part {
            return Err("what follows `given=` is not a part of the board".into());
        }
        notes.extend(more_notes);
    }
    Ok(Reply::Board { position: Position::new(&board, &givens), words: notes.join("\n") })
}

/// The board as its address has it.
pub fn one_line(board: &Board) -> Result<String> {
    Ok(Notation::Lines.write(board).or_else(|_| Notation::Json.write(board))?.trim_end().into())
}

pub fn write(position: &Position, format: Output) -> Result<Reply> {
    let board = position.board()?;
    let text = match format {
        Output::Lines => Notation::Lines.write(&board)?,
        Output::Grid => Notation::Grid.write(&board)?,
        Output::Json => Notation::Json.write(&board)?,
        Output::Fen => Notation::Fen.write(&board)?,
        Output::Svg => Picture::Svg.of_board(&board, None).ok_or("the board is too large to draw")?,
    };
    Ok(Reply::Text { text })
}
