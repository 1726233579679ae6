//! Completes, lists, counts and explains N-Queens boards of any size up to ten million.
//!
//! ```
//! use nqueens::{Answer, Board, Explanation, Solver};
//!
//! let mut solver = Solver::new();
//!
//! let board = Board::with_queens(4, [(1, 2)])?;
//! let Answer::Solved(placement) = solver.solve(&board) else { unreachable!() };
//! assert!(placement.rows().eq([2, 4, 1, 3]));
//! assert!(board.verify(&placement).is_ok());
//!
//! assert_eq!(solver.completions(&Board::new(6)?).count(), 4);
//! assert_eq!(solver.count(&Board::new(12)?)?, 14_200);
//!
//! let stuck = Board::with_queens(4, [(1, 1), (2, 3)])?;
//! let Explanation::Unsolvable { proof, .. } = solver.explain(&stuck)? else { unreachable!() };
//! assert!(proof.holds_for(&stuck));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Board`] is a size, given queens and blocked squares. A [`Solver`] picks the engine for each
//! board; [`Answer::NoSolution`] is only ever a proof. These functions do no I/O, and run on WebAssembly too. Each
//! can be limited by time, work or memory, and a [`Stopped`] says which limit was reached.
//!
//! | job | call |
//! |---|---|
//! | Draw completions evenly, or estimate their number | [`Solver::sample`], [`Solver::estimate`], [`Solver::count_by_square`] |
//! | Trace the core's search | [`Board::trace`] |
//! | Draw a board or an explanation | [`Picture::of_board`], [`Picture::of_explanation`] |
//! | Score one answer, or a whole program | [`Solver::score`], [`exam`] |
//! | Make random boards | [`Generator`] |
//!
//! These read or write streams and files:
//!
//! | job | call |
//! |---|---|
//! | Solve, list, count, check, grade, explain, trace, draw or convert a file of boards | [`batch::Run`] |
//! | Count with progress, a checkpoint or shards | [`LongCount`], [`merge`], [`audit`] |
//! | Write a certificate for an outside checker | [`Solver::prove`] |
//! | Write or grade a file of all solutions | [`export`], [`check_export`] |
//! | Read and write the formats | [`format`](mod@format) |
//!
//! With `default-features = false` the crate builds without the command line and its dependencies. The feature
//! `machine`, which the command line turns on, lets a solver find out how much memory there is.
//!
//! Vector instructions are chosen at run time. Setting `NQUEENS_SIMD=off` keeps to those that every
//! CPU of the architecture has.

pub mod batch;
mod board;
mod commands;
mod count;
mod draw;
mod explain;
mod export;
pub mod format;
mod generate;
mod grade;
mod model;
mod proof;
mod runtime;
mod sample;
mod simd;
mod solve;

pub use board::{Answer, Board, BoardError, Diagonal, Fault, Placement, Square};
pub use count::{Audited, CountError, LongCount, LongCountError, Scheme, Shard, audit, merge};
pub use draw::Picture;
// For `web/` alone. It is no part of the interface, and may change in any release.
#[doc(hidden)]
pub use draw::page;
pub use explain::{Case, Explanation, Line, Move, Trace};
pub use export::{MAX_EXPORT_SIZE, check_export, export};
pub use generate::{GenerateError, Generator, Recipe};
pub use grade::{Score, Verdict, exam, pass_at};
#[doc(no_inline)]
pub use parts::{Counter, Express, Plan};
pub use proof::{Proof, Weights};
pub use runtime::{Cause, Effort, Stopped};
pub use sample::{Estimate, Precision, Samples};
pub use solve::{Completions, ProveError, Solver};

/// The mechanisms below [`batch::Run`] and [`LongCount`], for loops and schedulers of your own.
pub mod parts {
    pub use crate::commands::Express;
    pub use crate::count::{Counter, Plan};
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

// The unit tests share the integration tests' oracle, which knows this crate by its name.
#[cfg(test)]
extern crate self as nqueens;
#[cfg(test)]
#[path = "../tests/support/mod.rs"]
mod support;
