#!/usr/bin/env python3
"""Switch off each engine in turn, and print what the family of boards that it is there for loses.

Run it on a quiet machine after `make`. It builds a program of its own, in which NQUEENS_WITHOUT names
the engine to do without. An engine stays only while some family takes twice as long without it.
"""

import math
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from families import as_json, blocked, confined, crowded, patterned, scattered
from peers import PROGRAM
from scalable import FAMILIES

ROOT = PROGRAM.parent
BUILD = ROOT / "target/ablation"
MOST_SECONDS = 8
ROUNDS = 3


def lines(options: str) -> str:
    """Return random boards in the `lines` format."""
    command = [str(PROGRAM), "generate", "--seed", "1", *options.split()]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout  # noqa: S603


def scaled(family: str, size: int) -> str:
    """Return a board of one of the cliff hunt's families."""
    return FAMILIES[family].make(size, random.Random(1)).text().decode()  # noqa: S311


def trials() -> list[tuple[str, str, str, str]]:
    """Return each engine's name, its family in words, the command, and the boards."""
    small = lines("--size 8-11 --givens 1-4 --boards 2000000")
    fifths = [crowded(size, size // 5, size * 2 // 5) for size in range(40, 100, 4)]
    return [
        ("express", "2 million boards, sizes 8 to 11", "solve", small),
        ("index", "400,000 boards, size 12", "solve", lines("--size 12 --givens 1-4 --boards 400000")),
        (
            "lone-queen",
            "100,000 boards, size 16, one given",
            "solve",
            lines("--size 16 --givens 1 --boards 100000"),
        ),
        (
            "vector",
            "50,000 boards, size 16, 2 or 3 givens",
            "solve",
            lines("--size 16 --givens 2-3 --boards 50000"),
        ),
        (
            "bitboard",
            "100,000 boards, size 20, 12 givens",
            "solve",
            lines("--size 20 --givens 12 --boards 100000"),
        ),
        (
            "formula",
            "20,000 empty boards, sizes 17 to 64",
            "solve",
            lines("--size 17-64 --givens 0 --boards 20000"),
        ),
        ("repair", "100 boards, size 500, 2 givens", "solve", lines("--size 500 --givens 2 --boards 100")),
        ("fewest", "8 blocked boards, size 48", "solve", as_json([blocked(48, seed) for seed in range(8)])),
        (
            "matching",
            "3 boards, size 100,000, some 700 empty columns",
            "solve",
            as_json([scattered(100_000, empty, 1) for empty in (670, 690, 710)]),
        ),
        ("weights", "tiles of side 3, size 400", "solve", scaled("tiles", 400)),
        ("dives", "15 blocks of a fifth, sizes 40 to 96", "solve", as_json(fifths)),
        ("totals", "14 patterned boards", "solve", as_json([patterned(seed) for seed in range(14)])),
        ("scarce", "size 20,000, three columns on two rows", "solve", as_json([confined(20_000, 3, 2)])),
        ("learning", "size 2,000, four open squares a column", "solve", scaled("sparse", 2000)),
        ("runs", "a block of 12,000 in size 30,000", "solve", scaled("block-large", 30_000)),
        ("band", "half of the answer to size 10,000", "solve", scaled("textbook", 10_000)),
        ("walk", "a block of 6,000 in size 30,000", "solve", scaled("block-small", 30_000)),
    ]


def seconds(command: str, boards: Path, without: str) -> float:
    """Return the time of one run on one thread, or infinity."""
    arguments = [str(BUILD / "release/nqueens"), command, "-i", str(boards), "--threads", "1"]
    environment = os.environ | {"NQUEENS_WITHOUT": without}
    start = time.perf_counter()
    try:
        # With a pipe to watch, the wait ends as the program does, and not at the next poll.
        subprocess.run(  # noqa: S603
            arguments,
            env=environment,
            check=True,
            timeout=MOST_SECONDS,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
    except subprocess.TimeoutExpired:
        return math.inf
    return time.perf_counter() - start


def main() -> None:
    """Print a table, for the engines named as arguments or else for all."""
    build = [shutil.which("cargo") or "cargo", "build", "--release", "--locked", "--target-dir", str(BUILD)]
    subprocess.run(build, cwd=ROOT, env=os.environ | {"RUSTFLAGS": "--cfg ablation"}, check=True)  # noqa: S603
    sys.stdout.write("| engine | family | with | without | ratio |\n|---|---|---|---|---|\n")
    with tempfile.TemporaryDirectory() as scratch:
        boards = Path(scratch, "boards")
        for engine, family, command, text in trials():
            if sys.argv[1:] and engine not in sys.argv[1:]:
                continue
            boards.write_text(text)
            on = off = math.inf
            for _ in range(ROUNDS):
                on, off = min(on, seconds(command, boards, "")), min(off, seconds(command, boards, engine))
                if off == math.inf:
                    break
            over, off = "over " * (off == math.inf), min(off, MOST_SECONDS)
            sys.stdout.write(
                f"| `{engine}` | {family} | {on:.3f} s | {over}{off:.3g} s | {over}{off / on:,.1f} |\n"
            )
            sys.stdout.flush()


if __name__ == "__main__":
    main()
