mod growth;
mod limits;
mod round_trip;
mod spellings;

use std::io::Read;

pub(super) use growth::count_work;

use super::write::numbers;
use super::{Content, Format, Reader, Style, Writer};
use crate::board::{Answer, Board, Placement};
use crate::support::boards::Boards;

/// Each record in a few words.
fn describe(mut reader: Reader) -> Vec<String> {
    let mut records = Vec::new();
    while let Some(mut batch) = reader.next_batch().unwrap() {
        while let Some(record) = batch.next_record() {
            records.push(match record.content {
                Content::Board(board) => summary(board),
                Content::Word(word) => word.as_str().into(),
                Content::Heading => "heading".into(),
                Content::Invalid(error) => error.to_string(),
            });
        }
    }
    records
}

fn summary(board: &Board) -> String {
    let mut blocked: Vec<_> = board.blocked().collect();
    blocked.sort();
    let squares = board
        .queens()
        .into_iter()
        .map(|queen| format!(" Q{queen}"))
        .chain(blocked.iter().map(|square| format!(" x{square}")));
    board.size().to_string() + &squares.collect::<String>()
}

fn read(text: impl AsRef<[u8]>) -> Vec<String> {
    describe(Reader::new(text.as_ref()))
}

/// Gives one byte at a time.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let len = buffer.len().min(1);
        self.0.read(&mut buffer[..len])
    }
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn every_spelling_of_a_line_is_the_same_board() {
    let clean = "8 4 4 6 3\n11 4 4\n";
    let mut forms: Vec<Vec<u8>> = ["\t", ",", ";", ", ", ",\t", "   ", "\u{a0}", "\u{202f}"]
        .map(|gap| clean.replace(' ', gap).into())
        .into();
    forms.extend(["\r\n", "\r", " \n\n", ",,\n,,,\n", " # why\n"].map(|end| clean.replace('\n', end).into()));
    forms.extend(
        [
            "\u{feff}8 4 4 6 3\n11 4 4",
            "8 (4, 4), (6, 3)\n[11, [[4, 4]]]\n\x1a",
            "\"8\",\"4\",\"4\",“6”,'3'\n011 +4 4.00 4 4\n",
        ]
        .map(Vec::from),
    );
    forms.push(b"8\xa04\xa04 6 3\n11 4 4\n".into());
    for mark in ["\u{feff}", "", "\n", "\r\n\n"] {
        forms.extend(
            [u16::to_le_bytes, u16::to_be_bytes]
                .map(|order| utf16(&(mark.to_owned() + &clean.replace('\n', "\r\n")), order)),
        );
    }
    for form in forms {
        assert_eq!(read(&form), ["8 Q(4, 4) Q(6, 3)", "11 Q(4, 4)"], "{:?}", String::from_utf8_lossy(&form));
        assert_eq!(describe(Reader::new(Trickle(&form))), read(&form));
    }
}

#[test]
fn each_kind_of_line_end_counts_once() {
    let kinds =
        [("\r\n", 2), ("\r\r\n", 2), ("\r", 2), ("\r\r", 3), ("\n\r", 3), ("\r\r\r", 4), ("\r\r\r\n", 3)];
    for (end, line) in kinds {
        let (text, expected) =
            (format!("4{end}x{end}"), format!("{line}:1: expected a whole number, found `x`"));
        assert_eq!(read(&text), ["4", &expected], "{end:?}");
        assert_eq!(describe(Reader::new(Trickle(text.as_bytes()))), read(&text), "{end:?}");
    }
}

#[test]
fn each_kind_of_malformed_input_has_its_message() {
    let fixtures =
        include_str!("../../../testdata/malformed.txt").lines().filter(|line| !line.starts_with('#'));
    for (input, message) in fixtures.map(|line| line.split_once("  =>  ").unwrap()) {
        assert_eq!(
            read(input.replace("\\n", "\n").replace("\\t", "\t").replace("\\e", "\x1b")),
            [message],
            "{input}"
        );
    }
}

#[test]
fn headings_come_only_before_the_first_board() {
    assert_eq!(
        read("Week 3\nn,col1,row1\n4\nTotal\n"),
        ["heading", "heading", "4", "4:1: expected a whole number, found `Total`"]
    );
}

