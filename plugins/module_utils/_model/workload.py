"""A workload: the I/O that a step asks for."""

from __future__ import annotations

from typing import TypedDict

SPDK, DISKSPD, PMBENCH, MMAP = "spdk", "diskspd", "pmbench", "mmap"  # Engines. The last two measure paging.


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
    writers: int  # Jobs at depth 1 that write meanwhile, in the same pattern. Their latency is not recorded.
    writer_bytes_per_s: int  # Each.
    bursts: int  # It reads in this many bursts, and its runtime is that of the pauses.
    burst_bytes: int


# The fields that reach fio as they are, each with fio's name for it. _config/points.py reads them from a point.
FIO_OPTIONS = {"rate_bytes_per_s": "rate", "rate_iops": "rate_iops"}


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


def fio_options(workload: Workload) -> dict[str, int]:
    return {option: value for field, option in FIO_OPTIONS.items() if isinstance(value := workload.get(field), int)}


def is_random(workload: Workload) -> bool:
    return workload["rw"].startswith("rand")


def is_mixed(workload: Workload) -> bool:
    """Whether each job both reads and writes."""
    return 0 < workload["read_percent"] < 100


def is_rate_limited(workload: Workload) -> bool:
    return bool(workload["rate_bytes_per_s"] or workload["rate_iops"])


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
