"""fio's latency histogram. Its bins are the same everywhere, so adding histograms loses nothing."""

from __future__ import annotations

from dataclasses import dataclass, field
from operator import add

from .packing import pack, unpack
from .shapes import Latencies

BINS = 1856
PERCENTILES = (50.0, 90.0, 99.0, 99.9, 99.99, 99.999, 99.9999, 99.99999)


def bin_of(latency_ns: int) -> int:
    """Exact below 128 ns; then 64 bins for each power of two."""
    shift = max(latency_ns.bit_length() - 7, 0)
    return min((shift << 6) + (latency_ns >> shift), BINS - 1)


def midpoint_ns(index: int) -> int:
    shift = (index >> 6) - 1
    return index if shift < 1 else ((64 + (index & 63)) << shift) + (1 << (shift - 1))


def rank_of(percent: float, count: int) -> int:
    """fio's rule, with the percentage as the binary double that fio sees."""
    numerator, denominator = float(percent).as_integer_ratio()
    return max(-(-numerator * count // (100 * denominator)), 1)


@dataclass
class Histogram:
    bins: list[int] = field(default_factory=lambda: [0] * BINS)
    count: int = 0
    min_ns: int = 0
    max_ns: int = 0
    total_ns: int = 0  # An integer, so that the order of a merge cannot change the mean.

    @classmethod
    def unpacked(cls, packed: Latencies) -> Histogram:
        counts, first = unpack(packed["bins"]), packed["first_bin"]
        if not 0 <= first <= BINS - len(counts) or not 0 < packed["count"] == sum(counts):
            raise ValueError("a histogram's bins do not add up to its count")
        bins = [0] * first + list(counts) + [0] * (BINS - first - len(counts))
        return cls(bins, packed["count"], int(packed["min_ns"]), int(packed["max_ns"]), int(packed["total_ns"]))

    def packed(self) -> Latencies:
        used = [index for index, count in enumerate(self.bins) if count]
        return {
            "count": self.count,
            "min_ns": self.min_ns,
            "max_ns": self.max_ns,
            "total_ns": self.total_ns,
            "first_bin": used[0],
            "bins": pack(self.bins[used[0] : used[-1] + 1]),
        }

    def __add__(self, other: Histogram) -> Histogram:
        if not (self.count and other.count):
            return self if self.count else other
        return Histogram(
            list(map(add, self.bins, other.bins)),
            self.count + other.count,
            min(self.min_ns, other.min_ns),
            max(self.max_ns, other.max_ns),
            self.total_ns + other.total_ns,
        )
