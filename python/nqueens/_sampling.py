"""Even draws, estimates, and how the completions lie on the squares."""

from __future__ import annotations

import secrets
import warnings
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, SupportsIndex

from nqueens import _native
from nqueens._board import Board, Squares, limits, native, whole

if TYPE_CHECKING:
    from collections.abc import Sequence


def seed_of(seed: int | None) -> int:
    """Return the seed, or a fresh one."""
    return secrets.randbits(64) if seed is None else whole("seed", seed, 0, 2**64 - 1)


def sample(
    board: Board | SupportsIndex,
    queens: Squares | None = None,
    *,
    samples: int = 1,
    seed: int | None = None,
    exact: bool = False,
    timeout: float | None = None,
    threads: int | None = None,
) -> list[list[int]]:
    """Return independent draws of the completions, or none if it is proved that there is none.

    Each is exactly as likely as any other if the board can be counted in about a second. Otherwise there is a
    warning that they are only nearly so, unless `exact` insists on the count.

    >>> sorted(set(map(tuple, sample(4, samples=50, seed=1))))
    [(2, 4, 1, 3), (3, 1, 4, 2)]
    """
    drawn, is_exact = _native.sample(
        native(board, queens),
        whole("samples", samples, 0, 2**32),
        seed_of(seed),
        bool(exact),
        limits(timeout, threads),
    )
    if not is_exact:
        warnings.warn("this board is too slow to count, so its draws are approximately even", stacklevel=2)
    return drawn


@dataclass(frozen=True)
class Estimate:
    """An estimate of the number of completions.

    `log10` is minus infinity only if it is proved that there is none. `error` is the relative standard error,
    or None if a timeout left too little to give one. `count` is the number, if it was counted exactly.
    `finished` is False after a timeout. `squares` has each square's share by column and then row, if that
    was asked for, and `squares_error` their typical relative error.
    """

    log10: float
    error: float | None
    count: int | None
    finished: bool
    squares: list[list[float]] | None = field(repr=False)
    squares_error: float | None
    text: str = field(repr=False)

    def __str__(self) -> str:
        """Return the command's text, such as `2.349e17 ± 0.50%`."""
        return self.text


def estimate(
    board: Board | SupportsIndex,
    queens: Squares | None = None,
    *,
    error: float | None = None,
    seed: int | None = None,
    no_exact: bool = False,
    squares: bool = False,
    timeout: float | None = None,
    threads: int | None = None,
) -> Estimate:
    """Estimate the number of completions to a relative standard `error`, such as 0.01.

    It counts exactly where that is quicker, unless `no_exact`. At a timeout it returns what it has, and
    raises TimeoutError only if it has nothing.

    >>> round(estimate(27, seed=1).log10, 1), estimate(8).count
    (17.4, 92)
    """
    wanted = error, bool(no_exact), bool(squares)
    return Estimate(
        **_native.estimate(native(board, queens), wanted, seed_of(seed), limits(timeout, threads))
    )


def count_by_square(
    board: Board | SupportsIndex,
    queens: Squares | None = None,
    *,
    timeout: float | None = None,
    threads: int | None = None,
) -> list[list[int]]:
    """Return how many completions have a queen on each square, by column and then row.

    >>> count_by_square(8)[0]
    [4, 8, 16, 18, 18, 16, 8, 4]
    """
    return _native.count_by_square(native(board, queens), limits(timeout, threads))


def heat_map(board: Board | SupportsIndex, squares: Sequence[Sequence[float]]) -> str:
    """Return an SVG picture of a board's counts or shares by square.

    >>> heat_map(8, count_by_square(8)).startswith("<svg")
    True
    """
    found = native(board, None)
    if [len(column) for column in squares] != [found.size()] * found.size():
        message = f"expected {found.size()} columns of {found.size()} numbers"
        raise ValueError(message)
    return _native.heat_map(found, [[float(number) for number in column] for column in squares])
