#!/usr/bin/env python3
"""Draw docs/phases.svg: the share of random boards that are solvable, and the effort that they take.

Both are against the number of givens, of blocked squares and of blocked diagonals, after Gent, Jefferson and
Nightingale (Complexity of n-Queens Completion, 2017). Effort is counted in nodes, so every machine draws the
same chart.
"""

import json
import math
import statistics
import subprocess
from collections.abc import Iterator

from peers import PROGRAM

BOARDS = 400
# The title, the size, the option that varies, and its values.
SWEEPS = [
    ("givens", 30, "--givens", range(10, 28)),
    ("blocked squares", 30, "--blocked", range(620, 781, 10)),
    ("blocked diagonals", 15, "--diagonals", range(4, 37, 2)),
]
WIDTH, HEIGHT, LEFT, TOP, GAP = 220, 130, 70, 34, 50
DECADES = 5


def measure(size: int, option: str, value: int) -> tuple[float, float]:
    """Return the share solvable, and the mean of the nodes."""
    recipe = {"--size": size, "--givens": 0, "--boards": BOARDS, "--seed": 1, option: value}
    made = subprocess.run(  # noqa: S603
        [PROGRAM, "generate", *(f"{name}={number}" for name, number in recipe.items())],
        capture_output=True,
        check=True,
    )
    if made.stderr:
        raise SystemExit(made.stderr.decode())
    said = subprocess.check_output([PROGRAM, "solve", "--stats", "--format=json"], input=made.stdout)  # noqa: S603
    answers = [*map(json.loads, said.splitlines())]
    solvable = sum(answer["status"] == "solved" for answer in answers)
    return solvable / BOARDS, statistics.fmean(answer["effort"]["nodes"] for answer in answers)


def panel(left: int, top: int, values: range, heights: list[float], ticks: list[str]) -> Iterator[str]:
    """Yield a curve, whose heights run from 0 to 1, and its axes."""
    for i, tick in enumerate(ticks):
        y = top + HEIGHT - HEIGHT * i / (len(ticks) - 1)
        yield f'<path d="M{left} {y:.0f}h{WIDTH}" stroke="#ddd"/>'
        yield f'<text x="{left - 5}" y="{y + 4:.0f}" text-anchor="end">{tick}</text>'
    places = [left + WIDTH * i / (len(values) - 1) for i in range(len(values))]
    for x, value in [*zip(places, values, strict=True)][::4]:
        yield f'<text x="{x:.0f}" y="{top + HEIGHT + 15}" text-anchor="middle">{value}</text>'
    points = " ".join(f"{x:.0f},{top + HEIGHT * (1 - y):.0f}" for x, y in zip(places, heights, strict=True))
    yield f'<polyline points="{points}" fill="none" stroke="#174ea6" stroke-width="2"/>'


def main() -> None:
    """Measure, and write the chart."""
    parts, lower = [], TOP + HEIGHT + GAP - 10
    for i, (title, size, option, values) in enumerate(SWEEPS):
        shares, nodes = zip(*(measure(size, option, value) for value in values), strict=True)
        left, decades = LEFT + i * (WIDTH + GAP + 10), [f"{10**power:,}" for power in range(DECADES + 1)]
        parts.append(f'<text x="{left}" y="18" font-weight="bold">{title}, at size {size}</text>')
        parts += panel(left, TOP, values, [*shares], ["0%", "50%", "100%"])
        parts += panel(left, lower, values, [math.log10(max(mean, 1)) / DECADES for mean in nodes], decades)
    for label, middle in ("solvable", -TOP - HEIGHT // 2), ("mean nodes", -lower - HEIGHT // 2):
        parts.append(f'<text transform="rotate(-90)" x="{middle}" y="13" text-anchor="middle">{label}</text>')
    frame = f'width="{LEFT + 3 * WIDTH + 2 * GAP + 40}" height="{lower + HEIGHT + 24}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {frame} font-family="sans-serif" font-size="12">'
    (PROGRAM.parent / "docs/phases.svg").write_text(
        "\n".join([head, f'<rect {frame} fill="#fff"/>', *parts, "</svg>\n"])
    )


if __name__ == "__main__":
    main()
