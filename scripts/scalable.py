"""Seeded families of boards that can be made at any size, for cliffs.py."""

import json
import random
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field

from families import image
from peers import PROGRAM, Board, Square

OPEN, BLOCKED = b".", b"x"


@dataclass
class Case:
    """Givens and blocked squares; or else, where most are blocked, a picture with a line for each row."""

    size: int
    queens: list[Square] = field(default_factory=list)
    blocked: list[Square] = field(default_factory=list)
    picture: list[bytes] = field(default_factory=list)

    def text(self) -> bytes:
        """Return the board as the program reads it."""
        if self.picture:
            return b"\n".join(reversed(self.picture))
        if self.blocked:
            return json.dumps({"n": self.size, "blocked": self.blocked}, separators=(",", ":")).encode()
        return " ".join([str(self.size), *(f"{c} {r}" for c, r in self.queens)]).encode()

    def open_at_most(self) -> int:
        """Return a bound on the open squares."""
        if self.picture:
            return sum(row.count(OPEN) for row in self.picture)
        return (self.size - len(self.queens)) ** 2

    def image(self, symmetry: int) -> "Case":
        """Return one of the eight rotations and reflections."""
        moved = image(Board(self.size, self.queens, self.blocked), symmetry)
        whole = b"".join(self.picture)
        rows = [whole[c :: self.size] for c in range(len(self.picture))] if symmetry & 4 else self.picture
        rows = [row[::-1] if symmetry & 1 else row for row in rows]
        return Case(self.size, moved.queens, moved.blocked, rows[::-1] if symmetry & 2 else rows)

    def is_solved_by(self, queens: list[Square]) -> bool:
        """Judge a placement by the rules."""
        lines, placed = [*range(1, self.size + 1)], {*queens}
        return (
            sorted(c for c, _ in queens) == lines == sorted(r for _, r in queens)
            and len({c + r for c, r in queens}) == len({c - r for c, r in queens}) == self.size
            and placed.issuperset(self.queens)
            and placed.isdisjoint(self.blocked)
            and not (self.picture and any(self.picture[r - 1][c - 1] == BLOCKED[0] for c, r in queens))
        )


@dataclass
class Family:
    """A way to make a board of any size."""

    make: Callable[[int, random.Random], Case]
    # None where it varies, or is not known.
    solvable: bool | None
    # The share of its columns that are empty.
    empty: float = 1
    # A picture grows as the size squared, and a list of blocked squares must fit in memory.
    largest: int = 1_000_000


def solution(size: int, dice: random.Random) -> list[Square]:
    """Return a random solution."""
    options = f"generate --size {size} --givens {size} --solvable --boards 1 --seed {dice.getrandbits(32)}"
    said = subprocess.run([PROGRAM, *options.split()], check=True, stdout=subprocess.PIPE).stdout  # noqa: S603
    numbers = [*map(int, said.split())]
    return [*zip(numbers[1::2], numbers[2::2], strict=True)]


def sparse(size: int, dice: random.Random, extra: float = 3) -> Case:
    """Return a solution, with about `extra` more open squares per column, and all others blocked."""
    rows = [bytearray(BLOCKED * size) for _ in range(size)]
    others = [(dice.randint(1, size), dice.randint(1, size)) for _ in range(int(extra * size))]
    for c, r in solution(size, dice) + others:
        rows[r - 1][c - 1] = OPEN[0]
    return Case(size, picture=[*map(bytes, rows)])


def banded(width: float, inside: bytes, outside: bytes) -> Family:
    """Return boards with a band along the main diagonal, of half-width `width` times their size."""

    def make(size: int, _: random.Random) -> Case:
        reach = int(width * size)
        strip = outside * size + inside * (2 * reach + 1) + outside * size
        return Case(size, picture=[strip[size + reach - r :][:size] for r in range(size)])

    return Family(make, None, largest=8192)


