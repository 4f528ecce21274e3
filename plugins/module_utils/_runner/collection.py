"""Gather a run's stored results into the host's record."""

from __future__ import annotations

from contextlib import suppress

from .._common.errors import AbsentError, BenchError
from .._common.files import read_json
from .._common.strings import last_lines
from .._host.store import RunFiles, Store
from .._host.system import System
from .._model.drive import Target
from .._model.plan import Plan
from .._model.record import (
    RECORD_FORMAT,
    DriveRecord,
    Record,
    StepResult,
    new_result,
    runner_died,
    skipped_result,
    with_those_beside,
)
from .._model.searches import unneeded
from .._model.step import Step, may_run
from .._model.upgrades import warn_of_kept_state
from .._spdk.recovery import recover
from .attempts import Attempts
from .host_state import machine_id
from .housekeeping import check_room


def collect(store: Store, run_id: str, host: str) -> Record:
    """Build the host's record. This first waits for the runner, if it is still working on this run."""
    status = store.running()
    stuck = bool(status and status["run_id"] == run_id and not store.wait_for_runner())
    run = store.run(run_id)
    plan = run.plan()
    if not plan:
        raise AbsentError(f"This host has no run {run_id}: {run.folder} holds no plan.")
    unreturned = [] if store.running() else recover(System(), store)
    death = "the runner is stuck; look at dmesg on the host" if stuck else _why_the_runner_died(store, run)
    with suppress(OSError):  # A full disk must not keep the results from leaving it.
        run.collected.touch()
    return {
        "format": RECORD_FORMAT,
        "host": host,
        "run_id": run_id,
        "machine": machine_id(System()),
        "system": read_json(run.folder / "system.json") or {},
        "settings": plan["settings"] + unreturned,
        "left_out": plan["left_out"],
        "suites": plan["suites"],
        "ladder": plan["ladder"],
        "drives": [_drive_record(run, plan, target, death) for target in plan["targets"]],
    }


def _why_the_runner_died(store: Store, run: RunFiles) -> str:
    """The note for any step that it should have run and left no result of."""
    try:
        check_room(store)
    except BenchError as full:
        return str(full)
    said = last_lines(run.log.read_text(errors="replace"), 1) if run.log.exists() else ""
    return runner_died(said)


def _drive_record(run: RunFiles, plan: Plan, target: Target, death: str) -> DriveRecord:
    state = read_json(run.drive_folder(plan, target) / "state.json") or {}
    results = run.results(plan, target)
    for result in results.values() if target["drive"]["id"] in plan.get("kept_unproven", ()) else ():
        warn_of_kept_state(result)
    dropped = unneeded(plan, results) - results.keys()
    steps = [step for step in plan["steps"] if target["drive"]["id"] in step["drives"] and step["name"] not in dropped]
    return {
        "unfinished_bytes": Attempts(run.drive_folder(plan, target)).unfinished_bytes,
        "drive": state.get("drive", target["drive"]),
        "in_use": target["in_use"],
        "smart_before": state.get("smart_before"),
        "smart_after": state.get("smart_after"),
        "steps": [
            result
            for step in steps
            for result in with_those_beside(step, results.get(step["name"]) or _not_run(plan, target, step, death))
        ],
    }


def _not_run(plan: Plan, target: Target, step: Step, death: str) -> StepResult:
    if not may_run(step, target):
        return skipped_result(step, "no_consent")
    if step["rung"] not in ("", plan["rung"]):
        return skipped_result(step, "rung_not_reached")
    return new_result(step, "failed", death)
