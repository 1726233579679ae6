//! Which engine takes a turn when, and for how much work. `docs/solving.md` has the same as a table.
//!
//! The schedule goes in rounds, each with twice the work of the last, until an engine settles the board. A few
//! questions give the board's [`BoardKind`], and that gives the engines of a round and their shares.

#[cfg(test)]
mod tests;

use super::band::Band;
use super::dive::{Dives, FindWeights};
use super::engine::{BoardDecision, CANDIDATE_BYTES, Engine, EngineVerdict, Puzzle};
use super::fewest::Fewest;
use super::learning::Learning;
use super::matching::Matching;
use super::repair::Repair;
use super::runs::Runs;
use super::scarce::Scarce;
use super::totals::Totals;
use super::walk::Walk;
use crate::model::{COLUMN, Graph, Scan};
use crate::proof::Certificate;
use crate::runtime::settings::is_on;
use crate::runtime::{Budget, Cause, Reservation, Stopped};

const REPAIR: Entrant = Entrant::restarted::<Repair>("repair");
const SCARCE: Entrant = Entrant::restarted::<Scarce>("scarce");
const RUNS: Entrant = Entrant::resumed::<Runs>("runs");
const BAND: Entrant = Entrant::resumed::<Band>("band");
const WALK: Entrant = Entrant::endless::<Walk>("walk");
const FEWEST: Entrant = Entrant::resumed::<Fewest>("fewest");
const LEARNING: Entrant = Entrant::resumed::<Learning>("learning");
const MATCHING: Entrant = Entrant::restarted::<Matching>("matching");
const WEIGHTS: Entrant = Entrant::resumed::<FindWeights>("weights");
const DIVES: Entrant = Entrant::endless::<Dives>("dives");
const TOTALS: Entrant = Entrant::resumed::<Totals<false>>("totals");
const EAGER: Entrant = Entrant::resumed::<Totals<true>>("eager-totals");

/// The engines of a round in order, each with its share of the round's work, in 64ths.
type Lineup = &'static [(Entrant, u64)];

const UNLISTED: Lineup = &[(SCARCE, 64), (REPAIR, 64), (RUNS, 16), (BAND, 16), (WALK, 64)];

/// The first round's work for each empty column: enough for `repair` on a board with few givens.
const WORK_PER_COLUMN: u64 = 1000;
/// The work for each open square in the first round with a list: enough for one dive.
const WORK_PER_SQUARE: u64 = 500;
/// A shorter round would be spent on setting the engines up.
const SHORTEST_LISTED_ROUND: u64 = 100_000;
/// With more empty columns, a dive or a node of `totals` takes more than a few milliseconds.
const MOST_COLUMNS_IF_NARROW: u64 = 100;
/// No engine gets through a longer list.
const LONGEST_LIST: u64 = 1 << 24;
/// Once memory is refused, the engines that never give up get rounds of up to this much work, and this much more for
/// each empty column. That is some seconds in all.
const LAST_ROUND: u64 = 1_000_000_000;
const LAST_ROUND_PER_COLUMN: u64 = 16 * WORK_PER_COLUMN;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum BoardKind {
    Dense,
    DenseAndWide,
    /// So sparse that no pattern is likely, as after random givens or random blocked squares.
    Scattered,
    SparseAndWide,
    /// Sparse, and so small that `fewest` takes milliseconds.
    Small,
    /// Sparse, but with as many squares as a pattern leaves.
    Patterned,
}

impl BoardKind {
    fn of(puzzle: &Puzzle) -> Self {
        let (columns, squares) = (puzzle.empty(), puzzle.open());
        // Up to 16 squares a column, nearly every line of `fewest` fits one vector.
        match (squares > 16 * columns, is_wide(puzzle)) {
            (true, false) => Self::Dense,
            (true, true) => Self::DenseAndWide,
            _ if squares <= 9 * columns && puzzle.table().is_some() => Self::Scattered,
            (_, true) => Self::SparseAndWide,
            _ if columns <= 24 => Self::Small,
            _ => Self::Patterned,
        }
    }

