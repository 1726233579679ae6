//! The iterators.

use std::io::{self, Read};
use std::ops::RangeInclusive;
use std::sync::{Mutex, MutexGuard};

use nqueens::format::{Batch, Content, Format};
use nqueens::{GenerateError, Recipe};
use pyo3::prelude::*;

use crate::board::{Board, refusal};
use crate::work::{LARGEST_QUICK, Limits, Work};

/// Locks an iterator. Like a Python generator, it refuses a second thread while it is running.
fn alone<T>(state: &Mutex<T>) -> PyResult<MutexGuard<'_, T>> {
    state.try_lock().map_err(|_| refusal("the iterator is already running"))
}

/// The next item, on threads only if it may take long.
fn advance<I: Iterator<Item: Send> + Send>(
    py: Python,
    items: &Mutex<I>,
    work: &Work,
    is_quick: bool,
) -> PyResult<Option<I::Item>> {
    let items = &mut *alone(items)?;
    py.check_signals()?;
    if is_quick { Ok(items.next()) } else { work.run(py, || items.next()) }
}

#[pyclass(frozen, module = "nqueens._native")]
pub struct Completions {
    items: Mutex<nqueens::Completions>,
    work: Work,
    is_quick: bool,
}

#[pymethods]
impl Completions {
    #[new]
    #[pyo3(signature = (board, first, fundamental, limits, /))]
    fn new(board: &Board, first: bool, fundamental: bool, limits: Limits) -> PyResult<Self> {
        let work = Work::new(limits)?;
        let solver = work.solver.clone().with_first(first);
        let items = if fundamental {
            solver.fundamental_solutions(&board.0).map_err(refusal)?
        } else {
            solver.completions(&board.0)
        };
        // The last symmetry class is found long before the end of the search.
        Ok(Self { items: items.into(), work, is_quick: board.0.size() <= LARGEST_QUICK && !fundamental })
    }

    fn next(&self, py: Python) -> PyResult<Option<Vec<u32>>> {
        let found = advance(py, &self.items, &self.work, self.is_quick)?
            .transpose()
            .map_err(|stopped| self.work.error(stopped))?;
        Ok(found.map(|placement| placement.rows().collect()))
    }
}

#[pyclass(frozen, module = "nqueens._native")]
pub struct Generator {
    items: Mutex<nqueens::Generator>,
    work: Work,
}

type Span = (u32, u32);

fn range((least, most): Span) -> RangeInclusive<u32> {
    least..=most
}

#[pymethods]
impl Generator {
    #[new]
    #[pyo3(signature = (spans, givens, difficulty, kinds, seed, /))]
    fn new(
        spans: [Span; 3],
        givens: Option<Span>,
        difficulty: Option<(u64, u64)>,
        kinds: [bool; 5],
        seed: u64,
    ) -> PyResult<Self> {
        let [sizes, blocked, diagonals] = spans.map(range);
        let (mut recipe, work) = (Recipe::new(sizes), Work::unlimited()?);
        (recipe.givens, recipe.blocked, recipe.diagonals) = (givens.map(range), blocked, diagonals);
        [recipe.solvable, recipe.unique, recipe.unsolvable, recipe.distinct, recipe.even] = kinds;
        recipe.difficulty = difficulty.map(|(least, most)| least..=most);
        Ok(Self { items: nqueens::Generator::new(&work.solver, recipe, seed).map_err(refusal)?.into(), work })
    }

    fn next(&self, py: Python) -> PyResult<Option<Board>> {
        let board = advance(py, &self.items, &self.work, false)?.transpose().map_err(|error| match error {
            GenerateError::Stopped(stopped) => self.work.error(stopped),
            error => refusal(error),
        });
        Ok(board?.map(Board))
    }

    fn planted(&self) -> PyResult<u64> {
        Ok(alone(&self.items)?.planted())
    }
}

/// A Python file without a buffer. Python's own `read` obeys Ctrl-C while it waits on a pipe, and Rust's does not.
struct PythonFile(Py<PyAny>);

impl Read for PythonFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = |py: Python<'_>| {
            let bytes = self.0.call_method1(py, "read", (buffer.len(),))?;
            Ok(bytes.extract::<&[u8]>(py)?.read(buffer)?)
        };
        Python::attach(read).map_err(|error: PyErr| io::Error::other(error))
    }
}

/// One of the library's options, as a keyword of `read`.
fn keyword(option: &str, value: Option<&str>) -> String {
    match value {
        Some(value) => format!("{option}='{}'", value.trim_matches('\'')),
        None if option == "zero_based" => format!("{option}=True"),
        None => format!("{option}="),
    }
}

/// A line, its board unless it is a heading, and a note on it.
type Record = (u64, Option<Board>, Option<String>);

#[pyclass(frozen, module = "nqueens._native")]
pub struct Reader(Mutex<(nqueens::format::Reader<'static>, Option<Batch>)>);

#[pymethods]
impl Reader {
    #[new]
    #[pyo3(signature = (file, format, zero_based, queen, blocked, ignores_other_keys, /))]
    fn new(
        file: Py<PyAny>,
        format: Option<&str>,
        zero_based: bool,
        queen: &str,
        blocked: &str,
        ignores_other_keys: bool,
    ) -> PyResult<Self> {
        let reader = nqueens::format::Reader::new(PythonFile(file))
            .with_option_names(keyword)
            .with_zero_based(zero_based)
            .with_marks(queen, blocked)
            .with_other_keys_ignored(ignores_other_keys);
        let reader = match format {
            None => reader,
            Some("lines") => reader.with_format(Format::Lines),
            Some("rows") => reader.with_format(Format::Rows),
            Some("grid") => reader.with_format(Format::Grid),
            Some("json") => reader.with_format(Format::Json),
            Some("fen") => reader.with_format(Format::Fen),
            Some("csplib") => reader.with_format(Format::Csplib),
            Some(other) => {
                return Err(refusal(format_args!("`{other}` is not lines, rows, grid, json, fen or csplib")));
            }
        };
        Ok(Self((reader, None).into()))
    }

    fn next(&self, py: Python) -> PyResult<Option<Record>> {
        let (reader, batch) = &mut *alone(&self.0)?;
        loop {
            if let Some(record) = batch.as_mut().and_then(Batch::next_record) {
                return match record.content {
                    Content::Board(board) => {
                        Ok(Some((record.line, Some(Board(board.clone())), record.note())))
                    }
                    Content::Invalid(error) => Err(refusal(error)),
                    Content::Heading | Content::Word(_) => {
                        Ok(Some((record.line, None, Some("skipped as a heading".into()))))
                    }
                };
            }
            *batch = py.detach(|| reader.next_batch())?;
            if batch.is_none() {
                return Ok(None);
            }
        }
    }
}
