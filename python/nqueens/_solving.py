"""Completions, and their number."""

from __future__ import annotations

import itertools
import sys
from typing import TYPE_CHECKING, Any, SupportsIndex

from nqueens import _native
from nqueens._board import Board, Squares, WrongTypeError, limits, native, whole

if TYPE_CHECKING:
    from collections.abc import Iterator

    from numpy.typing import ArrayLike, NDArray


def solve(
    board: Board | SupportsIndex,
    queens: Squares | None = None,
    *,
    first: bool = False,
    timeout: float | None = None,
    threads: int | None = None,
) -> list[int] | None:
    """Return the row of each column's queen in a completion, or None if it is proved that there is none.

    Up to size 16 it is the lexicographically first; `first` asks for that at any size.

    >>> solve(8, [(4, 4)])
    [2, 5, 7, 4, 1, 8, 6, 3]
    >>> solve(8, [(4, 4), (6, 3)]) is None
    True
    """
    is_limited = timeout is not None or threads is not None
    return _native.solve(native(board, queens), bool(first), limits(timeout, threads) if is_limited else None)


def count(
    board: Board | SupportsIndex,
    queens: Squares | None = None,
    *,
    limit: int | None = None,
    fundamental: bool = False,
    timeout: float | None = None,
    threads: int | None = None,
) -> int:
    """Return the number of completions, or `limit` if there are more.

    `fundamental` counts an empty board's solutions up to rotations and reflections.

    >>> count(8), count(8, fundamental=True), count(8, [(4, 4)], limit=2)
    (92, 12, 2)
    """
    most = None if limit is None else whole("limit", limit, 0, 2**128 - 1)
    return _native.count(native(board, queens), most, bool(fundamental), limits(timeout, threads))


def completions(
    board: Board | SupportsIndex,
    queens: Squares | None = None,
    *,
    limit: int | None = None,
    fundamental: bool = False,
    first: bool = False,
    timeout: float | None = None,
    threads: int | None = None,
) -> Iterator[list[int]]:
    """Return an iterator that finds each completion as it is asked for. The timeout counts from this call.

    They are in lexicographic order up to size 16, or with `first`. `fundamental` gives one of each class of
    an empty board's rotations and reflections.

    >>> list(completions(4))
    [[2, 4, 1, 3], [3, 1, 4, 2]]
    """
    found = _native.Completions(
        native(board, queens), bool(first), bool(fundamental), limits(timeout, threads)
    )
    return itertools.islice(
        iter(found.next, None), None if limit is None else whole("limit", limit, 0, sys.maxsize)
    )


def solve_batch(
    array: ArrayLike, *, first: bool = False, timeout: float | None = None, threads: int | None = None
) -> NDArray[Any]:
    """Solve many boards of one size, on all cores. Only this function needs NumPy.

    `array` has a row for each board, with each column's given row or 0. The result has the same shape, with
    zeros where there is no solution; and the same type, if that can hold the size. The timeout is for
    each board.

    >>> solve_batch([[2, 0, 0, 0], [1, 0, 0, 0]]).tolist()
    [[2, 4, 1, 3], [0, 0, 0, 0]]
    """
    import numpy as np  # noqa: PLC0415

    givens = np.asarray(array)
    message = f"expected integers of shape (boards, n), found {givens.dtype} of shape {givens.shape}"
    if givens.dtype.kind not in "iu":
        raise WrongTypeError(message)
    if len(givens.shape[1:]) != 1:
        raise ValueError(message)
    size = Board(givens.shape[1]).n
    kind = (
        givens.dtype.newbyteorder("=")
        if size <= np.iinfo(givens.dtype).max
        else np.promote_types(givens.dtype, np.int32)
    )
    # Rust cannot borrow an array whose items are misaligned.
    is_odd = not givens.flags.aligned or any(stride % givens.itemsize for stride in givens.strides)
    answers = np.zeros(givens.shape, kind)
    _native.solve_batch(givens.astype(kind, copy=is_odd), answers, bool(first), limits(timeout, threads))
    return answers
