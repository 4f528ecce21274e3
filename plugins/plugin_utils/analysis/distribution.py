"""Latencies from histograms and from bare percentiles, as one. Where there is no histogram, there are bounds."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise

from ...module_utils.histogram import BINS, Histogram, bin_of, midpoint_ns, rank_of
from ...module_utils.shapes import Latencies, Summary

MIDPOINTS_NS = [midpoint_ns(index) for index in range(BINS)]
COMMON_COUNT = 10**18  # Far above any drive's count, so that scaling up to it in integers loses nothing.

Range = tuple[float, float]
Ladder = tuple[Sequence[float], list[int]]  # Latencies in order, and how many samples there are up to each.


@dataclass(frozen=True)
class Distribution:
    histogram: Histogram = field(default_factory=Histogram)
    summaries: tuple[Summary, ...] = ()

    @classmethod
    def of(cls, histograms: Iterable[Latencies], summaries: Iterable[Summary] = ()) -> Distribution:
        return cls(sum(map(Histogram.unpacked, histograms), Histogram()), tuple(summaries))

    def __add__(self, other: Distribution) -> Distribution:
        return Distribution(self.histogram + other.histogram, self.summaries + other.summaries)

    @cached_property
    def count(self) -> int:
        return self.histogram.count + sum(each["count"] for each in self.summaries)

    @property
    def exact(self) -> bool:
        return bool(self.count) and not self.summaries

    @property
    def has_percentiles(self) -> bool:
        return bool(self.histogram.count) or any(len(each["known"]) > 2 for each in self.summaries)

    @cached_property
    def min_ns(self) -> int:
        return min([each["min_ns"] for each in self.summaries] + [self.histogram.min_ns] * bool(self.histogram.count))

    @cached_property
    def max_ns(self) -> int:
        return max([self.histogram.max_ns, *(each["max_ns"] for each in self.summaries)])

    @property
    def mean_ns(self) -> float:
        return (self.histogram.total_ns + sum(each["total_ns"] for each in self.summaries)) / self.count

    def percentile(self, percent: float) -> Range:
        """The least and the most that fio's rule could give, if every source had a histogram."""
        if len(self.summaries) == 1 and not self.histogram.count:
            for known, _low, figure in self.summaries[0]["known"]:
                if known == percent:
                    return (min(max(figure, self.min_ns), self.max_ns),) * 2
        return self.at_rank(rank_of(percent, self.count))

    def at_rank(self, rank: int) -> Range:
        low, high = (values[bisect_left(running, rank)] for values, running in self._ladders)
        highest_min_ns, highest_max_ns = self._highest_extent
        high = min(max(high, highest_min_ns), highest_max_ns)
        return min(max(low, self.min_ns), self.max_ns, high), high

    def count_beyond(self, latency_ns: float) -> int:
        """The histogram's samples in bins above this latency's."""
        return sum(self.histogram.bins[bin_of(int(latency_ns)) + 1 :])

    def equally_weighted(self) -> Distribution:
        """The same shape, with as many samples as any other that this gives."""
        factor, old = COMMON_COUNT // self.count, self.histogram
        scaled = Histogram(
            [count * factor for count in old.bins], old.count * factor, old.min_ns, old.max_ns, old.total_ns * factor
        )
        return Distribution(
            scaled,
            tuple(
                {**each, "count": each["count"] * factor, "total_ns": each["total_ns"] * factor}
                for each in self.summaries
            ),
        )

    @cached_property
    def _highest_extent(self) -> Range:
        """A minimum or maximum that was printed in coarse units may be a little higher."""
        extents = [(self.histogram.min_ns, self.histogram.max_ns)] * bool(self.histogram.count)
        extents += [
            (each["min_ns"] + each["max_rounding_ns"], each["max_ns"] + each["max_rounding_ns"])
            for each in self.summaries
        ]
        return min(least for least, _most in extents), max(most for _least, most in extents)

    @cached_property
    def _ladders(self) -> tuple[Ladder, Ladder]:
        """The samples between two known percentiles all at the lower one, and all at the higher. Both could be so."""
        if not self.summaries:
            ladder = MIDPOINTS_NS, list(accumulate(self.histogram.bins))
            return ladder, ladder
        lows = [(latency, count) for latency, count in zip(MIDPOINTS_NS, self.histogram.bins, strict=True) if count]
        highs = list(lows)
        for summary in self.summaries:
            count = summary["count"]
            ranks = [0, *(rank_of(percent, count) for percent, _low, _high in summary["known"]), count + 1]
            for index, (_percent, low, high) in enumerate(summary["known"], start=1):
                lows.append((int(low), ranks[index + 1] - ranks[index]))
                highs.append((int(high), ranks[index] - ranks[index - 1]))
        return _ladder(lows), _ladder(highs)


def _ladder(groups: list[tuple[int, int]]) -> Ladder:
    groups.sort()
    return [latency for latency, _count in groups], list(accumulate(count for _latency, count in groups))


def summary_of(
    count: int, min_ns: int, mean_ns: float, max_ns: int, figures: dict[float, Range], max_rounding_ns: int = 0
) -> Summary:
    """`figures` has the range that each percentile's printed figure stands for."""
    known = [[percent, *figures[percent]] for percent in sorted(figures)]
    if any(earlier[2] > later[2] for earlier, later in pairwise(known)):
        raise ValueError("its percentiles are not in rising order")

    # Percentiles are the midpoints of bins, and so may lie a little beyond the true minimum or maximum.
    def around(latency_ns: int) -> list[int]:
        return [latency_ns, midpoint_ns(bin_of(latency_ns))]

    least = [*around(min_ns), *around(min_ns + max_rounding_ns)]
    most = [*around(max_ns), *around(max_ns + max_rounding_ns)]
    first = [0, min([*least, *(each[1] for each in known)]), min([max(least), *(each[2] for each in known)])]
    last = [100, max([min(most), *(each[1] for each in known)]), max([*most, *(each[2] for each in known)])]
    return {
        "count": count,
        "min_ns": min_ns,
        "max_ns": max_ns,
        "max_rounding_ns": max_rounding_ns,
        "total_ns": round(mean_ns * count),
        "known": [first, *known, last],
    }
