"""Job files, syncs, trims and verification, with real fio."""

import json
import re

import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._results.run_folder import RunFolder

from support.builders import loop_target, matrix, plan, run, scratch_target, statuses
from support.commands import sh
from support.fleets import report_of
from support.job_files import from_text

SIDES = ("read", "write", "trim")
FILES = {
    "defaults": "[a]|size=1m|[skips]|stonewall|rw=read:12k|size=1m|direct=1",
    "phases": "[global]|direct=1|ioengine=libaio|size=2m|[fill]|rw=write|bs=64k|iodepth=8|[b]|stonewall|rw=randread",
    "mix": "[a]|rw=randrw|rwmixwrite=30|direct=1|ioengine=io_uring|iodepth=4|size=4m|fixedbufs|registerfiles",
    "split": "[a]|rw=randrw|bssplit=4k/60:16k/40,8k/50:32k/|direct=1|size=4m"
    "|norandommap|random_distribution=zoned:80/20:20/80",
    "range": "[a]|rw=randwrite|bsrange=4k-32k|blockalign=4k|direct=1|size=2m|io_size=3m|percentage_random=50",
    "regions": "[a]|rw=read|direct=1|numjobs=3|offset=10%|offset_increment=25%|size=20%|loops=2|bs=16k",
    "log": "[a]|rw=write|ioengine=sync|fdatasync=4|bs=2300|size=230000|thinktime=50",
    "trims": "[a]|rw=randtrim|direct=1|bs=256k|[b]|stonewall|rw=trimwrite|direct=1|bs=128k|size=1m",
    "together": "[global]|direct=1|[r]|rw=randread|ioengine=libaio|iodepth=16|size=2m|[w]|rw=write|bs=128k|size=1m",
    "rates": "[a]|rw=write|bs=4k,8k|direct=1|size=1m|rate_iops=,2000|rate_process=poisson|sync=1",
    "verified": "[a]|rw=randwrite|direct=1|ioengine=libaio|iodepth=4|size=1m|verify=crc32c",
}


def groups_in(text):
    return json.loads(text[text.index("{") :])["jobs"]


def traced(log):
    """The kinds of I/O in a log of each one, with their sizes and the lowest and highest offsets."""
    ios = [[int(field) for field in line.split(",")[2:5]] for path in log for line in path.read_text().splitlines()]
    offsets = [offset for _side, _size, offset in ios]
    return {(side, size) for side, size, _offset in ios}, min(offsets), max(offsets)


@pytest.mark.parametrize("name", FILES)
def test_fio_does_the_same_io_as_when_it_is_given_the_file(tmp_path, loop, store, folder, fio_wrapper, name):
    text = re.sub(r"(\[(?!global)(\w+)])", r"\1|new_group|write_lat_log=\2", FILES[name])
    work = from_text(tmp_path, f"[global]|filename={loop.path}|group_reporting|log_offset=1|{text}")
    theirs = groups_in(sh("fio", "--output-format=json", "my.fio", cwd=tmp_path))
    logging = fio_wrapper("""case "$PWD" in */my.*) sed -i 's/^log_avg_msec=.*/log_offset=1/' job.fio;; esac""")
    record = run(store, plan([loop_target(loop, erase_signatures=True)], work, fio=logging))
    places = [store.run("r1").folder / "drive0/steps" / step["name"] for step in work.points]
    ours = [group for place in places for group in groups_in((place / "fio.json").read_text())]
    logs = [sorted(place.glob(f"series{n or ''}_lat.*")) for place in places for n in range(2)]
    for direct, through, log in zip(theirs, ours, filter(None, logs), strict=True):
        for side in SIDES:  # Both have fio's fixed seeds, so even the random choices are the same.
            for figure in ("total_ios", "io_bytes"):
                assert through[side][figure] == direct[side][figure]
        assert through["sync"]["lat_ns"]["N"] == direct["sync"]["lat_ns"]["N"]
        deepest = [[depth for depth, share in each["iodepth_level"].items() if share][-1] for each in (direct, through)]
        assert deepest[0] == deepest[1]
        assert traced(log) == traced(tmp_path.glob(f"{direct['jobname']}_lat.*"))
    report = report_of(folder, record)
    assert (report["reasons"], {row["name"] for row in report["points"]}) == ([], work.own)


