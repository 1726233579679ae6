use nqueens::format::Notation;
use nqueens::{BoardError, Picture, Square};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

pyo3::import_exception!(nqueens._board, WrongTypeError);

pub fn refusal(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// Extracts a size, column or row.
fn number(value: &Bound<PyAny>) -> PyResult<u32> {
    value.extract().map_err(|error: PyErr| match error.is_instance_of::<PyTypeError>(value.py()) {
        true => WrongTypeError::new_err(format!("expected a whole number, found {value:?}")),
        false => refusal(format_args!("expected a number from 1 to 10,000,000, found {value:?}")),
    })
}

fn each_square(
    squares: &Bound<PyAny>,
    mut add: impl FnMut(Square) -> Result<(), BoardError>,
) -> PyResult<()> {
    let not = |what: &str, found: &Bound<PyAny>| {
        WrongTypeError::new_err(format!("expected {what}, found {found:?}"))
    };
    for square in squares.try_iter().map_err(|_| not("a list of squares", squares))? {
        let square = square?;
        let lines = square
            .len()
            .ok()
            .filter(|&len| len == 2)
            .and_then(|_| square.get_item(0).ok().zip(square.get_item(1).ok()));
        let (column, row) = lines.ok_or_else(|| not("a square as (column, row)", &square))?;
        add(Square::new(number(&column)?, number(&row)?))
            .map_err(|error| refusal(format_args!("{error}; columns and rows count from 1")))?;
        squares.py().check_signals()?;
    }
    Ok(())
}

#[pyclass(frozen, module = "nqueens._native")]
pub struct Board(pub nqueens::Board);

#[pymethods]
impl Board {
    #[new]
    #[pyo3(signature = (n, queens, blocked, /))]
    fn new(n: &Bound<PyAny>, queens: &Bound<PyAny>, blocked: &Bound<PyAny>) -> PyResult<Self> {
        let mut board = nqueens::Board::new(number(n)?).map_err(refusal)?;
        each_square(queens, |square| board.place(square))?;
        each_square(blocked, |square| board.block(square))?;
        Ok(Self(board))
    }

    fn size(&self) -> u32 {
        self.0.size()
    }

    fn queens(&self) -> Vec<(u32, u32)> {
        self.0.queens().iter().map(|square| (square.column, square.row)).collect()
    }

    fn blocked(&self) -> Vec<(u32, u32)> {
        self.0.blocked().map(|square| (square.column, square.row)).collect()
    }

    fn text(&self, notation: &str) -> PyResult<String> {
        let notation = match notation {
            "lines" => Notation::Lines,
            "rows" => Notation::Rows,
            "grid" => Notation::Grid,
            "json" => Notation::Json,
            "fen" => Notation::Fen,
            other => return Err(refusal(format_args!("`{other}` is not lines, rows, grid, json or fen"))),
        };
        notation.write(&self.0).map_err(refusal)
    }

    fn svg(&self, py: Python) -> Option<String> {
        py.detach(|| Picture::Svg.of_board(&self.0, None))
    }

    fn difficulty(&self, py: Python) -> Option<u64> {
        py.detach(|| self.0.difficulty())
    }
}
