use super::{Trickle, describe, summary};
use crate::board::{Answer, Origin, Placement};
use crate::format::parse::pairs;
use crate::format::write::numbers;
use crate::format::{Content, Format, Notation, Reader, Style, Writer};
use crate::solve::Solver;
use crate::support::boards::Boards;

fn with_option<'a>(reader: Reader<'a>, option: &str) -> Reader<'a> {
    match option.split_once('=').unwrap_or((option, "")) {
        ("rows", _) => reader.with_format(Format::Rows),
        ("grid", _) => reader.with_format(Format::Grid),
        ("json", _) => reader.with_format(Format::Json),
        ("fen", _) => reader.with_format(Format::Fen),
        ("ignore", _) => reader.with_other_keys_ignored(true),
        ("zero", _) => reader.with_zero_based(true),
        ("answers", _) => reader.with_answers("none"),
        ("queen", marks) => reader.with_marks(marks, ""),
        ("blocked", marks) => reader.with_marks("", marks),
        _ => panic!("{option}"),
    }
}

/// Whether the records are as `testdata/spellings.txt` describes them.
fn matches(mut reader: Reader, expected: &str) -> Result<(), String> {
    let (mut expected, mut found, mut is_right) = (expected.split(" / "), Vec::new(), true);
    while let Some(mut batch) = reader.next_batch().unwrap() {
        while let Some(record) = batch.next_record() {
            let wanted = expected.next().unwrap_or("nothing");
            let (wanted, id) = wanted.rsplit_once(" #").map_or((wanted, None), |(rest, id)| (rest, Some(id)));
            let (wanted, note) =
                wanted.split_once(" ?").map_or((wanted, None), |(rest, note)| (rest, Some(note)));
            let text = match record.content {
                Content::Board(board) => {
                    Some(summary(board)).filter(|board| board != "4 Q(1, 2)").unwrap_or("=".into())
                }
                Content::Word(word) => word.as_str().into(),
                Content::Heading => "heading".into(),
                Content::Invalid(error) => format!("!{error}"),
            };
            is_right &= wanted
                .strip_prefix('!')
                .map_or(text == wanted, |cause| text.starts_with('!') && text.contains(cause));
            is_right &= record.id() == id
                && note.map_or(record.note().is_none(), |note| {
                    record.note().is_some_and(|told| told.contains(note))
                });
            found.push(format!("{text} {:?} {:?}", record.id(), record.note()));
        }
    }
    if is_right && expected.next().is_none() { Ok(()) } else { Err(found.join(" / ")) }
}

#[test]
fn each_spelling_is_read_or_gets_its_hint() {
    let mut misread = Vec::new();
    for line in include_str!("../../../testdata/spellings.txt").lines().filter(|line| !line.starts_with('#'))
    {
        let [options, input, expected] = line.split(" => ").collect::<Vec<_>>()[..] else { panic!("{line}") };
        let input = input.replace("\\n", "\n").replace("\\t", "\t");
        let windows = format!("\u{feff}{}", input.replace('\n', "\r\n"));
        let readers = [Reader::new(input.as_bytes()), Reader::new(Trickle(windows.as_bytes()))];
        let read = |reader| matches(options.split_whitespace().fold(reader, with_option), expected);
        misread
            .extend(readers.into_iter().try_for_each(read).err().map(|found| format!("{line}\n    {found}")));
    }
    assert!(misread.is_empty(), "{}", misread.join("\n"));
}

#[test]
fn each_notation_reads_back_or_refuses() {
    let notations = [
        (Notation::Lines, Format::Lines),
        (Notation::Rows, Format::Rows),
        (Notation::Grid, Format::Grid),
        (Notation::Json, Format::Json),
        (Notation::Fen, Format::Fen),
    ];
    for ((notation, format), zero_based) in
        notations.into_iter().flat_map(|pair| [(pair, false), (pair, true)])
    {
        let (writer, mut held) = (Writer::new(notation.style()).with_zero_based(zero_based), 0);
        for case in Boards::many(5, 1..=20, 300).into_iter().chain(Boards::many(6, 30..=70, 20)) {
            let mut text = Vec::new();
            if notation.write_board(&mut text, &case.board(), &writer).is_ok() {
                let (reader, expected) =
                    (|| Reader::new(&text[..]).with_zero_based(zero_based), [summary(&case.board())]);
                assert_eq!(describe(reader().with_format(format)), expected, "{notation:?}");
                // A list of rows may be a board in `lines` too, and `convert` says so.
                assert!(
                    notation == Notation::Rows || describe(reader()) == expected,
                    "{}",
                    String::from_utf8_lossy(&text)
                );
                held += 1;
            } else {
                assert!(text.is_empty() && notation != Notation::Json);
            }
        }
        assert!(held > 100, "{notation:?}");
    }
}

