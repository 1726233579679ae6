#!/usr/bin/env python3
"""Find the lexicographically first solution of each size, have VeriPB check it, and print the table.

Each size leaves N.opb, N.pbp and N.json in the folder. Stop it at any time: the same command resumes with
the sizes that are not yet certified, and does not repeat a search whose certificate only needs checking.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import asdict, dataclass
from pathlib import Path

PROGRAM = os.environ.get("NQUEENS", str(Path(__file__).resolve().parents[1] / "nqueens"))
UNKNOWN = 3
# The sizes from 62 that Fischetti and Salvagnin had solved (arXiv:1907.08246), according to OEIS A141843.
SOLVED_BEFORE = {63, 65, 67, 69, 71, 73, 77, 79, 85, 91, 93, 97, 101, 103, 109, 115}


@dataclass
class Result:
    """What is known of one size."""

    size: int
    rows: str = ""
    # The time to search and write the certificate. If `rows` is empty, the longest search that timed out.
    seconds: float = 0
    # 0 if the time ran out before the proof was complete.
    megabytes: float = 0
    # Set only once VeriPB has accepted the certificate.
    check_seconds: float | None = None

    def save(self, folder: Path) -> None:
        """Store the result atomically."""
        partial = folder / f"{self.size}.partial"
        partial.write_text(json.dumps(asdict(self)))
        partial.replace(folder / f"{self.size}.json")

    def table_row(self) -> str:
        """Return a row of a Markdown table."""
        size = f"{self.size} †" if self.size in SOLVED_BEFORE else self.size
        if not self.rows:
            return f"| {size} | open after {self.seconds:.0f} | | | |"
        checked = "not certified" if self.check_seconds is None else f"{self.check_seconds:.1f}"
        return f"| {size} | {self.seconds:.1f} | {checked} | {self.megabytes:.1f} | {self.rows} |"


def timed(command: list[str]) -> tuple[subprocess.CompletedProcess[str], float]:
    """Run a command, and return its result and the seconds that it took."""
    start = time.perf_counter()
    ended = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)  # noqa: S603
    return ended, time.perf_counter() - start


def advance(size: int, options: argparse.Namespace) -> Result:
    """Run whichever of the search and the check this size still needs."""
    folder: Path = options.folder
    stem, stored = folder / str(size), folder / f"{size}.json"
    result = Result(**json.loads(stored.read_text())) if stored.exists() else Result(size)
    if not result.megabytes and result.seconds < options.timeout:
        limits = [
            "--timeout",
            str(options.timeout),
            *["--threads", str(options.threads)] * bool(options.threads),
        ]
        ended, result.seconds = timed(
            [PROGRAM, "prove", str(size), "--first", "--format=rows", "-o", str(stem), *limits]
        )
        result.rows = ended.stdout.strip().removeprefix("Unknown")
        if ended.returncode != UNKNOWN:
            ended.check_returncode()
            result.megabytes = stem.with_suffix(".pbp").stat().st_size / 1e6
        result.save(folder)
    if result.megabytes and result.check_seconds is None:
        ended, seconds = timed([options.veripb, f"{stem}.opb", f"{stem}.pbp"])
        if ended.returncode == 0 and "s VERIFIED UNSATISFIABLE" in ended.stdout:
            result.check_seconds = seconds
            result.save(folder)
    return result


def main() -> int | str:
    """Return 0 if every size is certified."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("smallest", type=int)
    parser.add_argument("largest", type=int)
    parser.add_argument("--timeout", type=float, default=3600, help="seconds for each size (3600)")
    parser.add_argument("--threads", type=int, help="default: all cores")
    parser.add_argument("--veripb", default="veripb", help="the checker")
    options = parser.parse_args()
    for program, remedy in (
        (PROGRAM, "make"),
        (options.veripb, "cargo install veripb --version 3.0.2 --locked"),
    ):
        if not shutil.which(program):
            return f"{program} is missing; run `{remedy}`"
    options.folder.mkdir(parents=True, exist_ok=True)
    sys.stdout.write("| size | seconds to find | to check | proof, MB | rows |\n|---|---|---|---|---|\n")
    uncertified = 0
    for size in range(options.smallest, options.largest + 1):
        result = advance(size, options)
        uncertified += result.check_seconds is None
        sys.stdout.write(result.table_row() + "\n")
        sys.stdout.flush()
    return int(uncertified > 0)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit("stopped; the same command goes on from here")
