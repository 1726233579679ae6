"""The page of `make web`, as a player uses it. Each action waits for the page's answers."""

import json
from dataclasses import dataclass
from urllib.parse import quote

from selenium.webdriver import ActionChains
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.ui import Select, WebDriverWait

from browser import ROOT, Browser, Square

PAGE = ROOT / "nqueens.html"
IS_IDLE = "return !!document.querySelector('[data-state]') && !document.querySelector('[data-busy]')"


@dataclass
class Page:
    """The page in a browser."""

    browser: Browser

    def settle(self) -> None:
        """Wait until no worker is busy."""
        WebDriverWait(self.browser, 120, 0.02).until(lambda browser: browser.execute_script(IS_IDLE))

    def open(self, board: str) -> None:
        """Load the page with this text in its address."""
        self.open_link(f"{PAGE.as_uri()}#{quote(board, safe='&=%')}")

    def open_link(self, link: str) -> None:
        """Load an address afresh."""
        self.browser.get("about:blank")
        self.browser.get(link)
        self.settle()

    def click(self, name: str) -> None:
        """Click a button."""
        self.browser.find_element("id", name).click()
        self.settle()

    def choose(self, name: str, value: str) -> None:
        """Choose from a list."""
        Select(self.browser.find_element("id", name)).select_by_value(value)
        self.settle()

    def cell(self, square: Square) -> WebElement:
        """Return a square of the board."""
        return self.browser.find_element("css selector", '[data-column="{}"][data-row="{}"]'.format(*square))

    def tap(self, square: Square, *, is_right: bool = False) -> None:
        """Click a square."""
        mouse = ActionChains(self.browser, duration=0)
        (mouse.context_click if is_right else mouse.click)(self.cell(square)).perform()
        self.settle()

    def paste(self, text: str) -> None:
        """Give text to the dialog."""
        self.click("open-paste")
        self.browser.execute_script("document.querySelector('#pasted').value = arguments[0]", text)
        self.click("load")

    def share(self, name: str) -> str:
        """Return the board in one of the formats of the dialog."""
        self.click("open-share")
        self.choose("write-format", name)
        text = self.browser.value("written")
        self.click("close-share")
        return text

    def board(self) -> str:
        """Return what is drawn, as the command line's JSON."""
        queens, blocked = (sorted(self.browser.marked(marks)) for marks in (".given, .placed", ".blocked"))
        size = len(self.browser.find_elements("css selector", "#squares > *"))
        return json.dumps({"n": size, "queens": queens, "blocked": blocked})
