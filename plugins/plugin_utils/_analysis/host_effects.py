"""Decide whether the host, and not the drive, could be the cause of a missed limit."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterator
from typing import NamedTuple

from .._config.criteria import Limit
from .._stats.distribution import Range
from .._stats.figures import Figures, worsening
from .drive_result import DriveResult
from .outliers import least_ratio
from .rows import Row

BUSY_CORES_RATIO = 10
INTERRUPTS_RATIO = 3  # Intel's guide measures 1.5 times the polled mean. Waking from an idle state adds to that.
LONGEST_CORE_WAIT_NS = 100_000_000
LONGEST_WAKE_UP_NS = 1_000_000


class HostEffect(NamedTuple):
    """A condition of the measurement that can make a healthy drive's figures worse."""

    reason: str
    ratio: float  # How many times worse it can make a figure.
    stall_ns: float = 0  # What it can add to a few I/Os, and so to a tail.


def host_effects_on(limit: Limit, row: Row, result: DriveResult) -> list[HostEffect]:
    return list(_effects(limit, row, result))


def _effects(limit: Limit, row: Row, result: DriveResult) -> Iterator[HostEffect]:
    if row.pool.in_use:
        yield HostEffect("the drive was in use", math.inf)
    if result.cpu_limited:  # Twice, for the kernel's own work on those cores, or for cores of another NUMA node.
        yield HostEffect(
            "the host was the bottleneck: too few free cores", 2 * result.jobs_per_core, LONGEST_CORE_WAIT_NS
        )
    if result.cpu_busy:
        yield HostEffect(
            "the host was the bottleneck: fio's cores were fully busy", BUSY_CORES_RATIO, LONGEST_CORE_WAIT_NS
        )
    if result.facts.link_shortfall > 1:
        yield HostEffect("the PCIe link is slower than the drive supports", result.facts.link_shortfall)
    if limit["needs_polling"] and row.pool.key.completion != "polled":
        reason = "the limit cannot be met with interrupts, and the point is not known to have been polled"
        yield HostEffect(reason, INTERRUPTS_RATIO, LONGEST_WAKE_UP_NS)


def times_outside(least: float | None, most: float | None, bounds: Range) -> float:
    """Return the ratio by which a figure is certainly below `least` or above `most`. It is at most 1 within them."""
    return max(0 if most is None else bounds[0] / (most or 1), (least or 0) / (bounds[1] or 1))


def times_worse(limit: Limit, bounds: Range) -> float:
    """Return the same ratio for only that end of the limit which a slow drive misses."""
    least, most = (None, limit["max"]) if worsening(limit["metric"]) > 0 else (limit["min"], None)
    return times_outside(least, most, bounds)


def could_explain(effects: list[HostEffect], limit: Limit, figures: Figures) -> bool:
    """Tell whether the effects together are large enough to account for the miss."""
    bounds = figures.bounds(limit["metric"])
    if not (effects and bounds and times_worse(limit, bounds) > 1):  # No effect makes a drive too fast.
        return False
    is_tail = limit["metric"].endswith("_ns") and limit["metric"] not in ("mean_ns", "p50_ns")
    stall_ns = sum(each.stall_ns for each in effects) if is_tail else 0
    return times_worse(limit, (bounds[0] - stall_ns, bounds[1])) <= math.prod(each.ratio for each in effects)


class AffectedPeers:
    """A row's drives, grouped by their host effects. A group's median shows what those effects really cost."""

    def __init__(self, limit: Limit, row: Row) -> None:
        self._limit = limit
        values: dict[tuple[HostEffect, ...], list[float]] = {}
        for result in row.pool.results:
            if value := result.figures.value(limit["metric"]):
                values.setdefault(tuple(host_effects_on(limit, row, result)), []).append(value)
        # Take the better of two middle values, or the bad drive of a pair would be compared with itself.
        middle = statistics.median_low if worsening(limit["metric"]) > 0 else statistics.median_high
        self._usual = {effects: middle(found) for effects, found in values.items()}

    def disprove(self, effects: list[HostEffect], figures: Figures) -> bool:
        """Tell whether a drive is clearly worse than both the limit and the drives with the same host effects."""
        metric = self._limit["metric"]
        usual, value, bounds = self._usual.get(tuple(effects)), figures.value(metric), figures.bounds(metric)
        if not (usual and value and bounds):
            return False
        return bool(min((value / usual) ** worsening(metric), times_worse(self._limit, bounds)) > least_ratio(metric))
