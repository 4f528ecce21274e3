"""Working with the page of a mixed fleet: its counts, its search, its views and its exports."""

import csv
import json
import statistics

import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._stats.figures import microseconds

from support.browsing import clipped, drawn, saved, visit
from support.fleets import READ_1
from support.page_runs import mixed_run

LATENCIES = ("mean", "p50", "p99", "p99.9", "p99.99", "p99.999", "max")
OPTANE = "INTEL SSDPED1K375GA"
SLOW = "#host=node03&drive=PHKS0003A"

# Opens each view in turn, shows all of each list there, and gives the texts of what the selector finds.
TEXTS_IN_VIEWS = """async ([views, selector]) => {
  const found = [];
  for (const view of views) {
    if (location.hash !== view) await new Promise(done => {
      addEventListener("hashchange", done, { once: true });
      location.hash = view;
    });
    const buttons = [...document.querySelectorAll("#view button")];
    buttons.filter(button => button.textContent === "Show all" && !button.hidden).forEach(button => button.click());
    found.push([...document.querySelectorAll(selector)].map(each => each.textContent));
  }
  return found;
}"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return mixed_run(tmp_path_factory.mktemp("mixed"))


@pytest.fixture
def page(run, open_page):
    return open_page(run.path / "report.html")


@pytest.fixture(scope="module")
def report(run):
    return json.loads(run.report_file.read_text())


def lines_of(path):
    with (path / "drives.csv").open(newline="") as stream:
        return list(csv.DictReader(stream))


def shown(line):
    """A line of drives.csv, rounded as the page says that it rounds."""
    return [f"{float(line['iops']):,.0f}", *(microseconds(float(line[f"{name}_ns"])) for name in LATENCIES)]


def in_each_drives_view(page, report, selector):
    views = [f"#host={each['host']}&drive={each['id']}" for each in report["drives"]]
    return zip(report["drives"], page.evaluate(TEXTS_IN_VIEWS, [views, selector]), strict=True)


def test_every_count_equals_the_length_of_its_list(page):
    counts = set()
    for view in ("", "#list=fail", "#list=hosts", "#point=0"):
        visit(page, view)
        page.get_by_role("button", name="Show all").evaluate_all("buttons => buttons.forEach(each => each.click())")
        links = page.locator("a[data-count]").evaluate_all("links => links.map(a => [a.hash, a.textContent])")
        counts |= {(href, int(text.removeprefix("All ").split()[0])) for href, text in links}
    assert {href[1:].partition("=")[0] for href, _count in counts} == {"list", "findings", "limit", "point", "host"}
    views = [href for href, _count in counts]
    lists = page.evaluate(TEXTS_IN_VIEWS, [views, "#view .main .items :is(tbody tr, li)"])
    assert {(href, len(set(items))) for href, items in zip(views, lists, strict=True)} == counts
    visit(page, "")
    assert page.locator("#comparisons a[data-count]").count() == page.locator("#comparisons tbody tr").count()


def test_the_lists_by_verdict_are_those_of_the_report(page, report):
    for verdict in ("fail", "incomplete", "pass"):
        visit(page, f"#list={verdict}")
        expected = [(each["id"], verdict) for each in report["drives"] if each["verdict"] == verdict]
        assert [(line["Drive"], line["Verdict"]) for line in saved(page.locator(".main"))] == expected
    visit(page, "#list=hosts")
    hosts = {line["Host"]: line["Verdict"] for line in saved(page.locator(".main"))}
    assert len(hosts) == report["hosts"]["expected"]
    assert (hosts["node03"], hosts["node00"], hosts["gone2"]) == ("fail", "incomplete", "fail missing")


def test_each_drives_view_equals_drives_csv(page, run, report):
    lines = lines_of(run.path)
    for drive, texts in in_each_drives_view(page, report, "#view h1 .tag, #figures .figure"):
        own = [line for line in lines if line["drive"] == drive["id"]]
        assert [text.rstrip("*") for text in texts] == [
            own[0]["verdict"],
            *(cell for line in own for cell in shown(line)),
        ]


def test_each_drives_view_has_its_findings_in_the_words_of_the_report(page, report):
    for drive, texts in in_each_drives_view(page, report, "#findings li div"):
        own = [each["message"].partition(": ")[2] for each in report["findings"] if each["drive"] == drive["id"]]
        endings = [text.replace("\u00a0µs", " us") for text in texts]
        assert len(endings) == len(own)
        assert [message for message in own if not any(text.endswith(message) for text in endings)] == []


def test_a_drive_stands_beside_its_peers_its_baseline_and_its_limits(page, run, report):
    visit(page, SLOW)
    first = saved(page.locator("#figures .list"))[0]
    peers = [each for each in lines_of(run.path) if (each["point"], each["firmware"]) == (READ_1, "E2010475")]
    assert float(first["Peers' IOPS"]) == pytest.approx(statistics.median(float(each["iops"]) for each in peers), abs=1)
    assert float(first["Baseline's IOPS"]) == pytest.approx(25 * float(first["IOPS"]), rel=0.02)
    assert first["p99.999 µs"].endswith("*") and not first["p99.99 µs"].endswith("*")
    results = [each["result"] for each in report["checks"] if each["drive"] == "PHKS0003A"]
    assert [line["Result"] for line in saved(page.locator("#limits .list"))] == sorted(results)
    visit(page, "#host=node01&drive=PHKS0001A")
    smart = saved(page.locator("#smart .list"))
    assert {"Field": "media errors", "Before": "0", "After": "4"} in smart
    assert "temperature (C)" in [row["Field"] for row in smart]


def test_the_search_finds_hosts_serials_and_missing_hosts_and_the_url_keeps_the_view(run, open_page):
    page = open_page(run.path / "report.html", "#host=node05")
    assert page.locator("#drives td:nth-child(2)").all_inner_texts() == ["PHKS0005A", "PHKS0005B", "PHKS0005F"]
    for text, hosts in (("node07", ["node07"] * 3), ("gone+", ["gone+1"]), ("none", []), ("phks0003a", ["node03"])):
        page.fill("#search", text)
        assert page.locator("#view td:first-child").all_inner_texts() == hosts
    page.get_by_role("link", name="PHKS0003A").click()
    page.reload()
    drawn(page)
    assert page.url.endswith(SLOW) and page.inner_text("#view h1") == "FAIL PHKS0003A"
    for title, search in (("1 found for “phks0003a”", "phks0003a"), ("FAIL node05", "")):
        page.go_back()
        drawn(page)
        assert (page.inner_text("#view h1"), page.input_value("#search")) == (title, search)
    visit(page, "#host=gone+1")
    assert "This host is missing: unreachable" in page.inner_text("#view")
    visit(page, "#host=node0")
    assert page.inner_text("#view") == "This run has no host “node0”"


def test_a_list_is_copied_whole_as_it_is_filtered(page):
    page.evaluate("addEventListener('copy', event => { window.copied = event.target.value; })")
    page.fill("#hosts input", "E2010324")
    page.locator("#hosts").get_by_role("button", name="Copy").click()
    expected = [f"node{number:02}\tPHKS{number:04}B\t{OPTANE}\tfirmware: E2010324" for number in (5, 10, 11)]
    assert page.evaluate("window.copied").splitlines()[1:] == expected


def test_models_share_a_chart_and_a_scale(page, report):
    card = page.locator("#points .card").first
    legend = card.locator(".plot .legend").first.text_content()
    assert OPTANE in legend and "INTEL SSDPEDMD800G4" in legend
    ratio = report["comparisons"][0]["sides"][1]["figures"]["iops"]["ratio"]
    long, short = card.locator(".bar").evaluate_all("bars => bars.map(bar => bar.getBoundingClientRect().width)")
    assert short / long == pytest.approx(ratio, rel=0.02)
    assert f"{ratio:.3g}x" in page.inner_text("#comparisons")


def test_a_card_has_the_true_worst_of_each_column_and_one_colour_for_a_drive(page, run):
    visit(page, "#point=0")
    lines = [each for each in lines_of(run.path) if (each["point"], each["model"]) == (READ_1, OPTANE)]
    latencies = [[float(line[f"{name}_ns"]) for line in lines] for name in LATENCIES]
    worst, median = (
        page.locator(f"#view tr:has-text('{which} of each column') td").all_inner_texts()[2:]
        for which in ("Worst", "Median")
    )
    assert worst == [microseconds(max(each)) for each in latencies]
    assert list(map(float, median)) == pytest.approx([statistics.median(each) / 1000 for each in latencies], abs=0.1)
    assert "Worst drive by p99: node03 PHKS0003A" in page.inner_text("#view .card")
    keys = "links => links.map(a => [a.textContent, a.parentElement.querySelector('path').getAttribute('stroke')])"
    colours = [tuple(each) for each in page.locator("#view .legend a").evaluate_all(keys)]
    assert len(colours) > len(set(colours)) == len(dict(colours)) == len(set(dict(colours).values()))


@pytest.mark.parametrize("view", ["", SLOW, "#host=node05", "#list=fail", "#point=2", "#limit=0&result=fail"])
def test_nothing_is_clipped_on_a_phone_a_desktop_or_paper(run, open_page, view):
    assert clipped(open_page(run.path / "report.html", view)) == []


def test_the_check_for_clipping_sees_a_table_that_is_too_wide(run, open_page):
    page = open_page(run.path / "report.html", "#list=missing")
    page.add_style_tag(content="td { min-width: 1300px; }")
    assert {fault.partition(":")[0] for fault in clipped(page)} == {"phone", "desktop", "A4"}


def test_the_verdict_and_its_reasons_read_without_javascript(browser, run, report):
    page = browser.new_page(java_script_enabled=False, offline=True)
    page.goto((run.path / "report.html").as_uri(), timeout=0)
    text = page.inner_text("#verdict", timeout=0).replace("\u00a0µs", " us")
    page.close()
    assert text.startswith("FAIL Run nightly")
    assert [reason for reason in report["reasons"][:6] if reason not in text] == []
