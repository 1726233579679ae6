#!/usr/bin/env python3
"""Play the page of `trace` in headless Chromium, by mouse and keyboard, and compare it with the JSON trace.

It needs chromium and chromedriver on the path, and the Python package selenium. Given a folder, it leaves
screenshots there.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from peers import PROGRAM

SCREENS = {"phone": (360, 740), "projector": (1920, 1080), "old-projector": (1024, 768)}
QUEENS = """return [...document.querySelectorAll('#board .placed, #board .given')]
    .map(queen => queen.parentNode.transform.baseVal[0].matrix).map(({e, f}) => [e + 1, arguments[0] - f])"""
TOP_FRAME = "return [...document.querySelectorAll('tr.top td')].map(cell => parseInt(cell.textContent, 2))"


def require(condition: object, what: str) -> None:
    """End the run if something does not hold."""
    if not condition:
        sys.exit(f"the page fails: {what}")


def trace(*arguments: str) -> str:
    """Return what the command writes."""
    return subprocess.check_output([PROGRAM, "trace", "--quiet", *arguments], text=True)  # noqa: S603


def load(browser: webdriver.Chrome, scratch: Path, *arguments: str) -> None:
    """Open the page of a board."""
    trace(*arguments, "-o", str(scratch / "page.html"))
    browser.get("about:blank")
    browser.get((scratch / "page.html").as_uri())


def text(browser: webdriver.Chrome, name: str) -> str:
    """Return what an element shows."""
    return str(browser.find_element("id", name).text)


def check_steps(browser: webdriver.Chrome, scratch: Path, size: int, givens: set[tuple[int, int]]) -> None:
    """Step through a whole search, and compare the queens and the masks with those of the JSON."""
    board = [str(size), *(str(line) for given in givens for line in given)]
    *steps, end = map(json.loads, trace(*board, "--format=json").splitlines())
    load(browser, scratch, *board)
    standing: set[tuple[int, int]] = set()
    for step in steps:
        browser.find_element("tag name", "body").send_keys(Keys.RIGHT)
        square = step["column"], step["row"]
        standing ^= {square}
        require({*map(tuple, browser.execute_script(QUEENS, size))} == standing | givens, f"queens at {step}")
        require(str(square) in text(browser, "words"), f"words at {step}")
        column = len(standing) + 1
        rows = [{r + slope * (column - c) for c, r in standing} for slope in (0, 1, -1)]
        masks = [sum(1 << (r - 1) for r in attacked if 1 <= r <= size) for attacked in rows]
        require(column > size or browser.execute_script(TOP_FRAME)[:3] == masks, f"masks at {step}")
    require(("solved" in text(browser, "words")) == (end["status"] == "solved"), "the last words")


def check_controls(browser: webdriver.Chrome, scratch: Path) -> None:
    """Use each control."""
    load(browser, scratch, "8", "--limit=40")
    require("--limit" in text(browser, "cut"), "it does not say that it was cut short")
    for name, wanted in ("forward", 1), ("forward", 2), ("back", 1), ("slider", 20):
        browser.find_element("id", name).click()
        require(text(browser, "count") == f"step {wanted} of 40", f"a click on {name}")
    for key, wanted in (Keys.LEFT, 19), (Keys.END, 40), (Keys.RIGHT, 40), (Keys.HOME, 0):
        browser.switch_to.active_element.send_keys(key)
        require(text(browser, "count") == f"step {wanted} of 40", f"the key to step {wanted}")
    for label in "Pause", "Play":
        browser.switch_to.active_element.send_keys(" ")
        require(text(browser, "play") == label, "the space bar")
    Select(browser.find_element("id", "speed")).select_by_value("500")
    browser.find_element("id", "play").click()
    WebDriverWait(browser, 30).until(lambda _: text(browser, "play") == "Play")
    require(text(browser, "count") == "step 40 of 40", "playing to the end")


def check_screens(browser: webdriver.Chrome, scratch: Path, pictures: Path) -> None:
    """Require that the page fit each screen, and follow the choice of light or dark."""
    for board in ["8", "4", "4"], ["16", "--limit=99"]:
        load(browser, scratch, *board)
        browser.find_element("tag name", "body").send_keys(Keys.RIGHT * 12)
        for screen, (width, height) in SCREENS.items():
            metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": screen == "phone"}
            browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
            papers = set()
            for scheme in "light", "dark":
                features = [{"name": "prefers-color-scheme", "value": scheme}]
                browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
                papers.add(browser.find_element("tag name", "body").value_of_css_property("background-color"))
                browser.save_screenshot(str(pictures / f"{board[0]}-{screen}-{scheme}.png"))
            whole = browser.find_element("tag name", "html")
            controls, frames = (browser.find_element("id", name).rect for name in ("slider", "frames"))
            lowest = controls if screen == "phone" else frames
            require(int(str(whole.get_property("scrollWidth"))) <= width, f"too wide for the {screen}")
            require(lowest["y"] + lowest["height"] <= height, f"size {board[0]} is too high for the {screen}")
            require(len(papers) > 1, "light and dark are alike")


def main() -> None:
    """Run every check."""
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    quiet = "disable-gpu disable-background-networking disable-component-update disable-sync no-first-run"
    for flag in [
        "headless",
        *quiet.split(),
        *["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
    ]:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    service = webdriver.ChromeService(shutil.which("chromedriver") or "chromedriver")
    with tempfile.TemporaryDirectory() as folder, webdriver.Chrome(options, service) as browser:
        scratch = Path(folder)
        check_steps(browser, scratch, 4, set())
        check_steps(browser, scratch, 6, {(4, 4)})
        check_controls(browser, scratch)
        check_screens(browser, scratch, Path(sys.argv[1]) if sys.argv[1:] else scratch)
        errors = browser.execute("getLog", {"type": "browser"})["value"]
        require(not errors, f"the console says {errors}")


if __name__ == "__main__":
    main()
