"""Where on a drive each job of a workload works, and how much it moves there."""

from __future__ import annotations

from typing import Iterable, NamedTuple

from .workload import OptionValue, Workload, is_random, number_of, verifies

# These become each job's own offset and size, so that they follow the drive and its fill level.
REGION_OPTIONS = ("size", "offset", "offset_increment", "offset_align", "io_size")


class Region(NamedTuple):
    offset_bytes: int
    size_bytes: int


def regions_of(workload: Workload, span_bytes: int) -> list[Region]:
    """One region for each job. A region that would go beyond the span ends there, and may so be empty.

    Random jobs share their region. A point's sequential jobs each get a part of it, or they would read each other's
    cache. So do verifying jobs, or they would overwrite each other's data.
    """
    options, jobs = workload.get("options", {}), len(workload["depths"])
    unit_bytes = workload.get("block_unit_bytes", workload["bs_bytes"])
    first, size, increment = (
        _in_bytes(options.get(name, default), span_bytes)
        for name, default in (("offset", 0), ("size", "100%"), ("offset_increment", 0))
    )
    if not increment and (verifies(workload) or not (is_random(workload) or workload.get("as_written"))):
        size = increment = max(min(size, span_bytes - first), 0) // jobs // unit_bytes * unit_bytes
    # As in fio, only a percentage is rounded.
    is_share = any(isinstance(options.get(name), str) for name in ("offset", "offset_increment"))
    align_bytes = (number_of(workload, "offset_align") or unit_bytes) if is_share else 1
    offsets = [-(-(first + job * increment) // align_bytes) * align_bytes for job in range(jobs)]
    return [Region(offset, max(min(size, span_bytes - offset), 0) // unit_bytes * unit_bytes) for offset in offsets]


def io_bytes_of(workload: Workload, region: Region) -> int:
    """What one job moves in each of its loops, unless a time ends it."""
    return _in_bytes(workload.get("options", {}).get("io_size", "100%"), region.size_bytes)


def bytes_to_size(workload: Workload, span_bytes: int) -> int:
    """What all jobs move if no time ends them, without any reading back."""
    most_bytes = number_of(workload, "number_ios") * workload["bs_bytes"]
    amounts = (io_bytes_of(workload, region) for region in regions_of(workload, span_bytes))
    return sum(min(amount, most_bytes or amount) for amount in amounts) * (number_of(workload, "loops") or 1)


def covered_bytes(regions: Iterable[Region]) -> int:
    """The size of the regions, with any overlap counted once."""
    total = reached = 0
    for offset, size in sorted(regions):
        total += max(offset + size - max(offset, reached), 0)
        reached = max(reached, offset + size)
    return total


def _in_bytes(value: OptionValue, whole_bytes: int) -> int:
    return whole_bytes * int(value.rstrip("%")) // 100 if isinstance(value, str) else value
