"""DiskSpd's command lines, and its output."""

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._windows.commands import arguments_of, fit_to_diskspd
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._windows.disks import windows_path
from builders import matrix, plan, scratch_target
from conftest import CORPUS, mutated, published, said
from fleets import report_on
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from stand_ins.windows import diskspd

XML = diskspd.report({"d": 10, "b": "4k", "w": 30, "r": "", "o": 4, "t": 8, "L": ""}, "#1")
TABLE_4 = [
    "-d600 -b4k -w0 -r -o4 -t8 -h -L",
    "-d600 -b4k -w100 -r -o4 -t8 -h -L",
    "-d600 -b4k -w30 -r -o4 -t8 -h -L",
    "-d600 -b64k -w0 -r -o4 -t8 -h -L",
    "-d600 -b64k -w100 -r -o4 -t8 -h -L",
    "-d600 -b4k -w0 -r -o1 -t1 -h -L",
    "-d600 -b4k -w100 -r -o1 -t1 -h -L",
]


def command_lines(*points, **variables):
    the_plan = plan([scratch_target("f")], matrix(*points, **variables))
    fit_to_diskspd(the_plan)
    return {arguments_of(step) for step in the_plan["steps"] if step["kind"] == "point"}


def test_the_command_lines_are_the_guides_with_its_slips_corrected():
    sequential = [line.replace("-r", "-si") if "64k" in line else line for line in TABLE_4]
    assert command_lines(fio_matrix_suites=["windows_guide"]) == {
        f"{line} -Rxml".replace("-h", "-Sh") for line in sequential
    }
    assert "-d30 -W2 -b4k -w0 -r -o4 -t4 -Sh -L -Rxml" in command_lines(
        fio_matrix_suites=["quick"], fio_matrix_ramp=1.5
    )


@pytest.mark.parametrize(
    "options", [{"depth": 7}, {"ioengine": "libaio"}, {"rate_iops": 5}, {"fill": 50}, {"hipri": False}]
)
def test_a_point_that_diskspd_would_not_run_as_named_is_refused(options):
    with pytest.raises(BenchError, match="plain points"):
        command_lines({"rw": "randread", **options})


@pytest.mark.parametrize(
    "path", ["D:", "D:\\", "#1", "\\\\.\\PhysicalDrive1", 'D:\\a" "#0', "D:\\a:b", "D:\\..\\a", "/tmp/a"]
)
def test_a_scratch_files_name_cannot_mean_anything_else(path):
    assert windows_path("D:\\my tests\\a.dat", "file")
    with pytest.raises(BenchError, match="plain full path"):
        windows_path(path, "file")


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
    rows = read(XML, XML.replace("0.012", "0.013"))["points"]
    assert [(row["drives"], row["bounds_ns"]["p99"][1]) for row in rows] == [(2, 19_500)] * 3
    assert rows[1]["bounds_ns"]["p99"][0] == 18_500


def test_one_step_of_the_rounding_is_no_regression(read, folder, tmp_path):
    (tmp_path / "before").mkdir()
    (tmp_path / "before/host0.xml").write_text(XML)
    report_on(folder, tmp_path / "before")
    report = read(XML.replace("0.012", "0.013"), fleet_report_baseline=str(folder.path))
    assert {each["result"] for each in report["baseline"]["points"]} == {"no change"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        ("<Results></Results>", "no results"),
        (XML[:-200], "cut short"),
        (XML.replace("<ReadCount>700", "<ReadCount>701"), "some I/Os failed"),
        (XML.replace("10.00", "3.00"), "stopped after 3 of 10 s"),
        (XML.replace("<TestTimeSeconds>", "<Error/><TestTimeSeconds>"), "interrupted"),
        ('<!DOCTYPE a [<!ENTITY b "c">]>' + XML.replace("#1", "&b;"), "undefined entity"),
    ],
    ids=range(7),
)
def test_a_damaged_file_fails_with_its_cause(read, text, words):
    report = read(text)
    assert (report["verdict"], report["points"], words in said(report)) == ("fail", [], True)


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from([None, *sorted(CORPUS.glob("diskspd-text/*"))]), st.randoms(use_true_random=False))
def test_a_mutated_file_gives_a_valid_report(read, path, noise):
    report = read(mutated(path.read_text() if path else XML, noise, most_changes=6))
    assert report["points"] or report["verdict"] == "fail"
