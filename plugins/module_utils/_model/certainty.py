"""When a point's limits are decided before its time is over. docs/statistics.md gives the rule, and its error rates.

Each limit becomes one number for each block of time, whose mean is below zero just if the limit holds. Blocks are
seconds long, so a burst of stalls counts as one observation and not as many.
"""

from __future__ import annotations

import math
from statistics import fmean
from typing import Iterator, Mapping, NamedTuple, Sequence

from .histogram import Histogram, bin_of, midpoint_ns
from .metrics import DirectionName
from .step import PointLimit

LOOKS = (0.1, 0.15, 0.2, 0.3, 0.5, 0.7)  # As shares of the runtime.
BLOCKS = 100  # In the whole runtime.
FEWEST_BLOCKS = 8
Z = 2.94  # One-sided 1% over the six looks, by Bonferroni.
LEAST_BURST = 2
FEWEST_BEYOND = 10  # Fewer independent samples beyond a percentile say little about it.


class Block(NamedTuple):
    """The I/Os of one direction in one block of time."""

    length_s: float
    moved_bytes: int
    latencies: Histogram


def is_decided(limit: PointLimit, blocks: Sequence[Mapping[DirectionName, Block]], depth: int) -> bool:
    """Whether the rest of the point is unlikely to change the limit's result. `depth` is the I/Os in flight."""
    own = [_together([block[name] for name in limit["directions"] if name in block]) for block in blocks]
    if len(own) < FEWEST_BLOCKS:
        return False
    results = list(_results(limit, own, depth))
    return False in results or None not in results


def _results(limit: PointLimit, blocks: list[Block], depth: int) -> Iterator[bool | None]:
    """For each end of the limit: whether it holds, or None if that is not yet certain."""
    metric = limit["metric"]
    for end, sign in ((limit["max"], 1), (limit["min"], -1)):
        if end is None:
            continue
        if metric == "max_ns":  # The next I/O may always be the slowest.
            yield sign < 0 if max(block.latencies.max_ns for block in blocks) > end else None
        elif metric in ("iops", "bytes_per_s", "mean_ns"):
            yield _is_below_zero([sign * _excess(metric, block, end) for block in blocks], 0)
        else:
            share = 1 - float(metric[1:-3]) / 100
            allowed = [share * block.latencies.count for block in blocks]
            excess = [sign * (_beyond(block.latencies, end) - most) for block, most in zip(blocks, allowed)]
            # On the limit, the count varies at least as if stalls came in bursts, and held up all I/Os in flight.
            holds = _is_below_zero(excess, LEAST_BURST * depth * fmean(allowed))
            yield holds if sum(allowed) / depth >= FEWEST_BEYOND else None


def _excess(metric: str, block: Block, end: float) -> float:
    if metric == "mean_ns":
        return block.latencies.total_ns - end * block.latencies.count
    return (block.latencies.count if metric == "iops" else block.moved_bytes) - end * block.length_s


def _beyond(latencies: Histogram, limit_ns: float) -> int:
    """The samples whose bin the report would call above the limit."""
    index = bin_of(int(limit_ns))
    return latencies.count_above(index - (midpoint_ns(index) > limit_ns))


def _is_below_zero(values: list[float], least_variance: float) -> bool | None:
    count, mean = len(values), fmean(values)
    deviations = [value - mean for value in values]
    squares = math.fsum(each * each for each in deviations)
    # Neighbouring blocks that are alike, as in a long stall or a drift, count as fewer.
    alike = min(max(math.fsum(a * b for a, b in zip(deviations, deviations[1:])) / (squares or 1), 0), 0.9)
    variance = squares / (count - 1) * (1 + alike) / (1 - alike)
    margin = max(_t(count - 1) * math.sqrt(variance), Z * math.sqrt(least_variance)) / math.sqrt(count)
    return None if abs(mean) <= margin else mean < 0


def _t(freedom: int) -> float:
    """Student's t at the level of Z, by Fisher's expansion."""
    return Z + (Z**3 + Z) / (4 * freedom) + (5 * Z**5 + 16 * Z**3 + 3 * Z) / (96 * freedom**2)


def _together(parts: list[Block]) -> Block:
    latencies = sum((part.latencies for part in parts), Histogram())
    return Block(max((part.length_s for part in parts), default=0), sum(part.moved_bytes for part in parts), latencies)
