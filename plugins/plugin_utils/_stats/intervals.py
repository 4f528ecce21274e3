"""95% intervals for percentiles. docs/statistics.md gives their assumptions and their measured coverage."""

from __future__ import annotations

import math
from collections.abc import Sequence
from math import ceil, sqrt

from .distribution import MIDPOINTS_NS, Distribution, Range
from .significance import t_for_95_percent

Z = 1.96
HALF_BIN = 1 / 128
SECTIONS = 20
ASSUMPTIONS = (
    "An interval is where a longer run would put the percentile, 95 times in 100. It takes the I/Os that are in "
    "flight together as one sample, and assumes that the drive stays as it is. The fleet's also takes these hosts as "
    "a sample of others like them."
)


def sampling_intervals(latencies: Distribution, percents: Sequence[float], independent: float) -> list[Range]:
    """Compute intervals from order statistics. An upper end is infinite if it may lie above every sample."""
    count, together = latencies.count, latencies.count / independent
    ranks, is_open = list[int](), list[bool]()
    for percent in percents:
        # The square root of a count has nearly the same spread whatever its size, also when it is small.
        root, margin = sqrt(independent * (1 - percent / 100)), Z / 2 * sqrt(percent / 100)
        fewest = int((root - margin) ** 2) if root > margin else 0
        lowest = count - ceil(ceil((root + margin) ** 2) * together)
        ranks += (lowest if lowest > 1 else 1, count - int((fewest - 1) * together) if fewest else count)
        is_open.append(not fewest)
    ends, last_ns = latencies.at_ranks(ranks), MIDPOINTS_NS[-1]  # The last bin has no upper end.
    return [
        (
            low * (1 - HALF_BIN),
            math.inf if unknown else (high if high < last_ns else max(high, latencies.max_ns)) * (1 + HALF_BIN),
        )
        for (low, _above), (_below, high), unknown in zip(ends[::2], ends[1::2], is_open, strict=True)
    ]


def widened_for_hosts(
    interval: Range, latencies: Distribution, percent: float, sections: Sequence[Distribution]
) -> Range:
    """Widen an interval by how far the percentiles of separate sets of hosts lie from the pooled one (sectioning)."""
    usable = [section for section in sections if section.has_percentiles]
    if len(usable) < 2:
        return interval
    pooled, own = latencies.percentile(percent), [section.percentile(percent) for section in usable]
    squares = math.fsum((_log(each) - _log(pooled)) ** 2 for each in own)
    factor = math.exp(t_for_95_percent(len(own) - 1) * sqrt(squares / (len(own) - 1) / len(own)))
    low = pooled[0] / factor
    if len(own) == SECTIONS:  # One section with a long tail says nothing for a value below all twenty.
        low = max(low, min(own)[0])
    # The slowest hosts make a tail, and a sample tends to lack them. Without this, 95% covers 85%.
    high = pooled[1] * factor ** (2 if percent > 50 else 1)
    # Beyond the largest sample nothing is known, and a figure there would only be the formula's.
    high = high if high <= latencies.max_ns * (1 + HALF_BIN) else math.inf
    return min(interval[0], low), max(interval[1], high)


def _log(bounds: Range) -> float:
    return (math.log(max(bounds[0], 1)) + math.log(max(bounds[1], 1))) / 2
