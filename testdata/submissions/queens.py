"""A student's program. Its first argument gives it one typical mistake."""

import sys
from itertools import combinations
from pathlib import Path

mistake, source, target = sys.argv[1:]
Queens = list[tuple[int, int]]


def attack(a: tuple[int, int], b: tuple[int, int]) -> bool:
    """Return whether two queens share a line."""
    return a[0] == b[0] or a[1] == b[1] or abs(a[0] - b[0]) == abs(a[1] - b[1])


def fill(n: int, queens: Queens) -> Queens:
    """Return a completion, or nothing."""
    column = min({*range(1, n + 2)} - {c for c, _ in queens})
    if column > n:
        return sorted(queens)
    squares = ((column, row) for row in range(1, n + 1))
    tries = (fill(n, [*queens, a]) for a in squares if not any(attack(a, b) for b in queens))
    return next(filter(None, tries), [])


def answer(line: str) -> str:
    """Return the line that answers a board."""
    n, *numbers = map(int, line.split())
    givens = [] if mistake == "ignores-givens" else [*zip(numbers[::2], numbers[1::2], strict=True)]
    pairs = zip(givens, givens[1:]) if mistake == "neighbours-only" else combinations(givens, 2)  # noqa: B905, RUF007
    is_hopeless = any(attack(*pair) for pair in pairs) or (mistake == "skips-size-1" and n < 4)  # noqa: PLR2004
    shift = mistake == "from-0"
    found = [] if is_hopeless else fill(n, givens)
    return (" ".join(f"{c - shift} {r - shift}" for c, r in found) or "No Solution") + "\n"


Path(target).write_text("".join(map(answer, Path(source).read_text().splitlines())))
