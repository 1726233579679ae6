#!/usr/bin/env python3
"""Check that each engine earns its place, on boards that it was not tuned on.

The seed draws every board's size, details and symmetry, and no family belongs to an engine. Each engine is
switched off on every family in which it settles a board. It passes if one of those then takes twice the CPU
time. The status is 1 if an engine fails, or if two runs disagree on whether a board is solvable.

Run it after `make`. It builds a program of its own, in which NQUEENS_WITHOUT names the engine to switch off.
"""

import argparse
import json
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import families
from peers import PROGRAM, Board
from scalable import FAMILIES

BUILD = PROGRAM.parent / "target/ablation"
LEAST_RATIO = 2
# Shorter times are mostly the start of the process.
LEAST_SECONDS = 0.01
# `--stats` bypasses these, so they are switched off on every batch of small boards.
SHORTCUTS = ["express", "index", "lone-queen"]
ENGINES = """vector bitboard formula repair scarce runs band walk fewest learning matching weights dives
totals eager-totals"""

# Returns the text of one board, or of a batch.
Maker = Callable[[random.Random], str]


def batch(sizes: str, givens: str, boards: int) -> Maker:
    """Return a maker of many boards with random givens."""

    def make(dice: random.Random) -> str:
        options = f"generate --size {sizes} --givens {givens} --boards {boards} --seed {dice.getrandbits(32)}"
        return subprocess.check_output([PROGRAM, *options.split()], text=True)  # noqa: S603

    return make


def turned(low: int, high: int, make: Callable[[int, random.Random], Board]) -> Maker:
    """Return a maker of one board of a size between two limits, turned or mirrored at random."""
    return lambda dice: families.as_json(
        [families.image(make(dice.randint(low, high), dice), dice.randrange(8))]
    )


def scalable(low: int, high: int, *names: str) -> Maker:
    """Like `turned`, for any of these families of the cliff hunt."""

    def make(dice: random.Random) -> str:
        case = FAMILIES[dice.choice(names)].make(dice.randint(low, high), dice)
        return case.image(dice.randrange(8)).text().decode() + "\n\n"

    return make


def opening(solution: Board, part: float) -> Board:
    """Return a board whose givens are the leftmost `part` of a solution."""
    return Board(solution.n, solution.queens[: int(part * solution.n)])


def thinned(solution: Board, dice: random.Random) -> Board:
    """Return a solution with 1 to 10% of its queens removed at random."""
    return Board(solution.n, dice.sample(solution.queens, int(dice.uniform(0.9, 0.99) * solution.n)))


def embedded(solution: Board, part: float, dice: random.Random) -> Board:
    """Return a board near whose middle a solution takes up `part` of the size."""
    size = int(solution.n / part)
    left, bottom = (int(dice.uniform(0.45, 0.55) * (size - solution.n)) for _ in range(2))
    return Board(size, [(c + left, r + bottom) for c, r in solution.queens])


def construction(size: int, dice: random.Random) -> Board:
    """Return an explicit solution of about this size, other than the program's own formula."""
    linear = families.linear(size, dice.randint(3, 9), dice)
    return dice.choice([families.hoffman(size), linear, families.composed(size, dice)])


def near_threshold(size: int, dice: random.Random) -> Board:
    """Return a board with about as many random givens as leave half of such boards solvable."""
    return families.scattered(size, int(dice.uniform(0.9, 1.1) * (size / 0.19) ** 0.5), dice.getrandbits(32))


