"""Start the runner for a plan, or attach to the run that the host already knows by that id."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from typing import Any, cast

from ..bundle import zipapp
from ..errors import BenchError
from ..files import write_bytes
from ..shapes import Plan
from ..system import System, last_lines
from . import runner
from .drive_run import pending_steps
from .runner import Launched
from .store import Run, Store, remaining_after_visit_s


def check_same_inputs(earlier: dict[str, Any], plan: Plan) -> None:
    differing = [name for name, value in plan["inputs"].items() if earlier.get(name, value) != value]
    if differing:
        raise BenchError(
            f"Run {plan['run_id']} was started with other values of {', '.join(differing)}. "
            "Give the same ones to attach to it, or choose a new nvmefleet_run_id."
        )


def continued(earlier: Plan | None, plan: Plan) -> Plan:
    """The plan to run, given what this run id stood for before. A role that was not part of it may add its steps."""
    if not earlier:
        return plan
    check_same_inputs(earlier["inputs"], plan)
    steps = {step["name"]: step for step in [*earlier["steps"], *plan["steps"]]}
    return {
        **plan,
        "inputs": {**earlier["inputs"], **plan["inputs"]},
        "steps": sorted(steps.values(), key=lambda step: step["kind"] == "point"),
        "settings": earlier["settings"],
    }


def launch(system: System, store: Store, plan: Plan) -> Launched:
    run = store.run(plan["run_id"])
    store.refuse_if_busy(unless_run=plan["run_id"])
    plan = continued(run.plan(), plan)
    status = store.running()
    if status:
        return {"remaining_s": remaining_after_visit_s(status), "errors": []}
    lock = store.lock()
    try:
        store.publish(plan["run_id"], 0)
        run.save_plan(plan)
        if not any(pending_steps(run, plan, target) for target in plan["targets"]):
            return {"remaining_s": None, "errors": []}
        return _start(system, store, run, lock)
    finally:
        os.close(lock)


def _start(system: System, store: Store, run: Run, lock: int) -> Launched:
    program = run.folder / "runner.pyz"
    write_bytes(program, zipapp(runner.main))
    command = [sys.executable, "-I", str(program), str(store.folder), run.folder.name]
    if system.has_systemd and os.geteuid() == 0:
        # logind may kill whatever is left of a login session, so leave it.
        command = ["systemd-run", "--scope", "--quiet", "--collect", "--description=nvmefleet runner", *command]
    with run.log.open("wb") as log:
        process = subprocess.Popen(
            command,
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            pass_fds=[lock],
            start_new_session=True,
        )
    assert process.stdout
    with process.stdout:
        announcement = process.stdout.read()
    if not announcement:
        process.wait()
        raise BenchError(f"The runner did not start: {last_lines(run.log.read_text(errors='replace'))}")
    return cast(Launched, json.loads(announcement))
