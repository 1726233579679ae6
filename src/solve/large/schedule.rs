//! Which engine takes a turn when, and for how much work.
//!
//! The schedule goes in rounds, each with more work than the last. In a round each rule is asked for its
//! engine's share, and the first verdict ends it. Every list but the opening has a complete engine, so
//! without a limit every board is settled.

use super::backtrack::Backtrack;
use super::closed_line::ClosedLine;
use super::dive::Dives;
use super::engine::{Decision, Engine, Puzzle};
use super::fewest::Fewest;
use super::matching::Matching;
use super::repair::Repair;
use super::totals::{self, Totals};
use super::weights::FindWeights;
use crate::proof::Certificate;
use crate::runtime::settings::is_on;
use crate::runtime::{Budget, Stopped};

/// Before the open squares are listed, which takes the square of the empty columns.
const OPENING: &[Rule] = &[
    Rule::afresh::<Repair>("repair", unless_few_columns),
    Rule::resumed::<ClosedLine>("closed-line", in_the_first_round),
];

const LISTED: &[Rule] = &[
    Rule::resumed::<Totals>("totals", once_the_quick_ones_have_failed),
    Rule::resumed::<Fewest>("fewest", if_sparse),
    Rule::afresh::<Matching>("matching", if_wide),
    Rule::resumed::<FindWeights>("weights", more_if_dives_are_hopeless),
    Rule::resumed::<Dives>("dives", if_promising),
    Rule::resumed::<Fewest>("fewest", late_if_dense),
];

const TOO_MANY_TO_LIST: &[Rule] = &[
    Rule::afresh::<Repair>("repair", unless_few_columns),
    Rule::resumed::<Backtrack>("backtrack", as_a_last_resort),
];

/// With fewer empty columns, exact search is quicker than local search.
const FEWEST_FOR_REPAIR: u64 = 20;
/// With no more empty columns, a board always fits the table of `fewest`, whose moves cost far less.
const MOST_WITHOUT_MATCHING: u64 = 32;
/// Up to so many open squares a column, nearly every line of `fewest` fits one vector.
const MOST_SQUARES_IF_SPARSE: u64 = 16;
/// With no more open squares a column, they are scattered and no total is thin. A pattern leaves more.
const MOST_SQUARES_IF_SCATTERED: u64 = 9;
/// The cost of a node of `totals` is cubic, and past so many empty columns it is more than a whole dive's.
const MOST_COLUMNS_TO_FAVOUR_TOTALS: u64 = 100;
/// So many times the work of each other engine, which leaves those about a tenth of the time.
const FAVOUR: u64 = 32;
/// An engine that seldom wins on a kind of board gets one part in so many: it is never shut out, and
/// costs the likely winner next to nothing.
const LONG_SHOT: u64 = 64;
/// About the work of one dive, for each open square.
const DIVE_WORK: u64 = 400;
/// Weights and dives settle most dense boards within so many rounds, which saves building a large table.
const ROUNDS_BEFORE_A_DENSE_TABLE: u32 = 3;

fn unless_few_columns(puzzle: &Puzzle, round: Round) -> Option<u64> {
    (puzzle.empty() >= FEWEST_FOR_REPAIR).then_some(round.work)
}

/// One scan of each line is quicker than the list that it may save.
fn in_the_first_round(_: &Puzzle, round: Round) -> Option<u64> {
    (round.number == 0).then_some(u64::MAX)
}

fn if_sparse(puzzle: &Puzzle, round: Round) -> Option<u64> {
    is_sparse(puzzle).then_some(round.work)
}

fn if_wide(puzzle: &Puzzle, round: Round) -> Option<u64> {
    // Where more than two squares want each diagonal, a matching that ignores them says little.
    let is_crowded = puzzle.open() > 2 * puzzle.graph().diagonals.len() as u64;
    let share = if is_crowded || puzzle.has_table() { round.work / LONG_SHOT } else { round.work };
    (puzzle.empty() > MOST_WITHOUT_MATCHING).then_some(share)
}

/// Near the edge, where dives fail, a proof can take thousands of sweeps.
fn more_if_dives_are_hopeless(puzzle: &Puzzle, round: Round) -> Option<u64> {
    Some(work_for_fractions(puzzle, round) / if puzzle.is_promising() { 4 } else { 2 })
}

/// A dive once begun is finished, so it waits for a turn that can pay for one.
fn if_promising(puzzle: &Puzzle, round: Round) -> Option<u64> {
    let share = work_for_fractions(puzzle, round);
    (puzzle.is_promising() && share >= DIVE_WORK * puzzle.open()).then_some(share)
}

/// A node costs as much as thousands of the other engines' moves, so easy boards never see one. But a board
/// that has outlasted the first round is mostly one for totals, so from then on they go first.
fn once_the_quick_ones_have_failed(puzzle: &Puzzle, round: Round) -> Option<u64> {
    let share = if puzzle.open() <= MOST_SQUARES_IF_SCATTERED * puzzle.empty() {
        round.work / LONG_SHOT
    } else if puzzle.empty() <= MOST_COLUMNS_TO_FAVOUR_TOTALS {
        round.work.saturating_mul(FAVOUR)
    } else {
        round.work
    };
    (round.number > 0 && share >= totals::root_work(puzzle.graph())?).then_some(share)
}

