"""What a finished benchmark measured."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, cast

from ..shapes import Completion, Direction, DirectionName, Measurement, Step, pages
from .schedule import Placement


@dataclass
class Findings:
    """The part that depends on the tool."""

    engine: str
    directions: dict[DirectionName, Direction]
    cpu_percent: float
    completion: Completion = "unknown"
    interrupts_per_io: float | None = None
    reset: str = ""  # A note, if the controller seems to have been reset meanwhile.
    more: dict[str, Any] = field(default_factory=dict)  # Fields that only some measurements have.


def measurement_of(
    step: Step, found: Findings, placement: Placement, governors: list[str], preconditioned: bool
) -> Measurement:
    measured: Measurement = {
        "workload": step["workload"],
        "engine": found.engine,
        "completion": found.completion,
        "latency_kind": "access" if pages(step) else "total",
        "preconditioned": preconditioned,
        "runtime_s": step["runtime_s"],
        "cpus": placement.cpus,
        "cpu_limited": placement.cpu_limited,
        "cpu_percent": found.cpu_percent,
        "interrupts_per_io": found.interrupts_per_io,
        "governor": governors,
        "directions": found.directions,
    }
    return cast(Measurement, {**measured, **found.more})
