"""The detached runner, with real fio."""

import json
import math
import os
import signal
import time
from fractions import Fraction
from pathlib import Path

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common import process as processes
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.packing import unpack
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.targets import Consent, find_targets
from ansible_collections.nvmefleet.bench.plugins.module_utils._host import store as store_module
from ansible_collections.nvmefleet.bench.plugins.module_utils._host.store import Store
from ansible_collections.nvmefleet.bench.plugins.module_utils._host.system import System
from ansible_collections.nvmefleet.bench.plugins.module_utils._model import durations
from ansible_collections.nvmefleet.bench.plugins.module_utils._runner.collection import collect
from ansible_collections.nvmefleet.bench.plugins.module_utils._runner.drive_run import PROBED, DriveRun
from ansible_collections.nvmefleet.bench.plugins.module_utils._runner.launch import launch, stop
from ansible_collections.nvmefleet.bench.plugins.module_utils._runner.schedule import Placement
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.fleet import Fleet
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.rows import build_row
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._stats.figures import PERCENT, label

from support.builders import KEEP, loop_target, plan, points, run, scratch_target, statuses
from support.commands import sh, until
from support.running import run_last_step, step_folder

SHORT = {"fio_matrix_runtime": 0.3}


def rows(*records):
    fleet = Fleet()
    for record in records:
        fleet.add(record)
    return [build_row(pool, {}).summary for pool in fleet.pools()]


def fio_job(store, name):
    return json.loads((step_folder(store, name) / "fio.json").read_text())["jobs"][0]


def test_for_one_host_every_percentile_is_fios_own_apart_from_the_clamp(store, tmp_path):
    steps = points(fio_matrix_suites=["spec"], fio_matrix_runtime=1)
    found = [
        row for row in rows(run(store, plan([scratch_target(tmp_path / "f")], steps))) if row["direction"] != "all"
    ]
    assert len(found) == 6
    for row in found:
        fios = fio_job(store, row["name"])[row["direction"]]
        own = fios["lat_ns"]
        assert (row["ios"], row["iops"]) == (own["N"], fios["iops"])
        assert row["latency_ns"]["mean"] == pytest.approx(own["mean"])
        for metric, percent in PERCENT.items():
            clamped = min(max(own["percentile"][f"{percent:f}"], own["min"]), own["max"])
            assert row["latency_ns"][label(metric)] == clamped


def test_for_several_hosts_it_is_within_0_8_percent_of_the_log_of_every_io(tmp_path, fio_wrapper):
    records, everything = [], []
    # Unlike depths, behind our back, make the hosts as unlike as a sick fleet's.
    for host, depth in {"a": 1, "b": 8, "c": 128}.items():
        store = Store(tmp_path / host)
        logging_fio = fio_wrapper(f"sed -i -e /log_avg_msec/d -e s/^iodepth=.*/iodepth={depth}/ job.fio")
        steps = points({"rw": "randread", "name": "p", "runtime": 1})
        records.append(run(store, plan([scratch_target(tmp_path / "f")], steps, fio=logging_fio), host))
        log = (step_folder(store, "p") / "series_lat.1.log").read_text()
        everything += [int(line.split(",")[1]) for line in log.splitlines()]
    everything.sort()
    (row,) = rows(*records)
    assert (row["drives"], row["ios"]) == (3, len(everything))
    for metric, percent in PERCENT.items():
        true = everything[math.ceil(Fraction(percent) * len(everything) / 100) - 1]
        assert row["latency_ns"][label(metric)] == pytest.approx(true, rel=0.008)


