"""How a step ended. Logic reads the code; the note beside it is only for people."""

from __future__ import annotations

from typing import Any, Literal

SkipCode = Literal["no_consent", "deadline", "disturbed", "stopped", "wear_limit", "rung_not_reached"]
StepCode = Literal[SkipCode, "done", "failed", "unsupported", "after_failure", "skipped", "controller_reset"]

SKIP_NOTES: dict[str, str] = {
    "no_consent": "no consent to write",
    "deadline": "the deadline came",
    "disturbed": "other playbooks of ours kept visiting the host",
    "stopped": "stopped by stop.yml",
    "wear_limit": "the drive had taken the writes that nvmefleet_max_drive_writes allows",
    "rung_not_reached": "the ladder did not get this far",
}

# Format 1 stored only these notes. They are data now, and must not follow any change of wording above.
_FORMAT_1_CODES: dict[str, StepCode] = {
    "no consent to write": "no_consent",
    "the deadline came": "deadline",
    "other playbooks of ours kept visiting the host": "disturbed",
    "stopped by stop.yml": "stopped",
    "the drive had taken the writes that nvmefleet_max_drive_writes allows": "wear_limit",
    "the ladder did not get this far": "rung_not_reached",
}


def add_code(step: Any) -> None:
    """Give a step of format 1 its code. A note that is not known leaves the status as the code."""
    if "code" in step:
        return
    step["code"] = step["status"]
    if step["status"] == "done" and "as after a controller reset" in step["note"]:
        step["code"] = "controller_reset"
    elif step["status"] == "skipped":
        step["code"] = _FORMAT_1_CODES.get(
            step["note"], "after_failure" if step["note"].endswith(" had failed") else "skipped"
        )
