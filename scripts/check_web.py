#!/usr/bin/env python3
"""Play the page of `make web` in headless Chromium, and compare what it says with the command line's answers.

Given a folder, it leaves screenshots there. browser.py says what it needs.
"""

import json
import random
import re
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from browser import SCREENS, Browser, Square, nqueens, require, session
from web_page import PAGE, Page

MOST_BYTES = 1_500_000
QUEENS = ".given, .placed"
MARKUP = '<img src=x onerror="document.title=1"><b id=planted>'


def answer(command: str, board: str, *options: str) -> str:
    """Return the command line's answer."""
    return nqueens(command, *options, given=board).stdout.strip()


def squares(pairs: list[list[int]]) -> set[Square]:
    """Return JSON's pairs as a set."""
    return {(column, row) for column, row in pairs}


def check_moves(page: Page) -> None:
    """Make random moves, and after each compare the board and the verdict."""
    rng = random.Random(1)  # noqa: S311
    for size in 1, 4, 7, 10, 13, 16:
        page.choose("size", str(size))
        queens: set[Square] = set()
        blocked: set[Square] = set()
        boards = [page.board()]
        for _ in range(10):
            square = rng.randint(1, size), rng.randint(1, size)
            if queens and page.browser.text("state") != "Can be completed":
                square = rng.choice(sorted(queens))
            is_blocking = square in blocked or rng.random() < 1 / 3
            page.tap(square, is_right=is_blocking)
            queens = queens - {square} if is_blocking else queens ^ {square}
            blocked ^= {square} if is_blocking else set()
            board = json.dumps({"n": size, "queens": sorted(queens), "blocked": sorted(blocked)})
            require(page.board() == board, f"the board is not {board}")
            count, is_valid = int(answer("count", board)), nqueens("check", given=board).returncode == 0
            state = "Solved!" if len(queens) == size else "Can be completed"
            state = (state if count else "Cannot be completed") if is_valid else "Breaks a rule"
            require(page.browser.text("state") == state, f"the verdict on {board}")
            ways = "in exactly one way" if count == 1 else f"in {count:,} ways"
            require(
                state != "Can be completed" or page.browser.text("detail") == ways, f"the count of {board}"
            )
            boards.append(board)
        for name, wanted in ("undo", -2), ("undo", -3), ("redo", -2):
            page.click(name)
            require(page.board() == boards[wanted], name)


