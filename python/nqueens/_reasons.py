"""Why a board has no solution, and whether an answer is right."""

from __future__ import annotations

import json
import math
import os
import tempfile
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, SupportsIndex

from nqueens import _native
from nqueens._board import Board, Square, Squares, limits, native, whole, wrap

if TYPE_CHECKING:
    from collections.abc import Iterable


@dataclass(frozen=True)
class Explanation:
    """The fields of `explain --format json`. It prints in words, and draws itself in a notebook."""

    board: Board
    n: int
    status: str
    """Either "solved" or "unsolvable"."""
    complete: bool
    """False if the work budget ran out: `core` may not be minimal, or `viable` may lack squares."""
    proof: dict[str, Any] | None = None
    cases: list[dict[str, Any]] = field(default_factory=list)
    core: list[Square] = field(default_factory=list)
    """Givens that are enough to make the board unsolvable."""
    queens: list[Square] = field(default_factory=list)
    """One completion."""
    unique: bool | None = None
    viable: list[Square] = field(default_factory=list)
    """The squares, givens aside, that some completion uses."""

    @cached_property
    def _pictures(self) -> list[str]:
        """The text and the SVG. `explain` sets them, so only an Explanation built by hand solves again."""
        return _native.explain(self.board._board, (None, None))[1]

    def __str__(self) -> str:
        return self._pictures[0].rstrip()

    def _repr_svg_(self) -> str:
        return self._pictures[1]


def explain(
    board: Board | SupportsIndex,
    queens: Squares | None = None,
    *,
    timeout: float | None = None,
    threads: int | None = None,
) -> Explanation:
    """Say why a board has no solution, or how much freedom it leaves.

    >>> why = explain(4, [(1, 1), (2, 3)])
    >>> why.status, why.core, why.cases
    ('unsolvable', [(2, 3)], [{'assume': [], 'column': 3, 'open': []}])
    """
    inner = native(board, queens)
    fields, pictures = _native.explain(inner, limits(timeout, threads))
    explanation = Explanation(wrap(inner), inner.size(), **fields)
    vars(explanation)["_pictures"] = pictures
    return explanation


@dataclass(frozen=True)
class Certificate:
    """An answer, and the files for `veripb MODEL PROOF`. A solvable board has them only with `first`."""

    solution: list[int] | None
    model: Path | None
    proof: Path | None


def prove(
    board: Board | SupportsIndex,
    queens: Squares | None = None,
    *,
    output: str | os.PathLike[str] | None = None,
    first: bool = False,
    timeout: float | None = None,
    threads: int | None = None,
) -> Certificate:
    """Solve a board, and certify that it has no solution; or with `first`, that none comes earlier.

    The files are `output` with .opb and .pbp added, and appear only when whole. By default they go in a new
    temporary folder, which is yours to remove.

    >>> certificate = prove(3)
    >>> certificate.solution, certificate.model.suffix, certificate.proof.suffix
    (None, '.opb', '.pbp')
    """
    inner = native(board, queens)
    with tempfile.TemporaryDirectory(dir=None if output is None else Path(output).parent) as scratch:
        drafts = Path(scratch, "board.opb"), Path(scratch, "board.pbp")
        solution = _native.prove(inner, *drafts, bool(first), limits(timeout, threads))
        if solution is not None and not first:
            return Certificate(solution, None, None)
        stem = os.fspath(Path(tempfile.mkdtemp(), "board") if output is None else output)
        return Certificate(solution, *(draft.replace(stem + draft.suffix) for draft in drafts))


@dataclass(frozen=True)
class Score:
    """The judgement of an answer. It is true only for a right one."""

    verdict: str
    """One of "right", "wrong", "missing" and "garbled"."""
    reason: str
    attacks: int = field(default=0, repr=False, compare=False)
    """How many pairs of a wrong answer's queens attack each other."""
    extracted: str | None = field(default=None, repr=False, compare=False)
    """With `extract`, the part of the reply that was judged."""

    def __bool__(self) -> bool:
        return self.verdict == "right"


def score(
    board: Board | SupportsIndex,
    answer: object,
    *,
    queens: Squares | None = None,
    extract: bool = False,
    add_givens: bool = False,
    answer_key: str | None = None,
    timeout: float | None = None,
    threads: int | None = None,
) -> Score:
    """Judge an answer in any form: rows or pairs from 0 or 1, algebraic notation, FEN, a grid, "No Solution".

    It is text, or a list or array. None and NaN are a missing answer, as they are in a table.
    `extract`, `add_givens` and `answer_key` are the options of `check --answers`.

    >>> score(4, "Not 1234, but <answer>2413</answer>", extract=True).extracted
    '2413'
    >>> score(Board(4, [(1, 2)]), "a2 b4 c1 d3").verdict
    'right'
    >>> score(4, [1, 2, 3, 4])
    Score(verdict='wrong', reason='the queens at (1, 1) and (2, 2) attack each other')
    """
    is_limited = timeout is not None or threads is not None
    finding = bool(extract), bool(add_givens), answer_key
    found = _native.score(
        native(board, queens), as_text(answer), finding, limits(timeout, threads) if is_limited else None
    )
    return Score(*found)


def pass_at(k: int, scores: Iterable[object]) -> float:
    """Return the chance that one of k answers to a board is right, from the scores of k or more.

    This is the unbiased estimator of Chen and others (2021). A score may also be True or False.

    >>> pass_at(2, [score(4, answer) for answer in ("2413", "1234", "4321", "")])
    0.5
    """
    are_right = [*map(bool, scores)]
    return _native.pass_at(whole("k", k, 1, 2**64 - 1), sum(are_right), len(are_right))


def as_text(answer: object) -> str:
    """Return an answer as text."""
    # pandas's own missing value is recognised by name, so that pandas need not be installed.
    if (
        answer is None
        or (isinstance(answer, float) and math.isnan(answer))
        or type(answer).__name__ == "NAType"
    ):
        return ""
    if isinstance(answer, bytes):
        return answer.decode(errors="replace")
    if isinstance(answer, str):
        return answer.encode(errors="replace").decode()
    return json.dumps(
        answer,
        default=lambda value: (
            value.tolist()
            if hasattr(value, "tolist")
            else [*value]
            if isinstance(value, (set, frozenset, range))
            else str(value)
        ),
    )
