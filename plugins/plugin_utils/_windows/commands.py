"""A plan as DiskSpd's command lines."""

from __future__ import annotations

import hashlib
import math
from typing import Any

from ...module_utils._common.errors import BenchError
from ...module_utils._model.drive import Drive
from ...module_utils._model.plan import Plan
from ...module_utils._model.step import Step, may_run, writes
from ...module_utils._model.step_kinds import DISCARD, is_point, kind_of
from ...module_utils._model.workload import is_random, plain_workload, trims
from .._plan.preconditioning import Preconditioning
from .._plan.request import PlanRequest

FILL_PIECE_S = 10
WARM_UP_S = 5  # DiskSpd's own, unless the point has a ramp.


class WindowsRequest(PlanRequest):
    def preconditioning(self) -> Preconditioning | None:
        wanted = super().preconditioning()
        if wanted and (wanted.method not in ("auto", "sequential", "none") or wanted.sector_bytes):
            raise BenchError(
                "On Windows, precondition_method must be auto, sequential or none, and there is no format."
            )
        if wanted and wanted.verifies:
            raise BenchError("accept.yml needs Linux hosts, because DiskSpd cannot verify what it wrote.")
        return wanted and wanted._replace(method=wanted.method.replace("auto", "sequential"))


def fit_to_diskspd(plan: Plan) -> None:
    """Adapt a plan to DiskSpd, and refuse any point that DiskSpd would not run as it is named."""
    if plan["ladder"] or plan["searches"]:
        raise BenchError("Windows hosts cannot run a ladder, or a suite that stops early.")
    plan["steps"] = [step for step in plan["steps"] if kind_of(step) is not DISCARD]
    for step in (step for step in plan["steps"] if is_point(step)):
        workload = step["workload"]
        plain = plain_workload(workload["rw"], workload["bs_bytes"], [workload["depths"][0]] * len(workload["depths"]))
        is_plain = workload == {**plain, "read_percent": workload["read_percent"], "poll": workload["depths"] == [1]}
        if trims(workload) or not is_plain:
            raise BenchError(
                f"{step['name']}: DiskSpd runs plain points whose jobs are alike, as in quick and windows_guide."
            )
        step["ramp_s"], step["runtime_s"] = math.ceil(step["ramp_s"]) or WARM_UP_S, math.ceil(step["runtime_s"])


def arguments_of(step: Step) -> str:
    """DiskSpd's arguments for a step, without the target. With plain -s, every thread would go over the same blocks."""
    workload = step["workload"]
    size, depths = workload["bs_bytes"], workload["depths"]
    pattern = "-r" if is_random(workload) else "-si" if len(depths) > 1 else "-s"
    block = size if size % 1024 else f"{size // 1024}k"
    load = f"-b{block} -w{100 - workload['read_percent']} {pattern} -o{depths[0]} -t{len(depths)} -Sh"
    if not is_point(step):
        return f"-W0 {load} -Rxml"  # The runner adds where each piece starts, and how long it is.
    warm_up = "" if step["ramp_s"] == WARM_UP_S else f" -W{step['ramp_s']:.0f}"
    return f"-d{step['runtime_s']:.0f}{warm_up} {load} -L -Rxml"


def job_key(drive: Drive, step: Step) -> str:
    """The name of the file for a step's result on one drive."""
    return hashlib.sha256(f"{drive['id']} {step['name']}".encode()).hexdigest()[:16]


def jobs_of(plan: Plan) -> list[dict[str, Any]]:
    """The runner's jobs, one target after another, so that no pause comes between a drive's preconditioning and its
    points.
    """
    return [
        {
            "drive": {name: target["drive"].get(name) for name in ("kind", "path", "serial", "wwid", "size_bytes")},
            "jobs": [
                {
                    "key": job_key(target["drive"], step),
                    "name": step["name"],
                    "arguments": arguments_of(step),
                    "writes": writes(step),
                    "fill_block_bytes": 0 if is_point(step) else step["workload"]["bs_bytes"],
                    "length_s": step["ramp_s"] + step["runtime_s"] or FILL_PIECE_S,
                }
                for step in plan["steps"]
                if may_run(step, target)
            ],
        }
        for target in plan["targets"]
    ]
