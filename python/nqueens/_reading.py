"""Reads boards from a stream of bytes, for `read` and `Board.parse`."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from nqueens import _native

if TYPE_CHECKING:
    from collections.abc import Iterator


class Spelling(NamedTuple):
    """The keywords that say how boards are written."""

    format: str | None
    zero_based: bool
    queen: str
    blocked: str
    other_keys: str


def boards_of(file: BinaryIO, name: object, spelling: Spelling) -> Iterator[_native.Board]:
    """Return an iterator of the boards. A malformed one raises ValueError, and each note is one warning."""
    form, zero_based, queen, blocked, other_keys = spelling
    if both := {*queen} & {*blocked}:
        message = f"{both.pop()!r} is in both queen and blocked"
        raise ValueError(message)
    if other_keys not in {"refuse", "ignore"}:
        message = f"other_keys is 'refuse' or 'ignore', and not {other_keys!r}"
        raise ValueError(message)
    reader = _native.Reader(file, form, bool(zero_based), queen, blocked, other_keys == "ignore")

    def each() -> Iterator[_native.Board]:
        warned: set[str] = set()
        try:
            for line, board, note in iter(reader.next, None):
                if note and (kind := note.partition(": ")[0]) not in warned:
                    warnings.warn(f"{name}:{line}: {note}", stacklevel=3)
                    warned.add(kind)
                if board is not None:
                    yield board
        except ValueError as error:
            message = f"{name}:{error}"
            raise ValueError(message) from None

    return each()
