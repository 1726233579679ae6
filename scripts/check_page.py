#!/usr/bin/env python3
"""Play the page of `trace` in headless Chromium, by mouse and keyboard, and compare it with the JSON trace.

Given a folder, it leaves screenshots there. browser.py says what it needs.
"""

import json
import sys
from pathlib import Path

from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from browser import SCREENS, Browser, Square, nqueens, require, session

TOP_FRAME = "return [...document.querySelectorAll('tr.top td')].map(cell => parseInt(cell.textContent, 2))"
SMALLEST_BITS = """return Math.min(...[...document.querySelectorAll('#stack td')]
    .filter(cell => cell.offsetWidth).map(cell => parseFloat(getComputedStyle(cell).fontSize)))"""
LEGIBLE_PIXELS = 13


def load(browser: Browser, *arguments: str, fragment: str = "") -> None:
    """Open the page of a board."""
    page = browser.scratch / "trace.html"
    require(nqueens("trace", *arguments, "-o", str(page)).returncode == 0, f"no page for {arguments}")
    browser.open(page, fragment)


def check_steps(browser: Browser, size: int, givens: set[Square]) -> None:
    """Step through a whole search, and compare the queens and the masks with those of the JSON."""
    board = [str(size), *(str(line) for given in givens for line in given)]
    *steps, end = map(json.loads, nqueens("trace", *board, "--format=json").stdout.splitlines())
    load(browser, *board)
    standing: set[Square] = set()
    lines = range(1, size + 1)
    for step in steps:
        browser.press(Keys.RIGHT)
        square = step["column"], step["row"]
        standing ^= {square}
        queens, column = standing | givens, len(standing) + 1
        require(browser.marked(".placed, .given") == queens, f"queens at {step}")
        require(str(square) in browser.text("words"), f"words at {step}")
        label = browser.find_element("id", "squares").accessible_name
        require(all(label.count(str(queen)) == 1 for queen in queens), f"the label at {step}")
        if column > size:
            continue
        rows = [{r + slope * (column - c) for c, r in standing} for slope in (0, 1, -1)]
        masks = [sum(1 << (r - 1) for r in attacked if r in lines) for attacked in rows]
        require(browser.execute_script(TOP_FRAME)[:3] == masks, f"masks at {step}")
        rays = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)]
        reach = {(c + x * far, r + y * far) for c, r in queens for x, y in rays for far in lines}
        attacked = {(c, r) for c, r in reach if c in lines and r in lines}
        others = browser.marked(".lifted, .open") | queens
        require(browser.marked(".attacked") == attacked - others, f"attacks at {step}")
    require(("solved" in browser.text("words")) == (end["status"] == "solved"), "the last words")


def check_no_start(browser: Browser) -> None:
    """Require that the words and the marks agree on why a search does not start."""
    for a, b in (1, 2), (5, 7):
        load(browser, "8", *map(str, (a, a, b, b)))
        require(f"({a}, {a}) and ({b}, {b}) attack each other" in browser.text("words"), "words of an attack")
        require(browser.marked(".fault") == {(a, a), (b, b)}, "marks of an attack")
        require(not browser.find_elements("css selector", "#marks .dead"), "an attack marks a column")
    load(browser, "4", "1", "1", "2", "3")
    marked = browser.find_element("css selector", "#marks .dead").get_attribute("x")
    require("column 3 no row" in browser.text("words") and marked == "2", "a column with no row")


def check_controls(browser: Browser) -> None:
    """Use each control."""
    load(browser, "8", "--limit=40")
    require("--limit" in browser.text("cut"), "it does not say that it was cut short")
    for words in "lifted queen", "line in question", "cannot be filled", "(column, row)":
        require(words in browser.text("legend"), f"the legend lacks {words}")
    for name, wanted in ("forward", 1), ("forward", 2), ("back", 1), ("slider", 20):
        browser.find_element("id", name).click()
        require(browser.value("step") == str(wanted), f"a click on {name}")
    for key, wanted in (Keys.LEFT, 19), (Keys.END, 40), (Keys.RIGHT, 40), (Keys.HOME, 0):
        browser.press(key)
        require(browser.value("step") == str(wanted), f"the key to step {wanted}")
    browser.find_element("id", "back").click()
    for label in "Pause", "Play":
        browser.press(" ")
        require(browser.text("play") == label, "the space bar, after a click on Back")
    browser.press(Keys.HOME + Keys.TAB)
    browser.press(" ")
    require(
        (browser.value("step"), browser.text("play")) == ("1", "Play"), "the space bar, after Tab to Next"
    )
    Select(browser.find_element("id", "speed")).select_by_value("500")
    browser.find_element("id", "play").click()
    WebDriverWait(browser, 30).until(lambda _: browser.text("play") == "Play")
    require(browser.value("step") == "40", "playing to the end")


def check_address(browser: Browser) -> None:
    """Require that the step and the address follow each other."""
    load(browser, "8", fragment="#12")
    require(browser.value("step") == "12", "opening at a step")
    browser.execute_script("location.hash = '#30'")
    WebDriverWait(browser, 30).until(lambda _: browser.value("step") == "30")
    browser.find_element("id", "step").send_keys(Keys.CONTROL, "a", Keys.NULL, "1", Keys.ENTER)
    require(browser.marked(".placed") == {(1, 1)}, "typing a step")
    WebDriverWait(browser, 30).until(lambda _: browser.current_url.endswith("#1"))


def check_screens(browser: Browser) -> None:
    """Require that the page be legible on each screen, and that its controls keep still."""
    for board in ["8", "4", "4"], ["16", "--limit=99"]:
        for screen in SCREENS:
            browser.set_screen(screen)
            load(browser, *board)
            places = browser.places("back", "forward", "slider")
            for _ in range(12):
                browser.press(Keys.RIGHT)
                require(
                    browser.places("back", "forward", "slider") == places, f"controls move on the {screen}"
                )
            browser.check_looks(f"trace-{board[0]}", screen, "words" if screen == "phone" else "frames")
            require(browser.execute_script(SMALLEST_BITS) >= LEGIBLE_PIXELS, f"small bits on the {screen}")


def check_explanation(browser: Browser) -> None:
    """Require that the picture of `explain` fit each screen, and fill a good part of it."""
    picture = browser.scratch / "why.svg"
    nqueens("explain", "6", "1", "1", "-o", str(picture))
    for screen, (width, height) in SCREENS.items():
        browser.set_screen(screen)
        browser.open(picture)
        share = "return document.documentElement.getBoundingClientRect().width / innerWidth"
        drawn = width * browser.execute_script(share)
        require(0.9 * min(width, height) <= drawn <= width, f"the explanation is {drawn} px on the {screen}")


def main() -> None:
    """Run every check."""
    with session(Path(sys.argv[1]) if sys.argv[1:] else None) as browser:
        check_steps(browser, 4, set())
        check_steps(browser, 6, {(4, 4)})
        for check in check_no_start, check_controls, check_address, check_screens, check_explanation:
            check(browser)


if __name__ == "__main__":
    main()
