"""The report's files, each read by the kind of program that it is for."""

import csv
import json
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._stats.figures import microseconds
from fleets import (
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
from playwright.sync_api import sync_playwright

ODD = (
    "</script><script>window.ran=1</script>",
    '=cmd|"/c calc"!A1',
    '{{ 7*7 }} "quoted" back\\slash',
    "../../up\nand\x1b[2J\x00",
    "<img src=x onerror=window.ran=1>&amp;" + "é" * 200,
)
TEXT = [name.replace("\n", " ").replace("\x1b", "?").replace("\x00", "?") for name in ODD]


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    """A run in which every name is odd, and which has something of everything."""
    root = tmp_path_factory.mktemp("odd")
    figures = {READ_1: P4800X[READ_1], ODD[0]: P4800X["randread-4k-qd16"]}

    def records(slower):
        return [host(name, drive(name, figures, slower=slower**n), kernel=name) for n, name in enumerate(ODD)]

    store(RunFolder(root / "r0"), *records(1))
    folder = store(RunFolder(root / "r1"), *records(2), lost={ODD[0] + "2": {"reason": ODD[4], "absent": True}})
    criteria = {"fleet_report_spec": "p4800x", "fleet_report_baseline": str(root / "r0"), "fleet_report_group_by": "x"}
    folder.report = finish(folder, {key: {"x": ODD[0]} for key in ODD}, **criteria)
    return folder


def test_file_names_and_the_terminal(odd):
    assert len(list((odd.path / "hosts").iterdir())) == len(ODD)
    assert sorted(path.name for path in odd.path.parent.iterdir()) == ["r0", "r1"]
    assert odd.table_file.read_text().replace("\n", "").isprintable()


def test_the_csv_has_each_drive_and_no_formula(odd):
    with (odd.path / "drives.csv").open(newline="", encoding="utf-8") as stream:
        lines = [line for line in csv.DictReader(stream) if line["point"] == READ_1]
    assert {line["host"] for line in lines} == {"'" * name.startswith("=") + name for name in TEXT}
    row = odd.report["points"][0]
    assert sum(int(line["ios"]) for line in lines) == row["ios"]
    assert [sum(float(line[name]) for line in lines) for name in ("io_share", "tail_share")] == pytest.approx([1, 1])
    (worst,) = (line for line in lines if line["drive"] == TEXT[-1])
    assert int(worst["p99_interval_low_ns"]) < int(worst["p99_ns"]) == row["worst"]["p99_ns"]
    assert worst["outlier"].startswith("IOPS")


def test_junit_fails_what_failed_and_skips_what_is_undecided(odd):
    root = ElementTree.parse(odd.path / "junit.xml").getroot()
    spec = root.find("testsuite[@name='p4800x']")
    results = [check["result"] for check in odd.report["checks"]]
    counted = [len(spec.findall(path)) for path in ("testcase", "testcase/failure", "testcase/skipped")]
    assert counted == [len(results), results.count("fail"), results.count("undecided")]
    assert counted == [int(spec.get(name)) for name in ("tests", "failures", "skipped")]
    assert min(counted) > 0
    assert {case.get("classname") for case in spec} == {f"{name} {name}" for name in TEXT}
    assert root.find("testsuite[@name='baseline']/testcase/failure") is not None


def test_promtool_accepts_the_metrics(odd):
    text = (odd.path / "report.prom").read_text(encoding="utf-8")
    checked = subprocess.run(["promtool", "check", "metrics"], input=text.encode(), capture_output=True, check=False)
    assert (checked.returncode, checked.stdout + checked.stderr) == (0, b"")
    samples = dict(line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#"))
    assert len(samples) == text.count("\nnvmefleet_")
    assert samples['nvmefleet_verdict{verdict="fail"}'] == "1"
    (p99,) = (
        v for k, v in samples.items() if k.startswith(f'nvmefleet_latency_seconds{{point="{READ_1}"') and '"p99"' in k
    )
    assert float(p99) == odd.report["points"][0]["latency_ns"]["p99"] / 1e9
    assert f"host={json.dumps(ODD[2])}" in text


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