def test_unlike_jobs_run_together_and_each_has_its_own_row_and_limit(tmp_path, store, folder):
    text = "[global]|direct=1|time_based|runtime=1|rate_iops=200|[small]|rw=randread|[large]|rw=randread|bs=64k"
    record = run(store, plan([scratch_target(tmp_path / "f")], from_text(tmp_path, text)))
    report = report_of(folder, record, fleet_report_limits=[{"point": "my.large", "metric": "iops", "min": 1000}])
    sizes = {row["name"]: round(row["bytes_per_s"] / row["iops"] / 1024) for row in report["points"]}
    assert sizes == {"my.small": 4, "my.large": 64}
    assert [(each["code"], each["point"]) for each in report["findings"][:1]] == [("limit_missed", "my.large")]
    assert not (store.run("r1").folder / "drive0/steps/my.large").exists()


def test_without_consent_nothing_runs_that_has_a_writer_or_a_trim_beside_it(tmp_path, loop, store, folder):
    text = "[global]|size=1m|direct=1|fsync=1|[r]|[alone]|stonewall|[w]|rw=write|[r2]|stonewall|[t]|rw=trim"
    work, before = from_text(tmp_path, text.replace("[r]|[alone]", "[alone]|[r]")), loop.checksum()
    record = run(store, plan([loop_target(loop, erase=False)], work))
    assert statuses(record) == {"my.alone": "done"} | dict.fromkeys(["my.r", "my.w", "my.r2", "my.t"], "skipped")
    assert (loop.checksum(), report_of(folder, record)["verdict"]) == (before, "incomplete")


@pytest.mark.parametrize(("sync_s", "verdict"), [(0.012, "fail"), (0.001, "pass")])
def test_the_etcd_spec_goes_by_the_syncs(modelled_drive, store, tmp_path, sync_s, verdict):
    drive = modelled_drive(sync_s=sync_s)
    (etcd, *_others) = matrix(fio_matrix_suites=["sync_write"]).points
    etcd["workload"]["options"]["size"] = 2300 * (200 if verdict == "fail" else 3000)
    record = run(store, plan([loop_target(drive)], [etcd]))
    report = report_of(RunFolder(tmp_path / "r1"), record, fleet_report_spec="etcd")
    writes, syncs = report["points"]
    assert (syncs["title"], syncs["latency_ns"]["min"] >= 1e9 * sync_s, writes["page_cache"]) == (
        "etcd sync",
        True,
        True,
    )
    assert syncs["ios"] <= drive.counters()["syncs"]
    # The machine can only add to a sync, so the fast drive is held to the verdict that its own figure calls for.
    assert report["verdict"] == verdict or (verdict == "pass" and syncs["latency_ns"]["p99"] > 10e6)
    assert syncs["latency_ns"]["p50"] < 10e6 or verdict == "fail"
    limit = {"point": "etcd", "metric": "p50_ns", "max": "10ms"}
    checks = report_of(RunFolder(tmp_path / "r2"), record, fleet_report_limits=[limit])["checks"]
    assert [(check["direction"], check["result"]) for check in checks] == [(None, "pass"), ("sync", verdict)]


