//! The native part of the Python package. Signatures, docstrings and results are in `python/nqueens/`.

mod batch;
mod board;
mod calls;
mod explanation;
mod sampling;
mod streams;
mod work;

// The idle thread pool in `work.rs` relies on the GIL.
#[pyo3::pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use crate::{
        batch::solve_batch,
        board::Board,
        calls::{count, explain, pass_at, prove, score, solve},
        sampling::{count_by_square, estimate, heat_map, sample},
        streams::{Completions, Generator, Reader},
    };
}
