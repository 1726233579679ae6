"""Seeded families of boards, for the scripts that measure."""

import json
import math
import random
import subprocess
from dataclasses import asdict
from typing import TYPE_CHECKING

from peers import PROGRAM, Board, Square

if TYPE_CHECKING:
    from collections.abc import Callable


def generate(size: int, givens: int, count: int) -> list[Board]:
    """Return boards with random givens, or with a whole solution."""
    options = f"generate --size {size} --givens {givens} --boards {count} --seed 1 --format json"
    options += " --solvable" * (givens == size)
    lines = subprocess.run([PROGRAM, *options.split()], check=True, stdout=subprocess.PIPE).stdout  # noqa: S603
    return [Board(size, [(c, r) for c, r in json.loads(line)["queens"]]) for line in lines.splitlines()]


def crowded(size: int, block: int, offset: int) -> Board:
    """Return a board whose givens are a whole smaller solution."""
    return Board(size, [(c + offset, r + offset) for c, r in generate(block, block, 1)[0].queens])


def blocked(size: int, seed: int) -> Board:
    """Return a board with so few open squares that it is about as likely as not to be solvable."""
    dice = random.Random(seed)  # noqa: S311
    squares = [(c, r) for c in range(1, size + 1) for r in range(1, size + 1)]
    return Board(size, blocked=[square for square in squares if dice.random() > 7.3 / size])


def scattered(size: int, empty: int, seed: int) -> Board:
    """Return a board whose givens were placed one by one at random, until `empty` columns were left."""
    dice, board = random.Random(seed), Board(size)  # noqa: S311
    columns, rows = (dice.sample(range(1, size + 1), size) for _ in range(2))
    used: set[int] = set()
    while len(columns) > empty:
        i, j = dice.randrange(len(columns)), dice.randrange(len(rows))
        diagonals = {columns[i] + rows[j], columns[i] - rows[j] - size}
        if not diagonals & used:
            used |= diagonals
            board.queens.append((columns.pop(i), rows.pop(j)))
    return board


def confined(size: int, columns: int, rows: int) -> Board:
    """Return a board whose first columns are open only in its first rows."""
    return Board(size, blocked=[(c, r) for c in range(1, columns + 1) for r in range(rows + 1, size + 1)])


def masked(size: int, is_blocked: "Callable[[int, int], bool]") -> Board:
    """Return a board with no givens, whose blocked squares are chosen by column and row."""
    lines = range(1, size + 1)
    return Board(size, blocked=[(c, r) for c in lines for r in lines if is_blocked(c, r)])


def stripes(size: int, period: int, dice: random.Random) -> Board:
    """Return a board on which about two fifths of the sum diagonals are blocked, periodically."""
    step = dice.choice([step for step in range(1, period) if math.gcd(step, period) == 1])
    phase = dice.randrange(period)
    return masked(size, lambda c, r: (step * (c + r) + phase) % period < round(0.4 * period))


def excluded_diagonals(size: int, count: int, dice: random.Random) -> Board:
    """Return a board with `count` random diagonals blocked, as in CSPLib's problem 79."""
    lines = dice.sample([*range(2, 2 * size + 1), *range(1 - 2 * size, 0)], count)
    return masked(size, lambda c, r: c + r in lines or c - r - size in lines)


def linear(size: int, step: int, dice: random.Random) -> Board:
    """Return the solution row = step * column + shift, modulo the first size from `size` up that has one."""
    while math.gcd(size, (step - 1) * step * (step + 1)) > 1:
        size += 1
    shift = dice.randrange(size)
    return Board(size, [(c + 1, (step * c + shift) % size + 1) for c in range(size)])


def hoffman(size: int) -> Board:
    """Return Hoffman, Loessi and Moore's second construction, at the next even size not divisible by 6."""
    size = next(n for n in range(size, size + 4) if n % 6 in {2, 4})
    left = [(c + 1, (2 * c + size // 2 - 1) % size + 1) for c in range(size // 2)]
    return Board(size, left + [(size + 1 - c, size + 1 - r) for c, r in reversed(left)])


def composed(size: int, dice: random.Random) -> Board:
    """Return a solution of about this size, made by putting a linear solution in each queen of another."""
    outer, inner = (linear(math.isqrt(size), dice.randint(2, 4), dice) for _ in range(2))
    queens = [
        ((x - 1) * inner.n + c, (y - 1) * inner.n + r) for x, y in outer.queens for c, r in inner.queens
    ]
    return Board(outer.n * inner.n, queens)


def greedy_opening(size: int, dice: random.Random) -> Board:
    """Return a board with over a third of its queens given, all but the last as low as they can go."""
    queens: list[Square] = []
    count = size // 3 + dice.randint(0, size // 20)
    for c in range(1, count + 1):
        rows = [r for r in range(1, size + 1) if all(r != y and abs(r - y) != c - x for x, y in queens)]
        queens.append((c, rows[0] if c < count else dice.choice(rows[:6])))
    return Board(size, queens)


def patterned(seed: int) -> Board:
    """Return a greedy opening, or a board blocked in a band, tiles, stripes or corners, turned at random."""
    dice = random.Random(seed)  # noqa: S311
    size, tile, period = dice.randint(24, 68), dice.randint(2, 8), dice.randint(4, 7)
    inner, outer = dice.uniform(0.15, 0.26) * size, dice.uniform(0.3, 0.4) * size
    corner = int(dice.uniform(0.38, 0.5) * size)
    patterns: list[Callable[[int, int], bool]] = [
        lambda c, r: abs(c - r) < inner,
        lambda c, r: abs(c - r) > outer,
        lambda c, r: ((c - 1) // tile + (r - 1) // tile) % 2 == 0,
        lambda c, r: (c + r) % period < period // 2,
        lambda c, r: max(c, r) <= corner or min(c, r) > size - corner,
    ]
    kind = seed % (len(patterns) + 2)
    board = masked(size, patterns[kind]) if kind < len(patterns) else greedy_opening(size, dice)
    return image(board, dice.randrange(8))


def image(board: Board, symmetry: int) -> Board:
    """Return one of a board's eight turns and reflections."""

    def move(square: Square) -> Square:
        c, r = square[::-1] if symmetry & 4 else square
        return (board.n + 1 - c if symmetry & 1 else c, board.n + 1 - r if symmetry & 2 else r)

    return Board(board.n, [*map(move, board.queens)], [*map(move, board.blocked)])


def as_json(boards: list[Board]) -> str:
    """Return the boards as a file that the program reads."""
    return "".join(json.dumps(asdict(board)) + "\n" for board in boards)
