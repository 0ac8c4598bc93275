"""The dashboard, served by its own command and opened in Chromium."""

import subprocess
from contextlib import contextmanager

from playwright.sync_api import expect

from support.desk import COMMAND
from support.processes import answers, free_port, running, until

expect.set_options(timeout=60_000)


@contextmanager
def dashboard(desk, browser, path="", port=None, others=()):
    """Yields a page, whose `another` opens one for a second person.

    It fails on an exception, or on a request that leaves the dashboard and the `others`.
    """
    port = port or free_port()
    url, fetched, pages = f"http://127.0.0.1:{port}", [], []

    def another(path, name=None, home=url, **context):
        pages.append(page := browser.new_page(viewport={"width": 1280, "height": 2600}, **context))
        page.on("request", lambda request: fetched.append(request.url))
        page.set_default_timeout(60_000)
        page.home, page.server, page.another = home, server, another
        visit(page, path)
        return named(page, name) if name else page

    with running([*COMMAND, "dashboard", "--port", str(port)], cwd=desk.folder, stdout=subprocess.DEVNULL) as server:
        until(lambda: answers(url))
        yield another(path)
        for page in pages:
            settled(page)
            page.close()
    assert [address for address in fetched if not address.startswith((url, "blob:", "data:", *others))] == []


def visit(page, path):
    page.goto(f"{page.home}/{path}")
    settled(page)


def settled(page):
    expect(page.locator('[data-test-script-state="notRunning"] :is(h1, .notice)').first).to_be_visible()
    expect(page.get_by_test_id("stException")).to_have_count(0)


def named(page, name):
    page.get_by_label("Your name").fill(name)
    if "rollout" not in page.url:  # where it is sent with the next click
        page.keyboard.press("Enter")
        page.wait_for_function("name => decodeURIComponent(document.cookie).includes(name)", arg=name)
        settled(page)
    return page


def sees(page, *texts):
    for text in texts:
        expect(page.get_by_text(text).filter(visible=True).first).to_be_visible()
    settled(page)


def button(page, name):
    return page.get_by_role("button", name=name).filter(visible=True).first


def pick(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).click()
    page.locator("h1").click()  # which closes a list of several choices


def follow(page, link):
    with page.expect_event("load"):
        link.click()
    settled(page)


def figure(page, label):
    return page.locator(".figures > div").filter(has=page.get_by_text(label, exact=True)).locator("b")


def draft(page, **fields):
    """Fills in the approval form, and asks for the draft."""
    labels = {"share": "Share of their tickets", "cap": "Largest amount"}
    for name, value in fields.items():
        page.get_by_role("spinbutton", name=labels[name]).fill(str(value))
    button(page, "Review the changes").click()


def sign(page, **fields):
    draft(page, **fields)
    button(page, "Sign as shown").click()
    sees(page, "Signed by")
