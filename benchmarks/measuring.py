"""Run a command, and give what it cost."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

REPOSITORY = Path(__file__).resolve().parents[1]
PLAYBOOK = str(Path(sys.executable).with_name("ansible-playbook"))
# With skipped tasks shown, Ansible prints the name of a task when it starts. Some timings rely on that.
ENVIRONMENT = {**os.environ, "ANSIBLE_CONFIG": str(REPOSITORY / "ansible.cfg"), "ANSIBLE_DISPLAY_SKIPPED_HOSTS": "true"}


class Cost(NamedTuple):
    cpu_s: float  # With that of the children that it waited for.
    wall_s: float
    peak_mb: float  # Of the largest process.


class Line(NamedTuple):
    what: str
    found: str
    target: str
    holds: bool


def cost_of(*command: object, folder: Path, away_s: float = 0) -> Cost:
    began, log = time.monotonic(), folder / "output.log"
    with log.open("wb") as output:
        words = [str(word) for word in command]
        process = subprocess.Popen(
            words, cwd=folder, env=ENVIRONMENT, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
        if away_s:
            _stay_away(process.pid, log, away_s)
        _pid, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        sys.exit(f"{' '.join(words)} failed:\n{log.read_text()[-3000:]}")
    return Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - began, usage.ru_maxrss / 1000)


def _stay_away(controller: int, log: Path, length_s: float) -> None:
    """Once the host works alone. A real controller is on another machine, and takes none of its CPU."""
    while "run without the controller" not in log.read_text():
        if os.waitid(os.P_PID, controller, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            return
        time.sleep(0.1)
    os.kill(controller, signal.SIGSTOP)
    try:
        time.sleep(length_s)
    finally:
        os.kill(controller, signal.SIGCONT)


def write_inventory(folder: Path, hosts: dict[str, dict[str, Any]], **variables: object) -> Path:
    common = {"ansible_become": False, "ansible_python_interpreter": sys.executable, "nvmefleet_tuning": "none"}
    (folder / "hosts.json").write_text(json.dumps({"optane_hosts": {"hosts": hosts, "vars": common | variables}}))
    return folder / "hosts.json"


def local_run(
    folder: Path,
    points: list[dict[str, Any]],
    *wrapper: object,
    size: str = "8M",
    away_s: float = 0,
    **variables: object,
) -> Path:
    """benchmark.yml on this machine, by default on one scratch file. Returns the run's folder on the host."""
    run_id = f"r{time.monotonic_ns()}"
    own = {"nvmefleet_state_dir": "state", "drives_select": [{"file": "scratch", "size": size}], "nvmefleet_settle": 1}
    matrix = {"fio_matrix_suites": [], "fio_matrix_points": points, "precondition_method": "none"}
    inventory = write_inventory(folder, {"a": {"ansible_connection": "local"}}, **own | matrix | variables)
    playbook = REPOSITORY / "playbooks/benchmark.yml"
    command = PLAYBOOK, "-i", inventory, playbook, "-e", f"nvmefleet_run_id={run_id}"
    cost_of(*wrapper, *command, folder=folder, away_s=away_s)
    return folder / "state/runs" / run_id


def fio_after(script: str, folder: Path, fio: object = "fio") -> str:
    """A program that runs some shell lines in each step's folder, and then fio."""
    path = folder / "wrapped-fio"
    path.write_text(f'#!/bin/sh\nif [ -e job.fio ]; then {script}; fi\nexec {fio} "$@"\n')
    path.chmod(0o755)
    return str(path)
