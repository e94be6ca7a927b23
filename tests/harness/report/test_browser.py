"""The page in the Chromium and the Firefox on PATH, headless. Each is asked through JavaScript alone."""

import base64
import io
import shutil
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

from verify.report import write_pages

pytestmark = pytest.mark.browser
REPORTS = Path(__file__).parents[3] / "reports"
UNFOLD = "document.querySelectorAll('details').forEach(one => one.open = true)"
# Whatever passes the edge of its claim or of the window, or hides a part of itself, and does not scroll.
CUT_OFF = """[...document.querySelectorAll('math, table, td, code, dd, .node, svg, .long')].filter(one => {
    if (one.parentElement.closest('.long, .tables > div')) return false;
    const [box, frame] = [one, one.closest('article, body')].map(each => each.getBoundingClientRect());
    const spills = !one.matches('.long') && one.clientWidth && one.scrollWidth > one.clientWidth + 8;
    return box.left < frame.left - 1 || box.right > frame.right + 1 || spills;
}).map(one => one.outerHTML.slice(0, 200))"""
SMALLEST = """Math.min(99, ...[...document.querySelectorAll('math, td')]
    .map(one => parseFloat(getComputedStyle(one).fontSize)))"""


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright  # Only this environment has it.

    with sync_playwright() as playwright:
        program = shutil.which("chromium") or shutil.which("chromium-browser")
        page = playwright.chromium.launch(executable_path=program).new_context(offline=True).new_page()
        yield SimpleNamespace(
            page=page,
            narrowest=320,
            visit=page.goto,
            reload=page.reload,
            ask=page.evaluate,
            resize=lambda width: page.set_viewport_size({"width": width, "height": 700}),
            pdf=page.pdf,
        )


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    from marionette_driver.marionette import Marionette

    folder, program = (
        tmp_path_factory.mktemp("firefox"),
        shutil.which("firefox-esr") or shutil.which("firefox"),
    )
    driver = Marionette(
        bin=str(Path(program).resolve()),
        port=0,
        headless=True,
        workspace=str(folder),
        gecko_log=str(folder / "log"),
        prefs={"ui.useOverlayScrollbars": 1},  # As on a phone.
    )
    driver.start_session()
    yield SimpleNamespace(
        narrowest=500,  # Its window will go no narrower, but this is a phone's layout already.
        visit=driver.navigate,
        reload=driver.refresh,
        ask=lambda script: driver.execute_script(f"return {script}"),
        resize=lambda width: driver.set_window_rect(width=width, height=800),
        pdf=lambda: base64.b64decode(driver._send_message("WebDriver:Print", {}, key="value")),
    )
    driver.cleanup()


@pytest.fixture(params=["chromium", "firefox"])
def browser(request):
    browser = request.getfixturevalue(request.param)
    browser.visit("about:blank")
    browser.resize(1280)
    return browser


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    folder = shutil.copytree(REPORTS, tmp_path_factory.mktemp("shipped"), dirs_exist_ok=True)
    write_pages(folder)
    return folder


@pytest.fixture(params=["paper", "marked_up", "detailed", "chained", "shipped"])
def report(request, publish):
    source = request.getfixturevalue(request.param)
    return (source if request.param == "shipped" else publish(*source)) / "index.html"


def visible(browser, selector):
    every = f"[...document.querySelectorAll('{selector}')]"
    return set(
        browser.ask(f"{every}.filter(one => one.checkVisibility()).map(one => one.closest('[id]').id)")
    )


def test_it_loads_silently_and_asks_for_nothing(chromium, report):
    heard, requests = [], []
    for event in "console", "pageerror", "dialog":
        chromium.page.on(event, lambda event: heard.append(event))
    chromium.page.on("request", lambda request: requests.append(request.url))
    chromium.visit(report.as_uri())
    assert (heard, requests) == ([], [report.as_uri()])
    assert chromium.ask("document.scripts.length") == 0
    assert report.stat().st_size < 3_000_000


def test_its_links_work(chromium, report):
    chromium.visit(report.as_uri())
    ids = chromium.ask("[...document.querySelectorAll('[id]')].map(one => one.id)")
    for link in map(urlsplit, chromium.ask("[...document.links].map(one => one.href)")):
        assert link.scheme == "file"
        assert Path(url2pathname(link.path)).is_file()
        assert not link.fragment or link.fragment in ids
    chromium.page.locator(".summary li a").first.click()
    assert 0 <= chromium.page.locator("article:target").bounding_box()["y"] < 700