def periodic(period: bytes, shift: Callable[[int], int]) -> Family:
    """Return boards whose rows repeat a pattern, each from a place of its own."""

    def make(size: int, _: random.Random) -> Case:
        return Case(
            size, picture=[(period * (size + 1))[shift(r) % len(period) :][:size] for r in range(size)]
        )

    return Family(make, None, largest=8192)


def block(part: float, *, solvable: bool | None) -> Family:
    """Return boards with a solved block in the middle, whose side is `part` times their size."""

    def make(size: int, dice: random.Random) -> Case:
        side = max(4, int(part * size))
        return Case(size, [(c + (size - side) // 2, r + (size - side) // 2) for c, r in solution(side, dice)])

    return Family(make, solvable, empty=1 - part)


def walk(step: int, part: float) -> Family:
    """Return boards with the first `part` of a walk that goes up by `step` rows per column, and wraps."""

    def make(size: int, dice: random.Random) -> Case:
        size += next(more for more in range(7) if (size + more) % 6 in {1, 5})
        first = dice.choice([0, 1, dice.randrange(size)])
        return Case(size, [(c + 1, (step * c + first) % size + 1) for c in range(int(part * size))])

    return Family(make, True if step == 2 else None, empty=1 - part)  # noqa: PLR2004


def textbook(size: int, _: random.Random) -> Case:
    """Return the left half of the program's own answer to the empty board."""
    said = subprocess.run([PROGRAM, "solve", str(size), "--format=rows"], check=True, stdout=subprocess.PIPE)  # noqa: S603
    return Case(size, [*enumerate(map(int, said.stdout.split()[: size // 2]), 1)])


def confine(size: int, allowed: dict[int, set[int]]) -> Case:
    """Return a board on which some columns are open only in some rows."""
    return Case(
        size, blocked=[(c, r) for c, rows in allowed.items() for r in range(1, size + 1) if r not in rows]
    )


def forced(size: int, dice: random.Random) -> Case:
    """Return a board on which up to 30 columns have one open square each."""
    return confine(size, {c: {r} for c, r in dice.sample(solution(size, dice), min(30, size // 2))})


def shortage(columns: int) -> Family:
    """Return boards on which `columns` columns are confined to `columns` - 1 rows."""

    def make(size: int, dice: random.Random) -> Case:
        lines = range(1, size + 1)
        count = min(columns, size // 2)
        rows = {*dice.sample(lines, count - 1)}
        return confine(size, dict.fromkeys(dice.sample(lines, count), rows))

    return Family(make, solvable=False, largest=3_000_000 // columns)


def hidden(side: int, givens: list[Square]) -> Family:
    """Return boards that have a small unsolvable one somewhere inside."""

    def make(size: int, dice: random.Random) -> Case:
        left, bottom = dice.randint(0, size - side), dice.randint(0, size - side)
        allowed = {left + c: {*range(bottom + 1, bottom + side + 1)} for c in range(1, side + 1)}
        return confine(size, allowed | {left + c: {bottom + r} for c, r in givens})

    return Family(make, solvable=False, largest=3_000_000 // side)


FAMILIES = {
    "sparse": Family(sparse, solvable=True, largest=8192),
    "band-open": banded(0.45, OPEN, BLOCKED),
    "band-narrow": banded(0.25, OPEN, BLOCKED),
    "band-blocked": banded(0.1, BLOCKED, OPEN),
    "tiles": periodic(OPEN * 3 + BLOCKED * 3, lambda r: r // 3 * 3),
    "stripes": periodic(OPEN * 4 + BLOCKED, lambda r: r),
    "block-small": block(0.2, solvable=None),
    "block-large": block(0.4, solvable=None),
    "textbook": Family(textbook, solvable=True, empty=0.5),
    "knight-half": walk(2, 0.5),
    "knight-part": walk(2, 0.45),
    "walk-of-3": walk(3, 0.33),
    "forced": Family(forced, solvable=True, largest=100_000),
    "three-on-two": shortage(3),
    "forty-on-39": shortage(40),
    "hidden-3": hidden(3, []),
    "hidden-8": hidden(8, [(4, 4), (6, 3)]),
}
