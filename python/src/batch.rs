//! Solves the rows of a NumPy array, on all threads.

use nqueens::{Answer, Solver};
use numpy::ndarray::{ArrayView2, Axis};
use numpy::{Element, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::board::refusal;
use crate::work::{LARGEST_QUICK, Limits, Work};

/// The number of small boards in one task, which then takes well under a second.
const STRETCH: usize = 512;

/// Fills `answers`, which is new and all zero, and has the type and shape of `givens`.
#[pyfunction]
#[pyo3(signature = (givens, answers, first, limits, /))]
pub fn solve_batch(
    givens: &Bound<PyAny>,
    answers: &Bound<PyAny>,
    first: bool,
    limits: Limits,
) -> PyResult<()> {
    let work = Work::new(limits)?;
    macro_rules! by_type {
        ($($type:ty),*) => {$(
            if let (Ok(givens), Ok(answers)) = (givens.cast::<PyArray2<$type>>(), answers.cast()) {
                return solve_all(givens, answers, first, &work);
            }
        )*};
    }
    by_type!(i64, i32, i16, i8, u64, u32, u16, u8);
    Err(refusal("expected an array of integers, of shape (boards, n)"))
}

fn solve_all<T>(
    givens: &Bound<PyArray2<T>>,
    answers: &Bound<PyArray2<T>>,
    first: bool,
    work: &Work,
) -> PyResult<()>
where
    T: Element + Copy + Default + TryInto<u32> + TryFrom<u32>,
{
    let (py, givens, mut answers) = (givens.py(), givens.try_readonly()?, answers.try_readwrite()?);
    let (givens, answers) = (givens.as_array(), answers.as_slice_mut()?);
    let size = givens.ncols().max(1);
    let stretch = if size <= LARGEST_QUICK as usize { STRETCH } else { 1 };
    let solver = work.solver.clone().with_first(first);
    let failure = work.run(py, || {
        let tasks = answers.par_chunks_mut(stretch * size).enumerate();
        let solve = |solver: &mut Solver, (task, answers): (usize, &mut [T])| {
            let start = task * stretch;
            let givens = givens.slice_axis(Axis(0), (start..start + answers.len() / size).into());
            // After Ctrl-C, `run` fails whatever this returns.
            if work.is_cancelled() { None } else { solve_some(solver, givens, answers, start, work).err() }
        };
        tasks.map_init(|| solver.clone(), solve).find_map_first(|failure| failure)
    })?;
    failure.map_or(Ok(()), Err)
}

fn solve_some<T>(
    solver: &mut Solver,
    givens: ArrayView2<T>,
    answers: &mut [T],
    start: usize,
    work: &Work,
) -> PyResult<()>
where
    T: Copy + Default + TryInto<u32> + TryFrom<u32>,
{
    let (size, narrow) = (givens.ncols(), |&row: &T| row.try_into().unwrap_or(u32::MAX));
    let rows: Vec<u32> = givens
        .as_slice()
        .map_or_else(|| givens.iter().map(narrow).collect(), |rows| rows.iter().map(narrow).collect());
    for ((rows, answer), board) in rows.chunks(size).zip(answers.chunks_mut(size)).zip(start..) {
        match solver
            .solve_rows(rows)
            .map_err(|_| refusal(format!("board {board} has a number that is not from 0 to {size}")))?
        {
            Answer::Solved(placement) => {
                answer
                    .iter_mut()
                    .zip(placement.rows())
                    .for_each(|(cell, row)| *cell = row.try_into().unwrap_or_default());
            }
            Answer::NoSolution => {}
            Answer::Unknown => {
                return Err(work.error(solver.last_stop().expect("each `Unknown` has a cause")));
            }
        }
    }
    Ok(())
}