def test_fio_runs_the_workload_that_was_asked_for(store, tmp_path):
    point = {"rw": "rw", "rwmixread": 70, "bs": "8k", "iodepth": 4, "numjobs": 2, "name": "p"}
    record = run(
        store, plan([scratch_target(tmp_path / "f")], points(point, fio_matrix_runtime=2.5, fio_matrix_ramp=0.5))
    )
    job, measured = fio_job(store, "p"), record["drives"][0]["steps"][-1]["measurement"]
    assert job["read"]["io_bytes"] / job["read"]["total_ios"] == pytest.approx(8192, rel=0.05)
    assert job["read"]["iops"] / job["write"]["iops"] == pytest.approx(70 / 30, rel=0.2)
    assert job["job options"]["iodepth"] == "4"
    text = (step_folder(store, "p") / "job.fio").read_text()
    assert f"offset={4 * 2**20}\nsize={4 * 2**20}\ncpus_allowed={measured['cpus'][1]}\n" in text
    series = measured["directions"]["read"]["series"]
    assert 0 < sum(unpack(series["iops"])[:2]) < job["read"]["total_ios"] * 1.1
    assert all(unpack(series["mean_ns"])[:2])
    assert [row["direction"] for row in rows(record)] == ["all", "read", "write"]


def test_a_scratch_file_with_any_name_leaves_nothing_behind(store, tmp_path):
    (tmp_path / "files").mkdir()
    record = run(store, plan([scratch_target(tmp_path / "files/a:b #c;$d")], points({"rw": "write"}, **SHORT)))
    assert set(statuses(record).values()) == {"done"}
    assert not list((tmp_path / "files").iterdir())
    (row,) = rows(record)
    assert (row["completion"], row["preconditioned"]) == ("interrupt", False)
    assert "ran with interrupts, because" in record["drives"][0]["steps"][-1]["note"]


def test_preconditioning_covers_every_byte_and_both_ends_are_left_zero(store, loop):
    record = run(store, plan([loop_target(loop)], points({"rw": "randread"}, **SHORT), "sequential"))
    size = loop.backing.stat().st_size
    assert fio_job(store, "precondition:discard")["trim"]["io_bytes"] == size
    assert [fio_job(store, f"precondition:fill-{number}")["write"]["io_bytes"] for number in (1, 2)] == [size, size]
    assert rows(record)[0]["preconditioned"]
    data = Path(loop.path).read_bytes()
    assert data[: 2**20] == data[-(2**20) :] == bytes(2**20)
    assert bytes(512) not in data[2**20 : -(2**20)]


def test_without_consent_a_drive_is_only_read_until_consent_comes(store, loop):
    Path(loop.path).write_bytes(os.urandom(2**20))
    before, steps = loop.checksum(), points({"rw": "randread"}, {"rw": "randwrite"}, **SHORT)
    first = run(store, plan([loop_target(loop, erase=False)], steps, "sequential"))
    assert list(statuses(first).values()) == ["skipped"] * 3 + ["done", "skipped"]
    assert loop.checksum() == before
    second = run(store, plan([loop_target(loop, erase_signatures=True)], steps, "sequential"))
    assert set(statuses(second).values()) == {"done"}
    assert second["drives"][0]["steps"][3] == first["drives"][0]["steps"][3]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("echo 'fio: io_u error' >&2; exit 1", "fio exited with 1: fio: io_u error"),
        ("exit 0", "no usable result"),
        ("sed -i 's/^runtime=.*/runtime=50ms/' job.fio", "fio stopped after"),
    ],
)
def test_a_fio_that_does_not_do_its_work_fails_that_drive_alone(store, tmp_path, fio_wrapper, script, message):
    fio = fio_wrapper(f'case "$PWD" in */drive0/steps/randwrite*) {script};; esac')
    steps = points({"rw": "randread"}, {"rw": "randwrite", "runtime": 1}, {"rw": "write"}, fio_matrix_runtime=None)
    steps = [{**step, "runtime_s": min(step["runtime_s"], 0.5)} for step in steps]
    record = run(store, plan([scratch_target(tmp_path / name) for name in "fg"], steps, fio=fio))
    assert list(statuses(record).values()) == ["done", "done", "failed", "skipped"]
    assert message in record["drives"][0]["steps"][2]["note"]
    assert set(statuses(record, 1).values()) == {"done"}


def test_a_fill_that_is_cut_short_is_not_done(store, tmp_path, fio_wrapper):
    fio = fio_wrapper('case "$PWD" in *fill-2) echo io_size=1m >>job.fio;; esac')
    record = run(store, plan([scratch_target(tmp_path / "f")], points({"rw": "read"}, **SHORT), "sequential", fio=fio))
    assert list(statuses(record).values()) == ["done", "failed", "skipped"]
    assert "covered 1,048,576 of 8,388,608 bytes" in record["drives"][0]["steps"][1]["note"]


