"""How soon the playbook notices that runners have ended, and what a look by status.yml does to a point."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from measuring import ENVIRONMENT, PLAYBOOK, REPOSITORY, Line, cost_of, write_inventory
from sshds import sshds

TURNS, POINT_S = 5, 8


def start(folder: Path, inventory: Path, run_id: str, *more: str) -> subprocess.Popen[bytes]:
    command = [PLAYBOOK, "-i", str(inventory), str(REPOSITORY / "playbooks/benchmark.yml"), "-f", "10", *more]
    with (folder / "run.log").open("wb") as log:
        return subprocess.Popen(
            [*command, "-e", f"nvmefleet_run_id={run_id}"], cwd=folder, env=ENVIRONMENT, stdout=log, stderr=log
        )


def seconds_until(folder: Path, text: str, controller: subprocess.Popen[bytes]) -> float:
    began = time.monotonic()
    while text not in (folder / "run.log").read_text():
        if controller.poll() is not None:
            raise RuntimeError(f"the playbook ended without {text!r}:\n{(folder / 'run.log').read_text()[-2000:]}")
        time.sleep(0.1)
    return time.monotonic() - began


def inventory_of(folder: Path, hosts: dict[str, dict[str, object]], point: dict[str, object]) -> Path:
    return write_inventory(
        folder,
        hosts,
        drives_select=[{"file": f"{folder}/{{{{ inventory_hostname }}}}.scratch", "size": "4M"}],
        nvmefleet_state_dir=f"{folder}/state/{{{{ inventory_hostname }}}}",
        nvmefleet_settle=3,
        precondition_method="none",
        fio_matrix_suites=[],
        fio_matrix_points=[{"rw": "randread", "name": "p", **point}],
    )


def ending_early(folder: Path, count: int) -> Iterator[Line]:
    """An hour's run, whose runners are all killed once it is under way."""
    folder.mkdir()
    with sshds(folder, count) as hosts:
        controller = start(folder, inventory_of(folder, hosts, {"runtime": 3600, "rate_iops": 1}), "r1")
        seconds_until(folder, "run without the controller", controller)
        time.sleep(15)
        first, *others = (int(path.read_text().split()[0]) for path in folder.glob("state/*/runner.pid"))
        os.kill(first, signal.SIGKILL)
        shown_s = seconds_until(folder, "its runner has died", controller)
        for runner in others:
            os.kill(runner, signal.SIGKILL)
        collecting_s = seconds_until(folder, "Collect each host", controller)
        controller.wait()
    yield Line(f"{count} hosts: a killed runner is shown", f"after {shown_s:.1f} s", "30 s", shown_s <= 30)
    yield Line(f"{count} hosts: collecting begins", f"{collecting_s:.1f} s after the last", "30 s", collecting_s <= 30)


def one_look(folder: Path) -> Iterator[Line]:
    """The controller of status.yml has the lowest priority, because a real one is on another machine."""
    folder.mkdir()
    tails: dict[bool, list[float]] = {False: [], True: []}
    with sshds(folder, 1) as hosts:
        inventory = inventory_of(folder, hosts, {"runtime": POINT_S})
        for turn in range(2 * TURNS):
            controller, looks = start(folder, inventory, f"r{turn}"), bool(turn % 2)
            while not (folder / f"state/host0/runs/r{turn}/drive0/steps/p").exists():
                time.sleep(0.1)
            if looks:
                cost_of(
                    "chrt", "--idle", 0, PLAYBOOK, "-i", inventory, REPOSITORY / "playbooks/status.yml", folder=folder
                )
            controller.wait()
            report = json.loads((folder / f"results/r{turn}/report.json").read_text())
            if any("status.yml" in text for text in report["warnings"]) == looks:
                tails[looks].append(report["points"][0]["latency_ns"]["p99.99"] / 1000)
    plain, looked = (f"{median(own):.0f} us ({min(own):.0f} to {max(own):.0f})" for own in tails.values())
    found = f"{looked}, against {plain} without"
    yield Line(f"p99.99 of {POINT_S} s with one status.yml", found, "each look is noted", len(tails[True]) == TURNS)


def measure(folder: Path) -> Iterator[Line]:
    yield from one_look(folder / "look")
    for count in (3, 100):
        yield from ending_early(folder / f"hosts{count}", count)
