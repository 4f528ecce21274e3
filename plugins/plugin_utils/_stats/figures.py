"""The figures of one drive, or of several together, at one point."""

from __future__ import annotations

import math
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict, get_args

from ...module_utils._model.certainty import FEWEST_BEYOND
from ...module_utils._model.histogram import PERCENTILES, rank_of
from ...module_utils._model.metrics import Metric, Percentile
from .distribution import MIDPOINTS_NS, Distribution, Range
from .intervals import sampling_intervals, widened_for_hosts

UNBOUNDED = 2**53
CLOSE = 1.1  # Bounds within this ratio may stand in for a figure.

LatencyName = Literal["min", "mean", "max", "p50", "p90", "p99", "p99.9", "p99.99", "p99.999", "p99.9999", "p99.99999"]

PERCENT: dict[Metric, float] = dict(zip(get_args(Percentile), PERCENTILES, strict=True))
TAILS: tuple[Metric, ...] = ("p99_ns", "p99.9_ns", "p99.99_ns", "p99.999_ns")
_OFFSET = {metric: 4 * index for index, metric in enumerate(PERCENT)}
_NAMES: dict[Metric, LatencyName] = dict(zip(PERCENT, get_args(LatencyName)[3:], strict=True))


class LatencyEntry(TypedDict):
    """Latencies as report.json has them. A percentile has a figure or bounds, never both."""

    latency_ns: dict[LatencyName, float | None]
    bounds_ns: dict[LatencyName, list[int]]


class FiguresEntry(LatencyEntry):
    """Figures as report.json has them."""

    ios: int
    iops: float
    bytes_per_s: int
    exact: bool
    interval_ns: dict[LatencyName, list[int | None]]
    few_samples: list[LatencyName]


def label(metric: Metric) -> str:
    return {"iops": "IOPS", "bytes_per_s": "throughput"}.get(metric, metric.removesuffix("_ns"))


def microseconds(latency_ns: float) -> str:
    if latency_ns >= MIDPOINTS_NS[-1]:
        return ">=17 s"  # fio's last bin has no upper end.
    return f"{latency_ns / 1000:.{2 if latency_ns < 9995 else 1 if latency_ns < 999_950 else 0}f}"


def shown(metric: Metric, value: float) -> str:
    if metric.endswith("_ns"):
        return "at least 17 s" if value >= MIDPOINTS_NS[-1] else f"{microseconds(value)} us"
    return f"{value:,.0f}" + (" B/s" if metric == "bytes_per_s" else "")


def shown_limit(metric: Metric, limit: float) -> str:
    """Show a limit as it was set. Unlike a measured figure, it is not rounded, and fio's last bin does not cap it."""
    if metric.endswith("_ns") and limit >= 1e9:
        return f"{limit / 1e9:.12g} s"
    text = shown(metric, limit)
    number, space, unit = text.partition(" ")
    exact = f"{limit / 1000 if metric.endswith('_ns') else limit:,.15g}"
    return text if float(number.replace(",", "")) == float(exact.replace(",", "")) else f"{exact}{space}{unit}"


def worsening(metric: Metric) -> int:
    """Return the sign of a change for the worse: 1 for a latency, and -1 for a rate."""
    return 1 if metric.endswith("_ns") else -1


@dataclass(slots=True)
class Figures:
    iops: float
    bytes_per_s: int
    ios: int
    independent: float  # The I/Os, with those that were in flight together counted as one.
    exact: bool
    min_ns: int | None
    mean_ns: float | None
    max_ns: int | None
    # Each percentile's bounds and then its interval. Flat, because there is one of these for each drive and point.
    percentiles: Sequence[float]

    @classmethod
    def of(
        cls,
        latencies: Distribution,
        iops: float,
        bytes_per_s: int,
        independent: float,
        sections: Sequence[Distribution] = (),
    ) -> Figures:
        if min(iops, bytes_per_s, latencies.count, latencies.min_ns, latencies.count and latencies.mean_ns) < 0:
            raise ValueError("a rate or a latency is negative")
        percentiles: Sequence[float] = ()
        if latencies.has_percentiles:
            intervals = sampling_intervals(latencies, PERCENTILES, independent)
            if sections:
                pairs = zip(intervals, PERCENTILES, strict=True)
                intervals = [widened_for_hosts(interval, latencies, percent, sections) for interval, percent in pairs]
            percentiles = array(
                "d",
                [
                    end
                    for bounds, interval in zip(latencies.percentiles(), intervals, strict=True)
                    for end in bounds + interval
                ],
            )
        if not latencies.count:
            return cls(iops, bytes_per_s, 0, 0, False, None, None, None, ())
        extent = latencies.min_ns, latencies.mean_ns, latencies.max_ns
        return cls(iops, bytes_per_s, latencies.count, independent, latencies.exact, *extent, percentiles)

    def bounds(self, metric: Metric) -> Range | None:
        """Return the range in which the measured figure certainly lies. None if the source does not give it."""
        if metric not in PERCENT:
            value = getattr(self, metric)
            return None if value is None else (value, value)
        return self._pair(_OFFSET[metric])

    def interval(self, metric: Metric) -> Range | None:
        return self._pair(_OFFSET[metric] + 2) if metric in PERCENT else None

    def enough_for(self, metric: Metric) -> bool:
        """Tell whether enough independent samples lie beyond a percentile to rely on it."""
        return metric not in PERCENT or self.independent * (100 - PERCENT[metric]) / 100 >= FEWEST_BEYOND - 1e-6

    def value(self, metric: Metric) -> float | None:
        """Return the figure. None if its bounds are wide, or if no sample lies beyond the percentile."""
        offset = _OFFSET.get(metric)
        if offset is None:
            return getattr(self, metric) or None
        if not self.percentiles or self.ios * (100 - PERCENT[metric]) < 100:
            return None
        high = self.percentiles[offset + 1]
        return high if 0 < high <= CLOSE * self.percentiles[offset] else None

    def dependable(self, metric: Metric) -> float | None:
        """Return the figure, but only if it rests on enough samples."""
        return self.value(metric) if self.enough_for(metric) else None

    def as_dict(self) -> FiguresEntry:
        bounds = {name: found for metric, name in _NAMES.items() if (found := self.bounds(metric))}
        intervals = {name: found for metric, name in _NAMES.items() if (found := self.interval(metric))}
        return {
            "ios": self.ios,
            "iops": self.iops,
            "bytes_per_s": self.bytes_per_s,
            "exact": self.exact,
            "latency_ns": {
                "min": self.min_ns,
                "mean": self.mean_ns,
                "max": self.max_ns,
                **{name: int(bounds[name][0]) if self.exact else None for name in _NAMES.values()},
            },
            "bounds_ns": {} if self.exact else {name: [int(low), int(high)] for name, (low, high) in bounds.items()},
            "interval_ns": {name: whole_interval(interval) for name, interval in intervals.items()},
            "few_samples": [
                _NAMES[metric]
                for metric, percent in PERCENT.items()
                if self.ios - rank_of(percent, self.ios) < FEWEST_BEYOND
            ],
        }

    def _pair(self, offset: int) -> Range | None:
        return (self.percentiles[offset], self.percentiles[offset + 1]) if self.percentiles else None


def whole_interval(interval: Range) -> list[int | None]:
    """Round an interval outwards to whole ns. An upper end that is unknown, or uselessly large, becomes None."""
    return [math.floor(interval[0]), math.ceil(interval[1]) if interval[1] < UNBOUNDED else None]
