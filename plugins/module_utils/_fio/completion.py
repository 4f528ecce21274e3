"""How a point's I/Os were completed, by the evidence."""

from __future__ import annotations

from typing import Any

from .._drives.interrupt_counter import WRAPS_AT, Raised
from .._model.record import Completion
from .._model.workload import DIRECTIONS
from .jobfile import Engine

POLLED_BELOW = 0.05  # Interrupts for each I/O.
INTERRUPT_FROM = 0.5
HYBRID_FROM = 0.5  # Context switches for each I/O.
STRAY_INTERRUPTS = 2**20  # A count that has gone all the way round is very unlikely to end this near its start.
UNCOUNTABLE = "the drive's interrupts cannot be counted"
UNPROVEN = "points that should poll have an unknown completion mode, because {}"
CROWDED = UNPROVEN.format("other disks were busy on the same interrupt lines, or a count may have wrapped")


def interrupts_per_io(engine: Engine, raised: Raised, ios: float) -> float | None:
    """The drive's own interrupts for each I/O. None where the count does not show them."""
    if raised.total is None or not engine.countable or raised.by_others >= POLLED_BELOW * ios:
        return None
    return None if ios >= WRAPS_AT and raised.total > STRAY_INTERRUPTS else raised.total / ios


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