/// Search is the weakest engine on a dense board, but a part of its tree may be all that there is.
fn late_if_dense(puzzle: &Puzzle, round: Round) -> Option<u64> {
    (!is_sparse(puzzle) && round.number >= ROUNDS_BEFORE_A_DENSE_TABLE).then_some(round.work / 4)
}

/// It wins only where the first few columns are to blame.
fn as_a_last_resort(_: &Puzzle, round: Round) -> Option<u64> {
    Some(round.work / 4)
}

fn is_sparse(puzzle: &Puzzle) -> bool {
    puzzle.open() <= MOST_SQUARES_IF_SPARSE * puzzle.empty()
}

fn work_for_fractions(puzzle: &Puzzle, round: Round) -> u64 {
    if is_sparse(puzzle) && puzzle.has_table() { round.work / LONG_SHOT } else { round.work }
}

/// The opening's first work for each empty column: enough for `repair` on a board with few givens.
const OPENING_WORK: u64 = 1000;
/// The first work for each open square of a listed board: enough for one dive.
const LISTED_WORK: u64 = 500;
/// A shorter round would be spent on setting the engines up.
const LEAST_LISTED_WORK: u64 = 100_000;

pub(super) fn decide(mut puzzle: Puzzle, budget: &mut Budget) -> Result<Decision, Stopped> {
    let mut engines = Engines::default();
    let mut round = Round::first(OPENING_WORK * puzzle.empty());
    loop {
        if let Some(settled) = engines.play(OPENING, &mut puzzle, round, budget)? {
            return Ok(settled);
        }
        // The opening ends before a round would cost a quarter of the list, at 4 for each square.
        if 4 * round.work >= puzzle.empty().pow(2) {
            break;
        }
        round = round.next(4);
    }
    let (rules, mut round) = if puzzle.list(budget)? {
        (LISTED, Round::first((LISTED_WORK * puzzle.open()).max(LEAST_LISTED_WORK)))
    } else {
        (TOO_MANY_TO_LIST, round.next(2))
    };
    loop {
        if let Some(settled) = engines.play(rules, &mut puzzle, round, budget)? {
            return Ok(settled);
        }
        budget.watch.check()?;
        round = round.next(2);
    }
}

/// Has the engine that refuted a board by search do so again, and write out the steps.
pub(super) fn certify(
    mut puzzle: Puzzle,
    decision: &Decision,
    certificate: &mut Certificate,
    budget: &mut Budget,
) -> Result<(), Stopped> {
    let is_listed = puzzle.list(budget)?;
    let rule = LISTED.iter().find(|rule| is_listed && rule.name == decision.engine);
    let rule = rule.expect("a board whose model can be written can be listed");
    (rule.start)(&puzzle, decision.seed).certify(&puzzle, certificate, budget)
}

#[derive(Clone, Copy)]
struct Round {
    number: u32,
    work: u64,
}

impl Round {
    fn first(work: u64) -> Self {
        Self { number: 0, work }
    }

    fn next(self, growth: u64) -> Self {
        Self { number: self.number.saturating_add(1), work: self.work.saturating_mul(growth) }
    }
}

/// The work that an engine gets in a round, if it takes a turn.
type Share = fn(&Puzzle, Round) -> Option<u64>;

struct Rule {
    /// What `--stats` calls the engine. Rules of one name resume the same run.
    name: &'static str,
    start: fn(&Puzzle, u64) -> Box<dyn Engine>,
    share: Share,
    resumes: bool,
}

impl Rule {
    const fn resumed<E: Engine + 'static>(name: &'static str, share: Share) -> Self {
        Self { name, start: |puzzle, seed| Box::new(E::start(puzzle, seed)), share, resumes: true }
    }

    /// Each turn starts again from a new seed: a random search that has gone astray seldom recovers.
    const fn afresh<E: Engine + 'static>(name: &'static str, share: Share) -> Self {
        Self { resumes: false, ..Self::resumed::<E>(name, share) }
    }
}

/// The engines that wait for their next turn.
#[derive(Default)]
struct Engines(Vec<(&'static str, Box<dyn Engine>)>);

impl Engines {
    fn play(
        &mut self,
        rules: &[Rule],
        puzzle: &mut Puzzle,
        round: Round,
        budget: &mut Budget,
    ) -> Result<Option<Decision>, Stopped> {
        for rule in rules.iter().filter(|rule| is_on(rule.name)) {
            let Some(share) = (rule.share)(puzzle, round) else {
                continue;
            };
            let mut engine = match self.0.iter().position(|&(name, _)| name == rule.name) {
                Some(waiting) => self.0.swap_remove(waiting).1,
                None => (rule.start)(puzzle, round.work),
            };
            if let Some(Some(verdict)) = budget.lend(share, |budget| engine.advance(puzzle, budget))? {
                return Ok(Some(Decision { verdict, engine: rule.name, seed: round.work }));
            }
            self.0.extend(rule.resumes.then_some((rule.name, engine)));
        }
        Ok(None)
    }
}
