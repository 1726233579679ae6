#!/usr/bin/env python3
"""Hunt for cliffs: boards that take far longer than their neighbours in size, or than a general solver does.

Each family is solved on one thread within 200 MiB, at sizes that double and on both sides of each limit in
the source, as it is and in a turned or mirrored form. Every answer is checked. The status is 1 if one is
wrong.
"""

import argparse
import json
import math
import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import peers
from peers import PROGRAM
from scalable import FAMILIES, Case, Family

# The last numbers of empty columns before an engine or a rule changes: the bitboard core, the vector search,
# `repair`, small boards, a dense table, wide boards, the largest `totals` and table, and the two lists.
LIMITS = [11, 16, 19, 24, 63, 100, 250, 256, 724, 4096]
MEBIBYTES = 200
# Below this many seconds, a ratio is noise.
FLOOR = 0.02
CLIFF = 10
# The largest board that the peers are given, by its open squares, and for which they confirm every no.
MOST_FOR_PEERS = 100_000
MOST_TO_CONFIRM = 1500
MISSES_BEFORE_GIVING_UP = 4
PEERS = {"CaDiCaL": ("cnf", peers.run_cadical), "SCIP": ("lp", peers.run_scip)}


@dataclass
class Trial:
    """How the program did on one board."""

    size: int
    solvable: bool | None
    engine: str
    seconds: float


def sizes(family: Family, largest: int) -> list[int]:
    """Return the sizes at which a family is tried."""
    near_limits = {round((limit + past) / family.empty) for limit in LIMITS for past in (0, 1)}
    doubling = {2**power for power in range(4, 20)} | {1_000_000, family.largest}
    return sorted(
        size for size in near_limits | doubling if min(doubling) <= size <= min(largest, family.largest)
    )


def solve(case: Case, path: Path, timeout: float) -> Trial:
    """Run the program, and check what it says."""

    def cap_memory() -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (MEBIBYTES << 20, MEBIBYTES << 20))

    path.write_bytes(case.text())
    command = [
        str(PROGRAM),
        "solve",
        "-i",
        str(path),
        "--threads=1",
        f"--timeout={timeout}",
        "--stats",
        "--format=json",
    ]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    ended = subprocess.run(command, capture_output=True, preexec_fn=cap_memory, check=False)  # noqa: S603
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    if ended.returncode not in {0, 3}:
        sys.exit(f"size {case.size}: status {ended.returncode}: {ended.stderr.decode()}")
    answer = json.loads(ended.stdout)
    solvable = {"solved": True, "unsolvable": False, "unknown": None}[answer["status"]]
    if solvable and not case.is_solved_by([(c, r) for c, r in answer["queens"]]):
        sys.exit(f"size {case.size}: the placement is wrong")
    engine = "out of memory" if b"memory" in ended.stderr else answer.get("effort", {}).get("engine", "none")
    return Trial(case.size, solvable, engine, seconds)


def ask_peers(case: Case, trial: Trial, scratch: Path) -> Iterator[str]:
    """Yield a line for each peer that is ten times faster. Exit if one disagrees."""
    is_slow, squares = trial.seconds > CLIFF * FLOOR, case.open_at_most()
    if squares > MOST_FOR_PEERS or not (is_slow or (trial.solvable is False and squares <= MOST_TO_CONFIRM)):
        return
    for name, (notation, peer) in PEERS.items():
        if name not in peers.installed():
            continue
        model = scratch / f"model.{notation}"
        convert: list[object] = [
            PROGRAM,
            "convert",
            "-i",
            scratch / "board",
            "--format",
            notation,
            "-o",
            model,
        ]
        subprocess.run([*map(str, convert)], check=True)  # noqa: S603
        solvable, seconds = peer(model, math.ceil(trial.seconds / CLIFF))
        if {solvable, trial.solvable} == {True, False}:
            sys.exit(f"size {case.size}: {name} disagrees")
        if solvable is not None and trial.seconds > CLIFF * max(seconds, FLOOR):
            yield f"{name} takes {seconds:.2f} s"


def hunt(name: str, options: argparse.Namespace, scratch: Path) -> Iterator[str]:
    """Yield a family's findings, and then its summary."""
    family, trials = FAMILIES[name], []
    for turned in False, True:
        last, misses = None, 0
        for size in sizes(family, options.largest):
            dice = random.Random(f"{options.seed} {name} {size}")  # noqa: S311
            case = family.make(size, dice)
            case = case.image(dice.randrange(1, 8)) if turned else case
            trial = solve(case, scratch / "board", options.timeout)
            if {trial.solvable, family.solvable} == {True, False}:
                sys.exit(f"{name}, size {size}: the verdict is wrong")
            findings = ["unsettled"] * (trial.solvable is None) + [*ask_peers(case, trial, scratch)]
            if last and trial.seconds > CLIFF * max(last.seconds, FLOOR):
                findings.append(f"size {last.size} took {last.seconds:.2f} s")
            if findings or options.verbose:
                where = f"{name}{', turned' * turned}, size {size}"
                yield f"  {where}: {trial.seconds:.2f} s ({trial.engine}); {'; '.join(findings)}"
            trials.append(last := trial)
            misses = misses + 1 if trial.solvable is None else 0
            if misses == MISSES_BEFORE_GIVING_UP:
                break
    settled = [trial for trial in trials if trial.solvable is not None]
    largest = max(settled, key=lambda trial: (trial.size, trial.seconds), default=trials[0])
    yield f"{name}: {len(settled)} of {len(trials)} settled; size {largest.size:,} in {largest.seconds:.2f} s"


def main() -> None:
    """Print the findings."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", help=f"default: all of {', '.join(FAMILIES)}")
    parser.add_argument("--largest", type=int, default=1_000_000, help="the largest size (1000000)")
    parser.add_argument("--timeout", type=float, default=20, help="seconds for each board (20)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="print every board")
    options = parser.parse_args()
    if unknown := {*options.families} - {*FAMILIES}:
        parser.error(f"no such family: {', '.join(unknown)}")
    for missing in {*PEERS} - {*peers.installed()}:
        sys.stderr.write(f"{missing} is not installed, so it is left out\n")
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.families or FAMILIES:
            for line in hunt(name, options, Path(scratch)):
                print(line, flush=True)  # noqa: T201


if __name__ == "__main__":
    main()
