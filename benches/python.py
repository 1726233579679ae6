"""Time the Python package beside the command line, a plain Python backtracker and OR-Tools.

Run it on a quiet machine, after `make` and `pip install . numpy ortools`.
"""

from __future__ import annotations

import subprocess
import sys
import tempfile
import timeit
from pathlib import Path
from typing import Callable

import numpy as np
from ortools.sat.python import cp_model

import nqueens

PROGRAM = Path(__file__).resolve().parents[1] / "nqueens"
BOARDS, SIZE = 1_000_000, 11
# The slow solvers get only this many of the boards.
SAMPLE = 200


def backtrack(givens: list[int], rows: tuple[int, ...] = ()) -> bool:
    """Return whether the textbook search completes a board."""
    column = len(rows)
    return column == len(givens) or any(
        all(row != other and abs(row - other) != column - c for c, other in enumerate(rows))
        and backtrack(givens, (*rows, row))
        for row in ([givens[column]] if givens[column] else range(1, len(givens) + 1))
    )


def cp_sat(givens: list[int]) -> bool:
    """Return whether CP-SAT completes a board."""
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    rows = [model.new_int_var(given or 1, given or len(givens), "") for given in givens]
    for slope in -1, 0, 1:
        model.add_all_different(row + slope * column for column, row in enumerate(rows))
    solver.parameters.num_workers = 1
    return bool(solver.solve(model) == cp_model.OPTIMAL)


def best(call: Callable[[], object], number: int = 1, repeat: int = 9) -> float:
    """Return a call's shortest time, in seconds."""
    return min(timeit.repeat(call, number=number, repeat=repeat)) / number


def main() -> None:
    """Print a table."""
    dice, givens = np.random.default_rng(1), np.zeros((BOARDS, SIZE), np.int64)
    for _ in range(2):
        givens[np.arange(BOARDS), dice.integers(0, SIZE, BOARDS)] = dice.integers(1, SIZE + 1, BOARDS)
    sample, one = givens[:SAMPLE].tolist(), [0, 0, 0, 4, 0, 0, 0, 0]
    if (
        not nqueens.solve_batch(sample).any(axis=1).tolist()
        == [*map(backtrack, sample)]
        == [*map(cp_sat, sample)]
    ):
        sys.exit("the solvers disagree")
    with tempfile.TemporaryDirectory() as scratch:
        boards = Path(scratch, "boards")
        lines = (
            f"{SIZE}" + "".join(f" {c} {r}" for c, r in enumerate(rows, 1) if r) + "\n"
            for rows in givens.tolist()
        )
        boards.write_text("".join(lines))
        command = best(lambda: subprocess.run([PROGRAM, boards, Path(scratch, "answers")], check=True))  # noqa: S603
    rows = {
        "nqueens": (
            f"{best(lambda: nqueens.solve(8, [(4, 4)]), 10_000) * 1e6:.1f}",
            f"{best(lambda: nqueens.solve_batch(givens)):.3f}",
        ),
        "the command line, from file to file": ("", f"{command:.3f}"),
    }
    peers: dict[str, Callable[[list[int]], bool]] = {
        "a plain backtracker": backtrack,
        "OR-Tools CP-SAT": cp_sat,
    }
    for name, solve in peers.items():
        projected = best(lambda: [*map(solve, sample)], repeat=1) * BOARDS / SAMPLE  # noqa: B023
        rows[name] = f"{best(lambda: solve(one)) * 1e6:,.0f}", f"{projected:,.0f}, projected from {SAMPLE}"  # noqa: B023
    sys.stdout.write(
        "| solver | `solve(8, [(4, 4)])`, µs | a million boards of size 11, s |\n|---|---|---|\n"
    )
    sys.stdout.writelines(f"| {name} | {single} | {batch} |\n" for name, (single, batch) in rows.items())


if __name__ == "__main__":
    main()
