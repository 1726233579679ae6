//! The native part of the Python package. Signatures, docstrings and results are in `python/nqueens/`.

mod batch;
mod board;
mod calls;
mod streams;
mod work;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        batch::solve_batch,
        board::Board,
        calls::{count, describe, prove, score, solve},
        streams::{Completions, Generator, Reader},
    };
}
