"""Start the runner for a plan, attach to the run that the host knows by that id, or stop it."""

from __future__ import annotations

import json
import math
import os
import subprocess
import sys
import time
from typing import IO, cast

from .._common.bundle import zipapp
from .._common.errors import BenchError
from .._common.files import read_json, write_bytes
from .._common.strings import last_lines
from .._host.store import RunFiles, Store, ending_at, remaining_after_restart_s
from .._host.system import System
from .._model.drive import Target
from .._model.found_drives import EarlierRequest
from .._model.plan import Plan, is_acceptance_test
from .._model.step import members_of
from .._model.step_kinds import is_point, kind_of
from .._tuning.ladder_state import has_returned, ladder_is_stopped, rung_left_on, stop_ladder
from . import runner
from .housekeeping import check_room, prune
from .pending import pending_steps
from .runner import Launched


def what_was_asked(plan: Plan) -> EarlierRequest:
    """What a controller needs to decide whether it may attach. Format 1 also had hashes, which are left behind."""
    return {
        "inputs": {role: own["given"] for role, own in plan["inputs"].items()},
        "rungs": [rung["name"] for rung in plan["ladder"]],
        "preconditioning_steps": [step["name"] for step in plan["steps"] if kind_of(step).preconditions],
        "accepting": is_acceptance_test(plan),
        "judged_by": plan.get("judged_by", {}),
    }


def check_same_consent(running: Plan, targets: list[Target]) -> None:
    def consents(found: list[Target]) -> list[tuple[bool, bool]]:
        return [(target["erase"], target["erase_signatures"]) for target in found]

    if consents(running["targets"]) != consents(targets):
        raise BenchError(
            f"Run {running['run_id']} is still working, and its consent to write cannot change while it runs. "
            "To change the consent, end it with playbooks/stop.yml first."
        )


def continued(earlier: Plan | None, plan: Plan) -> Plan:
    """The plan to run, given what this run id stood for before. A role that was not part of it may add its steps."""
    if not earlier:
        return plan
    # The controller has compared what they mean, and repeats the earlier values. So these differ only after a race.
    if any(earlier["inputs"].get(role, now)["given"] != now["given"] for role, now in plan["inputs"].items()):
        raise BenchError(f"Another controller has just started a run {plan['run_id']} with other variables here.")
    if _from_job_files(earlier) and _from_job_files(plan) and _from_job_files(earlier) != _from_job_files(plan):
        raise BenchError(
            f"A job file has changed since run {plan['run_id']} was started. Put it back to attach to that run, "
            "or choose a new nvmefleet_run_id."
        )
    steps = {step["name"]: step for step in [*earlier["steps"], *plan["steps"]]}
    return {
        **earlier,  # For the fields that only an older plan has.
        **plan,
        "inputs": {**earlier["inputs"], **plan["inputs"]},
        "steps": sorted(steps.values(), key=lambda step: (step["stage"], is_point(step))),
        "searches": [*earlier["searches"], *(each for each in plan["searches"] if each not in earlier["searches"])],
        "suites": plan["suites"] or earlier["suites"],
        "methods": earlier["methods"] or plan["methods"],
        "kept": earlier["kept"] or plan["kept"],
        "ladder": [
            now if now["name"] == plan["rung"] and now["settings"] else then
            for then, now in zip(earlier["ladder"] or plan["ladder"], plan["ladder"])
        ],
        "settings": earlier["settings"],
        "paging": plan["paging"] or earlier["paging"],
        "spdk": plan["spdk"] or earlier["spdk"],
    }


def _from_job_files(plan: Plan) -> list[object]:
    """The variables have only the files' paths, so the controller cannot tell that their content has changed."""
    members = (member for step in plan["steps"] if "job_file" in step for member in members_of(step))
    return [(step["name"], step["workload"], step["ramp_s"], step["runtime_s"]) for step in members]


