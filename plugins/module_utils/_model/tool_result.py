"""What a measuring tool says of one step."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from .metrics import DirectionName
from .record import Completion, Direction


@dataclass
class ToolResult:
    """The part that depends on the tool."""

    engine: str
    directions: dict[DirectionName, Direction]
    cpu_percent: float
    completion: Completion = "unknown"
    interrupts_per_io: float | None = None
    reset: str = ""  # A note, if the controller seems to have been reset meanwhile.
    more: dict[str, Any] = field(default_factory=dict)  # Fields that only some measurements have.
