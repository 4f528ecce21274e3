"""The report's page on runs of many kinds. test_page_views.py works with the page of one mixed fleet."""

from ansible_collections.nvmefleet.bench.plugins.plugin_utils._stats.figures import microseconds

from support.browsing import clipped, drawn, lay_out, saved, visit
from support.fleets import (
    P3700,
    P4800X,
    READ_1,
    as_plain_fio,
    drive,
    finish,
    fleet,
    host,
    report_of,
    report_on,
    store,
    troubled_fleet,
)
from support.odd_names import ODD, TEXT


def test_odd_names_stay_text_and_their_links_work(odd, open_page):
    page = open_page(odd.path / "report.html")
    assert clipped(page) == []
    assert {line["Host"] for line in saved(page.locator("#hosts .list"))} == {
        "'" * name.startswith("=") + name for name in TEXT
    }
    for name in TEXT:
        page.locator("#hosts td + td").get_by_role("link", name=name, exact=True).click()
        drawn(page)
        assert page.text_content("#view h1").endswith(f" {name}")
        assert name in page.text_content("#settings")
        assert name != TEXT[-1] or clipped(page) == []
        visit(page, "")
    page.fill("#search", ODD[0])
    assert page.locator("#view tbody tr").count() == 2  # One host has a drive, and one is missing.
    assert page.evaluate("[window.ran, document.images.length, document.scripts.length]") == [None, 0, 2]


def test_a_report_on_nothing_opens(folder, open_page):
    report_of(folder, lost={"a": {"reason": "unreachable", "absent": True}})
    assert "nothing was measured" in open_page(folder.path / "report.html").inner_text("#verdict")


CONTRAST = """selector => {
  const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(v => (v / 255) ** 2.2)
    .reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
  const [ink, paper] = [getComputedStyle(document.querySelector(selector)).color,
    getComputedStyle(document.body).backgroundColor].map(light);
  return ink / paper;
}"""


def test_the_text_has_contrast_in_light_and_dark_and_on_paper(folder, open_page):
    report_of(folder, *fleet(3, series=True), fleet_report_spec="p4800x")
    page = open_page(folder.path / "report.html")
    assert page.locator("h1, h2").all_inner_texts()[:2] == ["PASS Run r1", "Drives to look at"]
    assert [page.locator(f"{part} figure").count() for part in ("#points", "#load")] == [6 * 3, 2]
    for media, scheme, dark in (("screen", "light", False), ("screen", "dark", True), ("print", "dark", False)):
        page.emulate_media(media=media, color_scheme=scheme)
        for selector in ("h2", ".quiet", "a"):
            ratio = page.evaluate(CONTRAST, selector)
            assert (ratio if dark else 1 / ratio) > 4.5


def test_a_large_fleet_is_a_small_page_with_the_bad_drives_first_and_no_list_cut_short(folder, open_page):
    limits = [{"point": READ_1, "metric": "mean_ns", "max": "5us"}]
    finish(store(folder, *troubled_fleet(300, {READ_1: P4800X[READ_1]})), fleet_report_limits=limits)
    assert (folder.path / "report.html").stat().st_size < 150_000
    page = open_page(folder.path / "report.html")
    assert page.locator("#attention td:first-child b").all_inner_texts()[:3] == ["node0100", "node0299", "node0150"]
    assert page.locator("*").count() < 3000
    page.fill("#heat input", "PHKS0242")
    assert page.locator("#heat td:first-child").all_inner_texts() == ["node0242"]
    page.fill("#heat input", "")
    assert page.locator("#heat td:first-child").first.inner_text() == "node0150"
    page.select_option("#heat select", "IOPS")
    assert page.locator("#heat td:first-child").first.inner_text() == "node0100"
    lay_out(page, "A4")
    assert [page.locator(f"{part} tbody tr").count() for part in ("#attention", "#hosts")] == [300, 300]
    lay_out(page, "desktop")
    page.locator("#checks").get_by_role("link", name="300 fail").click()
    page.locator("#view").get_by_role("button", name="Show all").click()
    drives = page.locator("#view td:nth-child(2)").all_inner_texts()
    assert (drives[0], len(set(drives))) == ("PHKS0100", 300)


def test_the_heat_map_has_every_figure_of_many_points(folder, open_page):
    points = {f"point{number}": P4800X[READ_1] for number in range(30)}
    finish(store(folder, *(host(f"h{slower}", drive("A", points, slower=slower)) for slower in (1, 200))))
    page = open_page(folder.path / "report.html")
    assert clipped(page) == []
    lay_out(page, "phone")
    figures = page.locator("#heat tr:first-child td + td").all_inner_texts()
    assert len(figures) == 30 and all(195 < float(each) < 205 for each in figures)


def test_bounds_are_shown_whole(folder, open_page, tmp_path):
    files = [as_plain_fio(tmp_path / f"{name}.json", figures) for name, figures in (("a", P4800X), ("b", P3700))]
    low, high = report_on(folder, *files)["points"][0]["bounds_ns"]["p99"]
    page = open_page(folder.path / "report.html")
    for part in ("#summary", "#points"):
        assert f"{microseconds(low)}..{microseconds(high)}" in page.inner_text(part)
    assert clipped(page) == []
    visit(page, "#host=a")
    assert page.locator("#figures tbody tr").count() == len(P4800X)


def test_the_models_of_a_suite_share_its_charts(folder, open_page):
    records = [host("a", drive("A")), host("b", drive("B", P3700))]
    records[1]["drives"][0]["drive"]["model"] = "flash"
    curves = [{"name": "reads", "points": [READ_1], "xs": [1]}]
    suites = [{"name": x, "x": x, "y": ["iops"], "curves": curves, "stop_early": False} for x in ("point", "depth")]
    finish(store(folder, *(each | {"suites": suites} for each in records)))
    page = open_page(folder.path / "report.html")
    widths = page.locator("#suites .bar").evaluate_all("bars => bars.map(bar => parseFloat(bar.style.width))")
    assert widths == [100, round(100 * P3700[READ_1][0] / P4800X[READ_1][0], 1)]
    assert page.locator("#suites .plot .legend").all_text_contents() == ["reads, INTEL SSDPED1K375GAreads, flash"]
