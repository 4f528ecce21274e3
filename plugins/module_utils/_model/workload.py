"""A workload: the I/O that a step asks for."""

from __future__ import annotations

from typing import TypedDict, Union

from .metrics import DirectionName

SPDK, DISKSPD, PMBENCH, MMAP = "spdk", "diskspd", "pmbench", "mmap"  # Engines. The last two measure paging.
DIRECTIONS: tuple[DirectionName, ...] = ("read", "write", "trim")  # In the order of fio's lists and logs.

OptionValue = Union[int, str]  # A text is always put together by _config/fio_options.py, from numbers and known words.


class _Workload(TypedDict):
    rw: str
    bs_bytes: int
    depths: list[int]  # One for each job.
    read_percent: int
    engine: str | None  # None: the host chooses.
    poll: bool
    rate_bytes_per_s: int | None
    rate_iops: int | None


class Workload(_Workload, total=False):
    hybrid: bool  # Sleep for part of each I/O, and then poll.
    fill_percent: int  # The drive is filled this far for it.
    writers: int  # Jobs that write meanwhile, in the same pattern. Their latency is not recorded.
    writer_bytes_per_s: int  # Each.
    bursts: int  # It reads in this many bursts, and its runtime is that of the pauses.
    burst_bytes: int
    writer_bs_bytes: int  # By default, the readers'.
    writer_depth: int
    options: dict[str, OptionValue]  # Further options, under fio's names.
    block_unit_bytes: int  # With several block sizes, bs_bytes is the largest, and this divides them all.
    to_size: bool  # It ends once it has done its amount of I/O. A runtime only cuts it short.
    as_written: bool  # It is from a job file, so fio's defaults hold and not ours.


def plain_workload(rw: str, bs_bytes: int, depths: list[int], engine: str | None = None) -> Workload:
    return {
        "rw": rw,
        "bs_bytes": bs_bytes,
        "depths": depths,
        "read_percent": 100 if rw.endswith("read") else 0,
        "engine": engine,
        "poll": False,
        "rate_bytes_per_s": None,
        "rate_iops": None,
    }


def fio_options(workload: Workload) -> dict[str, OptionValue]:
    """The options beyond pattern, block size, depth and engine."""
    rates = {"rate": workload["rate_bytes_per_s"], "rate_iops": workload["rate_iops"]}
    return {**{name: rate for name, rate in rates.items() if rate}, **workload.get("options", {})}


def for_direction(value: OptionValue | None, direction: DirectionName) -> str:
    """One direction's part of a list such as `4k,8k`. As in fio, the last part also holds for those after it."""
    parts = str(value or "").split(",")
    return parts[min(DIRECTIONS.index(direction), len(parts) - 1)]


def number_of(workload: Workload, option: str, direction: DirectionName = "read") -> int:
    """A numeric option's value, or 0 if it is not set."""
    return int(for_direction(fio_options(workload).get(option), direction) or 0)


def directions_of(workload: Workload) -> list[DirectionName]:
    """The kinds of I/O that its own jobs do."""
    if trims(workload):
        return ["write", "trim"] if workload["rw"].endswith("write") else ["trim"]
    if is_mixed(workload):
        return ["read", "write"]
    return ["read"] if workload["read_percent"] else ["write"]


def rows_of(workload: Workload) -> list[DirectionName]:
    """The directions that its measurement must have."""
    return [*directions_of(workload), "sync"] if syncs(workload) else directions_of(workload)


def trims(workload: Workload) -> bool:
    return "trim" in workload["rw"]


def syncs(workload: Workload) -> bool:
    """Whether it calls fsync() or fdatasync() between writes. fio times those calls apart."""
    return bool(number_of(workload, "fsync") or number_of(workload, "fdatasync"))


def verifies(workload: Workload) -> bool:
    return "verify" in workload.get("options", {})


def is_buffered(workload: Workload) -> bool:
    """Whether its I/O goes through the page cache."""
    return workload.get("options", {}).get("direct") == 0


def is_random(workload: Workload) -> bool:
    return workload["rw"].startswith("rand")


def is_mixed(workload: Workload) -> bool:
    """Whether each job both reads and writes."""
    return 0 < workload["read_percent"] < 100


def is_rate_limited(workload: Workload) -> bool:
    return bool(fio_options(workload).keys() & {"rate", "rate_iops"})


def is_paging(workload: Workload) -> bool:
    return workload["engine"] in (MMAP, PMBENCH)


def is_hybrid(workload: Workload) -> bool:
    return workload.get("hybrid", False)


def has_writers(workload: Workload) -> bool:
    return "writers" in workload


def has_bursts(workload: Workload) -> bool:
    return "bursts" in workload


def writers_rate(workload: Workload) -> int:
    """The bytes a second that the writers are asked for, together."""
    return workload.get("writers", 0) * workload.get("writer_bytes_per_s", 0)


def burst_blocks(workload: Workload) -> int:
    return -(-workload.get("burst_bytes", 0) // workload["bs_bytes"])
