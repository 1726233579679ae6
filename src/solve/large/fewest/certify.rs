//! Writes out the search of a table that has no completion.
//!
//! Each dead end is traced back to the queens that caused it, as in conflict-directed backjumping. A refuted square
//! gives one clause, which denies just those queens. Its hints are the constraints that lead from them to the
//! conflict, so the checker looks at no others. The last square of a line needs no clause, as it is forced once the
//! rest are refuted. If a queen had no part in the dead end, the other squares of its line are skipped.

use bitvec::prelude::*;

use super::searcher::Searcher;
use crate::model::{Candidate, Graph};
use crate::proof::{Certificate, Id};
use crate::runtime::{Budget, Stopped};

/// Why a line cannot be filled.
struct Blame {
    /// A bit for each depth whose queen is to blame. A table has at most 256 columns.
    blamed: BitArray<[u32; 8]>,
    /// The index of this line's first hint, and the last constraint written before its first clause.
    first_hint: usize,
    since: Id,
    /// The constraint that the line needs a queen.
    at_least_one: Id,
}

struct Tracer<'t> {
    /// The queens placed, and whether each was the last square of its line.
    queens: Vec<(Candidate, bool)>,
    /// For each line, the depth of the queen on it.
    users: Vec<Option<u8>>,
    /// A reason for the line of each queen, and one for the line that is to be filled next.
    reasons: Vec<Blame>,
    hints: Vec<Id>,
    graph: &'t Graph,
}

pub(crate) fn certify(
    mut searcher: Searcher,
    graph: &Graph,
    certificate: &mut Certificate,
    budget: &mut Budget,
) -> Result<(), Stopped> {
    let users = vec![None; graph.line_count()];
    let mut tracer = Tracer { queens: Vec::new(), users, reasons: Vec::new(), hints: Vec::new(), graph };
    if tracer.open_line(&searcher, certificate) {
        certificate.dead_end();
    }
    while let Some((depth, queen, is_last)) = searcher.make_move() {
        debug_assert_eq!(depth, tracer.queens.len());
        budget.spend(searcher.table.move_cost())?;
        if is_last {
            tracer.hints.push(tracer.reasons[depth].at_least_one);
        }
        tracer.place(queen, is_last);
        if tracer.open_line(&searcher, certificate) {
            tracer.trace_back(&mut searcher, certificate)?;
        }
    }
    certificate.hint(&tracer.hints);
    Ok(())
}

impl Tracer<'_> {
    fn place(&mut self, queen: Candidate, is_last: bool) {
        queen.iter().for_each(|&line| self.users[line as usize] = Some(self.queens.len() as u8));
        self.queens.push((queen, is_last));
    }

    /// Starts the reason of the next line, with the queens that attack its squares. True if they attack all.
    fn open_line(&mut self, searcher: &Searcher, certificate: &Certificate) -> bool {
        let lane = searcher.lane(self.queens.len());
        let id = |line: usize, weight| certificate.term(self.graph.line(line), weight).0;
        let at_least_one = searcher.table.lines.get(lane).map_or(0, |&line| id(line, -1));
        let mut reason = Blame {
            blamed: BitArray::ZERO,
            first_hint: self.hints.len(),
            since: certificate.last(),
            at_least_one,
        };
        let mut is_dead_end = true;
        for square in searcher.table.candidates_of(lane) {
            let attacks =
                square.into_iter().filter_map(|line| Some((self.users[line as usize]?, line as usize)));
            match attacks.min() {
                Some((depth, line)) => {
                    reason.blamed.set(depth.into(), true);
                    self.hints.push(id(line, 1));
                }
                None => is_dead_end = false,
            }
        }
        self.hints.extend(is_dead_end.then_some(at_least_one));
        self.reasons.push(reason);
        is_dead_end
    }

    /// Lifts queens after a dead end, up to one that is to blame and has another square to try.
    fn trace_back(&mut self, searcher: &mut Searcher, certificate: &mut Certificate) -> Result<(), Stopped> {
        while let Some((queen, is_last)) = self.queens.pop()
            && let Some(mut failed) = self.reasons.pop()
        {
            let depth = self.queens.len();
            queen.iter().for_each(|&line| self.users[line as usize] = None);
            let own = &mut self.reasons[depth];
            if !failed.blamed.replace(depth, false) {
                searcher.abandon(depth);
                self.hints.drain(own.first_hint..failed.first_hint);
                own.blamed = failed.blamed;
                continue;
            }
            own.blamed |= failed.blamed;
            if !is_last {
                let blamed = failed.blamed.iter_ones().map(|depth| self.queens[depth].0).chain([queen]);
                let hints = &self.hints[failed.first_hint..];
                let clause =
                    certificate.learn(blamed.map(|queen| self.graph.square(queen)), hints, failed.since)?;
                self.hints.truncate(failed.first_hint);
                self.hints.push(clause);
                return Ok(());
            }
        }
        Ok(())
    }
}
