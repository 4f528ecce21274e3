"""Files whose options claim more than their figures prove. All but DiskSpd's were written by real fio."""

import json
from pathlib import Path

import pytest

from support.fio_documents import document
from support.fleets import report_on
from support.reports import p99, said

INPUTS = Path(__file__).with_name("inputs")


def rows_of(report, direction=None):
    return [
        (row["name"], row["drives"], row["ios"]) for row in report["points"] if direction in (None, row["direction"])
    ]


@pytest.mark.parametrize(
    ("file", "rows", "words"),
    [
        ("bs-4Ki.json", [("randread-4k-qd1", 1, 1998)], ""),
        ("clients-three-jobs.json", [("randread-4k-qd2", 2, 1983), ("r64", 2, 1996), ("w4", 2, 1998)], ""),
        ("diskspd-F.txt", [("randread-4k-qd8-j2", 1, 800_000)], ""),
        ("group-two-block-sizes.json", [("small", 1, 2056)], ""),
        ("group-two-drives.json", [("d0", 1, 3993)], "may have been on several devices"),
        ("job-per-drive.txt", [("randread-4k-qd4-j1", 2, 1000)], ""),
        ("rate-changes-mix.json", [("randrw50-4k-qd1", 1, count) for count in (512, 257, 255)], ""),
        ("steady-state.json", [("randwrite-4k-qd1", 1, 549)], ""),
        ("wait-for.txt", [("randread-4k-qd1", 1, 5979)], "does not show whether its jobs ran at the same time"),
    ],
)
def test_a_name_needs_evidence(folder, file, rows, words):
    report = report_on(folder, INPUTS / file)
    assert (report["verdict"], rows_of(report), words in said(report)) == ("pass", rows, True)


@pytest.mark.parametrize(("file", "iops"), [("verify.json", 17_100), ("wait-for.txt", 1990), ("terse.txt", 1926)])
def test_rates_of_phases_that_follow_each_other_are_not_added(folder, file, iops):
    assert report_on(folder, INPUTS / file)["points"][0]["iops"] == pytest.approx(iops, rel=0.01)


def test_buffered_0_is_direct(folder):
    report = report_on(folder, INPUTS / "buffered-0.json", INPUTS / "bs-4Ki.json")
    assert ([(row["drives"], row["page_cache"]) for row in report["points"]], "cache" in said(report)) == (
        [(2, False)],
        False,
    )


def test_syncs_have_a_row_and_are_judged(folder):
    limits = [{"point": "*", "metric": "p99_ns", "max": "2ms"}]
    report = report_on(folder, INPUTS / "fdatasync.json", fleet_report_limits=limits)
    assert [(row["direction"], row["ios"], p99(row)) for row in report["points"]][1] == ("sync", 911, 5_406_720)
    assert (report["verdict"], report["points"][0]["page_cache"]) == ("fail", True)


def test_a_sum_over_several_devices_meets_no_limit_for_one_drive(folder):
    limits = [{"point": "*", "metric": "iops", "min": least} for least in (3000, 5000)]
    report = report_on(folder, INPUTS / "group-two-drives.json", fleet_report_limits=limits)
    assert [check["result"] for check in report["checks"]] == ["undecided", "fail"]


@pytest.mark.parametrize(
    ("metric", "total_us", "result"),
    [
        ("p50_ns", (10.1, 10.1, 11), "pass"),
        ("p50_ns", (11, 15, 900), "undecided"),
        ("p50_ns", (21, 25, 900), "fail"),
        ("p99_ns", (11, 40, 50), "fail"),
        ("mean_ns", (11, 19, 900), "pass"),
        ("mean_ns", (11, 21, 900), "fail"),
        ("max_ns", (11, 12, 21), "fail"),
    ],
)
def test_completion_latency_meets_no_limit_that_total_latency_disproves(read, metric, total_us, result):
    output = document([10_000] * 5000)
    output["jobs"][0]["read"]["lat_ns"] = dict(zip(("min", "mean", "max"), (1000 * us for us in total_us), strict=True))
    report = read(output, fleet_report_limits=[{"point": "*", "metric": metric, "max": "20us"}])
    assert [check["result"] for check in report["checks"]] == [result]


def test_writes_that_were_only_simulated_do_not_count(read):
    output = json.loads((INPUTS / "verify.json").read_text())
    output["jobs"][0]["job options"]["verify_only"] = "1"
    report = read(output)
    assert ([row["direction"] for row in report["points"]], "simulated" in said(report)) == (["read"], True)


def test_an_interrupted_text_report_has_no_whole_job_among_those_that_ran_side_by_side(read):
    report = read(
        (INPUTS / "job-per-drive.txt").read_text().replace("processes", "processes\nfio: terminating on signal 2")
    )
    assert (report["points"], report["verdict"]) == ([], "fail")


def test_terse_output_that_is_cut_short_fails(read):
    assert "cut short" in said(read((INPUTS / "terse.txt").read_text()[:400]))


def test_json_that_would_fill_the_memory_is_refused_unparsed(read):
    assert "too much memory" in said(read('{"jobs": [' + "{}," * 2_000_000 + "{}]}"))
