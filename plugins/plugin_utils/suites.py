"""Suites and preconditioning methods, as data. A suite's points are written as a user would write them."""

from __future__ import annotations

from typing import Any, NamedTuple


class Suite(NamedTuple):
    points: list[dict[str, Any]]
    runtime_s: float
    ramp_s: float = 0


class Pass(NamedTuple):
    """Once over every byte of a drive."""

    name: str
    kind: str
    rw: str
    bs_bytes: int
    depth: int
    engine: str | None = None


def _random_4k(*shapes: tuple[int, int]) -> list[dict[str, Any]]:
    """Reads first: they then see the drive as preconditioning left it."""
    return [
        {"rw": rw, "bs": "4k", "numjobs": jobs, "iodepth": depth}
        for rw in ("randread", "randwrite")
        for jobs, depth in shapes
    ]


_QUICK = _random_4k((1, 1), (4, 4))

SUITES = {
    "quick": Suite(_QUICK, runtime_s=30),
    "spec": Suite([*_QUICK, {"rw": "randrw", "rwmixread": 70, "bs": "4k", "numjobs": 4, "iodepth": 4}], runtime_s=300),
    "qd_ladder": Suite(_random_4k((1, 1), (2, 1), (4, 1), (8, 1), (8, 2), (8, 4), (8, 8), (8, 16)), runtime_s=300),
}

# The colon keeps these names apart from any point's.
_SEQUENTIAL = [
    Pass("precondition:discard", "discard", "trim", 2**30, 1, "psync"),
    Pass("precondition:fill-1", "fill", "write", 128 * 1024, 128),
    Pass("precondition:fill-2", "fill", "write", 128 * 1024, 128),
]

METHODS = {"auto": _SEQUENTIAL, "sequential": _SEQUENTIAL, "none": []}

# A read of blocks that were never written does not reach the disk, so a scratch file is always written once.
LAYOUT = Pass("scratch:layout", "layout", "write", 128 * 1024, 16)
