"""How a step ended. Logic reads the code; the note beside it is only for people."""

from __future__ import annotations

from typing import Literal

from .._common.errors import DriveIoError, NoAnswerError, WrongDataError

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
    "io_error",
    "no_answer",
    "fell_short",
]

# The failures that are the drive's own. Any other has the code "failed", and may be the host's.
DRIVE_FAULTS: dict[type[Exception], StepCode] = {
    WrongDataError: "wrong_data",
    DriveIoError: "io_error",
    NoAnswerError: "no_answer",
}

SKIP_NOTES: dict[str, str] = {
    "no_consent": "no consent to write",
    "deadline": "nvmefleet_deadline was reached",
    "disturbed": "other nvmefleet playbooks kept running tasks on the host",
    "stopped": "stopped by stop.yml",
    "wear_limit": "the drive reached the write limit in nvmefleet_max_drive_writes",
    "rung_not_reached": "the ladder did not get this far",
}