def check_estimates(page: Page) -> None:
    """Compare the estimates of boards that are too large to count."""
    for board in "24", "32 5 9":
        page.open(board)
        words = page.browser.text("detail").translate(str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789"))
        found = re.sub(r"in about (\S+) \S 10(\d+) ways \(standard error (\S+)\)", r"\1e\2 ± \3", words)
        require(found == answer("estimate", board, "--seed=1"), f"the estimate of {board}: {words}")


def check_questions(page: Page) -> None:
    """Ask for a solution, an argument, a heat map and the search."""
    browser = page.browser
    page.open("9 4 4")
    page.click("solution")
    lines = [*map(int, answer("solve", "9 4 4").split())]
    require(browser.marked(".placed, .supposed") == {*zip(lines[::2], lines[1::2], strict=True)}, "solution")
    page.click("heat")
    page.tap((1, 2))
    counts = json.loads(answer("count", "9 4 4 1 2", "--squares", "--format=json"))["squares"]
    for row, count in enumerate(counts[1], 1):
        share = f"in {100 * int(count) / sum(map(int, counts[1])):.2g}% of" if int(count) else ""
        label = page.cell((2, row)).accessible_name
        require(share in label and ("%" in label) == bool(share), f"the heat map says {label}")

    page.open("8 4 4 6 3")
    page.click("solution")
    explanation = json.loads(answer("explain", "8 4 4 6 3", "--format=json"))
    for case in explanation["cases"]:
        require(browser.marked(".supposed") == squares(case["assume"]), f"the queens of {case}")
        require(browser.marked(".open") == squares(case["open"]), f"the open squares of {case}")
        browser.press(Keys.RIGHT)
    page.tap((2, 1))
    require(browser.marked(".blamed") == squares(explanation["core"]), "the queens to blame")

    page.click("search")
    steps = json.loads(answer("trace", "8 4 4 6 3", "--format=json").splitlines()[-1])["steps"]
    browser.press(Keys.END)
    require(browser.value("step") == str(steps) and "no solution" in browser.text("words"), "the search")
    browser.press(Keys.ESCAPE)
    require(not browser.text("words") and browser.marked(".placed") == {(4, 4), (6, 3)}, "leaving the search")


def check_puzzles(page: Page) -> None:
    """Make a puzzle at each level, hand it on by its link, and follow the hints to its answer."""
    for level in "easy", "medium", "hard":
        page.open("9")
        page.choose("level", level)
        page.click("puzzle")
        puzzle, givens = page.board(), page.browser.marked(".given")
        require(answer("count", puzzle) == "1" and level in page.browser.text("note"), f"the puzzle {puzzle}")
        page.open_link(page.share("link"))
        page.tap(min(givens))
        require(page.browser.marked(".given") == givens, "a link loses the givens, or one can be lifted")
        for _ in range(9 - len(givens)):
            page.click("hint")
            page.click("follow")
        require(page.browser.text("state") == "Solved!", f"the hints for {puzzle}")
    link = page.share("puzzle")
    ActionChains(page.browser).double_click(page.browser.find_element("id", "clear")).perform()
    page.settle()
    require(page.board() == puzzle, "a double click on Restart")
    page.open("4")
    page.paste(link)
    require(page.board() == puzzle and "are given" in page.browser.text("note"), "pasting a puzzle's link")


def check_text(page: Page) -> None:
    """Paste each format, copy each out, and give bad text to the dialog and to the address."""
    browser, board = page.browser, '{"n": 6, "queens": [[2, 4], [5, 3]], "blocked": []}'
    for name in "lines", "grid", "json", "fen":
        page.open("4")
        page.paste(answer("convert", board, "--format", name))
        require(page.board() == board, f"pasting {name}")
        require(page.share(name).strip() == answer("convert", board, "--format", name), f"copying {name}")
    require(page.share("svg").count('href="#given"') == 1 + len(browser.marked(QUEENS)), "the picture")
    for name in "open-share", "copy", "save":
        page.click(name)
    WebDriverWait(browser, 30).until(lambda _: (browser.scratch / "board.svg").exists())
    Select(browser.find_element("id", "write-format")).select_by_value("json")
    for name in "copy", "copy", "close-share":
        page.click(name)
    page.choose("size", "5")
    ActionChains(browser).key_down(Keys.CONTROL).send_keys("v").key_up(Keys.CONTROL).perform()
    WebDriverWait(browser, 30).until(lambda _: page.board() == board)

    for text in "8 1", "8 9 9", f'{{"n": 8, {json.dumps(MARKUP)}: 1}}', f"8 {MARKUP}":
        message = re.split(r"[;\n]", nqueens("solve", given=text).stderr.split(": ", 1)[1])[0]
        page.paste(text)
        require(
            message and message in browser.text("paste-error"), f"the message for {text} is not {message}"
        )
        page.click("close-paste")
        require(page.board() == board, "bad text changed the board")
    for text in "8 1", f"8 {MARKUP}", "33", "%", "8&given=8 1 1":
        page.open(text)
        require("The address gives no board" in browser.text("note"), f"the address {text}")
        require(browser.title == "N-Queens" and not browser.find_elements("id", "planted"), "markup ran")
    browser.execute_script("location.hash = '#6+2+4+5+3'")
    WebDriverWait(browser, 30).until(lambda _: page.board() == board)


def check_keys_and_touch(page: Page) -> None:
    """Play by the keyboard alone, and by touch."""
    browser = page.browser
    page.open("4")
    for keys in Keys.TAB * 4, Keys.UP, Keys.ENTER, Keys.END, "x", Keys.DOWN, " ":
        ActionChains(browser).send_keys(keys).perform()
    page.settle()
    require(browser.marked(".fault") == set() and browser.marked(".blocked") == {(4, 2)}, "blocking by key")
    require(browser.switch_to.active_element.accessible_name == "Column 4, row 1, queen", "a square's label")
    ActionChains(browser).key_down(Keys.CONTROL).send_keys("z").key_up(Keys.CONTROL).perform()
    ActionChains(browser).send_keys(Keys.TAB * 6, Keys.ENTER).perform()
    page.settle()
    require(browser.marked(".supposed") == {(2, 4)} and browser.marked(QUEENS) == {(1, 2)}, "a hint by key")

    browser.set_screen("phone")
    page.open("8")
    for tool, square in ("queen", (2, 7)), ("block", (8, 1)):
        page.click(tool)
        box = page.cell(square).rect
        touch = [{"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}]
        for kind, points in ("touchStart", touch), ("touchEnd", []):
            browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    wanted = '{"n": 8, "queens": [[2, 7]], "blocked": [[8, 1]]}'
    WebDriverWait(browser, 30).until(lambda _: page.board() == wanted)


def check_cancelling(page: Page) -> None:
    """Make a move in the same instant as a long question, which must then never be answered."""
    page.open("32")
    page.browser.execute_script(
        """document.querySelector('#puzzle').click(); document.querySelector('#heat').click();
        document.querySelector('#hint').click();
        Object.assign(document.querySelector('#size'), {value: 6}).dispatchEvent(new Event('change'))"""
    )
    page.settle()
    require(page.board() == '{"n": 6, "queens": [], "blocked": []}', "an old answer changed the board")
    require(page.browser.text("detail") == "in 4 ways" and not page.browser.marked("*"), "an old answer")


def check_screens(page: Page) -> None:
    """Require that each view fit each screen, and move no control."""
    views = ("8 4 4 1 2&given=8 4 4", "hint"), ("8 4 4 6 3", "solution"), ("24 1 1", "heat"), ("16", "search")
    for screen in SCREENS:
        page.browser.set_screen(screen)
        page.open("8")
        places = page.browser.places("squares", "undo", "hint")
        for board, topic in views:
            page.open(board)
            page.click(topic)
            lowest = "note" if page.browser.text("note") else "words"
            page.browser.check_looks(topic, screen, lowest)
            now = page.browser.places("squares", "undo", "hint")
            require(lowest == "words" or now == places, f"{topic} moves controls on the {screen}")
    for name in "paste", "share":
        page.click(f"open-{name}")
        page.browser.check_looks(name, "phone", name)
        page.click(f"close-{name}")


def check_small_screens(page: Page) -> None:
    """Require that answers and refusals be in sight on a small phone, upright and sideways."""
    for width, height in (360, 640), (667, 320):
        page.browser.set_size(width, height, is_phone=True)
        for board, topic, name in (
            ("8 4", "", "note"),
            ("8 4 4", "hint", "note"),
            ("6 1 1", "solution", "words"),
        ):
            page.open(board)
            if topic:
                page.click(topic)
            bottom = page.browser.execute_script(f"return {name}.getBoundingClientRect().bottom")
            require(bottom <= height, f"the {name} of {board} is out of sight at {width} by {height}")


def check_served(browser: Browser) -> None:
    """Open the page from a server, which must be asked for nothing else."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_: object) -> None:
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(PAGE.parent))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        Page(browser).open_link(f"http://127.0.0.1:{server.server_port}/{PAGE.name}#8+4+4")
        server.shutdown()
    require(browser.text("detail") == "in 8 ways" and asked == [f"/{PAGE.name}"], f"served, it asks {asked}")


def main() -> None:
    """Run every check."""
    require(PAGE.stat().st_size < MOST_BYTES, "the file is too large")
    with session(Path(sys.argv[1]) if sys.argv[1:] else None) as browser:
        page = Page(browser)
        browser.set_screen("projector")
        page.open("8")
        for check in check_moves, check_estimates, check_questions, check_puzzles, check_text:
            check(page)
        for check in check_cancelling, check_keys_and_touch, check_screens, check_small_screens:
            check(page)
        check_served(browser)


if __name__ == "__main__":
    main()
