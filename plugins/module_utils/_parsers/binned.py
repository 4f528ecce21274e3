"""Summarise a histogram whose bins are not fio's. Such a summary gives bounds, as bare percentiles do."""

from __future__ import annotations

from typing import NamedTuple, Sequence, Tuple

from .._common.packing import pack
from .._model.histogram import MOST_SAMPLES
from .._model.record import Summary

Bin = Tuple[int, int, int]  # The least ns, the most ns, and the count.


class BinnedDirection(NamedTuple):
    iops: float
    bytes_per_s: int
    summary: Summary


def binned_summary(bins: Sequence[Bin], mean_ns: float, extent: tuple[int, int] | None = None) -> Summary:
    """Summarise the bins. `extent` is the minimum and the maximum, which are otherwise the outer bins' edges."""
    used = [each for each in bins if each[2]]
    count = sum(each[2] for each in used)
    if not 0 < count < MOST_SAMPLES or any(low > high for low, high, _count in used):
        raise ValueError("its histogram is empty or impossible")
    min_ns, max_ns = extent or (min(each[0] for each in used), max(each[1] for each in used))
    return {
        "count": count,
        "min_ns": min_ns,
        "max_ns": max_ns,
        "max_rounding_ns": 0,
        "total_ns": round(mean_ns * count),
        "known": [],
        "bins": pack(number for each in used for number in each),
    }
