//! Which engine takes a turn when, and for how much work.
//!
//! The schedule goes in rounds, each with more work than the last. In a round each rule is asked for its
//! engine's share, and the first verdict ends it. A board's open squares are listed as soon as that is cheap beside
//! the work done. Until then its engines take memory in proportion to its lines.

use super::band::Band;
use super::dive::Dives;
use super::engine::{CANDIDATE_BYTES, Decision, Engine, Puzzle};
use super::fewest::Fewest;
use super::learning::Learning;
use super::matching::Matching;
use super::repair::Repair;
use super::runs::Runs;
use super::scarce::Scarce;
use super::totals::{self, Totals};
use super::walk::Walk;
use super::weights::FindWeights;
use crate::model::{COLUMN, Graph, Scan};
use crate::proof::Certificate;
use crate::runtime::settings::is_on;
use crate::runtime::{Budget, Reservation, Stopped};

const UNLISTED: &[Rule] = &[
    Rule::afresh::<Scarce>("scarce", first_if_squares_are_blocked),
    Rule::afresh::<Repair>("repair", unless_few_columns),
    Rule::afresh::<Scarce>("scarce", second_if_none_are),
    Rule::resumed::<Runs>("runs", less_after_the_first_round),
    Rule::resumed::<Band>("band", after_the_first_round),
    Rule::resumed::<Walk>("walk", after_the_first_round),
];

const LISTED: &[Rule] = &[
    Rule::resumed::<Runs>("runs", a_little_if_dense_and_wide),
    Rule::resumed::<Band>("band", if_dense_and_wide),
    Rule::resumed::<Walk>("walk", a_little_if_dense_and_wide),
    Rule::resumed::<Totals<false>>("totals", once_the_quick_ones_have_failed),
    Rule::resumed::<Totals<true>>("eager-totals", |puzzle, round| {
        once_the_quick_ones_have_failed(puzzle, round).filter(|_| puzzle.remainder.has_blocked_squares())
    }),
    Rule::resumed::<Fewest>("fewest", if_sparse),
    Rule::resumed::<Learning>("learning", if_sparse_and_too_wide_for_a_table),
    Rule::afresh::<Matching>("matching", if_wide),
    Rule::resumed::<FindWeights>("weights", more_if_dives_are_hopeless),
    Rule::resumed::<Dives>("dives", if_promising),
    Rule::resumed::<Fewest>("fewest", late_if_dense),
];

/// With fewer empty columns, exact search is quicker than local search.
const FEWEST_FOR_REPAIR: u64 = 20;
/// With no more empty columns, a board always fits the table of `fewest`, whose moves cost far less.
const MOST_WITHOUT_MATCHING: u64 = 32;
/// With no more empty columns, even a dense board fits that table, whose search sees scarce lines by itself.
const MOST_IF_NARROW: u64 = 63;
/// With no more empty columns, a dive or a node of `totals` takes only milliseconds.
const MOST_WITHOUT_A_WALK: u64 = 100;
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
/// The work of setting `learning` up, for each open square.
const LEARNING_WORK: u64 = 50;
/// Weights and dives settle most dense boards within so many rounds, which saves building a large table.
const ROUNDS_BEFORE_A_DENSE_TABLE: u32 = 3;

fn unless_few_columns(puzzle: &Puzzle, round: Round) -> Option<u64> {
    (puzzle.empty() >= FEWEST_FOR_REPAIR).then_some(round.work)
}

/// Scarce lines mostly come of blocked squares, and then `repair` spends all its share on them in vain.
fn first_if_squares_are_blocked(puzzle: &Puzzle, round: Round) -> Option<u64> {
    (puzzle.empty() > MOST_IF_NARROW && puzzle.remainder.has_blocked_squares()).then_some(round.work)
}

fn second_if_none_are(puzzle: &Puzzle, round: Round) -> Option<u64> {
    (puzzle.empty() > MOST_IF_NARROW && !puzzle.remainder.has_blocked_squares()).then_some(round.work / 4)
}

/// By then a board with a short list has it.
fn after_the_first_round(puzzle: &Puzzle, round: Round) -> Option<u64> {
    (round.number > 0 && puzzle.empty() > MOST_WITHOUT_A_WALK).then_some(round.work)
}

/// Its work does not grow with the board.
fn less_after_the_first_round(puzzle: &Puzzle, round: Round) -> Option<u64> {
    after_the_first_round(puzzle, round).map(|work| work / 4)
}

fn if_dense_and_wide(puzzle: &Puzzle, round: Round) -> Option<u64> {
    (puzzle.empty() > MOST_WITHOUT_A_WALK && !is_sparse(puzzle)).then_some(round.work)
}

/// A round's work follows the open squares, and that of these engines the lines.
fn a_little_if_dense_and_wide(puzzle: &Puzzle, round: Round) -> Option<u64> {
    if_dense_and_wide(puzzle, round).map(|work| work / 4)
}