    /// The engines that settle easy boards quickly come first, and so get their turn before a large share of
    /// `totals`. An engine that seldom wins gets 1/64, so that it is never shut out.
    #[rustfmt::skip]
    fn lineup(self) -> Lineup {
        match self {
            Self::Dense => &[(WEIGHTS, 32), (DIVES, 64), (TOTALS, 4096), (EAGER, 4096), (FEWEST, 16)],
            Self::DenseAndWide => &[(MATCHING, 64), (SCARCE, 4), (RUNS, 16), (BAND, 16), (WALK, 16),
                                    (WEIGHTS, 32), (DIVES, 64), (TOTALS, 64), (LEARNING, 1)],
            Self::Scattered => &[(FEWEST, 64), (MATCHING, 1), (WEIGHTS, 1), (LEARNING, 1), (TOTALS, 1)],
            Self::SparseAndWide => &[(MATCHING, 16), (FEWEST, 64), (LEARNING, 64), (WEIGHTS, 16), (DIVES, 16),
                                     (TOTALS, 64)],
            Self::Small => &[(FEWEST, 64), (TOTALS, 16)],
            Self::Patterned => &[(FEWEST, 64), (TOTALS, 4096), (EAGER, 4096), (LEARNING, 1)],
        }
    }
}

fn is_wide(puzzle: &Puzzle) -> bool {
    puzzle.empty() > MOST_COLUMNS_IF_NARROW
}

/// Whether a round is too long for a board that has been refused memory.
fn is_past_last_round(puzzle: &Puzzle, work: u64) -> bool {
    work > LAST_ROUND + LAST_ROUND_PER_COLUMN * puzzle.empty()
}

/// The first round, which comes before any list. Blocked squares can leave scarce lines, on which `repair` would
/// spend its whole share in vain.
fn opening(puzzle: &Puzzle) -> Lineup {
    let may_be_scarce = is_wide(puzzle) && puzzle.remainder.has_blocked_squares();
    if may_be_scarce { &[(SCARCE, 64), (REPAIR, 64)] } else { &[(REPAIR, 64)] }
}

pub(super) fn decide(mut puzzle: Puzzle, budget: &mut Budget) -> Result<BoardDecision, Stopped> {
    let (mut turns, mut squares, mut work) = (Turns::default(), None, WORK_PER_COLUMN * puzzle.empty());
    let opened = turns.play_round(opening(&puzzle), work, &mut puzzle, budget);
    if let Ok(Some(decision)) = unless_refused(opened)? {
        return Ok(decision);
    }
    let _room = loop {
        work = work.saturating_mul(2);
        match unless_refused(list_if_cheap(&mut puzzle, &mut squares, work, budget))? {
            Ok(Some(room)) => break room,
            Err(refused) if is_past_last_round(&puzzle, work) => return Err(refused),
            _ => {}
        }
        if let Some(decision) = turns.play_round(UNLISTED, work, &mut puzzle, budget)? {
            return Ok(decision);
        }
    };
    let lineup = BoardKind::of(&puzzle).lineup();
    work = (WORK_PER_SQUARE * puzzle.open()).max(SHORTEST_LISTED_ROUND);
    loop {
        if let Some(decision) = turns.play_round(lineup, work, &mut puzzle, budget)? {
            return Ok(decision);
        }
        work = work.saturating_mul(2);
    }
}

/// Lists the open squares if that is cheap beside a round of `work`, and reserves the memory of the engines that use
/// the list. `squares` keeps their number once they have been counted.
fn list_if_cheap(
    puzzle: &mut Puzzle,
    squares: &mut Option<u64>,
    work: u64,
    budget: &mut Budget,
) -> Result<Option<Reservation>, Stopped> {
    let board = puzzle.remainder;
    // On a narrow board, counting first would save nothing.
    let count = match *squares {
        _ if !is_wide(puzzle) => puzzle.empty().pow(2),
        Some(count) => count,
        None => {
            let scan = Scan::new(board, COLUMN);
            if scan.whole_work(board) > 8 * work {
                return Ok(None);
            }
            *squares.insert(scan.count(board, LONGEST_LIST, budget)?)
        }
    };
    // A long list takes much memory, so it waits until the rounds are as long as its own first one.
    if count > (work / WORK_PER_SQUARE).clamp(Graph::SHORT as u64, LONGEST_LIST) {
        return Ok(None);
    }
    let room = budget.claim(CANDIDATE_BYTES * count)?;
    puzzle.list(budget).map(|()| Some(room))
}

/// Sets a refusal of memory apart from the limits that stop the whole board.
fn unless_refused<T>(result: Result<T, Stopped>) -> Result<Result<T, Stopped>, Stopped> {
    match result {
        Err(stopped) if stopped.cause() != Cause::Memory => Err(stopped),
        result => Ok(result),
    }
}

/// Has the engine that refuted a board by search do so again, and write out the steps.
pub(super) fn certify(
    mut puzzle: Puzzle,
    decision: &BoardDecision,
    certificate: &mut Certificate,
    budget: &mut Budget,
) -> Result<(), Stopped> {
    let entrant = [SCARCE, FEWEST, LEARNING, TOTALS, EAGER].into_iter().find(|e| e.name == decision.engine);
    if decision.engine != SCARCE.name {
        puzzle.list(budget)?;
    }
    let start = entrant.expect("only these engines refute by search").start;
    start(&puzzle, decision.seed).certify(&puzzle, certificate, budget)
}