def test_the_watchdog_ends_a_fio_that_hangs(store, tmp_path, fio_wrapper, monkeypatch):
    fio = fio_wrapper('case "$PWD" in */steps/*) echo $$ >pid; exec sleep 600;; esac')
    the_plan = plan([scratch_target(tmp_path / "f")], points({"rw": "read"}, **SHORT), fio=fio)
    drive = DriveRun(System(), store, the_plan, the_plan["targets"][0])
    cpu = min(os.sched_getaffinity(0))
    drive.open(cpu)
    monkeypatch.setattr(durations, "GRACE_S", 1)
    monkeypatch.setattr(processes, "GRACE_S", 1)
    (process,), finish = drive.prepare(the_plan["steps"][1], Placement(drive.drive, [cpu], False))
    processes.run_together([process])
    finish()
    drive.close()
    assert "fio hung" in drive.error
    assert not Path("/proc", (process.folder / "pid").read_text().strip()).exists()


def test_a_point_that_a_visit_overlaps_starts_again(store, tmp_path, fio_wrapper):
    starts = tmp_path / "starts"
    # The first start hangs, so only the visit can end it.
    fio = fio_wrapper(
        f'case "$PWD" in */read-*) [ -e {starts} ] || exec sh -c "echo >{starts}; sleep 600"; echo >>{starts};; esac'
    )
    launch(System(), store, plan([scratch_target(tmp_path / "f")], points({"rw": "read"}, **SHORT), fio=fio), KEEP)
    until(starts.exists)
    with pytest.raises(BenchError, match="Run r1 is using this host, with about"):
        launch(System(), store, plan([scratch_target(tmp_path / "g")], points({"rw": "read"}), run_id="r2"), KEEP)
    store.notify_runner()
    assert set(statuses(collect(store, "r1", "a")).values()) == {"done"}
    assert starts.read_text() == "\n\n"


def test_a_killed_runner_takes_fio_with_it_is_reported_dead_and_resumes(store, tmp_path, fio_wrapper):
    pids = tmp_path / "pids"
    stall = f"[ -e {pids} ] || {{ sed -i s/^runtime=.*/runtime=600/ job.fio; echo $PPID $$ >{pids}; }}"
    fio = fio_wrapper(f'case "$PWD" in */write-*) {stall};; esac')
    the_plan = plan([scratch_target(tmp_path / "f")], points({"rw": "read"}, {"rw": "write"}, **SHORT), fio=fio)
    launch(System(), store, the_plan, KEEP)
    until(lambda: pids.exists() and pids.read_text())
    runner_pid, fio_pid = pids.read_text().split()
    until(lambda: len(list(Path(f"/proc/{fio_pid}/task").iterdir())) > 2)
    os.kill(int(runner_pid), signal.SIGKILL)
    until(lambda: not System().read(f"/proc/{fio_pid}/cmdline"))
    first = collect(store, "r1", "a")
    assert "the runner died" in first["drives"][0]["steps"][-1]["note"]
    second = run(store, the_plan)
    assert set(statuses(second).values()) == {"done"}
    assert second["drives"][0]["steps"][1] == first["drives"][0]["steps"][1]
    assert launch(System(), store, the_plan, KEEP)["remaining_s"] is None


def test_a_large_drive_is_discarded_to_its_last_sector(store, make_loop):
    loop = make_loop(2 * 2**30 + 4096)
    with open(loop.path, "r+b") as disk:
        disk.seek(2**30 + 2**29)
        disk.write(b"x" * 4096)
    the_plan = plan([loop_target(loop)], [], "sequential")
    record = run(store, {**the_plan, "steps": the_plan["steps"][:1]})
    assert statuses(record) == {"precondition:discard": "done"}
    with open(loop.path, "rb") as disk:
        disk.seek(2**30 + 2**29)
        assert disk.read(4096) == bytes(4096)


