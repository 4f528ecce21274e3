"""Words that the verdict, the warnings and the renderers share."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ...module_utils._common import units
from .._common.text import by_text


def step_problems(steps: Iterable[Mapping[str, Any]], status: str) -> list[str]:
    groups = by_text((step["name"], step["note"]) for step in steps if step["status"] == status)
    return [
        f"{names[0] if len(names) == 1 else units.counted(len(names), 'step')} {status}: {note}"
        for note, names in groups.items()
    ]


def name_of(entry: Mapping[str, Any]) -> str:
    """A host and its drive. Foreign files often do not name the drive, and the fleet has neither."""
    return f"{entry['host'] or 'the fleet'} {entry.get('id', entry.get('drive')) or ''}".strip()


CONSENT_HINT = (
    "If that is meant, take the drive out of drives_select, or choose only points that read. "
    "To allow writing, put a drive's name as shown here in drives_erase, and also in drives_erase_signatures "
    "if it holds data. Everything on it will be lost."
)
