"""Merge latencies from histograms and from bare percentiles. Without a histogram, a percentile has only bounds."""

from __future__ import annotations

import struct
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, pairwise

from ...module_utils._common.packing import deflated, unpack
from ...module_utils._model.histogram import BINS, MOST_SAMPLES, PERCENTILES, Histogram, bin_of, midpoint_ns, rank_of
from ...module_utils._model.record import Summary

MIDPOINTS_NS = [midpoint_ns(index) for index in range(BINS)]
FRACTIONS = [(above, 100 * below) for above, below in map(float.as_integer_ratio, PERCENTILES)]  # As in rank_of().
NOTHING = Histogram()
HEADER = struct.Struct("<HQQQQ")

Range = tuple[float, float]
Steps = tuple[Sequence[float], list[int]]  # Latencies in order, and how many samples there are up to each.


def compress_histogram(histogram: Histogram) -> bytes:
    """Pack a histogram into the least memory. The lowest bytes of all counts come first, which compresses better."""
    raw = histogram.raw()
    numbers = histogram.first_bin, histogram.count, histogram.min_ns, histogram.max_ns, histogram.total_ns
    planes = b"".join([raw[place::8] for place in range(_width(histogram.count))])
    try:
        return HEADER.pack(*numbers) + deflated(planes)
    except struct.error as error:
        raise ValueError("a histogram's figures are out of range") from error


def decompress_histogram(histogram: bytes) -> Histogram:
    first, count, *figures = HEADER.unpack_from(histogram)
    planes, width = zlib.decompress(histogram[HEADER.size :]), _width(count)
    bins = len(planes) // width
    raw = bytearray(8 * bins)
    for place in range(width):
        raw[place::8] = planes[place * bins : (place + 1) * bins]
    return Histogram(first, int.from_bytes(raw, "little"), count, *figures)


