"""Headless Chromium, and what the checks of both pages ask of it.

It needs chromium and chromedriver on the path, the Python package selenium, and `npm ci` in web/.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver

from peers import PROGRAM

ROOT = Path(__file__).resolve().parents[1]
SCREENS = {"phone": (360, 740), "projector": (1920, 1080), "old-projector": (1024, 768)}
MARKS = """const size = document.querySelector('#squares').children.length;
    return [...document.querySelectorAll('#marks g:is(' + arguments[0] + ')')]
    .map(mark => mark.transform.baseVal[0].matrix).map(({e, f}) => [e + 1, size - f])"""
AUDIT = """axe.run().then(({violations}) =>
    arguments[0](violations.map(({id, nodes}) => id + ': ' + nodes.map(node => node.target))))"""

Square = tuple[int, int]


def require(condition: object, what: str) -> None:
    """End the run if something does not hold."""
    if not condition:
        sys.exit(f"the page fails: {what}")


def nqueens(*arguments: str, given: str = "") -> subprocess.CompletedProcess[str]:
    """Run the command line."""
    command = [str(PROGRAM), *arguments]
    return subprocess.run(command, input=given, capture_output=True, text=True, check=False)  # noqa: S603


class Browser(webdriver.Chrome):
    """Chromium, with short names for what the checks do."""

    def __init__(self, downloads: Path) -> None:
        """Start it, with no traffic of its own."""
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium") or ""
        flags = "headless disable-gpu disable-background-networking disable-component-update disable-sync"
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        for flag in [*flags.split(), "no-first-run", *["no-sandbox"] * is_root]:
            options.add_argument(f"--{flag}")
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        super().__init__(options, webdriver.ChromeService(shutil.which("chromedriver") or "chromedriver"))
        self.scratch = downloads

    def open(self, page: Path, fragment: str = "") -> None:
        """Load a page afresh."""
        self.get("about:blank")
        self.get(page.resolve().as_uri() + fragment)

    def text(self, name: str) -> str:
        """Return what an element shows."""
        return str(self.find_element("id", name).text)

    def value(self, name: str) -> str:
        """Return what a field holds."""
        return str(self.find_element("id", name).get_property("value"))

    def press(self, keys: str) -> None:
        """Type into whatever has the focus."""
        self.switch_to.active_element.send_keys(keys)

    def marked(self, selector: str) -> set[Square]:
        """Return the squares that have such a mark."""
        return {(column, row) for column, row in self.execute_script(MARKS, selector)}

    def places(self, *names: str) -> list[object]:
        """Return where some elements are."""
        return [self.find_element("id", name).rect for name in names]

    def set_screen(self, screen: str) -> None:
        """Act as one of the SCREENS."""
        self.set_size(*SCREENS[screen], is_phone=screen == "phone")

    def set_size(self, width: int, height: int, *, is_phone: bool) -> None:
        """Act as a screen of this size."""
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": is_phone}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def check_looks(self, name: str, screen: str, lowest: str) -> None:
        """Require that the page fit the screen down to `lowest`, and pass axe-core in light and dark."""
        self.set_screen(screen)
        self.execute_script((ROOT / "web/node_modules/axe-core/axe.min.js").read_text())
        papers = set()
        for scheme in "light", "dark":
            features = [{"name": "prefers-color-scheme", "value": scheme}]
            self.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
            papers.add(self.find_element("tag name", "body").value_of_css_property("background-color"))
            self.save_screenshot(str(self.scratch / f"{name}-{screen}-{scheme}.png"))
            faults = self.execute_async_script(AUDIT)
            require(not faults, f"{name} is not accessible on the {screen}, {scheme}: {faults}")
        (width, height), box = SCREENS[screen], self.find_element("id", lowest).rect
        whole = self.execute_script("return document.documentElement.scrollWidth")
        require(whole <= width, f"{name} is too wide for the {screen}")
        require(box["y"] + box["height"] <= height, f"{name} is too high for the {screen}")
        require(len(papers) > 1, "light and dark are alike")


@contextmanager
def session(pictures: Path | None) -> Iterator[Browser]:
    """Give a browser that saves its files in `pictures`. Its console must stay empty."""
    with tempfile.TemporaryDirectory() as folder, Browser((pictures or Path(folder)).resolve()) as browser:
        yield browser
        errors = browser.execute("getLog", {"type": "browser"})["value"]
        require(not errors, f"the console says {errors}")
