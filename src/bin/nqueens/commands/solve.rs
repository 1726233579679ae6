use anyhow::Result;
use nqueens::format::{Style, Writer};
use nqueens::{Answer, Board, Express, Solver};

use crate::cli::Solve;
use crate::machine;
use crate::pipeline::{self, Job, Outcome};
use crate::report::Report;

struct Solving {
    style: Style,
    writer: Writer,
    express: Express,
}

impl Job for Solving {
    fn writer(&self) -> &Writer {
        &self.writer
    }

    fn express(&self) -> Option<&Express> {
        Some(&self.express)
    }

    #[inline(always)]
    fn answer(&self, solver: &mut Solver, out: &mut Vec<u8>, line: u64, board: &Board) -> Outcome {
        if let Some(cause) = super::too_large_for(self.style, board.size()) {
            return Outcome::Refused(cause);
        }
        match solver.solve(board) {
            Answer::Unknown => Outcome::Unknown,
            ref answer => {
                self.writer.answer(out, line, board, answer);
                Outcome::Answered
            }
        }
    }
}

pub fn run(Solve { streams, options }: Solve, report: &mut Report) -> Result<()> {
    let (input, output) = super::open("solve", &streams, None, report)?;
    let solver = machine::solver(&options.effort)?.with_first(options.first);
    let style = options.format.into();
    let writer = Writer::new(style).with_no_solution(options.wording.no_solution());
    let job = Solving { style, express: Express::solving(&solver, &writer), writer };
    pipeline::run(&job, solver, input, output, report)
}
