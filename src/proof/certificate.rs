//! Writes a proof that a [`Model`] has no solution, in VeriPB's format, version 3.
//!
//! A search *assumes* something, shows that it leads nowhere, and *refutes* it. That learns one clause, which denies
//! all the assumptions then in force, and deletes the steps made under the last of them. The checker confirms the
//! clause by reverse unit propagation (RUP), which places forced queens and closes attacked squares. Any fact that
//! propagation cannot find is derived first, as a weighted sum of constraints (a cutting-planes step).
//!
//! Propagating over every constraint would take the checker most of its time. So each clause has *hints*: the
//! constraints that have narrowed the board on the way to it, in order. That list is the *trail*.

use std::collections::HashMap;
use std::io::{self, Write};

use super::Weights;
use super::model::{BoardLine, Model, Relation, for_each_line, push_term};
use crate::board::Square;
use crate::runtime::Stopped;

/// The bytes of text that are buffered before each write.
const PIECE: usize = 256 << 10;

/// The number of a constraint, from 1.
pub(crate) type Id = u64;

#[derive(Clone, Copy)]
pub(crate) enum Literal {
    Queen(Square),
    /// That a threshold is reached, or that it is not.
    Reached(Threshold, bool),
}

/// A new variable that stands for "at least k queens on these squares".
#[derive(Clone, Copy)]
pub(crate) struct Threshold {
    /// The constraint that a true variable implies at least k queens. The variable is named `t` and this number.
    pub at_least: Id,
    /// The constraint that a false variable implies fewer than k queens.
    pub fewer: Id,
}

pub(crate) struct Certificate<'a> {
    out: &'a mut dyn Write,
    text: Vec<u8>,
    failure: Option<io::Error>,
    last: Id,
    /// The constraints that a line has at least one queen, and at most one. 0 where there is none.
    lines: HashMap<BoardLine, [Id; 2]>,
    /// The constraints that the last [`Self::restate`] derived.
    restated: std::ops::Range<Id>,
    /// The terms of the clause that denies the assumptions.
    denial: Vec<u8>,
    /// `None` from [`Self::settle_a_queen`] to the next [`Self::restate`]. In between, the constraints in `lines`
    /// include squares that only a full propagation closes, so hints would not suffice.
    trail: Option<Vec<Id>>,
    assumptions: Vec<Assumption>,
}

/// The state before an assumption, which is restored when it is refuted.
struct Assumption {
    denial_len: usize,
    trail_len: usize,
    last: Id,
}

impl<'a> Certificate<'a> {
    /// Writes the model, with [these clauses](Model::write_opb), and begins its proof.
    pub fn begin(
        model: &Model,
        clauses: &[(&[Square], Vec<Square>)],
        model_out: &mut dyn Write,
        out: &'a mut dyn Write,
    ) -> io::Result<Self> {
        let (mut lines, mut last) = (HashMap::<BoardLine, [Id; 2]>::new(), 0);
        let mut model_out = io::BufWriter::with_capacity(PIECE, model_out);
        model.write_opb(&mut model_out, clauses, |line, relation| {
            last += 1;
            line.inspect(|&line| {
                lines.entry(line).or_default()[usize::from(relation == Relation::AtMostOne)] = last
            });
        })?;
        model_out.flush()?;
        let text = b"pseudo-Boolean proof version 3.0\n".to_vec();
        Ok(Self {
            out,
            text,
            failure: None,
            last,
            lines,
            restated: 0..0,
            denial: Vec::new(),
            trail: Some(Vec::new()),
            assumptions: Vec::new(),
        })
    }

    pub fn assume(&mut self, literal: Literal) {
        let trail_len = self.trail.as_ref().map_or(0, Vec::len);
        self.assumptions.push(Assumption { denial_len: self.denial.len(), trail_len, last: self.last });
        match literal {
            Literal::Queen(square) => {
                push_term(&mut self.denial, "1 ~", square);
                self.hint(&BoardLine::through(square).map(|line| self.term(line, 1).0));
            }
            Literal::Reached(threshold, holds) => {
                let _ = write!(self.denial, "1 {}t{} ", if holds { "~" } else { "" }, threshold.at_least);
            }
        }
    }

