#!/usr/bin/env python3
"""Time ./nqueens beside its peers, check that they agree, and write docs/comparison.md and its chart.

Run it on a quiet Linux machine after `make`. It needs a C compiler and GNU time. CaDiCaL and SCIP (on
the path, or named by CADICAL and SCIP) and OR-Tools (the Python package) are used if installed.
"""

import math
import os
import platform
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import peers
from families import as_json, blocked, crowded, generate, patterned
from peers import Board

ROOT = Path(__file__).resolve().parents[1]
SECONDS_A_BOARD = 3
SECONDS_A_FIRST = 20
COLOURS = {
    "nqueens": "#174ea6",
    "baseline": "#8a8a8a",
    "CaDiCaL": "#d9822b",
    "CP-SAT": "#2e8b57",
    "SCIP": "#8e44ad",
}


@dataclass
class Job:
    """The seconds that each program took, and how many boards it left unanswered."""

    name: str
    seconds: dict[str, float]
    unanswered: dict[str, int] = field(default_factory=dict)

    def cell(self, program: str) -> str:
        """Return a program's result in words."""
        if program not in self.seconds:
            return ""
        took, left = self.seconds[program], self.unanswered.get(program, 0)
        ratio = took / self.seconds["nqueens"]
        notes = [] if program == "nqueens" else [f"{ratio:,.{int(ratio < 100)}f}x"]  # noqa: PLR2004
        notes += [f"{left} unanswered"] * bool(left)
        return f"{'> ' * bool(left)}{took:.3g} s" + f" ({', '.join(notes)})" * bool(notes)


def shell(script: str) -> str:
    """Run a command in the current folder with ./nqueens on the path, and return its output."""
    environment = os.environ | {"PATH": f"{ROOT}:{os.environ['PATH']}"}
    command = ["/bin/sh", "-ec", script]
    return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout  # noqa: S603


def race(scripts: dict[str, str], rounds: int) -> dict[str, float]:
    """Return each command's best wall-clock time. They take turns, so that noise hits all alike."""
    best = dict.fromkeys(scripts, math.inf)
    for program, script in list(scripts.items()) * rounds:
        shell(f"rm -f {program}.out")
        start = time.perf_counter()
        shell(script)
        best[program] = min(best[program], time.perf_counter() - start)
    return best


def against_baseline(name: str, ours: str, theirs: str, rounds: int = 2) -> Job:
    """Race two commands, each given its output file as $OUT, and require the same output."""
    scripts = {"nqueens": f"nqueens {ours} --threads 1", "baseline": f"./baseline {theirs}"}
    seconds = race(
        {program: f"OUT={program}.out; exec {script}" for program, script in scripts.items()}, rounds
    )
    shell("cmp nqueens.out baseline.out")
    return Job(name, seconds)


def against_peers(name: str, boards: list[Board]) -> Job:
    """Solve boards with every program, and require the same verdicts and valid placements."""
    Path("set.json").write_text(as_json(boards))
    job = Job(name, race({"nqueens": "exec nqueens set.json nqueens.out --threads 1"}, 2))
    shell("nqueens check -i set.json --answers nqueens.out")
    ours = [line != "No Solution" for line in Path("nqueens.out").read_text().splitlines()]
    for peer, solve in peers.installed().items():
        verdicts, seconds = zip(*(solve(board, SECONDS_A_BOARD, Path()) for board in boards), strict=True)
        if any(theirs not in (None, mine) for theirs, mine in zip(verdicts, ours, strict=True)):
            message = f"{peer} disagrees on: {name}"
            raise SystemExit(message)
        job.seconds[peer], job.unanswered[peer] = sum(seconds), verdicts.count(None)
    return job


def first_solution(size: int) -> Job:
    """Find a lexicographically first solution with every program, and require the same one."""
    script = f"exec nqueens solve {size} --first --format rows -o nqueens.out --threads 1"
    job = Job(f"the first solution of size {size}", race({"nqueens": script}, 2))
    ours = [*map(int, Path("nqueens.out").read_text().split())]
    for peer, solve in peers.installed().items():
        theirs, job.seconds[peer] = peers.first_solution(solve, size, SECONDS_A_FIRST)
        if theirs not in (None, ours):
            message = f"{peer} disagrees on: {job.name}"
            raise SystemExit(message)
        job.unanswered[peer] = int(theirs is None)
    return job


