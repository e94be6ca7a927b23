"""The page in headless Chromium: the one on PATH or, with none there, Playwright's own."""

import shutil
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

from verify.report import write_pages

pytestmark = pytest.mark.browser
REPORTS = Path(__file__).parents[3] / "reports"
SOURCES = ["paper", "marked_up", *(["shipped"] if (REPORTS / "audit.json").exists() else [])]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright  # Only this environment has it.

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-browser")
        )


@pytest.fixture(params=SOURCES)
def report(request, publish, tmp_path):
    if request.param != "shipped":
        return publish(*request.getfixturevalue(request.param)) / "index.html"
    shutil.copytree(REPORTS, tmp_path, dirs_exist_ok=True)
    write_pages(tmp_path)
    return tmp_path / "index.html"


@pytest.fixture
def page(browser):
    with browser.new_context(offline=True) as context:
        yield context.new_page()


def test_it_loads_silently_and_asks_for_nothing(page, report):
    heard, requests = [], []
    for event in "console", "pageerror", "dialog":
        page.on(event, heard.append)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    assert (heard, requests) == ([], [report.as_uri()])
    assert page.locator("script").count() == 0
    assert report.stat().st_size < 3_000_000


def test_its_links_work(page, report):
    page.goto(report.as_uri())
    ids = page.eval_on_selector_all("[id]", "all => all.map(one => one.id)")
    for link in map(urlsplit, page.eval_on_selector_all("a", "all => all.map(one => one.href)")):
        assert link.scheme == "file"
        assert Path(url2pathname(link.path)).is_file()
        assert not link.fragment or link.fragment in ids
    page.locator(".summary li a").first.click()
    assert page.locator("article:target").bounding_box()["y"] < page.viewport_size["height"]


@pytest.mark.parametrize(
    ("width", "media"), [(320, "screen"), (760, "screen"), (1280, "screen"), (690, "print")]
)
def test_it_never_scrolls_sideways(page, report, width, media):
    page.set_viewport_size({"width": width, "height": 700})
    page.emulate_media(media=media)
    page.goto(report.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_each_arrow_of_a_proof_joins_its_two_claims(page, publish, paper):
    page.goto((publish(*paper) / "index.html").as_uri())
    proof = page.locator(".graph").first
    boxes = {node.locator(".id").inner_text(): node.bounding_box() for node in proof.locator(".node").all()}

    def at(x, y):
        near = (n for n, b in boxes.items() if b["x"] - 5 < x and b["y"] - 2 < y < b["y"] + b["height"] + 2)
        return next(near, None)

    arrows = {}
    for arrow in proof.locator("i").all():
        box = arrow.bounding_box()
        ends = at(box["x"], box["y"]), at(box["x"] + box["width"], box["y"] + box["height"])
        arrows[ends] = arrow.get_attribute("class")
    assert arrows == {
        ("p.one", "p.middle"): "broken",
        ("p.middle", "p.lemma"): "broken",
        ("p.one", "p.bold"): None,
    }