    /// Learns that the last assumption is false, given the others. It fails if the proof cannot be written.
    pub fn refute(&mut self) -> Result<(), Stopped> {
        let before = self.assumptions.pop().expect("something was assumed");
        let learnt = self.learn([], &[], before.last)?;
        self.denial.truncate(before.denial_len);
        self.trail.iter_mut().for_each(|trail| trail.truncate(before.trail_len));
        self.hint(&[learnt]);
        Ok(())
    }

    /// Adds constraints to the trail.
    pub fn hint(&mut self, ids: &[Id]) {
        self.trail.iter_mut().for_each(|trail| trail.extend(ids.iter().filter(|&&id| id != 0)));
    }

    /// Adds the hints for a queen that is forced onto the last open square of its column or row.
    pub fn force(&mut self, queen: Square) {
        let [column, row, sum, difference] = BoardLine::through(queen);
        let terms = [(column, -1), (row, -1), (column, 1), (row, 1), (sum, 1), (difference, 1)];
        self.hint(&terms.map(|(line, weight)| self.term(line, weight).0));
    }

    /// Adds the hints for a conflict in which some column or row has no open square left.
    pub fn dead_end(&mut self) {
        let mut needs: Vec<Id> = self.lines.values().map(|ids| ids[0]).collect();
        needs.sort_unstable();
        self.hint(&needs);
    }

    /// Learns that these queens cannot all be placed, given the assumptions, and deletes the steps after `since`.
    /// `hints` are the constraints that, after those of the trail, propagate to the conflict.
    pub fn learn(
        &mut self,
        queens: impl IntoIterator<Item = Square>,
        hints: &[Id],
        since: Id,
    ) -> Result<Id, Stopped> {
        self.text.extend_from_slice(b"rup ");
        self.text.extend_from_slice(&self.denial);
        queens.into_iter().for_each(|queen| push_term(&mut self.text, "1 ~", queen));
        self.text.extend_from_slice(b">= 1");
        if let Some(trail) = &self.trail {
            self.text.extend_from_slice(b" : ~");
            let mut digits = itoa::Buffer::new();
            // A line that has been propagated once has nothing more to give.
            let fresh = hints.iter().enumerate().filter(|&(i, hint)| !hints[..i].contains(hint));
            for &hint in trail.iter().chain(fresh.map(|(_, hint)| hint)) {
                self.text.push(b' ');
                self.text.extend_from_slice(digits.format(hint).as_bytes());
            }
        }
        let learnt = self.end_step("");
        if learnt > since + 1 {
            let _ = writeln!(self.text, "del range {} {learnt};", since + 1);
        }
        if self.failure.is_some() { Err(Stopped::CANCELLED) } else { Ok(learnt) }
    }

    /// Learns a clause that follows by unit propagation over all constraints, given the assumptions. Each literal
    /// is a square, with `true` for a queen on it and `false` for none.
    pub fn clause(&mut self, squares: impl IntoIterator<Item = (Square, bool)>) -> Result<Id, Stopped> {
        self.text.extend_from_slice(b"rup ");
        self.text.extend_from_slice(&self.denial);
        for (square, has_queen) in squares {
            push_term(&mut self.text, if has_queen { "1 " } else { "1 ~" }, square);
        }
        let learnt = self.end_step(">= 1");
        if self.failure.is_some() { Err(Stopped::CANCELLED) } else { Ok(learnt) }
    }

    /// The number of the latest constraint.
    pub fn last(&self) -> Id {
        self.last
    }

    /// The constraint and factor that [`Self::add`] takes for a line's weight. A positive weight selects the line's
    /// at-most-one constraint, and a negative weight its at-least-one constraint.
    pub fn term(&self, line: BoardLine, weight: i64) -> (Id, u64) {
        (self.lines.get(&line).map_or(0, |ids| ids[usize::from(weight > 0)]), weight.unsigned_abs())
    }

    /// Derives the sum of these constraints, each times its factor.
    pub fn add(&mut self, terms: impl IntoIterator<Item = (Id, u64)>) {
        let (mut digits, mut count) = (itoa::Buffer::new(), 0u32);
        for (id, factor) in terms.into_iter().filter(|&(id, factor)| id != 0 && factor != 0) {
            self.text.extend_from_slice(if count == 0 { b"pol " } else { b" " });
            self.text.extend_from_slice(digits.format(id).as_bytes());
            if factor > 1 {
                self.text.push(b' ');
                self.text.extend_from_slice(digits.format(factor).as_bytes());
                self.text.extend_from_slice(b" *");
            }
            // The checker copies both sides of each addition, so the terms are added as a balanced tree.
            count += 1;
            (0..count.trailing_zeros()).for_each(|_| self.text.extend_from_slice(b" +"));
        }
        if count > 0 {
            (1..count.count_ones()).for_each(|_| self.text.extend_from_slice(b" +"));
            let sum = self.end_step("");
            self.hint(&[sum]);
        }
    }

