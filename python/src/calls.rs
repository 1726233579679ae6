//! The calls that take one board and give one result.

use std::cell::RefCell;
use std::fs::File;
use std::io::Cursor;
use std::path::PathBuf;

use nqueens::batch::Run;
use nqueens::format::{Reader, Style, Writer};
use nqueens::{Answer, CountError, Picture, ProveError, Solver, Verdict};
use pyo3::exceptions::{PyMemoryError, PyRuntimeError};
use pyo3::prelude::*;

use crate::board::{Board, refusal};
use crate::work::{LARGEST_QUICK, Limits, Work};

thread_local! {
    /// For small boards. It keeps the indexes of the sizes that it meets often.
    static QUICK: RefCell<Solver> = RefCell::default();
}

fn rows(answer: Answer, stopped: impl FnOnce() -> PyErr) -> PyResult<Option<Vec<u32>>> {
    match answer {
        Answer::Solved(placement) => Ok(Some(placement.rows().collect())),
        Answer::NoSolution => Ok(None),
        Answer::Unknown => Err(stopped()),
    }
}

#[pyfunction]
#[pyo3(signature = (board, first, limits, /))]
pub fn solve(py: Python, board: &Board, first: bool, limits: Option<Limits>) -> PyResult<Option<Vec<u32>>> {
    if board.0.size() <= LARGEST_QUICK && limits.is_none() {
        return rows(QUICK.with_borrow_mut(|solver| solver.solve(&board.0)), || {
            unreachable!("it has no limits")
        });
    }
    let work = limits.map_or_else(Work::unlimited, Work::new)?;
    rows(work.run(py, || work.solver.clone().with_first(first).solve(&board.0))?, || work.stopped())
}

#[pyfunction]
#[pyo3(signature = (board, limit, fundamental, limits, /))]
pub fn count(
    py: Python,
    board: &Board,
    limit: Option<u128>,
    fundamental: bool,
    limits: Limits,
) -> PyResult<u128> {
    let work = Work::new(limits)?;
    let count = if fundamental { Solver::count_fundamental_up_to } else { Solver::count_up_to };
    work.run(py, || count(&mut work.solver.clone(), &board.0, limit.unwrap_or(u128::MAX)))?.map_err(|error| {
        match error {
            CountError::Stopped(_) => work.stopped(),
            CountError::OutOfMemory { .. } => PyMemoryError::new_err(error.to_string()),
            error => refusal(error),
        }
    })
}

/// What a command would write: `json`, `text` or `svg` of the explanation, or a `picture` of the board.
#[pyfunction]
#[pyo3(signature = (board, form, limits, /))]
pub fn describe(py: Python, board: &Board, form: &str, limits: Limits) -> PyResult<String> {
    let (work, mut input, mut text) = (Work::new(limits)?, Vec::new(), Vec::new());
    let summary = work.run(py, || {
        Writer::new(Style::Json).board(&mut input, &board.0);
        let run = Run::new(Reader::new(Cursor::new(input)), &mut text).with_solver(work.solver.clone());
        match form {
            "json" => run.with_writer(Writer::new(Style::Json)).explain(Picture::Text),
            "text" => run.explain(Picture::Text),
            "svg" => run.explain(Picture::Svg),
            _ => run.show(Picture::Svg, None),
        }
    })?;
    if summary.map_err(|error| PyRuntimeError::new_err(error.to_string()))?.unknown > 0 {
        return Err(work.stopped());
    }
    Ok(String::from_utf8_lossy(&text).replacen("Line 1: size", "Size", 1))
}

#[pyfunction]
#[pyo3(signature = (board, model, proof, first, limits, /))]
pub fn prove(
    py: Python,
    board: &Board,
    model: PathBuf,
    proof: PathBuf,
    first: bool,
    limits: Limits,
) -> PyResult<Option<Vec<u32>>> {
    let (work, model, proof) = (Work::new(limits)?, File::create(model)?, File::create(proof)?);
    match work.run(py, || work.solver.clone().with_first(first).prove(&board.0, model, proof))? {
        Ok(answer) => rows(answer, || work.stopped()),
        Err(ProveError::Unfinished(_)) => Err(work.stopped()),
        Err(ProveError::Write(error)) => Err(error.into()),
        Err(error) => Err(refusal(error)),
    }
}

#[pyfunction]
#[pyo3(signature = (board, answer, limits, /))]
pub fn score(
    py: Python,
    board: &Board,
    answer: &str,
    limits: Option<Limits>,
) -> PyResult<(&'static str, String)> {
    let score = if board.0.size() <= LARGEST_QUICK && limits.is_none() {
        QUICK.with_borrow_mut(|solver| solver.score(&board.0, answer))
    } else {
        let work = limits.map_or_else(Work::unlimited, Work::new)?;
        let score = work.run(py, || work.solver.clone().score(&board.0, answer))?;
        if score.verdict == Verdict::Unknown {
            return Err(work.stopped());
        }
        score
    };
    Ok((score.verdict.as_str(), score.reason))
}
