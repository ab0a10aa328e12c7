"""The page, in real Chromium."""

import pytest
from playwright.sync_api import expect

from builders import exporting, wheel
from packaged_pair import app, core, needing
from pages import PHONE, ask, browser, drop, opened  # noqa: F401
from served import ERROR, OLD

HTML = "<img src=x onerror=alert(1)>"
LONG = "_ZN3lib600" + "x" * 600 + "Ev"


@pytest.fixture
def page(browser, indexed):  # noqa: F811
    with opened(browser, indexed) as page:
        expect(page.locator("h2")).to_contain_text("3 artifacts")
        yield page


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
    expect(page.locator("h3").first).to_contain_text("too new")
    link = page.url
    page.go_back()
    expect(page.locator("h2")).to_contain_text("3 artifacts")
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator("pre")).to_contain_text("core==1")


def test_a_filter_is_a_part_of_the_link(page):
    ask(page, OLD)
    expect(page.locator("li.chip")).to_have_count(2)
    page.select_option("[name=arch]", "aarch64")
    page.reload()
    expect(page.locator("main")).to_contain_text("No indexed build with these filters exports")


def test_a_package_leads_to_the_grid_and_a_cell_to_its_symbols(page):
    page.get_by_role("link", name="app", exact=True).click()
    expect(page.locator("table")).to_contain_text("app/ext.so")
    page.get_by_label("Which builds load with").fill("core")
    page.keyboard.press("Enter")
    expect(page.locator(".grid td.loads, .grid td.fails")).to_have_text(["1!", "ok"])
    page.get_by_role("button", name="1!").click()
    expect(page.locator("#missing")).to_contain_text("lib::parse(int)")


