"""Passes that are stopped and go on, with real fio. The kernel's count of sectors written is the truth."""

import os
import signal
from pathlib import Path

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._host.system import System
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.step import pass_bytes
from ansible_collections.nvmefleet.bench.plugins.module_utils._runner import drive_run
from ansible_collections.nvmefleet.bench.plugins.module_utils._runner.collection import collect
from ansible_collections.nvmefleet.bench.plugins.module_utils._runner.launch import launch, stop
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._plan.preconditioning import Preconditioning

from support.builders import KEEP, loop_target, plan, points, run, statuses
from support.commands import sh, until
from support.fleets import report_of
from support.many_cores import UNPIN, run_on_cores
from support.sizes import sized

MIB = 2**20
ENDS_BYTES = 2 * MIB  # The guard zeroes these before the first write of a call, and after its last.
FILL = Preconditioning("fill", 100)


def written_bytes(loop):
    return 512 * int(Path("/sys/block", Path(loop.path).name, "stat").read_text().split()[6])


def blank_share(loop):
    data = Path(loop.path).read_bytes()[MIB:-MIB]
    return sum(not data[start : start + 4096].strip(b"\0") for start in range(0, len(data), 4096)) * 4096 / len(data)


@pytest.fixture
def slow_fio(fio_wrapper, tmp_path):
    """Holds each job of a pass to a rate, and notes the runner's pid. A trial writes next to nothing."""

    def make(rate, fio="fio"):
        script = f"""echo $PPID >{tmp_path}/runner
        case $PWD in
        */trial) sed -i -e s/^bs=.*/bs=4096/ -e s/^iodepth=.*/iodepth=1/ -e "1a rate_iops=100" job.fio;;
        *discard) ;;
        *) sed -i "1a rate={rate}" job.fio;;
        esac"""
        return fio_wrapper(script, f"fio-at-{rate}", fio)

    return make


def interrupt(store, the_plan, loop, after_bytes, how="stop"):
    before = written_bytes(loop)
    launch(System(), store, the_plan, KEEP)
    until(lambda: written_bytes(loop) >= before + ENDS_BYTES + after_bytes or not store.running())
    if how == "stop":
        stop(store, None, check=False)
    elif how == "deadline":
        launch(System(), store, the_plan, KEEP, deadline_s=0)
    else:
        os.kill(int((store.folder.parent / "runner").read_text()), how)
    return collect(store, the_plan["run_id"], "a")


