"""What a finished benchmark measured."""

from __future__ import annotations

from .._model.record import Measurement
from .._model.step import Step, pages
from .._model.tool_result import ToolResult
from .schedule import Placement


def measurement_of(
    step: Step, found: ToolResult, placement: Placement, governors: list[str], preconditioned: bool
) -> Measurement:
    return {
        "workload": step["workload"],
        "engine": found.engine,
        "completion": found.completion,
        "latency_kind": "access" if pages(step) else "total",
        "preconditioned": preconditioned,
        "runtime_s": found.runtime_s or step["runtime_s"],
        "cpus": placement.cpus,
        "cpu_limited": placement.cpu_limited,
        "cpu_percent": found.cpu_percent,
        "interrupts_per_io": found.interrupts_per_io,
        "governor": governors,
        "directions": found.directions,
        **found.extra,
    }