BATCHES = {
    "sizes 8 to 11, 1 to 4 givens": batch("8-11", "1-4", 1_500_000),
    "sizes 7 to 11, 1 to 5 givens": batch("7-11", "1-5", 1_000_000),
    "sizes 12 and 13, 2 to 5 givens": batch("12-13", "2-5", 300_000),
    "sizes 15 and 16, 1 given": batch("15-16", "1", 30_000),
    "sizes 14 to 16, 2 to 4 givens": batch("14-16", "2-4", 40_000),
    "sizes 19 to 22, 11 to 13 givens": batch("19-22", "11-13", 40_000),
    "sizes 30 to 90, empty": batch("30-90", "0", 10_000),
}
# The number of times to call each maker, and the maker.
SINGLES: dict[str, tuple[int, Maker]] = {
    "sizes 200 to 900, 1 to 50 givens": (1, batch("200-900", "1-50", 60)),
    "random givens near the threshold, sizes 300 to 9,000": (30, turned(300, 9000, near_threshold)),
    "random givens near the threshold, sizes 10,000 to 50,000": (15, turned(10_000, 50_000, near_threshold)),
    "random blocked squares, sizes 40 to 54": (
        10,
        turned(40, 54, lambda n, dice: families.blocked(n, dice.getrandbits(32))),
    ),
    "excluded diagonals, sizes 17 to 22": (
        100,
        turned(17, 22, lambda n, dice: families.excluded_diagonals(n, dice.randint(n - 6, n - 1), dice)),
    ),
    "bands, tiles and greedy openings, sizes 24 to 68": (
        20,
        lambda dice: families.as_json([families.patterned(dice.getrandbits(32))]),
    ),
    "stripes of period 5, sizes 24 to 45": (30, turned(24, 45, lambda n, dice: families.stripes(n, 5, dice))),
    "stripes of period 6 to 9, sizes 24 to 60": (
        20,
        turned(24, 60, lambda n, dice: families.stripes(n, dice.randint(6, 9), dice)),
    ),
    "bands and stripes, sizes 150 to 400": (
        6,
        scalable(150, 400, "band-open", "band-narrow", "band-blocked", "stripes"),
    ),
    "a few open squares a column, sizes 400 to 1,500": (3, scalable(400, 1500, "sparse")),
    "a few confined columns, sizes 3,000 to 9,000": (
        5,
        scalable(3000, 9000, "forced", "three-on-two", "hidden-3", "hidden-8"),
    ),
    "constructions of size 8 to 24, as a block of 15 to 35%": (
        60,
        turned(8, 24, lambda n, dice: embedded(construction(n, dice), dice.uniform(0.15, 0.35), dice)),
    ),
    "constructions of size 2,000 to 6,000, as a block of a fifth": (
        6,
        turned(2000, 6000, lambda n, dice: embedded(construction(n, dice), dice.uniform(0.17, 0.21), dice)),
    ),
    "constructions of size 2,000 to 6,000, as a block of a half": (
        3,
        turned(2000, 6000, lambda n, dice: embedded(construction(n, dice), dice.uniform(0.4, 0.6), dice)),
    ),
    "constructions less 1 to 10% of their queens, sizes 2,000 to 9,000": (
        10,
        turned(2000, 9000, lambda n, dice: thinned(construction(n, dice), dice)),
    ),
    "the left 20 to 80% of constructions, sizes 300 to 3,000": (
        8,
        turned(300, 3000, lambda n, dice: opening(construction(n, dice), dice.uniform(0.2, 0.8))),
    ),
    "the left half of Hoffman's construction, sizes 1,000 to 9,000": (
        3,
        turned(1000, 9000, lambda n, _: opening(families.hoffman(n), 0.5)),
    ),
    "the left half of a shifted knight's walk, sizes 1,000 to 9,000": (
        12,
        turned(1000, 9000, lambda n, dice: opening(families.linear(n, 2, dice), 0.5)),
    ),
}


@dataclass
class Result:
    """One run of the program on a family."""

    seconds: float
    # For each board, and the engines that settled any. Both are empty for a run without `--stats`.
    statuses: list[str]
    engines: set[str]

    def __str__(self) -> str:
        """Return the time, and how many boards were left open."""
        unknown = self.statuses.count("unknown")
        return f"{self.seconds:.3f} s" + f", {unknown} open" * (unknown > 0)


