"""Boards, and the arguments that all calls share."""

from __future__ import annotations

import io
import numbers
from collections.abc import Iterable, Sequence
from typing import NoReturn, SupportsIndex, final

from nqueens import _native
from nqueens._reading import Spelling, boards_of

Square = tuple[int, int]
Squares = Iterable[Sequence[SupportsIndex]]


class WrongTypeError(ValueError, TypeError):
    """Bad input of the wrong type."""


@final
class Board:
    """A size, the queens given, and the squares that take no queen. It is immutable.

    Givens may attack each other, and then the board has no solution.

    >>> Board(8, [(6, 3), (4, 4)], blocked=[(1, 1)])
    Board(8, queens=[(4, 4), (6, 3)], blocked=[(1, 1)])
    """

    __slots__ = ("_board",)
    _board: _native.Board

    def __new__(cls, n: SupportsIndex, queens: Squares = (), blocked: Squares = ()) -> Board:
        return wrap(_native.Board(n, queens, blocked))

    @staticmethod
    def parse(
        text: str,
        *,
        format: str | None = None,
        zero_based: bool = False,
        queen: str = "",
        blocked: str = "",
        other_keys: str = "refuse",
    ) -> Board:
        """Return the one board of a text, in any format and with the keywords of `read`.

        >>> Board.parse("4/4/Q3/4")
        Board(4, queens=[(1, 2)])
        """
        if not isinstance(text, str):
            message = f"expected a text, found {text!r}"
            raise WrongTypeError(message)
        file = io.BytesIO(text.encode(errors="replace"))
        boards = [*boards_of(file, "<text>", Spelling(format, zero_based, queen, blocked, other_keys))]
        if len(boards) != 1:
            message = f"expected one board, found {len(boards)}"
            raise ValueError(message)
        return wrap(boards[0])

    def to_text(self, format: str = "lines") -> str:
        """Return the board as "lines", "rows", "grid", "json" or "fen", if that format can hold it.

        >>> Board(4, [(1, 2)]).to_text("rows")
        '2 0 0 0'
        """
        return self._board.text(format).rstrip()

    def to_json(self) -> str:
        """Return the board as one JSON object, which can hold any board."""
        return self.to_text("json")

    @property
    def n(self) -> int:
        """The number of columns, and of rows."""
        return self._board.size()

    @property
    def queens(self) -> tuple[Square, ...]:
        """The givens, each once, by column."""
        return tuple(self._board.queens())

    @property
    def blocked(self) -> tuple[Square, ...]:
        """The blocked squares, each once, by column."""
        return tuple(sorted(self._board.blocked()))

    @property
    def difficulty(self) -> int | None:
        """How many queens a plain search places; None past a million, or 64 empty columns.

        >>> Board(8).difficulty
        113
        """
        return self._board.difficulty()

    def _parts(self) -> tuple[int, tuple[Square, ...], tuple[Square, ...]]:
        return self.n, self.queens, self.blocked

    def __setattr__(self, name: str, _: object = None) -> NoReturn:
        message = f"a Board cannot be changed, so neither can its {name!r}"
        raise AttributeError(message)

    __delattr__ = __setattr__

    def __eq__(self, other: object) -> bool:
        return self._parts() == other._parts() if isinstance(other, Board) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._parts())

    def __reduce__(self) -> tuple[type[Board], tuple[object, ...]]:
        return Board, self._parts()

    def __repr__(self) -> str:
        parts = {"queens": self.queens, "blocked": self.blocked}
        return (
            f"Board({self.n}" + "".join(f", {name}={[*part]}" for name, part in parts.items() if part) + ")"
        )

    def _repr_svg_(self) -> str:
        return self._board.svg()


# Pickles name the class by its public module, which will not move.
Board.__module__ = "nqueens"


def wrap(board: _native.Board) -> Board:
    """Return the Board for a native one."""
    wrapped = object.__new__(Board)
    object.__setattr__(wrapped, "_board", board)
    return wrapped


def native(board: Board | SupportsIndex, queens: Squares | None) -> _native.Board:
    """Return the board that a function was given, as a Board or as a size and givens."""
    if not isinstance(board, Board):
        return _native.Board(board, () if queens is None else queens, ())
    if queens is not None:
        message = "give a Board, or a size and its queens, but not both"
        raise ValueError(message)
    return board._board


def whole(name: str, value: object, least: int, most: int) -> int:
    """Return a keyword's value, which must be a whole number in a range."""
    message = f"{name} is a whole number from {least} to {most:,}, and not {value!r}"
    if not isinstance(value, SupportsIndex):
        raise WrongTypeError(message)
    if not least <= (number := value.__index__()) <= most:
        raise ValueError(message)
    return number


def limits(timeout: object, threads: object) -> tuple[float | None, int | None]:
    """Return `timeout` and `threads` as the native calls take them."""
    if not (timeout is None or isinstance(timeout, numbers.Real)):
        message = f"timeout is a number of seconds, and not {timeout!r}"
        raise WrongTypeError(message)
    return None if timeout is None else float(timeout), None if threads is None else whole(
        "threads", threads, 1, 4096
    )
