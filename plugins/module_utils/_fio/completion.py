"""How a point's I/Os were completed, by the evidence."""

from __future__ import annotations

from typing import Any

from .._model.record import Completion
from .fio_output import DIRECTIONS
from .jobfile import Engine

POLLED_BELOW = 0.05  # Interrupts for each I/O.
INTERRUPT_FROM = 0.5
HYBRID_FROM = 0.5  # Context switches for each I/O.


def sleeps_per_io(job: dict[str, Any]) -> float:
    return float(job["ctx"] / sum(job[direction]["total_ios"] for direction in DIRECTIONS))


def completion(engine: Engine, interrupts_per_io: float | None, may_sleep: bool, sleeps: float = 0) -> Completion:
    """Name the completion mode.

    Asking proves nothing: a point is polled only if the interrupts stayed away, and hybrid if it also slept.
    """
    if not engine.hipri or (interrupts_per_io is not None and interrupts_per_io >= INTERRUPT_FROM):
        return "interrupt"
    if interrupts_per_io is None or interrupts_per_io >= POLLED_BELOW:
        return "unknown"
    if engine.hybrid and sleeps >= HYBRID_FROM:
        return "hybrid"
    return "unknown" if may_sleep else "polled"
