"""A row's per-second series: the mean over its drives, and those of the few drives that stand out."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from operator import add, mul

from ...module_utils._common.packing import unpack
from ...module_utils._model.record import Direction


@dataclass(slots=True)
class Series:
    """Sums for each second, in integers, so that the order of a merge cannot change them."""

    drives: Sequence[int] = ()
    ios: Sequence[int] = ()
    total_ns: Sequence[int] = ()

    @classmethod
    def of(cls, sides: Iterable[Direction]) -> Series:
        """Unpack one drive's series, and add up the directions of the measurement."""
        total = NO_SERIES
        for series in [side["series"] for side in sides if side["series"]]:
            ios, means_ns = unpack(series["iops"]), unpack(series["mean_ns"])
            if len(ios) != len(means_ns):
                raise ValueError("its series differ in length")
            total += cls((), ios, list(map(mul, ios, means_ns)))
        return cls([1] * len(total.ios), total.ios, total.total_ns) if total.ios else total

    def __add__(self, other: Series) -> Series:
        if not (self.ios and other.ios):
            return self if self.ios else other
        return Series(_sum(self.drives, other.drives), _sum(self.ios, other.ios), _sum(self.total_ns, other.total_ns))

    @property
    def deepest_dip(self) -> float:
        """How far the slowest second is below the mean, from 0 to 1."""
        return 1 - min(self.ios) * len(self.ios) / sum(self.ios) if any(self.ios) else 0

    def averaged(self, step_s: int) -> dict[str, list[float | None]]:
        """Return the IOPS per drive and the mean latency, averaged over each `step_s` seconds."""
        drives, ios, total_ns = (
            [sum(values[start : start + step_s]) for start in range(0, len(values), step_s)]
            for values in (self.drives, self.ios, self.total_ns)
        )
        return {
            "iops": [count / seconds for count, seconds in zip(ios, drives, strict=True)],
            "mean_ns": [total / count if count else None for total, count in zip(total_ns, ios, strict=True)],
        }


def _sum(first: Sequence[int], second: Sequence[int]) -> Sequence[int]:
    return [*map(add, first, second), *first[len(second) :], *second[len(first) :]]


NO_SERIES = Series()


@dataclass
class RowSeries:
    fleet: Series = field(default_factory=Series)
    # For each way to stand out: the highest score, its host and drive, and its series. All would not fit in memory.
    notable: dict[str, tuple[tuple[float, str, str], Series]] = field(default_factory=dict)

    def absorb(self, other: RowSeries) -> None:
        self.fleet += other.fleet
        for way, theirs in other.notable.items():
            if way not in self.notable or theirs[0] > self.notable[way][0]:
                self.notable[way] = theirs

    def add(self, host: str, drive: str, series: Series, scores: dict[str, float]) -> None:
        self.fleet += series
        for way, score in {**scores, "deepest dip": series.deepest_dip}.items():
            if way not in self.notable or (score, host, drive) > self.notable[way][0]:
                self.notable[way] = (score, host, drive), series
