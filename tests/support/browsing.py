"""The dashboard, served by its own command and opened in Chromium."""

import subprocess
from contextlib import contextmanager

from playwright.sync_api import expect

from support.desk import COMMAND
from support.processes import answers, free_port, running, until

expect.set_options(timeout=60_000)


@contextmanager
def dashboard(desk, browser, port=None, others=(), **context):
    """Yields a page with `home`, its address. Fails on an exception, or on a request that leaves the dashboard."""
    port = port or free_port()
    url, fetched = f"http://127.0.0.1:{port}", []
    with running([*COMMAND, "dashboard", "--port", str(port)], cwd=desk.folder, stdout=subprocess.DEVNULL) as server:
        until(lambda: answers(url))
        page = browser.new_page(viewport={"width": 1280, "height": 2600}, **context)
        page.on("request", lambda request: fetched.append(request.url))
        page.home, page.server = url, server
        page.goto(url)
        yield page
        settled(page)
        page.close()
    assert [address for address in fetched if not address.startswith((url, "blob:", "data:", *others))] == []


def visit(page, path):
    page.goto(f"{page.home}/{path}")
    settled(page)


def settled(page):
    expect(page.locator('[data-testid="stApp"][data-test-script-state="notRunning"] h1')).to_be_visible()
    expect(page.get_by_test_id("stException")).to_have_count(0)
