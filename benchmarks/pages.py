"""The dashboard in Chromium, on a server that has started."""

import shutil
import time

from harness import COMMAND, served
from playwright.sync_api import sync_playwright

PAGES = ("Readiness", "Review", "What if", "Compare", "Team health", "Rollout", "Tickets")
DRAWN = '[data-test-script-state="notRunning"] h1'
CHANGED = "([title, before]) => (document.querySelector(title)?.innerText ?? before) !== before"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]


def pages(folder):
    """From a click in the navigation until the page has run to its end: with nothing remembered, and again."""
    first, second = [], []
    with served([*COMMAND, "dashboard"], folder) as url, sync_playwright() as tool:
        page = tool.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET).new_page()
        page.set_default_timeout(120_000)
        page.goto(f"{url}/tickets?outcome=error")  # no later visit asks for this
        page.wait_for_selector(DRAWN)
        for name in PAGES:
            (folder / ".secondchair/warehouse.duckdb").touch()  # as a ruling does
            first.append(_visit(page, name))
            _visit(page, "Review" if name == "Tickets" else "Tickets")
            second.append(_visit(page, name))
    return [f"{name} page: {one:.2f}, then {two:.2f}" for name, one, two in zip(PAGES, first, second, strict=True)]


def _visit(page, name):
    time.sleep(1)
    before, started = page.locator("h1").inner_text(), time.perf_counter()
    page.get_by_role("link", name=name).first.click()
    page.wait_for_function(CHANGED, arg=[DRAWN, before], polling=20)
    seconds = time.perf_counter() - started
    assert page.get_by_test_id("stException").count() == 0
    return seconds
