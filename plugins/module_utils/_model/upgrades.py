"""Add to an earlier release's plans and results the fields that it did not store. The files stay as they are."""

from __future__ import annotations

from typing import Any

from .plan import Plan
from .step_codes import StepCode

# Format 1 stored only these notes. They are data now, and must not follow any change to today's wording.
_FORMAT_1_CODES: dict[str, StepCode] = {
    "no consent to write": "no_consent",
    "the deadline came": "deadline",
    "other playbooks of ours kept visiting the host": "disturbed",
    "stopped by stop.yml": "stopped",
    "the drive had taken the writes that nvmefleet_max_drive_writes allows": "wear_limit",
    "the ladder did not get this far": "rung_not_reached",
}
_FORMAT_1_KEPT = "preconditioning was left out, because nothing had changed the state that an earlier run's had made"
KEPT_UNPROVEN = (
    "release 0.1.0 may have taken that state for steady after too few random writes, "
    "so the write figures may be several times too good. Measure the drive again"
)


def upgraded_plan(plan: Any) -> Plan:
    """Give each step its point and repeat, which format 1 had only in the step's name. Mark its kept flash."""
    for step in (step for step in plan["steps"] if "repeat" not in step):
        name, _mark, repeat = step["name"].partition("#")
        step.update(point=name.partition("@")[0], repeat=int(repeat or 1))
    if plan["format"] == 1:
        plan["kept_unproven"] = [drive for drive in plan["kept"] if plan["methods"].get(drive) == "steady"]
    upgraded: Plan = plan
    return upgraded


def add_rung(result: Any) -> None:
    """Give the result of a ladder's step its point and rung, which format 1 had only in its name."""
    point, _mark, rung = result["name"].partition("@")
    if rung and "rung" not in result:
        result.update(point=point, rung=rung)


def add_code(result: Any) -> None:
    """Give a result of format 1 its code. A note that is not known leaves the status as the code."""
    if "code" in result:
        return
    result["code"] = result["status"]
    if result["status"] == "done" and "as after a controller reset" in result["note"]:
        result["code"] = "controller_reset"
    elif result["status"] == "skipped":
        result["code"] = _FORMAT_1_CODES.get(
            result["note"], "after_failure" if result["note"].endswith(" had failed") else "skipped"
        )


def warn_of_kept_state(result: Any) -> None:
    """Add a warning to a point that relied on a steady state which 0.1.0 had noted on the host."""
    if _FORMAT_1_KEPT in result["note"]:
        result["note"] += f"\n{KEPT_UNPROVEN}"
