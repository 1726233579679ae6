//! Reasons for `No Solution`, their checker, and certificates for VeriPB. None of it shares code
//! with the engines.

mod certificate;
mod checker;
mod model;
pub(crate) mod models;

use std::borrow::Cow;
use std::collections::BTreeMap;

pub(crate) use certificate::{Certificate, Id, Literal, Threshold};
pub(crate) use checker::Checker;
pub(crate) use model::{BoardLine, Model, ModelError, Relation, push_term};

use crate::board::{Board, Fault, Origin};

/// Why a board has no completion.
///
/// A square is *open* if it is not blocked, and no given stands on it or attacks it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Proof {
    /// The givens break a rule already.
    Fault(Fault),
    /// This column has neither a given nor an open square.
    ClosedColumn(u32),
    /// This row has neither a given nor an open square.
    ClosedRow(u32),
    /// Some empty columns have all their open squares in fewer rows, which violates Hall's condition.
    TooFewRows {
        /// The columns, in ascending order.
        columns: Vec<u32>,
        /// The rows that they share, in ascending order.
        rows: Vec<u32>,
    },
    /// Not even fractions of queens would fit: the linear relaxation is infeasible.
    Weights(Weights),
    /// A complete search found nothing. [`Solver::prove`](crate::Solver::prove) writes it out.
    Search,
}

/// An integer for each line of a board, such that on every open square
/// `column + row <= sum + difference`, while the columns and rows together outweigh the diagonals.
/// This is a Farkas certificate for the board's linear relaxation.
///
/// A completion uses each empty column and row once and each diagonal at most once. Adding up the
/// inequalities of its new queens would make the diagonals the heavier side, so there is none.
///
/// A missing line weighs 0, as must a column or row that holds a given. No diagonal is negative.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Weights {
    /// The weights of columns.
    pub columns: BTreeMap<u32, i64>,
    /// The weights of rows.
    pub rows: BTreeMap<u32, i64>,
    /// The weights of diagonals, by column + row.
    pub sums: BTreeMap<i64, i64>,
    /// The weights of diagonals, by column - row.
    pub differences: BTreeMap<i64, i64>,
}

impl Proof {
    /// Whether this proves that `board` has no completion, by integer arithmetic alone.
    /// [`Proof::Search`] carries nothing to check, so it never passes.
    pub fn holds_for(&self, board: &Board) -> bool {
        let given = |queen| board.givens().contains(queen);
        match self {
            Self::Fault(Fault::Attack(a, b)) => given(a) && given(b) && a.attacks(*b),
            Self::Fault(Fault::Blocked(queen)) => given(queen) && board.is_blocked(*queen),
            _ => self.borrowed_weights().is_some_and(|weights| Checker::new(board).is_refuted_by(&weights)),
        }
    }

    /// The proof as weights. Closed lines and too few rows are special cases of them.
    pub fn weights(&self) -> Option<Weights> {
        self.borrowed_weights().map(Cow::into_owned)
    }

    /// This proof with its lines numbered from `origin`. The result is for output only.
    pub(crate) fn named_from(&self, origin: Origin) -> Self {
        let lines = |lines: &[u32]| lines.iter().map(|&line| origin.name(line)).collect();
        let weights = |weights: &BTreeMap<u32, i64>| {
            weights.iter().map(|(&line, &weight)| (origin.name(line), weight)).collect()
        };
        let shift = i64::from(2 - 2 * origin.name(1));
        match self {
            Self::Fault(fault) => Self::Fault(fault.named_from(origin)),
            Self::ClosedColumn(column) => Self::ClosedColumn(origin.name(*column)),
            Self::ClosedRow(row) => Self::ClosedRow(origin.name(*row)),
            Self::TooFewRows { columns, rows } => {
                Self::TooFewRows { columns: lines(columns), rows: lines(rows) }
            }
            Self::Weights(Weights { columns, rows, sums, differences }) => Self::Weights(Weights {
                columns: weights(columns),
                rows: weights(rows),
                sums: sums.iter().map(|(sum, &weight)| (sum - shift, weight)).collect(),
                differences: differences.clone(),
            }),
            Self::Search => Self::Search,
        }
    }

    pub(crate) fn borrowed_weights(&self) -> Option<Cow<'_, Weights>> {
        let weigh = |lines: &[u32], weight| lines.iter().map(|&line| (line, weight)).collect();
        let (columns, rows) = match self {
            Self::Fault(_) | Self::Search => return None,
            Self::Weights(weights) => return Some(Cow::Borrowed(weights)),
            Self::ClosedColumn(column) => (weigh(&[*column], 1), BTreeMap::new()),
            Self::ClosedRow(row) => (BTreeMap::new(), weigh(&[*row], 1)),
            Self::TooFewRows { columns, rows } => (weigh(columns, 1), weigh(rows, -1)),
        };
        Some(Cow::Owned(Weights { columns, rows, ..Weights::default() }))
    }
}
