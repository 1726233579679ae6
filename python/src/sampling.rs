//! Even draws, estimates and counts by square.

use nqueens::{Picture, Precision, Solver};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::board::Board;
use crate::work::{Limits, Work};

/// The rows of each draw, and whether the draws are exactly even.
#[pyfunction]
#[pyo3(signature = (board, samples, seed, exact, limits, /))]
pub fn sample(
    py: Python,
    board: &Board,
    samples: u64,
    seed: u64,
    exact: bool,
    limits: Limits,
) -> PyResult<(Vec<Vec<u32>>, bool)> {
    let (work, sample) = (Work::new(limits)?, if exact { Solver::sample_exactly } else { Solver::sample });
    let draw = || {
        let draws = sample(&work.solver, &board.0, samples, seed)?;
        let is_exact = draws.is_exact();
        draws.map(|draw| Ok(draw?.rows().collect())).collect::<Result<_, _>>().map(|rows| (rows, is_exact))
    };
    work.run(py, draw)?.map_err(|error| work.count_error(error))
}

/// The error to reach, whether never to count, and whether to estimate the squares.
#[derive(FromPyObject)]
pub struct Wanted(Option<f64>, bool, bool);

/// The estimate's fields.
#[pyfunction]
#[pyo3(signature = (board, wanted, seed, limits, /))]
pub fn estimate<'py>(
    py: Python<'py>,
    board: &Board,
    wanted: Wanted,
    seed: u64,
    limits: Limits,
) -> PyResult<Bound<'py, PyDict>> {
    let (work, mut precision, fields) = (Work::new(limits)?, Precision::default(), PyDict::new(py));
    Wanted(precision.error, precision.no_exact, precision.squares) = wanted;
    let found = work
        .run(py, || work.solver.estimate(&board.0, precision, seed))?
        .map_err(|error| work.count_error(error))?;
    fields.set_item("text", found.to_string())?;
    fields.set_item("log10", found.log10)?;
    fields.set_item("error", found.error)?;
    fields.set_item("count", found.exact)?;
    fields.set_item("finished", found.stopped.is_none())?;
    fields.set_item("squares", precision.squares.then_some(found.squares))?;
    fields.set_item("squares_error", found.squares_error)?;
    Ok(fields)
}

#[pyfunction]
#[pyo3(signature = (board, limits, /))]
pub fn count_by_square(py: Python, board: &Board, limits: Limits) -> PyResult<Vec<Vec<u128>>> {
    let work = Work::new(limits)?;
    work.run(py, || work.solver.count_by_square(&board.0))?.map_err(|error| work.count_error(error))
}

#[pyfunction]
#[pyo3(signature = (board, squares, /))]
pub fn heat_map(board: &Board, squares: Vec<Vec<f64>>) -> String {
    Picture::heat_map(&board.0, &squares)
}
