"""Runs that are killed, stopped or out of time, through the playbooks."""

import json
import os
import random
import re
import signal
import time
from contextlib import suppress
from pathlib import Path

import pytest

from support.commands import sh, until
from support.paths import REPOSITORY
from support.sizes import sized

STOP = REPOSITORY / "playbooks/stop.yml"
STATUS = REPOSITORY / "playbooks/status.yml"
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
        assert "None of these hosts has a run r3. Runs on these hosts: r1." in mistyped.words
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
    assert "nvmefleet_deadline was reached" in played.report["reasons"][0]
    assert "longer than nvmefleet_deadline" in played.words
    assert processes_in(tmp_path) == {}
    assert "has passed" in play(nvmefleet_run_id="r2", nvmefleet_deadline="2020-01-01T00:00Z").words


@pytest.mark.long
def test_dead_runners_and_failed_drives_are_shown_and_their_time_is_not_waited_out(play, tmp_path, fio_wrapper):
    """The plan is ten minutes long, and play() allows five."""
    hosts = {"a": None, "b": {"nvmefleet_fio": fio_wrapper('case "$PWD" in */write*) sleep 1; exit 3;; esac')}}
    hosts["b"]["nvmefleet_state_dir"] = "elsewhere"

    def kill_the_runner(_controller):
        until(lambda: any(b'"write' in path.read_bytes() for path in tmp_path.glob("tmp/*/nvmefleet/news/*")))
        until(lambda: len([path for path in tmp_path.glob("tmp/*/nvmefleet/news/*") if path.read_bytes()]) == 2)
        until(lambda: finished_points(tmp_path))
        os.kill(int((tmp_path / "state/a/runner.pid").read_text().split()[0]), signal.SIGKILL)

    own = {"meanwhile": kill_the_runner, "environment": {"ANSIBLE_LOCAL_TEMP": str(tmp_path / "tmp")}}
    played = play(hosts=hosts, nvmefleet_settle=3, **own, **SHORT_THEN_LONG)
    waiting = played.words.partition("run without the controller")[2].partition("Collect each")[0]
    assert ("a: its runner has died" in waiting, "b.scratch: fio exited with 3" in waiting) == (True, True)
    assert [(row["name"], row["drives"]) for row in played.report["points"]] == [("read-4k-qd1", 2)]
    assert "r1 the runner has died a" in play(playbook=STATUS).words


@pytest.mark.long
def test_status_restarts_no_point_and_the_textfile_has_the_finished_ones(play, tmp_path, fio_wrapper):
    """The second point waits for the look, so that it overlaps however slow the machine is."""
    hold = (
        f"""case "$PWD" in */second) echo >>{tmp_path}/starts; until [ -e {tmp_path}/go ]; do sleep 0.1; done;; esac"""
    )
    seen = {}

    def look(_controller):
        try:
            until((tmp_path / "starts").exists)
            seen["status"] = play(playbook=STATUS, hosts=("a", "idle"))
            seen["metrics"] = (tmp_path / "nvmefleet.prom").read_text()
        finally:
            (tmp_path / "go").touch()

    points = [{"rw": "randread", "name": name} for name in ("first", "second")]
    variables = {"nvmefleet_fio": fio_wrapper(hold), "nvmefleet_textfile_dir": str(tmp_path)}
    report = play(meanwhile=look, fio_matrix_points=points, **variables).report
    assert (seen["status"].code, (tmp_path / "starts").read_text()) == (0, "\n")
    assert re.search(r"- no run idle r1 second \d+ s a .* first interrupt 1 [\d,]+ ", seen["status"].words)
    assert [text for text in report["warnings"] if "status.yml" in text] == [
        f"a {tmp_path}/a.scratch: second overlapped a login by status.yml, which can raise the highest percentiles"
    ]
    assert 'nvmefleet_run_step{step="second"} 1' in seen["metrics"]
    p99_s = re.search(r'point="first",direction="read",statistic="p99"} (.*)', seen["metrics"])[1]
    assert 1e9 * float(p99_s) == pytest.approx(report["points"][0]["latency_ns"]["p99"])
    last = (tmp_path / "nvmefleet.prom").read_text()
    assert 'nvmefleet_run_active{run_id="r1"} 0' in last
    sh("promtool", "check", "metrics", input=last)
