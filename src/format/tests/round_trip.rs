//! Any board, in any format and with any of the usual decorations, reads back as itself or is refused.

use std::io::Read;

use super::{describe, summary};
use crate::board::{Board, Square};
use crate::format::{Notation, Reader};
use crate::support::boards::Boards;

fn squares(random: &mut Boards, squares: Vec<Square>) -> String {
    let (open, middle, close, gap) =
        random.one_of(&[("[", ", ", "]", ", "), ("(", ",", ")", " "), ("", " ", "", " "), ("", "", "", " ")]);
    let square = |Square { column, row }: &Square| match middle {
        "" => format!("{}{row}", char::from(b'a' - 1 + *column as u8)),
        _ => format!("{open}{column}{middle}{row}{close}"),
    };
    let list = squares.iter().map(square).collect::<Vec<_>>().join(gap);
    if open == "[" { format!("[{list}]") } else { list }
}

fn table(random: &mut Boards, boards: &[Board]) -> String {
    let delimiter = random.one_of(&[",", ";", "\t"]);
    let names = [
        random.one_of(&["n", "Size", "board size"]),
        random.one_of(&["queens", "Givens", "placed"]),
        "blocked",
        "id",
        "note",
    ];
    let order = random.one_of(&[[0, 1, 2, 3, 4], [3, 0, 1, 2, 4], [4, 2, 3, 1, 0]]);
    let line = |cells: &[&str]| order.map(|place| cells[place]).join(delimiter) + "\n";
    let mut text = line(&names);
    for (board, id) in boards.iter().zip(1..) {
        let [queens, blocked] =
            [board.queens(), board.blocked().collect()].map(|list| format!("\"{}\"", squares(random, list)));
        let note = random.one_of(&["", "easy", "# hard", "\"two\nlines, \"\"quoted\"\"\""]);
        text += &line(&[&board.size().to_string(), &queens, &blocked, &format!("#{id}"), note]);
    }
    text
}

fn grids(random: &mut Boards, boards: &[Board]) -> Option<String> {
    let (empty, gap) = (random.one_of(&[".", "-", "_", "·"]), random.one_of(&["", " ", ","]));
    let (frame, separator) = (random.pick(0..=4), random.pick(0..=4));
    let mut text = String::new();
    for (board, number) in boards.iter().zip(1..) {
        let size = board.size() as usize;
        let plain = Notation::Grid.write(board).ok()?.replace('.', empty);
        let rows = plain.trim_end().lines().map(|row| row.chars().map(String::from).collect::<Vec<_>>());
        let rule = format!("+{}\n", "---+".repeat(size));
        let letters: String = (b'a'..).take(size).map(|letter| format!(" {}", char::from(letter))).collect();
        let grid: String = match frame {
            0 => rows.map(|row| format!("{rule}| {} |\n", row.join(" | "))).collect::<String>() + &rule,
            1 => {
                rows.zip((1..=size).rev())
                    .map(|(row, label)| format!("{label:2} {}\n", row.join(" ")))
                    .collect::<String>()
                    + "  "
                    + &letters
                    + "\n"
            }
            2 => format!("{:?}\n", rows.map(|row| row.concat()).collect::<Vec<_>>()),
            _ => rows.map(|row| row.join(gap) + "\n").collect(),
        };
        text += &match separator {
            0 => format!("Solution {number}:\n{grid}"),
            1 => format!("Board #{number}\n\n{grid}\n"),
            2 if frame != 2 => format!("{grid}{}\n", "-".repeat(30)),
            3 if frame != 2 => format!("{grid}\n=====\n\n"),
            _ => grid + "\n",
        };
    }
    Some(text)
}

/// The boards in a random format, if that can hold them.
fn written(random: &mut Boards, boards: &[Board]) -> Option<String> {
    let each = |notation: Notation| {
        boards.iter().map(|board| notation.write(board).ok()).collect::<Option<String>>()
    };
    match random.pick(0..=7) {
        0 => Some(each(Notation::Lines)?.replace(' ', random.one_of(&[" ", ",", ";", "\t", ", "]))),
        1 => each(Notation::Fen).filter(|_| boards[0].size() > 3),
        2 => each(Notation::Json),
        3 => {
            let objects = format!("[{}]", each(Notation::Json)?.trim_end().replace('\n', ","));
            serde_json::to_string_pretty(&serde_json::from_str::<serde_json::Value>(&objects).ok()?).ok()
        }
        4 | 5 => Some(table(random, boards)),
        _ => grids(random, boards),
    }
}

#[test]
fn boards_read_back_as_themselves_or_are_refused() {
    let (mut random, mut read_back, mut tried) = (Boards::seeded(18), 0, 0);
    let boards: Vec<Board> = Boards::many(19, 1..=12, 4500).iter().map(|case| case.board()).collect();
    for boards in boards.chunks(3) {
        let Some(text) = written(&mut random, boards) else { continue };
        let (before, after) = random.one_of(&[
            ("", ""),
            ("Week three\n", ""),
            ("Week three\n==========\n\n", "\n\n"),
            ("```\n", "\n```\n"),
            ("\u{feff}# boards\n", ""),
        ]);
        let text = [before, &text, after].concat().replace('\n', random.one_of(&["\n", "\r\n"]));
        let mut records = describe(Reader::new(text.as_bytes()));
        let (front, back) = text.as_bytes().split_at(random.pick(0..=text.len() as u32) as usize);
        assert_eq!(records, describe(Reader::new(front.chain(back))), "{text}");
        records.retain(|record| record != "heading");
        let expected: Vec<String> = boards.iter().map(summary).collect();
        let is_refusal = |record: &String| record.contains(": ");
        assert!(
            records.iter().all(|record| is_refusal(record) || expected.contains(record)),
            "{text}\n{records:?}"
        );
        assert!(records == expected || records.iter().any(is_refusal), "{text}\n{records:?}");
        (read_back, tried) = (read_back + u32::from(records == expected), tried + 1);
    }
    assert!(tried > 1000 && 100 * read_back > 95 * tried, "{read_back} of {tried}");
}