/// An [`Engine`], as a value.
struct Entrant {
    /// What `--stats` calls it.
    name: &'static str,
    shortest_turn: fn(&Puzzle) -> Option<u64>,
    bytes: fn(&Puzzle) -> u64,
    start: fn(&Puzzle, u64) -> Box<dyn Engine>,
    resumes: bool,
    /// Whether enough work makes it settle the board or give up.
    ends: bool,
}

impl Entrant {
    const fn resumed<E: Engine + 'static>(name: &'static str) -> Self {
        let start = |puzzle: &Puzzle, seed| Box::new(E::start(puzzle, seed)) as Box<dyn Engine>;
        Self { name, shortest_turn: E::shortest_turn, bytes: E::bytes, start, resumes: true, ends: true }
    }

    const fn endless<E: Engine + 'static>(name: &'static str) -> Self {
        Self { ends: false, ..Self::resumed::<E>(name) }
    }

    /// Each turn starts again from a new seed: a random search that has gone astray seldom recovers.
    const fn restarted<E: Engine + 'static>(name: &'static str) -> Self {
        Self { resumes: false, ..Self::endless::<E>(name) }
    }
}

/// An engine's standing between rounds.
#[derive(Default)]
struct Seat {
    /// Its shares and its work so far. So a share that is too small for a turn is saved, and an overrun repaid.
    granted: u64,
    spent: u64,
    paused: Option<(Box<dyn Engine>, Reservation)>,
    has_given_up: bool,
}

#[derive(Default)]
struct Turns(Vec<(&'static str, Seat)>);

impl Turns {
    /// Gives each engine its turn, until one settles the board. An engine that is refused memory is skipped. That
    /// refusal is the round's error only if no other engine is left. Past the last round, only one that ends counts.
    fn play_round(
        &mut self,
        lineup: Lineup,
        work: u64,
        puzzle: &mut Puzzle,
        budget: &mut Budget,
    ) -> Result<Option<BoardDecision>, Stopped> {
        budget.watch.check()?;
        let (mut refusal, mut is_any_left, is_late) = (None, false, is_past_last_round(puzzle, work));
        for (entrant, share) in lineup.iter().filter(|(entrant, _)| is_on(entrant.name)) {
            let seat = self.seat(entrant.name);
            let Some(shortest) = (entrant.shortest_turn)(puzzle).filter(|_| !seat.has_given_up) else {
                continue;
            };
            seat.granted = seat.granted.saturating_add(work.saturating_mul(*share) / 64);
            let can_pay = seat.granted > seat.spent.saturating_add(shortest);
            match unless_refused(if can_pay {
                seat.take_turn(entrant, work, puzzle, budget)
            } else {
                Ok(None)
            })? {
                Ok(Some(verdict)) => {
                    return Ok(Some(BoardDecision { verdict, engine: entrant.name, seed: work }));
                }
                Ok(None) => is_any_left |= !seat.has_given_up && (entrant.ends || !is_late),
                Err(refused) => refusal = Some(refused),
            }
        }
        refusal.filter(|_| !is_any_left).map_or(Ok(None), Err)
    }

    fn seat(&mut self, name: &'static str) -> &mut Seat {
        let index = self.0.iter().position(|&(other, _)| other == name).unwrap_or_else(|| {
            self.0.push((name, Seat::default()));
            self.0.len() - 1
        });
        &mut self.0[index].1
    }
}

impl Seat {
    fn take_turn(
        &mut self,
        entrant: &Entrant,
        seed: u64,
        puzzle: &mut Puzzle,
        budget: &mut Budget,
    ) -> Result<Option<EngineVerdict>, Stopped> {
        let (mut engine, room) = match self.paused.take() {
            Some(paused) => paused,
            None => {
                let room = budget.claim((entrant.bytes)(puzzle))?;
                ((entrant.start)(puzzle, seed), room)
            }
        };
        let before = budget.spent();
        let ended = budget.lend(self.granted - self.spent, |budget| engine.advance(puzzle, budget));
        self.spent = self.spent.saturating_add(budget.spent() - before);
        match ended? {
            Some(Some(verdict)) => return Ok(Some(verdict)),
            Some(None) => self.has_given_up = entrant.resumes,
            None => self.paused = entrant.resumes.then_some((engine, room)),
        }
        Ok(None)
    }
}
