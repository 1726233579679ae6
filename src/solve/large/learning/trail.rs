//! What has been decided about the squares, and all that follows from it by the lines and the learnt clauses.

use std::sync::Arc;

use crate::model::Graph;
use crate::proof::Id;

/// That a square has a queen, or that it has none: twice its number, and 1 more for none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Fact(u32);

impl Fact {
    pub fn new(square: u32, has_queen: bool) -> Self {
        Self(2 * square + u32::from(!has_queen))
    }

    pub fn square(self) -> usize {
        self.0 as usize / 2
    }

    pub fn has_queen(self) -> bool {
        self.0.is_multiple_of(2)
    }

    pub fn opposite(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// Why a fact holds, or what a conflict breaks.
#[derive(Clone, Copy)]
pub(super) enum Reason {
    Decision,
    /// The queen on this square attacks it.
    Attack(u32),
    /// This line needs a queen.
    Line(u32),
    Clause(u32),
}

/// Facts of which one must hold. The first two are watched: while neither is false, it says nothing.
pub(super) struct Clause {
    pub facts: Vec<Fact>,
    /// How many decisions its facts followed from. The fewer, the more use it is.
    pub levels: u32,
    pub id: Id,
}

/// A fact that should hold for a reason, and is false. A line with no square left has no such fact.
pub(super) type Conflict = (Option<Fact>, Reason);

pub(super) struct Trail {
    pub graph: Arc<Graph>,
    /// The squares of each line, from `starts[line]`.
    members: Vec<u32>,
    starts: Vec<u32>,
    /// For each square, whether it has a queen; and if that is known, since which level and why.
    pub values: Vec<Option<bool>>,
    pub levels: Vec<u32>,
    pub reasons: Vec<Reason>,
    /// In the order in which they were found. Those before `followed` have been followed up.
    pub facts: Vec<Fact>,
    followed: usize,
    /// Where each decision stands among the facts.
    pub decisions: Vec<usize>,
    /// For each column and row, how many squares the facts that were followed up leave it.
    open: Vec<u32>,
    pub clauses: Vec<Clause>,
    /// For each fact, the clauses that watch it, each with another of its facts.
    watches: Vec<Vec<(u32, Fact)>>,
    /// The squares and clauses that have been looked at.
    pub looks: u64,
}

impl Trail {
    pub fn new(graph: Arc<Graph>) -> Self {
        let squares = graph.candidates.len();
        let mut starts = vec![0; graph.line_count() + 1];
        graph.candidates.iter().flatten().for_each(|&line| starts[line as usize] += 1);
        let open = starts[..graph.straight()].to_vec();
        (1..starts.len()).for_each(|line| starts[line] += starts[line - 1]);
        let mut members = vec![0; 4 * squares];
        for (square, candidate) in graph.candidates.iter().enumerate().rev() {
            for &line in candidate {
                starts[line as usize] -= 1;
                members[starts[line as usize] as usize] = square as u32;
            }
        }
        Self {
            graph,
            members,
            starts,
            values: vec![None; squares],
            levels: vec![0; squares],
            reasons: vec![Reason::Decision; squares],
            facts: Vec::new(),
            followed: 0,
            decisions: Vec::new(),
            open,
            clauses: Vec::new(),
            watches: vec![Vec::new(); 2 * squares],
            looks: 4 * squares as u64,
        }
    }

    fn span(&self, line: u32) -> std::ops::Range<usize> {
        self.starts[line as usize] as usize..self.starts[line as usize + 1] as usize
    }

    #[inline]
    fn holds(&self, fact: Fact) -> Option<bool> {
        self.values[fact.square()].map(|has_queen| has_queen == fact.has_queen())
    }

    /// The facts of which a reason says that one holds. For an attack, the attacked square is left out.
    pub fn facts_of(&self, reason: Reason) -> impl Iterator<Item = Fact> {
        let (attack, line, clause): (_, &[u32], &[Fact]) = match reason {
            Reason::Decision => (None, &[], &[]),
            Reason::Attack(square) => (Some(Fact::new(square, false)), &[], &[]),
            Reason::Line(line) => (None, &self.members[self.span(line)], &[]),
            Reason::Clause(clause) => (None, &[], &self.clauses[clause as usize].facts),
        };
        attack
            .into_iter()
            .chain(line.iter().map(|&square| Fact::new(square, true)))
            .chain(clause.iter().copied())
    }

    #[inline]
    pub fn require(&mut self, fact: Fact, reason: Reason) -> Result<(), Conflict> {
        match self.holds(fact) {
            Some(true) => {}
            Some(false) => return Err((Some(fact), reason)),
            None => {
                let square = fact.square();
                self.values[square] = Some(fact.has_queen());
                (self.levels[square], self.reasons[square]) = (self.decisions.len() as u32, reason);
                self.facts.push(fact);
            }
        }
        Ok(())
    }

    /// Gives a line its queen, if it needs one and has at most one square left.
    #[inline]
    pub fn fill_if_forced(&mut self, line: u32) -> Result<(), Conflict> {
        if self.open[line as usize] > 1 || !self.graph.is_needed[line as usize] {
            return Ok(());
        }
        let members = &self.members[self.span(line)];
        self.looks += members.len() as u64;
        match members.iter().find(|&&square| self.values[square as usize] != Some(false)) {
            Some(&square) => self.require(Fact::new(square, true), Reason::Line(line)),
            None => Err((None, Reason::Line(line))),
        }
    }

    /// Follows up one fact. False if there is none left to.
    #[inline]
    pub fn follow_up(&mut self) -> Result<bool, Conflict> {
        let Some(&fact) = self.facts.get(self.followed) else {
            return Ok(false);
        };
        self.followed += 1;
        self.looks += 4;
        let (square, lines) = (fact.square() as u32, self.graph.candidates[fact.square()]);
        if fact.has_queen() {
            for span in lines.map(|line| self.span(line)) {
                self.looks += span.len() as u64;
                for at in span {
                    if self.members[at] != square {
                        self.require(Fact::new(self.members[at], false), Reason::Attack(square))?;
                    }
                }
            }
        } else {
            lines[..2].iter().for_each(|&line| self.open[line as usize] -= 1);
            lines[..2].iter().try_for_each(|&line| self.fill_if_forced(line))?;
        }
        self.visit_clauses(fact.opposite()).map(|()| true)
    }

    /// Has each clause that watches a false fact watch another, or else require its last.
    fn visit_clauses(&mut self, falsified: Fact) -> Result<(), Conflict> {
        if self.watches[falsified.0 as usize].is_empty() {
            return Ok(());
        }
        let (mut watches, mut outcome) = (std::mem::take(&mut self.watches[falsified.0 as usize]), Ok(()));
        self.looks += watches.len() as u64;
        watches.retain_mut(|(clause, other)| {
            if outcome.is_err() || self.holds(*other) == Some(true) {
                return true;
            }
            let (values, facts) = (&self.values, &mut self.clauses[*clause as usize].facts);
            if facts[0] == falsified {
                facts.swap(0, 1);
            }
            *other = facts[0];
            if values[other.square()] == Some(other.has_queen()) {
                return true;
            }
            let found = facts[2..].iter().position(|fact| values[fact.square()] != Some(!fact.has_queen()));
            self.looks += 4 + found.unwrap_or(facts.len()) as u64 / 2;
            match found {
                Some(at) => {
                    facts.swap(1, 2 + at);
                    self.watches[facts[1].0 as usize].push((*clause, *other));
                }
                None => outcome = self.require(*other, Reason::Clause(*clause)),
            }
            found.is_none()
        });
        self.watches[falsified.0 as usize] = watches;
        outcome
    }

    /// Takes back all but the first `level` decisions, and tells `undone` of each fact that goes.
    pub fn go_back(&mut self, level: usize, mut undone: impl FnMut(Fact)) {
        let Some(&kept) = self.decisions.get(level) else {
            return;
        };
        for (at, fact) in (kept..).zip(self.facts.drain(kept..)) {
            self.values[fact.square()] = None;
            if at < self.followed && !fact.has_queen() {
                self.graph.candidates[fact.square()][..2]
                    .iter()
                    .for_each(|&line| self.open[line as usize] += 1);
            }
            undone(fact);
        }
        self.followed = kept;
        self.decisions.truncate(level);
    }

    /// Adds a clause whose first fact is undecided, and whose others are false, the latest of them second.
    pub fn add(&mut self, clause: Clause) -> Result<(), Conflict> {
        let (number, first) = (self.clauses.len() as u32, clause.facts[0]);
        if let Some(&second) = clause.facts.get(1) {
            self.watches[first.0 as usize].push((number, second));
            self.watches[second.0 as usize].push((number, first));
        }
        self.clauses.push(clause);
        self.require(first, Reason::Clause(number))
    }

    /// Keeps only some clauses. No decision may be in force: the reasons of the other facts are never read.
    pub fn keep_clauses(&mut self, keep: impl FnMut(&Clause) -> bool) {
        debug_assert!(self.decisions.is_empty());
        let watched = |clause: &Clause| clause.facts.first_chunk().copied();
        for fact in self.clauses.iter().filter_map(watched).flat_map(|facts: [Fact; 2]| facts) {
            self.watches[fact.0 as usize].clear();
        }
        self.clauses.retain(keep);
        for (facts, number) in self.clauses.iter().map(watched).zip(0..) {
            if let Some([first, second]) = facts {
                self.watches[first.0 as usize].push((number, second));
                self.watches[second.0 as usize].push((number, first));
            }
        }
    }
}
