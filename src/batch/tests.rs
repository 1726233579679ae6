use std::io::{self, Cursor, Write};
use std::sync::Arc;

use super::{Cost, Error, Run};
use crate::board::Board;
use crate::format::Reader;
use crate::solve::Solver;
use crate::support::on_threads;

/// Maps a function that panics on size 7, and on size 99 lists for years.
fn drive(input: String, output: &mut dyn Write) -> Result<super::Summary, Error> {
    Run::new(Reader::new(Cursor::new(input)), output).map(Cost::Microseconds, |draft, record| {
        draft.answer(record, |draft, board| {
            assert!(board.size() != 7, "a bug");
            if board.size() == 99 {
                draft.solver.completions(&Board::new(40).unwrap()).try_for_each(|found| found.map(drop))?;
            }
            draft.line("done");
            Ok(())
        })
    })
}

#[test]
fn a_panic_names_its_board_and_ends_the_run() {
    for (threads, before, after) in [(1, 0, "8\n"), (1, 5000, "99\n"), (2, 5000, "8\n"), (5, 5000, "8\n")] {
        let input = "8\n".repeat(before) + "7 1 2\n" + &after.repeat(100);
        let error = on_threads(threads, || drive(input, &mut io::sink())).unwrap_err();
        let expected = format!("internal error on the board of line {}, `7 1 2`: a bug", before + 1);
        assert_eq!(error.to_string(), expected);
    }
}

#[test]
fn a_failure_stops_the_boards_of_other_threads() {
    // From a thread of no pool, as the command line runs it. With one core, the bug comes first.
    let input = if crate::runtime::threads::count() > 1 { "99\n7\n" } else { "7\n99\n" };
    assert!(matches!(drive(input.into(), &mut io::sink()), Err(Error::Internal(_))));
    assert!(matches!(drive("8\n99\n".into(), &mut &mut [0u8; 0][..]), Err(Error::Write(_))));
}

#[test]
fn a_cancelled_run_writes_no_unknown() {
    let (solver, mut output) = (Solver::new().with_cancel_flag(Arc::new(true.into())), Vec::new());
    let run = Run::new(Reader::new(&b"1000000 1 1\n"[..]), &mut output).with_solver(solver);
    assert!(matches!(run.solve(), Err(Error::Cancelled)) && output.is_empty());
}

#[test]
fn every_thread_of_a_pool_may_wait_on_a_run_of_its_own() {
    use rayon::prelude::*;
    let run = |_| drive("8\n".repeat(1000), &mut io::sink()).unwrap().valid;
    assert_eq!(on_threads(2, || (0..8).into_par_iter().map(run).sum::<u64>()), 8000);
}