#[test]
fn grids_have_row_1_last() {
    let expected = ["2 Q(1, 2) x(2, 1)", "1 Q(1, 1)"];
    for text in ["Q.\n.x\n\nQ\n", "2 Queens Solutions\n####\n*,-,\n-,x,\n##\n*,\n", "q _\r\n_ X\r\n\r\n\r\nQ"]
    {
        assert_eq!(read(text), expected, "{text:?}");
    }
    assert_eq!(read(".".repeat(10_001)), ["1:1: a grid is limited to size 10,000"]);
}

#[test]
fn a_broken_json_object_costs_no_other() {
    let text = "{\n \"n\": 4.0,\n \"queens\": [[1, 2]]\n}\n{\"n\": 5\n{\"n\": 6, \"blocked\": [[1, 1]]}, {\"n\": 7, \"error\": \"\\\"}\"}\n";
    assert_eq!(read(text), ["4 Q(1, 2)", "5:7: EOF while parsing an object", "6 x(1, 1)", "7"]);
}

#[test]
fn deeply_nested_json_needs_no_stack() {
    let nest = "[".repeat(500_000) + &"]".repeat(500_000);
    assert_eq!(read(format!("{{\"n\": 4, \"proof\": {nest}}}")), ["4"]);
    assert!(read(format!("{{\"n\": 4, \"queens\": {nest}}}"))[0].contains("invalid type"));
}

#[test]
fn csplib_pairs_are_row_then_column() {
    assert_eq!(
        read("language ESSENCE' 1.0\nletting n = 4\nletting init = [[0, 1]] $ from 0\n"),
        ["4 Q(2, 1)"]
    );
    assert_eq!(read("letting n be 4\nletting blocks = [[1,2],\n[3,4],\n]"), ["4 x(2, 1) x(4, 3)"]);
    assert_eq!(read("n = 3\nnumdiags = 2\ndiags = [[1, 1], [1, 0]]"), ["3 x(1, 2) x(2, 1) x(3, 2)"]);
}

#[test]
fn csplib_takes_domains_types_and_a_part_of_its_diagonals() {
    for text in [
        "letting n = 4\nletting init = [[0,1];int(1..1)]",
        "letting n be 4\nletting init be [[0, 1; int(1..2)], ; int(0..0)]\nletting blocks be [; int(1..0)]",
        "letting n : int(1..99) = 4\nletting init : matrix indexed by [int(1..1), int] of int(0..n-1) be [[0,1]]",
    ] {
        assert_eq!(read(text), ["4 Q(2, 1)"], "{text}");
    }
    assert_eq!(read("n = 3\nnumdiags = 1\ndiags = [[0, 1], [1, 0]]"), ["3 x(1, 1)"]);
    assert_eq!(read("letting n : int\nletting init = []"), ["2:1: expected `=`, found `letting`"]);
}

#[test]
fn answers_are_recognised_only_when_asked_for() {
    let text = "NO SOLUTION\n1 2 2 1\nnone\n1 1 3 1\n";
    let expected = ["No Solution", "2 Q(1, 2) Q(2, 1)", "No Solution", "4:5: expected column 2, found `3`"];
    assert_eq!(describe(Reader::new(text.as_bytes()).with_answers("none")), expected);
    assert_eq!(read("1 1\n"), ["1:3: column `1` has no row"]);
    assert_eq!(describe(Reader::new(&b"1 1 1\n"[..]).with_answers("none")), ["1 Q(1, 1)"]);
    assert_eq!(describe(Reader::new(&b"...\n"[..]).with_format(Format::Lines)), ["heading"]);
}

#[test]
fn boards_read_back_in_every_style() {
    for (case, style) in
        Boards::many(1, 1..=20, 150).iter().zip([Style::Pairs, Style::Grid, Style::Json].into_iter().cycle())
    {
        let mut text = Vec::new();
        Writer::new(style).board(&mut text, &case.board());
        // A grid has one mark to a square.
        if style != Style::Grid || case.queens.iter().all(|queen| !case.blocked.contains(queen)) {
            assert_eq!(read(text), [summary(&case.board())]);
        }
    }
}

