"""Runs that are killed, stopped or out of time, through the playbooks."""

import json
import os
import random
import signal
import time
from contextlib import suppress
from pathlib import Path

import pytest

from support.commands import until
from support.paths import REPOSITORY
from support.sizes import sized

STOP = REPOSITORY / "playbooks/stop.yml"
SLOWLY = {"rate_iops": 200}  # These points only have to last, so they leave the CPU to other tests.
POINTS = [{"rw": "randread", "iodepth": depth, **SLOWLY, "name": f"p{depth}"} for depth in range(1, 8)]
SHORT_THEN_LONG = {
    "fio_matrix_points": [{"rw": "read", "runtime": 0.2}, {"rw": "write", "runtime": 600, **SLOWLY}],
    "fio_matrix_runtime": None,
}


def finished_points(tmp_path):
    results = (json.loads(path.read_text()) for path in tmp_path.glob("state/a/runs/r1/*/steps/*/result.json"))
    return {result["name"]: result for result in results if result["measurement"]}


def processes_in(folder):
    """Our runner, by its arguments, and our fio, by its folder."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            words = (process / "cmdline").read_text().split("\0")
            if any(word.startswith(f"{folder}/") and word.endswith("runner.pyz") for word in words):
                found["runner"] = int(process.name)
            elif os.readlink(process / "cwd").startswith(f"{folder}/state/"):
                found["fio"] = int(process.name)
    return found


@pytest.mark.long
@pytest.mark.simulation
@pytest.mark.parametrize("seed", range(sized(1, 4)))
def test_after_kills_at_random_moments_each_point_is_there_exactly_once(play, tmp_path, seed):
    """Three times the controller and then the runner: six kills for each seed."""
    moments, seen, kills = random.Random(seed), {}, []
    # Points long enough for the kills to land inside the run; the last call has the rest to do.
    variables = {"fio_matrix_points": POINTS, "fio_matrix_runtime": 1.5}

    def kill_both(controller):
        until(lambda: "runner" in processes_in(tmp_path))
        time.sleep(moments.uniform(0, 3))
        os.killpg(controller.pid, signal.SIGKILL)
        time.sleep(moments.uniform(0, 1.5))
        runner = processes_in(tmp_path)["runner"]  # It has outlived the controller.
        os.kill(runner, signal.SIGKILL)
        kills.append(runner)

    for _round in range(3):
        assert play(meanwhile=kill_both, **variables).code == -signal.SIGKILL
        until(lambda: not processes_in(tmp_path))
        assert finished_points(tmp_path).items() >= seen.items()
        seen = finished_points(tmp_path)
    played = play(**variables)
    assert (played.code, len(set(kills))) == (0, 3)
    assert [(row["name"], row["drives"]) for row in played.report["points"]] == [(point["name"], 1) for point in POINTS]
    assert finished_points(tmp_path).items() >= seen.items()


def test_the_hosts_finish_without_the_controller_and_a_second_call_collects(play, tmp_path):
    def kill(controller):
        until(lambda: "runner" in processes_in(tmp_path))
        os.killpg(controller.pid, signal.SIGKILL)

    play(meanwhile=kill)
    until(lambda: not processes_in(tmp_path))
    (alone,) = finished_points(tmp_path).values()
    (row,) = play().report["points"]
    assert row["ios"] == alone["measurement"]["directions"]["read"]["latency"]["count"]


def test_a_busy_host_refuses_others_and_stop_keeps_the_finished_points(play, tmp_path):
    def leave(controller):
        until(lambda: finished_points(tmp_path))
        os.killpg(controller.pid, signal.SIGKILL)

    play(meanwhile=leave, **SHORT_THEN_LONG)
    try:
        assert "Run r1 is using this host, with about 10 min left" in play(nvmefleet_run_id="r2").words
        mistyped = play(playbook=STOP, nvmefleet_run_id="r3")
        assert (mistyped.code, mistyped.folder.exists()) == (2, False)
        assert "None of these hosts knows a run r3. They know r1." in mistyped.words
        assert "runner" in processes_in(tmp_path)
    finally:
        stopped = play(playbook=STOP, hosts=("0-not-in-the-run", "a"), nvmefleet_run_id="")
    assert processes_in(tmp_path) == {}
    stopped.folder = tmp_path / "results/r1"
    assert (stopped.code, stopped.report["verdict"]) == (0, "incomplete")
    assert [row["name"] for row in stopped.report["points"]] == ["read-4k-qd1"]
    assert (stopped.report["hosts"]["expected"], "Nothing was measured" in stopped.words) == (1, False)
    assert "stopped by stop.yml" in stopped.report["reasons"][0]


@pytest.mark.long
def test_the_hosts_stop_by_themselves_at_the_deadline(play, tmp_path):
    played = play(nvmefleet_deadline="40s", **SHORT_THEN_LONG)
    assert (played.code, played.report["verdict"]) == (0, "incomplete")
    assert "the deadline came" in played.report["reasons"][0]
    assert "longer than nvmefleet_deadline" in played.words
    assert processes_in(tmp_path) == {}
    assert "has passed" in play(nvmefleet_run_id="r2", nvmefleet_deadline="2020-01-01T00:00Z").words
