"""The page on the built-in index, at the server's default limits, in real Chromium.

Each question takes well under a second, so that a busy machine does not meet the time limit.
"""

import re

import pytest
from playwright.sync_api import expect

from harness import Symdb
from pages import PHONE, ask, browser, drop, opened  # noqa: F401

BROKEN = "numpy==2.0.2\npandas==1.5.3\n"
ERROR = "ImportError: libtorchtext.so: undefined symbol: _ZN5torch3jit17parseSchemaOrNameERKSs"


@pytest.fixture
def page(browser):  # noqa: F811
    with opened(browser, Symdb("@builtin")) as page:
        yield page


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("pytorch", "Packages with a similar name: torch"),
        ("libstdc++", "Provided by"),
        ("numpy<2", "numpy==1.26.4"),
        ("torchtext with torch", "torchtext (rows) with torch (columns)"),
        ("numpy pandas", "pandas (rows) with numpy (columns)"),
        ("snappy 1.1.10 to 1.2.2", "It is compatible"),
        ("pip install torch 'torchcodec<0.8' numpy", "torch==2.8.0"),
        ("torch\ntorchtext  # for the tokenizer", "torch==2.3.1"),
        ("numpy==2.0.2 pandas==1.5.3", "1 problem"),
        ("numpy==2.0.2\npandas==1.5.3", "1 problem"),
        (f"numpy==2.0.2  # against {ERROR}\npandas==1.5.3", "1 problem"),
        (f"#8 0.4 {ERROR}\n#8 ERROR: failed", "Missing torch::jit::parseSchemaOrName"),
        ("numpy 2.0.2 pandas 1.5.3", "1 problem"),
        ("numpy 2.0.2\npandas 1.5.3", "1 problem"),
        ("Successfully installed numpy-2.0.2 pandas-1.5.3 python-dateutil-2.9.0", "1 problem"),
        ("!pip install -q numpy==2.0.2 pandas==1.5.3 -i http://localhost/simple", "1 problem"),
        ("RUN pip install --no-cache-dir \\\n  torch torchtext && rm -r x", "torch==2.3.1"),
        ("conda install -c conda-forge snappy=1.1", "snappy==1.1.10"),
        ("pip install -r requirements.txt", "open or paste that file"),
        ("ModuleNotFoundError: No module named 'cv2'", "No error of a loader was found"),
        ("c10::impl", "names like"),
        ("some words\nabout nothing", "No error of a loader was found"),
    ],
)
def test_the_box_takes_what_people_type(page, text, shown):
    ask(page, text)
    expect(page.locator("main")).to_contain_text(shown)
    assert not re.search(r"(^|\s)--[a-z]", page.locator("main").inner_text())


def test_a_typed_word_has_a_next_page(page):
    ask(page, "TIFF")
    heading = page.locator("h1").inner_text()
    page.get_by_role("link", name="Next page").click()
    expect(page.get_by_role("navigation", name="Pages")).to_contain_text("101 to 200")
    expect(page.locator("h1")).to_have_text(heading)


def test_a_file_that_names_no_python_is_checked_and_leaves_no_filter(page):
    drop(page, "requirements.txt", f"# Pinned after {ERROR}\nnumpy==2.0.2\npandas==1.5.3\n")
    expect(page.locator("#verdict")).to_contain_text("1 problem")
    expect(page.locator("main")).to_contain_text("3.11 is assumed")
    page.get_by_label("For Linux with Python").fill("3.10")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#verdict")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("is assumed")
    ask(page, "numpy")
    expect(page.locator("h1")).to_have_text("numpy")
    assert "python" not in page.url


def test_a_broken_lock_leads_to_versions_that_go_together(page):
    ask(page, BROKEN)
    page.get_by_role("link", name="Pick versions of").click()
    expect(page.locator("#verdict pre")).to_contain_text("pandas==3.")
    ask(page, "pandas==1.5.3 numpy")
    expect(page.locator("main")).to_contain_text("Passed over")


