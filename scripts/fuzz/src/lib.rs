//! What the readers' fuzz targets share.

use std::io::Read;

use nqueens::format::{Content, Format, Reader, Style, Writer};
use nqueens::{Answer, Solver};

/// Reads `data` in this format and in whichever it seems to be. However the bytes arrive, the records
/// must be the same, messages must be plain, and small boards must get right answers.
pub fn read(format: Format, data: &[u8]) {
    let (front, back) = data.split_at(data.len() / 3);
    let whole = records(Reader::new(data).with_format(format));
    assert_eq!(whole, records(Reader::new(front.chain(back)).with_format(format)));
    records(Reader::new(data).with_answers("none"));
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
