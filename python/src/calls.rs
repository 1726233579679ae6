//! The calls that take one board and give one result.

use std::cell::RefCell;
use std::fs::File;
use std::path::PathBuf;

use nqueens::format::Scoring;
use nqueens::{Answer, Picture, ProveError, Solver};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::board::{Board, refusal};
use crate::explanation;
use crate::work::{LARGEST_QUICK, Limits, Work};

thread_local! {
    /// The solver for small boards. It keeps the indexes of the sizes that it meets often.
    static QUICK: RefCell<Solver> = RefCell::default();
}

/// The rows of an answer, which must not be `Unknown`.
fn rows(answer: Answer) -> Option<Vec<u32>> {
    if let Answer::Solved(placement) = answer { Some(placement.rows().collect()) } else { None }
}

/// Makes a call that takes only microseconds on a small board, and then needs no threads.
fn answer<T: Send>(
    py: Python,
    board: &Board,
    first: bool,
    limits: Option<Limits>,
    call: impl FnOnce(&mut Solver) -> T + Send,
) -> PyResult<T> {
    if board.0.size() <= LARGEST_QUICK && limits.is_none() {
        return Ok(QUICK.with_borrow_mut(call));
    }
    limits.map_or_else(Work::unlimited, Work::new)?.answer(py, first, call)
}

#[pyfunction]
#[pyo3(signature = (board, first, limits, /))]
pub fn solve(py: Python, board: &Board, first: bool, limits: Option<Limits>) -> PyResult<Option<Vec<u32>>> {
    answer(py, board, first, limits, |solver| rows(solver.solve(&board.0)))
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
    work.run(py, || count(&mut work.solver.clone(), &board.0, limit.unwrap_or(u128::MAX)))?
        .map_err(|error| work.count_error(error))
}

/// The explanation's fields, its text and its SVG picture.
#[pyfunction]
#[pyo3(signature = (board, limits, /))]
pub fn explain<'py>(
    py: Python<'py>,
    board: &Board,
    limits: Limits,
) -> PyResult<(Bound<'py, PyDict>, [String; 2])> {
    let work = Work::new(limits)?;
    let explain = || {
        let found = work.solver.clone().explain(&board.0)?;
        Ok(([Picture::Text, Picture::Svg].map(|picture| picture.of_explanation(&board.0, &found)), found))
    };
    let (pictures, found) = work.run(py, explain)?.map_err(|stopped| work.error(stopped))?;
    Ok((explanation::fields(py, found)?, pictures))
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
    match work.answer(py, first, |solver| solver.prove(&board.0, model, proof))? {
        Ok(answer) => Ok(rows(answer)),
        Err(ProveError::Write(error)) => Err(error.into()),
        Err(error) => Err(refusal(error)),
    }
}

/// Whether to extract the answer, whether to add the givens, and the answer's key.
#[derive(FromPyObject)]
pub struct Finding(bool, bool, Option<String>);

/// The verdict, the reason, the attacks, and the extracted text.
#[pyfunction]
#[pyo3(signature = (board, text, finding, limits, /))]
pub fn score(
    py: Python,
    board: &Board,
    text: &str,
    finding: Finding,
    limits: Option<Limits>,
) -> PyResult<(&'static str, String, u64, Option<String>)> {
    let mut scoring = Scoring::default();
    Finding(scoring.extract, scoring.add_givens, scoring.answer_key) = finding;
    let score = answer(py, board, false, limits, |solver| solver.score_reply(&board.0, text, &scoring))?;
    Ok((score.verdict.as_str(), score.reason, score.attacks, score.extracted))
}

#[pyfunction]
#[pyo3(signature = (k, right, answers, /))]
pub fn pass_at(k: u64, right: u64, answers: u64) -> PyResult<f64> {
    nqueens::pass_at(k, right, answers)
        .ok_or_else(|| refusal(format_args!("pass@{k} needs {k} answers, not {answers}")))
}
