"""A host, a job or a repeat that went wrong must not vanish from the report."""

import json
from pathlib import Path

import pytest

from support.fio_documents import document
from support.fleets import report_on
from support.reports import said

PER_DRIVE = (Path(__file__).with_name("inputs") / "job-per-drive.txt").read_text()
ONE_GROUP = PER_DRIVE.replace("(g=1)", "(g=0)").replace("groupid=1", "groupid=0")


def terse(iops, runtime_ms=10_000, max_us=900, error=0, disks=""):
    latency = f"50;{max_us};100.0;1.0"
    percentiles = ";".join(["99.000000%=200", *["0%=0"] * 19])
    rates = f"{4 * iops * runtime_ms // 1000};{4 * iops};{iops};{runtime_ms}"
    reads = f"{rates};0;0;0.0;0.0;{latency};{percentiles};{latency};0;0;0.0%;0.0;0.0"
    return f"3;fio-3.33;j;0;{error};{reads};{'0;' * 41}1.0%;2.0%;1;0;0{';0.0%' * 29}{disks}\n"


def disk(ios):
    return f";sda;{ios};0;0;0;1;0;1;99.0%"


@pytest.fixture
def old(tmp_path):
    """Two hosts with two results each."""
    for number, name in enumerate(["db1/a.log", "db1/b.log", "db2/a.log", "db2/b.log"]):
        path = tmp_path / "old" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(terse(1000 + number))
    return tmp_path / "old"


@pytest.mark.parametrize(("disks", "iops"), [("", 1001), (disk(5), 2002)])
def test_terse_lines_add_up_only_if_the_disks_show_one_report(read, disks, iops):
    report = read(terse(1000, disks=disks) + terse(1002, disks=disks))
    assert (report["points"][0]["iops"], "count as repeats" in said(report)) == (pytest.approx(iops), not disks)


@pytest.mark.parametrize(
    ("first", "ios"),
    [
        ({"iops": 1000, "runtime_ms": 5000}, 10_000),
        ({"iops": 1000, "runtime_ms": 5000, "max_us": 90_000}, 15_000),
        ({"iops": 2000, "runtime_ms": 5000}, 20_000),
    ],
)
def test_a_terse_line_is_left_out_only_if_the_next_can_continue_it(read, first, ios):
    report = read(terse(**first, disks=disk(1)) + terse(1000, disks=disk(2)))
    assert report["points"][0]["ios"] == pytest.approx(ios, rel=0.01)
    assert ("--status-interval" in said(report)) == (ios == 10_000)


@pytest.mark.parametrize("first", [terse(1000, 500, error=5, disks=disk(1)), "3;fio-3.33;j;0;0;40\n"])
def test_a_good_terse_line_does_not_hide_a_bad_one(read, first):
    assert read(first + terse(1000, disks=disk(2)))["verdict"] == "fail"


def test_text_that_ends_between_two_jobs_fails(read):
    report = read(ONE_GROUP[: ONE_GROUP.rindex("\n", 0, ONE_GROUP.rindex("(groupid="))])
    assert (report["verdict"], "cut short after 1" in said(report)) == ("fail", True)
    assert read(PER_DRIVE.partition("Run status")[0])["verdict"] == "pass"


def test_syncs_that_have_lost_their_latency_fail(read):
    report = read(PER_DRIVE.replace("  cpu  ", "  fsync/fdatasync/sync_file_range:\n  cpu  "))
    assert (report["verdict"], "syncs without" in said(report)) == ("fail", True)


def test_jobs_may_name_their_devices_in_capitals(read):
    assert [row["drives"] for row in read(PER_DRIVE.replace("nvme", "NVME"))["points"]] == [2]


@pytest.mark.parametrize(("total_ns", "is_noted"), [(11_000, False), (60_000, True)])
def test_percentiles_that_leave_out_most_of_the_latency_get_a_note(read, total_ns, is_noted):
    output = document([10_000] * 5000)
    output["jobs"][0]["read"]["lat_ns"] = {"min": 10_500, "mean": total_ns, "max": 90_000}
    assert ("is submission" in said(read(json.dumps(output)))) == is_noted


@pytest.mark.parametrize("layout", [None, "{host}/*"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("b.log", "Killed\n"),
        ("c.log", "ssh: connect to host db2 port 22: No route to host\n"),
        ("c.txt", "-bash: fio: command not found\n"),
        ("c.txt", "Welcome.\n/bin/sh: 1: fio: not found\n"),
        ("c.txt", "j: (g=0): rw=read, bs=(R) 40"),
        ("c.txt", "\nRun status group 0 (all jobs):\n"),
    ],
)
def test_what_stands_in_place_of_a_result_fails(old, folder, layout, name, text):
    (old / "db2" / name).write_text(text)
    report = report_on(folder, old, layout=layout)
    assert (report["verdict"], f"db2/{name}" in said(report)) == ("fail", True)


def test_a_log_that_only_begins_with_a_warning_is_skipped(old, folder):
    (old / "db2/cpu.log").write_text("sudo: unable to resolve host db2\nCPUs: 4\n")
    assert report_on(folder, old, layout="{host}/*")["verdict"] == "pass"


@pytest.mark.parametrize(("empty", "missing"), [("db3", ["db3"]), ("db3/new", ["db3"]), ("db2/plots", [])])
def test_a_host_with_only_an_empty_folder_is_missing(old, folder, empty, missing):
    (old / empty).mkdir(parents=True)
    assert [each["host"] for each in report_on(folder, old, layout="{host}/*.log")["hosts"]["missing"]] == missing


def test_a_host_behind_a_link_is_read_once(old, folder, tmp_path):
    (old / "db2").rename(tmp_path / "elsewhere")
    for name, target in {"db2": tmp_path / "elsewhere", "db2/back": old, "a": old / "db1", "up": tmp_path}.items():
        (old / name).symlink_to(target)
    report = report_on(folder, old, layout="{host}/*.log")
    assert (report["verdict"], sorted(report["systems"])) == ("pass", ["db1", "db2"])


def test_a_doubtful_sum_meets_no_limit_on_the_fleet_either(read):
    limits = [{"point": "*", "metric": "iops", "min": 1, "scope": "fleet"}]
    report = read(ONE_GROUP.replace("nvme", "job"), fleet_report_limits=limits)
    assert [check["result"] for check in report["checks"]] == ["undecided"]