def test_two_files_of_one_name_keep_their_own_results(page):
    drop(page, "pins.txt", "numpy==2.0.2\npandas==1.5.3\n")
    expect(page.locator("#verdict")).to_contain_text("1 problem")
    drop(page, "pins.txt", "numpy==1.26.4\npandas==1.5.3\n")
    expect(page.locator("#verdict")).not_to_contain_text("1 problem")
    page.go_back()
    expect(page.locator("#verdict")).to_contain_text("1 problem")


def test_a_check_names_its_own_target_and_a_wrong_one_can_be_mended(page):
    page.goto("?os=windows")
    drop(page, "pins.txt", "numpy==2.0.2\npandas==1.5.3\n")
    expect(page.locator("main")).to_contain_text("This answer is for Linux")
    expect(page.locator("#filters")).to_have_count(0)
    for glibc, shown in (("new", page.get_by_role("alert")), ("2.28", page.locator("#verdict"))):
        page.get_by_label("and glibc").fill(glibc)
        page.get_by_role("button", name="Apply").click()
        expect(shown).to_be_visible()
        expect(shown).not_to_contain_text("--")


def test_the_grid_opens_on_the_newest_and_keeps_its_cell(page):
    page.set_viewport_size(PHONE)
    page.goto("?consumer=torchtext&provider=torch")
    grid = page.locator(".grid").first
    newest = Symdb("@builtin").json("list", "torch", "--limit", "0")["artifacts"][-1]["version"]
    expect(grid.locator("th[scope=col]").first).to_contain_text(newest)
    expect(page.locator(".legend")).to_contain_text("ABI")
    grid.locator("tr").nth(6).locator("button").nth(20).click()
    page.locator("#missing a").first.click()
    expect(page.locator("h2").last).to_contain_text("Needed by")
    page.go_back()
    expect(page.locator("[aria-pressed=true]")).to_be_in_viewport()
    expect(page.locator("#missing h3")).to_be_in_viewport()


def test_importers_are_counted_from_the_first_page_and_all_can_be_seen(page):
    page.goto("?symbol=PyErr_WarnEx")
    more = page.locator("#needed details").first
    more.locator("summary").click()
    expect(more.locator("code").first).to_be_visible()
    for cell in page.locator("#needed tr td:nth-child(2)").all_inner_texts():
        versions = [[int(n) for n in re.findall(r"\d+", one)] for one in cell.split(", ")]
        assert versions == sorted(versions)
    page.get_by_role("link", name="Next page").click()
    expect(page.locator("#needed nav")).to_contain_text("501 to 1,000")
    assert int(re.sub(r"\D", "", page.locator("#needed h2").inner_text())) >= 1000


def test_back_returns_to_where_the_reader_was(page):
    page.goto("?search=cudaMemcpy")
    last = page.locator("main li a").last
    last.click()
    expect(page.locator("h2").last).to_contain_text("Needed by")
    page.go_back()
    expect(last).to_be_in_viewport()


def test_an_error_speaks_of_the_page_and_offers_a_way_on(page):
    page.goto("?consumer=torchvision&provider=torch&os=windows")
    expect(page.get_by_role("alert")).to_contain_text("the system windows.")
    expect(page.get_by_role("link", name="See the indexed packages")).to_be_visible()


def test_a_server_that_hangs_or_runs_out_of_time_gets_a_retry(page, browser):  # noqa: F811
    page.clock.install()
    page.route("**/api/**", lambda route: None)
    with page.expect_request("**/api/**"):
        ask(page, "crc32")
    page.clock.fast_forward(20_000)
    expect(page.get_by_role("alert")).to_contain_text("no answer in 15 seconds")
    expect(page.get_by_role("button", name="Try again")).to_be_visible()
    with opened(browser, Symdb("@builtin"), "--time-limit-ms", "1") as hurried:
        hurried.goto("?old=torch==2.3.1&new=torch==2.4.0")
        expect(hurried.get_by_role("alert")).to_contain_text("ran out of time")
        expect(hurried.get_by_role("button", name="Try again")).to_be_visible()
