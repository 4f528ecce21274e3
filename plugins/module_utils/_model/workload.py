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


def burst_blocks(workload: Workload) -> int:
    return -(-workload.get("burst_bytes", 0) // workload["bs_bytes"])