#[test]
fn each_style_writes_each_kind_of_answer() {
    let board = Board::new(4).unwrap();
    let written = |style| {
        let (writer, mut text) = (Writer::new(style).with_no_solution("none"), Vec::new());
        for answer in
            [Answer::Solved(Placement::from_rows([2, 4, 1, 3])), Answer::NoSolution, Answer::Unknown]
        {
            writer.answer(&mut text, 7, &board, &answer);
        }
        writer.invalid(&mut text, 7, "a \"cause\"");
        writer.count(&mut text, 7, &board, 1 << 64);
        String::from_utf8(text).unwrap()
    };
    assert_eq!(
        written(Style::Pairs),
        "1 2 2 4 3 1 4 3\nnone\nUnknown\nInvalid Input\n18446744073709551616\n"
    );
    assert!(written(Style::Rows).starts_with("2 4 1 3\nnone\n"));
    assert!(written(Style::Grid).starts_with(".Q..\n...Q\nQ...\n..Q.\n\nnone\n\n"));
    let json = r#"{"line":7,"n":4,"status":"solved","queens":[[1,2],[2,4],[3,1],[4,3]]}
{"line":7,"n":4,"status":"unsolvable"}
{"line":7,"n":4,"status":"unknown"}
{"line":7,"n":null,"status":"invalid","error":"a \"cause\""}
{"line":7,"n":4,"status":"solved","count":"18446744073709551616"}
"#;
    assert_eq!(written(Style::Json), json);
}

#[test]
fn a_grid_past_its_limit_is_refused() {
    let (writer, board, mut text) = (Writer::new(Style::Grid), Board::new(10_001).unwrap(), Vec::new());
    writer.board(&mut text, &board);
    writer.placement(&mut text, 1, &board, &Placement::from_rows(1..=10_001));
    assert_eq!(text, b"Invalid Input\n\nInvalid Input\n\n");
}

#[test]
fn numbers_are_written_as_the_standard_library_writes_them() {
    let numbers = || {
        (0..20_000).chain((20_000..10_000_000).step_by(997)).chain([
            99_999,
            999_999,
            9_999_999,
            10_000_000,
            u32::MAX,
        ])
    };
    let mut text = Vec::new();
    numbers::write_numbers(&mut text, numbers());
    assert_eq!(
        String::from_utf8(text).unwrap(),
        numbers().map(|number| number.to_string()).collect::<Vec<_>>().join(" ") + "\n"
    );
}

/// A trickle never fills the fast path's window.
#[test]
fn the_fast_path_agrees_with_the_slow_one() {
    let mut random = Boards::seeded(2);
    let numbers = ["1", "2", "3", "4", "5", "6", "10", "11", "1", "2", "0", "07", "100", "x"];
    for _ in 0..256 {
        let mut text = String::new();
        for _ in 0..random.pick(1..=30) {
            text += &random.pick(1..=19).to_string();
            for _ in 0..random.pick(0..=11) {
                text.extend([random.one_of(&[" ", "  "]), random.one_of(&numbers)]);
            }
            text += random.one_of(&["\n", " \n"]);
        }
        assert_eq!(read(&text), describe(Reader::new(Trickle(text.as_bytes()))), "{text}");
    }
}

#[test]
fn splitting_a_batch_keeps_every_line_number() {
    let mut random = Boards::seeded(3);
    for amount in (0..40).cycle().take(256) {
        let choices = ["4 1 1\n", "9 1 1\n", "#\n", "x 1 1\n", "\n"];
        let text: String = (0..random.pick(1..=40)).map(|_| random.one_of(&choices)).collect();
        let (mut reader, mut lines) = (Reader::new(text.as_bytes()), Vec::new());
        while let Some(mut batch) = reader.next_batch().unwrap() {
            while batch.remaining() > 0 {
                let mut front = batch.split_front(amount);
                lines.extend(std::iter::from_fn(|| front.next_record().map(|record| record.line)));
            }
        }
        let expected = (1..).zip(text.lines()).filter(|(_, line)| line.len() > 1).map(|(number, _)| number);
        assert_eq!(lines, expected.collect::<Vec<u64>>(), "{text}");
    }
}

#[test]
fn junk_gives_only_printable_messages() {
    let mut random = Boards::seeded(4);
    for start in ["{\"", "n = ", "Q.\n", "1 1\n", ""].into_iter().cycle().take(256) {
        let junk = (0..random.pick(0..=100)).map(|_| random.pick(0..=255) as u8);
        let text: Vec<u8> = start.bytes().chain(junk).collect();
        let records = describe(Reader::new(&text[..]).with_answers("none"));
        assert!(!records.concat().contains(char::is_control), "{text:?}");
    }
}