def test_names_like_html_stay_text_and_long_ones_fit_a_phone(page, symdb, folder):
    content = exporting("X" * len(HTML), LONG).replace(b"X" * len(HTML), HTML.encode())
    package = wheel(folder, "p", "1", {f"{HTML}.so": content}, metadata=f"Requires-Dist: {HTML}\n")
    symdb.index(package, wheel(folder, "<b>q<b>", "1", {"x.so": content}))
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    for address, text in (
        ("/", "<b>q<b>"),
        ("?package=p", HTML),
        ("?search=onerror", HTML),
        (f"?q={HTML}", "<b>q<b>"),
        (f"?q={LONG}", "x" * 600),
        ("?symbols=p", HTML),
        ("?old=core==1&new=p==1", HTML),
    ):
        page.goto(address)
        expect(page.locator("main")).to_contain_text(text)
        assert page.locator("main img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != "rgb(255, 255, 255)"


def copied(page, label):
    button = page.get_by_role("button", name=label).first
    button.click()
    expect(page.get_by_text("Copied").last).to_be_in_viewport()
    return page.evaluate("navigator.clipboard.readText()")


def test_the_empty_page_speaks_of_import_errors_and_its_examples_lead_somewhere(page):
    expect(page.locator("main")).to_contain_text("ImportError")
    count = page.locator(".examples a").count()
    assert count > 1
    for position in range(count):
        page.locator(".examples a").nth(position).click()
        expect(page.locator(".card").first).to_be_visible()
        expect(page.get_by_role("alert")).to_have_count(0)
        page.go_back()


def test_only_a_build_with_the_symbols_version_is_ticked(page, symdb, folder):
    for version, node in (("3.3", "FFI_7.0"), ("3.4", "FFI_8.0")):
        content = exporting("ffi_type", script=f"{node} {{ global: *; }};")
        symdb.index(wheel(folder, "ffi", version, {"ffi/libffi.so": content}))
    ask(page, "libp11-kit.so.0: undefined symbol: ffi_type, version FFI_7.0")
    expect(page.locator("li.chip.exported")).to_have_text(["✓ 3.3"])


@pytest.mark.parametrize(
    "view",
    [
        "q=core",
        "package=core",
        f"q={OLD}",
        "search=pars",
        "q=libcore.so",
        "impact=core==2",
        "old=core==1&new=core==2",
        "consumer=app&provider=core",
        "symbols=core",
    ],
)
def test_a_filter_that_leaves_nothing_says_so_and_can_be_cleared(page, view):
    page.goto(f"?{view}&os=windows")
    expect(page.locator("main")).to_contain_text("with these filters")
    expect(page.locator("h1")).not_to_contain_text("is not indexed")
    page.get_by_role("link", name="Clear the filters").click()
    expect(page.locator("h1")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("filters")


def test_a_package_leads_to_what_a_release_changed_and_whom_it_breaks(page):
    ask(page, "core")
    page.get_by_role("button", name="Compare").click()
    expect(page.locator("#verdict")).to_contain_text("breaks under the same SONAME")
    expect(page.locator("main")).to_contain_text("adds parameter 2, bool")
    expect(page.get_by_role("region", name="Importers")).to_contain_text("app")
    page.go_back()
    page.get_by_role("button", name="Find").click()
    expect(page.locator("#verdict")).to_contain_text("1 of the 1")
    expect(page.locator("dl")).to_contain_text("core<2")


def test_a_build_leads_to_its_exports_and_imports(page):
    ask(page, "app")
    page.get_by_role("link", name="Its symbols").click()
    expect(page.locator("td code").first).to_have_text("f")
    page.get_by_role("link", name="Its imports").click()
    expect(page.locator("table")).to_contain_text("lib::parse(int)")


def test_importers_have_versions_and_pages(page, symdb, folder):
    content = exporting("f", imports=["malloc"])
    for version in "12":
        symdb.index(wheel(folder, "big", version, {f"big/m{n}.so": content for n in range(300)}))
    symdb.index(wheel(folder, "last", "7", {"last/m.so": content}))
    ask(page, "malloc")
    expect(page.locator("#needed td").nth(1)).to_have_text("1, 2")
    page.get_by_role("link", name="Next page").click()
    expect(page.locator("#needed tr").last).to_contain_text("last7")


def test_a_search_keeps_one_total_and_can_go_back(page, symdb, folder):
    symdb.index(wheel(folder, "p", "1", {"p/m.so": exporting(*(f"alloc_{n}" for n in range(250)))}))
    page.goto("?search=alloc_")
    firsts = []
    for step in ("Next page", "Next page", "Previous", "Previous", "Next page"):
        expect(page.locator("h1")).to_contain_text("250 names")
        firsts.append(page.locator("main li").first.inner_text())
        with page.expect_navigation():
            page.get_by_role("link", name=step).click()
    assert len(set(firsts)) == 3 and firsts == firsts[::-1]


def test_a_pressed_cell_comes_into_view_and_is_a_part_of_the_link(page, symdb, folder):
    for version in range(3, 30):
        core(folder, str(version), "lib_base")
        app(folder, "lib_base", OLD, version=str(version))
    symdb.index(folder)
    page.set_viewport_size(PHONE)
    page.goto("?package=app")
    page.locator("#providers").get_by_role("link", name="core").click()
    expect(page.locator(".legend")).to_contain_text(["–"])
    expect(page.locator(".legend")).to_contain_text(["?"])
    page.locator(".grid tr").nth(2).locator("button").last.click()
    expect(page.locator("#missing h3")).to_be_in_viewport()
    assert 0 <= page.locator(".grid tr").nth(2).locator("th").bounding_box()["x"] < 50
    page.reload()
    expect(page.locator("#missing h3")).to_have_text("What core 1 lacks for app 28")
    expect(page.locator("#missing h3")).to_be_in_viewport()


def test_builds_of_one_version_that_disagree_are_named(page, symdb, folder):
    content = exporting("other", flags=["-Wl,-soname,libcore.so"])
    symdb.index(
        wheel(folder, "core", "1", {"core/libcore.so": content}, "cp312-cp312-linux_x86_64")
    )
    ask(page, OLD)
    expect(page.get_by_text("core-1-cp312-cp312-linux_x86_64.whl: lacks it")).to_be_visible()


def test_a_diagnosis_is_in_sentences_and_can_be_copied(page):
    ask(page, f"{ERROR}\ncore==2")
    headline = page.locator(".finding h3").first.inner_text()
    assert headline.startswith("core 2 ") and "`" not in page.locator("main").inner_text()
    assert copied(page, "Copy command") == page.locator("pre").first.inner_text()
    assert copied(page, "Copy diagnosis").startswith(headline[:20])
    assert copied(page, "Copy link") == page.url


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("PARSE", "lib::parse(int)"),
        ("core 2", "core-2-cp311"),
        ("my-scatter", "py-my-scatter"),
        ("core==9.9", "The indexed versions of core"),
        ("NODE_3.4.30", "Needed by 1 file"),
        ("libnobody.so.3", "No indexed build has it"),
    ],
)
def test_a_near_miss_is_no_dead_end(page, symdb, folder, text, shown):
    symdb.index(wheel(folder, "py_my_scatter", "1", {"s/m.so": needing("libx.so", "NODE_3.4.30")}))
    provider = exporting("f", script="NODE_3.4.30 { global: f; };")
    symdb.index(wheel(folder, "runtime", "1", {"r/libx.so": provider}))
    ask(page, text)
    expect(page.locator("main")).to_contain_text(shown)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda route: route.abort(), "The server cannot be reached."),
        (lambda route: route.fulfill(status=502, body="<html>Bad Gateway"), "HTTP 502"),
    ],
)
def test_a_server_that_fails_gets_a_plain_message_and_a_retry(page, fault, message):
    page.route("**/api/**", fault)
    ask(page, OLD)
    expect(page.get_by_role("alert")).to_contain_text(message)
    expect(page.locator("main")).not_to_contain_text("3 artifacts")
    page.unroute("**/api/**")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("h1")).to_have_text("lib::parse(int)")


def test_one_question_makes_one_entry_of_the_history(page):
    before = page.evaluate("history.length")
    page.locator("#box").fill(OLD)
    page.get_by_role("button", name="Ask").dblclick()
    page.locator("[name=python]").fill("3.11")
    page.keyboard.press("Enter")
    expect(page.locator("#filters")).to_contain_text("3.11")
    assert page.evaluate("history.length") == before + 2


def test_a_dropped_lock_is_checked_for_the_chosen_python(page, module_app):  # noqa: F811
    page.locator("[name=python]").fill("3.11")
    for pins, verdict in (
        ("core==2", "1 problem"),
        ("core==1", "No problems"),
        ("core==1\nelse==1", "could not be checked"),
    ):
        drop(page, "pins (1).txt", f"app==2\n{pins}\n")
        expect(page.locator("#verdict")).to_contain_text(verdict)
    page.reload()
    expect(page.locator("h1")).to_have_text("Open the file again")


def test_a_chosen_file_is_known_by_its_content(page, venv, folder, tmp_path, module_app):  # noqa: F811
    venv.install(module_app, *folder.glob("core-2-*"))
    venv.doctor("--report", tmp_path / "report.txt")
    (tmp_path / "log.lock").write_text(ERROR, encoding="utf-16")
    for file, shown in (
        (tmp_path / "report.txt", "1 problem"),
        (tmp_path / "log.lock", "Missing lib::parse(int)"),
        (next(folder.glob("app-*")), "on the command line"),
    ):
        page.locator("#file").set_input_files(file)
        expect(page.locator("main")).to_contain_text(shown)
