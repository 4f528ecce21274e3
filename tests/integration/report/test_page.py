import shutil

import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._stats.figures import microseconds
from playwright.sync_api import sync_playwright

from support.fleets import (
    P3700,
    P4800X,
    READ_1,
    as_plain_fio,
    finish,
    fleet,
    report_of,
    report_on,
    store,
    troubled_fleet,
)
from support.odd_names import ODD


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


@pytest.fixture
def open_page(browser):
    """Every request is answered here, and any but the first is a fault, as is any error of the page's."""
    page, requests, errors = browser.new_page(viewport={"width": 1240, "height": 900}), [], []
    page.on("pageerror", errors.append)
    page.on("console", errors.append)

    def open_(folder):
        page.route("**", lambda route: requests.append(route) or route.fulfill(path=folder.path / "report.html"))
        page.goto("http://localhost/report.html")
        assert not page.locator("svg [d*=NaN], svg [cx=NaN], svg [cy=NaN]").count()
        return page

    yield open_
    page.close()
    assert (len(requests), errors) == (1, [])


def test_names_stay_text_on_the_page(odd, open_page):
    page = open_page(odd)
    assert page.evaluate("[window.ran, document.images.length, document.scripts.length]") == [None, 0, 2]
    for name in (ODD[0], ODD[2], ODD[4]):
        assert name in page.inner_text("#attention") + page.inner_text("#heat")
        assert name in page.inner_text("#hosts")


def test_a_report_on_nothing_opens(folder, open_page):
    report_of(folder, lost={"a": {"reason": "unreachable", "absent": True}})
    assert "nothing was measured" in open_page(folder).inner_text("#verdict")


CONTRAST = """selector => {
  const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(v => (v / 255) ** 2.2)
    .reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
  const [ink, paper] = [getComputedStyle(document.querySelector(selector)).color,
    getComputedStyle(document.body).backgroundColor].map(light);
  return ink / paper;
}"""


def test_three_hosts_in_light_and_dark_on_a_phone_and_on_paper(folder, open_page):
    report_of(folder, *fleet(3, series=True), fleet_report_spec="p4800x")
    page = open_page(folder)
    assert page.locator("h1, h2").all_inner_texts()[:2] == ["PASS Run r1", "Drives to look at"]
    assert [page.locator(f"{part} figure").count() for part in ("#points", "#load")] == [7 * 3, 2]
    assert page.locator("#heat td[title]").count() == 3 * 7
    for media, scheme, dark in (("screen", "light", False), ("screen", "dark", True), ("print", "dark", False)):
        page.emulate_media(media=media, color_scheme=scheme)
        for selector in ("h2", ".quiet"):
            ratio = page.evaluate(CONTRAST, selector)
            assert (ratio if dark else 1 / ratio) > 4.5
    for media, width in (("print", 720), ("screen", 390)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_1000_hosts_are_a_small_page_with_the_bad_ones_first(folder, open_page):
    finish(store(folder, *troubled_fleet(1000, {READ_1: P4800X[READ_1]})), fleet_report_spec="p4800x")
    assert (folder.path / "report.html").stat().st_size < 500_000
    page = open_page(folder)
    bad = {"node0333", "node0500", "node0999"}
    assert set(page.locator("#attention td b").all_inner_texts()[:3]) == bad
    assert set(page.locator("#heat td:first-child").all_inner_texts()[:2]) < bad
    assert page.locator("*").count() < 3000
    page.fill("#heat input", "PHKS0742")
    assert page.locator("#heat td:first-child").all_inner_texts() == ["node0742"]
    page.fill("#hosts input", "link width: x2")
    assert page.locator("#hosts td:first-child").all_inner_texts() == ["node0333"]
    page.fill("#heat input", "")
    page.select_option("#heat select", "IOPS")
    page.click("#heat button")
    assert page.locator("#heat td:first-child").first.inner_text() == "node0333"
    assert "80 of 1000 hosts" in page.inner_text("#heat")


def test_bounds_are_shown_whole(folder, open_page, tmp_path):
    files = [as_plain_fio(tmp_path / f"{name}.json", figures) for name, figures in (("a", P4800X), ("b", P3700))]
    low, high = report_on(folder, *files)["points"][0]["bounds_ns"]["p99"]
    page = open_page(folder)
    for part in ("#summary", "#points"):
        assert f"{microseconds(low)}..{microseconds(high)}" in page.inner_text(part)