@pytest.mark.parametrize("timing", [{"time_based": False}, {"runtime": 1}])
@pytest.mark.parametrize("wrong", [[], [70_000]])
def test_one_wrong_byte_fails_a_verifying_point_for_good(modelled_drive, store, folder, wrong, timing):
    drive = modelled_drive(corrupt_offsets=wrong)
    point = {"rw": "write", "bs": "16k", "size": "4m", "numjobs": 2, "verify": "crc32c", "name": "p", **timing}
    the_plan = plan([loop_target(drive)], matrix(point))
    report = report_of(folder, run(store, the_plan))
    assert report["drives"][0]["verdict"] == ("fail" if wrong else "pass")
    if wrong:
        assert report["findings"][1]["code"] == "wrong_data"
        assert "16384 bytes at offset 65536" in report["findings"][1]["message"]
        writes = drive.counters()["writes"]
        assert (statuses(run(store, the_plan)), drive.counters()["writes"]) == ({"p": "failed"}, writes)
    else:
        assert [row["direction"] for row in report["points"]] == ["write"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("rw=write|verify=md5|verify_backlog=1000|rate_iops=100|runtime=1", "only 0 B of"),
        ("rw=write|size=64k|ramp_time=5", "the job ended within its ramp"),
    ],
)
def test_a_job_that_shows_less_than_it_should_is_incomplete_and_blames_no_drive(tmp_path, store, folder, text, reason):
    work = from_text(tmp_path, f"[global]|direct=1|[a]|{text}|[b]|stonewall|size=64k")
    report = report_of(folder, run(store, plan([scratch_target(tmp_path / "f")], work)))
    assert (report["verdict"], reason in report["reasons"][0]) == ("incomplete", True)


def test_trims_run_last_and_undo_the_preconditioning(loop, tmp_path, store, folder):
    work = matrix({"rw": ["trim", "randtrim", "read"], "bs": "1m", "runtime": 0.1})
    report = report_of(
        folder, run(store, plan([loop_target(loop), scratch_target(tmp_path / "f")], work, "sequential"))
    )
    found = [(row["name"], row["preconditioned"]) for row in report["points"] if "scratch" not in row["model"]]
    assert found == [("read-1m-qd1", True), ("trim-1m-qd1", True), ("randtrim-1m-qd1", False)]
    assert "cannot run on a scratch file" in " ".join(report["reasons"])


def test_a_row_says_that_it_was_cached_or_covered_little(tmp_path, store, folder):
    work = matrix({"rw": "randread", "direct": [0, 1], "size": ["5%", "50%"], "runtime": 0.1})
    report = report_of(folder, run(store, plan([scratch_target(tmp_path / "f")], work)))
    found = [(row["page_cache"], round(row["covered_share"], 2)) for row in report["points"]]
    assert found == [(True, 0.05), (True, 0.5), (False, 0.05), (False, 0.5)]
    assert folder.table_file.read_text().count("page cache, on a small part of the drive") == 1


def test_the_load_surface_runs_both_rates_and_counts_no_load_that_was_not_reached(tmp_path, store, folder):
    reader = {"rw": "randread", "iodepth": 4, "rate_process": "poisson", "rate_iops": [500, 10**8]}
    writer = {"writers": 1, "writer_rate": "8m", "writer_bs": "64k", "writer_iodepth": 2}
    suite = {"x": "load", "runtime": 1, "points": [reader, reader | writer]}
    work = matrix(fio_matrix_suites=["mine"], fio_matrix_own_suites={"mine": suite})
    limit = {"point": work.points[1]["name"], "metric": "p50_ns", "max": "5s"}
    report = report_of(folder, run(store, plan([scratch_target(tmp_path / "f")], work)), fleet_report_limits=[limit])
    assert (report["verdict"], "the load was not reached" in report["reasons"][0]) == ("incomplete", True)
    (entry,) = report["suites"]
    assert [(curve["points"][1]["reached"], curve["points"][1]["asked_bytes_per_s"]) for curve in entry["curves"]] == [
        (False, 0),
        (False, 8 * 2**20),
    ]
    (group,) = groups_in((store.run("r1").folder / "drive0/steps" / work.points[2]["name"] / "fio.json").read_text())
    assert group["write"]["io_bytes"] == 2**16 * group["write"]["total_ios"] > 0
    assert (group["read"]["iops"] < 700, group["write"]["bw_bytes"] < 12 * 2**20) == (True, True)
