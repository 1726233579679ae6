"""Seeded families of boards, for the scripts that measure."""

import json
import random
import subprocess
from dataclasses import asdict
from pathlib import Path

from peers import Board

PROGRAM = Path(__file__).resolve().parents[1] / "nqueens"


def generate(size: int, givens: int, count: int) -> list[Board]:
    """Return boards with random givens."""
    options = f"generate --size {size} --givens {givens} --boards {count} --seed 1 --format json"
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


def confined(size: int, columns: int, rows: int) -> Board:
    """Return a board whose first columns are open only in its first rows."""
    return Board(size, blocked=[(c, r) for c in range(1, columns + 1) for r in range(rows + 1, size + 1)])


def as_json(boards: list[Board]) -> str:
    """Return the boards as a file that the program reads."""
    return "".join(json.dumps(asdict(board)) + "\n" for board in boards)
