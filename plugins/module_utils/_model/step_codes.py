"""How a step ended. Logic reads the code; the note beside it is only for people."""

from __future__ import annotations

from typing import Literal

SkipCode = Literal["no_consent", "deadline", "disturbed", "stopped", "wear_limit", "rung_not_reached"]
StepCode = Literal[
    SkipCode,
    "done",
    "failed",
    "unsupported",
    "after_failure",
    "skipped",
    "controller_reset",
    "wrong_data",
    "fell_short",
]

SKIP_NOTES: dict[str, str] = {
    "no_consent": "no consent to write",
    "deadline": "the deadline came",
    "disturbed": "other playbooks of ours kept visiting the host",
    "stopped": "stopped by stop.yml",
    "wear_limit": "the drive had taken the writes that nvmefleet_max_drive_writes allows",
    "rung_not_reached": "the ladder did not get this far",
}