@pytest.mark.long
@pytest.mark.simulation
@pytest.mark.parametrize(
    ("how", "name", "size_mib", "rate"),
    [
        (FILL, "fill", 64, "4m"),
        (Preconditioning("random"), "random-1", 48, "4m"),
        (Preconditioning("steady"), "random-writes-1", 320, "512k"),
        (Preconditioning("steady", sprandom=True), "sprandom", sized(160, 800), "40m"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_pass_that_is_stopped_three_times_writes_each_part_once(
    store, make_loop, slow_fio, request, how, name, size_mib, rate
):
    loop = make_loop(size_mib * MIB)
    fio = slow_fio(rate, request.getfixturevalue("new_fio") if how.sprandom else "fio")
    the_plan = plan([loop_target(loop)], [], how, fio=fio)
    (step,) = the_plan["steps"] = [step for step in the_plan["steps"] if step["name"] == f"precondition:{name}"]
    wanted_bytes = pass_bytes(step, the_plan["targets"][0]["drive"])
    at_start = written_bytes(loop)
    for ending in ("stop", signal.SIGKILL, "deadline"):
        assert "done" not in statuses(interrupt(store, the_plan, loop, wanted_bytes // 5, ending)).values()
    (result,) = run(store, the_plan)["drives"][0]["steps"]
    ratio = (written_bytes(loop) - at_start - 7 * ENDS_BYTES) / wanted_bytes
    print(f"{name}: {ratio:.3f} times the pass")
    assert (result["status"], result["written_bytes"]) == ("done", pytest.approx(wanted_bytes, rel=0.01))
    # The small form of sprandom has a fifth of the parts that a real drive has.
    assert 0.99 < ratio < (sized(1.25, 1.05) if how.sprandom else 1.05)
    assert blank_share(loop) == pytest.approx(
        {"random-writes-1": 0.905}.get(name, 0), abs=0.01 * how.method.count("steady")
    )


def test_the_next_nights_run_takes_over_and_the_first_does_not_trust_its_own_files_again(store, loop, slow_fio):
    def night(run_id, method=FILL, rate="4m"):
        return plan(
            [loop_target(loop)], points({"rw": "randread", "runtime": 0.2}), method, run_id=run_id, fio=slow_fio(rate)
        )

    interrupt(store, night("r1"), loop, 4 * MIB, signal.SIGTERM)  # As at a reboot.
    interrupt(store, night("r2"), loop, 4 * MIB)
    before, record = written_bytes(loop), run(store, night("r3", rate="1g"))
    assert written_bytes(loop) - before - 2 * ENDS_BYTES < 9 * MIB
    assert (record["drives"][0]["steps"][-1]["measurement"]["preconditioned"], blank_share(loop)) == (True, 0)

    interrupt(store, night("r4", Preconditioning("fill", 90)), loop, MIB)
    record = run(store, night("r1", rate="1g"))
    assert (record["drives"][0]["steps"][-1]["measurement"]["preconditioned"], blank_share(loop)) == (True, 0)


@pytest.mark.parametrize("meanwhile", ["discard", "mkfs", "a point of another run"])
def test_a_pass_begins_again_if_the_drive_was_changed_meanwhile(store, loop, slow_fio, meanwhile):
    drives = [loop_target(loop, erase_signatures=True)]
    interrupt(store, plan(drives, [], FILL, fio=slow_fio("4m")), loop, 8 * MIB)
    if meanwhile == "discard":
        sh("blkdiscard", loop.path)
    elif meanwhile == "mkfs":
        sh("mkfs.ext4", "-q", "-E", "nodiscard", loop.path)
    else:
        run(store, plan(drives, points({"rw": "randwrite", "runtime": 0.2}), run_id="r2"))
    before, record = written_bytes(loop), run(store, plan(drives, [], FILL, fio=slow_fio("1g")))
    assert (set(statuses(record).values()), blank_share(loop)) == ({"done"}, 0)
    assert written_bytes(loop) - before >= 16 * MIB + 2 * ENDS_BYTES


def test_the_time_left_follows_the_measured_rate(store, make_loop, fio_wrapper):
    """The trial runs at full speed, and the pass at 1 MiB a second."""
    fio = fio_wrapper('case $PWD in *fill) sed -i -e "1a rate=1m" -e s/^iodepth=.*/iodepth=1/ job.fio;; esac')
    try:
        launched = launch(System(), store, plan([loop_target(make_loop(600 * MIB))], [], FILL, fio=fio), KEEP)
        assert launched["remaining_s"] < 200
        until(lambda: 500 < store.running()["remaining_s"] < 700)
    finally:
        stop(store, None, check=False)


def test_attempts_that_start_again_count_toward_the_wear_limit(store, loop, fio_wrapper, folder):
    the_plan = plan([loop_target(loop)], points({"rw": "write", "rate": "8m", "runtime": 60}), most_drive_writes=1)
    at_start = written_bytes(loop) + ENDS_BYTES
    launch(System(), store, the_plan, KEEP)
    for attempt in (1, 2):
        until(lambda attempt=attempt: written_bytes(loop) > at_start + attempt * 9 * MIB)
        store.notify_runner()
    record = collect(store, "r1", "a")
    assert record["drives"][0]["steps"][0]["code"] == "wear_limit"
    reported_bytes = report_of(folder, record)["drives"][0]["written_bytes"]
    assert reported_bytes == pytest.approx(written_bytes(loop) - at_start - ENDS_BYTES, rel=0.02)


def test_a_later_fill_level_does_not_make_a_stopped_pass_begin_again(store, loop, slow_fio):
    read = {"rw": "randread", "runtime": 0.2}
    the_plan = plan([loop_target(loop)], points(read, {**read, "fill": 10}), FILL, fio=slow_fio("4m"))
    interrupt(store, the_plan, loop, 8 * MIB)
    before, record = written_bytes(loop), run(store, {**the_plan, "fio": slow_fio("1g")})
    assert set(statuses(record).values()) == {"done"}
    assert written_bytes(loop) - before - 2 * ENDS_BYTES < (8 + 1.6 + 0.5) * MIB


def test_a_rest_between_rounds_is_noted_and_sequential_writes_end_the_steady_state(
    store, loop, fio_wrapper, monkeypatch
):
    monkeypatch.setattr(drive_run, "HARMLESS_REST_S", -1)  # So that every wait counts.
    fio = fio_wrapper(f'{UNPIN}; case $PWD in *round-*) sed -i "1a rate_iops=50" job.fio;; esac')
    steps = points({"rw": "randread", "name": "before"}, {"rw": "write", "name": "tidying"}, fio_matrix_runtime=0.2)
    the_plan = plan([loop_target(loop)], steps, Preconditioning("steady", round_s=0.3), fio=fio)
    kept = ("fill-1", "random-writes-1", "round-1", "round-2", "before", "tidying")
    the_plan["steps"] = [step for step in the_plan["steps"] if step["name"].endswith(kept)]
    the_plan["steps"] += [{**step, "name": f"{step['name']}-again"} for step in the_plan["steps"][-2:]]
    *_passes, first, second, before, tidying, after, tidying_again = run_on_cores(store, the_plan, 5)["drives"][0][
        "steps"
    ]
    assert ["recovers while idle" in each["note"] for each in (first, second)] == [False, True]
    labels = [each["measurement"]["preconditioned"] for each in (before, tidying, after, tidying_again)]
    assert (labels, "had ended the steady state" in after["note"]) == ([True, True, False, True], True)
