from pathlib import Path
from typing import Any, BinaryIO, final

from typing_extensions import Self, TypeAlias

__all__ = [
    "Board",
    "Completions",
    "Generator",
    "Reader",
    "count",
    "count_by_square",
    "estimate",
    "explain",
    "heat_map",
    "pass_at",
    "prove",
    "sample",
    "score",
    "solve",
    "solve_batch",
]

_Limits: TypeAlias = tuple[float | None, int | None]
_Span: TypeAlias = tuple[int, int]

@final
class Board:
    def __new__(cls, n: object, queens: object, blocked: object, /) -> Self: ...
    def size(self) -> int: ...
    def queens(self) -> list[tuple[int, int]]: ...
    def blocked(self) -> list[tuple[int, int]]: ...
    def text(self, notation: str) -> str: ...
    def svg(self) -> str: ...
    def difficulty(self) -> int | None: ...

@final
class Completions:
    def __new__(cls, board: Board, first: bool, fundamental: bool, limits: _Limits, /) -> Self: ...
    def next(self) -> list[int] | None: ...

@final
class Generator:
    def __new__(
        cls,
        spans: list[_Span],
        givens: _Span | None,
        difficulty: _Span | None,
        kinds: list[bool],
        seed: int,
        /,
    ) -> Self: ...
    def next(self) -> Board | None: ...
    def planted(self) -> int: ...

@final
class Reader:
    def __new__(
        cls,
        file: BinaryIO,
        format: str | None,
        zero_based: bool,
        queen: str,
        blocked: str,
        ignores_other_keys: bool,
        /,
    ) -> Self: ...
    def next(self) -> tuple[int, Board | None, str | None] | None: ...

def solve(board: Board, first: bool, limits: _Limits | None, /) -> list[int] | None: ...
def count(board: Board, limit: int | None, fundamental: bool, limits: _Limits, /) -> int: ...
def explain(board: Board, limits: _Limits, /) -> tuple[dict[str, Any], list[str]]: ...
def prove(board: Board, model: Path, proof: Path, first: bool, limits: _Limits, /) -> list[int] | None: ...
def score(
    board: Board, text: str, finding: tuple[bool, bool, str | None], limits: _Limits | None, /
) -> tuple[str, str, int, str | None]: ...
def pass_at(k: int, right: int, answers: int, /) -> float: ...
def solve_batch(givens: object, answers: object, first: bool, limits: _Limits, /) -> None: ...
def sample(
    board: Board, samples: int, seed: int, exact: bool, limits: _Limits, /
) -> tuple[list[list[int]], bool]: ...
def estimate(
    board: Board, wanted: tuple[float | None, bool, bool], seed: int, limits: _Limits, /
) -> dict[str, Any]: ...
def count_by_square(board: Board, limits: _Limits, /) -> list[list[int]]: ...
def heat_map(board: Board, squares: list[list[float]], /) -> str: ...
