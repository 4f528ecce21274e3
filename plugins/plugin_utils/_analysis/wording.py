"""Words that the verdict, the warnings and the renderers share."""

from __future__ import annotations

from collections.abc import Iterable

from ...module_utils._common import units
from ...module_utils._model.record import Status, StepResult
from .._common.text import by_text
from .report_format import StepEntry


def step_problems(steps: Iterable[StepEntry | StepResult], status: Status) -> list[str]:
    """Describe the steps that have this status, with one text for all that have the same note."""
    groups = by_text((step["name"], step["note"]) for step in steps if step["status"] == status)
    return [
        f"{names[0] if len(names) == 1 else units.counted(len(names), 'step')} {status}: {note}"
        for note, names in groups.items()
    ]


def name_of(host: str | None, drive: str | None) -> str:
    """Name a host and its drive. Foreign files often do not name the drive, and the fleet has neither."""
    return f"{host or 'the fleet'} {drive or ''}".strip()


CONSENT_HINT = (
    "If that is intended, take the drive out of drives_select, or choose only points that read. "
    "To allow writing, put a drive's name as shown here in drives_erase, and also in drives_erase_signatures "
    "if it holds data. Everything on it will be lost."
)
