//! Odd input takes work and memory in proportion to its length. Work is the bytes of lines that the stages look at.

use std::cell::Cell;
use std::io::{self, Cursor};

use crate::batch::Run;
use crate::format::Reader;
use crate::support::odd::odd_inputs;
use crate::support::on_threads;

thread_local! {
    /// The bytes looked at, and the most lines that were held at once.
    static WORK: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
}

pub(in crate::format) fn count_work(bytes: usize, lines_held: usize) {
    let (total, most_held) = WORK.get();
    WORK.set((total + bytes, most_held.max(lines_held)));
}

#[test]
fn odd_input_is_looked_at_a_bounded_number_of_times() {
    const MOST_LOOKS: usize = 80;
    const MOST_HELD: usize = 1 << 15;
    for (name, text) in odd_inputs(40_000) {
        for as_answers in [false, true] {
            // With one thread, the caller does the reading.
            let (work, most_held) = on_threads(1, || {
                let (input, sink) = (Reader::new(Cursor::new(text.clone())), &mut io::sink());
                let _ = if as_answers {
                    Run::new(Reader::new(&b"4\n5"[..]), sink).check_answers("", input.with_lenient(true))
                } else {
                    Run::new(input, sink).check()
                };
                WORK.get()
            });
            assert!((1..=MOST_LOOKS * text.len()).contains(&work), "{name}: {work} for {}", text.len());
            assert!(most_held <= MOST_HELD, "{name}: {most_held}");
        }
    }
}
