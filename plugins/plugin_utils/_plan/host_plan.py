"""Make one host's whole plan from the user's request and from what the host has."""

from __future__ import annotations

from typing import Any

from ...module_utils._common.errors import BenchError
from ...module_utils._model.found_drives import EarlierRequest, FoundDrives
from ...module_utils._model.plan import PLAN_FORMAT, Plan
from ...module_utils._model.step import Step, may_run
from ...module_utils._model.step_kinds import DISCARD, FILL, ROUND, kind_of
from .._config.inputs import Inputs, as_amount, as_seconds
from .._config.needs import read_needs
from .._config.suites import Matrix
from .planning import plan_work
from .preconditioning import SPRANDOM, Preconditioning
from .request import PlanRequest


def check_host_can_run(request: PlanRequest, found: FoundDrives) -> None:
    inputs = request.inputs
    if not found["has_fio"] and inputs["nvmefleet_fio"] != "fio":
        raise BenchError(f"nvmefleet_fio: this host has no program {inputs['nvmefleet_fio']}.")
    must_untune_boot = request.is_ladder and inputs["nvmefleet_tuning"] != "none" and found["boot_is_tuned"]
    if must_untune_boot and not inputs["kernel_tuning_reboot"]:
        raise BenchError(
            "The ladder starts from stock settings, and this host's boot is tuned, so it needs a reboot. "
            "Set kernel_tuning_reboot to true."
        )


def build_plan(
    request: PlanRequest, matrix: Matrix, found: FoundDrives, run_id: str, stored_inputs: dict[str, Any]
) -> Plan:
    """Build the plan for the request's matrix.

    The criteria, the tuning settings and the rung to run are added later.
    """
    if request.measures_points and not matrix.points:
        raise BenchError("Nothing to measure: fio_matrix_suites, fio_matrix_points and fio_matrix_job_files are empty.")
    inputs, rungs = request.inputs, [rung["name"] for rung in request.rungs()]
    needs = read_needs(inputs, matrix.points)
    work = plan_work(found["targets"], _preconditioning_on(request, found), matrix, request.repeats(), rungs)
    return {
        "format": PLAN_FORMAT,
        "run_id": run_id,
        "inputs": stored_inputs,
        "fio": inputs["nvmefleet_fio"],
        "paging": needs["paging"],
        "spdk": needs["spdk"],
        "settle_s": as_seconds(inputs["nvmefleet_settle"], "nvmefleet_settle"),
        "targets": found["targets"],
        "left_out": found["left_out"],
        "steps": _as_begun(work["steps"], found["asked_earlier"]),
        "searches": work["searches"],
        "suites": work["suites"],
        "methods": work["methods"],
        "kept": work["kept"],
        "most_drive_writes": as_amount(inputs["nvmefleet_max_drive_writes"], "nvmefleet_max_drive_writes"),
        "power_on": inputs["precondition_power_on"],
        "settings": [],
        "ladder": [{"name": name, "settings": []} for name in rungs],
        "rung": "",
        "textfile_dir": textfile_dir(inputs),
    }


def textfile_dir(inputs: Inputs) -> str:
    folder: str = inputs["nvmefleet_textfile_dir"] or ""
    if folder and not folder.startswith("/"):
        raise BenchError(f"nvmefleet_textfile_dir: {folder!r} is on the host, so it must start with /.")
    return folder


def _preconditioning_on(request: PlanRequest, found: FoundDrives) -> Preconditioning | None:
    """Use sprandom only where fio has it. A run keeps to the way in which it was begun."""
    wanted, earlier = request.preconditioning(), found["asked_earlier"]
    begun = earlier["preconditioning_steps"] if earlier and "precondition" in earlier["inputs"] else None
    can = found["has_sprandom"] if begun is None else SPRANDOM in begun
    return wanted._replace(sprandom=wanted.sprandom and can) if wanted else None


def _as_begun(steps: list[Step], earlier: EarlierRequest | None) -> list[Step]:
    """Keep to the preconditioning that a run was begun with. An earlier release may have had fewer steps."""
    if not earlier or "precondition" not in earlier["inputs"]:
        return steps
    begun = earlier["preconditioning_steps"]
    return [
        step for step in steps if step["stage"] or kind_of(step) not in (DISCARD, FILL, ROUND) or step["name"] in begun
    ]


def rungs_left(plan: Plan, found: FoundDrives) -> list[str]:
    """The rungs that the host has still to measure. One that is running keeps its settings, so it comes first."""
    names, running = [rung["name"] for rung in plan["ladder"]], found["running_rung"]
    unfinished = {
        step["rung"]
        for target in plan["targets"]
        for finished in [set(found["finished_steps"].get(target["drive"]["id"], ()))]
        for step in plan["steps"]
        if may_run(step, target) and step["name"] not in finished
    }
    first = names.index(running) if running in names else 0
    return [name for name in names[first:] if name in unfinished or name == running]
