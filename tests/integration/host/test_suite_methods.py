"""Every suite with real fio, against the publications' method as it is written out here."""

import json
import re
from collections import Counter

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._host.store import Store
from ansible_collections.nvmefleet.bench.plugins.module_utils._host.system import System
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.searches import is_plateau
from ansible_collections.nvmefleet.bench.plugins.module_utils._runner.collection import collect
from ansible_collections.nvmefleet.bench.plugins.module_utils._runner.launch import launch

from support.builders import matrix, plan, points, scratch_target
from support.commands import sh
from support.fleets import report_of

SIZE = 16 * 2**20
SWEEP = [*range(1, 17), 18, 20, *range(24, 65, 4)]
BOTH = ("randread", "randwrite")


def split(depth):
    jobs = min(depth, 4)
    return tuple(sorted((len(range(job, depth, jobs)) for job in range(jobs)), reverse=True))


def mixed(reads):
    return {0: "randwrite", 100: "randread"}.get(reads, f"randrw{reads}")


# Pattern, block size, each job's depth.
METHOD = {
    "quick": [(rw, 4096, depths) for rw in BOTH for depths in ((1,), (4,) * 4)],
    "spec": [*((rw, 4096, depths) for rw in BOTH for depths in ((1,), (4,) * 4)), ("randrw70", 4096, (4,) * 4)],
    "ladder": [("randread", 4096, (1,)), ("randwrite", 4096, (4,) * 4)],
    "qd_ladder": [
        (rw, 4096, (depth,) * jobs)
        for rw in BOTH
        for jobs, depth in ((1, 1), (2, 1), (4, 1), (8, 1), (8, 2), (8, 4), (8, 8), (8, 16))
    ],
    "engines": [(rw, 4096, depths) for rw in BOTH for depths in [(1,)] * 3 + [(4,)] * 2],
    "qd_sweep": [
        (rw, bs, split(depth))
        for rw, bs in (("randread", 4096), ("randwrite", 4096), ("read", 2**17), ("write", 2**17))
        for depth in SWEEP
    ],
    "block_sizes": [(rw, 2**power, (1,)) for rw in (*BOTH, "read", "write") for power in range(9, 21)],
    "mix": [(mixed(reads), 4096, (4,) * 4) for reads in range(0, 101, 10)],
    "low_qd": [(mixed(reads), 4096, split(depth)) for depth in (1, 2, 4) for reads in range(0, 101, 25)] * 3,
    "windows_guide": [
        *((rw, 4096, (4,) * 8) for rw in (*BOTH, "randrw70")),
        *((rw, 2**16, (4,) * 8) for rw in ("read", "write")),
        *((rw, 4096, (1,)) for rw in BOTH),
    ],
}


@pytest.fixture
def measure(tmp_path, folder, fio_wrapper):
    """Gives the report, and for each point fio's result and each job's options as fio read them back."""

    def run(suite, runtime=0.1, script="", **variables):
        store = Store(tmp_path / "state")
        fio = fio_wrapper(script)
        work = matrix(fio_matrix_suites=[suite], fio_matrix_runtime=runtime, fio_matrix_ramp=0, **variables)
        launch(System(), store, plan([scratch_target(tmp_path / "f", SIZE)], work, fio=fio), 1)
        report = report_of(folder, collect(store, "r1", "a"))
        ran = {}
        names = [step["name"] for step in report["drives"][0]["steps"] if step["status"] == "done"]
        places = [store.run("r1").folder / "drive0/steps" / name for name in names]
        commands = sh("fio", "--showcmd", *(place / "job.fio" for place in places)).splitlines()
        for name, place, command in zip(names, places, commands, strict=True):
            common, *jobs = (dict(re.findall(r"--(\w+)=(\S+)", part)) for part in command.split("--name="))
            text = (place / "fio.json").read_text()
            ran[name] = json.loads(text[text.index("{") :])["jobs"][0], [common | job for job in jobs]
        # If the disk stalls, a short mix ends with no I/O on one of its sides. The report must then say so.
        one_sided = {
            name
            for name, (result, jobs) in ran.items()
            if "rwmixread" in jobs[0] and not (result["read"]["total_ios"] and result["write"]["total_ios"])
        }
        problems = {(each["code"], each["point"]) for each in report["findings"] if each["severity"] != "warning"}
        assert problems == {("figure_missing", name) for name in one_sided}
        assert report["verdict"] == ("incomplete" if one_sided else "pass")
        return report, ran

    return run


@pytest.mark.long
@pytest.mark.parametrize("suite", METHOD)
def test_fio_runs_what_the_method_says(measure, suite):
    report, ran = measure(suite)
    shapes = []
    for name, (result, jobs) in ran.items():
        if ":" in name:
            continue
        first, ios = jobs[0], [result[side]["total_ios"] for side in ("read", "write")]
        shapes.append(
            (first["rw"] + first.get("rwmixread", ""), int(first["bs"]), tuple(int(job["iodepth"]) for job in jobs))
        )
        moved = result["read"]["io_bytes"] + result["write"]["io_bytes"]
        assert moved == sum(ios) * int(first["bs"])
        reads = int(first.get("rwmixread", 100 * first["rw"].endswith("read"))) / 100
        assert ios[0] / sum(ios) == pytest.approx(reads, abs=3 / sum(ios) ** 0.5)
        assert {first[key] for key in ("direct", "time_based", "norandommap", "lat_percentiles")} == {"1"}
        span = SIZE * int(name.partition("-fill")[2] or 100) // 100
        count = 1 if first["rw"].startswith("rand") else len(jobs)
        for index, job in enumerate(jobs):
            assert 0 <= span / count - int(job["size"]) < max(int(first["bs"]), 4096)
            assert int(job["offset"]) == index % count * int(job["size"])
    lacking = [point for each in report["suites"][0]["unsupported"] for point in each["points"]]
    if suite == "engines":  # A file cannot be polled.
        assert Counter(point.rpartition("-")[2] for point in lacking) == {"hipri": 4, "hybrid": 4}
        assert {(row["engine"] in row["name"], row["completion"]) for row in report["points"]} == {(True, "interrupt")}
    small = len(lacking) * (suite == "block_sizes")  # Where the filesystem is on 4k sectors.
    assert sorted(shapes) == sorted(each for each in METHOD[suite] if not small or each[1] >= 4096)
    assert sum(len(curve["points"]) for curve in report["suites"][0]["curves"]) == len(shapes)


