"""Where boards come from: a seed, or a file."""

from __future__ import annotations

import itertools
import sys
import warnings
import weakref
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Union

from nqueens import _native
from nqueens._board import Board, whole, wrap
from nqueens._reading import Spelling, boards_of
from nqueens._sampling import seed_of

if TYPE_CHECKING:
    import os
    from collections.abc import Iterator

Span = Union[int, tuple[int, int], range]
LARGEST = 10_000_000


def span(name: str, value: Span, largest: int = LARGEST) -> tuple[int, int]:
    """Return the bounds of a keyword's number or range."""
    if isinstance(value, range) and value.step == 1:
        value = value.start, value.stop - 1
    ends = value if isinstance(value, (tuple, list)) else (value, value)
    numbers = [whole(name, end, 0, largest) for end in ends]
    if len(numbers[1:]) != 1 or numbers[0] > numbers[1]:
        message = f"{name} is a number, or the least and the most, and not {value!r}"
        raise ValueError(message)
    return numbers[0], numbers[1]


def generate(
    *,
    size: Span = (8, 11),
    givens: Span | None = None,
    boards: int | None = 50,
    seed: int | None = None,
    solvable: bool = False,
    unique: bool = False,
    unsolvable: bool = False,
    blocked: Span = 0,
    diagonals: Span = 0,
    distinct: bool = False,
    even: bool = False,
    difficulty: Span | None = None,
) -> Iterator[Board]:
    """Return an iterator of random boards: `boards` of them, or with None an endless stream.

    The same seed and options give the command's boards. A number may be a `range`, or (least, most).
    With `even`, solvable and unique boards start from an even draw of the solutions.
    There is a warning if random placement cannot fit the givens, and part of a solution is used.

    >>> [count(board) for board in generate(size=(8, 10), unique=True, boards=3, seed=1)]
    [1, 1, 1]
    """
    made = _native.Generator(
        [span("size", size), span("blocked", blocked), span("diagonals", diagonals)],
        None if givens is None else span("givens", givens),
        None if difficulty is None else span("difficulty", difficulty, 2**64 - 1),
        [*map(bool, [solvable, unique, unsolvable, distinct, even])],
        seed_of(seed),
    )

    def each() -> Iterator[Board]:
        is_told = False
        for board in iter(made.next, None):
            if not is_told and (is_told := made.planted() > 0):
                warnings.warn(
                    "random placement cannot fit the givens, so some boards are parts of solutions",
                    stacklevel=2,
                )
            yield wrap(board)

    return itertools.islice(each(), None if boards is None else whole("boards", boards, 0, sys.maxsize))


def read(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    zero_based: bool = False,
    queen: str = "",
    blocked: str = "",
    other_keys: str = "refuse",
) -> Iterator[Board]:
    r"""Return an iterator of the boards of a file, in any format that the command reads.

    `format` is its `--from`, and the other keywords are its options. A malformed board raises ValueError
    with its line and column, and the command's notes are warnings.

    >>> path = Path(tempfile.mkdtemp(), "boards.csv")
    >>> _ = path.write_text("n,row,col\n4,2,1\n")
    >>> list(read(path))
    [Board(4, queens=[(1, 2)])]
    """
    with ExitStack() as on_failure:
        file = on_failure.enter_context(Path(path).open("rb", buffering=0))
        boards = boards_of(file, path, Spelling(format, zero_based, queen, blocked, other_keys))
        on_failure.pop_all()
    wrapped = (wrap(board) for board in boards)
    weakref.finalize(wrapped, file.close)
    return wrapped
