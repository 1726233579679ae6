"""Time the page of `make web` in headless Chromium: its start, and the answer to a move.

Run it as `PYTHONPATH=scripts python benches/page.py`. scripts/browser.py says what it needs.
"""

import random
import statistics
import sys

from browser import Square, session
from web_page import PAGE, Page

STARTS = 10
GAMES = 10
# Both clocks stop once the verdict has a number or a no, and the next frame has begun.
ANSWERED = """const whenAnswered = (then) => new MutationObserver((_, observer) => {
    if (!/^(in|The|Every)/.test(document.querySelector('#detail')?.textContent)) return;
    observer.disconnect();
    requestAnimationFrame(then);
})"""
START = f"""{ANSWERED}; whenAnswered(() => window.ready = performance.now())
    .observe(document, {{childList: true, subtree: true}})"""
MOVE = f"""{ANSWERED}; const [cell, kind, done] = arguments, start = performance.now();
    whenAnswered(() => done(performance.now() - start))
        .observe(document.querySelector('#detail'), {{childList: true}});
    cell.dispatchEvent(new MouseEvent(kind, {{bubbles: true}}))"""


def report(name: str, times: list[float]) -> None:
    """Print the median and the worst."""
    sys.stdout.write(
        f"{name}: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms of {len(times)}\n"
    )


def game(page: Page, size: int, rng: random.Random) -> list[float]:
    """Block a square and free it, place queens until the board is stuck, and lift them."""

    def move(square: Square, kind: str = "click") -> float:
        return float(page.browser.execute_async_script(MOVE, page.cell(square), kind))

    page.open(str(size))
    squares = [(column, row) for column in range(1, size + 1) for row in range(1, size + 1)]
    rng.shuffle(squares)
    times, queens = [move(squares[0], "contextmenu") for _ in range(2)], []
    while page.browser.text("state") == "Can be completed":
        taken = page.browser.marked("*")
        queens.append(next(square for square in squares if square not in taken))
        times.append(move(queens[-1]))
    return times + [move(queen) for queen in queens]


def main() -> None:
    """Print the times."""
    rng = random.Random(1)  # noqa: S311
    with session(None) as browser:
        page, starts = Page(browser), []
        browser.set_screen("old-projector")
        browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": f"{{{START}}}"})
        for _ in range(STARTS):
            page.open("8")
            starts.append(browser.execute_async_script("requestAnimationFrame(() => arguments[0](ready))"))
        report(f"start, {PAGE.stat().st_size / 1e6:.2f} MB", starts)
        for size in 8, 12, 16, 24, 32:
            report(f"a move at size {size}", [time for _ in range(GAMES) for time in game(page, size, rng)])


if __name__ == "__main__":
    main()