def run(options: argparse.Namespace, boards: Path, without: str, *, stats: bool) -> Result:
    """Solve a file on one thread."""
    command = [options.program, "solve", "-i", boards, "--threads=1"]
    command += [f"--timeout={options.timeout}", "--stats", "--format=json"] * stats
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    ended = subprocess.run(  # noqa: S603
        command,
        env=os.environ | {"NQUEENS_WITHOUT": without},
        stdout=subprocess.PIPE if stats else subprocess.DEVNULL,
        check=False,
    )
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    if ended.returncode not in {0, 3}:
        sys.exit(f"the program's status is {ended.returncode}")
    answers = [json.loads(line) for line in (ended.stdout or b"").splitlines()]
    return Result(seconds, [a["status"] for a in answers], {a["effort"]["engine"] for a in answers})


def best_run(options: argparse.Namespace, boards: Path, without: str, *, stats: bool) -> Result:
    """Return the quickest of up to five runs, which together take about a second."""
    runs = [run(options, boards, without, stats=stats)]
    runs += [run(options, boards, without, stats=stats) for _ in range(min(4, int(1 / runs[0].seconds)))]
    return min(runs, key=lambda result: result.seconds)


def measure(options: argparse.Namespace, family: str, boards: Path) -> dict[str, tuple[Result, Result]]:
    """Return the runs with and without each engine that has a part in a family."""
    dice, is_batch = random.Random(f"{options.seed} {family}"), family in BATCHES  # noqa: S311
    count, make = (1, BATCHES[family]) if is_batch else SINGLES[family]
    text = "".join(make(dice) for _ in range(count))
    boards.write_text("".join(text.splitlines(keepends=True)[:100]) if is_batch else text)
    whole = best_run(options, boards, "", stats=True)
    used = whole.engines | ({*SHORTCUTS} if is_batch else set())
    if is_batch:
        boards.write_text(text)
        whole = best_run(options, boards, "", stats=False)
    results = {}
    for engine in sorted(used.intersection(options.engines)):
        without = best_run(options, boards, engine, stats=not is_batch)
        if any(
            {a, b} == {"solved", "unsolvable"} for a, b in zip(whole.statuses, without.statuses, strict=True)
        ):
            sys.exit(f"{family}: an answer changes without `{engine}`")
        sys.stderr.write(f"{family}: {whole}; without `{engine}`, {without}\n")
        results[engine] = whole, without
    return results


def main() -> None:
    """Print the family on which each engine earns most."""
    everything = SHORTCUTS + ENGINES.split()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engines", nargs="*", default=everything, help=f"default: {', '.join(everything)}")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: a new one")  # noqa: S311
    parser.add_argument("--timeout", type=float, default=1, help="seconds for each board (1)")
    parser.add_argument("--program", help="a program that is already built with `--cfg ablation`")
    options = parser.parse_args()
    if not options.program:
        build = [shutil.which("cargo") or "cargo", "build", "--release", "--locked", f"--target-dir={BUILD}"]
        environment = os.environ | {"RUSTFLAGS": "--cfg ablation"}
        subprocess.run(build, cwd=PROGRAM.parent, env=environment, check=True)  # noqa: S603
        options.program = BUILD / "release/nqueens"

    rows: dict[str, list[tuple[float, str]]] = {engine: [] for engine in options.engines}
    with tempfile.TemporaryDirectory() as scratch:
        for family in [*BATCHES, *SINGLES]:
            for engine, (whole, without) in measure(options, family, Path(scratch, "boards")).items():
                ratio = without.seconds / max(whole.seconds, LEAST_SECONDS)
                rows[engine].append((ratio, f"{family} | {whole} | {without} | {ratio:,.1f}"))

    sys.stdout.write(f"Seed {options.seed}\n\n| engine | families | best family | with | without | ratio |\n")
    sys.stdout.write("|---|---|---|---|---|---|\n")
    earned = {engine: sum(ratio >= LEAST_RATIO for ratio, _ in found) for engine, found in rows.items()}
    for engine, found in rows.items():
        sys.stdout.write(f"| `{engine}` | {earned[engine]} | {max(found)[1] if found else 'none | | |'} |\n")
    if failed := [engine for engine, count in earned.items() if count == 0]:
        sys.exit(f"these do not earn their place: {', '.join(failed)}")


if __name__ == "__main__":
    main()
