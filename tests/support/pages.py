"""Opens the web page in real Chromium."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from served import serve

CLIPBOARD = ["clipboard-read", "clipboard-write"]
PHONE = {"width": 360, "height": 700}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as driver:
        flags = ["--disable-background-networking", "--disable-component-update"]
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@contextmanager
def opened(browser, symdb, *flags):
    """The home page. It may raise no error and no dialog, and ask no other server."""
    with (
        serve(symdb, *flags) as url,
        browser.new_context(base_url=url, permissions=CLIPBOARD) as context,
    ):
        page, problems = context.new_page(), []
        page.on("pageerror", problems.append)
        page.on("dialog", problems.append)
        page.on(
            "request", lambda request: request.url.startswith(url) or problems.append(request.url)
        )
        page.goto("/")
        page.locator("h1").wait_for()
        yield page
        assert problems == []


def ask(page, text):
    page.locator("#box").fill(text)
    page.keyboard.press("Enter")


def drop(page, name, text):
    make = """([name, text]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([text], name));
        return transfer;
    }"""
    page.dispatch_event("body", "drop", {"dataTransfer": page.evaluate_handle(make, [name, text])})