def test_nothing_is_cut_off(browser, report):
    browser.visit(report.as_uri())
    browser.ask(UNFOLD)
    for width in browser.narrowest, 760, 900, 1280:
        browser.resize(width)
        assert browser.ask("[innerWidth, document.documentElement.scrollWidth]") == [width, width]
        assert browser.ask(CUT_OFF) == [], width
        assert browser.ask(SMALLEST) >= 12, width


def test_a_sum_and_its_term_share_a_line(browser, publish, claim):
    formula = (
        r"\sum_{i=1}^m \left(\frac{4 L}{\Delta_i^2} + 1\right) \Delta_i = \sum_{i=1}^m \left(n_i + 1\right) x"
    )
    browser.visit((publish(claim("a", formula=formula)) / "index.html").as_uri())
    lefts = browser.ask(
        "[...document.querySelectorAll('math > *')].map(one => one.getBoundingClientRect().left)"
    )
    assert len(lefts) > 5
    assert lefts == sorted(lefts)


def test_a_piece_with_several_sums_does_not_run_into_the_next(browser, publish, claim):
    formula = r"\sum_{j=1}^n p_j \sum_{t=1}^T y_t \prod_{i=1}^t x_i = 1"
    browser.visit((publish(claim("a", formula=formula)) / "index.html").as_uri())
    spills = browser.ask(
        "[...document.querySelectorAll('math')].map(one => one.scrollWidth - one.clientWidth)"
    )
    assert spills
    assert max(spills) <= 2


def test_details_unfold_on_a_click_a_link_and_in_print(browser, publish, detailed):
    from pypdf import PdfReader

    address = (publish(*detailed) / "index.html").as_uri()
    browser.visit(address)
    assert visible(browser, "article dl") == set()
    assert "outside the assumptions" in " ".join(
        p.extract_text() for p in PdfReader(io.BytesIO(browser.pdf())).pages
    )
    browser.ask("document.querySelector('article summary').click()")
    browser.visit(f"{address}#d.least")
    assert visible(browser, "article dl") == {"d.proof", "d.least"}


def test_the_filter_keeps_one_verdict_and_whatever_is_linked_to(browser, publish, detailed):
    address = (publish(*detailed) / "index.html").as_uri()
    browser.visit(address)
    browser.ask("document.querySelector('[value=refuted]').click()")
    assert visible(browser, "article") == {"d.least", "d.order"}
    assert visible(browser, ".summary li") == {"_answer_d.least", "_answer_d.order"}
    browser.visit(f"{address}#d.proof")
    assert visible(browser, "article") == {"d.least", "d.order", "d.proof"}
    browser.ask("document.querySelector('[value=all]').click()")
    assert visible(browser, "article") == {result.id for result in detailed}


def test_a_linked_claim_stays_in_view_through_a_filter_and_a_reload(browser, publish, claim, refuted):
    results = [(claim if n % 3 else refuted)(f"c{n}", statement="It holds.") for n in range(120)]
    browser.visit((publish(*results) / "index.html").as_uri() + "#c61")
    browser.ask("new Promise(done => setTimeout(done, 800))")
    browser.ask("document.querySelector('[value=refuted]').click()")
    browser.ask("new Promise(done => setTimeout(done, 300))")
    browser.reload()
    assert 0 <= browser.ask("document.getElementById('c61').getBoundingClientRect().top") < 600


def test_the_keyboard_unfolds_routine_steps_and_scrolls_a_formula(chromium, publish, chained):
    page = chromium.page
    chromium.resize(360)
    chromium.visit((publish(*chained) / "index.html").as_uri())
    assert not page.get_by_text("Signs first.").is_visible()
    page.locator(".routine summary").focus()
    page.keyboard.press("Enter")
    assert page.get_by_text("Signs first.").is_visible()
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    page.wait_for_timeout(500)
    assert chromium.ask("document.activeElement.matches('.long') && document.activeElement.scrollLeft") > 0


def test_each_arrow_of_a_proof_joins_its_two_claims(browser, publish, paper):
    browser.visit((publish(*paper) / "index.html").as_uri())
    nodes, arrows = (
        browser.ask(
            f"[...document.querySelector('.graph').querySelectorAll('{selector}')]"
            f".map(one => [one.{name}, one.getBoundingClientRect().toJSON()])"
        )
        for selector, name in ((".node", "querySelector(`.id`).innerText"), ("i", "className"))
    )

    def at(x, y):
        return next((id for id, b in nodes if b["left"] - 5 < x and b["top"] - 2 < y < b["bottom"] + 2), None)

    assert {(at(b["left"], b["top"]), at(b["right"], b["bottom"])): kind for kind, b in arrows} == {
        ("p.one", "p.middle"): "broken",
        ("p.middle", "p.lemma"): "broken",
        ("p.one", "p.bold"): "",
    }
