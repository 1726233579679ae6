use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::batch::{Error, Event, Run, Summary, TIME_SLICE};
use crate::board::Answer;
use crate::format::{Extent, Style};
use crate::solve::Solver;

const APPROXIMATE: &str =
    "this board is too slow to count, so its draws are approximately even, and not exactly";

/// The seed of each board of a file. The first has the run's own, and the others are independent of it.
pub(super) fn seeds(seed: u64) -> impl FnMut() -> u64 {
    let (mut rng, mut next) = (Xoshiro256PlusPlus::seed_from_u64(!seed), seed);
    move || std::mem::replace(&mut next, rng.random())
}

impl Run<'_> {
    /// Writes [draws](Solver::sample) of each board's completions, laid out as [`Self::list`] does, or that it has none.
    pub fn sample(mut self, samples: u64, seed: u64, exact: bool) -> Result<Summary, Error> {
        let has_headings = self.extent()? == Extent::Several && self.writer.style() != Style::Json;
        let (sample, mut seeds) = (if exact { Solver::sample_exactly } else { Solver::sample }, seeds(seed));
        self.for_each(|draft, record| {
            if has_headings {
                draft.line(format_args!("# line {}", record.line));
            }
            draft.answer_in_parts(record, |draft, board| {
                draft.writer.style().check_size(board.size())?;
                let mut draws = sample(draft.solver, board, samples, seeds())?;
                let mut since_flush = draft.solver.clock().stopwatch();
                let (is_exact, mut has_any) = (draws.is_exact(), false);
                draft.out.events.extend((!is_exact).then(|| Event::Doubt(record.line, APPROXIMATE.into())));
                for placement in &mut draws {
                    draft.writer.placement(&mut draft.out.text, record.line, board, &placement?);
                    draft.writer.add_key(&mut draft.out.text, "exact", is_exact);
                    draft.writer.id(&mut draft.out.text, &record);
                    (draft.out.summary.listed, has_any) = (draft.out.summary.listed + 1, true);
                    if !is_exact && since_flush.elapsed() > TIME_SLICE {
                        draft.flush()?;
                        since_flush.restart();
                    }
                    draft.spill()?;
                }
                if !has_any && samples > 0 {
                    draft.writer.answer(&mut draft.out.text, record.line, board, &Answer::NoSolution);
                    draft.writer.id(&mut draft.out.text, &record);
                }
                Ok(())
            })
        })
    }
}
