"""Drives of different speeds on one host, with real fio. A wrapper logs each start, and holds the slow drive back."""

import itertools
import json

from ansible_collections.nvmefleet.bench.plugins.module_utils._runner import drive_run
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._plan.preconditioning import Preconditioning, format_step

from support.builders import loop_target, plan, points, statuses
from support.commands import sh
from support.fleets import report_of
from support.many_cores import UNPIN, run_on_cores


def without_the_long_steps(the_plan):
    the_plan["steps"] = [
        step
        for step in the_plan["steps"]
        if step["kind"] == "point" or step["name"].endswith(("fill-1", "round-1", "round-2"))
    ]
    return the_plan


def test_a_fast_drive_does_not_wait_and_a_round_lasts_through_its_neighbours_point(
    store, make_loop, fio_wrapper, tmp_path
):
    log, steps = tmp_path / "log", store.run("r1").folder / "drive1/steps"
    fio = fio_wrapper(
        f"""{UNPIN}; sed -i "1a rate_iops=200" job.fio
        case $PWD in */steps/*) echo ${{PWD#*/r1/}} >>{log};; esac
        case $PWD in */drive1/steps/*fill-1) until grep -q drive0/steps/first {log}; do sleep 0.05; done;; esac"""
    )
    two = points(
        {"rw": "randwrite", "name": "first", "runtime": 3}, {"rw": "randwrite", "name": "second", "runtime": 4}
    )
    the_plan = plan([loop_target(make_loop()) for _ in "ab"], two, Preconditioning("steady", round_s=0.5), fio=fio)
    record = run_on_cores(store, without_the_long_steps(the_plan), 9)
    assert set(itertools.chain(statuses(record).values(), statuses(record, 1).values())) == {"done"}
    starts = log.read_text().split()
    assert starts.index("drive0/steps/first") < starts.index("drive1/steps/precondition:round-1")
    # That round began beside the 4 s point. The next had no point beside it, and was ended long before its limit.
    reports = [json.loads((steps / f"precondition:round-{number}/fio.json").read_text()) for number in (1, 2)]
    first_s, second_s = (report["jobs"][0]["write"]["runtime"] / 1000 for report in reports)
    assert (3 < first_s < 60, 0.5 <= second_s < 60) == (True, True)
    notes = [drive["steps"][-1]["note"] for drive in record["drives"]]
    assert [drive_run.BESIDE_OTHER_WORK in note for note in notes] == [True, False]


def test_a_rest_that_cannot_be_avoided_is_recorded(store, make_loop, fio_wrapper, folder, monkeypatch):
    """The second drive's fill ends during the first drive's point, and nothing may start until that is over."""
    monkeypatch.setattr(drive_run, "HARMLESS_REST_S", 2)
    started = store.run("r1").folder / "drive0/steps/p/fio.json"
    fio = fio_wrapper(f"{UNPIN}; case $PWD in */drive1/steps/*fill) until [ -e {started} ]; do sleep 0.05; done;; esac")
    point = points({"rw": "randread", "name": "p", "runtime": 6, "rate_iops": 100})
    record = run_on_cores(
        store, plan([loop_target(make_loop()) for _ in "ab"], point, Preconditioning("fill"), fio=fio), 3
    )
    report = report_of(folder, record)
    first, second = sorted(report["drives"], key=lambda drive: drive["id"] != record["drives"][0]["drive"]["id"])
    assert first["longest_rest_s"] < second["longest_rest_s"] > 2
    assert any(
        each["drive"] == second["id"] and "recovers while idle" in each["message"] for each in report["findings"]
    )


def test_a_pass_that_ends_while_the_host_settles_is_not_taken_to_have_gone_on(store, make_loop, fio_wrapper):
    fio = fio_wrapper(f"{UNPIN}; case $PWD in */drive1/steps/*fill) sleep 1;; esac")
    point = points({"rw": "randread", "runtime": 0.2, "rate_iops": 100})
    targets = [loop_target(make_loop(4 * 2**20)) for _ in "ab"]
    record = run_on_cores(store, plan(targets, point, Preconditioning("fill"), fio=fio, settle_s=12), 3)
    for step in (drive["steps"][-1] for drive in record["drives"]):
        assert (step["rest_s"] > 2, drive_run.BESIDE_OTHER_WORK in step["note"]) == (True, False)


def test_every_drive_is_formatted_before_any_other_step_starts(store, make_loop, fio_wrapper, tmp_path, monkeypatch):
    """The format is a stand-in, since a loop device has none. The lab has a real one."""
    log = tmp_path / "log"
    monkeypatch.setattr(drive_run, "format_drive", lambda *_arguments: sh("sh", "-c", f"echo format >>{log}"))
    fio = fio_wrapper(f"{UNPIN}; case $PWD in */steps/*) echo fio >>{log};; esac")
    targets = [loop_target(make_loop(4 * 2**20)) for _ in "abc"]
    the_plan = plan(targets, [], Preconditioning("fill"), fio=fio)
    the_plan["steps"].insert(0, {**format_step(512), "drives": the_plan["steps"][0]["drives"]})
    record = run_on_cores(store, the_plan, 3)
    assert [set(statuses(record, drive).values()) for drive in range(3)] == [{"done"}] * 3
    assert log.read_text().split() == ["format"] * 3 + ["fio"] * 6
