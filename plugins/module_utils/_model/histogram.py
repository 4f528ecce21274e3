"""fio's latency histogram. Its bins are the same everywhere, so adding histograms loses nothing."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Mapping, Sequence

from .._common.packing import from_bytes, pack_bytes, to_bytes, unpack_bytes
from .record import Latencies

BINS = 1856
LANE_BITS = 64
MOST_SAMPLES = 2**44  # In one histogram, so that a million of them can be added within a lane.
PERCENTILES = (50.0, 90.0, 99.0, 99.9, 99.99, 99.999, 99.9999, 99.99999)


def bin_of(latency_ns: int) -> int:
    """The bin of a latency. Bins are exact below 128 ns, and above that there are 64 for each power of two."""
    shift = max(latency_ns.bit_length() - 7, 0)
    return min((shift << 6) + (latency_ns >> shift), BINS - 1)


def midpoint_ns(index: int) -> int:
    shift = (index >> 6) - 1
    return index if shift < 1 else ((64 + (index & 63)) << shift) + (1 << (shift - 1))


def rank_of(percent: float, count: int) -> int:
    """The rank of a percentile's sample by fio's rule, with the percentage as the binary double that fio sees."""
    numerator, denominator = float(percent).as_integer_ratio()
    return max(-(-numerator * count // (100 * denominator)), 1)


@dataclass
class Histogram:
    """The counts are lanes of one large integer, so adding two histograms is one addition. Never changed once made."""

    first_bin: int = 0
    lanes: int = field(default=0, repr=False)
    count: int = 0
    min_ns: int = 0
    max_ns: int = 0
    total_ns: int = 0  # An integer, so that the order of a merge cannot change the mean.

    @classmethod
    def of(cls, counts: Mapping[int, int], min_ns: int, mean_ns: float, max_ns: int) -> Histogram:
        """Make a histogram from the count in each bin."""
        if not all(counts.values()):
            counts = {index: count for index, count in counts.items() if count}
        first, count = min(counts, default=0), sum(counts.values())
        if count >= MOST_SAMPLES:
            raise ValueError("a histogram has more samples than any drive could give")
        bins = [0] * (max(counts, default=0) + 1)
        for index, each in counts.items():
            bins[index] = each
        return cls(
            first, int.from_bytes(to_bytes(bins[first:]), "little"), count, min_ns, max_ns, round(mean_ns * count)
        )

    @classmethod
    def unpacked(cls, packed: Latencies) -> Histogram:
        raw, first = unpack_bytes(packed["bins"], 8 * BINS + 8), packed["first_bin"]
        if not 0 <= first <= BINS - len(raw) // 8 or not 0 < packed["count"] == sum(from_bytes(raw)) < MOST_SAMPLES:
            raise ValueError("a histogram's bins do not add up to its count")
        return cls(
            first,
            int.from_bytes(raw, "little"),
            packed["count"],
            packed["min_ns"],
            packed["max_ns"],
            packed["total_ns"],
        )

    def packed(self) -> Latencies:
        return {
            "count": self.count,
            "min_ns": self.min_ns,
            "max_ns": self.max_ns,
            "total_ns": self.total_ns,
            "first_bin": self.first_bin,
            "bins": pack_bytes(self.raw()),
        }

    def counts(self) -> Sequence[int]:
        """The count in each bin, from first_bin on."""
        return from_bytes(self.raw())

    def count_above(self, index: int) -> int:
        # As casting out nines adds up a number's digits.
        return (self.lanes >> LANE_BITS * max(index + 1 - self.first_bin, 0)) % ((1 << LANE_BITS) - 1)

    def __mul__(self, factor: int) -> Histogram:
        return Histogram(
            self.first_bin, self.lanes * factor, self.count * factor, self.min_ns, self.max_ns, self.total_ns * factor
        )

    def __add__(self, other: Histogram) -> Histogram:
        if not (self.count and other.count):
            return self if self.count else other
        low, high = (self, other) if self.first_bin <= other.first_bin else (other, self)
        return Histogram(
            low.first_bin,
            low.lanes + (high.lanes << LANE_BITS * (high.first_bin - low.first_bin)),
            self.count + other.count,
            min(self.min_ns, other.min_ns),
            max(self.max_ns, other.max_ns),
            self.total_ns + other.total_ns,
        )

    def since(self, earlier: Histogram) -> Histogram:
        """The samples that have come since this histogram was `earlier`. The least and the most are those of all."""
        shift = LANE_BITS * (earlier.first_bin - self.first_bin)
        lanes = self.lanes - (earlier.lanes << shift) if earlier.count else self.lanes
        count, total_ns = self.count - earlier.count, self.total_ns - earlier.total_ns
        return Histogram(self.first_bin, lanes, count, self.min_ns, self.max_ns, total_ns)

    def raw(self) -> bytes:
        return self.lanes.to_bytes(-(-self.lanes.bit_length() // LANE_BITS) * 8, "little")
