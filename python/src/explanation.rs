//! An explanation as the fields of the Python class, which are named as in the command's JSON.

use std::collections::BTreeMap;
use std::fmt::Display;

use nqueens::{Case, Explanation, Fault, Line, Proof, Square};
use pyo3::prelude::*;
use pyo3::types::PyDict;

fn pairs(squares: impl IntoIterator<Item = Square>) -> Vec<(u32, u32)> {
    squares.into_iter().map(|square| (square.column, square.row)).collect()
}

pub fn fields(py: Python, explanation: Explanation) -> PyResult<Bound<PyDict>> {
    let fields = PyDict::new(py);
    match explanation {
        Explanation::Unsolvable { proof, cases, core, core_is_minimal, .. } => {
            fields.set_item("status", "unsolvable")?;
            fields.set_item("complete", core_is_minimal)?;
            fields.set_item("proof", of_proof(py, &proof)?)?;
            fields.set_item("core", pairs(core))?;
            let cases: PyResult<Vec<_>> = cases.into_iter().map(|case| of_case(py, case)).collect();
            fields.set_item("cases", cases?)?;
        }
        Explanation::Solvable { example, unique, viable, viable_is_complete, .. } => {
            fields.set_item("status", "solved")?;
            fields.set_item("complete", viable_is_complete)?;
            fields.set_item("queens", pairs(example.queens()))?;
            fields.set_item("unique", unique)?;
            fields.set_item("viable", pairs(viable))?;
        }
    }
    Ok(fields)
}

fn of_proof<'py>(py: Python<'py>, proof: &Proof) -> PyResult<Bound<'py, PyDict>> {
    let fields = PyDict::new(py);
    match (proof, proof.weights()) {
        (&Proof::Fault(Fault::Attack(a, b)), _) => {
            fields.set_item("kind", "attack")?;
            fields.set_item("queens", pairs([a, b]))?;
        }
        (&Proof::Fault(Fault::Blocked(queen)), _) => {
            fields.set_item("kind", "attack")?;
            fields.set_item("queens", pairs([queen]))?;
            fields.set_item("blocked", true)?;
        }
        (_, Some(weights)) => {
            fields.set_item("kind", "weights")?;
            fields.set_item("columns", by_line(py, &weights.columns)?)?;
            fields.set_item("rows", by_line(py, &weights.rows)?)?;
            fields.set_item("sums", by_line(py, &weights.sums)?)?;
            fields.set_item("differences", by_line(py, &weights.differences)?)?;
        }
        (_, None) => fields.set_item("kind", "search")?,
    }
    Ok(fields)
}

/// The keys are strings, as in JSON.
fn by_line<'py>(py: Python<'py>, weights: &BTreeMap<impl Display, i64>) -> PyResult<Bound<'py, PyDict>> {
    let fields = PyDict::new(py);
    weights.iter().try_for_each(|(line, weight)| fields.set_item(line.to_string(), weight))?;
    Ok(fields)
}

fn of_case(py: Python, case: Case) -> PyResult<Bound<PyDict>> {
    let fields = PyDict::new(py);
    fields.set_item("assume", pairs(case.assume))?;
    match case.line {
        Line::Column(column) => fields.set_item("column", column)?,
        Line::Row(row) => fields.set_item("row", row)?,
    }
    fields.set_item("open", pairs(case.open))?;
    Ok(fields)
}
