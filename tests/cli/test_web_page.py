"""The page, in real Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from builders import exporting, wheel
from test_front_ends import ERROR, OLD, indexed, serve  # noqa: F401

HTML = "<img src=x onerror=alert(1)>"
LONG = "_ZN3lib600" + "x" * 600 + "Ev"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as driver:
        flags = ["--disable-background-networking", "--disable-component-update"]
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def page(browser, indexed):  # noqa: F811
    with serve(indexed) as url, browser.new_context(base_url=url) as context:
        page, problems = context.new_page(), []
        page.on("pageerror", problems.append)
        page.on("dialog", problems.append)
        page.on(
            "request", lambda request: request.url.startswith(url) or problems.append(request.url)
        )
        page.goto("/")
        expect(page.locator("h1")).to_contain_text("3 artifacts")
        yield page
        assert problems == []


def ask(page, text):
    page.locator("#box").fill(text)
    page.keyboard.press("Enter")


def test_a_search_leads_by_keyboard_to_a_symbols_versions(page):
    page.keyboard.type("pars")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text("2 names")
    while page.evaluate("document.activeElement.textContent") != "lib::parse(int)":
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("li.chip")).to_have_text(["✓ 1", "A 2"])
    expect(page.locator("main")).to_contain_text("adds parameter 2, bool")


def test_a_traceback_gets_its_cause_and_a_link_that_brings_it_back(page):
    ask(page, f"Traceback (most recent call last):\n{ERROR}\ncore==2")
    expect(page.locator("h3").first).to_contain_text("provider-too-new")
    link = page.url
    page.go_back()
    expect(page.locator("h1")).to_contain_text("3 artifacts")
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator("pre")).to_contain_text("core==1")


def test_a_filter_is_a_part_of_the_link(page):
    ask(page, OLD)
    expect(page.locator("li.chip")).to_have_count(2)
    page.select_option("[name=arch]", "aarch64")
    page.reload()
    expect(page.locator("h1")).to_have_text("Nothing found")


def test_a_package_leads_to_the_grid_and_a_cell_to_its_symbols(page):
    page.get_by_role("link", name="app").click()
    expect(page.locator("table")).to_contain_text("app/ext.so")
    page.get_by_label("Which builds load with").fill("core")
    page.keyboard.press("Enter")
    expect(page.locator(".grid td.loads, .grid td.fails")).to_have_text(["ok", "1"])
    page.get_by_role("button", name="1 missing").click()
    expect(page.locator("#missing")).to_contain_text("lib::parse(int)")


def test_names_like_html_stay_text_and_long_ones_fit_a_phone(page, symdb, folder):
    content = exporting("X" * len(HTML), LONG).replace(b"X" * len(HTML), HTML.encode())
    package = wheel(folder, "p", "1", {f"{HTML}.so": content}, metadata=f"Requires-Dist: {HTML}\n")
    symdb.index(package, wheel(folder, "<b>q<b>", "1", {"x.so": content}))
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    for address, text in (
        ("/", "<b>q<b>"),
        ("?package=p", HTML),
        ("?search=onerror", HTML),
        (f"?q={HTML}", "<b>q<b>"),
        (f"?q={LONG}", "x" * 600),
    ):
        page.goto(address)
        expect(page.locator("main")).to_contain_text(text)
        assert page.locator("main img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != "rgb(255, 255, 255)"