def test_a_point_that_is_visited_again_and_again_is_given_up(store, tmp_path, fio_wrapper):
    fio = fio_wrapper(f'case "$PWD" in */write-*) printf . >{store.folder}/visits; exec sleep 600;; esac')
    record = run(store, plan([scratch_target(tmp_path / "f")], points({"rw": "write"}, {"rw": "rw"}, **SHORT), fio=fio))
    assert list(statuses(record).values()) == ["done", "skipped", "done"]
    assert "kept running tasks" in record["drives"][0]["steps"][1]["note"]


def test_a_runner_that_is_stuck_is_not_waited_for_for_ever(store, tmp_path, monkeypatch):
    monkeypatch.setattr(store_module, "STUCK_AFTER_S", 0.5)
    store.run("r1").save_plan(plan([scratch_target(tmp_path / "f")], points({"rw": "read"})))
    lock = store.lock()
    store.publish("r1", 0)
    assert "is stuck" in collect(store, "r1", "a")["drives"][0]["steps"][0]["note"]
    os.close(lock)


def test_a_run_with_another_state_folder_is_named_on_a_busy_drive(store, loop, tmp_path):
    launch(System(), store, plan([loop_target(loop)], points({"rw": "write", "runtime": 600, "rate_iops": 200})), KEEP)
    try:
        with pytest.raises(BenchError, match="open in run r1, with about 10 min left"):
            find_targets(System(), [{"path": loop.path}], Consent([loop.path], [], False), tmp_path / "other")
    finally:
        assert stop(store, None, check=False) == "r1"
    assert Path(loop.path).read_bytes()[: 2**20] == bytes(2**20)


def test_a_full_disk_is_named_before_and_during_a_run(small_disk, tmp_path, fio_wrapper):
    store = Store(small_disk / "state")
    fio = fio_wrapper(f'case "$PWD" in */write-*) cat /dev/zero >{small_disk}/filler 2>/dev/null;; esac')
    steps = points({"rw": "read"}, {"rw": "write"}, **SHORT)
    record = run(store, plan([scratch_target(tmp_path / "f")], steps, fio=fio))
    assert list(statuses(record).values()) == ["done", "done", "failed"]
    assert "is full" in record["drives"][0]["steps"][2]["note"]
    with pytest.raises(BenchError, match="is full"):
        launch(System(), store, plan([scratch_target(tmp_path / "f")], steps), KEEP)
    (small_disk / "filler").unlink()
    assert set(statuses(run(store, plan([scratch_target(tmp_path / "f")], steps))).values()) == {"done"}


def test_old_runs_are_pruned_but_not_the_only_copy_of_recent_results(store, tmp_path):
    for name, days, collected in [
        ("new", 1, True),
        ("old", 2, True),
        ("unfetched", 3, False),
        ("forgotten", 99, False),
    ]:
        store.run(name).save_plan({})
        if collected:
            store.run(name).collected.touch()
        os.utime(store.run(name).folder, (time.time() - days * 86400,) * 2)
    (store.folder / "runs/not-ours").mkdir()
    os.utime(store.folder / "runs/not-ours", (0, 0))
    launch(System(), store, plan([scratch_target(tmp_path / "f")], points({"rw": "read"}, **SHORT)), keep_runs=1)
    collect(store, "r1", "a")
    assert set(os.listdir(store.folder / "runs")) == {"r1", "new", "unfetched", "not-ours"}


def test_a_fill_that_makes_no_progress_is_ended_long_before_its_limit(store, make_loop, fio_wrapper, monkeypatch):
    fio = fio_wrapper('case "$PWD" in *fill-1) exec sleep 600;; esac')
    the_plan = plan([loop_target(make_loop(2**36))], [], "sequential", fio=fio)
    drive, cpu = DriveRun(System(), store, the_plan, the_plan["targets"][0]), min(os.sched_getaffinity(0))
    drive.open(cpu)
    monkeypatch.setattr(processes, "GRACE_S", 1)
    (process,), finish = drive.prepare(the_plan["steps"][1], Placement(drive.drive, [cpu], False))
    processes.run_together([process])
    finish()
    drive.close()
    assert process.limit_s > 3000
    assert "fio hung" in drive.error


