"""From a Windows runner's results to the host's record."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, cast

from ...module_utils._model.drive import Target
from ...module_utils._model.metrics import DirectionName
from ...module_utils._model.plan import Plan
from ...module_utils._model.record import (
    RECORD_FORMAT,
    DriveRecord,
    Record,
    StepResult,
    new_result,
    runner_died,
    skipped_result,
)
from ...module_utils._model.step import Step, may_run, with_ramp
from ...module_utils._model.step_codes import SKIP_NOTES
from ...module_utils._model.step_kinds import is_point, kind_of
from ...module_utils._model.tool_result import ToolResult
from ...module_utils._model.upgrades import add_code
from ...module_utils._model.workload import DISKSPD
from ...module_utils._runner.measurement import measurement_of
from ...module_utils._runner.schedule import Placement
from .._readers.diskspd import ROUNDED
from .._readers.diskspd_xml import read_diskspd_xml
from .._readers.job_figures import direction_of
from .commands import job_key

Results = Mapping[str, Mapping[str, Any]]  # By job: status, note, finished, written_bytes, output.


def record_of(host: str, plan: Plan, system: dict[str, Any], results: Results, died_of: str | None) -> Record:
    death = runner_died(died_of)
    return {
        "format": RECORD_FORMAT,
        "host": host,
        "run_id": plan["run_id"],
        "system": system,
        "settings": plan["settings"],
        "left_out": plan["left_out"],
        "suites": plan["suites"],
        "drives": [_drive_record(plan, target, system, results, death) for target in plan["targets"]],
    }


def _drive_record(plan: Plan, target: Target, system: Mapping[str, Any], results: Results, death: str) -> DriveRecord:
    drive = target["drive"]
    steps = [(step, results.get(job_key(drive, step))) for step in plan["steps"] if drive["id"] in step["drives"]]
    fills = [result for step, result in steps if kind_of(step).preconditions]
    filled = bool(fills) and all(result and result["status"] == "done" for result in fills)
    filled_at = max(result["finished"] for result in fills if result) if filled else None
    if fills and drive["kind"] == "file":  # It is made and filled again before any point, each time.
        filled_at = ""
    return {
        "drive": drive,
        "in_use": [],
        "smart_before": None,
        "smart_after": None,
        "steps": [
            _step_result(step, target, result, filled_at, system["cpus"])
            if result
            else (new_result(step, "failed", death) if may_run(step, target) else skipped_result(step, "no_consent"))
            for step, result in steps
        ],
    }


def _step_result(step: Step, target: Target, result: Mapping[str, Any], filled_at: str | None, cpus: int) -> StepResult:
    if result["note"] in SKIP_NOTES:  # The runner gives a code in place of the note where it has one.
        return skipped_result(step, result["note"], result["finished"])
    result = dict(result)
    add_code(result)
    found = new_result(step, result["status"], result["note"], result["finished"], result["code"])
    found["written_bytes"] = round(result["written_bytes"] * with_ramp(step))
    if not is_point(step) or result["status"] != "done":
        return found
    reading = read_diskspd_xml(result["output"])
    jobs = [job for run in reading.runs for job in run.jobs]
    problems = [*reading.damage, *(job.error for job in jobs if job.error)]
    if (
        problems
        or len(jobs) != 1
        or not jobs[0].directions
        or not all(side.latencies for side in jobs[0].directions.values())
    ):
        return {**found, "status": "failed", "code": "failed", "note": (problems or ["DiskSpd measured no latency"])[0]}
    directions = {cast(DirectionName, name): direction_of([side], "total") for name, side in jobs[0].directions.items()}
    placement = Placement(target["drive"], [], cpu_limited=len(step["workload"]["depths"]) > cpus)
    # Consent may have come after the reads were done.
    preconditioned = filled_at is not None and filled_at <= result["finished"]
    measured = measurement_of(step, ToolResult(DISKSPD, directions, jobs[0].cpu_percent), placement, [], preconditioned)
    return {**found, "note": ROUNDED, "measurement": measured}