def test_a_mix_that_got_only_one_io_done_lacks_a_figure(measure):
    suite = {"points": [{"rw": "randrw", "name": "stalled"}]}
    script = """case "$PWD" in */stalled) sed -i "1a thinktime=500ms" job.fio;; esac"""
    report, _ran = measure("mine", script=script, fio_matrix_own_suites={"mine": suite})
    assert (report["verdict"], report["findings"][0]["code"]) == ("incomplete", "figure_missing")


def test_each_fill_level_is_made_after_the_other_points_and_before_its_own(measure):
    suite = {"points": [{"rw": ["randwrite", "randread"], "fill": [50, 25]}, {"rw": ["write", "randwrite", "read"]}]}
    report, ran = measure("mine", fio_matrix_own_suites={"mine": suite})
    assert list(ran) == [
        *("scratch:layout", "read-4k-qd1", "randwrite-4k-qd1", "write-4k-qd1"),
        *("fill25:fill", "randread-4k-qd1-fill25", "randwrite-4k-qd1-fill25"),
        *("fill50:fill", "randread-4k-qd1-fill50", "randwrite-4k-qd1-fill50"),
    ]
    assert [ran[f"fill{level}:fill"][0]["write"]["io_bytes"] for level in (25, 50)] == [SIZE / 4, SIZE / 2]
    assert all(row["preconditioned"] == ("fill" in row["name"]) for row in report["points"])


def test_saturation_raises_one_threads_depth_until_it_stops_paying(measure):
    report, ran = measure("saturation", script="sed -i '1a rate_iops=300' job.fio", runtime=0.3)
    for curve, rw in zip(report["suites"][0]["curves"], BOTH, strict=True):
        depths, iops = ([point[key] for point in curve["points"]] for key in ("x", "iops"))
        assert depths == list(range(1, len(depths) + 1))
        assert [is_plateau(iops[:end]) for end in range(1, len(iops) + 1)] == [False] * (len(iops) - 1) + [True]
        for point in curve["points"]:
            assert [(job["rw"], int(job["iodepth"])) for job in ran[point["point"]][1]] == [(rw, point["x"])]
    assert len(report["drives"][0]["steps"]) == len(ran) < 60
    assert ["saturates at depth" in answer["text"] for answer in report["suites"][0]["answers"]] == [True, True]


def test_writers_are_added_until_they_miss_their_rate_and_the_reader_is_reported_apart(measure):
    report, ran = measure("read_under_write", runtime=0.5)
    (curve,) = report["suites"][0]["curves"]
    met = []
    for count, (point, row) in enumerate(zip(curve["points"], report["points"], strict=True)):
        result, (reader, *writers) = ran[point["point"]]
        assert (reader["rw"], reader["iodepth"], "rate" in reader) == ("randread", "1", False)
        assert [(job["rw"], job["bs"], job["iodepth"], job["rate"]) for job in writers] == [
            ("randwrite", "4096", "1", "100000000")
        ] * count
        assert (row["direction"], row["ios"]) == ("read", result["read"]["lat_ns"]["N"])
        assert point["writers_bytes_per_s"] == result["write"]["bw_bytes"] <= 1.02e8 * count
        met.append(point["writers_bytes_per_s"] >= 95e6 * count)
    assert met == [True] * (len(met) - 1) + [False]


def test_writers_outlast_a_ramp_that_is_longer_than_the_point(store, tmp_path):
    point = {"rw": "randread", "writers": 1, "writer_rate": "1m", "ramp_time": 1.5, "runtime": 0.5, "name": "p"}
    launch(System(), store, plan([scratch_target(tmp_path / "f")], points(point)), 1)
    assert collect(store, "r1", "a")["drives"][0]["steps"][-1]["status"] == "done"
    (job,) = json.loads((store.run("r1").folder / "drive0/steps/p/fio.json").read_text())["jobs"]
    assert job["write"]["lat_ns"]["N"] > 0  # There are none in a ramp.


def test_bursts_are_timed_one_by_one_without_their_pauses(measure):
    report, ran = measure("bursts", runtime=3)
    result, (_reader, writer) = ran["read-128k-qd1-bursts10x400MB-writers1x20MB"]
    assert result["read"]["io_bytes"] == pytest.approx(10 * 400e6, rel=0.001)
    assert (writer["rw"], writer["rate"], 0 < result["write"]["bw_bytes"] < 21e6) == ("write", "20000000", True)
    lengths_ms = [length / 1e6 for length in report["suites"][0]["curves"][0]["points"][0]["bursts_ns"]]
    assert len(lengths_ms) == 10
    assert result["read"]["lat_ns"]["mean"] * result["read"]["total_ios"] / 1e6 <= sum(lengths_ms) * 1.001
    assert sum(lengths_ms) <= result["read"]["runtime"] - 9 * 300 + 20
