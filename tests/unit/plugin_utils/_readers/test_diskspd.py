import pytest

from support.fleets import report_on
from support.paths import CORPUS, published
from support.reports import said
from support.tool_outputs import DISKSPD_XML


@published
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-16", "  \r\n")])
@pytest.mark.parametrize(
    ("file", "name", "p99s_ns"),
    [
        ("diskspd-xml/2.0.21a-latency.xml", "randrw70-4k-qd1", {"read": 21_897_000, "write": 4_184_000}),
        ("diskspd-text/2.0.21-readwrite.txt", "randrw70-4k-qd1", {"read": 877_000, "write": 6_107_000}),
        ("diskspd-text/2.2.0-single-group.txt", "randwrite-4k-qd64", {"write": 161_752_000}),
    ],
)
def test_the_published_files(read, file, name, p99s_ns, encoding, line_end):
    content = (CORPUS / file).read_text().replace("\n", line_end).encode(encoding)
    rows = [row for row in read(content)["points"] if row["direction"] != "all"]
    assert {(row["name"], row["engine"], row["latency_ns"]["p99"]) for row in rows} == {(name, "diskspd", None)}
    assert {row["direction"]: row["bounds_ns"]["p99"] for row in rows} == {key: [ns] * 2 for key, ns in p99s_ns.items()}


@published
def test_no_latency_is_invented(folder):
    (row,) = report_on(folder, CORPUS / "diskspd-xml/*no-latency.xml")["points"]
    assert (row["name"], row["iops"] > 700, row["latency_kind"], row["bounds_ns"]) == ("read-64k-qd8", True, "none", {})
    assert set(row["latency_ns"].values()) == {None}


@published
def test_bounds_across_hosts_hold_the_figure_that_diskspd_gives_for_both_directions(folder):
    rows = report_on(folder, CORPUS / "diskspd-text/2.0*")["points"]
    low, high = next(row for row in rows if row["direction"] == "all")["bounds_ns"]["p99"]
    assert low <= 4_713_000 <= high


def test_bounds_allow_for_the_rounding(read):
    rows = read(DISKSPD_XML, DISKSPD_XML.replace("0.012", "0.013"))["points"]
    assert [(row["drives"], row["bounds_ns"]["p99"][1]) for row in rows] == [(2, 19_500)] * 3
    assert rows[1]["bounds_ns"]["p99"][0] == 18_500


def test_one_step_of_the_rounding_is_no_regression(read, folder, tmp_path):
    (tmp_path / "before").mkdir()
    (tmp_path / "before/host0.xml").write_text(DISKSPD_XML)
    report_on(folder, tmp_path / "before")
    report = read(DISKSPD_XML.replace("0.012", "0.013"), fleet_report_baseline=str(folder.path))
    assert {each["result"] for each in report["baseline"]["points"]} == {"no change"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        ("<Results></Results>", "no results"),
        (DISKSPD_XML[:-200], "cut short"),
        (DISKSPD_XML.replace("<ReadCount>700", "<ReadCount>701"), "some I/Os failed"),
        (DISKSPD_XML.replace("10.00", "3.00"), "stopped after 3 of 10 s"),
        (DISKSPD_XML.replace("<TestTimeSeconds>", "<Error/><TestTimeSeconds>"), "interrupted"),
        ('<!DOCTYPE a [<!ENTITY b "c">]>' + DISKSPD_XML.replace("#1", "&b;"), "undefined entity"),
    ],
    ids=range(7),
)
def test_a_damaged_file_fails_with_its_cause(read, text, words):
    report = read(text)
    assert (report["verdict"], report["points"], words in said(report)) == ("fail", [], True)
