"""Boards as exact-cover problems, for the general solvers that compare.py runs."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from itertools import combinations
from pathlib import Path

Square = tuple[int, int]
# Whether the board is solvable, or None if the time ran out; and the seconds, without the encoding.
Verdict = tuple[bool | None, float]
LARGEST_PAIRWISE = 6
PROGRAM = Path(__file__).resolve().parents[1] / "nqueens"


@dataclass
class Board:
    """A size, givens that do not attack each other, and blocked squares."""

    n: int
    queens: list[Square] = field(default_factory=list)
    blocked: list[Square] = field(default_factory=list)

    def constraints(self) -> tuple[int, list[list[int]], list[list[int]]]:
        """Return the number of open squares, the lines that need one, and those that take at most one."""
        lines = set(range(1, self.n + 1))
        columns, rows = (sorted(lines - {queen[axis] for queen in self.queens}) for axis in (0, 1))
        sums, differences = {c + r for c, r in self.queens}, {c - r for c, r in self.queens}
        blocked = set(self.blocked)
        squares = [(c, r) for c in columns for r in rows if c + r not in sums and c - r not in differences]
        squares = [square for square in squares if square not in blocked]
        straight: dict[int, list[int]] = {line: [] for line in [*columns, *(-row for row in rows)]}
        diagonal: dict[tuple[str, int], list[int]] = defaultdict(list)
        for number, (c, r) in enumerate(squares, 1):
            for group in straight[c], straight[-r], diagonal["sum", c + r], diagonal["difference", c - r]:
                group.append(number)
        return len(squares), list(straight.values()), list(diagonal.values())


Solver = Callable[[Board, int, Path], Verdict]


def cadical(board: Board, seconds: int, scratch: Path) -> Verdict:
    """Run CaDiCaL. Long lines are chained into short pairwise groups by fresh variables."""
    variables, straight, diagonal = board.constraints()
    clauses = list(straight)
    for line in straight + diagonal:
        rest = line
        while len(rest) > LARGEST_PAIRWISE:
            variables += 1
            clauses += [[-a, -b] for a, b in combinations([*rest[:3], -variables], 2)]
            rest = [*rest[3:], variables]
        clauses += [[-a, -b] for a, b in combinations(rest, 2)]
    formula = scratch / "board.cnf"
    body = "".join(" ".join(map(str, [*clause, 0])) + "\n" for clause in clauses)
    formula.write_text(f"p cnf {variables} {len(clauses)}\n{body}")
    return run_cadical(formula, seconds)


def run_cadical(formula: Path, seconds: int) -> Verdict:
    """Run CaDiCaL on a file. Its status is 1 if the time runs out while it reads."""
    command = [os.environ.get("CADICAL", "cadical"), "-q", "-n", "-t", str(seconds), str(formula)]
    start = time.perf_counter()
    status = subprocess.run(command, capture_output=True, check=False).returncode  # noqa: S603
    return {10: True, 20: False, 0: None, 1: None}[status], time.perf_counter() - start


def cp_sat(board: Board, seconds: int, _scratch: Path) -> Verdict:
    """Run OR-Tools CP-SAT with one worker, and its linear relaxation on."""
    cp_model = importlib.import_module("ortools.sat.python.cp_model")
    variables, straight, diagonal = board.constraints()
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    squares = {number: model.new_bool_var("") for number in range(1, variables + 1)}
    for line in straight:
        model.add_exactly_one(squares[number] for number in line)
    for line in diagonal:
        model.add_at_most_one(squares[number] for number in line)
    solver.parameters.num_workers = 1
    solver.parameters.linearization_level = 2
    solver.parameters.max_time_in_seconds = seconds
    status = solver.solve(model)
    return {cp_model.OPTIMAL: True, cp_model.INFEASIBLE: False}.get(status), solver.wall_time


def scip(board: Board, seconds: int, scratch: Path) -> Verdict:
    """Run SCIP, an integer solver, on the model that the program writes."""
    model = scratch / "board.lp"
    convert = [str(PROGRAM), "convert", "--format", "lp", "-o", str(model)]
    subprocess.run(convert, input=json.dumps(asdict(board)), text=True, check=True)  # noqa: S603
    return run_scip(model, seconds)


def run_scip(model: Path, seconds: int) -> Verdict:
    """Run SCIP on a file."""
    command = [os.environ.get("SCIP", "scip"), "-c", f"read {model} set limits time {seconds} optimize quit"]
    said = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout  # noqa: S603
    verdict = True if "[optimal solution found]" in said else False if "[infeasible]" in said else None
    return verdict, float(re.findall(r"Solving Time \(sec\) : (\S+)", said)[0])


def first_solution(solve: Solver, size: int, seconds: int) -> tuple[list[int] | None, float]:
    """Return the lexicographically first solution by a peer, or None past `seconds` in all, and its time."""
    rows: list[int] = []
    spent = 0.0
    while len(rows) < size:
        for row in range(1, size + 1):
            if all(row != other and abs(row - other) != len(rows) - i for i, other in enumerate(rows)):
                solvable, took = solve(Board(size, [*enumerate([*rows, row], 1)]), seconds, Path())
                spent += took
                if solvable is None or spent > seconds:
                    return None, spent
                if solvable:
                    rows.append(row)
                    break
    return rows, spent


def installed() -> dict[str, Solver]:
    """Return the peers that this machine has, by name."""
    found: dict[str, Solver] = {}
    if shutil.which(os.environ.get("CADICAL", "cadical")):
        found["CaDiCaL"] = cadical
    if importlib.util.find_spec("ortools"):
        found["CP-SAT"] = cp_sat
    if shutil.which(os.environ.get("SCIP", "scip")):
        found["SCIP"] = scip
    return found
