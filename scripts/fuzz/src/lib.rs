//! What the readers' fuzz targets share.

use std::io::Read;

use nqueens::format::{Content, Format, Reader, Scoring, Style, Writer};
use nqueens::{Answer, Solver};

/// Reads `data` in this format and in the detected one. However the bytes arrive, the records
/// must be the same, messages must be plain, and small boards must get right answers.
pub fn read(format: Format, data: &[u8]) {
    let (front, back) = data.split_at(data.len() / 3);
    let whole = records(Reader::new(data).with_format(format));
    assert_eq!(whole, records(Reader::new(front.chain(back)).with_format(format)));
    records(Reader::new(data).with_answers("none"));
}

/// Like [`read`], but detects the format. The input's length picks the options.
pub fn recognise(start: &[u8], data: &[u8]) {
    let text = [start, data].concat();
    let (front, back) = text.split_at(text.len() / 2);
    let [whole, parted] = [Reader::new(&text[..]), Reader::new(front.chain(back))].map(|reader| {
        records(match text.len() % 4 {
            0 => reader,
            1 => reader.with_zero_based(true),
            2 => reader.with_marks("#2", "*0"),
            _ => reader.with_answers("none"),
        })
    });
    assert_eq!(whole, parted);
}

/// Each board gets one verdict, whatever its answer is.
pub fn grade(data: &[u8]) {
    let mut scoring = Scoring::default();
    scoring.extract = true;
    Solver::new().score_reply(&nqueens::Board::new(4).unwrap(), &String::from_utf8_lossy(data), &scoring);
    for (boards, lenient) in [("4 1 2\n1\n3\n", true), ("id,n\n1,4\nb,1\nb,9\n", data.len() % 2 == 0)] {
        let (answers, mut text) = (Reader::new(std::io::Cursor::new(data.to_vec())), Vec::new());
        let mut scoring = Scoring::default();
        (scoring.extract, scoring.add_givens) = (data.len() % 3 == 0, data.len() % 5 < 2);
        scoring.answer_key = (data.len() % 7 == 0).then(|| "/answer/0".into());
        let answers = if lenient { answers.with_scoring(scoring) } else { answers };
        let run = nqueens::batch::Run::new(Reader::new(boards.as_bytes()), &mut text);
        run.with_writer(Writer::new(Style::Json)).check_answers("", answers).unwrap();
        assert_eq!(text.iter().filter(|&&byte| byte == b'\n').count(), 3);
    }
}

fn records(mut reader: Reader) -> Vec<(u64, Vec<u8>)> {
    let (writer, mut solver, mut records) = (Writer::new(Style::Json), Solver::new(), Vec::new());
    while let Some(mut batch) = reader.next_batch().unwrap() {
        while let Some(record) = batch.next_record() {
            let mut text = Vec::new();
            match record.content {
                Content::Board(board) if board.size() <= 9 => {
                    writer.board(&mut text, board);
                    if let Answer::Solved(placement) = solver.solve(board) {
                        board.verify(&placement).unwrap();
                    }
                }
                Content::Invalid(error) => {
                    assert!(!error.cause.contains(char::is_control));
                    text.extend(error.to_string().bytes());
                }
                _ => {}
            }
            records.push((record.line, text));
        }
    }
    records
}
