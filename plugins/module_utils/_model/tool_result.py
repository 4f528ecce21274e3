"""What a measuring tool says of one step."""

from __future__ import annotations

from dataclasses import dataclass, field

from .metrics import DirectionName
from .record import Completion, Direction, ExtraFigures


@dataclass
class ToolResult:
    """The part of a measurement that depends on the tool."""

    engine: str
    directions: dict[DirectionName, Direction]
    cpu_percent: float
    runtime_s: float = 0  # If the step's own runtime does not say how long it measured.
    completion: Completion = "unknown"
    interrupts_per_io: float | None = None
    shortfall: str = ""  # A note, if it lacks something that the workload asks for.
    reset: str = ""  # A note, if the controller seems to have been reset meanwhile.
    doubt: str = ""  # A note, if it polled in the trial and this step's count could neither confirm nor refute that.
    extra: ExtraFigures = field(default_factory=lambda: ExtraFigures())  # noqa: PLW0108 - mypy needs the call.