def _width(count: int) -> int:
    """Return how many bytes a bin's count can need."""
    return -(-count.bit_length() // 8)


def gives_percentiles(summary: Summary) -> bool:
    return "bins" in summary or len(summary["known"]) > 2


class Distribution:
    """The latencies of some I/Os: a histogram, and summaries from sources that have none. It is immutable."""

    __slots__ = ("_highest_extent", "_lowest_ns", "_steps", "count", "histogram", "max_ns", "min_ns", "summaries")

    def __init__(self, histogram: Histogram = NOTHING, summaries: tuple[Summary, ...] = ()) -> None:
        self.histogram, self.summaries = histogram, summaries
        self.count, self.min_ns, self.max_ns = histogram.count, histogram.min_ns, histogram.max_ns
        self._highest_extent = self.min_ns, self.max_ns  # What was printed in coarse units may be a little higher.
        self._steps: tuple[Steps, Steps] | None = None
        self._lowest_ns = self.min_ns
        if summaries:
            extents = [(self.min_ns, self.max_ns, 0)] if self.count else []
            extents += [(each["min_ns"], each["max_ns"], each["max_rounding_ns"]) for each in summaries]
            self.count += sum(each["count"] for each in summaries)
            self.min_ns, self.max_ns = min(each[0] for each in extents), max(each[1] for each in extents)
            self._lowest_ns = max(self.min_ns - max(each.get("half_step_ns", 0) for each in summaries), 0)
            self._highest_extent = (
                min(low + more for low, _high, more in extents),
                max(high + more for _low, high, more in extents),
            )

    @classmethod
    def merged(cls, parts: Iterable[Distribution]) -> Distribution:
        total = Total()
        for part in parts:
            total.add(part)
        return total.distribution()

    @property
    def exact(self) -> bool:
        return bool(self.count) and not self.summaries

    @property
    def has_percentiles(self) -> bool:
        return bool(self.histogram.count) or any(map(gives_percentiles, self.summaries))

    @property
    def mean_ns(self) -> float:
        return (self.histogram.total_ns + sum([each["total_ns"] for each in self.summaries])) / self.count

    def percentile(self, percent: float) -> Range:
        """Return the least and the most that fio's rule could give, if every source had a histogram."""
        if len(self.summaries) == 1 and not self.histogram.count:
            for known, _low, figure in self.summaries[0]["known"]:
                if known == percent:
                    return (min(max(figure, self.min_ns), self.max_ns),) * 2
        return self.at_ranks([rank_of(percent, self.count)])[0]

    def percentiles(self) -> list[Range]:
        if self.summaries:
            return list(map(self.percentile, PERCENTILES))
        return self.at_ranks([-(-above * self.count // below) for above, below in FRACTIONS])

    def at_ranks(self, ranks: Sequence[int]) -> list[Range]:
        self._steps = self._steps or self._both_steps()
        (lows, low_counts), (highs, high_counts) = self._steps
        least, most = self._highest_extent
        found = [highs[bisect_left(high_counts, rank)] for rank in ranks]
        found = [most if high > most else least if high < least else high for high in found]
        if not self.summaries:
            return list(zip(found, found, strict=True))
        return [
            (min(max(lows[bisect_left(low_counts, rank)], self._lowest_ns), self.max_ns, high), high)
            for rank, high in zip(ranks, found, strict=True)
        ]

    def count_beyond(self, latency_ns: float) -> int:
        """Count the histogram's samples in the bins above this latency's bin."""
        return self.histogram.count_above(bin_of(int(latency_ns)))

    def equally_weighted(self) -> Distribution:
        """Scale the samples up to a fixed number, so that each drive weighs the same in a merge."""
        return self.times(max(MOST_SAMPLES // self.count, 1))

    def times(self, factor: int) -> Distribution:
        """Count each sample so many times."""
        return Distribution(
            self.histogram * factor,
            tuple(
                [
                    {**each, "count": each["count"] * factor, "total_ns": each["total_ns"] * factor}
                    for each in self.summaries
                ]
            ),
        )

    def _both_steps(self) -> tuple[Steps, Steps]:
        """Return the best and the worst case, with the samples between two known percentiles all at one of them."""
        counts, first = self.histogram.counts(), self.histogram.first_bin
        midpoints = MIDPOINTS_NS[first : first + len(counts)]
        if not self.summaries:
            steps = midpoints, list(accumulate(counts))
            return steps, steps
        lows = [(latency, count) for latency, count in zip(midpoints, counts, strict=True) if count]
        highs = list(lows)
        for summary in self.summaries:
            count, half_step_ns = summary["count"], summary.get("half_step_ns", 0)
            if "bins" in summary:
                numbers = unpack(summary["bins"])
                counts = [each * (count // sum(numbers[2::3])) for each in numbers[2::3]]  # It may be weighted.
                lows += zip(numbers[::3], counts, strict=True)
                highs += zip(numbers[1::3], counts, strict=True)
            ranks = [0, *(rank_of(percent, count) for percent, _low, _high in summary["known"]), count + 1]
            for index, (_percent, low, high) in enumerate(summary["known"], start=1):
                lows.append((int(low) - half_step_ns, ranks[index + 1] - ranks[index]))
                highs.append((int(high) + half_step_ns, ranks[index] - ranks[index - 1]))
        return _steps_of(lows), _steps_of(highs)


class Total:
    """A running sum of distributions."""

    def __init__(self) -> None:
        self._histogram = NOTHING
        self._summaries: list[Summary] = []

    def add(self, part: Distribution) -> None:
        self._histogram += part.histogram
        self._summaries += part.summaries

    def distribution(self) -> Distribution:
        return Distribution(self._histogram, tuple(self._summaries))


def _steps_of(groups: list[tuple[int, int]]) -> Steps:
    groups.sort()
    return [latency for latency, _count in groups], list(accumulate(count for _latency, count in groups))


def summary_of(
    count: int, min_ns: int, mean_ns: float, max_ns: int, figures: Mapping[float, Range], max_rounding_ns: int = 0
) -> Summary:
    """Build a summary from a tool's printed figures. `figures` has the range that each percentile stands for."""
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