@pytest.mark.parametrize(
    ("point", "noted"), [({"rw": "write"}, True), ({"rw": "write", "ramp_time": 1}, False), ({"rw": "read"}, False)]
)
def test_a_point_that_udev_may_have_disturbed_says_so(store, loop, monkeypatch, point, noted):
    def refuse(*_arguments):
        raise PermissionError

    monkeypatch.setattr(os, "mknod", refuse)
    the_plan = plan([loop_target(loop)], points({**point, "runtime": 0.3}), "sequential")
    result = run_last_step(System(), store, the_plan)
    assert (result["status"], PROBED in json.dumps(result)) == ("done", noted)


def test_a_slow_fill_is_left_to_work(store, loop, fio_wrapper, monkeypatch):
    the_plan = plan([loop_target(loop)], [], "sequential", fio=fio_wrapper("sed -i '1a rate=3m' job.fio"))
    drive, cpu = DriveRun(System(), store, the_plan, the_plan["targets"][0]), min(os.sched_getaffinity(0))
    drive.open(cpu)
    (process,), finish = drive.prepare(the_plan["steps"][1], Placement(drive.drive, [cpu], False))
    monkeypatch.setattr(processes, "GRACE_S", 3)
    processes.run_together([process])
    finish()
    drive.close()
    assert (drive.error, process.wall_s > 3) == ("", True)


def test_the_noise_of_a_killed_fill_is_no_obstacle_to_going_on(store, loop, fio_wrapper):
    the_plan = plan(
        [loop_target(loop)], [], "sequential", fio=fio_wrapper('case "$PWD" in *fill-2) kill -9 $PPID; exit;; esac')
    )
    assert list(statuses(run(store, the_plan)).values()) == ["done", "done", "failed"]
    assert bytes(512) not in Path(loop.path).read_bytes()
    assert set(statuses(run(store, {**the_plan, "fio": "fio"})).values()) == {"done"}


@pytest.mark.parametrize("used_since", [False, True])
def test_points_that_follow_a_fill_in_a_later_call_say_what_came_between(store, loop, used_since):
    drive = [loop_target(loop, erase_signatures=True)]
    run(store, plan(drive, [], "sequential"))
    if used_since:
        sh("mkfs.ext4", "-q", loop.path)
    point = run(store, plan(drive, points({"rw": "read", "hipri": False}, **SHORT), "sequential"))["drives"][0][
        "steps"
    ][-1]
    assert (point["measurement"]["preconditioned"], "recovers while idle" in point["note"]) == (not used_since,) * 2


def test_points_after_a_change_of_the_host_are_marked_and_its_first_state_is_kept(store, tmp_path):
    the_plan = plan([scratch_target(tmp_path / "f")], points({"rw": "read"}, {"rw": "write"}, **SHORT))
    first = run(store, {**the_plan, "steps": the_plan["steps"][:2]})
    (store.run("r1").folder / "system.json").write_text(json.dumps({**first["system"], "kernel": "before"}))
    record = run(store, the_plan)
    assert record["system"]["kernel"] == "before"
    assert ["kernel had changed" in step["note"] for step in record["drives"][0]["steps"][1:]] == [False, True]


def test_attaching_brings_a_deadline_forward_but_never_puts_it_off(store, tmp_path):
    the_plan = plan([scratch_target(tmp_path / "f")], points({"rw": "read", "runtime": 600, "rate_iops": 200}))
    try:
        launch(System(), store, the_plan, KEEP, deadline_s=300)
        for deadline_s, most_s in ((None, 300), (500, 300), (200, 200)):
            assert most_s - 100 < launch(System(), store, the_plan, KEEP, deadline_s)["remaining_s"] <= most_s
    finally:
        stop(store, None, check=False)
    assert json.loads((store.folder / "progress.json").read_text())["cut_short"] == "stopped by stop.yml"


def test_after_the_deadline_not_even_a_trial_writes(store, loop):
    before = loop.checksum()
    launch(System(), store, plan([loop_target(loop)], [], "sequential"), KEEP, deadline_s=0)
    assert set(statuses(collect(store, "r1", "a")).values()) == {"skipped"}
    assert (loop.checksum(), (store.folder / "drives.json").exists()) == (before, False)
    assert json.loads((store.folder / "progress.json").read_text())["cut_short"] == "nvmefleet_deadline was reached"