/// Where there is a table, its moves cost a tenth as much. But a board in parts needs clauses.
fn if_sparse_and_too_wide_for_a_table(puzzle: &Puzzle, round: Round) -> Option<u64> {
    Some(if is_sparse(puzzle) && !puzzle.has_table() { round.work } else { round.work / LONG_SHOT })
        .filter(|&share| share >= LEARNING_WORK * puzzle.open())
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

/// A long list takes much memory, so it waits for a round with so much work for each of its squares.
const WORK_BEFORE_A_LONG_LIST: u64 = 1000;
/// No engine gets through a longer one.
const LONGEST_LIST: u64 = 1 << 24;

pub(super) fn decide(mut puzzle: Puzzle, budget: &mut Budget) -> Result<Decision, Stopped> {
    let (mut engines, mut listing) = (Engines::default(), Listing::Untried);
    let mut round = Round::first(OPENING_WORK * puzzle.empty());
    loop {
        if let Some(settled) = engines.play(UNLISTED, &mut puzzle, round, budget)? {
            return Ok(settled);
        }
        budget.watch.check()?;
        listing.try_for(&mut puzzle, round, budget)?;
        round = match listing {
            Listing::Untried => round.next(4),
            Listing::Long(_) => round.next(2),
            Listing::Done { .. } => break,
        };
    }
    round = Round::first((LISTED_WORK * puzzle.open()).max(LEAST_LISTED_WORK));
    loop {
        if let Some(settled) = engines.play(LISTED, &mut puzzle, round, budget)? {
            return Ok(settled);
        }
        budget.watch.check()?;
        round = round.next(2);
    }
}

/// How far the list of open squares has got.
enum Listing {
    Untried,
    /// There are at least so many.
    Long(u64),
    Done {
        _room: Reservation,
    },
}

impl Listing {
    fn try_for(&mut self, puzzle: &mut Puzzle, round: Round, budget: &mut Budget) -> Result<(), Stopped> {
        let (board, short) = (puzzle.remainder, Graph::SHORT as u64);
        let scan = || Scan::new(board, COLUMN);
        let is_narrow = puzzle.empty().pow(2) <= short;
        if matches!(self, Self::Untried) && (is_narrow || scan().whole_work(board) / 16 <= round.work) {
            // Few squares for each line are a short list at any width.
            let most = short.max(MOST_SQUARES_IF_SPARSE * puzzle.empty());
            if puzzle.list(most as usize, budget)? {
                *self = Self::Done { _room: budget.claim(CANDIDATE_BYTES * puzzle.open())? };
                return Ok(());
            }
            *self = Self::Long(most);
        }
        if let Self::Long(squares) = self
            && *squares <= LONGEST_LIST.min(round.work / WORK_BEFORE_A_LONG_LIST)
        {
            *squares = scan().count(board, LONGEST_LIST, budget)?;
            if *squares <= LONGEST_LIST.min(round.work / WORK_BEFORE_A_LONG_LIST) {
                *self = Self::Done { _room: budget.claim(CANDIDATE_BYTES * *squares)? };
                puzzle.list(usize::MAX, budget)?;
            }
        }
        Ok(())
    }
}

/// Has the engine that refuted a board by search do so again, and write out the steps.
pub(super) fn certify(
    mut puzzle: Puzzle,
    decision: &Decision,
    certificate: &mut Certificate,
    budget: &mut Budget,
) -> Result<(), Stopped> {
    let named = |rules: &'static [Rule]| rules.iter().find(|rule| rule.name == decision.engine);
    if named(UNLISTED).is_none() {
        puzzle.list(usize::MAX, budget)?;
    }
    let rule = named(UNLISTED).or(named(LISTED)).expect("every engine has a rule");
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
    bytes: fn(&Puzzle) -> u64,
    share: Share,
    resumes: bool,
}

impl Rule {
    const fn resumed<E: Engine + 'static>(name: &'static str, share: Share) -> Self {
        Self {
            name,
            start: |puzzle, seed| Box::new(E::start(puzzle, seed)),
            bytes: E::bytes,
            share,
            resumes: true,
        }
    }

    /// Each turn starts again from a new seed: a random search that has gone astray seldom recovers.
    const fn afresh<E: Engine + 'static>(name: &'static str, share: Share) -> Self {
        Self { resumes: false, ..Self::resumed::<E>(name, share) }
    }
}

/// The engines that wait for their next turn.
#[derive(Default)]
struct Engines(Vec<(&'static str, Box<dyn Engine>, Reservation)>);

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
            let (_, mut engine, room) = match self.0.iter().position(|&(name, ..)| name == rule.name) {
                Some(waiting) => self.0.swap_remove(waiting),
                None => {
                    let room = budget.claim((rule.bytes)(puzzle))?;
                    (rule.name, (rule.start)(puzzle, round.work), room)
                }
            };
            if let Some(Some(verdict)) = budget.lend(share, |budget| engine.advance(puzzle, budget))? {
                return Ok(Some(Decision { verdict, engine: rule.name, seed: round.work }));
            }
            self.0.extend(rule.resumes.then_some((rule.name, engine, room)));
        }
        Ok(None)
    }
}