def compare() -> list[Job]:
    """Run every comparison."""
    shell(f"cc -O3 -march=native '{ROOT}/scripts/baseline.c' -o baseline; cp '{ROOT}/testdata/grading.txt' .")
    shell("nqueens generate --size 8-11 --givens 1-4 --boards 2000000 --seed 1 -o small")
    shell("nqueens generate --size 12-16 --givens 1-5 --boards 400000 --seed 1 -o middle")
    packed = [crowded(*shape) for shape in [(32, 8, 0), (47, 11, 18), (64, 12, 26), (64, 23, 20)]]
    return [
        against_baseline("the 50-line grading file", "grading.txt $OUT", "grading.txt $OUT", 30),
        against_baseline("2 million boards, sizes 8 to 11", "small $OUT", "small $OUT"),
        against_baseline("400,000 boards, sizes 12 to 16", "middle $OUT", "middle $OUT"),
        against_baseline("count size 16", "count 16 -o $OUT", "16 > $OUT"),
        against_peers("20 boards of size 40, 20 givens", generate(40, 20, 20)),
        against_peers("8 blocked boards of size 48", [blocked(48, seed) for seed in range(8)]),
        against_peers("4 crowded boards, sizes 32 to 64", packed),
        against_peers("6 boards of size 2000, 1900 givens", generate(2000, 1900, 6)),
        against_peers("1 board of size 300, 2 givens", generate(300, 2, 1)),
        against_peers("14 patterned boards, sizes 24 to 68", [patterned(seed) for seed in range(14)]),
        first_solution(28),
        first_solution(48),
    ]


def scale() -> list[str]:
    """Return a table row for each job, at its usual size and at about ten times that."""
    shell("for f in small middle; do for i in 0 1 2 3 4 5 6 7 8 9; do cat $f; done > ${f}10; done")
    for name, board in ("crowded", crowded(128, 23, 52)), ("crowded10", crowded(1280, 230, 520)):
        Path(name).write_text(as_json([board]))
    shell("nqueens small out; nqueens small10 out10")
    jobs = {
        "sizes 8 to 11: 2 and 20 million boards": ("small", "small10"),
        "grade those answers": ("check -i small --answers out", "check -i small10 --answers out10"),
        "count those boards": ("count -i small", "count -i small10"),
        "sizes 12 to 16: 0.4 and 4 million boards": ("middle", "middle10"),
        "one given: 1 and 10 million columns": ("solve 1000000 1 1", "solve 10000000 1 1"),
        "crowded: sizes 128 and 1280": ("crowded", "crowded10"),
        "list: sizes 15 and 16": ("list 15", "list 16"),
        "count: sizes 18 and 19": ("count 18", "count 19"),
    }
    rows = []
    for name, commands in jobs.items():
        timed = "env time -o usage -f '%e %M' nqueens {} --threads 1 > /dev/null; cat usage"
        (usual, usual_kib), (took, kib) = (map(float, shell(timed.format(job)).split()) for job in commands)
        growth = f"{took / usual:.0f}x" if usual else ""
        memory = f"{usual_kib / 1024:.0f} and {kib / 1024:.0f} MiB"
        rows.append(table_row([name, f"{took:.2f} s", growth, memory]))
    return rows


def table_row(cells: list[str]) -> str:
    """Return a row of a Markdown table."""
    return f"| {' | '.join(cells)} |"


def chart(jobs: list[Job]) -> str:
    """Return an SVG picture with a bar for each time, on a logarithmic scale."""
    parts, y = [], 12
    for job in jobs:
        parts.append(f'<text x="8" y="{y + 12}">{job.name}</text>')
        for program, seconds in job.seconds.items():
            width = max(2, 55 * (math.log10(seconds) + 3.5))
            parts.append(f'<rect x="240" y="{y}" width="{width:.0f}" height="14" fill="{COLOURS[program]}"/>')
            label = job.cell(program).replace(">", "&gt;")
            parts.append(f'<text x="{246 + width:.0f}" y="{y + 12}">{program} {label}</text>')
            y += 17
        y += 12
    parts.append(f'<text x="240" y="{y + 8}">Seconds on one thread, logarithmic. Shorter is faster.</text>')
    size = f'width="880" height="{y + 20}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([head, f'<rect {size} fill="#fff"/>', *parts, "</svg>\n"])


def main() -> None:
    """Measure, and write the page."""
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        jobs, scaled = compare(), scale()
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    losses = [
        f"{program} on {job.name}"
        for job in jobs
        for program, seconds in job.seconds.items()
        if program != "nqueens" and seconds < 1.2 * job.seconds["nqueens"]
    ]
    page = [
        "# Comparison\n",
        f"Written by `scripts/compare.py`, on one thread of: {model[1] if model else platform.machine()}.",
        "Times are wall-clock. Ours and the baseline's are of the whole process; the general solvers'",
        f"leave out the encoding, and stop at {SECONDS_A_BOARD} s a board. A first solution takes them a run",
        f"for each square tried, and they stop at {SECONDS_A_FIRST} s in all. All answers given agree.\n",
        "![The table below as bars](comparison.svg)\n",
        table_row(["job", *COLOURS]),
        table_row(["---"] * (1 + len(COLOURS))),
        *(table_row([job.name, *map(job.cell, COLOURS)]) for job in jobs),
        f"\nWhere a peer wins or comes within 20%: {'; '.join(losses) or 'nowhere'}.\n",
        "## At about ten times the size\n",
        "These runs discard their output, and the ones above write it to a file.\n",
        table_row(["job", "the larger takes", "growth in time", "memory"]),
        table_row(["---"] * 4),
        *scaled,
    ]
    (ROOT / "docs/comparison.md").write_text("\n".join(page) + "\n")
    (ROOT / "docs/comparison.svg").write_text(chart(jobs))


if __name__ == "__main__":
    main()