def launch(system: System, store: Store, plan: Plan, keep_runs: int, deadline_s: float | None = None) -> Launched:
    """Start the runner, or attach to it.

    `deadline_s` counts from now, so that the clocks of host and controller need not agree.
    """
    run = store.run(plan["run_id"])
    store.refuse_if_busy(unless_run=plan["run_id"])
    earlier = run.plan()
    plan = continued(earlier, plan)
    ending = None if deadline_s is None else ending_at(time.time() + deadline_s, "deadline")
    if plan["rung"] and ladder_is_stopped(store.folder):
        ending = ending_at(0, "stopped")
    if (folder := plan.get("textfile_dir")) and not (os.path.isdir(folder) and os.access(folder, os.W_OK)):
        raise BenchError(f"nvmefleet_textfile_dir: this host has no folder {folder}, or it is not writable.")
    status = store.running()
    if status:
        if earlier and _work_of(earlier) != _work_of(plan):
            raise BenchError(f"Run {plan['run_id']} is still working. Steps can be added once it has ended.")
        # A length such as 2h, given again with the command that attaches, must not keep the run going for longer.
        ending = min(filter(None, (run.ending(), ending)), key=lambda each: each["at"], default=None)
        if ending != run.ending():
            run.set_ending(ending)
            store.notify_runner()
        allowed_s = max(ending["at"] - time.time(), 0) if ending else math.inf
        return {
            "remaining_s": min(remaining_after_restart_s(status), allowed_s),
            "errors": [],
            "address": status.get("address", ""),
        }
    lock = store.lock()
    try:
        too_late = deadline_s is not None and deadline_s <= 0 and earlier
        if too_late or (earlier == plan and not any(pending_steps(run, plan, each) for each in plan["targets"])):
            return {"remaining_s": None, "errors": []}
        prune(store, keep_runs, plan["run_id"])
        check_room(store, plan)
        store.publish(plan["run_id"], 0)
        run.collected.unlink(missing_ok=True)
        run.set_ending(ending)
        run.save_plan(plan)
        if not any(pending_steps(run, plan, target) for target in plan["targets"]):
            return {"remaining_s": None, "errors": []}
        return _start(system, store, run, lock)
    finally:
        os.close(lock)


def _work_of(plan: Plan) -> object:
    """What a plan does, for comparing.

    Steps go by name, since the release that started the run may have described them otherwise.
    """
    return plan["rung"], {step["name"]: step["drives"] for step in plan["steps"]}


def stop(store: Store, only_run: str | None, check: bool) -> str | None:
    """End the running run, and return its id once its fio is gone and its drives are released."""
    status = store.running()
    ladder = None if status else _ladder_between_steps(store)
    if ladder and only_run in (None, ladder):
        if not check:
            stop_ladder(store.folder)
        return ladder
    if not status or only_run not in (None, status["run_id"]):
        if not check and rung_to_undo(System(), store, only_run):
            stop_ladder(store.folder)  # It is tuning for its first step, and the host has no plan yet.
        return None
    if not check:
        stop_ladder(store.folder)
        store.run(status["run_id"]).set_ending(ending_at(0, "stopped"))
        store.notify_runner()
        if not store.wait_for_runner():
            raise BenchError(f"The runner of {status['run_id']} is stuck and does not end. Look at dmesg on this host.")
    return status["run_id"]


def rung_to_undo(system: System, store: Store, only_run: str | None) -> str:
    """The ladder's step whose settings a stop takes off the host. A stop that names another run leaves them."""
    rung = "" if store.running() else rung_left_on(system, store.folder)
    return rung if rung and (only_run is None or only_run == _latest_ladder(store)) else ""


def _latest_ladder(store: Store) -> str | None:
    """The ladder that last began a step. Ordinary runs may have come since."""
    runs = sorted(store.runs(), key=lambda run: (run.folder / "plan.json").stat().st_mtime, reverse=True)
    return next((plan["run_id"] for plan in map(RunFiles.plan, runs) if plan and plan["ladder"]), None)


def _ladder_between_steps(store: Store) -> str | None:
    """The host's latest run, if that is a ladder which has neither reached its last step nor been stopped."""
    latest = read_json(store.folder / "status.json")
    plan = store.run(latest["run_id"]).plan() if latest else None
    if not (plan and plan["ladder"]) or ladder_is_stopped(store.folder):
        return None
    return plan["run_id"] if plan["rung"] != plan["ladder"][-1]["name"] and not has_returned(store.folder) else None


def _start(system: System, store: Store, run: RunFiles, lock: int) -> Launched:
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
    with cast(IO[bytes], process.stdout) as output:
        announcement = output.read()
    if not announcement:
        process.wait()
        raise BenchError(f"The runner did not start: {last_lines(run.log.read_text(errors='replace'))}")
    return cast(Launched, json.loads(announcement))
