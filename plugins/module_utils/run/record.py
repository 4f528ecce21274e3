"""Gather a run's stored results into the host's record."""

from __future__ import annotations

from ..errors import BenchError
from ..files import read_json
from ..shapes import NO_CONSENT, RECORD_FORMAT, DriveRecord, Plan, Record, Step, StepResult, Target, may_run
from ..system import last_lines
from .store import Run, Store


def collect(store: Store, run_id: str, host: str) -> Record:
    """Waits for the runner, if it is still working on this run."""
    status = store.running()
    if status and status["run_id"] == run_id:
        store.wait_for_runner()
    run = store.run(run_id)
    plan = run.plan()
    if not plan:
        raise BenchError(f"This host knows no run {run_id}: {run.folder} holds no plan.")
    return {
        "format": RECORD_FORMAT,
        "host": host,
        "run_id": run_id,
        "system": read_json(run.folder / "system.json") or {},
        "settings": plan["settings"],
        "left_out": plan["left_out"],
        "drives": [_drive_record(run, plan, target) for target in plan["targets"]],
    }


def _drive_record(run: Run, plan: Plan, target: Target) -> DriveRecord:
    state = read_json(run.drive_folder(plan, target) / "state.json") or {}
    steps = [step for step in plan["steps"] if target["drive"]["id"] in step["drives"]]
    return {
        "drive": state.get("drive", target["drive"]),
        "in_use": target["in_use"],
        "smart_before": state.get("smart_before"),
        "smart_after": state.get("smart_after"),
        "steps": [run.result(plan, target, step) or _not_run(run, target, step) for step in steps],
    }


def _not_run(run: Run, target: Target, step: Step) -> StepResult:
    status, note = "skipped", NO_CONSENT
    if may_run(step, target):
        said = last_lines(run.log.read_text(errors="replace"), 1) if run.log.exists() else ""
        status, note = "failed", f"the runner died ({said or 'it was killed, or the host went down'})"
    return {
        "name": step["name"],
        "kind": step["kind"],
        "status": status,
        "note": note,
        "finished": None,
        "measurement": None,
    }
