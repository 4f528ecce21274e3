"""One host's plan, and what it will cost in time and in writes."""

from __future__ import annotations

from typing import Any, TypedDict

from ..module_utils.errors import BenchError
from ..module_utils.run.schedule import wave_length_s, waves
from ..module_utils.shapes import Core, Drive, Plan, Step, Target, may_run, writes
from .suites import LAYOUT, METHODS, Pass

FASTEST_IO_S = 6e-6  # The quickest depth-1 figure published for Optane.
LANE_BYTES_PER_GT = 0.125e9
USUAL_LINK_BYTES_PER_S = 4e9


class Estimate(TypedDict):
    length_s: float
    written_bytes: float
    skipped_steps: int


def plan_steps(targets: list[Target], method: str, points: list[Step]) -> list[Step]:
    devices = [target["drive"]["id"] for target in targets if target["drive"]["kind"] != "file"]
    files = [target["drive"]["id"] for target in targets if target["drive"]["kind"] == "file"]
    # Discarding a file would give its blocks back to the filesystem.
    steps = [_pass_step(each, devices if each.kind == "discard" else devices + files) for each in METHODS[method]]
    if points and not steps:
        steps.append(_pass_step(LAYOUT, files))
    for point in points:
        for target in targets:
            _check_fits(point, target["drive"])
        steps.append({**point, "drives": devices + files})
    return [step for step in steps if step["drives"]]


def _pass_step(each: Pass, drives: list[str]) -> Step:
    return {
        "name": each.name,
        "kind": each.kind,
        "drives": drives,
        "workload": {
            "rw": each.rw,
            "bs_bytes": each.bs_bytes,
            "depths": [each.depth],
            "read_percent": 0,
            "engine": each.engine,
            "poll": False,
            "rate_bytes_per_s": None,
            "rate_iops": None,
        },
        "ramp_s": 0,
        "runtime_s": 0,
    }


def _check_fits(point: Step, drive: Drive) -> None:
    workload = point["workload"]
    if workload["bs_bytes"] % drive["sector_bytes"]:
        raise BenchError(
            f"{point['name']}: bs must be a multiple of {drive['id']}'s {drive['sector_bytes']}-byte sectors."
        )
    if workload["bs_bytes"] * len(workload["depths"]) > drive["size_bytes"]:
        raise BenchError(f"{point['name']}: {drive['id']} is too small for one block a job.")


def estimate(plan: Plan, cores: list[Core], finished: dict[str, list[str]]) -> Estimate:
    """Before any drive is tried, so fills go at an assumed speed, and timed writes as fast as they could."""
    result: Estimate = {"length_s": plan["settle_s"], "written_bytes": 0, "skipped_steps": 0}
    for step in plan["steps"]:
        allowed = [target["drive"] for target in plan["targets"] if may_run(step, target)]
        drives = [drive for drive in allowed if step["name"] not in finished.get(drive["id"], [])]
        jobs = len(step["workload"]["depths"])
        result["length_s"] += sum(wave_length_s(step, wave, {}) for wave in waves(cores, drives, jobs))
        result["written_bytes"] += sum(_most_written_bytes(step, drive) for drive in drives)
        result["skipped_steps"] += len(step["drives"]) - len(allowed)
    return result


def _most_written_bytes(step: Step, drive: Drive) -> float:
    if not writes(step) or step["kind"] == "discard":
        return 0
    if step["kind"] != "point":
        return drive["size_bytes"]
    workload = step["workload"]
    link: dict[str, Any] = drive["link"]
    link_bytes_per_s = (link.get("speed_gt_per_s") or 0) * (link.get("width") or 0) * LANE_BYTES_PER_GT
    share = 1 - workload["read_percent"] / 100
    jobs = len(workload["depths"])
    limits = [
        share * sum(workload["depths"]) * workload["bs_bytes"] / FASTEST_IO_S,
        link_bytes_per_s or USUAL_LINK_BYTES_PER_S,
        jobs * (workload["rate_bytes_per_s"] or 0),
        jobs * (workload["rate_iops"] or 0) * workload["bs_bytes"],
    ]
    return min(filter(None, limits)) * (step["ramp_s"] + step["runtime_s"])