#[test]
fn each_answer_reads_back_or_is_doubted() {
    let (mut solver, mut read_back) = (Solver::new(), 0);
    for case in Boards::many(7, 4..=40, 400).iter().filter(|case| case.blocked.is_empty()) {
        let (board, answer) = (case.board(), solver.solve(&case.board()));
        let Answer::Solved(placement) = &answer else { continue };
        let full = summary(&board.with_givens(placement.queens().collect()));
        for (style, zero_based) in [Style::Pairs, Style::Rows, Style::Grid, Style::Json]
            .into_iter()
            .flat_map(|style| [(style, false), (style, true)])
        {
            let mut text = Vec::new();
            Writer::new(style).with_zero_based(zero_based).answer(&mut text, 1, &board, &answer);
            let reader = || Reader::new(&text[..]).with_zero_based(zero_based);
            assert!(
                solver.score(&board, str::from_utf8(&text).unwrap()).reason.is_empty(),
                "{case:?} {style:?}"
            );
            for mut reader in [reader(), reader().with_answers("none")] {
                let record = reader.only_record().unwrap().unwrap();
                if let (Content::Board(read), None) = (record.content, record.note()) {
                    assert_eq!(summary(read), full, "{style:?}");
                    read_back += 1;
                }
            }
        }
    }
    assert!(read_back > 300, "{read_back}");
}

#[test]
fn the_fast_reader_of_answers_takes_only_what_the_slow_one_does() {
    let (mut random, mut taken) = (Boards::seeded(8), 0);
    for _ in 0..20_000 {
        let (size, mut text) = (random.pick(1..=16), Vec::new());
        numbers::write_pairs(
            &mut text,
            &Placement::from_rows((0..size).map(|_| random.pick(1..=size))),
            Origin::One,
        );
        text.pop();
        let at = random.pick(0..=text.len() as u32 + 20) as usize;
        text.get_mut(at).into_iter().for_each(|byte| *byte = random.one_of(b" 0127:a!"));
        if let Some(placement) = pairs::read_clean(&text, size as usize) {
            let numbers = str::from_utf8(&text)
                .unwrap()
                .split_whitespace()
                .map(|number| number.parse::<u32>().unwrap());
            assert!(numbers.eq(placement.queens().flat_map(|queen| [queen.column, queen.row])));
            taken += 1;
        }
    }
    assert!(taken > 5000);
}

#[test]
fn the_fast_reader_of_objects_takes_ids_as_serde_does() {
    let read = |text: &str| {
        let (mut reader, mut records) = (Reader::new(text.as_bytes()), Vec::new());
        while let Some(mut batch) = reader.next_batch().unwrap() {
            while let Some(record) = batch.next_record() {
                let board =
                    if let Content::Board(board) = record.content { Some(summary(board)) } else { None };
                records.push((record.line, record.id().map(String::from), board));
            }
        }
        records
    };
    let ids = r#"7|0|07|7.0|-7|12345678901|""|" a b"|"é"|"a\"b"|"a\\"|"}"|"a	b"|"a|null|[7]"#.split('|');
    let mut text = String::new();
    for id in ids {
        text += &format!("{{\"id\": {id}, \"n\": 4, \"queens\": [[1, 2]]}}\n");
        text += &format!("{{\"n\":4,\"blocked\":[[1,2]],\"id\":{id} }}\n");
        text += &format!("{{\"id\":{id},\"n\":4,\"id\":{id}}}\n");
    }
    // Only serde reads a key with an escape.
    let slowly = |text: &str| read(&text.replace(r#""n""#, r#""\u006e""#));
    assert_eq!(read(&text)[1], (2, Some("7".into()), Some("4 x(1, 2)".into())));
    assert_eq!(read(&text), slowly(&text));
    for line in text.lines() {
        assert_eq!(read(line), slowly(line), "{line}");
    }
}