    /// Derives the contradiction that these weights show.
    pub fn weigh(&mut self, weights: &Weights) {
        let columns = weights.columns.iter().map(|(&column, &weight)| (BoardLine::Column(column), -weight));
        let rows = weights.rows.iter().map(|(&row, &weight)| (BoardLine::Row(row), -weight));
        let sums = weights.sums.iter().map(|(&sum, &weight)| (BoardLine::Sum(sum), weight));
        let differences = weights
            .differences
            .iter()
            .map(|(&difference, &weight)| (BoardLine::Difference(difference), weight));
        let terms =
            columns.chain(rows).chain(sums).chain(differences).map(|(line, weight)| self.term(line, weight));
        self.add(terms.collect::<Vec<_>>());
    }

    /// Defines a variable that says whether these squares have at least `queens` queens.
    pub fn threshold(&mut self, squares: &[Square], queens: i64) -> Threshold {
        let name = self.last + 1;
        let mut define = |prefix: &str, least: i64, sign: &str, value: u8| {
            self.text.extend_from_slice(b"red ");
            squares.iter().for_each(|&square| push_term(&mut self.text, prefix, square));
            self.end_step(&format!("{} {sign}t{name} >= {least} : t{name} -> {value}", least.max(1)))
        };
        Threshold {
            at_least: define("1 ", queens, "~", 0),
            fewer: define("1 ~", squares.len() as i64 - queens + 1, "", 1),
        }
    }

    /// Records that the steps so far force a queen unconditionally. Until the lines are restated, clauses have no
    /// hints.
    pub fn settle_a_queen(&mut self) {
        self.trail = None;
    }

    /// Derives each line's constraints again over only `open`, the squares that the steps so far leave open.
    /// Later sums then have fewer terms to add up.
    pub fn restate(&mut self, open: &[Square]) {
        debug_assert!(self.assumptions.is_empty());
        let first = self.last + 1;
        let Ok(()) = for_each_line(open, |line, squares| {
            let mut ids = self.lines[&line];
            if line.needs_a_queen() {
                self.text.extend_from_slice(b"rup ");
                squares.iter().for_each(|&square| push_term(&mut self.text, "1 ", square));
                ids[0] = self.end_step(">= 1");
            }
            self.text.extend_from_slice(b"ia ");
            squares.iter().for_each(|&square| push_term(&mut self.text, "1 ~", square));
            ids[1] = self.end_step(&format!(">= {} : {}", squares.len() - 1, ids[1]));
            self.lines.insert(line, ids);
            Ok::<(), std::convert::Infallible>(())
        });
        // Delete the previous restatement, which would slow every propagation.
        let older = std::mem::replace(&mut self.restated, first..self.last + 1);
        if !older.is_empty() {
            let _ = writeln!(self.text, "del range {} {};", older.start, older.end);
        }
        self.lines.retain(|_, ids| ids[1] >= first);
        self.trail = Some(Vec::new());
    }

    /// Ends the proof, if `derived` says that the steps reach a contradiction. A write error takes precedence.
    pub fn finish(mut self, derived: Result<(), Stopped>) -> io::Result<Result<(), Stopped>> {
        if derived.is_ok() {
            debug_assert!(self.assumptions.is_empty());
            self.text.extend_from_slice(
                b"rup >= 1;\noutput NONE;\nconclusion UNSAT;\nend pseudo-Boolean proof;\n",
            );
            self.write();
        }
        self.failure.map_or_else(|| self.out.flush(), Err).map(|()| derived)
    }

    fn end_step(&mut self, end: &str) -> Id {
        self.text.extend_from_slice(end.as_bytes());
        self.text.extend_from_slice(b";\n");
        if self.text.len() >= PIECE {
            self.write();
        }
        self.last += 1;
        self.last
    }

    fn write(&mut self) {
        if self.failure.is_none() {
            self.failure = self.out.write_all(&self.text).err();
        }
        self.text.clear();
    }
}
